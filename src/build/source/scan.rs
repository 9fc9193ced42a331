//! Reads what the pipeline must know from expanded shader text, without a compiler: its includes,
//! its stage, and a digest that comments do not reach.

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
    /// Of the text without comments and blank lines. Equal to `exact` where dropping them is not sure to be safe.
    pub code: Digest,
    /// Whether line numbers can become part of the code, here or in a file that uses this one's macros.
    pub reads_line_numbers: bool,
    /// The line and the expression of each `#if` and its relatives. `#ifdef A` is given as `defined A`.
    pub conditions: Vec<(u32, String)>,
    /// Each macro that is defined, with its value if that is one word, and otherwise with "".
    pub macros: Vec<(String, String)>,
}

impl Scan {
    pub fn of(text: &str) -> Self {
        let (code, plain) = blank_comments(text);
        let exact = Digest::of(text);
        let mut scan = Self {
            exact,
            ..Self::default()
        };
        let mut kept = String::with_capacity(code.len());
        let mut continued = false;
        for (number, whole) in (1..).zip(code.lines()) {
            let line = whole.trim_matches([' ', '\t']);
            // Around a continuation, white space and blank lines count.
            let continues = line.ends_with('\\');
            if continued || continues {
                kept.extend([whole, "\n"]);
            } else if !line.is_empty() {
                kept.extend([line, "\n"]);
            }
            continued = continues;
            scan.directive(line, number);
            for file in Import::on(line).iter().flat_map(Import::files) {
                if !scan.includes.contains(&file) {
                    scan.includes.push(file.clone());
                    scan.imports.push(file);
                }
            }
        }
        // Token pasting could spell the macro's name from pieces.
        scan.reads_line_numbers =
            code.contains("##") || code.replace("\\\n", "").contains("__LINE__");
        // An ES shader may have nothing before `#version`, not even a comment.
        let starts_with_version = text.trim_start_matches([' ', '\t']).starts_with('#');
        let layout = scan.version_line.is_some() && starts_with_version;
        scan.code = if plain {
            Digest::of_value(&(layout, kept))
        } else {
            exact
        };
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

/// `text` with each comment made one space, line for line.
pub fn without_comments(text: &str) -> String {
    blank_comments(text).0
}

/// How many lines of `text` must stay ahead of anything that is added to it: up to the end of its `#version`.
pub fn lines_through_version(text: &str) -> usize {
    let code = blank_comments(text).0;
    let is_version = |line: &str| directive(line).is_some_and(|rest| rest.starts_with("version"));
    let Some(first) = code.lines().position(is_version) else {
        return 0;
    };
    // The directive goes on through a comment that starts on its line.
    let (mut count, mut head) = (0, String::new());
    for line in text.split_inclusive('\n') {
        (count, head) = (count + 1, head + line);
        if count > first
            && blank_comments(&format!("{head}#")).0.ends_with("\n#")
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
    blank_comments(text)
        .0
        .lines()
        .map(|line| included_by(line).map(str::to_owned))
        .collect()
}

/// `text` with each comment made one space, line for line; and whether the compiler is sure to read
/// the comments the same way.
fn blank_comments(text: &str) -> (String, bool) {
    let mut code = String::with_capacity(text.len());
    let mut plain = !text.contains("/\\\n") && !text.contains("*\\\n");
    let mut rest = text;
    let mut line_start = 0;
    while let Some(at) = rest.find(['/', '"', '\'', '\n']) {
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
            plain &= !rest[..line_end()].ends_with('\\');
            code.push(' ');
            line_end()
        } else if rest.starts_with("/*") && !in_angle_include {
            let end = rest[2..].find("*/").map(|end| end + 4);
            let comment = &rest[..end.unwrap_or(rest.len())];
            // Code on both sides of a comment that spans lines is one line to the preprocessor.
            plain &= end.is_some()
                && (!comment.contains('\n')
                    || (current.trim().is_empty() && !code.trim_end().ends_with('\\')));
            code.push(' ');
            code.extend(comment.matches('\n'));
            comment.len()
        } else {
            let length = quoted_length(rest);
            plain &= length.is_some();
            code.push_str(&rest[..length.unwrap_or(1)]);
            length.unwrap_or(1)
        };
        rest = &rest[length..];
    }
    code.push_str(rest);
    (code, plain)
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

    #[test]
    fn comments_and_blank_lines_do_not_reach_the_code_digest() {
        assert_eq!(
            Scan::of("int a; // one\nint b;\n").code,
            Scan::of("/* two\n */\n  int a;\n\nint b;\n").code
        );
    }

    #[test]
    fn texts_that_compile_differently_have_different_digests() {
        let pairs = [
            ("f(\"a // b\");\n", "f(\"a // c\");\n"),
            ("f(\"\\\" // b\");\n", "f(\"\\\" // c\");\n"),
            ("// a\\\nint b;\n", "// a\nint b;\n"),
            ("#define A \\\n\nint b;\n", "#define A \\\nint b;\n"),
            ("#define A x\\\ny\n", "#define A x\\\n y\n"),
            ("#define A x\\ // c\ny\n", "#define A x\\\ny\n"),
            ("#define A /*\n*/ 1\n", "#define A\n1\n"),
            ("a/**/b\n", "ab\n"),
            ("#version 310 es\n", "// c\n#version 310 es\n"),
            ("#include <a//b>\n", "#include <a//c>\n"),
        ];
        for (a, b) in pairs {
            assert_ne!(Scan::of(a).code, Scan::of(b).code, "{a:?}");
        }
    }
}
