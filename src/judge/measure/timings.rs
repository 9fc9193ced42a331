//! Times a variant under each of its cases, in turn with its namesake in another build.

use std::collections::BTreeMap;

use serde::Serialize;

use super::candidate::{Candidate, Pair, not_compared, status_and_reason};
use super::series::Series;
use crate::dispatch::executor::Executor;
use crate::dispatch::job::{Job, Purpose};
use crate::judge::journal::Journal;
use crate::judge::record::Status;
use crate::judge::tester::Tester;
use crate::scenarios::cases::Case;
use crate::scenarios::stop::Stop;
use crate::scenarios::subject::Subject;
use crate::support::spelling::spelt;

/// A smaller change counts as none, however steady it is.
const SMALLEST_CHANGE: f64 = 0.01;

spelt! {
    Change { Faster = "faster", Same = "same", Slower = "slower" }
}

#[derive(Clone, Copy, Serialize)]
pub struct Time {
    /// The median over the rounds.
    pub seconds: f64,
    pub spread: f64,
}

#[derive(Clone, Serialize)]
pub struct Against {
    #[serde(flatten)]
    pub time: Time,
    /// This build's time over the other's: the median over the rounds, and where the true one lies.
    ratio: f64,
    interval: [f64; 2],
    change: Change,
}

#[derive(Serialize)]
pub struct Timing {
    pub variant: String,
    pub family: String,
    pub shape: String,
    pub status: Status,
    pub reason: String,
    #[serde(flatten)]
    pub time: Option<Time>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub against: Option<Against>,
}

pub struct Timer<'a> {
    pub executor: &'a dyn Executor,
    pub tester: &'a Tester<'a>,
    pub rounds: usize,
    pub max_slowdown: Option<f64>,
}

fn time_of(rounds: &[Vec<f64>], side: usize) -> Time {
    let series = Series::new(rounds.iter().map(|round| round[side]));
    Time {
        seconds: series.median(),
        spread: series.spread(),
    }
}

fn compare(rounds: &[Vec<f64>]) -> Against {
    let ratios = Series::new(rounds.iter().map(|round| round[0] / round[1]));
    let (ratio, interval @ [low, high]) = (ratios.median(), ratios.interval());
    let change = if low > 1.0 && ratio > 1.0 + SMALLEST_CHANGE {
        Change::Slower
    } else if high < 1.0 && ratio < 1.0 - SMALLEST_CHANGE {
        Change::Faster
    } else {
        Change::Same
    };
    Against {
        time: time_of(rounds, 1),
        ratio,
        interval,
        change,
    }
}

impl Timer<'_> {
    pub fn time(&self, candidate: &Candidate) -> Vec<Timing> {
        let (variant, pairs) = (candidate.own.0, candidate.pairs());
        let mut timings = Vec::new();
        for case in candidate.cases.iter().filter(|case| case.runs()) {
            let each = pairs.as_ref().map_or_else(
                |stop| vec![Err(stop.clone())],
                |pairs| pairs.iter().map(Ok).collect(),
            );
            for pair in each {
                let mut timing = Timing {
                    variant: variant.name.clone(),
                    family: variant.family.clone(),
                    shape: pair
                        .as_ref()
                        .map_or(case.name.clone(), |pair| pair.label(Some(&case.name))),
                    status: Status::Passed,
                    reason: String::new(),
                    time: None,
                    against: None,
                };
                let known = candidate
                    .cases
                    .iter()
                    .filter(|other| !other.runs())
                    .chain([case])
                    .find_map(|case| case.expected_failure(self.executor.device()));
                let ended = match known {
                    Some(why) => Err(Stop::Skipped(format!("it is expected to fail: {why}"))),
                    None => pair.and_then(|pair| self.measure(case, pair, &mut timing)),
                };
                if let Err(stop) = ended {
                    (timing.status, timing.reason) = status_and_reason(stop);
                }
                timings.push(timing);
            }
        }
        timings
    }

    /// The case runs once as a test, so that no wrong kernel is called fast.
    fn job(&self, case: &Case, subject: &Subject) -> Result<Job, Stop> {
        let plan = self.tester.verified(case, subject)?;
        let changes_itself =
            |&index: &usize| plan.parts[index].read && plan.job.resources[index].output;
        let restored = (0..plan.parts.len()).filter(changes_itself).collect();
        Ok(Job {
            purpose: Purpose::Time { restored },
            ..plan.job
        })
    }

    /// The seconds of each job in each round. They take turns to go first, so that a drift favours neither.
    fn rounds(&self, jobs: &[Job]) -> Result<Vec<Vec<f64>>, Stop> {
        let round = |number: usize| {
            let mut seconds = vec![0.0; jobs.len()];
            for index in (0..jobs.len()).map(|turn| (turn + number) % jobs.len()) {
                let outcome = Journal::default().execute(self.executor, &jobs[index])?;
                seconds[index] = outcome
                    .seconds
                    .ok_or_else(|| Stop::Failed("the device gave no time".into()))?;
            }
            Ok(seconds)
        };
        (0..self.rounds).map(round).collect()
    }

    fn measure(&self, case: &Case, pair: &Pair, timing: &mut Timing) -> Result<(), Stop> {
        let mut jobs = vec![self.job(case, &pair.own)?];
        match pair.other.as_ref().map(|other| self.job(case, other)) {
            Some(Ok(job)) => jobs.push(job),
            Some(Err(stop)) => timing.reason = not_compared(stop),
            None => {}
        }
        let mut rounds = self.rounds(&jobs)?;
        if jobs.len() > 1 {
            let mut against = compare(&rounds);
            // Among many variants, some series will mislead. So a change must show twice.
            if against.change != Change::Same {
                let again = self.rounds(&jobs)?;
                let change = if compare(&again).change == against.change {
                    against.change
                } else {
                    Change::Same
                };
                rounds.extend(again);
                against = Against {
                    change,
                    ..compare(&rounds)
                };
            }
            timing.against = Some(against);
        }
        timing.time = Some(time_of(&rounds, 0));
        match timing.against.as_ref().zip(self.max_slowdown) {
            Some((against, most))
                if against.change == Change::Slower && against.ratio - 1.0 > most =>
            {
                Err(Stop::Failed(format!(
                    "{:.1}% slower than the other build",
                    100.0 * (against.ratio - 1.0)
                )))
            }
            _ => Ok(()),
        }
    }
}

#[derive(Serialize)]
pub struct Fastest<'a> {
    family: &'a str,
    shape: &'a str,
    variant: &'a str,
    seconds: f64,
    /// The next variant's time over this one's.
    #[serde(skip_serializing_if = "Option::is_none")]
    lead: Option<f64>,
}

pub fn fastest(timings: &[Timing]) -> Vec<Fastest<'_>> {
    let mut groups = BTreeMap::<_, Vec<_>>::new();
    for timing in timings {
        if let Some(time) = timing.time {
            groups
                .entry((timing.family.as_str(), timing.shape.as_str()))
                .or_default()
                .push((time.seconds, timing.variant.as_str()));
        }
    }
    let winner = |((family, shape), mut times): (_, Vec<(f64, _)>)| {
        times.sort_by(|a, b| a.0.total_cmp(&b.0));
        let (seconds, variant) = times[0];
        Fastest {
            family,
            shape,
            variant,
            seconds,
            lead: times.get(1).map(|next| next.0 / seconds),
        }
    };
    groups.into_iter().map(winner).collect()
}

fn duration(seconds: f64) -> String {
    let (scale, unit) = [(1.0, "s"), (1e3, "ms")]
        .into_iter()
        .find(|(scale, _)| seconds * scale >= 1.0)
        .unwrap_or((1e6, "us"));
    format!("{:>6.2} {unit}", seconds * scale)
}

pub fn table(timings: &[Timing], fastest: &[Fastest]) -> String {
    let compares = timings.iter().any(|timing| timing.against.is_some());
    let heads = [
        "variant",
        "shape",
        "median",
        "spread",
        "other build",
        "change",
    ];
    let mut rows = vec![Vec::from_iter(
        heads[..if compares { 6 } else { 4 }]
            .iter()
            .map(|head| head.to_string()),
    )];
    for timing in timings {
        let Some(time) = timing.time else { continue };
        let mut row = vec![
            timing.variant.clone(),
            timing.shape.clone(),
            duration(time.seconds),
            format!("{:>5.1}%", 100.0 * time.spread),
        ];
        if let Some(against) = &timing.against {
            row.extend([
                duration(against.time.seconds),
                format!(
                    "{:>+6.1}% {}",
                    100.0 * (against.ratio - 1.0),
                    against.change
                ),
            ]);
        }
        rows.push(row);
    }
    let mut winners = vec![
        ["family", "shape", "fastest", "the next takes"]
            .map(String::from)
            .to_vec(),
    ];
    winners.extend(fastest.iter().filter_map(|won| {
        let lead = format!("{:.1}% longer", 100.0 * (won.lead? - 1.0));
        Some(vec![
            won.family.into(),
            won.shape.into(),
            won.variant.into(),
            lead,
        ])
    }));
    let filled = [rows, winners].into_iter().filter(|rows| rows.len() > 1);
    filled
        .map(|rows| crate::support::table::table("", &rows) + "\n")
        .collect()
}
