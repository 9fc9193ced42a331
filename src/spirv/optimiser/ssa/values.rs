//! All values, instructions, joins and edges of the optimised module, each kind in one table.
//!
//! The module's globals keep their ids. Every value that is made here has a new one.

use rspirv::spirv::{Capability, Op, StorageClass};
use rustc_hash::FxHashMap;

use super::shapes::{Number, Shape};
use super::tree::{Construct, Edge, EdgeKey, Form, Join, JoinKey, OpKey};
use crate::spirv::binary::{Encoded, Id, References};
use crate::spirv::ir::{Index, Instruction, Integer};
use crate::spirv::optimiser::decorations::DecorationSet;
use crate::spirv::optimiser::effects::Effect;
use crate::spirv::optimiser::table::Table;
use crate::spirv::optimiser::traits::{RESULT_WORD, Traits};

#[derive(Clone, Copy, PartialEq)]
pub enum Origin {
    /// It is an id of the input module.
    Input,
    Op(OpKey),
    /// It is a type or a constant that the input module lacks.
    Declared(OpKey),
    Parameter {
        join: JoinKey,
        position: usize,
    },
    /// It has turned out to be always this other value.
    Same(Id),
    /// It stands in for a value during a walk that will be thrown away.
    Placeholder,
}

/// What is known of a value without running the shader.
#[derive(Clone, Copy, PartialEq)]
pub enum Content<'a> {
    Unknown,
    Undefined,
    /// The bits of a scalar that no specialisation can change.
    Scalar(Integer),
    /// A composite that no specialisation can change.
    Composite,
    /// The id names a type. A variable of it is split into so many leaves.
    Type {
        shape: Shape<'a>,
        leaves: u32,
    },
}

#[derive(Clone, Copy)]
pub struct SsaValue<'a> {
    /// A type has none, and neither has an id from inside a function of the input.
    pub ty: Option<Id>,
    pub origin: Origin,
    pub content: Content<'a>,
    /// The variable of the input whose name it takes.
    pub namesake: Option<Id>,
    pub decorations: DecorationSet,
}

#[derive(Clone, Copy)]
struct StoredOp {
    /// The position of its first word.
    start: usize,
    traits: Traits,
}

/// A type or a constant, by what makes it equal to another.
#[derive(PartialEq, Eq, Hash)]
pub(super) enum Declaration {
    Boolean,
    Uint,
    Pointer { class: StorageClass, pointee: Id },
    Undefined { ty: Id },
    Scalar { ty: Id, bits: u64 },
    Composite { ty: Id, parts: Vec<Id> },
}

pub struct Ssa<'a> {
    pub index: &'a Index<'a>,
    pub values: Table<Id, SsaValue<'a>>,
    pub joins: Table<JoinKey, Join>,
    pub edges: Table<EdgeKey, Edge>,
    ops: Table<OpKey, StoredOp>,
    words: Vec<u32>,
    declarations: FxHashMap<Declaration, Id>,
    /// The module's capabilities for arithmetic on types of 8 and 16 bits.
    pub(super) small_arithmetic: Vec<Capability>,
}

impl<'a> Ssa<'a> {
    /// Starts with the globals of the module.
    pub fn new(index: &'a Index<'a>) -> Self {
        let unknown = SsaValue {
            ty: None,
            origin: Origin::Input,
            content: Content::Unknown,
            namesake: None,
            decorations: DecorationSet::NONE,
        };
        let mut ssa = Self {
            index,
            values: Table::filled(index.module.header().bound as usize, unknown),
            joins: Table::default(),
            edges: Table::default(),
            ops: Table::default(),
            words: Vec::with_capacity(index.module.words().len()),
            declarations: FxHashMap::default(),
            small_arithmetic: Vec::new(),
        };
        for encoded in index.module.globals() {
            if let Some(id) = encoded.result().filter(|&id| ssa.values.get(id).is_some()) {
                let instruction = encoded.decode();
                ssa.values[id].ty = encoded.result_type();
                ssa.values[id].content = ssa.content_of(instruction);
                if let Some(declaration) = ssa.declaration_of(id, instruction) {
                    ssa.declarations.entry(declaration).or_insert(id);
                }
            } else if encoded.is(Op::Capability)
                && let Instruction::Capability { capability } = encoded.decode()
                && matches!(
                    capability,
                    Capability::Int8 | Capability::Int16 | Capability::Float16
                )
            {
                ssa.small_arithmetic.push(capability);
            }
        }
        ssa
    }

    fn content_of(&self, global: Instruction<'a>) -> Content<'a> {
        use Instruction::*;
        let scalar = |ty, bits| match self.shape(ty) {
            Shape::Scalar(Some(number)) => Content::Scalar(Integer::new(bits, number.width())),
            _ => Content::Unknown,
        };
        let shape = match global {
            Undef { .. } => return Content::Undefined,
            ConstantTrue { result_type, .. } => return scalar(result_type, 1),
            ConstantFalse { result_type, .. } => return scalar(result_type, 0),
            Constant {
                result_type,
                value: &[low],
                ..
            } => return scalar(result_type, low.into()),
            Constant {
                result_type,
                value: &[low, high],
                ..
            } => {
                return scalar(result_type, u64::from(high) << 32 | u64::from(low));
            }
            ConstantNull { result_type, .. } if self.shape(result_type).part_count().is_none() => {
                return scalar(result_type, 0);
            }
            ConstantNull { .. } | ConstantComposite { .. } => return Content::Composite,
            TypeBool { .. } => Shape::Scalar(Some(Number::Boolean)),
            TypeInt {
                width, signedness, ..
            } => {
                let is_signed = signedness != 0;
                Shape::Scalar(Some(Number::Integer { width, is_signed }))
            }
            TypeFloat {
                width, encoding, ..
            } => Shape::Scalar(encoding.is_none().then_some(Number::Float { width })),
            TypeVector {
                component_type,
                component_count,
                ..
            } if component_count > 1 => Shape::Vector {
                component: component_type,
                count: component_count,
            },
            TypeMatrix {
                column_type,
                column_count,
                ..
            } => Shape::Matrix {
                column: column_type,
                count: column_count,
            },
            TypeArray {
                element_type,
                length,
                ..
            } => Shape::Array {
                element: element_type,
                length: self
                    .scalar(length)
                    .and_then(|it| it.unsigned().try_into().ok()),
            },
            TypeStruct { member_types, .. } => Shape::Structure {
                members: member_types,
            },
            TypePointer {
                storage_class,
                pointee,
                ..
            } => Shape::Pointer {
                class: storage_class,
                pointee,
            },
            TypeImage { .. } | TypeSampler { .. } | TypeSampledImage { .. } => Shape::Image,
            _ => return Content::Unknown,
        };
        let leaves = self.count_leaves(shape).unwrap_or(0);
        Content::Type { shape, leaves }
    }

    fn declaration_of(&self, id: Id, global: Instruction) -> Option<Declaration> {
        Some(match global {
            Instruction::TypeBool { .. } => Declaration::Boolean,
            Instruction::TypeInt {
                width: 32,
                signedness: 0,
                ..
            } => Declaration::Uint,
            Instruction::TypePointer {
                storage_class,
                pointee,
                ..
            } => Declaration::Pointer {
                class: storage_class,
                pointee,
            },
            Instruction::Undef { result_type, .. } => Declaration::Undefined { ty: result_type },
            Instruction::ConstantComposite {
                result_type,
                constituents,
                ..
            } => Declaration::Composite {
                ty: result_type,
                parts: constituents.to_vec(),
            },
            // The index of a structure's member has to be an `OpConstant`.
            Instruction::ConstantNull { .. } => return None,
            _ => Declaration::Scalar {
                ty: self.type_of(id)?,
                bits: self.scalar(id)?.unsigned(),
            },
        })
    }

    /// Counts the scalars, vectors and opaque values in an aggregate, unless there are too many to keep apart.
    fn count_leaves(&self, shape: Shape) -> Option<u32> {
        /// Every join looks at every leaf.
        const MOST_LEAVES: u64 = 1024;
        let leaves = |ty| u64::from(self.leaves(ty));
        let count = match shape {
            Shape::Vector { .. } => return None,
            Shape::Structure { members } => members.iter().copied().map(leaves).sum(),
            _ => u64::from(shape.part_count()?) * leaves(shape.element()?),
        };
        (count <= MOST_LEAVES).then_some(count as u32)
    }

    pub fn content(&self, id: Id) -> Content<'a> {
        self.values
            .get(id)
            .map_or(Content::Unknown, |value| value.content)
    }

    pub fn shape(&self, ty: Id) -> Shape<'a> {
        match self.content(ty) {
            Content::Type { shape, .. } => shape,
            _ => Shape::Opaque,
        }
    }

    /// Whether a variable of this type is taken apart into its members, elements or columns.
    pub fn splits(&self, ty: Id) -> bool {
        matches!(self.content(ty), Content::Type { leaves: 1.., .. })
    }

    /// Gives the number of pieces that a variable of this type is split into.
    pub fn leaves(&self, ty: Id) -> u32 {
        match self.content(ty) {
            Content::Type { leaves, .. } => leaves.max(1),
            _ => 1,
        }
    }

    pub fn scalar(&self, id: Id) -> Option<Integer> {
        match self.content(id) {
            Content::Scalar(value) => Some(value),
            _ => None,
        }
    }

    pub fn type_of(&self, value: Id) -> Option<Id> {
        self.values.get(value)?.ty
    }

    pub fn new_value(&mut self, ty: Option<Id>, origin: Origin, decorations: DecorationSet) -> Id {
        self.values.push(SsaValue {
            ty,
            origin,
            content: Content::Unknown,
            namesake: None,
            decorations,
        })
    }

    pub fn origin(&self, id: Id) -> Origin {
        self.values
            .get(id)
            .map_or(Origin::Input, |value| value.origin)
    }

    /// Follows a value that has turned out to be the same as another.
    pub fn resolved(&self, mut id: Id) -> Id {
        while let Origin::Same(other) = self.origin(id) {
            id = other;
        }
        id
    }

    pub fn op_count(&self) -> usize {
        self.ops.len()
    }

    pub fn encoded(&self, op: OpKey) -> Encoded<'_> {
        Encoded::at_start_of(&self.words[self.ops[op].start..])
    }

    pub fn traits(&self, op: OpKey) -> Traits {
        self.ops[op].traits
    }

    /// Gives the result of an instruction inside a function.
    pub fn result(&self, op: OpKey) -> Option<Id> {
        let StoredOp { start, traits } = self.ops[op];
        traits
            .has_result
            .then(|| Id(self.words[start + RESULT_WORD]))
    }

    /// Gives the values that an instruction takes.
    pub fn operands(&self, op: OpKey) -> impl Iterator<Item = Id> {
        let words = self.encoded(op).words();
        let places = self.ops[op].traits.references.places(words.len());
        places.map(|place| self.resolved(Id(words[place])))
    }

    pub fn definition(&self, id: Id) -> Option<Encoded<'_>> {
        match self.origin(id) {
            Origin::Input => self.index.definition(id),
            Origin::Op(op) | Origin::Declared(op) => Some(self.encoded(op)),
            Origin::Same(other) => self.definition(other),
            Origin::Parameter { .. } | Origin::Placeholder => None,
        }
    }

    pub fn get(&self, id: Id) -> Option<Instruction<'_>> {
        self.definition(id).map(Encoded::decode)
    }

    /// Gives the definition only if an `op` makes the value, which spares decoding any other.
    pub fn made_by(&self, op: Op, id: Id) -> Option<Instruction<'_>> {
        self.definition(id)
            .filter(|it| it.is(op))
            .map(Encoded::decode)
    }

    fn push_op(&mut self, words: &[u32], traits: Traits) -> OpKey {
        let start = self.words.len();
        self.words.extend_from_slice(words);
        self.ops.push(StoredOp { start, traits })
    }

    /// Keeps an instruction of a function. Its result, if it has one, is replaced by a new value.
    pub fn add_op(&mut self, words: &[u32], traits: Traits) -> OpKey {
        let op = self.push_op(words, traits);
        if traits.has_result {
            let ty = Id(words[RESULT_WORD - 1]);
            let result = self.new_value(Some(ty), Origin::Op(op), traits.decorations);
            self.words[self.ops[op].start + RESULT_WORD] = result.0;
        }
        op
    }

    /// Lets a new instruction make a value that was made in another way until now. The value is already its result.
    pub fn redefine(&mut self, value: Id, words: &[u32], traits: Traits) -> OpKey {
        let op = self.push_op(words, traits);
        self.values[value].origin = Origin::Op(op);
        op
    }

    /// Gives the id of a type or a constant, and adds the instruction that `make` gives if the module lacks it.
    pub(super) fn declare<'i>(
        &mut self,
        declaration: Declaration,
        content: Content<'a>,
        make: impl FnOnce(Id) -> Instruction<'i>,
    ) -> Id {
        if let Some(&known) = self.declarations.get(&declaration) {
            return known;
        }
        let mut words = Vec::new();
        make(self.values.next_key()).encode(&mut words);
        let encoded = Encoded::at_start_of(&words);
        let traits = Traits {
            references: References::of(encoded),
            has_result: encoded.result_type().is_some(),
            effect: Effect::Pure,
            decorations: DecorationSet::NONE,
            line: None,
        };
        let op = self.push_op(&words, traits);
        let id = self.new_value(
            encoded.result_type(),
            Origin::Declared(op),
            DecorationSet::NONE,
        );
        self.values[id].content = content;
        self.declarations.insert(declaration, id);
        id
    }

    pub fn new_join(&mut self) -> JoinKey {
        self.joins.push(Join::default())
    }

    pub fn new_edge(&mut self, join: JoinKey, arguments: Vec<Id>) -> EdgeKey {
        let edge = self.edges.push(Edge { join, arguments });
        self.joins[join].edges.push(edge);
        edge
    }

    /// Gives what each edge of a join passes to the parameter at `position`.
    pub fn arguments(&self, join: JoinKey, position: usize) -> impl Iterator<Item = Id> {
        let edges = self.joins[join].edges.iter();
        edges.map(move |&edge| self.resolved(self.edges[edge].arguments[position]))
    }

    /// Gives all joins that belong to a construct: its exit, and its header and continue target or its cases.
    pub fn joins_of(&self, construct: &Construct) -> Vec<JoinKey> {
        let entered = construct.form.entries().map(|edge| self.edges[edge].join);
        let next = match construct.form {
            Form::Loop { next, .. } => Some(next),
            _ => None,
        };
        entered.chain(next).chain([construct.exit]).collect()
    }
}
