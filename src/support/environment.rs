//! What both programs read from environment variables.

use std::ffi::OsString;
use std::path::PathBuf;

/// An empty variable counts as unset.
pub fn variable(name: &str) -> Option<OsString> {
    std::env::var_os(name).filter(|value| !value.is_empty())
}

/// The folder in which the user's programs keep their caches.
pub fn user_cache() -> Option<PathBuf> {
    let from = |(name, inside): (&str, &str)| {
        Some(PathBuf::from(variable(name)?))
            .filter(|base| base.is_absolute())
            .map(|base| base.join(inside))
    };
    [
        ("XDG_CACHE_HOME", ""),
        ("LOCALAPPDATA", ""),
        ("HOME", ".cache"),
    ]
    .into_iter()
    .find_map(from)
}

/// Our own folder in that cache.
pub fn own_cache() -> Option<PathBuf> {
    Some(user_cache()?.join("spvkiln"))
}

/// For telling the user of a program. Nothing that shapes an output is ever looked for there.
#[cfg(feature = "programs")]
pub fn program_on_path(name: &str) -> Option<PathBuf> {
    let file = format!("{name}{}", std::env::consts::EXE_SUFFIX);
    std::env::split_paths(&variable("PATH")?)
        .map(|folder| folder.join(&file))
        .find(|path| path.is_file())
}
