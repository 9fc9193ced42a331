//! Prints the optimiser's trees, and checks the rules that they must keep.

mod print_input;
mod print_ssa;
mod printer;
mod verify_input;
mod verify_ssa;

pub use self::print_input::input_as_text;
pub use self::print_ssa::ssa_as_text;
pub use self::verify_input::verify_input;
pub use self::verify_ssa::verify_ssa;
