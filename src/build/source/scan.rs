//! Reads what the pipeline must know from expanded shader text, without a compiler: what it may
//! include, and its stage. It takes every branch, and serves every language.

use serde::{Deserialize, Serialize};

use super::identifiers;
use super::imports::Import;
use crate::support::digest::Digest;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Scan {
    /// What stands between the quotes of each `#include`, whether or not a condition leaves it out.
    pub includes: Vec<String>,
    /// Those of `includes` that only an `import` of Slang names.
    pub imports: Vec<String>,
    /// Whether there is a `#pragma shader_stage`.
    pub names_stage: bool,
    /// The line of the `#version` directive.
    pub version_line: Option<u32>,
    /// Of the text as it is.
    pub exact: Digest,
    /// The line and the expression of each `#if` and its relatives. `#ifdef A` is given as `defined A`.
    pub conditions: Vec<(u32, String)>,
    /// Each macro that is defined, with its value if that is one word, and otherwise with "".
    pub macros: Vec<(String, String)>,
}

impl Scan {
    pub fn of(text: &str) -> Self {
        let mut scan = Self {
            exact: Digest::of(text),
            ..Self::default()
        };
        for (number, line) in (1..).zip(without_comments(text).lines()) {
            let line = line.trim_matches([' ', '\t']);
            scan.directive(line, number);
            for file in Import::on(line).iter().flat_map(Import::files) {
                if !scan.includes.contains(&file) {
                    scan.includes.push(file.clone());
                    scan.imports.push(file);
                }
            }
        }
        scan
    }

    fn directive(&mut self, line: &str, number: u32) {
        let Some(directive) = directive(line) else {
            return;
        };
        if let Some(name) = included_by(line) {
            self.imports.retain(|imported| imported != name);
            if !self.includes.iter().any(|known| known == name) {
                self.includes.push(name.to_owned());
            }
        } else if let Some(rest) = directive.strip_prefix("pragma") {
            self.names_stage |= rest.trim_start().starts_with("shader_stage");
        } else if directive.starts_with("version") {
            self.version_line.get_or_insert(number);
        } else {
            match split_word(directive) {
                ("if" | "elif", expression) => {
                    self.conditions.push((number, expression.trim().to_owned()))
                }
                ("ifdef" | "ifndef", name) => {
                    self.conditions.push((number, format!("defined{name}")))
                }
                ("define", definition) => {
                    let (name, value) = split_word(definition.trim_start());
                    let is_word = identifiers(value).next() == Some(value.trim());
                    self.macros.push((
                        name.to_owned(),
                        if is_word { value.trim() } else { "" }.to_owned(),
                    ));
                }
                _ => {}
            }
        }
    }
}

fn split_word(text: &str) -> (&str, &str) {
    text.split_at(
        text.find(|c: char| !c.is_alphanumeric() && c != '_')
            .unwrap_or(text.len()),
    )
}

/// How many lines of `text` must stay ahead of anything that is added to it: up to the end of its `#version`.
pub fn lines_through_version(text: &str) -> usize {
    let first_line = text.lines().next().unwrap_or_default();
    if first_line.starts_with("#version") && !first_line.contains(['/', '\\']) {
        return 1;
    }
    let code = without_comments(text);
    let is_version = |line: &str| directive(line).is_some_and(|rest| rest.starts_with("version"));
    let Some(first) = code.lines().position(is_version) else {
        return 0;
    };
    // The directive goes on through a comment that starts on its line.
    let (mut count, mut head) = (0, String::new());
    for line in text.split_inclusive('\n') {
        (count, head) = (count + 1, head + line);
        if count > first
            && without_comments(&format!("{head}#")).ends_with("\n#")
            && !line.ends_with("\\\n")
        {
            break;
        }
    }
    count
}

/// What follows the `#`, if `line` is a directive.
pub fn directive(line: &str) -> Option<&str> {
    Some(line.trim_start().strip_prefix('#')?.trim_start())
}

/// What stands between the quotes, if `line` is an `#include`. It must hold no comment.
fn included_by(line: &str) -> Option<&str> {
    let rest = directive(line)?.strip_prefix("include")?.trim_start();
    let quoted = rest.strip_prefix('"').and_then(|rest| rest.split_once('"'));
    Some(
        quoted
            .or_else(|| rest.strip_prefix('<')?.split_once('>'))?
            .0,
    )
}

/// For each line of `text`, what it includes, if anything.
pub fn include_lines(text: &str) -> Vec<Option<String>> {
    without_comments(text)
        .lines()
        .map(|line| included_by(line).map(str::to_owned))
        .collect()
}

/// `text` with each comment made one space, line for line.
pub fn without_comments(text: &str) -> String {
    let mut code = String::with_capacity(text.len());
    let mut rest = text;
    let mut line_start = 0;
    while let Some(at) = rest
        .bytes()
        .position(|byte| matches!(byte, b'/' | b'"' | b'\n'))
    {
        code.push_str(&rest[..at]);
        rest = &rest[at..];
        if rest.starts_with('\n') || (rest.starts_with('/') && !rest[1..].starts_with(['/', '*'])) {
            code.push_str(&rest[..1]);
            line_start = if rest.starts_with('\n') {
                code.len()
            } else {
                line_start
            };
            rest = &rest[1..];
            continue;
        }
        let line_end = || rest.find('\n').unwrap_or(rest.len());
        let current = &code[line_start..];
        let in_angle_include = current.trim_start().starts_with('#')
            && current.contains("include")
            && current.contains('<')
            && !current.contains('>');
        let length = if rest.starts_with("//") && !in_angle_include {
            code.push(' ');
            line_end()
        } else if rest.starts_with("/*") && !in_angle_include {
            let end = rest[2..].find("*/").map(|end| end + 4);
            let comment = &rest[..end.unwrap_or(rest.len())];
            code.push(' ');
            code.extend(comment.matches('\n'));
            comment.len()
        } else {
            let length = quoted_length(rest);
            code.push_str(&rest[..length.unwrap_or(1)]);
            length.unwrap_or(1)
        };
        rest = &rest[length..];
    }
    code.push_str(rest);
    code
}

/// The length of the string or lone slash that `line` starts with; `None` for anything doubtful.
fn quoted_length(line: &str) -> Option<usize> {
    if !line.starts_with('"') {
        return line.starts_with('/').then_some(1);
    }
    let end = line[1..].find(['"', '\n'])? + 1;
    (line[end..].starts_with('"') && !line[..end].ends_with('\\')).then_some(end + 1)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn includes_in_comments_do_not_count() {
        let scan = Scan::of(
            "#include \"a.h\" // x\n/*\n#include \"b.h\"\n*/\n  # include <c/d.h>\n// #include \"e.h\"\n",
        );
        assert_eq!(scan.includes, ["a.h", "c/d.h"]);
    }
}
