//! Runs a case on one variant, and checks what came out.

use super::bind::{Bound, bind, constants};
use super::{Case, names};
use crate::runner::compare::{Mismatches, place, shown};
use crate::runner::data::{Contents, Number, Scalar};
use crate::runner::generated::Side;
use crate::runner::job::Written;
use crate::runner::plan::Plan;
use crate::runner::plan::constants::specialised;
use crate::runner::report::Step;
use crate::runner::rewrite::hazard::Hazard;
use crate::runner::screen::Screen;
use crate::runner::subject::Subject;
use crate::runner::trial::{Stop, Trial};

/// For a case that gives no tolerance: the shader and the expression may round at different steps.
const DEFAULT_ULP: f64 = 2.0;

pub struct Expectation {
    pub name: String,
    pub resource: usize,
    /// Each with its offset and its type.
    pub values: Vec<(usize, Scalar, Number)>,
}

/// A value passes if it is within any that is given.
#[derive(Default, PartialEq)]
pub struct Tolerance {
    abs: Option<f64>,
    rel: Option<f64>,
    ulp: Option<f64>,
}

impl Tolerance {
    pub fn set(&mut self, kind: &str, value: f64) -> Result<(), String> {
        if !value.is_finite() || value < 0.0 {
            return Err(format!("{value} is not a tolerance"));
        }
        *match kind {
            "abs" => &mut self.abs,
            "rel" => &mut self.rel,
            "ulp" => &mut self.ulp,
            _ => return Err("a tolerance is one number or expression".into()),
        } = Some(value);
        Ok(())
    }

    fn accepts(&self, scalar: Scalar, expected: Number, got: Number) -> bool {
        let stored = scalar.stored(expected);
        let within = |limit: Option<f64>, error: f64| limit.is_some_and(|limit| error <= limit);
        if let (Number::Int(a), Number::Int(b)) = (stored, got) {
            return a == b || within(self.abs, a.abs_diff(b) as f64);
        }
        let (a, b) = (stored.float(), got.float());
        if !a.is_finite() || !b.is_finite() {
            return a == b || (a.is_nan() && b.is_nan());
        }
        let default = if matches!(scalar, Scalar::Unorm(_) | Scalar::Snorm(_)) { 1.0 } else { DEFAULT_ULP };
        let ulp = if *self == Self::default() { Some(default) } else { self.ulp };
        let error = (a - b).abs();
        error == 0.0
            || within(self.abs, error)
            || within(self.rel, error / a.abs())
            || within(ulp, scalar.steps(stored, got))
    }
}

pub fn run(case: &Case, side: Side, screen: &Screen, trial: &mut Trial) -> Result<(), Stop> {
    let entry =
        names::entry_point(&side.subject.variant, case).map_err(|error| Stop::BadInput(error.message))?;
    let side = Side { subject: &side.subject.for_entry(&entry.name), ..side };
    let mut plan = Plan::new(side.subject, entry).map_err(Stop::Skipped)?;
    // Constants can size arrays, so the resources are planned again once they are known.
    let constants = constants(case, side, entry, plan.clone()).map_err(Stop::BadInput)?;
    plan.job.constants = constants;
    let variant = specialised(&side.subject.variant, &plan.job);
    side.bench.device.refuses(&variant).map_or(Ok(()), |cause| Err(Stop::Skipped(cause)))?;
    let side = Side { subject: &Subject { variant, ..side.subject.clone() }, ..side };
    let (variant, plan) = (&side.subject.variant, Plan::new(side.subject, entry).map_err(Stop::Skipped)?);
    plan.obstacle.clone().map_or(Ok(()), |obstacle| Err(Stop::Skipped(obstacle)))?;
    let bound = bind(case, side, entry, plan).map_err(Stop::BadInput)?;
    let job = &bound.plan.job;
    // A case's author vouches for its inputs where lavapipe cannot run them, and for the length of its loops.
    if !side.on_lavapipe()
        && let Ok(hazards) = screen.hazards(variant, job, false, u32::MAX)
        && let Some(hazard) = hazards
            .iter()
            .find_map(|hazards| hazards.forbidding())
            .filter(|&hazard| hazard != Hazard::LongLoop)
    {
        trial.keep(job.clone());
        return Err(Stop::Failed(format!("its inputs cause {hazard}, so they were not sent to the device")));
    }
    let outcome = trial.execute(side.bench, job)?;
    let reports: Vec<String> = bound
        .expectations
        .iter()
        .filter_map(|expected| mismatch(&bound, expected, &outcome.runs[0]))
        .chain(case.prints.as_ref().and_then(|prints| prints.mismatch(outcome.printed.first())))
        .collect();
    trial.reached.extend((!bound.expectations.is_empty() || case.prints.is_some()).then_some(Step::Checked));
    if reports.is_empty() {
        return Ok(());
    }
    trial.keep(job.clone());
    Err(Stop::Failed(reports.join("\n")))
}

fn mismatch(bound: &Bound, expected: &Expectation, written: &Written) -> Option<String> {
    let (job, index) = (&bound.plan.job, expected.resource);
    let (resource, before) = (&job.resources[index], &job.runs[0].contents[index]);
    let (bytes, marked) = (before.after(resource.size, &written[index]), *before == Contents::marked());
    let mut mismatches = Mismatches::new();
    for (number, &(offset, scalar, value)) in expected.values.iter().enumerate() {
        if !bound.tolerance.accepts(scalar, value, scalar.read(&bytes[offset..])) {
            mismatches.add(|| {
                let place = place(&expected.name, resource, &bound.plan.parts[index], number);
                format!(
                    "{place}: expected {}, got {}",
                    scalar.stored(value),
                    shown(scalar, &bytes[offset..], marked)
                )
            });
        }
    }
    mismatches.report(&expected.name, expected.values.len())
}

#[cfg(test)]
mod tests {
    use super::Number::{Float, Int};
    use super::*;

    #[test]
    fn no_tolerance_lets_a_nan_or_a_wrong_integer_through() {
        let wide = Tolerance { abs: Some(0.5), rel: Some(1e9), ulp: Some(1e9) };
        assert!(!wide.accepts(Scalar::Float(4), Float(1.0), Float(f64::NAN)));
        assert!(!wide.accepts(Scalar::Float(4), Float(1.0), Float(f64::INFINITY)));
        assert!(!wide.accepts(Scalar::Int(4), Int(7), Int(8)));
        assert!(wide.accepts(Scalar::Float(4), Float(f64::NAN), Float(f64::NAN)));
    }

    #[test]
    fn each_kind_of_tolerance_has_an_edge() {
        let half = |tolerance: Tolerance, got| tolerance.accepts(Scalar::Float(2), Float(1024.0), Float(got));
        assert!(half(Tolerance::default(), 1026.0) && !half(Tolerance::default(), 1027.0));
        let rel = || Tolerance { rel: Some(0.01), ..Tolerance::default() };
        assert!(half(rel(), 1034.0) && !half(rel(), 1035.0));
        assert!(!half(Tolerance { abs: Some(0.0), ..Tolerance::default() }, 1025.0));
    }
}
