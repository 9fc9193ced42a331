//! Finds the variables that cannot share memory, because one is written while the other still holds a value that will
//! be read.

use rustc_hash::FxHashMap;

use crate::spirv::optimiser::ssa::{
    Construct, EdgeKey, Form, JoinKey, OpKey, Ssa, Statement, Statements,
};
use crate::spirv::optimiser::table::{Key, Table, key};

key! {
    /// A variable that is only loaded and stored.
    Candidate
}

/// What an instruction does with a candidate.
#[derive(Clone, Copy)]
pub enum VariableAccess {
    Read(Candidate),
    WriteOfPart(Candidate),
    /// `copy_of` is another candidate that holds the same value at this point.
    WriteOfAll {
        target: Candidate,
        copy_of: Option<Candidate>,
    },
}

#[derive(Clone, PartialEq)]
struct Candidates(Vec<u64>);

impl Candidates {
    fn none(count: usize) -> Self {
        Self(vec![0; count.div_ceil(64)])
    }

    fn contains(&self, candidate: Candidate) -> bool {
        self.0[candidate.position() / 64] >> (candidate.position() % 64) & 1 != 0
    }

    fn set(&mut self, candidate: Candidate, is_member: bool) {
        let word = &mut self.0[candidate.position() / 64];
        let shift = candidate.position() % 64;
        *word = *word & !(1 << shift) | u64::from(is_member) << shift;
    }

    fn add_all(&mut self, other: &Self) {
        for (word, theirs) in self.0.iter_mut().zip(&other.0) {
            *word |= theirs;
        }
    }
}

pub struct Interference {
    /// For each candidate, those that are live where it is written.
    live_at_writes: Table<Candidate, Candidates>,
}

impl Interference {
    pub fn of(
        ssa: &Ssa,
        body: &Statements,
        accesses: &FxHashMap<OpKey, VariableAccess>,
        count: usize,
    ) -> Self {
        let none = Candidates::none(count);
        let mut analysis = Analysis {
            ssa,
            accesses,
            live_at_writes: Table::filled(count, none.clone()),
            live_at_joins: FxHashMap::default(),
            has_changed: true,
            none,
        };
        while std::mem::take(&mut analysis.has_changed) {
            analysis.live_before(body);
        }
        let live_at_writes = analysis.live_at_writes;
        Self { live_at_writes }
    }

    pub fn is_between(&self, a: Candidate, b: Candidate) -> bool {
        self.live_at_writes[a].contains(b) || self.live_at_writes[b].contains(a)
    }
}

struct Analysis<'a, 'b> {
    ssa: &'b Ssa<'a>,
    accesses: &'b FxHashMap<OpKey, VariableAccess>,
    live_at_writes: Table<Candidate, Candidates>,
    live_at_joins: FxHashMap<JoinKey, Candidates>,
    /// Whether more has been found to be live at the header of a loop, so that another round is needed.
    has_changed: bool,
    none: Candidates,
}

impl Analysis<'_, '_> {
    fn live_along(&self, edge: EdgeKey) -> &Candidates {
        self.live_at_joins
            .get(&self.ssa.edges[edge].join)
            .unwrap_or(&self.none)
    }

    fn live_before(&mut self, body: &Statements) -> Candidates {
        let mut live = self.none.clone();
        for statement in body.iter().rev() {
            match *statement {
                Statement::Op(op) => {
                    if let Some(&access) = self.accesses.get(&op) {
                        self.step_back(access, &mut live);
                    }
                }
                Statement::Construct(ref construct) => {
                    self.live_at_joins.insert(construct.exit, live);
                    live = self.live_before_construct(construct);
                }
                Statement::Jump(edge) => live.add_all(self.live_along(edge)),
                Statement::Latch { back, test } => {
                    for edge in test.map(|it| it.out).into_iter().chain([back]) {
                        live.add_all(self.live_along(edge));
                    }
                }
                Statement::Stop(_) => {}
            }
        }
        live
    }

    fn live_before_construct(&mut self, construct: &Construct) -> Candidates {
        let mut live = self.none.clone();
        match &construct.form {
            Form::If { arms, .. } => {
                for arm in arms {
                    live.add_all(&self.live_before(arm));
                }
            }
            Form::Switch { cases, .. } => {
                for case in cases.iter().rev() {
                    let at_case = self.live_before(&case.body);
                    live.add_all(&at_case);
                    self.live_at_joins
                        .insert(self.ssa.edges[case.entry].join, at_case);
                }
            }
            Form::Loop {
                entry,
                body,
                next,
                continuing,
                ..
            } => {
                let at_next = self.live_before(continuing);
                self.live_at_joins.insert(*next, at_next);
                live = self.live_before(body);
                self.has_changed |= live != *self.live_along(*entry);
                self.live_at_joins
                    .insert(self.ssa.edges[*entry].join, live.clone());
            }
        }
        live
    }

    /// Turns what is live after an access into what is live before it.
    fn step_back(&mut self, access: VariableAccess, live: &mut Candidates) {
        match access {
            VariableAccess::Read(source) => live.set(source, true),
            VariableAccess::WriteOfPart(target) => self.live_at_writes[target].add_all(live),
            VariableAccess::WriteOfAll { target, copy_of } => {
                live.set(target, false);
                // A copy and its source may both go on being read, since they hold the same.
                if let Some(source) = copy_of {
                    live.set(source, false);
                }
                self.live_at_writes[target].add_all(live);
                if let Some(source) = copy_of {
                    live.set(source, true);
                }
            }
        }
    }
}
