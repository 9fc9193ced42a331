//! Runs the built-in optimiser, SPIRV-Tools 2025.3, and keeps modules from its known faults.

mod debug_info;
mod folding;
mod unrolling;

use super::passes::{STRIP, UNROLL};
use super::spirv_tools;
use crate::spirv::Module;
use crate::target::TargetEnv;

pub fn optimize(module: &Module, target: TargetEnv, passes: &[&str]) -> Result<Module, String> {
    let run = |module: &Module, passes: &[&str]| spirv_tools::optimize(module, target, passes);
    let mut masked = folding::masked(module);
    if passes.contains(&STRIP) {
        masked = debug_info::stripped(&masked);
    }
    debug_info::refuse(&masked)?;
    let optimized =
        match passes.iter().position(|pass| *pass == UNROLL).filter(|_| unrolling::is_at_risk(module)) {
            Some(at) => {
                let unrolled = unrolling::keeping_decorations(&run(&masked, &passes[..at])?, |marked| {
                    run(marked, &[UNROLL])
                })?;
                run(&unrolled, &passes[at + 1..])?
            }
            None => run(&masked, passes)?,
        };
    Ok(folding::unmasked(&optimized))
}
