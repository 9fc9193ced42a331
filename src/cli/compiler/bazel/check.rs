//! The program of a `spirv_check_test`.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::time::Instant;

use clap::Args;

use super::build::{WithLines, deny};
use crate::build::link::{join, link};
use crate::cli::compiler::checking::Check;
use crate::cli::compiler::packed;
use crate::cli::runner::{Reports, Selection, TestRequest, simulated_size};
use crate::scenarios::cases;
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
    /// A case file; may be repeated
    #[arg(long, value_name = "FILE")]
    cases: Vec<PathBuf>,
    /// Only the variants whose names match; may be repeated
    #[arg(long, value_name = "GLOB")]
    filter: Vec<String>,
    /// Try only this subgroup size
    #[arg(long, value_name = "N", value_parser = simulated_size)]
    subgroup_size: Option<u32>,
    /// Fail on a warning too
    #[arg(long)]
    deny_warnings: bool,
}

pub fn run(arguments: &Arguments) -> Result<()> {
    let (start, bazel) = (Instant::now(), TestRequest::accept()?);
    let mut inputs = Inputs::default();
    let cases = cases::read_all(&arguments.cases, &mut inputs)?;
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
    if arguments.deny_warnings {
        deny(all_warnings)?;
    }
    let builds = libraries
        .into_iter()
        .map(|(label, fragments)| Ok((label, link(fragments)?)));
    let build = join(builds.collect::<Result<_>>()?)?;
    let selection = Selection {
        filters: &arguments.filter,
        test_filters: &bazel.filters,
        shard: bazel.shard,
    };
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
    selection.check(&Vec::from_iter(names))?;
    let output = |name| Some(bazel.outputs.as_ref()?.join(name));
    let (json, sarif) = (output("report.json"), output("findings.sarif"));
    let coverage = bazel
        .coverage
        .as_ref()
        .map(|folder| folder.join(super::coverage::FILE_NAME));
    Check {
        units: &units,
        cases: &cases,
        selection,
        subgroup_size: arguments.subgroup_size,
        deny_warnings: arguments.deny_warnings,
        jobs: None,
        repeat: &|variant| bazel.repeat(variant).unwrap_or_default(),
        reports: Reports {
            json: json.as_deref(),
            junit: bazel.junit.as_deref(),
            sarif: sarif.as_deref(),
            html: bazel.page().as_deref(),
            artifacts: None,
        },
        coverage: coverage.as_deref(),
        start,
    }
    .run(build, &inputs)
}
