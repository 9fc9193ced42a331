//! Matches cases with variants, and checks every name in them before anything runs.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::ops::Bound;

use wildmatch::WildMatch;

use super::case::{Case, Entry, Located};
use super::error::EvaluationError;
use super::evaluator::Evaluator;
use super::expression::Expression;
use super::names::{self, Names};
use super::structs::with_structs;
use crate::dispatch::data::Number;
use crate::manifest::Variant;
use crate::scenarios::builds::{Builds, Stored};
use crate::scenarios::plan::Plan;
use crate::scenarios::subject::Subject;
use crate::support::diagnostic::{Diagnostic, Failure};
use crate::support::workers;

/// The cases of each variant, by its name.
pub fn assign<'a>(
    cases: &'a [Case],
    builds: &'a Builds,
    evaluator: &Evaluator,
) -> Result<HashMap<&'a str, Vec<&'a Case>>, Failure> {
    let mut by_name = ByName::new();
    for (place, (variant, stored)) in builds.variants().enumerate() {
        by_name
            .entry(variant.name.as_str())
            .or_default()
            .push((place, variant, stored));
    }
    let left_out = BTreeSet::from_iter(builds.left_out());
    let matched =
        workers::parallel_map(workers::default_count(), cases, |case| {
            match variants_of(case, &by_name, &left_out, evaluator) {
                Ok(variants) => {
                    let errors = variants.iter().filter_map(|&(variant, stored)| {
                        Some(
                            check_names(case, variant, stored)
                                .err()?
                                .in_variant(&variant.name),
                        )
                    });
                    (Vec::from_iter(errors), variants)
                }
                Err(error) => (vec![error], Vec::new()),
            }
        });
    let mut assigned = HashMap::<&str, Vec<&Case>>::new();
    let mut errors = Vec::new();
    for (case, (own_errors, variants)) in cases.iter().zip(matched) {
        errors.extend(own_errors);
        for (variant, _) in variants {
            let list = assigned.entry(&variant.name).or_default();
            // Two folders may each have a variant of this name.
            if !list.last().is_some_and(|last| std::ptr::eq(*last, case)) {
                list.push(case);
            }
        }
    }
    Failure::check(errors).map(|()| assigned)
}

/// Each with its place in the builds.
type ByName<'a> = BTreeMap<&'a str, Vec<(usize, &'a Variant, Stored<'a>)>>;

/// All names that a pattern can match lie in this range.
fn range_of(pattern: &str) -> (Bound<String>, Bound<String>) {
    match pattern.split_once(['*', '?']) {
        Some((start, _)) => (
            Bound::Included(start.into()),
            Bound::Included(format!("{start}{}", char::MAX)),
        ),
        None => (
            Bound::Included(pattern.into()),
            Bound::Included(pattern.into()),
        ),
    }
}

fn variants_of<'a>(
    case: &Case,
    by_name: &ByName<'a>,
    left_out: &BTreeSet<&str>,
    evaluator: &Evaluator,
) -> Result<Vec<(&'a Variant, Stored<'a>)>, Diagnostic> {
    let mut matching = BTreeMap::new();
    let mut matches_left_out = false;
    for Located {
        value: pattern,
        location,
    } in &case.variants
    {
        let (wild, (start, end)) = (WildMatch::new(pattern), range_of(pattern));
        let range = (
            start.as_ref().map(String::as_str),
            end.as_ref().map(String::as_str),
        );
        let found = Vec::from_iter(
            by_name
                .range::<&str, _>(range)
                .filter(|(name, _)| wild.matches(name))
                .flat_map(|(_, variants)| variants),
        );
        let is_left_out = left_out
            .range::<&str, _>(range)
            .any(|name| wild.matches(name));
        if found.is_empty() && !is_left_out && !case.is_optional {
            let message = format!("`{pattern}` in case `{}` matches no variant", case.name);
            return Err(Diagnostic::new(message)
                .at(location.clone())
                .suggest(pattern, by_name.keys().copied()));
        }
        matches_left_out |= is_left_out;
        matching.extend(
            found
                .into_iter()
                .map(|&(place, variant, stored)| (place, (variant, stored))),
        );
    }
    let matching = matching.into_values();
    let Some(Located {
        value: condition,
        location,
    }) = &case.condition
    else {
        return Ok(matching.collect());
    };
    let error = |message: String| Diagnostic::new(message).at(location.clone());
    let matching = Vec::from_iter(matching);
    let code = format!("bool(\n{condition}\n)");
    let expression = |variant: &Variant| Expression::new("", &code, variant, |_, _| None);
    let expressions = Vec::from_iter(matching.iter().map(|(variant, _)| expression(variant)));
    let mut answers = Vec::new();
    for alike in expressions.chunk_by(Expression::is_like) {
        if let Ok(all) = evaluator.evaluate(Expression::joined(alike)) {
            answers.extend(all);
            continue;
        }
        // One by one, the error can name its variant.
        for (variant, _) in &matching[answers.len()..][..alike.len()] {
            let failed =
                |cause: EvaluationError| error(cause.to_string()).in_variant(&variant.name);
            answers.extend(evaluator.evaluate(expression(variant)).map_err(failed)?);
        }
    }
    let holds = |(found, answer)| (answer == Number::Int(1)).then_some(found);
    let kept = Vec::from_iter(matching.into_iter().zip(answers).filter_map(holds));
    if kept.is_empty() && !case.is_optional && !matches_left_out {
        return Err(error(format!(
            "case `{}` matches no variant for which `where` holds",
            case.name
        )));
    }
    Ok(kept)
}

fn check_names(case: &Case, variant: &Variant, stored: Stored) -> Result<(), Diagnostic> {
    if !case.runs() {
        return Ok(());
    }
    let entry = names::entry_point(variant, case)?;
    // A variant that cannot be loaded or planned says so in its own result.
    let Ok(subject) = Subject::load(variant, stored) else {
        return Ok(());
    };
    let subject = with_structs(case, subject.for_entry(&entry.name))?;
    case.spec
        .iter()
        .try_for_each(|entry| names::spec_constant(&subject.variant, entry).map(drop))?;
    let Ok(plan) = Plan::wished(&subject, entry, &case.wishes()) else {
        return Ok(());
    };
    let names = Names::of(&plan);
    case.push
        .iter()
        .try_for_each(|entry| names.find(entry, true).map(drop))?;
    // The case's constants may lengthen an array of descriptors, and then the run finds the name.
    let is_settled = |entry: &&Entry| {
        !(case.sets_constants()
            && entry.name.contains('[')
            && names.meanings(&entry.name).is_empty())
    };
    case.sizes
        .iter()
        .chain(&case.inputs)
        .filter(is_settled)
        .try_for_each(|entry| names.find(entry, false).map(drop))?;
    for name in case
        .layout
        .names()
        .filter(|name| !(case.sets_constants() && name.value.contains('[')))
    {
        names.resource(name)?;
    }
    for entry in case.expect.iter().filter(is_settled) {
        if !names
            .find(entry, false)?
            .resource
            .is_some_and(|index| plan.job.resources[index].output)
        {
            let message = format!(
                "the shader cannot write `{}`, so there is nothing to expect of it",
                entry.name
            );
            return Err(Diagnostic::new(message).at(entry.location.clone()));
        }
    }
    Ok(())
}
