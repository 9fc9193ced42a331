//! Turns a function's blocks into a tree.

use rspirv::spirv::{Op as Code, SelectionControl};
use rustc_hash::{FxHashMap, FxHashSet};

use super::declined::{Declined, Result};
use super::exits::Exits;
use super::instructions::{can_be_in_slot, read_op};
use super::tree::{Body, Case, Fresh, Function, If, Label, Loop, Node, Op, Switch};
use crate::spirv::binary::{Encoded, Id};
use crate::spirv::ir::{self, Block, Index, Instruction};

/// From SPIR-V's universal limits.
const DEEPEST_NESTING: usize = 1023;

/// An edge may fill a phi while its present value is still needed, so a phi can have a slot of each kind.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Role {
    Arriving,
    Escaping,
}

pub struct Lifter<'a, 'b> {
    index: &'b Index<'a>,
    fresh: &'b mut Fresh,
    /// By id, the body that defines it, or 0. Those of globals stay 0.
    homes: Vec<u32>,
    /// By number, whether a body is still being lifted.
    is_open: Vec<bool>,
    open: Vec<u32>,
    /// The values that are used outside the body that defines them.
    escaping: FxHashSet<Id>,
    slots: FxHashMap<(Id, Role), Id>,
    typed_slots: Vec<(Id, Option<Id>)>,
    /// Those that have not been lifted yet.
    blocks: FxHashMap<Id, &'b Block<'a>>,
    line: u32,
}

impl<'a, 'b> Lifter<'a, 'b> {
    pub fn new(index: &'b Index<'a>, fresh: &'b mut Fresh) -> Self {
        Self {
            index,
            fresh,
            homes: vec![0; index.module.header().bound as usize],
            is_open: vec![true],
            open: Vec::new(),
            escaping: FxHashSet::default(),
            slots: FxHashMap::default(),
            typed_slots: Vec::new(),
            blocks: FxHashMap::default(),
            line: 0,
        }
    }

    pub fn function(
        &mut self,
        function: &ir::Function,
        blocks: &'b [Block<'a>],
    ) -> Result<Function<'a>> {
        let module = self.index.module;
        let entry = blocks.first().ok_or(Declined::Malformed(function.id))?;
        let head = module.between(function.offsets.start..entry.offsets.start);
        let parameters = head
            .filter(|encoded| encoded.is(Code::FunctionParameter))
            .map(|encoded| read_op(self.index, self.line, encoded, function));
        let parameters = parameters.collect::<Result<_>>()?;
        // A value is stored when it is made, so it takes a second try once it is known to escape.
        loop {
            let before = self.escaping.len();
            self.blocks = blocks.iter().map(|block| (block.label, block)).collect();
            self.slots.clear();
            self.typed_slots.clear();
            let body = self.body(function, entry.label, Exits::default())?;
            if self.escaping.len() == before {
                let declaration = module.instruction_at(function.offsets.start);
                return Ok(Function {
                    declaration,
                    parameters,
                    slots: self.typed_slots.clone(),
                    body,
                });
            }
        }
    }

    fn slot(&mut self, value: Id, role: Role) -> Result<Id> {
        if let Some(&slot) = self.slots.get(&(value, role)) {
            return Ok(slot);
        }
        let ty = self
            .index
            .type_of(value)
            .filter(|&ty| can_be_in_slot(self.index, ty))
            .ok_or(Declined::Escapes(value))?;
        let slot = self.fresh.id();
        self.slots.insert((value, role), slot);
        self.typed_slots.push((slot, Some(ty)));
        Ok(slot)
    }

    fn define(&mut self, value: Id, body: &mut Body<'a>) -> Result {
        *self
            .homes
            .get_mut(value.index())
            .ok_or(Declined::Malformed(value))? = self.open[self.open.len() - 1];
        if self.escaping.contains(&value) {
            body.push(Node::Set {
                slot: self.slot(value, Role::Escaping)?,
                value,
            });
        }
        Ok(())
    }

    /// Makes `value` usable at the end of `body`.
    fn reach(&mut self, value: Id, body: &mut Body<'a>) -> Result<Id> {
        let home = *self
            .homes
            .get(value.index())
            .ok_or(Declined::Malformed(value))?;
        if !self.is_open[home as usize] {
            self.escaping.insert(value);
            body.push(Node::Get {
                result: value,
                slot: self.slot(value, Role::Escaping)?,
            });
        }
        Ok(value)
    }

    fn nested(
        &mut self,
        lift: impl FnOnce(&mut Self, &mut Body<'a>) -> Result,
    ) -> Result<Body<'a>> {
        if self.open.len() > DEEPEST_NESTING {
            return Err(Declined::TooLarge);
        }
        let (number, mut body) = (self.is_open.len(), Vec::new());
        self.is_open.push(true);
        self.open.push(number as u32);
        lift(self, &mut body)?;
        self.open.pop();
        self.is_open[number] = false;
        Ok(body)
    }

    fn body(&mut self, function: &ir::Function, start: Id, exits: Exits) -> Result<Body<'a>> {
        self.nested(|lifter, body| lifter.sequence(function, Some(start), exits, body))
    }

    fn sequence(
        &mut self,
        function: &ir::Function,
        mut next: Option<Id>,
        exits: Exits,
        body: &mut Body<'a>,
    ) -> Result {
        while let Some(at) = next {
            if exits.header == Some(at) {
                body.push(Node::Latch(None));
                break;
            }
            if let Some(label) = exits.any(at) {
                body.push(Node::Jump(label));
                break;
            }
            let block = self.blocks.remove(&at).ok_or(Declined::ControlFlow(at))?;
            next = match block.merge.filter(|merge| merge.is(Code::LoopMerge)) {
                Some(merge) => Some(self.lift_loop(function, block, merge, body)?),
                None => self.block(function, block, exits, body)?,
            };
        }
        Ok(())
    }

    /// Gives the block that follows the loop.
    fn lift_loop(
        &mut self,
        function: &ir::Function,
        block: &Block<'a>,
        merge: Encoded<'a>,
        outer: &mut Body<'a>,
    ) -> Result<Id> {
        let Instruction::LoopMerge {
            merge_block,
            continue_target,
            loop_control,
            parameters,
        } = merge.decode()
        else {
            return Err(Declined::Malformed(block.label));
        };
        let (exit, next) = (self.fresh.label(), self.fresh.label());
        let loop_exit = Some((merge_block, exit));
        let in_body = Exits {
            loop_exit,
            loop_next: Some((continue_target, next)),
            ..Exits::default()
        };
        let in_continuing = Exits {
            loop_exit,
            header: Some(block.label),
            ..Exits::default()
        };
        let mut from_header = |exits| {
            self.nested(|lifter, body| {
                let next = lifter.block(function, block, exits, body)?;
                lifter.sequence(function, next, exits, body)
            })
        };
        let (body, continuing) = match continue_target == block.label {
            true => (vec![Node::Jump(next)], from_header(in_continuing)?),
            false => (
                from_header(in_body)?,
                self.body(function, continue_target, in_continuing)?,
            ),
        };
        outer.push(Node::Loop(Box::new(Loop {
            header: block.label,
            control: loop_control,
            parameters,
            exit,
            next,
            body,
            continuing,
            writes: Vec::new(),
        })));
        Ok(merge_block)
    }

    /// Gives the block that `body` goes on with.
    fn block(
        &mut self,
        function: &ir::Function,
        block: &Block<'a>,
        exits: Exits,
        body: &mut Body<'a>,
    ) -> Result<Option<Id>> {
        self.line = 0;
        let end = block.merge.unwrap_or(block.terminator).offset;
        for encoded in self.index.module.between(block.offsets.start..end).skip(1) {
            match (encoded.op(), encoded.result()) {
                (Some(Code::Line), _) => self.line = encoded.offset as u32,
                (Some(Code::NoLine), _) => self.line = 0,
                (Some(Code::Phi), Some(result)) => {
                    body.push(Node::Get {
                        result,
                        slot: self.slot(result, Role::Arriving)?,
                    });
                    self.define(result, body)?;
                }
                _ => {
                    let op = self.op_in(encoded, function, body)?;
                    body.push(Node::Op(op));
                    op.result
                        .into_iter()
                        .try_for_each(|result| self.define(result, body))?;
                }
            }
        }
        self.terminator(function, block, exits, body)
    }

    fn op_in(
        &mut self,
        encoded: Encoded<'a>,
        function: &ir::Function,
        body: &mut Body<'a>,
    ) -> Result<Op<'a>> {
        let (op, words) = (
            read_op(self.index, self.line, encoded, function)?,
            encoded.words(),
        );
        for place in op.references.places(words.len()) {
            self.reach(Id(words[place]), body)?;
        }
        Ok(op)
    }

    /// Fills the phis of `target`. That does no harm if control then goes elsewhere.
    fn edge(&mut self, from: Id, target: Id, body: &mut Body<'a>) -> Result {
        let (module, label) = (
            self.index.module,
            self.index
                .definition(target)
                .ok_or(Declined::Malformed(target))?,
        );
        let leading = module.between(label.end()..module.words().len());
        for encoded in leading.take_while(|encoded| {
            matches!(encoded.op(), Some(Code::Phi | Code::Line | Code::NoLine))
        }) {
            if let Instruction::Phi {
                result, sources, ..
            } = encoded.decode()
            {
                let source = sources
                    .iter()
                    .find(|source| source.block == from)
                    .ok_or(Declined::Malformed(result))?;
                let value = self.reach(source.value, body)?;
                body.push(Node::Set {
                    slot: self.slot(result, Role::Arriving)?,
                    value,
                });
            }
        }
        Ok(())
    }

    fn terminator(
        &mut self,
        function: &ir::Function,
        block: &Block<'a>,
        exits: Exits,
        body: &mut Body<'a>,
    ) -> Result<Option<Id>> {
        let selection = block.merge.and_then(|merge| match merge.decode() {
            Instruction::SelectionMerge {
                merge_block,
                selection_control,
            } => Some((merge_block, selection_control)),
            _ => None,
        });
        let (line, unstructured) = (self.line, Declined::ControlFlow(block.label));
        let last = match block.terminator.decode() {
            Instruction::Branch { target_label } => {
                self.edge(block.label, target_label, body)?;
                return Ok(Some(target_label));
            }
            Instruction::BranchConditional {
                condition,
                true_label,
                false_label,
                ..
            } => {
                let (condition, targets) =
                    (self.reach(condition, body)?, [true_label, false_label]);
                targets
                    .into_iter()
                    .try_for_each(|target| self.edge(block.label, target, body))?;
                let exit = self.fresh.label();
                let mut push = |control, arms| {
                    body.push(Node::If(If {
                        condition,
                        control,
                        exit,
                        arms,
                        line,
                    }))
                };
                if let Some((merge, control)) = selection {
                    let inside = exits.inside(merge, exit);
                    push(
                        control,
                        [
                            self.body(function, true_label, inside)?,
                            self.body(function, false_label, inside)?,
                        ],
                    );
                    return Ok(Some(merge));
                }
                if let Some(back) = targets
                    .iter()
                    .position(|&target| Some(target) == exits.header)
                {
                    exits.outer(targets[1 - back]).ok_or(unstructured)?;
                    Node::Latch(Some((condition, back == 0)))
                } else {
                    let leaving = (0..2).find_map(|side| Some((side, exits.outer(targets[side])?)));
                    let (side, outer) = leaving.ok_or(unstructured)?;
                    push(
                        SelectionControl::NONE,
                        [0, 1].map(|arm| vec![Node::Jump(if arm == side { outer } else { exit })]),
                    );
                    return Ok(Some(targets[1 - side]));
                }
            }
            Instruction::Switch {
                selector,
                default,
                cases,
            } => {
                let (merge, control) = selection.ok_or(unstructured)?;
                let values = Vec::from_iter(cases.iter(self.index.is_wide(selector)));
                let (selector, exit) = (self.reach(selector, body)?, self.fresh.label());
                let inside = Exits {
                    switch: Some((merge, exit)),
                    ..exits.inside(merge, exit)
                };
                let cases = self.cases(function, block.label, (default, &values), inside, body)?;
                body.push(Node::Switch(Switch {
                    selector,
                    control,
                    exit,
                    cases,
                    line,
                }));
                return Ok(Some(merge));
            }
            Instruction::Return {} => Node::Return(None),
            Instruction::ReturnValue { value } => Node::Return(Some(self.reach(value, body)?)),
            Instruction::Unreachable {} => Node::Unreachable,
            _ if block.terminator.op().is_none() => {
                return Err(Declined::Unknown(block.terminator.opcode()));
            }
            _ => Node::Stop(self.op_in(block.terminator, function, body)?),
        };
        body.push(last);
        Ok(None)
    }

    /// The case that the one at `start` falls through to.
    fn next_case(&self, start: Id, cases: &[Id], exits: Exits) -> Option<Id> {
        let mut at = start;
        for _ in 0..self.blocks.len() {
            let block = self.blocks.get(&at).filter(|_| exits.any(at).is_none())?;
            at = match block.merge.unwrap_or(block.terminator).decode() {
                Instruction::SelectionMerge { merge_block, .. }
                | Instruction::LoopMerge { merge_block, .. } => merge_block,
                Instruction::Branch { target_label } => target_label,
                Instruction::BranchConditional {
                    true_label,
                    false_label,
                    ..
                } => {
                    if exits.outer(true_label).is_some() {
                        false_label
                    } else {
                        true_label
                    }
                }
                _ => return None,
            };
            if cases.contains(&at) {
                return exits.any(at).is_none().then_some(at);
            }
        }
        None
    }

    /// Each stands before the one that it falls through to.
    fn cases(
        &mut self,
        function: &ir::Function,
        from: Id,
        (default, values): (Id, &[(u64, Id)]),
        exits: Exits,
        outer: &mut Body<'a>,
    ) -> Result<Vec<Case<'a>>> {
        let mut all = Vec::from_iter(values.iter().map(|&(_, target)| target).chain([default]));
        all.sort_unstable();
        all.dedup();
        let falls: FxHashMap<Id, Id> = all
            .iter()
            .filter_map(|&case| Some((case, self.next_case(case, &all, exits)?)))
            .collect();
        let reached: FxHashSet<Id> = falls.values().copied().collect();
        let firsts = all.iter().filter(|case| !reached.contains(case));
        let chains = firsts
            .flat_map(|&first| std::iter::successors(Some(first), |case| falls.get(case).copied()));
        let targets = Vec::from_iter(chains.take(all.len() + 1));
        if targets.len() != all.len() {
            return Err(Declined::ControlFlow(from));
        }
        let entries = Vec::from_iter(targets.iter().map(|&target| (target, self.fresh.label())));
        targets
            .iter()
            .try_for_each(|&target| self.edge(from, target, outer))?;
        let case = |(number, &(target, entry)): (usize, &(Id, Label))| {
            let next_case = entries
                .get(number + 1)
                .copied()
                .filter(|next| exits.any(next.0).is_none());
            Ok(Case {
                values: values
                    .iter()
                    .filter(|case| case.1 == target)
                    .map(|case| case.0)
                    .collect(),
                is_default: target == default,
                entry,
                body: self.body(function, target, Exits { next_case, ..exits })?,
            })
        };
        entries.iter().enumerate().map(case).collect()
    }
}
