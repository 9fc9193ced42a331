//! The groups of flags that several commands share.

use std::path::PathBuf;
use std::time::Duration;

use clap::Args;

use super::values::{forced_header, key_and_value, kind_and_argument, kind_and_path};
use super::{packed, progress};
use crate::build::context::{self, BuildContext};
use crate::build::expand::{Asked, Fit, Settings};
use crate::build::source::{Declared, Language, Naming, walk};
use crate::build::template::{glsl_version, macro_and_value};
use crate::build::toolchain::{External, ExternalKind, own_libraries};
use crate::manifest::profile::Profile;
use crate::manifest::target::{DebugInfo, Optimization, TargetEnv};
use crate::support::cache::{Bundle, Cache};
use crate::support::diagnostic::{Diagnostic, Result};
use crate::support::workers::{self, Pool};
use crate::support::{environment, limits, terminal};

/// Which files are sources.
#[derive(Args, Clone, Debug, Default)]
#[command(next_help_heading = "Sources")]
pub struct SourceFlags {
    /// Folders to search in depth, or single files
    #[arg(value_name = "SRC", required = true)]
    pub sources: Vec<PathBuf>,
    /// A folder of headers; it gives no variants
    #[arg(short = 'I', long = "include", value_name = "DIR")]
    pub include_folders: Vec<PathBuf>,
    /// One header, or the variant file of a header
    #[arg(long = "header", value_name = "FILE")]
    pub headers: Vec<PathBuf>,
    /// A header that every shader reads after its #version line
    #[arg(long = "force-include", value_name = "FILE", value_parser = forced_header())]
    pub forced: Vec<PathBuf>,
    /// Include only what SRC and --header declare: not what lies beside a named file, nor the rest of an -I folder
    #[arg(long)]
    pub strict_includes: bool,
    /// Name each template after its `file`, or after its `path` under SRC [default: file]
    #[arg(long = "names", value_name = "HOW")]
    pub naming: Option<Naming>,
    /// A folder that counts as SRC for the names of the files that lie under it
    #[arg(long = "name-root", hide = true)]
    pub name_roots: Vec<PathBuf>,
    /// The language of each shader whose extension does not say: glsl, hlsl, slang, cl or spvasm
    #[arg(short = 'x', long, value_name = "LANGUAGE")]
    pub language: Option<Language>,
}

impl SourceFlags {
    /// A search leaves out the `excluded` folders.
    pub fn declared(&self, excluded: Vec<PathBuf>) -> Declared {
        let Self {
            sources,
            include_folders,
            headers,
            forced,
            strict_includes,
            naming,
            name_roots,
            language,
        } = self.clone();
        Declared {
            sources,
            include_folders,
            headers,
            forced,
            strict_includes,
            naming,
            name_roots,
            language,
            excluded,
            ..Declared::default()
        }
    }

    /// Those that are declared, by name or by their folder.
    fn json_files(&self) -> Vec<PathBuf> {
        let listings = self.named_inputs().flat_map(|root| walk(root, &|_| false));
        let files = listings.flat_map(|listing| listing.files);
        files
            .filter(|file| {
                file.extension()
                    .is_some_and(|extension| extension == "json")
            })
            .collect()
    }

    pub fn named_inputs(&self) -> impl Iterator<Item = &PathBuf> {
        [
            &self.sources,
            &self.include_folders,
            &self.headers,
            &self.forced,
        ]
        .into_iter()
        .flatten()
    }
}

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

    /// Reads the profile and the external programs.
    pub fn settings(&self, sources: &SourceFlags) -> Result<Settings> {
        let profile = (!self.profile.is_empty())
            .then(|| Profile::load_among(&self.profile, &|| sources.json_files()))
            .transpose()?;
        let externals = self
            .compilers
            .iter()
            .map(|(kind, path)| External::declare(*kind, path).map(|external| (*kind, external)));
        let is_declared = |kind| self.compilers.iter().any(|(declared, _)| declared == kind);
        if let Some((kind, _)) = self
            .compiler_args
            .iter()
            .find(|(kind, _)| !kind.is_compiler() || !is_declared(kind))
        {
            let error = Diagnostic::new(format!(
                "there are arguments for {kind}, which is not a declared compiler"
            ));
            return Err(error.into());
        }
        Ok(Settings {
            env: self.env.iter().cloned().collect(),
            defines: self.defines.iter().cloned().collect(),
            std: self.std.clone(),
            preludes: self.preludes.clone(),
            auto_use_mediump: self.auto_use_mediump,
            replace_u16vecn: self.replace_u16vecn,
            optimization: self.optimization.unwrap_or(Optimization::Performance),
            target: self
                .target_env
                .or(profile.as_ref().map(Profile::target_env))
                .unwrap_or(TargetEnv::Vulkan1_1),
            debug: self.debug_info.unwrap_or(if self.debug {
                DebugInfo::Source
            } else {
                DebugInfo::None
            }),
            compiler_args: self.compiler_args.clone(),
            externals: externals.collect::<Result<_, _>>()?,
            registered: Vec::new(),
            asked: Asked {
                optimization: self.optimization.is_some() && !self.are_defaults,
                target: self.target_env.is_some() && !self.are_defaults,
            },
            fit: profile.map(|profile| Fit {
                profile,
                leave_out: self.leave_out_misfits,
            }),
        })
    }
}

/// How the work is done.
#[derive(Args, Clone, Debug, Default)]
#[command(next_help_heading = "Options that do not reach the output")]
pub struct WorkFlags {
    /// Worker processes [default: one for each core]
    #[arg(short, long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=1024))]
    pub jobs: Option<u16>,
    /// Where results are kept [default: spvkiln in the user's cache folder]
    #[arg(long, value_name = "DIR")]
    pub cache: Option<PathBuf>,
    /// Neither read nor write a cache
    #[arg(long, conflicts_with = "cache")]
    pub no_cache: bool,
    /// The cache's size limit [default: 1024]
    #[arg(long, value_name = "MIB")]
    pub cache_size: Option<u32>,
    /// The processor time allowed to compile one variant, and again to optimise it [default: 60]
    #[arg(long, value_name = "SECONDS", value_parser = clap::value_parser!(u32).range(1..))]
    pub compile_timeout: Option<u32>,
    /// A file that `nix-part` wrote, to take results from when there is no cache
    #[arg(long = "part", hide = true, requires = "no_cache")]
    pub parts: Vec<PathBuf>,
    /// Make everything again, and store it.
    #[arg(skip)]
    pub ignore_cached: bool,
    /// Take a compiler's warning for an error.
    #[arg(skip)]
    pub refuse_compiler_warnings: bool,
}

impl WorkFlags {
    pub fn pool(&self) -> Pool {
        context::pool(self.jobs.map_or_else(workers::default_count, usize::from))
    }

    /// With no home folder to go by, there is no cache.
    pub fn cache_folder(&self) -> Option<PathBuf> {
        self.cache
            .clone()
            .or_else(environment::own_cache)
            .filter(|_| !self.no_cache)
    }

    fn read_parts(&self) -> Result<Bundle, Diagnostic> {
        let mut all = Bundle::new();
        for part in &self.parts {
            all.extend(packed::load::<Bundle>(part)?);
        }
        Ok(all)
    }

    /// Runs `work` with a progress display, and prints its warnings.
    pub fn in_context<T>(
        &self,
        pool: &Pool,
        work: impl FnOnce(&BuildContext) -> Result<T>,
    ) -> Result<T> {
        let timeline = progress::timeline();
        let limit = u64::from(self.cache_size.unwrap_or(1024)) << 20;
        let cache = match self.cache_folder() {
            Some(folder) => Cache::open(&folder, limit, !self.ignore_cached)?,
            None => Cache::Given(self.read_parts()?),
        };
        let seconds = self
            .compile_timeout
            .map_or(limits::COMPILE_SECONDS, u64::from);
        let mut context = BuildContext::new(pool, cache, Duration::from_secs(seconds), timeline);
        context.refuses_compiler_warnings = self.refuse_compiler_warnings;
        if self.no_cache && self.cache_size.is_some() {
            context.warn(Diagnostic::new(
                "--cache-size has no effect with --no-cache",
            ));
        }
        let result = work(&context);
        terminal::warn(&context.take_warnings());
        result
    }
}
