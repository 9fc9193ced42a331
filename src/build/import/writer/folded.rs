//! An entry by its axes: the words of the names are their values, and every macro is computed from them.
//!
//! The macros are `defines` and not parameters, so that no axis becomes a macro that the commands did not have.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use super::formula::{self, Pattern, Table};
use super::products::{self, Product};
use super::values::{Key, Part, Values};
use super::words::{self, Row};
use super::yaml::{mapping, name, quoted, scalar, wrapped};
use crate::build::source::identifiers;
use crate::build::variants::entry_keys;

/// A longer list of words is written once, and has an alias wherever else it stands.
const LONGEST_REPEATED: usize = 40;
/// The keywords of Python that could be a macro's name in lower case.
const KEYWORDS: &str = "and as assert async await break class continue def del elif else except finally for from global \
    if import in is lambda nonlocal not or pass raise return try while with yield";

/// The shortest form that was found. `number` keeps its anchors apart from those of other entries.
pub fn entry(names: &[&str], values: &[Values], number: usize) -> Option<String> {
    // YAML takes some other characters for the end of a line.
    let texts = values
        .iter()
        .flatten()
        .flat_map(|((_, key), value)| [key, value]);
    if !texts
        .flat_map(|text| text.chars())
        .all(|character| (' '..='~').contains(&character))
    {
        return None;
    }
    let written = |rows: Vec<Row>| (Fold::new(&rows, values).text(number), rows);
    let cost = |(text, rows): &(Option<String>, Vec<Row>)| {
        (text.as_ref().map_or(usize::MAX, String::len), rows[0].len())
    };
    let starts = BTreeSet::from([words::rows(names, 0)?, words::rows(names, 2)?]);
    let mut best = starts.into_iter().map(written).min_by_key(cost)?;
    // The names may have been cut in the wrong places, as `q4_0` into two words.
    while let Some(other) = words::neighbours(&best.1)
        .into_iter()
        .map(written)
        .min_by_key(cost)
        && cost(&other) < cost(&best)
    {
        best = other;
    }
    best.0
}

/// What is given a value for each variant.
enum Target<'a> {
    Key(&'a Key),
    /// The macro that spells a word of the variant's name, as `DATA_Q4_0` does.
    Macro(Pattern<'a>),
}

struct Fold<'a> {
    rows: &'a [Row],
    /// The keys that have one value in all variants.
    constants: Vec<(&'a Key, &'a String)>,
    others: Vec<(Target<'a>, Table<'a>)>,
}

fn macro_in(values: &Values, head: String) -> Option<&str> {
    let value = values
        .get(&(Part::Parameter, head.clone()))
        .or(values.get(&(Part::Define, head)));
    value.map(String::as_str)
}

/// For each column, the pattern that the most macros follow, with those macros. Each is defined only under its word.
fn macro_patterns<'a>(
    rows: &[Row],
    holders: &BTreeMap<&'a Key, Vec<usize>>,
) -> Vec<(Pattern<'a>, Vec<&'a Key>)> {
    let of_column = |column: usize| {
        let mut followers = BTreeMap::<Pattern, Vec<&Key>>::new();
        for (&key, holders) in holders.iter().filter(|((part, _), _)| part.is_macro()) {
            let word = &rows[holders[0]][column];
            if holders.iter().all(|&holder| rows[holder][column] == *word) {
                for pattern in Pattern::within(&key.1, column, word) {
                    followers.entry(pattern).or_default().push(key);
                }
            }
        }
        let is_name = |text: String| identifiers(&text).next() == Some(&text);
        followers.retain(|pattern, keys| {
            keys.len() > 2 && rows.iter().all(|row| is_name(pattern.with(&row[column])))
        });
        followers.into_iter().max_by_key(|(_, keys)| keys.len())
    };
    (0..rows[0].len()).filter_map(of_column).collect()
}

impl<'a> Fold<'a> {
    fn new(rows: &'a [Row], values: &'a [Values]) -> Self {
        let table =
            |value_of: &dyn Fn(&Row, &'a Values) -> Option<&'a str>| {
                let pairs = rows.iter().zip(values);
                Table::from_iter(pairs.map(|(row, own)| {
                    (row.iter().map(String::as_str).collect(), value_of(row, own))
                }))
            };
        let mut holders = BTreeMap::<&Key, Vec<usize>>::new();
        for (number, own) in values.iter().enumerate() {
            for key in own.keys() {
                holders.entry(key).or_default().push(number);
            }
        }
        let mut fold = Self {
            rows,
            constants: Vec::new(),
            others: Vec::new(),
        };
        for (pattern, keys) in macro_patterns(rows, &holders) {
            holders.retain(|key, _| !keys.contains(key));
            let table = table(&|row, own| macro_in(own, pattern.with(&row[pattern.column])));
            fold.others.push((Target::Macro(pattern), table));
        }
        for key in holders.into_keys() {
            match values[0].get(key) {
                Some(first) if values.iter().all(|own| own.get(key) == Some(first)) => {
                    fold.constants.push((key, first))
                }
                _ => fold.others.push((
                    Target::Key(key),
                    table(&|_, own| own.get(key).map(String::as_str)),
                )),
            }
        }
        fold
    }

    /// A column is named after a macro that depends on nothing else, and that tells most of its words apart.
    fn axes(&self) -> Vec<String> {
        let mut candidates = Vec::new();
        for (target, table) in &self.others {
            let (columns, table) = formula::reduced(table);
            let values = BTreeSet::from_iter(table.values()).len();
            match (target, &columns[..]) {
                (Target::Macro(pattern), _) => {
                    candidates.push((usize::MAX, pattern.column, pattern.before.trim_matches('_')))
                }
                (Target::Key((part, key)), &[column])
                    if part.is_macro() && 2 * values > table.len() =>
                {
                    candidates.push((values, column, key.as_str()))
                }
                _ => {}
            }
        }
        candidates.sort_by_key(|&(values, _, key)| (Reverse(values), key.len()));
        let mut axes = vec![None; self.rows[0].len()];
        for (_, column, key) in candidates {
            let axis = key.to_lowercase();
            let is_taken = KEYWORDS
                .split(' ')
                .chain(entry_keys())
                .any(|word| word == axis)
                || ["_", "combination", "word"]
                    .iter()
                    .any(|start| axis.starts_with(start))
                || axes.iter().flatten().any(|other| *other == axis);
            if identifiers(&axis).next() == Some(&axis) && !is_taken {
                axes[column].get_or_insert(axis);
            }
        }
        let named = axes.into_iter().enumerate();
        named
            .map(|(column, axis)| axis.unwrap_or_else(|| format!("word{column}")))
            .collect()
    }

    /// `None` if nothing would read some axis, which a build warns of.
    fn text(&self, number: usize) -> Option<String> {
        let axes = self.axes();
        let (computed, reads) = self.computed(&axes);
        if axes.len() < 2 || (1..axes.len()).any(|column| !reads.contains(&column)) {
            return None;
        }
        let constants = |is_meant: fn(Part) -> bool| {
            let chosen = self
                .constants
                .iter()
                .filter(|((part, _), _)| is_meant(*part));
            Vec::from_iter(
                chosen.map(|((_, key), value)| format!("{}: {}", scalar(key), scalar(value))),
            )
        };
        let first = reads.contains(&0).then(|| axes[0].as_str());
        let mut defaults = constants(|part| part == Part::BuiltIn);
        defaults.extend(first.map(|axis| format!("{axis}: null")));
        let mut text = String::from_iter(
            constants(|part| part == Part::Setting)
                .iter()
                .map(|pair| wrapped(2, pair)),
        );
        text += &mapping(2, "parameter_names_with_default_values", &defaults);
        text += &mapping(2, "defines", &constants(Part::is_macro));
        Some(text + &items(&products::cover(self.rows), &axes, first, number) + &computed)
    }

    /// Also gives the columns that are read.
    fn computed(&self, axes: &[String]) -> (String, BTreeSet<usize>) {
        let mut reads = BTreeSet::new();
        let mut text = "  computed:\n".to_owned();
        let mut defines = String::new();
        for (target, table) in &self.others {
            let formula = formula::of(table, axes);
            reads.extend(formula.reads);
            let code = formula.code;
            match target {
                Target::Macro(pattern) => {
                    reads.insert(pattern.column);
                    defines += &wrapped(8, &format!("{}: {code},", pattern.code(axes)));
                }
                Target::Key((part, key)) if part.is_macro() => {
                    defines += &wrapped(8, &format!("{}: {code},", quoted(key)))
                }
                Target::Key((_, key)) => {
                    text += &wrapped(4, &format!("{key}: '{}'", code.replace('\'', "''")))
                }
            }
        }
        if !defines.is_empty() {
            text += &format!("    defines: |\n      {{\n{defines}      }}\n");
        }
        (text, reads)
    }
}

/// The axes that the most items have are the entry's. `first` is the parameter that repeats `NAME`, if one must.
fn items(products: &[Product], axes: &[String], first: Option<&str>, number: usize) -> String {
    let users = |product: &Product| {
        products
            .iter()
            .filter(|other| other[1..] == product[1..])
            .count()
    };
    let size = |product: &Product| product.iter().map(BTreeSet::len).product::<usize>();
    let usual = products
        .iter()
        .max_by_key(|product| (users(product), size(product)))
        .unwrap_or(&products[0]);
    let written = Vec::from_iter(
        [usual]
            .into_iter()
            .chain(products.iter().filter(|product| product[1..] != usual[1..])),
    );

    let mut anchors = BTreeMap::new();
    let mut lists = |product: &Product| {
        let mut pairs = Vec::new();
        for (column, words) in product.iter().enumerate().skip(1) {
            let axis = &axes[column];
            let mut list = format!(
                "[{}]",
                Vec::from_iter(words.iter().map(|word| name(word))).join(", ")
            );
            if let Some(anchor) = anchors.get(&list) {
                list = format!("*{anchor}");
            } else if list.len() > LONGEST_REPEATED
                && written
                    .iter()
                    .filter(|other| other[column] == *words)
                    .count()
                    > 1
            {
                let anchor = format!("{axis}_{number}_{}", anchors.len());
                anchors.insert(list.clone(), anchor.clone());
                list = format!("&{anchor} {list}");
            }
            pairs.push(format!("{axis}: {list}"));
        }
        pairs
    };

    let mut text = "  generate_variant_forall:\n".to_owned();
    text.extend(lists(usual).iter().map(|pair| wrapped(4, pair)));
    text += "  shader_variants:\n";
    let (plain, special): (Vec<_>, Vec<_>) = products
        .iter()
        .partition(|product| product[1..] == usual[1..]);
    for product in plain.into_iter().chain(special) {
        let word = name(product[0].first().unwrap_or(&""));
        let mut item = vec![format!("NAME: {word}")];
        item.extend(first.map(|axis| format!("{axis}: {word}")));
        if product[1..] != usual[1..] {
            item.push(format!(
                "generate_variant_forall: {{{}}}",
                lists(product).join(", ")
            ));
        }
        text += &wrapped(4, &format!("- {{{}}}", item.join(", ")));
    }
    text
}
