//! What the checks have found in one run.

use std::mem::{Discriminant, discriminant};

use rustc_hash::{FxHashMap, FxHashSet};

use super::fault::{Cause, Fault, Sort};
use crate::devices::simulator::hazard::{Hazard, Hazards};
use crate::devices::simulator::machine::{At, Mark, Use};
use crate::devices::simulator::program::Site;

#[derive(Default)]
pub struct Log {
    /// The first of each cause at each instruction.
    pub faults: Vec<Fault>,
    pub hazards: Hazards,
    pub has_non_finite_output: bool,
    group: [u32; 3],
    reported: FxHashSet<(Site, Sort)>,
    /// What would be a fault if its value came to matter, by the number of the mark on that value.
    suspects: Vec<(Cause, At)>,
    marks: FxHashMap<(Site, usize, Discriminant<Cause>), Mark>,
}

impl Log {
    pub(super) fn start(&mut self, group: [u32; 3]) {
        self.group = group;
        self.suspects.clear();
        self.marks.clear();
    }

    pub(super) fn report(&mut self, cause: Cause, at: At, consequence: Option<(Use, Site)>) {
        if self.reported.insert((at.site, cause.sort())) {
            match cause {
                Cause::FixedIndex { .. } => self.hazards.add(Hazard::StrayValue),
                Cause::Unset(_) => self.hazards.add(Hazard::UnsetValue),
                _ => {}
            }
            self.faults.push(Fault {
                cause,
                at,
                group: self.group,
                consequence,
            });
        }
    }

    /// The mark for a value that may do harm later. An undefined value stays so, but an infinity can go away.
    pub(super) fn suspect(&mut self, cause: Cause, at: At) -> Mark {
        *self
            .marks
            .entry((at.site, at.lane, discriminant(&cause)))
            .or_insert_with(|| {
                self.suspects.push((cause, at));
                Mark::new(self.suspects.len() - 1, cause.tier())
            })
    }

    pub(super) fn behind(&self, mark: Mark) -> (Cause, At) {
        self.suspects[mark.number()]
    }
}
