//! Builds loops, and unrolls those that ask for it.

use rspirv::spirv::LoopControl;

use super::code::{Body, Code, Form, Origin, Statement};
use super::declined::{Declined, Result};
use super::effects::Effect;
use super::tree::{Loop, Node, each_node};
use super::walker::{Flow, Meaning, Walker};
use crate::spirv::binary::Id;

/// Past either limit, the remaining turns stay a loop.
const MOST_TURNS: usize = 1024;
const MOST_VISITS: usize = 1 << 19;

/// Of a loop that is left only by a test at its top: where the test is, its condition, and the value that goes on.
fn test_of(it: &Loop) -> Option<(usize, Id, bool)> {
    // What comes before the test is taken back if the loop has to stay.
    let can_repeat = |node: &Node| match node {
        Node::Op(op) => op.effect < Effect::Any,
        _ => matches!(node, Node::Get { .. } | Node::Set { .. }),
    };
    let position = it.body.iter().position(|node| !can_repeat(node))?;
    let Node::If(test) = &it.body[position] else {
        return None;
    };
    let arm_to = |label| {
        test.arms
            .iter()
            .position(|arm| matches!(arm[..], [Node::Jump(target)] if target == label))
    };
    let (_, onward) = arm_to(it.exit).zip(arm_to(test.exit))?;
    let mut jumps = 0;
    each_node(&it.body, &mut |node| {
        jumps +=
            usize::from(matches!(node, Node::Jump(target) if [it.exit, it.next].contains(target)))
    });
    let ends_plainly = matches!(it.body.last(), Some(Node::Jump(target)) if *target == it.next)
        && matches!(it.continuing.last(), Some(Node::Latch(None)));
    (jumps == 2 && ends_plainly).then_some((position, test.condition, onward == 0))
}

impl<'a> Walker<'a, '_> {
    pub fn repeat(&mut self, it: &Loop<'a>) -> Result<Flow> {
        // A promise about the number of turns would not hold for those that remain.
        if it.control.contains(LoopControl::UNROLL)
            && it.parameters.is_empty()
            && let Some((position, condition, goes_on)) = test_of(it)
        {
            let sets_slots = it.body[..position]
                .iter()
                .any(|node| matches!(node, Node::Set { .. }));
            for _ in 0..MOST_TURNS {
                let (length, mark) = (self.builder.body.len(), self.builder.mark());
                let held = sets_slots.then(|| self.held.clone());
                self.walk(&it.body[..position])?;
                let condition = self.value(condition);
                match self
                    .builder
                    .code
                    .bits(condition)
                    .filter(|_| self.visits < MOST_VISITS)
                {
                    // The loop that stays starts with this test, whose loads may be volatile.
                    None => {
                        self.builder.body.truncate(length);
                        self.builder.forget_since(mark);
                        if let Some(held) = held {
                            self.held = held;
                        }
                        break;
                    }
                    Some(value) if (value != 0) != goes_on => return Ok(Flow::Onward),
                    Some(_) => {}
                }
                if self.walk(&it.body[position + 1..])? != Flow::Jump(it.next) {
                    return Ok(Flow::Ended);
                }
                if self.walk(&it.continuing)? != Flow::Latch(None) {
                    return Err(Declined::ContinueConstruct(it.header));
                }
            }
        }
        self.build_loop(it)
    }

    fn written_slots(&self, it: &Loop) -> Vec<usize> {
        let mut slots = Vec::new();
        for written in &it.writes {
            match self.meanings[written.index()] {
                // The tree's own slots hold even an aggregate whole.
                Meaning::Place(place) if place.variable.0 >= self.builder.code.first_id => {
                    slots.push(place.first_slot)
                }
                Meaning::Place(place) => {
                    slots.extend((place.first_slot..).take(self.slot_count(place.ty)))
                }
                Meaning::Value(_) => {}
            }
        }
        slots.sort_unstable();
        slots.dedup();
        slots
    }

    fn edge_to_header(&mut self, header: usize, slots: &[usize]) -> usize {
        let arguments = slots
            .iter()
            .map(|&slot| self.or_undefined(slot, self.held[slot]))
            .collect();
        let edge = self.builder.code.new_edge(header);
        self.builder.code.edges[edge].arguments = arguments;
        edge
    }

    fn build_loop(&mut self, it: &Loop<'a>) -> Result<Flow> {
        let (slots, header, line) = (
            self.written_slots(it),
            self.builder.code.new_join(),
            self.builder.line,
        );
        let entry = self.edge_to_header(header, &slots);
        slots
            .iter()
            .for_each(|&slot| self.held[slot] = self.new_parameter(header, slot));
        self.open_target(it.exit);
        let next = self.open_target(it.next);
        let body = self.nested(&it.body)?;
        let continuing = match self.close_target() {
            Flow::Onward => self.continuing(it, header, &slots)?,
            _ => Vec::new(),
        };
        let code = &mut *self.builder.code;
        for (place, parameter) in code.joins[header]
            .parameters
            .clone()
            .into_iter()
            .enumerate()
        {
            let first = code.edges[entry].arguments[place];
            let is_unchanged = |&edge: &usize| {
                [parameter, code.resolved(first)]
                    .contains(&code.resolved(code.edges[edge].arguments[place]))
            };
            if code.joins[header].edges.iter().all(is_unchanged) {
                code.value_mut(parameter).origin = Origin::Same(first);
            }
        }
        let form = Form::Loop {
            control: it.control,
            parameters: it.parameters.to_vec(),
            entry,
            body,
            next,
            continuing,
        };
        Ok(self.close(form, line))
    }

    fn continuing(&mut self, it: &Loop<'a>, header: usize, slots: &[usize]) -> Result<Body> {
        let (outer, mark) = (std::mem::take(&mut self.builder.body), self.builder.mark());
        let Flow::Latch(test) = self.walk(&it.continuing)? else {
            return Err(Declined::ContinueConstruct(it.header));
        };
        if has_dead_end(self.builder.code, &mut self.builder.body) {
            return Err(Declined::ContinueConstruct(it.header));
        }
        let back = self.edge_to_header(header, slots);
        let test = test.map(|(condition, goes_on)| (condition, goes_on, self.edge_to(it.exit)));
        self.builder.body.push(Statement::Latch(back, test));
        self.builder.forget_since(mark);
        Ok(std::mem::replace(&mut self.builder.body, outer))
    }
}

fn has_dead_end(code: &Code, body: &mut Body) -> bool {
    body.iter_mut().any(|statement| match statement {
        Statement::Construct(construct) => {
            code.joins[construct.exit].edges.is_empty()
                || construct
                    .form
                    .bodies()
                    .into_iter()
                    .any(|inner| has_dead_end(code, inner))
        }
        other => matches!(other, Statement::Stop(_)),
    })
}
