//! Reads the values of a case file, with errors that point at them.

use std::str::FromStr;

use super::case::{DataFile, Located};
use crate::support::diagnostic::{Diagnostic, Location};
use crate::support::source_file::SourceFile;
use crate::support::yaml::{self, Value};

pub type Result<T> = std::result::Result<T, Diagnostic>;
/// From the path that a case gives to the bytes.
pub type FindFile<'a> = &'a dyn Fn(&str) -> Result<DataFile>;

/// Types a plain scalar as YAML 1.2 does. Unlike in a variant file, `y` and `no` are names, and `1e-2` is a number.
pub fn resolve(text: &str) -> std::result::Result<Value, yaml::Fault> {
    Ok(match (text, text.parse::<serde_yaml::Number>()) {
        ("" | "~" | "null" | "Null" | "NULL", _) => Value::None,
        ("true" | "True" | "TRUE", _) => Value::Bool(true),
        ("false" | "False" | "FALSE", _) => Value::Bool(false),
        (_, Ok(number)) => match number
            .as_i64()
            .map(i128::from)
            .or(number.as_u64().map(i128::from))
        {
            Some(whole) => Value::Int(whole),
            None => Value::Float(number.as_f64().unwrap_or(f64::NAN)),
        },
        _ => text.into(),
    })
}

/// A value, and the key that it stands under.
pub struct Node<'a> {
    pub file: &'a SourceFile,
    pub find_file: FindFile<'a>,
    pub key: String,
    /// What errors point at: the key, if there is one.
    pub place: &'a yaml::Node,
    pub value: &'a yaml::Node,
}

pub fn scalar_text(node: &yaml::Node) -> Option<String> {
    match node.scalar()? {
        Value::None => None,
        Value::Bool(value) => Some(value.to_string()),
        other => Some(other.to_string()),
    }
}

pub fn string(node: &yaml::Node) -> Option<&str> {
    if let Value::Str(text) = node.scalar()? {
        Some(text)
    } else {
        None
    }
}

impl Node<'_> {
    pub fn key(&self) -> &str {
        &self.key
    }

    pub fn location(&self) -> Location {
        self.place.location(self.file)
    }

    pub fn error(&self, message: impl ToString) -> Diagnostic {
        Diagnostic::new(message).at(self.location())
    }

    pub fn expected(&self, what: &str) -> Diagnostic {
        self.error(format!("`{}` must be {what}", self.key()))
    }

    pub fn get(&self, key: &str) -> Option<Self> {
        let (place, value) = self
            .value
            .pairs()?
            .iter()
            .find(|(place, _)| string(place) == Some(key))?;
        Some(Self {
            file: self.file,
            find_file: self.find_file,
            key: key.into(),
            place,
            value,
        })
    }

    pub fn require(&self, key: &str) -> Result<Self> {
        self.get(key)
            .ok_or_else(|| self.error(format!("`{key}` is missing")))
    }

    pub fn children(&self) -> Result<Vec<Self>> {
        let pairs = self
            .value
            .pairs()
            .ok_or_else(|| self.error("expected a mapping of names to values"))?;
        let children = pairs.iter().map(|(place, value)| {
            let key =
                scalar_text(place).ok_or_else(|| self.error("a key must be a name or a number"))?;
            Ok(Self {
                file: self.file,
                find_file: self.find_file,
                key,
                place,
                value,
            })
        });
        children.collect()
    }

    pub fn allow_only(&self, keys: &[&str]) -> Result<()> {
        let with_keys =
            |error: Diagnostic| error.note(format!("the keys here are {}", keys.join(", ")));
        match self
            .children()
            .map_err(with_keys)?
            .iter()
            .find(|child| !keys.contains(&child.key()))
        {
            Some(child) => {
                let error = child.error(format!("unknown key `{}`", child.key()));
                Err(with_keys(error.suggest(child.key(), keys.iter().copied())))
            }
            None => Ok(()),
        }
    }

    pub fn text(&self) -> Result<String> {
        scalar_text(self.value)
            .filter(|text| !text.trim().is_empty())
            .ok_or_else(|| self.expected("text"))
    }

    pub fn flag(&self) -> Result<bool> {
        match self.value.scalar() {
            Some(&Value::Bool(value)) => Ok(value),
            _ => Err(self.expected("true or false")),
        }
    }

    pub fn whole(&self) -> Result<u64> {
        let whole = if let Some(&Value::Int(whole)) = self.value.scalar() {
            u64::try_from(whole).ok()
        } else {
            None
        };
        whole.ok_or_else(|| self.expected("a whole number"))
    }

    /// Its text, as one of the values of a type.
    pub fn parsed<T: FromStr<Err: ToString>>(&self) -> Result<T> {
        self.text()?.parse().map_err(|cause| self.error(cause))
    }

    /// The items of a list, or else itself.
    pub fn each(&self) -> Vec<Self> {
        let items = self
            .value
            .items()
            .unwrap_or(std::slice::from_ref(self.value));
        items
            .iter()
            .map(|value| Self {
                key: self.key.clone(),
                place: value,
                value,
                ..*self
            })
            .collect()
    }

    /// Each key of a mapping, with what `read` makes of its value.
    pub fn by_name<T>(
        &self,
        read: impl Fn(&Self) -> Result<T>,
    ) -> Result<Vec<(Located<String>, T)>> {
        let pair = |child: &Self| {
            Ok((
                Located {
                    value: child.key.clone(),
                    location: child.location(),
                },
                read(child)?,
            ))
        };
        self.children()?.iter().map(pair).collect()
    }

    /// What `read` makes of the value under `key`, or the default if there is none.
    pub fn or_default<T: Default>(
        &self,
        key: &str,
        read: impl Fn(&Self) -> Result<T>,
    ) -> Result<T> {
        self.get(key).map_or(Ok(T::default()), |node| read(&node))
    }

    pub fn located_text(&self) -> Result<Located<String>> {
        Ok(Located {
            value: self.text()?,
            location: self.location(),
        })
    }

    pub fn texts(&self) -> Result<Vec<Located<String>>> {
        let items = self.value.items().filter(|items| !items.is_empty());
        let text = |value| {
            Node {
                value,
                place: value,
                key: self.key.clone(),
                file: self.file,
                find_file: self.find_file,
            }
            .located_text()
        };
        items
            .ok_or_else(|| self.expected("a list"))?
            .iter()
            .map(text)
            .collect()
    }
}
