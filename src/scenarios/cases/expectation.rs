//! The values that a case expects, and how far off a result may be.

use super::error::Fault;
use crate::dispatch::data::{Number, Scalar};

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
    pub fn set(&mut self, kind: &str, value: f64) -> Result<(), Fault> {
        if !value.is_finite() || value < 0.0 {
            return Err(Fault::BadTolerance(value));
        }
        *match kind {
            "abs" => &mut self.abs,
            "rel" => &mut self.rel,
            "ulp" => &mut self.ulp,
            _ => return Err(Fault::NestedTolerance),
        } = Some(value);
        Ok(())
    }

    pub fn accepts(&self, scalar: Scalar, expected: Number, got: Number) -> bool {
        let stored = scalar.stored(expected);
        let within = |limit: Option<f64>, error: f64| limit.is_some_and(|limit| error <= limit);
        if let (Number::Int(a), Number::Int(b)) = (stored, got) {
            return a == b || within(self.abs, a.abs_diff(b) as f64);
        }
        let (a, b) = (stored.float(), got.float());
        if !a.is_finite() || !b.is_finite() {
            return a == b || (a.is_nan() && b.is_nan());
        }
        let default = if matches!(scalar, Scalar::Unorm(_) | Scalar::Snorm(_)) {
            1.0
        } else {
            DEFAULT_ULP
        };
        let ulp = if *self == Self::default() {
            Some(default)
        } else {
            self.ulp
        };
        let error = (a - b).abs();
        error == 0.0
            || within(self.abs, error)
            || within(self.rel, error / a.abs())
            || within(ulp, scalar.steps(stored, got))
    }
}

#[cfg(test)]
mod tests {
    use super::Number::{Float, Int};
    use super::*;

    #[test]
    fn no_tolerance_lets_a_nan_or_a_wrong_integer_through() {
        let wide = Tolerance {
            abs: Some(0.5),
            rel: Some(1e9),
            ulp: Some(1e9),
        };
        assert!(!wide.accepts(Scalar::Float(4), Float(1.0), Float(f64::NAN)));
        assert!(!wide.accepts(Scalar::Float(4), Float(1.0), Float(f64::INFINITY)));
        assert!(!wide.accepts(Scalar::Int(4), Int(7), Int(8)));
        assert!(wide.accepts(Scalar::Float(4), Float(f64::NAN), Float(f64::NAN)));
    }

    #[test]
    fn each_kind_of_tolerance_has_an_edge() {
        let half = |tolerance: Tolerance, got| {
            tolerance.accepts(Scalar::Float(2), Float(1024.0), Float(got))
        };
        assert!(half(Tolerance::default(), 1026.0) && !half(Tolerance::default(), 1027.0));
        let rel = || Tolerance {
            rel: Some(0.01),
            ..Tolerance::default()
        };
        assert!(half(rel(), 1034.0) && !half(rel(), 1035.0));
        assert!(!half(
            Tolerance {
                abs: Some(0.0),
                ..Tolerance::default()
            },
            1025.0
        ));
    }
}
