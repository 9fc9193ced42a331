//! Writes a module: a new one, or a changed copy of another. Nothing else makes words.

use std::collections::HashMap;

use rspirv::spirv::Op;

use super::instruction_set::Instruction;
use super::section::Section;
use crate::manifest::target::Version;
use crate::spirv::binary::{Encoded, Header, Id, Module, Opcode};

/// Instructions go in by two ways. `copy` and `emit` write them one after another. `add` and `intern` put
/// a declaration at the end of the section that it belongs in, wherever the writing has got to.
#[derive(Clone)]
pub struct Editor {
    header: Header,
    written: Vec<u32>,
    /// Where each section that the writing has left ended.
    section_ends: Vec<usize>,
    added: [Vec<u32>; Section::COUNT],
    /// The ids of declarations, by their words with 0 for the id.
    interned: HashMap<Vec<u32>, Id>,
    /// Where the body of the open function's first block starts, and what is to go there.
    function_start: Option<usize>,
    hoisted: Vec<u32>,
}

/// A point that an editor can be taken back to, as long as no function has ended since.
pub struct Checkpoint {
    pub bound: u32,
    written: usize,
    added: [usize; Section::COUNT],
    hoisted: usize,
}

impl Module {
    /// A copy that holds what `write` puts in the place of each instruction.
    pub fn rewritten<'a>(&'a self, mut write: impl FnMut(&mut Editor, Encoded<'a>)) -> Self {
        let mut editor = Editor::for_copy_of(self);
        self.instructions()
            .for_each(|encoded| write(&mut editor, encoded));
        editor.finish()
    }

    /// A copy with only the instructions that `keeps` takes.
    pub fn filtered<'a>(&'a self, mut keeps: impl FnMut(Encoded<'a>) -> bool) -> Self {
        self.rewritten(|editor, encoded| {
            if keeps(encoded) {
                editor.copy(encoded);
            }
        })
    }

    /// A copy in which the instructions for which `replacement` gives one are replaced.
    pub fn with_replaced<'a>(
        &'a self,
        mut replacement: impl FnMut(Encoded<'a>) -> Option<Instruction<'a>>,
    ) -> Self {
        self.rewritten(|editor, encoded| match replacement(encoded) {
            Some(instruction) => {
                editor.emit(instruction);
            }
            None => editor.copy(encoded),
        })
    }
}

impl Editor {
    pub fn new(version: Version) -> Self {
        Self::with_header(Header::new(version))
    }

    /// Starts empty, but knows the ids that `module` has taken.
    pub fn for_copy_of(module: &Module) -> Self {
        let mut editor = Self::with_header(module.header());
        editor.written.reserve(module.words().len());
        // A module may declare these only once.
        let unique = [Op::TypeBool, Op::TypeInt, Op::TypeFloat, Op::TypeVector];
        for encoded in module
            .globals()
            .filter(|encoded| unique.iter().any(|&op| encoded.is(op)))
        {
            if let [first, id, rest @ ..] = encoded.words() {
                editor
                    .interned
                    .insert([&[*first, 0], rest].concat(), Id(*id));
            }
        }
        editor
    }

    fn with_header(header: Header) -> Self {
        Self {
            header,
            written: Vec::new(),
            section_ends: Vec::new(),
            added: Default::default(),
            interned: HashMap::new(),
            function_start: None,
            hoisted: Vec::new(),
        }
    }

    /// One more than the largest id so far.
    pub fn bound(&self) -> u32 {
        self.header.bound
    }

    pub fn new_id(&mut self) -> Id {
        self.header.bound += 1;
        Id(self.header.bound - 1)
    }

    pub fn copy(&mut self, encoded: Encoded) {
        let start = self.written.len();
        self.written.extend_from_slice(encoded.words());
        self.note_written(encoded.opcode(), start);
    }

    pub fn emit(&mut self, instruction: Instruction) -> Opcode {
        let start = self.written.len();
        let opcode = instruction.encode(&mut self.written);
        self.note_written(opcode, start);
        opcode
    }

    /// Emits an instruction with a new id for its result, and gives that id.
    pub fn define<'i>(&mut self, make: impl FnOnce(Id) -> Instruction<'i>) -> Id {
        let result = self.new_id();
        self.emit(make(result));
        result
    }

    /// Puts an instruction at the start of the open function, after those that were put there before.
    pub fn hoist(&mut self, instruction: Instruction) -> Opcode {
        instruction.encode(&mut self.hoisted)
    }

    pub fn add(&mut self, declaration: Instruction) -> Opcode {
        let mut words = Vec::new();
        let opcode = declaration.encode(&mut words);
        self.added[Section::of(opcode) as usize].extend(words);
        opcode
    }

    /// Adds a declaration with a new id, and gives that id.
    pub fn declare<'i>(&mut self, make: impl FnOnce(Id) -> Instruction<'i>) -> Id {
        let result = self.new_id();
        self.add(make(result));
        result
    }

    /// Declares a type, a constant or an import the first time that it is asked for.
    pub fn intern<'i>(&mut self, make: impl Fn(Id) -> Instruction<'i>) -> Id {
        let mut key = Vec::new();
        make(Id(0)).encode(&mut key);
        if let Some(&known) = self.interned.get(&key) {
            return known;
        }
        let result = self.declare(make);
        self.interned.insert(key, result);
        result
    }

    pub fn checkpoint(&self) -> Checkpoint {
        Checkpoint {
            bound: self.header.bound,
            written: self.written.len(),
            added: self.added.each_ref().map(Vec::len),
            hoisted: self.hoisted.len(),
        }
    }

    /// The ids that were taken since stay taken, so that none is given out twice.
    pub fn roll_back(&mut self, to: &Checkpoint) {
        self.written.truncate(to.written);
        self.added
            .iter_mut()
            .zip(to.added)
            .for_each(|(section, length)| section.truncate(length));
        self.hoisted.truncate(to.hoisted);
        self.interned.retain(|_, id| id.0 < to.bound);
    }

    pub fn finish(mut self) -> Module {
        self.section_ends.resize(Section::COUNT, self.written.len());
        let mut parts = Vec::new();
        let mut start = 0;
        for (&end, added) in self.section_ends.iter().zip(&self.added) {
            parts.extend([&self.written[start..end], added]);
            start = end;
        }
        Module::from_parts(self.header, &parts)
    }

    /// The writing never goes back to an earlier section, so even a module that is out of order keeps its order.
    fn note_written(&mut self, opcode: Opcode, start: usize) {
        if self.section_ends.len() < Section::Functions as usize {
            let reached = self.section_ends.len().max(Section::of(opcode) as usize);
            self.section_ends.resize(reached, start);
        } else if opcode == Op::Label.into() {
            self.function_start.get_or_insert(self.written.len());
        } else if opcode == Op::FunctionEnd.into()
            && let Some(at) = self.function_start.take()
        {
            self.written.splice(at..at, self.hoisted.drain(..));
        }
    }
}

#[cfg(test)]
mod tests {
    use rspirv::spirv::{Capability, Decoration};

    use super::*;
    use crate::spirv::samples::{listing, with_main};

    #[test]
    fn what_is_added_from_inside_a_function_lands_in_its_own_section() {
        let module = with_main("%a = OpLabel\nOpBranch %b\n%b = OpLabel\nOpReturn");
        let edited = module.rewritten(|editor, encoded| {
            if encoded.is(Op::Return) {
                let boolean = editor.bool_type();
                let seven = editor.uint(7);
                assert_eq!(editor.uint(7), seven);
                editor.add(Instruction::Capability {
                    capability: Capability::Int8,
                });
                editor.decorate(seven, Decoration::RelaxedPrecision, &[]);
                let result = editor.new_id();
                editor.hoist(Instruction::Undef {
                    result_type: boolean,
                    result,
                });
            }
            editor.copy(encoded);
        });
        insta::assert_snapshot!(listing(&edited));
    }

    #[test]
    fn rolling_back_forgets_declarations_and_keeps_their_ids_taken() {
        let mut editor = Editor::new(Version(1, 3));
        let kept = editor.uint(1);
        let checkpoint = editor.checkpoint();
        let forgotten = editor.uint(2);
        editor.roll_back(&checkpoint);
        assert_eq!(editor.uint(1), kept);
        assert!(editor.uint(2) > forgotten);
        assert_eq!(editor.finish().instructions().count(), 3);
    }
}
