//! The control flow of an optimised function. Values pass from edges to the parameters of joins, which become phis.

use rspirv::spirv::{LoopControl, SelectionControl};

use crate::spirv::binary::Id;
use crate::spirv::optimiser::table::key;
use crate::spirv::optimiser::traits::SourceLine;

key! {
    /// An instruction.
    OpKey
}
key! {
    /// A point where edges meet. A construct is known by the join of its exit.
    JoinKey
}
key! {
    /// A way into a join.
    EdgeKey
}

#[derive(Default)]
pub struct Join {
    pub parameters: Vec<Id>,
    pub edges: Vec<EdgeKey>,
}

pub struct Edge {
    pub join: JoinKey,
    /// There is one for each parameter of the join.
    pub arguments: Vec<Id>,
}

/// The last statement leaves the body, unless it is a construct that is never left by its exit.
pub type Statements = Vec<Statement>;

pub enum Statement {
    Op(OpKey),
    Construct(Box<Construct>),
    Jump(EdgeKey),
    /// Ends a turn of a loop. `back` leads to the loop's header.
    Latch {
        back: EdgeKey,
        test: Option<ExitTest>,
    },
    /// An instruction that leaves the function.
    Stop(OpKey),
}

/// A loop goes on if `condition` has the value `repeats_on`, and is left by the edge `out` if not.
#[derive(Clone, Copy)]
pub struct ExitTest {
    pub condition: Id,
    pub repeats_on: bool,
    pub out: EdgeKey,
}

pub struct Construct {
    pub exit: JoinKey,
    pub form: Form,
    pub line: Option<SourceLine>,
}

pub enum Form {
    If {
        condition: Id,
        control: SelectionControl,
        /// The first runs if the condition is true.
        arms: [Statements; 2],
    },
    Switch {
        selector: Id,
        control: SelectionControl,
        cases: Vec<SsaCase>,
    },
    Loop {
        control: LoopControl,
        control_parameters: Vec<u32>,
        /// The edge into the header.
        entry: EdgeKey,
        body: Statements,
        /// The continue target.
        next: JoinKey,
        /// It is empty if no edge leads to `next`.
        continuing: Statements,
    },
}

pub struct SsaCase {
    pub values: Vec<u64>,
    pub is_default: bool,
    /// The edge from the switch itself.
    pub entry: EdgeKey,
    pub body: Statements,
}

pub struct SsaFunction {
    pub id: Id,
    pub parameters: Vec<OpKey>,
    pub variables: Vec<OpKey>,
    pub body: Statements,
}

impl Form {
    pub fn bodies(&self) -> impl Iterator<Item = &Statements> {
        let (own, cases): ([Option<&Statements>; 2], &[SsaCase]) = match self {
            Self::If { arms, .. } => (arms.each_ref().map(Some), &[]),
            Self::Switch { cases, .. } => ([None; 2], cases),
            Self::Loop {
                body, continuing, ..
            } => ([Some(body), Some(continuing)], &[]),
        };
        let cases = cases.iter().map(|case| &case.body);
        own.into_iter().flatten().chain(cases)
    }

    pub fn bodies_mut(&mut self) -> impl Iterator<Item = &mut Statements> {
        let (own, cases): ([Option<&mut Statements>; 2], &mut [SsaCase]) = match self {
            Self::If { arms, .. } => (arms.each_mut().map(Some), &mut []),
            Self::Switch { cases, .. } => ([None, None], cases),
            Self::Loop {
                body, continuing, ..
            } => ([Some(body), Some(continuing)], &mut []),
        };
        let cases = cases.iter_mut().map(|case| &mut case.body);
        own.into_iter().flatten().chain(cases)
    }

    /// Gives the edges by which the construct itself enters its header or its cases.
    pub fn entries(&self) -> impl Iterator<Item = EdgeKey> {
        let (own, cases): (_, &[SsaCase]) = match self {
            Self::If { .. } => (None, &[]),
            Self::Switch { cases, .. } => (None, cases),
            Self::Loop { entry, .. } => (Some(*entry), &[]),
        };
        own.into_iter().chain(cases.iter().map(|case| case.entry))
    }

    /// Gives the value that chooses among the bodies of a selection.
    pub fn chooser(&self) -> Option<Id> {
        match *self {
            Self::If { condition, .. } => Some(condition),
            Self::Switch { selector, .. } => Some(selector),
            Self::Loop { .. } => None,
        }
    }
}
