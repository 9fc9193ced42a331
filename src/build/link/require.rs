//! Holds a build against a list of the variants that it must have.

use std::path::{Path, PathBuf};

use super::build::Build;
use crate::support::diagnostic::{Diagnostic, Failure, Location, Result, nearest};
use crate::support::source_file::SourceFile;

impl Build {
    /// Fails unless every name in the files (one a line; `#` starts a comment) is a variant. Gives the warnings.
    pub fn require(&self, files: &[PathBuf]) -> Result<Vec<Diagnostic>> {
        let mut warnings = Vec::new();
        for file in files {
            if self.require_names_in(file)? == 0 {
                warnings.push(
                    Diagnostic::new("this list of required variants names none")
                        .at(Location::of(file)),
                );
            }
        }
        Ok(warnings)
    }

    /// Gives how many there are.
    fn require_names_in(&self, file: &Path) -> Result<usize> {
        let mut count = 0;
        let (file, manifest) = (SourceFile::read(file)?, &self.manifest);
        let mut errors = Vec::new();
        for (number, line) in (1..).zip(file.text.lines()) {
            let comment = line
                .match_indices('#')
                .find(|(at, _)| line[..*at].ends_with(char::is_whitespace));
            let name = line[..comment.map_or(line.len(), |(at, _)| at)].trim();
            if name.is_empty() || name.starts_with('#') {
                continue;
            }
            count += 1;
            if manifest.find(name).is_some() {
                continue;
            }
            let error = Diagnostic::new(format!("the required variant `{name}` is not built"))
                .at(file.line(number).at_word(name));
            let names = manifest
                .variants
                .iter()
                .map(|variant| variant.name.as_str());
            let mut near = nearest(name, names.clone());
            if near.is_empty() {
                // A missing type or storage is far by spelling, but its siblings share its start.
                let shared = |other: &&str| {
                    name.bytes()
                        .zip(other.bytes())
                        .take_while(|(a, b)| a == b)
                        .count()
                };
                near = names.filter(|other| shared(other) >= 3).collect();
                near.sort_by_key(|other| std::cmp::Reverse(shared(other)));
            }
            errors.push(
                match manifest
                    .left_out
                    .iter()
                    .find(|left_out| left_out.name == name)
                {
                    Some(left_out) => error.note(format!(
                        "it was left out because it needs {}",
                        left_out.reasons.join(", ")
                    )),
                    None if near.is_empty() => error,
                    None => error.note(format!(
                        "the nearest names: {}",
                        near[..near.len().min(3)].join(", ")
                    )),
                },
            );
        }
        Failure::check(errors).map(|()| count)
    }
}
