//! Runs a random program on the simulator before and after an optimiser.

use std::time::Duration;

use super::program;
use crate::build::toolchain::{self, Finish};
use crate::devices::simulator::program::Precision;
use crate::devices::simulator::{Budget, Portion, Simulation, Unsupported};
use crate::dispatch::job::{Job, Run, Work, Written};
use crate::manifest::target::{DebugInfo, Optimization, TargetEnv};
use crate::scenarios::guesses::{Generator, Guess};
use crate::scenarios::plan::Plan;
use crate::spirv::binary::Module;
use crate::spirv::ir::Index;
use crate::spirv::optimiser::{self, Declined, optimise};

/// Why a program says nothing about the optimiser.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Skip {
    /// The unoptimised program is over the simulator's budget.
    TooSlow,
    /// With its calls inlined, it is over the simulator's limits or would take too long to optimise.
    TooLarge,
    /// Our optimiser declines a loop whose step has a dead end.
    Declined,
}

/// Calls within loops within calls can multiply to any size.
const BUDGET: Budget = Budget {
    turns: 1 << 16,
    group: 1 << 24,
    run: 1 << 24,
};
/// An optimised program that does not end within this is taken never to end.
const OPTIMISED_BUDGET: Budget = Budget {
    turns: BUDGET.turns * 16,
    group: BUDGET.group * 16,
    run: BUDGET.run * 16,
};
/// Of the simulator's program, in which all calls are inlined.
const MOST_BLOCKS: usize = 1 << 12;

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

fn simulation(module: &Module, job: &Job, text: &str) -> Result<Simulation, Skip> {
    let job = Job {
        module: module.clone(),
        ..job.clone()
    };
    let made = Simulation::new(&job, 4, Precision::Declared);
    made.map_err(|cause| match cause {
        Unsupported::TooLarge(_) => Skip::TooLarge,
        _ => panic!("{cause}\n{text}"),
    })
}

/// `None` if a run does not end.
fn results(
    mut simulation: Simulation,
    runs: &[Run],
    budget: Budget,
    text: &str,
) -> Option<Vec<Written>> {
    let result = |run| {
        let (ran, log) = simulation.observed(run, Portion::Whole, budget);
        let undefined = log
            .faults
            .iter()
            .find(|fault| fault.cause.is_undefined() && ran.stopped.is_none());
        assert!(undefined.is_none(), "{undefined:?}\n{text}");
        ran.stopped.is_none().then_some(ran.written)
    };
    runs.iter().map(result).collect()
}

/// The first byte chooses the level. Gives whether the program could be compared.
pub fn optimiser(bytes: &[u8]) -> bool {
    use Optimization::{Fast, Performance, Size};
    let (first, choices) = bytes.split_first().unwrap_or((&0, &[]));
    compare(choices, [Fast, Performance, Size][usize::from(*first) % 3]).is_ok()
}

/// As a build makes it, with all of a build's checks.
fn optimised(module: &Module, level: Optimization, text: &str) -> Result<Module, Skip> {
    let how = Finish {
        target: TargetEnv::Vulkan1_1,
        optimization: level,
        debug: DebugInfo::None,
        strip_clspv_reflection: false,
        declared: Default::default(),
        foreign: false,
        is_from_glslang: true,
    };
    let finished = toolchain::finish(module.clone(), &how, Duration::ZERO);
    let finished = finished.unwrap_or_else(|cause| panic!("{cause}\n{text}"));
    let Some(fallback) = finished.remarks.fallback else {
        return Ok(finished.module);
    };
    match (level == Optimization::Fast)
        .then(|| optimise(&Index::new(module), false, optimiser::Budget::STANDARD))
    {
        Some(Err(Declined::TooLarge)) => Err(Skip::TooLarge),
        Some(Err(Declined::ContinueConstruct(_))) => Err(Skip::Declined),
        _ => panic!("{}\n{text}", fallback.reason),
    }
}

/// Panics if the program that `choices` make is invalid once optimised, gives other results, or does not end.
pub fn compare(choices: &[u8], level: Optimization) -> Result<(), Skip> {
    let text = &program::from_choices(choices, level == Optimization::Fast);
    let mut module = compile(text);
    if let Err(cause) = toolchain::check(&module, TargetEnv::Vulkan1_1) {
        panic!("glslang: {cause}\n{text}");
    }
    let plan = Plan::of_module(&module).expect("it needs only buffers and an image");
    let mut generator = Generator::new(&plan, None);
    let runs =
        Guess::few_scattered().map(|guess| generator.run(&plan, &guess, Work::Grid([2, 1, 1])));
    let job = Job {
        constants: vec![(0, 2u32.to_le_bytes().to_vec())],
        ..plan.job.clone()
    };
    let reference = simulation(&module, &job, text)?;
    if reference.program().blocks.len() > MOST_BLOCKS {
        return Err(Skip::TooLarge);
    }
    let expected = results(reference, &runs, BUDGET, text).ok_or(Skip::TooSlow)?;
    // The second round starts from phis, which glslang hardly makes.
    for round in 1..=2 {
        module = optimised(&module, level, text)?;
        let found = results(
            simulation(&module, &job, text)?,
            &runs,
            OPTIMISED_BUDGET,
            text,
        );
        assert!(found.is_some(), "round {round} does not end\n{text}");
        assert!(
            found.as_ref() == Some(&expected),
            "round {round} gives other results\n{text}"
        );
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn random_programs_give_the_same_results_at_every_level() {
        for (level, count) in [
            (Optimization::Fast, 80),
            (Optimization::Performance, 30),
            (Optimization::Size, 30),
        ] {
            let compared = (0..count).filter(|&seed| {
                let mut bytes = vec![0; 512];
                fastrand::Rng::with_seed(seed).fill(&mut bytes);
                compare(&bytes, level).is_ok()
            });
            assert!(compared.count() as u64 > count * 3 / 4, "{level}");
        }
    }
}
