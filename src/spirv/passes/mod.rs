//! Changes to a module, each in its own file. Each takes a module and gives a new one.

pub mod debug_printf;
mod declare;
mod one_invocation;
#[cfg(feature = "compiler")]
mod reload_images;
mod specialise;
mod spread_qualifiers;
pub mod strip;
mod word_buffer;
mod zero_variables;

pub use self::declare::declare_missing;
pub use self::one_invocation::with_one_invocation;
#[cfg(feature = "compiler")]
pub use self::reload_images::reload_images;
pub use self::specialise::specialise;
pub use self::spread_qualifiers::spread_qualifiers;
pub use self::zero_variables::zero_variables;
