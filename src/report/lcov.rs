//! The report that `--coverage` writes.

use crate::judge::coverage::Coverage;

/// A line's count is the number of variants that reached it.
pub fn report(coverage: &Coverage) -> String {
    let mut text = String::new();
    for (path, lines) in coverage.counts() {
        text += &format!("SF:{path}\n");
        text.extend(
            lines
                .iter()
                .map(|(line, count)| format!("DA:{line},{count}\n")),
        );
        let reached = lines.iter().filter(|(_, count)| *count > 0).count();
        text += &format!("LF:{}\nLH:{reached}\nend_of_record\n", lines.len());
    }
    text
}
