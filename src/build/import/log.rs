//! Reads commands from a log, or from a `compile_commands.json`.

use std::path::{Path, PathBuf};

use serde::Deserialize;

use super::shell;
use crate::build::source::{Kind, classify};
use crate::support::diagnostic::{Diagnostic, Location};
use crate::support::json;
use crate::support::source_file::SourceFile;

/// One run of glslc.
pub struct Invocation {
    /// Without the program.
    pub arguments: Vec<String>,
    /// A line that does not name glslc may be another program's.
    pub names_glslc: bool,
    /// Where it ran, if that is known.
    pub folder: PathBuf,
    pub place: Location,
}

#[derive(Deserialize)]
struct Record {
    #[serde(default)]
    directory: PathBuf,
    #[serde(default)]
    command: String,
    arguments: Option<Vec<String>>,
}

pub fn read(path: &Path) -> Result<Vec<Invocation>, Diagnostic> {
    let file = SourceFile::read(path)?;
    let lines = Vec::from_iter(file.text.lines());
    let place = |index: usize| Location {
        line: index as u32 + 1,
        text: lines[index].to_owned(),
        ..Location::of(path)
    };
    if file.text.trim_start().starts_with('[') {
        json::parse::<Vec<Record>>(path, &file.text, "compilation database")?;
        from_database(&file.text, &place)
    } else {
        from_lines(&lines, &place)
    }
}

fn is_glslc(word: &str) -> bool {
    let name = word
        .rsplit(['/', '\\'])
        .next()
        .unwrap_or(word)
        .to_lowercase();
    let is_source = [".c", ".cc", ".cpp", ".o", ".h"]
        .iter()
        .any(|extension| name.ends_with(extension))
        || !matches!(classify(&name), Kind::Other);
    !word.starts_with('-') && !is_source && name.split(['.', '-', '_']).next() == Some("glslc")
}

/// What follows glslc among the words, which may start with a launcher such as `ccache` or `cmake -E env`.
fn arguments_of_glslc(words: &[String]) -> Option<&[String]> {
    let is_program =
        |&at: &usize| is_glslc(&words[at]) && (at == 0 || !["-o", "-I"].contains(&&*words[at - 1]));
    (0..words.len()).find(is_program).map(|at| &words[at + 1..])
}

fn split(line: &str, place: &Location) -> Result<Vec<Vec<String>>, Diagnostic> {
    shell::commands(line).map_err(|cause| Diagnostic::new(cause).at(place.clone()))
}

/// The runs of glslc among commands that a shell runs in turn, starting in `folder`. Other programs are passed over.
fn runs_of_glslc(
    commands: &[Vec<String>],
    mut folder: PathBuf,
    place: &Location,
) -> Vec<Invocation> {
    let mut invocations = Vec::new();
    for words in commands {
        if let [program, .., target] = &words[..]
            && program == "cd"
        {
            folder.push(target);
        } else if let Some(arguments) = arguments_of_glslc(words) {
            invocations.push(Invocation {
                arguments: arguments.to_vec(),
                names_glslc: true,
                folder: folder.clone(),
                place: place.clone(),
            });
        }
    }
    invocations
}

/// A line may leave out the program, and may go on after a backslash, or after the `^` of Windows.
fn from_lines(
    lines: &[&str],
    place: &dyn Fn(usize) -> Location,
) -> Result<Vec<Invocation>, Diagnostic> {
    const GOES_ON: [char; 2] = ['\\', '^'];
    let (mut invocations, mut index) = (Vec::new(), 0);
    for joined in lines.split_inclusive(|line| !line.ends_with(GOES_ON)) {
        let place = place(index);
        index += joined.len();
        let pieces = joined
            .iter()
            .map(|line| line.strip_suffix(GOES_ON).unwrap_or(line));
        let commands = split(&String::from_iter(pieces), &place)?;
        let mut runs = runs_of_glslc(&commands, PathBuf::new(), &place);
        if runs.is_empty() {
            runs.extend(commands.into_iter().map(|arguments| Invocation {
                arguments,
                names_glslc: false,
                folder: PathBuf::new(),
                place: place.clone(),
            }));
        }
        if let Some(word) = runs
            .iter()
            .flat_map(|run| &run.arguments)
            .find(|word| word.contains(['$', '`']))
        {
            let error = Diagnostic::new(format!("only a shell knows what `{word}` stands for"));
            return Err(error.at(place).note(
                "log the commands as they ran, as `bash -x SCRIPT 2>&1 | grep 'glslc '` does",
            ));
        }
        invocations.extend(runs);
    }
    Ok(invocations)
}

/// `text` is known to be a list of records. Those of other programs are passed over.
fn from_database(
    text: &str,
    place: &dyn Fn(usize) -> Location,
) -> Result<Vec<Invocation>, Diagnostic> {
    let (mut invocations, mut rest, mut line) = (Vec::new(), text, 0);
    while let Some(start) = rest.find('{') {
        let mut records = serde_json::Deserializer::from_str(&rest[start..]).into_iter::<Record>();
        let Some(Ok(record)) = records.next() else {
            break;
        };
        let (read, after) = rest.split_at(start + records.byte_offset());
        let command = ["\"arguments\"", "\"command\""]
            .iter()
            .find_map(|key| read.find(key))
            .unwrap_or(start);
        let place = place(line + read[..command].matches('\n').count());
        (rest, line) = (after, line + read.matches('\n').count());
        let commands = match record.arguments {
            Some(words) => vec![words],
            None if record.command.to_lowercase().contains("glslc") => {
                split(&record.command, &place)?
            }
            None => Vec::new(),
        };
        invocations.extend(runs_of_glslc(&commands, record.directory, &place));
    }
    Ok(invocations)
}
