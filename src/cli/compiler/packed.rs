//! The files that one step of Bazel or Nix hands to the next. They are private to one release.

use std::fs;
use std::path::Path;

use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::support::diagnostic::{Diagnostic, Location};

/// The first bytes of each.
const STAMP: &str = concat!("spvkiln ", env!("CARGO_PKG_VERSION"), "\n");

/// Compressed, since variants repeat one another, and a build system hashes, uploads and downloads every file.
pub fn store(path: &Path, value: &impl Serialize) -> Result<(), Diagnostic> {
    let plain = rmp_serde::to_vec_named(value).expect("plain data always serialises");
    zstd::bulk::compress(&plain, 1)
        .and_then(|packed| fs::write(path, [STAMP.as_bytes(), &packed].concat()))
        .map_err(|error| Diagnostic::io("write", path, &error))
}

pub fn load<T: DeserializeOwned>(path: &Path) -> Result<T, Diagnostic> {
    let bytes = fs::read(path).map_err(|error| Diagnostic::io("read", path, &error))?;
    let plain = bytes
        .strip_prefix(STAMP.as_bytes())
        .and_then(|packed| zstd::decode_all(packed).ok());
    let value = plain.and_then(|plain| rmp_serde::from_slice(&plain).ok());
    value.ok_or_else(|| {
        Diagnostic::new("this is not what the step before writes, in this release of spvkiln")
            .at(Location::of(path))
    })
}
