//! Takes a workgroup through a program's blocks.
//!
//! Of the blocks at which invocations wait, the first in the program always runs next. A construct stands before
//! its merge block, so invocations that part meet again as early as they can, and a loop turns for all at once.

use std::collections::BTreeMap;

use super::event::{Event, Mark, Use};
use super::lanes::Lanes;
use super::state::Machine;
use crate::devices::simulator::number::Primitive;
use crate::devices::simulator::program::{Action, Block, End, MatrixAction, Register, Step};

/// What a step costs beside its lanes, counted in lanes.
const STEP_COST: u64 = 16;

/// Counts the work of a run, and ends it when that is too much.
pub struct Meter {
    /// Steps times the lanes that take them.
    pub cost: u64,
    /// For each block, the most lanes that have run it at once.
    pub reached: Vec<u16>,
    pub most_turns: u64,
    pub most_for_group: u64,
    pub most_for_run: u64,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Spent {
    /// One workgroup did not end.
    Group,
    /// Workgroups end, but there are too many.
    Run,
}

/// The lanes that wait at each block.
type Waiting = BTreeMap<usize, Lanes>;

impl Machine<'_> {
    /// Afterwards `helpers` holds the discarded lanes too.
    pub fn run(&mut self, meter: &mut Meter) -> Result<(), Spent> {
        let program = self.program;
        let (mut waiting, mut at, mut lanes) = (Waiting::new(), 0, Lanes::first(self.living));
        let (limit, mut all_turns) = (meter.cost.saturating_add(meter.most_for_group), 0);
        // For each loop, its turns since it was last entered.
        let (mut turns, mut previous) = (vec![0u64; program.blocks.len()], 0);
        loop {
            let block = &program.blocks[at];
            let is_turn = at <= previous && at > 0;
            turns[at] = if is_turn { turns[at] + 1 } else { 0 };
            all_turns += u64::from(is_turn);
            if is_turn && (all_turns > meter.most_turns || meter.cost > limit) {
                return Err(self.stuck(&turns, at, &lanes));
            }
            (meter.reached[at], previous) = (meter.reached[at].max(lanes.0.len() as u16), at);
            meter.cost += (block.steps.len() as u64 + 1) * (lanes.0.len() as u64 + STEP_COST);
            for step in &program.steps[block.steps.clone()] {
                self.site = step.site;
                self.step(step, &lanes, meter);
            }
            let next = self.leave(block, &mut lanes, &mut waiting);
            if let Some(next) = next {
                if waiting
                    .first_key_value()
                    .is_none_or(|(&first, _)| next < first)
                {
                    at = next;
                    continue;
                }
                wait(&mut waiting, next, std::mem::take(&mut lanes));
            }
            match waiting.pop_first() {
                Some(first) => (at, lanes) = first,
                None => return Ok(()),
            }
            lanes.0.sort();
        }
    }

    /// Blames the loop that has turned most, of those that the group is in.
    fn stuck(&mut self, turns: &[u64], at: usize, lanes: &Lanes) -> Spent {
        let blocks = &self.program.blocks;
        let is_open = |&header: &usize| {
            blocks[at..]
                .iter()
                .any(|later| later.end.targets().contains(&header))
        };
        let header = (0..=at)
            .filter(|&header| turns[header] > 0)
            .filter(is_open)
            .max_by_key(|&header| turns[header]);
        let header = header.unwrap_or(at);
        self.site = blocks[header].loop_site.unwrap_or(blocks[header].site);
        self.tell(
            lanes.0[0].into(),
            Event::Stuck {
                turns: turns[header],
            },
        );
        Spent::Group
    }

    /// Gives the block that `lanes` go on to. Those that go elsewhere are taken out, and wait there.
    #[inline]
    fn leave(&mut self, block: &Block, lanes: &mut Lanes, waiting: &mut Waiting) -> Option<usize> {
        let (selector, cases, default) = match &block.end {
            End::Jump(target) => return Some(*target),
            End::Switch {
                selector,
                cases,
                default,
            } => (*selector, cases, *default),
            end => {
                if matches!(end, End::Discard) {
                    lanes.iter().for_each(|lane| self.helpers[lane] = true);
                }
                self.living -= lanes.0.len();
                return None;
            }
        };
        let registers = self.registers;
        self.site = block.site;
        if registers.has_marks(selector) {
            lanes
                .iter()
                .for_each(|lane| self.used(lane, registers.mark(selector, lane), Use::Branch));
        }
        let target = |value: u64| {
            cases
                .iter()
                .find(|case| case.0 == value)
                .map_or(default, |case| case.1)
        };
        if let Some(value) = registers.common(selector, lanes) {
            return Some(target(value));
        }
        let row = registers.row(selector);
        let first = row[usize::from(lanes.0[0])].get();
        let (others, same): (Vec<u16>, Vec<u16>) = lanes
            .0
            .iter()
            .partition(|&&lane| row[usize::from(lane)].get() != first);
        let target_of = |lane: u16| target(row[usize::from(lane)].get());
        for part in others.chunk_by(|a, b| target_of(*a) == target_of(*b)) {
            waiting
                .entry(target_of(part[0]))
                .or_default()
                .0
                .extend(part);
        }
        lanes.0 = same;
        Some(target(first))
    }

    #[inline(always)]
    fn step(&mut self, step: &Step, lanes: &Lanes, meter: &mut Meter) {
        let (program, registers) = (self.program, self.registers);
        let (inputs, outputs) = (program.inputs(step), program.outputs(step));
        let three = || -> [Register; 3] { [inputs[0], inputs[1], inputs[2]] };
        match &step.action {
            &Action::Compute(operation) => self.compute(operation, three(), outputs[0], lanes),
            Action::Copy => self.copy(None, inputs[0], outputs[0], lanes),
            &Action::Read(name) => self.copy(Some(name), inputs[0], outputs[0], lanes),
            Action::Forget => lanes
                .iter()
                .for_each(|lane| registers.set(outputs[0], lane, (0, Mark::UNSET))),
            &Action::Pick(name) => self.pick(name, inputs[0], &inputs[1..], outputs[0], lanes),
            Action::Place => self.place([inputs[0], inputs[1]], outputs, lanes),
            &Action::Index(indexing) => {
                self.index(indexing, [inputs[0], inputs[1]], outputs[0], lanes)
            }
            Action::Load(access) => {
                meter.cost += (4 * outputs.len() * lanes.0.len()) as u64;
                self.load(access, inputs[0], outputs, lanes);
            }
            Action::Store(access) => {
                meter.cost += (4 * inputs.len() * lanes.0.len()) as u64;
                self.store(access, inputs[0], &inputs[1..], lanes);
            }
            &Action::ArrayLength(stride) => self.array_length(stride, inputs[0], outputs[0], lanes),
            Action::Atomic(atomic) => self.atomic(atomic, three(), outputs[0], lanes),
            &Action::Barrier(barrier) => {
                let event = Event::Barrier {
                    barrier,
                    arrived: &lanes.0,
                    invocations: self.helpers.len(),
                };
                self.tell(lanes.0[0].into(), event);
            }
            &Action::Subgroup(across) => {
                for members in lanes.by_subgroup(program.subgroup_size) {
                    self.across(across, inputs, outputs, members);
                }
            }
            &Action::Matrix(holders, ref action) => {
                for members in lanes.by_subgroup(holders) {
                    meter.cost += match **action {
                        MatrixAction::Move { rows, columns, .. } => u64::from(4 * rows * columns),
                        MatrixAction::MulAdd {
                            sizes: [m, n, k], ..
                        } => u64::from(m * n) * u64::from(k / 4 + 4),
                        MatrixAction::Gather => 0,
                    };
                    self.matrix(action, holders as usize, inputs, outputs, members);
                }
            }
            Action::Image(action) => {
                meter.cost += 24 * lanes.0.len() as u64;
                outputs
                    .iter()
                    .for_each(|&output| self.unmark(output, lanes));
                lanes
                    .iter()
                    .for_each(|lane| self.image(action, inputs, outputs, lane));
            }
            &Action::Emit(primitive) => {
                for lane in lanes.iter() {
                    match registers.get(inputs[0], lane) {
                        (_, Mark::UNSET) if !self.helpers[lane] => {
                            _ = self.tell(lane, Event::UnsetOutput)
                        }
                        value => self.hand_out(lane, primitive, value),
                    }
                    registers.row_to_set(outputs[0], true)[lane]
                        .set(registers.value(inputs[0], lane));
                }
            }
            &Action::Written(name) => self.require_written(name, inputs, lanes),
            &Action::WholeQuad { is_sample } => self.require_whole_quads(is_sample, lanes),
            &Action::SameForAll(name) => self.require_same_for_all(name, inputs[0], lanes),
            Action::Counts => {
                for &input in inputs {
                    let count = registers.value(input, lanes.0[0].into());
                    self.memory.hand_on(0, Primitive::WORD, count);
                }
            }
            Action::Demote => lanes.iter().for_each(|lane| self.helpers[lane] = true),
            Action::IsHelper => {
                lanes.iter().for_each(|lane| {
                    registers.set(outputs[0], lane, (self.helpers[lane].into(), Mark::NONE))
                });
            }
        }
    }
}

fn wait(waiting: &mut Waiting, block: usize, lanes: Lanes) {
    match waiting.get_mut(&block) {
        Some(earlier) => earlier.0.extend(lanes.0),
        None => _ = waiting.insert(block, lanes),
    }
}
