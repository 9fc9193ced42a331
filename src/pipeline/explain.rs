//! Turns what went wrong with a variant into a report that points at the line the user wrote.

use std::collections::BTreeMap;

use super::Workshop;
use super::jobs::{Request, Translating};
use super::unit::{Closure, Linked};
use crate::compile::{self, Program, Remarks};
use crate::diagnostic::{Diagnostic, Location};
use crate::manifest::{self, Binding, DescriptorType, Interface, LeftOut};
use crate::profile::Misfit;
use crate::source::{Language, identifiers, include_lines, without_comments};
use crate::workers::Worker;

/// The variant's template as a whole.
pub fn template(closure: &Closure) -> Location {
    closure.unit.texts[closure.variant.text].text.location(0)
}

pub fn compile_error(closure: &Closure, error: &compile::Error) -> Diagnostic {
    let linked = closure.texts().nth(error.file).unwrap_or(&closure.unit.texts[closure.variant.text]);
    let place = linked.text.location(error.line);
    let line =
        linked.text.expansion.text.lines().nth((error.line as usize).wrapping_sub(1)).unwrap_or_default();
    let mut report = match unresolved_include(linked, line) {
        Some((wanted, cause)) => cause.clone().at(place.clone().at_word(wanted)),
        None => Diagnostic::new(&error.message).at(place.clone().at_word(&error.token)),
    };
    if error.message.contains("undeclared identifier")
        || error.message.contains("no matching overloaded function")
    {
        report = report.suggest(
            &error.token,
            closure.texts().flat_map(|linked| identifiers(&linked.text.expansion.text)),
        );
    }
    if report.locations[0].column == 0 && !line.is_empty() && line.trim() != place.text.trim() {
        report = report
            .note(format!("the line expands to: {}", line.trim().chars().take(200).collect::<String>()));
    }
    let own = &closure.unit.texts[closure.variant.text].text.expansion;
    if closure.unit.language == Language::Glsl && own.scan.version_line.is_none() {
        report = report.note("the shader has no `#version` line");
    } else if line.contains("PRECISION")
        && !closure.texts().any(|linked| linked.text.expansion.text.contains("define PRECISION"))
    {
        report = report.note("the layout helpers need `#define PRECISION ${PRECISION}` above them");
    }
    report.in_variant(&closure.variant.label)
}

/// Warns of what the user should know about a module that was built.
pub fn warn_of_module(closure: &Closure, interface: &Interface, remarks: &Remarks, workshop: &Workshop) {
    let about =
        |message: String| Diagnostic::new(message).at(template(closure)).in_variant(&closure.variant.label);
    let advice = "declare newer tools with --compiler spirv-val=PATH --compiler spirv-opt=PATH";
    match (&remarks.too_new, &remarks.fallback) {
        (Some(capability), _) if !remarks.validated => {
            let message = format!(
                "written unvalidated and unoptimised, because no validator knows its capability {capability}"
            );
            workshop.notify(about(message).note(advice));
        }
        (too_new, Some(fallback)) => {
            let warning = about(format!("left unoptimised, because {}", fallback.reason));
            match too_new {
                Some(_) if closure.variant.finish.declared.optimizer.is_none() => {
                    workshop.notify(warning.note(advice))
                }
                _ => workshop.warn(warning),
            }
        }
        _ => {}
    }
    interface
        .bindings
        .iter()
        .filter_map(|binding| mixed_kinds(closure, binding))
        .for_each(|warning| workshop.warn(warning));
}

fn mixed_kinds(closure: &Closure, binding: &Binding) -> Option<Diagnostic> {
    use DescriptorType::{CombinedImageSampler, SampledImage, Sampler};
    // One combined descriptor serves all three.
    let kind = |declared: &Binding| match declared.descriptor_type {
        SampledImage | Sampler => CombinedImageSampler,
        other => other,
    };
    let other = binding.aliases.iter().find(|alias| kind(alias) != kind(binding))?;
    let described = |declared: &Binding| {
        format!("the {} `{}`", declared.descriptor_type.name().replace('_', " "), declared.name)
    };
    let place = closure.texts().find_map(|linked| {
        let name = other.block.as_ref().unwrap_or(&other.name);
        let code = without_comments(&linked.text.expansion.text);
        let line = code.lines().position(|line| identifiers(line).any(|word| word == name))?;
        Some(linked.text.location(line as u32 + 1))
    });
    let message = format!(
        "binding {} of set {} is both {} and {}",
        binding.binding,
        binding.set,
        described(binding),
        described(other)
    );
    let warning = Diagnostic::new(message).at(place.unwrap_or_else(|| template(closure)));
    Some(
        warning
            .in_variant(&closure.variant.label)
            .note("a binding holds one kind of descriptor, so give each its own"),
    )
}

fn unresolved_include<'l>(linked: &'l Linked, line: &str) -> Option<(&'l str, &'l Diagnostic)> {
    let named = include_lines(line).pop()??;
    let (wanted, link) = linked
        .text
        .expansion
        .scan
        .includes
        .iter()
        .zip(&linked.includes)
        .find(|(wanted, _)| **wanted == named)?;
    Some((wanted, link.as_ref().err()?))
}

/// The variants that do not fit their profile, grouped by template and by what is lacking.
#[derive(Default)]
pub struct Misfits<'a> {
    groups: BTreeMap<(&'a str, String), Group<'a>>,
}

type Group<'a> = (Vec<Misfit>, Vec<&'a Closure<'a>>);

impl<'a> Misfits<'a> {
    /// Says why, when `variant` does not fit. That becomes an error unless the user chose to leave such variants out.
    pub fn check(&mut self, closure: &'a Closure<'a>, variant: &manifest::Variant) -> Option<LeftOut> {
        let fit = closure.unit.fit.as_ref()?;
        let misfits = Some(fit.profile.misfits(variant)).filter(|misfits| !misfits.is_empty())?;
        let reasons: Vec<String> = misfits.iter().map(Misfit::to_string).collect();
        if !fit.leave_out {
            let message = format!(
                "the profile {} lacks what this shader needs: {}",
                fit.profile.name,
                reasons.join(", ")
            );
            self.groups
                .entry((&closure.unit.template.name, message))
                .or_insert((misfits, Vec::new()))
                .1
                .push(closure);
        }
        Some(LeftOut { name: variant.name.clone(), reasons })
    }

    pub fn errors(self, workshop: &Workshop) -> Vec<Diagnostic> {
        let groups: Vec<_> = self.groups.into_iter().collect();
        workshop.pool.map(&groups, |worker, ((_, message), (misfits, closures))| {
            let place = misfits.iter().find_map(|misfit| locate(worker, closures[0], misfit, workshop));
            let error = Diagnostic::new(message).at(place.unwrap_or_else(|| template(closures[0])));
            let error =
                closures.iter().fold(error, |error, closure| error.in_variant(&closure.variant.label));
            error.note("--leave-out-misfits builds the rest and lists these")
        })
    }
}

fn locate(worker: &mut Worker, closure: &Closure, misfit: &Misfit, workshop: &Workshop) -> Option<Location> {
    let need = match misfit {
        Misfit::Feature(name)
        | Misfit::Extension(name)
        | Misfit::Property(name)
        | Misfit::SubgroupOperation(name) => name,
        Misfit::Limit { name, .. } => return declaration(closure, name),
        _ => return None,
    };
    // The module has no lines, so the variant is translated once more with them.
    let program = Program { debug: true, ..closure.program() };
    let reply: Translating = worker
        .call(&Request::Translate(program.clone(), workshop.compile_limit), workshop.compile_limit)
        .ok()?;
    let (file, line) = compile::locate(&reply.ok()?.module, &program, need)?;
    Some(closure.texts().nth(file)?.text.location(line))
}

/// The first declaration that counts towards the limit called `name`.
fn declaration(closure: &Closure, name: &str) -> Option<Location> {
    let keywords =
        [("WorkGroup", "local_size_"), ("SharedMemory", "shared"), ("PushConstants", "push_constant")];
    let (_, keyword) = keywords.into_iter().find(|(part, _)| name.contains(part))?;
    let declares = |line: &str| {
        let code = line.split("//").next().unwrap_or_default().trim_start();
        !code.starts_with(['*', '/'])
            && identifiers(code)
                .any(|word| word == keyword || (keyword.ends_with('_') && word.starts_with(keyword)))
    };
    closure.texts().find_map(|linked| {
        Some(linked.text.location(linked.text.expansion.text.lines().position(declares)? as u32 + 1))
    })
}
