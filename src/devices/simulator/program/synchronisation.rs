//! Lowers barriers and atomic operations.

use rspirv::spirv::{self, Decoration, MemoryAccess, MemorySemantics};

use super::lowering::{Lowering, Place, Result};
use super::memory_model::{Classes, Coherence, Scope, Semantics};
use super::steps::{Action, Atomic, Barrier, Register, Update};
use crate::devices::simulator::number::{FloatOp, IntegerOp, Operation, Primitive};
use crate::spirv::binary::Id;
use crate::spirv::ir::{AtomicUpdateOp, Instruction};

/// What an access says of itself in Vulkan's memory model.
#[derive(Clone, Copy, Default)]
pub struct MemoryOperands {
    pub is_non_private: bool,
    /// The scope in which it is made available or visible.
    pub scope: Option<Id>,
}

impl MemoryOperands {
    pub fn of(flags: Option<MemoryAccess>, parameters: &[u32]) -> Self {
        let flags = flags.unwrap_or(MemoryAccess::NONE);
        let has_scope = flags
            .intersects(MemoryAccess::MAKE_POINTER_AVAILABLE | MemoryAccess::MAKE_POINTER_VISIBLE);
        let scope = parameters
            .get(usize::from(flags.contains(MemoryAccess::ALIGNED)))
            .filter(|_| has_scope);
        Self {
            is_non_private: flags.contains(MemoryAccess::NON_PRIVATE_POINTER),
            scope: scope.copied().map(Id),
        }
    }
}

fn update(op: AtomicUpdateOp, primitive: Primitive) -> Option<Update> {
    use AtomicUpdateOp::*;
    let integer = |op| Operation::Integer(op, primitive.bits());
    Some(Update::Combine(match (op, primitive) {
        (AtomicExchange, _) => return Some(Update::Exchange),
        (AtomicIAdd, _) => integer(IntegerOp::Add),
        (AtomicISub, _) => integer(IntegerOp::Sub),
        (AtomicSMin, _) => integer(IntegerOp::SMin),
        (AtomicUMin, _) => integer(IntegerOp::UMin),
        (AtomicSMax, _) => integer(IntegerOp::SMax),
        (AtomicUMax, _) => integer(IntegerOp::UMax),
        (AtomicAnd, _) => integer(IntegerOp::And),
        (AtomicOr, _) => integer(IntegerOp::Or),
        (AtomicXor, _) => integer(IntegerOp::Xor),
        (AtomicFMinEXT, Primitive::Float(format)) => Operation::Float(FloatOp::Min, format),
        (AtomicFMaxEXT, Primitive::Float(format)) => Operation::Float(FloatOp::Max, format),
        (AtomicFAddEXT, Primitive::Float(format)) => Operation::Float(FloatOp::Add, format),
        (_, Primitive::Integer(_)) => return None,
    }))
}

impl Lowering<'_> {
    fn scope(&mut self, id: Id) -> Result<Scope> {
        Ok(match spirv::Scope::from_u32(self.number(id)?) {
            Some(spirv::Scope::Invocation) => Scope::Invocation,
            Some(spirv::Scope::Subgroup) => Scope::Subgroup,
            Some(spirv::Scope::Workgroup) => Scope::Workgroup,
            _ => Scope::Device,
        })
    }

    fn semantics(&mut self, scope: Id, semantics: Id) -> Result<Semantics> {
        use MemorySemantics as Bits;
        let bits = Bits::from_bits_retain(self.number(semantics)?);
        let both = Bits::ACQUIRE_RELEASE | Bits::SEQUENTIALLY_CONSISTENT;
        Ok(Semantics {
            scope: self.scope(scope)?,
            classes: Classes(
                [
                    Bits::WORKGROUP_MEMORY,
                    Bits::UNIFORM_MEMORY,
                    Bits::IMAGE_MEMORY,
                ]
                .map(|class| bits.contains(class)),
            ),
            acquires: bits.intersects(Bits::ACQUIRE | both),
            releases: bits.intersects(Bits::RELEASE | both),
            makes_available: bits.contains(Bits::MAKE_AVAILABLE),
            makes_visible: bits.contains(Bits::MAKE_VISIBLE),
        })
    }

    /// GLSL's older model has only a decoration, and in practice a workgroup sees its own writes without it.
    pub fn coherence(&mut self, is_decorated: bool, operands: MemoryOperands) -> Result<Coherence> {
        if !self.program.has_vulkan_memory_model {
            return Ok(Coherence {
                is_private: false,
                scope: if is_decorated {
                    Scope::Device
                } else {
                    Scope::Workgroup
                },
            });
        }
        let scope = operands
            .scope
            .map_or(Ok(Scope::Invocation), |scope| self.scope(scope))?;
        Ok(Coherence {
            is_private: !operands.is_non_private,
            scope,
        })
    }

    pub fn is_coherent(&self, id: Id, member: Option<u32>) -> bool {
        [Decoration::Coherent, Decoration::Volatile]
            .into_iter()
            .any(|decoration| self.index.is_decorated(id, member, decoration))
    }

    pub fn barrier(&mut self, execution: Option<Id>, memory: Id, semantics: Id) -> Result {
        let among = execution.map(|scope| self.scope(scope)).transpose()?;
        let barrier = Barrier {
            among: among.map(|scope| scope.min(Scope::Workgroup)),
            semantics: self.semantics(memory, semantics)?,
        };
        self.emit(Action::Barrier(barrier), &[], &[]);
        Ok(())
    }

    /// Gives the value that was there before.
    pub fn atomic(&mut self, instruction: Instruction, pointer: Id) -> Result<Vec<Register>> {
        use Instruction::*;
        let pointer = self.pointer(pointer)?;
        let (Place::Memory(address), 1) = (pointer.place, pointer.target.count) else {
            return Err(self.malformed());
        };
        let primitive = self.expect(pointer.target.primitive())?;
        let by = |op| update(op, primitive);
        let (update, memory, semantics, operands) = match instruction {
            AtomicLoad {
                memory, semantics, ..
            } => (Some(Update::None), memory, semantics, vec![]),
            AtomicStore {
                memory,
                semantics,
                value,
                ..
            } => (Some(Update::Store), memory, semantics, vec![value]),
            AtomicUpdate {
                op,
                memory,
                semantics,
                value,
                ..
            } => (by(op), memory, semantics, vec![value]),
            AtomicIIncrement {
                memory, semantics, ..
            } => (by(AtomicUpdateOp::AtomicIAdd), memory, semantics, vec![]),
            AtomicIDecrement {
                memory, semantics, ..
            } => (by(AtomicUpdateOp::AtomicISub), memory, semantics, vec![]),
            AtomicCompareExchange {
                memory,
                equal,
                value,
                comparator,
                ..
            }
            | AtomicCompareExchangeWeak {
                memory,
                equal,
                value,
                comparator,
                ..
            } => (
                Some(Update::CompareExchange),
                memory,
                equal,
                vec![value, comparator],
            ),
            _ => return Err(self.malformed()),
        };
        let mut inputs = [address.base, self.constant(1), self.constant(1)];
        for (input, operand) in inputs[1..].iter_mut().zip(operands) {
            *input = self.scalar(operand)?;
        }
        let semantics = self.semantics(memory, semantics)?;
        let coherence = Coherence {
            is_private: false,
            scope: semantics.scope,
        };
        let atomic = Atomic {
            access: self.access(&pointer, address, coherence)?,
            update: self.expect(update)?,
            semantics,
        };
        Ok(vec![self.make(Action::Atomic(atomic.into()), &inputs)])
    }
}
