//! Turns a template and a variant's parameters into shader text with a line map.

mod environment;
mod explain;
mod metadata;
mod names;
mod preamble;
mod python;
mod reader;
mod tera_template;
mod translate;

use std::borrow::Cow;
use std::collections::BTreeSet;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

pub use self::environment::{DEFAULTS as ENVIRONMENT_DEFAULTS, Environment};
pub use self::explain::explain;
pub use self::metadata::metadata;
pub use self::names::python_names;
pub use self::preamble::Preamble;
pub use self::tera_template::tera_error;
use crate::diagnostic::Diagnostic;
use crate::limits;
use crate::matrix::Parameters;
use crate::source::{Scan, SourceFile, lines_through_version};

/// One expansion, as a worker is asked for it.
#[derive(Clone, Serialize, Deserialize)]
pub struct Job<'a> {
    pub template: Arc<SourceFile>,
    pub preludes: Cow<'a, [Arc<SourceFile>]>,
    /// Everything that the template can name.
    pub parameters: Parameters,
    /// The parameters that become macros.
    pub macros: Parameters,
    pub preamble: Preamble,
    pub replace_u16vecn: bool,
    pub subgroup_size: Option<u32>,
    /// Whether `template` is one Python expression, which expands to `True` or `False`.
    pub is_condition: bool,
}

impl Job<'_> {
    fn text(&self) -> Cow<'_, str> {
        if self.replace_u16vecn {
            without_u16(&self.template.text).into()
        } else {
            Cow::from(&self.template.text)
        }
    }

    fn lines(&self) -> Result<Vec<reader::Line>, Diagnostic> {
        if self.is_condition {
            return Ok(vec![reader::condition(&self.template.text)]);
        }
        reader::read(&self.template, &self.text())
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Expansion {
    pub text: String,
    /// For each line of `text`, the template line that made it; 0 for a line that spvkiln added.
    pub lines: Vec<u32>,
    pub scan: Scan,
    /// What the template passed to `print`.
    pub printed: Vec<String>,
    /// Each name for which `device_has` said no, with the template line that asked.
    pub device_lacks: BTreeSet<(u32, String)>,
}

impl Expansion {
    /// Appends text that template line `line` made.
    fn push(&mut self, text: &str, line: u32) -> Result<(), String> {
        if self.text.len() + text.len() > limits::EXPANDED_BYTES {
            return Err(format!(
                "the expanded text is over the limit of {} MiB",
                limits::EXPANDED_BYTES >> 20
            ));
        }
        for piece in text.split_inclusive('\n') {
            if self.text.is_empty() || self.text.ends_with('\n') {
                self.lines.push(line);
            }
            self.text.push_str(piece);
        }
        Ok(())
    }

    /// Adds a line of spvkiln's own after the first `lines` lines.
    fn insert_line(&mut self, lines: usize, line: &str) {
        let offset = self.text.split_inclusive('\n').take(lines).map(str::len).sum();
        let ends_line = offset == 0 || self.text[..offset].ends_with('\n');
        self.text.insert_str(offset, &format!("{}{line}\n", if ends_line { "" } else { "\n" }));
        self.lines.insert(lines, 0);
    }

    /// The template line that made line `line` of the text, or 0.
    pub fn template_line(&self, line: u32) -> u32 {
        let index = (line as usize).min(self.lines.len()).checked_sub(1);
        index.map_or(0, |index| self.lines[index])
    }
}

/// Expands templates, and keeps the last few parsed: the variants of one template come one after another.
#[derive(Default)]
pub struct Expander {
    parsed: Vec<(Key, Engine)>,
}

type Key = (Arc<SourceFile>, Vec<Arc<SourceFile>>, bool, bool);

enum Engine {
    Python(python::Program),
    Tera(Box<tera_template::Program>),
}

impl Expander {
    pub fn expand(&mut self, job: &Job) -> Result<Expansion, Diagnostic> {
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
            added.iter().rev().for_each(|line| expansion.insert_line(version_line, line));
        }
        if let Some(size) = job.subgroup_size {
            // An ES shader may have nothing before `#version`, not even a comment.
            let through_version = lines_through_version(&expansion.text);
            let head = expansion.text.lines().take(through_version);
            let is_es = head.flat_map(crate::source::identifiers).take(2).eq(["version", "es"]);
            expansion.insert_line(
                if is_es { through_version } else { 0 },
                &format!("// REQUIRED_SUBGROUP_SIZE = {size}"),
            );
        }
        expansion.scan = Scan::of(&expansion.text);
        Ok(expansion)
    }

    fn engine(&mut self, job: &Job) -> Result<&Engine, Diagnostic> {
        const KEPT: usize = 4;
        let key = (job.template.clone(), job.preludes.to_vec(), job.replace_u16vecn, job.is_condition);
        let index = match self.parsed.iter().position(|(known, _)| *known == key) {
            Some(index) => index,
            None => {
                let engine = match job.template.name.ends_with(".tera") {
                    true => {
                        Engine::Tera(Box::new(tera_template::Program::parse(&job.template, &job.text())?))
                    }
                    false => Engine::Python(python::Program::parse(job)?),
                };
                self.parsed.truncate(KEPT - 1);
                self.parsed.insert(0, (key, engine));
                0
            }
        };
        Ok(&self.parsed[index].1)
    }
}

/// `--replace-u16vecn`: for drivers without 16-bit integers. A file opts out by holding `codegen-nosub`.
fn without_u16(text: &str) -> String {
    if text.contains("codegen-nosub") {
        return text.to_owned();
    }
    let extension = "#extension GL_EXT_shader_explicit_arithmetic_types_int16 : require";
    text.replace(extension, "").replace("u16vec", "ivec").replace("uint16_t", "int")
}
