//! Follows includes from expanded shaders, and expands each header that is reached, once.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::unit::{Linked, Text};
use crate::diagnostic::Diagnostic;
use crate::source::{Includable, Includes};

type Link = Result<Includable, Diagnostic>;

/// Every header that some text reaches.
#[derive(Default)]
pub struct Headers {
    /// By the includer's file, and what its directive says.
    links: HashMap<PathBuf, HashMap<String, Link>>,
    texts: HashMap<Includable, Result<Arc<Text>, Vec<Diagnostic>>>,
}

impl Headers {
    /// Headers can name further headers only once expanded, so this goes in rounds.
    pub fn follow<'a>(
        includes: &Includes,
        shaders: impl Iterator<Item = (&'a Path, &'a Arc<Text>)>,
        expand: impl Fn(&[Includable]) -> Vec<Result<Arc<Text>, Vec<Diagnostic>>>,
    ) -> Self {
        let mut headers = Self::default();
        let mut frontier: Vec<(PathBuf, Arc<Text>)> =
            shaders.map(|(path, text)| (path.to_owned(), text.clone())).collect();
        let mut seen = HashSet::new();
        while !frontier.is_empty() {
            let mut new = Vec::new();
            for (path, text) in frontier.drain(..) {
                let links = headers.links.entry(path.clone()).or_default();
                for wanted in &text.expansion.scan.includes {
                    if !links.contains_key(wanted) {
                        let link = includes.resolve(&path, wanted);
                        new.extend(link.iter().filter(|&found| seen.insert(found.clone())).cloned());
                        links.insert(wanted.clone(), link);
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
        let links = self
            .links
            .iter()
            .flat_map(|(from, links)| links.values().flatten().map(move |to| (from, &to.file)));
        links.filter(|(from, to)| from != to).map(|(_, to)| to.as_path()).collect()
    }

    /// The texts of one template's variants, followed by the headers that they reach.
    pub fn link(&self, template: &Path, own: Vec<Arc<Text>>) -> Result<Vec<Linked>, Vec<Diagnostic>> {
        let mut queue: Vec<(&Path, Arc<Text>)> = own.into_iter().map(|text| (template, text)).collect();
        let (mut linked, mut places) = (Vec::new(), HashMap::new());
        while let Some((path, text)) = queue.get(linked.len()).cloned() {
            let mut includes = Vec::new();
            for wanted in &text.expansion.scan.includes {
                includes.push(match &self.links[path][wanted] {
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
            linked.push(Linked { text, includes });
        }
        Ok(linked)
    }
}
