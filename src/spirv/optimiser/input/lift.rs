//! Turns a function's blocks into a tree.

use std::ops::Range;

use rspirv::spirv::{Op, SelectionControl};
use rustc_hash::{FxHashMap, FxHashSet};

use super::exits::{Exit, Exits};
use super::original::{Original, can_be_carried};
use super::tree::{
    FreshNames, If, LatchTest, LiftedFunction, Local, LocalKind, Loop, Node, Nodes, Switch,
    SwitchCase,
};
use crate::spirv::binary::{Encoded, Id};
use crate::spirv::ir::{Block, Function, Index, Instruction};
use crate::spirv::optimiser::declined::{Declined, Result};
use crate::spirv::optimiser::decorations::Decorations;
use crate::spirv::optimiser::table::{Table, key};
use crate::spirv::optimiser::traits::SourceLine;

/// From SPIR-V's universal limits.
const DEEPEST_NESTING: usize = 1023;

key! {
    /// One body that has been or is being lifted.
    LiftedBody
}

/// An edge may fill a phi while its present value is still needed, so a phi can have a carrier of each kind.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Role {
    Arriving,
    Escaping,
}

pub struct Lifter<'a, 'b> {
    index: &'b Index<'a>,
    decorations: &'b Decorations<'a>,
    fresh: &'b mut FreshNames,
    /// The body that defines each value. What can be used anywhere has none.
    homes: Table<Id, Option<LiftedBody>>,
    is_open: Table<LiftedBody, bool>,
    open: Vec<LiftedBody>,
    /// The values that are used outside the body that defines them.
    escaping: FxHashSet<Id>,
    carriers: FxHashMap<(Id, Role), Id>,
    locals: Vec<Local>,
    /// The blocks that have not been lifted yet.
    blocks: FxHashMap<Id, &'b Block<'a>>,
    /// The offsets of the present function.
    function: Range<usize>,
    line: Option<SourceLine>,
}

impl<'a, 'b> Lifter<'a, 'b> {
    pub fn new(
        index: &'b Index<'a>,
        decorations: &'b Decorations<'a>,
        fresh: &'b mut FreshNames,
    ) -> Self {
        Self {
            index,
            decorations,
            fresh,
            homes: Table::filled(index.module.header().bound as usize, None),
            is_open: Table::default(),
            open: Vec::new(),
            escaping: FxHashSet::default(),
            carriers: FxHashMap::default(),
            locals: Vec::new(),
            blocks: FxHashMap::default(),
            function: 0..0,
            line: None,
        }
    }

    pub fn function(
        &mut self,
        function: &Function,
        blocks: &'b [Block<'a>],
    ) -> Result<LiftedFunction<'a>> {
        let entry = blocks.first().ok_or(Declined::Malformed(function.id))?;
        self.function = function.offsets.clone();
        self.line = None;
        let head = function.offsets.start..entry.offsets.start;
        let head = self.index.module.between(head);
        let parameters = head.filter(|encoded| encoded.is(Op::FunctionParameter));
        let parameters = parameters
            .map(|encoded| self.read(encoded))
            .collect::<Result<_>>()?;
        // A value is put in its carrier when it is made, so it takes a second try once it is known to escape.
        loop {
            let known_to_escape = self.escaping.len();
            self.blocks.clear();
            self.blocks
                .extend(blocks.iter().map(|block| (block.label, block)));
            self.carriers.clear();
            let body = self.body(entry.label, Exits::default())?;
            let locals = std::mem::take(&mut self.locals);
            if self.escaping.len() == known_to_escape {
                return Ok(LiftedFunction {
                    id: function.id,
                    parameters,
                    locals,
                    body,
                });
            }
        }
    }

    fn read(&self, encoded: Encoded<'a>) -> Result<Original<'a>> {
        Original::read(
            encoded,
            self.line,
            &self.function,
            self.index,
            self.decorations,
        )
    }

    fn carrier(&mut self, value: Id, role: Role) -> Result<Id> {
        if let Some(&carrier) = self.carriers.get(&(value, role)) {
            return Ok(carrier);
        }
        let ty = self.index.type_of(value);
        let ty = ty.filter(|&ty| can_be_carried(self.index, ty));
        let ty = ty.ok_or(Declined::Escapes(value))?;
        let id = self.fresh.id();
        self.carriers.insert((value, role), id);
        let kind = LocalKind::Carrier { ty };
        self.locals.push(Local { id, kind });
        Ok(id)
    }

    fn define(&mut self, value: Id, body: &mut Nodes<'a>) -> Result {
        let home = self.homes.get_mut(value);
        *home.ok_or(Declined::Malformed(value))? = self.open.last().copied();
        if self.escaping.contains(&value) {
            let carrier = self.carrier(value, Role::Escaping)?;
            body.push(Node::Set { carrier, value });
        }
        Ok(())
    }

    /// Makes `value` usable at the end of `body`.
    fn reach(&mut self, value: Id, body: &mut Nodes<'a>) -> Result<Id> {
        let home = self.homes.get(value).ok_or(Declined::Malformed(value))?;
        if home.is_some_and(|home| !self.is_open[home]) {
            self.escaping.insert(value);
            body.push(Node::Get {
                result: value,
                carrier: self.carrier(value, Role::Escaping)?,
            });
        }
        Ok(value)
    }

    fn nested(
        &mut self,
        lift: impl FnOnce(&mut Self, &mut Nodes<'a>) -> Result,
    ) -> Result<Nodes<'a>> {
        if self.open.len() > DEEPEST_NESTING {
            return Err(Declined::TooLarge);
        }
        let key = self.is_open.push(true);
        self.open.push(key);
        let mut body = Vec::new();
        lift(self, &mut body)?;
        self.open.pop();
        self.is_open[key] = false;
        Ok(body)
    }

    fn body(&mut self, start: Id, exits: Exits) -> Result<Nodes<'a>> {
        self.nested(|lifter, body| lifter.sequence(Some(start), exits, body))
    }

    fn sequence(&mut self, mut next: Option<Id>, exits: Exits, body: &mut Nodes<'a>) -> Result {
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
            next = match block.merge.filter(|merge| merge.is(Op::LoopMerge)) {
                Some(merge) => Some(self.lift_loop(block, merge, body)?),
                None => self.block(block, exits, body)?,
            };
        }
        Ok(())
    }

    fn exit_at(&mut self, block: Id) -> Exit {
        let label = self.fresh.label();
        Exit { block, label }
    }

    /// Gives the block that follows the loop.
    fn lift_loop(
        &mut self,
        header: &Block<'a>,
        merge: Encoded<'a>,
        outer: &mut Nodes<'a>,
    ) -> Result<Id> {
        let Instruction::LoopMerge {
            merge_block,
            continue_target,
            loop_control,
            parameters,
        } = merge.decode()
        else {
            return Err(Declined::Malformed(header.label));
        };
        let exit = self.exit_at(merge_block);
        let next = self.exit_at(continue_target);
        let in_body = Exits {
            loop_exit: Some(exit),
            loop_next: Some(next),
            ..Exits::default()
        };
        let in_continuing = Exits {
            loop_exit: Some(exit),
            header: Some(header.label),
            ..Exits::default()
        };
        let mut from_header = |exits| {
            self.nested(|lifter, body| {
                let next = lifter.block(header, exits, body)?;
                lifter.sequence(next, exits, body)
            })
        };
        let (body, continuing) = if continue_target == header.label {
            (vec![Node::Jump(next.label)], from_header(in_continuing)?)
        } else {
            (
                from_header(in_body)?,
                self.body(continue_target, in_continuing)?,
            )
        };
        outer.push(Node::Loop(Box::new(Loop {
            header: header.label,
            control: loop_control,
            control_parameters: parameters,
            exit: exit.label,
            next: next.label,
            body,
            continuing,
            writes: Vec::new(),
        })));
        Ok(merge_block)
    }

    /// Gives the block that `body` goes on with.
    fn block(
        &mut self,
        block: &Block<'a>,
        exits: Exits,
        body: &mut Nodes<'a>,
    ) -> Result<Option<Id>> {
        self.line = None;
        let end = block.merge.unwrap_or(block.terminator).offset;
        for encoded in self.index.module.between(block.offsets.start..end).skip(1) {
            match encoded.op() {
                Some(Op::Line) => self.line = SourceLine::of(encoded),
                Some(Op::NoLine) => self.line = None,
                Some(Op::Phi | Op::Variable) => self.phi_or_variable(encoded, body)?,
                _ => {
                    let original = self.with_operands(encoded, body)?;
                    body.push(Node::Original(original));
                    if let Some(result) = original.result() {
                        self.define(result, body)?;
                    }
                }
            }
        }
        self.terminator(block, exits, body)
    }

    fn phi_or_variable(&mut self, encoded: Encoded<'a>, body: &mut Nodes<'a>) -> Result {
        match encoded.decode() {
            Instruction::Phi { result, .. } => {
                let carrier = self.carrier(result, Role::Arriving)?;
                body.push(Node::Get { result, carrier });
                self.define(result, body)
            }
            Instruction::Variable {
                result,
                initializer,
                ..
            } => {
                let kind = LocalKind::Variable {
                    initialiser: initializer,
                    is_assigned_once: false,
                };
                self.locals.push(Local { id: result, kind });
                Ok(())
            }
            _ => Err(Declined::Unknown(encoded.opcode())),
        }
    }

    /// Reads an instruction, and makes its operands usable at the end of `body`.
    fn with_operands(
        &mut self,
        encoded: Encoded<'a>,
        body: &mut Nodes<'a>,
    ) -> Result<Original<'a>> {
        let original = self.read(encoded)?;
        for operand in original.operands() {
            self.reach(operand, body)?;
        }
        Ok(original)
    }

    /// Fills the phis of `target`. That does no harm if control then goes elsewhere.
    fn edge(&mut self, from: Id, target: Id, body: &mut Nodes<'a>) -> Result {
        let module = self.index.module;
        let label = self
            .index
            .definition(target)
            .ok_or(Declined::Malformed(target))?;
        let is_leading = |it: &Encoded| it.is(Op::Phi) || it.is(Op::Line) || it.is(Op::NoLine);
        for encoded in module
            .between(label.end()..module.words().len())
            .take_while(is_leading)
        {
            let Instruction::Phi {
                result, sources, ..
            } = encoded.decode()
            else {
                continue;
            };
            let source = sources.iter().find(|source| source.block == from);
            let value = self.reach(source.ok_or(Declined::Malformed(result))?.value, body)?;
            let carrier = self.carrier(result, Role::Arriving)?;
            body.push(Node::Set { carrier, value });
        }
        Ok(())
    }

    fn terminator(
        &mut self,
        block: &Block<'a>,
        exits: Exits,
        body: &mut Nodes<'a>,
    ) -> Result<Option<Id>> {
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
            } => return self.conditional(block, condition, [true_label, false_label], exits, body),
            Instruction::Switch {
                selector,
                default,
                cases,
            } => {
                let (merge, control) =
                    selection_of(block).ok_or(Declined::ControlFlow(block.label))?;
                let line = self.line;
                let values = Vec::from_iter(cases.iter(self.index.is_wide(selector)));
                let selector = self.reach(selector, body)?;
                let exit = self.exit_at(merge);
                let inside = Exits {
                    switch: Some(exit),
                    ..exits.inside(exit)
                };
                let cases = self.cases(block.label, default, &values, inside, body)?;
                body.push(Node::Switch(Switch {
                    selector,
                    control,
                    exit: exit.label,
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
            _ => Node::Stop(self.with_operands(block.terminator, body)?),
        };
        body.push(last);
        Ok(None)
    }

    /// Lifts a branch with two targets, which heads a selection, ends a turn, or leaves a construct on one side.
    fn conditional(
        &mut self,
        block: &Block<'a>,
        condition: Id,
        targets: [Id; 2],
        exits: Exits,
        body: &mut Nodes<'a>,
    ) -> Result<Option<Id>> {
        let unstructured = Declined::ControlFlow(block.label);
        let line = self.line;
        let condition = self.reach(condition, body)?;
        for target in targets {
            self.edge(block.label, target, body)?;
        }
        if let Some(back) = targets.iter().position(|&it| Some(it) == exits.header)
            && selection_of(block).is_none()
        {
            exits.outer(targets[1 - back]).ok_or(unstructured)?;
            let repeats_on = back == 0;
            body.push(Node::Latch(Some(LatchTest {
                condition,
                repeats_on,
            })));
            return Ok(None);
        }
        let (exit, control, arms) = match selection_of(block) {
            Some((merge, control)) => {
                let exit = self.exit_at(merge);
                let if_true = self.body(targets[0], exits.inside(exit))?;
                let if_false = self.body(targets[1], exits.inside(exit))?;
                (exit, control, [if_true, if_false])
            }
            None => {
                let leaving = (0..2).find_map(|side| Some((side, exits.outer(targets[side])?)));
                let (side, outer) = leaving.ok_or(unstructured)?;
                let exit = self.exit_at(targets[1 - side]);
                let jump = |arm| vec![Node::Jump(if arm == side { outer } else { exit.label })];
                (exit, SelectionControl::NONE, [0, 1].map(jump))
            }
        };
        body.push(Node::If(If {
            condition,
            control,
            exit: exit.label,
            arms,
            line,
        }));
        Ok(Some(exit.block))
    }

    /// Gives the case that the one at `start` falls through to.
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
                } => match exits.outer(true_label) {
                    Some(_) => false_label,
                    None => true_label,
                },
                _ => return None,
            };
            if cases.contains(&at) {
                return exits.any(at).is_none().then_some(at);
            }
        }
        None
    }

    /// Orders the first blocks of the cases so that each stands before the one that it falls through to.
    fn in_falling_order(&self, mut starts: Vec<Id>, exits: Exits) -> Option<Vec<Id>> {
        starts.sort_unstable();
        starts.dedup();
        let fall = |&case: &Id| Some((case, self.next_case(case, &starts, exits)?));
        let falls = FxHashMap::from_iter(starts.iter().filter_map(fall));
        let reached = FxHashSet::from_iter(falls.values().copied());
        let firsts = starts.iter().filter(|case| !reached.contains(case));
        let chain = |&first| std::iter::successors(Some(first), |case| falls.get(case).copied());
        let ordered = Vec::from_iter(firsts.flat_map(chain).take(starts.len() + 1));
        (ordered.len() == starts.len()).then_some(ordered)
    }

    fn cases(
        &mut self,
        from: Id,
        default: Id,
        values: &[(u64, Id)],
        exits: Exits,
        outer: &mut Nodes<'a>,
    ) -> Result<Vec<SwitchCase<'a>>> {
        let starts = Vec::from_iter(values.iter().map(|&(_, target)| target).chain([default]));
        let starts = self
            .in_falling_order(starts, exits)
            .ok_or(Declined::ControlFlow(from))?;
        let entries = Vec::from_iter(starts.into_iter().map(|start| self.exit_at(start)));
        for entry in &entries {
            self.edge(from, entry.block, outer)?;
        }
        let mut cases = Vec::new();
        for (number, entry) in entries.iter().enumerate() {
            let next_case = entries.get(number + 1).copied();
            let next_case = next_case.filter(|next| exits.any(next.block).is_none());
            let own_values = values.iter().filter(|&&(_, target)| target == entry.block);
            cases.push(SwitchCase {
                values: own_values.map(|&(value, _)| value).collect(),
                is_default: entry.block == default,
                entry: entry.label,
                body: self.body(entry.block, Exits { next_case, ..exits })?,
            });
        }
        Ok(cases)
    }
}

/// Gives the merge block and the hints of a block that heads a selection.
fn selection_of(block: &Block) -> Option<(Id, SelectionControl)> {
    match block.merge?.decode() {
        Instruction::SelectionMerge {
            merge_block,
            selection_control,
        } => Some((merge_block, selection_control)),
        _ => None,
    }
}
