//! Between an instruction's words and its typed form, and the questions that need no index.

use rspirv::spirv::{Capability, MemoryModel, Op};

use super::instruction_set::Instruction;
use crate::spirv::binary::{Encoded, Id, Module, Opcode};

impl<'a> Encoded<'a> {
    /// Encoding the result gives the same words again.
    pub fn decode(self) -> Instruction<'a> {
        Instruction::of(self.opcode(), &self.words()[1..])
    }
}

impl<'a> Instruction<'a> {
    fn of(opcode: Opcode, operands: &'a [u32]) -> Self {
        let mut rest = operands;
        let typed = match opcode.op() {
            Some(op) => Self::read(op, &mut rest),
            None => None,
        };
        match typed {
            Some(typed) if rest.is_empty() => typed,
            _ => Self::Other {
                opcode: opcode.0,
                operands,
            },
        }
    }

    /// Appends the instruction's words, and gives its opcode.
    pub(in crate::spirv) fn encode(self, words: &mut Vec<u32>) -> Opcode {
        let start = words.len();
        words.push(0);
        let opcode = self.write_operands(words);
        let count =
            u16::try_from(words.len() - start).expect("an instruction has at most 65,535 words");
        words[start] = u32::from(count) << 16 | u32::from(opcode);
        Opcode(opcode)
    }

    /// The operation that an `OpSpecConstantOp` holds, as if it stood by itself in `buffer`.
    pub fn embedded(self, buffer: &mut Vec<u32>) -> Option<Instruction<'_>> {
        let Self::SpecConstantOp {
            result_type,
            result,
            opcode,
            operands,
        } = self
        else {
            return None;
        };
        *buffer = [&[result_type.0, result.0], operands].concat();
        Some(Instruction::of(opcode.into(), buffer))
    }

    /// The pointer of an atomic instruction.
    pub fn atomic_pointer(self) -> Option<Id> {
        match self {
            Self::AtomicUpdate { pointer, .. }
            | Self::AtomicLoad { pointer, .. }
            | Self::AtomicStore { pointer, .. }
            | Self::AtomicCompareExchange { pointer, .. }
            | Self::AtomicCompareExchangeWeak { pointer, .. }
            | Self::AtomicIIncrement { pointer, .. }
            | Self::AtomicIDecrement { pointer, .. } => Some(pointer),
            _ => None,
        }
    }
}

impl Module {
    /// The declared capabilities; one that is newer than the grammar comes as its number.
    pub fn capabilities(&self) -> impl Iterator<Item = Result<Capability, u32>> {
        self.globals()
            .filter(|encoded| encoded.is(Op::Capability))
            .filter_map(|encoded| match encoded.decode() {
                Instruction::Capability { capability } => Some(Ok(capability)),
                Instruction::Other {
                    operands: &[number],
                    ..
                } => Some(Err(number)),
                _ => None,
            })
    }

    /// The declared extensions.
    pub fn extensions(&self) -> impl Iterator<Item = String> {
        self.every_global(Op::Extension)
            .filter_map(|instruction| match instruction {
                Instruction::Extension { name } => Some(name.to_string()),
                _ => None,
            })
    }

    /// The ids of the imports whose names start with `prefix`.
    pub fn imports(&self, prefix: &str) -> Vec<Id> {
        let named = |instruction| match instruction {
            Instruction::ExtInstImport { result, name } if name.starts_with(prefix) => Some(result),
            _ => None,
        };
        self.every_global(Op::ExtInstImport)
            .filter_map(named)
            .collect()
    }

    pub fn has_vulkan_memory_model(&self) -> bool {
        self.every_global(Op::MemoryModel).any(|instruction| {
            matches!(
                instruction,
                Instruction::MemoryModel {
                    memory_model: MemoryModel::Vulkan,
                    ..
                }
            )
        })
    }

    /// Each `op` that stands before the first function.
    pub fn every_global(&self, op: Op) -> impl Iterator<Item = Instruction<'_>> {
        self.globals()
            .filter(move |encoded| encoded.is(op))
            .map(Encoded::decode)
    }
}

#[cfg(test)]
mod tests {
    use rspirv::spirv::StorageClass;

    use super::*;
    use crate::spirv::ir::BinaryOp;

    #[test]
    fn any_words_are_encoded_again_as_they_were() {
        let mut typed = 0;
        let mut random = fastrand::Rng::with_seed(1);
        for opcode in (0..7000).flat_map(|opcode| [opcode; 40]) {
            let operands: Vec<u32> = (0..random.usize(..10)).map(|_| random.u32(..12)).collect();
            let instruction = Instruction::of(Opcode(opcode), &operands);
            typed += usize::from(!matches!(instruction, Instruction::Other { .. }));
            let mut words = Vec::new();
            instruction.encode(&mut words);
            assert_eq!(
                words,
                [
                    &[(operands.len() as u32 + 1) << 16 | u32::from(opcode)],
                    &operands[..]
                ]
                .concat()
            );
        }
        assert!(typed > 2000, "{typed}");
    }

    #[test]
    fn operands_have_their_names_and_a_newer_one_makes_the_instruction_other() {
        assert_eq!(
            Instruction::of(Op::ISub.into(), &[1, 2, 3, 4]),
            Instruction::Binary {
                op: BinaryOp::ISub,
                result_type: Id(1),
                result: Id(2),
                left: Id(3),
                right: Id(4)
            }
        );
        assert_eq!(
            Instruction::of(Op::TypePointer.into(), &[1, 4, 2]),
            Instruction::TypePointer {
                result: Id(1),
                storage_class: StorageClass::Workgroup,
                pointee: Id(2)
            }
        );
        assert_eq!(
            Instruction::of(Op::TypePointer.into(), &[1, 99_999, 2]),
            Instruction::Other {
                opcode: Op::TypePointer as u16,
                operands: &[1, 99_999, 2]
            }
        );
    }
}
