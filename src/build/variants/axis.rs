//! Reads the axes of `generate_variant_forall`.

use std::collections::HashSet;

use super::reader::{Reader, get};
use crate::support::diagnostic::{Diagnostic, Location};
use crate::support::limits;
use crate::support::yaml::{Content, Node, Value};

pub const FOR_ALL: &str = "generate_variant_forall";

/// One key of `generate_variant_forall`.
pub struct Axis {
    pub names: Vec<String>,
    pub location: Location,
    /// A combination applies even to a family that sets one of its parameters.
    pub combination: bool,
    /// A suffix, and a value for each name.
    pub choices: Vec<(String, Vec<Value>)>,
}

impl Reader<'_> {
    pub fn axes(&self, node: &Node) -> Result<Vec<Axis>, Diagnostic> {
        let axis = |(key, body): &(Node, Node)| {
            let name = key.text();
            let axis = match name.strip_prefix("combination") {
                Some(number) if number.bytes().all(|byte| byte.is_ascii_digit()) => {
                    self.combination(body)?
                }
                _ => Axis {
                    choices: self.choices(body, &name)?,
                    names: vec![name.clone()],
                    location: key.location(self.file),
                    combination: false,
                },
            };
            if axis.choices.is_empty() {
                return Err(self.error(
                    key,
                    format!("`{name}` has no values, so there would be no variants"),
                ));
            }
            Ok(axis)
        };
        let (mut axes, mut names) = (Vec::new(), HashSet::new());
        for pair in self.mapping(node, &format!("`{FOR_ALL}`"))? {
            let axis: Axis = axis(pair)?;
            if let Some(name) = axis.names.iter().find(|&name| !names.insert(name.clone())) {
                return Err(self.error(&pair.0, format!("`{name}` is set by two axes")));
            }
            axes.push(axis);
        }
        Ok(axes)
    }

    fn choices(&self, body: &Node, name: &str) -> Result<Vec<(String, Vec<Value>)>, Diagnostic> {
        let mut choices = Vec::new();
        for item in self.list(body, &format!("`{name}`"))? {
            if !matches!(item.content, Content::Mapping(_)) {
                let parts = item.items().unwrap_or(std::slice::from_ref(item));
                let suffix = Vec::from_iter(parts.iter().map(Node::text)).join("_");
                choices.push((suffix, vec![item.value()]));
                continue;
            }
            let pairs = self.record(
                item,
                &format!("a value of `{name}`"),
                &["VALUE", "SUFFIX", "RANGE"],
            )?;
            let suffix = get(pairs, "SUFFIX");
            match (get(pairs, "VALUE"), get(pairs, "RANGE")) {
                (Some(value), None) => {
                    choices.push((suffix.unwrap_or(value).text(), vec![value.value()]))
                }
                (None, Some(range)) => {
                    let prefix = suffix
                        .map(Node::value)
                        .filter(|value| *value != Value::None && *value != "".into());
                    let prefix = prefix.map_or(String::new(), |prefix| format!("{prefix}_"));
                    let numbers =
                        self.range(range, limits::VARIANTS.saturating_sub(choices.len()))?;
                    choices.extend(
                        numbers
                            .map(|number| (format!("{prefix}{number}"), vec![Value::Int(number)])),
                    );
                }
                _ => return Err(self.error(item, "give either `VALUE` or `RANGE`")),
            }
        }
        Ok(choices)
    }

    fn range(
        &self,
        node: &Node,
        most: usize,
    ) -> Result<std::ops::RangeInclusive<i128>, Diagnostic> {
        let ends: Vec<Value> = self
            .list(node, "`RANGE`")?
            .iter()
            .map(Node::value)
            .collect();
        match ends[..] {
            [Value::Int(first), Value::Int(last)] if last - first >= most as i128 => Err(self
                .error(
                    node,
                    format!(
                        "this range is over the limit of {} variants",
                        limits::VARIANTS
                    ),
                )),
            [Value::Int(first), Value::Int(last)] if first <= last => Ok(first..=last),
            _ => Err(self.error(
                node,
                "`RANGE` must be [FIRST, LAST]: two whole numbers, the smaller first",
            )),
        }
    }

    fn combination(&self, body: &Node) -> Result<Axis, Diagnostic> {
        let pairs = self.record(body, "a combination", &["parameter_names", "combos"])?;
        let list = self.required(pairs, "parameter_names", body)?;
        let (names, location) = (
            self.list(list, "`parameter_names`")?,
            self.file.line(list.line),
        );
        let mut choices = Vec::new();
        for item in self.list(self.required(pairs, "combos", body)?, "`combos`")? {
            let pairs =
                self.record(item, "an item of `combos`", &["parameter_values", "suffix"])?;
            let node = self.required(pairs, "parameter_values", item)?;
            let values = self.list(node, "`parameter_values`")?;
            if values.len() != names.len() {
                return Err(self.error(
                    node,
                    format!(
                        "{} values are given for {} names",
                        values.len(),
                        names.len()
                    ),
                ));
            }
            let joined = || {
                values
                    .iter()
                    .map(Node::text)
                    .filter(|text| !text.is_empty())
                    .collect::<Vec<_>>()
                    .join("_")
            };
            choices.push((
                get(pairs, "suffix").map_or_else(joined, Node::text),
                values.iter().map(Node::value).collect(),
            ));
        }
        Ok(Axis {
            names: names.iter().map(Node::text).collect(),
            location,
            combination: true,
            choices,
        })
    }
}
