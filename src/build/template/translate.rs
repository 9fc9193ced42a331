//! Writes the Python of a template, and remembers which line of the template made each line of it.
//!
//! The template's text stays out of the Python, which only says which text to write next, and what its holes hold.

use super::reader::{Content, Line};

/// The template's number among the scripts. The user's preludes count from 1.
pub const TEMPLATE: usize = 0;
pub const WRITE: &str = "_kiln_write";
/// `str`, under a name that a template will not reuse.
pub const TO_TEXT: &str = "_kiln_str";

/// A place in the template. A whole line has no column.
#[derive(Clone, Copy)]
pub struct Origin {
    pub line: u32,
    pub column: u32,
    pub width: u32,
}

#[derive(Default)]
pub struct Translation {
    pub code: String,
    origins: Vec<Origin>,
}

impl Translation {
    pub fn of(lines: &[Line]) -> Self {
        let mut translation = Self::default();
        for (index, line) in lines.iter().enumerate() {
            let at = |column, width| Origin {
                line: line.number,
                column,
                width,
            };
            let indent = &line.indent;
            match &line.content {
                Content::Statement(code) => {
                    translation.push(&format!("{indent}{code}\n"), at(0, 0))
                }
                _ if index > 0 && joins(&lines[index - 1], line) => {}
                Content::Text { holes, .. } => {
                    translation.push(&format!("{indent}{WRITE}({index},"), at(0, 0));
                    for hole in holes {
                        let width = hole.expression.chars().count() as u32 + 3;
                        translation.push(
                            &format!("{TO_TEXT}(({}\n)),", hole.expression),
                            at(hole.column, width),
                        );
                    }
                    translation.push(")", at(0, 0));
                }
            }
        }
        translation
    }

    fn push(&mut self, code: &str, origin: Origin) {
        for line in code.lines() {
            self.code.extend([line, "\n"]);
            self.origins.push(origin);
        }
    }

    /// What made line `line` of the code. A block that never comes is noticed past the last line.
    pub fn origin(&self, line: usize) -> Option<Origin> {
        self.origins
            .get(line.min(self.origins.len()).checked_sub(1)?)
            .copied()
    }
}

pub fn is_plain(line: &Line) -> bool {
    matches!(&line.content, Content::Text { holes, .. } if holes.is_empty())
}

/// Whether `next` is written whenever `line` is, so that it needs no Python of its own.
pub fn joins(line: &Line, next: &Line) -> bool {
    matches!(line.content, Content::Text { .. }) && is_plain(next) && line.indent == next.indent
}
