//! `spvkiln step`: the three steps of a build, each over files, for the Bazel rules to run as actions.
//!
//! Units and fragments are private to one release. A step reads no cache: Bazel has its own.

mod persistent;

use std::collections::HashMap;
use std::ffi::OsStr;
use std::fs;
use std::path::{Path, PathBuf};
use std::time::Duration;

use clap::{Args, Parser, Subcommand};
use serde::Serialize;
use serde::de::DeserializeOwned;

use self::persistent::WorkRequest;
use super::arguments::{SettingFlags, SourceFlags};
use crate::cache::Cache;
use crate::compile::{Fragment, compile};
use crate::context::{self, BuildContext, Timeline};
use crate::diagnostic::{Diagnostic, Entrance, Hint, Location, Result};
use crate::expand::{Unit, expand};
use crate::link::link;
use crate::output::{Inputs, Reserved};
use crate::workers::{self, Pool};
use crate::{limits, terminal};

/// The first bytes of a unit or a fragment.
const STAMP: &str = concat!("spvkiln ", env!("CARGO_PKG_VERSION"), "\n");

#[derive(Subcommand)]
pub enum Step {
    /// Write a unit for each template: its variants, and only the headers that they include
    Expand(Box<Expand>),
    /// Compile one unit to a fragment
    Compile {
        /// Take requests from Bazel on standard input
        #[arg(long = "persistent_worker", exclusive = true)]
        persistent: bool,
        #[command(flatten)]
        once: Option<Compile>,
    },
    /// Join fragments into a built folder
    Link(Link),
}

#[derive(Args)]
pub struct Expand {
    /// The unit to write for the source with this file's name, less its last extension
    #[arg(long = "unit", value_name = "FILE")]
    units: Vec<PathBuf>,
    /// The target that is being built, for messages
    #[arg(long)]
    label: String,
    #[command(flatten)]
    sources: SourceFlags,
    #[command(flatten)]
    settings: SettingFlags,
}

#[derive(Parser)]
#[command(no_binary_name = true)]
pub struct Compile {
    #[arg(long, value_name = "FILE")]
    unit: PathBuf,
    #[arg(long, value_name = "FILE")]
    output: PathBuf,
    #[arg(long, value_name = "SECONDS")]
    compile_timeout: Option<u32>,
}

#[derive(Args)]
pub struct Link {
    fragments: Vec<PathBuf>,
    #[arg(long, value_name = "OUT")]
    output: PathBuf,
    /// Fail unless every name in FILE is built
    #[arg(long, value_name = "FILE")]
    require: Vec<PathBuf>,
}

pub fn run(step: Step) -> Result<()> {
    terminal::advise_for(Entrance::Bazel);
    let pool = context::pool(workers::default_count());
    let warnings = match step {
        Step::Expand(step) => step.run(&pool)?,
        Step::Compile {
            once: Some(step), ..
        } => step.run(&pool, Path::new(""))?,
        Step::Compile {
            persistent: true, ..
        } => return persistent::serve(|request| answer(&pool, request)),
        Step::Compile { .. } => {
            return Err(Diagnostic::new("`step compile` needs --unit and --output").into());
        }
        Step::Link(step) => step.run()?,
    };
    terminal::warn(&warnings);
    Ok(())
}

/// One compile action in a persistent worker: the same code as in a process of its own.
fn answer(pool: &Pool, request: &WorkRequest) -> Result<Vec<Diagnostic>> {
    let step = Compile::try_parse_from(&request.arguments).map_err(Diagnostic::new)?;
    step.run(pool, &request.sandbox_dir)
}

fn new_context(pool: &Pool, seconds: Option<u32>) -> BuildContext<'_> {
    let limit = Duration::from_secs(seconds.map_or(limits::COMPILE_SECONDS, u64::from));
    BuildContext::new(pool, Cache::default(), limit, Timeline::silent())
}

// Each step returns its warnings.

impl Expand {
    fn run(&self, pool: &Pool) -> Result<Vec<Diagnostic>> {
        let context = new_context(pool, None);
        let (declared, settings) = (self.sources.declared(Vec::new()), self.settings.settings()?);
        let mut units = expand(&declared, &settings, &context, &mut Inputs::default())?;
        units
            .iter_mut()
            .for_each(|unit| self.advise_on_includes(unit));

        let mut by_source: HashMap<Option<&OsStr>, &Unit> = units
            .iter()
            .map(|unit| (unit.path.file_name(), unit))
            .collect();
        // Bazel wants a file for a source that turned out to be a header too.
        self.units
            .iter()
            .try_for_each(|path| store(path, &by_source.remove(&path.file_stem())))?;
        match units
            .iter()
            .find(|unit| by_source.contains_key(&unit.path.file_name()))
        {
            Some(unit) => Err(Diagnostic::new(format!(
                "no --unit is named after {}",
                unit.path.display()
            ))
            .into()),
            None => Ok(context.take_warnings()),
        }
    }

    /// An include that means no file is reported if the compiler reaches it. Only this step knows the
    /// label that its advice should name.
    fn advise_on_includes(&self, unit: &mut Unit) {
        let resolutions = unit
            .texts
            .iter_mut()
            .flat_map(|resolved| &mut resolved.includes);
        for error in resolutions.filter_map(|resolution| resolution.as_mut().err()) {
            error.hints = vec![Hint::TargetSeesOnlyItsOwn(self.label.clone())];
        }
    }
}

impl Compile {
    /// Paths are relative to `root`.
    fn run(&self, pool: &Pool, root: &Path) -> Result<Vec<Diagnostic>> {
        let context = new_context(pool, self.compile_timeout);
        let unit: Option<Unit> = load(&root.join(&self.unit))?;
        let fragments = compile(unit.as_slice(), &context)?;
        store(&root.join(&self.output), &fragments)?;
        Ok(context.take_warnings())
    }
}

impl Link {
    fn run(&self) -> Result<Vec<Diagnostic>> {
        let mut fragments = Vec::new();
        for path in &self.fragments {
            fragments.extend(load::<Vec<Fragment>>(path)?);
        }
        let build = link(fragments)?;
        self.require
            .iter()
            .try_for_each(|file| build.require(file))?;
        build.output().write(&self.output, &Reserved::default())?;
        Ok(Vec::new())
    }
}

/// Compressed, since variants repeat one another, and Bazel hashes, uploads and downloads every file.
fn store(path: &Path, value: &impl Serialize) -> Result<(), Diagnostic> {
    let plain = rmp_serde::to_vec_named(value).expect("plain data always serialises");
    zstd::bulk::compress(&plain, 1)
        .and_then(|packed| fs::write(path, [STAMP.as_bytes(), &packed].concat()))
        .map_err(|error| Diagnostic::io("write", path, &error))
}

fn load<T: DeserializeOwned>(path: &Path) -> Result<T, Diagnostic> {
    let bytes = fs::read(path).map_err(|error| {
        let unmapped = path.starts_with("bazel-out/cfg");
        let advice = "with --experimental_output_paths=strip, Bazel 7 needs --experimental_worker_multiplex_sandboxing";
        Diagnostic { notes: Vec::from_iter(unmapped.then(|| advice.into())), ..Diagnostic::io("read", path, &error) }
    })?;
    let plain = bytes
        .strip_prefix(STAMP.as_bytes())
        .and_then(|packed| zstd::decode_all(packed).ok());
    let value = plain.and_then(|plain| rmp_serde::from_slice(&plain).ok());
    value.ok_or_else(|| {
        Diagnostic::new("this is not what the step before writes, in this release of spvkiln")
            .at(Location::of(path))
    })
}
