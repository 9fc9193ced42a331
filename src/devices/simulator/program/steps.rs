//! A module in the form that the machine runs: one function of blocks, whose steps work on scalar registers.

use std::ops::Range;

use rspirv::spirv::BuiltIn;

use super::memory_model::{Coherence, Scope, Semantics};
use crate::devices::simulator::number::{Operation, Primitive};
use crate::manifest::Dimension;

/// One scalar for each invocation.
pub type Register = u32;
/// The word offset of an instruction in the module.
pub type Site = u32;

/// A place in [`Program::names`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Name(pub u32);

/// The width at which floats are computed.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Precision {
    #[default]
    Declared,
    /// `mediump` has 16 bits, as on a phone.
    Relaxed,
    /// Every float has 64 bits until it is stored.
    Wide,
}

#[derive(Default)]
pub struct Program {
    /// A block stands before those that it leads to, except along a loop's back edge.
    pub blocks: Vec<Block>,
    pub steps: Vec<Step>,
    /// The inputs and outputs of all steps.
    pub operands: Vec<Register>,
    pub registers: u32,
    /// From here on, a register's value does not outlive its block.
    pub first_temporary: Register,
    pub constants: Vec<(Register, u64)>,
    pub ports: Vec<Port>,
    pub shared: Vec<SharedVariable>,
    pub names: Vec<String>,
    pub local_size: [u32; 3],
    pub subgroup_size: u32,
    pub uses_subgroups: bool,
    pub precision: Precision,
    pub has_vulkan_memory_model: bool,
    /// Whether some access to shared memory is not made available or visible to the workgroup by itself.
    pub has_incoherent_shared: bool,
    /// Whether a fragment's depth is written before the shader runs.
    pub has_early_depth: bool,
    /// Each load with a store whose value comes from it through an operation of the subgroup, and so must wait for it.
    pub exchanges: Vec<(Site, Site)>,
    /// Whether the last invocation comes first at an atomic operation.
    pub reverses_atomics: bool,
}

pub struct Block {
    pub steps: Range<usize>,
    pub end: End,
    /// Of the branch.
    pub site: Site,
    /// The words of the module that it stands for.
    pub sites: Vec<Range<Site>>,
    /// The `OpLoopMerge` of a block that heads a loop.
    pub loop_site: Option<Site>,
}

pub enum End {
    Jump(usize),
    /// A conditional branch has the one case 1.
    Switch {
        selector: Register,
        cases: Vec<(u64, usize)>,
        default: usize,
    },
    Stop,
    Discard,
}

pub struct Step {
    pub action: Action,
    pub site: Site,
    /// In [`Program::operands`]: the inputs from `start` to `split`, then the outputs up to `end`.
    pub start: u32,
    pub split: u32,
    pub end: u32,
}

pub enum Action {
    /// Always has three inputs.
    Compute(Operation),
    Copy,
    /// Copies from a variable, which may be unset.
    Read(Name),
    /// Makes a variable unset.
    Forget,
    /// The first input is an offset among the others, and the one there is read.
    Pick(Name),
    /// Of an offset and a value, which goes to the output at that offset.
    Place,
    /// From an address or an offset, and an index, to another.
    Index(Indexing),
    /// The first input is the address.
    Load(Box<Access>),
    Store(Box<Access>),
    /// The elements of this stride between an address and the end of its buffer.
    ArrayLength(u32),
    /// Of an address, a value and a comparator.
    Atomic(Box<Atomic>),
    Barrier(Barrier),
    Subgroup(Across),
    /// For a matrix that so many invocations hold together.
    Matrix(u32, Box<MatrixAction>),
    Image(Box<ImageAction>),
    /// Its input leaves the stage.
    Emit(Primitive),
    /// Its inputs are the scalars of an output, which the stage should have set.
    Written(Name),
    /// What follows needs all four invocations of a quad.
    WholeQuad {
        is_sample: bool,
    },
    /// Its input picks a descriptor, and must be the same in all invocations.
    SameForAll(Name),
    /// Its inputs say how many vertices, primitives or workgroups a mesh or task stage hands on.
    Counts,
    Demote,
    IsHelper,
}

#[derive(Clone, Copy)]
pub struct Indexing {
    pub name: Name,
    pub stride: u64,
    pub length: Option<u32>,
    /// Of the index.
    pub bits: u32,
    /// Whether the array is the shader's own working memory, and no table or vector.
    pub is_scratch: bool,
}

pub struct Access {
    pub name: Name,
    /// The offset and the type of each scalar.
    pub fields: Vec<(u32, Primitive)>,
    pub array: Option<Array>,
    pub coherence: Coherence,
}

/// The outermost array that an access lies in, so that a message can name the element.
#[derive(Clone, Copy)]
pub struct Array {
    pub name: Name,
    pub start: u32,
    /// Its own, and those of the arrays directly within it; zero where there is none.
    pub strides: [u32; 3],
}

pub struct Atomic {
    /// Of one field.
    pub access: Access,
    pub update: Update,
    pub semantics: Semantics,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Update {
    None,
    /// It does not read.
    Store,
    Exchange,
    CompareExchange,
    Combine(Operation),
}

#[derive(Clone, Copy, Debug)]
pub struct Barrier {
    /// Who waits. Nobody does at a memory barrier.
    pub among: Option<Scope>,
    pub semantics: Semantics,
}

/// What the invocations of a subgroup do together.
#[derive(Clone, Copy)]
pub enum Across {
    /// Gives four words.
    Ballot,
    /// The value of the first active lane.
    First,
    /// Of a value, and the lane to take it from.
    Shuffle,
    /// The same for a derivative, which may read a lane that is not active.
    Neighbour,
    Combine {
        operation: Operation,
        identity: u64,
        scan: Scan,
    },
}

#[derive(Clone, Copy, PartialEq)]
pub enum Scan {
    /// Over clusters of so many lanes.
    Reduce(u32),
    Inclusive,
    Exclusive,
}

/// Element `e` of a cooperative matrix, counted by rows, lies with lane `e % holders` in its register `e / holders`.
pub enum MatrixAction {
    /// Of an address and a stride; a store's elements follow.
    Move {
        access: Access,
        stores: bool,
        rows: u32,
        columns: u32,
        is_column_major: bool,
        /// The bytes that the stride counts in.
        unit: u32,
    },
    /// Of the number of any element, and the matrix.
    Gather,
    /// Of A, B and the accumulator. Integers come as 64 bits.
    MulAdd {
        /// M, N and K.
        sizes: [u32; 3],
        /// What adds the accumulator to the product.
        add: Operation,
    },
}

pub struct ImageAction {
    pub kind: ImageUse,
    pub name: Name,
    pub dimension: Dimension,
    pub texel: Primitive,
    pub coherence: Coherence,
}

#[derive(Clone, Copy, PartialEq)]
pub enum ImageUse {
    /// Of an image, x, y, z and a level. A layer counts as z.
    Read,
    /// The same five, and the texel.
    Write,
    /// The same five; gives the texel's address.
    Address,
    /// Of an image; gives its width, its height, and its depth or layers.
    Size,
    /// Of an image, a sampler, three coordinates, a layer, a reference depth and three offsets.
    Sample {
        compares: bool,
        /// The component to take from each of four texels.
        gathers: Option<usize>,
    },
}

/// A register that the stage fills before the program runs, or reads after it.
#[derive(Clone, Copy)]
pub struct Port {
    pub register: Register,
    pub is_output: bool,
    pub wire: Wire,
    pub component: u32,
    pub primitive: Primitive,
    pub interpolation: Interpolation,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Wire {
    BuiltIn(BuiltIn),
    Location(u32),
}

#[derive(Clone, Copy, PartialEq)]
pub enum Interpolation {
    Perspective,
    Linear,
    Flat,
}

pub struct SharedVariable {
    pub size: usize,
    pub starts_as_zero: bool,
    /// Whether a mesh or task stage hands it on.
    pub is_output: bool,
}

impl Program {
    #[inline]
    pub fn inputs(&self, step: &Step) -> &[Register] {
        &self.operands[step.start as usize..step.split as usize]
    }

    #[inline]
    pub fn outputs(&self, step: &Step) -> &[Register] {
        &self.operands[step.split as usize..step.end as usize]
    }

    /// The invocation with this index in a workgroup.
    pub fn local_id(&self, index: usize) -> [u32; 3] {
        let ([width, height, _], index) = (self.local_size.map(|side| side.max(1)), index as u32);
        [
            index % width,
            index / width % height,
            index / width / height,
        ]
    }

    pub fn name(&self, name: Name) -> &str {
        &self.names[name.0 as usize]
    }
}

impl End {
    pub fn selector(&self) -> Option<Register> {
        match self {
            Self::Switch { selector, .. } => Some(*selector),
            _ => None,
        }
    }

    pub fn targets(&self) -> Vec<usize> {
        match self {
            Self::Jump(target) => vec![*target],
            Self::Switch { cases, default, .. } => {
                let listed = cases.iter().map(|&(_, target)| target);
                listed.chain([*default]).collect()
            }
            Self::Stop | Self::Discard => Vec::new(),
        }
    }
}
