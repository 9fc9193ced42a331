//! Lays a tree out in blocks. A block ends only where control parts or meets, or with a jump out of a selection.

use rspirv::spirv::{LoopControl, SelectionControl};
use rustc_hash::FxHashMap;

use crate::spirv::binary::Id;
use crate::spirv::optimiser::ssa::{
    Construct, EdgeKey, Form, JoinKey, OpKey, Ssa, SsaCase, Statement, Statements,
};
use crate::spirv::optimiser::traits::SourceLine;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum BlockName {
    Join(JoinKey),
    /// A block that only one branch leads to. Those are counted.
    Plain(u32),
}

pub enum Heading<'a> {
    Selection {
        exit: JoinKey,
        control: SelectionControl,
    },
    Loop {
        exit: JoinKey,
        next: JoinKey,
        control: LoopControl,
        control_parameters: &'a [u32],
    },
}

pub enum Ending<'a> {
    Branch(BlockName),
    Conditional {
        condition: Id,
        targets: [BlockName; 2],
    },
    Switch {
        selector: Id,
        cases: &'a [SsaCase],
    },
    Stop(OpKey),
    Unreachable,
}

pub struct LaidBlock<'a> {
    pub name: BlockName,
    pub ops: Vec<OpKey>,
    /// The construct that it is the header of.
    pub heading: Option<Heading<'a>>,
    pub ending: Ending<'a>,
    pub line_of_ending: Option<SourceLine>,
}

pub struct BlockOrder<'a> {
    ssa: &'a Ssa<'a>,
    pub blocks: Vec<LaidBlock<'a>>,
    /// The block that each edge leaves.
    pub starts_of_edges: FxHashMap<EdgeKey, BlockName>,
    plain_blocks: u32,
}

impl<'a> BlockOrder<'a> {
    pub fn of(ssa: &'a Ssa<'a>, body: &'a Statements) -> Self {
        let mut order = Self {
            ssa,
            blocks: Vec::new(),
            starts_of_edges: FxHashMap::default(),
            plain_blocks: 0,
        };
        let entry = order.plain_name();
        order.start(entry);
        order.statements(body, None);
        order
    }

    fn plain_name(&mut self) -> BlockName {
        self.plain_blocks += 1;
        BlockName::Plain(self.plain_blocks)
    }

    fn start(&mut self, name: BlockName) {
        self.blocks.push(LaidBlock {
            name,
            ops: Vec::new(),
            heading: None,
            ending: Ending::Unreachable,
            line_of_ending: None,
        });
    }

    fn block(&mut self) -> &mut LaidBlock<'a> {
        self.blocks.last_mut().expect("a block has been started")
    }

    /// Lets an edge leave the present block, and gives where it leads.
    fn take(&mut self, edge: EdgeKey) -> BlockName {
        let here = self.block().name;
        self.starts_of_edges.insert(edge, here);
        BlockName::Join(self.ssa.edges[edge].join)
    }

    /// The header of a loop can neither head a selection nor leave the function.
    fn leave_header(&mut self) {
        if self.block().heading.is_some() {
            let next = self.plain_name();
            self.block().ending = Ending::Branch(next);
            self.start(next);
        }
    }

    /// `loop_exit` is given for the body of a loop itself.
    fn statements(&mut self, body: &'a Statements, loop_exit: Option<JoinKey>) {
        for statement in body {
            match *statement {
                Statement::Op(op) => self.block().ops.push(op),
                Statement::Construct(ref construct) => self.construct(construct, loop_exit),
                Statement::Jump(edge)
                | Statement::Latch {
                    back: edge,
                    test: None,
                } => {
                    self.block().ending = Ending::Branch(self.take(edge));
                }
                Statement::Latch {
                    back,
                    test: Some(test),
                } => {
                    let edges = if test.repeats_on {
                        [back, test.out]
                    } else {
                        [test.out, back]
                    };
                    self.block().ending = Ending::Conditional {
                        condition: test.condition,
                        targets: edges.map(|edge| self.take(edge)),
                    };
                }
                Statement::Stop(op) => {
                    self.leave_header();
                    self.block().ending = Ending::Stop(op);
                }
            }
        }
    }

    fn construct(&mut self, construct: &'a Construct, loop_exit: Option<JoinKey>) {
        let exit = construct.exit;
        match construct.form {
            Form::If {
                condition,
                control,
                ref arms,
            } => {
                let edges = arms.each_ref().map(|arm| match arm[..] {
                    [Statement::Jump(edge)] => Some(edge),
                    _ => None,
                });
                let joins = edges.map(|edge| edge.map(|edge| self.ssa.edges[edge].join));
                // The test of a loop, which goes on or else leaves, needs no selection.
                let direct = if loop_exit.is_some() && joins == [Some(exit), loop_exit] {
                    edges
                } else {
                    self.leave_header();
                    self.block().heading = Some(Heading::Selection { exit, control });
                    // One arm may lead straight to the exit, since a phi tells its edges apart by their blocks. A
                    // `break` or `continue` keeps its block: without one, NVIDIA's driver makes slower code.
                    match joins.map(|join| join == Some(exit)) {
                        [_, true] => [None, edges[1]],
                        [true, false] => [edges[0], None],
                        [false, false] => [None, None],
                    }
                };
                let targets = direct.map(|edge| match edge {
                    Some(edge) => self.take(edge),
                    None => self.plain_name(),
                });
                self.block().ending = Ending::Conditional { condition, targets };
                self.block().line_of_ending = construct.line;
                for arm in (0..2).filter(|&arm| direct[arm].is_none()) {
                    self.start(targets[arm]);
                    self.statements(&arms[arm], None);
                }
            }
            Form::Switch {
                selector,
                control,
                ref cases,
            } => {
                self.leave_header();
                self.block().heading = Some(Heading::Selection { exit, control });
                self.block().ending = Ending::Switch { selector, cases };
                self.block().line_of_ending = construct.line;
                let names = Vec::from_iter(cases.iter().map(|case| self.take(case.entry)));
                for (case, name) in cases.iter().zip(names) {
                    self.start(name);
                    self.statements(&case.body, None);
                }
            }
            Form::Loop {
                control,
                ref control_parameters,
                entry,
                ref body,
                next,
                ref continuing,
            } => {
                let header = self.take(entry);
                self.block().ending = Ending::Branch(header);
                self.start(header);
                self.block().heading = Some(Heading::Loop {
                    exit,
                    next,
                    control,
                    control_parameters,
                });
                self.statements(body, Some(exit));
                self.start(BlockName::Join(next));
                self.statements(continuing, None);
                if continuing.is_empty() {
                    self.block().ending = Ending::Branch(header);
                }
            }
        }
        self.start(BlockName::Join(exit));
    }
}
