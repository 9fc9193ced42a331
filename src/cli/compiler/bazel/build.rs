//! The three steps of a build, each over files. None reads a cache: Bazel has its own.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::time::Duration;

use clap::{Args, Parser};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::build::compile::{Fragment, compile};
use crate::build::context::{BuildContext, Timeline};
use crate::build::expand::SettingFlags;
use crate::build::expand::{Settings, Unit, expand, spread};
use crate::build::link::link;
use crate::build::source::{Declared, Workspace};
use crate::build::toolchain::ExternalKind;
use crate::cli::compiler::arguments::SourceFlags;
use crate::cli::compiler::batches;
use crate::cli::compiler::checking::compile_with_lines;
use crate::cli::compiler::expand::write_texts;
use crate::cli::compiler::packed::{self, store};
use crate::cli::runner::Batch;
use crate::manifest::Variant;
use crate::support::cache::Cache;
use crate::support::diagnostic::{Diagnostic, Failure, Result};
use crate::support::files::{Inputs, Reserved};
use crate::support::limits;
use crate::support::workers::Pool;

/// What compiling writes for the checker.
#[derive(Serialize, Deserialize)]
pub struct WithLines {
    pub unit: Option<Unit>,
    pub fragments: Vec<Fragment>,
    pub warnings: Vec<Diagnostic>,
}

#[derive(Args)]
pub struct Expand {
    /// The unit to write for each of the first sources, in their order
    #[arg(long = "unit", value_name = "FILE")]
    units: Vec<PathBuf>,
    /// A unit that may take a part of a large template
    #[arg(long = "spare", value_name = "FILE")]
    spares: Vec<PathBuf>,
    /// The target that is being built, for messages
    #[arg(long)]
    label: String,
    /// Where a generated file counts as lying
    #[arg(long = "place", num_args = 2, value_names = ["FILE", "PLACE"], allow_hyphen_values = true)]
    places: Vec<PathBuf>,
    /// The target that declares a header
    #[arg(long = "owner", num_args = 2, value_names = ["FILE", "LABEL"], allow_hyphen_values = true)]
    owners: Vec<String>,
    /// A --compiler that comes from a toolchain
    #[arg(long, value_name = "KIND")]
    registered: Vec<ExternalKind>,
    /// Where to keep the warnings, for `step check`
    #[arg(long, value_name = "FILE")]
    warnings: Option<PathBuf>,
    #[arg(long)]
    deny_warnings: bool,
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
    /// Write a part for `step check`, and no fragment
    #[arg(long)]
    with_lines: bool,
    /// Where to write the batch that is run ahead of a test
    #[arg(long, value_name = "FILE")]
    batch: Option<PathBuf>,
    #[arg(long, value_name = "SECONDS")]
    compile_timeout: Option<u32>,
    #[arg(long)]
    deny_warnings: bool,
}

#[derive(Args)]
pub struct Link {
    fragments: Vec<PathBuf>,
    #[arg(long, value_name = "OUT")]
    output: PathBuf,
    /// Fail unless every name in FILE is built
    #[arg(long, value_name = "FILE")]
    require: Vec<PathBuf>,
    /// Leave out of the manifest what an edit to a comment changes
    #[arg(long)]
    for_tests: bool,
}

#[derive(Args)]
pub struct Texts {
    units: Vec<PathBuf>,
    #[arg(long, value_name = "DIR")]
    output: PathBuf,
}

fn new_context(pool: &Pool, seconds: Option<u32>) -> BuildContext<'_> {
    let limit = Duration::from_secs(seconds.map_or(limits::COMPILE_SECONDS, u64::from));
    BuildContext::new(pool, Cache::default(), limit, Timeline::silent())
}

/// Makes errors of warnings.
pub fn deny(warnings: Vec<Diagnostic>) -> Result<()> {
    let denied =
        |warning: Diagnostic| warning.note("this is a warning, and `deny_warnings` is set");
    Failure::check(warnings.into_iter().map(denied).collect())
}

fn warnings_of(context: &BuildContext, are_denied: bool) -> Result<Vec<Diagnostic>> {
    if are_denied {
        deny(context.deniable_warnings())?;
    }
    Ok(context.take_warnings())
}

impl Expand {
    /// Gives the warnings.
    pub fn run(&self, pool: &Pool) -> Result<Vec<Diagnostic>> {
        let context = new_context(pool, None);
        let settings = Settings {
            registered: self.registered.clone(),
            ..self.sources.settings(&self.settings)?
        };
        let mut units = expand(
            &self.declared(),
            &settings,
            &context,
            &mut Inputs::default(),
        )?
        .whole()?;
        if let Some(path) = &self.warnings {
            store(path, &context.deniable_warnings())?;
        }
        let parts = spread(&mut units, self.spares.len());
        for (number, path) in self.spares.iter().enumerate() {
            store(path, &parts.get(number))?;
        }

        let mut by_source: HashMap<&Path, &Unit> = units
            .iter()
            .map(|unit| (unit.path.as_path(), unit))
            .collect();
        // Bazel wants a file for a source that turned out to be a header too.
        for (path, source) in self.units.iter().zip(&self.sources.sources) {
            store(path, &by_source.remove(source.as_path()))?;
        }
        match by_source.keys().min() {
            Some(path) => Err(Diagnostic::new(format!(
                "{} is a shader, so it belongs in `srcs`",
                path.display()
            ))
            .into()),
            None => warnings_of(&context, self.deny_warnings),
        }
    }

    fn declared(&self) -> Declared {
        let places = self.places.as_chunks().0.iter();
        let owners = self.owners.as_chunks().0.iter();
        let workspace = Workspace {
            library: self.label.clone(),
            places: places
                .map(|[file, place]| (file.clone(), place.clone()))
                .collect(),
            owners: owners
                .map(|[file, label]| (file.into(), label.clone()))
                .collect(),
        };
        Declared {
            workspace: Some(workspace),
            ..self.sources.declared(Vec::new())
        }
    }
}

impl Compile {
    /// Paths are relative to `root`. Gives the warnings.
    pub fn run(&self, pool: &Pool, root: &Path) -> Result<Vec<Diagnostic>> {
        let context = new_context(pool, self.compile_timeout);
        let mut unit: Option<Unit> = load(&root.join(&self.unit))?;
        let output = root.join(&self.output);
        let batch = if self.with_lines {
            let fragments = compile_with_lines(unit.as_mut_slice(), &context)?;
            let warnings = context.deniable_warnings();
            let part = WithLines {
                unit,
                fragments,
                warnings,
            };
            store(&output, &part)?;
            batches::for_checks(part.unit.as_slice(), part.fragments)
        } else {
            let fragments = compile(unit.as_slice(), &context)?;
            store(&output, &fragments)?;
            batches::for_tests(fragments)
        };
        if let Some(path) = &self.batch {
            Batch::store(batch.as_ref(), &root.join(path))?;
        }
        warnings_of(&context, self.deny_warnings)
    }
}

impl Link {
    /// Gives the warnings.
    pub fn run(&self) -> Result<Vec<Diagnostic>> {
        let mut fragments = Vec::new();
        for path in &self.fragments {
            fragments.extend(load::<Vec<Fragment>>(path)?);
        }
        let mut build = link(fragments)?;
        if self.for_tests {
            let manifest = &mut build.manifest;
            let left_out = manifest
                .left_out
                .iter_mut()
                .filter_map(|left_out| left_out.variant.as_deref_mut());
            manifest
                .variants
                .iter_mut()
                .chain(left_out)
                .for_each(Variant::forget_comments);
        }
        let warnings = build.require(&self.require)?;
        build.output().write(&self.output, &Reserved::default())?;
        Ok(warnings)
    }
}

impl Texts {
    pub fn run(&self) -> Result<()> {
        let mut units = Vec::new();
        for path in &self.units {
            units.extend(load::<Option<Unit>>(path)?);
        }
        write_texts(&units, &self.output, &Reserved::default()).map(drop)
    }
}

fn load<T: DeserializeOwned>(path: &Path) -> Result<T, Diagnostic> {
    packed::load(path).map_err(|error| {
        if path.starts_with("bazel-out/cfg") && !path.exists() {
            return error.note("with --experimental_output_paths=strip, Bazel 7 needs --experimental_worker_multiplex_sandboxing");
        }
        error
    })
}
