//! Has a driver compile a variant under each set of constants, and gathers its statistics.

use serde::Serialize;

use super::bounds::Bounds;
use super::candidate::{Candidate, Pair, label, not_compared, status_and_reason};
use super::statistics::{COMMON, Statistics};
use crate::dispatch::executor::Executor;
use crate::dispatch::job::{Job, Purpose};
use crate::judge::record::Status;
use crate::scenarios::cases::{self, Case, Evaluator};
use crate::scenarios::plan::Plan;
use crate::scenarios::stop::Stop;
use crate::scenarios::subject::Subject;

#[derive(Serialize)]
pub struct Cost {
    pub variant: String,
    /// The case, the entry point or the set of constants, where a variant has several pipelines.
    pub pipeline: String,
    pub status: Status,
    pub reason: String,
    #[serde(flatten)]
    pub statistics: Option<Statistics>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub against: Option<Statistics>,
}

impl Cost {
    /// Each statistic that has a name of ours, with its value here and in the other build.
    pub fn common(&self) -> Vec<(&'static str, f64, Option<f64>)> {
        let of = |side: &Option<Statistics>, name| side.as_ref()?.get(name);
        let values = |&(name, _): &(&'static str, _)| {
            Some((name, of(&self.statistics, name)?, of(&self.against, name)))
        };
        COMMON.iter().filter_map(values).collect()
    }

    pub fn label(&self) -> String {
        label(&self.variant, &self.pipeline)
    }
}

pub struct Costing<'a> {
    pub executor: &'a dyn Executor,
    pub evaluator: &'a Evaluator,
    pub bounds: Bounds<'a>,
}

/// Which pipeline of a module is meant.
#[derive(Clone, Copy)]
enum Pipeline<'a> {
    OfCase(&'a Case),
    OfEntry(&'a str),
}

impl Costing<'_> {
    /// One for each case that sets constants; with none, one for each entry point.
    pub fn of(&self, candidate: &Candidate) -> Vec<Cost> {
        let variant = candidate.own.0;
        let entries = &variant.interface.entry_points;
        let setting = candidate.cases.iter().filter(|case| case.sets_constants());
        let mut pipelines =
            Vec::from_iter(setting.map(|case| (Pipeline::OfCase(case), Some(case.name.as_str()))));
        if pipelines.is_empty() {
            pipelines.extend(entries.iter().map(|entry| {
                (
                    Pipeline::OfEntry(&entry.name),
                    (entries.len() > 1).then_some(entry.name.as_str()),
                )
            }));
        }
        let cost = |pipeline: String, fill: &dyn Fn(&mut Cost) -> Result<(), Stop>| {
            let mut cost = Cost {
                variant: variant.name.clone(),
                pipeline,
                status: Status::Passed,
                reason: String::new(),
                statistics: None,
                against: None,
            };
            if let Err(stop) = fill(&mut cost) {
                (cost.status, cost.reason) = status_and_reason(stop);
            }
            cost
        };
        let pairs = match candidate.pairs() {
            Ok(pairs) => pairs,
            Err(stop) => return vec![cost(String::new(), &|_| Err(stop.clone()))],
        };
        let each = pairs
            .iter()
            .flat_map(|pair| pipelines.iter().map(move |pipeline| (pair, pipeline)));
        each.map(|(pair, &(pipeline, name))| {
            cost(pair.label(name), &|cost| self.fill(cost, pair, pipeline))
        })
        .collect()
    }

    fn fill(&self, cost: &mut Cost, pair: &Pair, pipeline: Pipeline) -> Result<(), Stop> {
        let own = cost.statistics.insert(self.compile(&pair.own, pipeline)?);
        match pair
            .other
            .as_ref()
            .map(|other| self.compile(other, pipeline))
        {
            Some(Ok(other)) => cost.against = Some(other),
            Some(Err(stop)) => cost.reason = not_compared(stop),
            None => {}
        }
        match self.bounds.broken_by(own, cost.against.as_ref()) {
            faults if faults.is_empty() => Ok(()),
            faults => Err(Stop::Failed(faults.join("; "))),
        }
    }

    fn plan(&self, subject: &Subject, pipeline: Pipeline) -> Result<Plan, Stop> {
        match pipeline {
            Pipeline::OfCase(case) => {
                Ok(cases::planned(case, subject, self.executor.device(), self.evaluator)?.1)
            }
            Pipeline::OfEntry(name) => {
                let subject = subject.for_entry(name);
                let entry = subject
                    .variant
                    .interface
                    .entry_points
                    .iter()
                    .find(|entry| entry.name == name);
                let entry = entry
                    .ok_or_else(|| Stop::Skipped(format!("it has no entry point `{name}`")))?;
                match self.executor.device().refuses(&subject.variant) {
                    Some(cause) => Err(Stop::Skipped(cause)),
                    None => Ok(Plan::new(&subject, entry)?),
                }
            }
        }
    }

    fn compile(&self, subject: &Subject, pipeline: Pipeline) -> Result<Statistics, Stop> {
        let job = Job {
            purpose: Purpose::Statistics,
            ..self.plan(subject, pipeline)?.job
        };
        let outcome = self.executor.execute(&job);
        match outcome.failure() {
            Some(cause) => Err(Stop::Failed(cause)),
            None if outcome.statistics.is_empty() => {
                Err(Stop::Skipped("the driver gave no statistics for it".into()))
            }
            None => Ok(Statistics::new(outcome.statistics)),
        }
    }
}

/// In a comparison, only what has changed.
pub fn table(costs: &[Cost], compares: bool) -> String {
    let mut rows = vec![Vec::from_iter(
        ["variant"]
            .into_iter()
            .chain(COMMON.map(|(name, _)| name))
            .map(String::from),
    )];
    let mut unchanged = 0;
    for cost in costs {
        let Some(own) = &cost.statistics else {
            continue;
        };
        let values = COMMON.map(|(name, _)| {
            (
                own.get(name),
                cost.against.as_ref().and_then(|other| other.get(name)),
            )
        });
        if cost.against.is_some() && values.iter().all(|(now, before)| now == before) {
            unchanged += 1;
            continue;
        }
        let cells = values.map(|value| match value {
            (Some(now), Some(before)) if now != before => format!("{before} -> {now}"),
            (Some(now), _) => now.to_string(),
            (None, _) => "-".into(),
        });
        rows.push([cost.label()].into_iter().chain(cells).collect());
    }
    let table = if rows.len() > 1 {
        crate::support::table::table("", &rows)
    } else {
        String::new()
    };
    if compares {
        format!("{table}{unchanged} unchanged\n")
    } else {
        table
    }
}
