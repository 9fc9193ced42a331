//! Reads the entries of a variant file, and checks their shape.

use std::collections::{BTreeMap, HashSet};
use std::sync::Arc;

use super::{Parameters, Value};
use crate::diagnostic::{Diagnostic, Location};
use crate::limits;
use crate::source::SourceFile;
use crate::yaml::{Content, Node};

const DEFAULTS: &str = "parameter_names_with_default_values";
const FOR_ALL: &str = "generate_variant_forall";
pub(super) const VARIANTS: &str = "shader_variants";
pub(super) const ENTRY_KEYS: [&str; 5] =
    [DEFAULTS, FOR_ALL, VARIANTS, "define_parameters", "skip_if"];
/// Parameters that spvkiln itself reads, which a variant may set without a default.
pub const BUILT_IN: [&str; 6] = [
    "NAME",
    "OPTIMIZE",
    "VK_VERSION",
    "SUBGROUP_SIZE",
    "COMPILER",
    "ENTRY_POINT",
];

/// What a variant file says about one template.
pub struct Entry {
    pub file: Arc<SourceFile>,
    /// The template's name.
    pub key: String,
    pub location: Location,
    pub defaults: Parameters,
    pub families: Vec<Family>,
    pub define_parameters: bool,
    pub skip_if: Option<(String, Location)>,
    /// Where each parameter is named: by an axis if one does, and otherwise among the defaults.
    pub places: BTreeMap<String, Location>,
}

/// One item of `shader_variants`.
pub struct Family {
    pub name: String,
    pub line: u32,
    pub parameters: Parameters,
    pub axes: Arc<Vec<Axis>>,
}

/// One key of `generate_variant_forall`.
pub struct Axis {
    pub names: Vec<String>,
    pub location: Location,
    /// A combination applies even to a family that sets one of its parameters.
    pub combination: bool,
    /// A suffix, and a value for each name.
    pub choices: Vec<(String, Vec<Value>)>,
}

pub(super) struct Reader<'a> {
    pub file: &'a Arc<SourceFile>,
}

type Pairs<'n> = &'n [(Node, Node)];

fn get<'n>(pairs: Pairs<'n>, key: &str) -> Option<&'n Node> {
    pairs
        .iter()
        .find(|(found, _)| found.text() == key)
        .map(|(_, value)| value)
}

impl Reader<'_> {
    pub fn error(&self, node: &Node, message: impl ToString) -> Diagnostic {
        Diagnostic::new(message).at(node.location(self.file))
    }

    /// An empty value counts as an empty mapping.
    fn mapping<'n>(&self, node: &'n Node, what: &str) -> Result<Pairs<'n>, Diagnostic> {
        match &node.content {
            Content::Mapping(pairs) => Ok(pairs),
            Content::Scalar(Value::None) => Ok(&[]),
            _ => Err(self.error(
                node,
                format!("{what} must be a mapping of `key: value` lines"),
            )),
        }
    }

    /// A mapping that has no keys but `known`.
    fn record<'n>(
        &self,
        node: &'n Node,
        what: &str,
        known: &[&str],
    ) -> Result<Pairs<'n>, Diagnostic> {
        let pairs = self.mapping(node, what)?;
        match pairs
            .iter()
            .find(|(key, _)| !known.contains(&key.text().as_str()))
        {
            Some((key, _)) => Err(self
                .error(key, format!("{what} has no key `{}`", key.text()))
                .suggest(&key.text(), known.iter().copied())
                .note(format!("its keys are {}", known.join(", ")))),
            None => Ok(pairs),
        }
    }

    fn list<'n>(&self, node: &'n Node, what: &str) -> Result<&'n [Node], Diagnostic> {
        node.items()
            .ok_or_else(|| self.error(node, format!("{what} must be a list")))
    }

    fn required<'n>(
        &self,
        pairs: Pairs<'n>,
        key: &str,
        owner: &Node,
    ) -> Result<&'n Node, Diagnostic> {
        get(pairs, key).ok_or_else(|| self.error(owner, format!("`{key}` is missing here")))
    }

    pub fn entry(&self, key: &Node, body: &Node) -> Result<Entry, Diagnostic> {
        let pairs = self.record(body, "a template's entry", &ENTRY_KEYS)?;
        let defaults = get(pairs, DEFAULTS).map_or(Ok(&[][..]), |node| {
            self.mapping(node, &format!("`{DEFAULTS}`"))
        })?;
        if let Some((key, _)) = defaults
            .iter()
            .find(|(key, _)| ENTRY_KEYS.contains(&key.text().as_str()))
        {
            let error = self.error(key, format!("`{}` stands among the parameters", key.text()));
            return Err(error.note(format!("indent it as far as `{DEFAULTS}`")));
        }
        let skip_if = get(pairs, "skip_if");
        if let Some(node) = skip_if.filter(|node| node.scalar().is_none()) {
            return Err(self
                .error(node, "`skip_if` must be one Python expression")
                .note("join conditions with `or`"));
        }
        let mut places: BTreeMap<String, Location> = defaults
            .iter()
            .map(|(name, _)| (name.text(), name.location(self.file)))
            .collect();
        let defaults: Parameters = defaults
            .iter()
            .map(|(name, value)| (name.text(), value.value()))
            .collect();
        let axes = Arc::new(get(pairs, FOR_ALL).map_or(Ok(Vec::new()), |node| self.axes(node))?);
        let families: Vec<Family> = match get(pairs, VARIANTS) {
            Some(node) => {
                let items = self.list(node, &format!("`{VARIANTS}`"))?;
                items
                    .iter()
                    .map(|item| self.family(item, &defaults, &axes))
                    .collect::<Result<_, _>>()?
            }
            None => vec![Family {
                name: key.text().replace('.', "_"),
                line: key.line,
                parameters: Parameters::new(),
                axes,
            }],
        };
        for axis in families.iter().flat_map(|family| family.axes.iter()) {
            places.extend(
                axis.names
                    .iter()
                    .map(|name| (name.clone(), axis.location.clone())),
            );
        }
        let define_parameters = match get(pairs, "define_parameters") {
            None => false,
            Some(Node {
                content: Content::Scalar(Value::Bool(value)),
                ..
            }) => *value,
            Some(other) => {
                return Err(self.error(other, "`define_parameters` must be true or false"));
            }
        };
        Ok(Entry {
            file: self.file.clone(),
            key: key.text(),
            location: key.location(self.file),
            defaults,
            families,
            define_parameters,
            places,
            skip_if: skip_if.map(|node| (node.text(), node.location(self.file))),
        })
    }

    fn family(
        &self,
        item: &Node,
        defaults: &Parameters,
        shared: &Arc<Vec<Axis>>,
    ) -> Result<Family, Diagnostic> {
        let pairs = self.mapping(item, &format!("an item of `{VARIANTS}`"))?;
        let axes =
            get(pairs, FOR_ALL).map_or(Ok(shared.clone()), |node| self.axes(node).map(Arc::new))?;
        let axis_names = shared
            .iter()
            .chain(axes.iter())
            .flat_map(|axis| &axis.names);
        let known: Vec<&str> = defaults
            .keys()
            .chain(axis_names)
            .map(String::as_str)
            .chain(BUILT_IN)
            .chain([FOR_ALL])
            .collect();
        let mut parameters = Parameters::new();
        for (key, value) in pairs {
            let name = key.text();
            if !known.contains(&name.as_str()) {
                return Err(self
                    .error(key, format!("the template has no parameter `{name}`"))
                    .suggest(&name, known.iter().copied())
                    .note(format!(
                        "a new parameter needs a default under `{DEFAULTS}`"
                    )));
            } else if name != "NAME" && name != FOR_ALL {
                parameters.insert(name, value.value());
            }
        }
        let name = self.required(pairs, "NAME", item)?;
        if !matches!(name.content, Content::Scalar(Value::Str(_) | Value::Int(_))) {
            return Err(self
                .error(name, "`NAME` must be text")
                .note("put it in quotes"));
        }
        Ok(Family {
            name: name.text(),
            line: name.line,
            parameters,
            axes,
        })
    }

    fn axes(&self, node: &Node) -> Result<Vec<Axis>, Diagnostic> {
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
                return Err(self.error(item, format!("write `VALUE: {}`", item.text())));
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
