//! Goes through the nodes of the input in order, and builds what is left of each.

use rspirv::spirv::{Decoration, Op};

use super::walker::{Flow, Interruption, Meaning, Walked, Walker};
use crate::spirv::binary::{Encoded, Id};
use crate::spirv::ir::Instruction;
use crate::spirv::optimiser::budget::Budget;
use crate::spirv::optimiser::declined::Declined;
use crate::spirv::optimiser::effects::Effect;
use crate::spirv::optimiser::input::Original;
use crate::spirv::optimiser::input::tree::{LatchTest, Node};
use crate::spirv::optimiser::simplify::Emitter;
use crate::spirv::optimiser::traits::Traits;

/// Few instructions have more words than this, so a copy of one needs no allocation.
const USUAL_LENGTH: usize = 16;

impl<'a> Walker<'a, '_> {
    pub fn walk(&mut self, nodes: &[Node<'a>]) -> Walked<Flow> {
        self.spend_visits(nodes.len())?;
        let own_slots = self.slots.next_key();
        let mut flow = Flow::Onward;
        for node in nodes {
            flow = self.node(node)?;
            if flow != Flow::Onward {
                break;
            }
        }
        self.close_slots(own_slots);
        Ok(flow)
    }

    fn spend_visits(&mut self, count: usize) -> Walked<()> {
        self.spending.visits += count;
        self.spending.all_visits += count;
        if self.spending.all_visits > Budget::VISITS {
            return Err(Interruption::Declined(Declined::TooLarge));
        }
        self.check_unrolling_budget()
    }

    fn node(&mut self, node: &Node<'a>) -> Walked<Flow> {
        match *node {
            Node::Original(ref original) => return self.original(original),
            Node::Open(local) => self.open(local),
            Node::Set { carrier, value } => {
                let value = self.value(value);
                self.set_carrier(carrier, value);
            }
            Node::SetFlag { carrier, value } => {
                let value = self.out.ssa.boolean(value);
                self.set_carrier(carrier, value);
            }
            Node::Get { result, carrier } => {
                let value = self.carried(carrier);
                self.forward(result, value);
            }
            Node::If(ref it) => return self.branch(it),
            Node::Switch(ref it) => return self.switch(it),
            Node::Scope { exit, ref body } => return self.scope(exit, |walker| walker.walk(body)),
            Node::Loop(ref it) => return self.repeat(it),
            Node::Jump(label) => return Ok(Flow::Jump(label)),
            Node::Latch(test) => {
                let with_value = |test: LatchTest| LatchTest {
                    condition: self.value(test.condition),
                    ..test
                };
                return Ok(Flow::Latch(test.map(with_value)));
            }
            Node::Return(None) => return self.leave_with(Instruction::Return {}),
            Node::Return(Some(value)) => {
                let value = self.value(value);
                return self.leave_with(Instruction::ReturnValue { value });
            }
            Node::Unreachable => return self.leave_with(Instruction::Unreachable {}),
            Node::Stop(ref original) => {
                self.refuse_unrolling()?;
                self.translated(original, |walker, words| {
                    walker.out.stop(words, original.traits)
                });
                return Ok(Flow::Ended);
            }
        }
        Ok(Flow::Onward)
    }

    fn leave_with(&mut self, instruction: Instruction) -> Walked<Flow> {
        self.refuse_unrolling()?;
        self.out.encoding(instruction, Emitter::stop);
        Ok(Flow::Ended)
    }

    /// Lets `take` use the words of an instruction, in which each operand is the value that it stands for.
    pub fn translated<T>(
        &mut self,
        original: &Original,
        take: impl FnOnce(&mut Self, &[u32]) -> T,
    ) -> T {
        let theirs = original.encoded.words();
        let mut short = [0; USUAL_LENGTH];
        let mut long;
        let words = match short.get_mut(..theirs.len()) {
            Some(words) => {
                words.copy_from_slice(theirs);
                words
            }
            None => {
                long = theirs.to_vec();
                &mut long[..]
            }
        };
        for place in original.traits.references.places(words.len()) {
            words[place] = self.value(Id(words[place])).0;
        }
        take(self, words)
    }

    /// Lets `value` stand for `result`. It takes a copy to say that the result is not uniform.
    pub fn forward(&mut self, result: Id, mut value: Id) {
        let decorations = self.input.decorations.of_id(result);
        if self
            .input
            .decorations
            .has(decorations, Decoration::NonUniform)
            && let Some(result_type) = self.out.ssa.type_of(value)
        {
            let copy = Instruction::CopyObject {
                result_type,
                result,
                operand: value,
            };
            let add = |out: &mut Emitter, words: &[u32], traits| {
                out.add(
                    words,
                    Traits {
                        decorations,
                        ..traits
                    },
                )
            };
            value = self.out.encoding(copy, add).unwrap_or(value);
        }
        self.meanings[result] = Meaning::Value(value);
    }

    fn original(&mut self, original: &Original<'a>) -> Walked<Flow> {
        self.out.line = original.traits.line;
        self.out.precision = self
            .input
            .decorations
            .precision(original.traits.decorations);
        let encoded = original.encoded;
        let is_done = match encoded.op() {
            Some(
                Op::Load | Op::Store | Op::AccessChain | Op::InBoundsAccessChain | Op::CopyObject,
            ) => self.access_local(encoded.decode()).is_some(),
            Some(Op::FunctionCall | Op::Undef) => match encoded.decode() {
                Instruction::FunctionCall {
                    result,
                    function,
                    arguments,
                    ..
                } if self.input.inlined.contains_key(&function) => {
                    return self.inline(function, arguments, result);
                }
                Instruction::Undef {
                    result_type,
                    result,
                } => {
                    self.meanings[result] = Meaning::Value(self.out.ssa.undefined(result_type));
                    true
                }
                _ => false,
            },
            _ => false,
        };
        if !is_done {
            let value = self.translated(original, |walker, words| {
                walker.compute(words, original.traits)
            });
            if let Some((result, value)) = original.result().zip(value) {
                self.meanings[result] = Meaning::Value(value);
            }
        }
        Ok(Flow::Onward)
    }

    fn compute(&mut self, words: &[u32], traits: Traits) -> Option<Id> {
        let encoded = Encoded::at_start_of(words);
        // What stands for a folded instruction could carry no other decoration than its precision.
        if traits.effect == Effect::Pure {
            let can_fold = traits.decorations == self.out.precision;
            let simpler = can_fold.then(|| self.out.fold(encoded.decode())).flatten();
            return simpler.or_else(|| self.out.add(words, traits));
        }
        self.with_memory(words, traits)
    }
}
