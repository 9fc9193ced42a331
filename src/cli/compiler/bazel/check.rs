//! The program of a `spirv_check_test`.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::time::Instant;

use clap::Args;

use super::build::{WithLines, deny};
use crate::build::link::{join, link};
use crate::cli::compiler::checking::{Check, CheckFlags, gather, name_misfits};
use crate::cli::compiler::packed;
use crate::cli::runner::{Reports, TestRequest};
use crate::scenarios::cases;
use crate::support::cache::Cache;
use crate::support::diagnostic::{Diagnostic, Result};
use crate::support::files::Inputs;

#[derive(Args)]
#[command(args_override_self = true)]
pub struct Arguments {
    /// A file that `step compile --with-lines` wrote for a library
    #[arg(long = "part", num_args = 2, value_names = ["LABEL", "FILE"], allow_hyphen_values = true)]
    parts: Vec<String>,
    /// A file in which `step expand` has kept its warnings
    #[arg(long, value_name = "FILE")]
    warnings: Vec<PathBuf>,
    /// What --gather runs
    #[arg(long, value_name = "FILE", requires = "gather")]
    batch: Vec<PathBuf>,
    /// How many variants it runs at once
    #[arg(short, long, value_name = "N")]
    jobs: Option<u16>,
    #[command(flatten)]
    check: CheckFlags,
}

pub fn run(arguments: &Arguments) -> Result<()> {
    let once = &arguments.check.suite.once;
    if let Some(output) = &once.gathering.gather {
        return gather(
            once.gathering.batch(&arguments.batch)?,
            &arguments.check,
            arguments.jobs,
            output,
        );
    }
    once.messages.apply();
    let bazel = TestRequest::accept()?;
    let coverage = bazel
        .coverage
        .as_ref()
        .map(|folder| folder.join(super::coverage::FILE_NAME));
    let reports = Reports::of_suite("check", &arguments.check.suite.once, coverage, &bazel);
    reports.around(|| check(arguments, &bazel, &reports))
}

fn check(arguments: &Arguments, bazel: &TestRequest, reports: &Reports) -> Result<()> {
    let start = Instant::now();
    let flags = &arguments.check.suite;
    let mut inputs = Inputs::default();
    let cases = cases::read_all(&flags.cases, &mut inputs)?;
    let (mut units, mut libraries) = (Vec::new(), BTreeMap::<_, Vec<_>>::new());
    let mut all_warnings = Vec::new();
    for file in &arguments.warnings {
        all_warnings.extend(packed::load::<Vec<Diagnostic>>(file)?);
    }
    for [label, file] in arguments.parts.as_chunks().0 {
        let WithLines {
            mut unit,
            fragments,
            warnings,
        } = packed::load(file.as_ref())?;
        all_warnings.extend(warnings);
        // The name of a variant that this library's profile leaves out may be that of another library's.
        for (unit, fragment) in unit.iter_mut().zip(&fragments) {
            let is_left_out = |name: &str| {
                fragment
                    .left_out
                    .iter()
                    .any(|left_out| left_out.name == name)
            };
            unit.variants.retain(|variant| !is_left_out(&variant.name));
        }
        units.extend(unit);
        libraries
            .entry(label.clone())
            .or_default()
            .extend(fragments);
    }
    if flags.deny_warnings {
        deny(all_warnings)?;
    }
    let builds = libraries
        .into_iter()
        .map(|(label, fragments)| Ok((label, link(fragments)?)));
    let build = join(builds.collect::<Result<_>>()?)?;
    name_misfits(&build)?;
    let names = build
        .manifest
        .variants
        .iter()
        .map(|variant| variant.name.as_str())
        .chain(
            build
                .manifest
                .programs
                .iter()
                .map(|program| program.name.as_str()),
        );
    flags.selection(bazel).check(&Vec::from_iter(names))?;
    let check = Check {
        flags: &arguments.check,
        bazel,
        policy: flags.policy()?,
        units: &units,
        cases: &cases,
        jobs: arguments.jobs,
        repeat: &|_| String::new(),
        start,
        cache: &flags.once.gathering.cache_or(|| Ok(Cache::KeepsNothing))?,
    };
    check.run(build, reports, &inputs)
}
