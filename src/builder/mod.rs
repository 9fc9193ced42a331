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
mod inputs;
mod math;
mod matrix;
mod memory;
mod stages;
mod target;
mod types;

use std::cell::RefCell;
use std::fmt;
use std::panic::Location;

use self::code::Code;
pub use self::inputs::BuiltIn;
pub use self::math::Math;
pub use self::matrix::MatrixLayout;
pub use self::memory::{Access, Array};
pub use self::target::Target;
pub use self::types::{MatrixRole, Operand, Type, Value};
use crate::target::Stage;

/// Runs the manual's snippets.
#[cfg(doctest)]
#[doc = include_str!("../../docs/builder.md")]
struct Manual;

/// Why a call was refused, and where in the generator it stands.
#[derive(Clone, PartialEq)]
pub struct Error {
    message: String,
    location: &'static Location<'static>,
}

impl Error {
    #[track_caller]
    fn new(message: String) -> Self {
        Self { message, location: Location::caller() }
    }

    /// The name of the call, and the cause.
    pub fn message(&self) -> &str {
        &self.message
    }

    /// The call's place in the generator's source.
    pub fn location(&self) -> &'static Location<'static> {
        self.location
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}: {}", self.location, self.message)
    }
}

/// As `Display`, since this is what a failing `main` or `unwrap` prints.
impl fmt::Debug for Error {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl std::error::Error for Error {}

pub type Result<T> = std::result::Result<T, Error>;

/// A result whose error does not yet say which call it belongs to.
type Checked<T> = std::result::Result<T, String>;

/// A finished module.
#[derive(Clone, Debug, PartialEq)]
pub struct Module(crate::spirv::Module);

impl Module {
    /// What `vkCreateShaderModule` takes.
    pub fn words(&self) -> &[u32] {
        self.0.words()
    }

    /// The contents of a `.spv` file.
    pub fn to_bytes(&self) -> Vec<u8> {
        self.0.to_bytes()
    }
}

/// One kernel in the making. Its entry point is `main`. Methods take `&self`, so that calls can nest.
pub struct Builder {
    code: RefCell<Code>,
}

impl fmt::Debug for Builder {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.debug_struct("Builder").finish_non_exhaustive()
    }
}

impl Builder {
    /// Starts a compute kernel with this work group size.
    #[track_caller]
    pub fn compute(target: &Target, local_size: [u32; 3]) -> Result<Self> {
        Self::start(target, Stage::Compute, local_size)
    }

    #[track_caller]
    fn start(target: &Target, stage: Stage, local_size: [u32; 3]) -> Result<Self> {
        let builder = Self { code: RefCell::new(Code::new(target.clone(), stage, local_size)) };
        builder.call(stage.name(), |_| match local_size.contains(&0) {
            true => Err(format!("the work group size {local_size:?} has no invocations")),
            false => Ok(()),
        })?;
        Ok(builder)
    }

    /// Ends the kernel, and declares the capabilities and extensions that it uses.
    #[track_caller]
    pub fn finish(self) -> Result<Module> {
        let code = self.code.into_inner();
        match code.finish() {
            Ok(module) => Ok(Module(module)),
            Err(cause) => Err(Error::new(format!("finish: {cause}"))),
        }
    }

    /// Does the work of the call `name` wholly, or not at all.
    #[track_caller]
    fn call<T>(&self, name: &str, work: impl FnOnce(&mut Code) -> Checked<T>) -> Result<T> {
        let mut code = self.code.borrow_mut();
        let mark = code.mark();
        code.trace.clear();
        match work(&mut code).and_then(|result| code.check_call().map(|()| result)) {
            Ok(result) => Ok(result),
            Err(cause) => {
                code.undo(&mark);
                Err(Error::new(format!("{name}: {cause}")))
            }
        }
    }
}
