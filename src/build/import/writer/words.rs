//! Cuts the names of variants into columns of words, such that each column could be an axis.
//!
//! A name is its words, joined by `_`. A word may hold `_` itself, as `q4_0` does, and only the first is never empty.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

/// A name or a word, as the pieces between its underscores.
type Pieces<'a> = &'a [&'a str];
type Column<'a> = BTreeSet<Pieces<'a>>;

/// The word of each column, for one name.
pub type Row = Vec<String>;

/// Finding formulas takes time that grows fast with the number of columns.
const MOST_COLUMNS: usize = 8;

/// `None` if an underscore of some name stands beside no word. A name that is outside the product of the columns adds
/// words to them, and `empty_cost` says how many new pieces are as bad as an empty word.
pub fn rows(names: &[&str], empty_cost: usize) -> Option<Vec<Row>> {
    let split = Vec::from_iter(names.iter().map(|name| Vec::from_iter(name.split('_'))));
    if split.iter().flatten().any(|piece| piece.is_empty()) {
        return None;
    }
    let shared = |&at: &usize| split.iter().all(|name| name.get(at) == Some(&split[0][at]));
    let prefix = (0..split[0].len()).take_while(shared).count();
    let mut columns = factors(split.iter().map(|name| &name[prefix..]).collect());
    if prefix > 0 {
        columns.insert(0, Column::from([&split[0][..prefix]]));
    }
    let mut rows = Vec::from_iter(split.iter().map(|name| fit(name, &mut columns, empty_cost)));
    while rows[0].len() > MOST_COLUMNS {
        rows = joined(&rows, MOST_COLUMNS - 1);
    }
    Some(rows)
}

fn join(first: &str, second: &str) -> String {
    format!("{first}_{second}").trim_matches('_').to_owned()
}

/// With the column `first` and the next as one.
fn joined(rows: &[Row], first: usize) -> Vec<Row> {
    let shorter = |row: &Row| {
        let mut row = row.clone();
        let second = row.remove(first + 1);
        row[first] = join(&row[first], &second);
        row
    };
    rows.iter().map(shorter).collect()
}

/// With the last piece of each word of `column` in a column of its own.
fn split(rows: &[Row], column: usize) -> Vec<Row> {
    let longer = |row: &Row| {
        let (head, last) = row[column].rsplit_once('_').unwrap_or((&row[column], ""));
        [
            &row[..column],
            &[head.to_owned(), last.to_owned()],
            &row[column + 1..],
        ]
        .concat()
    };
    rows.iter().map(longer).collect()
}

/// The same names, each way in which one cut can be removed, added, or moved to the left.
pub fn neighbours(rows: &[Row]) -> Vec<Vec<Row>> {
    let width = rows[0].len();
    let mut all = Vec::from_iter((1..width).map(|second| joined(rows, second - 1)));
    for column in (0..width).filter(|&column| rows.iter().any(|row| row[column].contains('_'))) {
        let finer = split(rows, column);
        all.extend((column + 1 < width).then(|| joined(&finer, column + 1)));
        all.extend((width < MOST_COLUMNS).then_some(finer));
    }
    all
}

/// Columns whose product is much of `words`.
fn factors(words: Column) -> Vec<Column> {
    let cuts = || {
        words
            .iter()
            .flat_map(|word| (0..=word.len()).map(|at| word.split_at(at)))
    };
    let by_heads = products(cuts());
    let by_tails =
        products(cuts().map(|(head, tail)| (tail, head))).map(|(tails, heads)| (heads, tails));
    let saving = |(heads, tails): &(Column, Column)| (heads.len() - 1) * (tails.len() - 1);
    let best = by_heads.chain(by_tails).max_by_key(saving);
    match best {
        Some(best) if saving(&best) > 0 && 3 * best.0.len() * best.1.len() >= words.len() => {
            let (heads, tails) = best;
            [factors(heads), factors(tails)].concat()
        }
        _ => vec![words],
    }
}

/// Each set of first halves that have the same second halves, with those.
fn products<'a>(
    pairs: impl Iterator<Item = (Pieces<'a>, Pieces<'a>)>,
) -> impl Iterator<Item = (Column<'a>, Column<'a>)> {
    let mut seconds = BTreeMap::<Pieces, Column>::new();
    for (first, second) in pairs {
        seconds.entry(first).or_default().insert(second);
    }
    let mut firsts = BTreeMap::<Column, Column>::new();
    for (first, own) in seconds {
        firsts.entry(own).or_default().insert(first);
    }
    firsts
        .into_iter()
        .map(|(seconds, firsts)| (firsts, seconds))
}

/// Cuts a name so that the least of it is new to the columns, and adds what is new.
fn fit<'a>(name: Pieces<'a>, columns: &mut [Column<'a>], empty_cost: usize) -> Row {
    // For each number of pieces, the cheapest words for them in the columns so far.
    let mut best = BTreeMap::from([(0, (0, Vec::new()))]);
    for (number, column) in columns.iter().enumerate() {
        let cost = |word: Pieces| match word.len() {
            _ if column.contains(word) => 0,
            0 => 1 + empty_cost,
            length => 1 + length,
        };
        let up_to = |end: usize| {
            let starts = best.range(..=end).filter(|_| number > 0 || end > 0);
            let options = starts.map(|(&start, (sum, words))| {
                (sum + cost(&name[start..end]), Reverse(start), words)
            });
            let (sum, Reverse(start), words) = options.min()?;
            Some((
                end,
                (sum, [words.as_slice(), &[&name[start..end]]].concat()),
            ))
        };
        best = (0..=name.len()).filter_map(up_to).collect();
    }
    let (_, words) = &best[&name.len()];
    for (column, word) in columns.iter_mut().zip(words) {
        column.insert(word);
    }
    words.iter().map(|word| word.join("_")).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_product_gives_the_columns_and_other_names_are_fitted_to_them() {
        let names = [
            "mm_q4_0",
            "mm_q4_0_fast",
            "mm_f16",
            "mm_f16_fast",
            "mm_f32",
            "mm_f32_fast",
            "mm_i8_fast",
        ];
        let rows = rows(&names, 2).unwrap();
        assert_eq!(rows[0], ["mm", "q4_0", ""]);
        assert_eq!(rows[6], ["mm", "i8", "fast"]);
        let others = Vec::from_iter(neighbours(&rows).iter().map(|rows| rows[1].join(" ")));
        assert_eq!(
            others,
            [
                "mm_q4_0 fast",
                "mm q4_0_fast",
                "mm q4 0_fast",
                "mm q4 0 fast"
            ]
        );
    }

    #[test]
    fn a_stray_underscore_cannot_be_made_by_axes() {
        assert_eq!(rows(&["a_b", "a__c"], 2), None);
    }
}
