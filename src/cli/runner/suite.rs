//! Tests each chosen variant, and reports.

use std::collections::{HashMap, HashSet};
use std::path::Path;
use std::sync::Mutex;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::{Duration, Instant};

use super::baselines;
use super::bazel::TestRequest;
use super::devices::Devices;
use super::reports::{Form, Reports};
use super::suite_flags::SuiteFlags;
use crate::dispatch::executor::Executor;
use crate::judge::coverage::Coverage;
use crate::judge::finding::Severity;
use crate::judge::lines::SourceLines;
use crate::judge::recall::Recall;
use crate::judge::record::{Record, Status};
use crate::judge::tester::Tester;
use crate::judge::verdict::{CaseGaps, Complaint, Policy, Proof, judge_run};
use crate::manifest::Variant;
use crate::report::page::{self, Entry, Page};
use crate::report::{self, Report, Time};
use crate::scenarios::builds::{Builds, Stored};
use crate::scenarios::cases::{self, Case, Evaluator};
use crate::support::cache::Cache;
use crate::support::diagnostic::{Diagnostic, Failure, Hint, Location, Result, counted, printable};
use crate::support::digest::Digest;
use crate::support::files::{Inputs, Reserved};
use crate::support::{terminal, workers};

/// The text that the variants were compiled from, which only `check` has.
pub trait Sources: SourceLines {
    /// What messages call a variant, and the path of its template.
    fn label_and_file(&self, variant: &str) -> (String, String);

    fn for_page(&self, coverage: &Coverage) -> page::Sources;
}

pub struct Suite<'a> {
    pub flags: &'a SuiteFlags,
    pub bazel: &'a TestRequest,
    pub policy: Policy,
    pub builds: &'a Builds,
    /// The builds to compare with.
    pub others: Option<&'a Builds>,
    pub cases: &'a [Case],
    pub sources: Option<&'a dyn Sources>,
    pub devices: &'a Devices,
    pub tries_other_subgroup_sizes: bool,
    pub timeout: Duration,
    pub jobs: Option<u16>,
    /// From a variant's name to the command that runs it alone.
    pub repeat: &'a (dyn Fn(&str) -> String + Sync),
    pub artifacts: Option<&'a Path>,
    pub start: Instant,
    /// Where the results of variants are kept.
    pub cache: &'a Cache,
    pub validates: bool,
}

/// Standard output. If it cannot be written, that is no reason to lose the reports, but the run fails.
#[derive(Default)]
struct Printer(Mutex<Option<Failure>>);

impl Printer {
    fn print(&self, text: &str) {
        if let Err(failure) = terminal::print(text) {
            *self.0.lock().expect("nothing panics under this lock") = Some(failure);
        }
    }

    fn errors(self) -> impl Iterator<Item = Diagnostic> {
        self.0
            .into_inner()
            .ok()
            .flatten()
            .into_iter()
            .flat_map(|failure| failure.0)
    }

    fn show(&self, record: &Record) {
        self.print(&report::printouts::text(record));
        if record.verdict.status == Status::Failed && !record.verdict.has_failed_for_findings() {
            self.print(&report::summary::failure(record));
        }
    }
}

impl Suite<'_> {
    /// No report may land on one of `inputs`.
    pub fn run(&self, reports: &Reports, inputs: &Inputs) -> Result<()> {
        let mut reserved = inputs.reserved();
        self.flags
            .baseline
            .iter()
            .try_for_each(|path| reserved.claim(path))?;
        reports.claim(&mut reserved)?;
        let selection = self.flags.selection(self.bazel);
        let evaluator = &Evaluator::new(self.timeout);
        let cases_of = cases::assign(self.cases, self.builds, evaluator)?;
        let cases_for = |variant: &Variant| {
            cases_of
                .get(variant.name.as_str())
                .map_or(&[][..], Vec::as_slice)
        };
        let has_case = |variant: &Variant| cases_for(variant).iter().any(|case| case.runs());
        let tested: &dyn Executor = &*self.devices.tested;
        let tester = self.tester(
            evaluator,
            self.sources.map(|sources| sources as &dyn SourceLines),
        );
        let recall = self.recall();
        let selected = self.builds.variants().filter(|(variant, _)| {
            selection.matches(&variant.name) && (!self.flags.cases_only || has_case(variant))
        });
        let (work, elsewhere): (Vec<_>, Vec<_>) = selected
            .enumerate()
            .partition(|(index, _)| selection.shard.is_none_or(|shard| shard.holds(*index)));
        terminal::say(&format!(
            "testing {} on {}\n",
            counted(work.len(), "variant"),
            printable(&tested.device().to_string())
        ));
        let assigned =
            HashSet::<*const Case>::from_iter(cases_of.values().flatten().map(|&case| case as _));
        let idle = self
            .cases
            .iter()
            .filter(|&case| case.is_optional && !assigned.contains(&(case as _)))
            .count();
        if idle > 0 && !selection.has_filters() {
            terminal::say(&format!(
                "note: left out {}, since no variant here matches\n",
                counted(idle, "optional case")
            ));
        }
        let before = self.start.elapsed();
        let done = AtomicUsize::new(0);
        let printer = Printer::default();
        let phase = tester.reference_executor.map_or("testing", |_| "comparing");
        let progress = terminal::Progress::of_run();
        progress.show(phase, 0, work.len());
        let tested_all = workers::parallel_map(self.threads(), &work, |&(_, (variant, stored))| {
            let (record, error) = self.test(
                &tester,
                &recall,
                variant,
                stored,
                cases_for(variant),
                &reserved,
            );
            printer.show(&record);
            let done = done.fetch_add(1, Ordering::Relaxed) + 1;
            if done < work.len() {
                progress.show(phase, done, work.len());
            }
            (record, error)
        });
        let (results, errors): (Vec<Record>, Vec<_>) = tested_all.into_iter().unzip();
        let mut errors = Vec::from_iter(errors.into_iter().flatten());
        let coverage = std::mem::take(
            &mut *tester
                .coverage
                .lock()
                .expect("nothing panics under this lock"),
        );
        let time = self.time(before, &results);
        terminal::warn(self.cache.take_warning().as_slice());
        if recall.count() > 0 {
            terminal::say(&format!(
                "took {} from the cache, and ran {}\n",
                counted(recall.count(), "result"),
                results.len() - recall.count()
            ));
        }

        // A shard that shows nothing tries the variants of the others, so that it has the verdict of the whole run.
        let is_given_elsewhere = |proof: Proof| {
            let mut candidates = elsewhere
                .iter()
                .filter(|(_, (variant, _))| proof != Proof::RanCase || has_case(variant));
            candidates.any(|&(_, (variant, stored))| {
                let (record, _) = recall.test(&tester, variant, stored, cases_for(variant));
                record.verdict.fails() || proof.is_given_by(&record)
            })
        };
        // Cases can name variants that a profile left out of the build.
        let none_applies = !selection.has_filters()
            && (self.flags.cases_only || self.cases.iter().any(Case::runs))
            && !cases_of.values().flatten().any(|case| case.runs());
        let variants = work.iter().map(|&(_, (variant, _))| variant);
        let caseless = variants.filter(|it| !has_case(it));
        let caseless = Vec::from_iter(caseless.map(|variant| variant.name.as_str()));
        let gaps = CaseGaps {
            none_applies,
            caseless: &caseless,
            are_refused: self.flags.require_cases,
        };
        let complaint = judge_run(&results, gaps, is_given_elsewhere).map(|it| self.in_words(it));
        let report = Report {
            device: Some(tested.device()),
            reference: tester.reference_executor.map(|executor| executor.device()),
            results,
            lines: self.sources.map(|_| coverage.totals()),
            time,
            error: complaint.as_ref().map(|error| error.message.clone()),
        };
        show_findings(&report);
        announce_failures(&report, self.sources.is_some());
        if self.cases.iter().any(Case::runs) {
            terminal::say(&report::summary::cases(&report, &caseless));
        }
        printer.print(&report::summary::totals(&report));
        errors.extend(
            self.settle_baseline(
                &report.results,
                selection.has_filters() || selection.shard.is_some() || self.flags.cases_only,
            )
            .err(),
        );
        errors.extend(reports.write(|form| {
            match form {
                Form::Json => report::json::report(&report),
                Form::Junit => report::junit::report(&report),
                Form::Sarif => report::sarif::report(&report),
                Form::Html => self
                    .page(
                        reports.command,
                        &report,
                        &coverage,
                        work.iter().map(|&(_, (variant, _))| variant),
                    )
                    .html(),
                Form::Lcov => report::lcov::report(&coverage),
            }
        }));
        errors.extend(printer.errors().chain(complaint));
        Failure::check(errors)
    }

    /// Fills the cache with the results of a batch, and reports nothing. `lines` stands in for the sources.
    pub fn gather(&self, lines: Option<&dyn SourceLines>) -> Result<()> {
        let evaluator = &Evaluator::new(self.timeout);
        let cases_of = cases::assign(self.cases, self.builds, evaluator)?;
        let tester = self.tester(evaluator, lines);
        let recall = self.recall();
        let selection = self.flags.selection(self.bazel);
        let work = Vec::from_iter(
            self.builds
                .programs_or_else_variants()
                .filter(|(variant, _)| selection.matches(&variant.name)),
        );
        workers::parallel_map(self.threads(), &work, |&(variant, stored)| {
            let cases = cases_of
                .get(variant.name.as_str())
                .map_or(&[][..], Vec::as_slice);
            recall.test(&tester, variant, stored, cases);
        });
        Ok(())
    }

    fn tester<'a>(
        &'a self,
        evaluator: &'a Evaluator,
        sources: Option<&'a dyn SourceLines>,
    ) -> Tester<'a> {
        let tested: &dyn Executor = &*self.devices.tested;
        Tester {
            executor: tested,
            reference_executor: self
                .devices
                .other
                .as_deref()
                .or(self.others.map(|_| tested)),
            others: self.others,
            evaluator,
            policy: &self.policy,
            sources,
            tries_other_subgroup_sizes: self.tries_other_subgroup_sizes,
            runs_only_cases: self.flags.cases_only,
            coverage: Mutex::default(),
        }
    }

    fn recall(&self) -> Recall<'_> {
        Recall::new(
            self.cache,
            Digest::of_value(&(self.timeout, self.validates)),
            self.artifacts.is_some(),
        )
    }

    fn threads(&self) -> usize {
        self.jobs.map_or_else(workers::default_count, usize::from)
    }

    fn time(&self, before: Duration, results: &[Record]) -> Time {
        let busy = before.as_secs_f64() + results.iter().map(|record| record.seconds).sum::<f64>();
        let driver = self
            .devices
            .all()
            .map(Executor::busy)
            .sum::<Duration>()
            .as_secs_f64();
        Time {
            wall: self.start.elapsed().as_secs_f64(),
            driver,
            runner: (busy - driver).max(0.0),
        }
    }

    fn settle_baseline(&self, results: &[Record], is_partial: bool) -> Result<(), Diagnostic> {
        match &self.flags.baseline {
            Some(path) if self.policy.accepts_all => baselines::update(
                &self.bazel.source_file(path)?,
                &self.policy.baseline,
                results,
                is_partial,
            )?,
            Some(path) => {
                baselines::warn_of_surplus(path, &self.policy.baseline, results, is_partial)
            }
            None => {}
        }
        Ok(())
    }

    fn in_words(&self, complaint: Complaint) -> Diagnostic {
        let (failed, unchecked, has_only_guessed_errors) = match complaint {
            Complaint::Variants {
                failed,
                unchecked,
                has_only_guessed_errors,
            } => (failed, unchecked, has_only_guessed_errors),
            Complaint::Lacks(Proof::Ran) => {
                return Diagnostic::new("every variant was skipped, so nothing was tested");
            }
            Complaint::Lacks(Proof::Compared) => {
                return Diagnostic::new("a comparison was asked for, and none could be made");
            }
            Complaint::Lacks(Proof::RanCase) => {
                return Diagnostic::new("cases were given, and none could be run");
            }
            Complaint::Caseless(variants) => {
                let names = report::causes::and_more(&variants[0], variants.len());
                return Diagnostic::new(format!("no case runs {names}"))
                    .note("write one, or record the application again");
            }
            Complaint::Unsized { variant, buffer } => {
                return Diagnostic::new(format!(
                    "no case gives the length of `{buffer}` in {variant}"
                ))
                .note("give it in `sizes`, so that an overrun can be found");
            }
        };
        let parts = [(failed, "failed"), (unchecked, "could not be checked")]
            .into_iter()
            .filter(|&(count, _)| count > 0);
        let mut error = Diagnostic::new(
            Vec::from_iter(
                parts.map(|(count, what)| format!("{} {what}", counted(count, "variant"))),
            )
            .join(", and "),
        );
        if has_only_guessed_errors {
            error.notes.extend((failed > 0).then(|| {
                "a fault that depends on nothing guessed is an error, even without a case".into()
            }));
            error
                .hints
                .extend((unchecked > 0).then_some(Hint::AcceptUnchecked));
            error.hints.extend(
                self.flags
                    .baseline
                    .is_none()
                    .then_some(Hint::AcceptInBaseline),
            );
        }
        error
    }

    /// `variants` are those of the report's results.
    fn page<'a>(
        &self,
        command: &'static str,
        report: &'a Report,
        coverage: &Coverage,
        variants: impl Iterator<Item = &'a Variant>,
    ) -> Page<'a> {
        let others = self.others.iter().flat_map(|others| others.variants());
        let others: HashMap<_, _> = others
            .map(|(variant, _)| (&variant.name, variant))
            .collect();
        let entry = |(variant, record): (&'a Variant, _)| {
            // The modules of `check` are not those that ship, so their sizes would mislead.
            let entry = match self.sources {
                Some(_) => Entry::new(variant),
                None => Entry::sized(variant, others.get(&variant.name).copied()),
            };
            entry.with_record(record)
        };
        Page {
            command,
            subject: self.devices.tested.device().to_string(),
            error: report.error.clone(),
            entries: variants.zip(&report.results).map(entry).collect(),
            sources: self
                .sources
                .map(|sources| sources.for_page(coverage))
                .unwrap_or_default(),
        }
    }

    /// Also gives the error that kept its artifacts from being written.
    fn test(
        &self,
        tester: &Tester,
        recall: &Recall,
        variant: &Variant,
        stored: Stored,
        cases: &[&Case],
        reserved: &Reserved,
    ) -> (Record, Option<Diagnostic>) {
        let began = Instant::now();
        let (mut record, failed_job) = recall.test(tester, variant, stored, cases);
        record.seconds = began.elapsed().as_secs_f64();
        let unlabelled = || {
            (
                variant.name.clone(),
                variant
                    .sources
                    .first()
                    .map_or(&variant.template, |source| &source.name)
                    .clone(),
            )
        };
        (record.label, record.file) = self
            .sources
            .map_or_else(unlabelled, |sources| sources.label_and_file(&variant.name));
        record.folder = stored
            .folder()
            .filter(|_| self.builds.are_several())
            .map(|folder| folder.display().to_string());
        let is_worth_repeating = record.verdict.fails() || !record.verdict.findings.is_empty();
        record.repeat = is_worth_repeating.then(|| {
            self.bazel
                .repeat(&variant.name)
                .unwrap_or_else(|| (self.repeat)(&variant.name))
        });
        let error = match (self.artifacts, failed_job) {
            (Some(root), Some(job)) if record.verdict.status == Status::Failed => {
                report::artifacts::write(root, &record, &job, reserved).err()
            }
            _ => None,
        };
        (record, error)
    }
}

fn show_findings(report: &Report) {
    for cause in report::causes::of(report)
        .iter()
        .filter(|cause| !cause.finding.is_accepted())
    {
        terminal::show_finding(
            &cause.diagnostic(),
            cause.finding.kind.name(),
            cause.finding.severity == Severity::Error,
        );
    }
}

/// The summary shows these variants to people.
fn announce_failures(report: &Report, knows_paths: bool) {
    for record in &report.results {
        let verdict = &record.verdict;
        if verdict.fails() && !verdict.has_failed_for_findings() {
            let mut error = Diagnostic::new(&verdict.reason).in_variant(&record.label);
            error
                .locations
                .extend(knows_paths.then(|| Location::file(&record.file)));
            let kind = if verdict.status == Status::Unchecked {
                "unchecked"
            } else {
                "failed"
            };
            terminal::announce(&error, Some(kind), true);
        }
    }
}
