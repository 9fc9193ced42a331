//! Reads the entries of a variant file, and checks their shape.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::axis::{Axis, FOR_ALL};
use super::computed::{self, Computed};
use super::reader::{Reader, get};
use super::setting::{VariantSetting, VariantSettings};
use super::{Parameters, Value};
use crate::build::source::Language;
use crate::support::diagnostic::{Diagnostic, Location};
use crate::support::source_file::SourceFile;
use crate::support::yaml::{Content, Node};

const DEFAULTS: &str = "parameter_names_with_default_values";
pub(super) const VARIANTS: &str = "shader_variants";
/// The keys by which an entry is told from other YAML.
pub(super) const MARKS: [&str; 5] = [DEFAULTS, FOR_ALL, VARIANTS, "define_parameters", "skip_if"];

pub fn entry_keys() -> Vec<&'static str> {
    let settings = VariantSetting::ALL.iter().map(|setting| setting.name());
    MARKS
        .into_iter()
        .chain(["computed", "language"])
        .chain(settings)
        .collect()
}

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
    /// Whether there is a list of variants, rather than one that is named after the key.
    pub lists_variants: bool,
    pub define_parameters: bool,
    /// Whether the parameters of [`BUILT_IN`] become macros too.
    pub defines_built_ins: bool,
    pub language: Option<Language>,
    pub settings: VariantSettings,
    pub setting_places: BTreeMap<String, Location>,
    /// In the order of evaluation.
    pub computed: Vec<Computed>,
    pub skip_if: Option<(String, Location)>,
    /// Where each parameter is named: by an axis if one does, and otherwise among the defaults.
    pub places: BTreeMap<String, Location>,
}

/// One item of `shader_variants`.
pub struct Family {
    pub name: String,
    pub line: u32,
    pub parameters: Parameters,
    pub settings: Vec<(VariantSetting, Value)>,
    pub axes: Arc<Vec<Axis>>,
}

impl Reader<'_> {
    pub fn entry(&self, key: &Node, body: &Node) -> Result<Entry, Diagnostic> {
        let pairs = self.record(body, "a template's entry", &entry_keys())?;
        let defaults = get(pairs, DEFAULTS).map_or(Ok(&[][..]), |node| {
            self.mapping(node, &format!("`{DEFAULTS}`"))
        })?;
        if let Some((key, _)) = defaults
            .iter()
            .find(|(key, _)| MARKS.contains(&key.text().as_str()))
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
        let computed = match get(pairs, "computed") {
            Some(node) => computed::read(self.mapping(node, "`computed`")?, self.file)?,
            None => Vec::new(),
        };
        let families: Vec<Family> = match get(pairs, VARIANTS) {
            Some(node) => {
                let items = self.list(node, &format!("`{VARIANTS}`"))?;
                items
                    .iter()
                    .map(|item| self.family(item, &defaults, &axes, &computed))
                    .collect::<Result<_, _>>()?
            }
            None => vec![Family {
                name: key.text().replace(['.', '/'], "_"),
                line: key.line,
                parameters: Parameters::new(),
                settings: Vec::new(),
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
        for Computed { name, location, .. } in &computed {
            let mut axes = families.iter().flat_map(|family| family.axes.iter());
            if axes.any(|axis| axis.names.contains(name)) {
                return Err(
                    Diagnostic::new(format!("`{name}` is both an axis and computed"))
                        .at(location.clone()),
                );
            } else if name.parse::<VariantSetting>().is_err() {
                places
                    .entry(name.clone())
                    .or_insert_with(|| location.clone());
            }
        }
        let (define_parameters, defines_built_ins) = match get(pairs, "define_parameters") {
            None => (false, false),
            Some(node) => match node.value() {
                Value::Bool(value) => (value, value),
                Value::Str(word) if word == "own" => (true, false),
                _ => return Err(self.error(node, "`define_parameters` must be true, false or own")),
            },
        };
        let language = get(pairs, "language").map(|node| {
            node.text()
                .parse()
                .map_err(|cause| self.error(node, format!("`language`: {cause}")))
        });
        let (mut settings, mut setting_places) = (VariantSettings::default(), BTreeMap::new());
        for (key, value) in pairs {
            if let Ok(setting) = key.text().parse() {
                if setting == VariantSetting::Defines && value.value() != Value::None {
                    self.mapping(value, "`defines`")?;
                }
                settings.set(setting, value.value());
                setting_places.insert(key.text(), key.location(self.file));
            }
        }
        Ok(Entry {
            file: self.file.clone(),
            key: key.text(),
            location: key.location(self.file),
            defaults,
            families,
            lists_variants: get(pairs, VARIANTS).is_some(),
            define_parameters,
            defines_built_ins,
            language: language.transpose()?,
            settings,
            setting_places,
            computed,
            places,
            skip_if: skip_if.map(|node| (node.text(), node.location(self.file))),
        })
    }

    fn family(
        &self,
        item: &Node,
        defaults: &Parameters,
        shared: &Arc<Vec<Axis>>,
        computed: &[Computed],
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
            .chain(
                computed
                    .iter()
                    .map(|one| &one.name)
                    .filter(|name| name.parse::<VariantSetting>().is_err()),
            )
            .map(String::as_str)
            .chain(BUILT_IN)
            .chain([FOR_ALL])
            .collect();
        let (mut parameters, mut settings) = (Parameters::new(), Vec::new());
        for (key, value) in pairs {
            let name = key.text();
            let is_known = known.contains(&name.as_str());
            if !is_known && let Ok(setting) = name.parse() {
                settings.push((setting, value.value()));
            } else if !is_known {
                return Err(self
                    .error(key, format!("the template has no parameter `{name}`"))
                    .suggest(
                        &name,
                        known
                            .iter()
                            .copied()
                            .chain(VariantSetting::ALL.iter().map(|setting| setting.name())),
                    )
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
            settings,
            axes,
        })
    }
}
