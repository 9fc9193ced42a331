//! `spvkiln test`: runs a suite on built folders.

use std::time::{Duration, Instant};

use super::arguments::Arguments;
use super::bazel::TestRequest;
use super::devices::{Devices, OpenDriver};
use super::selection::Selection;
use super::subjects::Subjects;
use super::suite::{Reports, Suite};
use crate::judge::checker::Checker;
use crate::support::diagnostic::{Diagnostic, Result};

pub const DEFAULT_TIMEOUT: Duration = Duration::from_secs(60);

/// For arguments that need no driver.
pub fn test_on_simulator(arguments: &Arguments) -> Result<()> {
    test(arguments, &TestRequest::default(), &|name| {
        Err(Diagnostic::new(format!("only spvkiln-test can open {}", name.text)).into())
    })
}

pub fn test(arguments: &Arguments, bazel: &TestRequest, open_driver: OpenDriver) -> Result<()> {
    let start = Instant::now();
    let selection = Selection {
        filters: &arguments.filter,
        test_filters: &bazel.filters,
        shard: arguments.shard.or(bazel.shard),
    };
    let Subjects {
        builds,
        others,
        cases,
        inputs,
    } = Subjects::read(
        &arguments.builds,
        &arguments.against,
        &arguments.cases,
        &arguments.reach,
        selection,
    )?;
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
