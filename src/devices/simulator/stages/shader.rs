//! A program with its registers, which runs one batch of invocations at a time.

use rspirv::spirv::BuiltIn;

use crate::devices::simulator::machine::{
    At, Event, Machine, Memory, Meter, Observer, RegisterFile, Registers, Spent,
};
use crate::devices::simulator::program::{Port, Program, Wire};
use crate::devices::simulator::unsupported::Unsupported;

/// No device has larger workgroups.
const MOST_INVOCATIONS: usize = 2048;
/// Registers times invocations; each takes 12 bytes.
const MOST_VALUES: usize = 1 << 24;

pub struct Shader {
    pub program: Program,
    /// The invocations of a batch.
    pub width: usize,
    registers: RegisterFile,
}

pub struct Surroundings<'a> {
    pub memory: &'a mut Memory,
    pub meter: &'a mut Meter,
    pub observer: &'a mut dyn Observer,
}

impl Shader {
    pub fn new(mut program: Program, width: usize) -> Result<Self, Unsupported> {
        program.share_registers();
        if !(1..=MOST_INVOCATIONS).contains(&width) {
            return Err(Unsupported::TooLarge("the size of a workgroup"));
        }
        if program.registers as usize * width > MOST_VALUES {
            return Err(Unsupported::TooLarge("the variables of a workgroup"));
        }
        Ok(Self {
            registers: RegisterFile::new(&program, width),
            program,
            width,
        })
    }

    /// Runs as many invocations as `helpers` has. `input` gives a port's value in a lane, and `start` is the first
    /// event.
    pub fn run(
        &mut self,
        surroundings: &mut Surroundings,
        start: Event,
        helpers: &mut [bool],
        input: impl Fn(&Port, usize) -> u64,
    ) -> Result<(&Program, Registers<'_>), Spent> {
        let (program, registers) = (&self.program, self.registers.open());
        let count = helpers.len();
        for port in program.ports.iter().filter(|port| !port.is_output) {
            for (lane, value) in registers.row_to_set(port.register, false)[..count]
                .iter()
                .enumerate()
            {
                value.set(match port.wire {
                    Wire::BuiltIn(built_in) if port.is_about_subgroups() => about_subgroups(
                        built_in,
                        port.component,
                        lane,
                        count,
                        program.subgroup_size as usize,
                    ),
                    _ => input(port, lane),
                });
            }
        }
        let Surroundings {
            memory,
            meter,
            observer,
        } = surroundings;
        memory.forget_shared(program);
        meter.cost += program
            .shared
            .iter()
            .map(|variable| variable.size as u64 / 4)
            .sum::<u64>();
        observer.observe(At { site: 0, lane: 0 }, start);
        Machine::new(program, registers, memory, *observer, helpers).run(meter)?;
        memory.keep_outputs();
        Ok((program, registers))
    }
}

/// Subgroups are filled in the order of the invocations' indexes.
fn about_subgroups(
    built_in: BuiltIn,
    word: u32,
    invocation: usize,
    count: usize,
    size: usize,
) -> u64 {
    let lane = invocation % size;
    let (all, own) = (u128::MAX >> (128 - size), 1u128 << lane);
    let lanes = match built_in {
        BuiltIn::SubgroupSize => return size as u64,
        BuiltIn::NumSubgroups => return count.div_ceil(size) as u64,
        BuiltIn::SubgroupId => return (invocation / size) as u64,
        BuiltIn::SubgroupLocalInvocationId => return lane as u64,
        BuiltIn::SubgroupEqMask => own,
        BuiltIn::SubgroupLtMask => own - 1,
        BuiltIn::SubgroupLeMask => own | (own - 1),
        BuiltIn::SubgroupGeMask => all & !(own - 1),
        _ => all & !(own | (own - 1)),
    };
    u64::from((lanes >> (32 * (word % 4))) as u32)
}
