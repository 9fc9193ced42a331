//! `spvkiln test`: runs a suite on built folders.

use std::time::{Duration, Instant};

use super::arguments::Arguments;
use super::bazel::TestRequest;
use super::devices::{Devices, OpenDriver};
use super::reports::Reports;
use super::subjects::Subjects;
use super::suite::Suite;
use crate::support::diagnostic::{Diagnostic, Result};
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
        let suite = Suite {
            flags,
            bazel,
            policy: flags.policy()?,
            builds: &subjects.builds,
            others: subjects.others.as_ref(),
            cases: &subjects.cases,
            sources: None,
            devices: &Devices::open(arguments, open_driver)?,
            tries_other_subgroup_sizes: arguments.reach.subgroup_size.is_none(),
            timeout: arguments.reach.timeout,
            jobs: arguments.jobs,
            repeat: &arguments.parsed.repeat::<Arguments>("test"),
            artifacts: arguments.artifacts.as_deref().or(bazel.outputs.as_deref()),
            start,
        };
        suite.run(&reports, &subjects.inputs)
    })
}
