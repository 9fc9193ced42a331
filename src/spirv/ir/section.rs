//! The parts of a module, in the order that SPIR-V's logical layout gives them.

use rspirv::spirv::Op;

use crate::spirv::binary::Opcode;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Section {
    Capabilities,
    Extensions,
    Imports,
    MemoryModel,
    EntryPoints,
    ExecutionModes,
    Debug,
    Annotations,
    /// Types, constants and global variables.
    Globals,
    Functions,
}

impl Section {
    pub const COUNT: usize = Self::Functions as usize + 1;

    /// The first section in which the instruction may stand. Code counts as `Globals`, since it is only the
    /// `OpFunction` before it that ends that section.
    pub fn of(opcode: Opcode) -> Self {
        let Some(entry) = opcode.grammar() else {
            return Self::Capabilities;
        };
        match entry.opcode {
            Op::Capability => Self::Capabilities,
            Op::Extension => Self::Extensions,
            Op::ExtInstImport => Self::Imports,
            Op::MemoryModel => Self::MemoryModel,
            Op::EntryPoint | Op::SamplerImageAddressingModeNV => Self::EntryPoints,
            Op::ExecutionMode | Op::ExecutionModeId => Self::ExecutionModes,
            Op::Function => Self::Functions,
            Op::Line | Op::NoLine => Self::Globals,
            op if op.is_debug() => Self::Debug,
            op if op.is_annotation() => Self::Annotations,
            _ => Self::Globals,
        }
    }
}
