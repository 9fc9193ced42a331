//! The findings of all variants, with each cause once.

use std::collections::BTreeMap;

use super::Report;
use crate::judge::finding::Finding;
use crate::judge::record::Record;
use crate::support::diagnostic::Diagnostic;

pub struct CommonCause<'a> {
    /// As the first of `records` has it. A variant in which it is an error comes first.
    pub finding: &'a Finding,
    pub records: Vec<&'a Record>,
}

/// In the order of files and lines. Where only some variants have a cause accepted, it comes twice.
pub fn of<'a>(report: &'a Report) -> Vec<CommonCause<'a>> {
    let mut causes = BTreeMap::new();
    for record in &report.results {
        for finding in &record.verdict.findings {
            let records = Vec::new();
            let cause = causes
                .entry((finding.key(), finding.is_accepted()))
                .or_insert(CommonCause { finding, records });
            if finding.severity > cause.finding.severity {
                cause.finding = finding;
                cause.records.insert(0, record);
            } else {
                cause.records.push(record);
            }
        }
    }
    causes.into_values().collect()
}

impl CommonCause<'_> {
    pub fn diagnostic(&self) -> Diagnostic {
        let Finding {
            place,
            message,
            related,
            inputs,
            ..
        } = self.finding;
        let repeat = self.records[0]
            .repeat
            .iter()
            .map(|command| format!("repeat: {command}"));
        Diagnostic {
            message: message.clone(),

            locations: [place]
                .into_iter()
                .chain(related)
                .map(|place| place.0.clone())
                .collect(),
            notes: [inputs.clone()]
                .into_iter()
                .chain(self.finding.needs_in_words())
                .chain(repeat)
                .collect(),
            variants: self
                .records
                .iter()
                .map(|record| record.label.clone())
                .collect(),
            ..Diagnostic::default()
        }
    }
}
