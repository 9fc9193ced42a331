//! Checks a built folder against its manifest, and a manifest against a lock file.

mod changes;
mod folder;
mod lock;

pub use self::changes::{Change, changes};
pub use self::folder::check_folder;
pub use self::lock::Lock;
