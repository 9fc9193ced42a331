//! Decides what a difference between two runs means.

use super::comparison::{Comparison, Likeness, Omission};
use super::values::Agreement;
use crate::devices::simulator::hazard::{Hazard, Hazards};
use crate::dispatch::job::{Job, Run};
use crate::judge::journal::Journal;
use crate::judge::thumbnail::Thumbnail;
use crate::scenarios::stop::Stop;

/// No optimiser changes the steps of a run by so large a factor.
const RUNAWAY_FACTOR: u64 = 100;

/// What the simulator saw of one module's run.
#[derive(Clone, Copy)]
pub struct Screening {
    pub hazards: Hazards,
    pub cost: u64,
}

/// What shows that a variant differs from its reference, whatever a device would make of it.
pub fn fault_beside(tested: Screening, reference: Screening) -> Option<&'static str> {
    if reference
        .hazards
        .without(Hazard::GroupRace)
        .without(Hazard::PastBuffer)
        != Hazards::default()
    {
        None
    } else if tested.hazards.has(Hazard::StrayValue) {
        Some("it uses an element outside a fixed length")
    } else {
        (tested.hazards.has(Hazard::LongLoop) && tested.cost / RUNAWAY_FACTOR > reference.cost)
            .then_some("it runs on in a loop")
    }
}

/// One device settles what Vulkan leaves open in one way for both modules, so there few hazards excuse anything.
pub fn excuse(hazards: Hazards, is_one_device: bool, is_about_non_finite: bool) -> Option<Hazard> {
    hazards.iter().find(|&hazard| match hazard {
        Hazard::Race | Hazard::GroupRace | Hazard::UnsetValue => true,
        Hazard::FloatDomain => !is_one_device || is_about_non_finite,
        _ => !is_one_device,
    })
}

/// Two sides disagree, and nothing excuses it.
pub struct Difference {
    pub report: String,
    pub images: Vec<Thumbnail>,
}

impl Difference {
    pub fn of_fault(fault: &str) -> Self {
        Self {
            report: format!("{fault}, and the reference does not"),
            images: Vec::new(),
        }
    }

    /// Ends the comparison. `how` says more of the run than its label.
    pub fn into_stop(self, job: &Job, run: &Run, how: &str, journal: &mut Journal) -> Stop {
        journal.keep_images(self.images);
        journal.compared(Comparison {
            verdict: Likeness::Different,
            ..Comparison::default()
        });
        journal.keep(Job {
            runs: vec![run.clone()],
            ..job.clone()
        });
        Stop::Failed(format!(
            "differs from the reference on {}{how}: {}",
            run.label, self.report
        ))
    }
}

impl Comparison {
    /// Counts one run, whose reference met `hazards`.
    pub(super) fn add(
        &mut self,
        agreement: Agreement,
        hazards: Hazards,
        is_one_device: bool,
    ) -> Result<(), Difference> {
        match agreement {
            Agreement::Silent => {}
            Agreement::Equal => self.count(Likeness::Equal),
            Agreement::Close => self.count(Likeness::WithinTolerance),
            Agreement::Different {
                report,
                all_involve_non_finite,
                images,
            } => {
                let hazard = excuse(hazards, is_one_device, all_involve_non_finite)
                    .ok_or(Difference { report, images })?;
                self.excused += 1;
                self.leave_out(Omission::Excused(hazard));
            }
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::Hazard::*;
    use super::*;

    #[test]
    fn on_one_device_only_what_the_run_itself_leaves_open_excuses_a_difference() {
        for (hazard, one_device, non_finite, is_excused) in [
            (Race, true, false, true),
            (UnsetValue, true, false, true),
            (FloatDomain, true, true, true),
            (FloatDomain, true, false, false),
            (FloatDomain, false, false, true),
            (NegativeRemainder, true, true, false),
            (NegativeRemainder, false, false, true),
        ] {
            assert_eq!(
                excuse(Hazards::from_iter([hazard]), one_device, non_finite),
                is_excused.then_some(hazard),
                "{hazard}"
            );
        }
        assert_eq!(excuse(Hazards::default(), false, true), None);
    }

    #[test]
    fn a_fault_is_a_difference_only_beside_a_clean_reference() {
        let seen = |hazards: &[Hazard], cost| Screening {
            hazards: hazards.iter().copied().collect(),
            cost,
        };
        assert!(fault_beside(seen(&[StrayValue], 1), seen(&[PastBuffer], 1)).is_some());
        assert!(fault_beside(seen(&[StrayValue], 1), seen(&[IndexOutOfRange], 1)).is_none());
        assert!(fault_beside(seen(&[LongLoop], 1100), seen(&[], 10)).is_some());
        assert!(fault_beside(seen(&[LongLoop], 1000), seen(&[], 10)).is_none());
        assert!(fault_beside(seen(&[], 1 << 30), seen(&[], 10)).is_none());
    }

    #[test]
    fn a_difference_that_nothing_excuses_ends_a_comparison() {
        let different = || Agreement::Different {
            report: String::new(),
            all_involve_non_finite: false,
            images: Vec::new(),
        };
        let mut comparison = Comparison::default();
        assert!(
            comparison
                .add(different(), Hazards::default(), true)
                .is_err()
        );
        assert!(
            comparison
                .add(different(), Hazards::from_iter([Race]), true)
                .is_ok()
        );
        assert!(
            comparison
                .add(Agreement::Silent, Hazards::default(), true)
                .is_ok()
        );
        assert_eq!(
            (comparison.verdict, comparison.agreed, comparison.excused),
            (Likeness::NotMade, 0, 1)
        );
    }
}
