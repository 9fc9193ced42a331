//! Runs what the active lanes of one subgroup do together.

use super::event::{Event, Mark, Use};
use super::registers::Marked;
use super::state::Machine;
use crate::devices::simulator::number::Operation;
use crate::devices::simulator::program::{Across, Register, Scan};

impl Machine<'_> {
    #[inline(never)]
    pub(super) fn across(
        &mut self,
        across: Across,
        inputs: &[Register],
        outputs: &[Register],
        members: &[u16],
    ) {
        let (registers, size) = (self.registers, self.program.subgroup_size as usize);
        let (value, output, lanes) = (
            inputs[0],
            outputs[0],
            members.iter().map(|&lane| usize::from(lane)),
        );
        let (first, base) = (
            usize::from(members[0]),
            usize::from(members[0]) / size * size,
        );
        match across {
            Across::First => {
                lanes.for_each(|lane| registers.set(output, lane, registers.get(value, first)))
            }
            Across::Ballot => {
                let votes = lanes
                    .clone()
                    .map(|lane| u128::from(registers.value(value, lane) != 0) << (lane - base));
                let ballot = votes.fold(0, |all, vote| all | vote);
                let mark = lanes
                    .clone()
                    .map(|lane| registers.mark(value, lane))
                    .max()
                    .unwrap_or_default();
                for (word, &output) in outputs.iter().enumerate() {
                    let word = u64::from((ballot >> (32 * word)) as u32);
                    lanes
                        .clone()
                        .for_each(|lane| registers.set(output, lane, (word, mark)));
                }
            }
            Across::Shuffle | Across::Neighbour => {
                for lane in lanes {
                    let (wanted, mark) = registers.get(inputs[1], lane);
                    self.used(lane, mark, Use::Index);
                    let source = (wanted < size as u64).then(|| base + wanted as usize);
                    let (found, own) = match source
                        .filter(|&source| members.binary_search(&(source as u16)).is_ok())
                    {
                        Some(source) => registers.get(value, source),
                        None if matches!(across, Across::Neighbour) => registers.get(value, lane),
                        None => (0, self.tell(lane, Event::AbsentLane(wanted))),
                    };
                    registers.set(output, lane, (found, own.max(mark)));
                }
            }
            Across::Combine {
                operation,
                identity,
                scan,
            } => {
                let cluster = if let Scan::Reduce(lanes) = scan {
                    lanes
                } else {
                    size as u32
                };
                for cluster in
                    members.chunk_by(|a, b| u32::from(*a) / cluster == u32::from(*b) / cluster)
                {
                    self.combine((operation, identity), scan, [value, output], cluster);
                }
            }
        }
    }

    fn combine(
        &mut self,
        (operation, identity): (Operation, u64),
        scan: Scan,
        [value, output]: [Register; 2],
        members: &[u16],
    ) {
        let (registers, lanes) = (
            self.registers,
            members.iter().map(|&lane| usize::from(lane)),
        );
        let mut sum: Marked = (identity, Mark::NONE);
        for lane in lanes.clone() {
            let (before, next) = (sum, registers.get(value, lane));
            sum = self.compute_one(lane, operation, [sum, next, next]);
            registers.set(
                output,
                lane,
                if scan == Scan::Exclusive { before } else { sum },
            );
        }
        if let Scan::Reduce(_) = scan {
            lanes.for_each(|lane| registers.set(output, lane, sum));
        }
    }
}
