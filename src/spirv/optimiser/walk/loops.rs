//! Builds loops, and unrolls those that ask for it.
//!
//! A loop is unrolled by walking one turn after another. That is given up, and the loop is built with its hint, if
//! constants do not decide where each turn goes, if a turn holds a loop that stays or leaves the function, or if the
//! budget runs out. A driver, which knows the specialisation constants, can then still unroll it.
//!
//! A loop with a barrier is also left to the driver, unless it indexes a local. Nothing moves from one of its turns to
//! the next, so unrolling it here would only make the module larger.

use rspirv::spirv::LoopControl;

use super::walker::{Flow, Interruption, Meaning, SlotKey, SlotKind, Unrolling, Walked, Walker};
use crate::spirv::optimiser::budget::Budget;
use crate::spirv::optimiser::declined::Declined;
use crate::spirv::optimiser::input::tree::{Loop, each_original};
use crate::spirv::optimiser::ssa::{EdgeKey, ExitTest, Form, JoinKey, Origin, Ssa, Statement};

impl<'a> Walker<'a, '_> {
    pub fn repeat(&mut self, it: &Loop<'a>) -> Walked<Flow> {
        if !it.control.contains(LoopControl::UNROLL) {
            self.refuse_unrolling()?;
        } else if self.unrolling.is_some() {
            return self.unroll(it);
        } else if let Some(flow) = self.try_to_unroll(it)? {
            return Ok(flow);
        }
        self.build_loop(it)
    }

    /// Gives up the loop that is being unrolled, if there is one.
    pub fn refuse_unrolling(&self) -> Walked<()> {
        self.unrolling
            .as_ref()
            .map_or(Ok(()), |_| Err(Interruption::StaysLoop))
    }

    pub fn check_unrolling_budget(&mut self) -> Walked<()> {
        let ssa = &*self.out.ssa;
        match self.unrolling.as_ref().map(|it| it.most_instructions) {
            Some(most)
                if self.spending.measure(ssa) > most
                    || self.spending.is_over_module_budget(ssa) =>
            {
                Err(Interruption::StaysLoop)
            }
            _ => Ok(()),
        }
    }

    /// Gives `None`, and takes back all that it has done, if the loop has to stay.
    fn try_to_unroll(&mut self, it: &Loop<'a>) -> Walked<Option<Flow>> {
        let size = self.spending.measure(self.out.ssa);
        let spending = *self.spending;
        let statements = self.out.statements.len();
        let knowledge = self.out.knowledge();
        let destinations = self.destinations.len();
        let held = self.held.clone();
        let calls = self.calls;
        let line = self.out.line;
        self.unrolling = Some(Unrolling {
            most_instructions: size + spending.budget.unrolled,
            has_barrier: false,
            frees_memory: false,
        });
        let unrolled = self.unroll(it);
        let pays = self
            .unrolling
            .take()
            .is_some_and(|it| it.frees_memory || !it.has_barrier);
        match unrolled {
            Ok(flow) if pays => return Ok(Some(flow)),
            Ok(_) | Err(Interruption::StaysLoop) => {}
            Err(other) => return Err(other),
        }
        self.spending.take_back_to(spending, self.out.ssa);
        self.out.statements.truncate(statements);
        self.out.forget_since(knowledge);
        self.destinations.truncate(destinations);
        self.close_slots(held.next_key());
        self.held = held;
        self.calls = calls;
        self.out.line = line;
        Ok(None)
    }

    fn unroll(&mut self, it: &Loop<'a>) -> Walked<Flow> {
        for _ in 0..=Budget::TURNS {
            match self.walk(&it.body)? {
                Flow::Jump(label) if label == it.exit => return Ok(Flow::Onward),
                Flow::Jump(label) if label == it.next => {}
                _ => break,
            }
            match self.walk(&it.continuing)? {
                Flow::Latch(None) => {}
                Flow::Latch(Some(test)) => match self.out.truth(test.condition) {
                    Some(value) if value == test.repeats_on => {}
                    Some(_) => return Ok(Flow::Onward),
                    None => break,
                },
                _ => break,
            }
        }
        Err(Interruption::StaysLoop)
    }

    fn written_slots(&self, it: &Loop) -> Vec<SlotKey> {
        let mut slots = Vec::new();
        for &written in &it.writes {
            if let Meaning::Pointer(pointer) = self.meanings[written] {
                slots.extend(self.slots_of(pointer.base));
            }
        }
        slots.retain(|&slot| self.slots[slot].kind != SlotKind::Covered);
        slots.sort_unstable();
        slots.dedup();
        slots
    }

    fn edge_to_header(&mut self, header: JoinKey, slots: &[SlotKey]) -> EdgeKey {
        let arguments = slots
            .iter()
            .map(|&slot| self.or_undefined(slot, self.held[slot]))
            .collect();
        self.out.ssa.new_edge(header, arguments)
    }

    fn build_loop(&mut self, it: &Loop<'a>) -> Walked<Flow> {
        let line = self.out.line;
        let slots = self.written_slots(it);
        for &slot in &slots {
            if matches!(self.slots[slot].kind, SlotKind::Storage(_)) && self.held[slot].is_none() {
                self.allocate(slot);
            }
        }
        let header = self.out.ssa.new_join();
        let entry = self.edge_to_header(header, &slots);
        for &slot in &slots {
            self.held[slot] = Some(self.new_parameter(header, slot));
        }
        self.clobber_memory();
        self.open_destination(it.exit);
        let next = self.open_destination(it.next);
        let body = self.nested(&it.body, None)?;
        let continuing = match self.arrive() {
            Flow::Onward => self.nested_with(|walker| walker.end_turn(it, header, &slots))?,
            _ => Vec::new(),
        };
        drop_unchanged_parameters(self.out.ssa, header, entry);
        let form = Form::Loop {
            control: it.control,
            control_parameters: it.control_parameters.to_vec(),
            entry,
            body,
            next,
            continuing,
        };
        Ok(self.close(form, line))
    }

    /// Builds the continue construct, every path through which must come to its end.
    fn end_turn(&mut self, it: &Loop<'a>, header: JoinKey, slots: &[SlotKey]) -> Walked<()> {
        let start = self.out.statements.len();
        let flow = self.walk(&it.continuing)?;
        for statement in &mut self.out.statements[start..] {
            open_exits(self.out.ssa, statement);
        }
        let test = match flow {
            Flow::Latch(test) if !has_dead_end(self.out.ssa, &self.out.statements[start..]) => test,
            _ => {
                let mut functions = Vec::new();
                each_original(&it.continuing, &mut |original| {
                    functions.extend(original.callee())
                });
                let otherwise = Declined::ContinueConstruct(it.header);
                return Err(Interruption::NeedsCalls {
                    functions,
                    otherwise,
                });
            }
        };
        let back = self.edge_to_header(header, slots);
        let test = match test {
            Some(test) => Some(ExitTest {
                condition: test.condition,
                repeats_on: test.repeats_on,
                out: self.edge_to(it.exit)?,
            }),
            None => None,
        };
        self.out.statements.push(Statement::Latch { back, test });
        Ok(())
    }
}

/// Lets the value that a loop starts with stand for each parameter that no turn changes.
fn drop_unchanged_parameters(ssa: &mut Ssa, header: JoinKey, entry: EdgeKey) {
    for position in 0..ssa.joins[header].parameters.len() {
        let parameter = ssa.joins[header].parameters[position];
        let first = ssa.resolved(ssa.edges[entry].arguments[position]);
        if ssa
            .arguments(header, position)
            .all(|it| it == parameter || it == first)
        {
            ssa.values[parameter].origin = Origin::Same(first);
        }
    }
}

/// Where both arms of an inner selection jump past its exit, moves the second arm behind that exit.
fn open_exits(ssa: &mut Ssa, outer: &mut Statement) {
    let Statement::Construct(outer) = outer else {
        return;
    };
    for body in outer.form.bodies_mut() {
        while let Some(Statement::Construct(last)) = body.last_mut()
            && ssa.joins[last.exit].edges.is_empty()
            && let Form::If { arms, .. } = &mut last.form
        {
            let onward = Statement::Jump(ssa.new_edge(last.exit, Vec::new()));
            let second = std::mem::replace(&mut arms[1], vec![onward]);
            body.extend(second);
        }
        for inner in body {
            open_exits(ssa, inner);
        }
    }
}

fn has_dead_end(ssa: &Ssa, body: &[Statement]) -> bool {
    body.iter().any(|statement| match statement {
        Statement::Construct(construct) => {
            ssa.joins[construct.exit].edges.is_empty()
                || construct
                    .form
                    .bodies()
                    .any(|inner| has_dead_end(ssa, inner))
        }
        other => matches!(other, Statement::Stop(_)),
    })
}
