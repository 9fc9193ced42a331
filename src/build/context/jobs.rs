//! The jobs that a compiler worker does, and its answers.

use std::borrow::Cow;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use crate::build::template::{ExpandError, Expander, Expansion, ExpansionJob};
use crate::build::toolchain::{
    self, Compiler, CompilerInput, Finish, FinishError, Finished, TranslateError, Translated,
};
use crate::spirv::binary::Module;
use crate::support::limits;
use crate::support::workers::{self, within};

/// The first argument that makes the program a worker.
pub const WORKER_COMMAND: &str = "internal-worker";

/// Python's sandbox stops itself at its time limit, and can say where; the worker steps in when it does not.
const GRACE: Duration = Duration::from_secs(2);

#[derive(Serialize, Deserialize)]
pub enum CompilerJob<'a> {
    /// Answered with an [`Expanding`].
    Expand(Cow<'a, ExpansionJob<'a>>),
    /// Answered with a [`Translating`].
    Translate(CompilerInput<'a>, Duration),
    /// Answered with a [`Finishing`].
    Finish(Cow<'a, Module>, Cow<'a, Finish>, Duration),
}

pub type Expanding = Result<Expansion, ExpandError>;
pub type Translating = Result<Translated, TranslateError>;
pub type Finishing = Result<Finished, FinishError>;

/// Untagged, so that the caller reads the answer to its own request directly.
#[derive(Serialize)]
#[serde(untagged)]
enum Reply {
    Expand(Expanding),
    Translate(Translating),
    Finish(Finishing),
}

pub fn serve() -> ! {
    workers::serve(limits::WORKER_MEMORY, || {
        let (mut expander, mut compiler) = (Expander::default(), Compiler::default());
        move |request: CompilerJob<'static>| match request {
            CompilerJob::Expand(job) => {
                Reply::Expand(within(limits::TEMPLATE_TIME + GRACE, || {
                    expander.expand(&job)
                }))
            }
            CompilerJob::Translate(program, limit) => {
                Reply::Translate(within(limit, || compiler.translate(&program, limit)))
            }
            CompilerJob::Finish(module, how, limit) => Reply::Finish(within(limit, || {
                toolchain::finish(module.into_owned(), &how, limit)
            })),
        }
    })
}
