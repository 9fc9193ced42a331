//! Covers rows of words with products, each of which can be one item of `shader_variants`.

use std::collections::{BTreeMap, BTreeSet};

use super::words::Row;

/// The words of each column. The first has one, since it is the item's `NAME`.
pub type Product<'a> = Vec<BTreeSet<&'a str>>;

/// Each row is in one product, and no product holds anything else.
pub fn cover(rows: &[Row]) -> Vec<Product<'_>> {
    let single = Vec::from_iter(
        rows.iter()
            .map(|row| Vec::from_iter(row.iter().map(|word| BTreeSet::from([word.as_str()])))),
    );
    let width = rows[0].len();
    let starting_at = |first: usize| {
        let order = (first..width).chain(1..first);
        order.fold(single.clone(), merged)
    };
    let words = |products: &Vec<Product>| {
        let distinct = BTreeSet::from_iter(products.iter().flatten());
        width * products.len() + distinct.into_iter().map(BTreeSet::len).sum::<usize>()
    };
    (1..width)
        .map(starting_at)
        .min_by_key(words)
        .unwrap_or(single)
}

/// Joins the products that differ only in `column`.
fn merged(products: Vec<Product>, column: usize) -> Vec<Product> {
    let mut groups = BTreeMap::<Product, BTreeSet<&str>>::new();
    for mut product in products {
        let words = std::mem::take(&mut product[column]);
        groups.entry(product).or_default().extend(words);
    }
    let whole = groups.into_iter().map(|(mut product, words)| {
        product[column] = words;
        product
    });
    whole.collect()
}
