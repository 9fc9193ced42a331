//! One run of the program: choose variants and devices, check each variant, and report.

use std::io::{IsTerminal, Write};
use std::path::Path;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::{Duration, Instant};

use super::arguments::Arguments;
use super::bench::{self, Bench};
use super::builds::Builds;
use super::check::Checker;
use super::device::{Choice, Device, DeviceKind};
use super::report::{self, Record, Report, Status, Time, Verdict};
use super::screen::Screen;
use super::{cases, drivers, glob};
use crate::diagnostic::{Diagnostic, Failure, Result, counted, printable};
use crate::manifest::Variant;
use crate::workers::{self, Launch, Pool};

const LAVAPIPE: Choice = Choice::Kind(DeviceKind::Lavapipe);

/// A reader that has gone, such as `head`, is no reason to lose the reports.
fn print(text: &str) {
    let _ = std::io::stdout().lock().write_all(text.as_bytes());
}

fn no_lavapipe(error: Diagnostic) -> Diagnostic {
    error.note("install lavapipe with scripts/setup or as Mesa's Vulkan drivers, or name it with --lavapipe or VK_DRIVER_FILES")
}

pub fn list_devices(arguments: &Arguments) -> Result<()> {
    let (mut devices, mut error) = (Vec::<Device>::new(), Diagnostic::new("there is no Vulkan device"));
    for source in drivers::sources(arguments.lavapipe.as_deref(), arguments.subgroup_size, false)? {
        match bench::devices(&source) {
            Ok(found) => {
                devices.extend(found.into_iter().filter(|new| !devices.contains(new)).collect::<Vec<_>>())
            }
            Err(cause) => error.notes.push(cause),
        }
    }
    devices.iter().for_each(|device| print(&format!("{}\n", printable(&device.to_string()))));
    if let Some(path) = &arguments.json {
        report::write(path, &report::json::devices(&devices))?;
    }
    if devices.is_empty() { Err(no_lavapipe(error).into()) } else { Ok(()) }
}

/// The devices of one run.
struct Benches {
    tested: Bench,
    other: Option<Bench>,
    /// For screening, when neither of the others is lavapipe.
    spare: Option<Bench>,
}

impl Benches {
    fn open(arguments: &Arguments) -> Result<Self> {
        let sources =
            drivers::sources(arguments.lavapipe.as_deref(), arguments.subgroup_size, arguments.validate)?;
        let open = |name: &str| {
            let Ok(choice) = name.parse();
            let opened = Bench::open(&sources, &choice, arguments.timeout);
            if choice == LAVAPIPE { opened.map_err(no_lavapipe) } else { opened }
        };
        let (tested, other) =
            (open(&arguments.device)?, arguments.against_device.as_deref().map(open).transpose()?);
        if other.as_ref().is_some_and(|other| other.device == tested.device) && arguments.against.is_empty() {
            let message = format!("--device and --against-device are both {}", tested.device.name());
            return Err(Diagnostic::new(message).note("add --device hardware").into());
        }
        let mut benches = Self { tested, other, spare: None };
        if benches.lavapipe().is_none() {
            let warning = |error: Diagnostic| {
                eprint!(
                    "{}",
                    error.note("generated inputs that need screening will not be run").render("warning")
                );
            };
            benches.spare = open("lavapipe").map_err(warning).ok();
        }
        Ok(benches)
    }

    fn all(&self) -> impl Iterator<Item = &Bench> {
        [&self.tested].into_iter().chain(&self.other).chain(&self.spare)
    }

    fn lavapipe(&self) -> Option<&Bench> {
        self.all().find(|bench| bench.device.is(&LAVAPIPE))
    }
}

fn select<'a>(builds: &'a Builds, filters: &[String]) -> Result<Vec<(&'a Variant, &'a Path)>> {
    let names = || builds.variants().map(|(variant, _)| variant.name.as_str());
    if names().next().is_none() {
        return Err(Diagnostic::new("the build has no variants").into());
    }
    let wanted = |name: &str| filters.is_empty() || filters.iter().any(|filter| glob::matches(filter, name));
    let idle = filters.iter().filter(|filter| !names().any(|name| glob::matches(filter, name)));
    Failure::check(
        idle.map(|filter| {
            Diagnostic::new(format!("--filter {filter} matches no variant")).suggest(filter, names())
        })
        .collect(),
    )?;
    Ok(builds.variants().filter(|(variant, _)| wanted(&variant.name)).collect())
}

pub fn run(arguments: &Arguments) -> Result<()> {
    let start = Instant::now();
    let builds = Builds::read(&arguments.builds)?;
    let others = (!arguments.against.is_empty()).then(|| Builds::read(&arguments.against)).transpose()?;
    let selected = select(&builds, &arguments.filter)?;
    let cases = cases::read_all(&arguments.cases)?;
    let benches = Benches::open(arguments)?;
    let cases_of = cases::assign(&cases, &builds, &benches.tested)?;
    let checker = Checker {
        bench: &benches.tested,
        reference_bench: benches.other.as_ref().or(others.as_ref().map(|_| &benches.tested)),
        others: others.as_ref(),
        screen: Screen {
            lavapipe: benches.lavapipe(),
            robust: benches.all().all(|bench| bench.device.has("robustBufferAccess2")),
        },
    };
    let in_shard = |(index, _): &(usize, _)| arguments.shard.is_none_or(|shard| shard.holds(*index));
    let work: Vec<_> = selected.iter().enumerate().filter(in_shard).map(|(_, item)| *item).collect();
    eprintln!(
        "testing {} on {}",
        counted(work.len(), "variant"),
        printable(&benches.tested.device.to_string())
    );

    let (before, done) = (start.elapsed(), AtomicUsize::new(0));
    // These lanes only give threads: each bench lends its own workers.
    let lanes = Pool::new(Launch::default(), arguments.jobs.map_or_else(workers::default_count, usize::from));
    let checked = lanes.map(&work, |_, &(variant, folder)| {
        let began = Instant::now();
        let (mut record, evidence) =
            checker.check(variant, folder, cases_of.get(variant.name.as_str()).map_or(&[], Vec::as_slice));
        record.seconds = began.elapsed().as_secs_f64();
        record.folder = (arguments.builds.len() > 1).then(|| folder.display().to_string());
        record.repeat = (record.status == Status::Failed).then(|| arguments.repeat(&variant.name));
        let kept = match (&arguments.artifacts, evidence) {
            (Some(root), Some(job)) if record.status == Status::Failed => {
                report::artifacts::write(root, &record, &job)
            }
            _ => Ok(()),
        };
        show_progress(&record, done.fetch_add(1, Ordering::Relaxed) + 1, work.len());
        (record, kept.err())
    });
    let (results, errors): (Vec<Record>, Vec<_>) = checked.into_iter().unzip();
    let mut errors: Vec<Diagnostic> = errors.into_iter().flatten().collect();

    let busy = before.as_secs_f64() + results.iter().map(|record| record.seconds).sum::<f64>();
    let driver = benches.all().map(Bench::in_driver).sum::<Duration>().as_secs_f64();
    let time = Time { wall: start.elapsed().as_secs_f64(), driver, runner: (busy - driver).max(0.0) };
    let reference = checker.reference_bench.map(|bench| &bench.device);
    let report = Report { device: &benches.tested.device, reference, results, time };
    print(&report::summary::totals(&report));
    errors.extend(
        arguments.json.as_ref().and_then(|path| report::write(path, &report::json::report(&report)).err()),
    );
    errors.extend(
        arguments.junit.as_ref().and_then(|path| report::write(path, &report::junit::report(&report)).err()),
    );
    // A shard that drew only variants which the device lacks says nothing about the rest.
    let others_can_run = selected.len() > work.len()
        && selected.iter().any(|(variant, _)| report.device.refuses(variant).is_none());
    errors.extend(verdict(&report, others_can_run).map(Diagnostic::new));
    Failure::check(errors)
}

fn show_progress(record: &Record, done: usize, total: usize) {
    let terminal = std::io::stderr().is_terminal();
    if terminal {
        eprint!("\r\x1b[K");
    }
    print(&report::printouts::text(record));
    if record.status == Status::Failed {
        print(&report::summary::failure(record));
    }
    if terminal && done < total {
        eprint!("{done}/{total}");
    }
}

/// Why the run as a whole has failed.
fn verdict(report: &Report, partial: bool) -> Option<String> {
    let (results, failed) = (&report.results, report.count(Status::Failed));
    let unmade =
        |record: &Record| record.comparison.as_ref().is_some_and(|made| made.verdict == Verdict::NotMade);
    match failed {
        1.. => Some(format!("{} failed", counted(failed, "variant"))),
        _ if results.is_empty() || partial => None,
        _ if report.count(Status::Skipped) == results.len() => {
            Some("every variant was skipped, so nothing was tested".into())
        }
        _ => results.iter().all(unmade).then(|| "a comparison was asked for, and none could be made".into()),
    }
}
