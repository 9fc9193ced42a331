//! `spvkiln test`: runs a suite on built folders.

use std::time::{Duration, Instant};

use super::arguments::Arguments;
use super::bazel::TestRequest;
use super::devices::{Devices, OpenDriver};
use super::gathering::gather;
use super::reports::Reports;
use super::subjects::Subjects;
use super::suite::Suite;
use crate::dispatch::device::{Choice, DeviceKind};
use crate::scenarios::builds::Builds;
use crate::scenarios::cases::Case;
use crate::support::cache::Cache;
use crate::support::diagnostic::{Diagnostic, Result};
use crate::support::environment::own_cache;
use crate::support::terminal;

pub const DEFAULT_TIMEOUT: Duration = Duration::from_secs(60);

/// For arguments that need no driver.
pub fn test_on_simulator(arguments: &Arguments) -> Result<()> {
    test(arguments, &TestRequest::default(), &|name| {
        Err(Diagnostic::new(format!("only spvkiln-test can open {}", name.text)).into())
    })
}

pub fn test(arguments: &Arguments, bazel: &TestRequest, open_driver: OpenDriver) -> Result<()> {
    let start = Instant::now();
    let flags = &arguments.suite;
    flags.once.messages.apply();
    let run = |builds: &Builds,
               others: Option<&Builds>,
               cases: &[Case],
               cache: &Cache,
               finish: &dyn Fn(&Suite) -> Result<()>| {
        finish(&Suite {
            flags,
            bazel,
            policy: flags.policy()?,
            builds,
            others,
            cases,
            sources: None,
            devices: &Devices::open(arguments, open_driver)?,
            tries_other_subgroup_sizes: arguments.reach.subgroup_size.is_none(),
            timeout: arguments.reach.timeout,
            jobs: arguments.jobs,
            repeat: &arguments.parsed.repeat::<Arguments>("test"),
            artifacts: arguments.artifacts.as_deref().or(bazel.outputs.as_deref()),
            start,
            cache,
            validates: arguments.validate,
        })
    };
    if let Some(output) = &flags.once.gathering.gather {
        return gather(
            flags.once.gathering.batch(&arguments.builds)?,
            &flags.cases,
            output,
            |ahead| {
                run(&ahead.builds, None, &ahead.cases, ahead.cache, &|suite| {
                    suite.gather(None)
                })
            },
        );
    }
    let reports = Reports::of_suite("test", &flags.once, None, bazel);
    if arguments.needs_no_driver() && arguments.parsed.has("timeout") {
        let warning = Diagnostic::new("--timeout does not limit the simulator, which counts steps");
        terminal::warn(&[warning.note("it still limits each expression of a case")]);
    }
    reports.around(|| {
        let subjects = Subjects::read(
            &arguments.builds,
            &arguments.against,
            &flags.cases,
            &arguments.reach,
            flags.selection(bazel),
        )?;
        // Before a device is opened, which can take long, or fail.
        reports.claim(&mut subjects.inputs.reserved())?;
        let cache = cache(arguments, bazel)?;
        run(
            &subjects.builds,
            subjects.others.as_ref(),
            &subjects.cases,
            &cache,
            &|suite| suite.run(&reports, &subjects.inputs),
        )
    })
}

/// A driver is no part of a key. So its results are taken only from a build system that has declared it, and those of
/// hardware never are.
fn cache(arguments: &Arguments, bazel: &TestRequest) -> Result<Cache, Diagnostic> {
    let name = arguments.reach.name();
    let is_lavapipe = name.machine.is_none() && name.choice == Choice::Kind(DeviceKind::Lavapipe);
    if !is_lavapipe && !name.is_simulator() {
        return Ok(Cache::KeepsNothing);
    }
    arguments.suite.once.gathering.cache_or(|| {
        let is_kept = name.is_simulator() && !arguments.no_cache && bazel.outputs.is_none();
        match arguments
            .cache
            .clone()
            .or_else(own_cache)
            .filter(|_| is_kept)
        {
            Some(folder) => Cache::open(&folder, u64::from(arguments.cache_size) << 20, true),
            None => Ok(Cache::KeepsNothing),
        }
    })
}
