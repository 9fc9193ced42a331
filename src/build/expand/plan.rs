//! Gives each declared file its variants, by matching the entries of variant files to templates and headers.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::path::{Path, PathBuf};

use crate::build::source::{
    Declared, Language, Scan, Tree, VariantFile, is_header, name_with_dots, stem, template_name,
    without_tera,
};
use crate::build::variants::{BUILT_IN, Entry, Holder, Variant, read_entries};
use crate::manifest::check_variant_name;
use crate::support::diagnostic::{Diagnostic, Failure, Hint, Location, Result, nearest};
use crate::support::limits;
use crate::support::source_file::{SourceFile, file_name};

#[derive(Default)]
pub struct Plan {
    /// The entry and the variants of each file that has an entry.
    entries: HashMap<PathBuf, (Entry, Vec<Variant>)>,
    pub warnings: Vec<Diagnostic>,
}

/// The files that an entry's key can name: by a shader's name, by the end of any file's path, or by a header's
/// stem, in that order.
struct Keys<'a> {
    tree: &'a Tree,
    declared: &'a Declared,
    files: HashMap<String, (u8, Vec<&'a Path>)>,
}

impl Plan {
    pub fn of(&self, file: &Path) -> Option<&(Entry, Vec<Variant>)> {
        self.entries.get(file)
    }

    pub fn of_mut(&mut self, file: &Path) -> Option<&mut (Entry, Vec<Variant>)> {
        self.entries.get_mut(file)
    }

    /// The files whose entries say what they are written in.
    pub fn languages(&self) -> impl Iterator<Item = (&Path, Language)> {
        self.entries
            .iter()
            .filter_map(|(path, (entry, _))| Some((path.as_path(), entry.language?)))
    }

    pub fn new(tree: &Tree, declared: &Declared) -> Result<Self> {
        let (keys, mut plan) = (Keys::of(tree, declared), Self::default());
        let (mut errors, mut holders, mut count) = (Vec::new(), Vec::new(), 0usize);
        for found in &tree.variant_files {
            let entries = plan
                .read(found, &keys, &mut holders)
                .unwrap_or_else(|error| {
                    errors.push(error);
                    Vec::new()
                });
            for mut entry in entries {
                let Some(path) = keys
                    .file_of(&entry, found)
                    .map_err(|error| errors.push(error))
                    .ok()
                    .flatten()
                else {
                    continue;
                };
                let has_longer_name =
                    declared.names_by_path() || declared.dotted.iter().any(|dotted| dotted == path);
                if !entry.lists_variants && has_longer_name && keys.is_shader(path, &entry) {
                    entry.families[0].name = declared.shader(path, false).name;
                }
                count = count.saturating_add(entry.count());
                if count > limits::VARIANTS {
                    let message = format!(
                        "this entry takes the build over the limit of {} variants",
                        limits::VARIANTS
                    );
                    return Err(Diagnostic::new(message).at(entry.location).into());
                }
                errors.extend(plan.add(path, entry).err());
            }
        }
        if declared.is_part {
            return Ok(plan);
        }
        let unplanned: Vec<_> = tree
            .shaders
            .iter()
            .filter(|shader| plan.of(&shader.path).is_none())
            .collect();
        for holder in holders.iter().filter(|holder| !holder.marked) {
            let meant = nearest(
                &holder.key,
                unplanned.iter().map(|shader| shader.name.as_str()),
            )
            .into_iter()
            .next();
            let report = no_template(&holder.key, &holder.location);
            match (meant, holder.aliased) {
                (Some(name), false) => errors.push(report.suggest(&holder.key, [name])),
                (None, true) => {}
                _ => plan.warnings.push(
                    report
                        .suggest(&holder.key, meant)
                        .note("start the key with a dot if it only holds an anchor"),
                ),
            }
        }
        errors.extend(unplanned.iter().filter_map(|shader| {
            Some(
                Diagnostic::new(check_variant_name(&shader.name).err()?)
                    .at(Location::of(&shader.path)),
            )
        }));
        Failure::check(errors).map(|()| plan)
    }

    fn read(
        &mut self,
        found: &VariantFile,
        keys: &Keys,
        holders: &mut Vec<Holder>,
    ) -> Result<Vec<Entry>, Diagnostic> {
        let expected = !found.headers_only
            && (found.named || keys.files.contains_key(stem(&file_name(&found.path))));
        let file = match SourceFile::read(&found.path) {
            Ok(file) if !found.headers_only || keys.has_header_named_in(&file) => file,
            Err(error) if expected => return Err(error),
            _ => return Ok(Vec::new()),
        };
        let contents = read_entries(&file, expected, &|key| !keys.named_by(key).is_empty())?;
        for (key, place) in contents
            .doubtful
            .iter()
            .filter(|_| !found.headers_only && !keys.declared.is_part)
        {
            let report = no_template(key, place);
            match nearest(key, keys.files.keys().map(String::as_str)).first() {
                Some(&meant) => return Err(report.suggest(key, [meant])),
                None if contents.has_only_entry_keys => self
                    .warnings
                    .push(report.note("so this file is passed over")),
                None => {}
            }
        }
        if expected && contents.entries.is_empty() && contents.holders.is_empty() {
            let warning =
                Diagnostic::new("this file has no entry, so it gives no variants").at(file.line(0));
            self.warnings.push(
                warning.note(
                    "an entry starts at the left margin, with the template's name and a colon",
                ),
            );
        }
        holders.extend(contents.holders.into_iter().filter(|_| !found.headers_only));
        Ok(contents.entries)
    }

    fn add(&mut self, path: &Path, entry: Entry) -> Result<(), Diagnostic> {
        if let Some((first, _)) = self.of(path) {
            let places = [first.location.clone(), entry.location];
            return Err(same_name("entries", &entry.key, places)
                .note("a template has only one entry, so merge the two"));
        }
        let variants = entry.variants()?;
        for (name, place) in entry
            .places
            .iter()
            .filter(|(name, _)| !BUILT_IN.contains(&name.as_str()))
        {
            if let Some(note) = entry
                .defaults
                .get(name)
                .and_then(|value| computed_advice(name, &value.to_string()))
            {
                let warning = Diagnostic::new(format!("`{name}` holds this text as it stands"));
                self.warnings.push(warning.at(place.clone()).note(note));
            }
        }
        self.entries.insert(path.to_owned(), (entry, variants));
        Ok(())
    }
}

impl<'a> Keys<'a> {
    fn of(tree: &'a Tree, declared: &'a Declared) -> Self {
        let leftovers: HashSet<&PathBuf> = tree
            .leftovers
            .iter()
            .map(|leftover| &leftover.path)
            .collect();
        let shaders = tree.shaders.iter().flat_map(|shader| {
            // Names by path leave a variant file free to speak of the shaders beside it.
            let file = file_name(&shader.path);
            let others = [
                template_name(&file, shader.stage),
                name_with_dots(&file, shader.stage),
            ];
            BTreeSet::from_iter(others.into_iter().chain([shader.name.clone()]))
                .into_iter()
                .map(|key| (0, key, shader.path.as_path()))
        });
        let others = tree
            .files
            .iter()
            .filter(|path| !leftovers.contains(path))
            .flat_map(|path| {
                let name = file_name(path);
                let by_stem = is_header(&name).then(|| (2, stem(&name).to_owned(), path.as_path()));
                [(1, without_tera(&name).to_owned(), path.as_path())]
                    .into_iter()
                    .chain(by_stem)
            });
        let mut files: HashMap<String, (u8, Vec<&Path>)> = HashMap::new();
        for (rank, key, path) in shaders.chain(others) {
            let known = files.entry(key).or_insert((rank, Vec::new()));
            if rank == known.0 {
                known.1.push(path);
            }
        }
        Self {
            tree,
            declared,
            files,
        }
    }

    fn named_by(&self, key: &str) -> Vec<&'a Path> {
        let name = key.rsplit('/').next().unwrap_or(key);
        let mut paths = self
            .files
            .get(name)
            .map_or(Vec::new(), |(_, paths)| paths.clone());
        let folders = Path::new(key).with_file_name("");
        paths.retain(|path| {
            name == key
                || self
                    .declared
                    .place_of(path)
                    .with_file_name("")
                    .ends_with(&folders)
        });
        paths
    }

    fn is_shader(&self, path: &Path, entry: &Entry) -> bool {
        entry.language.is_some() || self.tree.shaders.iter().any(|shader| shader.path == path)
    }

    /// `None` for an entry among headers that is not a header's.
    fn file_of(&self, entry: &Entry, found: &VariantFile) -> Result<Option<&'a Path>, Diagnostic> {
        let mut paths = self.named_by(&entry.key);
        let is_only_header = |path: &&Path| {
            is_header(&file_name(path))
                && self.tree.shaders.iter().all(|shader| shader.path != *path)
        };
        if found.headers_only && !paths.first().is_some_and(is_only_header) {
            return Ok(None);
        }
        // A shader may share its name with the file that it includes, which has no `#version`.
        let has_version = |path: &Path| {
            crate::support::text::read(path)
                .is_ok_and(|text| Scan::of(&text).version_line.is_some())
        };
        let folder = self
            .declared
            .place_of(&found.path)
            .with_file_name(&entry.key)
            .with_file_name("");
        let is_beside = |path: &Path| self.declared.place_of(path).with_file_name("") == folder;
        for preferred in [&is_beside as &dyn Fn(&Path) -> bool, &has_version] {
            if paths.len() > 1 && paths.iter().any(|path| preferred(path)) {
                paths.retain(|path| preferred(path));
            }
        }
        match paths[..] {
            [] => Err(no_template(&entry.key, &entry.location)
                .suggest(&entry.key, self.files.keys().map(String::as_str))),
            [path] => Ok(Some(path)),
            [first, second, ..] => Err(same_template_name(
                &entry.key,
                [first, second],
                self.declared,
            )),
        }
    }

    /// Other YAML among headers is not even parsed.
    fn has_header_named_in(&self, file: &SourceFile) -> bool {
        let keys = file
            .text
            .split([':', '\n'])
            .map(|key| key.trim_matches(['"', '\'', '{', ' ']));
        keys.filter_map(|key| self.files.get(key))
            .any(|(_, paths)| is_header(&file_name(paths[0])))
    }
}

fn no_template(key: &str, location: &Location) -> Diagnostic {
    Diagnostic::new(format!("there is no template named `{key}`")).at(location.clone())
}

/// For a parameter whose value looks like a template's `${...}`.
pub fn computed_advice(name: &str, value: &str) -> Option<String> {
    let code = value
        .strip_prefix("${")?
        .strip_suffix('}')?
        .replace('\'', "''");
    Some(format!(
        "a variant file is no template; to derive a parameter, give the entry `computed: {{{name}: '{code}'}}`"
    ))
}

pub fn same_name(what: &str, name: &str, [first, second]: [Location; 2]) -> Diagnostic {
    Diagnostic::new(format!("two {what} are named `{name}`"))
        .at(first.labelled("one"))
        .at(second.labelled("the other"))
}

pub fn same_template_name(name: &str, paths: [&Path; 2], declared: &Declared) -> Diagnostic {
    let error = same_name("templates", name, paths.map(Location::of));
    let [one, other] = paths.map(|path| declared.place_of(path).with_file_name(""));
    match (one == other, declared.names_by_path()) {
        (true, _) => error,
        (false, false) => error.hint(Hint::NameByPath),
        (false, true) => error.note("only the folders below a source folder are part of a name; in an entry, write `FOLDER/FILE`"),
    }
}
