//! Builds selections, and leaves out the branches that constants rule out.

use rspirv::spirv::SelectionControl;

use super::code::{self, Body, Construct, Form, Statement};
use super::declined::Result;
use super::tree::{self, If, Label, Node, Switch};
use super::walker::{Flow, Walker};

impl<'a> Walker<'a, '_> {
    /// Builds a body of its own. What it computes is forgotten afterwards.
    pub fn nested(&mut self, nodes: &[Node<'a>]) -> Result<Body> {
        let (outer, mark) = (std::mem::take(&mut self.builder.body), self.builder.mark());
        let flow = self.walk(nodes)?;
        self.settle(flow);
        self.builder.forget_since(mark);
        Ok(std::mem::replace(&mut self.builder.body, outer))
    }

    /// Adds a construct whose exit is the target that was opened last.
    pub fn close(&mut self, form: Form, line: u32) -> Flow {
        let exit = self.targets[self.targets.len() - 1].join;
        self.builder
            .body
            .push(Statement::Construct(Box::new(Construct {
                exit,
                form,
                line,
            })));
        self.close_target()
    }

    pub fn branch(&mut self, it: &If<'a>) -> Result<Flow> {
        let condition = self.value(it.condition);
        if let Some(value) = self.builder.code.bits(condition) {
            let flow = self.walk(&it.arms[usize::from(value == 0)])?;
            return Ok(if flow == Flow::Jump(it.exit) {
                Flow::Onward
            } else {
                flow
            });
        }
        self.open_target(it.exit);
        let before = self.held.clone();
        let yes = self.nested(&it.arms[0])?;
        self.held = before;
        let arms = [yes, self.nested(&it.arms[1])?];
        Ok(self.close(
            Form::If {
                condition,
                control: it.control,
                arms,
            },
            it.line,
        ))
    }

    pub fn switch(&mut self, it: &Switch<'a>) -> Result<Flow> {
        let selector = self.value(it.selector);
        if let Some(value) = self.builder.code.bits(selector) {
            let default = it.cases.iter().position(|case| case.is_default);
            let first = it
                .cases
                .iter()
                .position(|case| case.values.contains(&value))
                .or(default)
                .unwrap_or(0);
            return self.scope(it.exit, |walker| walker.fall_through(&it.cases[first..]));
        }
        self.open_target(it.exit);
        let mut entries = Vec::new();
        for case in it.cases.iter().rev() {
            self.open_target(case.entry);
            entries.push(self.edge_to(case.entry));
        }
        let mut cases = Vec::new();
        for (case, entry) in it.cases.iter().zip(entries.into_iter().rev()) {
            self.close_target();
            cases.push(code::Case {
                values: case.values.clone(),
                is_default: case.is_default,
                entry,
                body: self.nested(&case.body)?,
            });
        }
        Ok(self.close(
            Form::Switch {
                selector,
                control: it.control,
                cases,
            },
            it.line,
        ))
    }

    fn fall_through(&mut self, cases: &[tree::Case<'a>]) -> Result<Flow> {
        let flow = self.walk(&cases[0].body)?;
        match cases.get(1) {
            Some(next) if flow == Flow::Jump(next.entry) => self.fall_through(&cases[1..]),
            _ => Ok(flow),
        }
    }

    /// Builds a body that may jump to `exit`. Only if it does so from inside a construct does it need a switch.
    pub fn scope(
        &mut self,
        exit: Label,
        build: impl FnOnce(&mut Self) -> Result<Flow>,
    ) -> Result<Flow> {
        let (start, mark, join) = (
            self.builder.body.len(),
            self.builder.mark(),
            self.open_target(exit),
        );
        let flow = build(self)?;
        if self.builder.code.joins[join].edges.is_empty() {
            self.targets.pop();
            return Ok(if flow == Flow::Jump(exit) {
                Flow::Onward
            } else {
                flow
            });
        }
        self.settle(flow);
        self.builder.forget_since(mark);
        let (body, code) = (self.builder.body.split_off(start), &mut *self.builder.code);
        let entry = code.new_join();
        let only = code::Case {
            values: Vec::new(),
            is_default: true,
            entry: code.new_edge(entry),
            body,
        };
        let form = Form::Switch {
            selector: code.uint(0),
            control: SelectionControl::NONE,
            cases: vec![only],
        };
        Ok(self.close(form, 0))
    }
}
