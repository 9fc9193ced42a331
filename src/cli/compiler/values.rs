//! Reads the values of flags that have a form of their own.

use std::path::PathBuf;

use clap::builder::{PathBufValueParser, TypedValueParser};

use crate::build::toolchain::ExternalKind;
use crate::manifest::target::NotOneOf;
use crate::support::source_file::file_name;

#[derive(Debug, thiserror::Error)]
pub enum BadValue {
    #[error("expected {0}")]
    Form(&'static str),
    #[error("an #include cannot name a file that has a quote, a backslash or a control character")]
    HeaderName,
    #[error(transparent)]
    Unknown(#[from] NotOneOf),
}

pub fn forced_header() -> impl TypedValueParser<Value = PathBuf> {
    PathBufValueParser::new().try_map(|path| {
        if file_name(&path).contains(|c: char| c == '"' || c == '\\' || c.is_control()) {
            return Err(BadValue::HeaderName);
        }
        Ok(path)
    })
}

pub fn key_and_value(text: &str) -> Result<(String, String), BadValue> {
    let pair = text
        .split_once('=')
        .filter(|(key, _)| !key.trim().is_empty());
    pair.map(|(key, value)| (key.trim().to_owned(), value.trim().to_owned()))
        .ok_or(BadValue::Form("KEY=VALUE"))
}

pub fn kind_and_path(text: &str) -> Result<(ExternalKind, PathBuf), BadValue> {
    let (kind, path) = text.split_once('=').ok_or(BadValue::Form("KIND=PATH"))?;
    Ok((kind.parse()?, path.into()))
}

pub fn kind_and_argument(text: &str) -> Result<(ExternalKind, String), BadValue> {
    let (kind, argument) = text
        .split_once('=')
        .ok_or(BadValue::Form("KIND=ARGUMENT"))?;
    Ok((kind.parse()?, argument.into()))
}
