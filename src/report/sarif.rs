//! The report that `--sarif` writes, in SARIF 2.1.0: one result for each cause.

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::{Value, json};

use super::causes::{self, CommonCause};
use super::finding::{FindingKind, Place};
use super::record::Report;

const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC
    .remove(b'/')
    .remove(b'.')
    .remove(b'-')
    .remove(b'_');

pub fn report(report: &Report) -> String {
    let rule =
        |kind: &FindingKind| json!({"id": kind, "shortDescription": {"text": kind.meaning()}});
    let driver = json!({
        "name": "spvkiln",
        "version": env!("CARGO_PKG_VERSION"),
        "rules": Vec::from_iter(FindingKind::ALL.iter().map(rule)),
    });
    let results = Vec::from_iter(causes::of(report).iter().map(result));
    let sarif =
        json!({"version": "2.1.0", "runs": [{"tool": {"driver": driver}, "results": results}]});
    format!("{sarif:#}\n")
}

fn result(cause: &CommonCause) -> Value {
    let finding = cause.finding;
    json!({
        "ruleId": finding.kind,
        "level": finding.severity,
        "message": {"text": format!("{} ({})", finding.message, finding.inputs)},
        "locations": [location(&finding.place)],
        "relatedLocations": Vec::from_iter(finding.related.iter().map(location)),
        "properties": {
            "variants": Vec::from_iter(cause.records.iter().map(|record| &record.variant)),
            "repeat": cause.records[0].repeat,
        },
    })
}

fn location(Place(place): &Place) -> Value {
    let scheme = if place.path.starts_with('/') {
        "file://"
    } else {
        ""
    };
    let uri = format!("{scheme}{}", utf8_percent_encode(&place.path, ESCAPED));
    let mut physical = json!({"artifactLocation": {"uri": uri}});
    if place.line > 0 {
        physical["region"] = json!({"startLine": place.line});
    }
    json!({"physicalLocation": physical, "message": {"text": place.label}})
}
