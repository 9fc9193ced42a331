//! `spvkiln check`.

use std::path::PathBuf;
use std::time::Instant;

use clap::Args;

use super::arguments::{SourceFlags, WorkFlags};
use super::checking::{Check, CheckFlags, compile_with_lines, name_misfits};
use crate::build::context::BuildContext;
use crate::build::expand::SettingFlags;
use crate::build::expand::{Unit, expand};
use crate::build::link::{Build, link};
use crate::build::source::Declared;
use crate::cli::runner::{Parsed, Reports, Selection, TestRequest, report_path};
use crate::manifest::LeftOut;
use crate::scenarios::cases;
use crate::support::diagnostic::Result;
use crate::support::files::Inputs;

#[derive(Args)]
pub struct Arguments {
    // This comes first, since the other fields take their values out of what was parsed.
    #[command(flatten)]
    parsed: Parsed,
    #[command(flatten)]
    check: CheckFlags,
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
    let start = Instant::now();
    let flags = &arguments.check.suite;
    flags.once.messages.apply();
    let bazel = &TestRequest::default();
    let reports = Reports::of_suite("check", &flags.once, arguments.coverage.clone(), bazel);
    reports.around(|| {
        let mut inputs = Inputs::of_command_line();
        inputs.add(arguments.sources.named_inputs());
        inputs.add(arguments.settings.named_inputs());
        let policy = flags.policy()?;
        let cases = cases::read_all(&flags.cases, &mut inputs)?;
        let pool = arguments.work.pool();
        let (units, build) = arguments.work.in_context(&pool, |context| {
            arguments.compile(flags.selection(bazel), context, &mut inputs)
        })?;
        drop(pool);
        let repeat = &arguments.parsed.repeat::<Arguments>("check");
        let check = Check {
            flags: &arguments.check,
            bazel,
            policy,
            units: &units,
            cases: &cases,
            jobs: arguments.work.jobs,
            repeat,
            start,
            cache: &flags
                .once
                .gathering
                .cache_or(|| arguments.work.open_cache())?,
        };
        check.run(build, &reports, &inputs)
    })
}

impl Arguments {
    /// The chosen variants, unoptimised and with their lines. Stages of programs come too, since a
    /// program is linked whole. The others count as left out, so that cases may name them.
    fn compile(
        &self,
        selection: Selection,
        context: &BuildContext,
        inputs: &mut Inputs,
    ) -> Result<(Vec<Unit>, Build)> {
        let declared = Declared {
            filters: selection.filters.to_vec(),
            ..self
                .sources
                .declared(Vec::from_iter(self.work.cache_folder()))
        };
        let mut expanded = expand(
            &declared,
            &self.sources.settings(&self.settings)?,
            context,
            inputs,
        )?;
        let others = std::mem::take(&mut expanded.passed_over);
        expanded.and_then(|units| self.compile_chosen(units, others, context))
    }

    fn compile_chosen(
        &self,
        mut units: Vec<Unit>,
        others: Vec<String>,
        context: &BuildContext,
    ) -> Result<(Vec<Unit>, Build)> {
        let mut build = link(compile_with_lines(&mut units, context)?)?;
        // If every template has failed, its errors say why nothing is here.
        if !build.manifest.left_out.is_empty() {
            name_misfits(&build)?;
        }
        build
            .manifest
            .left_out
            .extend(others.into_iter().map(|name| LeftOut {
                name,
                reasons: Vec::new(),
                variant: None,
            }));
        if self.check.suite.deny_warnings {
            context.deny_warnings()?;
        }
        Ok((units, build))
    }
}
