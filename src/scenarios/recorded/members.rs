//! Writes names and numbers as YAML.

use std::collections::BTreeSet;

use crate::dispatch::data::{Number, Scalar, Shape};

/// A longer block is easier to keep in a file.
const MOST_SCALARS: usize = 256;

pub fn text(name: &str) -> String {
    let is_plain = name.starts_with(|c: char| c.is_ascii_alphabetic() || c == '_')
        && name
            .chars()
            .all(|c| c.is_ascii_alphanumeric() || "_.".contains(c))
        && !["null", "true", "false"].contains(&name.to_lowercase().as_str());
    if is_plain {
        name.to_owned()
    } else {
        serde_json::Value::from(name).to_string()
    }
}

pub fn number(scalar: Scalar, bytes: &[u8]) -> String {
    match scalar.read(bytes) {
        Number::Float(value) if value.is_nan() => ".nan".into(),
        Number::Float(value) if value.is_infinite() => {
            if value > 0.0 { ".inf" } else { "-.inf" }.into()
        }
        Number::Float(value) if scalar.size() == 8 => format!("{value:?}"),
        Number::Int(value) if scalar == Scalar::Bool => u8::from(value != 0).to_string(),
        other => other.to_string(),
    }
}

/// Each member of a block with its values. `None` if they lack names, or if text would not give back every bit.
pub fn of(shape: &Shape, bytes: &[u8]) -> Option<Vec<(String, String)>> {
    let Shape::Struct(fields) = shape else {
        return None;
    };
    let names = BTreeSet::from_iter(fields.iter().map(|field| field.name.as_str()));
    if names.len() < fields.len()
        || names.contains("")
        || shape.open().is_some()
        || shape.count(0) > MOST_SCALARS
        || shape.size_for(0) > bytes.len()
    {
        return None;
    }
    let value = |(offset, scalar): (usize, Scalar)| {
        let stored = &bytes[offset..][..scalar.size()];
        let mut again = [0; 8];
        scalar.write(
            Some(scalar.read(stored))
                .filter(|number| !number.float().is_nan())
                .unwrap_or(Number::Float(f64::NAN)),
            &mut again,
        );
        (scalar == Scalar::Bool || again.starts_with(stored)).then(|| number(scalar, stored))
    };
    let member = |field: &crate::dispatch::data::Field| {
        let values: Vec<String> = field
            .shape
            .places(field.offset, bytes.len())
            .into_iter()
            .map(value)
            .collect::<Option<_>>()?;
        Some((
            field.name.clone(),
            if let [only] = &values[..] {
                only.clone()
            } else {
                format!("[{}]", values.join(", "))
            },
        ))
    };
    fields.iter().map(member).collect()
}
