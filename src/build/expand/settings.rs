//! The options that reach the output. A new one is a field of [`SettingFlags`], and is read where it has its effect.

use std::collections::BTreeMap;
use std::path::PathBuf;

use clap::Args;
use serde::{Deserialize, Serialize};

use crate::build::template::{glsl_version, macro_and_value};
use crate::build::toolchain::{External, ExternalKind, own_libraries};
use crate::manifest::profile::Profile;
use crate::manifest::target::{DebugInfo, Optimization, TargetEnv};
use crate::support::diagnostic::{Diagnostic, Result};
use crate::support::spelling::NotOneOf;

/// The options that reach the output.
#[derive(Args, Clone, Debug, Default)]
#[command(next_help_heading = "Options that reach the output")]
pub struct SettingFlags {
    /// Give every template a text value; a variant's own parameter wins
    #[arg(long, value_name = "KEY=VALUE", value_parser = key_and_value)]
    pub env: Vec<(String, String)>,
    /// Define a macro in every shader, as with glslc; a variant's own macro wins
    #[arg(short = 'D', long = "define", value_name = "NAME[=VALUE]", value_parser = macro_and_value)]
    pub defines: Vec<(String, String)>,
    /// The version of each GLSL shader that has no #version line, such as 450 or 310es
    #[arg(long, value_name = "VERSION", value_parser = glsl_version)]
    pub std: Option<String>,
    /// Python that runs before each template
    #[arg(long = "prelude", value_name = "FILE.py")]
    pub preludes: Vec<PathBuf>,
    /// none, fast, performance or size [default: performance]
    #[arg(
        short = 'O',
        long = "optimize",
        value_name = "LEVEL",
        overrides_with = "optimization"
    )]
    pub optimization: Option<Optimization>,
    /// Keep names, lines and source text in the modules
    #[arg(short = 'g', long)]
    pub debug: bool,
    /// none; names; source, which is -g; or full, which a debugger can step through
    #[arg(long, value_name = "LEVEL", conflicts_with = "debug")]
    pub debug_info: Option<DebugInfo>,
    /// vulkan1.0 to vulkan1.4, or vulkan1.1spv1.4 [default: vulkan1.1, or the profile's newest]
    #[arg(long, value_name = "ENV")]
    pub target_env: Option<TargetEnv>,
    /// Make PRECISION mediump where every *DTYPE parameter is half
    #[arg(long)]
    pub auto_use_mediump: bool,
    /// Replace 16-bit unsigned types with 32-bit signed ones
    #[arg(long)]
    pub replace_u16vecn: bool,
    /// Fail on a variant that this device cannot run: a Vulkan Profiles file (FILE or FILE#NAME), or vulkan1.0 to vulkan1.4. Repeat it for the files of the profiles that it builds on
    #[arg(long, value_name = "FILE")]
    pub profile: Vec<String>,
    /// Leave out and list the variants that do not fit the profile
    #[arg(long, requires = "profile")]
    pub leave_out_misfits: bool,
    /// Declare an external program: glslc, dxc, slangc, clspv, spirv-val or spirv-opt
    #[arg(long = "compiler", value_name = "KIND=PATH", value_parser = kind_and_path)]
    pub compilers: Vec<(ExternalKind, PathBuf)>,
    /// One more argument for each run of a declared compiler
    #[arg(long = "compiler-arg", value_name = "KIND=ARGUMENT", value_parser = kind_and_argument)]
    pub compiler_args: Vec<(ExternalKind, String)>,
    /// The level and the target are an entrance's own defaults, so it is no mistake if every variant has others
    #[arg(long = "defaults", hide = true)]
    pub are_defaults: bool,
}

impl SettingFlags {
    pub fn named_inputs(&self) -> impl Iterator<Item = PathBuf> {
        let programs = self.compilers.iter().map(|(_, path)| path);
        self.preludes
            .iter()
            .chain(programs)
            .cloned()
            .chain(
                self.compilers
                    .iter()
                    .flat_map(|(kind, path)| own_libraries(*kind, path)),
            )
            .chain(
                self.profile
                    .iter()
                    .filter_map(|argument| Profile::file_of(argument)),
            )
    }
}

#[derive(Debug, thiserror::Error)]
pub enum BadValue {
    #[error("expected {0}")]
    Form(&'static str),
    #[error(transparent)]
    Unknown(#[from] NotOneOf),
}

pub fn key_and_value(text: &str) -> Result<(String, String), BadValue> {
    let pair = text
        .split_once('=')
        .filter(|(key, _)| !key.trim().is_empty());
    pair.map(|(key, value)| (key.trim().to_owned(), value.trim().to_owned()))
        .ok_or(BadValue::Form("KEY=VALUE"))
}

fn kind_and_path(text: &str) -> Result<(ExternalKind, PathBuf), BadValue> {
    let (kind, path) = text.split_once('=').ok_or(BadValue::Form("KIND=PATH"))?;
    Ok((kind.parse()?, path.into()))
}

fn kind_and_argument(text: &str) -> Result<(ExternalKind, String), BadValue> {
    let (kind, argument) = text
        .split_once('=')
        .ok_or(BadValue::Form("KIND=ARGUMENT"))?;
    Ok((kind.parse()?, argument.into()))
}

/// The flags, with the files that they name read.
#[derive(Clone, Debug)]
pub struct Settings {
    pub flags: SettingFlags,
    /// With the last value of each name.
    pub env: BTreeMap<String, String>,
    pub defines: BTreeMap<String, String>,
    pub externals: BTreeMap<ExternalKind, External>,
    /// The externals that a build system offers to every library, so that one is no mistake if it is idle.
    pub registered: Vec<ExternalKind>,
    pub fit: Option<Fit>,
}

/// The device that every variant must fit.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Fit {
    pub profile: Profile,
    /// Whether a variant that does not fit is left out, rather than an error.
    pub leave_out: bool,
}

impl Settings {
    /// `json_files` lists where the profiles that a profile builds on may be.
    pub fn read(flags: &SettingFlags, json_files: &dyn Fn() -> Vec<PathBuf>) -> Result<Self> {
        let profile = (!flags.profile.is_empty())
            .then(|| Profile::load_among(&flags.profile, json_files))
            .transpose()?;
        let externals = flags
            .compilers
            .iter()
            .map(|(kind, path)| External::declare(*kind, path).map(|external| (*kind, external)));
        let is_declared = |kind| flags.compilers.iter().any(|(declared, _)| declared == kind);
        if let Some((kind, _)) = flags
            .compiler_args
            .iter()
            .find(|(kind, _)| !kind.is_compiler() || !is_declared(kind))
        {
            return Err(Diagnostic::new(format!(
                "there are arguments for {kind}, which is not a declared compiler"
            ))
            .into());
        }
        Ok(Self {
            flags: flags.clone(),
            env: flags.env.iter().cloned().collect(),
            defines: flags.defines.iter().cloned().collect(),
            externals: externals.collect::<Result<_, _>>()?,
            registered: Vec::new(),
            fit: profile.map(|profile| Fit {
                profile,
                leave_out: flags.leave_out_misfits,
            }),
        })
    }

    pub fn optimization(&self) -> Optimization {
        self.flags.optimization.unwrap_or(Optimization::DEFAULT)
    }

    pub fn target(&self) -> TargetEnv {
        let of_profile = || Some(self.fit.as_ref()?.profile.target_env());
        self.flags
            .target_env
            .or_else(of_profile)
            .unwrap_or(TargetEnv::Vulkan1_1)
    }

    pub fn debug(&self) -> DebugInfo {
        self.flags.debug_info.unwrap_or(if self.flags.debug {
            DebugInfo::Source
        } else {
            DebugInfo::None
        })
    }
}
