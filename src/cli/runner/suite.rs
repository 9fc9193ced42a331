//! Tests each chosen variant, and reports.

use std::collections::HashMap;
use std::path::Path;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::{Duration, Instant};

use super::devices::Devices;
use super::selection::Selection;
use super::verdict::Proof;
use crate::devices::simulator::Simulator;
use crate::dispatch::executor::Executor;
use crate::judge::inspector::Inspector;
use crate::judge::tester::Tester;
use crate::manifest::Variant;
use crate::report::page::{self, Entry, Page};
use crate::report::{self, Record, Report, Severity, Status, Time};
use crate::scenarios::builds::{Builds, Stored};
use crate::scenarios::cases::{self, Case, Evaluator};
use crate::support::diagnostic::{Diagnostic, Failure, Result, counted, printable, render};
use crate::support::files::{Inputs, Reserved, write_whole};
use crate::support::{terminal, workers};

pub struct Suite<'a> {
    pub command: &'static str,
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
    /// For the page, once every variant has run.
    pub sources: &'a (dyn Fn() -> page::Sources + Sync),
    pub reserved: Reserved,
    pub start: Instant,
}

pub struct Reports<'a> {
    pub json: Option<&'a Path>,
    pub junit: Option<&'a Path>,
    pub sarif: Option<&'a Path>,
    pub html: Option<&'a Path>,
    pub artifacts: Option<&'a Path>,
}

impl Reports<'_> {
    /// Fails if a report would land on an input, or on another report.
    pub fn reserve(&self, inputs: &Inputs) -> Result<Reserved> {
        let mut reserved = inputs.reserved();
        for path in [self.json, self.junit, self.sarif, self.html]
            .into_iter()
            .flatten()
        {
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
        let selected = self
            .builds
            .variants()
            .filter(|(variant, _)| self.selection.matches(&variant.name));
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
        let (work, others): (Vec<_>, Vec<_>) = selected
            .enumerate()
            .partition(|(index, _)| shard.is_none_or(|shard| shard.holds(*index)));
        let device = printable(&tested.device().to_string());
        terminal::say(&format!(
            "testing {} on {device}\n",
            counted(work.len(), "variant")
        ));

        let (before, done) = (self.start.elapsed(), AtomicUsize::new(0));
        let threads = self.jobs.map_or_else(workers::default_count, usize::from);
        let tested_all = workers::parallel_map(threads, &work, |&(_, (variant, stored))| {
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
        if let Some(path) = self.reports.html {
            let variants = work.iter().map(|&(_, (variant, _))| variant);
            errors.extend(self.page(&report, variants).write(path).err());
        }
        // A shard that shows nothing tries the variants of the others, so that it has the verdict of the whole run.
        let is_given_elsewhere = |proof: Proof| {
            others.iter().any(|&(_, (variant, stored))| {
                let cases = cases_for(variant);
                (proof != Proof::RanCase || cases.iter().any(|case| case.runs())) && {
                    let (record, _) = tester.test(variant, stored, cases);
                    record.status == Status::Failed || proof.is_given_by(&record)
                }
            })
        };
        // Cases can name variants that a profile left out of the build.
        let none_applies = self.cases.iter().any(Case::runs)
            && !cases_of.values().flatten().any(|case| case.runs());
        errors.extend(verdict(&report, none_applies, is_given_elsewhere).map(Diagnostic::new));
        Failure::check(errors)
    }

    /// `variants` are those of the report's results.
    fn page<'a>(
        &self,
        report: &'a Report,
        variants: impl Iterator<Item = &'a Variant>,
    ) -> Page<'a> {
        let others = self.others.iter().flat_map(|others| others.variants());
        let others: HashMap<_, _> = others
            .map(|(variant, _)| (&variant.name, variant))
            .collect();
        let entry = |(variant, record): (&'a Variant, _)| {
            Entry::new(variant, others.get(&variant.name).copied()).with_record(record)
        };
        Page {
            command: self.command,
            subject: report.device.to_string(),
            entries: variants.zip(&report.results).map(entry).collect(),
            sources: (self.sources)(),
        }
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
        record.folder = stored
            .folder()
            .filter(|_| self.builds.are_several())
            .map(|folder| folder.display().to_string());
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

/// Why the run as a whole has failed.
fn verdict(
    report: &Report,
    no_case_applies: bool,
    is_given_elsewhere: impl Fn(Proof) -> bool,
) -> Option<String> {
    let (results, failed) = (&report.results, report.count(Status::Failed));
    if failed > 0 {
        return Some(format!("{} failed", counted(failed, "variant")));
    }
    let is_missing = |&proof: &Proof| {
        let is_called_for = results.iter().any(|record| {
            proof.is_lacking_in(record) || (proof == Proof::RanCase && no_case_applies)
        });
        is_called_for
            && !results.iter().any(|record| proof.is_given_by(record))
            && !is_given_elsewhere(proof)
    };
    Proof::ALL
        .into_iter()
        .find(is_missing)
        .map(|proof| proof.complaint().into())
}
