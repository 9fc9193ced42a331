//! Reads YAML that is indented with tabs, which YAML forbids and editors write anyway.

use super::Node;
use crate::support::diagnostic::Diagnostic;
use crate::support::source_file::SourceFile;

type Documents = Result<Vec<Node>, Diagnostic>;

/// Each usual tab width is tried, and all that parse must give the same values.
pub fn read(file: &SourceFile, parse: impl Fn(&str) -> Documents) -> Documents {
    let body = |line: &'_ str| line.len() - line.trim_start_matches([' ', '\t']).len();
    let Some(tabbed) = file
        .text
        .lines()
        .position(|line| line[..body(line)].contains('\t'))
    else {
        return parse(&file.text);
    };
    let with_width = |width: usize| {
        let lines = file.text.lines().map(|line| {
            let (indent, rest) = line.split_at(body(line));
            let columns = indent.chars().fold(0, |at, c| {
                if c == '\t' {
                    (at / width + 1) * width
                } else {
                    at + 1
                }
            });
            " ".repeat(columns) + rest + "\n"
        });
        parse(&lines.collect::<String>())
    };
    // As text, so that a NaN equals itself.
    let meaning =
        |documents: &[Node]| format!("{:?}", Vec::from_iter(documents.iter().map(Node::value)));
    let (first, mut others) = (
        with_width(2),
        [4, 8]
            .into_iter()
            .filter_map(|width| with_width(width).ok()),
    );
    others.try_fold(first, |so_far, other| match so_far {
        Ok(known) if meaning(&known) != meaning(&other) => {
            let error = Diagnostic::new("the file's meaning depends on how wide a tab is");
            Err(error
                .at(file.line(tabbed as u32 + 1))
                .note("indent it with spaces"))
        }
        _ => Ok(Ok(other)),
    })?
}
