//! Turns glslc command lines into a variant file.

mod command;
mod entries;
mod log;
mod shell;
mod writer;

use std::path::Path;

use self::command::Compilation;
use crate::support::diagnostic::{Diagnostic, Failure, Location, Result};

pub struct Imported {
    pub text: String,
    /// The arguments of `spvkiln build` that go with the file.
    pub arguments: Vec<String>,
    pub variants: usize,
    pub templates: usize,
}

/// `commands` holds one command on each line, or is a `compile_commands.json`.
pub fn import(commands: &Path) -> Result<Imported> {
    let (mut compilations, mut errors) = (Vec::new(), Vec::new());
    for invocation in log::read(commands)? {
        match Compilation::of(&invocation) {
            Ok(more) => compilations.extend(more),
            Err(error) if invocation.names_glslc => errors.push(error),
            Err(error) => errors.push(error.note(
                "each line must be one run of glslc, so take out any other program's commands",
            )),
        }
    }
    Failure::check(errors)?;
    if compilations.is_empty() {
        return Err(Diagnostic::new("there is no glslc command here")
            .at(Location::of(commands))
            .note("CMake leaves custom commands out of compile_commands.json; `ninja -t commands | grep 'glslc '` lists them")
            .into());
    }
    let bystanders = entries::bystanders(&compilations);
    let arguments = entries::build_arguments(&compilations, &bystanders)?;
    let entries = entries::of(compilations, &bystanders)?;
    Ok(Imported {
        text: writer::variant_file(&entries),
        arguments,
        variants: entries.iter().map(|entry| entry.variants.len()).sum(),
        templates: entries.len() - bystanders.len(),
    })
}
