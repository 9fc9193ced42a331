//! The report that `--sarif` writes, in SARIF 2.1.0: one result for each cause.

use std::collections::BTreeMap;

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::{Value, json};

use super::Report;
use super::causes::{self, CommonCause};
use crate::judge::finding::{Acceptance, Accepted};
use crate::judge::record::Record;
use crate::scenarios::finding_kind::FindingKind;
use crate::support::diagnostic::Location;
use crate::support::digest::Digest;

const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC
    .remove(b'/')
    .remove(b'.')
    .remove(b'-')
    .remove(b'_');

pub fn report(report: &Report) -> String {
    let rule = |kind: &FindingKind| {
        let meaning = kind.meaning();
        json!({"id": kind, "shortDescription": {"text": meaning}, "fullDescription": {"text": format!("{meaning}.")}, "help": {"text": kind.remedy()}})
    };
    let driver = json!({
        "name": "spvkiln",
        "version": env!("CARGO_PKG_VERSION"),
        "rules": Vec::from_iter(FindingKind::ALL.iter().map(rule)),
    });
    let mut results = Vec::from_iter(causes::of(report).iter().map(of_cause));
    let mut unchecked = BTreeMap::<_, Vec<&Record>>::new();
    for record in &report.results {
        if let Some(accepted) = record.verdict.accepted {
            unchecked
                .entry((&record.file, &record.verdict.reason, accepted))
                .or_default()
                .push(record);
        }
    }
    results.extend(unchecked.values().map(|records| of_unchecked(records)));
    number_fingerprints(&mut results);
    let errors = Vec::from_iter(
        report
            .own_error()
            .map(|error| json!({"level": "error", "message": {"text": error}})),
    );
    let invocation =
        json!({"executionSuccessful": errors.is_empty(), "toolExecutionNotifications": errors});
    let run = json!({"tool": {"driver": driver}, "invocations": [invocation], "columnKind": "unicodeCodePoints", "results": results});
    format!("{:#}\n", json!({"version": "2.1.0", "runs": [run]}))
}

const FINGERPRINT: &str = "spvkiln/v1";

/// Lines with the same code are told apart by their order.
fn number_fingerprints(results: &mut [Value]) {
    let mut counts = BTreeMap::<String, usize>::new();
    for fingerprint in results
        .iter_mut()
        .map(|result| &mut result["partialFingerprints"][FINGERPRINT])
    {
        let digest = fingerprint.as_str().unwrap_or_default().to_owned();
        let count = counts.entry(digest.clone()).or_default();
        *count += 1;
        *fingerprint = format!("{digest}:{count}").into();
    }
}

fn result(
    kind: FindingKind,
    records: &[&Record],
    accepted: Accepted,
    fingerprint: Digest,
) -> Value {
    let suppression = |how: Acceptance| {
        let kind = if how == Acceptance::Comment {
            "inSource"
        } else {
            "external"
        };
        json!({"kind": kind, "status": "accepted", "justification": format!("accepted by a {how}")})
    };
    json!({
        "ruleId": kind,
        "partialFingerprints": {FINGERPRINT: fingerprint.to_string()[..16]},
        "suppressions": Vec::from_iter(accepted.0.map(suppression)),
        "properties": {"variants": Vec::from_iter(records.iter().map(|record| &record.variant)), "repeat": records[0].repeat},
    })
}

fn of_cause(cause: &CommonCause) -> Value {
    let finding = cause.finding;
    let mut result = result(
        finding.kind,
        &cause.records,
        finding.accepted,
        Digest::of_value(&finding.fingerprint),
    );
    let needs = String::from_iter(finding.notes().map(|note| format!("; {note}")));
    result["level"] = json!(finding.severity);
    result["message"] = json!({"text": format!("{} ({}){needs}", finding.message, finding.inputs)});
    result["locations"] = json!([location(&finding.place.0)]);
    let partners = cause
        .by_partner()
        .into_iter()
        .filter_map(|(partner, _)| partner);
    result["relatedLocations"] = partners.map(location).collect();
    result
}

/// The variants of one template that are unchecked for one reason.
fn of_unchecked(records: &[&Record]) -> Value {
    let Record { file, verdict, .. } = records[0];
    let name = file.rsplit(['/', '\\']).next();
    let mut result = result(
        FindingKind::Unchecked,
        records,
        verdict.accepted.unwrap_or_default(),
        Digest::of_value(&(name, verdict.cause)),
    );
    result["level"] = "error".into();
    result["message"] = json!({"text": format!("not checked: {}", verdict.reason)});
    result["locations"] = json!([location(&Location::file(file))]);
    result
}

fn location(place: &Location) -> Value {
    let path = &crate::support::repository::from_root(&place.path);
    let scheme = if path.starts_with('/') { "file://" } else { "" };

    let mut physical = json!({"artifactLocation": {"uri": format!("{scheme}{}", utf8_percent_encode(path, ESCAPED))}});
    if place.line > 0 {
        // With no word to point at, it is the whole line but for its indentation.
        let length = |text: &str| text.chars().count() as u32;
        let (start, width) = match place.column {
            0 => (
                length(&place.text) - length(place.text.trim_start()) + 1,
                length(place.text.trim()),
            ),
            column => (column, place.width),
        };
        physical["region"] =
            json!({"startLine": place.line, "startColumn": start, "endColumn": start + width});
    }
    json!({"physicalLocation": physical, "message": {"text": place.label}})
}
