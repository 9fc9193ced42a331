//! String operands: UTF-8, four bytes to a word, ended by a zero.

use std::fmt;

/// A string operand, borrowed from its instruction.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Text<'a>(&'a [u32]);

impl<'a> Text<'a> {
    /// The string at the start of `words`, or `None` if it has no end.
    pub(in crate::spirv) fn at_start_of(words: &'a [u32]) -> Option<Self> {
        let last = words
            .iter()
            .position(|word| word.to_le_bytes().contains(&0))?;
        Some(Self(&words[..=last]))
    }

    pub(in crate::spirv) fn words(self) -> &'a [u32] {
        self.0
    }

    fn bytes(self) -> impl Iterator<Item = u8> {
        self.0
            .iter()
            .flat_map(|word| word.to_le_bytes())
            .take_while(|&byte| byte != 0)
    }

    pub fn starts_with(self, prefix: &str) -> bool {
        self.bytes().take(prefix.len()).eq(prefix.bytes())
    }
}

impl PartialEq<&str> for Text<'_> {
    fn eq(&self, other: &&str) -> bool {
        self.bytes().eq(other.bytes())
    }
}

impl fmt::Display for Text<'_> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&String::from_utf8_lossy(&self.bytes().collect::<Vec<u8>>()))
    }
}

/// A string that is to become an operand.
pub struct OwnedText(Vec<u32>);

impl OwnedText {
    pub fn new(text: &str) -> Self {
        let mut bytes = text.as_bytes().to_vec();
        bytes.resize(text.len() / 4 * 4 + 4, 0);
        Self(
            bytes
                .as_chunks()
                .0
                .iter()
                .map(|&chunk| u32::from_le_bytes(chunk))
                .collect(),
        )
    }

    pub fn as_text(&self) -> Text<'_> {
        Text(&self.0)
    }
}
