//! Takes one variant through everything that applies to it, and gives its result.

use std::cell::OnceCell;
use std::ptr;

use super::compare::{Generated, Screen};
use super::inspector::{Exploration, Inspector};
use super::progress::{Progress, Stop};
use crate::dispatch::executor::{Executor, Side};
use crate::dispatch::job::Job;
use crate::manifest::{EntryPoint, Variant};
use crate::report::{CaseResult, Comparison, Finding, Gap, Record, Status, Step, Verdict};
use crate::scenarios::builds::{Builds, Stored};
use crate::scenarios::cases::{self, Case, Evaluator, Verifier};
use crate::scenarios::inputs::constants::specialised;
use crate::scenarios::inputs::plan::Plan;
use crate::scenarios::subject::Subject;

pub struct Tester<'a> {
    pub executor: &'a dyn Executor,
    /// The device that references run on, if anything is compared.
    pub reference_executor: Option<&'a dyn Executor>,
    /// The builds that references come from; with none, a variant is its own reference.
    pub others: Option<&'a Builds>,
    pub screen: &'a dyn Screen,
    pub inspector: &'a dyn Inspector,
    pub deny_warnings: bool,
    pub evaluator: &'a Evaluator,
}

impl Tester<'_> {
    /// Also gives the job that failed, if one did.
    pub fn test(
        &self,
        variant: &Variant,
        stored: Stored,
        cases: &[&Case],
    ) -> (Record, Option<Job>) {
        let (mut progress, mut results) = (Progress::default(), Vec::new());
        let end = match self.executor.device().refuses(variant) {
            // A case's constants may make the variant fit, and so may some of its own sets.
            Some(cause)
                if variant.spec_sets.len() < 2
                    && !cases.iter().any(|case| case.sets_constants()) =>
            {
                let skipped = |case: &&Case| CaseResult {
                    name: case.name.clone(),
                    status: Status::Skipped,
                    reason: cause.clone(),
                };
                results.extend(cases.iter().filter(|case| case.runs()).map(skipped));
                Err(Stop::Skipped(cause))
            }
            _ => Subject::load(variant, stored)
                .map_err(Stop::from)
                .and_then(|subject| self.run(&subject, cases, &mut progress, &mut results)),
        };
        let end = end.and_then(|()| match progress.findings.first() {
            Some(warning) if self.deny_warnings => Err(Stop::Faulty(warning.headline())),
            _ => Ok(()),
        });
        let failed_for_findings = matches!(end, Err(Stop::Faulty(_)));
        let whole_variant = cases.iter().filter(|case| !case.runs());
        let expected = whole_variant
            .filter_map(|case| case.expected_failure(self.executor.device()))
            .next();
        let (status, reason) = match judge(end, expected) {
            (Status::Passed, _) => passing(&results, &progress),
            other => other,
        };
        if self.reference_executor.is_some() && progress.comparison.is_none() {
            progress.compared(Comparison::not_made(Gap::NotRun));
        }
        let Progress {
            reached,
            comparison,
            evidence,
            images,
            printed,
            findings,
            ..
        } = progress;
        (
            Record {
                variant: variant.name.clone(),
                status,
                reason,
                reached,
                comparison,
                cases: results,
                findings,
                failed_for_findings,
                printed,
                images,
                ..Record::default()
            },
            evidence,
        )
    }

    fn run(
        &self,
        subject: &Subject,
        cases: &[&Case],
        progress: &mut Progress,
        results: &mut Vec<CaseResult>,
    ) -> Result<(), Stop> {
        if subject.variant.interface.entry_points.is_empty() {
            return Err(Stop::Failed("the manifest lists no entry point".into()));
        }
        let mut stops = Vec::new();
        for shipped in subject.as_shipped() {
            let (found, set) = (
                self.run_once(&shipped, cases, progress, results),
                shipped.spec_set.as_ref(),
            );
            let told = |cause| {
                set.iter()
                    .fold(cause, |cause, set| format!("with {}: {cause}", set.label()))
            };
            for stop in found.into_iter().map(|stop| stop.reworded(told)) {
                if let (Stop::Skipped(cause), Some(_)) = (&stop, set) {
                    progress
                        .remark
                        .get_or_insert_with(|| format!("skipped {cause}"));
                }
                stops.push(stop);
            }
        }
        let weight = |stop: &Stop| match stop {
            Stop::BadInput(_) => 0,
            Stop::Failed(_) => 1,
            Stop::Faulty(_) => 2,
            Stop::Skipped(_) => 3,
        };
        let ran = progress.reached.contains(&Step::Ran)
            || results
                .iter()
                .any(|case| case.status == Status::ExpectedFailure);
        match stops.into_iter().min_by_key(weight) {
            Some(Stop::Skipped(_)) | None if ran => Ok(()),
            Some(stop) => Err(stop),
            None => Err(Stop::Skipped(
                "generated inputs are turned off, and it has no case".into(),
            )),
        }
    }

    /// With one set of constants. Gives all that stopped a run.
    fn run_once(
        &self,
        subject: &Subject,
        cases: &[&Case],
        progress: &mut Progress,
        results: &mut Vec<CaseResult>,
    ) -> Vec<Stop> {
        let (entries, mut stops) = (&subject.variant.interface.entry_points, Vec::new());
        // A case that runs nothing speaks for the whole variant.
        let whole_variant = cases.iter().filter(|case| !case.runs());
        let allowed = Vec::from_iter(whole_variant.flat_map(|case| case.allow.iter().copied()));
        if cases.iter().all(|case| case.generated) {
            for entry in entries {
                // What one fill prints is enough.
                let printouts = progress.printed.len() + 1;
                stops.extend(
                    self.generated(&subject.for_entry(&entry.name), entry, progress)
                        .err(),
                );
                progress.printed.truncate(printouts);
            }
            let is_allowed =
                |finding: &Finding| cases.iter().any(|case| case.allow.contains(&finding.kind));
            progress.findings.retain(|finding| !is_allowed(finding));
        }
        let verifier = Verifier {
            inspector: self.inspector,
            allowed: &allowed,
            evaluator: self.evaluator,
            inspects_shapes: true,
        };
        for case in cases.iter().filter(|case| case.runs()) {
            let side = Side {
                executor: self.executor,
                subject,
            };
            let end = cases::run(case, side, &verifier, progress).map(drop);
            let failure = match end {
                Err(Stop::BadInput(_)) => Stop::BadInput,
                Err(Stop::Faulty(_)) => Stop::Faulty,
                _ => Stop::Failed,
            };
            let (status, reason) = judge(end, case.expected_failure(self.executor.device()));
            let told = format!("case `{}` ({}): {reason}", case.name, case.location);
            match status {
                Status::Failed => stops.push(failure(told)),
                Status::Skipped => stops.push(Stop::Skipped(told)),
                Status::Passed | Status::ExpectedFailure => {}
            }
            results.push(CaseResult {
                name: case.name.clone(),
                status,
                reason,
            });
        }
        stops
    }

    fn generated(
        &self,
        subject: &Subject,
        entry: &EntryPoint,
        progress: &mut Progress,
    ) -> Result<(), Stop> {
        let mut plan = Plan::new(subject, entry)?;
        let tested = Side {
            executor: self.executor,
            subject,
        };
        let width = tested.subgroup_size();
        let mut explored = None;
        if tested.on_simulator() && plan.obstacle.is_none() {
            let plans = self.explore(tested, &plan, progress)?;
            if self.reference_executor.is_none() {
                return Ok(());
            }
            explored = Some(plans);
        }
        // Cooperative matrices need whole subgroups, and a host would have set the size to suit.
        let cooperative = !subject.variant.interface.cooperative_matrices.is_empty();
        if let Some(id) = entry.local_size_ids[0].filter(|_| {
            cooperative && subject.spec_set.is_none() && !plan.local_size[0].is_multiple_of(width)
        }) {
            plan.local_size[0] = width;
            plan.job.constants.retain(|(known, _)| *known != id);
            plan.job.constants.push((id, width.to_le_bytes().to_vec()));
        }
        if let Some(cause) = self
            .executor
            .device()
            .refuses(&specialised(&subject.variant, &plan.job))
        {
            return Err(Stop::Skipped(cause));
        }
        if let Some(obstacle) = &plan.obstacle {
            progress.execute(self.executor, &plan.job)?;
            return Err(Stop::Skipped(format!("created, but not run: {obstacle}")));
        }
        let other = self
            .others
            .and_then(|others| others.find(&subject.variant.name));
        let other = other
            .map(|(variant, stored)| Subject::load(variant, stored))
            .transpose()?
            .map(|other| subject.spec_set.iter().fold(other, Subject::with_set));
        let reference = self.reference_executor.and_then(|executor| {
            let found = self.reference(subject, other, entry, &plan, executor);
            Some((
                executor,
                found
                    .map_err(|comparison| progress.compared(comparison))
                    .ok()?,
            ))
        });
        let reference = reference.as_ref().map(|(executor, subject)| Side {
            executor: *executor,
            subject,
        });
        // The reference is explored, since a fault in the other could steer the inputs away from itself.
        let explored = match reference {
            Some(side) if !side.subject.has_same_code(subject) || explored.is_none() => {
                let mut theirs = plan.clone();
                theirs.job.module = side.subject.module.clone();
                theirs.job.partner = side.subject.partner().or(theirs.job.partner);
                let found = self.inspector.explore(side.subject, &theirs, width);
                found.map(|found| found.plans).unwrap_or_default()
            }
            _ => explored.unwrap_or_default(),
        };
        Generated {
            plan: &plan,
            tested,
            reference,
            screen: self.screen,
            explored: &explored,
            fills: &OnceCell::new(),
        }
        .run(progress)
    }

    /// Looks for faults with made-up inputs, and gives the plans that hold those inputs.
    fn explore(&self, side: Side, plan: &Plan, progress: &mut Progress) -> Result<Vec<Plan>, Stop> {
        let Exploration {
            findings,
            ran,
            wrote,
            unchecked,
            plans,
        } = self
            .inspector
            .explore(side.subject, plan, side.subgroup_size())?;
        let is_explained = !findings.is_empty();
        progress.found(findings);
        progress.unchecked = progress.unchecked.take().or(unchecked);
        progress.reached.insert(Step::Created);
        if !ran && !is_explained {
            return Err(Stop::Skipped(
                "no made-up input ended within the budget of steps".into(),
            ));
        }
        progress.reached.insert(Step::Ran);
        progress.reached.extend(wrote.then_some(Step::Wrote));
        if let Some(printing) = plans
            .first()
            .filter(|plan| plan.job.runtime.printf.is_some())
        {
            progress.execute(self.executor, &printing.job)?;
        }
        Ok(plans)
    }

    /// The module to compare with, or what to report in place of a comparison.
    fn reference(
        &self,
        subject: &Subject,
        other: Option<Subject>,
        entry: &EntryPoint,
        plan: &Plan,
        executor: &dyn Executor,
    ) -> Result<Subject, Comparison> {
        let reference = match self.others {
            None => subject.clone(),
            Some(_) => other
                .ok_or_else(|| Comparison::not_made(Gap::NoReference))?
                .for_entry(&entry.name)
                .into_owned(),
        };
        if ptr::addr_eq(executor, self.executor) && reference.has_same_code(subject) {
            return Err(Comparison {
                verdict: Verdict::SameModule,
                ..Comparison::default()
            });
        }
        let theirs = reference
            .variant
            .interface
            .entry_points
            .iter()
            .find(|other| (&other.name, other.stage) == (&entry.name, entry.stage));
        if !theirs
            .and_then(|theirs| Plan::new(&reference, theirs).ok())
            .is_some_and(|theirs| plan.serves(&theirs))
        {
            return Err(Comparison::not_made(Gap::DifferentInterfaces));
        }
        match executor
            .device()
            .refuses(&reference.variant)
            .or_else(|| executor.device().refuses_job(&plan.job))
        {
            Some(cause) => Err(Comparison::not_made(Gap::ReferenceRefused(cause))),
            None => Ok(reference),
        }
    }
}

/// The status of a check that ended so, given the reason for which it was expected to fail.
fn judge(end: Result<(), Stop>, expected: Option<&str>) -> (Status, String) {
    match (end, expected) {
        (Ok(()), None) => (Status::Passed, String::new()),
        (Ok(()), Some(why)) => (
            Status::Failed,
            format!("passed, but is expected to fail: {why}"),
        ),
        (Err(Stop::Failed(cause) | Stop::Faulty(cause)), Some(why)) => {
            (Status::ExpectedFailure, format!("{why}\n{cause}"))
        }
        (Err(Stop::Failed(cause) | Stop::Faulty(cause) | Stop::BadInput(cause)), _) => {
            (Status::Failed, cause)
        }
        (Err(Stop::Skipped(cause)), _) => (Status::Skipped, cause),
    }
}

/// What there is to say of a variant in which nothing failed unexpectedly.
fn passing(results: &[CaseResult], progress: &Progress) -> (Status, String) {
    let with = |status| results.iter().find(|case| case.status == status);
    let comparison = progress
        .comparison
        .as_ref()
        .filter(|comparison| comparison.verdict == Verdict::NotMade);
    if let Some(case) = with(Status::ExpectedFailure) {
        return (
            Status::ExpectedFailure,
            format!("case `{}`: {}", case.name, case.reason),
        );
    }
    if let Some(cause) = &progress.unchecked
        && results.is_empty()
        && !progress.reached.contains(&Step::Compared)
    {
        return (Status::Skipped, cause.clone());
    }
    let remarks = [
        progress.remark.clone().filter(|_| results.is_empty()),
        with(Status::Skipped)
            .map(|case| format!("case `{}` was skipped: {}", case.name, case.reason)),
        (!progress.reached.contains(&Step::Wrote))
            .then(|| "wrote nothing on any of its inputs".to_owned()),
        comparison.map(|comparison| format!("not compared: {}", comparison.gaps())),
    ];
    (
        Status::Passed,
        remarks.into_iter().flatten().collect::<Vec<_>>().join("; "),
    )
}
