//! Takes composites apart and puts them together, and sees through those that were just made.

use rspirv::spirv::Op;

use super::builder::Builder;
use super::code::{Code, NO_ID};
use crate::spirv::binary::Id;
use crate::spirv::ir::Instruction;

/// A long chain of insertions is not followed to its start.
const FURTHEST_LOOK: usize = 64;

/// Where a part of a composite comes from.
enum Part {
    Value(Id),
    Unset,
    /// It has to be extracted from this composite.
    Within(Id, u32),
}

impl Code<'_> {
    /// The parts of a vector, a matrix, a structure, or an array whose length no specialisation can change.
    pub fn part_count(&self, ty: Id) -> Option<u32> {
        match self.index.get(ty)? {
            Instruction::TypeVector {
                component_count: count,
                ..
            }
            | Instruction::TypeMatrix {
                column_count: count,
                ..
            } => Some(count),
            Instruction::TypeArray { length, .. } => self.bits(length)?.try_into().ok(),
            Instruction::TypeStruct { member_types, .. } => Some(member_types.len() as u32),
            _ => None,
        }
    }

    pub fn part_type(&self, ty: Id, part: u32) -> Option<Id> {
        match self.index.get(ty)? {
            Instruction::TypeStruct { member_types, .. } => member_types
                .get(part as usize)
                .copied()
                .filter(|&member| self.index.is_defined_before(member, ty)),
            _ => self.index.inner_type(ty),
        }
    }

    pub fn is_vector(&self, ty: Id) -> bool {
        self.index.is(ty, Op::TypeVector)
    }

    pub fn is_constant(&self, id: Id) -> bool {
        let op = self.definition(id).and_then(|definition| definition.op());
        matches!(
            op,
            Some(Op::Constant | Op::ConstantTrue | Op::ConstantFalse | Op::ConstantComposite)
        )
    }

    /// The components of a scalar or a vector. A long vector has its length in a constant, and is left alone.
    pub fn width(&self, value: Id) -> Option<u32> {
        match self.get(self.type_of(value))? {
            Instruction::TypeVector {
                component_count, ..
            } => Some(component_count).filter(|&count| count > 1),
            Instruction::TypeBool { .. }
            | Instruction::TypeInt { .. }
            | Instruction::TypeFloat { .. } => Some(1),
            _ => None,
        }
    }

    fn locate(&self, mut composite: Id, mut part: u32) -> Part {
        for _ in 0..FURTHEST_LOOK {
            (composite, part) = match self.get(composite) {
                Some(Instruction::Undef { .. }) => return Part::Unset,
                Some(
                    Instruction::CompositeConstruct {
                        result_type,
                        constituents,
                        ..
                    }
                    | Instruction::ConstantComposite {
                        result_type,
                        constituents,
                        ..
                    },
                ) => {
                    if self.part_count(result_type) == Some(constituents.len() as u32)
                        && let Some(&value) = constituents.get(part as usize)
                    {
                        return Part::Value(value);
                    }
                    if constituents
                        .iter()
                        .any(|&piece| self.width(piece).is_none())
                        || !self.is_vector(result_type)
                    {
                        break;
                    }
                    let places =
                        |piece| (0..self.width(piece).unwrap_or(0)).map(move |at| (piece, at));
                    let mut pieces = constituents.iter().copied().flat_map(places);
                    match pieces.nth(part as usize) {
                        Some((piece, _)) if self.width(piece) == Some(1) => {
                            return Part::Value(piece);
                        }
                        Some(inner) => inner,
                        None => break,
                    }
                }
                Some(Instruction::CompositeInsert {
                    object,
                    composite,
                    indexes: &[at],
                    ..
                }) => {
                    if at == part {
                        return Part::Value(object);
                    }
                    (composite, part)
                }
                Some(Instruction::VectorShuffle {
                    vector_1,
                    vector_2,
                    components,
                    ..
                }) => match components.get(part as usize).zip(self.width(vector_1)) {
                    Some((&u32::MAX, _)) | None => break,
                    Some((&at, width)) if at < width => (vector_1, at),
                    Some((&at, width)) => (vector_2, at - width),
                },
                _ => break,
            };
        }
        Part::Within(composite, part)
    }

    /// The composite that `parts` are the parts of, in order, if there is one.
    pub fn whole(&self, parts: &[Id]) -> Option<(Id, &[u32])> {
        let origin = |(number, &part): (u32, &Id)| match self.get(part)? {
            Instruction::CompositeExtract {
                composite,
                indexes: [path @ .., last],
                ..
            } if *last == number => Some((composite, path)),
            _ => None,
        };
        let mut origins = (0..).zip(parts).map(origin);
        let first = origins.next()??;
        origins.all(|other| other == Some(first)).then_some(first)
    }

    pub fn type_along(&self, composite: Id, path: &[u32]) -> Option<Id> {
        path.iter().try_fold(self.type_of(composite), |ty, &part| {
            self.part_type(ty, part)
        })
    }
}

impl Builder<'_, '_> {
    pub fn extract(&mut self, result_type: Id, composite: Id, part: u32) -> Id {
        let (mut composite, part) = match self.code.locate(composite, part) {
            Part::Value(value) => return value,
            Part::Unset => return self.code.undefined(result_type),
            Part::Within(composite, part) => (composite, part),
        };
        let mut path = Vec::new();
        match self.code.get(composite) {
            Some(Instruction::CompositeExtract {
                result_type,
                composite: outer,
                indexes,
                ..
            }) if !self.code.is_vector(result_type) => {
                path.extend(indexes);
                composite = outer;
            }
            Some(Instruction::CopyLogical { operand, .. }) => {
                if let Some(theirs) = self.code.part_type(self.code.type_of(operand), part) {
                    let operand = self.extract(theirs, operand, part);
                    return if theirs == result_type {
                        operand
                    } else {
                        self.emit(Instruction::CopyLogical {
                            result_type,
                            result: NO_ID,
                            operand,
                        })
                    };
                }
            }
            _ => {}
        }
        path.push(part);
        self.emit(Instruction::CompositeExtract {
            result_type,
            result: NO_ID,
            composite,
            indexes: &path,
        })
    }

    pub fn extract_along(&mut self, composite: Id, path: &[u32]) -> Option<Id> {
        self.code.type_along(composite, path)?;
        path.iter().try_fold(composite, |outer, &part| {
            Some(self.extract(
                self.code.part_type(self.code.type_of(outer), part)?,
                outer,
                part,
            ))
        })
    }

    pub fn construct(&mut self, result_type: Id, constituents: &[Id]) -> Id {
        let (code, result) = (&mut *self.code, NO_ID);
        if code.part_count(result_type) == Some(constituents.len() as u32) {
            if constituents.iter().all(|&part| code.is_constant(part)) {
                return code.declare(Instruction::ConstantComposite {
                    result_type,
                    result,
                    constituents,
                });
            }
            if let Some((outer, path)) = code.whole(constituents)
                && code.type_along(outer, path) == Some(result_type)
            {
                let path = path.to_vec();
                if let Some(whole) = self.extract_along(outer, &path) {
                    return whole;
                }
            }
            if let Some(shuffled) = self.as_shuffle(result_type, constituents) {
                return shuffled;
            }
        }
        self.emit(Instruction::CompositeConstruct {
            result_type,
            result,
            constituents,
        })
    }

    /// A vector whose components all come from one other.
    fn as_shuffle(&mut self, result_type: Id, components: &[Id]) -> Option<Id> {
        let origin = |&component: &Id| match self.code.get(component)? {
            Instruction::CompositeExtract {
                composite,
                indexes: &[at],
                ..
            } => Some((composite, at)),
            _ => None,
        };
        let (vector, _) = origin(components.first()?).filter(|&(vector, _)| {
            self.code.is_vector(result_type) && self.code.is_vector(self.code.type_of(vector))
        })?;
        let places = components.iter().map(|component| {
            origin(component)
                .filter(|origin| origin.0 == vector)
                .map(|origin| origin.1)
        });
        let components = &places.collect::<Option<Vec<_>>>()?;
        // Each extraction is needed anyway if the vector repeats one component.
        components.iter().any(|at| *at != components[0]).then(|| {
            self.emit(Instruction::VectorShuffle {
                result_type,
                result: NO_ID,
                vector_1: vector,
                vector_2: vector,
                components,
            })
        })
    }

    /// The value of a component, if no instruction is needed to get at it.
    fn at_hand(&mut self, vector: Id, part: u32) -> Option<Id> {
        match self.code.locate(vector, part) {
            Part::Value(value) => Some(value),
            Part::Unset => Some(
                self.code
                    .undefined(self.code.index.components(self.code.type_of(vector)).0),
            ),
            Part::Within(..) => None,
        }
    }

    pub fn insert(&mut self, vector: Id, part: u32, object: Id) -> Id {
        let result_type = self.code.type_of(vector);
        let components = (0..self.code.index.components(result_type).1).map(|at| {
            if at == part {
                Some(object)
            } else {
                self.at_hand(vector, at)
            }
        });
        if let Some(components) = components.collect::<Option<Vec<_>>>() {
            return self.construct(result_type, &components);
        }
        let composite = match self.code.get(vector) {
            Some(Instruction::CompositeInsert {
                composite, indexes, ..
            }) if indexes == [part] => composite,
            _ => vector,
        };
        self.emit(Instruction::CompositeInsert {
            result_type,
            result: NO_ID,
            object,
            composite,
            indexes: &[part],
        })
    }

    /// `None` if the shuffle is needed as it is.
    pub fn shuffle(
        &mut self,
        result_type: Id,
        [first, second]: [Id; 2],
        places: &[u32],
    ) -> Option<Id> {
        let width = self
            .code
            .width(first)
            .filter(|_| self.code.is_vector(self.code.type_of(second)))?;
        if self.code.type_of(first) == result_type && places.iter().copied().eq(0..width) {
            return Some(first);
        }
        let component = |&at: &u32| match at {
            u32::MAX => None,
            _ if at < width => self.at_hand(first, at),
            _ => self.at_hand(second, at - width),
        };
        let components: Vec<_> = places.iter().map(component).collect::<Option<_>>()?;
        Some(self.construct(result_type, &components))
    }
}
