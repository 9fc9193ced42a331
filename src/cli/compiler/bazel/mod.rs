//! `spvkiln step`: what the Bazel rules run, as actions and as tests.

mod build;
mod check;
pub mod coverage;
mod persistent;

use std::path::{Path, PathBuf};

use clap::{Parser, Subcommand};

use self::build::{Compile, Expand, Link, Texts};
use self::persistent::WorkRequest;
use super::{registry, verify};
use crate::build::context;
use crate::support::diagnostic::{Diagnostic, Entrance, Result};
use crate::support::environment::variable;
use crate::support::terminal;
use crate::support::workers::{self, Pool};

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
    /// Write the expanded text of units
    Texts(Texts),
    /// Generate a registry from built folders
    Registry {
        /// The label of each folder, in order
        #[arg(long = "library", value_name = "LABEL", required = true)]
        libraries: Vec<String>,
        /// Gives the C symbols a suffix of their own
        #[arg(long, value_name = "LABEL")]
        scope: Option<String>,
        #[command(flatten)]
        arguments: registry::Arguments,
    },
    /// Run the checker
    Check(Box<check::Arguments>),
    /// Hold a built folder to a lock file
    Verify {
        /// The target that writes the lock file
        #[arg(long, value_name = "LABEL")]
        updater: Option<String>,
        #[command(flatten)]
        arguments: verify::Arguments,
    },
    /// Write lock files in the workspace
    Lock {
        #[arg(long = "lock", num_args = 2, value_names = ["FOLDER", "FILE"], allow_hyphen_values = true)]
        locks: Vec<PathBuf>,
    },
}

pub fn run(step: Step) -> Result<()> {
    terminal::advise_for(Entrance::Bazel);
    let pool = context::pool(workers::default_count());
    match step {
        Step::Expand(step) => terminal::warn(&step.run(&pool)?),
        Step::Compile {
            once: Some(step), ..
        } => terminal::warn(&step.run(&pool, Path::new(""))?),
        Step::Compile {
            persistent: true, ..
        } => persistent::serve(|request| answer(&pool, request))?,
        Step::Compile { .. } => {
            return Err(Diagnostic::new("`step compile` needs --unit and --output").into());
        }
        Step::Link(step) => terminal::warn(&step.run()?),
        Step::Texts(step) => step.run()?,
        Step::Registry {
            libraries,
            scope,
            arguments,
        } => registry::run_with(&arguments, libraries, scope)?,
        Step::Check(arguments) => check::run(&arguments)?,
        Step::Verify { updater, arguments } => verify::run(&arguments, updater.as_deref())?,
        Step::Lock { locks } => {
            let workspace = variable("BUILD_WORKSPACE_DIRECTORY")
                .ok_or_else(|| Diagnostic::new("only `bazel run` can update a lock file"))?;
            for [folder, file] in locks.as_chunks().0 {
                let lock = Some(Path::new(&workspace).join(file));
                verify::run(
                    &verify::Arguments {
                        folder: folder.clone(),
                        lock,
                        update: true,
                    },
                    None,
                )?;
            }
        }
    }
    Ok(())
}

/// One compile action in a persistent worker: the same code as in a process of its own.
fn answer(pool: &Pool, request: &WorkRequest) -> Result<Vec<Diagnostic>> {
    let step = Compile::try_parse_from(&request.arguments).map_err(Diagnostic::new)?;
    step.run(pool, &request.sandbox_dir)
}
