//! The limits that a user has set on statistics.

use super::statistics::{Statistics, is_occupancy};

/// Each by a statistic's name.
pub struct Bounds<'a> {
    pub most: &'a [(String, f64)],
    pub least: &'a [(String, f64)],
    /// As shares of the other build's value.
    pub regressions: &'a [(String, f64)],
}

impl Bounds<'_> {
    /// What is wrong with `own`. A limit on something that the driver does not report cannot be met.
    pub fn broken_by(&self, own: &Statistics, other: Option<&Statistics>) -> Vec<String> {
        let mut faults = Vec::new();
        let mut hold = |bounds: &[(String, f64)],
                        fault: &dyn Fn(&str, f64, f64) -> Option<String>| {
            faults.extend(
                bounds
                    .iter()
                    .filter_map(|(name, bound)| match own.get(name) {
                        Some(value) => fault(name, value, *bound),
                        None => Some(format!(
                            "the driver does not report `{name}`; it has {}",
                            own.names().join(", ")
                        )),
                    }),
            );
        };
        hold(self.most, &|name, value, most| {
            (value > most).then(|| format!("{name} is {value}, above the limit of {most}"))
        });
        hold(self.least, &|name, value, least| {
            (value < least).then(|| format!("{name} is {value}, below the limit of {least}"))
        });
        hold(self.regressions, &|name, value, share| {
            let before = other?.get(name)?;
            let loss = if is_occupancy(name) {
                before - value
            } else {
                value - before
            };
            (loss > share * before).then(|| format!("{name} went from {before} to {value}"))
        });
        faults
    }
}
