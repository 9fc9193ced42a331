//! Follows includes from expanded shaders, and expands each header that is reached, once.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::unit::{ResolvedText, Text};
use crate::build::source::{Includable, Includes};
use crate::support::diagnostic::Diagnostic;

type Resolution = Result<Includable, Diagnostic>;

/// Every header that some text reaches.
#[derive(Default)]
pub struct Headers {
    /// By the includer's file, and what its directive says.
    resolutions: HashMap<PathBuf, HashMap<String, Resolution>>,
    texts: HashMap<Includable, Result<Arc<Text>, Vec<Diagnostic>>>,
    /// The files whose text becomes part of another's, rather than being imported.
    pub pasted: HashSet<PathBuf>,
}

impl Headers {
    /// Headers can name further headers only once expanded, so this goes in rounds.
    pub fn follow<'a>(
        includes: &Includes,
        shaders: impl Iterator<Item = (&'a Path, &'a Arc<Text>)>,
        expand: impl Fn(&[Includable]) -> Vec<Result<Arc<Text>, Vec<Diagnostic>>>,
    ) -> Self {
        let mut headers = Self::default();
        let mut frontier: Vec<(PathBuf, Arc<Text>)> = shaders
            .map(|(path, text)| (path.to_owned(), text.clone()))
            .collect();
        let mut seen = HashSet::new();
        while !frontier.is_empty() {
            let mut new = Vec::new();
            for (path, text) in frontier.drain(..) {
                let resolutions = headers.resolutions.entry(path.clone()).or_default();
                for wanted in &text.expansion.scan.includes {
                    if !resolutions.contains_key(wanted) {
                        let resolution = includes.resolve(&path, wanted);
                        if !text.expansion.scan.imports.contains(wanted) {
                            headers
                                .pasted
                                .extend(resolution.iter().map(|found| found.file.clone()));
                        }
                        new.extend(
                            resolution
                                .iter()
                                .filter(|&found| seen.insert(found.clone()))
                                .cloned(),
                        );
                        resolutions.insert(wanted.clone(), resolution);
                    }
                }
            }
            for (header, text) in new.iter().zip(expand(&new)) {
                frontier.extend(text.iter().map(|text| (header.file.clone(), text.clone())));
                headers.texts.insert(header.clone(), text);
            }
        }
        headers
    }

    /// The files that another file includes.
    pub fn included_files(&self) -> HashSet<&Path> {
        let resolutions = self.resolutions.iter().flat_map(|(from, resolutions)| {
            resolutions
                .values()
                .flatten()
                .map(move |to| (from, &to.file))
        });
        resolutions
            .filter(|(from, to)| from != to)
            .map(|(_, to)| to.as_path())
            .collect()
    }

    /// The texts of one template's variants, followed by the headers that they reach.
    pub fn with_headers(
        &self,
        template: &Path,
        own: Vec<Arc<Text>>,
    ) -> Result<Vec<ResolvedText>, Vec<Diagnostic>> {
        let mut queue: Vec<(&Path, Arc<Text>)> =
            own.into_iter().map(|text| (template, text)).collect();
        let (mut resolved, mut places) = (Vec::new(), HashMap::new());
        while let Some((path, text)) = queue.get(resolved.len()).cloned() {
            let mut includes = Vec::new();
            for wanted in &text.expansion.scan.includes {
                includes.push(match &self.resolutions[path][wanted] {
                    Ok(header) => {
                        let place = *places.entry(header).or_insert(queue.len());
                        if place == queue.len() {
                            queue.push((&header.file, self.texts[header].clone()?));
                        }
                        Ok(place)
                    }
                    Err(error) => Err(error.clone()),
                });
            }
            resolved.push(ResolvedText { text, includes });
        }
        Ok(resolved)
    }
}
