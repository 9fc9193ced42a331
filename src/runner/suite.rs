//! One run of the program: choose variants and devices, check each variant, and report.

use std::path::Path;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::{Duration, Instant};

use wildmatch::WildMatch;

use super::arguments::Arguments;
use super::devices::Devices;
use crate::diagnostic::{Diagnostic, Failure, Result, counted, printable};
use crate::manifest::Variant;
use crate::output::{Inputs, write_whole};
use crate::testing::builds::Builds;
use crate::testing::cases::{self, Case, Evaluator};
use crate::testing::check::Checker;
use crate::testing::compare::Screen;
use crate::testing::executor::Executor;
use crate::testing::inputs::plan::Plan;
use crate::testing::report::{self, Record, Report, Status, Time, Verdict};
use crate::testing::subject::Subject;
use crate::vulkan::Connection;
use crate::{terminal, workers};

/// Standard output that cannot be written is no reason to lose the reports.
fn print(text: &str) {
    let _ = terminal::print(text);
}

fn select<'a>(builds: &'a Builds, filters: &[String]) -> Result<Vec<(&'a Variant, &'a Path)>> {
    let names = || builds.variants().map(|(variant, _)| variant.name.as_str());
    if names().next().is_none() {
        return Err(Diagnostic::new("the build has no variants").into());
    }
    let wanted = |name: &str| {
        filters.is_empty()
            || filters
                .iter()
                .any(|filter| WildMatch::new(filter).matches(name))
    };
    let idle = filters
        .iter()
        .filter(|filter| !names().any(|name| WildMatch::new(filter).matches(name)));
    Failure::check(
        idle.map(|filter| {
            Diagnostic::new(format!("--filter {filter} matches no variant"))
                .suggest(filter, names())
        })
        .collect(),
    )?;
    Ok(builds
        .variants()
        .filter(|(variant, _)| wanted(&variant.name))
        .collect())
}

pub fn run(arguments: &Arguments) -> Result<()> {
    let start = Instant::now();
    let builds = Builds::read(&arguments.builds)?;
    let others = (!arguments.against.is_empty())
        .then(|| Builds::read(&arguments.against))
        .transpose()?;
    let selected = select(&builds, &arguments.filter)?;
    if others.as_ref().is_some_and(|others| {
        selected
            .iter()
            .all(|(variant, _)| others.find(&variant.name).is_none())
    }) {
        let error = Diagnostic::new("a comparison was asked for, and none could be made");
        return Err(error
            .note("the other build has none of these variants")
            .into());
    }
    let mut inputs = Inputs::default();
    let cases = cases::read_all(&arguments.cases, &mut inputs)?;
    inputs.add(&arguments.argument_file);
    inputs.add(others.iter().chain([&builds]).flat_map(Builds::files));
    let mut reserved = inputs.reserved();
    arguments
        .json
        .iter()
        .chain(&arguments.junit)
        .try_for_each(|path| reserved.claim(path))?;
    let devices = Devices::open(arguments)?;
    let evaluator = &Evaluator::new(arguments.timeout);
    let cases_of = cases::assign(&cases, &builds, evaluator)?;
    let checker = Checker {
        executor: &devices.tested,
        reference_executor: devices
            .other
            .as_ref()
            .or(others.as_ref().map(|_| &devices.tested))
            .map(|found| found as &dyn Executor),
        evaluator,
        others: others.as_ref(),
        screen: Screen {
            lavapipe: devices.lavapipe().map(|found| found as &dyn Executor),
            robust: devices
                .all()
                .all(|executor| executor.device().has("robustBufferAccess2")),
        },
    };
    let cases_for = |variant: &Variant| {
        cases_of
            .get(variant.name.as_str())
            .map_or(&[][..], Vec::as_slice)
    };
    let in_shard =
        |(index, _): &(usize, _)| arguments.shard.is_none_or(|shard| shard.holds(*index));
    let work: Vec<_> = selected
        .iter()
        .enumerate()
        .filter(in_shard)
        .map(|(_, item)| *item)
        .collect();
    let device = printable(&devices.tested.device().to_string());
    terminal::say(&format!(
        "testing {} on {device}\n",
        counted(work.len(), "variant")
    ));

    let (before, done) = (start.elapsed(), AtomicUsize::new(0));
    let threads = arguments
        .jobs
        .map_or_else(workers::default_count, usize::from);
    let checked = workers::parallel_map(threads, &work, |&(variant, folder)| {
        let began = Instant::now();
        let (mut record, evidence) = checker.check(variant, folder, cases_for(variant));
        record.seconds = began.elapsed().as_secs_f64();
        record.folder = (arguments.builds.len() > 1).then(|| folder.display().to_string());
        record.repeat = (record.status == Status::Failed).then(|| arguments.repeat(&variant.name));
        let kept = match (&arguments.artifacts, evidence) {
            (Some(root), Some(job)) if record.status == Status::Failed => {
                report::artifacts::write(root, &record, &job, &reserved)
            }
            _ => Ok(()),
        };
        show_progress(
            &record,
            done.fetch_add(1, Ordering::Relaxed) + 1,
            work.len(),
        );
        (record, kept.err())
    });
    let (results, errors): (Vec<Record>, Vec<_>) = checked.into_iter().unzip();
    let mut errors: Vec<Diagnostic> = errors.into_iter().flatten().collect();

    let busy = before.as_secs_f64() + results.iter().map(|record| record.seconds).sum::<f64>();
    let driver = devices
        .all()
        .map(Connection::in_driver)
        .sum::<Duration>()
        .as_secs_f64();
    let time = Time {
        wall: start.elapsed().as_secs_f64(),
        driver,
        runner: (busy - driver).max(0.0),
    };
    let reference = checker.reference_executor.map(|executor| executor.device());
    let report = Report {
        device: devices.tested.device(),
        reference,
        results,
        time,
    };
    print(&report::summary::totals(&report));
    errors.extend(
        arguments
            .json
            .as_ref()
            .and_then(|path| write_whole(path, report::json::report(&report).as_ref()).err()),
    );
    errors.extend(
        arguments
            .junit
            .as_ref()
            .and_then(|path| write_whole(path, report::junit::report(&report).as_ref()).err()),
    );
    // A shard that drew only variants which cannot run says nothing about the rest.
    let others_can_run = |with_case: bool| {
        let can_run = |(index, &(variant, folder)): (usize, &(&Variant, &Path))| {
            let fits = report.device.refuses(variant).is_none();
            // A case's constants may make the variant fit, and its own shard finds out.
            let has_case = cases_for(variant)
                .iter()
                .any(|case| case.runs() && (fits || case.sets_constants()));
            arguments.shard.is_some_and(|shard| !shard.holds(index))
                && (has_case || (fits && !with_case))
                && is_runnable(variant, folder)
        };
        selected.iter().enumerate().any(can_run)
    };
    // Cases can name variants that a profile left out of the build.
    let none_applies =
        cases.iter().any(Case::runs) && !cases_of.values().flatten().any(|case| case.runs());
    errors.extend(verdict(&report, none_applies, others_can_run).map(Diagnostic::new));
    Failure::check(errors)
}

fn show_progress(record: &Record, done: usize, total: usize) {
    print(&report::printouts::text(record));
    if record.status == Status::Failed {
        print(&report::summary::failure(record));
    }
    if done < total {
        terminal::show_progress("testing", done, total);
    }
}

/// Whether the runner can supply all that one of the variant's entry points needs.
fn is_runnable(variant: &Variant, folder: &Path) -> bool {
    Subject::load(variant, folder).is_ok_and(|subject| {
        let plans = variant
            .interface
            .entry_points
            .iter()
            .map(|entry| Plan::new(&subject.for_entry(&entry.name), entry));
        plans.flatten().any(|plan| plan.obstacle.is_none())
    })
}

/// Why the run as a whole has failed. `excused` tells whether other shards make up for one that ran no variant,
/// or, given true, no case.
fn verdict(
    report: &Report,
    no_case_applies: bool,
    excused: impl Fn(bool) -> bool,
) -> Option<String> {
    let (results, failed) = (&report.results, report.count(Status::Failed));
    if failed > 0 {
        return Some(format!("{} failed", counted(failed, "variant")));
    }
    let unmade = |record: &Record| {
        record
            .comparison
            .as_ref()
            .is_some_and(|made| made.verdict == Verdict::NotMade)
    };
    let cases: Vec<Status> = results
        .iter()
        .flat_map(|record| &record.cases)
        .map(|case| case.status)
        .collect();
    let no_case_ran = no_case_applies
        || (!cases.is_empty() && cases.iter().all(|&status| status == Status::Skipped));
    let gaps = [
        (
            report.count(Status::Skipped) == results.len(),
            false,
            "every variant was skipped, so nothing was tested",
        ),
        (
            results.iter().all(unmade),
            false,
            "a comparison was asked for, and none could be made",
        ),
        (no_case_ran, true, "cases were given, and none could be run"),
    ];
    let gap = gaps
        .into_iter()
        .find(|&(is_open, of_cases, _)| is_open && !results.is_empty() && !excused(of_cases));
    gap.map(|(_, _, message)| message.into())
}
