//! `spvkiln test`: runs a suite on built folders.

use std::time::{Duration, Instant};

use super::arguments::Arguments;
use super::bazel::TestRequest;
use super::devices::{Devices, OpenDriver};
use super::selection::Selection;
use super::suite::{Reports, Suite};
use crate::checker::Checker;
use crate::diagnostic::{Diagnostic, Result};
use crate::output::Inputs;
use crate::testing::builds::Builds;
use crate::testing::cases;

pub const DEFAULT_TIMEOUT: Duration = Duration::from_secs(60);

/// For arguments that need no driver.
pub fn test_on_simulator(arguments: &Arguments) -> Result<()> {
    test(arguments, &TestRequest::default(), &|name| {
        Err(Diagnostic::new(format!("only spvkiln-test can open {}", name.text)).into())
    })
}

pub fn test(arguments: &Arguments, bazel: &TestRequest, open_driver: OpenDriver) -> Result<()> {
    let start = Instant::now();
    let builds = Builds::read(&arguments.builds)?;
    let others = (!arguments.against.is_empty())
        .then(|| Builds::read(&arguments.against))
        .transpose()?;
    let selection = Selection {
        filters: &arguments.filter,
        test_filters: &bazel.filters,
        shard: arguments.shard.or(bazel.shard),
    };
    let names = Vec::from_iter(builds.variants().map(|(variant, _)| variant.name.as_str()));
    selection.check(&names)?;
    let chosen = Vec::from_iter(names.into_iter().filter(|name| selection.matches(name)));
    if let Some(others) = &others
        && !chosen.is_empty()
        && chosen.iter().all(|name| others.find(name).is_none())
    {
        let error = Diagnostic::new("a comparison was asked for, and none could be made");
        return Err(error
            .note("the other build has none of these variants")
            .into());
    }
    let mut inputs = Inputs::default();
    let cases = cases::read_all(&arguments.cases, &mut inputs)?;
    inputs.add(&arguments.reach.argument_file);
    inputs.add(others.iter().chain([&builds]).flat_map(Builds::files));
    let page = bazel.page();
    let reports = Reports {
        html: arguments.html.as_deref().or(page.as_deref()),
        json: arguments.json.as_deref(),
        junit: arguments.junit.as_deref().or(bazel.junit.as_deref()),
        sarif: arguments.sarif.as_deref(),
        artifacts: arguments.artifacts.as_deref().or(bazel.outputs.as_deref()),
    };
    let reserved = reports.reserve(&inputs)?;
    Suite {
        command: "test",
        sources: &Default::default,
        builds: &builds,
        others: others.as_ref(),
        cases: &cases,
        selection,
        devices: &Devices::open(arguments, open_driver)?,
        inspector: &Checker::new(None, arguments.reach.subgroup_size.is_none()),
        deny_warnings: arguments.deny_warnings,
        timeout: arguments.reach.timeout,
        jobs: arguments.jobs,
        label: &|variant| variant.to_owned(),
        repeat: &|variant| {
            bazel
                .repeat(variant)
                .unwrap_or_else(|| arguments.repeat(variant))
        },
        reports,
        reserved,
        start,
    }
    .run()
}
