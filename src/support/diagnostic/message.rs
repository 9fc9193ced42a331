//! Errors, warnings and findings in the forms that editors and CI services read.

use serde::Serialize;
use serde_json::{Value, json};

use super::{Diagnostic, Entrance, Location};
use crate::support::digest::Digest;
use crate::support::repository::from_root;
use crate::support::spelling::spelt;

spelt! {
    /// What `--message-format` chooses.
    MessageFormat { Human = "human", Json = "json", Github = "github", Gitlab = "gitlab" }
}

#[derive(Serialize)]
pub struct Message {
    /// `error` or `warning`.
    severity: &'static str,
    /// The kind of a finding.
    kind: Option<String>,
    message: String,
    #[serde(flatten)]
    place: Option<Place>,
    related: Vec<Place>,
    notes: Vec<String>,
    variants: Vec<String>,
}

/// Lines and columns count from 1; 0 means unknown.
#[derive(Serialize)]
struct Place {
    file: String,
    line: u32,
    column: u32,
    /// The first column after it.
    end_column: u32,
    label: String,
}

impl Place {
    fn of(location: &Location) -> Self {
        Self {
            file: from_root(&location.path),
            line: location.line,
            column: location.column,
            end_column: if location.column > 0 {
                location.column + location.width.max(1)
            } else {
                0
            },
            label: location.label.clone(),
        }
    }
}

impl Message {
    pub fn new(
        diagnostic: &Diagnostic,
        kind: Option<&str>,
        is_error: bool,
        entrance: Entrance,
    ) -> Self {
        let mut places = diagnostic.locations.iter().map(Place::of);
        let hints = diagnostic.hints.iter().map(|hint| hint.words(entrance));
        Self {
            severity: if is_error { "error" } else { "warning" },
            kind: kind.map(str::to_owned),
            message: diagnostic.message.clone(),
            place: places.next(),
            related: places.collect(),
            notes: diagnostic.notes.iter().cloned().chain(hints).collect(),
            variants: diagnostic.variants.clone(),
        }
    }

    /// One object on one line.
    pub fn json(&self) -> String {
        serde_json::to_string(self).expect("plain data always serialises") + "\n"
    }

    /// A workflow command of GitHub Actions.
    pub fn github(&self) -> String {
        let escaped = |text: &str| {
            text.replace('%', "%25")
                .replace('\r', "%0D")
                .replace('\n', "%0A")
        };
        let property = |name: &str, text: &str| {
            format!(
                "{name}={}",
                escaped(text).replace(':', "%3A").replace(',', "%2C")
            )
        };
        let mut properties = Vec::new();
        if let Some(place) = &self.place {
            properties.push(property("file", &place.file));
            let numbers = [
                ("line", place.line),
                ("col", place.column),
                ("endColumn", place.end_column),
            ];
            let known = numbers.into_iter().take_while(|&(_, number)| number > 0);
            properties.extend(known.map(|(name, number)| format!("{name}={number}")));
        }
        properties.push(property("title", &self.title()));
        format!(
            "::{} {}::{}\n",
            self.severity,
            properties.join(","),
            escaped(&self.text())
        )
    }

    fn title(&self) -> String {
        self.kind
            .as_ref()
            .map_or("spvkiln".into(), |kind| format!("spvkiln/{kind}"))
    }

    fn text(&self) -> String {
        let mut lines = vec![self.message.clone()];
        lines.extend(
            self.related
                .iter()
                .map(|place| format!("{}:{}: {}", place.file, place.line, place.label)),
        );
        lines.extend(
            self.variants
                .split_first()
                .map(|(first, rest)| match rest.len() {
                    0 => format!("in variant {first}"),
                    more => format!("in variant {first}, and {more} more"),
                }),
        );
        lines.extend(self.notes.iter().cloned());
        lines.join("\n")
    }
}

/// A Code Quality report of GitLab. Fingerprints leave out the line, so that a moved finding is not a new one.
pub fn gitlab(messages: &[Message]) -> String {
    let mut counts = std::collections::HashMap::<Digest, usize>::new();
    let issue = |message: &Message| {
        let (path, line) = message
            .place
            .as_ref()
            .map_or((".", 1), |place| (&place.file, place.line.max(1)));
        let cause = Digest::of_value(&(path, &message.kind, &message.message));
        let count = counts.entry(cause).or_default();
        *count += 1;
        json!({
            "description": message.text(),
            "check_name": message.title(),
            "fingerprint": Digest::of_value(&(cause, *count)),
            "severity": if message.severity == "error" { "major" } else { "minor" },
            "location": {"path": path, "lines": {"begin": line}},
        })
    };
    format!("{:#}\n", Value::from_iter(messages.iter().map(issue)))
}
