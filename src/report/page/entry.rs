//! What a page says of one variant.

use std::collections::{BTreeMap, BTreeSet};

use serde::Serialize;
use serde_json::{Value, json};

use crate::judge::finding::Finding;
use crate::judge::measure::timings::Against;
use crate::judge::record::{Record, Status, Step};
use crate::judge::thumbnail::Thumbnail;
use crate::manifest::Variant;

#[derive(Serialize)]
pub struct Entry<'a> {
    name: &'a str,
    template: &'a str,
    parameters: &'a BTreeMap<String, Value>,
    /// The names of its template and its headers.
    files: Vec<&'a str>,
    /// None where nothing was tried.
    status: Option<Status>,
    pub presence: Option<Presence>,
    notes: Vec<Note<'a>>,
    pub measures: Vec<Measure>,
    findings: Vec<Value>,
    run: Option<Run<'a>>,
}

/// For a variant that only one of two builds has.
#[derive(Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Presence {
    Added,
    Removed,
}

/// A failure or a remark, with the pictures that belong to it.
#[derive(Serialize)]
struct Note<'a> {
    text: String,
    images: &'a [Thumbnail],
}

/// What `check` or `test` did with a variant.
#[derive(Serialize)]
struct Run<'a> {
    fails: bool,
    /// Why it is unchecked.
    cause: Value,
    reached: &'a BTreeSet<Step>,
    cases: Vec<(&'a str, Status)>,
    earlier_stages: &'a [String],
    repeat: Option<&'a str>,
}

/// One bar of a chart.
#[derive(Clone, Default, Serialize)]
pub struct Measure {
    /// The chart.
    pub name: &'static str,
    /// The shape or the pipeline, where a variant has several.
    pub part: String,
    pub value: f64,
    /// That of the other build.
    pub other: Option<f64>,
    /// These two are for a time, which is not exact.
    pub spread: Option<f64>,
    pub against: Option<Against>,
}

impl<'a> Entry<'a> {
    pub fn new(variant: &'a Variant) -> Self {
        Self {
            name: &variant.name,
            template: &variant.template,
            parameters: &variant.parameters,
            files: Vec::from_iter(variant.sources.iter().map(|source| source.name.as_str())),
            status: None,
            presence: None,
            notes: Vec::new(),
            measures: Vec::new(),
            findings: Vec::new(),
            run: None,
        }
    }

    /// With its size, and that of its namesake in the build that it is compared with.
    pub fn sized(variant: &'a Variant, other: Option<&Variant>) -> Self {
        let size = Measure {
            name: "size",
            value: variant.size as f64,
            other: other.map(|other| other.size as f64),
            ..Measure::default()
        };
        Self {
            measures: vec![size],
            ..Self::new(variant)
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
        let text = match (part, reason) {
            (_, "") => return,
            ("", _) => reason.to_owned(),
            _ => format!("{part}: {reason}"),
        };
        self.notes.push(Note { text, images: &[] });
    }

    pub fn with_record(mut self, record: &'a Record) -> Self {
        let verdict = &record.verdict;
        let failures = verdict
            .failures
            .iter()
            .filter(|_| verdict.status == Status::Failed);
        self.notes.extend(failures.map(|failure| Note {
            text: failure.reason.clone(),
            images: &failure.images,
        }));
        let is_said = verdict.has_failed_for_findings() || !self.notes.is_empty();
        self.add_result(
            verdict.status,
            "",
            if is_said { "" } else { &verdict.reason },
        );
        let with_line = |finding: &Finding| {
            let mut shown = json!(finding);
            shown["text"] = finding.place.0.text.as_str().into();
            shown["notes"] = finding.notes().collect();
            shown["code"] = finding.key().3.into();
            shown
        };
        let run = Run {
            fails: verdict.fails(),
            cause: json!(verdict.cause),
            reached: &record.reached,
            cases: Vec::from_iter(
                verdict
                    .cases
                    .iter()
                    .map(|case| (case.name.as_str(), case.status)),
            ),
            earlier_stages: &record.earlier_stages,
            repeat: record.repeat.as_deref(),
        };
        Self {
            findings: verdict.findings.iter().map(with_line).collect(),
            run: Some(run),
            ..self
        }
    }
}
