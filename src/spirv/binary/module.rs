//! A module's words, split into instructions.

use std::ops::Range;

use rspirv::spirv::{MAGIC_NUMBER, Op};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::encoded::Encoded;
use super::error::{Damage, Malformation, ParseError};
use super::id::Id;
use super::opcode::Opcode;
use super::operands::check_operands;
use crate::manifest::target::Version;

/// The first words of a module.
#[derive(Clone, Copy, Debug)]
pub struct Header {
    version: u32,
    generator: u32,
    /// One more than the largest id.
    pub bound: u32,
    schema: u32,
}

impl Header {
    const WORDS: usize = 5;
    const BOUND_OFFSET: usize = 3;

    /// Of a module with no ids.
    pub fn new(Version(major, minor): Version) -> Self {
        Self {
            version: u32::from_be_bytes([0, major, minor, 0]),
            generator: 0,
            bound: 1,
            schema: 0,
        }
    }

    pub fn version(self) -> Version {
        let [_, major, minor, _] = self.version.to_be_bytes();
        Version(major, minor)
    }
}

/// A module whose instructions are all whole. Nothing more is known of it.
#[derive(Clone, Debug, PartialEq)]
pub struct Module {
    words: Vec<u32>,
}

impl Module {
    /// Reads a module of either byte order, and checks each instruction by itself.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self, ParseError> {
        let module = Self::from_words(words_of(bytes)?)?;
        let bound = module.header().bound;
        for encoded in module.instructions() {
            check_operands(encoded).map_err(|fault| encoded.damage(fault))?;
            if let Some(id) = encoded.result().filter(|id| id.0 >= bound) {
                return Err(encoded.damage(Malformation::IdPastBound {
                    opcode: encoded.opcode(),
                    id,
                    bound,
                }));
            }
        }
        Ok(module)
    }

    /// Takes words that a compiler has just made; only their framing is checked.
    pub fn from_words(words: Vec<u32>) -> Result<Self, ParseError> {
        if words.len() < Header::WORDS {
            return Err(Damage {
                offset: words.len(),
                fault: Malformation::EndsInsideHeader,
            });
        }
        let bound = words[Header::BOUND_OFFSET];
        if bound > Id::LIMIT {
            return Err(Damage {
                offset: Header::BOUND_OFFSET,
                fault: Malformation::TooManyIds(bound),
            });
        }
        let mut offset = Header::WORDS;
        while let Some(&first) = words.get(offset) {
            let opcode = Opcode(first as u16);
            let count = (first >> 16) as usize;
            let left = words.len() - offset;
            if count == 0 {
                return Err(Damage {
                    offset,
                    fault: Malformation::NoWords(opcode),
                });
            }
            if count > left {
                return Err(Damage {
                    offset,
                    fault: Malformation::EndsInsideInstruction {
                        opcode,
                        count,
                        left,
                    },
                });
            }
            offset += count;
        }
        Ok(Self { words })
    }

    /// For the editor, whose parts hold only whole instructions.
    pub(in crate::spirv) fn from_parts(header: Header, parts: &[&[u32]]) -> Self {
        let mut words =
            Vec::with_capacity(Header::WORDS + parts.iter().map(|part| part.len()).sum::<usize>());
        words.extend([
            MAGIC_NUMBER,
            header.version,
            header.generator,
            header.bound,
            header.schema,
        ]);
        parts.iter().for_each(|part| words.extend_from_slice(part));
        Self { words }
    }

    /// What a driver or a tool takes.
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

    pub fn header(&self) -> Header {
        let &[_, version, generator, bound, schema] =
            self.words.first_chunk().expect("a module has a header");
        Header {
            version,
            generator,
            bound,
            schema,
        }
    }

    pub fn version(&self) -> Version {
        self.header().version()
    }

    pub fn instructions(&self) -> impl Iterator<Item = Encoded<'_>> + Clone {
        self.between(Header::WORDS..self.words.len())
    }

    /// The instructions before the first function.
    pub fn globals(&self) -> impl Iterator<Item = Encoded<'_>> + Clone {
        self.instructions()
            .take_while(|encoded| !encoded.is(Op::Function))
    }

    /// The instructions from the first function on.
    pub fn code(&self) -> impl Iterator<Item = Encoded<'_>> + Clone {
        self.instructions()
            .skip_while(|encoded| !encoded.is(Op::Function))
    }

    /// The instructions in a range of offsets, which starts at an instruction.
    pub fn between(
        &self,
        Range { mut start, end }: Range<usize>,
    ) -> impl Iterator<Item = Encoded<'_>> + Clone {
        std::iter::from_fn(move || {
            let encoded = (start < end).then(|| self.instruction_at(start))?;
            start = encoded.end();
            Some(encoded)
        })
    }

    /// `offset` is that of one of this module's instructions.
    pub fn instruction_at(&self, offset: usize) -> Encoded<'_> {
        let count = (self.words[offset] >> 16) as usize;
        Encoded {
            offset,
            words: &self.words[offset..offset + count],
        }
    }
}

fn words_of(bytes: &[u8]) -> Result<Vec<u32>, ParseError> {
    let (chunks, rest) = bytes.as_chunks::<4>();
    let words = match chunks.first() {
        Some(&first) if u32::from_le_bytes(first) == MAGIC_NUMBER => chunks
            .iter()
            .map(|&chunk| u32::from_le_bytes(chunk))
            .collect(),
        Some(&first) if u32::from_be_bytes(first) == MAGIC_NUMBER => chunks
            .iter()
            .map(|&chunk| u32::from_be_bytes(chunk))
            .collect(),
        _ => {
            return Err(Damage {
                offset: 0,
                fault: Malformation::NoMagicNumber,
            });
        }
    };
    if !rest.is_empty() {
        return Err(Damage {
            offset: chunks.len(),
            fault: Malformation::EndsInsideWord,
        });
    }
    Ok(words)
}

impl Serialize for Module {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_bytes(&self.to_bytes())
    }
}

impl<'de> Deserialize<'de> for Module {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let bytes = serde_bytes::ByteBuf::deserialize(deserializer)?;
        words_of(&bytes)
            .and_then(Self::from_words)
            .map_err(serde::de::Error::custom)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn error(bound: u32, body: &[u32]) -> String {
        let words = [&[MAGIC_NUMBER, 0x0001_0000, 0, bound, 0], body].concat();
        let bytes: Vec<u8> = words.into_iter().flat_map(u32::to_le_bytes).collect();
        Module::from_bytes(&bytes).unwrap_err().to_string()
    }

    #[test]
    fn a_broken_module_names_the_word_and_the_instruction() {
        for (bound, body, expected) in [
            (
                9,
                &[0x0002_0011, 1, 0x0000_0013][..],
                "7: OpTypeVoid has a word count of 0",
            ),
            (
                9,
                &[0x0004_0015, 1],
                "5: OpTypeInt has 4 words, but the file ends after 2",
            ),
            (
                9,
                &[0x0002_0015, 1],
                "5: OpTypeInt ends before its operands do",
            ),
            (
                9,
                &[0x0002_000a, u32::MAX],
                "5: OpExtension has a string with no end",
            ),
            (
                9,
                &[0x0002_0013, 9],
                "5: OpTypeVoid defines %9, which is not below the header's bound of 9",
            ),
            (
                u32::MAX,
                &[],
                "3: the header's bound of 4294967295 ids is over the limit of 4194303",
            ),
        ] {
            assert_eq!(
                error(bound, body),
                format!("broken SPIR-V at word {expected}")
            );
        }
    }

    #[test]
    fn a_big_endian_module_is_written_back_little_endian() {
        let words = [MAGIC_NUMBER, 0x0001_0300, 7, 2, 0, 0x0002_0013, 1];
        let module = Module::from_bytes(words.map(u32::to_be_bytes).as_flattened()).unwrap();
        assert_eq!(module.version(), Version(1, 3));
        assert_eq!(
            module.to_bytes(),
            words.map(u32::to_le_bytes).as_flattened()
        );
    }
}
