//! The options that reach the output.

use std::collections::BTreeMap;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use crate::build::toolchain::{External, ExternalKind};
use crate::manifest::profile::Profile;
use crate::manifest::target::{DebugInfo, Optimization, TargetEnv};

/// Every option that can reach an output.
#[derive(Clone, Debug)]
pub struct Settings {
    pub env: BTreeMap<String, String>,
    /// Macros for every shader. A name may have a list of parameters.
    pub defines: BTreeMap<String, String>,
    /// What follows `#version` in a GLSL shader that has no such line.
    pub std: Option<String>,
    pub preludes: Vec<PathBuf>,
    pub auto_use_mediump: bool,
    pub replace_u16vecn: bool,
    pub optimization: Optimization,
    pub target: TargetEnv,
    pub debug: DebugInfo,
    pub externals: BTreeMap<ExternalKind, External>,
    /// What each compiler is given, beside our own arguments.
    pub compiler_args: Vec<(ExternalKind, String)>,
    /// The externals that a build system offers to every library, so that one is no mistake if it is idle.
    pub registered: Vec<ExternalKind>,
    pub asked: Asked,
    pub fit: Option<Fit>,
}

/// Which of the options that have a default the user has given.
#[derive(Clone, Copy, Debug)]
pub struct Asked {
    pub optimization: bool,
    pub target: bool,
}

/// The device that every variant must fit.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Fit {
    pub profile: Profile,
    /// Whether a variant that does not fit is left out, rather than an error.
    pub leave_out: bool,
}
