//! `spvkiln registry`, and the registry flags that it shares with `build`.

use std::path::PathBuf;

use clap::{ArgGroup, Args};

use super::arguments::WorkFlags;
use crate::build::link::{Build, join};
use crate::build::output::Output;
use crate::registry::{self, Kind, RegistryOptions, Storage, check_registry_name};
use crate::support::diagnostic::{Diagnostic, Result};
use crate::support::files::Inputs;
use crate::support::terminal;

#[derive(Args, Debug, Default)]
#[command(next_help_heading = "Registries")]
pub struct RegistryFlags {
    /// Generate a library: c, cpp, rust, symbols, or the spv.cpp of pytorch or executorch
    #[arg(long = "registry", value_name = "KIND")]
    pub kinds: Vec<Kind>,
    /// Render a format of your own; FILE.tera gives FILE
    #[arg(long = "registry-template", value_name = "FILE.tera")]
    pub templates: Vec<PathBuf>,
    /// What the generated files and functions are named after [default: shaders]
    #[arg(long, value_name = "IDENT", value_parser = check_registry_name)]
    pub name: Option<String>,
    /// array, embed or compressed [default: array]
    #[arg(long, value_name = "HOW")]
    pub storage: Option<Storage>,
    /// Write exactly N C data files [default: one for each MiB of arrays]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=4096))]
    pub data_files: Option<u16>,
    /// Fail unless every name in FILE, one a line, is built
    #[arg(long, value_name = "FILE")]
    pub require: Vec<PathBuf>,
}

impl RegistryFlags {
    pub fn named_inputs(&self) -> impl Iterator<Item = &PathBuf> {
        self.require.iter().chain(&self.templates)
    }

    /// Warns of each flag that none of the requested formats reads. A user's own format sees `--name` and `--storage`.
    pub fn idle_flags(&self) -> impl Iterator<Item = Diagnostic> + use<> {
        let has_c = self
            .kinds
            .iter()
            .any(|kind| matches!(kind, Kind::C | Kind::Cpp));
        let has_library = has_c || self.kinds.contains(&Kind::Rust) || !self.templates.is_empty();
        let has_symbols = self.kinds.contains(&Kind::Symbols);
        let flags = [
            (
                "--name",
                self.name.is_some() && !has_library && !has_symbols,
                "c, cpp or rust",
            ),
            (
                "--storage",
                self.storage.is_some() && !has_library,
                "c, cpp or rust",
            ),
            (
                "--data-files",
                self.data_files.is_some() && !has_c && !has_symbols,
                "c or cpp",
            ),
        ];
        let idle = flags.into_iter().filter(|(_, is_idle, _)| *is_idle);
        idle.map(|(flag, _, kinds)| {
            Diagnostic::new(format!("nothing reads {flag}"))
                .note(format!("it is for --registry {kinds}"))
        })
    }

    pub fn options(&self) -> RegistryOptions {
        RegistryOptions {
            kinds: self.kinds.clone(),
            templates: self.templates.clone(),
            name: self.name.clone().unwrap_or_else(|| "shaders".into()),
            storage: self.storage.unwrap_or(Storage::Array),
            data_files: self.data_files.map(usize::from),
            scope: None,
        }
    }
}

#[derive(Args)]
#[command(group(ArgGroup::new("format").args(["kinds", "templates"]).required(true).multiple(true)))]
pub struct Arguments {
    /// Folders that `build` wrote
    #[arg(value_name = "OUT", required = true)]
    builds: Vec<PathBuf>,
    /// The folder to write
    #[arg(short, long, value_name = "DIR")]
    output: PathBuf,
    #[command(flatten)]
    registry: RegistryFlags,
}

pub fn run(arguments: &Arguments) -> Result<()> {
    let folders = arguments
        .builds
        .iter()
        .map(|folder| folder.display().to_string());
    run_with(arguments, folders.collect(), None)
}

/// `names` are what messages call the builds, and `scope` is that of [`RegistryOptions`].
pub fn run_with(arguments: &Arguments, names: Vec<String>, scope: Option<String>) -> Result<()> {
    let builds = names
        .into_iter()
        .zip(&arguments.builds)
        .map(|(name, folder)| Ok((name, Build::read(folder)?)));
    let build = join(builds.collect::<Result<_>>()?)?;
    let options = RegistryOptions {
        scope,
        ..arguments.registry.options()
    };
    terminal::warn(&build.require(&arguments.registry.require)?);
    let mut output = Output::owned_by(&options.name);
    let work = WorkFlags {
        no_cache: true,
        ..WorkFlags::default()
    };
    work.in_context(&work.pool(), |context| {
        registry::generate(&build, &options, context, &mut output)
    })?;
    terminal::warn(&Vec::from_iter(arguments.registry.idle_flags()));
    let mut inputs = Inputs::of_command_line();
    inputs.add(arguments.registry.named_inputs());
    inputs.add(
        arguments
            .builds
            .iter()
            .flat_map(|folder| build.manifest.files_in(folder)),
    );
    Ok(output.write(&arguments.output, &inputs.reserved())?)
}
