//! What a variant printed, as reports show it.

use crate::judge::record::{Printout, Record};
use crate::support::diagnostic::{counted, printable};

/// For each run. The JSON report has all of them.
const MOST_LINES: usize = 200;

/// Empty if the variant printed nothing.
pub fn text(record: &Record) -> String {
    let mut lines = Vec::new();
    for Printout {
        entry,
        run,
        printed,
    } in &record.printed
    {
        lines.push(format!(
            "printed by {} (`{entry}`) in {run}:",
            record.variant
        ));
        lines.extend(
            printed
                .text
                .lines()
                .take(MOST_LINES)
                .map(|line| format!("    {line}")),
        );
        let more = printed.text.lines().skip(MOST_LINES).count();
        lines.extend(
            (more > 0).then(|| format!("  and {}, which --json gives", counted(more, "more line"))),
        );
        lines.extend(printed.loss().map(|loss| format!("  {loss}")));
    }
    lines.iter().map(|line| printable(line) + "\n").collect()
}
