//! Decides which declared file an `#include` names.

use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::path::{Path, PathBuf};

use super::discover::{Declared, Tree, normal};
use super::kind::without_tera;
use crate::support::diagnostic::{Diagnostic, Hint, nearest};
use crate::support::source_file::file_name;

/// Something that can be included: a file, or one variant of a header.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Includable {
    pub file: PathBuf,
    /// The name that it is included by, without folders.
    pub name: String,
    /// Which of the file's variants.
    pub variant: Option<usize>,
}

pub struct Includes<'a> {
    declared: &'a Declared,
    by_path: HashMap<PathBuf, Includable>,
    by_name: BTreeMap<String, Vec<PathBuf>>,
    include_folders: Vec<PathBuf>,
    /// Each in its normal form, and as it was given.
    open_folders: Vec<(PathBuf, PathBuf)>,
    /// By what [`Declared::forced_includes`] writes for each.
    forced: HashMap<String, PathBuf>,
    missed: RefCell<BTreeSet<PathBuf>>,
}

impl Declared {
    /// For each forced header, what to write in an `#include` so that it means that file and no other. A
    /// compiler that is given the output of `expand` finds the header by the same words.
    pub fn forced_includes(&self) -> Vec<String> {
        let spelt = |(number, path): (usize, &PathBuf)| {
            "./".repeat(number + 2) + without_tera(&file_name(path))
        };
        self.forced.iter().enumerate().map(spelt).collect()
    }
}

impl<'a> Includes<'a> {
    /// `variants` gives the names of a file's variants, if it is a header that has some.
    pub fn new(
        tree: &Tree,
        declared: &'a Declared,
        variants: impl Fn(&Path) -> Option<Vec<String>>,
    ) -> Result<Self, Diagnostic> {
        let mut includes = Self {
            declared,
            by_path: HashMap::new(),
            by_name: BTreeMap::new(),
            include_folders: declared
                .include_folders
                .iter()
                .map(|folder| normal(folder))
                .collect(),
            open_folders: tree
                .open_folders
                .iter()
                .map(|folder| (normal(folder), folder.clone()))
                .collect(),
            forced: declared
                .forced_includes()
                .into_iter()
                .zip(declared.forced.iter().map(|path| declared.place_of(path)))
                .collect(),
            missed: RefCell::default(),
        };
        for file in &tree.files {
            let name = without_tera(&file_name(file)).to_owned();
            let Some(variants) = variants(file) else {
                includes.add(Includable {
                    file: file.clone(),
                    name,
                    variant: None,
                })?;
                continue;
            };
            let extension = name
                .rsplit_once('.')
                .map_or(String::new(), |(_, extension)| format!(".{extension}"));
            for (variant, name) in variants.into_iter().enumerate() {
                includes.add(Includable {
                    file: file.clone(),
                    name: name + &extension,
                    variant: Some(variant),
                })?;
            }
        }
        Ok(includes)
    }

    fn add(&mut self, new: Includable) -> Result<(), Diagnostic> {
        let path = self.declared.place_of(&new.file).with_file_name(&new.name);
        self.by_name
            .entry(new.name.clone())
            .or_default()
            .push(path.clone());
        match self.by_path.insert(path, new.clone()) {
            Some(old) => Err(
                Diagnostic::new(format!("two headers are named `{}`", new.name)).note(format!(
                    "one comes from {}, the other from {}",
                    old.file.display(),
                    new.file.display()
                )),
            ),
            None => Ok(()),
        }
    }

    /// Looks in the includer's folder, then in the `-I` folders, then among all declared files for one whose
    /// path ends as the include does.
    pub fn resolve(&self, includer: &Path, wanted: &str) -> Result<Includable, Diagnostic> {
        if let Some(path) = self.forced.get(wanted) {
            let declared = self
                .by_path
                .get(&path.with_file_name(without_tera(&file_name(path))))
                .cloned();
            return declared.ok_or_else(|| {
                Diagnostic::new(format!(
                    "--force-include: {} is not one header",
                    path.display()
                ))
                .note("a folder, a variant file or a header that has variants cannot be forced")
            });
        }
        let relative = PathBuf::from(wanted.replace('\\', "/"));
        if relative.has_root() {
            return Err(Diagnostic::new(format!(
                "cannot include `{wanted}`: an absolute path is not a declared source"
            ))
            .hint(Hint::IncludeByName));
        }
        let beside = self.declared.place_of(includer).with_file_name("");
        for folder in [&beside].into_iter().chain(&self.include_folders) {
            let path = normal(&folder.join(&relative));
            if let Some(found) = self.at(&path) {
                return Ok(found);
            }
            self.missed.borrow_mut().insert(path);
        }
        match self.ending_in(&relative)[..] {
            [only] => Ok(only.clone()),
            [] => Err(self.undeclared(includer, wanted, &relative)),
            ref several => Err(self.ambiguous(includer, wanted, several)),
        }
    }

    fn ending_in(&self, relative: &Path) -> Vec<&Includable> {
        let has_folders = relative.components().count() > 1;
        if self.declared.workspace.is_some()
            && has_folders
            && !relative.starts_with(".")
            && let Some(from_root) = self.by_path.get(&normal(relative))
        {
            return vec![from_root];
        }
        let named = self.by_name.get(&file_name(relative)).into_iter().flatten();
        let mut matches = Vec::from_iter(
            named
                .filter(|path| path.ends_with(relative))
                .map(|path| &self.by_path[path]),
        );
        matches.dedup_by_key(|found| {
            let real = found
                .file
                .canonicalize()
                .unwrap_or_else(|_| found.file.clone());
            (real, found.variant)
        });
        matches
    }

    fn undeclared(&self, includer: &Path, wanted: &str, relative: &Path) -> Diagnostic {
        let name = file_name(relative);
        let namesakes = self.ending_in(Path::new(&name));
        let error = Diagnostic::new(format!(
            "cannot include `{wanted}`: it is not among the declared sources"
        ));
        let declare = self.in_workspace(includer, Hint::TargetSeesOnlyItsOwn, Hint::DeclareHeader);
        let by_name = format!("if that is the file you mean, include it as `{name}`");
        match namesakes[..] {
            [] => {
                let others = self.by_name.keys().map(String::as_str);
                let alike = others
                    .filter(|known| *known != file_name(includer) && stems_are_near(&name, known));
                let mut error = error.suggest(&name, alike).hint(declare);
                error.hints.extend(
                    self.declared
                        .workspace
                        .is_some()
                        .then_some(Hint::FindTargetOf(name)),
                );
                error
            }
            [only] => error
                .note(format!(
                    "{} has that name, but lies in another folder",
                    self.describe(only)
                ))
                .note(by_name)
                .hint(declare),
            ref several => error
                .note(format!("perhaps it means {}", self.either(several)))
                .hint(declare),
        }
    }

    fn ambiguous(&self, includer: &Path, wanted: &str, several: &[&Includable]) -> Diagnostic {
        Diagnostic::new(format!(
            "cannot include `{wanted}`: it could be {}",
            self.either(several)
        ))
        .hint(self.in_workspace(includer, Hint::ChooseHeaderIn, Hint::ChooseHeader))
    }

    /// The advice that names the includer's target, where it has one.
    fn in_workspace(&self, includer: &Path, with_label: fn(String) -> Hint, without: Hint) -> Hint {
        let workspace = self.declared.workspace.as_ref();
        workspace.map_or(without, |workspace| {
            with_label(workspace.owner_of(includer).to_owned())
        })
    }

    fn either(&self, headers: &[&Includable]) -> String {
        Vec::from_iter(headers.iter().map(|header| self.describe(header))).join(" or ")
    }

    fn describe(&self, Includable { file, .. }: &Includable) -> String {
        match &self.declared.workspace {
            Some(workspace) => {
                let place = workspace.places.get(file).unwrap_or(file);
                format!("{} (of {})", place.display(), workspace.owner_of(file))
            }
            None => file.display().to_string(),
        }
    }

    /// The paths at which an include was looked for in vain. A new file at one of them would change the build.
    pub fn missed(&self) -> BTreeSet<PathBuf> {
        self.missed.borrow().clone()
    }

    /// The folders outside any listing in which such a file would appear.
    pub fn watched_folders(&self) -> BTreeSet<PathBuf> {
        let missed = self.missed.borrow();
        let open = missed
            .iter()
            .filter(|path| self.in_open_folder(path).is_some());
        open.filter_map(|path| path.ancestors().skip(1).find(|folder| folder.is_dir()))
            .map(Path::to_owned)
            .collect()
    }

    /// The path as its folder was given.
    fn in_open_folder(&self, path: &Path) -> Option<PathBuf> {
        self.open_folders
            .iter()
            .find_map(|(folder, given)| Some(given.join(path.strip_prefix(folder).ok()?)))
    }

    fn at(&self, path: &Path) -> Option<Includable> {
        self.by_path.get(path).cloned().or_else(|| {
            let file = self.in_open_folder(path).filter(|file| file.is_file())?;
            Some(Includable {
                file,
                name: file_name(path),
                variant: None,
            })
        })
    }
}

/// A shared extension alone makes any two short names look alike.
fn stems_are_near(one: &str, other: &str) -> bool {
    let [one, other] = [one, other].map(|name| name.split_once('.').map_or(name, |(stem, _)| stem));
    one.eq_ignore_ascii_case(other) || !nearest(one, [other]).is_empty()
}
