//! Cuts the largest units into parts, for a build system that compiles each on another machine.

use std::collections::HashMap;

use super::unit::{ResolvedText, Unit, Variant};

/// Up to about a second of compiling, which is not worth another action.
const FEW: usize = 64;

/// Leaves each unit its first part, and gives the others: at most `spare` of them.
///
/// No part holds two templates, so an edit to one never compiles another.
pub fn spread(units: &mut [Unit], spare: usize) -> Vec<Unit> {
    let sizes = Vec::from_iter(units.iter().map(|unit| unit.variants.len()));
    let mut others = Vec::new();
    for (unit, count) in units.iter_mut().zip(part_counts(&sizes, spare)) {
        if count > 1 {
            let mut variants = std::mem::take(&mut unit.variants);
            for left in (2..=count).rev() {
                let last = variants.split_off(variants.len() - variants.len() / left);
                others.push(part(unit, last));
            }
            *unit = part(unit, variants);
        }
    }
    others
}

/// Each spare part goes to the unit whose parts are the largest so far.
fn part_counts(sizes: &[usize], spare: usize) -> Vec<usize> {
    let mut counts = vec![1; sizes.len()];
    for _ in 0..spare {
        let load = |index: &usize| sizes[*index].div_ceil(counts[*index]);
        match (0..sizes.len()).max_by_key(load) {
            Some(largest) if load(&largest) > FEW => counts[largest] += 1,
            _ => break,
        }
    }
    counts
}

/// A unit of `variants`, with only the texts of `whole` that they reach.
fn part(whole: &Unit, mut variants: Vec<Variant>) -> Unit {
    let mut kept = Kept::default();
    for variant in &mut variants {
        variant.text = kept.place_of(variant.text);
    }
    let mut texts = Vec::new();
    while let Some(&old) = kept.order.get(texts.len()) {
        let ResolvedText { text, includes } = &whole.texts[old];
        let includes = includes
            .iter()
            .map(|found| found.clone().map(|old| kept.place_of(old)));
        texts.push(ResolvedText {
            text: text.clone(),
            includes: includes.collect(),
        });
    }
    Unit {
        path: whole.path.clone(),
        template: whole.template.clone(),
        language: whole.language,
        prebuilt: whole.prebuilt.clone(),
        texts,
        variants,
        preludes: whole.preludes.clone(),
        fit: whole.fit.clone(),
    }
}

/// The texts that a part keeps, by their places in the whole.
#[derive(Default)]
struct Kept {
    order: Vec<usize>,
    places: HashMap<usize, usize>,
}

impl Kept {
    fn place_of(&mut self, old: usize) -> usize {
        *self.places.entry(old).or_insert_with(|| {
            self.order.push(old);
            self.order.len() - 1
        })
    }
}

#[cfg(test)]
mod tests {
    use super::part_counts;

    #[test]
    fn spare_parts_go_to_the_largest_templates_and_to_no_small_one() {
        assert_eq!(part_counts(&[900, 10, 300], 8), [7, 1, 3]);
        assert_eq!(part_counts(&[64, 65, 0], 8), [1, 2, 1]);
        assert_eq!(part_counts(&[900], 0), [1]);
    }
}
