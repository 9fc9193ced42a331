//! Goes through the nodes of the source in order, and builds what is left of each.

use rspirv::spirv::{Decoration, StorageClass};

use super::code::{self, NO_ID, result_place};
use super::declined::{Declined, Result};
use super::effects::Effect;
use super::styles::Style;
use super::tree::{Node, Op};
use super::walker::{Flow, Meaning, Walker};
use crate::spirv::binary::{Encoded, Id};
use crate::spirv::ir::Instruction;

/// Past either, no driver would take the module.
const MOST_VISITS: usize = 1 << 23;
const MOST_IDS: usize = Id::LIMIT as usize / 2;

impl<'a> Walker<'a, '_> {
    pub fn walk(&mut self, nodes: &[Node<'a>]) -> Result<Flow> {
        self.visits += nodes.len();
        if self.visits > MOST_VISITS || self.builder.code.bound() > MOST_IDS {
            return Err(Declined::TooLarge);
        }
        for node in nodes {
            let flow = self.node(node)?;
            if flow != Flow::Onward {
                return Ok(flow);
            }
        }
        Ok(Flow::Onward)
    }

    fn node(&mut self, node: &Node<'a>) -> Result<Flow> {
        match *node {
            Node::Op(ref op) => return self.op(op),
            Node::If(ref it) => return self.branch(it),
            Node::Switch(ref it) => return self.switch(it),
            Node::Scope { exit, ref body } => return self.scope(exit, |walker| walker.walk(body)),
            Node::Loop(ref it) => return self.repeat(it),
            Node::Jump(label) => return Ok(Flow::Jump(label)),
            Node::Latch(test) => {
                return Ok(Flow::Latch(
                    test.map(|(condition, goes_on)| (self.value(condition), goes_on)),
                ));
            }
            Node::Set { slot, value } => {
                let slot = self.slot(slot);
                self.held[slot] = self.value(value);
            }
            Node::SetFlag { slot, value } => {
                let slot = self.slot(slot);
                self.held[slot] = self.builder.code.boolean(value);
            }
            Node::Get { result, slot } => {
                let value = self.or_undefined(self.slot(slot), self.held[self.slot(slot)]);
                self.forward(result, value);
            }
            Node::Return(None) => return Ok(self.stop(Instruction::Return {})),
            Node::Return(Some(value)) => {
                let value = self.value(value);
                return Ok(self.stop(Instruction::ReturnValue { value }));
            }
            Node::Unreachable => return Ok(self.stop(Instruction::Unreachable {})),
            Node::Stop(ref op) => {
                let (words, op) = self.translate(op);
                self.builder.stop(&words, op);
                return Ok(Flow::Ended);
            }
        }
        Ok(Flow::Onward)
    }

    fn stop(&mut self, instruction: Instruction) -> Flow {
        let (words, op) = self.builder.describe(instruction);
        self.builder.stop(&words, op);
        Flow::Ended
    }

    /// The instruction with the values that its operands stand for.
    pub fn translate(&mut self, op: &Op) -> (Vec<u32>, code::Op) {
        let mut words = op.encoded.words().to_vec();
        for place in op.references.places(words.len()) {
            words[place] = self.value(Id(words[place])).0;
        }
        if op.result.is_some() {
            words[result_place(op.encoded)] = NO_ID.0;
        }
        let style = op
            .result
            .map_or(Style::PLAIN, |result| self.source.styles.get(result));
        (
            words,
            code::Op {
                start: 0,
                result: op.result,
                references: op.references,
                effect: match self.source.styles.promises_of_operands(style) {
                    true if op.effect == Effect::Harmless => Effect::Pure,
                    _ => op.effect,
                },
                style,
                line: op.line,
            },
        )
    }

    /// Lets `value` stand for `result`. It takes a copy to say that it is not uniform.
    fn forward(&mut self, result: Id, mut value: Id) {
        let style = self.source.styles.get(result);
        if value != NO_ID && self.source.styles.has(style, Decoration::NonUniform) {
            let copy = Instruction::CopyObject {
                result_type: self.builder.code.type_of(value),
                result: NO_ID,
                operand: value,
            };
            let (words, op) = self.builder.describe(copy);
            value = self.builder.add(&words, code::Op { style, ..op });
        }
        self.meanings[result.index()] = Meaning::Value(value);
    }

    fn op(&mut self, op: &Op<'a>) -> Result<Flow> {
        let (styles, result) = (&self.source.styles, op.result.unwrap_or(NO_ID));
        (self.builder.line, self.builder.precision) =
            (op.line, styles.precision(styles.get(result)));
        let meaning = match op.encoded.decode() {
            Instruction::FunctionCall {
                function,
                arguments,
                ..
            } => match self.inline(function, arguments)? {
                Some(value) => Meaning::Value(value),
                None => return Ok(Flow::Ended),
            },
            Instruction::Undef { result_type, .. } => {
                Meaning::Value(self.builder.code.undefined(result_type))
            }
            Instruction::Variable {
                result_type,
                initializer,
                ..
            } => {
                if !self.promote(result, initializer) {
                    self.keep_in_memory(result, result_type, initializer);
                }
                return Ok(Flow::Onward);
            }
            instruction => match self.access(instruction) {
                Some(meaning) => meaning,
                None => {
                    self.meanings[result.index()] = Meaning::Value(self.compute(op));
                    return Ok(Flow::Onward);
                }
            },
        };
        match meaning {
            Meaning::Value(value) => self.forward(result, value),
            Meaning::Place(_) => self.meanings[result.index()] = meaning,
        }
        Ok(Flow::Onward)
    }

    fn keep_in_memory(&mut self, variable: Id, result_type: Id, initialiser: Option<Id>) {
        let pointer = self.in_memory.get(&variable).copied().unwrap_or_else(|| {
            let declaration = Instruction::Variable {
                result_type,
                result: NO_ID,
                storage_class: StorageClass::Function,
                initializer: None,
            };
            let (words, op) = self.builder.describe(declaration);
            self.add_to_head(
                &words,
                code::Op {
                    style: self.source.styles.get(variable),
                    ..op
                },
                variable,
            )
        });
        self.in_memory.insert(variable, pointer);
        self.meanings[variable.index()] = Meaning::Value(pointer);
        if let Some(object) = initialiser {
            self.builder.emit(Instruction::Store {
                pointer,
                object,
                memory_access: None,
                parameters: &[],
            });
        }
    }

    fn compute(&mut self, source: &Op) -> Id {
        let (words, mut op) = self.translate(source);
        let (styles, instruction) = (&self.source.styles, Encoded::at_start_of(&words).decode());
        match instruction {
            Instruction::Load { .. } | Instruction::ImageRead { .. }
                if self.source.has_volatile_memory && !self.reads_fixed_memory(instruction) =>
            {
                op.effect = Effect::Any
            }
            Instruction::Load { pointer, .. }
                if op.effect == Effect::Reads && self.builder.code.is_constant_memory(pointer) =>
            {
                op.effect = Effect::Pure
            }
            // What stands for it could not carry any other decoration.
            _ if op.effect <= Effect::Pure && op.style == styles.precision(op.style) => {
                if let Some(simpler) = self.builder.fold(instruction) {
                    return simpler;
                }
            }
            _ => {}
        }
        self.builder.add(&words, op)
    }

    /// Whether it reads memory that cannot be volatile or coherent.
    fn reads_fixed_memory(&self, instruction: Instruction) -> bool {
        let code = &*self.builder.code;
        let Instruction::Load { pointer, .. } = instruction else {
            return false;
        };
        code.is_constant_memory(pointer)
            && code
                .variable_of(pointer)
                .is_some_and(|(_, class)| class != StorageClass::Input)
    }
}
