//! Reads commands from a log, or from a `compile_commands.json`.

use std::path::{Path, PathBuf};

use serde::Deserialize;

use crate::diagnostic::{Diagnostic, Location};
use crate::json;
use crate::source::{SourceFile, file_name};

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
    !word.starts_with('-')
        && file_name(Path::new(word)).split(['.', '-', '_']).next() == Some("glslc")
}

fn split(command: &str, place: &Location) -> Result<Vec<String>, Diagnostic> {
    shlex::split(command).ok_or_else(|| Diagnostic::new("a quote is not closed").at(place.clone()))
}

/// A line may leave out the program, and may go on after a backslash.
fn from_lines(
    lines: &[&str],
    place: &dyn Fn(usize) -> Location,
) -> Result<Vec<Invocation>, Diagnostic> {
    let (mut invocations, mut index) = (Vec::new(), 0);
    for command in lines.split_inclusive(|line| !line.ends_with('\\')) {
        let place = place(index);
        index += command.len();
        let pieces = command
            .iter()
            .map(|line| line.strip_suffix('\\').unwrap_or(line));
        let mut arguments = split(&String::from_iter(pieces), &place)?;
        if let Some(word) = arguments.iter().find(|word| word.contains(['$', '`'])) {
            let error = Diagnostic::new(format!("only a shell knows what `{word}` stands for"));
            return Err(error
                .at(place)
                .note("log the commands as they ran, rather than as the script has them"));
        }
        if let Some(first) = arguments.first() {
            let names_glslc = is_glslc(first);
            arguments.drain(..usize::from(names_glslc));
            invocations.push(Invocation {
                arguments,
                names_glslc,
                folder: PathBuf::new(),
                place,
            });
        }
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
        let words = record
            .arguments
            .map_or_else(|| split(&record.command, &place), Ok)?;
        if let Some((_, arguments)) = words.split_first().filter(|(program, _)| is_glslc(program)) {
            invocations.push(Invocation {
                arguments: arguments.to_vec(),
                names_glslc: true,
                folder: record.directory,
                place,
            });
        }
    }
    Ok(invocations)
}
