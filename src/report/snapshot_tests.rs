//! One run with every kind of result, in each form of report.

use insta::assert_snapshot;

use super::*;
use crate::devices::simulator::hazard::Hazard;
use crate::dispatch::device::{Device, DeviceKind};
use crate::dispatch::printf::Printed;
use crate::manifest::profile::Profile;
use crate::manifest::target::Version;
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
    }
}

fn results() -> Vec<Record> {
    let record = |variant: &str, status, reason: &str| Record {
        variant: variant.into(),
        status,
        reason: reason.into(),
        seconds: 0.25,
        ..Record::default()
    };
    let printed = Printed {
        text: "a < b\n".into(),
        asked_bytes: 16,
        lost_bytes: 4,
    };
    vec![
        Record {
            reached: [Step::Created, Step::Ran, Step::Wrote, Step::Compared].into(),
            comparison: Some(Comparison {
                verdict: Verdict::Equal,
                fills: 3,
                left_out: vec![Gap::Hazardous(Hazard::LongLoop)],
            }),
            printed: vec![Printout {
                entry: "main".into(),
                run: "fill 1".into(),
                printed,
            }],
            findings: vec![race()],
            ..record("add_half", Status::Passed, "")
        },
        Record {
            reached: [Step::Created, Step::Ran, Step::Checked].into(),
            cases: vec![CaseResult {
                name: "doubles".into(),
                status: Status::Failed,
                reason: "1 value differs".into(),
            }],
            repeat: Some("spvkiln test out --filter 'scale&\"'".into()),
            ..record(
                "scale&\"",
                Status::Failed,
                "1 of 4 values of y differ\ny[2]: expected 4.0, got \x1b5.0",
            )
        },
        record("wide", Status::Skipped, "needs shaderFloat64"),
        record("wider", Status::Skipped, "needs shaderFloat64"),
        record(
            "known",
            Status::ExpectedFailure,
            "a driver's fault\nthe driver crashed",
        ),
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
        device: &device,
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
        panic!("there are five results")
    };
    assert_snapshot!(
        "terminal",
        printouts::text(passed) + &summary::failure(failed) + &summary::totals(&report)
    );
}
