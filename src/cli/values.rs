//! Reads the values of flags that have a form of their own.

use std::path::PathBuf;

use clap::builder::{PathBufValueParser, TypedValueParser};

use crate::source::{file_name, identifiers};
use crate::target::NotOneOf;
use crate::toolchain::ExternalKind;

#[derive(Debug, thiserror::Error)]
pub enum BadValue {
    #[error("expected {0}")]
    Form(&'static str),
    #[error("an #include cannot name a file that has a quote, a backslash or a control character")]
    HeaderName,
    #[error("`{0}` is not the name of a macro")]
    MacroName(String),
    #[error("a macro's value must be one line, and cannot end in a backslash")]
    MacroValue,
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

pub fn macro_and_value(text: &str) -> Result<(String, String), BadValue> {
    let (head, value) = text.split_once('=').unwrap_or((text, ""));
    let name = head
        .split_once('(')
        .filter(|_| head.ends_with(')'))
        .map_or(head, |(name, _)| name);
    if identifiers(name).next() != Some(name) || !name.is_ascii() {
        return Err(BadValue::MacroName(head.to_owned()));
    }
    if text.contains(['\n', '\r']) || value.trim_end().ends_with('\\') {
        return Err(BadValue::MacroValue);
    }
    Ok((head.to_owned(), value.trim().to_owned()))
}

pub fn kind_and_path(text: &str) -> Result<(ExternalKind, PathBuf), BadValue> {
    let (kind, path) = text.split_once('=').ok_or(BadValue::Form("KIND=PATH"))?;
    Ok((kind.parse()?, path.into()))
}
