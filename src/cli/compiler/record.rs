//! `spvkiln record`.

use std::collections::{BTreeMap, BTreeSet};
use std::ffi::OsString;
use std::fs;
use std::path::PathBuf;
use std::process::{Command, ExitCode};

use clap::Args;

use crate::manifest::target::Stage;
use crate::recorder::launch::{Session, exit_code};
use crate::recorder::spool::Keep;
use crate::scenarios::builds::Builds;
use crate::scenarios::recorded::{Recording, SAVED_MODULES};
use crate::support::diagnostic::{Diagnostic, Failure, Result, counted, printable};
use crate::support::terminal;
use crate::support::text::quoted;

#[derive(Args)]
pub struct Arguments {
    /// The folder for the cases. What it holds already is kept
    #[arg(short, long, value_name = "DIR")]
    output: PathBuf,
    /// A built folder whose modules the application uses, so that cases name their variants; may be repeated
    #[arg(long = "build", value_name = "OUT")]
    builds: Vec<PathBuf>,
    /// Keep what the device wrote too, as the values to expect
    #[arg(long, conflicts_with = "no_data")]
    expect: bool,
    /// Keep no contents of buffers or images
    #[arg(long)]
    no_data: bool,
    /// Check the cases on the simulator at once
    #[arg(long)]
    check: bool,
    /// The most that one recording may take; past it, fewer cases are kept, and without large contents
    #[arg(long, value_name = "MIB", default_value_t = 80)]
    budget: u32,
    /// The application, and its arguments
    #[arg(value_name = "COMMAND", required = true, last = true)]
    command: Vec<OsString>,
}

/// `spvkiln` runs another command line of this program.
pub fn run(
    arguments: &Arguments,
    layer: &[u8],
    spvkiln: impl Fn(Vec<OsString>) -> Result<ExitCode>,
) -> Result<ExitCode> {
    if layer.is_empty() {
        return Err(Diagnostic::new("`record` works only on Linux with glibc").into());
    }
    let folder = &arguments.output;
    let builds = Builds::read(&arguments.builds)?;
    fs::create_dir_all(folder).map_err(|error| Diagnostic::io("make", folder, &error))?;
    let in_temporary_folder = |error| Diagnostic::io("use", &std::env::temp_dir(), &error);
    let session = Session::new(layer).map_err(in_temporary_folder)?;
    let keep = match (arguments.no_data, arguments.expect) {
        (true, _) => Keep::Nothing,
        (_, true) => Keep::Results,
        _ => Keep::Inputs,
    };
    let program = &arguments.command[0];
    let status = session
        .run(Command::new(program).args(&arguments.command[1..]), keep)
        .map_err(|error| Diagnostic::io("run", program.as_ref(), &error))?;
    let spools = session.read().map_err(in_temporary_folder)?;
    let recording = Recording::write(&spools, &builds, folder, (arguments.budget as usize) << 20)?;
    terminal::say(&summary(&recording, arguments, &builds));
    let is_empty = recording.new + recording.known == 0;
    let nothing = || {
        Diagnostic::new("no dispatch was recorded").note(match spools.is_empty() {
        true => "the command made no Vulkan device with the layer, which needs the Vulkan loader and this environment",
        false => "the command submitted no compute dispatch that a case can describe",
    })
    };
    drop(session);
    let checked = match (arguments.check, is_empty) {
        (true, true) => Err(nothing().into()),
        (true, false) => check(arguments, &recording, &builds, spvkiln),
        (false, _) => {
            terminal::warn(&Vec::from_iter(is_empty.then(nothing)));
            Ok(())
        }
    };
    if status.success() {
        return checked.map(|()| ExitCode::SUCCESS);
    }
    if let Err(failure) = checked {
        terminal::report(&failure);
    }
    Ok(exit_code(status).into())
}

/// Checks the saved modules and the builds, each if the recording has cases for them.
fn check(
    arguments: &Arguments,
    recording: &Recording,
    builds: &Builds,
    spvkiln: impl Fn(Vec<OsString>) -> Result<ExitCode>,
) -> Result<()> {
    let is_built = |name: &String| builds.find(name).is_some();
    // A path that starts with a hyphen must not be taken for a flag.
    let path = |path: &PathBuf| {
        if path.as_os_str().as_encoded_bytes().starts_with(b"-") {
            PathBuf::from(".").join(path)
        } else {
            path.clone()
        }
        .into_os_string()
    };
    let mut lines = Vec::new();
    if !recording.variants.iter().all(is_built) {
        lines.push(vec![
            "check".into(),
            path(&arguments.output.join(SAVED_MODULES)),
        ]);
    }
    if recording.variants.iter().any(is_built) {
        let flags = ["--device", "simulator", "--cases-only"].map(OsString::from);
        lines.push(
            [OsString::from("test")]
                .into_iter()
                .chain(arguments.builds.iter().map(path))
                .chain(flags)
                .collect(),
        );
    }
    let mut errors = Vec::new();
    for mut line in lines {
        line.insert(0, "spvkiln".into());
        line.extend(["--cases".into(), path(&arguments.output)]);
        terminal::say(
            &(quoted(&Vec::from_iter(
                line.iter().map(|word| word.to_string_lossy().into_owned()),
            )) + "\n"),
        );
        errors.extend(
            spvkiln(line)
                .err()
                .into_iter()
                .flat_map(|failure| failure.0),
        );
    }
    Failure::check(errors)
}

fn summary(recording: &Recording, arguments: &Arguments, builds: &Builds) -> String {
    let Recording {
        tally,
        pipelines,
        new,
        known,
        contradicted,
        partial,
        over_budget,
        bytes,
        has_contents,
        variants,
    } = recording;
    let folder = printable(&arguments.output.display().to_string());
    let mut lines = Vec::from_iter(
        tally
            .missed
            .iter()
            .map(|(what, count)| format!("not recorded: {what}: {count}")),
    );
    let dispatches = if tally.dispatches == 1 {
        "1 dispatch".into()
    } else {
        format!("{} dispatches", tally.dispatches)
    };
    let had = if *known > 0 {
        format!(", which had {known} more")
    } else {
        String::new()
    };
    lines.push(format!(
        "saw {dispatches} of {}, and wrote {} ({:.1} MB) to {folder}{had}",
        counted(*pipelines, "pipeline"),
        counted(*new, "case"),
        *bytes as f64 / 1e6
    ));
    if let Some(first) = contradicted.first() {
        lines.push(format!(
            "the device gave other results than {} expected, such as {}; to expect the new ones, remove such a file and record again",
            counted(contradicted.len(), "earlier case"),
            printable(&first.display().to_string())
        ));
    }
    if *partial > 0 && !arguments.no_data {
        lines.push(format!("{partial} of them lack contents that were too large or could not be read, and those are guessed"));
    }
    if *over_budget > 0 {
        lines.push(format!("{over_budget} more did not fit in --budget"));
    }
    if *has_contents {
        lines.push(format!("{folder} holds the contents of the application's buffers and images; --no-data keeps none"));
    }
    let saved = variants
        .iter()
        .filter(|name| builds.find(name).is_none())
        .count();
    if saved > 0 {
        let advice = match arguments.builds.is_empty() {
            true => "findings show lines for those that were compiled with -g",
            false => "no --build holds them, so the application may still load older modules",
        };
        lines.push(format!(
            "{folder}/{SAVED_MODULES} has {}, named by SHA-256; {advice}",
            counted(saved, "module")
        ));
    }
    let mut idle = BTreeMap::<_, BTreeSet<_>>::new();
    for (variant, _) in builds.variants() {
        if variant.stage == Stage::Compute && !variants.contains(&variant.name) {
            idle.entry(&variant.template)
                .or_default()
                .insert(printable(&variant.name));
        }
    }
    if !idle.is_empty() {
        let count = counted(idle.values().map(BTreeSet::len).sum(), "variant");
        let rows = idle
            .into_values()
            .map(|names| format!("\n  {}", Vec::from_iter(names).join(" ")));
        lines.insert(
            0,
            format!("never dispatched ({count}):{}", String::from_iter(rows)),
        );
    }
    lines.join("\n") + "\n"
}
