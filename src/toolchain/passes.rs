//! The passes of SPIRV-Tools that each level runs, as the flags of `spirv-opt`.

use crate::target::Optimization;

pub const STRIP: &str = "--strip-debug";
pub const UNROLL: &str = "--loop-unroll";

/// `performance` and `size` are what `glslc -O` and `-Os` run in SPIRV-Tools 2025.3. They are spelt out so
/// that a guard can act between two passes.
const PERFORMANCE: &str = "--wrap-opkill --eliminate-dead-branches --merge-return --inline-entry-points-exhaustive
    --eliminate-dead-functions --eliminate-dead-code-aggressive --private-to-local --eliminate-local-single-block
    --eliminate-local-single-store --eliminate-dead-code-aggressive --scalar-replacement=0
    --convert-local-access-chains --eliminate-local-single-block --eliminate-local-single-store
    --eliminate-dead-code-aggressive --ssa-rewrite --eliminate-dead-code-aggressive --ccp
    --eliminate-dead-code-aggressive --loop-unroll --eliminate-dead-branches --redundancy-elimination
    --combine-access-chains --simplify-instructions --scalar-replacement=0 --convert-local-access-chains
    --eliminate-local-single-block --eliminate-local-single-store --eliminate-dead-code-aggressive --ssa-rewrite
    --eliminate-dead-code-aggressive --vector-dce --eliminate-dead-inserts --eliminate-dead-branches
    --simplify-instructions --if-conversion --copy-propagate-arrays --reduce-load-size
    --eliminate-dead-code-aggressive --merge-blocks --redundancy-elimination --eliminate-dead-branches
    --merge-blocks --simplify-instructions";

const SIZE: &str = "--wrap-opkill --eliminate-dead-branches --merge-return --inline-entry-points-exhaustive
    --eliminate-dead-functions --private-to-local --scalar-replacement=0 --ssa-rewrite --ccp --loop-unroll
    --eliminate-dead-branches --simplify-instructions --scalar-replacement=0 --eliminate-local-single-store
    --if-conversion --simplify-instructions --eliminate-dead-code-aggressive --eliminate-dead-branches
    --merge-blocks --convert-local-access-chains --eliminate-local-single-block --eliminate-dead-code-aggressive
    --copy-propagate-arrays --vector-dce --eliminate-dead-inserts --eliminate-dead-members
    --eliminate-local-single-store --merge-blocks --ssa-rewrite --redundancy-elimination --simplify-instructions
    --eliminate-dead-code-aggressive --cfg-cleanup";

/// For a module that our own optimiser declines. Inlining is left out, since it makes every later pass dearer.
const FAST: &str = "--eliminate-dead-branches --ssa-rewrite --local-redundancy-elimination
    --eliminate-dead-code-aggressive --merge-blocks";

pub fn built_in(level: Optimization, debug: bool) -> Vec<&'static str> {
    let list = match level {
        Optimization::None => "",
        Optimization::Fast => FAST,
        Optimization::Performance => PERFORMANCE,
        Optimization::Size => SIZE,
    };
    with_debug(debug, list)
}

/// A declared optimiser runs its own lists.
pub fn declared(level: Optimization, debug: bool) -> Vec<&'static str> {
    match level {
        Optimization::Performance => with_debug(debug, "-O"),
        Optimization::Size => with_debug(debug, "-Os"),
        _ => built_in(level, debug),
    }
}

fn with_debug(debug: bool, list: &str) -> Vec<&str> {
    (!debug)
        .then_some(STRIP)
        .into_iter()
        .chain(list.split_whitespace())
        .collect()
}
