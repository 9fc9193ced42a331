//! The decorations of values, such as `NoContraction` and `NonUniform`. Two values are one only if their styles are.

use rspirv::spirv::{Decoration, Op};
use rustc_hash::FxHashMap;

use super::declined::{Declined, Result};
use crate::spirv::binary::Id;
use crate::spirv::ir::{Index, Instruction};

pub type Decorations<'a> = Vec<(Decoration, &'a [u32])>;

#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub struct Style(u32);

impl Style {
    pub const PLAIN: Self = Self(0);
    const RELAXED: Self = Self(1);
}

pub struct Styles<'a> {
    of_id: FxHashMap<Id, Style>,
    lists: Vec<Decorations<'a>>,
}

impl<'a> Styles<'a> {
    /// Of the ids that are defined from the offset `code` on.
    pub fn of(index: &Index<'a>, code: usize) -> Result<Self> {
        let is_local = |id| {
            index
                .definition(id)
                .is_none_or(|definition| definition.offset >= code && !definition.is(Op::Function))
        };
        let mut by_id: Vec<(Id, Decoration, &[u32])> = Vec::new();
        for encoded in index
            .module
            .globals()
            .filter(|encoded| encoded.op().is_some_and(|op| op.is_annotation()))
        {
            match encoded.decode() {
                Instruction::Decorate {
                    target,
                    decoration,
                    parameters,
                } if is_local(target) => by_id.push((target, decoration, parameters)),
                Instruction::Decorate { .. } | Instruction::MemberDecorate { .. } => {}
                _ if encoded.is(Op::DecorationGroup)
                    || encoded
                        .words()
                        .get(1)
                        .is_none_or(|&target| is_local(Id(target))) =>
                {
                    return Err(Declined::Instruction(encoded.opcode()));
                }
                _ => {}
            }
        }
        by_id.sort_by_key(|&(id, decoration, _)| (id, decoration as u32));
        let mut styles = Self {
            of_id: FxHashMap::default(),
            lists: vec![Vec::new(), vec![(Decoration::RelaxedPrecision, &[])]],
        };
        for own in by_id.chunk_by(|a, b| a.0 == b.0) {
            let list = Vec::from_iter(
                own.iter()
                    .map(|&(_, decoration, parameters)| (decoration, parameters)),
            );
            let number = styles
                .lists
                .iter()
                .position(|known| *known == list)
                .unwrap_or(styles.lists.len());
            if number == styles.lists.len() {
                styles.lists.push(list);
            }
            styles.of_id.insert(own[0].0, Style(number as u32));
        }
        Ok(styles)
    }

    pub fn get(&self, id: Id) -> Style {
        self.of_id.get(&id).copied().unwrap_or_default()
    }

    pub fn decorations(&self, style: Style) -> &Decorations<'a> {
        &self.lists[style.0 as usize]
    }

    pub fn has(&self, style: Style, wanted: Decoration) -> bool {
        self.decorations(style)
            .iter()
            .any(|&(decoration, _)| decoration == wanted)
    }

    /// Whether the instruction is undefined for some operands, so that it must not run where the source would not.
    pub fn promises_of_operands(&self, style: Style) -> bool {
        use Decoration::*;
        style != Style::PLAIN
            && [NoSignedWrap, NoUnsignedWrap, FPFastMathMode]
                .into_iter()
                .any(|promise| self.has(style, promise))
    }

    /// What an instruction of another kind may inherit.
    pub fn precision(&self, style: Style) -> Style {
        if self.has(style, Decoration::RelaxedPrecision) {
            Style::RELAXED
        } else {
            Style::PLAIN
        }
    }
}
