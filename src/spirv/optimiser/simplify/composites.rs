//! Takes composites apart and puts them together, and sees through those that were just made.

use rspirv::spirv::Op;

use super::emitter::Emitter;
use crate::spirv::binary::Id;
use crate::spirv::ir::Instruction;
use crate::spirv::optimiser::ssa::Ssa;

/// A long chain of insertions is not followed to its start.
const FURTHEST_LOOK: usize = 64;
/// A shuffle takes this for a component whose value does not matter.
const ANY_COMPONENT: u32 = u32::MAX;

/// Where a part of a composite comes from.
#[derive(Clone, Copy, PartialEq)]
enum Provenance {
    Value(Id),
    Undefined,
    /// It has to be extracted.
    Within {
        composite: Id,
        position: u32,
    },
}

impl Ssa<'_> {
    fn locate(&self, composite: Id, position: u32) -> Provenance {
        let mut found = Provenance::Within {
            composite,
            position,
        };
        for _ in 0..FURTHEST_LOOK {
            let Provenance::Within {
                composite,
                position,
            } = found
            else {
                break;
            };
            match self.look_into(composite, position) {
                Some(further) => found = further,
                None => break,
            }
        }
        found
    }

    /// Takes one step towards where a part comes from, if the instruction that makes the composite tells.
    fn look_into(&self, composite: Id, position: u32) -> Option<Provenance> {
        use Instruction::*;
        let within = |composite, position| {
            Some(Provenance::Within {
                composite,
                position,
            })
        };
        match self.get(composite)? {
            Undef { .. } => Some(Provenance::Undefined),
            CompositeConstruct {
                result_type,
                constituents,
                ..
            }
            | ConstantComposite {
                result_type,
                constituents,
                ..
            }
            | SpecConstantComposite {
                result_type,
                constituents,
                ..
            } => {
                let shape = self.shape(result_type);
                if shape.part_count() == Some(constituents.len() as u32) {
                    return Some(Provenance::Value(
                        self.resolved(*constituents.get(position as usize)?),
                    ));
                }
                let mut rest = shape.is_vector().then_some(position)?;
                for &piece in constituents {
                    match self.component_count(piece)? {
                        count if count <= rest => rest -= count,
                        1 => return Some(Provenance::Value(self.resolved(piece))),
                        _ => return within(piece, rest),
                    }
                }
                None
            }
            CompositeInsert {
                object,
                indexes: &[at],
                ..
            } if at == position => Some(Provenance::Value(self.resolved(object))),
            CompositeInsert {
                composite,
                indexes: &[at, ..],
                ..
            } if at != position => within(composite, position),
            VectorShuffle {
                vector_1,
                vector_2,
                components,
                ..
            } => {
                let count = self.component_count(vector_1)?;
                match *components.get(position as usize)? {
                    ANY_COMPONENT => Some(Provenance::Undefined),
                    at if at < count => within(vector_1, at),
                    at => within(vector_2, at - count),
                }
            }
            _ => None,
        }
    }

    /// Gives the composite that a value is extracted from, and the path to it.
    fn extraction(&self, value: Id) -> Option<(Id, &[u32])> {
        match self.made_by(Op::CompositeExtract, value)? {
            Instruction::CompositeExtract {
                composite, indexes, ..
            } => Some((composite, indexes)),
            _ => None,
        }
    }

    /// Gives the composite and the path that lead to a value of which `parts` are the first parts, in order.
    fn whole(&self, parts: &[Id]) -> Option<(Id, &[u32])> {
        let outer = |(position, &part): (u32, &Id)| {
            let (composite, path) = self.extraction(part)?;
            let (&last, before) = path.split_last()?;
            (last == position).then_some((composite, before))
        };
        let mut outers = (0..).zip(parts).map(outer);
        let first = outers.next()??;
        outers.all(|other| other == Some(first)).then_some(first)
    }

    /// Gives the vector that a component is taken from, and its position there.
    fn as_component(&self, part: Provenance) -> Option<(Id, u32)> {
        let (vector, position) = match part {
            Provenance::Within {
                composite,
                position,
            } => (composite, position),
            Provenance::Value(value) => match self.extraction(value)? {
                (composite, &[position]) => (composite, position),
                _ => return None,
            },
            Provenance::Undefined => return None,
        };
        self.shape_of(vector)
            .is_vector()
            .then_some((vector, position))
    }
}

impl Emitter<'_, '_> {
    pub fn extract(&mut self, result_type: Id, composite: Id, position: u32) -> Id {
        let (composite, position) = match self.ssa.locate(composite, position) {
            Provenance::Value(value) => return value,
            Provenance::Undefined => return self.ssa.undefined(result_type),
            Provenance::Within {
                composite,
                position,
            } => (composite, position),
        };
        if self.ssa.is_null(composite)
            && let Some(zero) = self.ssa.constant(result_type, |_, _| Some(0))
        {
            return zero;
        }
        if let Some(Instruction::CopyLogical { operand, .. }) =
            self.ssa.made_by(Op::CopyLogical, composite)
            && let Some(their_type) = self.ssa.shape_of(operand).part(position)
        {
            let operand = self.extract(their_type, operand, position);
            return match their_type == result_type {
                true => operand,
                false => self.emit(|result| Instruction::CopyLogical {
                    result_type,
                    result,
                    operand,
                }),
            };
        }
        // A vector is extracted whole, since its other components are likely to be wanted too.
        let outer = self
            .ssa
            .extraction(composite)
            .filter(|_| !self.ssa.shape_of(composite).is_vector());
        let longer = outer.map(|(outer, path)| (outer, [path, &[position]].concat()));
        let own = [position];
        let (composite, indexes) = longer
            .as_ref()
            .map_or((composite, &own[..]), |it| (it.0, &it.1));
        self.emit(|result| Instruction::CompositeExtract {
            result_type,
            result,
            composite,
            indexes,
        })
    }

    pub fn extract_along(&mut self, composite: Id, path: &[u32]) -> Option<Id> {
        let mut ty = self.ssa.type_of(composite)?;
        self.ssa.type_along(ty, path)?;
        let mut value = composite;
        for &position in path {
            ty = self.ssa.shape(ty).part(position)?;
            value = self.extract(ty, value, position);
        }
        Some(value)
    }

    pub fn construct(&mut self, result_type: Id, constituents: &[Id]) -> Id {
        let shape = self.ssa.shape(result_type);
        if shape.part_count() != Some(constituents.len() as u32) {
            return self.emit_construct(result_type, constituents);
        }
        if constituents.iter().all(|&part| self.ssa.is_constant(part)) {
            return self.ssa.constant_composite(result_type, constituents);
        }
        if constituents.iter().all(|&part| self.ssa.is_undefined(part)) {
            return self.ssa.undefined(result_type);
        }
        if let Some((outer, path)) = self.ssa.whole(constituents)
            && let Some(outer_type) = self.ssa.type_of(outer)
            && self.ssa.type_along(outer_type, path) == Some(result_type)
            && let path = path.to_vec()
            && let Some(whole) = self.extract_along(outer, &path)
        {
            return whole;
        }
        if !shape.is_vector() {
            return self.emit_construct(result_type, constituents);
        }
        let components = Vec::from_iter(constituents.iter().copied().map(Provenance::Value));
        self.as_shuffle(result_type, &components)
            .unwrap_or_else(|| {
                let pieces = self.with_whole_vectors(constituents);
                self.emit_construct(result_type, &pieces)
            })
    }

    fn emit_construct(&mut self, result_type: Id, constituents: &[Id]) -> Id {
        self.emit(|result| Instruction::CompositeConstruct {
            result_type,
            result,
            constituents,
        })
    }

    /// Lets a shorter vector stand for its components, where all of them come in order.
    fn with_whole_vectors(&self, components: &[Id]) -> Vec<Id> {
        let mut pieces = Vec::new();
        let mut rest = components;
        while let Some(&first) = rest.first() {
            let run = self
                .ssa
                .as_component(Provenance::Value(first))
                .and_then(|(vector, _)| {
                    let count = self.ssa.component_count(vector)? as usize;
                    let is_whole =
                        self.ssa.whole(rest.get(..count)?).is_some() && count < components.len();
                    is_whole.then_some((vector, count))
                });
            let (piece, count) = run.unwrap_or((first, 1));
            pieces.push(piece);
            rest = &rest[count..];
        }
        pieces
    }

    /// Makes a vector whose components all come from one or two others.
    fn as_shuffle(&mut self, result_type: Id, parts: &[Provenance]) -> Option<Id> {
        let (first, _) = self.ssa.as_component(*parts.first()?)?;
        let offset = self.ssa.component_count(first)?;
        let mut second = None;
        let mut components = Vec::with_capacity(parts.len());
        for &part in parts {
            components.push(match self.ssa.as_component(part)? {
                (vector, position) if vector == first => position,
                (vector, position) if *second.get_or_insert(vector) == vector => offset + position,
                _ => return None,
            });
        }
        if self.ssa.type_of(first) == Some(result_type) && components.iter().copied().eq(0..offset)
        {
            return Some(first);
        }
        // A vector that repeats one extracted component is as short as the shuffle, and the extraction may be shared.
        if matches!(parts[0], Provenance::Value(_)) && parts.iter().all(|&part| part == parts[0]) {
            return None;
        }
        Some(self.emit(|result| Instruction::VectorShuffle {
            result_type,
            result,
            vector_1: first,
            vector_2: second.unwrap_or(first),
            components: &components,
        }))
    }

    /// Makes a vector of these components with one instruction at most, if that can be done.
    fn gather(&mut self, vector_type: Id, parts: &[Provenance]) -> Option<Id> {
        if parts
            .iter()
            .any(|part| matches!(part, Provenance::Within { .. }))
        {
            return self.as_shuffle(vector_type, parts);
        }
        let component_type = self.ssa.shape(vector_type).element()?;
        let value = |part: &Provenance| match *part {
            Provenance::Value(value) => value,
            _ => self.ssa.undefined(component_type),
        };
        let values = Vec::from_iter(parts.iter().map(value));
        Some(self.construct(vector_type, &values))
    }

    pub fn insert(&mut self, result_type: Id, vector: Id, position: u32, object: Id) -> Id {
        let count = self.ssa.shape(result_type).part_count().unwrap_or(0);
        let part = |at| match at == position {
            true => Provenance::Value(object),
            false => self.ssa.locate(vector, at),
        };
        let parts = Vec::from_iter((0..count).map(part));
        if let Some(gathered) = self.gather(result_type, &parts) {
            return gathered;
        }
        let composite = match self.ssa.made_by(Op::CompositeInsert, vector) {
            Some(Instruction::CompositeInsert {
                composite, indexes, ..
            }) if indexes == [position] => composite,
            _ => vector,
        };
        let indexes = &[position];
        self.emit(|result| Instruction::CompositeInsert {
            result_type,
            result,
            object,
            composite,
            indexes,
        })
    }

    /// Gives `None` if the shuffle is needed as it is.
    pub fn shuffle(&mut self, result_type: Id, vectors: [Id; 2], components: &[u32]) -> Option<Id> {
        let [first, second] = vectors;
        let count = self.ssa.component_count(first)?;
        self.ssa.component_count(second)?;
        let part = |&at: &u32| match at {
            ANY_COMPONENT => Provenance::Undefined,
            _ if at < count => self.ssa.locate(first, at),
            _ => self.ssa.locate(second, at - count),
        };
        let parts = Vec::from_iter(components.iter().map(part));
        self.gather(result_type, &parts)
    }
}
