//! The builder itself: how a kernel starts and ends, and how each call is done wholly or not at all.

use std::cell::RefCell;
use std::fmt;

use super::code::Code;
use super::error::{Error, Result};
use super::refusal::{Checked, Refusal};
use super::target::Target;
use crate::manifest::target::Stage;
use crate::spirv::binary;

/// A finished module.
#[derive(Clone, Debug, PartialEq)]
pub struct Module(pub(crate) binary::Module);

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
    pub(super) code: RefCell<Code>,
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
    pub(super) fn start(target: &Target, stage: Stage, local_size: [u32; 3]) -> Result<Self> {
        let builder = Self {
            code: RefCell::new(Code::new(target.clone(), stage, local_size)),
        };
        builder.call(stage.name(), |_| {
            if local_size.contains(&0) {
                Err(Refusal::EmptyWorkGroup(local_size))
            } else {
                Ok(())
            }
        })?;
        Ok(builder)
    }

    /// Ends the kernel, and declares the capabilities and extensions that it uses.
    #[track_caller]
    pub fn finish(self) -> Result<Module> {
        let code = self.code.into_inner();
        match code.finish() {
            Ok(module) => Ok(Module(module)),
            Err(cause) => Err(Error::new("finish", cause)),
        }
    }

    /// Does the work of the call `name` wholly, or not at all.
    #[track_caller]
    pub(super) fn call<T>(
        &self,
        name: &str,
        work: impl FnOnce(&mut Code) -> Checked<T>,
    ) -> Result<T> {
        let mut code = self.code.borrow_mut();
        let mark = code.mark();
        code.trace.clear();
        match work(&mut code).and_then(|result| code.check_call().map(|()| result)) {
            Ok(result) => Ok(result),
            Err(cause) => {
                code.undo(&mark);
                Err(Error::new(name, cause))
            }
        }
    }
}
