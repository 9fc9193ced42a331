//! Turns the suspects of some runs into findings, and says which of them the user has accepted.

use super::fault::{Doubt, weigh};
use crate::judge::baseline::{Amount, Baseline};
use crate::judge::finding::{Acceptance, Accepted, Finding, SetAside, add_finding};
use crate::scenarios::finding_kind::FindingKind;
use crate::scenarios::trials::Evidence;

/// A fault at the user's lines, which has yet to be weighed. A comment may have accepted it already.
pub struct Suspect {
    pub finding: Finding,
    pub evidence: Evidence,
    /// The place in the list of an earlier fault, of which this may only be a consequence.
    pub follows: Option<usize>,
}

/// What the user has asked of a run.
#[derive(Default)]
pub struct Policy {
    pub deny_warnings: bool,
    pub allowed: Vec<FindingKind>,
    pub baseline: Baseline,
    /// Whether the baseline is being written, and so accepts everything.
    pub accepts_all: bool,
}

#[derive(Clone, Default)]
pub struct Judged {
    pub findings: Vec<Finding>,
    pub set_aside: Vec<SetAside>,
    /// What a baseline must hold to accept them all.
    pub entries: Baseline,
}

impl Policy {
    /// `of_cases` holds the kinds that the cases allow here.
    pub fn allows(&self, kind: FindingKind, of_cases: &[FindingKind]) -> Option<Acceptance> {
        let lists = [
            (of_cases, Acceptance::Case),
            (&self.allowed, Acceptance::Flag),
        ];
        lists
            .into_iter()
            .find(|(list, _)| list.iter().any(|allowed| allowed.covers(kind)))
            .map(|(_, how)| how)
    }
}

impl Judged {
    pub fn add_all(&mut self, other: Self) {
        for finding in other.findings {
            add_finding(&mut self.findings, finding);
        }
        self.entries.add_all(&other.entries);
        self.set_aside.extend(other.set_aside);
        self.tidy();
    }

    /// Lists each place once, and none that has a finding of the same kind.
    fn tidy(&mut self) {
        let is_reported = |aside: &SetAside| {
            self.findings.iter().any(|finding| {
                (finding.kind, &finding.place.0.path, finding.place.0.line)
                    == (aside.kind, &aside.file, aside.line)
            })
        };
        self.set_aside.retain(|aside| !is_reported(aside));
        self.set_aside
            .sort_by(|a, b| (&a.file, a.line, a.kind).cmp(&(&b.file, b.line, b.kind)));
        self.set_aside
            .dedup_by(|a, b| (&a.file, a.line, a.kind) == (&b.file, b.line, b.kind));
    }
}

/// The two lines of a finding.
fn lines(finding: &Finding) -> [u32; 2] {
    let other = finding
        .related
        .as_ref()
        .filter(|_| finding.fingerprint.other.is_some());
    [finding.place.0.line, other.map_or(0, |place| place.0.line)]
}

pub fn judge_suspects(
    suspects: &[Suspect],
    template: &str,
    of_cases: &[FindingKind],
    policy: &Policy,
) -> Judged {
    let explicit = |finding: &Finding| {
        finding
            .accepted
            .0
            .or_else(|| policy.allows(finding.kind, of_cases))
    };
    let is_listed = |finding: &Finding, amount| {
        policy.accepts_all
            || policy
                .baseline
                .accepts_finding(template, &finding.fingerprint, amount)
    };
    // An accepted fault hides nothing after it.
    let hides = |earlier: &Suspect| {
        let listed = weigh(&earlier.evidence).is_ok_and(|severity| {
            is_listed(
                &earlier.finding,
                Amount {
                    severity,
                    places: 1,
                },
            )
        });
        explicit(&earlier.finding).is_none() && !listed
    };
    let mut judged = Judged::default();
    let mut weighed = Vec::new();
    for Suspect {
        finding,
        evidence,
        follows,
    } in suspects
    {
        match follows
            .filter(|&earlier| hides(&suspects[earlier]))
            .map_or_else(|| weigh(evidence), |_| Err(Doubt::Consequence))
        {
            Ok(severity) => weighed.push(Finding {
                severity,
                ..finding.clone()
            }),
            Err(doubt) => judged.set_aside.push(SetAside {
                kind: finding.kind,
                file: finding.place.0.path.clone(),
                line: finding.place.0.line,
                message: finding.message.clone(),
                reason: doubt.words(),
            }),
        }
    }
    for finding in &weighed {
        // Values that agree by chance belong to the race in which others do not.
        let is_same_place = |other: &&Finding| {
            (&other.place.0.path, lines(other)) == (&finding.place.0.path, lines(finding))
        };
        if finding.kind == FindingKind::SameValueRace
            && weighed
                .iter()
                .filter(is_same_place)
                .any(|other| other.kind == FindingKind::Race)
        {
            continue;
        }
        let alike = weighed
            .iter()
            .filter(|other| other.fingerprint == finding.fingerprint && explicit(other).is_none());
        let places = std::collections::BTreeSet::from_iter(
            alike.map(lines).filter(|&other| other <= lines(finding)),
        )
        .len();
        let amount = Amount {
            severity: finding.severity,
            places,
        };
        if explicit(finding).is_none() {
            judged
                .entries
                .add_finding(template, finding.fingerprint.clone(), amount);
        }
        let accepted = explicit(finding)
            .or_else(|| is_listed(finding, amount).then_some(Acceptance::Baseline));
        add_finding(
            &mut judged.findings,
            Finding {
                accepted: Accepted(accepted),
                ..finding.clone()
            },
        );
    }
    judged.tidy();
    judged
}
