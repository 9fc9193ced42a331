//! Builds selections, and leaves out the branches that are known not to be taken.

use rspirv::spirv::SelectionControl;

use super::walker::{Flow, Walked, Walker};
use crate::spirv::binary::Id;
use crate::spirv::ir::Integer;
use crate::spirv::optimiser::input::tree::{If, Label, Node, Switch, SwitchCase};
use crate::spirv::optimiser::ssa::{Construct, Form, SsaCase, Statement, Statements};
use crate::spirv::optimiser::traits::SourceLine;

/// Gives the flow after a construct that was not built, whose nodes ended with `flow`.
fn past(exit: Label, flow: Flow) -> Flow {
    if flow == Flow::Jump(exit) {
        Flow::Onward
    } else {
        flow
    }
}

impl<'a> Walker<'a, '_> {
    /// Builds a body of its own with `build`. What is learnt in it is forgotten afterwards.
    pub fn nested_with(
        &mut self,
        build: impl FnOnce(&mut Self) -> Walked<()>,
    ) -> Walked<Statements> {
        let start = self.out.statements.len();
        let knowledge = self.out.knowledge();
        self.start_block();
        build(self)?;
        self.out.forget_since(knowledge);
        Ok(self.out.statements.split_off(start))
    }

    /// `assumption` is a condition, with the value that it has whenever the nodes run.
    pub fn nested(
        &mut self,
        nodes: &[Node<'a>],
        assumption: Option<(Id, bool)>,
    ) -> Walked<Statements> {
        self.nested_with(|walker| {
            if let Some((condition, value)) = assumption {
                walker.out.assume(condition, value);
            }
            let flow = walker.walk(nodes)?;
            walker.settle(flow)
        })
    }

    /// Adds a construct whose exit is the destination that was opened last.
    pub fn close(&mut self, form: Form, line: Option<SourceLine>) -> Flow {
        let exit = self
            .destinations
            .last()
            .expect("a destination is open")
            .join;
        let construct = Construct { exit, form, line };
        self.out
            .statements
            .push(Statement::Construct(Box::new(construct)));
        self.arrive()
    }

    pub fn branch(&mut self, it: &If<'a>) -> Walked<Flow> {
        let condition = self.value(it.condition);
        if let Some(value) = self.out.truth(condition) {
            return Ok(past(it.exit, self.walk(&it.arms[usize::from(!value)])?));
        }
        let exit = self.open_destination(it.exit);
        let (before, versions) = (self.held.clone(), self.versions);
        let if_true = self.nested(&it.arms[0], Some((condition, true)))?;
        let edges_if_true = self.out.ssa.joins[exit].edges.len();
        self.held = before;
        let versions_if_true = std::mem::replace(&mut self.versions, versions);
        let if_false = self.nested(&it.arms[1], Some((condition, false)))?;
        self.versions.take_changes(versions, versions_if_true);
        if self.out.ssa.joins[exit].edges.len() == 1 {
            self.out.assume(condition, edges_if_true == 1);
        }
        let form = Form::If {
            condition,
            control: it.control,
            arms: [if_true, if_false],
        };
        let flow = self.close(form, it.line);
        // With no `else`, glslc's phis name the header first. Given the other order for `&&`, NVIDIA's driver takes a
        // fifth more registers for some kernels.
        if matches!(it.arms[1][..], [Node::Jump(label)] if label == it.exit) {
            self.out.ssa.joins[exit].edges.rotate_right(1);
        }
        Ok(flow)
    }

    pub fn switch(&mut self, it: &Switch<'a>) -> Walked<Flow> {
        let selector = self.value(it.selector);
        if let Some(first) = self.chosen_case(it, selector) {
            return self.scope(it.exit, |walker| walker.fall_through(&it.cases[first..]));
        }
        self.open_destination(it.exit);
        let mut entries = Vec::new();
        for case in it.cases.iter().rev() {
            self.open_destination(case.entry);
            entries.push(self.edge_to(case.entry)?);
        }
        let mut cases = Vec::new();
        for (case, entry) in it.cases.iter().zip(entries.into_iter().rev()) {
            self.arrive();
            cases.push(SsaCase {
                values: case.values.clone(),
                is_default: case.is_default,
                entry,
                body: self.nested(&case.body, None)?,
            });
        }
        let form = Form::Switch {
            selector,
            control: it.control,
            cases,
        };
        Ok(self.close(form, it.line))
    }

    /// Gives the position of the case that a constant selector leads to.
    fn chosen_case(&self, it: &Switch, selector: Id) -> Option<usize> {
        let ssa = &*self.out.ssa;
        let value = ssa.scalar(selector)?;
        let width = ssa.number(ssa.type_of(selector)?)?.width();
        let has_value = |case: &SwitchCase| {
            case.values
                .iter()
                .any(|&it| Integer::new(it, width) == value)
        };
        let default = || it.cases.iter().position(|case| case.is_default);
        it.cases.iter().position(has_value).or_else(default)
    }

    fn fall_through(&mut self, cases: &[SwitchCase<'a>]) -> Walked<Flow> {
        let mut flow = self.walk(&cases[0].body)?;
        for next in &cases[1..] {
            if flow != Flow::Jump(next.entry) {
                break;
            }
            flow = self.walk(&next.body)?;
        }
        Ok(flow)
    }

    /// Builds a body that may jump to `exit`. Only if it does so from inside a construct does it need a switch.
    pub fn scope(
        &mut self,
        exit: Label,
        build: impl FnOnce(&mut Self) -> Walked<Flow>,
    ) -> Walked<Flow> {
        let start = self.out.statements.len();
        let knowledge = self.out.knowledge();
        let join = self.open_destination(exit);
        let flow = build(self)?;
        if self.out.ssa.joins[join].edges.is_empty() {
            self.destinations.pop();
            return Ok(past(exit, flow));
        }
        self.settle(flow)?;
        self.out.forget_since(knowledge);
        let ssa = &mut *self.out.ssa;
        let entry = ssa.new_join();
        let only = SsaCase {
            values: Vec::new(),
            is_default: true,
            entry: ssa.new_edge(entry, Vec::new()),
            body: self.out.statements.split_off(start),
        };
        let form = Form::Switch {
            selector: ssa.uint(0),
            control: SelectionControl::NONE,
            cases: vec![only],
        };
        Ok(self.close(form, None))
    }
}
