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
mod layout_keys;
mod memory;
mod names;
mod node;
mod parse;
mod planning;
mod prints;
mod structs;
mod values;

pub use self::assign::assign;
pub use self::bind::Bound;
pub use self::case::{Case, DataFile};
pub use self::evaluator::{EVALUATOR_COMMAND, Evaluator, serve_expressions};
pub use self::expectation::Expectation;
pub use self::find::read_all;
pub use self::parse::cases_in;
pub use self::planning::{bound, planned, with_subgroup_sizes};
