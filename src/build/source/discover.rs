//! Lists the files that a command line declares, in an order that does not depend on the file system.

use std::cell::RefCell;
use std::collections::HashSet;
use std::fs;
use std::path::{Component, Path, PathBuf};

use super::kind::{
    Kind, Language, classify, is_header, meant_extension, name_with_dots, names_language,
    template_name,
};
use super::{Leftover, Workspace, walk};
use crate::manifest::target::Stage;
use crate::support::diagnostic::{Diagnostic, Location};
use crate::support::source_file::file_name;
use crate::support::spelling::spelt;

spelt! {
    /// What a template is named after.
    Naming { File = "file", Path = "path" }
}

/// The inputs as the user named them.
#[derive(Clone, Debug, Default)]
pub struct Declared {
    /// Folders to search in depth, or files.
    pub sources: Vec<PathBuf>,
    pub include_folders: Vec<PathBuf>,
    pub headers: Vec<PathBuf>,
    /// Headers that every shader includes.
    pub forced: Vec<PathBuf>,
    /// Whether a named file may include only what is named too, and not what lies beside it.
    pub strict_includes: bool,
    /// Folders that a search leaves out: the output and the cache.
    pub excluded: Vec<PathBuf>,
    pub naming: Option<Naming>,
    /// Folders that stand for a build system's source folders, whose files it names one by one.
    pub name_roots: Vec<PathBuf>,
    /// Of the shaders whose extension does not say.
    pub language: Option<Language>,
    pub workspace: Option<Workspace>,
    /// Whether these are only some of a build's files, so that a variant file may speak of others.
    pub is_part: bool,
    /// The shaders whose names go on past the first dot, since they would otherwise be those of others.
    pub dotted: Vec<PathBuf>,
    /// Globs for the names of the variants that are wanted. With none, all are.
    pub filters: Vec<String>,
}

impl Declared {
    /// Whether some source is the output of a build, whose modules are no shaders to build.
    pub fn has_built_folder(&self) -> bool {
        self.sources
            .iter()
            .any(|path| path.join(crate::manifest::FILE_NAME).is_file())
    }

    /// The absolute path at which `file` counts as lying.
    pub fn place_of(&self, file: &Path) -> PathBuf {
        let moved = self
            .workspace
            .as_ref()
            .and_then(|workspace| workspace.places.get(file));
        normal(moved.map_or(file, PathBuf::as_path))
    }

    pub fn forces(&self, header: &Path) -> bool {
        self.forced
            .iter()
            .any(|forced| self.place_of(forced) == self.place_of(header))
    }

    pub fn names_by_path(&self) -> bool {
        self.naming == Some(Naming::Path)
    }

    /// The shader in the file at `path`, as its name describes it.
    pub fn shader(&self, path: &Path, named: bool) -> Shader {
        let file = file_name(path);
        let (name, language, stage) = match classify(&file) {
            Kind::Shader {
                name,
                language,
                stage,
            } => (name, language, stage),
            _ => (template_name(&file, None), Language::Glsl, None),
        };
        let name = match self.dotted.iter().any(|dotted| dotted == path) {
            true => name_with_dots(&file, stage),
            false => name,
        };
        Shader {
            path: path.to_owned(),
            name: self.folders_in_name(path) + &name,
            language: self
                .language
                .filter(|_| !names_language(&file))
                .unwrap_or(language),
            stage,
            named,
        }
    }

    /// With `--names path`, each folder between the first source folder that holds `file` and the file, with `_` after it.
    fn folders_in_name(&self, file: &Path) -> String {
        if !self.names_by_path() {
            return String::new();
        }
        let folder = self.place_of(file).with_file_name("");
        let mut roots = self.name_roots.iter().chain(&self.sources);
        let below = roots.find_map(|root| folder.strip_prefix(normal(root)).ok());
        below
            .into_iter()
            .flatten()
            .map(|name| format!("{}_", name.to_string_lossy()))
            .collect()
    }
}

#[derive(Clone, Debug)]
pub struct Shader {
    pub path: PathBuf,
    pub name: String,
    pub language: Language,
    pub stage: Option<Stage>,
    /// Named on the command line, rather than found by a search.
    pub named: bool,
}

pub struct VariantFile {
    pub path: PathBuf,
    /// Found among headers, so it can give variants to headers only.
    pub headers_only: bool,
    /// Named on the command line, so it is no stray file.
    pub named: bool,
}

#[derive(Default)]
pub struct Tree {
    pub shaders: Vec<Shader>,
    pub variant_files: Vec<VariantFile>,
    /// Every file that may be included, shaders too.
    pub files: Vec<PathBuf>,
    /// The folders of named files, in which includes are looked for on disk. Each is spelt as it was given.
    pub open_folders: Vec<PathBuf>,
    /// Every folder that was listed: a new file in one of them may change the build.
    pub searched: Vec<PathBuf>,
    pub leftovers: Vec<Leftover>,
    /// Files that were given as sources, and that can only be included. Each is either named, or has a
    /// misspelt extension.
    pub doubtful: Vec<PathBuf>,
    pub warnings: Vec<Diagnostic>,
}

/// A declared file, before its name has been looked at.
struct Found {
    path: PathBuf,
    headers_only: bool,
    named: bool,
}

/// `is_output` tells the folders that an earlier run wrote.
pub fn discover(
    declared: &Declared,
    is_output: &dyn Fn(&Path) -> bool,
) -> Result<Tree, Diagnostic> {
    let excluded: Vec<PathBuf> = declared
        .excluded
        .iter()
        .filter_map(|path| path.canonicalize().ok())
        .collect();
    let hiding = RefCell::new(Vec::new());
    let left_out = |folder: &Path| {
        is_output(folder) || {
            let is_excluded = folder
                .canonicalize()
                .is_ok_and(|real| excluded.contains(&real));
            hiding
                .borrow_mut()
                .extend(is_excluded.then(|| hidden_shader(folder)).flatten());
            is_excluded
        }
    };
    let (mut tree, mut found) = (Tree::default(), Vec::new());
    let sources = declared.sources.iter().map(|path| (path, false));
    let listed = declared
        .include_folders
        .iter()
        .filter(|_| !declared.strict_includes);
    let headers = declared
        .headers
        .iter()
        .chain(&declared.forced)
        .chain(listed)
        .map(|path| (path, true));
    for (path, headers_only) in sources.chain(headers) {
        let metadata = fs::metadata(path).map_err(|error| Diagnostic::io("read", path, &error))?;
        if metadata.is_dir() {
            let listing = walk(path, &left_out)?;
            tree.searched.extend(listing.folders);
            found.extend(listing.files.into_iter().map(|path| Found {
                path,
                headers_only,
                named: false,
            }));
        } else if metadata.is_file() {
            found.push(Found {
                path: path.clone(),
                headers_only,
                named: true,
            });
            if !declared.strict_includes {
                tree.open_folders.extend(path.parent().map(Path::to_owned));
            }
        } else {
            return Err(
                Diagnostic::new("this is neither a file nor a folder").at(Location::of(path))
            );
        }
    }
    tree.warnings.extend(hiding.take());
    let mut all = HashSet::new();
    // Beside sources, modules in a folder are what some compiler has left there.
    let is_shader = |file: &Found| {
        !file.headers_only && matches!(classify(&file_name(&file.path)), Kind::Shader { .. })
    };
    let has_sources = found
        .iter()
        .any(|file| is_shader(file) && (file.named || !is_binary(&file.path)));
    let takes_modules = !has_sources && !declared.has_built_folder();
    found.retain(|file| {
        (file.named || !is_binary(&file.path) || (is_shader(file) && takes_modules))
            && all.insert(normal(&file.path))
    });
    found
        .into_iter()
        .for_each(|file| tree.add(file, declared, &all));
    tree.sort_shaders();
    tree.variant_files.sort_by(|a, b| a.path.cmp(&b.path));
    Ok(tree)
}

/// Warns of the first shader in a folder that is left out for being the output.
fn hidden_shader(folder: &Path) -> Option<Diagnostic> {
    let is_shader = |path: &PathBuf| {
        matches!(classify(&file_name(path)), Kind::Shader { .. }) && !is_binary(path)
    };
    let first = fs::read_dir(folder)
        .ok()?
        .flatten()
        .map(|entry| entry.path())
        .filter(is_shader)
        .min()?;
    Some(Diagnostic::new("shaders in the output folder are not built").at(Location::of(&first)))
}

fn is_binary(path: &Path) -> bool {
    matches!(
        classify(&file_name(path)),
        Kind::Shader {
            language: Language::Binary,
            ..
        }
    )
}

impl Tree {
    /// Makes the file at `path` a shader in `language`, whatever its name says.
    pub fn set_language(&mut self, path: &Path, language: Language, declared: &Declared) {
        match self.shaders.iter_mut().find(|shader| shader.path == path) {
            Some(shader) => shader.language = language,
            None => {
                self.doubtful.retain(|other| other != path);
                self.shaders.push(Shader {
                    language,
                    ..declared.shader(path, true)
                });
                self.sort_shaders();
            }
        }
    }

    fn sort_shaders(&mut self) {
        self.shaders
            .sort_by(|a, b| (&a.name, &a.path).cmp(&(&b.name, &b.path)));
    }

    fn add(
        &mut self,
        Found {
            path,
            headers_only,
            named,
        }: Found,
        declared: &Declared,
        all: &HashSet<PathBuf>,
    ) {
        let name = file_name(&path);
        let kind = classify(&name);
        if matches!(kind, Kind::Cases) {
            return;
        }
        if let Some(mut leftover) = Leftover::among(&normal(&path), all) {
            leftover.path.clone_from(&path);
            self.leftovers.push(leftover);
            return self.files.push(path);
        }
        match kind {
            Kind::Variants => {
                return self.variant_files.push(VariantFile {
                    path,
                    headers_only,
                    named,
                });
            }
            _ if headers_only => {}
            Kind::Shader { .. } => self.shaders.push(declared.shader(&path, named)),
            _ if named && declared.language.is_some() && !is_header(&name) => {
                self.shaders.push(declared.shader(&path, named))
            }
            _ if (named && !is_header(&name)) || meant_extension(&name).is_some() => {
                self.doubtful.push(path.clone())
            }
            _ => {}
        }
        self.files.push(path);
    }
}

/// The absolute form of `path`, with `.` and `..` worked out by spelling alone: build systems hand
/// over trees of links, and a link's target says nothing about what was declared.
pub(super) fn normal(path: &Path) -> PathBuf {
    lexically_normal(
        std::path::absolute(Path::new(".").join(path))
            .as_deref()
            .unwrap_or(path),
    )
}

/// The same for a path that stays relative if it is.
pub fn lexically_normal(path: &Path) -> PathBuf {
    let mut normal = PathBuf::new();
    for component in path.components() {
        match component {
            Component::CurDir => {}
            Component::ParentDir if normal.has_root() || normal.file_name().is_some() => {
                normal.pop();
            }
            other => normal.push(other),
        }
    }
    normal
}
