//! Decides which files with a shader's extension are headers, and warns of declared files that play no part.

use std::collections::HashSet;
use std::path::PathBuf;

use super::draft::Draft;
use super::headers::Headers;
use crate::build::source::{
    Declared, Includes, Scan, Shader, Tree, is_header, meant_extension, name_with_dots,
    template_name,
};
use crate::support::diagnostic::{Diagnostic, Location};
use crate::support::files::Inputs;
use crate::support::source_file::file_name;

/// Drops the drafts that are headers: those that have no entry and no `#version`, and that another file includes.
/// A module that is only imported stays a shader if it has entry points.
pub fn drop_headers(
    drafts: &mut Vec<Draft>,
    tree: &Tree,
    includes: &Includes,
    headers: &Headers,
    inputs: &mut Inputs,
) {
    let included = headers.included_files();
    drafts.retain(|draft| {
        let path = draft.shader.path.as_path();
        !(draft.may_be_header() && included.contains(path))
            || (draft.marks_entry_points() && !headers.pasted.contains(path))
    });
    if drafts.iter().any(Draft::may_be_header) {
        let included = included_by_idle_files(drafts, tree, includes, inputs);
        drafts.retain(|draft| !(draft.may_be_header() && included.contains(&draft.shader.path)));
    }
}

/// This reads the headers that no shader reaches too, and the shaders that gave no text.
fn included_by_idle_files(
    drafts: &[Draft],
    tree: &Tree,
    includes: &Includes,
    inputs: &mut Inputs,
) -> HashSet<PathBuf> {
    let mut included = HashSet::new();
    let headers = tree.files.iter().filter(|path| is_header(&file_name(path)));
    let unbuilt = drafts.iter().filter(|draft| draft.variants.is_empty());
    for path in headers.chain(unbuilt.map(|draft| &draft.shader.path)) {
        let wanted = crate::support::text::read(path)
            .map(|text| Scan::of(&text).includes)
            .unwrap_or_default();
        included.extend(
            wanted
                .iter()
                .filter_map(|wanted| includes.resolve(path, wanted).ok())
                .map(|found| found.file)
                .filter(|file| file != path),
        );
        inputs.files.insert(path.clone());
    }
    included
}

/// The shaders that share a name, and that the inner parts of their files' names would tell apart.
pub fn told_apart_by_dots(drafts: &[Draft], declared: &Declared) -> Vec<PathBuf> {
    let namesakes = drafts.chunk_by(|a, b| a.shader.name == b.shader.name);
    let shaders = namesakes
        .filter(|group| group.len() > 1)
        .flatten()
        .map(|draft| draft.shader);
    let has_inner_parts = |shader: &&Shader| {
        let file = file_name(&shader.path);
        name_with_dots(&file, shader.stage) != template_name(&file, shader.stage)
    };
    let paths = shaders
        .filter(has_inner_parts)
        .map(|shader| shader.path.clone());
    paths
        .filter(|path| !declared.dotted.contains(path))
        .collect()
}

/// Warnings of the files that look like sources, but are neither built nor included.
pub fn idle_files(tree: &Tree, headers: &Headers) -> Vec<Diagnostic> {
    let included = headers.included_files();
    let leftovers = tree
        .leftovers
        .iter()
        .filter(|leftover| !included.contains(leftover.path.as_path()));
    let doubtful = tree
        .doubtful
        .iter()
        .filter(|path| !included.contains(path.as_path()))
        .map(|path| {
            let warning = Diagnostic::new(
                "this file is not built, since its name is not a shader's, and nothing includes it",
            );
            warning
                .at(Location::of(path))
                .note(match meant_extension(&file_name(path)) {
                    Some(extension) => format!("did you mean `.{extension}`?"),
                    None => {
                        "shaders end in .glsl, .comp, .vert, .frag or another stage's extension"
                            .to_owned()
                    }
                })
        });
    leftovers
        .map(|leftover| leftover.warning())
        .chain(doubtful)
        .collect()
}
