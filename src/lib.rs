//! spvkiln turns shader templates into reproducible SPIR-V, registries and tests.
//!
//! Most users want the `spvkiln` program. `docs/design.md` has a picture of how these modules fit together.

// Each feature uses its own part of the shared modules.
#![cfg_attr(
    not(all(feature = "compiler", feature = "runner")),
    allow(dead_code, unused_imports)
)]

pub mod build_script;
#[cfg(feature = "builder")]
#[doc(inline)]
pub use self::spirv::builder;

#[cfg(feature = "builder")]
mod diagnostic;
#[cfg(feature = "builder")]
mod digest;
#[cfg(feature = "builder")]
mod json;
#[cfg(feature = "builder")]
mod limits;
#[cfg(feature = "builder")]
mod manifest;
#[cfg(feature = "builder")]
mod profile;
#[cfg(feature = "builder")]
mod spirv;
#[cfg(feature = "builder")]
mod target;
#[cfg(feature = "builder")]
mod text;

#[cfg(feature = "jobs")]
mod environment;
#[cfg(feature = "jobs")]
mod testing;
#[cfg(feature = "jobs")]
mod workers;

#[cfg(feature = "programs")]
mod checker;
#[cfg(feature = "programs")]
mod output;
#[cfg(feature = "programs")]
mod page;
#[cfg(feature = "programs")]
mod python;
#[cfg(feature = "programs")]
mod simulator;
#[cfg(feature = "programs")]
mod source;
#[cfg(feature = "programs")]
mod table;
#[cfg(feature = "programs")]
mod terminal;
#[cfg(feature = "programs")]
mod yaml;

#[cfg(feature = "compiler")]
mod cache;
#[cfg(feature = "compiler")]
mod compile;
#[cfg(feature = "compiler")]
mod context;
#[cfg(feature = "compiler")]
mod expand;
#[cfg(feature = "compiler")]
mod import;
#[cfg(feature = "compiler")]
mod init;
#[cfg(feature = "compiler")]
mod inspect;
#[cfg(feature = "compiler")]
mod link;
#[cfg(feature = "compiler")]
mod registry;
#[cfg(feature = "compiler")]
mod template;
#[cfg(feature = "compiler")]
mod toolchain;
#[cfg(feature = "compiler")]
mod variants;
#[cfg(feature = "compiler")]
mod verify;

#[cfg(feature = "runner")]
mod measure;
#[cfg(feature = "runner")]
mod remote;
#[cfg(feature = "vulkan")]
mod vulkan;

#[cfg(feature = "vulkan")]
#[doc(hidden)]
pub mod agent;
#[cfg(feature = "compiler")]
#[doc(hidden)]
pub mod cli;
#[cfg(any(
    feature = "internals",
    all(test, feature = "compiler", feature = "runner")
))]
#[doc(hidden)]
pub mod fuzzing;
#[cfg(feature = "programs")]
#[doc(hidden)]
pub mod runner;
