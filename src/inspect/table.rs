//! Lines up columns of text.

use crate::diagnostic::printable;

/// Cells that are numbers go to the right. Each line starts with `indent`.
pub fn table(indent: &str, rows: &[Vec<String>]) -> String {
    let rows: Vec<Vec<String>> =
        rows.iter().map(|row| row.iter().map(|cell| printable(cell)).collect()).collect();
    let width_of = |column: usize| {
        rows.iter().filter_map(|row| row.get(column)).map(|cell| cell.chars().count()).max().unwrap_or(0)
    };
    let widths: Vec<usize> = (0..rows.iter().map(Vec::len).max().unwrap_or(0)).map(width_of).collect();
    let cell = |(text, &width): (&String, &usize)| {
        // A format's width ends at 65,535, and a name need not.
        let padding = " ".repeat(width - text.chars().count());
        if text.parse::<u64>().is_ok() { padding + text } else { text.clone() + &padding }
    };
    let line = |row: &Vec<String>| {
        format!("{indent}{}\n", row.iter().zip(&widths).map(cell).collect::<Vec<_>>().join("  ").trim_end())
    };
    rows.iter().map(line).collect()
}
