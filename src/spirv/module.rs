//! A module's words, split into instructions.

use std::fmt;

use rspirv::spirv::{MAGIC_NUMBER, Op};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::grammar;
use crate::target::Version;

const HEADER_WORDS: usize = 5;

/// Why some bytes are not a module.
#[derive(Clone, Debug, PartialEq)]
pub struct ParseError {
    /// In words from the start of the file.
    pub offset: usize,
    pub cause: String,
}

impl fmt::Display for ParseError {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "broken SPIR-V at word {}: {}", self.offset, self.cause)
    }
}

/// A module whose instructions are all whole. Nothing more is known of it.
#[derive(Clone, Debug, PartialEq)]
pub struct Module {
    words: Vec<u32>,
}

/// One instruction, borrowed from its module.
#[derive(Clone, Copy, Debug)]
pub struct Instruction<'a> {
    /// In words from the start of the module.
    pub offset: usize,
    pub opcode: u16,
    /// All words but the first.
    pub operands: &'a [u32],
}

impl Module {
    /// Reads a module of either byte order, and checks that each instruction has the operands it needs.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self, ParseError> {
        let module = Self::from_words(words_of(bytes)?)?;
        module.instructions().try_for_each(|instruction| grammar::check_operands(&instruction))?;
        Ok(module)
    }

    /// Takes words that a compiler has just made; only their framing is checked.
    pub fn from_words(words: Vec<u32>) -> Result<Self, ParseError> {
        if words.len() < HEADER_WORDS {
            return Err(ParseError { offset: words.len(), cause: "the file ends inside the header".into() });
        }
        let mut offset = HEADER_WORDS;
        while let Some(&first) = words.get(offset) {
            let (count, left) = ((first >> 16) as usize, words.len() - offset);
            if count == 0 || count > left {
                let name = grammar::opcode_name(first as u16);
                let cause = match count {
                    0 => format!("{name} has a word count of 0"),
                    _ => format!("{name} has {count} words, but the file ends after {left}"),
                };
                return Err(ParseError { offset, cause });
            }
            offset += count;
        }
        Ok(Self { words })
    }

    pub fn words(&self) -> &[u32] {
        &self.words
    }

    /// Little-endian, which is how spvkiln stores every module.
    pub fn to_bytes(&self) -> Vec<u8> {
        let mut bytes = vec![0; self.words.len() * 4];
        for (chunk, word) in bytes.as_chunks_mut().0.iter_mut().zip(&self.words) {
            *chunk = word.to_le_bytes();
        }
        bytes
    }

    pub fn header(&self) -> &[u32] {
        &self.words[..HEADER_WORDS]
    }

    pub fn version(&self) -> Version {
        Version((self.words[1] >> 16) as u8, (self.words[1] >> 8) as u8)
    }

    /// One more than the largest id.
    pub fn bound(&self) -> u32 {
        self.words[3]
    }

    /// The ids of the imports whose names start with `prefix`.
    pub fn imports(&self, prefix: &str) -> Vec<u32> {
        let globals = self.instructions().take_while(|at| !at.is(Op::Function));
        globals
            .filter(|at| at.is(Op::ExtInstImport) && at.string(1).starts_with(prefix))
            .map(|at| at.word(0))
            .collect()
    }

    pub fn instructions(&self) -> impl Iterator<Item = Instruction<'_>> + Clone {
        let mut offset = HEADER_WORDS;
        std::iter::from_fn(move || {
            let first = *self.words.get(offset)?;
            let end = offset + (first >> 16) as usize;
            let instruction =
                Instruction { offset, opcode: first as u16, operands: &self.words[offset + 1..end] };
            offset = end;
            Some(instruction)
        })
    }

    /// The module with only the instructions that `keeps` takes.
    pub fn filtered(&self, keeps: impl Fn(&Instruction) -> bool) -> Self {
        let kept = self
            .instructions()
            .filter(keeps)
            .flat_map(|at| &self.words[at.offset..=at.offset + at.operands.len()]);
        Self { words: self.header().iter().chain(kept).copied().collect() }
    }

    /// A copy in which `replace` may give other whole instructions for any one. It may take new ids from the bound.
    pub fn rewritten(&self, mut replace: impl FnMut(&Instruction, &mut u32) -> Option<Vec<u32>>) -> Self {
        let (mut words, mut bound) = (self.header().to_vec(), self.bound());
        for at in self.instructions() {
            match replace(&at, &mut bound) {
                Some(new) => words.extend(new),
                None => words.extend(&self.words[at.offset..=at.offset + at.operands.len()]),
            }
        }
        words[3] = bound;
        Self { words }
    }

    /// Puts whole instructions in front of the first one for which `before` holds, or at the end.
    pub fn insert(&mut self, words: &[u32], before: impl Fn(&Instruction) -> bool) {
        let at = self.instructions().find(before).map_or(self.words.len(), |instruction| instruction.offset);
        self.words.splice(at..at, words.iter().copied());
    }
}

fn words_of(bytes: &[u8]) -> Result<Vec<u32>, ParseError> {
    let (chunks, rest) = bytes.as_chunks::<4>();
    let words = match chunks.first() {
        Some(&first) if u32::from_le_bytes(first) == MAGIC_NUMBER => {
            chunks.iter().map(|&chunk| u32::from_le_bytes(chunk)).collect()
        }
        Some(&first) if u32::from_be_bytes(first) == MAGIC_NUMBER => {
            chunks.iter().map(|&chunk| u32::from_be_bytes(chunk)).collect()
        }
        _ => {
            return Err(ParseError {
                offset: 0,
                cause: "the file does not start with the magic number".into(),
            });
        }
    };
    match rest {
        [] => Ok(words),
        _ => Err(ParseError { offset: chunks.len(), cause: "the file ends inside a word".into() }),
    }
}

impl Serialize for Module {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_bytes(&self.to_bytes())
    }
}

impl<'de> Deserialize<'de> for Module {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let bytes = serde_bytes::ByteBuf::deserialize(deserializer)?;
        words_of(&bytes).and_then(Self::from_words).map_err(serde::de::Error::custom)
    }
}

impl Instruction<'_> {
    /// `None` when the instruction is newer than the grammar.
    pub fn op(&self) -> Option<Op> {
        grammar::lookup(self.opcode).map(|entry| entry.opcode)
    }

    pub fn is(&self, op: Op) -> bool {
        u32::from(self.opcode) == op as u32
    }

    /// Operand word `index`, or 0 (which is no id) when the instruction is shorter.
    pub fn word(&self, index: usize) -> u32 {
        self.operands.get(index).copied().unwrap_or(0)
    }

    /// The operand words from `index` on.
    pub fn words_from(&self, index: usize) -> &[u32] {
        self.operands.get(index..).unwrap_or_default()
    }

    /// The string that starts at operand word `index`.
    pub fn string(&self, index: usize) -> String {
        let bytes = self.words_from(index).iter().flat_map(|word| word.to_le_bytes());
        String::from_utf8_lossy(&bytes.take_while(|&byte| byte != 0).collect::<Vec<u8>>()).into_owned()
    }

    /// The ids of the result's type and of the result.
    pub fn result(&self) -> (Option<u32>, Option<u32>) {
        use rspirv::grammar::OperandKind::{IdResult, IdResultType};
        let first = grammar::lookup(self.opcode).and_then(|entry| entry.operands.first());
        match first.map(|operand| operand.kind) {
            Some(IdResultType) => (Some(self.word(0)), Some(self.word(1))),
            Some(IdResult) => (None, Some(self.word(0))),
            _ => (None, None),
        }
    }

    pub fn error(&self, cause: impl fmt::Display) -> ParseError {
        ParseError { offset: self.offset, cause: format!("{} {cause}", grammar::opcode_name(self.opcode)) }
    }
}

/// The words of one instruction.
pub fn encode(op: Op, operands: &[u32]) -> Vec<u32> {
    [&[(operands.len() as u32 + 1) << 16 | op as u32], operands].concat()
}

/// The words of a string operand.
pub fn encode_string(text: &str) -> Vec<u32> {
    let mut bytes = text.as_bytes().to_vec();
    bytes.resize(text.len() / 4 * 4 + 4, 0);
    bytes.as_chunks().0.iter().map(|&chunk| u32::from_le_bytes(chunk)).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Instructions of every kind that the grammar knows, and some that it does not, with random operands.
    fn random_words(random: &mut fastrand::Rng) -> Vec<u32> {
        let mut words = vec![MAGIC_NUMBER, 0x0001_0300, random.u32(..), random.u32(..), 0];
        for _ in 0..random.usize(..30) {
            let opcode = if random.bool() { random.u16(..420) } else { random.u16(..) };
            let operands: Vec<u32> = (0..random.usize(..9)).map(|_| random.u32(..40)).collect();
            if grammar::check_operands(&Instruction { offset: 0, opcode, operands: &operands }).is_ok() {
                words.push((operands.len() as u32 + 1) << 16 | u32::from(opcode));
                words.extend(operands);
            }
        }
        words
    }

    #[test]
    fn a_module_read_in_either_byte_order_is_written_back_the_same() {
        for seed in 0..2000 {
            let words = random_words(&mut fastrand::Rng::with_seed(seed));
            let [little, big] = [u32::to_le_bytes, u32::to_be_bytes]
                .map(|order| words.iter().copied().flat_map(order).collect::<Vec<u8>>());
            for bytes in [&little, &big] {
                let module = Module::from_bytes(bytes).unwrap();
                assert_eq!(module.to_bytes(), little, "seed {seed}");
                assert_eq!(
                    module.instructions().map(|at| at.operands.len() + 1).sum::<usize>() + HEADER_WORDS,
                    words.len()
                );
            }
        }
    }

    #[test]
    fn a_broken_module_names_the_word_and_the_instruction() {
        let error = |body: &[u32]| {
            let words = [&[MAGIC_NUMBER, 0x0001_0000, 0, 9, 0], body].concat();
            Module::from_bytes(&words.into_iter().flat_map(u32::to_le_bytes).collect::<Vec<u8>>())
                .unwrap_err()
                .to_string()
        };
        assert_eq!(
            error(&[0x0002_0011, 1, 0x0000_0013]),
            "broken SPIR-V at word 7: OpTypeVoid has a word count of 0"
        );
        assert_eq!(
            error(&[0x0004_0015, 1]),
            "broken SPIR-V at word 5: OpTypeInt has 4 words, but the file ends after 2"
        );
        assert_eq!(
            error(&[0x0002_0015, 1]),
            "broken SPIR-V at word 5: OpTypeInt ends before its operands do"
        );
        assert_eq!(
            error(&[0x0002_000a, u32::MAX]),
            "broken SPIR-V at word 5: OpExtension has a string with no end"
        );
    }
}
