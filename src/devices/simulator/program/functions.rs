//! Lowers functions into one row of blocks. Every call is inlined, and a branch on a constant is settled.

use rspirv::spirv::Op;
use rustc_hash::FxHashMap;

use super::lowering::{Lowering, Result, Value};
use super::steps::{Action, Block, End, Register};
use crate::devices::simulator::number::IntegerOp;
use crate::devices::simulator::unsupported::Unsupported;
use crate::spirv::binary::{Encoded, Id};
use crate::spirv::ir::{self, Instruction, Vendor};
use std::ops::Range;

const FIRST_VENDOR_OPCODE: u32 = 4096;
const DEEPEST_CALL: usize = 64;
/// Instructions, with a function counted once for each call.
const MOST_INSTRUCTIONS: usize = 1 << 22;

/// Somewhere to branch to. Ends hold the numbers of labels until the last block is in place.
#[derive(Default)]
struct Label {
    arrivals: usize,
    block: Option<usize>,
}

/// One call of a function.
struct Frame {
    labels: FxHashMap<Id, usize>,
    /// For each phi, the registers that the blocks before it fill.
    arriving: FxHashMap<Id, Vec<Register>>,
    exit: usize,
    result: Vec<Register>,
}

pub struct Inliner<'a> {
    pub lowering: Lowering<'a>,
    labels: Vec<Label>,
    depth: usize,
    instructions: usize,
}

impl<'a> Inliner<'a> {
    /// The first block holds the steps that `lowering` has so far.
    pub fn new(lowering: Lowering<'a>) -> Self {
        let mut inliner = Self {
            lowering,
            labels: Vec::new(),
            depth: 0,
            instructions: 0,
        };
        inliner.open_block(0);
        inliner
    }

    pub fn finish(mut self) -> Result<Lowering<'a>> {
        self.close(End::Stop);
        let error = self.lowering.malformed();
        let place = |label: &mut usize| {
            *label = self.labels[*label].block.ok_or_else(|| error.clone())?;
            Result::Ok(())
        };
        for block in &mut self.lowering.program.blocks {
            match &mut block.end {
                End::Jump(target) => place(target)?,
                End::Switch { cases, default, .. } => {
                    cases
                        .iter_mut()
                        .map(|(_, target)| target)
                        .chain([default])
                        .try_for_each(place)?;
                }
                End::Stop | End::Discard => {}
            }
        }
        Ok(self.lowering)
    }

    fn label(&mut self) -> usize {
        self.labels.push(Label::default());
        self.labels.len() - 1
    }

    fn block(&mut self) -> &mut Block {
        self.lowering
            .program
            .blocks
            .last_mut()
            .expect("there is a first block")
    }

    fn open_block(&mut self, first_step: usize) {
        self.lowering.program.blocks.push(Block {
            steps: first_step..first_step,
            end: End::Stop,
            site: 0,
            sites: Vec::new(),
            loop_site: None,
        });
    }

    /// Where the block before is the only way here, it simply goes on.
    fn begin(&mut self, label: usize, loop_site: Option<u32>) {
        let follows = matches!(self.block().end, End::Jump(target) if target == label);
        if !follows || self.labels[label].arrivals > 1 || loop_site.is_some() {
            self.labels[label].block = Some(self.lowering.program.blocks.len());
            self.lowering.known.clear();
            self.open_block(self.lowering.program.steps.len());
            self.block().loop_site = loop_site;
        }
    }

    fn close(&mut self, end: End) {
        end.targets()
            .into_iter()
            .for_each(|label| self.labels[label].arrivals += 1);
        let (site, steps) = (self.lowering.site, self.lowering.program.steps.len());
        let block = self.block();
        (block.end, block.site, block.steps.end) = (end, site, steps);
    }

    /// Runs `body` in the invocations in which `condition` holds.
    pub fn when(&mut self, condition: Register, body: impl FnOnce(&mut Self) -> Result) -> Result {
        if let Some(holds) = self.lowering.constant_in(condition) {
            return if holds == 0 { Ok(()) } else { body(self) };
        }
        let then = self.label();
        let after = self.label();
        self.close(End::Switch {
            selector: condition,
            cases: vec![(1, then)],
            default: after,
        });
        self.begin(then, None);
        body(self)?;
        self.close(End::Jump(after));
        self.begin(after, None);
        Ok(())
    }

    /// Runs `body` for each number in `turns`.
    pub fn repeat(
        &mut self,
        turns: Range<u32>,
        body: impl FnOnce(&mut Self, Register) -> Result,
    ) -> Result {
        let first = self.lowering.constant(turns.start.into());
        if turns.len() <= 1 {
            return if turns.is_empty() {
                Ok(())
            } else {
                body(self, first)
            };
        }
        let counter = self.lowering.make(Action::Copy, &[first]);
        let head = self.label();
        let after = self.label();
        self.close(End::Jump(head));
        self.begin(head, Some(self.lowering.site));
        body(self, counter)?;
        let next = self.lowering.with_constant(IntegerOp::Add, 32, counter, 1);
        self.lowering.emit(Action::Copy, &[next], &[counter]);
        let goes_on = self
            .lowering
            .with_constant(IntegerOp::ULess, 32, next, turns.end.into());
        self.close(End::Switch {
            selector: goes_on,
            cases: vec![(1, head)],
            default: after,
        });
        self.begin(after, None);
        Ok(())
    }

    /// Calls a function that an instruction names, whose result is one scalar.
    pub fn call_back(&mut self, id: Id, arguments: Vec<Value>) -> Result<Register> {
        let caller = (self.lowering.site, self.lowering.result);
        let result = self.call(id, arguments)?;
        (self.lowering.site, self.lowering.result) = caller;
        self.lowering.expect(result.first().copied())
    }

    /// Gives the registers of the result.
    pub fn call(&mut self, id: Id, arguments: Vec<Value>) -> Result<Vec<Register>> {
        let lowering = &mut self.lowering;
        let function = lowering.expect(lowering.source.functions.get(&id))?;
        if self.depth == DEEPEST_CALL {
            return Err(Unsupported::TooLarge("the depth of calls"));
        }
        lowering.expect((function.parameters.len() == arguments.len()).then_some(()))?;
        for (&parameter, argument) in function.parameters.iter().zip(arguments) {
            let fits = match &argument {
                Value::Scalars(scalars) => {
                    scalars.len() == lowering.count(&*lowering.type_of(parameter)?)?
                }
                Value::Pointer(pointer) => pointer.target.id == lowering.target_of(parameter)?.id,
                Value::Unsupported(_) => true,
            };
            lowering.expect(fits.then_some(()))?;
            lowering.define(parameter, argument)?;
        }
        let result = lowering.registers(lowering.count(&*lowering.type_of(id)?)?);
        let entry = lowering.expect(function.blocks.first())?.label;
        let mut frame = Frame {
            labels: function
                .blocks
                .iter()
                .map(|block| (block.label, self.label()))
                .collect(),
            arriving: FxHashMap::default(),
            exit: self.label(),
            result,
        };
        self.close(End::Jump(frame.labels[&entry]));
        self.depth += 1;
        for block in &function.blocks {
            if self.labels[frame.labels[&block.label]].arrivals > 0 {
                self.lower_block(block, &mut frame)?;
            }
        }
        self.depth -= 1;
        self.begin(frame.exit, None);
        let known = |register| self.lowering.known.get(register).unwrap_or(register);
        Ok(frame.result.iter().map(known).copied().collect())
    }

    fn lower_block(&mut self, block: &ir::Block<'a>, frame: &mut Frame) -> Result {
        let heads_loop = block.merge.filter(|merge| merge.is(Op::LoopMerge));
        self.begin(
            frame.labels[&block.label],
            heads_loop.map(|merge| merge.offset as u32),
        );
        self.block()
            .sites
            .push(block.offsets.start as u32..block.offsets.end as u32);
        for encoded in self.lowering.index.module.between(block.offsets.clone()) {
            self.instructions += 1;
            if self.instructions > MOST_INSTRUCTIONS {
                return Err(Unsupported::TooLarge("the length of a program"));
            }
            self.lowering.make_room(0)?;
            (self.lowering.site, self.lowering.result) = (encoded.offset as u32, encoded.result());
            if encoded.offset == block.terminator.offset {
                let end = self.end(encoded, block.label, frame)?;
                self.close(end);
            } else if encoded.is(Op::Phi) || encoded.is(Op::FunctionCall) {
                self.phi_or_call(encoded, frame)?;
            } else if encoded
                .op()
                .is_none_or(|op| op as u32 > FIRST_VENDOR_OPCODE)
                && let Some(instruction) = Vendor::of(encoded.decode())
            {
                self.vendor(encoded, instruction)?;
            } else {
                self.lowering.instruction(encoded)?;
            }
        }
        Ok(())
    }

    fn phi_or_call(&mut self, encoded: Encoded, frame: &Frame) -> Result {
        let (ty, id, scalars) = match encoded.decode() {
            Instruction::FunctionCall {
                result_type,
                result,
                function,
                arguments,
            } => {
                self.lowering.named.extend(arguments);
                let values = arguments
                    .iter()
                    .map(|&argument| self.lowering.value(argument))
                    .collect::<Result<_>>()?;
                (result_type, result, self.call(function, values)?)
            }
            Instruction::Phi {
                result_type,
                result,
                ..
            } => {
                let lowering = &mut self.lowering;
                let arriving = lowering.expect(frame.arriving.get(&result))?;
                let copy = |from: &Register| match lowering.known.get(from) {
                    // In a loop, the value may be that of another phi, which is about to change.
                    Some(&value) if lowering.constant_in(value).is_some() => value,
                    _ => lowering.make(Action::Copy, &[*from]),
                };
                (result_type, result, arriving.iter().map(copy).collect())
            }
            _ => return Err(self.lowering.malformed()),
        };
        let value: Value = self.lowering.sized(ty, scalars)?;
        self.lowering.define(id, value)
    }

    fn hand_over(&mut self, value: Id, to: &[Register]) -> Result {
        for (&value, &to) in self.lowering.scalars(value)?.iter().zip(to) {
            self.lowering.emit(Action::Copy, &[value], &[to]);
            self.lowering.known.insert(to, value);
        }
        Ok(())
    }

    /// Fills the phis of `target` for the way from `from`, and gives its label.
    fn edge(&mut self, from: Id, target: Id, frame: &mut Frame) -> Result<usize> {
        let index = self.lowering.index;
        let start = self.lowering.expect(index.definition(target))?.end();
        let leading = index
            .module
            .between(start..index.module.words().len())
            .take_while(|encoded| {
                matches!(
                    encoded.op(),
                    Some(Op::Phi | Op::Line | Op::NoLine | Op::ExtInst)
                )
            });
        for encoded in leading.filter(|encoded| encoded.is(Op::Phi)) {
            if let Instruction::Phi {
                result_type,
                result,
                sources,
            } = encoded.decode()
                && let Some(source) = sources.iter().find(|source| source.block == from)
            {
                let count = self.lowering.count(&*self.lowering.ty(result_type)?)?;
                let to = frame
                    .arriving
                    .entry(result)
                    .or_insert_with(|| self.lowering.registers(count));
                self.hand_over(source.value, to)?;
            }
        }
        self.lowering.expect(frame.labels.get(&target).copied())
    }

    fn end(&mut self, terminator: Encoded, from: Id, frame: &mut Frame) -> Result<End> {
        use Instruction::*;
        let (selector, cases, default) = match terminator.decode() {
            Branch { target_label } => return self.edge(from, target_label, frame).map(End::Jump),
            BranchConditional {
                condition,
                true_label,
                false_label,
                ..
            } => (condition, vec![(1, true_label)], false_label),
            Switch {
                selector,
                default,
                cases,
            } => {
                let primitive = self.lowering.primitive_of(selector)?;
                let cases = cases.iter(self.lowering.index.is_wide(selector));
                (
                    selector,
                    cases
                        .map(|(value, label)| (primitive.decode(value), label))
                        .collect(),
                    default,
                )
            }
            ReturnValue { value } => {
                return self
                    .hand_over(value, &frame.result)
                    .map(|()| End::Jump(frame.exit));
            }
            Return {} => return Ok(End::Jump(frame.exit)),
            Kill {} | TerminateInvocation {} => return Ok(End::Discard),
            Unreachable {} => return Ok(End::Stop),
            EmitMeshTasksEXT {
                group_count_x: x,
                group_count_y: y,
                group_count_z: z,
                ..
            } => return self.lowering.hand_on_counts(&[x, y, z]).map(|()| End::Stop),
            _ => return Err(Unsupported::Instruction(terminator.opcode())),
        };
        let selector = self.lowering.scalar(selector)?;
        if let Some(value) = self.lowering.constant_in(selector) {
            let taken = cases.iter().find(|&&(case, _)| case == value);
            return self
                .edge(from, taken.map_or(default, |&(_, label)| label), frame)
                .map(End::Jump);
        }
        let case = |(value, label)| Ok((value, self.edge(from, label, frame)?));
        Ok(End::Switch {
            selector,
            cases: cases.into_iter().map(case).collect::<Result<_>>()?,
            default: self.edge(from, default, frame)?,
        })
    }
}
