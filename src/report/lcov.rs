//! The report that `--coverage` writes.

use crate::judge::coverage::Coverage;

/// A line's count is the number of variants that reached it.
pub fn report(coverage: &Coverage) -> String {
    let mut text = String::new();
    for (path, lines) in &coverage.files {
        text += &format!("SF:{path}\n");
        text.extend(
            lines
                .iter()
                .map(|(line, variants)| format!("DA:{line},{}\n", variants.len())),
        );
        let reached = lines
            .values()
            .filter(|variants| !variants.is_empty())
            .count();
        text += &format!("LF:{}\nLH:{reached}\nend_of_record\n", lines.len());
    }
    text
}
