//! One check of one variant, as it goes on.

use std::sync::Mutex;

use super::coverage::Coverage;
use super::journal::Journal;
use super::lines::{Lines, SourceLines};
use super::suspects;
use super::verdict::{Judged, Policy, judge_suspects};
use crate::dispatch::executor::Executor;
use crate::scenarios::builds::Builds;
use crate::scenarios::cases::Evaluator;
use crate::scenarios::finding_kind::FindingKind;
use crate::scenarios::stop::Stop;
use crate::scenarios::subject::Subject;
use crate::scenarios::trials::{Sighting, SizePair, Workbench};

/// What all variants of a run share.
pub struct Tester<'a> {
    pub executor: &'a dyn Executor,
    /// The device that references run on, if anything is compared.
    pub reference_executor: Option<&'a dyn Executor>,
    /// The builds that references come from; with none, a variant is its own reference.
    pub others: Option<&'a Builds>,
    pub evaluator: &'a Evaluator,
    pub policy: &'a Policy,
    /// Without them, a finding has only its template's name.
    pub sources: Option<&'a dyn SourceLines>,
    pub tries_other_subgroup_sizes: bool,
    pub runs_only_cases: bool,
    pub coverage: Mutex<Coverage>,
}

pub struct Examination<'a> {
    pub tester: &'a Tester<'a>,
    pub journal: &'a mut Journal,
    pub template: &'a str,
    /// The kinds that the cases allow here.
    pub allowed: Vec<FindingKind>,
    pub judged: Judged,
}

impl Examination<'_> {
    /// Does some work with the simulator, and counts the lines that it reaches, however it ends.
    pub fn on_workbench<T>(
        &mut self,
        subject: &Subject,
        subgroup_size: u32,
        work: impl for<'b> FnOnce(&mut Self, &'b Workbench<'b>) -> Result<T, Stop>,
    ) -> Result<T, Stop> {
        let bench = Workbench::new(
            subject,
            subgroup_size,
            self.tester.tries_other_subgroup_sizes,
        );
        let result = bench
            .as_ref()
            .map_err(Stop::clone)
            .and_then(|bench| work(self, bench));
        if self.tester.sources.is_some() {
            let reached = bench
                .as_ref()
                .map(|bench| bench.reached.take())
                .unwrap_or_default();
            let lines = Lines::of(&subject.module, &subject.variant, self.tester.sources);
            for (line, is_reached) in lines.coverage(&reached) {
                self.journal.coverage.push((line.clone(), is_reached));
            }
        }
        result
    }

    pub fn judge(&mut self, bench: &Workbench, mut sightings: Vec<Sighting>, pairs: &[SizePair]) {
        let subject = bench.subject;
        sightings.extend(
            pairs
                .iter()
                .filter_map(|pair| suspects::difference(pair, subject.usage.low_precision)),
        );
        if !sightings.is_empty() {
            let lines = Lines::of(&subject.module, &subject.variant, self.tester.sources);
            let suspects = Vec::from_iter(
                sightings
                    .into_iter()
                    .map(|sighting| suspects::located(sighting, &lines)),
            );
            self.judged.add_all(judge_suspects(
                &suspects,
                self.template,
                &self.allowed,
                self.tester.policy,
            ));
        }
    }
}
