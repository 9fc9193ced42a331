//! Turns a template and a variant's parameters into shader text with a line map.

mod environment;
mod metadata;
mod percent;
mod prelude;
mod python;
mod reader;
mod tera_template;

use std::borrow::Cow;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

pub use self::environment::Environment;
pub use self::metadata::metadata;
pub use self::tera_template::tera_error;
use crate::diagnostic::Diagnostic;
use crate::limits;
use crate::matrix::{Parameters, Value};
use crate::source::{Scan, SourceFile};

/// One expansion, as a worker is asked for it.
#[derive(Serialize, Deserialize)]
pub struct Job<'a> {
    pub template: Arc<SourceFile>,
    pub preludes: Cow<'a, [Arc<SourceFile>]>,
    /// Everything that the template can name.
    pub parameters: Parameters,
    /// The parameters that become macros.
    pub macros: Parameters,
    pub replace_u16vecn: bool,
    pub subgroup_size: Option<u32>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Expansion {
    pub text: String,
    /// For each line of `text`, the template line that made it; 0 for a line that spvkiln added.
    pub lines: Vec<u32>,
    pub scan: Scan,
    /// What the template passed to `print`.
    pub printed: Vec<String>,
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
        self.text.insert_str(offset, &format!("{line}\n"));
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

type Key = (Arc<SourceFile>, Vec<Arc<SourceFile>>, bool);

enum Engine {
    Python(python::Program),
    Tera(Box<tera_template::Program>),
}

impl Expander {
    pub fn expand(&mut self, job: &Job) -> Result<Expansion, Diagnostic> {
        let mut expansion = match self.engine(job)? {
            Engine::Python(program) => program.run(&job.parameters)?,
            Engine::Tera(program) => program.run(&job.parameters)?,
        };
        if !job.macros.is_empty() {
            let version_line = Scan::of(&expansion.text).version_line.unwrap_or(0) as usize;
            for (name, value) in job.macros.iter().rev() {
                let definition = macro_definition(name, value)
                    .map_err(|cause| Diagnostic::new(cause).at(job.template.line(0)))?;
                definition.into_iter().for_each(|line| expansion.insert_line(version_line, &line));
            }
        }
        if let Some(size) = job.subgroup_size {
            expansion.insert_line(0, &format!("// REQUIRED_SUBGROUP_SIZE = {size}"));
        }
        expansion.scan = Scan::of(&expansion.text);
        Ok(expansion)
    }

    fn engine(&mut self, job: &Job) -> Result<&mut Engine, Diagnostic> {
        const KEPT: usize = 4;
        let key = (job.template.clone(), job.preludes.to_vec(), job.replace_u16vecn);
        let index = match self.parsed.iter().position(|(known, _)| *known == key) {
            Some(index) => index,
            None => {
                let text = if job.replace_u16vecn {
                    without_u16(&job.template.text).into()
                } else {
                    Cow::from(&job.template.text)
                };
                let engine = match job.template.name.ends_with(".tera") {
                    true => Engine::Tera(Box::new(tera_template::Program::parse(&job.template, &text)?)),
                    false => Engine::Python(python::Program::parse(&job.template, &text, &job.preludes)?),
                };
                self.parsed.truncate(KEPT - 1);
                self.parsed.insert(0, (key, engine));
                0
            }
        };
        Ok(&mut self.parsed[index].1)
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

fn macro_definition(name: &str, value: &Value) -> Result<Option<String>, String> {
    let text = match value {
        Value::None => return Ok(None),
        // To `#if`, both `True` and `true` are undefined names, and so 0.
        Value::Bool(value) => u8::from(*value).to_string(),
        other => other.to_string(),
    };
    if crate::source::identifiers(name).next() != Some(name) {
        return Err(format!("the parameter `{name}` cannot be a macro's name"));
    }
    Ok(Some(format!("#define {name} {}", text.replace('\n', " ").trim_end())))
}
