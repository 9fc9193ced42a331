//! Lists the files that a command line declares, in an order that does not depend on the file system.

use std::collections::HashSet;
use std::fs;
use std::path::{Component, Path, PathBuf};

use walkdir::WalkDir;

use super::kind::{Kind, Language, classify, file_name};
use crate::diagnostic::{Diagnostic, Location};
use crate::target::Stage;

/// The inputs as the user named them.
#[derive(Clone, Debug, Default)]
pub struct Declared {
    /// Folders to search in depth, or files.
    pub sources: Vec<PathBuf>,
    pub include_folders: Vec<PathBuf>,
    pub headers: Vec<PathBuf>,
    /// Whether a named file may include only what is named too, and not what lies beside it.
    pub strict_includes: bool,
    /// Folders that a search leaves out: the output and the cache.
    pub excluded: Vec<PathBuf>,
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
    /// The folders of named files, in which includes are looked for on disk.
    pub open_folders: Vec<PathBuf>,
    /// Every folder that was listed: a new file in one of them may change the build.
    pub searched: Vec<PathBuf>,
    seen: HashSet<PathBuf>,
}

/// `is_output` tells the folders that an earlier run wrote.
pub fn discover(declared: &Declared, is_output: &dyn Fn(&Path) -> bool) -> Result<Tree, Diagnostic> {
    let excluded: Vec<PathBuf> =
        declared.excluded.iter().filter_map(|path| path.canonicalize().ok()).collect();
    let left_out =
        |folder: &Path| is_output(folder) || folder.canonicalize().is_ok_and(|real| excluded.contains(&real));
    let mut tree = Tree::default();
    let sources = declared.sources.iter().map(|path| (path, false));
    let listed = declared.include_folders.iter().filter(|_| !declared.strict_includes);
    let headers = declared.headers.iter().chain(listed).map(|path| (path, true));
    for (path, headers_only) in sources.chain(headers) {
        let metadata = fs::metadata(path).map_err(|error| Diagnostic::io("read", path, &error))?;
        if metadata.is_dir() {
            for file in tree.search(path, &left_out)? {
                tree.add(file, headers_only, false);
            }
        } else if metadata.is_file() {
            tree.add(path.clone(), headers_only, true);
            if !declared.strict_includes {
                tree.open_folders.extend(normal(path).parent().map(Path::to_owned));
            }
        } else {
            return Err(Diagnostic::new("this is neither a file nor a folder")
                .at(Location::file(path.display().to_string())));
        }
    }
    tree.shaders.sort_by(|a, b| (&a.name, &a.path).cmp(&(&b.name, &b.path)));
    tree.variant_files.sort_by(|a, b| a.path.cmp(&b.path));
    Ok(tree)
}

impl Tree {
    fn search(&mut self, root: &Path, left_out: &dyn Fn(&Path) -> bool) -> Result<Vec<PathBuf>, Diagnostic> {
        // Hidden files, and the `#name#` and `~$name` files of editors.
        let wanted = |entry: &walkdir::DirEntry| {
            let hidden = entry.file_name().to_string_lossy().starts_with(['.', '#', '~']);
            entry.depth() == 0 || !(hidden || (entry.file_type().is_dir() && left_out(entry.path())))
        };
        let mut files = Vec::new();
        for entry in
            WalkDir::new(root).follow_links(true).sort_by_file_name().into_iter().filter_entry(wanted)
        {
            match entry {
                Ok(entry) if entry.file_type().is_dir() => self.searched.push(entry.into_path()),
                Ok(entry) if entry.file_type().is_file() => files.push(entry.into_path()),
                Ok(_) => {}
                Err(error) => {
                    let (path, Some(cause)) = (error.path().unwrap_or(root), error.io_error()) else {
                        // A link back to a folder above, whose files are listed already.
                        continue;
                    };
                    // A link to nothing matters only if it stands where a source would.
                    let name = file_name(path);
                    let stray =
                        name.starts_with('.') || (!path.exists() && matches!(classify(&name), Kind::Other));
                    if !stray {
                        return Err(Diagnostic::io("read", path, cause));
                    }
                }
            }
        }
        Ok(files)
    }

    fn add(&mut self, path: PathBuf, headers_only: bool, named: bool) {
        let kind = classify(&file_name(&path));
        let untaken_binary = matches!(kind, Kind::Shader { language: Language::Binary, .. }) && !named;
        if untaken_binary || !self.seen.insert(normal(&path)) {
            return;
        }
        match kind {
            Kind::Variants => return self.variant_files.push(VariantFile { path, headers_only, named }),
            Kind::Cases => return,
            Kind::Shader { name, language, stage } if !headers_only => {
                self.shaders.push(Shader { path: path.clone(), name, language, stage, named });
            }
            _ => {}
        }
        self.files.push(path);
    }
}

/// The absolute form of `path`, with `.` and `..` worked out by spelling alone: build systems hand
/// over trees of links, and a link's target says nothing about what was declared.
pub(super) fn normal(path: &Path) -> PathBuf {
    let mut normal = PathBuf::new();
    for component in std::path::absolute(Path::new(".").join(path)).as_deref().unwrap_or(path).components() {
        match component {
            Component::ParentDir => drop(normal.pop()),
            other => normal.push(other),
        }
    }
    normal
}
