//! A fault that was found in a variant.

use serde::{Deserialize, Serialize};

use crate::scenarios::finding_kind::FindingKind;
use crate::support::diagnostic::Location;
use crate::support::spelling::spelt;

spelt! {
    Severity { Warning = "warning", Error = "error" }
}

spelt! {
    /// How the user has accepted something.
    Acceptance { Comment = "comment", Case = "case", Flag = "flag", Baseline = "baseline" }
}

#[derive(Clone, Debug, Serialize)]
pub struct Finding {
    pub kind: FindingKind,
    pub severity: Severity,
    /// With line 0 where the line is not known.
    #[serde(flatten)]
    pub place: Place,
    pub message: String,
    /// The other access of a race, or where a value comes to matter.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub related: Option<Place>,
    /// What the variant was run with.
    pub inputs: String,
    /// The guesses among those inputs that the fault depends on.
    pub needs: Vec<String>,
    /// The values of one uniform for which it happens.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub condition: Option<String>,
    /// On which devices it bites, and how to mend it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub advice: Option<&'static str>,
    #[serde(flatten)]
    pub accepted: Accepted,
    #[serde(skip)]
    pub fingerprint: Fingerprint,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Accepted(pub Option<Acceptance>);

impl Serialize for Accepted {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self.0 {
            Some(how) => serde_json::json!({"accepted": true, "accepted_by": how}),
            None => serde_json::json!({"accepted": false}),
        }
        .serialize(serializer)
    }
}

/// What stays the same about a finding when lines move, and by every entrance.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Fingerprint {
    /// The file's name, without its folder.
    pub file: String,
    pub kind: FindingKind,
    /// The line, without comments and with single spaces; with no line, the message without its numbers.
    pub code: String,
    /// The same for the other access of a race.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub other: Option<String>,
}

#[derive(Clone, Debug)]
pub struct Place(pub Location);

impl Serialize for Place {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let Location {
            path, line, label, ..
        } = &self.0;
        serde_json::json!({"file": path, "line": line, "label": label}).serialize(serializer)
    }
}

/// A fault that the judge does not report, and why.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct SetAside {
    pub kind: FindingKind,
    pub file: String,
    pub line: u32,
    pub message: String,
    pub reason: &'static str,
}

impl Finding {
    pub fn is_accepted(&self) -> bool {
        self.accepted.0.is_some()
    }

    /// Findings with one key have one cause. Without a line, only the same words show that.
    pub fn key(&self) -> (&str, u32, FindingKind, &str) {
        let Location { path, line, .. } = &self.place.0;
        (
            path,
            *line,
            self.kind,
            if *line == 0 {
                &self.fingerprint.code
            } else {
                ""
            },
        )
    }

    /// As one line.
    pub fn headline(&self) -> String {
        format!(
            "{}: {}[{}]: {}",
            self.place.0, self.severity, self.kind, self.message
        )
    }

    /// Its condition, the guesses that it needs, and its advice.
    pub fn notes(&self) -> impl Iterator<Item = String> {
        let condition = self
            .condition
            .as_ref()
            .map(|condition| format!("it happens {condition}"));
        let needs = (!self.needs.is_empty())
            .then(|| format!("it depends on what was guessed: {}", self.needs.join("; ")));
        [condition, needs, self.advice.map(str::to_owned)]
            .into_iter()
            .flatten()
    }
}

/// Adds a finding, unless its cause is there already, accepted alike and at least as grave.
pub fn add_finding(findings: &mut Vec<Finding>, new: Finding) {
    match findings
        .iter_mut()
        .find(|known| known.key() == new.key() && known.is_accepted() == new.is_accepted())
    {
        Some(known) if known.severity < new.severity => *known = new,
        Some(_) => {}
        None => findings.push(new),
    }
}
