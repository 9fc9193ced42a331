//! The `spvkiln` command line. Not part of the library's interface.

mod annotate;
mod arguments;
mod batches;
mod bazel;
#[cfg(feature = "internals")]
mod benchmark;
mod build;
mod check;
mod checking;
mod depfile;
mod doctor;
mod drop_in;
mod expand;
mod flag_reference;
mod hand_over;
mod import;
mod init;
mod inspect;
mod manual;
mod nix;
mod packed;
mod progress;
mod receipt;
mod record;
mod registry;
mod schema;
mod starter;
mod verify;
mod watch;

use std::ffi::OsString;
use std::path::PathBuf;
use std::process::ExitCode;

use clap::{CommandFactory, Parser, Subcommand};

use super::runner::{self, Mode, with_rule_arguments};
use crate::build::context;
pub use crate::build::toolchain::provide_heaps;
use crate::scenarios::cases;
use crate::support::diagnostic::{Diagnostic, Entrance, Result};
use crate::support::files::argument_file;
pub use crate::support::python::Counting;
use crate::support::{terminal, workers};

/// Turns shader templates into reproducible SPIR-V, registries and tests.
///
/// An argument @FILE stands for the arguments in FILE, one a line. Exit status: 0 done, 1 bad input or a failed check,
/// 2 bad usage.
#[derive(Parser)]
#[command(name = "spvkiln", version)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Compile every variant to OUT/spv, and describe them in OUT/manifest.json
    Build(Box<build::Arguments>),
    /// Print the names of the variants, sorted, one a line
    List(expand::ListArguments),
    /// Write each variant's expanded text, and the headers that it includes
    Expand(expand::Arguments),
    /// Generate a registry from one or more built folders
    Registry(registry::Arguments),
    /// Stand in for the gen_vulkan_spv.py of PyTorch or ExecuTorch
    GenVulkanSpv(drop_in::Arguments),
    /// Turn glslc command lines into a variant file
    Import(import::Arguments),
    /// Describe a module or a build
    Inspect(inspect::Arguments),
    /// Compare two modules or two builds; exits 1 when they differ
    Diff(inspect::DiffArguments),
    /// Look for races, overruns and unset values in every variant, with no test and no GPU
    Check(Box<check::Arguments>),
    /// Give the findings of earlier runs again, as annotations for CI
    Annotate(annotate::Arguments),
    /// Run an application, and keep its compute dispatches as case files
    Record(record::Arguments),
    /// Run every variant of a build on lavapipe, on hardware or on the simulator
    #[command(disable_help_flag = true)]
    Test(hand_over::Arguments),
    /// Time each variant on a device, under the shapes of its cases
    #[command(disable_help_flag = true)]
    Bench(hand_over::Arguments),
    /// Report the registers, spills, instructions and occupancy of each variant
    #[command(disable_help_flag = true)]
    Stats(hand_over::Arguments),
    /// List the Vulkan devices that `test` can use, or save one as a profile
    #[command(disable_help_flag = true)]
    Devices(hand_over::Arguments),
    /// Check a built folder against its manifest, and against a lock file
    Verify(verify::Arguments),
    /// Write a small working project for Bazel, CMake or Nix
    Init(init::Arguments),
    /// Print the JSON Schema of variant files or of case files, for an editor
    Schema {
        /// `variants` or `cases`
        #[arg(hide_possible_values = true)]
        kind: schema::FileKind,
    },
    /// Say which drivers, layers and compilers were found, and how to get the others
    Doctor,
    #[command(hide = true)]
    Completions { shell: clap_complete::Shell },
    #[command(hide = true)]
    ManPages { folder: PathBuf },
    #[command(hide = true)]
    FlagReference,
    #[command(hide = true)]
    NixBuilder,
    #[command(hide = true)]
    NixPart(Box<nix::Part>),
    /// One step of a build, for the Bazel rules
    #[command(subcommand, hide = true)]
    Step(bazel::Step),
}

/// `layer` is the shared library that `record` needs, on the platforms that have it.
pub fn main(layer: &'static [u8]) -> ExitCode {
    start(|arguments| {
        let first = arguments.get(1).and_then(|first| first.to_str());
        if first.is_some_and(|first| first.starts_with(bazel::coverage::FIRST_ARGUMENT)) {
            bazel::coverage::Merger::parse_from(arguments).run()?;
            return Ok(ExitCode::SUCCESS);
        }
        run(
            Cli::parse_from(with_rule_arguments(arguments)?).command,
            layer,
        )
    })
}

/// The `main` of `benches/representation.rs`.
#[cfg(feature = "internals")]
pub fn benchmark_representation() -> ExitCode {
    start(|arguments| benchmark::run(&benchmark::Arguments::parse_from(arguments)))
}

fn start(command: impl FnOnce(Vec<OsString>) -> Result<ExitCode>) -> ExitCode {
    let arguments: Vec<OsString> = std::env::args_os().collect();
    match arguments.get(1).and_then(|first| first.to_str()) {
        Some(context::WORKER_COMMAND) => context::serve(),
        Some(cases::EVALUATOR_COMMAND) => cases::serve_expressions(),
        Some(workers::TETHER_COMMAND) => workers::hold_tether(),
        _ => {}
    }
    if std::env::var_os(nix::INSIDE_NIX).is_some() {
        terminal::advise_for(Entrance::Nix);
    }
    terminal::finish(
        hand_over::leave_runfiles()
            .and_then(|()| with_argument_files(arguments))
            .and_then(command),
    )
}

fn run(command: Command, layer: &'static [u8]) -> Result<ExitCode> {
    match command {
        Command::Build(arguments) if arguments.watch => {
            return build::run(&arguments).map(|()| main(layer));
        }
        Command::Build(arguments) => build::run(&arguments)?,
        Command::Check(arguments) => check::run(&arguments)?,
        Command::Annotate(arguments) => annotate::run(&arguments)?,
        Command::List(arguments) => expand::list(&arguments)?,
        Command::Expand(arguments) => expand::run(&arguments)?,
        Command::Registry(arguments) => registry::run(&arguments)?,
        Command::GenVulkanSpv(arguments) => drop_in::run(arguments)?,
        Command::Verify(arguments) => verify::run(&arguments, None)?,
        Command::Import(arguments) => import::run(&arguments)?,
        Command::Init(arguments) => init::run(&arguments)?,
        Command::Schema { kind } => terminal::print(kind.schema())?,
        Command::Completions { shell } => manual::print_completions(&documented(), shell)?,
        Command::ManPages { folder } => manual::write_man_pages(documented(), &folder)?,
        Command::FlagReference => terminal::print(&flag_reference::markdown(&documented()))?,
        Command::NixBuilder => nix::run()?,
        Command::NixPart(part) => part.run()?,
        Command::Step(step) => bazel::run(step)?,
        Command::Inspect(arguments) => inspect::run(&arguments)?,
        Command::Record(arguments) => {
            let check = |line: Vec<OsString>| run(Cli::parse_from(line).command, layer);
            return record::run(&arguments, layer, check);
        }
        Command::Doctor => return doctor::run(),
        Command::Diff(arguments) => return inspect::diff(&arguments),
        Command::Test(arguments) => return hand_over::test(&arguments),
        Command::Bench(arguments) => return hand_over::run(Some(Mode::Bench), &arguments),
        Command::Stats(arguments) => return hand_over::run(Some(Mode::Stats), &arguments),
        Command::Devices(arguments) => return hand_over::run(Some(Mode::Devices), &arguments),
    }
    Ok(ExitCode::SUCCESS)
}

/// The command line as a user sees it, with the flags of the commands that `spvkiln-test` carries out.
fn documented() -> clap::Command {
    runner::commands()
        .into_iter()
        .fold(Cli::command(), |program, (name, whole)| {
            program.mut_subcommand(name, |stub| {
                clap::Command::new(name)
                    .about(stub.get_about().cloned().unwrap_or_default())
                    .display_order(stub.get_display_order())
                    .args(whole.get_arguments().cloned())
            })
        })
}

/// Replaces each `@FILE` with the lines of that file.
fn with_argument_files(arguments: Vec<OsString>) -> Result<Vec<OsString>> {
    let mut expanded = Vec::<OsString>::new();
    for argument in arguments {
        // What follows `--` there is another program's.
        let is_ours = expanded.get(1).is_none_or(|first| first != "record")
            || !expanded.contains(&"--".into());
        match argument_file(&argument).filter(|_| is_ours) {
            Some(file) => {
                let text = crate::support::text::read(&file).map_err(|error: Diagnostic| {
                    error.note("an argument @FILE names a file of arguments")
                })?;
                expanded.extend(
                    text.lines()
                        .filter(|line| !line.trim().is_empty())
                        .map(OsString::from),
                );
            }
            None => expanded.push(argument),
        }
    }
    Ok(expanded)
}
