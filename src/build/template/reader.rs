//! Splits a template into Python statements and text, and works out its blocks from indentation.

use crate::support::diagnostic::Diagnostic;
use crate::support::source_file::SourceFile;

/// One line of a template, with the indentation that its Python needs.
#[derive(Debug, PartialEq)]
pub struct Line {
    pub number: u32,
    pub indent: String,
    pub content: Content,
}

#[derive(Debug, PartialEq)]
pub enum Content {
    Statement(String),
    /// Text with holes; there is one more literal than there are holes.
    Text {
        literals: Vec<String>,
        holes: Vec<Hole>,
    },
}

/// A `${...}`.
#[derive(Debug, PartialEq)]
pub struct Hole {
    pub expression: String,
    pub column: u32,
}

pub fn read(file: &SourceFile, text: &str) -> Result<Vec<Line>, Diagnostic> {
    let mut lines = Vec::new();
    // For each open block: the indentation of its lines, and the part of that which is Python's.
    let mut blocks = vec![("", String::new())];
    // The indentation of a statement whose block starts on the next line.
    let mut opener: Option<&str> = None;
    // Blank lines belong to the block of the line that follows them.
    let mut blanks: Vec<(u32, &str)> = Vec::new();
    let mut indent = String::new();
    for (number, line) in (1..)
        .zip(text.lines())
        .filter(|(_, line)| !is_lint_comment(line))
    {
        let body = line.trim_start();
        if body.is_empty() {
            blanks.push((number, line));
            continue;
        }
        let leading = &line[..line.len() - body.len()];
        if let Some(outer) = opener.take() {
            let extra = leading.strip_prefix(outer).ok_or_else(|| {
                let error = Diagnostic::new(
                    "this line must be indented further than the `$` line above it",
                );
                error
                    .at(file.line(number))
                    .note("with the same mix of tabs and spaces at its start")
            })?;
            blocks.push((leading, format!("{indent}{extra}")));
        }
        while blocks
            .last()
            .is_some_and(|(block, _)| !leading.starts_with(block))
        {
            let closed = blocks.pop().map_or("", |(block, _)| block);
            if !closed.starts_with(leading) && (closed.contains('\t') || leading.contains('\t')) {
                let error = Diagnostic::new(
                    "tabs and spaces are mixed, so it is unclear whether this line is in the block above",
                );
                return Err(error.at(file.line(number)));
            }
        }
        let before = std::mem::replace(
            &mut indent,
            blocks
                .last()
                .map(|(_, python)| python.clone())
                .unwrap_or_default(),
        );
        let content = match body.strip_prefix('$').filter(|rest| !rest.starts_with('{')) {
            Some(statement) => {
                let (code, opens) = statement_code(statement.trim_end());
                opener = opens.then_some(leading);
                Content::Statement(code)
            }
            None => text_line(line, indent.len()).map_err(|(column, cause)| {
                Diagnostic::new(cause).at(file.line(number).at(column, 2))
            })?,
        };
        // Nothing may stand between a block and its `else`.
        let continues = matches!(&content, Content::Statement(code)
            if matches!(crate::build::source::identifiers(code).next(), Some("else" | "elif" | "except" | "finally")));
        lines.extend(
            blanks
                .drain(..)
                .map(|blank| blank_line(blank, if continues { &before } else { &indent })),
        );
        lines.push(Line {
            number,
            indent: indent.clone(),
            content,
        });
    }
    lines.extend(blanks.drain(..).map(|blank| blank_line(blank, &indent)));
    Ok(lines)
}

/// The function that takes the value of an expression.
pub const KEEP: &str = "_kiln_keep";

/// A template that hands the value of `expression` to [`KEEP`]. It may have several lines, and comments.
pub fn expression(expression: &str) -> Line {
    let holes = vec![Hole {
        expression: format!("{KEEP}((\n{expression}\n))"),
        column: 0,
    }];
    Line {
        number: 1,
        indent: String::new(),
        content: Content::Text {
            literals: vec![String::new(); 2],
            holes,
        },
    }
}

fn blank_line((number, line): (u32, &str), indent: &str) -> Line {
    let literals = vec![line.strip_prefix(indent).unwrap_or_default().to_owned()];
    Line {
        number,
        indent: indent.to_owned(),
        content: Content::Text {
            literals,
            holes: Vec::new(),
        },
    }
}

/// A line that is nothing but a comment for a linter, such as `// NOLINTNEXTLINE` or `// LINT.IfChange`.
fn is_lint_comment(line: &str) -> bool {
    let line = line.trim();
    let block = || {
        line.strip_prefix("/*")?
            .strip_suffix("*/")
            .filter(|inner| !inner.contains("*/"))
    };
    let is_marker = |word: &str| word == "LINT" || word.starts_with("NOLINT");
    line.contains("LINT")
        && line
            .strip_prefix("//")
            .or_else(block)
            .is_some_and(|comment| crate::build::source::identifiers(comment).any(is_marker))
}

/// The characters of Python `code` that are outside strings, with their offsets.
fn outside_strings(code: &str) -> impl Iterator<Item = (usize, char)> {
    let mut chars = code.char_indices();
    std::iter::from_fn(move || {
        let (start, c) = chars.next()?;
        if c == '"' || c == '\'' {
            let triple = code[start..].chars().take(3).eq([c; 3]);
            let quote = &code[start..start + if triple { 3 } else { 1 }];
            chars.by_ref().take(quote.len() - 1).for_each(drop);
            while let Some((at, inner)) = chars.next() {
                if inner == '\\' {
                    chars.next();
                } else if code[at..].starts_with(quote) {
                    chars.by_ref().take(quote.len() - 1).for_each(drop);
                    break;
                }
            }
        }
        Some((start, c))
    })
}

/// The Python of a `$` line, without its comment and further `$` signs, and whether it opens a block.
fn statement_code(statement: &str) -> (String, bool) {
    let (mut code, mut from, mut end) = (String::new(), 0, statement.len());
    for (at, c) in outside_strings(statement) {
        if c == '#' {
            end = at;
            break;
        } else if c == '$' {
            code.push_str(&statement[from..at]);
            from = at + 1;
        }
    }
    code.push_str(statement[from..end].trim_end());
    let opens = code.ends_with(':');
    (code, opens)
}

/// An error has a column and a cause.
fn text_line(line: &str, skipped: usize) -> Result<Content, (u32, &'static str)> {
    // Space after a backslash would stop it from continuing a macro, and no editor shows it.
    let line = if line.trim_end().ends_with('\\') {
        line.trim_end()
    } else {
        line
    };
    let (mut literals, mut holes) = (Vec::new(), Vec::new());
    let mut rest = line.get(skipped..).unwrap_or(line.trim_start());
    let mut column = (line.len() - rest.len()) as u32 + 1;
    while let Some((literal, tail)) = rest.split_once("${") {
        column += literal.chars().count() as u32;
        let mut depth = 0;
        let closes = |&(_, c): &(usize, char)| {
            depth += i32::from(c == '{') - i32::from(c == '}');
            depth < 0
        };
        let (end, _) = outside_strings(tail)
            .find(closes)
            .ok_or((column, "this `${` is not closed on its line"))?;
        if tail[..end].trim().is_empty() {
            return Err((column, "this `${}` is empty"));
        }
        literals.push(literal.replace("\\\\", "\\"));
        holes.push(Hole {
            expression: tail[..end].to_owned(),
            column,
        });
        column += tail[..end].chars().count() as u32 + 3;
        rest = &tail[end + 1..];
    }
    literals.push(rest.replace("\\\\", "\\"));
    Ok(Content::Text { literals, holes })
}
