//! Tests each chosen variant, and reports.

use std::path::Path;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::{Duration, Instant};

use super::devices::Devices;
use super::selection::Selection;
use crate::diagnostic::{Diagnostic, Failure, Result, counted, printable, render};
use crate::manifest::Variant;
use crate::output::{Inputs, Reserved, write_whole};
use crate::simulator::Simulator;
use crate::testing::builds::{Builds, Stored};
use crate::testing::cases::{self, Case, Evaluator};
use crate::testing::executor::Executor;
use crate::testing::inputs::plan::Plan;
use crate::testing::inspector::Inspector;
use crate::testing::report::{self, Record, Report, Severity, Status, Time, Verdict};
use crate::testing::subject::Subject;
use crate::testing::tester::Tester;
use crate::{terminal, workers};

pub struct Suite<'a> {
    pub builds: &'a Builds,
    /// The builds to compare with.
    pub others: Option<&'a Builds>,
    pub cases: &'a [Case],
    pub selection: Selection<'a>,
    pub devices: &'a Devices,
    pub inspector: &'a dyn Inspector,
    pub deny_warnings: bool,
    pub timeout: Duration,
    pub jobs: Option<u16>,
    /// From a variant's name to what messages call it, and to the command that runs it alone.
    pub label: &'a (dyn Fn(&str) -> String + Sync),
    pub repeat: &'a (dyn Fn(&str) -> String + Sync),
    pub reports: Reports<'a>,
    pub reserved: Reserved,
    pub start: Instant,
}

pub struct Reports<'a> {
    pub json: Option<&'a Path>,
    pub junit: Option<&'a Path>,
    pub sarif: Option<&'a Path>,
    pub artifacts: Option<&'a Path>,
}

impl Reports<'_> {
    /// Fails if a report would land on an input, or on another report.
    pub fn reserve(&self, inputs: &Inputs) -> Result<Reserved> {
        let mut reserved = inputs.reserved();
        for path in [self.json, self.junit, self.sarif].into_iter().flatten() {
            reserved.claim(path)?;
        }
        Ok(reserved)
    }

    fn write(&self, report: &Report) -> Vec<Diagnostic> {
        let write = |path: Option<&Path>, form: fn(&Report) -> String| {
            write_whole(path?, form(report).as_ref()).err()
        };
        let errors = [
            write(self.json, report::json::report),
            write(self.junit, report::junit::report),
            write(self.sarif, report::sarif::report),
        ];
        errors.into_iter().flatten().collect()
    }
}

/// Standard output that cannot be written is no reason to lose the reports.
fn print(text: &str) {
    let _ = terminal::print(text);
}

impl Suite<'_> {
    pub fn run(&self) -> Result<()> {
        let (devices, shard) = (self.devices, self.selection.shard);
        let selected = Vec::from_iter(
            self.builds
                .variants()
                .filter(|(variant, _)| self.selection.matches(&variant.name)),
        );
        let evaluator = &Evaluator::new(self.timeout);
        let cases_of = cases::assign(self.cases, self.builds, evaluator)?;
        let cases_for = |variant: &Variant| {
            cases_of
                .get(variant.name.as_str())
                .map_or(&[][..], Vec::as_slice)
        };
        let tested: &dyn Executor = &*devices.tested;
        let tester = Tester {
            executor: tested,
            reference_executor: devices.other.as_deref().or(self.others.map(|_| tested)),
            others: self.others,
            screen: &Simulator::new(tested.device().subgroup_size),
            inspector: self.inspector,
            deny_warnings: self.deny_warnings,
            evaluator,
        };
        let in_shard = |(index, _): &(usize, _)| shard.is_none_or(|shard| shard.holds(*index));
        let work = Vec::from_iter(
            selected
                .iter()
                .enumerate()
                .filter(in_shard)
                .map(|(_, item)| *item),
        );
        let device = printable(&tested.device().to_string());
        terminal::say(&format!(
            "testing {} on {device}\n",
            counted(work.len(), "variant")
        ));

        let (before, done) = (self.start.elapsed(), AtomicUsize::new(0));
        let threads = self.jobs.map_or_else(workers::default_count, usize::from);
        let tested_all = workers::parallel_map(threads, &work, |&(variant, stored)| {
            let (record, error) = self.test(&tester, variant, stored, cases_for(variant));
            show_progress(
                &record,
                done.fetch_add(1, Ordering::Relaxed) + 1,
                work.len(),
            );
            (record, error)
        });
        let (results, errors): (Vec<Record>, Vec<_>) = tested_all.into_iter().unzip();
        let mut errors: Vec<Diagnostic> = errors.into_iter().flatten().collect();

        let busy = before.as_secs_f64() + results.iter().map(|record| record.seconds).sum::<f64>();
        let driver = devices
            .all()
            .map(Executor::busy)
            .sum::<Duration>()
            .as_secs_f64();
        let report = Report {
            device: tested.device(),
            reference: tester.reference_executor.map(|executor| executor.device()),
            results,
            time: Time {
                wall: self.start.elapsed().as_secs_f64(),
                driver,
                runner: (busy - driver).max(0.0),
            },
        };
        show_findings(&report);
        print(&report::summary::totals(&report));
        errors.extend(self.reports.write(&report));
        // A shard that drew only variants which cannot run says nothing about the rest.
        let others_can_run = |with_case: bool| {
            let can_run = |(index, &(variant, stored)): (usize, &(&Variant, Stored))| {
                let fits = report.device.refuses(variant).is_none();
                // A case's constants may make the variant fit, and its own shard finds out.
                let has_case = cases_for(variant)
                    .iter()
                    .any(|case| case.runs() && (fits || case.sets_constants()));
                shard.is_some_and(|shard| !shard.holds(index))
                    && (has_case || (fits && !with_case))
                    && is_runnable(variant, stored)
            };
            selected.iter().enumerate().any(can_run)
        };
        // Cases can name variants that a profile left out of the build.
        let none_applies = self.cases.iter().any(Case::runs)
            && !cases_of.values().flatten().any(|case| case.runs());
        errors.extend(verdict(&report, none_applies, others_can_run).map(Diagnostic::new));
        Failure::check(errors)
    }

    /// Also gives the error that kept its artifacts from being written.
    fn test(
        &self,
        tester: &Tester,
        variant: &Variant,
        stored: Stored,
        cases: &[&Case],
    ) -> (Record, Option<Diagnostic>) {
        let began = Instant::now();
        let (mut record, evidence) = tester.test(variant, stored, cases);
        let has_failed = record.status == Status::Failed;
        record.seconds = began.elapsed().as_secs_f64();
        record.label = (self.label)(&variant.name);
        record.folder = match stored {
            Stored::Folder(folder) if self.builds.are_several() => {
                Some(folder.display().to_string())
            }
            _ => None,
        };
        record.repeat =
            (has_failed || !record.findings.is_empty()).then(|| (self.repeat)(&variant.name));
        let error = match (self.reports.artifacts, evidence) {
            (Some(root), Some(job)) if has_failed => {
                report::artifacts::write(root, &record, &job, &self.reserved).err()
            }
            _ => None,
        };
        (record, error)
    }
}

fn show_findings(report: &Report) {
    for cause in report::causes::of(report) {
        let is_error = cause.finding.severity == Severity::Error;
        terminal::say(&render::finding(
            &cause.diagnostic(),
            cause.finding.kind.name(),
            is_error,
        ));
    }
}

fn show_progress(record: &Record, done: usize, total: usize) {
    print(&report::printouts::text(record));
    if record.status == Status::Failed && !record.failed_for_findings {
        print(&report::summary::failure(record));
    }
    if done < total {
        terminal::show_progress("testing", done, total);
    }
}

/// Whether the runner can supply all that one of the variant's entry points needs.
fn is_runnable(variant: &Variant, stored: Stored) -> bool {
    Subject::load(variant, stored).is_ok_and(|subject| {
        let plans = variant
            .interface
            .entry_points
            .iter()
            .map(|entry| Plan::new(&subject.for_entry(&entry.name), entry));
        plans.flatten().any(|plan| plan.obstacle.is_none())
    })
}

/// Why the run as a whole has failed. `excused` tells whether other shards make up for one that ran no variant,
/// or, given true, no case.
fn verdict(
    report: &Report,
    no_case_applies: bool,
    excused: impl Fn(bool) -> bool,
) -> Option<String> {
    let (results, failed) = (&report.results, report.count(Status::Failed));
    if failed > 0 {
        return Some(format!("{} failed", counted(failed, "variant")));
    }
    let unmade = |record: &Record| {
        record
            .comparison
            .as_ref()
            .is_some_and(|made| made.verdict == Verdict::NotMade)
    };
    let cases: Vec<Status> = results
        .iter()
        .flat_map(|record| &record.cases)
        .map(|case| case.status)
        .collect();
    let no_case_ran = no_case_applies
        || (!cases.is_empty() && cases.iter().all(|&status| status == Status::Skipped));
    let gaps = [
        (
            report.count(Status::Skipped) == results.len(),
            false,
            "every variant was skipped, so nothing was tested",
        ),
        (
            results.iter().all(unmade),
            false,
            "a comparison was asked for, and none could be made",
        ),
        (no_case_ran, true, "cases were given, and none could be run"),
    ];
    let gap = gaps
        .into_iter()
        .find(|&(is_open, of_cases, _)| is_open && !results.is_empty() && !excused(of_cases));
    gap.map(|(_, _, message)| message.into())
}
