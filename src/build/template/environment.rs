//! Gathers everything that a template can name: built-in values, `--env`, and the variant's parameters.

use std::collections::{BTreeMap, BTreeSet};

use serde::Serialize;

use crate::build::variants::{Parameters, Value, Variant};
use crate::manifest::profile::Profile;

pub const DEFAULTS: [(&str, &str); 4] = [
    ("PRECISION", "highp"),
    ("FLOAT_IMAGE_FORMAT", "rgba16f"),
    ("INT_IMAGE_FORMAT", "rgba32i"),
    ("UINT_IMAGE_FORMAT", "rgba32ui"),
];

#[derive(Serialize)]
pub struct Environment {
    shared: Parameters,
    auto_use_mediump: bool,
    device: Value,
}

impl Environment {
    pub fn new(env: &BTreeMap<String, String>, auto_use_mediump: bool, device: &Profile) -> Self {
        let pairs = DEFAULTS.into_iter().chain(
            env.iter()
                .map(|(key, value)| (key.as_str(), value.as_str())),
        );
        let shared = pairs
            .map(|(key, value)| (key.to_owned(), value.into()))
            .collect();
        Self {
            shared,
            auto_use_mediump,
            device: describe(device),
        }
    }

    /// A variant's own parameters win over `--env`. `DEVICE` is large, so it is given only when asked for.
    pub fn parameters(
        &self,
        variant: &Variant,
        variant_file: Option<&str>,
        with_device: bool,
    ) -> Parameters {
        let mut all = self.shared.clone();
        all.extend(variant.parameters.clone());
        all.insert("NAME".into(), variant.name.as_str().into());
        all.insert("VARIANT_NAME".into(), variant.family.as_str().into());
        all.extend(variant_file.map(|name| ("YAML_SRC_FULLPATH".to_owned(), name.into())));
        if with_device {
            all.entry("DEVICE".into())
                .or_insert_with(|| self.device.clone());
        }
        let format = self.image_format(all.get("DTYPE"));
        all.entry("FORMAT".into()).or_insert(format);
        let mut types = all
            .iter()
            .filter(|(name, _)| name.ends_with("DTYPE"))
            .map(|(_, value)| value)
            .peekable();
        let all_half = types.peek().is_some() && types.all(|value| *value == "half".into());
        if self.auto_use_mediump && all_half && all["PRECISION"] == "highp".into() {
            all.insert("PRECISION".into(), "mediump".into());
        }
        all
    }

    /// PyTorch's `FORMAT`.
    fn image_format(&self, dtype: Option<&Value>) -> Value {
        match dtype.map(Value::to_string).as_deref() {
            Some("int") => self.shared["INT_IMAGE_FORMAT"].clone(),
            Some("uint") => self.shared["UINT_IMAGE_FORMAT"].clone(),
            Some("int8") => "rgba8i".into(),
            Some("uint8") => "rgba8ui".into(),
            Some("int32") => "rgba32i".into(),
            Some("uint32") => "rgba32ui".into(),
            Some("float32") => "rgba32f".into(),
            _ => self.shared["FLOAT_IMAGE_FORMAT"].clone(),
        }
    }
}

fn describe(device: &Profile) -> Value {
    let list = |names: &BTreeSet<String>| {
        Value::List(names.iter().map(|name| name.as_str().into()).collect())
    };
    let limit = |(name, values): (&String, &Vec<u64>)| match values.as_slice() {
        [only] => (name.as_str().into(), Value::Int((*only).into())),
        _ => (
            name.as_str().into(),
            Value::List(
                values
                    .iter()
                    .map(|&value| Value::Int(value.into()))
                    .collect(),
            ),
        ),
    };
    let version = [device.api_version.0, device.api_version.1].map(|part| Value::Int(part.into()));
    Value::Dict(vec![
        ("name".into(), device.name.as_str().into()),
        ("api_version".into(), Value::Tuple(version.into())),
        ("features".into(), list(&device.features)),
        ("extensions".into(), list(&device.all_extensions())),
        ("properties".into(), list(&device.properties)),
        (
            "subgroup_operations".into(),
            list(&device.subgroup_operations),
        ),
        (
            "limits".into(),
            Value::Dict(device.limits.iter().map(limit).collect()),
        ),
    ])
}
