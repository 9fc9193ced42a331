//! Reads a bracketed list or a quoted text whose later lines are not indented. YAML forbids that, and
//! PyYAML takes it.

use std::borrow::Cow;

use saphyr_parser::Parser;

/// Each mended line costs one more parse.
const MOST_LINES: usize = 1000;
const MOST_BYTES: usize = 64 << 20;

/// `text`, with each such line indented. If that does not make it valid, `text` itself, so that the error
/// is about what the user wrote.
pub fn indented(text: &str) -> Cow<'_, str> {
    let mut mended = Cow::Borrowed(text);
    let mut last = 0;
    for _ in 0..MOST_LINES.min(MOST_BYTES / (text.len() + 1)) {
        let Some(error) = Parser::new_from_str(&mended).find_map(Result::err) else {
            return mended;
        };
        let mut lines: Vec<&str> = mended.split_inclusive('\n').collect();
        // Indentation means nothing inside brackets or quotes, so a line of them may go in any distance.
        let margin = " ".repeat(
            lines
                .iter()
                .take(error.marker().line())
                .map(|line| line.len().min(200))
                .max()
                .unwrap_or(0),
        );
        let from = error.marker().line().max(last + 1);
        let next = (from..=lines.len()).find(|&number| is_inside(&lines[..number - 1].concat()));
        let Some(number) = next.filter(|number| *number <= from + 1) else {
            break;
        };
        let moved = margin + lines[number - 1];
        lines[number - 1] = &moved;
        (mended, last) = (Cow::Owned(lines.concat()), number);
    }
    Cow::Borrowed(text)
}

/// Whether `start` ends inside brackets or quotes. The parser's errors have no kinds, only words.
fn is_inside(start: &str) -> bool {
    let error = Parser::new_from_str(start).find_map(Result::err);
    error.is_some_and(|error| {
        ["flow", "quoted scalar", "node content", "bracket"]
            .iter()
            .any(|words| error.info().contains(words))
    })
}

#[cfg(test)]
mod tests {
    use std::path::Path;

    use crate::support::source_file::SourceFile;
    use crate::support::yaml::{parse, pyyaml};

    fn read(text: &str) -> Option<String> {
        let documents = parse(
            &SourceFile::holding(Path::new("a.yaml"), text.into()),
            pyyaml::resolve,
        );
        Some(documents.ok()?[0].text())
    }

    #[test]
    fn later_lines_of_brackets_and_quotes_need_no_indentation() {
        for (text, value) in [
            ("a:\n  b: [1,\n  2]\n", "{'a': {'b': [1, 2]}}"),
            (
                "a:\n  b: [\n1,\n# one\n\n2,\n]\n  c: 3\n",
                "{'a': {'b': [1, 2], 'c': 3}}",
            ),
            (
                "a:\n  b: {x: 1,\n  y: [2,\n3]}\nc: [4,\n5]\n",
                "{'a': {'b': {'x': 1, 'y': [2, 3]}}, 'c': [4, 5]}",
            ),
            ("a:\n  b: [one\n  two]\n", "{'a': {'b': ['one two']}}"),
            (
                "a:\n  b: \"one\n  two\nthree\"\n",
                "{'a': {'b': 'one two three'}}",
            ),
            (
                "a:\n  - 'one\n    two\n    three\n  four'\n",
                "{'a': ['one two three four']}",
            ),
        ] {
            assert_eq!(read(text).as_deref(), Some(value), "{text}");
        }
    }

    #[test]
    fn other_faults_of_indentation_stay_errors() {
        for text in [
            "a:\n    b: 1\n  c: 2\n",
            "a: [1,\nb: 2\n",
            "a: [1]\n2]\n",
            "a: \"one\nb: 2\n",
        ] {
            assert_eq!(read(text), None, "{text}");
        }
    }
}
