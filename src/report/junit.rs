//! The report that `--junit` writes: one test case for each variant.

use std::time::Duration;

use quick_junit::{NonSuccessKind, TestCase, TestCaseStatus, TestSuite};

use super::{Record, Report, Status, printouts};
use crate::support::diagnostic::printable;

pub fn report(report: &Report) -> String {
    let time = Duration::from_secs_f64(report.time.wall);
    let mut suite = TestSuite::new(legal(report.device.name()));
    suite
        .set_time(time)
        .add_test_cases(report.results.iter().map(test_case));
    let mut junit = quick_junit::Report::unnamed();
    junit.set_time(time).add_test_suite(suite);
    junit.to_string().expect("writing to memory does not fail")
}

fn test_case(record: &Record) -> TestCase {
    let headline = record.reason.lines().next().unwrap_or_default();
    let mut output = printouts::text(record);
    for finding in &record.findings {
        output += &format!("{} ({})\n", finding.headline(), finding.inputs);
    }
    let mut status = TestCaseStatus::skipped();
    match record.status {
        Status::Passed => {
            status = TestCaseStatus::success();
            output = format!("{}\n{output}", record.reason)
                .trim_matches('\n')
                .to_owned();
        }
        Status::Failed => {
            let repeat = record.repeat.as_deref().unwrap_or_default();
            status = TestCaseStatus::non_success(NonSuccessKind::Failure);
            status
                .set_message(legal(headline))
                .set_description(legal(&format!("{}\nrepeat: {repeat}", record.reason)));
        }
        Status::Skipped => _ = status.set_message(legal(headline)),
        Status::ExpectedFailure => {
            _ = status.set_message(legal(&format!("expected failure: {headline}")))
        }
    }
    let mut case = TestCase::new(legal(&record.variant), status);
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
