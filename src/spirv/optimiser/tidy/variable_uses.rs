//! Finds how each variable of a function is read, written and indexed, and where one is copied whole to another.

use rspirv::spirv::Op;
use rustc_hash::FxHashMap;

use super::foresight::{Certainty, Foresight};
use super::interference::{Candidate, VariableAccess};
use crate::spirv::binary::Id;
use crate::spirv::optimiser::effects::Effect;
use crate::spirv::optimiser::ssa::{Form, OpKey, Ssa, SsaFunction, Statement, Statements};
use crate::spirv::optimiser::table::{Table, key};

/// The number of loops around some code that a driver cannot unroll. More means that the code runs more often.
pub type Heat = u32;

/// How the parts of a variable are reached.
#[derive(Clone, Copy)]
pub struct Indexing {
    /// That of its least certain index.
    pub certainty: Certainty,
    /// That of its hottest access to a part.
    pub heat: Heat,
}

impl Indexing {
    pub fn together(a: Option<Self>, b: Option<Self>) -> Option<Self> {
        a.into_iter().chain(b).reduce(|a, b| Self {
            certainty: a.certainty.max(b.certainty),
            heat: a.heat.max(b.heat),
        })
    }
}

/// The position of an instruction in the order in which they all stand.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
struct Moment(usize);

pub struct UsedVariable {
    pub id: Id,
    /// It is `None` if the variable is only used whole.
    pub indexing: Option<Indexing>,
    /// Whether an instruction other than a plain load or store takes its address.
    escapes: bool,
    writes: Vec<Moment>,
}

/// A store of all of `target`, at which `source` holds the same value. Neither escapes.
#[derive(Clone, Copy)]
pub struct WholeCopy {
    pub store: OpKey,
    pub source: Candidate,
    pub target: Candidate,
    pub heat: Heat,
}

pub struct VariableUses {
    pub variables: Table<Candidate, UsedVariable>,
    pub accesses: FxHashMap<OpKey, VariableAccess>,
    pub copies: Vec<WholeCopy>,
}

key! {
    /// A loop of the function.
    LoopNumber
}

/// A value that was loaded from one variable is stored in another. It is a copy unless the first has changed since.
struct PossibleCopy {
    copy: WholeCopy,
    loaded: Moment,
    stored: Moment,
    /// The outermost loop that repeats the store but not the load.
    repeated_by: Option<LoopNumber>,
}

struct UseSurvey<'a, 'b> {
    ssa: &'b Ssa<'a>,
    foresight: Foresight<'a, 'b>,
    uses: VariableUses,
    candidates: FxHashMap<Id, Candidate>,
    /// The variable that each value is all of, and when it was loaded.
    whole_loads: FxHashMap<Id, (Candidate, Moment)>,
    possible_copies: Vec<PossibleCopy>,
    /// Each loop runs from after the first moment up to the second.
    loops: Table<LoopNumber, [Moment; 2]>,
    open_loops: Vec<LoopNumber>,
    now: Moment,
}

impl VariableUses {
    pub fn of(ssa: &Ssa, function: &SsaFunction) -> Self {
        let mut survey = UseSurvey {
            ssa,
            foresight: Foresight::of(ssa, function),
            uses: Self {
                variables: Table::default(),
                accesses: FxHashMap::default(),
                copies: Vec::new(),
            },
            candidates: FxHashMap::default(),
            whole_loads: FxHashMap::default(),
            possible_copies: Vec::new(),
            loops: Table::default(),
            open_loops: Vec::new(),
            now: Moment(0),
        };
        // A variable with an initialiser has an operand.
        let uninitialised = function
            .variables
            .iter()
            .filter(|&&op| ssa.operands(op).next().is_none());
        for id in uninitialised.filter_map(|&op| ssa.result(op)) {
            let candidate = survey.uses.variables.push(UsedVariable {
                id,
                indexing: None,
                escapes: false,
                writes: Vec::new(),
            });
            survey.candidates.insert(id, candidate);
        }
        survey.body(&function.body, 0);
        survey.confirm_copies();
        survey.uses
    }
}

impl UseSurvey<'_, '_> {
    fn body(&mut self, body: &Statements, heat: Heat) {
        for statement in body {
            match *statement {
                Statement::Op(op) | Statement::Stop(op) => {
                    self.now.0 += 1;
                    self.op(op, heat);
                }
                Statement::Construct(ref construct)
                    if matches!(construct.form, Form::Loop { .. }) =>
                {
                    let stays_loop = self.foresight.of_construct(construct) == Certainty::Varying;
                    let number = self.loops.push([self.now; 2]);
                    self.open_loops.push(number);
                    for inner in construct.form.bodies() {
                        self.body(inner, heat + Heat::from(stays_loop));
                    }
                    self.open_loops.pop();
                    self.loops[number][1] = self.now;
                }
                Statement::Construct(ref construct) => {
                    for inner in construct.form.bodies() {
                        self.body(inner, heat);
                    }
                }
                _ => {}
            }
        }
    }

    fn candidate(&self, pointer: Id) -> Option<Candidate> {
        self.ssa.pointee(pointer)?;
        self.candidates
            .get(&self.ssa.variable_of(pointer)?)
            .copied()
    }

    fn op(&mut self, op: OpKey, heat: Heat) {
        let ssa = self.ssa;
        let Some((pointer, target)) = ssa
            .operands(op)
            .find_map(|it| Some((it, self.candidate(it)?)))
        else {
            return;
        };
        let is_whole = pointer == self.uses.variables[target].id;
        let result = ssa.result(op);
        let access = if result.and_then(|it| ssa.access_chain(it)).is_some() {
            return;
        } else if ssa.encoded(op).is(Op::Load) && ssa.traits(op).effect == Effect::Reads {
            self.whole_loads.extend(
                result
                    .filter(|_| is_whole)
                    .map(|it| (it, (target, self.now))),
            );
            VariableAccess::Read(target)
        } else if let Some((_, value)) = ssa.plain_store(op).filter(|it| it.0 == pointer) {
            self.uses.variables[target].writes.push(self.now);
            if let Some(&(source, loaded)) = self.whole_loads.get(&value).filter(|_| is_whole) {
                self.possible_copies.push(PossibleCopy {
                    copy: WholeCopy {
                        store: op,
                        source,
                        target,
                        heat,
                    },
                    loaded,
                    stored: self.now,
                    repeated_by: self
                        .open_loops
                        .iter()
                        .copied()
                        .find(|&it| self.loops[it][0] >= loaded),
                });
            }
            match is_whole {
                true => VariableAccess::WriteOfAll {
                    target,
                    copy_of: None,
                },
                false => VariableAccess::WriteOfPart(target),
            }
        } else {
            for operand in ssa.operands(op) {
                if let Some(escaping) = self.candidate(operand) {
                    self.uses.variables[escaping].escapes = true;
                }
            }
            return;
        };
        self.uses.accesses.insert(op, access);
        let certainty = self.foresight.of_value(pointer);
        let indexing = &mut self.uses.variables[target].indexing;
        *indexing = Indexing::together(
            *indexing,
            (!is_whole).then_some(Indexing { certainty, heat }),
        );
    }

    fn confirm_copies(&mut self) {
        let uses = &mut self.uses;
        for &PossibleCopy {
            copy,
            loaded,
            stored,
            repeated_by,
        } in &self.possible_copies
        {
            let source = &uses.variables[copy.source];
            let end = repeated_by.map_or(stored, |it| self.loops[it][1]);
            let has_changed = source
                .writes
                .iter()
                .any(|&it| loaded < it && it <= end && it != stored);
            if !(has_changed || source.escapes || uses.variables[copy.target].escapes) {
                let copy_of = Some(copy.source);
                uses.accesses.insert(
                    copy.store,
                    VariableAccess::WriteOfAll {
                        target: copy.target,
                        copy_of,
                    },
                );
                uses.copies.push(copy);
            }
        }
    }
}
