//! Works out which of a scenario's guesses a fault depends on.

use std::collections::BTreeSet;

use rspirv::spirv::{BuiltIn, Decoration};

use super::pipeline::Workbench;
use crate::devices::simulator::observers::{Cause, Fault, Rivals};
use crate::dispatch::data::Scalar;
use crate::scenarios::plan::constants::default_of;
use crate::scenarios::scenario::{Aspect, Scenario};
use crate::spirv::analysis::influences::{Answer, Influences, Input, Question};
use crate::spirv::binary::Id;

/// A guess, and what to call it.
pub type Need = (Aspect, String);

pub fn influences_on(fault: &Fault, influences: &Influences) -> Answer {
    let site = fault.at.site as usize;
    let mut questions = match fault.cause {
        Cause::Race(race) => {
            let barriers = influences
                .barriers
                .iter()
                .map(|&barrier| Question::IsRun(barrier));
            barriers
                .chain([site, race.earlier.site as usize].map(Question::Place))
                .collect()
        }
        Cause::DivergentBarrier { .. } | Cause::EndlessLoop { .. } => vec![Question::IsRun(site)],
        Cause::FixedIndex { .. }
        | Cause::IdleRead(_)
        | Cause::BeforeResource(_)
        | Cause::PastResource(_) => {
            vec![Question::Place(site)]
        }
        Cause::Derivative { .. } => vec![Question::IsRun(site)],
        Cause::Unset(_) | Cause::Unwritten { .. } => vec![Question::Route(site)],
        _ => vec![Question::Operands(site)],
    };
    questions.extend(
        fault
            .consequence
            .map(|(_, site)| Question::Route(site as usize)),
    );
    influences.answer(questions)
}

pub fn of(
    fault: &Fault,
    answer: &Answer,
    scenario: &Scenario,
    bench: &Workbench,
) -> BTreeSet<Need> {
    let namer = Namer { scenario, bench };
    let mut needs = BTreeSet::new();
    for &input in &answer.inputs {
        needs.extend(namer.of_input(input, fault));
    }
    let is_compute = scenario.plan.job.stage.has_workgroups();
    match fault.cause {
        Cause::Race(race) if race.rivals == Rivals::OfTwoGroups || !is_compute => {
            needs.extend([namer.plain(Aspect::Dispatch)])
        }
        Cause::Race(race) => {
            needs.insert(namer.plain(Aspect::WorkgroupSize));
            let [ours, theirs] =
                [fault.at.lane, race.earlier.lane].map(|lane| lane as u32 / scenario.subgroup_size);
            needs.extend(
                (ours != theirs && has_subgroup_barriers(bench))
                    .then(|| namer.plain(Aspect::SubgroupSize)),
            );
        }
        Cause::DivergentBarrier { .. } => needs.extend([namer.plain(Aspect::WorkgroupSize)]),
        Cause::AbsentLane(_) => needs.extend(
            [Aspect::WorkgroupSize, Aspect::SubgroupSize].map(|aspect| namer.plain(aspect)),
        ),
        Cause::Derivative { .. } | Cause::NonUniformIndex(..) if !is_compute => {
            needs.extend([namer.plain(Aspect::Dispatch)])
        }
        Cause::PastResource(_) | Cause::IdleRead(_) => needs.extend([namer.plain(Aspect::Lengths)]),
        _ => {}
    }
    needs.retain(|&(aspect, _)| scenario.origins.is_guessed(aspect));
    needs
}

fn has_subgroup_barriers(bench: &Workbench) -> bool {
    use crate::spirv::ir::Instruction::ControlBarrier;
    let index = &bench.source.index;
    let subgroup = Some(rspirv::spirv::Scope::Subgroup as u64);
    let mut code = index
        .module
        .code()
        .filter(|encoded| encoded.is(rspirv::spirv::Op::ControlBarrier));
    code.any(|encoded| matches!(encoded.decode(), ControlBarrier { execution, .. } if index.constant(execution) == subgroup))
}

struct Namer<'a> {
    scenario: &'a Scenario,
    bench: &'a Workbench<'a>,
}

impl Namer<'_> {
    fn plain(&self, aspect: Aspect) -> Need {
        let [x, y, z] = self.scenario.plan.local_size;
        let words = match aspect {
            Aspect::Constants => "the constants".into(),
            Aspect::WorkgroupSize => format!("a workgroup of {x}x{y}x{z}"),
            Aspect::SubgroupSize => format!("subgroups of {}", self.scenario.subgroup_size),
            Aspect::Dispatch if self.scenario.plan.job.stage.has_workgroups() => {
                "the number of workgroups".into()
            }
            Aspect::Dispatch => "what is drawn".into(),
            Aspect::Uniforms => "the uniforms".into(),
            Aspect::Data => "the data".into(),
            Aspect::Lengths => "the lengths of the resources".into(),
        };
        (aspect, words)
    }

    fn of_input(&self, input: Input, fault: &Fault) -> Vec<Need> {
        use BuiltIn::*;
        let is_later_group = fault.group != [0; 3];
        let aspects: &[Aspect] = match input {
            Input::Constant(id) => return vec![self.constant(id)],
            Input::Uniform(block, member) => {
                match member.map(|_| self.bench.source.index.name(block, member)) {
                    Some(name) if !name.is_empty() => {
                        return vec![(Aspect::Uniforms, format!("`{name}`"))];
                    }
                    _ => &[Aspect::Uniforms],
                }
            }
            Input::Data(_) => &[Aspect::Data],
            Input::Length => &[Aspect::Lengths],
            Input::BuiltIn(LocalInvocationId | LocalInvocationIndex | WorkgroupSize) => {
                &[Aspect::WorkgroupSize]
            }
            Input::BuiltIn(GlobalInvocationId) if is_later_group => {
                &[Aspect::WorkgroupSize, Aspect::Dispatch]
            }
            Input::BuiltIn(GlobalInvocationId) => &[Aspect::WorkgroupSize],
            Input::BuiltIn(WorkgroupId) if !is_later_group => &[],
            Input::Subgroup
            | Input::BuiltIn(
                SubgroupSize
                | NumSubgroups
                | SubgroupId
                | SubgroupLocalInvocationId
                | SubgroupEqMask
                | SubgroupGeMask
                | SubgroupGtMask
                | SubgroupLeMask
                | SubgroupLtMask,
            ) => &[Aspect::WorkgroupSize, Aspect::SubgroupSize],
            Input::BuiltIn(_) => &[Aspect::Dispatch],
        };
        aspects.iter().map(|&aspect| self.plain(aspect)).collect()
    }

    fn constant(&self, id: Id) -> Need {
        let plan = &self.scenario.plan;
        let number = self
            .bench
            .source
            .index
            .decoration(id, None, Decoration::SpecId);
        let constants = &self.bench.subject.variant.interface.spec_constants;
        let Some(constant) = constants
            .iter()
            .find(|constant| Some(constant.id) == number)
        else {
            return self.plain(Aspect::Constants);
        };
        if self.bench.entry(plan).local_size_ids.contains(&number) {
            return self.plain(Aspect::WorkgroupSize);
        }
        let name = match constant.name.as_str() {
            "" => format!("constant {}", constant.id),
            name => format!("`{name}`"),
        };
        let words = match plan.job.constants.iter().find(|(id, _)| *id == constant.id) {
            Some((_, bytes)) => format!("{name} = {}", Scalar::of(constant.element).read(bytes)),
            None => format!("the default of {name}, which is {}", default_of(constant)),
        };
        (Aspect::Constants, words)
    }
}
