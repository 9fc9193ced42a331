//! What `bench` and `stats` share: their inputs, and the report that they end with.

use std::collections::HashMap;
use std::path::PathBuf;

use clap::Args;
use serde::Serialize;

use super::bazel::TestRequest;
use super::device_flags::{DeviceFlags, LAVAPIPE_SIZES};
use super::report_path;
use super::reports::{Form, Reports};
use super::selection::{Selection, Shard};
use super::subjects::Subjects;
use crate::dispatch::device::Device;
use crate::judge::measure::{Candidate, label};
use crate::judge::record::Status;
use crate::report::page::{Entry, Measure, Page};
use crate::scenarios::cases::{self, Evaluator};
use crate::support::diagnostic::{Diagnostic, Failure, Result, counted, printable};
use crate::support::terminal;

#[derive(Args)]
pub struct MeasuringFlags {
    /// Folders that `spvkiln build -o` wrote
    #[arg(value_name = "OUT", required = true)]
    pub builds: Vec<PathBuf>,
    /// A case file, or a folder to search for *.test.yaml and *.test.yml; may be repeated
    #[arg(long, value_name = "PATH")]
    pub cases: Vec<PathBuf>,
    /// Compare each variant with the one of the same name in another build; may be repeated
    #[arg(long, value_name = "OTHER_OUT")]
    against: Vec<PathBuf>,
    #[command(flatten)]
    pub reach: DeviceFlags,
    /// Only the variants whose names match; may be repeated
    #[arg(long, value_name = "GLOB")]
    filter: Vec<String>,
    /// Only the Ith of N parts, counted from 1
    #[arg(long, value_name = "I/N")]
    shard: Option<Shard>,
    /// Write a JSON report
    #[arg(long, value_name = "FILE", value_parser = report_path())]
    json: Option<PathBuf>,
    /// Write a report for people, as one page
    #[arg(long, value_name = "FILE", value_parser = report_path())]
    html: Option<PathBuf>,
}

impl MeasuringFlags {
    fn selection<'a>(&'a self, bazel: &'a TestRequest) -> Selection<'a> {
        Selection {
            filters: &self.filter,
            test_filters: &bazel.filters,
            shard: self.shard.or(bazel.shard),
        }
    }
}

pub struct Measuring<'a> {
    flags: &'a MeasuringFlags,
    bazel: TestRequest,
    reports: &'a Reports,
    subjects: Subjects,
    pub evaluator: Evaluator,
}

impl<'a> Measuring<'a> {
    /// Reads the inputs of `command`, and has `measure` do the rest.
    pub fn run(
        command: &'static str,
        flags: &MeasuringFlags,
        measure: impl FnOnce(&Measuring) -> Result<()>,
    ) -> Result<()> {
        let bazel = TestRequest::accept()?;
        let json = flags
            .json
            .clone()
            .or_else(|| Some(bazel.outputs.as_ref()?.join("report.json")));
        let reports = Reports::new(
            command,
            [
                (Form::Json, json),
                (Form::Html, flags.html.clone().or(bazel.page())),
            ],
        );
        reports.around(|| measure(&Measuring::read(flags, bazel, &reports)?))
    }

    fn read(flags: &'a MeasuringFlags, bazel: TestRequest, reports: &'a Reports) -> Result<Self> {
        if flags
            .reach
            .subgroup_size
            .is_some_and(|size| !LAVAPIPE_SIZES.contains(&size))
        {
            return Err(
                Diagnostic::new("--subgroup-size is for lavapipe, which has 4, 8 or 16").into(),
            );
        }
        let subjects = Subjects::read(
            &flags.builds,
            &flags.against,
            &flags.cases,
            &flags.reach,
            flags.selection(&bazel),
        )?;
        reports.claim(&mut subjects.inputs.reserved())?;
        Ok(Self {
            flags,
            bazel,
            reports,
            subjects,
            evaluator: Evaluator::new(flags.reach.timeout),
        })
    }

    /// The chosen variants, each with the cases that run it.
    pub fn candidates(&self) -> Result<Vec<Candidate<'_>>> {
        let Subjects {
            builds,
            others,
            cases,
            ..
        } = &self.subjects;
        let selection = self.flags.selection(&self.bazel);
        let cases_of: HashMap<_, _> = cases::assign(cases, builds, &self.evaluator)?;
        let chosen = builds
            .variants()
            .filter(|(variant, _)| selection.matches(&variant.name));
        let held = chosen
            .enumerate()
            .filter(|(index, _)| selection.shard.is_none_or(|shard| shard.holds(*index)));
        let candidates = held.map(|(_, own)| Candidate {
            cases: cases_of
                .get(own.0.name.as_str())
                .cloned()
                .unwrap_or_default(),
            other: others.as_ref().and_then(|others| others.find(&own.0.name)),
            own,
        });
        Ok(candidates.collect())
    }

    pub fn compares(&self) -> bool {
        self.subjects.others.is_some()
    }

    fn page<'b>(
        &self,
        device: &Device,
        candidates: &[Candidate<'b>],
        rows: &[Row],
        error: Option<String>,
    ) -> Page<'b> {
        let mut rows_of = HashMap::<_, Vec<_>>::new();
        for row in rows {
            rows_of.entry(row.variant).or_default().push(row);
        }
        let entries = candidates.iter().map(|candidate| {
            let mut entry = Entry::sized(candidate.own.0, candidate.other.map(|(other, _)| other));
            for row in rows_of
                .get(candidate.own.0.name.as_str())
                .into_iter()
                .flatten()
            {
                entry.add_result(row.status, row.part, row.reason);
                let in_part = |measure: &Measure| Measure {
                    part: row.part.into(),
                    ..measure.clone()
                };
                entry.measures.extend(row.measures.iter().map(in_part));
            }
            entry
        });
        Page {
            command: self.reports.command,
            subject: device.to_string(),
            error,
            entries: entries.collect(),
            sources: Default::default(),
        }
    }

    /// Prints `table` and whatever did not pass, writes the reports, and gives the verdict.
    pub fn finish(
        &self,
        device: &Device,
        candidates: &[Candidate],
        table: &str,
        rows: &[Row],
        report: &impl Serialize,
    ) -> Result<()> {
        let mut text = table.to_owned();
        for Row {
            variant,
            part,
            status,
            reason,
            ..
        } in rows.iter().filter(|row| !row.reason.is_empty())
        {
            let title = if *status == Status::Failed {
                "FAILED"
            } else if *status == Status::Skipped {
                "skipped"
            } else {
                "note"
            };
            let label = label(variant, part);
            text +=
                &(printable(&format!("{title} {label}: {}", reason.replace('\n', "; "))) + "\n");
        }
        let count = |status| rows.iter().filter(|row| row.status == status).count();
        let [passed, failed, skipped] =
            [Status::Passed, Status::Failed, Status::Skipped].map(count);
        let printed = terminal::print(&format!(
            "{text}{passed} passed, {failed} failed, {skipped} skipped\n"
        ));
        let error = if failed > 0 {
            Some(format!("{} failed", counted(failed, "measurement")))
        } else if passed == 0 && skipped > 0 {
            Some("everything was skipped, so nothing was measured".into())
        } else if self.compares() && passed > 0 && !rows.iter().any(|row| row.is_compared) {
            Some("a comparison was asked for, and none could be made".into())
        } else {
            None
        };
        let mut errors = self.reports.write(|form| match form {
            Form::Html => self.page(device, candidates, rows, error.clone()).html(),
            _ => serde_json::to_string_pretty(report).expect("plain data always serialises") + "\n",
        });
        errors.extend(printed.err().into_iter().flat_map(|failure| failure.0));
        errors.extend(error.map(Diagnostic::new));
        Failure::check(errors)
    }
}

/// How one measurement ended.
pub struct Row<'a> {
    pub status: Status,
    pub reason: &'a str,
    pub is_compared: bool,
    pub variant: &'a str,
    /// The shape or the pipeline.
    pub part: &'a str,
    pub measures: Vec<Measure>,
}
