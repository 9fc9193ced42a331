//! `spvkiln check`.

use std::path::PathBuf;
use std::time::Instant;

use clap::Args;

use super::arguments::{SettingFlags, SourceFlags, WorkFlags};
use super::checking::{Check, compile_with_lines};
use crate::build::context::BuildContext;
use crate::build::expand::{Unit, expand};
use crate::build::link::{Build, link};
use crate::cli::runner::{Reports, Selection, Shard, quoted, report_path, simulated_size};
use crate::manifest::LeftOut;
use crate::scenarios::cases;
use crate::support::diagnostic::Result;
use crate::support::files::Inputs;

#[derive(Args)]
pub struct Arguments {
    /// A case file, or a folder to search for *.test.yaml and *.test.yml; may be repeated
    #[arg(long, value_name = "PATH")]
    cases: Vec<PathBuf>,
    /// Only the variants whose names match; may be repeated
    #[arg(long, value_name = "GLOB")]
    filter: Vec<String>,
    /// Only the Ith of N parts, counted from 1
    #[arg(long, value_name = "I/N")]
    shard: Option<Shard>,
    /// Try only this subgroup size [default: 32, and the others from 4 to 128]
    #[arg(long, value_name = "N", value_parser = simulated_size)]
    subgroup_size: Option<u32>,
    /// Fail on a warning too
    #[arg(long)]
    deny_warnings: bool,
    /// Write a JSON report
    #[arg(long, value_name = "FILE", value_parser = report_path())]
    json: Option<PathBuf>,
    /// Write a JUnit report
    #[arg(long, value_name = "FILE", value_parser = report_path())]
    junit: Option<PathBuf>,
    /// Write the findings in SARIF
    #[arg(long, value_name = "FILE", value_parser = report_path())]
    sarif: Option<PathBuf>,
    /// Write a report for people, as one page
    #[arg(long, value_name = "FILE", value_parser = report_path())]
    html: Option<PathBuf>,
    /// Write the lines that were reached, and those that were not, in LCOV
    #[arg(long, value_name = "FILE", value_parser = report_path())]
    coverage: Option<PathBuf>,
    #[command(flatten)]
    sources: SourceFlags,
    #[command(flatten)]
    settings: SettingFlags,
    #[command(flatten)]
    work: WorkFlags,
}

pub fn run(arguments: &Arguments) -> Result<()> {
    let (start, mut inputs) = (Instant::now(), Inputs::of_command_line());
    inputs.add(arguments.sources.named_inputs());
    inputs.add(arguments.settings.named_inputs());
    let cases = cases::read_all(&arguments.cases, &mut inputs)?;
    let pool = arguments.work.pool();
    let (units, build) = arguments
        .work
        .in_context(&pool, |context| arguments.compile(context, &mut inputs))?;
    drop(pool);
    Check {
        units: &units,
        cases: &cases,
        selection: arguments.selection(),
        subgroup_size: arguments.subgroup_size,
        deny_warnings: arguments.deny_warnings,
        jobs: arguments.work.jobs,
        repeat: &repeat,
        reports: Reports {
            json: arguments.json.as_deref(),
            junit: arguments.junit.as_deref(),
            sarif: arguments.sarif.as_deref(),
            html: arguments.html.as_deref(),
            artifacts: None,
        },
        coverage: arguments.coverage.as_deref(),
        start,
    }
    .run(build, &inputs)
}

impl Arguments {
    fn selection(&self) -> Selection<'_> {
        Selection {
            filters: &self.filter,
            test_filters: &[],
            shard: self.shard,
        }
    }

    /// The chosen variants, unoptimised and with their lines. Stages of programs come too, since a
    /// program is linked whole. The others count as left out, so that cases may name them.
    fn compile(&self, context: &BuildContext, inputs: &mut Inputs) -> Result<(Vec<Unit>, Build)> {
        let declared = self
            .sources
            .declared(Vec::from_iter(self.work.cache_folder()));
        let expanded = expand(
            &declared,
            &self.settings.settings(&self.sources)?,
            context,
            inputs,
        )?;
        // The filter may be meant for a template that has failed.
        if !self.filter.is_empty() {
            return self.compile_chosen(expanded.whole()?, context);
        }
        expanded.and_then(|units| self.compile_chosen(units, context))
    }

    fn compile_chosen(
        &self,
        mut units: Vec<Unit>,
        context: &BuildContext,
    ) -> Result<(Vec<Unit>, Build)> {
        let names = units
            .iter()
            .flat_map(|unit| &unit.variants)
            .flat_map(|variant| {
                variant
                    .programs
                    .iter()
                    .flat_map(|programs| &programs.items)
                    .chain([&variant.name])
            })
            .map(String::as_str);
        self.selection().check(&Vec::from_iter(names))?;
        let mut others = Vec::new();
        for unit in &mut units {
            others.extend(unit.variants.extract_if(.., |variant| {
                variant.programs.is_none() && !self.selection().matches(&variant.name)
            }));
        }
        let mut build = link(compile_with_lines(&mut units, context)?)?;
        build
            .manifest
            .left_out
            .extend(others.into_iter().map(|variant| LeftOut {
                name: variant.name,
                reasons: Vec::new(),
            }));
        if self.deny_warnings {
            context.deny_warnings()?;
        }
        Ok((units, build))
    }
}

/// This command line for one variant, and without its reports.
fn repeat(variant: &str) -> String {
    const DROPPED: [&str; 7] = [
        "--html",
        "--filter",
        "--shard",
        "--json",
        "--junit",
        "--sarif",
        "--coverage",
    ];
    let mut given = std::env::args_os()
        .skip(1)
        .map(|word| word.to_string_lossy().into_owned());
    let mut words = Vec::new();
    while let Some(word) = given.next() {
        match word.split_once('=') {
            Some((flag, _)) if DROPPED.contains(&flag) => {}
            None if DROPPED.contains(&word.as_str()) => _ = given.next(),
            _ => words.push(word),
        }
    }
    words.extend(["--filter".to_owned(), variant.to_owned()]);
    format!("spvkiln {}", quoted(&words))
}
