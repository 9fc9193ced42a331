//! Gives each declared file its variants, by matching the entries of variant files to templates and headers.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use crate::diagnostic::{Diagnostic, Failure, Location, Result};
use crate::limits;
use crate::manifest::check_variant_name;
use crate::matrix::{Entry, Variant, read_entries};
use crate::source::{SourceFile, Tree, file_name, is_header, stem, without_tera};

/// The entry and the variants of each file that has an entry.
pub struct Plan(HashMap<PathBuf, (Entry, Vec<Variant>)>);

impl Plan {
    pub fn of(&self, file: &Path) -> Option<&(Entry, Vec<Variant>)> {
        self.0.get(file)
    }

    pub fn new(tree: &Tree) -> Result<Self> {
        // An entry's key is a shader's name, any file's whole name, or a header's stem, in that order.
        let mut by_key: HashMap<String, (u8, Vec<&Path>)> = HashMap::new();
        let shaders = tree.shaders.iter().map(|shader| (0, shader.name.clone(), shader.path.as_path()));
        let files = tree.files.iter().flat_map(|path| {
            let name = file_name(path);
            let by_stem = is_header(&name).then(|| (2, stem(&name).to_owned(), path.as_path()));
            [(1, without_tera(&name).to_owned(), path.as_path())].into_iter().chain(by_stem)
        });
        for (rank, key, path) in shaders.chain(files) {
            let known = by_key.entry(key).or_insert((rank, Vec::new()));
            if rank == known.0 {
                known.1.push(path);
            }
        }
        let is_shader = |path: &Path| tree.shaders.iter().any(|shader| shader.path == path);

        let (mut errors, mut plan, mut count) =
            (Vec::new(), HashMap::<PathBuf, (Entry, Vec<Variant>)>::new(), 0usize);
        for found in &tree.variant_files {
            let expected =
                !found.headers_only && (found.named || by_key.contains_key(stem(&file_name(&found.path))));
            let entries = match SourceFile::read(&found.path) {
                Ok(file) if found.headers_only && !names_a_header(&file, &by_key) => continue,
                Ok(file) => read_entries(&file, expected, &|key| by_key.contains_key(key)),
                Err(error) if expected => Err(error),
                Err(_) => continue,
            };
            for entry in entries.unwrap_or_else(|error| {
                errors.push(error);
                Vec::new()
            }) {
                let paths = by_key.get(&entry.key).map_or(&[][..], |(_, paths)| paths);
                let beside =
                    paths.iter().filter(|path| path.parent() == found.path.parent()).collect::<Vec<_>>();
                let refuse = |message: String| Diagnostic::new(message).at(entry.location.clone());
                let path = match (paths, beside.as_slice()) {
                    ([], _) if found.headers_only => continue,
                    ([], _) => {
                        let error = refuse(format!("there is no template named `{}`", entry.key));
                        errors.push(error.suggest(&entry.key, by_key.keys().map(String::as_str)));
                        continue;
                    }
                    ([path, ..], _)
                        if found.headers_only && (is_shader(path) || !is_header(&file_name(path))) =>
                    {
                        continue;
                    }
                    // Two shaders of one name are reported when it is known that neither is a header.
                    (&[path], _) | (_, &[&path]) => path,
                    ([first, second, ..], _) => {
                        errors.push(same_name(
                            "templates",
                            &entry.key,
                            [first, second].map(|path| Location::of(path)),
                        ));
                        continue;
                    }
                };
                count = count.saturating_add(entry.count());
                if count > limits::VARIANTS {
                    return Err(refuse(format!(
                        "this entry takes the build over the limit of {} variants",
                        limits::VARIANTS
                    ))
                    .into());
                }
                match (plan.get(path), entry.variants()) {
                    (Some((first, _)), _) => errors.push(same_name(
                        "entries",
                        &entry.key,
                        [first.location.clone(), entry.location],
                    )),
                    (None, Ok(variants)) => drop(plan.insert(path.to_owned(), (entry, variants))),
                    (None, Err(error)) => errors.push(error),
                }
            }
        }
        let unnamed = tree.shaders.iter().filter(|shader| !plan.contains_key(&shader.path));
        errors.extend(unnamed.filter_map(|shader| {
            Some(Diagnostic::new(check_variant_name(&shader.name).err()?).at(Location::of(&shader.path)))
        }));
        Failure::check(errors).map(|()| Self(plan))
    }
}

/// Whether a line of `file` starts with a header's name; other YAML among headers is not even parsed.
fn names_a_header(file: &SourceFile, by_key: &HashMap<String, (u8, Vec<&Path>)>) -> bool {
    let keys = file.text.split([':', '\n']).map(|key| key.trim_matches(['"', '\'', '{', ' ']));
    keys.filter_map(|key| by_key.get(key)).any(|(_, paths)| is_header(&file_name(paths[0])))
}

pub fn same_name(what: &str, name: &str, places: [Location; 2]) -> Diagnostic {
    let [first, second] = places;
    let cut_short = what == "templates"
        && [&first, &second].iter().any(|place| file_name(Path::new(&place.path)).matches('.').count() > 1);
    let mut error = Diagnostic::new(format!("two {what} are named `{name}`")).at(first).at(second);
    error
        .notes
        .extend(cut_short.then(|| "a template's name is its file's name up to the first dot".to_owned()));
    error
}
