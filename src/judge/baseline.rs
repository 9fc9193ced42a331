//! The file of findings that a project has accepted, so that only new ones fail.

use std::collections::BTreeMap;
use std::path::Path;

use serde::{Deserialize, Serialize};

use super::finding::{Fingerprint, Severity};
use crate::scenarios::stop::Gap;
use crate::support::diagnostic::Diagnostic;
use crate::support::{json, text};

const FORMAT: u32 = 1;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Baseline {
    /// By template.
    findings: BTreeMap<(String, Fingerprint), Amount>,
    /// By variant, each with its template.
    unchecked: BTreeMap<(String, Gap), String>,
}

/// How much of one fingerprint is accepted.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Amount {
    pub severity: Severity,
    /// The places in one variant that have it.
    pub places: usize,
}

#[derive(Serialize, Deserialize)]
struct FindingEntry {
    template: String,
    #[serde(flatten)]
    fingerprint: Fingerprint,
    severity: Severity,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    places: Option<usize>,
}

#[derive(Serialize, Deserialize)]
struct UncheckedEntry {
    template: String,
    variant: String,
    cause: Gap,
}

#[derive(Deserialize)]
struct File {
    findings: Vec<FindingEntry>,
    #[serde(default)]
    unchecked: Vec<UncheckedEntry>,
}

impl Baseline {
    /// An empty file accepts nothing, so that a project can start with one.
    pub fn read(path: &Path) -> Result<Self, Diagnostic> {
        let text = text::read(path)?;
        let mut baseline = Self::default();
        if !text.trim().is_empty() {
            let file: File = json::parse_format(path, &text, "baseline", FORMAT)?;
            for FindingEntry {
                template,
                fingerprint,
                severity,
                places,
            } in file.findings
            {
                baseline.add_finding(
                    &template,
                    fingerprint,
                    Amount {
                        severity,
                        places: places.unwrap_or(1),
                    },
                );
            }
            for UncheckedEntry {
                template,
                variant,
                cause,
            } in file.unchecked
            {
                baseline.add_unchecked(&template, &variant, cause);
            }
        }
        Ok(baseline)
    }

    /// Whether the file is a baseline that a merge has damaged.
    pub fn is_remnant(path: &Path) -> bool {
        text::read(path)
            .is_ok_and(|text| text.contains("<<<<<<<") && text.contains("\"findings\": ["))
    }

    pub fn add_finding(&mut self, template: &str, fingerprint: Fingerprint, amount: Amount) {
        let known = self
            .findings
            .entry((template.to_owned(), fingerprint))
            .or_insert(amount);
        known.severity = known.severity.max(amount.severity);
        known.places = known.places.max(amount.places);
    }

    pub fn add_unchecked(&mut self, template: &str, variant: &str, gap: Gap) {
        self.unchecked
            .insert((variant.to_owned(), gap), template.to_owned());
    }

    pub fn add_all(&mut self, other: &Self) {
        for ((template, fingerprint), &amount) in &other.findings {
            self.add_finding(template, fingerprint.clone(), amount);
        }
        self.unchecked.extend(other.unchecked.clone());
    }

    pub fn accepts_finding(
        &self,
        template: &str,
        fingerprint: &Fingerprint,
        amount: Amount,
    ) -> bool {
        let known = self
            .findings
            .get(&(template.to_owned(), fingerprint.clone()));
        known
            .is_some_and(|known| known.severity >= amount.severity && known.places >= amount.places)
    }

    pub fn accepts_unchecked(&self, variant: &str, gap: Gap) -> bool {
        self.unchecked.contains_key(&(variant.to_owned(), gap))
    }

    /// The entries about whatever a run has left out: a template that it did not run whole, or a variant.
    pub fn about(
        &self,
        is_template: impl Fn(&str) -> bool,
        is_variant: impl Fn(&str) -> bool,
    ) -> Self {
        let mut part = self.clone();
        part.findings
            .retain(|(template, _), _| is_template(template));
        part.unchecked.retain(|(variant, _), _| is_variant(variant));
        part
    }

    /// Each entry that `needed` has no use for, or less, in words.
    pub fn surplus(&self, needed: &Self) -> Vec<String> {
        let is_spare = |(key, amount): &(&(String, Fingerprint), &Amount)| {
            needed
                .findings
                .get(key)
                .is_none_or(|used| used.places < amount.places)
        };
        let findings = self.findings.iter().filter(is_spare).map(
            |(
                (
                    template,
                    Fingerprint {
                        file, kind, code, ..
                    },
                ),
                _,
            )| format!("{kind} at `{code}` of {file}, in {template}"),
        );
        let unchecked = self
            .unchecked
            .keys()
            .filter(|key| !needed.unchecked.contains_key(key));
        findings
            .chain(unchecked.map(|(variant, gap)| format!("unchecked ({gap}), in {variant}")))
            .collect()
    }

    pub fn len(&self) -> usize {
        self.findings.len() + self.unchecked.len()
    }

    /// With one line for each entry, so that a diff lists those that changed.
    pub fn to_text(&self) -> String {
        fn list(entries: impl Iterator<Item = impl Serialize>) -> String {
            let lines = Vec::from_iter(entries.map(|entry| {
                format!(
                    "\n    {}",
                    serde_json::to_string(&entry).expect("plain data always serialises")
                )
            }));
            if lines.is_empty() {
                "[]".into()
            } else {
                format!("[{}\n  ]", lines.join(","))
            }
        }
        let findings = list(
            self.findings
                .iter()
                .map(|((template, fingerprint), amount)| FindingEntry {
                    template: template.clone(),
                    fingerprint: fingerprint.clone(),
                    severity: amount.severity,
                    places: Some(amount.places).filter(|&places| places > 1),
                }),
        );
        let unchecked =
            list(
                self.unchecked
                    .iter()
                    .map(|((variant, cause), template)| UncheckedEntry {
                        template: template.clone(),
                        variant: variant.clone(),
                        cause: *cause,
                    }),
            );
        format!(
            "{{\n  \"format\": {FORMAT},\n  \"findings\": {findings},\n  \"unchecked\": {unchecked}\n}}\n"
        )
    }
}
