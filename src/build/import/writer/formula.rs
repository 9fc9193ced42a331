//! Finds a short Python expression that gives each variant's value from the words of its name.

use std::collections::{BTreeMap, BTreeSet};

use super::yaml::quoted;

/// The value for each row of words. The word of a column that has been put aside is empty.
pub type Table<'a> = BTreeMap<Vec<&'a str>, Option<&'a str>>;

/// A text that holds a column's word, as `op_abs` holds `abs`.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Pattern<'a> {
    pub column: usize,
    pub before: &'a str,
    after: &'a str,
    is_upper: bool,
}

impl<'a> Pattern<'a> {
    /// Each way in which `text` holds `word`.
    pub fn within(text: &'a str, column: usize, word: &str) -> Vec<Self> {
        let mut patterns = Vec::new();
        for (is_upper, word) in [(false, word.to_owned()), (true, word.to_uppercase())] {
            for (at, _) in text.match_indices(&word).filter(|_| !word.is_empty()) {
                patterns.push(Self {
                    column,
                    before: &text[..at],
                    after: &text[at + word.len()..],
                    is_upper,
                });
            }
        }
        patterns
    }

    pub fn with(&self, word: &str) -> String {
        let word = if self.is_upper {
            word.to_uppercase()
        } else {
            word.to_owned()
        };
        format!("{}{word}{}", self.before, self.after)
    }

    pub fn code(&self, axes: &[String]) -> String {
        let word = axes[self.column].clone() + if self.is_upper { ".upper()" } else { "" };
        let text = |text: &str| (!text.is_empty()).then(|| quoted(text));
        Vec::from_iter(
            [text(self.before), Some(word), text(self.after)]
                .into_iter()
                .flatten(),
        )
        .join(" + ")
    }
}

#[derive(Clone)]
pub struct Formula {
    pub code: String,
    /// The columns that it names.
    pub reads: BTreeSet<usize>,
    /// Whether it needs parentheses before an `if`.
    is_conditional: bool,
}

fn literal(value: Option<&str>) -> String {
    match value {
        None => "None".into(),
        Some(text)
            if text
                .parse::<u32>()
                .is_ok_and(|number| number.to_string() == text) =>
        {
            text.into()
        }
        Some(text) => quoted(text),
    }
}

/// `None` if the value depends on that column.
fn without<'a>(table: &Table<'a>, column: usize) -> Option<Table<'a>> {
    let mut rest = Table::new();
    for (row, &value) in table {
        let mut row = row.clone();
        row[column] = "";
        if *rest.entry(row).or_insert(value) != value {
            return None;
        }
    }
    Some(rest)
}

fn words<'a>(table: &Table<'a>, column: usize) -> BTreeSet<&'a str> {
    table.keys().map(|row| row[column]).collect()
}

/// The columns that a value needs, and the table over those. Where there is a choice, those with many words go.
pub fn reduced<'a>(table: &Table<'a>) -> (Vec<usize>, Table<'a>) {
    let mut columns = Vec::from_iter(0..table.keys().next().map_or(0, Vec::len));
    columns.sort_by_cached_key(|&column| std::cmp::Reverse(words(table, column).len()));
    let mut table = table.clone();
    columns.retain(|&column| without(&table, column).map(|rest| table = rest).is_none());
    (columns, table)
}

/// `axes` has each column's name. The table has at least one row.
pub fn of(table: &Table, axes: &[String]) -> Formula {
    let (columns, table) = reduced(table);
    // Trying every order of many columns would take too long, so those with the fewest words go first.
    let tried = if columns.len() > 4 { 1 } else { columns.len() };
    let choices = columns
        .iter()
        .rev()
        .take(tried)
        .flat_map(|&column| by_column(&table, column, axes));
    choices
        .min_by_key(|formula| formula.code.len())
        .unwrap_or_else(|| Formula {
            code: literal(table.values().next().copied().flatten()),
            reads: BTreeSet::new(),
            is_conditional: false,
        })
}

/// The words of a column that share a formula for the other columns.
type Branch<'a> = (Vec<&'a str>, Formula);

/// The formulas that look at `column` first.
fn by_column(table: &Table, column: usize, axes: &[String]) -> Vec<Formula> {
    let mut parts = BTreeMap::<&str, Table>::new();
    for (row, &value) in table {
        let mut rest = row.clone();
        let word = std::mem::take(&mut rest[column]);
        parts.entry(word).or_default().insert(rest, value);
    }
    let mut all = vec![branches(&parts, axes)];
    if let Some((pattern, words)) = commonest_pattern(table, column) {
        parts.retain(|word, _| !words.contains(word));
        let formula = Formula {
            code: pattern.code(axes),
            reads: [column].into(),
            is_conditional: false,
        };
        all.push([branches(&parts, axes), vec![(words, formula)]].concat());
    }
    let mut formulas = Vec::new();
    for mut branches in all {
        // The last is for any other word, and so for one that is added later.
        branches.sort_by_key(|(words, formula)| (words.len(), formula.code == "None"));
        let mut codes = vec![(chain(&branches, &axes[column]), branches.len() > 1)];
        // A table reads well only if it has several plain values.
        if branches.len() > 2
            && branches
                .iter()
                .rev()
                .skip(1)
                .all(|(_, formula)| formula.reads.is_empty())
        {
            codes.push((lookup(&branches, &axes[column]), false));
        }
        let reads = branches.iter().flat_map(|(_, formula)| &formula.reads);
        let reads = BTreeSet::from_iter(reads.copied().chain([column]));
        formulas.extend(codes.into_iter().map(|(code, is_conditional)| Formula {
            code,
            reads: reads.clone(),
            is_conditional,
        }));
    }
    formulas
}

/// Words share a branch if they never disagree.
fn branches<'a>(parts: &BTreeMap<&'a str, Table<'a>>, axes: &[String]) -> Vec<Branch<'a>> {
    let mut parts = Vec::from_iter(parts);
    parts.sort_by_key(|(_, part)| std::cmp::Reverse(part.len()));
    let mut groups = Vec::<(Vec<&str>, Table)>::new();
    for (word, part) in parts {
        let agrees = |known: &Table| {
            part.iter()
                .all(|(row, value)| known.get(row).is_none_or(|other| other == value))
        };
        match groups.iter_mut().find(|(_, known)| agrees(known)) {
            Some((words, known)) => {
                words.push(word);
                known.extend(part.clone());
            }
            None => groups.push((vec![word], part.clone())),
        }
    }
    groups
        .into_iter()
        .map(|(words, table)| (words, of(&table, axes)))
        .collect()
}

/// The pattern that gives every value of the most words, if there are several, with those words.
fn commonest_pattern<'a>(table: &Table<'a>, column: usize) -> Option<(Pattern<'a>, Vec<&'a str>)> {
    let mut values = BTreeMap::<&str, BTreeSet<Option<&str>>>::new();
    for (row, &value) in table {
        values.entry(row[column]).or_default().insert(value);
    }
    let mut followers = BTreeMap::<Pattern, Vec<&str>>::new();
    for (word, values) in values {
        if let [Some(value)] = Vec::from_iter(values)[..] {
            for pattern in Pattern::within(value, column, word) {
                followers.entry(pattern).or_default().push(word);
            }
        }
    }
    followers
        .into_iter()
        .filter(|(_, words)| words.len() > 1)
        .max_by_key(|(pattern, words)| (words.len(), !pattern.is_upper))
}

/// `a if x == "p" else b if x in ("q", "r") else c`
fn chain(branches: &[Branch], axis: &str) -> String {
    let mut code = String::new();
    for (words, formula) in &branches[..branches.len() - 1] {
        let test = match Vec::from_iter(
            BTreeSet::from_iter(words)
                .into_iter()
                .map(|word| quoted(word)),
        )
        .as_slice()
        {
            [word] => format!("== {word}"),
            words => format!("in ({})", words.join(", ")),
        };
        code += &match formula.is_conditional {
            true => format!("({}) if {axis} {test} else ", formula.code),
            false => format!("{} if {axis} {test} else ", formula.code),
        };
    }
    code + &branches[branches.len() - 1].1.code
}

/// `{"p": a, "q": b, "r": b}.get(x, c)`
fn lookup(branches: &[Branch], axis: &str) -> String {
    let (listed, other) = branches.split_at(branches.len() - 1);
    let pairs = listed.iter().flat_map(|(words, formula)| {
        words
            .iter()
            .map(|word| format!("{}: {}", quoted(word), formula.code))
    });
    let pairs = Vec::from_iter(BTreeSet::from_iter(pairs)).join(", ");
    match other[0].1.code.as_str() {
        "None" => format!("{{{pairs}}}.get({axis})"),
        other => format!("{{{pairs}}}.get({axis}, {other})"),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn code(rows: &[([&str; 2], Option<&str>)]) -> String {
        let table = rows
            .iter()
            .map(|(row, value)| (row.to_vec(), *value))
            .collect();
        of(&table, &["x".into(), "y".into()]).code
    }

    #[test]
    fn a_formula_names_only_the_columns_that_it_needs() {
        assert_eq!(
            code(&[(["a", "p"], Some("010")), (["b", "q"], Some("010"))]),
            r#""010""#
        );
        let rows = [
            (["a", "p"], Some("1")),
            (["a", "q"], None),
            (["b", "p"], Some("1")),
            (["b", "r"], None),
        ];
        assert_eq!(code(&rows), r#"1 if y == "p" else None"#);
    }

    #[test]
    fn a_value_that_spells_its_word_is_made_from_it() {
        let rows = [
            (["abs", ""], Some("OP_ABS")),
            (["neg", ""], Some("OP_NEG")),
            (["id", ""], None),
        ];
        assert_eq!(code(&rows), r#"None if x == "id" else "OP_" + x.upper()"#);
    }
}
