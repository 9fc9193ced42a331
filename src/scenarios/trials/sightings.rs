//! The faults that trials have met, each with the facts that the judge weighs it by.

use std::collections::BTreeSet;
use std::rc::Rc;

use rspirv::spirv::Decoration;

use super::needs;
use super::pipeline::{Pipeline, Trial, Workbench};
use crate::devices::simulator::machine::Use;
use crate::devices::simulator::observers::{Cause, Fault, Rivals, Words};
use crate::devices::simulator::program::Site;
use crate::scenarios::finding_kind::FindingKind;
use crate::scenarios::scenario::Aspect;
use crate::spirv::analysis::influences::{Influences, Input};

/// A race in a resource is avoided only by a run in which so many invocations come there.
const LANES_THAT_SHOW_A_RACE: u16 = 8;

/// How likely a host is to send a scenario.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Standing {
    /// The user has said that it does.
    Given,
    /// The shader or Vulkan calls for it: a value that the shader tests for, or a subgroup size that devices have.
    Expected,
    Plausible,
    /// It has the author's own workgroup size and constants, and the shader behaves better with others.
    Defaults,
    /// It has a workgroup size or constants that we tried, and the shader behaves better with others.
    Rejected,
    /// It breaks code that other inputs ran cleanly, or was made only to reach code.
    Implausible,
}

/// The sorts of fault that are weighed differently.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Nature {
    SharedRace,
    ResourceRace,
    GroupRace,
    DivergentBarrier,
    Unset,
    FixedIndex,
    NonFinite,
    /// A value that is finite here, and not on some devices.
    Fragile,
    UndefinedResult,
    /// What only some devices need of the invocations that run together.
    Divergence,
    EndlessLoop,
    Other,
}

impl Nature {
    pub fn of(cause: Cause) -> Self {
        match cause {
            Cause::Race(race) => match race.rivals {
                Rivals::InSharedMemory => Self::SharedRace,
                Rivals::OfOneGroup => Self::ResourceRace,
                Rivals::OfTwoGroups => Self::GroupRace,
            },
            Cause::DivergentBarrier { .. } => Self::DivergentBarrier,
            Cause::Unset(_) | Cause::Unwritten { .. } => Self::Unset,
            Cause::LargeTanh(_) | Cause::TinyDivisor(_) => Self::Fragile,
            Cause::UndefinedResult(_) => Self::UndefinedResult,
            Cause::Derivative { .. } | Cause::NonUniformIndex(..) => Self::Divergence,
            Cause::FixedIndex { .. } => Self::FixedIndex,
            Cause::EndlessLoop { .. } => Self::EndlessLoop,
            _ if cause.is_non_finite() => Self::NonFinite,
            _ => Self::Other,
        }
    }

    /// Whether the fault can show that one guess suits the shader less than another. Which workgroups write where
    /// depends on the dispatch, and infinities and long loops are looked into by further runs.
    pub fn is_telling(self) -> bool {
        !matches!(
            self,
            Self::GroupRace
                | Self::NonFinite
                | Self::Fragile
                | Self::UndefinedResult
                | Self::Divergence
                | Self::EndlessLoop
        )
    }

    /// Whether a shader should be free of it whatever its inputs are.
    pub fn is_never_excused(self) -> bool {
        matches!(
            self,
            Self::SharedRace | Self::DivergentBarrier | Self::Unset | Self::Divergence
        )
    }
}

#[derive(Clone, Debug)]
pub struct Evidence {
    pub nature: Nature,
    /// Whether Vulkan leaves what follows undefined.
    pub is_undefined: bool,
    pub standing: Standing,
    /// The guessed parts of the scenario that the fault depends on.
    pub guesses: BTreeSet<Aspect>,
    /// Whether another trial ran the instruction, with as many invocations, and without the fault.
    pub is_avoided: bool,
    /// Whether one uniform decides it, at a value that nothing warns the host of.
    pub has_condition: bool,
    /// Whether constants were given values that their defaults say nothing of.
    pub has_invented_constants: bool,
}

pub struct Sighting {
    pub kind: FindingKind,
    pub words: Words,
    /// The scenario, and the guesses in it that the fault depends on, in words.
    pub inputs: String,
    pub needs: Vec<String>,
    pub condition: Option<String>,
    pub evidence: Evidence,
    /// Whether a value that was never set leaves the stage.
    pub is_unset_output: bool,
    /// The place in the list of an earlier fault, of which this may only be a consequence.
    pub follows: Option<usize>,
}

#[derive(Clone)]
struct Seen {
    fault: Fault,
    trial: Rc<Trial>,
    standing: Standing,
    words: Words,
    inputs: String,
    /// The fewest invocations with which it has happened.
    lanes: u16,
    /// The divisions by zero, missed barriers and overruns of working memory before it in its run.
    after: Vec<Fault>,
    condition: Option<String>,
}

#[derive(Clone, Default)]
pub struct Sightings {
    seen: Vec<Seen>,
    /// The trials that count when they run an instruction cleanly.
    witnesses: Vec<Rc<Trial>>,
    pub has_invented_constants: bool,
}

fn derails(fault: &Fault) -> bool {
    matches!(
        fault.cause,
        Cause::DivisionByZero { .. }
            | Cause::DivergentBarrier { .. }
            | Cause::FixedIndex {
                is_scratch: true,
                ..
            }
    )
}

/// Races count alike, whether or not their values agree.
fn are_alike(a: &Fault, b: &Fault) -> bool {
    let family = |fault: &Fault| {
        if fault.cause.race().is_some() {
            FindingKind::Race
        } else {
            FindingKind::of(fault.cause)
        }
    };
    a.at.site == b.at.site && family(a) == family(b) && Nature::of(b.cause) != Nature::GroupRace
}

/// Whether the trial ran the fault's instruction in so many invocations, and without it.
fn avoids(trial: &Trial, fault: &Fault, lanes: u16) -> bool {
    trial.reach.lanes_at(fault.at.site) >= lanes.max(1)
        && !trial.log.faults.iter().any(|other| are_alike(fault, other))
}

impl Sightings {
    pub fn add(&mut self, pipeline: &Pipeline, trial: &Rc<Trial>, standing: Standing) {
        self.add_some(pipeline, trial, standing, |_| true);
    }

    pub fn add_some(
        &mut self,
        pipeline: &Pipeline,
        trial: &Rc<Trial>,
        standing: Standing,
        is_wanted: impl Fn(&Fault) -> bool,
    ) {
        let faults = &trial.log.faults;
        for (number, fault) in faults
            .iter()
            .enumerate()
            .filter(|(_, fault)| is_wanted(fault))
        {
            let after = Vec::from_iter(faults[..number].iter().copied().filter(derails));
            let mut lanes = trial.reach.lanes_at(fault.at.site);
            if Nature::of(fault.cause) == Nature::ResourceRace {
                lanes = lanes.min(LANES_THAT_SHOW_A_RACE);
            }
            let is_same = |seen: &&mut Seen| {
                (seen.fault.at.site, seen.fault.cause.sort(), seen.standing)
                    == (fault.at.site, fault.cause.sort(), standing)
                    && (seen.after.is_empty() || !after.is_empty())
            };
            match self.seen.iter_mut().find(is_same) {
                Some(seen) => seen.lanes = seen.lanes.min(lanes),
                None => self.seen.push(Seen {
                    fault: *fault,
                    trial: trial.clone(),
                    standing,
                    words: fault.words(pipeline.program(), pipeline.plan.job.stage),
                    inputs: pipeline.describe(&trial.scenario),
                    lanes,
                    after,
                    condition: None,
                }),
            }
        }
    }

    pub fn add_conditional(
        &mut self,
        pipeline: &Pipeline,
        trial: &Rc<Trial>,
        fault: &Fault,
        condition: String,
    ) {
        self.add_some(pipeline, trial, Standing::Plausible, |other| {
            are_alike(fault, other)
        });
        if let Some(seen) = self
            .seen
            .iter_mut()
            .find(|seen| seen.standing == Standing::Plausible && are_alike(fault, &seen.fault))
        {
            seen.condition.get_or_insert(condition);
        }
    }

    /// The ids of the specialisation constants that the chosen faults depend on, if nothing has avoided those.
    pub fn constants_behind(
        &self,
        bench: &Workbench,
        is_chosen: impl Fn(&Fault) -> bool,
    ) -> BTreeSet<u32> {
        let index = &bench.source.index;
        let mut faults = self.unavoided().filter(|fault| is_chosen(fault)).peekable();
        let Some(influences) = faults.peek().and_then(|_| Influences::of(index)) else {
            return BTreeSet::new();
        };
        faults
            .flat_map(|fault| needs::influences_on(fault, &influences).inputs)
            .filter_map(|input| match input {
                Input::Constant(id) => index.decoration(id, None, Decoration::SpecId),
                _ => None,
            })
            .collect()
    }

    /// Takes a trial with other constants as proof that the chosen faults come from unsuited ones, if it avoids them.
    pub fn reject_avoided(&mut self, trial: &Trial, is_chosen: impl Fn(&Fault) -> bool) {
        for seen in self
            .seen
            .iter_mut()
            .filter(|seen| is_chosen(&seen.fault) && avoids(trial, &seen.fault, seen.lanes))
        {
            seen.standing = Standing::Rejected;
        }
    }

    /// The same for unset values. The read of a value that is surely set has no step, so what it leads to must be run.
    pub fn reject_values_set_in(&mut self, trial: &Trial) {
        for Seen {
            fault, standing, ..
        } in &mut self.seen
        {
            if let (Cause::Unset(_), Some((_, site))) = (fault.cause, fault.consequence)
                && trial.reach.lanes_at(site) > 0
                && !trial.has(fault)
            {
                *standing = Standing::Rejected;
            }
        }
    }

    /// For when it turns out that no scenario so far made sense.
    pub fn doubt_all(&mut self) {
        for seen in &mut self.seen {
            seen.standing = Standing::Implausible;
        }
    }

    pub fn add_witness(&mut self, trial: &Rc<Trial>) {
        self.witnesses.push(trial.clone());
    }

    fn is_avoided(&self, fault: &Fault, lanes: u16) -> bool {
        self.witnesses
            .iter()
            .any(|trial| avoids(trial, fault, lanes))
    }

    fn plausible(&self) -> impl Iterator<Item = &Seen> {
        self.seen.iter().filter(|seen| {
            matches!(seen.standing, Standing::Plausible | Standing::Expected)
                && Nature::of(seen.fault.cause).is_telling()
        })
    }

    /// Whether the fault has been seen in a scenario that the shader must expect.
    pub fn is_expected(&self, fault: &Fault) -> bool {
        self.seen
            .iter()
            .any(|seen| seen.standing == Standing::Expected && are_alike(fault, &seen.fault))
    }

    /// The telling faults of a trial that no plausible one has met.
    pub fn new_in<'a>(&'a self, trial: &'a Trial) -> impl Iterator<Item = &'a Fault> {
        let is_new = |fault: &&Fault| {
            Nature::of(fault.cause).is_telling()
                && !self.plausible().any(|seen| are_alike(fault, &seen.fault))
        };
        trial.log.faults.iter().filter(is_new)
    }

    /// Whether a trial broke code that other inputs ran cleanly, which suggests that its own make no sense.
    pub fn is_implausible(&self, trial: &Trial) -> bool {
        trial.ran.stopped.is_some() || self.new_in(trial).any(|fault| self.is_avoided(fault, 1))
    }

    /// Whether a trial that came to its end passed this instruction.
    pub fn has_passed(&self, site: Site) -> bool {
        self.witnesses
            .iter()
            .any(|trial| trial.ran.stopped.is_none() && trial.reach.lanes_at(site) > 0)
    }

    /// The faults that no trial has avoided, and for which that matters.
    pub fn unavoided(&self) -> impl Iterator<Item = &Fault> {
        let matters = |seen: &&Seen| {
            matches!(seen.standing, Standing::Plausible | Standing::Defaults)
                && matches!(
                    Nature::of(seen.fault.cause),
                    Nature::ResourceRace
                        | Nature::FixedIndex
                        | Nature::UndefinedResult
                        | Nature::Other
                )
                && !self.is_avoided(&seen.fault, seen.lanes)
        };
        self.seen.iter().filter(matters).map(|seen| &seen.fault)
    }

    pub fn finish(&self, bench: &Workbench) -> Vec<Sighting> {
        let is_needed = self
            .seen
            .iter()
            .any(|seen| seen.standing != Standing::Given);
        let influences = is_needed
            .then(|| Influences::of(&bench.source.index))
            .flatten();
        self.seen
            .iter()
            .map(|seen| self.sighting(seen, bench, influences.as_ref()))
            .collect()
    }

    /// The first overflow that reaches the same output. One sum may overflow on each of its lines.
    fn earlier_overflow(&self, seen: &Seen) -> Option<usize> {
        let output = |seen: &Seen| {
            seen.fault
                .cause
                .overflowing()
                .and(seen.fault.consequence)
                .map(|(_, site)| (site, seen.standing))
        };
        let first = self
            .seen
            .iter()
            .position(|other| output(other) == output(seen))?;
        (output(seen).is_some() && self.seen[first].fault.at.site != seen.fault.at.site)
            .then_some(first)
    }

    fn sighting(
        &self,
        seen: &Seen,
        bench: &Workbench,
        influences: Option<&Influences>,
    ) -> Sighting {
        let Seen {
            fault,
            trial,
            standing,
            ..
        } = seen;
        let nature = Nature::of(fault.cause);
        let answer = influences
            .filter(|_| *standing != Standing::Given)
            .map(|influences| needs::influences_on(fault, influences));
        let needs = answer
            .as_ref()
            .map(|answer| needs::of(fault, answer, &trial.scenario, bench))
            .unwrap_or_default();
        let is_cause = |earlier: &&Fault| match earlier.cause {
            Cause::DivergentBarrier { .. } => nature == Nature::Unset && answer.is_some(),
            // An overrun shows that the constants do not suit each other.
            Cause::FixedIndex { name, .. } => needs.iter().any(|&(aspect, _)| {
                aspect == Aspect::Constants
                    || matches!(fault.cause, Cause::FixedIndex { name: own, .. } if own == name)
            }),
            _ => answer
                .as_ref()
                .is_some_and(|answer| answer.instructions.contains(&(earlier.at.site as usize))),
        };
        let place_of = |earlier: &Fault| {
            self.seen
                .iter()
                .position(|other| other.standing == *standing && are_alike(earlier, &other.fault))
        };
        Sighting {
            kind: FindingKind::of(fault.cause),
            words: seen.words.clone(),
            inputs: seen.inputs.clone(),
            evidence: Evidence {
                nature,
                is_undefined: fault.cause.is_undefined(),
                standing: *standing,
                guesses: needs.iter().map(|&(aspect, _)| aspect).collect(),
                is_avoided: self.is_avoided(fault, seen.lanes),
                has_condition: seen.condition.is_some(),
                has_invented_constants: self.has_invented_constants,
            },
            condition: seen.condition.clone(),
            needs: needs.iter().map(|(_, words)| words.clone()).collect(),
            is_unset_output: matches!(
                (fault.cause, fault.consequence),
                (Cause::Unset(_), Some((Use::Output, _)))
            ),
            follows: seen
                .after
                .iter()
                .find(is_cause)
                .and_then(place_of)
                .or_else(|| self.earlier_overflow(seen)),
        }
    }
}
