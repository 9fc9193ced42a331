//! Changes to a module, each in its own file. Each takes a module and gives a new one.

pub mod debug_printf;
mod declare;
pub mod keep_decorations;
pub mod mask_folding;
mod one_invocation;
mod specialise;
pub mod strip;
mod word_buffer;
mod zero_variables;

pub use self::declare::declare_missing;
pub use self::one_invocation::with_one_invocation;
pub use self::specialise::specialise;
pub use self::zero_variables::zero_variables;
