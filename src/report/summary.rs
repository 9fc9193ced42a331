//! What the terminal shows: each failure as it happens, and counts that add up at the end.

use std::collections::BTreeMap;

use super::{Record, Report, Severity, Status, Step, Verdict, causes};
use crate::support::diagnostic::{counted, printable};

pub fn failure(record: &Record) -> String {
    let repeat = record
        .repeat
        .iter()
        .map(|command| format!("repeat: {command}"));
    let lines: Vec<String> = record
        .reason
        .lines()
        .map(str::to_owned)
        .chain(repeat)
        .map(|line| printable(&line))
        .collect();
    format!(
        "FAILED {}: {}\n",
        printable(&record.variant),
        lines.join("\n    ")
    )
}

pub fn totals(report: &Report) -> String {
    let mut remarks: BTreeMap<(&str, &str), Vec<&str>> = BTreeMap::new();
    for record in report
        .results
        .iter()
        .filter(|record| !record.reason.is_empty())
    {
        let title = match record.status {
            Status::Failed => continue,
            Status::Skipped => "skipped",
            Status::ExpectedFailure => "expected failure",
            Status::Passed => "note",
        };
        remarks
            .entry((title, record.reason.lines().next().unwrap_or_default()))
            .or_default()
            .push(&record.variant);
    }
    let mut text = String::new();
    for ((title, reason), variants) in remarks {
        let more = if variants.len() > 1 {
            format!(" and {} more", variants.len() - 1)
        } else {
            String::new()
        };
        text += &(printable(&format!("{title}: {}{more}: {reason}", variants[0])) + "\n");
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
        use Verdict::*;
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
    let causes = causes::of(report);
    if !causes.is_empty() {
        let errors = causes
            .iter()
            .filter(|cause| cause.finding.severity == Severity::Error)
            .count();
        text += &format!(
            "found {} and {}\n",
            counted(errors, "error"),
            counted(causes.len() - errors, "warning")
        );
    }
    text + &format!(
        "tested {} in {:.1} s: {} passed, {} failed, {} skipped, {}\n",
        counted(report.results.len(), "variant"),
        report.time.wall,
        report.count(Status::Passed),
        report.count(Status::Failed),
        report.count(Status::Skipped),
        counted(report.count(Status::ExpectedFailure), "expected failure"),
    )
}
