//! Lines up columns of text.

use tabled::builder::Builder;
use tabled::settings::{Alignment, Padding, Style};

use super::diagnostic::printable;

/// Cells that are numbers go to the right. Each line starts with `indent`.
pub fn table(indent: &str, rows: &[Vec<String>]) -> String {
    let mut table = Builder::from_iter(
        rows.iter()
            .map(|row| row.iter().map(|cell| printable(cell))),
    )
    .build();
    table.with(Style::empty()).with(Padding::new(0, 2, 0, 0));
    for (row, cells) in rows.iter().enumerate() {
        for (column, _) in cells
            .iter()
            .enumerate()
            .filter(|(_, cell)| cell.parse::<u64>().is_ok())
        {
            table.modify((row, column), Alignment::right());
        }
    }
    table
        .to_string()
        .lines()
        .map(|line| format!("{indent}{}\n", line.trim_end()))
        .collect()
}
