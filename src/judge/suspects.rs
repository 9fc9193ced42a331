//! Puts what the simulator saw at the user's lines.

use std::collections::BTreeSet;

use super::compare::values::{Agreement, Tolerance, agreement};
use super::finding::{Acceptance, Accepted, Finding, Fingerprint, Place, Severity};
use super::lines::Lines;
use super::verdict::Suspect;
use crate::devices::simulator::hazard::Hazard;
use crate::devices::simulator::observers::Words;
use crate::dispatch::data::{Contents, Scalar, Shape};
use crate::judge::compare::values::place;
use crate::scenarios::finding_kind::FindingKind;
use crate::scenarios::trials::{Evidence, Nature, Pipeline, Sighting, SizePair, Standing, Trial};

pub fn located(sighting: Sighting, lines: &Lines) -> Suspect {
    let Sighting {
        kind,
        words,
        inputs,
        needs,
        condition,
        evidence,
        follows,
        ..
    } = sighting;
    let mut at = Vec::from_iter(words.labels.iter().map(|&(site, _)| lines.at(site)));
    let declaration = (kind == FindingKind::UnwrittenOutput)
        .then(|| lines.declaration(&words.subject))
        .flatten();
    at[0] = declaration.as_ref().unwrap_or(at[0]);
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
        condition,
        advice: words.advice,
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
    if !is_sound(usual) || !is_sound(other) || usual.ran.sample() != other.ran.sample() {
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
    let words = Words {
        message: "the result depends on the subgroup size".into(),
        labels: vec![(pair.site, label)],
        subject: String::new(),
        advice: None,
    };
    Some(warning(FindingKind::Subgroup, words, pair.inputs.clone()))
}

/// The first value of each output that two runs of a shape leave as it was. They differ only in what it held.
pub fn unwritten(
    pipeline: &Pipeline,
    [marked, zeroed]: [&Trial; 2],
    index: usize,
) -> Option<Sighting> {
    let resource = &pipeline.plan.job.resources[index];
    let part = &pipeline.plan.parts[index];
    let [first, second] = [marked, zeroed].map(|trial| {
        trial.scenario.run.contents[index].after(resource.size, &trial.ran.written[index])
    });
    let places = part.shape.places(0, resource.size);
    let is_left = |&(offset, scalar): &(usize, Scalar)| {
        (offset..offset + scalar.size()).all(|at| (first[at], second[at]) == (Contents::MARK, 0))
    };
    let name = match &part.shape {
        Shape::Struct(fields) if fields.len() == 1 && !fields[0].name.is_empty() => &fields[0].name,
        _ => &resource.name,
    };
    let words = Words {
        message: format!(
            "`{}` is never written",
            place(name, resource, part, places.iter().position(is_left)?)
        ),
        labels: vec![(
            0,
            format!(
                "{} of its {} values are left as they were",
                places.iter().filter(|place| is_left(place)).count(),
                places.len()
            ),
        )],
        subject: name.clone(),
        advice: None,
    };
    Some(warning(
        FindingKind::UnwrittenOutput,
        words,
        pipeline.describe(&marked.scenario),
    ))
}

/// What shows only in the results of several runs, and is no undefined behaviour.
fn warning(kind: FindingKind, words: Words, inputs: String) -> Sighting {
    Sighting {
        kind,
        words,
        inputs,
        needs: Vec::new(),
        condition: None,
        evidence: Evidence {
            nature: Nature::Other,
            is_undefined: false,
            standing: Standing::Expected,
            guesses: BTreeSet::new(),
            is_avoided: false,
            has_condition: false,
            has_invented_constants: false,
        },
        is_unset_output: false,
        follows: None,
    }
}
