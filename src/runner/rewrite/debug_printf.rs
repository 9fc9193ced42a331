//! Turns GLSL's `debugPrintfEXT` calls into stores to a printf buffer, so that their output needs no
//! validation layer. The stores have no branches: a word with no room goes to a spare one past the end.

use rspirv::spirv::Op;

use super::editor::{Editor, with_operands};
use super::word_buffer::WordBuffer;
use crate::manifest::{ElementType, Place, Printf, PrintfString};
use crate::spirv::{Index, Instruction, Module, ParseError, declare_missing};
use crate::target::Version;

/// The same as clspv's default.
const BUFFER_WORDS: u32 = 1 << 18;

/// The module with its calls writing to a new storage buffer at `slot`, which must have one word more than
/// `buffer_size` says. `None` if there are no calls.
pub fn instrument(
    module: &Module,
    (set, binding): (u32, u32),
) -> Result<Option<(Module, Printf)>, ParseError> {
    let imports = module.imports("NonSemantic.DebugPrintf");
    let is_call = |at: &Instruction| at.is(Op::ExtInst) && imports.contains(&at.word(2));
    if imports.is_empty() || !module.instructions().any(|at| is_call(&at)) {
        return Ok(None);
    }
    let (index, mut edit) = (Index::new(module), Editor::new(module));
    let buffer = WordBuffer::declare(&index, &mut edit, (set, binding));
    for at in index.globals() {
        let listed = (at.is(Op::EntryPoint) && module.version() >= Version(1, 4)).then_some(buffer.variable);
        if !(at.is(Op::Name) && index.definition(at.word(0)).is_some_and(is_call)) {
            edit.preamble.extend(with_operands(&at, &[at.operands, listed.as_slice()].concat()));
        }
    }
    let (mut writer, mut strings) = (Writer { index: &index, edit, buffer }, Vec::new());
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
    buffer: WordBuffer,
}

impl Writer<'_> {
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

        let [zero, count, spare] = [0, words.len() as u32, BUFFER_WORDS].map(|n| self.edit.uint(n));
        let boolean = self.edit.ty(Op::TypeBool, &[]);
        let start = self.buffer.atomic(&mut self.edit, Op::AtomicIAdd, zero, count);
        for (n, word) in (1..).zip(words) {
            let [step, room] = [n, BUFFER_WORDS.saturating_sub(n)].map(|n| self.edit.uint(n));
            let position = self.edit.word(Op::IAdd, &[start, step]);
            let fits = self.edit.value(Op::ULessThan, boolean, &[start, room]);
            let position = self.edit.word(Op::Select, &[fits, position, spare]);
            let pointer = self.buffer.pointer_to(&mut self.edit, position);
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
                Int32 | Float32 => words.push(self.edit.word(Op::Bitcast, &[component])),
                Uint8 | Uint16 => words.push(self.edit.word(Op::UConvert, &[component])),
                Int8 | Int16 => words.push(self.edit.word(Op::SConvert, &[component])),
                Bool => {
                    let [one, zero] = [1, 0].map(|n| self.edit.uint(n));
                    words.push(self.edit.word(Op::Select, &[component, one, zero]));
                }
                Float16 | Bfloat16 | Float8E4M3 | Float8E5M2 => {
                    let float = self.edit.ty(Op::TypeFloat, &[32]);
                    let wide = self.edit.value(Op::FConvert, float, &[component]);
                    words.push(self.edit.word(Op::Bitcast, &[wide]));
                }
                Int64 | Uint64 | Float64 | Pointer => {
                    let uint = self.edit.uint_type();
                    let pair = self.edit.lanes(uint, 2);
                    let pair = self.edit.value(Op::Bitcast, pair, &[component]);
                    words.extend([0, 1].map(|half| self.edit.word(Op::CompositeExtract, &[pair, half])));
                }
                Struct | Opaque => return None,
            }
        }
        Some(())
    }
}
