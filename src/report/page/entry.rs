//! What a page says of one variant.

use std::collections::BTreeMap;

use serde::Serialize;
use serde_json::{Value, json};

use crate::judge::finding::Finding;
use crate::judge::record::{Record, Status};
use crate::judge::thumbnail::Thumbnail;
use crate::manifest::Variant;

#[derive(Serialize)]
pub struct Entry<'a> {
    name: &'a str,
    template: &'a str,
    parameters: &'a BTreeMap<String, Value>,
    /// None where nothing was tried.
    status: Option<Status>,
    notes: Vec<String>,
    pub measures: Vec<Measure>,
    findings: Vec<Value>,
    images: &'a [Thumbnail],
    repeat: Option<&'a str>,
}

/// One bar of a chart.
#[derive(Serialize)]
pub struct Measure {
    /// The chart.
    pub name: &'static str,
    /// The shape or the pipeline, where a variant has several.
    pub part: String,
    pub value: f64,
    /// That of the other build.
    pub other: Option<f64>,
}

impl<'a> Entry<'a> {
    /// `other` is its namesake in the build that it is compared with.
    pub fn new(variant: &'a Variant, other: Option<&Variant>) -> Self {
        let size = Measure {
            name: "size",
            part: String::new(),
            value: variant.size as f64,
            other: other.map(|other| other.size as f64),
        };
        Self {
            name: &variant.name,
            template: &variant.template,
            parameters: &variant.parameters,
            status: None,
            notes: Vec::new(),
            measures: vec![size],
            findings: Vec::new(),
            images: &[],
            repeat: None,
        }
    }

    /// A failure outweighs a pass, and a pass a skip. `part` says what the result is of.
    pub fn add_result(&mut self, status: Status, part: &str, reason: &str) {
        let weight = |status| {
            [
                Status::Skipped,
                Status::Passed,
                Status::ExpectedFailure,
                Status::Unchecked,
                Status::Failed,
            ]
            .iter()
            .position(|&one| Some(one) == status)
        };
        self.status = std::cmp::max_by_key(self.status, Some(status), |&status| weight(status));
        match (part, reason) {
            (_, "") => {}
            ("", _) => self.notes.push(reason.to_owned()),
            _ => self.notes.push(format!("{part}: {reason}")),
        }
    }

    pub fn with_record(mut self, record: &'a Record) -> Self {
        self.add_result(
            record.verdict.status,
            "",
            if record.verdict.has_failed_for_findings() {
                ""
            } else {
                &record.verdict.reason
            },
        );
        let with_line = |finding: &Finding| {
            let mut shown = json!(finding);
            shown["text"] = finding.place.0.text.as_str().into();
            shown
        };
        Self {
            findings: record.verdict.findings.iter().map(with_line).collect(),
            images: &record.images,
            repeat: record.repeat.as_deref(),
            ..self
        }
    }
}
