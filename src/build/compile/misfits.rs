//! Holds variants against the device profile, and finds the line that makes one a misfit.

use std::collections::BTreeMap;

use super::explain::template;
use crate::build::context::BuildContext;
use crate::build::context::jobs::{CompilerJob, Translating};
use crate::build::expand::VariantSources;
use crate::build::source::identifiers;
use crate::build::toolchain::CompilerInput;
use crate::manifest::profile::Misfit;
use crate::manifest::target::DebugInfo;
use crate::manifest::{self, LeftOut};
use crate::spirv::needs::first_line_needing;
use crate::support::diagnostic::{Diagnostic, Hint, Location};
use crate::support::workers::Worker;

/// The variants that do not fit their profile, grouped by template and by what is lacking.
#[derive(Default)]
pub struct Misfits<'a> {
    groups: BTreeMap<(&'a str, String), Group<'a>>,
}

type Group<'a> = (Vec<Misfit>, Vec<&'a VariantSources<'a>>);

impl<'a> Misfits<'a> {
    /// Says why, when `variant` does not fit. That becomes an error unless the user chose to leave such variants out.
    pub fn check(
        &mut self,
        sources: &'a VariantSources<'a>,
        variant: &manifest::Variant,
    ) -> Option<LeftOut> {
        let fit = sources.unit.fit.as_ref()?;
        let misfits = Some(fit.profile.misfits(variant)).filter(|misfits| !misfits.is_empty())?;
        let reasons: Vec<String> = misfits.iter().map(Misfit::to_string).collect();
        if !fit.leave_out {
            let message = format!(
                "the profile {} lacks what this shader needs: {}",
                fit.profile.name,
                reasons.join(", ")
            );
            self.groups
                .entry((&sources.unit.template.name, message))
                .or_insert((misfits, Vec::new()))
                .1
                .push(sources);
        }
        Some(LeftOut {
            name: variant.name.clone(),
            reasons,
            variant: Some(Box::new(variant.clone())),
        })
    }

    pub fn errors(self, context: &BuildContext) -> Vec<Diagnostic> {
        let groups: Vec<_> = self.groups.into_iter().collect();
        context
            .pool
            .map(&groups, |worker, ((_, message), (misfits, variants))| {
                let place = misfits
                    .iter()
                    .find_map(|misfit| locate(worker, variants[0], misfit, context));
                let error =
                    Diagnostic::new(message).at(place.unwrap_or_else(|| template(variants[0])));
                let error = variants.iter().fold(error, |error, sources| {
                    error.in_variant(&sources.variant.label)
                });
                let shipped = variants[0].variant.spec_sets.iter();
                let shipped =
                    shipped.map(|sets| sets.place.clone().labelled("the constants that ship"));
                shipped
                    .fold(error, Diagnostic::at)
                    .hint(Hint::LeaveOutMisfits)
            })
    }
}

fn locate(
    worker: &mut Worker,
    sources: &VariantSources,
    misfit: &Misfit,
    context: &BuildContext,
) -> Option<Location> {
    let need = match misfit {
        Misfit::Feature(name)
        | Misfit::Extension(name)
        | Misfit::Property(name)
        | Misfit::SubgroupOperation(name) => name,
        Misfit::Limit { name, .. } => return declaration(sources, name),
        _ => return None,
    };
    // The module has no lines, so the variant is translated once more with them.
    let input = CompilerInput {
        debug: DebugInfo::Source,
        ..sources.compiler_input()
    };
    let reply: Translating = worker
        .compute(
            &CompilerJob::Translate(input.clone(), context.compile_limit),
            context.compile_limit,
        )
        .ok()?;
    let (name, line) = first_line_needing(&reply.ok()?.module, need)?;
    let file = input
        .files
        .iter()
        .position(|file| file.name == name.trim_start_matches("./"))?;
    Some(sources.texts().nth(file)?.text.location(line))
}

/// The first declaration that counts towards the limit called `name`.
fn declaration(sources: &VariantSources, name: &str) -> Option<Location> {
    let keywords = [
        ("WorkGroup", "local_size_"),
        ("SharedMemory", "shared"),
        ("PushConstants", "push_constant"),
    ];
    let (_, keyword) = keywords.into_iter().find(|(part, _)| name.contains(part))?;
    let declares = |line: &str| {
        let code = line.split("//").next().unwrap_or_default().trim_start();
        !code.starts_with(['*', '/'])
            && identifiers(code).any(|word| {
                word == keyword || (keyword.ends_with('_') && word.starts_with(keyword))
            })
    };
    sources.texts().find_map(|resolved| {
        Some(
            resolved
                .text
                .location(resolved.text.expansion.text.lines().position(declares)? as u32 + 1),
        )
    })
}
