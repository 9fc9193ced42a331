//! Puts what the simulator saw at the user's lines.

use std::collections::BTreeSet;

use super::compare::values::{Agreement, Tolerance, agreement};
use super::finding::{Acceptance, Accepted, Finding, Fingerprint, Place, Severity};
use super::lines::Lines;
use super::verdict::Suspect;
use crate::devices::simulator::hazard::Hazard;
use crate::devices::simulator::observers::Words;
use crate::scenarios::finding_kind::FindingKind;
use crate::scenarios::scenario::Aspect;
use crate::scenarios::trials::{Evidence, Nature, Sighting, SizePair, Standing, Trial};

pub fn located(sighting: Sighting, lines: &Lines) -> Suspect {
    let Sighting {
        kind,
        words,
        inputs,
        needs,
        evidence,
        follows,
        ..
    } = sighting;
    let at = Vec::from_iter(words.labels.iter().map(|&(site, _)| lines.at(site)));
    let mut comments = at
        .iter()
        .flat_map(|line| line.allowed())
        .filter_map(|name| name.parse::<FindingKind>().ok());
    let is_allowed = comments.any(|allowed| allowed.covers(kind));
    let is_race = FindingKind::Race.covers(kind);
    let fingerprint = Fingerprint {
        file: at[0].file.name.clone(),
        kind,
        code: if at[0].number == 0 {
            words.message.replace(|c: char| c.is_ascii_digit(), "")
        } else {
            at[0].code()
        },
        other: at
            .get(1)
            .filter(|line| is_race && line.number > 0)
            .map(|line| line.code()),
    };
    let mut places = at
        .iter()
        .zip(words.labels)
        .map(|(line, (_, label))| Place(line.location().at_word(&words.subject).labelled(label)));
    let finding = Finding {
        kind,
        severity: Severity::Warning,
        place: places.next().expect("a fault has its own site"),
        message: words.message,
        related: places.next(),
        inputs,
        needs,
        accepted: Accepted(is_allowed.then_some(Acceptance::Comment)),
        fingerprint,
    };
    Suspect {
        finding,
        evidence,
        follows,
    }
}

/// A result that depends on the subgroup size. A fault in either trial is the better explanation.
pub fn difference(pair: &SizePair, has_low_precision: bool) -> Option<Sighting> {
    let [usual, other] = &pair.trials;
    let is_sound = |trial: &Trial| {
        trial.ran.stopped.is_none()
            && !trial.log.hazards.has(Hazard::Race)
            && !trial
                .log
                .faults
                .iter()
                .any(|fault| fault.cause.is_undefined())
    };
    if !is_sound(usual) || !is_sound(other) || usual.ran.sample != other.ran.sample {
        return None;
    }
    let written = [&other.ran.written, &usual.ran.written];
    let Agreement::Different { report, .. } = agreement(
        &usual.scenario.plan,
        &usual.scenario.run,
        written,
        Tolerance::of(has_low_precision),
    ) else {
        return None;
    };
    let sizes = [other, usual].map(|trial| trial.scenario.subgroup_size);
    let label = format!(
        "with {} lanes in place of {}, {}",
        sizes[0],
        sizes[1],
        report.lines().next().unwrap_or_default()
    );
    Some(Sighting {
        kind: FindingKind::Subgroup,
        words: Words {
            message: "the result depends on the subgroup size".into(),
            labels: vec![(pair.site, label)],
            subject: String::new(),
        },
        inputs: pair.inputs.clone(),
        needs: Vec::new(),
        evidence: Evidence {
            nature: Nature::Other,
            is_undefined: false,
            standing: Standing::Expected,
            guesses: BTreeSet::from([Aspect::SubgroupSize]),
            is_avoided: false,
            has_invented_constants: false,
        },
        is_unset_output: false,
        follows: None,
    })
}
