//! Works out how a variant is compiled, from the options and from the parameters that override them.

use std::fmt::Display;

use super::Settings;
use super::render::subgroup_size;
use super::unit::{self, Text};
use crate::diagnostic::Hint;
use crate::diagnostic::{Diagnostic, Location};
use crate::digest::Digest;
use crate::manifest::Options;
use crate::source::{Language, identifiers};
use crate::target::{Optimization, TargetEnv};
use crate::template::{Preamble, metadata};
use crate::toolchain::{DeclaredTools, External, ExternalKind, Finish, clspv};
use crate::variants::{self, Value};

pub struct Choices<'a> {
    pub settings: &'a Settings,
    /// If the language takes one.
    pub preamble: Option<&'a Preamble>,
    pub profile_digest: Option<Digest>,
    pub language: Language,
    pub define_parameters: bool,
    /// For a prebuilt module, the oldest environment that takes its SPIR-V version.
    pub least_target: Option<TargetEnv>,
}

impl Choices<'_> {
    /// `place` is the variant's text in its unit, and `declared` is where its parameters are set.
    pub fn variant(
        &self,
        variant: &variants::Variant,
        text: &Text,
        place: usize,
        declared: &dyn Fn() -> Location,
    ) -> Result<unit::Variant, Diagnostic> {
        let settings = self.settings;
        let parameter = |name: &str| {
            let own = variant
                .parameters
                .get(name)
                .filter(|value| **value != Value::None);
            own.map(Value::to_string)
                .or_else(|| settings.env.get(name).cloned())
        };
        let refuse = |name: &str, cause: &dyn Display| {
            Diagnostic::new(format!("{name}: {cause}")).at(declared())
        };
        let target = match parameter("VK_VERSION") {
            Some(version) => {
                TargetEnv::of_version(&version).map_err(|cause| refuse("VK_VERSION", &cause))?
            }
            None => settings
                .target
                .max(self.least_target.unwrap_or(settings.target)),
        };
        let optimization = match parameter("OPTIMIZE").as_deref() {
            Some("False") => Optimization::None,
            None | Some("True") => settings.optimization,
            Some(level) => level.parse().map_err(|cause| refuse("OPTIMIZE", &cause))?,
        };
        let compiler = self
            .compiler(parameter("COMPILER").as_deref())
            .map_err(|error| error.at(declared()))?;
        let foreign = compiler.is_some() || self.language == Language::Binary;
        let tool = |kind| settings.externals.get(&kind).cloned();
        let profile = settings.fit.as_ref().map(|fit| &fit.profile);
        let arguments = match self.language {
            Language::OpenCl => clspv::options(profile, target),
            _ => Vec::new(),
        };
        let entry_point = parameter("ENTRY_POINT").unwrap_or_else(|| "main".into());
        if identifiers(&entry_point).next() != Some(&entry_point) {
            return Err(refuse(
                "ENTRY_POINT",
                &format!("`{entry_point}` is not the name of a function"),
            ));
        }
        let (metadata, size_in_text) = metadata(&text.expansion.text)
            .map_err(|error| Diagnostic::new(&error).at(text.location(error.line)))?;
        let size_in_parameter = subgroup_size(parameter("SUBGROUP_SIZE").map(Value::Str).as_ref())
            .map_err(|cause| Diagnostic::new(cause).at(declared()))?;
        Ok(unit::Variant {
            name: variant.name.clone(),
            family: variant.family.clone(),
            label: variant.label(),
            parameters: variant
                .parameters
                .iter()
                .map(|(name, value)| (name.clone(), value.to_json()))
                .collect(),
            text: place,
            entry_point,
            finish: Finish {
                target,
                optimization,
                debug: settings.debug,
                strip_clspv_reflection: self.language != Language::Glsl
                    && profile.is_some_and(|profile| {
                        !profile.has_extension("VK_KHR_shader_non_semantic_info")
                    }),
                declared: DeclaredTools {
                    validator: tool(ExternalKind::Validator),
                    optimizer: tool(ExternalKind::Optimizer),
                },
                foreign,
                is_from_glslang: !foreign && self.language == Language::Glsl,
            },
            metadata,
            subgroup_size: size_in_text.or(size_in_parameter.filter(|_| self.preamble.is_none())),
            options: Options {
                env: settings.env.clone(),
                defines: self
                    .preamble
                    .map(|preamble| preamble.defines.clone())
                    .unwrap_or_default(),
                force_include: self
                    .preamble
                    .map(Preamble::header_names)
                    .unwrap_or_default(),
                debug: settings.debug,
                auto_use_mediump: settings.auto_use_mediump,
                replace_u16vecn: settings.replace_u16vecn,
                define_parameters: self.define_parameters,
                compiler: compiler.map(|compiler| compiler.kind.to_string()),
                profile: self.profile_digest,
            },
            compiler: compiler.map(|compiler| (compiler.clone(), arguments)),
        })
    }

    /// `None` is the built-in compiler.
    pub fn compiler(&self, asked: Option<&str>) -> Result<Option<&External>, Diagnostic> {
        let readers = ExternalKind::reading(self.language);
        let kind =
            match (asked, self.language) {
                (None | Some("builtin"), Language::Glsl)
                | (_, Language::Assembly | Language::Binary) => {
                    return Ok(None);
                }
                (None, _) => readers[0],
                (Some(name), language) => *readers
                    .iter()
                    .find(|kind| kind.name() == name)
                    .ok_or_else(|| {
                        let names: Vec<&str> = readers.iter().map(|kind| kind.name()).collect();
                        Diagnostic::new(format!(
                            "COMPILER: `{name}` does not compile .{language} files; {} does",
                            names.join(" or ")
                        ))
                    })?,
            };
        let missing = || {
            Diagnostic::new(format!("this shader needs {kind}, which is not declared"))
                .hint(Hint::DeclareCompiler(kind.to_string()))
        };
        self.settings
            .externals
            .get(&kind)
            .map(Some)
            .ok_or_else(missing)
    }
}
