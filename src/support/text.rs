//! Decodes text files as editors really save them.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use encoding_rs::mem::decode_latin1;
use encoding_rs::{Encoding, UTF_16BE, UTF_16LE};

use super::diagnostic::{Diagnostic, Location};
use super::limits;

/// Reads a file of at most [`limits::FILE_BYTES`].
pub fn read_bytes(path: &Path) -> Result<Vec<u8>, Diagnostic> {
    let mut bytes = Vec::new();
    let read = File::open(path).and_then(|file| {
        file.take(limits::FILE_BYTES as u64 + 1)
            .read_to_end(&mut bytes)
    });
    if read.map_err(|error| Diagnostic::io("read", path, &error))? > limits::FILE_BYTES {
        let message = format!(
            "the file is over the limit of {} MiB",
            limits::FILE_BYTES >> 20
        );
        return Err(Diagnostic::new(message).at(Location::of(path)));
    }
    Ok(bytes)
}

/// Why some bytes are not text, with the line at which that shows.
#[derive(Debug, PartialEq, thiserror::Error)]
pub enum NotText {
    #[error("the file holds a NUL byte, so it is not text")]
    Nul { line: u32 },
    #[error("the file starts as UTF-16 but is not")]
    BrokenUtf16 { line: u32 },
}

/// Reads a text file, whatever its encoding and line ends.
pub fn read(path: &Path) -> Result<String, Diagnostic> {
    decode(&read_bytes(path)?).map_err(|error| {
        let (NotText::Nul { line } | NotText::BrokenUtf16 { line }) = error;
        Diagnostic::new(error)
            .at(Location {
                line,
                ..Location::of(path)
            })
            .note("save it as UTF-8")
    })
}

/// UTF-8 or UTF-16, with or without a byte-order mark; other bytes are Latin-1. Every line ends in `\n`.
/// Released versions read all of these, so they stay.
pub fn decode(bytes: &[u8]) -> Result<String, NotText> {
    let text = match bytes {
        [0xff, 0xfe, ..] | [1..=255, 0, ..] => utf16(bytes, UTF_16LE)?,
        [0xfe, 0xff, ..] | [0, 1..=255, ..] => utf16(bytes, UTF_16BE)?,
        _ => bytes
            .utf8_chunks()
            .flat_map(|chunk| [chunk.valid().into(), decode_latin1(chunk.invalid())])
            .collect(),
    };
    let mut text = text
        .trim_start_matches('\u{feff}')
        .trim_end_matches('\x1a')
        .to_owned();
    if text.contains('\r') {
        // A CRLF file that went through a second conversion has two carriage returns.
        text = text
            .replace("\r\r\n", "\n")
            .replace("\r\n", "\n")
            .replace('\r', "\n");
    }
    if let Some(at) = text.find('\0') {
        return Err(NotText::Nul {
            line: line_at(&text, at),
        });
    }
    if !text.is_empty() && !text.ends_with('\n') {
        text.push('\n');
    }
    Ok(text)
}

/// The line, counted from 1, that byte `offset` is on.
pub fn line_at(text: &str, offset: usize) -> u32 {
    text.bytes()
        .take(offset)
        .filter(|&byte| byte == b'\n')
        .count() as u32
        + 1
}

fn utf16(bytes: &[u8], encoding: &'static Encoding) -> Result<String, NotText> {
    match encoding.decode_without_bom_handling(bytes) {
        (text, false) => Ok(text.into_owned()),
        (text, true) => Err(NotText::BrokenUtf16 {
            line: line_at(&text, text.find('\u{fffd}').unwrap_or(0)),
        }),
    }
}

/// As a shell would read them back.
pub fn quoted(words: &[String]) -> String {
    let quoted = |word: &String| {
        let is_plain = word
            .chars()
            .all(|c| c.is_ascii_alphanumeric() || "-_./+=:,@".contains(c));
        if is_plain && !word.is_empty() {
            word.clone()
        } else {
            format!("'{}'", word.replace('\'', r"'\''"))
        }
    };
    words.iter().map(quoted).collect::<Vec<_>>().join(" ")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_way_of_saving_gives_the_same_text() {
        let clean = "// caf\u{e9}\nx\n";
        let wide = |text: &str, unit: fn(u16) -> [u8; 2]| {
            text.encode_utf16().flat_map(unit).collect::<Vec<u8>>()
        };
        let forms = [
            b"\xef\xbb\xbf// caf\xc3\xa9\r\nx\r\n".to_vec(),
            b"// caf\xe9\rx".to_vec(),
            b"// caf\xe9\r\r\nx\r\r\n\x1a".to_vec(),
            wide("\u{feff}// caf\u{e9}\r\nx\r\n", u16::to_le_bytes),
            wide("\u{feff}// caf\u{e9}\nx", u16::to_be_bytes),
            wide(clean, u16::to_le_bytes),
            wide(clean, u16::to_be_bytes),
        ];
        for form in forms {
            assert_eq!(decode(&form).as_deref(), Ok(clean), "{form:?}");
        }
    }

    #[test]
    fn binary_data_is_refused_with_its_line() {
        assert_eq!(decode(b"ab\ncd\0"), Err(NotText::Nul { line: 2 }));
        assert_eq!(
            decode(b"\xff\xfe\n\0b"),
            Err(NotText::BrokenUtf16 { line: 2 })
        );
    }
}
