//! A function of the input module, as a tree of constructs.
//!
//! The tree has no phis. A value that leaves a construct does so through a carrier, which is a variable with no address.

use rspirv::spirv::{LoopControl, SelectionControl};

use super::original::Original;
use crate::spirv::binary::Id;
use crate::spirv::optimiser::traits::SourceLine;

/// Where jumps go: the end of a construct, a loop's continue target, or the start of a case.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Label(pub u32);

/// The last node leaves the body, unless it is the whole of a function that is inlined.
pub type Nodes<'a> = Vec<Node<'a>>;

/// A loop goes on only if `condition` has the value `repeats_on`.
#[derive(Clone, Copy, PartialEq)]
pub struct LatchTest {
    pub condition: Id,
    pub repeats_on: bool,
}

#[derive(Clone)]
pub enum Node<'a> {
    Original(Original<'a>),
    /// Starts the life of a local, which lasts to the end of this body.
    Open(Local),
    Set {
        carrier: Id,
        value: Id,
    },
    SetFlag {
        carrier: Id,
        value: bool,
    },
    Get {
        result: Id,
        carrier: Id,
    },
    If(If<'a>),
    Switch(Switch<'a>),
    /// A body that can be left from anywhere in it, as a switch can.
    Scope {
        exit: Label,
        body: Nodes<'a>,
    },
    Loop(Box<Loop<'a>>),
    Jump(Label),
    /// Ends a turn of a loop.
    Latch(Option<LatchTest>),
    Return(Option<Id>),
    Unreachable,
    /// Ends the invocation.
    Stop(Original<'a>),
}

/// Something that a function keeps values in.
#[derive(Clone, Copy)]
pub struct Local {
    pub id: Id,
    pub kind: LocalKind,
}

#[derive(Clone, Copy)]
pub enum LocalKind {
    Variable {
        initialiser: Option<Id>,
        /// Whether all of it gets its value in one place, and no part is written anywhere else.
        is_assigned_once: bool,
    },
    Carrier {
        ty: Id,
    },
    /// A carrier of a boolean, which the module may have no type for.
    Flag,
}

/// Only the last node of an arm jumps to `exit`.
#[derive(Clone)]
pub struct If<'a> {
    pub condition: Id,
    pub control: SelectionControl,
    pub exit: Label,
    /// The first runs if the condition is true.
    pub arms: [Nodes<'a>; 2],
    pub line: Option<SourceLine>,
}

#[derive(Clone)]
pub struct Switch<'a> {
    pub selector: Id,
    pub control: SelectionControl,
    pub exit: Label,
    /// A case may fall through to the next.
    pub cases: Vec<SwitchCase<'a>>,
    pub line: Option<SourceLine>,
}

#[derive(Clone)]
pub struct SwitchCase<'a> {
    pub values: Vec<u64>,
    pub is_default: bool,
    pub entry: Label,
    pub body: Nodes<'a>,
}

#[derive(Clone)]
pub struct Loop<'a> {
    pub header: Id,
    pub control: LoopControl,
    pub control_parameters: &'a [u32],
    pub exit: Label,
    /// The continue target.
    pub next: Label,
    pub body: Nodes<'a>,
    pub continuing: Nodes<'a>,
    /// The locals, pointer parameters and private variables that live outside the loop, and that a turn may change.
    pub writes: Vec<Id>,
}

#[derive(Clone)]
pub struct LiftedFunction<'a> {
    pub id: Id,
    pub parameters: Vec<Original<'a>>,
    /// The locals that no node opens yet.
    pub locals: Vec<Local>,
    pub body: Nodes<'a>,
}

/// Hands out labels, and ids beyond those of the module.
pub struct FreshNames {
    pub bound: u32,
}

impl FreshNames {
    pub fn id(&mut self) -> Id {
        self.bound += 1;
        Id(self.bound - 1)
    }

    pub fn label(&mut self) -> Label {
        Label(self.id().0)
    }
}

impl<'a> Node<'a> {
    pub fn bodies(&self) -> impl Iterator<Item = &Nodes<'a>> {
        let (own, cases): ([Option<&Nodes>; 2], &[SwitchCase]) = match self {
            Self::If(it) => (it.arms.each_ref().map(Some), &[]),
            Self::Scope { body, .. } => ([Some(body), None], &[]),
            Self::Loop(it) => ([Some(&it.body), Some(&it.continuing)], &[]),
            Self::Switch(it) => ([None; 2], &it.cases),
            _ => ([None; 2], &[]),
        };
        let cases = cases.iter().map(|case| &case.body);
        own.into_iter().flatten().chain(cases)
    }

    pub fn bodies_mut(&mut self) -> impl Iterator<Item = &mut Nodes<'a>> {
        let (own, cases): ([Option<&mut Nodes>; 2], &mut [SwitchCase]) = match self {
            Self::If(it) => (it.arms.each_mut().map(Some), &mut []),
            Self::Scope { body, .. } => ([Some(body), None], &mut []),
            Self::Loop(it) => ([Some(&mut it.body), Some(&mut it.continuing)], &mut []),
            Self::Switch(it) => ([None, None], &mut it.cases),
            _ => ([None, None], &mut []),
        };
        let cases = cases.iter_mut().map(|case| &mut case.body);
        own.into_iter().flatten().chain(cases)
    }
}

/// Visits every instruction, however deep it lies.
pub fn each_original<'a>(body: &[Node<'a>], visit: &mut impl FnMut(&Original<'a>)) {
    for node in body {
        if let Node::Original(original) = node {
            visit(original);
            continue;
        }
        for inner in node.bodies() {
            each_original(inner, visit);
        }
    }
}
