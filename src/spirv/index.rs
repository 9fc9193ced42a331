//! Finds a module's definitions, names, decorations and types by id.

use std::collections::HashMap;

use rspirv::spirv::{Decoration, FPEncoding, Op, StorageClass};

use super::grammar::{self, Operand};
use super::{Instruction, Module, constants};
use crate::manifest::ElementType;

/// An id, or one member of the structure with that id.
type Target = (u32, Option<u32>);

/// Ids above this are kept in a map: a header may claim any bound.
const DENSE_IDS: u32 = 1 << 20;

pub struct Index<'a> {
    pub module: &'a Module,
    dense: Vec<Option<Instruction<'a>>>,
    sparse: HashMap<u32, Instruction<'a>>,
    names: HashMap<Target, String>,
    /// The first parameter of each decoration, or 0.
    decorations: HashMap<(Target, u32), u32>,
    pub(super) constants: HashMap<u32, u64>,
}

impl<'a> Index<'a> {
    pub fn new(module: &'a Module) -> Self {
        let mut index = Self {
            module,
            dense: vec![None; module.bound().min(DENSE_IDS) as usize],
            sparse: HashMap::new(),
            names: HashMap::new(),
            decorations: HashMap::new(),
            constants: HashMap::new(),
        };
        for at in module.instructions() {
            match at.op() {
                Some(Op::Name) => drop(index.names.insert((at.word(0), None), at.string(1))),
                Some(Op::MemberName) => {
                    drop(index.names.insert((at.word(0), Some(at.word(1))), at.string(2)))
                }
                Some(Op::Decorate) => {
                    index.decorations.insert(((at.word(0), None), at.word(1)), at.word(2));
                }
                Some(Op::MemberDecorate) => {
                    index.decorations.insert(((at.word(0), Some(at.word(1))), at.word(2)), at.word(3));
                }
                _ => {}
            }
            let Some(id) = at.result().1 else { continue };
            match index.dense.get_mut(id as usize) {
                Some(slot) => *slot = Some(at),
                None => {
                    index.sparse.insert(id, at);
                }
            }
            if let Some(value) = constants::evaluate(&at, &index) {
                index.constants.insert(id, value);
            }
        }
        index
    }

    pub fn definition(&self, id: u32) -> Option<&Instruction<'a>> {
        self.dense.get(id as usize).map_or_else(|| self.sparse.get(&id), Option::as_ref)
    }

    /// The definition of `id`, if it is an `op`.
    pub fn defined_as(&self, id: u32, op: Op) -> Option<&Instruction<'a>> {
        self.definition(id).filter(|definition| definition.is(op))
    }

    /// The type that operand word `word` of the type `outer` names. Types come before their uses, so
    /// following this never goes round in a circle.
    pub fn inner_type(&self, outer: &Instruction, word: usize) -> Option<&Instruction<'a>> {
        self.definition(outer.word(word)).filter(|inner| inner.offset < outer.offset)
    }

    /// The type of the value `id`.
    pub fn type_of(&self, id: u32) -> Option<&Instruction<'a>> {
        self.definition(self.definition(id)?.result().0?)
    }

    /// The storage class and the pointed-to type of the pointer value `id`.
    pub fn pointee(&self, id: u32) -> Option<(StorageClass, &Instruction<'a>)> {
        let pointer = self.type_of(id).filter(|found| found.is(Op::TypePointer))?;
        Some((StorageClass::from_u32(pointer.word(1))?, self.definition(pointer.word(2))?))
    }

    /// `ty` without any arrays around it.
    pub fn without_arrays<'s>(&'s self, mut ty: &'s Instruction<'a>) -> &'s Instruction<'a> {
        while let (Some(Op::TypeArray | Op::TypeRuntimeArray), Some(inner)) =
            (ty.op(), self.inner_type(ty, 1))
        {
            ty = inner;
        }
        ty
    }

    /// The type of a scalar, or of a vector's components.
    pub fn element_type(&self, ty: &Instruction) -> ElementType {
        use ElementType::*;
        let encoding = ty.operands.get(2).copied();
        match (ty.op(), ty.word(1)) {
            (Some(Op::TypeVector), _) => match self.inner_type(ty, 1) {
                Some(inner) if !inner.is(Op::TypeVector) => self.element_type(inner),
                _ => Opaque,
            },
            (Some(Op::TypeBool), _) => Bool,
            (Some(Op::TypeInt), width @ (8 | 16 | 32 | 64)) => {
                let types = [[Uint8, Uint16, Uint32, Uint64], [Int8, Int16, Int32, Int64]];
                types[usize::from(ty.word(2) != 0)][width.ilog2() as usize - 3]
            }
            (Some(Op::TypeFloat), width) => match (width, encoding.map(FPEncoding::from_u32)) {
                (16, None) => Float16,
                (32, None) => Float32,
                (64, None) => Float64,
                (_, Some(Some(FPEncoding::BFloat16KHR))) => Bfloat16,
                (_, Some(Some(FPEncoding::Float8E4M3EXT))) => Float8E4M3,
                (_, Some(Some(FPEncoding::Float8E5M2EXT))) => Float8E5M2,
                _ => Opaque,
            },
            (Some(Op::TypePointer), _) => Pointer,
            (Some(Op::TypeStruct), _) => Struct,
            _ => Opaque,
        }
    }

    /// Calls `visit` with each operand of `at` and the index of its first word.
    pub fn operands(&self, at: &Instruction, mut visit: impl FnMut(usize, Operand)) {
        let wide = at.is(Op::Switch) && self.type_of(at.word(0)).is_some_and(|ty| ty.word(1) == 64);
        // An instruction that is cut short is the validator's to report.
        let _ = grammar::walk(at, wide, &mut visit);
    }

    /// The debug name, or "".
    pub fn name(&self, id: u32, member: Option<u32>) -> &str {
        self.names.get(&(id, member)).map_or("", String::as_str)
    }

    /// The decoration's first parameter; 0 when it has none; `None` when it is not there.
    pub fn decoration(&self, id: u32, member: Option<u32>, decoration: Decoration) -> Option<u32> {
        self.decorations.get(&((id, member), decoration as u32)).copied()
    }

    /// The bits of a scalar constant, with specialisation constants at their defaults.
    pub fn constant(&self, id: u32) -> Option<u64> {
        self.constants.get(&id).copied()
    }

    /// Every instruction that is an `op`.
    pub fn all(&self, op: Op) -> impl Iterator<Item = Instruction<'a>> + use<'a> {
        self.module.instructions().filter(move |instruction| instruction.is(op))
    }

    /// The instructions before the first function.
    pub fn globals(&self) -> impl Iterator<Item = Instruction<'a>> + use<'a> {
        self.module.instructions().take_while(|instruction| !instruction.is(Op::Function))
    }
}
