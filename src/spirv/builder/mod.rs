//! Builds compute kernels as SPIR-V from Rust, with every call checked.
//!
//! ```
//! use spvkiln::builder::{Access, Builder, BuiltIn, Target, Type};
//!
//! let b = Builder::compute(&Target::default(), [64, 1, 1])?;
//! let data = b.storage_buffer("data", (0, 0), Type::F32, Access::ReadWrite)?;
//! let i = b.extract(b.built_in(BuiltIn::GlobalInvocationId)?, 0)?;
//! b.if_then(b.lt(i, b.length(data)?)?, || b.store(data, i, b.mul(b.load(data, i)?, 2.0)?))?;
//! let bytes = b.finish()?.to_bytes();
//! # assert_eq!(bytes[..4], [3, 2, 35, 7]);
//! # Ok::<(), spvkiln::builder::Error>(())
//! ```
//!
//! A call that is wrong, or that needs what the target's profile lacks, returns an [`Error`] and leaves
//! the module as it was, so a generator may try another way.

mod arithmetic;
mod assemble;
mod code;
mod control;
mod convert;
mod error;
mod inputs;
mod kernel;
mod math;
mod matrix;
mod memory;
mod refusal;
mod stages;
mod target;
mod types;
mod values;

pub use self::error::{Error, Result};
pub use self::inputs::BuiltIn;
pub use self::kernel::{Builder, Module};
pub use self::math::Math;
pub use self::matrix::MatrixLayout;
pub use self::memory::{Access, Array};
pub use self::target::Target;
pub use self::types::{MatrixRole, Type};
pub use self::values::{Operand, Value};

/// Runs the manual's snippets.
#[cfg(doctest)]
#[doc = include_str!("../../../docs/guides/builder.md")]
struct Manual;
