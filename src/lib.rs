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

// Each of these folders imports only from those before it. `scripts/imports.py` holds them to that.
#[cfg(feature = "builder")]
mod support;

#[cfg(feature = "builder")]
mod manifest;

#[cfg(feature = "builder")]
mod spirv;

#[cfg(feature = "programs")]
mod build;

#[cfg(feature = "compiler")]
mod registry;

#[cfg(feature = "jobs")]
mod dispatch;

#[cfg(feature = "jobs")]
mod devices;

#[cfg(feature = "compiler")]
#[doc(hidden)]
pub mod recorder;

#[cfg(feature = "programs")]
mod scenarios;

#[cfg(feature = "programs")]
mod judge;

#[cfg(feature = "programs")]
mod report;

#[cfg(feature = "jobs")]
#[doc(hidden)]
pub mod cli;

#[cfg(any(
    feature = "internals",
    all(test, feature = "compiler", feature = "runner")
))]
#[doc(hidden)]
pub mod fuzzing;
