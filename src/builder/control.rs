//! Structured branches and loops, whose results are phis, and barriers.

use rspirv::spirv::{MemorySemantics, Op, Scope};

use super::code::{Code, Section};
use super::{Builder, Checked, Operand, Result, Type, Value};

/// From SPIR-V's "Universal Limits".
const DEEPEST_NESTING: usize = 1023;

impl Builder {
    /// Runs what `then` builds only where `condition` holds.
    #[track_caller]
    pub fn if_then(&self, condition: Value, then: impl FnOnce() -> Result<()>) -> Result<()> {
        let then = || then().map(|()| Vec::new());
        self.branch("if_then", condition, then, || Ok(Vec::new())).map(drop)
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
            let [leave, merge] = [code.new_id(), code.new_id()];
            code.fork(condition, [leave, merge], merge)?;
            code.push(Section::Body, Op::Return, &[]);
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
            let ty = bounds.iter().find_map(|bound| bound.ty()).unwrap_or(Type::U32);
            ty.must_be(ty.is_integer() && ty.lanes() == Some(1), "an integer counter")?;
            let [start, end, step] =
                [code.take(bounds[0], ty)?, code.take(bounds[1], ty)?, code.take(bounds[2], ty)?];
            if let Some(step @ ..=0) = code.known(step) {
                return Err(format!("a step of {step} never reaches the end"));
            }
            let open = code.open_loop(&[initial, &[start]].concat())?;
            let below = if ty.is_signed_integer() { Op::SLessThan } else { Op::ULessThan };
            let holds = code.operation(below, Type::BOOL, &[open.carried[initial.len()].id, end.id])?;
            code.test(&open, holds)?;
            Ok((open, step))
        })?;
        let inside = self.code.borrow().mark();
        let (counter, carried) = (open.carried[initial.len()], &open.carried[..initial.len()]);
        let mut next = body(counter, carried)?;
        self.call("for_range", |code| {
            code.matching(carried, &next)?;
            next.push(code.operation(Op::IAdd, counter.ty, &[counter.id, step.id])?);
            code.close_loop(&open, &next)
        })?;
        self.code.borrow_mut().leave_block(&inside);
        open.carried.pop();
        Ok(attempt.keep(open.carried))
    }

    /// Waits for the whole work group, and lets each invocation see what the others wrote to work group arrays.
    #[track_caller]
    pub fn barrier(&self) -> Result<()> {
        self.call("barrier", |code| code.barrier(MemorySemantics::WORKGROUP_MEMORY))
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
            let [first, second, merge] = [code.new_id(), code.new_id(), code.new_id()];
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
            pairs.map(|(a, b)| code.operation(Op::Phi, a.ty, &[a.id, first_end, b.id, second_end])).collect()
        })?;
        Ok(attempt.keep(joined))
    }
}

/// Takes back a construct that is left half built, by an error or by a panic.
struct Attempt<'a> {
    builder: &'a Builder,
    mark: Option<super::code::Mark>,
}

impl<'a> Attempt<'a> {
    fn new(builder: &'a Builder) -> Self {
        Self { builder, mark: Some(builder.code.borrow().mark()) }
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
    header: u32,
    latch: u32,
    merge: u32,
    /// The header's phis, and where in the body the first of them stands.
    carried: Vec<Value>,
    first_phi: usize,
}

impl Code {
    fn start_block(&mut self, label: u32) {
        self.push(Section::Body, Op::Label, &[label]);
        self.block = label;
    }

    /// Ends the current block, and returns its label.
    fn jump(&mut self, to: u32) -> u32 {
        self.push(Section::Body, Op::Branch, &[to]);
        self.block
    }

    fn open(&mut self) -> Checked<()> {
        self.depth += 1;
        match self.depth > DEEPEST_NESTING {
            true => {
                Err(format!("branches and loops nest deeper than the {DEEPEST_NESTING} that SPIR-V allows"))
            }
            false => Ok(()),
        }
    }

    fn close(&mut self, merge: u32) {
        self.depth -= 1;
        self.start_block(merge);
    }

    /// Opens a selection, and starts the block for a true condition.
    fn fork(&mut self, condition: Value, [then, otherwise]: [u32; 2], merge: u32) -> Checked<()> {
        let condition = self.take(condition, Type::BOOL)?;
        self.open()?;
        self.push(Section::Body, Op::SelectionMerge, &[merge, 0]);
        self.push(Section::Body, Op::BranchConditional, &[condition.id, then, otherwise]);
        self.start_block(then);
        Ok(())
    }

    /// Checks that `found` are in reach, and have the types of `expected`.
    fn matching(&mut self, expected: &[Value], found: &[Value]) -> Checked<()> {
        let types = |values: &[Value]| values.iter().map(|value| value.ty).collect::<Vec<_>>();
        if types(expected) != types(found) {
            return Err(format!("expected the results {:?}, found {:?}", types(expected), types(found)));
        }
        found.iter().try_for_each(|&value| self.id_of(value).map(drop))
    }

    fn open_loop(&mut self, initial: &[Value]) -> Checked<OpenLoop> {
        self.matching(initial, initial)?;
        self.open()?;
        let [header, test, latch, merge] = [(); 4].map(|()| self.new_id());
        let before = self.jump(header);
        self.start_block(header);
        let first_phi = self.sections[Section::Body as usize].len();
        // Each phi has its first value on both edges until the body has given the second.
        let phis = initial.iter().map(|at| self.operation(Op::Phi, at.ty, &[at.id, before, at.id, latch]));
        let carried = phis.collect::<Checked<_>>()?;
        self.push(Section::Body, Op::LoopMerge, &[merge, latch, 0]);
        self.jump(test);
        self.start_block(test);
        Ok(OpenLoop { header, latch, merge, carried, first_phi })
    }

    fn test(&mut self, open: &OpenLoop, holds: Value) -> Checked<()> {
        let (holds, body) = (self.take(holds, Type::BOOL)?, self.new_id());
        self.push(Section::Body, Op::BranchConditional, &[holds.id, body, open.merge]);
        self.start_block(body);
        Ok(())
    }

    fn close_loop(&mut self, open: &OpenLoop, next: &[Value]) -> Checked<()> {
        self.matching(&open.carried, next)?;
        for (phi, value) in self.sections[Section::Body as usize][open.first_phi..].iter_mut().zip(next) {
            phi.operands[4] = value.id;
        }
        self.jump(open.latch);
        self.start_block(open.latch);
        self.jump(open.header);
        self.close(open.merge);
        Ok(())
    }

    fn barrier(&mut self, memory: MemorySemantics) -> Checked<()> {
        let implicit = memory | MemorySemantics::ACQUIRE_RELEASE;
        let explicit = implicit | MemorySemantics::MAKE_AVAILABLE | MemorySemantics::MAKE_VISIBLE;
        let scope = self.word(Scope::Workgroup as u32)?;
        let (implicit, explicit) = (self.word(implicit.bits())?, self.word(explicit.bits())?);
        self.push(Section::Body, Op::ControlBarrier, &[scope, scope, implicit]).under_vulkan_model =
            Some(vec![scope, scope, explicit]);
        Ok(())
    }
}
