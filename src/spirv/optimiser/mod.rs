//! The optimiser behind `-O fast`.
//!
//! `input` lifts each function to a tree of selections and loops. `walk` goes over that tree once, inlines, promotes,
//! folds and unrolls as it goes, and builds a second tree in `ssa`. `tidy` prunes that one, and `output` lays it out in
//! blocks again. Since both are trees, the control flow is always structured.

mod budget;
mod declined;
mod decorations;
mod effects;
mod input;
mod inspect;
mod output;
mod pipeline;
mod simplify;
mod ssa;
mod table;
mod tidy;
mod traits;
mod walk;

pub use self::budget::Budget;

pub use self::pipeline::optimise;

#[cfg(test)]
mod tests;
