//! A YAML value, typed and printed as Python would.

use std::fmt;

use monty_types::MontyObject;
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Value {
    None,
    Bool(bool),
    /// Within the range of a signed or an unsigned 64-bit integer.
    Int(i128),
    Float(f64),
    Str(String),
    List(Vec<Value>),
    Tuple(Vec<Value>),
    Dict(Vec<(Value, Value)>),
}

impl From<&str> for Value {
    fn from(text: &str) -> Self {
        Self::Str(text.to_owned())
    }
}

impl Value {
    pub fn to_python(&self) -> MontyObject {
        let all = |items: &[Self]| items.iter().map(Self::to_python).collect();
        match self {
            Self::None => MontyObject::None,
            Self::Bool(value) => MontyObject::Bool(*value),
            Self::Int(value) => {
                i64::try_from(*value).map_or_else(|_| MontyObject::BigInt((*value).into()), MontyObject::Int)
            }
            Self::Float(value) => MontyObject::Float(*value),
            Self::Str(text) => MontyObject::String(text.clone()),
            Self::List(items) => MontyObject::List(all(items)),
            Self::Tuple(items) => MontyObject::Tuple(all(items)),
            Self::Dict(pairs) => MontyObject::Dict(
                pairs.iter().map(|(key, value)| (key.to_python(), value.to_python())).collect(),
            ),
        }
    }

    /// Tuples become arrays; keys, and floats that are not finite, become their Python text.
    pub fn to_json(&self) -> serde_json::Value {
        use serde_json::{Number, Value as Json};
        let or_text = |number: Option<Number>| number.map_or_else(|| self.to_string().into(), Json::Number);
        match self {
            Self::None => Json::Null,
            Self::Bool(value) => Json::Bool(*value),
            Self::Int(value) => or_text(Number::from_i128(*value)),
            Self::Float(value) => or_text(Number::from_f64(*value)),
            Self::Str(text) => Json::String(text.clone()),
            Self::List(items) | Self::Tuple(items) => items.iter().map(Self::to_json).collect(),
            Self::Dict(pairs) => {
                pairs.iter().map(|(key, value)| (key.to_string(), value.to_json())).collect()
            }
        }
    }
}

/// Python's `str`.
impl fmt::Display for Value {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Str(text) => f.write_str(text),
            other => f.write_str(&other.to_python().py_repr()),
        }
    }
}
