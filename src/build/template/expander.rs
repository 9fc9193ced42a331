//! Runs a template in its own language, and adds spvkiln's lines to the result.

use std::sync::Arc;

use super::error::{ExpandError, ExpandFault};
use super::expansion::Expansion;
use super::job::ExpansionJob;
use super::{python, tera_template};
use crate::build::source::{Scan, lines_through_version, without_comments};
use crate::support::diagnostic::Diagnostic;
use crate::support::source_file::SourceFile;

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
        let mut expansion = self
            .run(job)
            .or_else(|error| without_template(job, error))?;
        if let Some(version) = &job.preamble.version
            && lines_through_version(&expansion.text) == 0
        {
            expansion.insert_line(0, &format!("#version {version}"));
            expansion.has_added_version = true;
        }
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
                .flat_map(crate::build::source::identifiers)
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

    fn run(&mut self, job: &ExpansionJob) -> Result<Expansion, ExpandError> {
        match self.engine(job)? {
            Engine::Python(program) => program.run(job),
            Engine::Tera(program) => Ok(program.run(&job.parameters)?),
        }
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

/// A plain shader may have a `$` in a comment, as in `$Id$`. It is taken as it stands if it fails as a template.
fn without_template(job: &ExpansionJob, mut error: ExpandError) -> Result<Expansion, ExpandError> {
    if job.is_expression || !matches!(error.kind, ExpandFault::Syntax | ExpandFault::UnknownName) {
        return Err(error);
    }
    let text = job.text();
    if job.may_be_plain && text.contains('$') && !without_comments(&text).contains('$') {
        let mut expansion = Expansion::default();
        for (number, line) in (1..).zip(text.split_inclusive('\n')) {
            expansion
                .push(line, number)
                .map_err(|cause| Diagnostic::new(cause).at(job.template.line(number)))?;
        }
        return Ok(expansion);
    }
    let place = error
        .report
        .locations
        .first()
        .filter(|place| place.path == job.template.path && place.line > 0);
    let code = without_comments(&text);
    let line = place.and_then(|place| code.lines().nth(place.line as usize - 1).zip(Some(place)));
    if line.is_some_and(|(code, place)| place.text.contains('$') && !code.contains('$')) {
        error
            .report
            .notes
            .push("a comment is part of the template too; `${\"$\"}` writes a dollar sign".into());
    }
    Err(error)
}
