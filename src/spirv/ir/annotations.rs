//! Finds the debug names and the decorations of ids, and of the members of structures.

use rspirv::spirv::{Decoration, Op};

use super::instruction_set::Instruction;
use crate::spirv::binary::{Id, Module, Text};

/// An id, or one member of the structure with that id.
type Target = (Id, Option<u32>);

/// Both lists are sorted by key. Where a key stands twice, the later counts.
pub struct Annotations<'a> {
    names: Vec<(Target, Text<'a>)>,
    decorations: Vec<((Target, Decoration), &'a [u32])>,
}

impl<'a> Annotations<'a> {
    pub fn of(module: &'a Module) -> Self {
        let mut names = Vec::new();
        let mut decorations = Vec::new();
        let wanted = [Op::Name, Op::MemberName, Op::Decorate, Op::MemberDecorate];
        for encoded in module
            .globals()
            .filter(|encoded| wanted.iter().any(|&op| encoded.is(op)))
        {
            match encoded.decode() {
                Instruction::Name { target, name } => names.push(((target, None), name)),
                Instruction::MemberName {
                    structure_type,
                    member,
                    name,
                } => {
                    names.push(((structure_type, Some(member)), name));
                }
                Instruction::Decorate {
                    target,
                    decoration,
                    parameters,
                } => {
                    decorations.push((((target, None), decoration), parameters));
                }
                Instruction::MemberDecorate {
                    structure_type,
                    member,
                    decoration,
                    parameters,
                } => {
                    decorations.push((((structure_type, Some(member)), decoration), parameters));
                }
                _ => {}
            }
        }
        names.sort_by_key(|(key, _)| *key);
        decorations.sort_by_key(|(key, _)| *key);
        Self { names, decorations }
    }

    pub fn name(&self, target: Target) -> Option<Text<'a>> {
        last_with_key(&self.names, target)
    }

    /// The decoration's parameters.
    pub fn decoration(&self, target: Target, decoration: Decoration) -> Option<&'a [u32]> {
        last_with_key(&self.decorations, (target, decoration))
    }
}

fn last_with_key<K: Ord, V: Copy>(sorted: &[(K, V)], key: K) -> Option<V> {
    let (found, value) = sorted[..sorted.partition_point(|(other, _)| *other <= key)].last()?;
    (*found == key).then_some(*value)
}
