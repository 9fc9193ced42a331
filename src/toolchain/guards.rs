//! Runs the built-in optimiser, SPIRV-Tools 2025.3, and keeps modules from its known faults.

use super::error::{Objection, Verdict};
use super::passes::{STRIP, UNROLL};
use super::spirv_tools;
use crate::spirv::binary::Module;
use crate::spirv::passes::{keep_decorations, mask_folding, strip};
use crate::target::TargetEnv;

pub fn optimize(module: &Module, target: TargetEnv, passes: &[&str]) -> Verdict<Module> {
    let run = |module: &Module, passes: &[&str]| spirv_tools::optimize(module, target, passes);
    let mut masked = mask_folding::mask(module);
    if !module.imports(strip::SHADER_DEBUG_INFO).is_empty() {
        // Inlining and the removal of dead code crash on it, or leave it wrong (SPIRV-Tools 6189, 6420, 6626 and 6799).
        if !passes.contains(&STRIP) {
            return Err(Objection::of(
                "it cannot keep NonSemantic.Shader.DebugInfo; declare a newer spirv-opt",
            ));
        }
        // The optimiser's own stripping leaves instructions in scopes that are gone (SPIRV-Tools 6797).
        masked = strip::shader_debug_info(&masked);
    }
    let optimized = match passes.iter().position(|pass| *pass == UNROLL) {
        Some(position) if keep_decorations::is_at_risk(module) => {
            let before = run(&masked, &passes[..position])?;
            let unrolled = keep_decorations::across(&before, |marked| run(marked, &[UNROLL]))?;
            run(&unrolled, &passes[position + 1..])?
        }
        _ => run(&masked, passes)?,
    };
    Ok(mask_folding::unmask(&optimized))
}
