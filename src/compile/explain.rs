//! Turns what went wrong with a variant into a report that points at the line the user wrote.

use crate::context::BuildContext;
use crate::diagnostic::{Diagnostic, Hint, Location};
use crate::expand::{ResolvedText, VariantSources};
use crate::manifest::{Binding, Interface};
use crate::source::{Import, Language, identifiers, include_lines, without_comments};
use crate::target::Optimization;
use crate::toolchain::{ExternalKind, Remarks, TranslateError, TranslateFault};

/// The variant's template as a whole.
pub fn template(sources: &VariantSources) -> Location {
    sources.unit.texts[sources.variant.text].text.location(0)
}

/// A report on the variant as a whole.
pub fn about(sources: &VariantSources, message: impl ToString) -> Diagnostic {
    Diagnostic::new(message)
        .at(template(sources))
        .in_variant(&sources.variant.label)
}

pub fn translate_error(sources: &VariantSources, error: &TranslateError) -> Diagnostic {
    let resolved = sources
        .texts()
        .nth(error.file)
        .unwrap_or(&sources.unit.texts[sources.variant.text]);
    let place = resolved.text.location(error.line);
    let line = resolved
        .text
        .expansion
        .text
        .lines()
        .nth((error.line as usize).wrapping_sub(1))
        .unwrap_or_default();
    let mut report = match unresolved_include(resolved, line) {
        Some((wanted, cause)) => cause.clone().at(place.clone().at_word(wanted)),
        None => Diagnostic::new(&error.cause).at(place.clone().at_word(&error.token)),
    };
    if let TranslateFault::UnknownName(_) = error.cause {
        report = report.suggest(
            &error.token,
            sources
                .texts()
                .flat_map(|resolved| identifiers(&resolved.text.expansion.text)),
        );
    }
    if report.locations[0].column == 0 && !line.is_empty() && line.trim() != place.text.trim() {
        report = report.note(format!(
            "the line expands to: {}",
            line.trim().chars().take(200).collect::<String>()
        ));
    }
    if lacks_16_bit_types(sources) && error.token.contains("16_t") {
        report = report.hint(enable_16_bit_types());
    }
    let own = &sources.unit.texts[sources.variant.text].text.expansion;
    if sources.unit.language == Language::Glsl && own.scan.version_line.is_none() {
        report = report.note("the shader has no `#version` line");
    } else if line.contains("PRECISION")
        && !sources
            .texts()
            .any(|resolved| resolved.text.expansion.text.contains("define PRECISION"))
    {
        report = report.note("the layout helpers need `#define PRECISION ${PRECISION}` above them");
    }
    report.in_variant(&sources.variant.label)
}

const DXC_16_BIT_TYPES: &str = "-enable-16bit-types";

fn lacks_16_bit_types(sources: &VariantSources) -> bool {
    let compiler = sources.variant.compiler.as_ref();
    compiler.is_some_and(|(compiler, arguments)| {
        compiler.kind == ExternalKind::Dxc
            && !arguments
                .iter()
                .any(|argument| argument == DXC_16_BIT_TYPES)
    })
}

fn enable_16_bit_types() -> Hint {
    Hint::PassToCompiler(ExternalKind::Dxc.to_string(), DXC_16_BIT_TYPES.into())
}

/// dxc takes `half` for `float` unless it is told otherwise, and says nothing.
fn wide_half(sources: &VariantSources) -> Option<Diagnostic> {
    let names = [
        "half", "half2", "half3", "half4", "half2x2", "half3x3", "half4x4",
    ];
    let (name, place) = names
        .iter()
        .filter(|_| lacks_16_bit_types(sources))
        .find_map(|name| Some((name, sources.first_mention(name)?)))?;
    let warning =
        Diagnostic::new("dxc gives `half` 32 bits, in memory too, unless 16-bit types are on");
    Some(
        warning
            .at(place.at_word(name))
            .hint(enable_16_bit_types())
            .in_variant(&sources.variant.label),
    )
}

/// Warns of what the user should know about a module that was built.
pub fn warn_of_module(
    sources: &VariantSources,
    interface: &Interface,
    remarks: &Remarks,
    context: &BuildContext,
) {
    wide_half(sources)
        .into_iter()
        .for_each(|warning| context.warn(warning));
    match (&remarks.too_new, &remarks.fallback) {
        (Some(capability), _) if !remarks.validated => {
            let also = if remarks.fallback.is_some()
                || sources.variant.finish.optimization == Optimization::None
            {
                " and unoptimised"
            } else {
                ""
            };
            let message = format!(
                "written unvalidated{also}, because no validator knows its capability {capability}"
            );
            context.notify(about(sources, message).hint(Hint::DeclareNewerTools));
        }
        (too_new, Some(fallback)) => {
            let warning = about(
                sources,
                format!("left unoptimised, because {}", fallback.reason),
            );
            match too_new {
                Some(_) if sources.variant.finish.declared.optimizer.is_none() => {
                    context.notify(warning.hint(Hint::DeclareNewerTools))
                }
                _ => context.warn(warning),
            }
        }
        _ => {}
    }
    // clspv's kernels share binding numbers, and each runs by itself.
    if interface.opencl.is_some() {
        return;
    }
    interface
        .bindings
        .iter()
        .filter_map(|binding| mixed_kinds(sources, binding))
        .for_each(|warning| context.warn(warning));
}

fn mixed_kinds(sources: &VariantSources, binding: &Binding) -> Option<Diagnostic> {
    let kind = |declared: &Binding| declared.descriptor_type.served_by();
    let other = binding
        .aliases
        .iter()
        .find(|alias| kind(alias) != kind(binding))?;
    let described = |declared: &Binding| {
        format!(
            "the {} `{}`",
            declared.descriptor_type.name().replace('_', " "),
            declared.name
        )
    };
    let place = sources.first_mention(other.block.as_ref().unwrap_or(&other.name));
    let message = format!(
        "binding {} of set {} is both {} and {}",
        binding.binding,
        binding.set,
        described(binding),
        described(other)
    );
    let warning = Diagnostic::new(message).at(place.unwrap_or_else(|| template(sources)));
    Some(
        warning
            .in_variant(&sources.variant.label)
            .note("a binding holds one kind of descriptor, so give each its own"),
    )
}

fn unresolved_include<'l>(
    resolved: &'l ResolvedText,
    line: &str,
) -> Option<(&'l str, &'l Diagnostic)> {
    let imported = || {
        Import::on(&without_comments(line))?
            .files()
            .into_iter()
            .next()
    };
    let named = include_lines(line).pop()?.or_else(imported)?;
    let (wanted, resolution) = resolved
        .text
        .expansion
        .scan
        .includes
        .iter()
        .zip(&resolved.includes)
        .find(|(wanted, _)| **wanted == named)?;
    Some((wanted, resolution.as_ref().err()?))
}
