//! Gives a variant its status, from how each of its checks has ended.

use serde::{Deserialize, Serialize};

use super::findings::{Judged, Policy};
use crate::judge::finding::{Acceptance, Accepted, Finding, Severity};
use crate::judge::record::{Blame, CaseResult, FailedCheck, Status, Verdict};
use crate::judge::thumbnail::Thumbnail;
use crate::scenarios::finding_kind::FindingKind;
use crate::scenarios::stop::{Gap, Stop};

/// One thing that was tried with one set of constants: a case, or the guesses for an entry point.
#[derive(Clone, Serialize, Deserialize)]
pub struct Check {
    /// The case's name, and its place.
    pub case: Option<(String, String)>,
    /// The set of constants, in words.
    pub constants: Option<String>,
    pub end: Result<(), Stop>,
    /// The cache keeps this in a form of its own.
    #[serde(skip)]
    pub judged: Judged,
    /// Of the images that were wrong.
    #[serde(skip)]
    pub images: Vec<Thumbnail>,
    /// The kinds that the cases allow here.
    pub allowed: Vec<FindingKind>,
    /// Why the case is expected to fail.
    pub expected_failure: Option<String>,
}

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Facts {
    pub variant: String,
    pub template: String,
    pub checks: Vec<Check>,
    /// Whether it has an output, wrote to none, and no case has confirmed that.
    pub is_silent: bool,
    /// Why a comparison that was asked for was not made.
    pub not_compared: Option<String>,
    /// What the cases that run nothing say of the whole variant.
    pub allowed: Vec<FindingKind>,
    pub expected_failure: Option<String>,
    pub remarks: Vec<String>,
}

/// How a check, or the whole variant, has ended.
#[derive(Clone)]
enum Ending {
    Passed,
    Failed(Blame, String),
    ExpectedFailure(String),
    Skipped(String),
    Unchecked(Gap, String, Option<Acceptance>),
}

impl Ending {
    fn expecting(self, failure: Option<&String>) -> Self {
        match (self, failure) {
            (Self::Passed, Some(why)) => Self::Failed(
                Blame::Run,
                format!("passed, but is expected to fail: {why}"),
            ),
            (Self::Failed(blame, cause), Some(why)) if blame != Blame::Input => {
                Self::ExpectedFailure(format!("{why}\n{cause}"))
            }
            (ending, _) => ending,
        }
    }

    fn reworded(mut self, reword: impl Fn(&str) -> String) -> Self {
        if let Self::Failed(_, cause)
        | Self::ExpectedFailure(cause)
        | Self::Skipped(cause)
        | Self::Unchecked(_, cause, _) = &mut self
        {
            *cause = reword(cause);
        }
        self
    }

    /// The ending with the least rank speaks for the variant.
    fn rank(&self) -> (u8, Option<Blame>) {
        match self {
            Self::Failed(blame, _) => (0, Some(*blame)),
            Self::Unchecked(.., None) => (1, None),
            Self::ExpectedFailure(_) => (2, None),
            Self::Unchecked(..) => (3, None),
            Self::Passed => (4, None),
            Self::Skipped(_) => (5, None),
        }
    }

    fn status_and_reason(&self) -> (Status, String) {
        match self.clone() {
            Self::Passed => (Status::Passed, String::new()),
            Self::Failed(_, cause) => (Status::Failed, cause),
            Self::ExpectedFailure(cause) => (Status::ExpectedFailure, cause),
            Self::Skipped(cause) => (Status::Skipped, cause),
            Self::Unchecked(_, cause, _) => (Status::Unchecked, cause),
        }
    }
}

struct Judge<'a> {
    facts: &'a Facts,
    policy: &'a Policy,
}

impl Judge<'_> {
    fn unchecked(&self, gap: Gap, cause: &str, allowed: &[FindingKind]) -> Ending {
        let is_listed = self.policy.accepts_all
            || self
                .policy
                .baseline
                .accepts_unchecked(&self.facts.variant, gap);
        let accepted = self
            .policy
            .allows(FindingKind::Unchecked, allowed)
            .or(is_listed.then_some(Acceptance::Baseline));
        Ending::Unchecked(gap, cause.to_owned(), accepted)
    }

    fn ending(&self, check: &Check) -> Ending {
        let open = || {
            check
                .judged
                .findings
                .iter()
                .filter(|finding| !finding.is_accepted())
        };
        let error = open().find(|finding| finding.severity == Severity::Error);
        let denied = open().find(|_| self.policy.deny_warnings && check.expected_failure.is_none());
        let blame = |finding: &Finding| {
            if check.case.is_none()
                && !self.policy.deny_warnings
                && finding.severity == Severity::Error
            {
                Blame::GuessedError
            } else {
                Blame::Finding
            }
        };
        let ending = match (&check.end, error.or(denied)) {
            (Err(Stop::BadInput(cause)), _) => Ending::Failed(Blame::Input, cause.clone()),
            (Err(Stop::Failed(cause)), _) => {
                Ending::Failed(Blame::Run, with_likely_cause(cause, check))
            }
            (_, Some(finding)) => Ending::Failed(blame(finding), finding.headline()),
            (Err(Stop::Skipped(cause)), None) => Ending::Skipped(cause.clone()),
            (Err(Stop::Unchecked(gap, cause)), None) => self.unchecked(*gap, cause, &check.allowed),
            (Ok(()), None) => Ending::Passed,
        };
        ending.expecting(check.expected_failure.as_ref())
    }
}

/// An accepted error is shown nowhere else, though it may be why a case gives other values than it expects.
fn with_likely_cause(failure: &str, check: &Check) -> String {
    let mut findings = check.judged.findings.iter();
    match findings.find(|finding| finding.is_accepted() && finding.severity == Severity::Error) {
        Some(error) if check.case.is_some() => format!(
            "{failure}\nits results may be undefined, by the accepted {}\nif it was recorded, remove its file and record again without --expect",
            error.headline()
        ),
        _ => failure.to_owned(),
    }
}

/// Says which check an ending belongs to.
fn named(check: &Check, ending: Ending) -> Ending {
    ending.reworded(|cause| {
        let case = check
            .case
            .as_ref()
            .map(|(name, place)| format!("case `{name}` ({place}): "));
        let constants = check.constants.as_ref().map(|set| format!("with {set}: "));
        format!(
            "{}{}{cause}",
            constants.unwrap_or_default(),
            case.unwrap_or_default()
        )
    })
}

pub fn judge_variant(facts: Facts, policy: &Policy) -> Verdict {
    let judge = Judge {
        facts: &facts,
        policy,
    };
    let own = Vec::from_iter(
        facts
            .checks
            .iter()
            .map(|check| (check, judge.ending(check))),
    );
    let has_run = |ending: &Ending| matches!(ending, Ending::Passed | Ending::ExpectedFailure(_));
    let mut cases = Vec::new();
    let mut endings = Vec::new();
    let mut failures = Vec::new();
    let mut remarks = facts.remarks.clone();
    for (check, ending) in &own {
        if let Some((name, _)) = &check.case {
            let (status, reason) = ending.status_and_reason();
            cases.push(CaseResult {
                name: name.clone(),
                status,
                reason,
            });
        }
        if let Ending::Failed(Blame::Input | Blame::Run, reason) = named(check, ending.clone()) {
            let images = check.images.clone();
            failures.push(FailedCheck { reason, images });
        }
        // A case gives the inputs that guessing could not.
        let is_covered = check.case.is_none()
            && matches!(
                ending,
                Ending::Unchecked(Gap::Unsupported | Gap::NeedsInputs, ..)
            )
            && own.iter().any(|(other, ending)| {
                other.case.is_some() && other.constants == check.constants && has_run(ending)
            });
        match named(check, ending.clone()) {
            Ending::Skipped(cause) if own.iter().any(|(_, ending)| has_run(ending)) => {
                let is_named = check.case.is_some() || check.constants.is_some();
                let name = if is_named { "" } else { "the guessed inputs: " };
                remarks.push(format!("skipped {name}{cause}"))
            }
            _ if is_covered => {}
            ending => endings.push(ending),
        }
    }
    if own
        .iter()
        .any(|(_, ending)| matches!(ending, Ending::Passed))
    {
        let silent = facts.is_silent.then_some((
            Gap::WroteNothing,
            "wrote nothing on any of its inputs".to_owned(),
        ));
        let uncompared = facts
            .not_compared
            .as_ref()
            .map(|cause| (Gap::NotCompared, format!("not compared: {cause}")));
        endings.extend(
            silent
                .into_iter()
                .chain(uncompared)
                .map(|(gap, cause)| judge.unchecked(gap, &cause, &facts.allowed)),
        );
    }
    let gravest = endings.iter().min_by_key(|ending| ending.rank()).cloned();
    let ending = gravest.unwrap_or_else(|| {
        Ending::Skipped("guessed inputs are turned off, and it has no case".into())
    });
    let ending = ending.expecting(facts.expected_failure.as_ref());
    let (status, reason) = ending.status_and_reason();
    let mut judged = Judged::default();
    for ending in &endings {
        if let Ending::Unchecked(gap, _, None | Some(Acceptance::Baseline)) = ending {
            judged
                .entries
                .add_unchecked(&facts.template, &facts.variant, *gap);
        }
    }
    // What a case is expected to fail on is accepted by it.
    for mut check in facts.checks {
        for finding in check
            .judged
            .findings
            .iter_mut()
            .filter(|_| check.expected_failure.is_some())
        {
            finding.accepted.0.get_or_insert(Acceptance::Case);
        }
        judged.add_all(check.judged);
    }
    Verdict {
        status,
        reason: if status == Status::Passed {
            remarks.join("; ")
        } else {
            reason
        },
        blame: ending.rank().1,
        cause: if let Ending::Unchecked(gap, ..) = ending {
            Some(gap)
        } else {
            None
        },
        accepted: if let Ending::Unchecked(.., how) = ending {
            Some(Accepted(how))
        } else {
            None
        },
        cases,
        failures,
        findings: judged.findings,
        set_aside: judged.set_aside,
        entries: judged.entries,
    }
}
