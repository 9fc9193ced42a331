//! Runs a random program on the simulator before and after the optimiser.

use std::path::Path;

use super::program;
use crate::inspect::module::as_unvalidated_variant;
use crate::simulator::observers::Checks;
use crate::simulator::program::{Precision, Source};
use crate::simulator::{Budget, Simulation};
use crate::spirv::binary::Module;
use crate::spirv::optimiser::{Declined, optimise};
use crate::target::TargetEnv;
use crate::testing::inputs::fills;
use crate::testing::inputs::plan::Plan;
use crate::testing::job::{Job, Run, Work, Written};
use crate::testing::subject::Subject;
use crate::toolchain;

/// Calls within loops within calls can multiply to any size.
const BUDGET: Budget = Budget {
    turns: 1 << 16,
    group: 1 << 24,
    run: 1 << 24,
};
const LARGEST_WORDS: usize = 1 << 16;
/// Small values, and values of any bits.
const FILLS: [usize; 3] = [3, 10, 22];

thread_local! {
    static COMPILER: shaderc::Compiler = shaderc::Compiler::new().expect("shaderc starts");
}

fn compile(text: &str) -> Module {
    let mut options = shaderc::CompileOptions::new().expect("shaderc starts");
    options.set_target_env(
        shaderc::TargetEnv::Vulkan,
        shaderc::EnvVersion::Vulkan1_1 as u32,
    );
    let compiled = COMPILER.with(|compiler| {
        compiler.compile_into_spirv(
            text,
            shaderc::ShaderKind::Compute,
            "p",
            "main",
            Some(&options),
        )
    });
    let compiled = compiled.unwrap_or_else(|error| panic!("{error}\n{text}"));
    Module::from_words(compiled.as_binary().to_vec()).expect("glslang writes whole instructions")
}

/// `None` if it is too large to run.
fn results(module: &Module, job: &Job, text: &str) -> Option<Vec<Written>> {
    let source = Source::of(module).unwrap_or_else(|cause| panic!("{cause}\n{text}"));
    let mut simulation = Simulation::new(&source, job, 4, Precision::Declared).ok()?;
    let result = |run| {
        let mut checks = Checks::new(simulation.program(), job);
        let ran = simulation.run(job, run, BUDGET, &mut checks);
        let undefined = checks
            .log
            .faults
            .iter()
            .find(|fault| fault.cause.is_undefined() && ran.stopped.is_none());
        assert!(undefined.is_none(), "{undefined:?}\n{text}");
        ran.stopped.is_none().then_some(ran.written)
    };
    job.runs.iter().map(result).collect()
}

/// Panics if the optimised program is invalid or gives other results. Gives whether it could be compared.
pub fn optimiser(bytes: &[u8]) -> bool {
    compare(&program::from_choices(bytes)).is_some()
}

fn compare(text: &str) -> Option<()> {
    let mut module = compile(text);
    // glslang makes an invalid module when a specialisation constant picks from a constant vector.
    toolchain::check(&module, TargetEnv::Vulkan1_1).ok()?;
    let variant =
        as_unvalidated_variant(Path::new("p.spv"), &module, &[]).expect("it can be reflected");
    let subject = Subject::of(variant, module.clone()).expect("it does not print");
    let plan = Plan::new(&subject, &subject.variant.interface.entry_points[0])
        .expect("it needs only buffers");
    let chosen = fills::all()
        .enumerate()
        .filter(|(number, _)| FILLS.contains(number));
    let runs = chosen
        .map(|(_, fill)| Run {
            work: Work::Grid([2, 1, 1]),
            ..fill.run(&plan)
        })
        .collect();
    let job = Job {
        runs,
        constants: vec![(0, 2u32.to_le_bytes().to_vec())],
        ..plan.job.clone()
    };
    let expected = results(&module, &job, text)?;
    // The second round starts from phis, which glslang hardly makes.
    for round in 1..=2 {
        module = match optimise(&module, false) {
            Ok(optimised) if optimised.words().len() <= LARGEST_WORDS => optimised,
            Ok(_) | Err(Declined::TooLarge | Declined::ContinueConstruct(_)) => return None,
            Err(cause) => panic!("{cause}\n{text}"),
        };
        if let Err(cause) = toolchain::check(&module, TargetEnv::Vulkan1_1) {
            panic!("round {round}: {cause}\n{text}");
        }
        assert!(
            results(&module, &job, text)? == expected,
            "round {round} gives other results\n{text}"
        );
    }
    Some(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn random_programs_give_the_same_results_once_optimised() {
        let compared = (0..150).filter(|&seed| {
            let mut bytes = vec![0; 4096];
            fastrand::Rng::with_seed(seed).fill(&mut bytes);
            optimiser(&bytes)
        });
        assert!(compared.count() > 120);
    }
}
