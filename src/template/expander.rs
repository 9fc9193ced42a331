//! Runs a template in its own language, and adds spvkiln's lines to the result.

use std::sync::Arc;

use super::error::ExpandError;
use super::expansion::Expansion;
use super::job::ExpansionJob;
use super::{python, tera_template};
use crate::diagnostic::Diagnostic;
use crate::source::{Scan, SourceFile, lines_through_version};

/// Expands templates, and keeps the last few parsed: the variants of one template come one after another.
#[derive(Default)]
pub struct Expander {
    parsed: Vec<(Key, Engine)>,
}

type Key = (Arc<SourceFile>, Vec<Arc<SourceFile>>, bool, bool);

enum Engine {
    Python(python::PythonTemplate),
    Tera(Box<tera_template::TeraTemplate>),
}

impl Expander {
    pub fn expand(&mut self, job: &ExpansionJob) -> Result<Expansion, ExpandError> {
        let mut expansion = match self.engine(job)? {
            Engine::Python(program) => program.run(job)?,
            Engine::Tera(program) => program.run(&job.parameters)?,
        };
        let added = job
            .preamble
            .lines(&job.macros)
            .map_err(|cause| Diagnostic::new(cause).at(job.template.line(0)))?;
        if !added.is_empty() {
            let version_line = lines_through_version(&expansion.text);
            added
                .iter()
                .rev()
                .for_each(|line| expansion.insert_line(version_line, line));
        }
        if let Some(size) = job.subgroup_size {
            // An ES shader may have nothing before `#version`, not even a comment.
            let through_version = lines_through_version(&expansion.text);
            let head = expansion.text.lines().take(through_version);
            let is_es = head
                .flat_map(crate::source::identifiers)
                .take(2)
                .eq(["version", "es"]);
            expansion.insert_line(
                if is_es { through_version } else { 0 },
                &format!("// REQUIRED_SUBGROUP_SIZE = {size}"),
            );
        }
        expansion.scan = Scan::of(&expansion.text);
        Ok(expansion)
    }

    fn engine(&mut self, job: &ExpansionJob) -> Result<&Engine, ExpandError> {
        // Each of an entry's expressions is a template too.
        const KEPT: usize = 32;
        let key = (
            job.template.clone(),
            job.preludes.to_vec(),
            job.replace_u16vecn,
            job.is_expression,
        );
        let index = match self.parsed.iter().position(|(known, _)| *known == key) {
            Some(index) => index,
            None => {
                let engine = if job.template.name.ends_with(".tera") {
                    Engine::Tera(Box::new(tera_template::TeraTemplate::parse(
                        &job.template,
                        &job.text(),
                    )?))
                } else {
                    Engine::Python(python::PythonTemplate::parse(job)?)
                };
                self.parsed.truncate(KEPT - 1);
                self.parsed.insert(0, (key, engine));
                0
            }
        };
        Ok(&self.parsed[index].1)
    }
}
