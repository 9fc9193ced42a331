//! A function of the module that is being optimised, as a tree of constructs.
//!
//! It has no phis. A value that leaves a construct does so through a slot, which is a variable with no address.

use rspirv::spirv::{LoopControl, SelectionControl};

use super::effects::Effect;
use crate::spirv::binary::{Encoded, Id, References};

/// Where jumps go: the end of a construct, a loop's continue target, or the start of a case.
#[derive(Clone, Copy, PartialEq)]
pub struct Label(pub u32);

/// Its last node leaves it.
pub type Body<'a> = Vec<Node<'a>>;

#[derive(Clone, Copy)]
pub struct Op<'a> {
    pub encoded: Encoded<'a>,
    pub result: Option<Id>,
    pub references: References,
    pub effect: Effect,
    /// The offset of its `OpLine`, or 0.
    pub line: u32,
}

#[derive(Clone)]
pub enum Node<'a> {
    Op(Op<'a>),
    Set {
        slot: Id,
        value: Id,
    },
    SetFlag {
        slot: Id,
        value: bool,
    },
    Get {
        result: Id,
        slot: Id,
    },
    If(If<'a>),
    Switch(Switch<'a>),
    /// A body that can be left from anywhere in it, as a switch can.
    Scope {
        exit: Label,
        body: Body<'a>,
    },
    Loop(Box<Loop<'a>>),
    Jump(Label),
    /// Ends a turn of a loop. With a condition, the loop goes on only if that has this value.
    Latch(Option<(Id, bool)>),
    Return(Option<Id>),
    Unreachable,
    /// Ends the invocation.
    Stop(Op<'a>),
}

/// Only the last node of an arm jumps to `exit`.
#[derive(Clone)]
pub struct If<'a> {
    pub condition: Id,
    pub control: SelectionControl,
    pub exit: Label,
    pub arms: [Body<'a>; 2],
    pub line: u32,
}

#[derive(Clone)]
pub struct Switch<'a> {
    pub selector: Id,
    pub control: SelectionControl,
    pub exit: Label,
    /// One may fall through to the next.
    pub cases: Vec<Case<'a>>,
    pub line: u32,
}

#[derive(Clone)]
pub struct Case<'a> {
    pub values: Vec<u64>,
    pub is_default: bool,
    pub entry: Label,
    pub body: Body<'a>,
}

#[derive(Clone)]
pub struct Loop<'a> {
    pub header: Id,
    pub control: LoopControl,
    pub parameters: &'a [u32],
    pub exit: Label,
    pub next: Label,
    pub body: Body<'a>,
    pub continuing: Body<'a>,
    /// The variables, pointer parameters and slots that a turn may change.
    pub writes: Vec<Id>,
}

#[derive(Clone)]
pub struct Function<'a> {
    pub declaration: Encoded<'a>,
    pub parameters: Vec<Op<'a>>,
    /// Each with its type; a flag has none.
    pub slots: Vec<(Id, Option<Id>)>,
    pub body: Body<'a>,
}

/// Hands out labels, and ids beyond those of the module.
pub struct Fresh(pub u32);

impl Fresh {
    pub fn id(&mut self) -> Id {
        self.0 += 1;
        Id(self.0 - 1)
    }

    pub fn label(&mut self) -> Label {
        Label(self.id().0)
    }
}

impl<'a> Node<'a> {
    pub fn bodies(&self) -> impl Iterator<Item = &Body<'a>> {
        let (own, cases): ([Option<&Body>; 2], &[Case]) = match self {
            Self::If(If {
                arms: [yes, no], ..
            }) => ([Some(yes), Some(no)], &[]),
            Self::Scope { body, .. } => ([Some(body), None], &[]),
            Self::Loop(it) => ([Some(&it.body), Some(&it.continuing)], &[]),
            Self::Switch(it) => ([None; 2], &it.cases),
            _ => ([None; 2], &[]),
        };
        own.into_iter()
            .flatten()
            .chain(cases.iter().map(|case| &case.body))
    }

    pub fn bodies_mut(&mut self) -> Vec<&mut Body<'a>> {
        match self {
            Self::If(it) => it.arms.iter_mut().collect(),
            Self::Scope { body, .. } => vec![body],
            Self::Loop(it) => vec![&mut it.body, &mut it.continuing],
            Self::Switch(it) => it.cases.iter_mut().map(|case| &mut case.body).collect(),
            _ => Vec::new(),
        }
    }
}

/// Visits every node, however deep it lies.
pub fn each_node<'a>(body: &[Node<'a>], visit: &mut impl FnMut(&Node<'a>)) {
    for node in body {
        visit(node);
        node.bodies().for_each(|inner| each_node(inner, visit));
    }
}
