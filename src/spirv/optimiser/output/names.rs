//! Gives each value its id in the new module, and brings in what the value needs when it is first mentioned.

use rspirv::spirv::Op;

use crate::spirv::binary::{Encoded, Id, References};
use crate::spirv::ir::{Editor, Instruction};
use crate::spirv::optimiser::input::Input;
use crate::spirv::optimiser::ssa::{OpKey, Origin, Ssa};
use crate::spirv::optimiser::table::Table;
use crate::spirv::optimiser::traits::RESULT_WORD;

pub struct Renamer<'a> {
    pub input: &'a Input<'a>,
    pub ssa: &'a Ssa<'a>,
    /// Whether lines and names are kept.
    pub debug: bool,
    pub editor: Editor,
    /// What each value that has been mentioned has become. A global stays itself.
    ids: Table<Id, Option<Id>>,
}

impl<'a> Renamer<'a> {
    pub fn new(input: &'a Input<'a>, ssa: &'a Ssa<'a>, debug: bool) -> Self {
        Self {
            input,
            ssa,
            debug,
            editor: Editor::for_copy_of(input.index.module),
            ids: Table::filled(ssa.values.len(), None),
        }
    }

    pub fn id(&mut self, id: Id) -> Id {
        let id = self.ssa.resolved(id);
        if let Some(&Some(known)) = self.ids.get(id) {
            return known;
        }
        if self.ssa.origin(id) == Origin::Input {
            self.keep(id);
            return id;
        }
        let value = self.ssa.values[id];
        let target = self.editor.new_id();
        self.ids[id] = Some(target);
        for &(decoration, parameters) in self.input.decorations.members(value.decorations) {
            self.editor.decorate(target, decoration, parameters);
        }
        if self.debug
            && let Some(name) = value.namesake.and_then(|it| self.input.index.name_text(it))
        {
            self.editor.add(Instruction::Name { target, name });
        }
        if let Origin::Declared(op) = value.origin {
            let mut words = Vec::new();
            self.append(op, &mut words);
            self.editor.add(Encoded::at_start_of(&words).decode());
        }
        target
    }

    /// Keeps a global of the input, and those that it refers to.
    pub fn keep(&mut self, global: Id) {
        let index = self.input.index;
        let mut waiting = vec![global];
        while let Some(id) = waiting.pop() {
            if self.ssa.origin(id) == Origin::Input
                && let Some(kept @ None) = self.ids.get_mut(id)
            {
                *kept = Some(id);
                waiting.extend(index.definition(id).into_iter().flat_map(mentions));
            }
        }
    }

    pub fn is_kept(&self, global: Id) -> bool {
        self.ids.get(global) == Some(&Some(global)) && self.ssa.origin(global) == Origin::Input
    }

    /// Appends an instruction to `words`, with the ids of the new module.
    pub fn append(&mut self, op: OpKey, words: &mut Vec<u32>) {
        let encoded = self.ssa.encoded(op);
        let traits = self.ssa.traits(op);
        let start = words.len();
        words.extend_from_slice(encoded.words());
        let words = &mut words[start..];
        // A type has a result, but no type in front of that.
        let own = if traits.has_result {
            RESULT_WORD
        } else {
            usize::from(encoded.result().is_some())
        };
        for place in (1..=own).chain(traits.references.places(words.len())) {
            words[place] = self.id(Id(words[place])).0;
        }
        for word in traits.references.unexplained(words) {
            self.keep(word);
        }
    }
}

/// Gives the ids that a global refers to, and each word of it that may be one.
pub fn mentions(encoded: Encoded<'_>) -> impl Iterator<Item = Id> {
    let words = encoded.words();
    let is_number = encoded.is(Op::Constant) || encoded.is(Op::SpecConstant);
    let operands = (!is_number).then(|| {
        let references = References::of(encoded);
        let places = references.places(words.len());
        places
            .map(|place| Id(words[place]))
            .chain(references.unexplained(words))
    });
    operands.into_iter().flatten().chain(encoded.result_type())
}
