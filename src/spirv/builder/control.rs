//! Structured branches and loops, whose results are phis, and barriers.

use rspirv::spirv::{LoopControl, MemorySemantics, Scope, SelectionControl};

use super::code::{Code, Mark};
use super::error::Result;
use super::kernel::Builder;
use super::refusal::{Checked, DEEPEST_NESTING, Refusal, expect};
use super::types::Type;
use super::values::{Operand, Value};
use crate::spirv::binary::Id;
use crate::spirv::ir::{BinaryOp, Instruction, PhiSource};

impl Builder {
    /// Runs what `then` builds only where `condition` holds.
    #[track_caller]
    pub fn if_then(&self, condition: Value, then: impl FnOnce() -> Result<()>) -> Result<()> {
        let then = || then().map(|()| Vec::new());
        self.branch("if_then", condition, then, || Ok(Vec::new()))
            .map(drop)
    }

    /// Runs one of two branches, and gives the values that it returned. Both return the same types.
    #[track_caller]
    pub fn if_else(
        &self,
        condition: Value,
        then: impl FnOnce() -> Result<Vec<Value>>,
        otherwise: impl FnOnce() -> Result<Vec<Value>>,
    ) -> Result<Vec<Value>> {
        self.branch("if_else", condition, then, otherwise)
    }

    /// Ends the invocation if `condition` holds.
    #[track_caller]
    pub fn return_if(&self, condition: Value) -> Result<()> {
        self.call("return_if", |code| {
            let [leave, merge] = [code.editor.new_id(), code.editor.new_id()];
            code.fork(condition, [leave, merge], merge)?;
            code.emit(Instruction::Return {});
            code.close(merge);
            Ok(())
        })
    }

    /// A loop that carries values. They start as `initial`; while `condition` holds of them, `body` gives
    /// the next ones. Returns the last.
    #[track_caller]
    pub fn while_loop(
        &self,
        initial: &[Value],
        condition: impl FnOnce(&[Value]) -> Result<Value>,
        body: impl FnOnce(&[Value]) -> Result<Vec<Value>>,
    ) -> Result<Vec<Value>> {
        let attempt = Attempt::new(self);
        let open = self.call("while_loop", |code| code.open_loop(initial))?;
        let inside = self.code.borrow().mark();
        let holds = condition(&open.carried)?;
        self.call("while_loop", |code| code.test(&open, holds))?;
        let next = body(&open.carried)?;
        self.call("while_loop", |code| code.close_loop(&open, &next))?;
        self.code.borrow_mut().leave_block(&inside);
        Ok(attempt.keep(open.carried))
    }

    /// Counts from `start` in steps of `step` while below `end`, all of one integer type (`u32` if all are
    /// literals). `body` gets the counter and the carried values, as in [`while_loop`](Self::while_loop).
    /// The last step must not overflow the counter.
    #[track_caller]
    pub fn for_range(
        &self,
        start: impl Into<Operand>,
        end: impl Into<Operand>,
        step: impl Into<Operand>,
        initial: &[Value],
        body: impl FnOnce(Value, &[Value]) -> Result<Vec<Value>>,
    ) -> Result<Vec<Value>> {
        let bounds = [start.into(), end.into(), step.into()];
        let attempt = Attempt::new(self);
        let (mut open, step) = self.call("for_range", |code| {
            let ty = bounds
                .iter()
                .find_map(|bound| bound.ty())
                .unwrap_or(Type::U32);
            expect(
                "an integer counter",
                ty,
                ty.is_integer() && ty.lanes() == Some(1),
            )?;
            let [start, end, step] = [
                code.take(bounds[0], ty)?,
                code.take(bounds[1], ty)?,
                code.take(bounds[2], ty)?,
            ];
            if let Some(step @ ..=0) = code.known(step) {
                return Err(Refusal::EndlessStep(step));
            }
            let open = code.open_loop(&[initial, &[start]].concat())?;
            let below = if ty.is_signed_integer() {
                BinaryOp::SLessThan
            } else {
                BinaryOp::ULessThan
            };
            let holds = code.binary(below, Type::BOOL, [open.carried[initial.len()].id, end.id])?;
            code.test(&open, holds)?;
            Ok((open, step))
        })?;
        let inside = self.code.borrow().mark();
        let (counter, carried) = (open.carried[initial.len()], &open.carried[..initial.len()]);
        let mut next = body(counter, carried)?;
        self.call("for_range", |code| {
            code.matching(carried, &next)?;
            next.push(code.binary(BinaryOp::IAdd, counter.ty, [counter.id, step.id])?);
            code.close_loop(&open, &next)
        })?;
        self.code.borrow_mut().leave_block(&inside);
        open.carried.pop();
        Ok(attempt.keep(open.carried))
    }

    /// Waits for the whole work group, and lets each invocation see what the others wrote to work group arrays.
    #[track_caller]
    pub fn barrier(&self) -> Result<()> {
        self.call("barrier", |code| {
            code.barrier(MemorySemantics::WORKGROUP_MEMORY)
        })
    }

    /// A [`barrier`](Self::barrier) that also covers what the work group wrote to storage buffers.
    #[track_caller]
    pub fn storage_barrier(&self) -> Result<()> {
        let memory = MemorySemantics::WORKGROUP_MEMORY | MemorySemantics::UNIFORM_MEMORY;
        self.call("storage_barrier", |code| code.barrier(memory))
    }

    #[track_caller]
    fn branch(
        &self,
        name: &str,
        condition: Value,
        then: impl FnOnce() -> Result<Vec<Value>>,
        otherwise: impl FnOnce() -> Result<Vec<Value>>,
    ) -> Result<Vec<Value>> {
        let attempt = Attempt::new(self);
        let (second, merge) = self.call(name, |code| {
            let [first, second, merge] = [
                code.editor.new_id(),
                code.editor.new_id(),
                code.editor.new_id(),
            ];
            code.fork(condition, [first, second], merge)?;
            Ok((second, merge))
        })?;
        let inside = self.code.borrow().mark();
        let firsts = then()?;
        let first_end = self.call(name, |code| {
            code.matching(&firsts, &firsts)?;
            code.leave_block(&inside);
            let end = code.jump(merge);
            code.start_block(second);
            Ok(end)
        })?;
        let seconds = otherwise()?;
        let joined = self.call(name, |code| {
            code.matching(&firsts, &seconds)?;
            code.leave_block(&inside);
            let second_end = code.jump(merge);
            code.close(merge);
            let pairs = firsts.iter().zip(&seconds);
            pairs
                .map(|(a, b)| code.phi(a.ty, [(a.id, first_end), (b.id, second_end)]))
                .collect()
        })?;
        Ok(attempt.keep(joined))
    }
}

/// Takes back a construct that is left half built, by an error or by a panic.
struct Attempt<'a> {
    builder: &'a Builder,
    mark: Option<Mark>,
}

impl<'a> Attempt<'a> {
    fn new(builder: &'a Builder) -> Self {
        Self {
            builder,
            mark: Some(builder.code.borrow().mark()),
        }
    }

    fn keep<T>(mut self, result: T) -> T {
        self.mark = None;
        result
    }
}

impl Drop for Attempt<'_> {
    fn drop(&mut self) {
        if let Some(mark) = &self.mark {
            self.builder.code.borrow_mut().undo(mark);
        }
    }
}

struct OpenLoop {
    header: Id,
    latch: Id,
    merge: Id,
    /// The header's phis.
    carried: Vec<Value>,
}

impl Code {
    fn start_block(&mut self, label: Id) {
        self.emit(Instruction::Label { result: label });
        self.block = label;
    }

    /// Ends the current block, and returns its label.
    fn jump(&mut self, target_label: Id) -> Id {
        self.emit(Instruction::Branch { target_label });
        self.block
    }

    fn open(&mut self) -> Checked<()> {
        self.depth += 1;
        if self.depth > DEEPEST_NESTING {
            Err(Refusal::NestedTooDeep)
        } else {
            Ok(())
        }
    }

    fn close(&mut self, merge: Id) {
        self.depth -= 1;
        self.start_block(merge);
    }

    /// Opens a selection, and starts the block for a true condition.
    fn fork(
        &mut self,
        condition: Value,
        [then, otherwise]: [Id; 2],
        merge_block: Id,
    ) -> Checked<()> {
        let condition = self.take(condition, Type::BOOL)?;
        self.open()?;
        self.emit(Instruction::SelectionMerge {
            merge_block,
            selection_control: SelectionControl::NONE,
        });
        self.enter_if(condition.id, then, otherwise);
        Ok(())
    }

    /// Ends the current block with a choice, and starts the block for a true condition.
    fn enter_if(&mut self, condition: Id, true_label: Id, false_label: Id) {
        self.emit(Instruction::BranchConditional {
            condition,
            true_label,
            false_label,
            branch_weights: &[],
        });
        self.start_block(true_label);
    }

    fn phi(&mut self, ty: Type, sources: [(Id, Id); 2]) -> Checked<Value> {
        let sources = &sources.map(|(value, block)| PhiSource { value, block });
        self.operation(ty, |result_type, result| Instruction::Phi {
            result_type,
            result,
            sources,
        })
    }

    /// Checks that `found` are in reach, and have the types of `expected`.
    fn matching(&mut self, expected: &[Value], found: &[Value]) -> Checked<()> {
        let types = |values: &[Value]| values.iter().map(|value| value.ty).collect::<Vec<_>>();
        if types(expected) != types(found) {
            return Err(Refusal::WrongResults(types(expected), types(found)));
        }
        found
            .iter()
            .try_for_each(|&value| self.id_of(value).map(drop))
    }

    fn open_loop(&mut self, initial: &[Value]) -> Checked<OpenLoop> {
        self.matching(initial, initial)?;
        self.open()?;
        let [header, test, latch, merge] = [(); 4].map(|()| self.editor.new_id());
        let before = self.jump(header);
        self.start_block(header);
        // Each phi has its first value on both edges until the body has given the second.
        let phis = initial
            .iter()
            .map(|first| self.phi(first.ty, [(first.id, before), (first.id, latch)]));
        let carried = phis.collect::<Checked<_>>()?;
        self.emit(Instruction::LoopMerge {
            merge_block: merge,
            continue_target: latch,
            loop_control: LoopControl::NONE,
            parameters: &[],
        });
        self.jump(test);
        self.start_block(test);
        Ok(OpenLoop {
            header,
            latch,
            merge,
            carried,
        })
    }

    fn test(&mut self, open: &OpenLoop, holds: Value) -> Checked<()> {
        let holds = self.take(holds, Type::BOOL)?;
        let body = self.editor.new_id();
        self.enter_if(holds.id, body, open.merge);
        Ok(())
    }

    fn close_loop(&mut self, open: &OpenLoop, next: &[Value]) -> Checked<()> {
        self.matching(&open.carried, next)?;
        self.deferred.next_values.extend(
            open.carried
                .iter()
                .zip(next)
                .map(|(phi, value)| (phi.id, value.id)),
        );
        self.jump(open.latch);
        self.start_block(open.latch);
        self.jump(open.header);
        self.close(open.merge);
        Ok(())
    }

    fn barrier(&mut self, memory: MemorySemantics) -> Checked<()> {
        let implicit = memory | MemorySemantics::ACQUIRE_RELEASE;
        let explicit = implicit | MemorySemantics::MAKE_AVAILABLE | MemorySemantics::MAKE_VISIBLE;
        let [scope, semantics, explicit] =
            [Scope::Workgroup as u32, implicit.bits(), explicit.bits()]
                .map(|n| self.editor.uint(n));
        self.deferred.explicit_semantics.insert(semantics, explicit);
        self.emit(Instruction::ControlBarrier {
            execution: scope,
            memory: scope,
            semantics,
        });
        Ok(())
    }
}
