//! `spvkiln import`.

use std::path::{Path, PathBuf};

use clap::Args;

use crate::build::import::import;
use crate::build::source::{Kind, classify};
use crate::support::diagnostic::{Diagnostic, Location, Result, counted};
use crate::support::files::{Inputs, write_whole};
use crate::support::source_file::file_name;
use crate::support::terminal;
use crate::support::text::quoted;

#[derive(Args)]
pub struct Arguments {
    /// A file with one glslc command on each line, or a compile_commands.json
    #[arg(value_name = "COMMANDS")]
    commands: PathBuf,
    /// The variant file to write
    #[arg(short, long, value_name = "FILE.yaml")]
    output: PathBuf,
}

pub fn run(Arguments { commands, output }: &Arguments) -> Result<()> {
    if !matches!(classify(&file_name(output)), Kind::Variants) {
        let error = Diagnostic::new(format!(
            "{} is not the name of a variant file",
            output.display()
        ));
        return Err(error
            .note("it must end in .yaml or .yml, and not in .test.yaml")
            .into());
    }
    let mut inputs = Inputs::of_command_line();
    inputs.add([commands]);
    inputs.reserved().claim(output)?;
    let mut imported = import(commands)?;
    if output.exists()
        && !crate::support::text::read(output)
            .is_ok_and(|old| old.is_empty() || old == imported.text)
    {
        let error =
            Diagnostic::new("this file is there already, and is not what `import` would write");
        return Err(error
            .at(Location::of(output))
            .note("remove it, or give `-o` another name and merge the two")
            .into());
    }
    write_whole(output, imported.text.as_bytes())?;
    // A build system logs absolute paths, which would not hold in another checkout.
    let here = std::env::current_dir().unwrap_or_default();
    for argument in &mut imported.arguments {
        if let Ok(inner) = Path::new(argument).strip_prefix(&here) {
            *argument = Path::new(".").join(inner).display().to_string();
        }
    }
    imported.arguments.insert(1, output.display().to_string());
    terminal::say(&format!(
        "imported {} of {}; build them with\n  spvkiln build {} -o OUT\n",
        counted(imported.variants, "variant"),
        counted(imported.templates, "template"),
        quoted(&imported.arguments)
    ));
    Ok(())
}
