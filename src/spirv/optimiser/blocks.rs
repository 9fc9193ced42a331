//! Lays a tree out in blocks. A block ends only where control parts or meets, so none is left to be merged.

use rspirv::spirv::{LoopControl, SelectionControl};
use rustc_hash::FxHashMap;

use super::code::{Body, Case, Code, Construct, Form, Statement};
use crate::spirv::binary::Id;

/// The number of a join, or a higher one for a block that only one branch leads to.
pub type Label = usize;

pub enum Merge<'a> {
    Selection(Label, SelectionControl),
    Loop {
        exit: Label,
        next: Label,
        control: LoopControl,
        parameters: &'a [u32],
    },
}

pub enum End<'a> {
    Branch(Label),
    Conditional(Id, [Label; 2]),
    Switch(Id, Vec<(&'a Case, Label)>),
    Stop(usize),
    Unreachable,
}

pub struct Block<'a> {
    pub label: Label,
    pub ops: Vec<usize>,
    pub merge: Option<Merge<'a>>,
    pub end: End<'a>,
    /// Of the end.
    pub line: u32,
}

pub struct Layout<'a> {
    code: &'a Code<'a>,
    pub blocks: Vec<Block<'a>>,
    /// The block that each edge leaves.
    pub sources: FxHashMap<usize, Label>,
    labels: Label,
}

impl<'a> Layout<'a> {
    pub fn of(code: &'a Code<'a>, body: &'a Body) -> Self {
        let mut layout = Self {
            code,
            blocks: Vec::new(),
            sources: FxHashMap::default(),
            labels: code.joins.len(),
        };
        let entry = layout.label();
        layout.body(entry, body, None);
        layout
    }

    fn label(&mut self) -> Label {
        self.labels += 1;
        self.labels - 1
    }

    fn start(&mut self, label: Label) {
        self.blocks.push(Block {
            label,
            ops: Vec::new(),
            merge: None,
            end: End::Unreachable,
            line: 0,
        });
    }

    fn block(&mut self) -> &mut Block<'a> {
        self.blocks.last_mut().expect("a block has been started")
    }

    /// Lets an edge leave the present block, and gives where it leads.
    fn take(&mut self, edge: usize) -> Label {
        let source = self.block().label;
        self.sources.insert(edge, source);
        self.code.edges[edge].join
    }

    /// The header of a loop can neither head a selection nor leave the function.
    fn leave_header(&mut self) {
        if self.block().merge.is_some() {
            let next = self.label();
            self.block().end = End::Branch(next);
            self.start(next);
        }
    }

    /// `loop_exit` is given for the body of a loop itself.
    fn body(&mut self, label: Label, body: &'a Body, loop_exit: Option<usize>) {
        if self.blocks.last().is_none_or(|block| block.label != label) {
            self.start(label);
        }
        for statement in body {
            match *statement {
                Statement::Op(op) => self.block().ops.push(op),
                Statement::Construct(ref construct) => self.construct(construct, loop_exit),
                Statement::Jump(edge) | Statement::Latch(edge, None) => {
                    self.block().end = End::Branch(self.take(edge))
                }
                Statement::Latch(back, Some((condition, goes_on, out))) => {
                    let edges = if goes_on { [back, out] } else { [out, back] };
                    self.block().end =
                        End::Conditional(condition, edges.map(|edge| self.take(edge)));
                }
                Statement::Stop(op) => {
                    self.leave_header();
                    self.block().end = End::Stop(op);
                }
            }
        }
    }

    fn construct(&mut self, construct: &'a Construct, loop_exit: Option<usize>) {
        let exit = construct.exit;
        match &construct.form {
            Form::If {
                condition,
                control,
                arms,
            } => {
                let mut direct = arms.each_ref().map(|arm| match arm[..] {
                    [Statement::Jump(edge)] => Some(edge),
                    _ => None,
                });
                let joins = direct.map(|edge| edge.map(|edge| self.code.edges[edge].join));
                // A phi tells its edges apart by their blocks.
                if joins[0] == joins[1] {
                    direct[0] = None;
                }
                if loop_exit.is_none()
                    || !joins.contains(&loop_exit)
                    || !joins.contains(&Some(exit))
                {
                    self.leave_header();
                    self.block().merge = Some(Merge::Selection(exit, *control));
                }
                let labels = direct.map(|edge| match edge {
                    Some(edge) => self.take(edge),
                    None => self.label(),
                });
                (self.block().end, self.block().line) =
                    (End::Conditional(*condition, labels), construct.line);
                (0..2)
                    .filter(|&arm| direct[arm].is_none())
                    .for_each(|arm| self.body(labels[arm], &arms[arm], None));
            }
            Form::Switch {
                selector,
                control,
                cases,
            } => {
                self.leave_header();
                let labels = Vec::from_iter(cases.iter().map(|case| (case, self.take(case.entry))));
                let block = self.block();
                (block.merge, block.end, block.line) = (
                    Some(Merge::Selection(exit, *control)),
                    End::Switch(*selector, labels.clone()),
                    construct.line,
                );
                labels
                    .into_iter()
                    .for_each(|(case, label)| self.body(label, &case.body, None));
            }
            &Form::Loop {
                control,
                ref parameters,
                entry,
                ref body,
                next,
                ref continuing,
            } => {
                let header = self.take(entry);
                self.block().end = End::Branch(header);
                self.start(header);
                self.block().merge = Some(Merge::Loop {
                    exit,
                    next,
                    control,
                    parameters,
                });
                self.body(header, body, Some(exit));
                self.body(next, continuing, None);
                if continuing.is_empty() {
                    self.block().end = End::Branch(header);
                }
            }
        }
        self.start(exit);
    }
}
