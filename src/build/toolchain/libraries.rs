//! Finds the shared libraries that come with a declared program. slangc, for one, is only a shell around a library.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use object::Endianness;
use object::elf::{DT_NEEDED, DT_RPATH, DT_RUNPATH, FileHeader64};
use object::read::elf::{Dyn, FileHeader};

use super::kind::ExternalKind;
use crate::support::source_file::file_name;

/// Those that the program's own search paths lead to, and those near it that are named after its kind, which it may
/// open as it runs. The system's are not its own.
pub fn own_libraries(kind: ExternalKind, program: &Path) -> BTreeSet<PathBuf> {
    let Ok(program) = program.canonicalize() else {
        return BTreeSet::new();
    };
    let mut found = named_after(kind, &program);
    let mut waiting = Vec::from_iter(
        found
            .iter()
            .chain([&program])
            .map(|file| (file.clone(), Vec::new())),
    );
    while let Some((file, mut folders)) = waiting.pop() {
        let Linking {
            needed,
            search_path,
        } = Linking::of(&file).unwrap_or_default();
        folders.splice(0..0, search_path);
        for name in needed {
            let library = folders
                .iter()
                .find_map(|folder| folder.join(&name).canonicalize().ok());
            waiting.extend(
                library
                    .filter(|library| found.insert(library.clone()))
                    .map(|library| (library, folders.clone())),
            );
        }
    }
    found
}

fn named_after(kind: ExternalKind, program: &Path) -> BTreeSet<PathBuf> {
    // Debian's libslang.so.2 is a terminal library.
    let starts: &[&str] = match kind {
        ExternalKind::Slangc => &["slang-", "slang.dll", "slang.dylib"],
        ExternalKind::Dxc => &["dxcompiler", "dxil"],
        ExternalKind::Glslc => &["shaderc_shared", "glslang", "SPIRV"],
        ExternalKind::Clspv => &["clspv"],
        ExternalKind::Validator | ExternalKind::Optimizer => &["SPIRV-Tools"],
    };
    let is_own = |path: &PathBuf| {
        let name = file_name(path);
        name.split('.')
            .skip(1)
            .any(|extension| ["so", "dylib", "dll"].contains(&extension))
            && starts
                .iter()
                .any(|start| name.trim_start_matches("lib").starts_with(start))
    };
    let folders = [".", "../lib"].map(|folder| program.with_file_name("").join(folder));
    let files = folders
        .iter()
        .flat_map(fs::read_dir)
        .flatten()
        .flatten()
        .map(|entry| entry.path());
    files.filter(is_own).flat_map(fs::canonicalize).collect()
}

/// What an ELF file asks of the dynamic linker.
#[derive(Default)]
struct Linking {
    needed: Vec<String>,
    search_path: Vec<PathBuf>,
}

impl Linking {
    fn of(file: &Path) -> Option<Self> {
        let bytes = fs::read(file).ok()?;
        let header = FileHeader64::<Endianness>::parse(&*bytes).ok()?;
        let endian = header.endian().ok()?;
        let sections = header.sections(endian, &*bytes).ok()?;
        let (entries, link) = sections.dynamic(endian, &*bytes).ok()??;
        let strings = sections.strings(endian, &*bytes, link).ok()?;
        let texts = |tags: [_; 2]| {
            let tagged = entries
                .iter()
                .filter(move |entry| tags.contains(&entry.d_tag(endian)));
            tagged.filter_map(move |entry| {
                Some(String::from_utf8_lossy(entry.string(endian, strings).ok()?).into_owned())
            })
        };
        let origin = file.parent()?.to_string_lossy();
        let folders = texts([DT_RPATH, DT_RUNPATH]).map(|list| {
            list.replace("${ORIGIN}", &origin)
                .replace("$ORIGIN", &origin)
        });
        Some(Self {
            needed: texts([DT_NEEDED; 2]).collect(),
            search_path: folders
                .flat_map(|list| Vec::from_iter(std::env::split_paths(&list)))
                .filter(|folder| folder.is_absolute())
                .collect(),
        })
    }
}
