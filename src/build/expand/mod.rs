//! The first step: from declared files to one unit for each template.

mod assemble;
mod choices;
mod conditions;
mod draft;
mod entry_points;
mod filter;
mod headers;
mod input;
mod mentions;
mod plan;
mod render;
mod roles;
mod settings;
mod spread;
mod unit;
mod unread;

use std::collections::{HashMap, HashSet};
use std::path::Path;
use std::sync::Arc;

use self::assemble::Assembler;
use self::draft::Draft;
use self::headers::Headers;
use self::plan::{Plan, same_name, same_template_name};
use self::render::{Renderer, Role, Spent};
pub use self::settings::{BadValue, Fit, SettingFlags, Settings, key_and_value};
pub use self::spread::spread;
use self::unit::Text;
pub use self::unit::{Listed, ResolvedText, Unit, VariantSources};
use self::unread::Readers;
use super::context::BuildContext;
use super::output::Output;
use super::source::{self, Declared, Includable, Includes, stem};
use super::variants::Variant;
use crate::manifest::SourceDigest;
use crate::manifest::profile::Profile;
use crate::support::diagnostic::{Diagnostic, Failure, Result, merge};
use crate::support::digest::Digest;
use crate::support::files::Inputs;
use crate::support::source_file::SourceFile;
use crate::support::workers::Worker;

/// The templates that could be expanded, and the errors of the others.
pub struct Expanded {
    /// Sorted by template.
    pub units: Vec<Unit>,
    /// The variants that were not expanded, since no filter matches them.
    pub passed_over: Vec<String>,
    errors: Vec<Diagnostic>,
}

impl Expanded {
    pub fn whole(self) -> Result<Vec<Unit>> {
        Failure::check(self.errors).map(|()| self.units)
    }

    /// Goes on with the units that there are, so that one bad file does not hide the errors of the others.
    pub fn and_then<T>(self, step: impl FnOnce(Vec<Unit>) -> Result<T>) -> Result<T> {
        let Self {
            units, mut errors, ..
        } = self;
        match step(units) {
            Ok(result) => Failure::check(errors).map(|()| result),
            Err(Failure(more)) => {
                errors.extend(more);
                Err(Failure(merge(errors)))
            }
        }
    }
}

/// Adds what it reads to `inputs`, even if it fails later.
pub fn expand(
    declared: &Declared,
    settings: &Settings,
    context: &BuildContext,
    inputs: &mut Inputs,
) -> Result<Expanded> {
    let warn = |warnings: &[Diagnostic]| {
        warnings
            .iter()
            .for_each(|warning| context.warn(warning.clone()))
    };
    inputs.add(settings.fit.iter().flat_map(|fit| &fit.profile.files));
    let mut tree = source::discover(declared, &Output::holds_one)?;
    warn(&tree.warnings);
    inputs.folders.extend(tree.searched.iter().cloned());
    inputs
        .files
        .extend(tree.shaders.iter().map(|shader| shader.path.clone()));
    inputs
        .files
        .extend(tree.variant_files.iter().map(|file| file.path.clone()));
    let mut plan = context
        .timeline
        .record("step", "read variant files", None, || {
            Plan::new(&tree, declared)
        })?;
    warn(&plan.warnings);
    for (path, language) in plan.languages() {
        tree.set_language(path, language, declared);
        inputs.files.insert(path.to_owned());
    }
    let mut passed_over = filter::variants(&mut plan, &tree, declared);
    let device = settings.fit.as_ref().map_or_else(
        || Profile::baseline(settings.target().vulkan()),
        |fit| fit.profile.clone(),
    );
    let renderer = Renderer::new(settings, declared, &device, context)?;

    let mut drafts = Draft::of_all(&tree.shaders, &plan, &renderer, context);

    let shader_paths: HashSet<&Path> = tree
        .shaders
        .iter()
        .map(|shader| shader.path.as_path())
        .collect();
    let includes = Includes::new(&tree, declared, |path| {
        let (_, variants) = plan.of(path).filter(|_| !shader_paths.contains(path))?;
        Some(
            variants
                .iter()
                .map(|variant| variant.name.clone())
                .collect(),
        )
    })?;
    for forced in declared.forced_includes() {
        includes.resolve(Path::new(""), &forced)?;
    }
    let texts = drafts.iter().flat_map(|draft| {
        draft
            .variants
            .iter()
            .map(|(_, text)| (draft.shader.path.as_path(), text))
    });
    let headers = Headers::follow(&includes, texts, |new| {
        context.pool.map(new, |worker, header| {
            expand_header(worker, header, &plan, &renderer, declared)
        })
    });
    roles::drop_headers(&mut drafts, &tree, &includes, &headers, inputs);
    // What the other variants read is not known.
    let is_whole = declared.filters.is_empty();
    if is_whole {
        warn(&roles::idle_files(&tree, &headers));
    }
    inputs
        .files
        .extend(headers.included_files().into_iter().map(Path::to_owned));
    inputs.folders.extend(includes.watched_folders());
    inputs.missed.extend(includes.missed());

    let assembler = Assembler::new(settings, &renderer, &headers, context);
    drafts.retain(|draft| assembler.is_wanted(draft));
    let dotted = roles::told_apart_by_dots(&drafts, declared);
    if !dotted.is_empty() {
        // A template can read its own name, so it all starts again.
        let dotted = declared.dotted.iter().cloned().chain(dotted).collect();
        return expand(
            &Declared {
                dotted,
                ..declared.clone()
            },
            settings,
            context,
            inputs,
        );
    }
    if drafts.is_empty() {
        let places: Vec<String> = declared
            .sources
            .iter()
            .map(|path| path.display().to_string())
            .collect();
        let error = Diagnostic::new(format!("no shader was found in {}", places.join(", ")));
        let advice = if declared.has_built_folder() {
            "that is a built folder, and this command takes the sources that it was built from"
        } else {
            "shaders end in .glsl, .comp, .vert, .frag or another stage's extension"
        };
        return Err(error.note(advice).into());
    }
    passed_over.extend(filter::drafts(&mut drafts, declared, &passed_over)?);
    for draft in drafts
        .iter()
        .filter(|draft| draft.errors.is_none() && draft.variants.is_empty())
        // An empty list is how one says that a shader is not to be built.
        .filter(|draft| draft.entry.is_none_or(|entry| !entry.families.is_empty()))
    {
        let warning = Diagnostic::new(format!("`{}` has no variants", draft.shader.name));
        context.warn(
            draft
                .entry
                .into_iter()
                .fold(warning, |warning, entry| warning.at(entry.location.clone())),
        );
    }
    let mut errors = name_clashes(&drafts, declared);
    let units = drafts
        .into_iter()
        .filter_map(|draft| {
            assembler
                .unit(draft)
                .map_err(|more| errors.extend(more))
                .ok()
        })
        .collect::<Vec<_>>();
    let readers = Readers::new(&units, &plan, settings, &renderer.preludes);
    if errors.is_empty() && is_whole {
        warn(&readers.warnings());
    }
    errors.extend(readers.unknown_device_names(&device));
    let misread = conditions::misread(&units);
    warn(&misread.warnings);
    errors.extend(misread.errors);
    Ok(Expanded {
        units,
        passed_over,
        errors,
    })
}

fn expand_header(
    worker: &mut Worker,
    header: &Includable,
    plan: &Plan,
    renderer: &Renderer,
    declared: &Declared,
) -> Result<Arc<Text>, Vec<Diagnostic>> {
    let file = SourceFile::read(&header.file).map_err(|error| vec![error])?;
    let planned = header.variant.zip(plan.of(&header.file));
    let mut variant = planned.map_or_else(
        || Variant::only(stem(&header.name)),
        |(index, (_, variants))| variants[index].clone(),
    );
    let entry = planned.map(|(_, (entry, _))| entry);
    let rendered = renderer.render(
        worker,
        &file,
        Role::Header,
        entry,
        std::slice::from_ref(&variant),
        &Spent::default(),
    );
    let text = rendered
        .map_err(|errors| Vec::from_iter(errors.into_iter().map(|error| *error.report)))?
        .pop()
        .flatten();
    let skipped = || {
        vec![
            Diagnostic::new(format!(
                "`{}` is included, but `skip_if` leaves it out",
                header.name
            ))
            .at(file.line(0)),
        ]
    };
    let mut text = text.ok_or_else(skipped)?;
    if let Some(text) = Arc::get_mut(&mut text).filter(|_| declared.forces(&header.file)) {
        // The shader has been given that line, in the only place where it may stand.
        text.expansion.remove_version();
    }
    if let (Some(text), Some(_)) = (Arc::get_mut(&mut text), entry) {
        for (name, value) in &text.expansion.computed {
            variant.assign(name, value.clone());
        }
        // A header's parameters stand nowhere else in the manifest.
        text.source = SourceDigest {
            name: header.name.clone(),
            sha256: Digest::of_value(&(text.source.sha256, &variant.parameters)),
        };
    }
    Ok(text)
}

fn name_clashes(drafts: &[Draft], declared: &Declared) -> Vec<Diagnostic> {
    let namesakes = drafts
        .windows(2)
        .filter(|pair| pair[0].shader.name == pair[1].shader.name);
    let mut errors: Vec<Diagnostic> = namesakes
        .map(|pair| {
            same_template_name(
                &pair[0].shader.name,
                [0, 1].map(|n| pair[n].shader.path.as_path()),
                declared,
            )
        })
        .collect();
    if !errors.is_empty() {
        return errors;
    }
    // Where the file system ignores case, two such names would be one file.
    let folded = |name: &str| {
        if cfg!(any(windows, target_vendor = "apple")) {
            name.to_lowercase()
        } else {
            name.to_owned()
        }
    };
    let (mut first_of, mut reported) = (HashMap::new(), HashSet::new());
    for (number, draft) in drafts.iter().enumerate() {
        for (variant, _) in &draft.variants {
            let Some((other_draft, other)) =
                first_of.insert(folded(&variant.name), (draft, variant))
            else {
                continue;
            };
            if reported.insert((number, variant.line)) {
                errors.push(same_name(
                    "variants",
                    &variant.name,
                    [other_draft.place_of(other), draft.place_of(variant)],
                ));
            }
        }
    }
    errors
}
