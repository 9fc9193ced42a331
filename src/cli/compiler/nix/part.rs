//! `spvkiln nix-part`: compiles some templates ahead of the build that links them.
//!
//! It writes what a cache would keep, and the build takes from that only what has the right key. So a part can make
//! a build faster, but never wrong, and it leaves every error and warning for the build to report.

use std::path::{Path, PathBuf};
use std::time::Duration;
use std::{fs, io};

use clap::Args;

use super::builder::cores;
use crate::build::compile::compile;
use crate::build::context::{self, BuildContext, Timeline};
use crate::build::expand::SettingFlags;
use crate::build::expand::expand;
use crate::build::source::Declared;
use crate::cli::compiler::arguments::SourceFlags;
use crate::cli::compiler::checking::compile_with_lines;
use crate::cli::compiler::{batches, packed};
use crate::cli::runner::Batch;
use crate::support::cache::Cache;
use crate::support::diagnostic::{Diagnostic, Result};
use crate::support::files::Inputs;
use crate::support::limits;
use crate::support::spelling::spelt;

spelt! {
    /// What a batch is for.
    Command { Check = "check", Test = "test" }
}

#[derive(Args)]
pub struct Part {
    #[arg(long, value_name = "FILE")]
    output: PathBuf,
    /// A file of the store, and the path that the other arguments know it by
    #[arg(long = "file", num_args = 2, value_names = ["STORED", "PATH"])]
    files: Vec<PathBuf>,
    #[arg(long, value_name = "SECONDS")]
    compile_timeout: Option<u32>,
    /// Write a batch to run ahead of a `check` or a `test`
    #[arg(long, value_name = "COMMAND")]
    batch: Option<Command>,
    #[command(flatten)]
    sources: SourceFlags,
    #[command(flatten)]
    settings: SettingFlags,
}

impl Part {
    pub fn run(&self) -> Result<()> {
        for [stored, path] in self.files.as_chunks().0 {
            copy(stored, path).map_err(|error| Diagnostic::io("write", path, &error))?;
        }
        for folder in self
            .sources
            .include_folders
            .iter()
            .filter(|folder| !folder.exists())
        {
            fs::create_dir_all(folder).map_err(|error| Diagnostic::io("create", folder, &error))?;
        }
        let pool = context::pool(cores());
        let limit = Duration::from_secs(
            self.compile_timeout
                .map_or(limits::COMPILE_SECONDS, u64::from),
        );
        let cache = Cache::Gathering(Default::default());
        let context = BuildContext::new(&pool, cache, limit, Timeline::silent());
        let declared = Declared {
            is_part: true,
            ..self.sources.declared(Vec::new())
        };
        let units = self.sources.settings(&self.settings).and_then(|settings| {
            Ok(expand(&declared, &settings, &context, &mut Inputs::default())?.units)
        });
        let mut units = units.unwrap_or_default();
        let batch = match self.batch {
            Some(Command::Check) => {
                let fragments = compile_with_lines(&mut units, &context).ok();
                fragments.and_then(|fragments| batches::for_checks(&units, fragments))
            }
            Some(Command::Test) => compile(&units, &context).ok().and_then(batches::for_tests),
            None => {
                _ = compile(&units, &context);
                return Ok(packed::store(&self.output, &context.cache.into_bundle())?);
            }
        };
        Ok(Batch::store(batch.as_ref(), &self.output)?)
    }
}

fn copy(from: &Path, to: &Path) -> io::Result<()> {
    to.parent().map_or(Ok(()), fs::create_dir_all)?;
    fs::copy(from, to).map(drop)
}
