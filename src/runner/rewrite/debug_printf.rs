//! Turns GLSL's `debugPrintfEXT` calls into stores to a printf buffer, so that their output needs no
//! validation layer. The stores have no branches: a word with no room goes to a spare one past the end.

use rspirv::spirv::{Decoration, MemoryModel, Op, Scope, StorageClass};

use super::editor::{Editor, with_operands};
use crate::manifest::{ElementType, Place, Printf, PrintfString};
use crate::spirv::{Index, Instruction, Module, ParseError, declare_missing, imports};
use crate::target::Version;

/// The same as clspv's default.
const BUFFER_WORDS: u32 = 1 << 18;

/// The module with its calls writing to a new storage buffer at `slot`, which must have one word more than
/// `buffer_size` says. `None` if there are no calls.
pub fn instrument(
    module: &Module,
    (set, binding): (u32, u32),
) -> Result<Option<(Module, Printf)>, ParseError> {
    let imports = imports(module, "NonSemantic.DebugPrintf");
    let is_call = |at: &Instruction| at.is(Op::ExtInst) && imports.contains(&at.word(2));
    if imports.is_empty() || !module.instructions().any(|at| is_call(&at)) {
        return Ok(None);
    }
    let (index, mut edit) = (Index::new(module), Editor::new(module));
    let uint = edit.uint_type();
    let array = edit.ty(Op::TypeRuntimeArray, &[uint]);
    let block = edit.ty(Op::TypeStruct, &[array]);
    let buffer = edit.variable(StorageClass::StorageBuffer, block, None);
    edit.annotate(Op::Decorate, &[array, Decoration::ArrayStride as u32, 4]);
    edit.annotate(Op::Decorate, &[block, Decoration::Block as u32]);
    edit.annotate(Op::MemberDecorate, &[block, 0, Decoration::Offset as u32, 0]);
    edit.annotate(Op::Decorate, &[buffer, Decoration::DescriptorSet as u32, set]);
    edit.annotate(Op::Decorate, &[buffer, Decoration::Binding as u32, binding]);
    let mut scope = Scope::Device;
    for at in index.globals() {
        let listed = (at.is(Op::EntryPoint) && module.version() >= Version(1, 4)).then_some(buffer);
        if at.is(Op::MemoryModel) && at.word(1) == MemoryModel::Vulkan as u32 {
            scope = Scope::QueueFamily;
        }
        if !(at.is(Op::Name) && index.definition(at.word(0)).is_some_and(is_call)) {
            edit.preamble.extend(with_operands(&at, &[at.operands, listed.as_slice()].concat()));
        }
    }
    let (mut writer, mut strings) = (Writer { index: &index, edit, buffer, scope }, Vec::new());
    for at in module.instructions().skip_while(|at| !at.is(Op::Function)) {
        match is_call(&at) {
            true => strings.push(writer.call(&at, strings.len() as u32)?),
            false => writer.edit.code.extend(with_operands(&at, at.operands)),
        }
    }
    let mut rewritten = writer.edit.finish();
    declare_missing(&mut rewritten);
    let place = Place { set: Some(set), binding: Some(binding), ..Place::default() };
    Ok(Some((rewritten, Printf { place, buffer_size: BUFFER_WORDS * 4, strings })))
}

struct Writer<'a> {
    index: &'a Index<'a>,
    edit: Editor,
    buffer: u32,
    scope: Scope,
}

impl Writer<'_> {
    /// An operation that gives a `uint`.
    fn word(&mut self, op: Op, operands: &[u32]) -> u32 {
        let ty = self.edit.uint_type();
        self.edit.value(op, ty, operands)
    }

    fn pointer_to(&mut self, position: u32) -> u32 {
        let (uint, zero) = (self.edit.uint_type(), self.edit.uint(0));
        let pointer = self.edit.ty(Op::TypePointer, &[StorageClass::StorageBuffer as u32, uint]);
        self.edit.value(Op::AccessChain, pointer, &[self.buffer, zero, position])
    }

    fn call(&mut self, at: &Instruction, id: u32) -> Result<PrintfString, ParseError> {
        let format = self.index.defined_as(at.word(4), Op::String);
        let mut text = format.ok_or_else(|| at.error("calls debugPrintfEXT with no format"))?.string(1);
        let (mut words, mut argument_sizes) = (vec![self.edit.uint(id)], Vec::new());
        for &argument in at.words_from(5) {
            let before = words.len();
            let unprintable = || at.error("passes debugPrintfEXT a type that it cannot print");
            self.split(argument, &mut words).ok_or_else(unprintable)?;
            argument_sizes.push((words.len() - before) as u32 * 4);
        }
        // GLSL has a second spelling for a 64-bit number, and each call is a line.
        if argument_sizes.contains(&8) {
            text = text.split("%%").map(|part| part.replace("%ul", "%lu")).collect::<Vec<_>>().join("%%");
        }
        text.extend((!text.ends_with('\n')).then_some('\n'));

        let [zero, scope, count, spare] =
            [0, self.scope as u32, words.len() as u32, BUFFER_WORDS].map(|n| self.edit.uint(n));
        let (counter, boolean) = (self.pointer_to(zero), self.edit.ty(Op::TypeBool, &[]));
        let start = self.word(Op::AtomicIAdd, &[counter, scope, zero, count]);
        for (n, word) in (1..).zip(words) {
            let [step, room] = [n, BUFFER_WORDS.saturating_sub(n)].map(|n| self.edit.uint(n));
            let position = self.word(Op::IAdd, &[start, step]);
            let fits = self.edit.value(Op::ULessThan, boolean, &[start, room]);
            let position = self.word(Op::Select, &[fits, position, spare]);
            let pointer = self.pointer_to(position);
            self.edit.emit(Op::Store, &[pointer, word]);
        }
        Ok(PrintfString { id, text, argument_sizes })
    }

    /// Adds the words of `value`, with each component at least 32 bits wide.
    fn split(&mut self, value: u32, words: &mut Vec<u32>) -> Option<()> {
        use ElementType::*;
        let ty = self.index.type_of(value)?;
        let extract = |n| self.edit.value(Op::CompositeExtract, ty.word(1), &[value, n]);
        let components =
            if ty.is(Op::TypeVector) { (0..ty.word(2).min(16)).map(extract).collect() } else { vec![value] };
        for component in components {
            match self.index.element_type(ty) {
                Uint32 => words.push(component),
                Int32 | Float32 => words.push(self.word(Op::Bitcast, &[component])),
                Uint8 | Uint16 => words.push(self.word(Op::UConvert, &[component])),
                Int8 | Int16 => words.push(self.word(Op::SConvert, &[component])),
                Bool => {
                    let [one, zero] = [1, 0].map(|n| self.edit.uint(n));
                    words.push(self.word(Op::Select, &[component, one, zero]));
                }
                Float16 | Bfloat16 | Float8E4M3 | Float8E5M2 => {
                    let float = self.edit.ty(Op::TypeFloat, &[32]);
                    let wide = self.edit.value(Op::FConvert, float, &[component]);
                    words.push(self.word(Op::Bitcast, &[wide]));
                }
                Int64 | Uint64 | Float64 | Pointer => {
                    let uint = self.edit.uint_type();
                    let pair = self.edit.lanes(uint, 2);
                    let pair = self.edit.value(Op::Bitcast, pair, &[component]);
                    words.extend([0, 1].map(|half| self.word(Op::CompositeExtract, &[pair, half])));
                }
                Struct | Opaque => return None,
            }
        }
        Some(())
    }
}
