//! Runs `NAME.glsl.tera` templates.

use std::sync::Arc;

use tera::{Context, ErrorKind, Tera};

use super::Expansion;
use crate::build::variants::Parameters;
use crate::support::diagnostic::Diagnostic;
use crate::support::source_file::SourceFile;

/// Stands on both sides of a line number in the marked copy. Decoded text never holds it.
const MARK: char = '\0';

pub struct TeraTemplate {
    file: Arc<SourceFile>,
    tera: Tera,
}

impl TeraTemplate {
    /// Tera keeps no line map. So a second copy of the template carries each line's number in its text.
    pub fn parse(file: &Arc<SourceFile>, text: &str) -> Result<Self, Diagnostic> {
        let mut tera = Tera::new();
        tera.add_raw_template("plain", text)
            .map_err(|error| tera_error(&error, file))?;
        // Without the copy there is no line map, and nothing worse.
        let _ = tera.add_raw_template("marked", &mark_lines(text));
        Ok(Self {
            file: file.clone(),
            tera,
        })
    }

    pub fn run(&self, parameters: &Parameters) -> Result<Expansion, Diagnostic> {
        let mut context = Context::new();
        parameters
            .iter()
            .for_each(|(name, value)| context.insert(name.clone(), &value.to_json()));
        let text = self
            .tera
            .render("plain", &context)
            .map_err(|error| tera_error(&error, &self.file))?;
        let mut expansion = Expansion::default();
        expansion
            .push(&text, 0)
            .map_err(|cause| Diagnostic::new(cause).at(self.file.line(0)))?;
        // A filter over a block may treat the marks as text; then the copy is of no use.
        let marked = self.tera.render("marked", &context).ok();
        if let Some(marked) =
            marked.filter(|marked| marked.split(MARK).step_by(2).collect::<String>() == text)
        {
            let mut current = 0;
            for (slot, line) in expansion.lines.iter_mut().zip(marked.split_inclusive('\n')) {
                let mut numbers = line
                    .split(MARK)
                    .skip(1)
                    .step_by(2)
                    .filter_map(|number| number.parse().ok());
                *slot = numbers.next().unwrap_or(current);
                current = numbers.last().unwrap_or(*slot);
            }
        }
        Ok(expansion)
    }
}

/// Marks each line at its first character of output. White space control stops there anyway.
fn mark_lines(text: &str) -> String {
    let (mut out, mut closer) = (String::new(), None);
    for (number, line) in (1..).zip(text.split_inclusive('\n')) {
        let mut marked = false;
        let mut from = 0;
        for (at, c) in line.char_indices() {
            let rest = &line[at..];
            if at < from {
            } else if let Some(end) = closer {
                if rest.starts_with(end) {
                    (closer, from) = (None, at + 2);
                }
            } else {
                let tags = [("{{", "}}"), ("{%", "%}"), ("{#", "#}")];
                closer = tags
                    .iter()
                    .find(|(open, _)| rest.starts_with(open))
                    .map(|(_, close)| *close);
                let writes = closer.is_none() || (closer == Some("}}") && !rest.starts_with("{{-"));
                if writes && !marked && !c.is_whitespace() {
                    out += &format!("{MARK}{number}{MARK}");
                    marked = true;
                }
            }
            out.push(c);
        }
    }
    out
}

/// A Tera error, pointing into `file`.
pub fn tera_error(error: &tera::Error, file: &SourceFile) -> Diagnostic {
    match error.kind() {
        ErrorKind::SyntaxError(report) | ErrorKind::RenderingError(report) => {
            let span = report.span();
            let width = if span.end_line == span.start_line {
                span.end_col.saturating_sub(span.start_col)
            } else {
                1
            };
            Diagnostic::new(report.message()).at(file
                .line(span.start_line as u32)
                .at(span.start_col as u32 + 1, width as u32))
        }
        _ => Diagnostic::new(error.to_string()).at(file.line(0)),
    }
}
