//! `spvkiln inspect` and `spvkiln diff`.

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use clap::Args;
use serde_json::json;

use crate::build::link::Build;
use crate::build::toolchain::disassemble;
use crate::cli::runner::report_path;
use crate::judge::record::Status;
use crate::manifest::profile::Profile;
use crate::manifest::{self, Manifest, Variant};
use crate::report::inspect::{
    as_variant, describe_build, describe_variant, diff_builds, diff_modules, read_module,
};
use crate::report::page::{Entry, Page, Presence};
use crate::support::diagnostic::{Diagnostic, Result, printable};
use crate::support::files::Inputs;
use crate::support::terminal;

#[derive(Args)]
pub struct Arguments {
    /// A module, or a folder that `build` wrote
    #[arg(value_name = "FILE.spv|OUT")]
    subject: PathBuf,
    /// Print a module as a variant of the manifest, and a build as its manifest
    #[arg(long)]
    json: bool,
    /// Describe this variant of the build
    #[arg(long, value_name = "NAME")]
    variant: Option<String>,
    /// Add the module's instructions
    #[arg(short, long, conflicts_with = "json")]
    disassemble: bool,
    /// Say what runs on this device; give it once for each device
    #[arg(long = "profile", value_name = "FILE")]
    profiles: Vec<String>,
    /// Write a report for people of a build, as one page
    #[arg(long, value_name = "FILE", value_parser = report_path(), conflicts_with = "variant")]
    html: Option<PathBuf>,
    /// Show the sizes of another build on that page
    #[arg(long, value_name = "OTHER_OUT", requires = "html")]
    against: Option<PathBuf>,
}

#[derive(Args)]
pub struct DiffArguments {
    /// A module, or a folder that `build` wrote
    a: PathBuf,
    /// Another of the same kind
    b: PathBuf,
}

/// The built folder that `path` means, if it is one or is its manifest.
fn built_folder(path: &Path) -> Option<&Path> {
    if path.is_dir() {
        Some(path)
    } else {
        path.parent()
            .filter(|_| path.ends_with(manifest::FILE_NAME))
    }
}

pub fn run(arguments: &Arguments) -> Result<()> {
    let profiles: Vec<Profile> = arguments
        .profiles
        .iter()
        .map(|name| {
            let others = || {
                arguments
                    .profiles
                    .iter()
                    .filter_map(|other| Profile::file_of(other))
                    .collect()
            };
            Profile::load_among(std::slice::from_ref(name), &others)
        })
        .collect::<Result<_, _>>()?;
    if let Some(path) = &arguments.html {
        write_page(arguments, &profiles, path)?;
    }
    let (variant, module) = match (built_folder(&arguments.subject), &arguments.variant) {
        (Some(_), None) if arguments.disassemble => {
            return Err(Diagnostic::new("--disassemble takes one module")
                .note("choose it with --variant NAME")
                .into());
        }
        (Some(folder), None) => {
            let manifest = Manifest::read(folder)?;
            if !arguments.json {
                return terminal::print(&describe_build(&manifest, &profiles));
            }
            let mut value = json!(manifest);
            value["variants"] = manifest
                .variants
                .iter()
                .map(|variant| with_misfits(variant, &profiles))
                .collect();
            return terminal::print(&format!("{value:#}\n"));
        }
        (Some(folder), Some(name)) => {
            let manifest = Manifest::read(folder)?;
            let unknown = || {
                Diagnostic::new(format!("the build has no variant `{name}`")).suggest(
                    name,
                    manifest
                        .variants
                        .iter()
                        .map(|variant| variant.name.as_str()),
                )
            };
            let variant = manifest.find(name).ok_or_else(unknown)?;
            (variant.clone(), read_module(&folder.join(&variant.path))?.0)
        }
        (None, Some(_)) => return Err(Diagnostic::new("--variant takes a built folder").into()),
        (None, None) => {
            let (module, bytes) = read_module(&arguments.subject)?;
            let (variant, warning) = as_variant(&arguments.subject, &module, &bytes)?;
            terminal::warn(warning.as_slice());
            (variant, module)
        }
    };
    if arguments.json {
        return terminal::print(&format!("{:#}\n", with_misfits(&variant, &profiles)));
    }
    let mut text = describe_variant(&variant);
    for profile in &profiles {
        let reasons: Vec<String> = profile
            .misfits(&variant)
            .iter()
            .map(ToString::to_string)
            .collect();
        let verdict = if reasons.is_empty() {
            "runs".into()
        } else {
            format!("needs {}", reasons.join(", "))
        };
        text += &format!("on {}: {verdict}\n", printable(&profile.name));
    }
    if arguments.disassemble {
        let assembly = disassemble(&module)
            .map_err(|cause| Diagnostic::new(format!("cannot disassemble the module: {cause}")))?;
        text.extend(
            ["\n".to_owned()]
                .into_iter()
                .chain(assembly.lines().map(|line| printable(line) + "\n")),
        );
    }
    terminal::print(&text)
}

fn write_page(arguments: &Arguments, profiles: &[Profile], path: &Path) -> Result<()> {
    let mut inputs = Inputs::of_command_line();
    inputs.add(profiles.iter().flat_map(|profile| &profile.files));
    let mut read = |given: &PathBuf| -> Result<Manifest> {
        let folder = built_folder(given).ok_or_else(|| {
            Diagnostic::new(format!(
                "--html takes built folders, and {} is none",
                given.display()
            ))
        })?;
        let manifest = Manifest::read(folder)?;
        inputs.add(manifest.files_in(folder));
        Ok(manifest)
    };
    let (manifest, other) = (
        read(&arguments.subject)?,
        arguments.against.as_ref().map(read).transpose()?,
    );
    inputs.reserved().claim(path)?;
    let entries = manifest.variants.iter().map(|variant| {
        let namesake = other.as_ref().map(|other| other.find(&variant.name));
        let mut entry = Entry::sized(variant, namesake.flatten());
        entry.presence = matches!(namesake, Some(None)).then_some(Presence::Added);
        for profile in profiles {
            let needs = Vec::from_iter(
                profile
                    .misfits(variant)
                    .iter()
                    .map(|misfit| format!("needs {misfit}")),
            );
            let status = if needs.is_empty() {
                Status::Passed
            } else {
                Status::Failed
            };
            entry.add_result(status, &profile.name, &needs.join("; "));
        }
        entry
    });
    let gone = other
        .iter()
        .flat_map(|other| &other.variants)
        .filter(|variant| manifest.find(&variant.name).is_none());
    let entries = entries.chain(gone.map(|variant| {
        let mut entry = Entry::sized(variant, None);
        entry.presence = Some(Presence::Removed);
        entry
    }));
    let subject = arguments.subject.display().to_string();
    Ok(Page {
        command: "inspect",
        subject,
        error: None,
        entries: entries.collect(),
        sources: Default::default(),
    }
    .write(path)?)
}

/// With profiles, `misfits` gives for each what the variant needs and it lacks.
fn with_misfits(variant: &Variant, profiles: &[Profile]) -> serde_json::Value {
    let mut value = json!(variant);
    for profile in profiles {
        value["misfits"][&profile.name] = profile
            .misfits(variant)
            .iter()
            .map(ToString::to_string)
            .collect();
    }
    value
}

pub fn diff(DiffArguments { a, b }: &DiffArguments) -> Result<ExitCode> {
    let difference = match (built_folder(a), built_folder(b)) {
        // Reading the modules too catches a folder that no longer matches its manifest.
        (Some(a), Some(b)) => diff_builds(&Build::read(a)?.manifest, &Build::read(b)?.manifest),
        (None, None) => diff_modules(
            (&a.display().to_string(), &read_module(a)?.0),
            (&b.display().to_string(), &read_module(b)?.0),
        ),
        _ => {
            return Err(Diagnostic::new(format!(
                "of {} and {}, only one is a built folder",
                a.display(),
                b.display()
            ))
            .note("compare two modules, or two builds")
            .into());
        }
    };
    difference.map_or(Ok(ExitCode::SUCCESS), |text| {
        terminal::print(&text).map(|()| ExitCode::FAILURE)
    })
}
