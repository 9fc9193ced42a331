//! Matches cases with variants, and checks every name in them before anything runs.

use std::collections::HashMap;

use wildmatch::WildMatch;

use super::case::{Case, Entry, Located};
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

/// The cases of each variant, by its name.
pub fn assign<'a>(
    cases: &'a [Case],
    builds: &'a Builds,
    evaluator: &Evaluator,
) -> Result<HashMap<&'a str, Vec<&'a Case>>, Failure> {
    let (mut assigned, mut errors) = (HashMap::<&str, Vec<&Case>>::new(), Vec::new());
    for case in cases {
        let variants = variants_of(case, builds, evaluator).unwrap_or_else(|error| {
            errors.push(error);
            Vec::new()
        });
        for (variant, stored) in variants {
            errors.extend(
                check_names(case, variant, stored)
                    .err()
                    .map(|error| error.in_variant(&variant.name)),
            );
            let list = assigned.entry(&variant.name).or_default();
            // Two folders may each have a variant of this name.
            if !list.last().is_some_and(|last| std::ptr::eq(*last, case)) {
                list.push(case);
            }
        }
    }
    Failure::check(errors).map(|()| assigned)
}

fn variants_of<'a>(
    case: &Case,
    builds: &'a Builds,
    evaluator: &Evaluator,
) -> Result<Vec<(&'a Variant, Stored<'a>)>, Diagnostic> {
    let names = || builds.variants().map(|(variant, _)| variant.name.as_str());
    for Located {
        value: pattern,
        location,
    } in &case.variants
    {
        if !case.is_optional
            && !names()
                .chain(builds.left_out())
                .any(|name| WildMatch::new(pattern).matches(name))
        {
            let message = format!("`{pattern}` in case `{}` matches no variant", case.name);
            return Err(Diagnostic::new(message)
                .at(location.clone())
                .suggest(pattern, names()));
        }
    }
    let matches = |name: &str| {
        case.variants
            .iter()
            .any(|pattern| WildMatch::new(&pattern.value).matches(name))
    };
    let matching = builds
        .variants()
        .filter(|(variant, _)| matches(&variant.name));
    let Some(Located {
        value: condition,
        location,
    }) = &case.condition
    else {
        return Ok(matching.collect());
    };
    let error = |message: String| Diagnostic::new(message).at(location.clone());
    let mut kept = Vec::new();
    for (variant, stored) in matching {
        let expression =
            Expression::new("", &format!("bool(\n{condition}\n)"), variant, |_, _| None);
        if evaluator
            .evaluate(expression)
            .map_err(|cause| error(cause.to_string()).in_variant(&variant.name))?
            == [Number::Int(1)]
        {
            kept.push((variant, stored));
        }
    }
    if kept.is_empty() && !case.is_optional && !builds.left_out().any(matches) {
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
