//! Rewrites GLSL's `debugPrintfEXT` calls into stores to a printf buffer, so that their output needs no
//! validation layer. The stores have no branches: a word with no room goes to a spare one past the end.

use std::collections::HashMap;

use rspirv::spirv::{Decoration, MemoryModel, Op, Scope, StorageClass};

use crate::manifest::{ElementType, Place, Printf, PrintfString};
use crate::spirv::{Index, Instruction, Module, ParseError, declare_missing, encode, imports};
use crate::target::Version;

/// The same as clspv's default.
const BUFFER_WORDS: u32 = 1 << 18;
const STORAGE: u32 = StorageClass::StorageBuffer as u32;

/// The module with its calls writing to a new storage buffer at `slot`, which must have one word more than
/// `buffer_size` says. `None` if there are no calls.
pub fn instrument(module: &Module, slot: (u32, u32)) -> Result<Option<(Module, Printf)>, ParseError> {
    let index = Index::new(module);
    let imports = imports(module, "NonSemantic.DebugPrintf");
    let is_call = |at: &Instruction| at.is(Op::ExtInst) && imports.contains(&at.word(2));
    if imports.is_empty() || !module.instructions().any(|at| is_call(&at)) {
        return Ok(None);
    }
    let mut rewriter = Rewriter::new(&index);
    let decorations = rewriter.declare_buffer(slot);
    let mut strings = Vec::new();
    for at in module.instructions() {
        if is_call(&at) {
            strings.push(rewriter.call(&at, strings.len() as u32)?);
        } else if at.is(Op::EntryPoint) && module.version() >= Version(1, 4) {
            rewriter.out.extend(encode(Op::EntryPoint, &[at.operands, &[rewriter.buffer]].concat()));
        } else if !(at.is(Op::Name) && index.definition(at.word(0)).is_some_and(is_call)) {
            rewriter.out.extend(&module.words()[at.offset..=at.offset + at.operands.len()]);
        }
    }
    rewriter.out[3] = rewriter.next_id;
    let mut rewritten = Module::from_words(rewriter.out)?;
    rewritten.insert(&decorations, |at| at.op().is_some_and(|op| op.is_type()));
    rewritten.insert(&rewriter.globals, |at| at.is(Op::Function));
    declare_missing(&mut rewritten);
    let place = Place { set: Some(slot.0), binding: Some(slot.1), ..Place::default() };
    Ok(Some((rewritten, Printf { place, buffer_size: BUFFER_WORDS * 4, strings })))
}

struct Rewriter<'a> {
    index: &'a Index<'a>,
    out: Vec<u32>,
    next_id: u32,
    /// New types, constants and variables.
    globals: Vec<u32>,
    /// Types, the module's own among them, and new constants, by opcode and operands.
    known: HashMap<Vec<u32>, u32>,
    buffer: u32,
}

impl<'a> Rewriter<'a> {
    fn new(index: &'a Index<'a>) -> Self {
        let unique = [Op::TypeBool, Op::TypeInt, Op::TypeFloat, Op::TypeVector];
        let types = index.globals().filter(|at| unique.iter().any(|&op| at.is(op)));
        let known = types.map(|at| ([&[at.opcode.into()], at.words_from(1)].concat(), at.word(0))).collect();
        let (out, next_id) = (index.module.header().to_vec(), index.module.bound());
        Self { index, out, next_id, globals: Vec::new(), known, buffer: 0 }
    }

    fn new_id(&mut self) -> u32 {
        self.next_id += 1;
        self.next_id - 1
    }

    /// A type or, with `ty`, a constant or variable.
    fn global(&mut self, op: Op, ty: Option<u32>, operands: &[u32]) -> u32 {
        let key = [&[op as u32], ty.as_slice(), operands].concat();
        self.known.get(&key).copied().unwrap_or_else(|| {
            let id = self.new_id();
            self.globals.extend(encode(op, &[ty.as_slice(), &[id], operands].concat()));
            self.known.insert(key, id);
            id
        })
    }

    fn uint(&mut self) -> u32 {
        self.global(Op::TypeInt, None, &[32, 0])
    }

    fn constant(&mut self, value: u32) -> u32 {
        let ty = self.uint();
        self.global(Op::Constant, Some(ty), &[value])
    }

    fn typed(&mut self, op: Op, ty: u32, operands: &[u32]) -> u32 {
        let id = self.new_id();
        self.out.extend(encode(op, &[&[ty, id], operands].concat()));
        id
    }

    /// An operation that gives a `uint`.
    fn word(&mut self, op: Op, operands: &[u32]) -> u32 {
        let ty = self.uint();
        self.typed(op, ty, operands)
    }

    /// Returns the buffer's decorations.
    fn declare_buffer(&mut self, (set, binding): (u32, u32)) -> Vec<u32> {
        let uint = self.uint();
        let array = self.global(Op::TypeRuntimeArray, None, &[uint]);
        let block = self.global(Op::TypeStruct, None, &[array]);
        let pointer = self.global(Op::TypePointer, None, &[STORAGE, block]);
        self.buffer = self.global(Op::Variable, Some(pointer), &[STORAGE]);
        [
            encode(Op::Decorate, &[array, Decoration::ArrayStride as u32, 4]),
            encode(Op::Decorate, &[block, Decoration::Block as u32]),
            encode(Op::MemberDecorate, &[block, 0, Decoration::Offset as u32, 0]),
            encode(Op::Decorate, &[self.buffer, Decoration::DescriptorSet as u32, set]),
            encode(Op::Decorate, &[self.buffer, Decoration::Binding as u32, binding]),
        ]
        .concat()
    }

    fn pointer_to(&mut self, position: u32) -> u32 {
        let (uint, zero) = (self.uint(), self.constant(0));
        let pointer = self.global(Op::TypePointer, None, &[STORAGE, uint]);
        self.typed(Op::AccessChain, pointer, &[self.buffer, zero, position])
    }

    fn call(&mut self, at: &Instruction, id: u32) -> Result<PrintfString, ParseError> {
        let format = self.index.defined_as(at.word(4), Op::String);
        let mut text = format.ok_or_else(|| at.error("calls debugPrintfEXT with no format"))?.string(1);
        let (mut words, mut argument_sizes) = (vec![self.constant(id)], Vec::new());
        for &argument in at.words_from(5) {
            let before = words.len();
            self.split(argument, &mut words)
                .ok_or_else(|| at.error("passes debugPrintfEXT a type that it cannot print"))?;
            argument_sizes.push((words.len() - before) as u32 * 4);
        }
        // GLSL has a second spelling for a 64-bit number, and each call is a line.
        if argument_sizes.contains(&8) {
            text = text.replace("%ul", "%lu");
        }
        text.extend((!text.ends_with('\n')).then_some('\n'));

        let vulkan_model = self.index.all(Op::MemoryModel).any(|at| at.word(1) == MemoryModel::Vulkan as u32);
        let scope = if vulkan_model { Scope::QueueFamily } else { Scope::Device };
        let [zero, scope, count, spare] =
            [0, scope as u32, words.len() as u32, BUFFER_WORDS].map(|n| self.constant(n));
        let (counter, boolean) = (self.pointer_to(zero), self.global(Op::TypeBool, None, &[]));
        let start = self.word(Op::AtomicIAdd, &[counter, scope, zero, count]);
        for (n, word) in (1..).zip(words) {
            let [step, room] = [n, BUFFER_WORDS.saturating_sub(n)].map(|n| self.constant(n));
            let (position, fits) =
                (self.word(Op::IAdd, &[start, step]), self.typed(Op::ULessThan, boolean, &[start, room]));
            let position = self.word(Op::Select, &[fits, position, spare]);
            let pointer = self.pointer_to(position);
            self.out.extend(encode(Op::Store, &[pointer, word]));
        }
        Ok(PrintfString { id, text, argument_sizes })
    }

    /// Adds the words of `value`, with each component at least 32 bits wide.
    fn split(&mut self, value: u32, words: &mut Vec<u32>) -> Option<()> {
        use ElementType::*;
        let ty = self.index.type_of(value)?;
        let components = match ty.is(Op::TypeVector) {
            true => (0..ty.word(2).min(16))
                .map(|n| self.typed(Op::CompositeExtract, ty.word(1), &[value, n]))
                .collect(),
            false => vec![value],
        };
        for component in components {
            match self.index.element_type(ty) {
                Uint32 => words.push(component),
                Int32 | Float32 => words.push(self.word(Op::Bitcast, &[component])),
                Uint8 | Uint16 => words.push(self.word(Op::UConvert, &[component])),
                Int8 | Int16 => words.push(self.word(Op::SConvert, &[component])),
                Bool => {
                    let [one, zero] = [1, 0].map(|n| self.constant(n));
                    words.push(self.word(Op::Select, &[component, one, zero]));
                }
                Float16 | Bfloat16 | Float8E4M3 | Float8E5M2 => {
                    let float = self.global(Op::TypeFloat, None, &[32]);
                    let wide = self.typed(Op::FConvert, float, &[component]);
                    words.push(self.word(Op::Bitcast, &[wide]));
                }
                Int64 | Uint64 | Float64 | Pointer => {
                    let uint = self.uint();
                    let pair = self.global(Op::TypeVector, None, &[uint, 2]);
                    let pair = self.typed(Op::Bitcast, pair, &[component]);
                    words.extend([0, 1].map(|half| self.word(Op::CompositeExtract, &[pair, half])));
                }
                Struct | Opaque => return None,
            }
        }
        Some(())
    }
}
