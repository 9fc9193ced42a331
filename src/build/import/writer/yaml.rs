//! Spells values and lines of YAML.

use crate::support::yaml::pyyaml;

const WIDTH: usize = 120;

/// In double quotes, which YAML and Python read alike.
pub fn quoted(text: &str) -> String {
    serde_json::Value::from(text).to_string()
}

/// Without quotes, if it is read back as the same text.
pub fn scalar(text: &str) -> String {
    let is_simple = text.starts_with(|c: char| c.is_ascii_alphanumeric() || c == '_')
        && text
            .chars()
            .all(|c| c.is_ascii_alphanumeric() || "_.+-/()".contains(c));
    let reads_back = pyyaml::resolve(text)
        .is_ok_and(|value| value.to_string() == text && !["True", "False"].contains(&text));
    if is_simple && reads_back {
        text.to_owned()
    } else {
        quoted(text)
    }
}

/// The same, but never a number.
pub fn name(text: &str) -> String {
    if text.starts_with(|c: char| c.is_ascii_digit()) {
        quoted(text)
    } else {
        scalar(text)
    }
}

/// The lines for `text`, which starts in column `indent`. It is broken after a comma or before an `else`, and never
/// within double quotes.
pub fn wrapped(indent: usize, text: &str) -> String {
    let mut pieces = Vec::new();
    let mut start = 0;
    let mut is_quoted = false;
    let mut characters = text.char_indices();
    while let Some((at, character)) = characters.next() {
        match character {
            '\\' if is_quoted => _ = characters.next(),
            '"' => is_quoted = !is_quoted,
            ' ' if !is_quoted
                && (text[..at].ends_with(',') || text[at..].starts_with(" else ")) =>
            {
                pieces.push(&text[start..at]);
                start = at + 1;
            }
            _ => {}
        }
    }
    pieces.push(&text[start..]);

    let mut lines = String::new();
    let mut line = " ".repeat(indent) + pieces[0];
    for piece in &pieces[1..] {
        if line.len() + 1 + piece.len() > WIDTH {
            lines += &(line + "\n");
            line = " ".repeat(indent + 4) + piece;
        } else {
            line += &format!(" {piece}");
        }
    }
    lines + &line + "\n"
}

/// `key: {a: 1, b: 2}`, or nothing if there are no pairs.
pub fn mapping(indent: usize, key: &str, pairs: &[String]) -> String {
    match pairs {
        [] => String::new(),
        _ => wrapped(indent, &format!("{key}: {{{}}}", pairs.join(", "))),
    }
}
