//! The flags that `check` and `test` share.

use std::path::PathBuf;

use clap::Args;

use super::bazel::TestRequest;
use super::gathering::GatherFlags;
use super::report_path;
use super::selection::{Selection, Shard};
use crate::cli::message_flags::MessageFlags;
use crate::judge::baseline::Baseline;
use crate::judge::verdict::Policy;
use crate::scenarios::finding_kind::FindingKind;
use crate::support::diagnostic::Diagnostic;

#[derive(Args)]
pub struct SuiteFlags {
    /// A case file, or a folder to search for *.test.yaml and *.test.yml; may be repeated
    #[arg(long, value_name = "PATH")]
    pub cases: Vec<PathBuf>,
    /// Run the cases and nothing else: no guessed inputs, and no variant that has no case
    #[arg(long, requires = "cases")]
    pub cases_only: bool,
    /// Fail if a variant has no case that runs it, or a buffer whose length no case gives
    #[arg(long, conflicts_with = "cases_only")]
    pub require_cases: bool,
    /// Fail on a warning too
    #[arg(long)]
    pub deny_warnings: bool,
    /// Accept a kind of finding, or `unchecked`; may be repeated
    #[arg(long, value_name = "KIND", value_delimiter = ',', value_parser = FindingKind::named)]
    allow: Vec<FindingKind>,
    /// Accept the findings and the unchecked variants that this file lists
    #[arg(long, value_name = "FILE")]
    pub baseline: Option<PathBuf>,
    #[command(flatten)]
    pub once: OnceFlags,
}

/// The flags that the command which repeats one variant leaves out.
#[derive(Args)]
pub struct OnceFlags {
    /// Write the baseline, so that it accepts what this run finds
    #[arg(long, requires = "baseline")]
    pub update_baseline: bool,
    /// Only the variants whose names match; may be repeated
    #[arg(long, value_name = "GLOB")]
    pub filter: Vec<String>,
    /// Only the Ith of N parts, counted from 1
    #[arg(long, value_name = "I/N")]
    shard: Option<Shard>,
    /// Write a JSON report
    #[arg(long, value_name = "FILE", value_parser = report_path())]
    pub json: Option<PathBuf>,
    /// Write a JUnit report
    #[arg(long, value_name = "FILE", value_parser = report_path())]
    pub junit: Option<PathBuf>,
    /// Write the findings in SARIF
    #[arg(long, value_name = "FILE", value_parser = report_path())]
    pub sarif: Option<PathBuf>,
    /// Write a report for people, as one page
    #[arg(long, value_name = "FILE", value_parser = report_path())]
    pub html: Option<PathBuf>,
    #[command(flatten)]
    pub messages: MessageFlags,
    #[command(flatten)]
    pub gathering: GatherFlags,
}

impl SuiteFlags {
    pub fn selection<'a>(&'a self, bazel: &'a TestRequest) -> Selection<'a> {
        Selection {
            filters: &self.once.filter,
            test_filters: &bazel.filters,
            shard: self.once.shard.or(bazel.shard),
        }
    }

    pub fn policy(&self) -> Result<Policy, Diagnostic> {
        let is_written = self.once.update_baseline;
        let baseline = match &self.baseline {
            Some(path) if path.exists() || !is_written => {
                Baseline::read(path).or_else(|error| {
                    match is_written && Baseline::is_remnant(path) {
                        true => Ok(Baseline::default()),
                        false => Err(error.note(
                            "--update-baseline writes a baseline, and replaces no other file",
                        )),
                    }
                })?
            }
            _ => Baseline::default(),
        };
        Ok(Policy {
            deny_warnings: self.deny_warnings,
            allowed: self.allow.clone(),
            baseline,
            accepts_all: is_written,
        })
    }
}
