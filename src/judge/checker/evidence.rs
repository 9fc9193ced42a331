//! Decides which faults to believe when the inputs were made up.
//!
//! Such inputs may be ones that no host sends. So most faults count only if their instruction never ran cleanly: a
//! fault that some sensible input avoids is more likely the input's than the shader's.

use super::findings::Sighting;
use super::rig::{Observation, Reach, Rig};
use crate::devices::simulator::observers::{Cause, Fault};
use crate::devices::simulator::program::Site;
use crate::report::FindingKind;

const LANES_THAT_SHOW_A_RACE: u16 = 8;

type Key = (Site, FindingKind);

fn key(fault: &Fault) -> Key {
    (fault.at.site, fault.cause.kind())
}

struct Witness {
    reach: Reach,
    faults: Vec<Key>,
    has_ended: bool,
}

struct Suspect {
    key: Key,
    sighting: Sighting,
    /// The fewest invocations with which it has happened.
    lanes: u16,
    is_certain: bool,
}

#[derive(Default)]
pub struct Evidence {
    witnesses: Vec<Witness>,
    suspects: Vec<Suspect>,
    /// Where the invocations write then depends on guesses, so a race in a resource does not count.
    has_guessed_constants: bool,
}

/// Whether a shader should be free of it whatever its inputs are.
fn is_never_excused(cause: Cause) -> bool {
    matches!(
        cause,
        Cause::SharedRace(_) | Cause::DivergentBarrier { .. } | Cause::Unset(_)
    )
}

/// Whether it can count at all. Which workgroups write where depends on how the dispatch suits the sizes, and
/// the exploration judges infinities and long loops by further runs.
fn is_telling(fault: &Fault) -> bool {
    !matches!(fault.cause, Cause::GroupRace(_) | Cause::EndlessLoop { .. })
        && fault.cause.kind() != FindingKind::NonFinite
}

/// Leaves out what may only follow from a division by zero or a missed barrier earlier in the run.
pub fn root_faults(seen: &Observation) -> impl Iterator<Item = &Fault> {
    let faults = &seen.log.faults;
    let derails = |fault: &Fault| {
        matches!(
            fault.cause,
            Cause::DivisionByZero { .. } | Cause::DivergentBarrier { .. }
        )
    };
    let end = faults
        .iter()
        .position(derails)
        .map_or(faults.len(), |first| first + 1);
    faults[..end].iter().filter(|fault| is_telling(fault))
}

impl Evidence {
    pub fn new(has_guessed_constants: bool) -> Self {
        Self {
            has_guessed_constants,
            ..Self::default()
        }
    }

    /// Of the run that `rig` made last.
    pub fn add(&mut self, rig: &Rig, seen: &Observation) {
        for fault in root_faults(seen) {
            self.suspect(rig, seen, fault, is_never_excused(fault.cause));
        }
        self.witness(seen);
    }

    /// Takes a run's word for what went well, but not for its faults.
    pub fn witness(&mut self, seen: &Observation) {
        self.witnesses.push(Witness {
            reach: seen.reach.clone(),
            faults: seen
                .log
                .faults
                .iter()
                .filter(|fault| !matches!(fault.cause, Cause::GroupRace(_)))
                .map(key)
                .collect(),
            has_ended: seen.ran.stopped.is_none(),
        });
    }

    pub fn suspect(&mut self, rig: &Rig, seen: &Observation, fault: &Fault, is_certain: bool) {
        let mut lanes = seen.reach.lanes_at(fault.at.site);
        if let Cause::ResourceRace(_) = fault.cause {
            if self.has_guessed_constants {
                return;
            }
            lanes = lanes.min(LANES_THAT_SHOW_A_RACE);
        }
        let suspect = || Suspect {
            key: key(fault),
            sighting: rig.sighting(fault),
            lanes,
            is_certain,
        };
        match self
            .suspects
            .iter_mut()
            .find(|known| known.key == key(fault))
        {
            Some(known) if is_certain && !known.is_certain => *known = suspect(),
            Some(known) => known.lanes = known.lanes.min(lanes),
            None => self.suspects.push(suspect()),
        }
    }

    fn ran_cleanly(&self, key: Key, lanes: u16) -> bool {
        let is_clean = |witness: &Witness| {
            witness.reach.lanes_at(key.0) >= lanes.max(1) && !witness.faults.contains(&key)
        };
        self.witnesses.iter().any(is_clean)
    }

    pub fn has_met(&self, fault: &Fault) -> bool {
        self.suspects.iter().any(|known| known.key == key(fault))
    }

    /// Whether a run broke code that other inputs ran cleanly, which shows that its own make no sense.
    pub fn is_implausible(&self, seen: &Observation) -> bool {
        let mut telling = seen
            .log
            .faults
            .iter()
            .filter(|fault| is_telling(fault) && !self.has_met(fault));
        seen.ran.stopped.is_some() || telling.any(|fault| self.ran_cleanly(key(fault), 1))
    }

    /// Whether a run that came to its end passed this instruction.
    pub fn has_passed(&self, site: Site) -> bool {
        self.witnesses
            .iter()
            .any(|witness| witness.has_ended && witness.reach.lanes_at(site) > 0)
    }

    /// Whether a fault would be believed that a clean run could still excuse.
    pub fn has_doubtful(&self) -> bool {
        (self.suspects.iter())
            .any(|suspect| !suspect.is_certain && !self.ran_cleanly(suspect.key, suspect.lanes))
    }

    pub fn believed(mut self) -> Vec<Sighting> {
        let suspects = std::mem::take(&mut self.suspects).into_iter();
        let believed = suspects
            .filter(|suspect| suspect.is_certain || !self.ran_cleanly(suspect.key, suspect.lanes));
        believed.map(|suspect| suspect.sighting).collect()
    }
}
