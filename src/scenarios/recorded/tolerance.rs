//! Works out how far another device's results may be from the recorded ones.

/// A result of this size or more may stand for an infinity, and then says nothing of how large the others are.
const HUGE: f64 = 6e4;
/// So many different huge results are no such markers.
const MANY: usize = 8;

/// The results of one dispatch.
#[derive(Default)]
pub struct Written {
    pub has_integers: bool,
    largest_ordinary: f64,
    /// The largest of the huge sizes, each once, and the least first.
    huge: Vec<f64>,
}

impl Written {
    pub fn add(&mut self, value: f64) {
        let size = value.abs();
        if size < HUGE {
            self.largest_ordinary = self.largest_ordinary.max(size);
        } else if size.is_finite()
            && let Err(place) = self.huge.binary_search_by(|other| other.total_cmp(&size))
        {
            self.huge.insert(place, size);
            self.huge.drain(..self.huge.len().saturating_sub(MANY));
        }
    }

    /// A share of the size of the larger results, since a small one may be the difference of two of those.
    pub fn absolute_tolerance(&self, share: f64) -> f64 {
        let scale = if self.huge.len() == MANY {
            self.huge[0]
        } else {
            self.largest_ordinary
        };
        // It applies to integers too, which must be equal.
        let most = if self.has_integers {
            0.9
        } else {
            f64::INFINITY
        };
        (share * scale).min(most)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn tolerance(values: impl IntoIterator<Item = f64>, has_integers: bool) -> f64 {
        let mut written = Written {
            has_integers,
            ..Written::default()
        };
        for value in values {
            written.add(value);
        }
        written.absolute_tolerance(0.25)
    }

    #[test]
    fn it_follows_large_results_but_not_markers_and_never_covers_an_integer() {
        assert_eq!(tolerance([1.0, -8.0], false), 2.0);
        assert_eq!(tolerance([1.0, -8.0], true), 0.9);
        let markers = [-1e30, 65504.0, f64::INFINITY, f64::NAN].repeat(MANY);
        assert_eq!(tolerance(markers.into_iter().chain([8.0]), false), 2.0);
        assert_eq!(tolerance((1..=11).map(|n| f64::from(n) * 1e6), false), 1e6);
    }
}
