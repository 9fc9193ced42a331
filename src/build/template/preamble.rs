//! The lines that spvkiln adds to a shader: a `#version` if it has none, macros, and then forced includes.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::build::source::identifiers;
use crate::build::variants::{Parameters, Value};

/// What the flags add to every shader.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Preamble {
    /// What follows `#version`, such as `310 es`.
    pub version: Option<String>,
    /// A name may have a list of parameters.
    pub defines: BTreeMap<String, String>,
    /// What stands between the quotes of each `#include`.
    pub includes: Vec<String>,
}

#[derive(Debug, thiserror::Error)]
pub enum BadMacro {
    #[error("the parameter `{0}` cannot be a macro's name")]
    Name(String),
    #[error("the parameter `{0}` ends in a backslash, which would join the next line to its macro")]
    Backslash(String),
    #[error("`{0}` is not the name of a macro")]
    Head(String),
    #[error("a macro's value must be one line, and cannot end in a backslash")]
    Value,
}

impl Preamble {
    /// A variant's `own` macros win, even one that is `null` and so stays undefined.
    pub(super) fn lines(&self, own: &Parameters) -> Result<Vec<String>, BadMacro> {
        let shared = self.defines.iter().filter(|(head, _)| {
            !own.keys()
                .any(|other| identifiers(other).next() == identifiers(head).next())
        });
        let mut lines: Vec<String> = shared
            .map(|(head, value)| format!("#define {head} {value}"))
            .collect();
        for (name, value) in own {
            lines.extend(definition(name, value)?);
        }
        lines.extend(
            self.includes
                .iter()
                .map(|name| format!("#include \"{name}\"")),
        );
        Ok(lines)
    }

    /// The forced headers' own names.
    pub fn header_names(&self) -> Vec<String> {
        self.includes
            .iter()
            .map(|name| name.trim_start_matches("./").to_owned())
            .collect()
    }
}

#[derive(Debug, thiserror::Error)]
#[error("give a number of three digits, and perhaps `core` or `es` after it, as in 450 or 310es")]
pub struct BadVersion;

/// Reads what follows `--std`, and spells it as `#version` does.
pub fn glsl_version(text: &str) -> Result<String, BadVersion> {
    let (number, profile) = text.trim().split_at_checked(3).ok_or(BadVersion)?;
    let is_known = number.bytes().all(|byte| byte.is_ascii_digit())
        && ["", "core", "es", "compatibility"].contains(&profile.trim());
    let spelt = format!("{number} {}", profile.trim());
    is_known
        .then(|| spelt.trim_end().to_owned())
        .ok_or(BadVersion)
}

/// Reads what follows `-D`.
pub fn macro_and_value(text: &str) -> Result<(String, String), BadMacro> {
    let (head, value) = text.split_once('=').unwrap_or((text, ""));
    if !is_macro_head(head) || !head.is_ascii() {
        return Err(BadMacro::Head(head.to_owned()));
    }
    if text.contains(['\n', '\r']) || value.trim_end().ends_with('\\') {
        return Err(BadMacro::Value);
    }
    Ok((head.to_owned(), value.trim().to_owned()))
}

/// Whether `head` is a macro's name, with or without a list of parameters.
fn is_macro_head(head: &str) -> bool {
    let name = head
        .split_once('(')
        .filter(|_| head.ends_with(')'))
        .map_or(head, |(name, _)| name);
    identifiers(name).next() == Some(name) && !head.contains('\n')
}

fn definition(name: &str, value: &Value) -> Result<Option<String>, BadMacro> {
    let text = match value {
        Value::None => return Ok(None),
        // To `#if`, both `True` and `true` are undefined names, and so 0.
        Value::Bool(value) => u8::from(*value).to_string(),
        other => other.to_string().replace('\n', " ").trim_end().to_owned(),
    };
    if !is_macro_head(name) {
        return Err(BadMacro::Name(name.to_owned()));
    }
    if text.ends_with('\\') {
        return Err(BadMacro::Backslash(name.to_owned()));
    }
    Ok(Some(format!("#define {name} {text}")))
}
