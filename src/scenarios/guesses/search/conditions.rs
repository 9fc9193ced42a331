//! Finds the one uniform that decides whether a fault happens, and the value at which it starts to.

use std::rc::Rc;

use super::state::Search;
use crate::devices::simulator::observers::{Cause, Fault, Undefined};
use crate::dispatch::data::Number;
use crate::scenarios::guesses::guess::Guess;
use crate::scenarios::guesses::roles::Role;
use crate::scenarios::stop::Stop;
use crate::scenarios::trials::{Pipeline, Standing, Trial};

/// Of the uniforms that are tried for one fault, and of the faults that are taken out of one guess.
const MOST_SUSPECTS: usize = 12;
const MOST_REPAIRS: usize = 6;

/// Where a fault ends.
struct Edge {
    uniform: usize,
    /// The value that had the fault, and the nearest that does not.
    faulty: i128,
    clean: i128,
    /// With the clean one.
    trial: Rc<Trial>,
}

/// Whether other integers might avoid it.
fn is_about_integers(fault: &Fault) -> bool {
    matches!(
        fault.cause,
        Cause::FixedIndex { .. }
            | Cause::DivisionByZero { .. }
            | Cause::OverlongShift { .. }
            | Cause::UndefinedResult(Undefined::Remainder(_))
    )
}

impl Search<'_> {
    /// Changes one uniform after another until the guess has no fault that one of them decides. Gives what is left.
    pub(super) fn repaired(
        &mut self,
        pipeline: &mut Pipeline,
        mut guess: Guess,
        mut trial: Rc<Trial>,
    ) -> Result<(Guess, Rc<Trial>), Stop> {
        for _ in 0..MOST_REPAIRS {
            let is_open = |fault: &&Fault| {
                is_about_integers(fault) && !self.unexplained.contains(&fault.at.site)
            };
            let Some(&fault) = trial.log.faults.iter().find(is_open) else {
                break;
            };
            let Some(edge) = self.edge(pipeline, &guess, &fault)? else {
                self.unexplained.insert(fault.at.site);
                continue;
            };
            self.sightings.add(pipeline, &trial, Standing::Implausible);
            if self.is_shaders_business(&fault, &trial, &edge) {
                let condition = self.condition(pipeline, &guess, &fault, &edge)?;
                self.sightings
                    .add_conditional(pipeline, &trial, &fault, condition);
            }
            if matches!(fault.cause, Cause::FixedIndex { .. }) && edge.clean < edge.faulty {
                self.generator.limits.insert(edge.uniform, edge.clean);
            }
            guess = guess.steered_to(edge.uniform, Number::Int(edge.clean));
            trial = edge.trial;
        }
        Ok((guess, trial))
    }

    /// The host must keep within the tables that it fills, and must not send a divisor of zero. But nothing tells it
    /// how long the shader's own arrays are, or that an offset makes a remainder negative.
    fn is_shaders_business(&self, fault: &Fault, trial: &Trial, edge: &Edge) -> bool {
        let overruns_table = |other: &Fault| {
            matches!(
                other.cause,
                Cause::FixedIndex {
                    is_scratch: false,
                    ..
                }
            ) && !edge.trial.has(other)
        };
        match (fault.cause, self.generator.uses.roles[edge.uniform]) {
            (
                Cause::FixedIndex {
                    is_scratch: true, ..
                },
                Role::Size(_) | Role::Total,
            ) => edge.clean < edge.faulty && !trial.log.faults.iter().any(overruns_table),
            (Cause::UndefinedResult(_), Role::Offset) => edge.clean < edge.faulty,
            _ => false,
        }
    }

    fn condition(
        &mut self,
        pipeline: &mut Pipeline,
        guess: &Guess,
        fault: &Fault,
        edge: &Edge,
    ) -> Result<String, Stop> {
        let name = self.generator.uniforms[edge.uniform].name();
        let beyond = self.probe(
            pipeline,
            &guess.steered_to(edge.uniform, Number::Int(2 * edge.faulty + 1)),
        )?;
        Ok(match beyond.is_some_and(|trial| trial.has(fault)) {
            true => format!("for any `{name}` above {}", edge.clean),
            false => format!("for `{name}` = {}, but not {}", edge.clean + 1, edge.clean),
        })
    }

    fn edge(
        &mut self,
        pipeline: &mut Pipeline,
        guess: &Guess,
        fault: &Fault,
    ) -> Result<Option<Edge>, Stop> {
        let uses = &self.generator.uses;
        let mut suspects = Vec::from_iter(
            uses.operands
                .get(&fault.at.site)
                .into_iter()
                .flat_map(|set| set.iter()),
        );
        suspects.sort_by_key(|&uniform| uses.roles[uniform] != Role::Offset);
        // The bound of a loop is not among the operands of what the loop does.
        let mut before = Vec::from_iter(uses.turnings.iter());
        before.sort_by_key(|turning| turning.from.abs_diff(fault.at.site));
        for uniform in before
            .into_iter()
            .flat_map(|turning| turning.uniforms.iter())
        {
            suspects.extend((!suspects.contains(&uniform)).then_some(uniform));
        }
        suspects.retain(|&uniform| !matches!(uses.roles[uniform], Role::Mode | Role::Factor));
        let values = self.generator.values(guess);
        let is_clean = |trial: &Trial| {
            trial.ran.stopped.is_none()
                && trial.reach.lanes_at(fault.at.site) > 0
                && !trial.has(fault)
        };
        for uniform in suspects.into_iter().take(MOST_SUSPECTS) {
            let Number::Int(faulty) = values[uniform] else {
                continue;
            };
            let least = i128::from(!matches!(
                self.generator.uses.roles[uniform],
                Role::Offset | Role::Index(_) | Role::Shift
            ));
            // An index of 0 that is out of range may be counted from 1.
            let least = least.max(i128::from(faulty == 0));
            for clean in [least, (4 * faulty).max(64)]
                .into_iter()
                .filter(|&value| value != faulty)
            {
                let mut at = |search: &mut Self, value| {
                    search.probe(pipeline, &guess.steered_to(uniform, Number::Int(value)))
                };
                let Some(trial) = at(self, clean)?.filter(|trial| is_clean(trial)) else {
                    continue;
                };
                let mut edge = Edge {
                    uniform,
                    faulty,
                    clean,
                    trial,
                };
                let mut nearest = faulty;
                while nearest.abs_diff(edge.clean) > 1 {
                    let middle = nearest.midpoint(edge.clean);
                    match at(self, middle)? {
                        Some(trial) if is_clean(&trial) => {
                            edge = Edge {
                                clean: middle,
                                trial,
                                ..edge
                            }
                        }
                        Some(_) => nearest = middle,
                        None => return Ok(None),
                    }
                }
                return Ok(Some(edge));
            }
        }
        Ok(None)
    }
}
