//! Reads the operands of one of clspv's reflection instructions, from first to last.

use rspirv::spirv::Op;

use crate::manifest::Place;
use crate::spirv::binary::Id;
use crate::spirv::ir::Index;
use crate::spirv::reflect::error::ClspvFault;

#[derive(Clone)]
pub struct Operands<'a> {
    index: &'a Index<'a>,
    rest: &'a [Id],
}

impl<'a> Operands<'a> {
    pub fn new(index: &'a Index<'a>, ids: &'a [Id]) -> Self {
        Self { index, rest: ids }
    }

    pub fn id(&mut self) -> Result<Id, ClspvFault> {
        self.rest
            .split_off_first()
            .copied()
            .ok_or(ClspvFault::MissingOperand)
    }

    pub fn defined_as(&mut self, op: Op) -> Result<Id, ClspvFault> {
        let id = self.id()?;
        if self.index.is(id, op) {
            Ok(id)
        } else {
            Err(ClspvFault::WrongOperand(op, id))
        }
    }

    pub fn number(&mut self) -> Result<u32, ClspvFault> {
        let id = self.id()?;
        self.index
            .fixed_constant(id)
            .map(|bits| bits as u32)
            .ok_or(ClspvFault::WrongOperand(Op::Constant, id))
    }

    pub fn string(&mut self) -> Result<String, ClspvFault> {
        let id = self.id()?;
        self.index
            .string(id)
            .ok_or(ClspvFault::WrongOperand(Op::String, id))
    }

    pub fn optional<T>(
        &mut self,
        read: fn(&mut Self) -> Result<T, ClspvFault>,
    ) -> Result<Option<T>, ClspvFault> {
        (!self.rest.is_empty()).then(|| read(self)).transpose()
    }

    /// Reads a set and a binding if `slot`, and then an offset and a size if `range`.
    pub fn place(&mut self, slot: bool, range: bool) -> Result<Place, ClspvFault> {
        let mut number = |wanted: bool| wanted.then(|| self.number()).transpose();
        let place = Place {
            set: number(slot)?,
            binding: number(slot)?,
            offset: number(range)?,
            size: number(range)?,
        };
        place
            .offset
            .unwrap_or(0)
            .checked_add(place.size.unwrap_or(0))
            .ok_or(ClspvFault::RangeTooLong)?;
        Ok(place)
    }
}
