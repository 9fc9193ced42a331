//! Dispatches workgroups, one after another.

use rspirv::spirv::BuiltIn;

use super::shader::{Shader, Surroundings};
use crate::devices::simulator::machine::{Event, Spent};
use crate::devices::simulator::program::{Port, Wire};

/// Gives what runs one workgroup. `counts` is what the shader is told of the dispatch. With `in_turn`, each group
/// starts when the last has ended, and otherwise nothing orders them.
pub fn workgroups(
    shader: &mut Shader,
    counts: [u32; 3],
    in_turn: bool,
) -> impl FnMut([u32; 3], &mut Surroundings) -> Result<(), Spent> {
    let size = shader.program.local_size;
    let mut helpers = vec![false; shader.width];
    let locals = Vec::from_iter((0..shader.width).map(|lane| shader.program.local_id(lane)));
    move |group, surroundings| {
        let input = |port: &Port, lane: usize| {
            let axis = (port.component as usize).min(2);
            let value = match port.wire {
                Wire::BuiltIn(BuiltIn::GlobalInvocationId) => group[axis]
                    .wrapping_mul(size[axis])
                    .wrapping_add(locals[lane][axis]),
                Wire::BuiltIn(BuiltIn::LocalInvocationId) => locals[lane][axis],
                Wire::BuiltIn(BuiltIn::LocalInvocationIndex) => lane as u32,
                Wire::BuiltIn(BuiltIn::WorkgroupId) => group[axis],
                Wire::BuiltIn(BuiltIn::NumWorkgroups) => counts[axis],
                Wire::BuiltIn(BuiltIn::WorkgroupSize) => size[axis],
                _ => 0,
            };
            value.into()
        };
        let start = Event::Start {
            group,
            follows_others: in_turn,
        };
        shader
            .run(surroundings, start, &mut helpers, input)
            .map(drop)
    }
}
