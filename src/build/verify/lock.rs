//! The lock file: each module's digest, and enough about its inputs to say why it changed.

use std::collections::BTreeMap;
use std::fmt;
use std::path::Path;

use serde::{Deserialize, Deserializer, Serialize, de};
use serde_json::Value;

use crate::manifest::{Manifest, Variant};
use crate::support::diagnostic::Diagnostic;
use crate::support::digest::Digest;
use crate::support::{json, text};

/// Fields may be added without raising it.
const FORMAT: u32 = 1;

/// A source's digest only explains a change, so the start of it is enough.
const SOURCE_DIGITS: usize = 12;

/// Named inputs of one kind, with their values.
pub type Inputs = BTreeMap<String, Value>;

#[derive(Debug, PartialEq, Deserialize)]
pub struct Lock {
    pub toolchain: Inputs,
    #[serde(deserialize_with = "each_once")]
    pub variants: BTreeMap<String, Locked>,
}

/// A merge can leave two lines for one variant, and a plain map would drop the first in silence.
fn each_once<'de, D: Deserializer<'de>>(
    deserializer: D,
) -> Result<BTreeMap<String, Locked>, D::Error> {
    struct Variants;
    impl<'de> de::Visitor<'de> for Variants {
        type Value = BTreeMap<String, Locked>;

        fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
            f.write_str("variants by name")
        }

        fn visit_map<A: de::MapAccess<'de>>(self, mut map: A) -> Result<Self::Value, A::Error> {
            let mut variants = BTreeMap::new();
            while let Some(name) = map.next_key::<String>()? {
                if variants.contains_key(&name) {
                    return Err(de::Error::custom(format!("variant {name} is listed twice")));
                }
                variants.insert(name, map.next_value()?);
            }
            Ok(variants)
        }
    }
    deserializer.deserialize_map(Variants)
}

#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub struct Locked {
    pub sha256: Digest,
    pub sources: Inputs,
    pub parameters: Inputs,
    pub options: Inputs,
}

impl Locked {
    fn of(variant: &Variant) -> Self {
        // Headers in different folders may share a name.
        let mut digests: BTreeMap<&str, Vec<String>> = BTreeMap::new();
        for source in &variant.sources {
            let digest = source.sha256.to_string()[..SOURCE_DIGITS].to_owned();
            digests.entry(&source.name).or_default().push(digest);
        }

        let level = variant
            .fallback
            .as_ref()
            .map_or(variant.optimization, |fallback| fallback.requested);
        let mut options: Inputs = serde_json::to_value(&variant.options)
            .and_then(serde_json::from_value)
            .expect("options are a map of plain data");
        options.remove("env");
        options.extend(
            variant
                .options
                .env
                .iter()
                .map(|(key, text)| (format!("env.{key}"), text[..].into())),
        );
        options.remove("defines");
        let defines = variant.options.defines.iter();
        options.extend(defines.map(|(name, text)| (format!("define.{name}"), text[..].into())));
        options.insert("optimization".into(), level.name().into());
        options.insert("target_env".into(), variant.target_env.name().into());

        Self {
            sha256: variant.sha256,
            sources: digests
                .into_iter()
                .map(|(name, all)| (name.into(), all.join(" ").into()))
                .collect(),
            parameters: variant.parameters.clone(),
            options,
        }
    }
}

impl Lock {
    pub fn of(manifest: &Manifest) -> Self {
        let (tools, variants) = (manifest.toolchain.iter(), manifest.variants.iter());
        Self {
            toolchain: tools
                .map(|(tool, version)| (tool.clone(), version[..].into()))
                .collect(),
            variants: variants
                .map(|variant| (variant.name.clone(), Locked::of(variant)))
                .collect(),
        }
    }

    pub fn read(path: &Path) -> Result<Self, Diagnostic> {
        let read =
            text::read(path).and_then(|text| json::parse_format(path, &text, "lock file", FORMAT));
        read.map_err(|error| error.note("`--update` writes a lock file from this build"))
    }

    /// Whether `text` is what a merge or a fault may leave of a lock file.
    pub fn is_remnant(text: &str) -> bool {
        let start = format!("{{\n  \"format\": {FORMAT},\n  \"toolchain\": {{\"");
        let is_marker = |line: &&str| {
            ["<<<<<<<", "|||||||", "=======", ">>>>>>>"]
                .iter()
                .any(|mark| line.starts_with(mark))
        };
        let unmarked = text
            .lines()
            .filter(|line| !is_marker(line))
            .collect::<Vec<_>>()
            .join("\n");
        unmarked.starts_with(&start) || start.starts_with(unmarked.trim_end())
    }

    /// JSON with one line for each variant, so that a diff of two lock files lists the variants that changed.
    pub fn to_text(&self) -> String {
        fn json(value: &impl Serialize) -> String {
            serde_json::to_string(value).expect("plain data always serialises")
        }
        let variants = self.variants.iter();
        let lines: Vec<String> = variants
            .map(|(name, locked)| format!("\n    {}: {}", json(name), json(locked)))
            .collect();
        format!(
            "{{\n  \"format\": {FORMAT},\n  \"toolchain\": {},\n  \"variants\": {{{}\n  }}\n}}\n",
            json(&self.toolchain),
            lines.join(",")
        )
    }
}
