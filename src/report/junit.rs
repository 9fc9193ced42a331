//! The report that `--junit` writes: one test case for each variant.

use std::time::Duration;

use quick_junit::{NonSuccessKind, TestCase, TestCaseStatus, TestSuite};

use super::{Report, printouts};
use crate::judge::record::{Record, Status, Verdict};
use crate::support::diagnostic::printable;

pub fn report(report: &Report) -> String {
    let time = Duration::from_secs_f64(report.time.wall);
    let mut suite = TestSuite::new(legal(
        report.device.map_or("spvkiln", |device| device.name()),
    ));
    suite
        .set_time(time)
        .add_test_cases(report.results.iter().map(test_case));
    suite.add_test_cases(
        report
            .own_error()
            .map(|error| TestCase::new("the run", failure(error, error))),
    );
    let mut junit = quick_junit::Report::unnamed();
    junit.set_time(time).add_test_suite(suite);
    junit.to_string().expect("writing to memory does not fail")
}

fn failure(message: &str, description: &str) -> TestCaseStatus {
    let mut status = TestCaseStatus::non_success(NonSuccessKind::Failure);
    status
        .set_message(legal(message.lines().next().unwrap_or_default()))
        .set_description(legal(description));
    status
}

fn test_case(record: &Record) -> TestCase {
    let Verdict {
        status,
        reason,
        findings,
        ..
    } = &record.verdict;
    let headline = reason.lines().next().unwrap_or_default();
    let mut output = printouts::text(record);
    for finding in findings {
        let accepted = if finding.is_accepted() {
            "accepted: "
        } else {
            ""
        };
        output += &format!("{accepted}{} ({})\n", finding.headline(), finding.inputs);
    }
    let message = match status {
        Status::Unchecked => format!("unchecked: {headline}"),
        Status::ExpectedFailure => format!("expected failure: {headline}"),
        _ => headline.to_owned(),
    };
    let mut outcome = TestCaseStatus::skipped();
    if record.verdict.fails() {
        outcome = failure(
            &message,
            &format!(
                "{reason}\nrepeat: {}",
                record.repeat.as_deref().unwrap_or_default()
            ),
        );
    } else if *status == Status::Passed {
        outcome = TestCaseStatus::success();
        output = format!("{reason}\n{output}").trim_matches('\n').to_owned();
    } else {
        outcome.set_message(legal(&message));
    }
    let mut case = TestCase::new(legal(&record.variant), outcome);
    case.set_classname(legal(record.folder.as_deref().unwrap_or("spvkiln")))
        .set_time(Duration::from_secs_f64(record.seconds));
    if !output.is_empty() {
        case.set_system_out(legal(&output));
    }
    case
}

/// With the characters that XML cannot hold spelt out or replaced.
fn legal(text: &str) -> String {
    let lines: Vec<String> = text.lines().map(printable).collect();
    lines
        .join("\n")
        .replace(['\u{fffe}', '\u{ffff}'], "\u{fffd}")
}
