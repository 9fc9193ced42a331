//! Inlines calls, and starts the walk at a function that stays.

use super::code::{self, NO_ID, Origin};
use super::declined::{Declined, Result};
use super::tree::Function;
use super::walker::{Flow, Meaning, Place, Walker};
use crate::spirv::binary::Id;

impl<'a> Walker<'a, '_> {
    pub fn root(mut self, id: Id) -> Result<code::Function> {
        let source = self.source;
        let function = &source.whole[&id];
        for parameter in &function.parameters {
            let (words, op) = self.translate(parameter);
            let value = self.add_to_head(&words, op, parameter.result.unwrap_or(NO_ID));
            self.meanings[parameter.result.unwrap_or(NO_ID).index()] = Meaning::Value(value);
        }
        for &(variable, initialiser) in &source.private_variables {
            self.promote(variable, initialiser);
        }
        self.open_slots(function);
        self.walk(&function.body)?;
        Ok(code::Function {
            id,
            head: self.head,
            body: self.builder.body,
        })
    }

    /// Adds a parameter or a variable.
    pub fn add_to_head(&mut self, words: &[u32], op: code::Op, namesake: Id) -> Id {
        let code = &mut *self.builder.code;
        let number = code.store(words, op, Origin::Op);
        let value = code.ops[number]
            .result
            .expect("parameters and variables have results");
        code.value_mut(value).namesake = namesake;
        self.head.push(number);
        value
    }

    fn open_slots(&mut self, function: &Function<'a>) {
        for &(slot, ty) in &function.slots {
            let code = &mut *self.builder.code;
            let ty = ty.unwrap_or_else(|| {
                let flag = code.boolean(false);
                code.type_of(flag)
            });
            self.meanings[slot.index()] = Meaning::Place(Place {
                variable: slot,
                first_slot: self.slots.len(),
                ty,
                component: None,
            });
            self.add_slot(ty, slot);
        }
    }

    /// The number of one of the tree's own slots.
    pub fn slot(&self, slot: Id) -> usize {
        match self.meanings[slot.index()] {
            Meaning::Place(place) => place.first_slot,
            Meaning::Value(_) => {
                unreachable!("a function opens its slots before its body is walked")
            }
        }
    }

    /// Gives the result, or `None` if the call never returns.
    pub fn inline(&mut self, id: Id, arguments: &[Id]) -> Result<Option<Id>> {
        let (callee, slots) = (&self.source.callees[&id], self.slots.len());
        if arguments.len() != callee.function.parameters.len() {
            return Err(Declined::Malformed(id));
        }
        for (parameter, argument) in callee.function.parameters.iter().zip(arguments) {
            self.meanings[parameter.result.unwrap_or(NO_ID).index()] =
                self.meanings[argument.index()];
        }
        self.open_slots(&callee.function);
        let flow = self.walk(&callee.function.body)?;
        let result = (flow == Flow::Onward).then(|| {
            callee.result.map_or(NO_ID, |slot| {
                self.or_undefined(self.slot(slot), self.held[self.slot(slot)])
            })
        });
        self.slots.truncate(slots);
        self.held.truncate(slots);
        Ok(result)
    }
}
