//! Errors and warnings as plain values: where, what, and what to do.

mod hint;
mod location;
#[cfg(feature = "programs")]
pub mod message;
#[cfg(feature = "programs")]
pub mod render;
mod wording;

use std::collections::HashMap;
use std::fmt;
use std::io;
use std::path::Path;

use serde::{Deserialize, Serialize};

pub use self::hint::{Entrance, Hint};
pub use self::location::Location;
pub use self::wording::{counted, nearest, printable};

/// One thing that went wrong, or that the user should know.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Diagnostic {
    pub message: String,
    /// The place at fault first, then any others that are involved.
    pub locations: Vec<Location>,
    pub notes: Vec<String>,
    /// Advice whose words depend on the entrance.
    pub hints: Vec<Hint>,
    /// The variants that it happened in, each with its parameters.
    pub variants: Vec<String>,
}

impl Diagnostic {
    pub fn new(message: impl ToString) -> Self {
        Self {
            message: message.to_string(),
            ..Self::default()
        }
    }

    /// A failed file operation; `action` is a verb such as "read".
    pub fn io(action: &str, path: &Path, error: &io::Error) -> Self {
        Self::new(format!("cannot {action} {}: {error}", path.display()))
    }

    pub fn at(mut self, location: Location) -> Self {
        self.locations.push(location);
        self
    }

    pub fn note(mut self, note: impl Into<String>) -> Self {
        self.notes.push(note.into());
        self
    }

    pub fn hint(mut self, hint: Hint) -> Self {
        self.hints.push(hint);
        self
    }

    pub fn in_variant(mut self, variant: impl Into<String>) -> Self {
        self.variants.push(variant.into());
        self
    }

    /// Adds the candidate nearest to `wrong`, when one is near enough to have been meant.
    pub fn suggest<'a>(self, wrong: &str, candidates: impl IntoIterator<Item = &'a str>) -> Self {
        match nearest(wrong, candidates).first() {
            Some(name) => self.note(format!("did you mean `{name}`?")),
            None => self,
        }
    }
}

/// One line, with no advice.
impl fmt::Display for Diagnostic {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.locations
            .iter()
            .take(1)
            .try_for_each(|location| write!(f, "{location}: "))?;
        f.write_str(&self.message)?;
        self.notes.iter().try_for_each(|note| write!(f, "; {note}"))
    }
}

impl std::error::Error for Diagnostic {}

/// Joins the reports of one cause: those that variants raised at one line, or that are word for word the same.
pub fn merge(diagnostics: impl IntoIterator<Item = Diagnostic>) -> Vec<Diagnostic> {
    let mut merged: Vec<Diagnostic> = Vec::new();
    let mut index_of = HashMap::new();
    for diagnostic in diagnostics {
        let place = diagnostic.locations.first().cloned();
        let same_cause =
            !diagnostic.variants.is_empty() && place.as_ref().is_some_and(|at| at.column > 0);
        let message = (!same_cause).then(|| diagnostic.message.clone());
        match *index_of.entry((place, message)).or_insert(merged.len()) {
            new if new == merged.len() => merged.push(diagnostic),
            known => merged[known].variants.extend(diagnostic.variants),
        }
    }
    merged
}

/// Why a command failed: at least one error.
#[derive(Debug)]
pub struct Failure(pub Vec<Diagnostic>);

impl Failure {
    /// Fails if there are any errors.
    pub fn check(errors: Vec<Diagnostic>) -> Result<()> {
        if errors.is_empty() {
            Ok(())
        } else {
            Err(Self(merge(errors)))
        }
    }
}

impl From<Diagnostic> for Failure {
    fn from(error: Diagnostic) -> Self {
        Self(vec![error])
    }
}

pub type Result<T, E = Failure> = std::result::Result<T, E>;
