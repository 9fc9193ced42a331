//! The patterns of `--filter`.

use wildmatch::WildMatch;

use super::diagnostic::{Diagnostic, Failure, Result};

pub struct Globs<'a>(Vec<(&'a str, WildMatch)>);

impl<'a> Globs<'a> {
    pub fn new(patterns: &'a [String]) -> Self {
        Self(
            patterns
                .iter()
                .map(|pattern| (pattern.as_str(), WildMatch::new(pattern)))
                .collect(),
        )
    }

    /// With no pattern, every name matches.
    pub fn matches(&self, name: &str) -> bool {
        self.0.is_empty() || self.0.iter().any(|(_, glob)| glob.matches(name))
    }

    /// Fails unless each pattern matches one of `names`.
    pub fn check(&self, names: &[&str]) -> Result<()> {
        let idle = self
            .0
            .iter()
            .filter(|(_, glob)| !names.iter().any(|name| glob.matches(name)));
        let error = |(pattern, _): &(&str, _)| {
            Diagnostic::new(format!("--filter {pattern} matches no variant"))
                .suggest(pattern, names.iter().copied())
        };
        Failure::check(idle.map(error).collect())
    }
}
