//! Writes text and modules as literals, so that no name or value can become code.

use std::fmt::Write;

/// A C or C++ string literal of plain ASCII. `?` is escaped against trigraphs, and `/` after `*` so that the
/// literal may stand in a comment.
pub fn c_string(text: &str) -> String {
    let mut out = String::from('"');
    for byte in text.bytes() {
        let in_comment_mark =
            (byte == b'/' && out.ends_with('*')) || (byte == b'*' && out.ends_with('/'));
        match byte {
            b'"' | b'\\' | b'?' => out.extend(['\\', byte.into()]),
            b' '..=b'~' if !in_comment_mark => out.push(byte.into()),
            _ => out += &format!("\\{byte:03o}"),
        }
    }
    out + "\""
}

pub fn rust_string(text: &str) -> String {
    format!("\"{}\"", text.escape_default())
}

/// A module's words as numbers that C and Rust both read, twelve to a line.
pub fn words(bytes: &[u8]) -> String {
    let (mut out, mut digits) = (String::with_capacity(bytes.len() * 2), itoa::Buffer::new());
    for (index, &chunk) in bytes.as_chunks().0.iter().enumerate() {
        out += if index % 12 != 0 {
            ""
        } else if index == 0 {
            "  "
        } else {
            "\n  "
        };
        // In decimal, C would give the larger words a signed type that C++ may not narrow.
        match u32::from_le_bytes(chunk) {
            word @ 0..=0x7fff_ffff => out += digits.format(word),
            word => _ = write!(out, "{word:#x}"),
        }
        out.push(',');
    }
    out
}

/// A module's bytes as numbers, forty to a line.
pub fn bytes(bytes: &[u8]) -> String {
    let mut digits = itoa::Buffer::new();
    let mut line = |bytes: &[u8]| {
        bytes.iter().fold("  ".to_owned(), |line, &byte| {
            line + digits.format(byte) + ","
        })
    };
    Vec::from_iter(bytes.chunks(40).map(&mut line)).join("\n")
}
