//! Sums up repeated measurements without assuming how their noise is shaped.

/// How often an interval may lie wholly on one given side of the true median.
const RISK: f64 = 0.01;

/// At least one number.
pub struct Series(Vec<f64>);

impl Series {
    pub fn new(values: impl IntoIterator<Item = f64>) -> Self {
        let mut values = Vec::from_iter(values);
        values.sort_by(f64::total_cmp);
        Self(values)
    }

    fn quantile(&self, share: f64) -> f64 {
        let place = share * (self.0.len() - 1) as f64;
        let [below, above] = [place.floor(), place.ceil()].map(|index| self.0[index as usize]);
        below + (above - below) * place.fract()
    }

    pub fn median(&self) -> f64 {
        self.quantile(0.5)
    }

    /// The width of the middle half, as a share of the median.
    pub fn spread(&self) -> f64 {
        (self.quantile(0.75) - self.quantile(0.25)) / self.median()
    }

    /// Where the true median lies, by the sign test: each value is as likely to be above it as below.
    pub fn interval(&self) -> [f64; 2] {
        let count = self.0.len();
        let (mut exactly, mut at_most, mut outside) = (0.5f64.powi(count as i32), 0.0, 0);
        for below in 0..count / 2 {
            at_most += exactly;
            if at_most <= RISK {
                outside = below;
            }
            exactly *= (count - below) as f64 / (below + 1) as f64;
        }
        [self.0[outside], self.0[count - 1 - outside]]
    }
}

#[cfg(test)]
mod tests {
    use super::Series;

    #[test]
    fn more_values_let_more_outliers_pass() {
        let interval = |count: u32| Series::new((1..=count).map(f64::from)).interval();
        assert_eq!(
            [7, 15, 100].map(interval),
            [[1.0, 7.0], [3.0, 13.0], [38.0, 63.0]]
        );
    }

    #[test]
    fn an_outlier_moves_neither_the_median_nor_the_spread() {
        let series = Series::new([11.0, 1e9, 9.0, 10.0, 8.0]);
        assert_eq!((series.median(), series.spread()), (10.0, 0.2));
    }
}
