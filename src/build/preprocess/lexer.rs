//! Splits text into tokens and lines, as glslang does.

use std::borrow::Cow;

use super::Unsure;
use super::symbols::{Kind, Symbols, Token};

/// glslang takes 1,024 characters in a token.
pub const TOKEN_BYTES: usize = 1000;

#[derive(Default)]
pub struct Lexed {
    pub tokens: Vec<Token>,
    /// For each line that has tokens, the place after its last.
    pub line_ends: Vec<usize>,
}

pub fn lex(text: &str, symbols: &mut Symbols) -> Result<Lexed, Unsure> {
    let text = with_lines_joined(text)?;
    let bytes = text.as_bytes();
    let mut lexed = Lexed::default();
    let mut at = 0;
    let mut line = 1;
    let mut follows_space = false;
    while let Some(&first) = bytes.get(at) {
        let rest = &bytes[at..];
        let second = rest.get(1).copied().unwrap_or(0);
        let (kind, length) = match (first, second) {
            (b' ' | b'\t', _) => {
                follows_space = true;
                at += 1;
                continue;
            }
            (b'\n', _) => {
                lexed.end_line();
                line += 1;
                at += 1;
                follows_space = true;
                continue;
            }
            (b'/', b'/') => {
                at += text[at..].find('\n').unwrap_or(rest.len());
                continue;
            }
            (b'/', b'*') => {
                let length = text[at + 2..].find("*/").ok_or(Unsure)? + 4;
                line += rest[..length].iter().filter(|&&byte| byte == b'\n').count() as u32;
                follows_space = true;
                at += length;
                continue;
            }
            (b'0'..=b'9', _) | (b'.', b'0'..=b'9') => number(rest)?,
            (b'a'..=b'z' | b'A'..=b'Z' | b'_', _) => (Kind::Name, span(rest, is_of_word)),
            (b'"', _) => (Kind::String, string_length(rest)?),
            _ => (Kind::Punctuation, punctuation_length(rest)?),
        };
        if length > TOKEN_BYTES {
            return Err(Unsure);
        }
        let spelling = &text[at..at + length];
        let token = match kind {
            Kind::Name => symbols.word(spelling),
            _ => Token::new(symbols.number(spelling), kind),
        };
        lexed.tokens.push(Token {
            line,
            follows_space,
            ..token
        });
        follows_space = false;
        at += length;
    }
    lexed.end_line();
    Ok(lexed)
}

impl Lexed {
    fn end_line(&mut self) {
        if self.tokens.len() > self.line_ends.last().copied().unwrap_or(0) {
            self.line_ends.push(self.tokens.len());
        }
    }
}

/// Joins each line that ends in a backslash to the next. Empty lines follow, so that later ones keep their numbers.
fn with_lines_joined(text: &str) -> Result<Cow<'_, str>, Unsure> {
    let mut text = Cow::from(text);
    if text.contains('\r') {
        text = text.replace("\r\n", "\n").into();
    }
    if text.contains('\r') || text.contains('\0') || text.ends_with('\\') || text.ends_with("\\\n")
    {
        return Err(Unsure);
    }
    if !text.contains('\\') {
        return Ok(text);
    }
    let mut joined = String::with_capacity(text.len());
    let mut line_start = 0;
    let mut owed = 0;
    for line in text.split_inclusive('\n') {
        if let Some(start) = line.strip_suffix("\\\n") {
            joined.push_str(start);
            owed += 1;
            // glslang warns of a comment that goes on, and reads two backslashes in its own way.
            let new = joined.len().saturating_sub(start.len() + 1).max(line_start);
            if joined.as_bytes()[new..]
                .windows(2)
                .any(|pair| pair == b"//")
                || start.ends_with('\\')
            {
                return Err(Unsure);
            }
        } else {
            joined.push_str(line);
            joined.extend(std::iter::repeat_n('\n', std::mem::take(&mut owed)));
            line_start = joined.len();
        }
    }
    Ok(joined.into())
}

pub fn is_of_word(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || byte == b'_'
}

fn span(bytes: &[u8], belongs: impl Fn(u8) -> bool) -> usize {
    bytes.iter().take_while(|&&byte| belongs(byte)).count()
}

fn digits(bytes: &[u8]) -> usize {
    span(bytes, |byte| byte.is_ascii_digit())
}

/// The kind and the length of the number that `bytes` start with. glslang reports a bad one even in a dead branch.
fn number(bytes: &[u8]) -> Result<(Kind, usize), Unsure> {
    let is_hex = matches!(bytes, [b'0', b'x' | b'X', ..]);
    let whole = match is_hex {
        true => 2 + span(&bytes[2..], |byte| byte.is_ascii_hexdigit()),
        false => digits(bytes),
    };
    let mut length = whole;
    if !is_hex && bytes.get(length) == Some(&b'.') {
        length += 1 + digits(&bytes[length + 1..]);
    }
    if !is_hex && matches!(bytes.get(length), Some(b'e' | b'E')) {
        length += 1 + usize::from(matches!(bytes.get(length + 1), Some(b'+' | b'-')));
        length += Some(digits(&bytes[length..]))
            .filter(|&count| count > 0)
            .ok_or(Unsure)?;
    }
    let suffix = &bytes[length..length + span(&bytes[length..], is_of_word)];
    let end = length + suffix.len();
    if length > whole {
        return match suffix {
            _ if bytes.get(end) == Some(&b'#') => Err(Unsure),
            b"" | b"f" | b"F" => Ok((Kind::Number, end)),
            b"hf" | b"HF" | b"lf" | b"LF" => Ok((Kind::SizedNumber, end)),
            _ => Err(Unsure),
        };
    }
    let (kind, bits, end) = match suffix {
        b"" | b"u" | b"U" => (Kind::Number, 32, end),
        b"l" | b"L" | b"ul" | b"UL" | b"uL" | b"Ul" => (Kind::SizedNumber, 64, end),
        b"s" | b"S" | b"us" | b"US" => (Kind::SizedNumber, 16, end),
        // As in `2D`, a name follows.
        [next, ..] if !b"fFhHlLsSuU".contains(next) => (Kind::Number, 32, length),
        _ => return Err(Unsure),
    };
    let value = integer(&bytes[..whole]).ok_or(Unsure)?;
    match u128::from(value) >> bits {
        0 => Ok((kind, end)),
        _ => Err(Unsure),
    }
}

/// The value of a decimal, octal or hexadecimal number that has no suffix.
pub fn integer(spelling: &[u8]) -> Option<u64> {
    let (radix, digits) = match spelling {
        [b'0', b'x' | b'X', digits @ ..] => (16, digits),
        [b'0', ..] => (8, spelling),
        _ => (10, spelling),
    };
    u64::from_str_radix(str::from_utf8(digits).ok()?, radix).ok()
}

fn string_length(bytes: &[u8]) -> Result<usize, Unsure> {
    let mut length = 1;
    loop {
        length += match bytes[length..] {
            [b'"', ..] => return Ok(length + 1),
            [b'\\', b'n' | b't' | b'\\' | b'"', ..] => 2,
            [] | [b'\\' | b'\n' | 128.., ..] => return Err(Unsure),
            _ => 1,
        };
    }
}

fn punctuation_length(bytes: &[u8]) -> Result<usize, Unsure> {
    match *bytes {
        [b'<', b'<', b'=', ..] | [b'>', b'>', b'=', ..] => Ok(3),
        [first, b'=', ..] if b"+-*/%^=!|&<>".contains(&first) => Ok(2),
        [first, second, ..] if first == second && b"+-^|&<>:#".contains(&first) => Ok(2),
        [first, ..] if first.is_ascii_punctuation() && first != b'\\' => Ok(1),
        _ => Err(Unsure),
    }
}
