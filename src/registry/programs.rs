//! Programs, as registry templates see them.

use serde::Serialize;

use super::resources::Binding;
use crate::manifest::target::Stage;
use crate::manifest::{self, Manifest};

#[derive(Serialize)]
pub struct Program<'a> {
    name: &'a str,
    /// Indexes of variants.
    variants: Vec<usize>,
    bindings: Vec<SharedBinding<'a>>,
    push_constant_size: u32,
    push_constant_stage_bits: u32,
}

#[derive(Serialize)]
struct SharedBinding<'a> {
    #[serde(flatten)]
    binding: Binding<'a>,
    stage_bits: u32,
}

pub fn programs<'a>(manifest: &'a Manifest) -> Vec<Program<'a>> {
    let bits = |stages: &[Stage]| {
        stages
            .iter()
            .fold(0, |bits, &stage| bits | stage.vulkan_bit())
    };
    let program = |program: &'a manifest::Program| Program {
        name: &program.name,
        variants: program
            .variants
            .iter()
            .filter_map(|name| manifest.index_of(name))
            .collect(),
        bindings: Vec::from_iter(program.bindings.iter().map(|found| SharedBinding {
            binding: Binding::new(
                (found.set, found.binding),
                &found.name,
                found.descriptor_type,
                found.count,
            ),
            stage_bits: bits(&found.stages),
        })),
        push_constant_size: program.push_constant_size,
        push_constant_stage_bits: bits(&program.push_constant_stages),
    };
    manifest.programs.iter().map(program).collect()
}
