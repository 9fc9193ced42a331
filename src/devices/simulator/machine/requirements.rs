//! Runs the steps that compute nothing, and only tell whether something that Vulkan requires holds.

use super::event::{Event, Mark};
use super::lanes::Lanes;
use super::state::Machine;
use crate::devices::simulator::program::{Name, Register};

impl Machine<'_> {
    pub(super) fn require_written(&mut self, name: Name, scalars: &[Register], lanes: &Lanes) {
        for lane in lanes.iter() {
            let unset = (0..)
                .zip(scalars)
                .filter(|&(_, &scalar)| self.registers.mark(scalar, lane) == Mark::UNSET);
            let missing = unset.fold(0, |bits, (number, _): (u32, _)| bits | 1 << number.min(63));
            if missing != 0 && !self.helpers[lane] {
                self.tell(
                    lane,
                    Event::Unwritten {
                        name,
                        missing,
                        scalars: scalars.len(),
                    },
                );
            }
        }
    }

    pub(super) fn require_whole_quads(&mut self, is_sample: bool, lanes: &Lanes) {
        let mut broken = lanes.by_subgroup(4).filter(|quad| quad.len() < 4).flatten();
        if let Some(&lane) = broken.find(|&&lane| !self.helpers[usize::from(lane)]) {
            self.tell(lane.into(), Event::BrokenQuad { is_sample });
        }
    }

    pub(super) fn require_same_for_all(&mut self, name: Name, index: Register, lanes: &Lanes) {
        for members in lanes.by_subgroup(self.program.subgroup_size) {
            let mut real = members
                .iter()
                .map(|&lane| usize::from(lane))
                .filter(|&lane| !self.helpers[lane]);
            let value = |lane| self.registers.value(index, lane);
            if let Some(first) = real.next()
                && let Some(other) = real.find(|&lane| value(lane) != value(first))
            {
                self.tell(
                    other,
                    Event::MixedDescriptors(name, [value(first), value(other)]),
                );
            }
        }
    }
}
