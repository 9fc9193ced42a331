//! Paths from the root of the user's repository, by which a code host knows files.

use std::path::{Component, Path, PathBuf};
use std::sync::LazyLock;

use super::environment::variable;

/// The current folder, and the root of the Git repository that holds it. Bazel's paths start at the root already.
static FOLDERS: LazyLock<Option<(PathBuf, PathBuf)>> = LazyLock::new(|| {
    let current = std::env::current_dir()
        .ok()
        .filter(|_| variable("TEST_SRCDIR").is_none())?;
    let root = current
        .ancestors()
        .find(|folder| folder.join(".git").exists())?
        .to_owned();
    Some((current, root))
});

/// A path outside the repository stays as it is.
pub fn from_root(path: &str) -> String {
    let inside = FOLDERS.as_ref().and_then(|(current, root)| {
        let mut whole = PathBuf::new();
        for part in current.join(path).components() {
            match part {
                Component::ParentDir => _ = whole.pop(),
                part => whole.push(part),
            }
        }
        let parts = whole
            .strip_prefix(root)
            .ok()?
            .iter()
            .map(|part| Path::new(part).to_string_lossy());
        Some(Vec::from_iter(parts).join("/")).filter(|_| whole.exists())
    });
    inside.unwrap_or_else(|| path.trim_start_matches("./").to_owned())
}
