//! The jobs that a compiler worker does, and its answers.

use std::borrow::Cow;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use crate::compile::{self, Compiler, Finish, Finished, Program, Translated};
use crate::diagnostic::Diagnostic;
use crate::limits;
use crate::spirv::Module;
use crate::template::{self, Expander, Expansion};
use crate::workers;

/// The first argument that makes the program a worker.
pub const WORKER_COMMAND: &str = "internal-worker";

#[derive(Serialize, Deserialize)]
pub enum Request<'a> {
    /// Answered with an [`Expanding`].
    Expand(Cow<'a, template::Job<'a>>),
    /// Answered with a [`Translating`].
    Translate(Program<'a>, Duration),
    /// Answered with a `Result<Finished, String>`.
    Finish(Cow<'a, Module>, Cow<'a, Finish>, Duration),
}

pub type Expanding = Result<Expansion, Diagnostic>;
pub type Translating = Result<Translated, compile::Error>;
type Finishing = Result<Finished, String>;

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
        move |request: Request<'static>| match request {
            Request::Expand(job) => Reply::Expand(expander.expand(&job)),
            Request::Translate(program, limit) => Reply::Translate(compiler.translate(&program, limit)),
            Request::Finish(module, how, limit) => {
                Reply::Finish(compile::finish(module.into_owned(), &how, limit))
            }
        }
    })
}
