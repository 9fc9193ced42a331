//! One run with every kind of result, in each form of report.

use insta::assert_snapshot;

use super::results::Time;
use super::*;
use crate::devices::simulator::hazard::Hazard;
use crate::dispatch::device::{Device, DeviceKind};
use crate::dispatch::printf::Printed;
use crate::judge::compare::{Comparison, Likeness, Omission};
use crate::judge::finding::{Acceptance, Accepted, Finding, Fingerprint, Place, Severity};
use crate::judge::record::{Blame, CaseResult, Printout, Record, Status, Step, Verdict};
use crate::manifest::profile::Profile;
use crate::manifest::target::Version;
use crate::scenarios::finding_kind::FindingKind;
use crate::scenarios::stop::Gap;
use crate::support::diagnostic::Location;

fn race() -> Finding {
    let place = |line, label: &str| {
        Place(
            Location {
                line,
                ..Location::file("my shaders/add.glsl")
            }
            .labelled(label.to_owned()),
        )
    };
    Finding {
        kind: FindingKind::Race,
        severity: Severity::Warning,
        place: place(10, "read by invocation (0, 0, 0)"),
        message: "`tile[3]` is read while another invocation writes it".into(),
        related: Some(place(9, "written by invocation (3, 0, 0)")),
        inputs: "n=4".into(),
        needs: vec!["n=4".into()],
        condition: None,
        advice: None,
        accepted: Accepted(None),
        fingerprint: Fingerprint {
            file: "add.glsl".into(),
            kind: FindingKind::Race,
            code: "y = tile[j];".into(),
            other: Some("tile[i] = x;".into()),
        },
    }
}

fn results() -> Vec<Record> {
    let verdict = |status, reason: &str| Verdict {
        status,
        reason: reason.into(),
        ..Verdict::default()
    };
    let record = |variant: &str, verdict| Record {
        variant: variant.into(),
        label: variant.into(),
        file: "my shaders/add.glsl".into(),
        verdict,
        seconds: 0.25,
        ..Record::default()
    };
    let printed = Printed {
        text: "a < b\n".into(),
        asked_bytes: 16,
        lost_bytes: 4,
    };
    let accepted = Finding {
        kind: FindingKind::OutOfRange,
        related: None,
        accepted: Accepted(Some(Acceptance::Baseline)),
        ..race()
    };
    let cases = vec![CaseResult {
        name: "doubles".into(),
        status: Status::Failed,
        reason: "1 value differs".into(),
    }];
    let failed = verdict(
        Status::Failed,
        "1 of 4 values of y differ\ny[2]: expected 4.0, got \x1b5.0",
    );
    let unchecked = |how| Verdict {
        cause: Some(Gap::WroteNothing),
        accepted: Some(Accepted(how)),
        ..verdict(Status::Unchecked, "wrote nothing")
    };
    vec![
        Record {
            reached: [Step::Created, Step::Ran, Step::Wrote, Step::Compared].into(),
            comparison: Some(Comparison {
                verdict: Likeness::Equal,
                agreed: 3,
                excused: 1,
                left_out: vec![
                    Omission::Hazardous(Hazard::LongLoop),
                    Omission::Excused(Hazard::Race),
                ],
            }),
            printed: vec![Printout {
                entry: "main".into(),
                run: "n=1".into(),
                printed,
            }],
            ..record(
                "add_half",
                Verdict {
                    findings: vec![race(), accepted],
                    ..verdict(Status::Passed, "")
                },
            )
        },
        Record {
            reached: [Step::Created, Step::Ran, Step::Checked].into(),
            repeat: Some("spvkiln test out --filter 'scale&\"'".into()),
            ..record(
                "scale&\"",
                Verdict {
                    cases,
                    blame: Some(Blame::Run),
                    ..failed
                },
            )
        },
        record("wide", verdict(Status::Skipped, "needs shaderFloat64")),
        record("wider", verdict(Status::Skipped, "needs shaderFloat64")),
        record(
            "known",
            verdict(
                Status::ExpectedFailure,
                "a driver's fault\nthe driver crashed",
            ),
        ),
        record("silent", unchecked(None)),
        record("quiet", unchecked(Some(Acceptance::Flag))),
    ]
}

#[test]
fn each_form_of_report_is_as_recorded() {
    let device = Device {
        host: None,
        kind: DeviceKind::Software,
        driver: "driver 1.0".into(),
        subgroup_size: 8,
        profile: Profile::baseline(Version(1, 3)),
        matrices: Vec::new(),
        formats: Default::default(),
    };
    let time = Time {
        wall: 1.5,
        driver: 1.0,
        runner: 0.25,
    };
    let report = Report {
        device: Some(&device),
        lines: Some((30, 40)),
        error: Some("1 variant failed, and 1 is unchecked".into()),
        reference: Some(&device),
        results: results(),
        time,
    };
    assert_snapshot!("json", json::report(&report));
    assert_snapshot!("junit", junit::report(&report));
    assert_snapshot!(
        "sarif",
        sarif::report(&report).replace(env!("CARGO_PKG_VERSION"), "[version]")
    );
    let [passed, failed, ..] = &report.results[..] else {
        panic!("there are more than two results")
    };
    assert_snapshot!(
        "terminal",
        printouts::text(passed) + &summary::failure(failed) + &summary::totals(&report)
    );
}
