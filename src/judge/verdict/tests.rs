//! The judge's tables: what goes in, beside the verdict that must come out.

use super::fault::{Doubt, weigh};
use super::*;
use crate::judge::baseline::Baseline;
use crate::judge::compare::{Comparison, Likeness};
use crate::judge::finding::Severity::{Error, Warning};
use crate::judge::finding::{Acceptance, Accepted, Finding, Fingerprint, Place, Severity};
use crate::judge::record::{Blame, Record, Status, Verdict};
use crate::scenarios::finding_kind::FindingKind as Kind;
use crate::scenarios::scenario::Aspect;
use crate::scenarios::stop::{Gap, Stop};
use crate::scenarios::trials::{Evidence, Nature, Standing};
use crate::support::diagnostic::Location;

fn evidence(nature: Nature, standing: Standing, guesses: &[Aspect]) -> Evidence {
    Evidence {
        nature,
        is_undefined: true,
        standing,
        guesses: guesses.iter().copied().collect(),
        is_avoided: false,
        has_condition: false,
        has_invented_constants: false,
    }
}

#[test]
fn a_fault_weighs_by_its_nature_and_by_the_guesses_that_it_needs() {
    use {Aspect::*, Doubt::*, Nature::*, Standing::*};
    type Row = (Nature, Standing, &'static [Aspect], Result<Severity, Doubt>);
    let table: &[Row] = &[
        (Other, Given, &[], Ok(Error)),
        (EndlessLoop, Given, &[], Ok(Error)),
        (SharedRace, Plausible, &[], Ok(Error)),
        (SharedRace, Implausible, &[], Ok(Error)),
        (GroupRace, Rejected, &[], Ok(Error)),
        (SharedRace, Plausible, &[Uniforms], Ok(Warning)),
        (Other, Plausible, &[Uniforms], Ok(Warning)),
        (Other, Implausible, &[Uniforms], Err(ImplausibleInputs)),
        (Other, Expected, &[Constants], Ok(Warning)),
        (EndlessLoop, Expected, &[], Ok(Warning)),
        (EndlessLoop, Plausible, &[], Err(LongLoop)),
        (NonFinite, Expected, &[Data], Ok(Warning)),
        (NonFinite, Plausible, &[], Err(OrdinaryInfinity)),
        (FixedIndex, Defaults, &[WorkgroupSize], Ok(Warning)),
        (
            FixedIndex,
            Rejected,
            &[WorkgroupSize],
            Err(UnsuitedPipeline),
        ),
        (SharedRace, Defaults, &[Constants], Err(UnsuitedPipeline)),
        (SharedRace, Defaults, &[Uniforms], Ok(Warning)),
        (SharedRace, Plausible, &[Constants], Ok(Warning)),
        (GroupRace, Plausible, &[Dispatch], Err(GuessedDispatch)),
        (GroupRace, Plausible, &[Uniforms], Ok(Warning)),
        (ResourceRace, Plausible, &[Dispatch], Ok(Warning)),
        (Fragile, Plausible, &[Data], Ok(Warning)),
        (Fragile, Implausible, &[], Err(OrdinaryInfinity)),
        (UndefinedResult, Plausible, &[], Ok(Error)),
    ];
    for &(nature, standing, guesses, weight) in table {
        assert_eq!(
            weigh(&evidence(nature, standing, guesses)),
            weight,
            "{nature:?} {standing:?} {guesses:?}"
        );
    }
    let usual = |nature| evidence(nature, Plausible, &[Uniforms]);
    let avoided = |nature| {
        weigh(&Evidence {
            is_avoided: true,
            ..usual(nature)
        })
    };
    assert_eq!(
        [Other, ResourceRace, UndefinedResult].map(avoided),
        [Err(Avoided); 3]
    );
    assert_eq!(avoided(Divergence), Ok(Warning));
    assert_eq!(
        weigh(&Evidence {
            is_avoided: true,
            has_condition: true,
            ..usual(FixedIndex)
        }),
        Ok(Warning)
    );
    assert_eq!(
        [SharedRace, DivergentBarrier, Unset].map(avoided),
        [Ok(Warning); 3]
    );
    let agreeing = |guess| {
        weigh(&Evidence {
            is_undefined: false,
            ..evidence(ResourceRace, Plausible, &[guess])
        })
    };
    assert_eq!(
        [Uniforms, Constants, Dispatch].map(agreeing),
        [Err(HarmlessOverlap), Err(HarmlessOverlap), Ok(Warning)]
    );
    let invented = |nature| {
        weigh(&Evidence {
            has_invented_constants: true,
            ..usual(nature)
        })
    };
    assert_eq!(
        [ResourceRace, Other].map(invented),
        [Err(InventedConstants), Ok(Warning)]
    );
    assert_eq!(
        weigh(&Evidence {
            is_undefined: false,
            ..evidence(Other, Given, &[])
        }),
        Ok(Warning)
    );
}

fn suspect(kind: Kind, line: u32, code: &str, severity: Severity) -> Suspect {
    let finding = Finding {
        kind,
        severity: Warning,
        place: Place(Location {
            line,
            ..Location::file("a.comp")
        }),
        message: String::new(),
        related: None,
        inputs: String::new(),
        needs: Vec::new(),
        condition: None,
        advice: None,
        accepted: Accepted(None),
        fingerprint: Fingerprint {
            file: "a.comp".into(),
            kind,
            code: code.into(),
            other: None,
        },
    };
    let guesses: &[Aspect] = if severity == Error {
        &[]
    } else {
        &[Aspect::Uniforms]
    };
    Suspect {
        finding,
        evidence: evidence(Nature::Other, Standing::Plausible, guesses),
        follows: None,
    }
}

fn allowing(kind: Kind) -> Policy {
    Policy {
        allowed: vec![kind],
        ..Policy::default()
    }
}

fn denying() -> Policy {
    Policy {
        deny_warnings: true,
        ..Policy::default()
    }
}

fn with_baseline(baseline: Baseline) -> Policy {
    Policy {
        baseline,
        ..Policy::default()
    }
}

fn baseline_of(suspects: &[Suspect]) -> Policy {
    with_baseline(
        judge_suspects(
            suspects,
            "t",
            &[],
            &Policy {
                accepts_all: true,
                ..Policy::default()
            },
        )
        .entries,
    )
}

/// The line of each finding, and what accepts it.
fn found(
    suspects: &[Suspect],
    of_cases: &[Kind],
    policy: &Policy,
) -> Vec<(u32, Option<Acceptance>)> {
    let findings = judge_suspects(suspects, "t", of_cases, policy).findings;
    findings
        .iter()
        .map(|finding| (finding.place.0.line, finding.accepted.0))
        .collect()
}

#[test]
fn an_acceptance_covers_its_own_kind_and_no_other() {
    let both = [
        suspect(Kind::Race, 1, "a", Error),
        suspect(Kind::SameValueRace, 2, "b", Warning),
    ];
    let (flag, case) = (Some(Acceptance::Flag), Some(Acceptance::Case));
    assert_eq!(
        found(&both, &[], &Policy::default()),
        [(1, None), (2, None)]
    );
    assert_eq!(
        found(&both, &[], &allowing(Kind::Race)),
        [(1, flag), (2, flag)]
    );
    assert_eq!(
        found(&both, &[], &allowing(Kind::SameValueRace)),
        [(1, None), (2, flag)]
    );
    assert_eq!(
        found(&both, &[Kind::SameValueRace], &allowing(Kind::Unchecked)),
        [(1, None), (2, case)]
    );
}

#[test]
fn an_accepted_fault_hides_nothing_after_it() {
    let division = || suspect(Kind::DivisionByZero, 1, "a / b", Error);
    let both = [
        division(),
        Suspect {
            follows: Some(0),
            ..suspect(Kind::Race, 2, "b", Error)
        },
    ];
    assert_eq!(found(&both, &[], &Policy::default()), [(1, None)]);
    assert_eq!(
        judge_suspects(&both, "t", &[], &Policy::default()).set_aside[0].line,
        2
    );
    assert_eq!(
        found(&both, &[], &allowing(Kind::DivisionByZero)),
        [(1, Some(Acceptance::Flag)), (2, None)]
    );
    assert_eq!(
        found(&both, &[], &baseline_of(&[division()])),
        [(1, Some(Acceptance::Baseline)), (2, None)]
    );
}

#[test]
fn a_baseline_accepts_moved_lines_but_nothing_more_or_graver() {
    let race = |line, code, severity| suspect(Kind::Race, line, code, severity);
    let policy = baseline_of(&[race(5, "x = y;", Warning)]);
    let listed = Some(Acceptance::Baseline);
    assert_eq!(
        found(&[race(9, "x = y;", Warning)], &[], &policy),
        [(9, listed)]
    );
    assert_eq!(
        found(&[race(5, "x = y;", Error)], &[], &policy),
        [(5, None)]
    );
    assert_eq!(
        found(&[race(5, "x = z;", Warning)], &[], &policy),
        [(5, None)]
    );
    let twice = [race(5, "x = y;", Warning), race(7, "x = y;", Warning)];
    assert_eq!(found(&twice, &[], &policy), [(5, listed), (7, None)]);
    assert_eq!(
        found(&twice, &[], &baseline_of(&twice)),
        [(5, listed), (7, listed)]
    );
    assert!(!judge_suspects(&twice[..1], "other", &[], &policy).findings[0].is_accepted());
    assert_eq!(
        judge_suspects(&twice, "t", &[], &allowing(Kind::Race)).entries,
        Baseline::default()
    );
}

#[test]
fn values_that_agree_are_no_finding_of_their_own_where_others_differ() {
    let (agreeing, race) = (
        |line| suspect(Kind::SameValueRace, line, "a", Warning),
        suspect(Kind::Race, 1, "a", Error),
    );
    let findings = judge_suspects(
        &[agreeing(1), agreeing(2), race],
        "t",
        &[],
        &Policy::default(),
    )
    .findings;
    let shown = Vec::from_iter(
        findings
            .iter()
            .map(|finding| (finding.kind, finding.place.0.line)),
    );
    assert_eq!(shown, [(Kind::SameValueRace, 2), (Kind::Race, 1)]);
}

#[test]
fn the_graver_finding_of_one_line_is_kept_and_an_accepted_one_replaces_none() {
    let race = |severity| suspect(Kind::Race, 1, "a", severity);
    let mut judged = judge_suspects(
        &[race(Warning), race(Error), race(Warning)],
        "t",
        &[Kind::Race],
        &Policy::default(),
    );
    judged.add_all(judge_suspects(
        &[race(Warning)],
        "t",
        &[],
        &Policy::default(),
    ));
    let shown = Vec::from_iter(
        judged
            .findings
            .iter()
            .map(|finding| (finding.severity, finding.is_accepted())),
    );
    assert_eq!(shown, [(Error, true), (Warning, false)]);
}

/// One check of a variant, as a table has it.
#[derive(Clone, Copy, Debug)]
enum End {
    Clean,
    Finds(Severity),
    /// It finds an error, and then spends its budget.
    FindsAndStops,
    /// It finds an error on the simulator, and the driver then lacks something.
    FindsAndSkips,
    Fails,
    BadInput,
    Skips,
    Gives(Gap),
}

fn guessed(end: End, policy: &Policy) -> Check {
    let suspects = match end {
        End::Finds(severity) => vec![suspect(Kind::Race, 1, "a", severity)],
        End::FindsAndStops | End::FindsAndSkips => vec![suspect(Kind::Race, 1, "a", Error)],
        _ => Vec::new(),
    };
    let end = match end {
        End::Clean | End::Finds(_) => Ok(()),
        End::FindsAndStops => Err(Stop::Unchecked(Gap::Budget, "why".into())),
        End::Fails => Err(Stop::Failed("why".into())),
        End::BadInput => Err(Stop::BadInput("why".into())),
        End::Skips | End::FindsAndSkips => Err(Stop::Skipped("why".into())),
        End::Gives(gap) => Err(Stop::Unchecked(gap, "why".into())),
    };
    let judged = judge_suspects(&suspects, "t", &[], policy);
    Check {
        case: None,
        constants: None,
        end,
        judged,
        images: Vec::new(),
        allowed: Vec::new(),
        expected_failure: None,
    }
}

fn case(end: End, policy: &Policy) -> Check {
    Check {
        case: Some(("c".into(), "c.test.yaml:1".into())),
        ..guessed(end, policy)
    }
}

fn facts(checks: impl IntoIterator<Item = Check>) -> Facts {
    Facts {
        variant: "v".into(),
        template: "t".into(),
        checks: checks.into_iter().collect(),
        ..Facts::default()
    }
}

/// The status, and whether it fails the run.
fn outcome(facts: Facts, policy: &Policy) -> (Status, bool) {
    let verdict = judge_variant(facts, policy);
    (verdict.status, verdict.fails())
}

const PASSED: (Status, bool) = (Status::Passed, false);
const FAILED: (Status, bool) = (Status::Failed, true);
const SKIPPED: (Status, bool) = (Status::Skipped, false);
const UNCHECKED: (Status, bool) = (Status::Unchecked, true);
const ACCEPTED: (Status, bool) = (Status::Unchecked, false);
const EXPECTED: (Status, bool) = (Status::ExpectedFailure, false);

#[test]
fn a_variant_has_the_status_of_its_gravest_check() {
    use End::*;
    // What the guesses give, what the cases give, and the outcome by default, with --deny-warnings, and with
    // --allow unchecked.
    type Row = (&'static [End], &'static [End], [(Status, bool); 3]);
    let table: &[Row] = &[
        (&[], &[], [SKIPPED; 3]),
        (&[Clean], &[], [PASSED; 3]),
        (&[Finds(Warning)], &[], [PASSED, FAILED, PASSED]),
        (&[Finds(Error)], &[Clean], [FAILED; 3]),
        (&[Clean], &[Finds(Error)], [FAILED; 3]),
        (&[Clean], &[Finds(Warning)], [PASSED, FAILED, PASSED]),
        (&[FindsAndStops], &[], [FAILED; 3]),
        (&[FindsAndSkips], &[Clean], [FAILED; 3]),
        (&[Clean, Fails], &[Clean], [FAILED; 3]),
        (&[Clean], &[BadInput], [FAILED; 3]),
        (&[Skips], &[], [SKIPPED; 3]),
        (&[Clean], &[Skips], [PASSED; 3]),
        (
            &[Gives(Gap::Unsupported)],
            &[],
            [UNCHECKED, UNCHECKED, ACCEPTED],
        ),
        (
            &[Gives(Gap::Unsupported)],
            &[Skips],
            [UNCHECKED, UNCHECKED, ACCEPTED],
        ),
        (
            &[Gives(Gap::Unsupported), Clean],
            &[],
            [UNCHECKED, UNCHECKED, ACCEPTED],
        ),
        (&[Gives(Gap::Unsupported), Fails], &[], [FAILED; 3]),
        (&[Gives(Gap::NeedsInputs)], &[Clean], [PASSED; 3]),
        (
            &[Gives(Gap::Budget)],
            &[Clean],
            [UNCHECKED, UNCHECKED, ACCEPTED],
        ),
        (
            &[Clean],
            &[Clean, Gives(Gap::Unsupported)],
            [UNCHECKED, UNCHECKED, ACCEPTED],
        ),
    ];
    for (guesses, cases, outcomes) in table {
        let judged = [Policy::default(), denying(), allowing(Kind::Unchecked)].map(|policy| {
            let checks = guesses
                .iter()
                .map(|&end| guessed(end, &policy))
                .chain(cases.iter().map(|&end| case(end, &policy)));
            outcome(facts(checks), &policy)
        });
        assert_eq!(&judged, outcomes, "{guesses:?} {cases:?}");
    }
}

#[test]
fn a_case_stands_in_for_guesses_only_with_the_same_constants() {
    let policy = &Policy::default();
    let other = Check {
        constants: Some("N=2".into()),
        ..case(End::Clean, policy)
    };
    assert_eq!(
        outcome(
            facts([guessed(End::Gives(Gap::NeedsInputs), policy), other]),
            policy
        ),
        UNCHECKED
    );
}

#[test]
fn an_accepted_finding_fails_nothing() {
    let policy = &Policy {
        deny_warnings: true,
        ..allowing(Kind::Race)
    };
    assert_eq!(
        outcome(facts([guessed(End::Finds(Error), policy)]), policy),
        PASSED
    );
    assert_eq!(
        outcome(facts([guessed(End::FindsAndStops, policy)]), policy),
        UNCHECKED
    );
}

#[test]
fn a_variant_that_wrote_nothing_or_was_not_compared_is_unchecked() {
    let policy = &Policy::default();
    let silent = |end| Facts {
        is_silent: true,
        ..facts([guessed(end, policy)])
    };
    let uncompared = |end| Facts {
        not_compared: Some("why".into()),
        ..facts([guessed(end, policy)])
    };
    assert_eq!(
        judge_variant(silent(End::Clean), policy).cause,
        Some(Gap::WroteNothing)
    );
    assert_eq!(
        judge_variant(uncompared(End::Clean), policy).cause,
        Some(Gap::NotCompared)
    );
    assert_eq!(
        [silent(End::Clean), uncompared(End::Clean)].map(|facts| outcome(facts, policy)),
        [UNCHECKED; 2]
    );
    assert_eq!(
        [silent(End::Skips), uncompared(End::Skips)].map(|facts| outcome(facts, policy)),
        [SKIPPED; 2]
    );
    assert_eq!(
        outcome(
            Facts {
                allowed: vec![Kind::Unchecked],
                ..silent(End::Clean)
            },
            policy
        ),
        ACCEPTED
    );
    assert_eq!(
        outcome(
            Facts {
                allowed: vec![Kind::Race],
                ..silent(End::Clean)
            },
            policy
        ),
        UNCHECKED
    );
}

#[test]
fn a_case_accepts_only_its_own_gap() {
    let policy = &Policy::default();
    let gap = || case(End::Gives(Gap::Budget), policy);
    let allowed = || Check {
        allowed: vec![Kind::Unchecked],
        ..gap()
    };
    assert_eq!(outcome(facts([allowed()]), policy), ACCEPTED);
    assert_eq!(outcome(facts([allowed(), gap()]), policy), UNCHECKED);
}

#[test]
fn a_baseline_accepts_an_unchecked_variant_for_one_cause() {
    let with = |gap| facts([guessed(End::Gives(gap), &Policy::default())]);
    let written = judge_variant(
        with(Gap::Budget),
        &Policy {
            accepts_all: true,
            ..Policy::default()
        },
    );
    assert!(!written.fails());
    let policy = &with_baseline(written.entries);
    assert_eq!(outcome(with(Gap::Budget), policy), ACCEPTED);
    assert_eq!(outcome(with(Gap::Unsupported), policy), UNCHECKED);
    assert_eq!(
        outcome(
            Facts {
                variant: "w".into(),
                ..with(Gap::Budget)
            },
            policy
        ),
        UNCHECKED
    );
}

#[test]
fn an_expected_failure_must_fail_and_covers_no_bad_input() {
    use End::*;
    let policy = &Policy::default();
    let why = || Some("a driver's fault".to_owned());
    for (end, expected) in [
        (Fails, EXPECTED),
        (Finds(Error), EXPECTED),
        (Clean, FAILED),
        (BadInput, FAILED),
        (Skips, SKIPPED),
        (Gives(Gap::Budget), UNCHECKED),
    ] {
        assert_eq!(
            outcome(
                facts([Check {
                    expected_failure: why(),
                    ..case(end, policy)
                }]),
                policy
            ),
            expected,
            "{end:?}"
        );
        assert_eq!(
            outcome(
                Facts {
                    expected_failure: why(),
                    ..facts([guessed(end, policy)])
                },
                policy
            ),
            expected,
            "{end:?}"
        );
    }
    let known = || Check {
        expected_failure: why(),
        ..case(Finds(Error), policy)
    };
    assert!(judge_variant(facts([known()]), policy).findings[0].is_accepted());
    assert!(!judge_variant(facts([case(Finds(Error), policy)]), policy).findings[0].is_accepted());
    assert_eq!(
        outcome(facts([known(), case(Fails, policy)]), policy),
        FAILED
    );
    assert_eq!(
        outcome(
            facts([known(), guessed(Gives(Gap::Budget), policy)]),
            policy
        ),
        UNCHECKED
    );
    assert_eq!(
        outcome(facts([known(), guessed(Clean, policy)]), policy),
        EXPECTED
    );
    // A warning is not the failure that the case expects.
    let warned = Check {
        expected_failure: why(),
        ..case(Finds(Warning), policy)
    };
    assert_eq!(outcome(facts([warned]), &denying()), FAILED);
}

#[test]
fn a_failure_is_blamed_on_its_gravest_cause() {
    use End::*;
    let usual = &Policy::default();
    let blame = |checks: Vec<Check>, policy| judge_variant(facts(checks), policy).blame;
    assert_eq!(
        blame(vec![guessed(Finds(Error), usual)], usual),
        Some(Blame::GuessedError)
    );
    let strict = &denying();
    assert_eq!(
        blame(vec![guessed(Finds(Error), strict)], strict),
        Some(Blame::Finding)
    );
    assert_eq!(
        blame(
            vec![guessed(Finds(Error), usual), case(Finds(Error), usual)],
            usual
        ),
        Some(Blame::Finding)
    );
    assert_eq!(
        blame(
            vec![guessed(Finds(Error), usual), case(Fails, usual)],
            usual
        ),
        Some(Blame::Run)
    );
    assert_eq!(
        blame(vec![case(Fails, usual), case(BadInput, usual)], usual),
        Some(Blame::Input)
    );
}

fn record(guesses: End, cases: &[End], compared: Option<Likeness>, policy: &Policy) -> Record {
    let checks = cases
        .iter()
        .map(|&end| case(end, policy))
        .chain([guessed(guesses, policy)]);
    let verdict: Verdict = judge_variant(facts(checks), policy);
    Record {
        verdict,
        comparison: compared.map(|verdict| Comparison {
            verdict,
            ..Comparison::default()
        }),
        ..Record::default()
    }
}

#[test]
fn a_run_passes_only_if_no_variant_fails_and_something_was_shown() {
    use End::*;
    let plain = |end| record(end, &[], None, &Policy::default());
    let with_case = |end| record(Clean, &[end], None, &Policy::default());
    let compared = |end, likeness| record(end, &[], Some(likeness), &allowing(Kind::Unchecked));
    let variants = |failed, unchecked, has_only_guessed_errors| {
        Some(Complaint::Variants {
            failed,
            unchecked,
            has_only_guessed_errors,
        })
    };
    let lacks = |proof| Some(Complaint::Lacks(proof));
    let table = [
        (vec![], None),
        (vec![plain(Clean), plain(Skips)], None),
        (vec![plain(Clean), plain(Fails)], variants(1, 0, false)),
        (
            vec![plain(Clean), plain(Gives(Gap::Budget))],
            variants(0, 1, true),
        ),
        (
            vec![plain(Finds(Error)), plain(Gives(Gap::Budget))],
            variants(1, 1, true),
        ),
        (
            vec![plain(Finds(Error)), plain(Fails)],
            variants(2, 0, false),
        ),
        (vec![plain(Skips)], lacks(Proof::Ran)),
        (vec![with_case(Skips), plain(Clean)], lacks(Proof::RanCase)),
        (vec![with_case(Skips), with_case(Clean)], None),
        (
            vec![
                compared(Clean, Likeness::Equal),
                compared(Skips, Likeness::NotMade),
            ],
            None,
        ),
        (
            vec![compared(Clean, Likeness::NotMade)],
            lacks(Proof::Compared),
        ),
        (
            vec![compared(Gives(Gap::NotCompared), Likeness::NotMade)],
            None,
        ),
    ];
    let no_gaps = CaseGaps::default();
    let none_applies = CaseGaps {
        none_applies: true,
        ..no_gaps
    };
    let one_caseless = CaseGaps {
        caseless: &["new"],
        are_refused: true,
        ..no_gaps
    };
    assert_eq!(
        judge_run(&[plain(Clean)], one_caseless, |_| false),
        Some(Complaint::Caseless(vec!["new".into()]))
    );
    assert_eq!(
        judge_run(&[plain(Fails)], one_caseless, |_| false),
        variants(1, 0, false)
    );
    for (row, (records, complaint)) in table.iter().enumerate() {
        assert_eq!(
            &judge_run(records, no_gaps, |_| false),
            complaint,
            "row {row}"
        );
    }
    assert_eq!(
        judge_run(&[], none_applies, |_| false),
        lacks(Proof::RanCase)
    );
    assert_eq!(
        judge_run(&[plain(Clean)], none_applies, |_| false),
        lacks(Proof::RanCase)
    );
    assert_eq!(
        judge_run(&[plain(Skips)], no_gaps, |proof| proof == Proof::Ran),
        None
    );
    assert_eq!(
        judge_run(&[plain(Skips)], no_gaps, |proof| proof != Proof::Ran),
        lacks(Proof::Ran)
    );
    assert_eq!(
        judge_run(&[plain(Fails)], no_gaps, |_| true),
        variants(1, 0, false)
    );
}

#[test]
fn a_case_that_fails_beside_an_accepted_error_names_it() {
    let reason = |end| {
        let policy = &allowing(Kind::Race);
        let failed = Check {
            end: Err(Stop::Failed("why".into())),
            ..case(end, policy)
        };
        judge_variant(facts([failed]), policy).reason
    };
    assert!(reason(End::Finds(Error)).contains("by the accepted a.comp:1: error[race]"));
    assert!(reason(End::Finds(Warning)).ends_with("why"));
}
