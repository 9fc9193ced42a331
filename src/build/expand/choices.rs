//! Works out how a variant is compiled, from the options and from the parameters that override them.

use std::collections::BTreeMap;
use std::fmt::Display;

use super::Settings;
use super::plan::computed_advice;
use super::render::subgroup_size;
use super::unit::{self, Listed, Text};
use crate::build::source::{Language, identifiers};
use crate::build::template::{Preamble, metadata};
use crate::build::toolchain::{DeclaredTools, External, ExternalKind, Finish, clspv};
use crate::build::variants::{self, Value, VariantSetting};
use crate::manifest::target::{DebugInfo, Optimization, Stage, TargetEnv};
use crate::manifest::{Options, check_variant_name};
use crate::support::diagnostic::{Diagnostic, Hint, Location};
use crate::support::digest::Digest;

pub struct Choices<'a> {
    pub settings: &'a Settings,
    /// If the language takes one.
    pub preamble: Option<&'a Preamble>,
    pub profile_digest: Option<Digest>,
    pub language: Language,
    /// What the file's name says.
    pub stage: Option<Stage>,
    pub define_parameters: bool,
    /// For a prebuilt module, the oldest environment that takes its SPIR-V version.
    pub least_target: Option<TargetEnv>,
}

impl Choices<'_> {
    /// `place` is the variant's text in its unit, and `declared` gives the line that sets a parameter or a setting.
    pub fn variant(
        &self,
        variant: &variants::Variant,
        text: &Text,
        place: usize,
        declared: &dyn Fn(&str) -> Location,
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
            let mut error = Diagnostic::new(format!("{name}: {cause}")).at(declared(name));
            error
                .notes
                .extend(parameter(name).and_then(|value| computed_advice(name, &value)));
            error
        };
        let target = match parameter("VK_VERSION") {
            Some(version) => {
                TargetEnv::of_version(&version).map_err(|cause| refuse("VK_VERSION", &cause))?
            }
            None => settings
                .target()
                .max(self.least_target.unwrap_or(settings.target())),
        };
        let mut optimization = match parameter("OPTIMIZE").as_deref() {
            Some("False") => Optimization::None,
            None | Some("True") => settings.optimization(),
            Some(level) => level.parse().map_err(|cause| refuse("OPTIMIZE", &cause))?,
        };
        let compiler = self
            .compiler(parameter("COMPILER").as_deref())
            .map_err(|error| error.at(declared("COMPILER")))?;
        let foreign = compiler.is_some() || self.language == Language::Binary;
        let tool = |kind| settings.externals.get(&kind).cloned();
        let profile = settings.fit.as_ref().map(|fit| &fit.profile);
        let mut arguments = match self.language {
            Language::OpenCl => clspv::options(profile, target),
            _ => Vec::new(),
        };
        let setting = |setting| variant.settings.get(setting).map(Value::to_string);
        let stage = setting(VariantSetting::Stage)
            .map(|name| Stage::named(&name))
            .transpose();
        let stage = stage
            .map_err(|cause| refuse("stage", &cause))?
            .or(self.stage);
        let debug =
            setting(VariantSetting::DebugInfo).map_or(Ok(settings.debug()), |level| level.parse());
        let debug = debug.map_err(|cause| refuse("debug_info", &cause))?;
        // The built-in optimisers cannot keep it.
        if debug == DebugInfo::Full
            && !(foreign && settings.externals.contains_key(&ExternalKind::Optimizer))
        {
            optimization = Optimization::None;
        }
        if let Some(External {
            kind: kind @ (ExternalKind::Glslc | ExternalKind::Clspv),
            ..
        }) = compiler
            && debug == DebugInfo::Full
        {
            return Err(refuse(
                "debug_info",
                &format!("{kind} cannot write the level `full`"),
            ));
        }
        let compiler_args = self
            .compiler_args(variant, compiler)
            .map_err(|cause| refuse("compiler_args", &cause))?;
        arguments.extend(compiler_args.iter().cloned());
        let spec_sets = spec_sets(variant).map_err(|cause| refuse("spec_constants", &cause))?;
        let programs = programs(variant).map_err(|cause| refuse("program", &cause))?;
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
            .map_err(|cause| Diagnostic::new(cause).at(declared("SUBGROUP_SIZE")))?;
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
            stage,
            spec_sets: listed(spec_sets, || declared("spec_constants")),
            programs: listed(programs, || declared("program")),
            finish: Finish {
                target,
                optimization,
                debug,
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
                    .map(|preamble| with_own_defines(preamble, variant))
                    .unwrap_or_default(),
                force_include: self
                    .preamble
                    .map(Preamble::header_names)
                    .unwrap_or_default(),
                std: self
                    .preamble
                    .filter(|_| text.expansion.has_added_version)
                    .and_then(|preamble| preamble.version.clone()),
                debug: debug >= DebugInfo::Source,
                debug_info: matches!(debug, DebugInfo::Names | DebugInfo::Full).then_some(debug),
                compiler_args,
                auto_use_mediump: settings.flags.auto_use_mediump,
                replace_u16vecn: settings.flags.replace_u16vecn,
                define_parameters: self.define_parameters,
                compiler: compiler.map(|compiler| compiler.kind.to_string()),
                profile: self.profile_digest,
            },
            compiler: compiler.map(|compiler| (compiler.clone(), arguments)),
        })
    }

    /// Those of the flags, and then the variant's own.
    fn compiler_args(
        &self,
        variant: &variants::Variant,
        compiler: Option<&External>,
    ) -> Result<Vec<String>, &'static str> {
        let own: Vec<String> = match variant.settings.get(VariantSetting::CompilerArgs) {
            Some(Value::Str(line)) => shlex::split(line).ok_or("a quote is not closed")?,
            _ => variant
                .settings
                .items(VariantSetting::CompilerArgs)
                .iter()
                .map(Value::to_string)
                .collect(),
        };
        let Some(compiler) = compiler else {
            return if own.is_empty() {
                Ok(own)
            } else {
                Err("the built-in compiler takes no arguments")
            };
        };
        let shared = self
            .settings
            .flags
            .compiler_args
            .iter()
            .filter(|(kind, _)| *kind == compiler.kind);
        Ok(shared
            .map(|(_, argument)| argument.clone())
            .chain(own)
            .collect())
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

fn listed<T>(items: Vec<T>, place: impl Fn() -> Location) -> Option<Listed<T>> {
    (!items.is_empty()).then(|| Listed {
        items,
        place: place(),
    })
}

fn with_own_defines(preamble: &Preamble, variant: &variants::Variant) -> BTreeMap<String, String> {
    let mut defines = preamble.defines.clone();
    if let Some(Value::Dict(own)) = variant.settings.get(VariantSetting::Defines) {
        defines.extend(
            own.iter()
                .map(|(name, value)| (name.to_string(), value.to_string())),
        );
    }
    defines
}

fn spec_sets(
    variant: &variants::Variant,
) -> Result<Vec<BTreeMap<String, serde_json::Value>>, &'static str> {
    let set = |item: &Value| match item {
        Value::Dict(pairs) => Ok(pairs
            .iter()
            .map(|(name, value)| (name.to_string(), value.to_json()))
            .collect()),
        _ => Err(
            "give a mapping from each constant's name or id to its value, or a list of such mappings",
        ),
    };
    variant
        .settings
        .items(VariantSetting::SpecConstants)
        .iter()
        .map(set)
        .collect()
}

fn programs(variant: &variants::Variant) -> Result<Vec<String>, String> {
    let name = |item: &Value| match item {
        Value::Str(name) => check_variant_name(name)
            .map(|()| name.clone())
            .map_err(|cause| cause.to_string()),
        _ => Err("give a name, or a list of names".into()),
    };
    variant
        .settings
        .items(VariantSetting::Program)
        .iter()
        .map(name)
        .collect()
}
