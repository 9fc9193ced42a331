//! A set of a workgroup's invocations.

/// In order.
#[derive(Clone, Default)]
pub struct Lanes(pub Vec<u16>);

impl Lanes {
    pub fn first(count: usize) -> Self {
        Self((0..count as u16).collect())
    }

    pub fn iter(&self) -> impl Iterator<Item = usize> + Clone {
        self.0.iter().map(|&lane| lane.into())
    }

    /// The lanes as a range, if none between them is missing. A loop over a range can be vectorised.
    #[inline]
    pub fn as_range(&self) -> Option<std::ops::Range<usize>> {
        let (&first, &last) = (self.0.first()?, self.0.last()?);
        (usize::from(last - first) + 1 == self.0.len()).then(|| first.into()..usize::from(last) + 1)
    }

    #[inline]
    pub fn each(&self, visit: impl FnMut(usize)) {
        match self.as_range() {
            Some(range) => range.for_each(visit),
            None => self.iter().for_each(visit),
        }
    }

    /// Visits the elements of two rows, for each of the lanes.
    #[inline]
    pub fn each_pair<T>(&self, first: &[T], second: &[T], mut visit: impl FnMut(&T, &T)) {
        match self.as_range() {
            Some(range) => {
                for (a, b) in first[range.clone()].iter().zip(&second[range]) {
                    visit(a, b);
                }
            }
            None => self
                .iter()
                .for_each(|lane| visit(&first[lane], &second[lane])),
        }
    }

    /// The active lanes of each subgroup that has any.
    pub fn by_subgroup(&self, size: u32) -> impl Iterator<Item = &[u16]> {
        (self.0).chunk_by(move |a, b| u32::from(*a) / size == u32::from(*b) / size)
    }
}
