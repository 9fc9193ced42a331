//! `spvkiln bench`.

use clap::Parser;
use serde_json::json;

use super::drivers::Drivers;
use super::measuring::{Measuring, MeasuringFlags, Row};
use super::selection::Expected;
use crate::judge::measure::timings::{Timer, Timing, fastest, table};
use crate::judge::tester::Tester;
use crate::report::{self, page::Measure};
use crate::support::diagnostic::{Diagnostic, Result, counted, printable};
use crate::support::terminal;

/// Times each variant on a device, under the shapes of its cases.
#[derive(Parser)]
#[command(name = "spvkiln-test", bin_name = "spvkiln bench", version, args_override_self = true, mut_arg("cases", |cases| cases.required(true)))]
pub struct Arguments {
    #[command(flatten)]
    shared: MeasuringFlags,
    /// How often each time is taken, with a new pipeline and new buffers
    #[arg(long, value_name = "N", default_value = "15", value_parser = clap::value_parser!(u16).range(7..=1000))]
    rounds: u16,
    /// Fail a variant that is slower than the other build's beyond the noise, and by more than this
    #[arg(long, value_name = "PERCENT", requires = "against", value_parser = percent)]
    max_slowdown: Option<f64>,
}

/// As a fraction.
pub fn percent(text: &str) -> Result<f64, Expected> {
    let number = text
        .trim_end_matches('%')
        .parse()
        .ok()
        .filter(|number: &f64| number.is_finite() && *number >= 0.0);
    number
        .map(|number| number / 100.0)
        .ok_or(Expected("a percentage of 0 or more"))
}

pub fn run(arguments: &Arguments) -> Result<()> {
    Measuring::run("bench", &arguments.shared, |measuring| {
        time(arguments, measuring)
    })
}

fn time(arguments: &Arguments, measuring: &Measuring) -> Result<()> {
    let flags = &arguments.shared.reach;
    let mut candidates = measuring.candidates()?;
    let chosen = candidates.len();
    candidates.retain(|candidate| candidate.cases.iter().any(|case| case.runs()));
    if candidates.is_empty() && chosen > 0 {
        return Err(Diagnostic::new(
            "no case gives any of these variants a shape to be timed with",
        )
        .into());
    }
    let executor = Drivers {
        flags,
        validate: false,
        jobs: Some(1),
    }
    .open(&flags.name())?;
    let device = printable(&executor.device().to_string());
    terminal::say(&format!(
        "timing {} of {} on {device}\n",
        candidates.len(),
        counted(chosen, "variant")
    ));
    let timer = Timer {
        executor: &*executor,
        tester: &Tester {
            executor: &*executor,
            reference_executor: None,
            others: None,
            evaluator: &measuring.evaluator,
            policy: &Default::default(),
            sources: None,
            tries_other_subgroup_sizes: false,
            runs_only_cases: true,
            coverage: Default::default(),
        },
        rounds: arguments.rounds.into(),
        max_slowdown: arguments.max_slowdown,
    };
    let mut timings = Vec::new();
    let progress = terminal::Progress::of_run();
    for (done, candidate) in candidates.iter().enumerate() {
        progress.show("timing", done, candidates.len());
        timings.extend(timer.time(candidate));
    }
    let fastest = fastest(&timings);
    let rows = Vec::from_iter(timings.iter().map(|timing: &Timing| Row {
        status: timing.status,
        reason: &timing.reason,
        is_compared: timing.against.is_some(),
        variant: &timing.variant,
        part: &timing.shape,
        measures: Vec::from_iter(timing.time.map(|time| Measure {
            name: "time",
            value: time.seconds,
            other: timing.against.as_ref().map(|other| other.time.seconds),
            spread: Some(time.spread),
            against: timing.against.clone(),
            ..Measure::default()
        })),
    }));
    let report = json!({"device": report::json::device(executor.device()), "rounds": arguments.rounds, "results": timings, "fastest": fastest});
    measuring.finish(
        executor.device(),
        &candidates,
        &table(&timings, &fastest),
        &rows,
        &report,
    )
}
