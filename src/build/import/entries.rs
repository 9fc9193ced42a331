//! Sorts compilations into one entry for each source, and gives each output a name of its own.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use super::command::{Compilation, Recipe};
use crate::build::source::{
    Kind, Language, classify, lexically_normal, lines_through_version, stem, walk,
};
use crate::manifest::check_variant_name;
use crate::manifest::target::Stage;
use crate::support::diagnostic::{Diagnostic, Failure, Result};
use crate::support::source_file::file_name;
use crate::support::text;

pub struct Entry {
    pub key: String,
    /// Where the file's name does not say.
    pub language: Option<Language>,
    /// The stage of each is left out where the file's name says it.
    pub variants: Vec<(String, Recipe)>,
}

/// What spvkiln takes the file for.
fn implied(source: &Path) -> (String, Option<Language>, Option<Stage>) {
    match classify(&file_name(source)) {
        Kind::Shader {
            name,
            language,
            stage,
        } => (name, Some(language), stage),
        _ => (stem(&file_name(source)).to_owned(), None, None),
    }
}

fn differ(what: String, [first, second]: [&Compilation; 2]) -> Diagnostic {
    Diagnostic::new(what)
        .at(second.place.clone())
        .at(first.place.clone().labelled("the earlier command"))
}

/// The nearest folder that holds every source.
fn source_folder(compilations: &[Compilation]) -> &Path {
    let holds_all = |folder: &&Path| {
        compilations
            .iter()
            .all(|one| one.source.starts_with(folder))
    };
    let folder = compilations[0].source.ancestors().skip(1).find(holds_all);
    folder
        .filter(|folder| *folder != Path::new(""))
        .unwrap_or(Path::new("."))
}

/// The shaders that no command compiles, and that a build of the sources' folder would take up all the same.
pub fn bystanders(compilations: &[Compilation]) -> Vec<PathBuf> {
    let sources = BTreeSet::from_iter(compilations.iter().map(|one| &one.source));
    let is_shader = |path: &PathBuf| {
        implied(path).1 == Some(Language::Glsl)
            && text::read(path).is_ok_and(|text| lines_through_version(&text) > 0)
    };
    let files = walk(source_folder(compilations), &|_| false)
        .map(|listing| listing.files)
        .unwrap_or_default();
    files
        .iter()
        .map(|path| lexically_normal(path))
        .filter(|path| !sources.contains(path) && is_shader(path))
        .collect()
}

pub fn of(compilations: Vec<Compilation>, bystanders: &[PathBuf]) -> Result<Vec<Entry>> {
    let (mut by_output, mut errors) = (BTreeMap::<&Path, &Compilation>::new(), Vec::new());
    for compilation in &compilations {
        let first = *by_output.entry(&compilation.output).or_insert(compilation);
        if (&first.source, &first.recipe) != (&compilation.source, &compilation.recipe) {
            errors.push(differ(
                format!("two different commands write {}", first.output.display()),
                [first, compilation],
            ));
        }
    }
    let endings = shortest_endings(by_output.keys().copied());
    let keys = shortest_endings(
        compilations
            .iter()
            .map(|compilation| compilation.source.as_path())
            .chain(bystanders.iter().map(PathBuf::as_path)),
    );
    let mut entries = BTreeMap::<&str, (&Compilation, Entry)>::new();
    for (output, compilation) in by_output {
        let (key, (_, usual, stage)) = (
            &keys[compilation.source.as_path()],
            implied(&compilation.source),
        );
        let mut recipe = compilation.recipe.clone();
        let language = recipe.language.or(usual).unwrap_or(Language::Glsl);
        recipe.language = Some(language);
        recipe
            .stage
            .take_if(|told| *told == stage.unwrap_or(Stage::Compute));
        let name = endings[output]
            .strip_suffix(".spv")
            .unwrap_or(&endings[output])
            .replace('/', "_");
        errors.extend(
            check_variant_name(&name)
                .err()
                .map(|cause| Diagnostic::new(cause).at(compilation.place.clone())),
        );
        let language = Some(language).filter(|&language| Some(language) != usual);
        let (first, entry) = entries.entry(key).or_insert((
            compilation,
            Entry {
                key: key.clone(),
                language,
                variants: Vec::new(),
            },
        ));
        if entry.language != language {
            errors.push(differ(
                format!("{key} is compiled as two languages"),
                [first, compilation],
            ));
        }
        entry.variants.push((name, recipe));
    }
    Failure::check(errors)?;
    let unbuilt = bystanders.iter().map(|path| Entry {
        key: keys[path.as_path()].clone(),
        language: None,
        variants: Vec::new(),
    });
    Ok(entries
        .into_values()
        .map(|(_, entry)| entry)
        .chain(unbuilt)
        .collect())
}

/// Each file's name, with as many folders as it takes to tell it from the others of that name.
fn shortest_endings<'a>(paths: impl Iterator<Item = &'a Path>) -> BTreeMap<&'a Path, String> {
    let mut namesakes = BTreeMap::<String, BTreeSet<&Path>>::new();
    paths.for_each(|path| _ = namesakes.entry(file_name(path)).or_default().insert(path));
    let ending = |path: &Path, length: usize| {
        let parts = Vec::from_iter(
            path.iter()
                .map(|part| part.to_string_lossy())
                .filter(|part| part != "/"),
        );
        parts[parts.len().saturating_sub(length)..].join("/")
    };
    let mut endings = BTreeMap::new();
    for group in namesakes.values() {
        let longest = group
            .iter()
            .map(|path| path.iter().count())
            .max()
            .unwrap_or(1);
        let tells_apart = |length: &usize| {
            BTreeSet::from_iter(group.iter().map(|path| ending(path, *length))).len() == group.len()
        };
        let length = (1..longest).find(tells_apart).unwrap_or(longest);
        endings.extend(group.iter().map(|&path| (path, ending(path, length))));
    }
    endings
}

/// The sources' folder, and the flags for what a variant file cannot say.
pub fn build_arguments(
    compilations: &[Compilation],
    bystanders: &[PathBuf],
) -> Result<Vec<String>, Diagnostic> {
    let sources = BTreeSet::from_iter(
        compilations
            .iter()
            .map(|compilation| &compilation.source)
            .chain(bystanders),
    );
    let mut arguments = vec![source_folder(compilations).display().to_string()];
    if BTreeSet::from_iter(sources.iter().map(|source| implied(source).0)).len() < sources.len() {
        arguments.extend(["--names", "path"].map(String::from));
    }
    let mut searching = compilations
        .iter()
        .filter(|compilation| !compilation.recipe.include_folders.is_empty());
    if let Some(first) = searching.next() {
        let folders: &[PathBuf] = &first.recipe.include_folders;
        if let Some(other) = searching.find(|other| other.recipe.include_folders != folders) {
            let error = differ(
                "these commands have different `-I` folders, and a build has one list".into(),
                [first, other],
            );
            return Err(error.note("import the commands for each list into a file of their own"));
        }
        arguments.extend(
            folders
                .iter()
                .flat_map(|folder| ["-I".into(), folder.display().to_string()]),
        );
    }
    let mut versioned = compilations
        .iter()
        .filter(|compilation| compilation.recipe.std.is_some());
    if let Some(first) = versioned.next() {
        if let Some(other) = versioned.find(|other| other.recipe.std != first.recipe.std) {
            let error = differ(
                "these commands have different `-std` versions, and a build has one".into(),
                [first, other],
            );
            return Err(error.note("import the commands for each version into a file of their own"));
        }
        arguments.extend(
            first
                .recipe
                .std
                .iter()
                .flat_map(|version| ["--std".into(), version.replace(' ', "")]),
        );
    }
    let is_hlsl =
        |one: &Compilation| one.recipe.language.or(implied(&one.source).1) == Some(Language::Hlsl);
    if compilations.iter().any(is_hlsl) {
        arguments.extend(["--compiler", "glslc=PATH"].map(String::from));
    }
    Ok(arguments)
}
