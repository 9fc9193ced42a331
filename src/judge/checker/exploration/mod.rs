//! Searches for inputs that reach a shader's code: usual sizes first, then hard data, other branches, other
//! constants and other subgroup sizes.

mod defence;
mod explorer;
mod hard_data;
mod pipelines;
mod sizes;
mod steering;

use self::explorer::{BUDGET, Explorer};
use super::calibration::{self, Constants};
use super::constants;
use super::evidence::Evidence;
use super::findings::Findings;
use super::inputs::Maker;
use super::rig::Shader;
use crate::judge::inspector::Exploration;
use crate::judge::progress::Stop;
use crate::report::Severity;
use crate::scenarios::inputs::plan::Plan;

pub fn explore(shader: &Shader, plan: &Plan, findings: &mut Findings) -> Result<Exploration, Stop> {
    let mut plan = plan.clone();
    let subgroup_size = constants::settle(shader, &mut plan);
    let (plan, program) = calibration::runnable(shader, plan, subgroup_size)?;
    let mut maker = Maker::of(&program, &plan);
    let (mut rig, fit) = calibration::choose(shader, &plan, &program, &mut maker, BUDGET)?;
    shader.cost.set(0);
    let mut explorer = Explorer {
        shader,
        maker,
        evidence: Evidence::new(fit == Constants::Guessed),
        result: Exploration::default(),
        sound: Vec::new(),
    };
    let rig = &mut rig;
    explorer.try_usual_sizes(rig)?;
    if fit == Constants::Lacking {
        let cause = "not checked, since it divides by zero until its specialisation constants are set; give them in a case";
        explorer.result.unchecked = Some(cause.into());
        return Ok(explorer.result);
    }
    explorer.steer(rig)?;
    let writing = explorer.sound.iter().find(|sound| sound.wrote);
    if let Some(inputs) = writing
        .or(explorer.sound.first())
        .map(|sound| sound.inputs.clone())
    {
        explorer.try_packed_data(rig, &inputs)?;
        explorer.try_hard_data(rig, &inputs)?;
        explorer.try_other_constants(rig, &inputs)?;
        explorer.try_other_layouts(rig)?;
        explorer.try_other_subgroup_sizes(rig, &inputs, findings)?;
        explorer.defend(rig, &inputs)?;
    }
    (explorer.evidence.believed().into_iter())
        .for_each(|sighting| findings.add(sighting, Severity::Warning));
    Ok(explorer.result)
}
