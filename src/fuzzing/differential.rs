//! Runs a random program on the simulator before and after an optimiser.

use std::time::Duration;

use super::program::RandomProgram;
use crate::build::toolchain::{self, Finish};
use crate::devices::simulator::observers::Cause;
use crate::devices::simulator::program::Precision;
use crate::devices::simulator::{Budget, Portion, Simulation, Unsupported};
use crate::dispatch::job::{Job, Run, Work, Written};
use crate::manifest::target::{DebugInfo, Optimization, Stage, TargetEnv};
use crate::scenarios::guesses::{Generator, Guess};
use crate::scenarios::plan::Plan;
use crate::spirv::binary::Module;
use crate::spirv::ir::Index;
use crate::spirv::optimiser::{self, optimise};

/// Why a program says nothing about the optimiser.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Skip {
    /// The unoptimised program is over the simulator's budget.
    TooSlow,
    /// With its calls inlined, it is over the simulator's limits or would take too long to optimise.
    TooLarge,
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

/// With this, our optimiser keeps most calls and many loops, as it does in the largest shaders.
const SMALL_BUDGET: optimiser::Budget = optimiser::Budget {
    unrolled: 64,
    module: 256,
};

fn compile(program: &RandomProgram) -> Module {
    let text = &program.text;
    let version = match program.target {
        TargetEnv::Vulkan1_3 => shaderc::EnvVersion::Vulkan1_3,
        _ => shaderc::EnvVersion::Vulkan1_1,
    };
    let kind = match program.stage {
        Stage::Fragment => shaderc::ShaderKind::Fragment,
        _ => shaderc::ShaderKind::Compute,
    };
    let mut options = shaderc::CompileOptions::new().expect("shaderc starts");
    options.set_target_env(shaderc::TargetEnv::Vulkan, version as u32);
    let compiled = COMPILER
        .with(|compiler| compiler.compile_into_spirv(text, kind, "p", "main", Some(&options)));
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

/// The simulator gives one fixed result for an operation outside its domain and for a derivative in a branch, and
/// the programs keep those to what no optimiser changes.
fn is_left_to_optimisers(cause: Cause) -> bool {
    cause.is_undefined() && !matches!(cause, Cause::UndefinedResult(_) | Cause::Derivative { .. })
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
            .find(|fault| is_left_to_optimisers(fault.cause) && ran.stopped.is_none());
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
fn finished(module: Module, level: Optimization, program: &RandomProgram) -> Module {
    let text = &program.text;
    let how = Finish {
        target: program.target,
        optimization: level,
        debug: DebugInfo::None,
        strip_clspv_reflection: false,
        declared: Default::default(),
        foreign: false,
        is_from_glslang: true,
    };
    let finished = toolchain::finish(module, &how, Duration::ZERO);
    let finished = finished.unwrap_or_else(|cause| panic!("{cause}\n{text}"));
    if let Some(fallback) = finished.remarks.fallback {
        panic!("{}\n{text}", fallback.reason);
    }
    finished.module
}

/// Gives what a level makes of a module, and what it makes of that again. The second round starts from phis, which
/// glslang hardly makes. Our own optimiser is also tried with a small budget.
fn optimised(
    module: &Module,
    level: Optimization,
    program: &RandomProgram,
) -> Vec<(&'static str, Module)> {
    let once = finished(module.clone(), level, program);
    let twice = finished(once.clone(), level, program);
    let mut all = vec![("the first round", once), ("the second round", twice)];
    if level == Optimization::Fast {
        let small = optimise(&Index::new(module), false, SMALL_BUDGET);
        let small = small.unwrap_or_else(|cause| panic!("{cause}\n{}", program.text));
        all.push((
            "the small budget",
            finished(small, Optimization::None, program),
        ));
    }
    all
}

/// Panics if the program that `choices` make is invalid once optimised, gives other results, or does not end.
pub fn compare(choices: &[u8], level: Optimization) -> Result<(), Skip> {
    let program = &RandomProgram::from_choices(choices, level == Optimization::Fast);
    let text = &program.text;
    let module = compile(program);
    if let Err(cause) = toolchain::check(&module, program.target) {
        panic!("glslang: {cause}\n{text}");
    }
    let plan = Plan::of_module(&module).expect("it needs only buffers and images");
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
    for (how, module) in optimised(&module, level, program) {
        let found = results(
            simulation(&module, &job, text)?,
            &runs,
            OPTIMISED_BUDGET,
            text,
        );
        assert!(found.is_some(), "{how} does not end\n{text}");
        assert!(
            found.as_ref() == Some(&expected),
            "{how} gives other results\n{text}"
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
