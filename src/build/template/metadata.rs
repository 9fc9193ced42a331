//! Reads what a shader says about itself in comments, such as ` * TILE_SIZE = (2, 2, 1)`.

use crate::manifest::{Metadata, Registration};

#[derive(Debug, thiserror::Error)]
#[error("{key} must have the form {form}")]
pub struct BadMetadata {
    /// Of the expanded text.
    pub line: u32,
    key: String,
    form: &'static str,
}

/// The metadata in expanded `text`, and the subgroup size that it asks for.
pub fn metadata(text: &str) -> Result<(Metadata, Option<u32>), BadMetadata> {
    let (mut metadata, mut subgroup_size) = (Metadata::default(), None);
    for (number, line) in (1..).zip(text.lines()) {
        let comment = ["/*", "*", "//"]
            .iter()
            .find_map(|start| line.trim_start().strip_prefix(start));
        let Some((key, value)) = comment.and_then(|comment| comment.split_once('=')) else {
            continue;
        };
        let (key, value) = (
            key.trim_start_matches(['*', '/']).trim(),
            value.trim().trim_end_matches("*/").trim_end(),
        );
        let expected = |form| BadMetadata {
            line: number,
            key: key.to_owned(),
            form,
        };
        let word = || value.split_whitespace().next().map(str::to_owned);
        // Prose may start the same way, so a line counts only if it has the numbers or the strings of metadata.
        let inner = value
            .strip_prefix(['(', '['])
            .and_then(|rest| rest.split([')', ']']).next());
        match key {
            _ if value == "None" => {}
            "TILE_SIZE" if inner.is_some_and(|inner| !inner.contains(char::is_alphabetic)) => {
                metadata.tile_size = Some(tile_size(value).ok_or_else(|| expected("(2, 2, 1)"))?)
            }
            "WEIGHT_STORAGE" => metadata.weight_storage = word(),
            "BIAS_STORAGE" => metadata.bias_storage = word(),
            "REGISTER_FOR" if value.starts_with(['(', '[']) && value.contains(['\'', '"']) => {
                metadata.register_for.push(
                    registration(value).ok_or_else(|| expected("('operator', ['key', ...])"))?,
                );
            }
            "REQUIRED_SUBGROUP_SIZE" => subgroup_size = value.parse().ok().or(subgroup_size),
            _ => {}
        }
    }
    Ok((metadata, subgroup_size))
}

fn tile_size(value: &str) -> Option<[u32; 3]> {
    let (inner, _) = value[1..].split_once([')', ']'])?;
    inner
        .split(',')
        .map(|part| part.trim().parse().ok())
        .collect::<Option<Vec<u32>>>()?
        .try_into()
        .ok()
}

fn registration(value: &str) -> Option<Registration> {
    let mut strings = Vec::new();
    let mut chars = value.chars();
    while let Some(quote) = chars.find(|&c| c == '\'' || c == '"') {
        let mut string = String::new();
        loop {
            match chars.next()? {
                '\\' => string.push(chars.next()?),
                c if c == quote => break,
                c => string.push(c),
            }
        }
        strings.push(string);
    }
    (strings.len() > 1).then(|| Registration {
        operator: strings.remove(0),
        keys: strings,
    })
}
