//! Case files: inputs and expected values for whole families of variants.

mod assign;
mod bind;
mod binder;
mod case;
mod error;
mod evaluator;
mod expectation;
mod expression;
mod find;
mod names;
mod parse;
mod planning;
mod prints;
mod structs;
mod values;

pub use self::assign::assign;
pub use self::bind::Bound;
pub use self::case::Case;
pub use self::evaluator::{EVALUATOR_COMMAND, Evaluator, serve_expressions};
pub use self::expectation::Expectation;
pub use self::find::read_all;
#[cfg(any(test, feature = "internals"))]
pub use self::parse::cases_in;
pub use self::planning::{bound, planned};
