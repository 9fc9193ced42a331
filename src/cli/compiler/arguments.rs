//! The groups of flags that several commands share.

use std::path::PathBuf;
use std::time::Duration;

use clap::Args;
use clap::builder::{PathBufValueParser, TypedValueParser};

use super::{packed, progress};
use crate::build::context::{self, BuildContext};
use crate::build::expand::{SettingFlags, Settings};
use crate::build::source::{Declared, Language, Naming, walk};
use crate::support::cache::{Bundle, Cache};
use crate::support::diagnostic::{Diagnostic, Result};
use crate::support::source_file::file_name;
use crate::support::workers::{self, Pool};
use crate::support::{environment, limits, terminal};

fn forced_header() -> impl TypedValueParser<Value = PathBuf> {
    PathBufValueParser::new().try_map(|path| {
        if file_name(&path).contains(|c: char| c == '"' || c == '\\' || c.is_control()) {
            return Err("an #include cannot name a file that has a quote, a backslash or a control character");
        }
        Ok(path)
    })
}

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

    /// Reads what `flags` name. A profile may build on any JSON file among the sources.
    pub fn settings(&self, flags: &SettingFlags) -> Result<Settings> {
        Settings::read(flags, &|| self.json_files())
    }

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

    pub fn open_cache(&self) -> Result<Cache, Diagnostic> {
        let limit = u64::from(self.cache_size.unwrap_or(1024)) << 20;
        self.cache_folder()
            .map_or(Ok(Cache::KeepsNothing), |folder| {
                Cache::open(&folder, limit, !self.ignore_cached)
            })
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
        let cache = match self.parts.is_empty() {
            true => self.open_cache()?,
            false => Cache::Given(self.read_parts()?),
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
