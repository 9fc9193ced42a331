//! Turns GLSL's `debugPrintfEXT` calls into stores to a printf buffer, so that their output needs no
//! validation layer. The stores have no branches: a word with no room goes to a spare one past the end.

use super::declare::declare_missing;
use super::word_buffer::{WordBuffer, copy_listing};
use crate::manifest::{ElementType, Place, Printf, PrintfString};
use crate::spirv::binary::{Damage, Encoded, Id, Module};
use crate::spirv::ir::{AtomicUpdateOp, BinaryOp, Editor, Index, Instruction, Slot, UnaryOp};

/// The same as clspv's default.
const BUFFER_WORDS: u32 = 1 << 18;

#[derive(Debug, thiserror::Error)]
pub enum Fault {
    #[error("OpExtInst calls debugPrintfEXT with no format")]
    NoFormat,
    #[error("OpExtInst passes debugPrintfEXT a type that it cannot print")]
    Unprintable,
}

/// The module with its calls writing to a new storage buffer at `slot`, which must have one word more than
/// `buffer_size` says. `None` if there are no calls.
pub fn instrument(module: &Module, slot: Slot) -> Result<Option<(Module, Printf)>, Damage<Fault>> {
    let imports = module.imports("NonSemantic.DebugPrintf");
    let is_call = |encoded: Encoded| matches!(encoded.decode(), Instruction::ExtInst { set, .. } if imports.contains(&set));
    if imports.is_empty() || !module.code().any(is_call) {
        return Ok(None);
    }
    let index = Index::new(module);
    let mut editor = Editor::for_copy_of(module);
    let buffer = WordBuffer::declare(module, &mut editor, slot);
    for encoded in module.globals() {
        match encoded.decode() {
            Instruction::Name { target, .. } if index.definition(target).is_some_and(is_call) => {}
            _ => copy_listing(&mut editor, module, encoded, &[buffer.variable]),
        }
    }
    let mut writer = Writer {
        index: &index,
        editor,
        buffer,
    };
    let mut strings = Vec::new();
    for encoded in module.code() {
        match encoded.decode() {
            Instruction::ExtInst { operands, .. } if is_call(encoded) => {
                strings.push(
                    writer
                        .call(operands, strings.len() as u32)
                        .map_err(|fault| encoded.damage(fault))?,
                );
            }
            _ => writer.editor.copy(encoded),
        }
    }
    let place = Place {
        set: Some(slot.0),
        binding: Some(slot.1),
        ..Place::default()
    };
    Ok(Some((
        declare_missing(writer.editor.finish()),
        Printf {
            place,
            buffer_size: BUFFER_WORDS * 4,
            strings,
        },
    )))
}

struct Writer<'a> {
    index: &'a Index<'a>,
    editor: Editor,
    buffer: WordBuffer,
}

impl Writer<'_> {
    fn call(&mut self, operands: &[Id], id: u32) -> Result<PrintfString, Fault> {
        let (&format, arguments) = operands.split_first().ok_or(Fault::NoFormat)?;
        let mut text = self.index.string(format).ok_or(Fault::NoFormat)?;
        let mut words = vec![self.editor.uint(id)];
        let mut argument_sizes = Vec::new();
        for &argument in arguments {
            let before = words.len();
            self.split(argument, &mut words).ok_or(Fault::Unprintable)?;
            argument_sizes.push((words.len() - before) as u32 * 4);
        }
        // GLSL has a second spelling for a 64-bit number, and each call is a line.
        if argument_sizes.contains(&8) {
            text = text
                .split("%%")
                .map(|part| part.replace("%ul", "%lu"))
                .collect::<Vec<_>>()
                .join("%%");
        }
        text.extend((!text.ends_with('\n')).then_some('\n'));

        let editor = &mut self.editor;
        let uint = editor.uint_type();
        let boolean = editor.bool_type();
        let [zero, count, spare] = [0, words.len() as u32, BUFFER_WORDS].map(|n| editor.uint(n));
        let start = self
            .buffer
            .update(editor, AtomicUpdateOp::AtomicIAdd, zero, count);
        for (n, word) in (1..).zip(words) {
            let [step, room] = [n, BUFFER_WORDS.saturating_sub(n)].map(|n| editor.uint(n));
            let position = editor.binary(BinaryOp::IAdd, uint, start, step);
            let fits = editor.binary(BinaryOp::ULessThan, boolean, start, room);
            let position = editor.select(uint, fits, position, spare);
            let pointer = self.buffer.pointer_to(editor, position);
            editor.store(pointer, word);
        }
        Ok(PrintfString {
            id,
            text,
            argument_sizes,
        })
    }

    /// Adds the words of `value`, with each component at least 32 bits wide.
    fn split(&mut self, value: Id, words: &mut Vec<Id>) -> Option<()> {
        use ElementType::*;
        let editor = &mut self.editor;
        let ty = self.index.type_of(value)?;
        let uint = editor.uint_type();
        for component in editor.components(value, self.index.components(ty)) {
            match self.index.element_type(ty) {
                Uint32 => words.push(component),
                Int32 | Float32 => words.push(editor.unary(UnaryOp::Bitcast, uint, component)),
                Uint8 | Uint16 => words.push(editor.unary(UnaryOp::UConvert, uint, component)),
                Int8 | Int16 => words.push(editor.unary(UnaryOp::SConvert, uint, component)),
                Bool => {
                    let [one, zero] = [1, 0].map(|n| editor.uint(n));
                    words.push(editor.select(uint, component, one, zero));
                }
                Float16 | Bfloat16 | Float8E4M3 | Float8E5M2 => {
                    let float = editor.float_type(32);
                    let wide = editor.unary(UnaryOp::FConvert, float, component);
                    words.push(editor.unary(UnaryOp::Bitcast, uint, wide));
                }
                Int64 | Uint64 | Float64 | Pointer => {
                    let pair_type = editor.vector_type(uint, 2);
                    let pair = editor.unary(UnaryOp::Bitcast, pair_type, component);
                    words.extend(editor.components(pair, (uint, 2)));
                }
                Struct | Opaque => return None,
            }
        }
        Some(())
    }
}
