//! Finds the stores whose values come from a load by another invocation of the subgroup.
//!
//! By the letter of the memory model such a store races with that load, but no device can do it first.

use super::steps::{Action, Program, Site};

/// As bits, the loads that a register's value comes from, and those from which it has come across invocations.
#[derive(Clone, Copy, Default)]
struct Sources {
    all: u128,
    across: u128,
}

pub fn of(program: &Program) -> Vec<(Site, Site)> {
    let mut pairs = Vec::new();
    if !program.uses_subgroups || program.shared.is_empty() {
        return pairs;
    }
    let mut loads = Vec::new();
    let mut sources = vec![Sources::default(); program.registers as usize];
    for step in &program.steps {
        let mut own = Sources::default();
        for &input in program.inputs(step) {
            own.all |= sources[input as usize].all;
            own.across |= sources[input as usize].across;
        }
        match step.action {
            Action::Load(_) => {
                let known = loads.iter().position(|&site| site == step.site);
                let number = known.unwrap_or(loads.len());
                loads.extend(known.is_none().then_some(step.site));
                own.all |= 1u128.checked_shl(number as u32).unwrap_or(0);
            }
            Action::Subgroup(_) => own.across = own.all,
            Action::Store(_) => {
                let feeding = loads
                    .iter()
                    .take(128)
                    .enumerate()
                    .filter(|(number, _)| own.across >> number & 1 == 1);
                pairs.extend(feeding.map(|(_, &load)| (load, step.site)));
            }
            _ => {}
        }
        for &output in program.outputs(step) {
            sources[output as usize] = own;
        }
    }
    pairs
}
