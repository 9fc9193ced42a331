//! Turns what went wrong with a variant into a report that points at the line the user wrote.

use crate::build::context::BuildContext;
use crate::build::expand::{ResolvedText, VariantSources};
use crate::build::preprocess::{MacroUse, Preprocessor};
use crate::build::source::{Import, Language, identifiers, include_lines, without_comments};
use crate::build::toolchain::{
    CompilerInput, ExternalKind, Remarks, TranslateError, TranslateFault,
};
use crate::manifest::target::{DebugInfo, Optimization};
use crate::manifest::{Binding, Fallback, Interface};
use crate::support::diagnostic::{Diagnostic, Hint, Location};
use crate::support::limits;

/// The variant's template as a whole.
pub fn template(sources: &VariantSources) -> Location {
    sources.unit.texts[sources.variant.text].text.location(0)
}

/// A report on the variant as a whole.
fn about(sources: &VariantSources, message: impl ToString) -> Diagnostic {
    Diagnostic::new(message)
        .at(template(sources))
        .in_variant(&sources.variant.label)
}

pub fn oversized_struct(sources: &VariantSources, name: &str) -> Diagnostic {
    let place = sources
        .first_mention(name)
        .unwrap_or_else(|| template(sources));
    let message = format!(
        "the struct `{name}` is over the limit of {} members, with those of the structs in it",
        limits::STRUCT_MEMBERS
    );
    Diagnostic::new(message)
        .at(place.at_word(name))
        .in_variant(&sources.variant.label)
        .note("an array counts as one member")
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
    let mut read = Vec::from_iter(identifiers(&place.text).map(str::to_owned));
    let mut expansion = line.trim().to_owned();
    let macros = macro_use(sources, error);
    let has_macros = macros.is_some();
    if let Some(MacroUse {
        expansion: tokens,
        macros,
    }) = macros
    {
        expansion = tokens;
        let definitions = macros.iter().filter_map(|one| {
            let place = sources.texts().nth(one.file)?.text.location(one.line);
            read.extend(
                identifiers(&place.text)
                    .chain([&*one.name])
                    .map(str::to_owned),
            );
            // A macro that a parameter or a flag defines has no line.
            (place.line > 0).then(|| {
                place
                    .at_word(&one.name)
                    .labelled(format!("`{}` is defined here", one.name))
            })
        });
        let mut definitions = Vec::from_iter(definitions);
        // Those that hold the token at fault come first.
        definitions
            .sort_by_key(|place| error.token.is_empty() || !place.text.contains(&error.token));
        report
            .locations
            .extend(definitions.into_iter().take(SHOWN_MACROS));
    }
    let is_hidden = report.locations[0].column == 0 && expansion != place.text.trim();
    if !expansion.is_empty() && (has_macros || is_hidden) {
        let start: String = expansion.chars().take(200).collect();
        report = report.note(format!("the line expands to: {start}"));
    }
    if lacks_16_bit_types(sources) && error.token.contains("16_t") {
        report = report.hint(enable_16_bit_types());
    }
    let own = &sources.unit.texts[sources.variant.text].text.expansion;
    if sources.unit.language == Language::Glsl && own.scan.version_line.is_none() {
        report = report
            .note("the shader has no `#version` line")
            .hint(Hint::GiveVersion);
    } else if line.contains("PRECISION")
        && !sources
            .texts()
            .any(|resolved| resolved.text.expansion.text.contains("define PRECISION"))
    {
        report = report.note("the layout helpers need `#define PRECISION ${PRECISION}` above them");
    }
    report.in_variant(sources.variant.label_with(&read))
}

/// How many of the macros on a faulty line have their definitions shown.
const SHOWN_MACROS: usize = 2;

fn macro_use(sources: &VariantSources, error: &TranslateError) -> Option<MacroUse> {
    let input = Some(sources.compiler_input()).filter(CompilerInput::is_for_glslang)?;
    Preprocessor::default().macro_use(&input, &sources.text_digests(), error.file, error.line)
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
pub fn wide_half(sources: &VariantSources) -> Option<Diagnostic> {
    if !lacks_16_bit_types(sources) {
        return None;
    }
    let is_half = |word: &str| {
        let shape = word.strip_prefix("half").map(str::as_bytes);
        matches!(
            shape,
            Some([] | [b'1'..=b'4'] | [b'1'..=b'4', b'x', b'1'..=b'4'])
        )
    };
    let texts = || sources.texts().map(|resolved| &resolved.text.expansion);
    let is_macro = |word: &str| {
        texts()
            .flat_map(|text| &text.scan.macros)
            .any(|(name, _)| name == word)
    };
    let words = texts().flat_map(|text| identifiers(&text.text));
    let (name, place) = words
        .filter(|word| is_half(word) && !is_macro(word))
        .find_map(|name| Some((name, sources.first_mention(name)?)))?;
    let error =
        Diagnostic::new("dxc gives `half` 32 bits, in memory too, unless 16-bit types are on");
    Some(
        error
            .at(place.at_word(name))
            .in_variant(&sources.variant.label)
            .note(format!(
                "if 32 bits are meant, write `{0}`, or define the macro `{name}={0}`",
                name.replace("half", "float")
            ))
            .hint(enable_16_bit_types()),
    )
}

/// Warns of what the user should know about a module that was built.
pub fn warn_of_module(
    sources: &VariantSources,
    interface: &Interface,
    remarks: &Remarks,
    context: &BuildContext,
) {
    warn_of_level(sources, remarks, context);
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

fn warn_of_level(sources: &VariantSources, remarks: &Remarks, context: &BuildContext) {
    let is_optimised = remarks.optimization != Optimization::None;
    if let Some(novelty) = remarks.too_new.as_ref().filter(|_| !remarks.validated) {
        let also = if is_optimised { "" } else { " and unoptimised" };
        let message =
            format!("written unvalidated{also}, because no validator knows its {novelty}");
        return context.notify(about(sources, message).hint(Hint::DeclareNewerTools));
    }
    let Some(Fallback { reason, .. }) = &remarks.fallback else {
        return;
    };
    if is_optimised {
        return context.notify(about(
            sources,
            format!(
                "optimised at the level `{}`, because {reason}",
                remarks.optimization
            ),
        ));
    }
    let how = &sources.variant.finish;
    let is_built_in = how.declared.optimizer.is_none();
    let mut warning = about(sources, format!("left unoptimised, because {reason}"));
    // Some debug information is beyond either optimiser.
    if is_built_in && how.optimization != Optimization::Fast && how.debug == DebugInfo::None {
        warning = warning.note("the level `fast` uses spvkiln's own optimiser instead");
    }
    if remarks.too_new.is_some() && is_built_in {
        context.notify(warning.hint(Hint::DeclareNewerTools));
    } else if remarks.timed_out {
        context.warn(
            warning
                .hint(Hint::RaiseCompileTimeout)
                .note("the parameter `OPTIMIZE` can choose another level for this variant"),
        );
    } else {
        context.warn(warning);
    }
}

/// Two declarations of one binding that no descriptor set layout serves as each seems to mean.
fn mixed_kinds(sources: &VariantSources, binding: &Binding) -> Option<Diagnostic> {
    let kind = |declared: &Binding| declared.descriptor_type.served_by();
    let other = binding
        .aliases
        .iter()
        .find(|alias| kind(alias) != kind(binding) || (alias.count == 1) != (binding.count == 1))?;
    let described = |declared: &Binding| {
        let noun = declared.descriptor_type.name().replace('_', " ");
        match declared.count {
            1 => format!("the {noun} `{}`", declared.name),
            _ => format!("the array of {noun}s `{}`", declared.name),
        }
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
            .note(if kind(other) == kind(binding) {
                "all of an array's descriptors are in its one binding, and the single declaration is the first of them"
            } else {
                "a binding holds one kind of descriptor, so give each its own"
            }),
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
