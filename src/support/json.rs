//! Reads JSON files, with errors that point into them.

use std::path::Path;

use serde::Deserialize;
use serde::de::DeserializeOwned;

use super::diagnostic::{Diagnostic, Location};

/// `what` is the kind of file that `text` should be, such as "profile".
pub fn parse<T: DeserializeOwned>(path: &Path, text: &str, what: &str) -> Result<T, Diagnostic> {
    serde_json::from_str(text).map_err(|error| {
        let message = error.to_string();
        let cause = message
            .rsplit_once(" at line ")
            .map_or(message.as_str(), |(cause, _)| cause);
        let line = Location::line(path.display().to_string(), text, error.line() as u32);
        let message = if error.is_data() {
            format!("this is not a {what}: {cause}")
        } else if line.text.starts_with("<<<<<<<") {
            format!("the {what} has a merge conflict")
        } else {
            format!("the {what} is not valid JSON: {cause}")
        };
        Diagnostic::new(message).at(line.at(error.column() as u32, 1))
    })
}

/// The same for one of our own formats, whose `format` field is checked before the rest.
pub fn parse_format<T: DeserializeOwned>(
    path: &Path,
    text: &str,
    what: &str,
    known: u32,
) -> Result<T, Diagnostic> {
    #[derive(Deserialize)]
    struct Head {
        format: u32,
    }
    match parse(path, text, what)? {
        Head { format } if format == known => parse(path, text, what),
        Head { format } => {
            let message =
                format!("this {what} has format {format}; this spvkiln reads format {known}");
            Err(Diagnostic::new(message).at(Location::of(path)))
        }
    }
}
