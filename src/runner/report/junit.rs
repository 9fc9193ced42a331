//! The report that `--junit` writes: one test case for each variant.

use super::{Report, Status};
use crate::diagnostic::printable;

fn escaped(text: &str) -> String {
    let lines: Vec<String> = text.lines().map(printable).collect();
    let text = lines.join("\n").replace(['\u{fffe}', '\u{ffff}'], "\u{fffd}");
    text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;").replace('"', "&quot;")
}

pub fn report(report: &Report) -> String {
    let totals = format!(
        r#"tests="{}" failures="{}" errors="0" skipped="{}" time="{:.3}""#,
        report.results.len(),
        report.count(Status::Failed),
        report.count(Status::Skipped) + report.count(Status::ExpectedFailure),
        report.time.wall,
    );
    let mut xml = format!("<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites {totals}>\n");
    xml += &format!("  <testsuite name=\"{}\" {totals}>\n", escaped(report.device.name()));
    for record in &report.results {
        let (reason, headline) =
            (escaped(&record.reason), escaped(record.reason.lines().next().unwrap_or_default()));
        let mut out = escaped(&super::printouts::text(record));
        let mut inside = match record.status {
            Status::Passed => {
                out = format!("{reason}\n{out}").trim_matches('\n').to_owned();
                String::new()
            }
            Status::Failed => {
                let repeat = escaped(record.repeat.as_deref().unwrap_or_default());
                format!("<failure message=\"{headline}\">{reason}\nrepeat: {repeat}</failure>")
            }
            Status::Skipped => format!("<skipped message=\"{headline}\"/>"),
            Status::ExpectedFailure => format!("<skipped message=\"expected failure: {headline}\"/>"),
        };
        inside.extend((!out.is_empty()).then(|| format!("<system-out>{out}</system-out>")));
        let (class, name) =
            (escaped(record.folder.as_deref().unwrap_or("spvkiln")), escaped(&record.variant));
        xml += &format!(
            "    <testcase classname=\"{class}\" name=\"{name}\" time=\"{:.3}\">{inside}</testcase>\n",
            record.seconds
        );
    }
    xml + "  </testsuite>\n</testsuites>\n"
}
