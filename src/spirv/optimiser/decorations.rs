//! The decorations of values, such as `NoContraction` and `NonUniform`. Two values are merged only if theirs are equal.

use rspirv::spirv::{Decoration, Op};

use super::declined::{Declined, Result};
use super::table::{Table, key};
use crate::spirv::binary::Id;
use crate::spirv::ir::{Index, Instruction};

key! {
    /// All the decorations of one value.
    DecorationSet
}

impl DecorationSet {
    pub const NONE: Self = Self(0);
    pub const RELAXED_PRECISION: Self = Self(1);
    pub const NON_WRITABLE: Self = Self(2);
    pub const ALIASED_POINTER: Self = Self(3);
}

type WithParameters<'a> = (Decoration, &'a [u32]);

pub struct Decorations<'a> {
    of_id: Table<Id, DecorationSet>,
    sets: Table<DecorationSet, Vec<WithParameters<'a>>>,
}

impl<'a> Decorations<'a> {
    /// Reads those of the ids that are defined inside functions, which start at the offset `code`.
    pub fn of(index: &Index<'a>, code: usize) -> Result<Self> {
        let is_local = |id| {
            let definition = index.definition(id);
            definition.is_none_or(|found| found.offset >= code && !found.is(Op::Function))
        };
        let mut found = Vec::new();
        for encoded in index.module.globals() {
            let Some(op) = encoded.op().filter(|op| op.is_annotation()) else {
                continue;
            };
            let target = encoded.words().get(1).copied().map(Id);
            if op != Op::DecorationGroup && !target.is_none_or(is_local) {
                continue;
            }
            let Instruction::Decorate {
                target,
                decoration,
                parameters,
            } = encoded.decode()
            else {
                return Err(Declined::Instruction(encoded.opcode()));
            };
            found.push((target, (decoration, parameters)));
        }
        found.sort_by_key(|&(id, (decoration, _))| (id, decoration as u32));

        let only = |decoration| vec![(decoration, &[][..])];
        let mut all = Self {
            of_id: Table::filled(index.module.header().bound as usize, DecorationSet::NONE),
            sets: Table::from(vec![
                Vec::new(),
                only(Decoration::RelaxedPrecision),
                only(Decoration::NonWritable),
                only(Decoration::AliasedPointer),
            ]),
        };
        for of_one_id in found.chunk_by(|a, b| a.0 == b.0) {
            let (id, _) = of_one_id[0];
            let set = all.set_with(Vec::from_iter(of_one_id.iter().map(|&(_, it)| it)));
            *all.of_id.get_mut(id).ok_or(Declined::Malformed(id))? = set;
        }
        Ok(all)
    }

    fn set_with(&mut self, members: Vec<WithParameters<'a>>) -> DecorationSet {
        let known = self.sets.keys().find(|&set| self.sets[set] == members);
        known.unwrap_or_else(|| self.sets.push(members))
    }

    pub fn of_id(&self, id: Id) -> DecorationSet {
        self.of_id.get(id).copied().unwrap_or(DecorationSet::NONE)
    }

    pub fn members(&self, set: DecorationSet) -> &[WithParameters<'a>] {
        &self.sets[set]
    }

    pub fn has(&self, set: DecorationSet, wanted: Decoration) -> bool {
        let mut members = self.members(set).iter();
        members.any(|&(decoration, _)| decoration == wanted)
    }

    /// Gives the part of the set that an instruction of another kind may inherit.
    pub fn precision(&self, set: DecorationSet) -> DecorationSet {
        if self.has(set, Decoration::RelaxedPrecision) {
            DecorationSet::RELAXED_PRECISION
        } else {
            DecorationSet::NONE
        }
    }
}
