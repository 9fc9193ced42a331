//! Runs the optimiser's steps in order.

use rustc_hash::FxHashSet;

use super::budget::Budget;
use super::declined::{Declined, Result};
use super::input::Input;
use super::inspect::{input_as_text, ssa_as_text, verify_input, verify_ssa};
use super::output::write_module;
use super::ssa::{Ssa, SsaFunction};
use super::tidy;
use super::walk::{self, Walk};
use crate::spirv::binary::Module;
use crate::spirv::ir::Index;
use crate::spirv::passes::strip;

/// The trees are verified after each step in tests and in the fuzzer.
const VERIFIES: bool = cfg!(any(debug_assertions, test, feature = "internals"));

/// The module must be valid. With `debug`, lines and the names of what remains are kept.
pub fn optimise(index: &Index, debug: bool, budget: Budget) -> Result<Module> {
    if !index.module.imports(strip::SHADER_DEBUG_INFO).is_empty() {
        return match debug {
            true => Err(Declined::FullDebugInformation),
            false => optimise(
                &Index::new(&strip::shader_debug_info(index.module)),
                debug,
                budget,
            ),
        };
    }
    with_optimised(index, budget, |input, ssa, functions| {
        write_module(input, ssa, functions, debug)
    })?
}

/// Optimises the functions of a module, and gives what `take` makes of them.
pub fn with_optimised<T>(
    index: &Index,
    budget: Budget,
    take: impl FnOnce(&Input, &Ssa, &[SsaFunction]) -> T,
) -> Result<T> {
    let mut not_inlined = FxHashSet::default();
    loop {
        let input = Input::of(index, &not_inlined)?;
        if VERIFIES && let Err(broken) = verify_input(&input) {
            panic!("{broken}\n{}", input_as_text(&input));
        }
        let mut ssa = Ssa::new(index);
        match walk::all_functions(&input, &mut ssa, budget)? {
            Walk::Built(mut functions) => {
                tidy(&input, &mut ssa, &mut functions);
                return Ok(take(&input, &ssa, &functions));
            }
            Walk::NeedsCalls {
                functions,
                otherwise,
            } => {
                let known = not_inlined.len();
                not_inlined.extend(functions);
                if not_inlined.len() == known {
                    return Err(otherwise);
                }
            }
        }
    }
}

fn tidy(input: &Input, ssa: &mut Ssa, functions: &mut [SsaFunction]) {
    let verify = |step: &str, ssa: &Ssa, functions: &[SsaFunction]| {
        if VERIFIES && let Err(broken) = functions.iter().try_for_each(|it| verify_ssa(ssa, it)) {
            panic!(
                "after {step}, {broken}\n{}",
                ssa_as_text(ssa, &input.decorations, functions)
            );
        }
    };
    verify("the walk", ssa, functions);
    tidy::remove_dead_code(ssa, functions, &input.globals);
    verify("removing dead code", ssa, functions);
    let mut has_changed = false;
    for function in functions.iter_mut() {
        has_changed |= tidy::coalesce(ssa, function);
        has_changed |= tidy::narrow_loads(ssa, &mut function.body, &input.globals.uniform_buffers);
    }
    if has_changed {
        tidy::remove_dead_code(ssa, functions, &input.globals);
        verify("removing copies and narrowing loads", ssa, functions);
    }
    for function in functions.iter_mut() {
        tidy::flatten(ssa, &mut function.body);
    }
    verify("flattening", ssa, functions);
}
