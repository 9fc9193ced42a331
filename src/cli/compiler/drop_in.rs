//! `spvkiln gen-vulkan-spv`: `build`, under the flags and defaults of each framework's `gen_vulkan_spv.py`.

use std::ffi::OsString;
use std::path::PathBuf;

use clap::Args;

use super::arguments::{SourceFlags, WorkFlags};
use super::build;
use super::registry::RegistryFlags;
use crate::build::expand::{BadValue, SettingFlags, key_and_value};
use crate::cli::runner::report_path;
use crate::manifest::target::{Optimization, TargetEnv};
use crate::registry::Kind;
use crate::support::diagnostic::Result;
use crate::support::spelling::spelt;

spelt! {
    Framework { PyTorch = "pytorch", ExecuTorch = "executorch" }
}

/// Python's argparse takes any prefix of a flag, and the last of a flag given twice.
#[derive(Args)]
#[command(infer_long_args = true, args_override_self = true)]
pub struct Arguments {
    /// Whose spv.cpp to write: pytorch or executorch
    #[arg(long = "host", value_name = "HOST")]
    framework: Framework,
    /// The folders of shaders
    #[arg(short = 'i', long, alias = "glsl-path", value_name = "DIR", num_args = 1.., default_value = ".")]
    glsl_paths: Vec<PathBuf>,
    /// A folder of headers; it gives no variants
    #[arg(short = 'I', value_name = "DIR")]
    include_folders: Vec<PathBuf>,
    /// Ignored: the compiler is built in
    #[arg(short = 'c', long, value_name = "FILE")]
    glslc_path: Option<OsString>,
    /// Where the cache goes [default: the user's cache folder]
    #[arg(short = 't', long, value_name = "DIR")]
    tmp_dir_path: Option<PathBuf>,
    /// Where spv.cpp goes, with the manifest and the modules
    #[arg(short = 'o', long, value_name = "DIR")]
    output_path: PathBuf,
    /// Compile everything again
    #[arg(short = 'f', long)]
    force_rebuild: bool,
    /// Replace 16-bit unsigned types with 32-bit signed ones
    #[arg(long)]
    replace_u16vecn: bool,
    /// Make PRECISION mediump where every *DTYPE parameter is half
    #[arg(long)]
    auto_use_mediump: bool,
    /// Optimise for size; wins over --optimize
    #[arg(long = "optimize_size")]
    optimize_size: bool,
    /// Optimise, at the level `performance`
    #[arg(long)]
    optimize: bool,
    /// Keep debug information
    #[arg(long = "spv_debug")]
    spv_debug: bool,
    /// Give every template these text values
    #[arg(long, value_name = "KEY=VALUE", num_args = 0.., value_parser = key_and_value_or_nothing)]
    env: Vec<Option<(String, String)>>,
    /// Worker processes; -1 is one for each core
    #[arg(long, value_name = "N", allow_negative_numbers = true, default_value_t = -1, value_parser = clap::value_parser!(i16).range(-1..=1024))]
    nthreads: i16,
    /// Fail unless every name in FILE, one a line, is built
    #[arg(long, value_name = "FILE")]
    require: Vec<PathBuf>,
    /// Write what was read, for Make or Ninja; the target is spv.cpp
    #[arg(long, value_name = "FILE", value_parser = report_path())]
    depfile: Option<PathBuf>,
}

/// CMake passes an empty variable as an empty argument.
fn key_and_value_or_nothing(text: &str) -> Result<Option<(String, String)>, BadValue> {
    (!text.trim().is_empty())
        .then(|| key_and_value(text))
        .transpose()
}

pub fn run(arguments: Arguments) -> Result<()> {
    let (kind, target) = match arguments.framework {
        Framework::PyTorch => (Kind::PyTorch, TargetEnv::Vulkan1_0),
        Framework::ExecuTorch => (Kind::ExecuTorch, TargetEnv::Vulkan1_1),
    };
    let optimization = match (arguments.optimize_size, arguments.optimize) {
        (true, _) => Optimization::Size,
        (_, true) => Optimization::DEFAULT,
        _ => Optimization::None,
    };
    build::run(&build::Arguments {
        depfile_target: Some(arguments.output_path.join("spv.cpp")),
        output: arguments.output_path,
        depfile: arguments.depfile,
        sources: SourceFlags {
            sources: arguments.glsl_paths,
            include_folders: arguments.include_folders,
            ..SourceFlags::default()
        },
        settings: SettingFlags {
            env: arguments.env.into_iter().flatten().collect(),
            optimization: Some(optimization),
            debug: arguments.spv_debug,
            target_env: Some(target),
            auto_use_mediump: arguments.auto_use_mediump,
            replace_u16vecn: arguments.replace_u16vecn,
            are_defaults: true,
            ..SettingFlags::default()
        },
        registry: RegistryFlags {
            kinds: vec![kind],
            require: arguments.require,
            ..RegistryFlags::default()
        },
        work: WorkFlags {
            jobs: u16::try_from(arguments.nthreads)
                .ok()
                .filter(|&jobs| jobs > 0),
            cache: arguments
                .tmp_dir_path
                .map(|folder| folder.join("spvkiln-cache")),
            ignore_cached: arguments.force_rebuild,
            // As both scripts do.
            refuse_compiler_warnings: true,
            ..WorkFlags::default()
        },
        ..build::Arguments::default()
    })
}
