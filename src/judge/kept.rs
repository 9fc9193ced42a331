//! What testing a variant has shown, in the form that the cache keeps: with places in its outlines for lines.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use serde::{Deserialize, Serialize};

use super::baseline::Baseline;
use super::finding::{Acceptance, Accepted, Finding, Fingerprint, Place, SetAside, Severity};
use super::journal::Journal;
use super::lines::Line;
use super::record::{Printout, Step};
use super::verdict::{Facts, Judged};
use crate::scenarios::cases::Case;
use crate::scenarios::finding_kind::FindingKind;
use crate::scenarios::stop::Stop;
use crate::support::diagnostic::Location;

#[derive(Serialize, Deserialize)]
pub struct Kept {
    facts: Facts,
    /// One for each check of `facts`.
    checks: Vec<KeptCheck>,
    reached: BTreeSet<Step>,
    printed: Vec<Printout>,
    coverage: BTreeMap<usize, bool>,
    known_lengths: BTreeMap<String, bool>,
    /// The job itself is not kept.
    pub has_failed_job: bool,
}

#[derive(Serialize, Deserialize)]
struct KeptCheck {
    /// Its place among the variant's cases.
    case: Option<usize>,
    findings: Vec<KeptFinding>,
    set_aside: Vec<(FindingKind, usize, String, String)>,
    entries: Baseline,
}

#[derive(Serialize, Deserialize)]
struct KeptFinding {
    kind: FindingKind,
    severity: Severity,
    place: KeptPlace,
    message: String,
    related: Option<KeptPlace>,
    inputs: String,
    needs: Vec<String>,
    condition: Option<String>,
    advice: Option<String>,
    accepted: Option<Acceptance>,
    fingerprint: Fingerprint,
}

#[derive(Serialize, Deserialize)]
struct KeptPlace {
    line: usize,
    /// What is underlined.
    word: String,
    label: String,
}

/// The place of each line among those of the outlines, by its path and number.
struct Places<'a>(HashMap<(&'a str, u32), usize>);

impl Places<'_> {
    fn of_line(&self, path: &str, line: u32) -> Option<usize> {
        self.0.get(&(path, line)).copied()
    }

    fn place(&self, Place(location): &Place) -> Option<KeptPlace> {
        let Location {
            path,
            line,
            column,
            width,
            text,
            label,
        } = location;
        let word = text
            .chars()
            .skip((*column as usize).saturating_sub(1))
            .take(*width as usize);
        Some(KeptPlace {
            line: self.of_line(path, *line)?,
            word: word.collect(),
            label: label.clone(),
        })
    }

    fn finding(&self, finding: &Finding) -> Option<KeptFinding> {
        let Finding {
            kind,
            severity,
            place,
            message,
            related,
            inputs,
            needs,
            condition,
            advice,
            accepted,
            fingerprint,
        } = finding.clone();
        let related = match related {
            Some(related) => Some(self.place(&related)?),
            None => None,
        };
        let place = self.place(&place)?;
        Some(KeptFinding {
            kind,
            severity,
            place,
            message,
            related,
            inputs,
            needs,
            condition,
            advice: advice.map(str::to_owned),
            accepted: accepted.0,
            fingerprint,
        })
    }

    fn check(&self, judged: &Judged, case: Option<usize>) -> Option<KeptCheck> {
        let Judged {
            findings,
            set_aside,
            entries,
        } = judged;
        let aside = |SetAside {
                         kind,
                         file,
                         line,
                         message,
                         reason,
                     }: &SetAside| {
            Some((
                *kind,
                self.of_line(file, *line)?,
                message.clone(),
                reason.to_string(),
            ))
        };
        Some(KeptCheck {
            case,
            findings: findings
                .iter()
                .map(|finding| self.finding(finding))
                .collect::<Option<_>>()?,
            set_aside: set_aside.iter().map(aside).collect::<Option<_>>()?,
            entries: entries.clone(),
        })
    }
}

impl KeptCheck {
    fn judged(self, lines: &[Line]) -> Judged {
        let at = |kept: KeptPlace| {
            Place(
                lines[kept.line]
                    .location()
                    .at_word(&kept.word)
                    .labelled(kept.label),
            )
        };
        let finding = |kept| {
            let KeptFinding {
                kind,
                severity,
                place,
                message,
                related,
                inputs,
                needs,
                condition,
                advice,
                accepted,
                fingerprint,
            } = kept;
            Finding {
                kind,
                severity,
                place: at(place),
                message,
                related: related.map(at),
                inputs,
                needs,
                condition,
                advice: advice.map(|text| &*text.leak()),
                accepted: Accepted(accepted),
                fingerprint,
            }
        };
        let aside = |(kind, line, message, reason): (_, usize, _, String)| SetAside {
            kind,
            file: lines[line].file.path.clone(),
            line: lines[line].number,
            message,
            // It is part of the report, which lasts as long as the run.
            reason: reason.leak(),
        };
        Judged {
            findings: self.findings.into_iter().map(finding).collect(),
            set_aside: self.set_aside.into_iter().map(aside).collect(),
            entries: self.entries,
        }
    }
}

impl Kept {
    /// Nothing is kept of a run that stopped with a failure, which may come from a time limit or a lost device.
    pub fn of(facts: &Facts, journal: &Journal, lines: &[Line], cases: &[&Case]) -> Option<Self> {
        // The remarks and the images are among the facts by now.
        let Journal {
            reached,
            comparison: None,
            failed_job,
            images: _,
            wrong_images: 0,
            printed,
            remarks: _,
            coverage,
            known_lengths,
        } = journal
        else {
            return None;
        };
        let has_stopped = facts
            .checks
            .iter()
            .any(|check| matches!(check.end, Err(Stop::Failed(_) | Stop::BadInput(_))));
        if has_stopped {
            return None;
        }
        let numbered = lines
            .iter()
            .zip(0..)
            .map(|(line, place)| ((line.file.path.as_str(), line.number), place));
        let places = Places(numbered.collect());
        let mut checks = Vec::new();
        for check in &facts.checks {
            let case =
                match &check.case {
                    Some((name, place)) => Some(cases.iter().position(|case| {
                        case.name == *name && case.location.to_string() == *place
                    })?),
                    None => None,
                };
            checks.push(places.check(&check.judged, case)?);
        }
        let mut covered = BTreeMap::new();
        for (line, is_reached) in coverage {
            let place = places.of_line(&line.file.path, line.number)?;
            *covered.entry(place).or_default() |= is_reached;
        }
        Some(Self {
            facts: facts.clone(),
            checks,
            reached: reached.clone(),
            printed: printed.clone(),
            coverage: covered,
            known_lengths: known_lengths.clone(),
            has_failed_job: failed_job.is_some(),
        })
    }

    /// What a run would give now, with the present lines and case files.
    pub fn observed(self, lines: &[Line], cases: &[&Case]) -> (Facts, Journal) {
        let mut facts = self.facts;
        for (check, kept) in facts.checks.iter_mut().zip(self.checks) {
            check.case = kept
                .case
                .map(|place| (cases[place].name.clone(), cases[place].location.to_string()));
            check.judged = kept.judged(lines);
        }
        let coverage = self
            .coverage
            .into_iter()
            .map(|(place, is_reached)| (lines[place].clone(), is_reached));
        let journal = Journal {
            reached: self.reached,
            printed: self.printed,
            coverage: coverage.collect(),
            known_lengths: self.known_lengths,
            ..Journal::default()
        };
        (facts, journal)
    }
}
