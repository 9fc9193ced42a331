//! Writes the code that gathers hazards: each invocation keeps them in a private word, and adds that to the
//! buffer as it ends. None of the code has a branch, so the module's blocks stay as they are.

use rspirv::spirv::StorageClass;

use super::hazard::Hazard;
use crate::manifest::ElementType;
use crate::spirv::binary::Id;
use crate::spirv::ir::{AtomicUpdateOp, BinaryOp, Editor, Index, Slot, UnaryOp};
use crate::spirv::passes::word_buffer::WordBuffer;

pub struct Recorder<'a> {
    pub index: &'a Index<'a>,
    pub editor: Editor,
    /// Its first word holds the hazards.
    pub buffer: WordBuffer,
    /// Every variable that was added.
    pub variables: Vec<Id>,
    pub has_checks: bool,
    pub uint: Id,
    hazards: Id,
}

impl<'a> Recorder<'a> {
    pub fn new(index: &'a Index<'a>, slot: Slot) -> Self {
        let mut editor = Editor::for_copy_of(index.module);
        let buffer = WordBuffer::declare(index.module, &mut editor, slot);
        let uint = editor.uint_type();
        let hazards = private_word(&mut editor);
        Self {
            index,
            editor,
            variables: vec![buffer.variable, hazards],
            buffer,
            has_checks: false,
            uint,
            hazards,
        }
    }

    /// Adds a variable for each invocation, which starts as 0.
    pub fn private_word(&mut self) -> Id {
        *self.variables.push_mut(private_word(&mut self.editor))
    }

    /// An operation on words.
    pub fn compute(&mut self, op: BinaryOp, left: Id, right: Id) -> Id {
        self.editor.binary(op, self.uint, left, right)
    }

    /// An operation that gives one boolean.
    pub fn test(&mut self, op: BinaryOp, left: Id, right: Id) -> Id {
        self.test_any(op, 1, left, right)
    }

    /// Whether a comparison holds in any of its operands' components.
    pub fn test_any(&mut self, op: BinaryOp, components: u32, left: Id, right: Id) -> Id {
        let boolean = self.editor.bool_type();
        let ty = self.editor.vector_type(boolean, components);
        let each = self.editor.binary(op, ty, left, right);
        if components > 1 {
            self.editor.unary(UnaryOp::Any, boolean, each)
        } else {
            each
        }
    }

    pub fn note_if(&mut self, hazard: Hazard, condition: Id) {
        let [bit, zero] = [hazard.bit(), 0].map(|n| self.editor.uint(n));
        let new = self.editor.select(self.uint, condition, bit, zero);
        let old = self.editor.load(self.uint, self.hazards);
        let both = self.compute(BinaryOp::BitwiseOr, old, new);
        self.editor.store(self.hazards, both);
        self.has_checks = true;
    }

    pub fn report(&mut self) {
        let position = self.editor.uint(0);
        let hazards = self.editor.load(self.uint, self.hazards);
        self.buffer.update(
            &mut self.editor,
            AtomicUpdateOp::AtomicOr,
            position,
            hazards,
        );
    }

    /// The components of an integer value, each as a 32-bit word; none for another type.
    pub fn as_words(&mut self, value: Id) -> Vec<Id> {
        use ElementType::*;
        let Some(ty) = self.index.type_of(value) else {
            return Vec::new();
        };
        let conversion = match self.index.element_type(ty) {
            Uint32 => None,
            Int32 => Some(UnaryOp::Bitcast),
            Int8 | Int16 | Int64 => Some(UnaryOp::SConvert),
            Uint8 | Uint16 | Uint64 => Some(UnaryOp::UConvert),
            _ => return Vec::new(),
        };
        let components = self.editor.components(value, self.index.components(ty));
        components
            .into_iter()
            .map(|part| conversion.map_or(part, |op| self.editor.unary(op, self.uint, part)))
            .collect()
    }
}

fn private_word(editor: &mut Editor) -> Id {
    let uint = editor.uint_type();
    let zero = editor.uint(0);
    editor.global_variable(StorageClass::Private, uint, Some(zero))
}
