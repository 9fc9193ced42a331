//! Takes one variant through everything that applies to it, and has the facts judged.

use super::compare::{Comparison, Likeness, Omission};
use super::examination::Examination;
pub use super::examination::Tester;
use super::journal::Journal;
use super::record::{Record, Step};
use super::side::Side;
use super::verdict::{Check, Facts, Judged, judge_variant};
use crate::dispatch::job::Job;
use crate::manifest::Variant;
use crate::manifest::target::Stage;
use crate::scenarios::builds::Stored;
use crate::scenarios::cases::{self, Case};
use crate::scenarios::finding_kind::FindingKind;
use crate::scenarios::plan::Plan;
use crate::scenarios::stop::Stop;
use crate::scenarios::subject::Subject;

/// A case that runs nothing speaks for the whole variant.
fn about_variant<'a>(cases: &[&'a Case]) -> impl Iterator<Item = &'a Case> {
    cases.iter().copied().filter(|case| !case.runs())
}

/// A vertex stage hands on its outputs whether or not a triangle lands on the target.
fn has_outputs(subject: &Subject) -> bool {
    let writes = subject
        .variant
        .interface
        .bindings
        .iter()
        .any(|binding| subject.usage.may_write(binding));
    match subject.variant.stage {
        Stage::Vertex | Stage::Task | Stage::Mesh => false,
        Stage::Compute => writes || subject.usage.follows_addresses,
        _ => true,
    }
}

impl Tester<'_> {
    /// Also gives the job that failed, if one did.
    pub fn test(
        &self,
        variant: &Variant,
        stored: Stored,
        cases: &[&Case],
    ) -> (Record, Option<Job>) {
        let (facts, journal) = self.observe(variant, stored, cases);
        self.conclude(stored, facts, journal)
    }

    pub(super) fn observe(
        &self,
        variant: &Variant,
        stored: Stored,
        cases: &[&Case],
    ) -> (Facts, Journal) {
        let device = self.executor.device();
        let mut journal = Journal::default();
        let mut facts = Facts {
            variant: variant.name.clone(),
            template: variant.template.clone(),
            allowed: about_variant(cases)
                .flat_map(|case| case.allow.iter().copied())
                .collect(),
            expected_failure: about_variant(cases)
                .find_map(|case| case.expected_failure(device))
                .map(str::to_owned),
            ..Facts::default()
        };
        // A case's constants may make the variant fit, and so may some of its own sets.
        let refusal = device.refuses(variant).filter(|_| {
            variant.spec_sets.len() < 2 && !cases.iter().any(|case| case.sets_constants())
        });
        let loaded = match refusal {
            Some(cause) => Err(Stop::Skipped(cause)),
            None if variant.interface.entry_points.is_empty() => {
                Err(Stop::Failed("the manifest lists no entry point".into()))
            }
            None => Subject::load(variant, stored).map_err(Stop::from),
        };
        match loaded {
            Ok(subject) => {
                for shipped in subject.as_shipped() {
                    facts
                        .checks
                        .extend(self.checks(&shipped, cases, &facts.allowed, &mut journal));
                }
                facts.is_silent = has_outputs(&subject)
                    && !journal.reached.contains(&Step::Wrote)
                    && !journal.reached.contains(&Step::Checked);
            }
            Err(stop) => {
                let running = cases
                    .iter()
                    .filter(|case| case.runs())
                    .map(|&case| Some(case));
                let each = [None]
                    .into_iter()
                    .chain(running.filter(|_| matches!(stop, Stop::Skipped(_))));
                facts.checks.extend(each.map(|case| {
                    self.check(case, None, Err(stop.clone()), Judged::default(), Vec::new())
                }));
            }
        }
        if self.reference_executor.is_some() {
            let comparison = journal
                .comparison
                .get_or_insert_with(|| Comparison::not_made(Omission::NotRun));
            let is_wanted = cases.iter().all(|case| case.generated);
            facts.not_compared = (comparison.verdict == Likeness::NotMade && is_wanted)
                .then(|| comparison.omissions());
            facts.remarks.extend(comparison.excuses());
        }
        facts.remarks.append(&mut journal.remarks);
        (facts, journal)
    }

    pub(super) fn conclude(
        &self,
        stored: Stored,
        facts: Facts,
        journal: Journal,
    ) -> (Record, Option<Job>) {
        if !journal.coverage.is_empty() {
            let lines = journal
                .coverage
                .iter()
                .map(|(line, is_reached)| (line, *is_reached));
            self.coverage
                .lock()
                .expect("nothing panics under this lock")
                .add(&facts.variant, lines.collect());
        }
        let mut lengths = journal.known_lengths.into_iter();
        let record = Record {
            unsized_buffer: lengths.find_map(|(name, is_known)| (!is_known).then_some(name)),
            variant: facts.variant.clone(),
            template: facts.template.clone(),
            verdict: judge_variant(facts, self.policy),
            reached: journal.reached,
            comparison: journal.comparison,
            printed: journal.printed,
            earlier_stages: Vec::from_iter(stored.earlier().map(|(stage, _)| stage.name.clone())),
            ..Record::default()
        };
        (record, journal.failed_job)
    }

    fn makes_guesses(&self, cases: &[&Case]) -> bool {
        !self.runs_only_cases && cases.iter().all(|case| case.generated)
    }

    fn check(
        &self,
        case: Option<&Case>,
        constants: Option<String>,
        end: Result<(), Stop>,
        judged: Judged,
        allowed: Vec<FindingKind>,
    ) -> Check {
        Check {
            case: case.map(|case| (case.name.clone(), case.location.to_string())),
            constants,
            end,
            judged,
            images: Vec::new(),
            allowed,
            expected_failure: case
                .and_then(|case| case.expected_failure(self.executor.device()))
                .map(str::to_owned),
        }
    }

    fn examine(
        &self,
        subject: &Subject,
        case: Option<&Case>,
        allowed: &[FindingKind],
        journal: &mut Journal,
        work: impl FnOnce(&mut Examination) -> Result<(), Stop>,
    ) -> Check {
        let allowed = allowed
            .iter()
            .chain(case.iter().flat_map(|case| &case.allow))
            .copied()
            .collect();
        let mut examination = Examination {
            tester: self,
            journal,
            template: &subject.variant.template,
            allowed,
            judged: Judged::default(),
        };
        let end = work(&mut examination);
        let check = self.check(
            case,
            subject.spec_set.as_ref().map(|set| set.label()),
            end,
            examination.judged,
            examination.allowed,
        );
        let images = std::mem::take(&mut journal.images);
        Check { images, ..check }
    }

    /// With one set of constants.
    fn checks(
        &self,
        subject: &Subject,
        cases: &[&Case],
        allowed: &[FindingKind],
        journal: &mut Journal,
    ) -> Vec<Check> {
        let mut checks = Vec::new();
        for entry in subject
            .variant
            .interface
            .entry_points
            .iter()
            .filter(|_| self.makes_guesses(cases))
        {
            let side = Side {
                executor: self.executor,
                subject: &subject.for_entry(&entry.name),
            };
            // What one guess prints is enough.
            let printouts = journal.printed.len() + 1;
            checks.push(
                self.examine(subject, None, allowed, journal, |examination| {
                    examination.guesses(side, entry)
                }),
            );
            journal.printed.truncate(printouts);
        }
        for case in cases.iter().filter(|case| case.runs()) {
            checks.push(
                self.examine(subject, Some(case), allowed, journal, |examination| {
                    let sized = cases::with_subgroup_sizes(case, subject, self.executor.device())?;
                    sized.iter().try_for_each(|subject| {
                        examination
                            .case(
                                case,
                                Side {
                                    executor: self.executor,
                                    subject,
                                },
                                true,
                            )
                            .map(drop)
                    })
                }),
            );
        }
        checks
    }

    /// Runs a case once as a test, with no more simulation than keeps the device from harm. Gives the plan that ran.
    pub fn verified(&self, case: &Case, subject: &Subject) -> Result<Plan, Stop> {
        let journal = &mut Journal::default();
        let mut examination = Examination {
            tester: self,
            journal,
            template: &subject.variant.template,
            allowed: case.allow.clone(),
            judged: Judged::default(),
        };
        examination.case(
            case,
            Side {
                executor: self.executor,
                subject,
            },
            false,
        )
    }
}
