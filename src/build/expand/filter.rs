//! Leaves out the variants that `--filter` does not ask for, as early as their names are known.
//!
//! The stages of programs all stay, since a program is linked whole.

use super::draft::Draft;
use super::plan::Plan;
use crate::build::source::{Declared, Language, Tree};
use crate::build::variants::{Variant, VariantSetting};
use crate::support::diagnostic::Result;
use crate::support::globs::Globs;

/// Takes variants out before their templates run, and gives their names.
pub fn variants(plan: &mut Plan, tree: &Tree, declared: &Declared) -> Vec<String> {
    let globs = Globs::new(&declared.filters);
    let mut passed_over = Vec::new();
    // The text of these can add an entry point to a variant's name.
    let is_named_late = |language| matches!(language, Language::Slang | Language::Hlsl);
    for shader in tree
        .shaders
        .iter()
        .filter(|shader| !is_named_late(shader.language))
    {
        if let Some((entry, variants)) = plan.of_mut(&shader.path)
            && entry.computed.iter().all(|one| one.name != "program")
        {
            let others = variants.extract_if(.., |variant| !is_wanted(variant, &globs));
            passed_over.extend(others.map(|variant| variant.name));
        }
    }
    passed_over
}

/// Takes out the rest, and gives their names. Fails if a filter matches nothing.
pub fn drafts(
    drafts: &mut Vec<Draft>,
    declared: &Declared,
    passed_over: &[String],
) -> Result<Vec<String>> {
    if declared.filters.is_empty() {
        return Ok(Vec::new());
    }
    let globs = Globs::new(&declared.filters);
    let mut others = Vec::new();
    drafts.retain_mut(|draft| {
        let unwanted = draft
            .variants
            .extract_if(.., |(variant, _)| !is_wanted(variant, &globs));
        others.extend(unwanted.map(|(variant, _)| variant.name));
        let may_be_wanted = draft.entry.is_some() || globs.matches(&draft.shader.name);
        !draft.variants.is_empty() || (draft.errors.is_some() && may_be_wanted)
    });
    // A filter may be meant for a template that has failed.
    if drafts.iter().all(|draft| draft.errors.is_none()) {
        let kept = drafts.iter().flat_map(|draft| &draft.variants);
        let names = kept.flat_map(|(variant, _)| {
            let programs = variant.settings.items(VariantSetting::Program).iter();
            Vec::from_iter(
                programs
                    .map(ToString::to_string)
                    .chain([variant.name.clone()]),
            )
        });
        let names = Vec::from_iter(names);
        let all = names.iter().chain(&others).chain(passed_over);
        globs.check(&Vec::from_iter(all.map(String::as_str)))?;
    }
    Ok(others)
}

fn is_wanted(variant: &Variant, globs: &Globs) -> bool {
    globs.matches(&variant.name) || !variant.settings.items(VariantSetting::Program).is_empty()
}
