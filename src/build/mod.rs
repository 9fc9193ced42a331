//! From sources to a folder of modules: `expand`, then `compile`, then `link`, then `output`.

pub mod source;

#[cfg(feature = "compiler")]
pub mod compile;
#[cfg(feature = "compiler")]
pub mod context;
#[cfg(feature = "compiler")]
pub mod expand;
#[cfg(feature = "compiler")]
pub mod import;
#[cfg(feature = "compiler")]
pub mod link;
#[cfg(feature = "compiler")]
pub mod output;
#[cfg(feature = "compiler")]
pub mod preprocess;
#[cfg(feature = "compiler")]
pub mod template;
#[cfg(feature = "compiler")]
pub mod toolchain;
#[cfg(feature = "compiler")]
pub mod variants;
#[cfg(feature = "compiler")]
pub mod verify;
