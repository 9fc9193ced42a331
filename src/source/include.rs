//! Decides which declared file an `#include` names.

use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::path::{Path, PathBuf};

use super::discover::{Declared, Tree, normal};
use super::kind::{file_name, without_tera};
use crate::diagnostic::Diagnostic;
use crate::diagnostic::Hint;

/// Something that can be included: a file, or one variant of a header.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Includable {
    pub file: PathBuf,
    /// The name that it is included by, without folders.
    pub name: String,
    /// Which of the file's variants.
    pub variant: Option<usize>,
}

pub struct Includes {
    by_path: HashMap<PathBuf, Includable>,
    by_name: BTreeMap<String, Vec<PathBuf>>,
    include_folders: Vec<PathBuf>,
    open_folders: Vec<PathBuf>,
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

impl Includes {
    /// `variants` gives the names of a file's variants, if it is a header that has some.
    pub fn new(
        tree: &Tree,
        declared: &Declared,
        variants: impl Fn(&Path) -> Option<Vec<String>>,
    ) -> Result<Self, Diagnostic> {
        let mut includes = Self {
            by_path: HashMap::new(),
            by_name: BTreeMap::new(),
            include_folders: declared
                .include_folders
                .iter()
                .map(|folder| normal(folder))
                .collect(),
            open_folders: tree.open_folders.clone(),
            forced: declared
                .forced_includes()
                .into_iter()
                .zip(declared.forced.iter().map(|path| normal(path)))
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
        let path = normal(&new.file).with_file_name(&new.name);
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

    /// Looks in the includer's folder, then in the `-I` folders, then by name among all declared files.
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
        let beside = normal(includer).with_file_name("");
        for folder in [&beside].into_iter().chain(&self.include_folders) {
            let path = normal(&folder.join(&relative));
            if let Some(found) = self.at(&path) {
                return Ok(found);
            }
            self.missed.borrow_mut().insert(path);
        }
        let name = file_name(&relative);
        let named = self.by_name.get(&name).map_or(&[][..], Vec::as_slice);
        // Folders in the include narrow the choice, but a generated header need not lie in them.
        let narrowed: Vec<&PathBuf> = named
            .iter()
            .filter(|path| path.ends_with(&relative))
            .collect();
        let paths = if narrowed.is_empty() {
            named.iter().collect()
        } else {
            narrowed
        };
        let mut matches: Vec<&Includable> =
            paths.into_iter().map(|path| &self.by_path[path]).collect();
        matches.dedup_by_key(|found| {
            (
                found
                    .file
                    .canonicalize()
                    .unwrap_or_else(|_| found.file.clone()),
                found.variant,
            )
        });
        match matches.as_slice() {
            [only] => Ok((*only).clone()),
            [] => Err(Diagnostic::new(format!(
                "cannot include `{wanted}`: it is not among the declared sources"
            ))
            .suggest(
                &name,
                self.by_name
                    .keys()
                    .map(String::as_str)
                    .filter(|known| *known != file_name(includer)),
            )
            .hint(Hint::DeclareHeader)),
            several => {
                let paths: Vec<String> = several
                    .iter()
                    .map(|found| found.file.display().to_string())
                    .collect();
                Err(Diagnostic::new(format!(
                    "cannot include `{wanted}`: it could be {}",
                    paths.join(" or ")
                ))
                .hint(Hint::ChooseHeader))
            }
        }
    }

    /// The paths at which an include was looked for in vain. A new file at one of them would change the build.
    pub fn missed(&self) -> BTreeSet<PathBuf> {
        self.missed.borrow().clone()
    }

    /// The folders outside any listing in which such a file would appear.
    pub fn watched_folders(&self) -> BTreeSet<PathBuf> {
        let missed = self.missed.borrow();
        let open = missed.iter().filter(|path| self.is_open(path));
        open.filter_map(|path| path.ancestors().skip(1).find(|folder| folder.is_dir()))
            .map(Path::to_owned)
            .collect()
    }

    fn is_open(&self, path: &Path) -> bool {
        self.open_folders
            .iter()
            .any(|folder| path.starts_with(folder))
    }

    fn at(&self, path: &Path) -> Option<Includable> {
        self.by_path.get(path).cloned().or_else(|| {
            (self.is_open(path) && path.is_file()).then(|| Includable {
                file: path.to_owned(),
                name: file_name(path),
                variant: None,
            })
        })
    }
}
