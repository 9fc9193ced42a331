//! Hands a test's coverage to Bazel, which calls this program as the test's LCOV merger.

use std::collections::HashSet;
use std::path::PathBuf;

use clap::Parser;

use crate::support::diagnostic::{Diagnostic, Result};
use crate::support::text;

/// What the test writes into Bazel's folder for coverage.
pub const FILE_NAME: &str = "spvkiln.dat";
/// How Bazel's first argument starts. There is no way to give the merger a subcommand.
pub const FIRST_ARGUMENT: &str = "--coverage_dir=";

#[derive(Parser)]
#[command(rename_all = "snake_case")]
pub struct Merger {
    #[arg(long)]
    coverage_dir: PathBuf,
    #[arg(long)]
    output_file: PathBuf,
    /// Lists the files that `--instrumentation_filter` has chosen
    #[arg(long)]
    source_file_manifest: PathBuf,
    /// About other languages
    #[arg(long, alias = "sources_to_replace_file")]
    filter_sources: Vec<String>,
}

impl Merger {
    pub fn run(&self) -> Result<()> {
        let lcov = self.coverage_dir.join(FILE_NAME);
        // A test that failed before it began has written none.
        let lcov = if lcov.exists() {
            text::read(&lcov)?
        } else {
            String::new()
        };
        let manifest = text::read(&self.source_file_manifest)?;
        let wanted =
            HashSet::<String>::from_iter(manifest.lines().map(|path| format!("SF:{path}")));
        let records = lcov.split_inclusive("end_of_record\n");
        let kept: String = records
            .filter(|record| {
                record
                    .lines()
                    .next()
                    .is_some_and(|first| wanted.contains(first))
            })
            .collect();
        std::fs::write(&self.output_file, kept)
            .map_err(|error| Diagnostic::io("write", &self.output_file, &error).into())
    }
}
