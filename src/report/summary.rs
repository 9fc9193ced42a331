//! What the terminal shows: each failure as it happens, and counts that add up at the end.

use std::collections::BTreeMap;

use super::{Report, causes};
use crate::judge::compare::Likeness;
use crate::judge::finding::Severity;
use crate::judge::record::{Record, Status, Step};
use crate::support::diagnostic::{counted, printable};

/// Of one variant. The reports in files have all of them.
const MOST_FAILURES: usize = 5;

pub fn failure(record: &Record) -> String {
    let verdict = &record.verdict;
    let failures = verdict.failures.iter().map(|failure| &failure.reason);
    let others = Vec::from_iter(failures.filter(|reason| **reason != verdict.reason));
    let shown = [&verdict.reason]
        .into_iter()
        .chain(others.iter().copied())
        .take(MOST_FAILURES);
    let mut lines = Vec::from_iter(shown.flat_map(|reason| reason.lines()).map(printable));
    let left = (others.len() + 1).saturating_sub(MOST_FAILURES);
    lines.extend(
        (left > 0).then(|| format!("and {}, which --html shows", counted(left, "more failure"))),
    );
    lines.extend(
        record
            .repeat
            .iter()
            .map(|command| printable(&format!("repeat: {command}"))),
    );
    format!(
        "FAILED {}: {}\n",
        printable(&record.variant),
        lines.join("\n    ")
    )
}

/// Unless a case gives it, the length of a buffer is a guess, so an overrun of that buffer is not found.
pub fn cases(report: &Report, caseless: &[&str]) -> String {
    let variants = report.results.len();
    let mut text = format!(
        "cases cover {} of {}",
        variants - caseless.len(),
        counted(variants, "variant")
    );
    if let Some(first) = caseless.first() {
        let names = printable(&causes::and_more(first, caseless.len()));
        text += &format!(", and no overrun of a buffer can be found in {names}");
    }
    let records = report.results.iter();
    let lacking =
        Vec::from_iter(records.filter_map(|it| Some((it.unsized_buffer.as_ref()?, &it.variant))));
    if let Some((buffer, variant)) = lacking.first() {
        let names = printable(&causes::and_more(
            &format!("`{buffer}` in {variant}"),
            lacking.len(),
        ));
        text += &format!("\nno case gives the length of {names}, so no overrun can be found there");
    }
    text + "\n"
}

pub fn totals(report: &Report) -> String {
    let mut remarks: BTreeMap<(&str, &str), Vec<&str>> = BTreeMap::new();
    for record in report
        .results
        .iter()
        .filter(|record| !record.verdict.reason.is_empty())
    {
        let title = match record.verdict.status {
            Status::Failed => continue,
            Status::Skipped => "skipped",
            Status::Unchecked if record.verdict.fails() => "unchecked",
            Status::Unchecked => "unchecked, and accepted",
            Status::ExpectedFailure => "expected failure",
            Status::Passed => "note",
        };
        remarks
            .entry((
                title,
                record.verdict.reason.lines().next().unwrap_or_default(),
            ))
            .or_default()
            .push(&record.variant);
    }
    let mut text = String::new();
    for ((title, reason), variants) in remarks {
        let names = causes::and_more(variants[0], variants.len());
        text += &(printable(&format!("{title}: {names}: {reason}")) + "\n");
    }
    let count = |holds: &dyn Fn(&Record) -> bool| {
        report.results.iter().filter(|record| holds(record)).count()
    };
    let [created, ran, wrote, compared, checked] = [
        Step::Created,
        Step::Ran,
        Step::Wrote,
        Step::Compared,
        Step::Checked,
    ]
    .map(|step| count(&|record| record.reached.contains(&step)));
    text += &format!(
        "{created} created, {ran} ran, {wrote} wrote output, {compared} compared, {checked} checked by a case\n"
    );
    if report.reference.is_some() {
        use Likeness::*;
        let [equal, close, different, same, unmade] =
            [Equal, WithinTolerance, Different, SameModule, NotMade].map(|verdict| {
                count(&|record| {
                    record
                        .comparison
                        .as_ref()
                        .is_some_and(|made| made.verdict == verdict)
                })
            });
        text += &format!(
            "comparison: {equal} equal, {close} within tolerance, {different} different, {same} the same module, {unmade} not compared\n"
        );
    }
    if let Some((reached, all @ 1..)) = report.lines {
        text += &format!(
            "reached {reached} of {all} lines ({}%)\n",
            100 * reached / all
        );
    }
    let (accepted, open): (Vec<_>, Vec<_>) = causes::of(report)
        .into_iter()
        .partition(|cause| cause.finding.is_accepted());
    if accepted.len() + open.len() > 0 {
        let errors = open
            .iter()
            .filter(|cause| cause.finding.severity == Severity::Error)
            .count();
        let more = if accepted.is_empty() {
            String::new()
        } else {
            format!(", beside {}", counted(accepted.len(), "accepted finding"))
        };
        text += &format!(
            "found {} and {}{more}\n",
            counted(errors, "error"),
            counted(open.len() - errors, "warning")
        );
    }
    let unchecked = Some(report.count(Status::Unchecked))
        .filter(|&count| count > 0)
        .map(|count| format!(", {count} unchecked"));
    text + &format!(
        "tested {} in {:.1} s: {} passed, {} failed, {} skipped, {}{}\n",
        counted(report.results.len(), "variant"),
        report.time.wall,
        report.count(Status::Passed),
        report.count(Status::Failed),
        report.count(Status::Skipped),
        counted(report.count(Status::ExpectedFailure), "expected failure"),
        unchecked.unwrap_or_default(),
    )
}
