//! Errors and warnings as plain values: where, what, and what to do.

use std::collections::HashMap;
use std::fmt;
use std::io;
use std::path::Path;

use serde::{Deserialize, Serialize};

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
}

impl Location {
    /// A file as a whole.
    pub fn file(path: impl Into<String>) -> Self {
        Self { path: path.into(), ..Self::default() }
    }

    pub fn of(path: &Path) -> Self {
        Self::file(path.display().to_string())
    }

    /// Line `line` of a file that holds `contents`.
    pub fn line(path: impl Into<String>, contents: &str, line: u32) -> Self {
        let text = contents.lines().nth(line.saturating_sub(1) as usize).unwrap_or_default();
        Self { line, text: text.to_owned(), ..Self::file(path) }
    }

    pub fn at(self, column: u32, width: u32) -> Self {
        Self { column, width, ..self }
    }

    /// Underlines the first place where `word` stands by itself in the line, if there is one.
    pub fn at_word(self, word: &str) -> Self {
        let joins = |a: Option<char>, b: Option<char>| {
            [a, b].iter().all(|c| c.is_some_and(|c| c.is_alphanumeric() || c == '_'))
        };
        let found = self.text.match_indices(word).map(|(start, _)| start).find(|&start| {
            !word.is_empty()
                && !joins(self.text[..start].chars().next_back(), word.chars().next())
                && !joins(word.chars().next_back(), self.text[start + word.len()..].chars().next())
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
        for number in [self.line, self.column].into_iter().take_while(|&number| number > 0) {
            write!(f, ":{number}")?;
        }
        Ok(())
    }
}

/// One thing that went wrong, or that the user should know.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Diagnostic {
    pub message: String,
    /// The place at fault first, then any others that are involved.
    pub locations: Vec<Location>,
    pub notes: Vec<String>,
    /// The variants that it happened in, each with its parameters.
    pub variants: Vec<String>,
}

impl Diagnostic {
    pub fn new(message: impl Into<String>) -> Self {
        Self { message: message.into(), ..Self::default() }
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

    /// The report as the terminal shows it; `severity` is "error" or "warning".
    pub fn render(&self, severity: &str) -> String {
        let digits = self.locations.iter().map(|at| at.line.to_string().len()).max().unwrap_or(1);
        let margin = " ".repeat(digits);
        let indented = |text: &str, indent: &str| {
            text.lines().map(printable).collect::<Vec<_>>().join(&format!("\n{indent}"))
        };
        let mut out = format!("{severity}: {}\n", indented(&self.message, "  "));
        for at in &self.locations {
            out += &format!("{margin}--> {at}\n");
            if at.line > 0 && !at.text.is_empty() {
                let (text, marks) = excerpt(at);
                out += &format!("{margin} |\n{:>digits$} | {text}\n{margin} |{marks}\n", at.line);
            }
        }
        match self.variants.as_slice() {
            [] => {}
            [only] => out += &format!("{margin} = in variant {}\n", printable(only)),
            [first, rest @ ..] => {
                out += &format!("{margin} = in variant {}, and {} more\n", printable(first), rest.len());
            }
        }
        for note in &self.notes {
            out += &format!("{margin} = {}\n", indented(note, &format!("{margin}   ")));
        }
        out
    }
}

/// The part of a line that is worth showing, and the marks to put under it.
fn excerpt(at: &Location) -> (String, String) {
    const MOST: usize = 160;
    let column = at.column.saturating_sub(1) as usize;
    let skipped = column.saturating_sub(MOST / 2);
    let shown = |count: usize| -> String {
        printable(&at.text.chars().skip(skipped).take(count).collect::<String>().replace('\t', "    "))
    };
    let marks = match at.column {
        0 => String::new(),
        _ => {
            let indent = shown(column - skipped).chars().count() + 1;
            " ".repeat(indent) + &"^".repeat((at.width as usize).clamp(1, MOST / 2))
        }
    };
    (shown(MOST), marks)
}

/// `text` with control characters spelt out, so that a name cannot steer the terminal.
pub fn printable(text: &str) -> String {
    let mut out = String::with_capacity(text.len());
    for c in text.chars() {
        match c.is_control() && c != '\t' {
            true => out.extend(c.escape_default()),
            false => out.push(c),
        }
    }
    out
}

/// The candidates that look like a misspelling of `wrong`, nearest first.
pub fn nearest<'a>(wrong: &str, candidates: impl IntoIterator<Item = &'a str>) -> Vec<&'a str> {
    let lower = wrong.to_lowercase();
    let allowed = (wrong.len() / 3).clamp(usize::from(wrong.len() > 2), 6);
    let mut near: Vec<(usize, &str)> = candidates
        .into_iter()
        .filter(|name| *name != wrong && name.len() <= 256 && name.len().abs_diff(wrong.len()) <= allowed)
        .map(|name| (strsim::osa_distance(&lower, &name.to_lowercase()), name))
        .filter(|&(distance, _)| distance <= allowed)
        .collect();
    near.sort_unstable();
    near.dedup();
    near.into_iter().map(|(_, name)| name).collect()
}

/// "1 variant", "2 variants".
pub fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

/// Joins the reports of one cause: those that variants raised at one line, or that are word for word the same.
pub fn merge(diagnostics: impl IntoIterator<Item = Diagnostic>) -> Vec<Diagnostic> {
    let mut merged: Vec<Diagnostic> = Vec::new();
    let mut index_of = HashMap::new();
    for diagnostic in diagnostics {
        let place = diagnostic.locations.first().cloned();
        let same_cause = !diagnostic.variants.is_empty() && place.as_ref().is_some_and(|at| at.column > 0);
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
        if errors.is_empty() { Ok(()) } else { Err(Self(merge(errors))) }
    }

    /// Every error as the terminal shows it, up to a number that a reader can take in.
    pub fn render(&self) -> String {
        const MOST: usize = 20;
        let mut reports: Vec<String> = self.0.iter().take(MOST).map(|error| error.render("error")).collect();
        if self.0.len() > MOST {
            reports.push(format!("and {}\n", counted(self.0.len() - MOST, "more error")));
        }
        reports.join("\n")
    }
}

impl From<Diagnostic> for Failure {
    fn from(error: Diagnostic) -> Self {
        Self(vec![error])
    }
}

pub type Result<T, E = Failure> = std::result::Result<T, E>;

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn one_cause_in_many_variants_is_one_report_that_points_at_the_word() {
        let at = Location::line("scale.glsl", "#version 450\n\tx = upscale(sacle);\n", 2).at_word("sacle");
        let error = Diagnostic::new("undeclared").at(at).suggest("sacle", ["x", "scale"]);
        let merged = merge(["a (T=half)", "b", "c"].map(|variant| error.clone().in_variant(variant)));
        assert_eq!(
            Failure(merged).render(),
            "error: undeclared\n --> scale.glsl:2:14\n  |\n2 |     x = upscale(sacle);\n  |                 ^^^^^\n  \
             = in variant a (T=half), and 2 more\n  = did you mean `scale`?\n"
        );
    }

    #[test]
    fn control_characters_do_not_reach_the_terminal() {
        assert_eq!(Diagnostic::new("a\x1b[2Jb").render("error"), "error: a\\u{1b}[2Jb\n");
    }

    #[test]
    fn a_distant_name_is_not_suggested() {
        assert_eq!(nearest("SETP", ["STEP", "WIDTH", "step_size"]), ["STEP"]);
        assert!(nearest("x", ["y"]).is_empty());
    }
}
