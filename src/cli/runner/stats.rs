//! `spvkiln stats`.

use std::path::PathBuf;
use std::sync::atomic::{AtomicUsize, Ordering};

use clap::Parser;
use serde_json::json;

use super::bench::percent;
use super::drivers::Drivers;
use super::gathering::{GatherFlags, gather};
use super::measuring::{Measuring, MeasuringFlags, Row};
use super::selection::Expected;
use crate::devices::remembering::Remembering;
use crate::devices::vulkan::{Connection, Gpu};
use crate::dispatch::device::Choice;
use crate::dispatch::executor::Executor;
use crate::judge::measure::Candidate;
use crate::judge::measure::bounds::Bounds;
use crate::judge::measure::costs::{Cost, Costing, table};
use crate::report::{self, page::Measure};
use crate::scenarios::cases::{self, Evaluator};
use crate::support::cache::Cache;
use crate::support::diagnostic::{Diagnostic, Result, counted, printable};
use crate::support::{terminal, workers};

/// Reports what a driver's compiler makes of each variant: registers, spills, instructions and occupancy.
#[derive(Parser)]
#[command(
    name = "spvkiln-test",
    bin_name = "spvkiln stats",
    version,
    args_override_self = true
)]
pub struct Arguments {
    #[command(flatten)]
    shared: MeasuringFlags,
    /// Compile with Mesa for a GPU that is not here: adreno-740, amd-navi31, apple, mali-a867, nvidia-172 and the like
    #[arg(long, value_name = "GPU", conflicts_with = "device")]
    gpu: Option<Gpu>,
    /// A folder that scripts/mesa made, or a prefix such as /usr [env: SPVKILN_MESA]
    #[arg(long, value_name = "DIR", requires = "gpu")]
    mesa: Option<PathBuf>,
    /// Fail a variant whose statistic is above N, as in spills=0; may be repeated
    #[arg(long, value_name = "NAME=N", value_parser = |text: &str| named(text, number))]
    max: Vec<(String, f64)>,
    /// Fail a variant whose statistic is below N; may be repeated
    #[arg(long, value_name = "NAME=N", value_parser = |text: &str| named(text, number))]
    min: Vec<(String, f64)>,
    /// Fail a variant whose statistic is worse than the other build's by more than this; may be repeated
    #[arg(long, value_name = "NAME=PERCENT", requires = "against", value_parser = |text: &str| named(text, percent))]
    max_regression: Vec<(String, f64)>,
    /// Variants to compile at once [default: one for each core]
    #[arg(short, long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..))]
    jobs: Option<u16>,
    #[command(flatten)]
    gathering: GatherFlags,
}

fn number(text: &str) -> Result<f64, Expected> {
    text.parse()
        .ok()
        .filter(|number: &f64| number.is_finite())
        .ok_or(Expected("a number"))
}

fn named(text: &str, value: fn(&str) -> Result<f64, Expected>) -> Result<(String, f64), Expected> {
    let (name, rest) = text
        .rsplit_once('=')
        .ok_or(Expected("a name, `=` and a number"))?;
    Ok((name.to_owned(), value(rest)?))
}

fn open(arguments: &Arguments) -> Result<Box<dyn Executor>> {
    let flags = &arguments.shared.reach;
    let executor: Box<dyn Executor> = match &arguments.gpu {
        Some(gpu) => {
            let opened = Connection::open(
                &[gpu.drivers(arguments.mesa.as_deref())?],
                &Choice::Any,
                flags.timeout,
            );
            Box::new(opened.map_err(|error| Diagnostic {
                message: format!("this Mesa cannot compile for {gpu}"),
                ..error
            })?)
        }
        None => Drivers {
            flags,
            validate: false,
            jobs: arguments.jobs,
        }
        .open(&flags.name())?,
    };
    if executor.device().has("pipelineExecutableInfo") {
        return Ok(executor);
    }
    let error = Diagnostic::new(format!(
        "{} gives no statistics of its pipelines",
        executor.device().name()
    ));
    Err(error
        .note("name a GPU's compiler, as with --gpu amd-navi31, or a real GPU with --device")
        .into())
}

pub fn run(arguments: &Arguments) -> Result<()> {
    if let Some(output) = &arguments.gathering.gather {
        let shared = &arguments.shared;
        return gather(
            arguments.gathering.batch(&shared.builds)?,
            &shared.cases,
            output,
            |ahead| {
                let evaluator = Evaluator::new(shared.reach.timeout);
                let cases_of = cases::assign(&ahead.cases, &ahead.builds, &evaluator)?;
                let candidates =
                    Vec::from_iter(ahead.builds.programs_or_else_variants().map(|own| {
                        Candidate {
                            cases: cases_of
                                .get(own.0.name.as_str())
                                .cloned()
                                .unwrap_or_default(),
                            other: None,
                            own,
                        }
                    }));
                costs(
                    arguments,
                    &candidates,
                    &*open(arguments)?,
                    ahead.cache,
                    &evaluator,
                );
                Ok(())
            },
        );
    }
    Measuring::run("stats", &arguments.shared, |measuring| {
        compile(arguments, measuring)
    })
}

fn compile(arguments: &Arguments, measuring: &Measuring) -> Result<()> {
    let (candidates, executor) = (measuring.candidates()?, open(arguments)?);
    let device = printable(&executor.device().to_string());
    terminal::say(&format!(
        "compiling {} for {device}\n",
        counted(candidates.len(), "variant")
    ));
    let cache = arguments.gathering.cache_or(|| Ok(Cache::KeepsNothing))?;
    let costs = costs(
        arguments,
        &candidates,
        &*executor,
        &cache,
        &measuring.evaluator,
    );
    let rows =
        Vec::from_iter(costs.iter().map(|cost| Row {
            status: cost.status,
            reason: &cost.reason,
            is_compared: cost.against.is_some(),
            variant: &cost.variant,
            part: &cost.pipeline,
            measures: Vec::from_iter(cost.common().into_iter().map(|(name, value, other)| {
                Measure {
                    name,
                    value,
                    other,
                    ..Measure::default()
                }
            })),
        }));
    let report = json!({"device": report::json::device(executor.device()), "results": costs});
    measuring.finish(
        executor.device(),
        &candidates,
        &table(&costs, measuring.compares()),
        &rows,
        &report,
    )
}

fn costs(
    arguments: &Arguments,
    candidates: &[Candidate],
    executor: &dyn Executor,
    cache: &Cache,
    evaluator: &Evaluator,
) -> Vec<Cost> {
    let costing = Costing {
        executor: &Remembering { executor, cache },
        evaluator,
        bounds: Bounds {
            most: &arguments.max,
            least: &arguments.min,
            regressions: &arguments.max_regression,
        },
    };
    let done = AtomicUsize::new(0);
    let progress = terminal::Progress::of_run();
    let threads = arguments
        .jobs
        .map_or_else(workers::default_count, usize::from);
    let costs = workers::parallel_map(threads, candidates, |candidate| {
        progress.show(
            "compiling",
            done.fetch_add(1, Ordering::Relaxed),
            candidates.len(),
        );
        costing.of(candidate)
    });
    costs.into_iter().flatten().collect()
}
