//! The value of a flag that names a report.

use std::path::PathBuf;

use crate::build::source::is_source;
use crate::manifest;
use crate::support::source_file::file_name;

#[derive(Debug, thiserror::Error)]
#[error("this flag names a file to write, and that is the name of an input")]
struct NameOfAnInput;

/// Parses a flag that names a report. Whoever takes such a flag for a switch hands it their next source.
pub fn report_path() -> impl clap::builder::TypedValueParser<Value = PathBuf> {
    use clap::builder::TypedValueParser;
    clap::builder::PathBufValueParser::new().try_map(|path| {
        let name = file_name(&path);
        if is_source(&name) || name == manifest::FILE_NAME {
            Err(NameOfAnInput)
        } else {
            Ok(path)
        }
    })
}
