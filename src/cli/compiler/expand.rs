//! `spvkiln list` and `spvkiln expand`, which stop after the first step.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};

use clap::Args;

use super::arguments::{SourceFlags, WorkFlags};
use crate::build::expand::SettingFlags;
use crate::build::expand::{Unit, expand};
use crate::build::output::Output;
use crate::build::source::Language;
use crate::support::diagnostic::{Diagnostic, Result, counted};
use crate::support::files::{Contents, Inputs, Reserved};
use crate::support::terminal;

#[derive(Args)]
pub struct ListArguments {
    #[command(flatten)]
    sources: SourceFlags,
    #[command(flatten)]
    settings: SettingFlags,
    #[command(flatten)]
    work: WorkFlags,
}

#[derive(Args)]
pub struct Arguments {
    /// The folder to write
    #[arg(short, long, value_name = "DIR")]
    output: PathBuf,
    #[command(flatten)]
    shared: ListArguments,
}

impl ListArguments {
    pub fn units(&self, output: Option<PathBuf>, inputs: &mut Inputs) -> Result<Vec<Unit>> {
        inputs.add(
            self.sources
                .named_inputs()
                .cloned()
                .chain(self.settings.named_inputs()),
        );
        let declared = self
            .sources
            .declared(output.into_iter().chain(self.work.cache_folder()).collect());
        let settings = self.sources.settings(&self.settings)?;
        self.work.in_context(&self.work.pool(), |context| {
            expand(&declared, &settings, context, inputs)?.whole()
        })
    }
}

pub fn list(arguments: &ListArguments) -> Result<()> {
    let units = arguments.units(None, &mut Inputs::default())?;
    let mut names: Vec<&str> = units
        .iter()
        .flat_map(|unit| &unit.variants)
        .map(|variant| variant.name.as_str())
        .collect();
    names.sort_unstable();
    terminal::print(
        &names
            .iter()
            .map(|name| format!("{name}\n"))
            .collect::<String>(),
    )
}

pub fn run(arguments: &Arguments) -> Result<()> {
    let mut inputs = Inputs::of_command_line();
    let units = arguments
        .shared
        .units(Some(arguments.output.clone()), &mut inputs)?;
    if holds_sources(&arguments.output, &units) {
        return Err(Diagnostic::new(format!(
            "{} holds sources, which their expansions would replace",
            arguments.output.display()
        ))
        .into());
    }
    let summary = write_texts(&units, &arguments.output, &inputs.reserved())?;
    terminal::say(&summary);
    Ok(())
}

/// Writes the text of each variant and header, and says how many there are.
pub fn write_texts(units: &[Unit], folder: &Path, reserved: &Reserved) -> Result<String> {
    let textual = || {
        units
            .iter()
            .filter(|unit| unit.language != Language::Binary)
    };
    let mut files: HashMap<String, &str> = HashMap::new();
    for unit in textual() {
        for variant in &unit.variants {
            files.insert(
                format!("{}.{}", variant.name, unit.language),
                &unit.texts[variant.text].text.expansion.text,
            );
        }
    }
    let count = files.len();
    let mut clashes = Vec::new();
    for header in textual()
        .flat_map(|unit| &unit.texts[unit.variants.len().min(unit.texts.len())..])
        .map(|resolved| &resolved.text)
    {
        if *files
            .entry(header.source.name.clone())
            .or_insert(&header.expansion.text)
            != header.expansion.text
        {
            clashes.push(
                Diagnostic::new("this header is not written, since another file has its name")
                    .at(header.location(0)),
            );
        }
    }
    terminal::warn(&crate::support::diagnostic::merge(clashes));
    let mut output = Output::default();
    files
        .iter()
        .for_each(|(name, text)| output.add(name, Contents::of(text.as_bytes())));
    output.write(folder, reserved)?;
    Ok(format!(
        "expanded {} and {}\n",
        counted(count, "variant"),
        counted(files.len() - count, "header")
    ))
}

fn holds_sources(folder: &Path, units: &[Unit]) -> bool {
    let Ok(folder) = folder.canonicalize() else {
        return false;
    };
    let texts = units.iter().flat_map(|unit| &unit.texts);
    let parents: HashSet<&Path> = texts
        .filter_map(|resolved| Path::new(&resolved.text.origin.path).parent())
        .collect();
    parents.into_iter().any(|parent| {
        Path::new(".")
            .join(parent)
            .canonicalize()
            .is_ok_and(|parent| parent == folder)
    })
}
