//! Makes a lowered program smaller: drops the steps that nothing needs, and lets blocks share registers.

use super::steps::{Action, End, Program, Register, Step};
use crate::devices::simulator::number::Operation;

/// Whether it does nothing but set its outputs. An operation that can be undefined is always run.
fn is_pure(step: &Step) -> bool {
    match step.action {
        Action::Compute(Operation::Integer(op, _)) => !op.divides(),
        Action::Compute(_) | Action::Copy | Action::Read(_) | Action::Forget | Action::Pick(_) => {
            true
        }
        _ => false,
    }
}

pub fn drop_idle_steps(program: &mut Program) {
    let mut readers = vec![0u32; program.registers as usize];
    let inputs = program
        .steps
        .iter()
        .flat_map(|step| program.inputs(step))
        .copied();
    let selectors = program
        .blocks
        .iter()
        .filter_map(|block| block.end.selector());
    inputs
        .chain(selectors)
        .for_each(|register| readers[register as usize] += 1);
    // The block in which a register is set again before it is read.
    let mut replaced_in = vec![usize::MAX; readers.len()];
    let mut is_kept = vec![true; program.steps.len()];
    for (number, block) in program.blocks.iter().enumerate().rev() {
        for at in block.steps.clone().rev() {
            let step = &program.steps[at];
            let is_idle = |&output: &Register| {
                readers[output as usize] == 0 || replaced_in[output as usize] == number
            };
            if is_pure(step) && program.outputs(step).iter().all(is_idle) {
                is_kept[at] = false;
                program
                    .inputs(step)
                    .iter()
                    .for_each(|&input| readers[input as usize] -= 1);
                continue;
            }
            if is_pure(step) {
                program
                    .outputs(step)
                    .iter()
                    .for_each(|&output| replaced_in[output as usize] = number);
            }
            program
                .inputs(step)
                .iter()
                .for_each(|&input| replaced_in[input as usize] = usize::MAX);
        }
    }
    let mut next = 0;
    for block in &mut program.blocks {
        let count = is_kept[block.steps.clone()]
            .iter()
            .filter(|&&kept| kept)
            .count();
        block.steps = next..next + count;
        next += count;
    }
    let mut is_kept = is_kept.into_iter();
    program.steps.retain(|_| is_kept.next() == Some(true));
    let is_read = |register: Register| readers[register as usize] > 0;
    program.constants.retain(|&(register, _)| is_read(register));
    program
        .ports
        .retain(|port| port.is_output || is_read(port.register));
}

#[derive(Clone, Copy, PartialEq)]
enum Life {
    Unused,
    /// Set and then used in this block alone.
    Within(usize),
    Lasting,
}

fn lives(program: &Program) -> Vec<Life> {
    let mut lives = vec![Life::Unused; program.registers as usize];
    let constants = program.constants.iter().map(|&(register, _)| register);
    let ports = program.ports.iter().map(|port| port.register);
    constants
        .chain(ports)
        .for_each(|register| lives[register as usize] = Life::Lasting);
    for (number, block) in program.blocks.iter().enumerate() {
        let mut meet = |register: Register, is_set: bool| {
            let life = &mut lives[register as usize];
            let is_own = *life == Life::Within(number) || (is_set && *life == Life::Unused);
            *life = if is_own {
                Life::Within(number)
            } else {
                Life::Lasting
            };
        };
        for step in &program.steps[block.steps.clone()] {
            // Of the outputs of a `Place`, all but one keep their values.
            let sets = !matches!(step.action, Action::Place);
            program
                .inputs(step)
                .iter()
                .for_each(|&input| meet(input, false));
            program
                .outputs(step)
                .iter()
                .for_each(|&output| meet(output, sets));
        }
        block
            .end
            .selector()
            .into_iter()
            .for_each(|register| meet(register, false));
    }
    lives
}

/// A temporary's register is free again after its last use, which keeps the machine's work in the cache.
pub fn share_registers(program: &mut Program) {
    const NONE: Register = Register::MAX;
    let (lives, mut count) = (lives(program), 0);
    let mut next = || {
        count += 1;
        count - 1
    };
    let number = |life: &Life| if *life == Life::Lasting { next() } else { NONE };
    let mut numbers: Vec<Register> = lives.iter().map(number).collect();
    program.first_temporary = count;
    // Whether an operand is the first mention of its register.
    let (mut is_first, mut seen) = (
        vec![false; program.operands.len()],
        vec![false; lives.len()],
    );
    for at in program
        .steps
        .iter()
        .flat_map(|step| step.start as usize..step.end as usize)
    {
        is_first[at] = !std::mem::replace(&mut seen[program.operands[at] as usize], true);
    }
    let mut free = Vec::new();
    for block in &mut program.blocks {
        // Going backwards, a register is taken at its last use and given up where it is first set.
        let mut renumber = |register: &mut Register, free: &mut Vec<Register>| {
            let number = &mut numbers[*register as usize];
            if *number == NONE {
                *number = free.pop().unwrap_or_else(|| {
                    count += 1;
                    count - 1
                });
            }
            *register = *number;
        };
        if let End::Switch { selector, .. } = &mut block.end {
            renumber(selector, &mut free);
        }
        for step in program.steps[block.steps.clone()].iter().rev() {
            let span = step.start as usize..step.end as usize;
            program.operands[span.clone()]
                .iter_mut()
                .for_each(|one| renumber(one, &mut free));
            let born = span
                .filter(|&at| is_first[at])
                .map(|at| program.operands[at]);
            free.extend(born.filter(|&register| register >= program.first_temporary));
        }
    }
    let constants = program.constants.iter_mut().map(|(register, _)| register);
    let ports = program.ports.iter_mut().map(|port| &mut port.register);
    constants
        .chain(ports)
        .for_each(|register| *register = numbers[*register as usize]);
    program.registers = count;
}
