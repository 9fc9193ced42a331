//! The findings of all variants, with each cause once.

use std::collections::BTreeMap;

use super::Report;
use crate::judge::finding::Finding;
use crate::judge::record::Record;
use crate::support::diagnostic::{Diagnostic, Location};

pub struct CommonCause<'a> {
    /// As the first of `records` has it. A variant in which it is an error comes first.
    pub finding: &'a Finding,
    pub records: Vec<&'a Record>,
    /// How each of `records` has it.
    findings: Vec<&'a Finding>,
}

/// In the order of files and lines. Where only some variants have a cause accepted, it comes twice.
pub fn of<'a>(report: &'a Report) -> Vec<CommonCause<'a>> {
    let mut causes = BTreeMap::new();
    for record in &report.results {
        for finding in &record.verdict.findings {
            let cause = causes
                .entry((finding.key(), finding.is_accepted()))
                .or_insert(CommonCause {
                    finding,
                    records: Vec::new(),
                    findings: Vec::new(),
                });
            let mut place = cause.records.len();
            if finding.severity > cause.finding.severity {
                cause.finding = finding;
                place = 0;
            }
            cause.records.insert(place, record);
            cause.findings.insert(place, finding);
        }
    }
    causes.into_values().collect()
}

impl CommonCause<'_> {
    /// The variants by the finding's second line, such as the other access of a race. The first group is `finding`'s.
    pub fn by_partner(&self) -> Vec<(Option<&Location>, Vec<&Record>)> {
        fn line(place: Option<&Location>) -> Option<(&str, u32)> {
            place.map(|place| (place.path.as_str(), place.line))
        }
        let mut groups = Vec::<(_, Vec<_>)>::new();
        for (finding, &record) in self.findings.iter().zip(&self.records) {
            let partner = finding.related.as_ref().map(|place| &place.0);
            match groups
                .iter_mut()
                .find(|(known, _)| line(*known) == line(partner))
            {
                Some((_, records)) => records.push(record),
                None => groups.push((partner, vec![record])),
            }
        }
        groups
    }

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
        let groups = self.by_partner();
        let elsewhere = groups[1..].iter().map(|(partner, records)| {
            let names = and_more(&records[0].variant, records.len());
            match partner {
                Some(place) => format!("also in {names}, where the other line is {place}"),
                None => format!("also in {names}, with no other line"),
            }
        });
        Diagnostic {
            message: message.clone(),

            locations: [place]
                .into_iter()
                .chain(related)
                .map(|place| place.0.clone())
                .collect(),
            notes: [inputs.clone()]
                .into_iter()
                .chain(self.finding.notes())
                .chain(elsewhere)
                .chain(repeat)
                .collect(),
            variants: groups[0]
                .1
                .iter()
                .map(|record| record.label.clone())
                .collect(),
            ..Diagnostic::default()
        }
    }
}

/// The first of `count` variants, and how many others there are.
pub fn and_more(first: &str, count: usize) -> String {
    match count {
        1 => first.to_owned(),
        _ => format!("{first} and {} more", count - 1),
    }
}
