//! Splits a line of a script into commands, and those into words.

#[derive(Debug, PartialEq, thiserror::Error)]
pub enum BadLine {
    #[error("a quote is not closed")]
    OpenQuote,
    #[error("only a shell knows what `{0}` does here")]
    Operator(char),
}

/// Commands end at `;` and at `&&`. A backslash before a name is no escape, but a separator of folders on Windows.
pub fn commands(line: &str) -> Result<Vec<Vec<String>>, BadLine> {
    let mut pieces = Vec::new();
    let mut piece = String::new();
    let mut quote = None;
    let mut characters = line.chars().peekable();
    while let Some(character) = characters.next() {
        match (character, quote) {
            ('\\', None | Some('"')) => {
                let is_separator = |next: &char| next.is_alphanumeric() || "._".contains(*next);
                let escaped = characters.next_if(|next| !is_separator(next));
                piece.extend(['\\', escaped.unwrap_or('\\')]);
                continue;
            }
            (_, Some(open)) if character == open => quote = None,
            (_, Some(_)) => {}
            ('"' | '\'', None) => quote = Some(character),
            ('#', None) if piece.chars().next_back().is_none_or(char::is_whitespace) => break,
            (';' | '&', None) if character == ';' || characters.next_if_eq(&'&').is_some() => {
                pieces.push(std::mem::take(&mut piece));
                continue;
            }
            ('&' | '|' | '<' | '>', None) => return Err(BadLine::Operator(character)),
            _ => {}
        }
        piece.push(character);
    }
    pieces.push(piece);
    let words = pieces
        .iter()
        .map(|piece| shlex::split(piece).ok_or(BadLine::OpenQuote));
    words
        .filter(|words| !words.as_ref().is_ok_and(Vec::is_empty))
        .collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_line_is_read_as_it_was_meant() {
        let lines: [(&str, &[&[&str]]); 7] = [
            (r"a s\k.comp ..\b", &[&["a", r"s\k.comp", r"..\b"]]),
            (r#"a "s\k b" c\ d"#, &[&["a", r"s\k b", "c d"]]),
            ("a -DA=1;", &[&["a", "-DA=1"]]),
            (
                r#"a '-DA=1;' "b&&c" d\;"#,
                &[&["a", "-DA=1;", "b&&c", "d;"]],
            ),
            ("a b&&c; d", &[&["a", "b"], &["c"], &["d"]]),
            ("a # it's; no command", &[&["a"]]),
            (r#"a "b\";c""#, &[&["a", "b\";c"]]),
        ];
        for (line, words) in lines {
            assert_eq!(commands(line).unwrap(), words, "{line}");
        }
    }

    #[test]
    fn pipes_and_redirections_are_refused() {
        assert_eq!(commands("a -o b>c"), Err(BadLine::Operator('>')));
        assert_eq!(commands("a -o b&"), Err(BadLine::Operator('&')));
        assert_eq!(commands("a 'b"), Err(BadLine::OpenQuote));
    }
}
