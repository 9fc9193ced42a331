//! Places in the files that the user wrote.

use std::fmt;
use std::path::Path;

use serde::{Deserialize, Serialize};

use super::wording::printable;

/// A place in a file that the user wrote. Lines and columns count from 1; 0 means unknown.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Location {
    pub path: String,
    pub line: u32,
    pub column: u32,
    /// How many characters to underline.
    pub width: u32,
    /// The whole line.
    pub text: String,
    /// What part the place plays, where a report shows several.
    pub label: String,
}

impl Location {
    /// A file as a whole.
    pub fn file(path: impl Into<String>) -> Self {
        Self {
            path: path.into(),
            ..Self::default()
        }
    }

    pub fn of(path: &Path) -> Self {
        Self::file(path.display().to_string())
    }

    /// Line `line` of a file that holds `contents`.
    pub fn line(path: impl Into<String>, contents: &str, line: u32) -> Self {
        let text = contents
            .lines()
            .nth(line.saturating_sub(1) as usize)
            .unwrap_or_default();
        Self {
            line,
            text: text.to_owned(),
            ..Self::file(path)
        }
    }

    pub fn at(self, column: u32, width: u32) -> Self {
        Self {
            column,
            width,
            ..self
        }
    }

    pub fn labelled(self, label: impl Into<String>) -> Self {
        Self {
            label: label.into(),
            ..self
        }
    }

    /// Underlines the first place where `word` stands by itself in the line, if there is one.
    pub fn at_word(self, word: &str) -> Self {
        let joins = |a: Option<char>, b: Option<char>| {
            [a, b]
                .iter()
                .all(|c| c.is_some_and(|c| c.is_alphanumeric() || c == '_'))
        };
        let found = self
            .text
            .match_indices(word)
            .map(|(start, _)| start)
            .find(|&start| {
                !word.is_empty()
                    && !joins(self.text[..start].chars().next_back(), word.chars().next())
                    && !joins(
                        word.chars().next_back(),
                        self.text[start + word.len()..].chars().next(),
                    )
            });
        match found {
            Some(start) => {
                let column = self.text[..start].chars().count() + 1;
                self.at(column as u32, word.chars().count() as u32)
            }
            None => self,
        }
    }
}

impl fmt::Display for Location {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}", printable(&self.path))?;
        for number in [self.line, self.column]
            .into_iter()
            .take_while(|&number| number > 0)
        {
            write!(f, ":{number}")?;
        }
        Ok(())
    }
}
