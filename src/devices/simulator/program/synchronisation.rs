//! Lowers barriers and atomic operations.

use rspirv::spirv::{MemorySemantics, Scope};

use super::lowering::{Lowering, Place, Result};
use super::steps::{Action, Among, Atomic, Barrier, Register, Update};
use crate::devices::simulator::number::{FloatOp, IntegerOp, Operation, Primitive};
use crate::spirv::binary::Id;
use crate::spirv::ir::{AtomicUpdateOp, Instruction};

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
    pub fn barrier(&mut self, execution: Option<Id>, semantics: Id) -> Result {
        let among = match execution.map(|scope| self.number(scope)).transpose()? {
            None => None,
            Some(scope) if scope == Scope::Subgroup as u32 => Some(Among::Subgroup),
            Some(_) => Some(Among::Workgroup),
        };
        let semantics = MemorySemantics::from_bits_retain(self.number(semantics)?);
        let barrier = Barrier {
            among,
            orders_shared: semantics.contains(MemorySemantics::WORKGROUP_MEMORY),
            orders_resources: semantics
                .intersects(MemorySemantics::UNIFORM_MEMORY | MemorySemantics::IMAGE_MEMORY),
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
        let (update, semantics, operands) = match instruction {
            AtomicLoad { semantics, .. } => (Some(Update::None), semantics, vec![]),
            AtomicStore {
                semantics, value, ..
            } => (Some(Update::Exchange), semantics, vec![value]),
            AtomicUpdate {
                op,
                semantics,
                value,
                ..
            } => (by(op), semantics, vec![value]),
            AtomicIIncrement { semantics, .. } => {
                (by(AtomicUpdateOp::AtomicIAdd), semantics, vec![])
            }
            AtomicIDecrement { semantics, .. } => {
                (by(AtomicUpdateOp::AtomicISub), semantics, vec![])
            }
            AtomicCompareExchange {
                equal,
                value,
                comparator,
                ..
            }
            | AtomicCompareExchangeWeak {
                equal,
                value,
                comparator,
                ..
            } => (
                Some(Update::CompareExchange),
                equal,
                vec![value, comparator],
            ),
            _ => return Err(self.malformed()),
        };
        let mut inputs = [address.base, self.constant(1), self.constant(1)];
        for (input, operand) in inputs[1..].iter_mut().zip(operands) {
            *input = self.scalar(operand)?;
        }
        let releasing = MemorySemantics::RELEASE
            | MemorySemantics::ACQUIRE_RELEASE
            | MemorySemantics::SEQUENTIALLY_CONSISTENT;
        let atomic = Atomic {
            access: self.access(&pointer, address)?,
            update: self.expect(update)?,
            releases: self.number(semantics)? & releasing.bits() != 0,
        };
        Ok(vec![self.make(Action::Atomic(atomic.into()), &inputs)])
    }
}
