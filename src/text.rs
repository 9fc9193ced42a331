//! Decodes text files as editors really save them.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use crate::diagnostic::{Diagnostic, Location};
use crate::limits;

/// Reads a file of at most [`limits::FILE_BYTES`].
pub fn read_bytes(path: &Path) -> Result<Vec<u8>, Diagnostic> {
    let mut bytes = Vec::new();
    let read =
        File::open(path).and_then(|file| file.take(limits::FILE_BYTES as u64 + 1).read_to_end(&mut bytes));
    if read.map_err(|error| Diagnostic::io("read", path, &error))? > limits::FILE_BYTES {
        let message = format!("the file is over the limit of {} MiB", limits::FILE_BYTES >> 20);
        return Err(Diagnostic::new(message).at(Location::of(path)));
    }
    Ok(bytes)
}

/// Reads a text file, whatever its encoding and line ends.
pub fn read(path: &Path) -> Result<String, Diagnostic> {
    decode(&read_bytes(path)?).map_err(|(line, cause)| {
        Diagnostic::new(cause).at(Location { line, ..Location::of(path) }).note("save it as UTF-8")
    })
}

/// UTF-8 or UTF-16, with or without a byte-order mark, else Latin-1; every line ends in `\n`.
/// An error has a line and a cause.
pub fn decode(bytes: &[u8]) -> Result<String, (u32, String)> {
    let text = match bytes {
        [0xff, 0xfe, 0, 0, ..] | [0, 0, 0xfe, 0xff, ..] => return Err((0, "the file is UTF-32".into())),
        [0xff, 0xfe, ..] | [1..=255, 0, ..] => utf16(bytes, u16::from_le_bytes)?,
        [0xfe, 0xff, ..] | [0, 1..=255, ..] => utf16(bytes, u16::from_be_bytes)?,
        _ => {
            let mut text = String::with_capacity(bytes.len());
            for chunk in bytes.utf8_chunks() {
                text.push_str(chunk.valid());
                text.extend(chunk.invalid().iter().map(|&byte| char::from(byte)));
            }
            text
        }
    };
    let mut text = text.trim_start_matches('\u{feff}').trim_end_matches('\x1a').to_owned();
    if text.contains('\r') {
        // A CRLF file that went through a second conversion has two carriage returns.
        text = text.replace("\r\r\n", "\n").replace("\r\n", "\n").replace('\r', "\n");
    }
    if let Some(at) = text.find('\0') {
        return Err((line_at(&text, at), "the file holds a NUL byte, so it is not text".into()));
    }
    if !text.is_empty() && !text.ends_with('\n') {
        text.push('\n');
    }
    Ok(text)
}

/// The line, counted from 1, that byte `offset` is on.
pub fn line_at(text: &str, offset: usize) -> u32 {
    text.bytes().take(offset).filter(|&byte| byte == b'\n').count() as u32 + 1
}

fn utf16(bytes: &[u8], unit: fn([u8; 2]) -> u16) -> Result<String, (u32, String)> {
    let (pairs, rest) = bytes.as_chunks();
    let mut text = String::new();
    let broken = |text: &str| (line_at(text, text.len()), "the file starts as UTF-16 but is not".to_owned());
    for c in char::decode_utf16(pairs.iter().map(|&pair| unit(pair))) {
        text.push(c.map_err(|_| broken(&text))?);
    }
    if rest.is_empty() { Ok(text) } else { Err(broken(&text)) }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_way_of_saving_gives_the_same_text() {
        let clean = "// caf\u{e9}\nx\n";
        let wide =
            |text: &str, unit: fn(u16) -> [u8; 2]| text.encode_utf16().flat_map(unit).collect::<Vec<u8>>();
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
        assert_eq!(decode(b"ab\ncd\0").unwrap_err().0, 2);
        assert!(decode(b"\xff\xfea\0b").unwrap_err().1.contains("UTF-16"));
    }
}
