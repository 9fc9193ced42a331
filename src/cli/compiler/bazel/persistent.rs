//! Bazel's persistent worker protocol, in its JSON form, with several requests at a time.

use std::io;
use std::panic::{self, AssertUnwindSafe};
use std::path::PathBuf;
use std::thread;

use serde::Deserialize;
use serde_json::json;

use crate::support::diagnostic::{Diagnostic, Entrance, Result, render};
use crate::support::terminal;

/// Bazel leaves out a field that has its default value.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct WorkRequest {
    pub arguments: Vec<String>,
    /// The folder that the action's paths are relative to, when it is sandboxed.
    pub sandbox_dir: PathBuf,
    request_id: i32,
    cancel: bool,
}

/// Answers each request on a thread of its own, until Bazel closes standard input. `action` gives
/// its warnings.
pub fn serve(action: impl Fn(&WorkRequest) -> Result<Vec<Diagnostic>> + Sync) -> Result<()> {
    let answer = |request: WorkRequest| {
        // Bazel would wait for ever for the answer of a thread that panicked.
        let result = panic::catch_unwind(AssertUnwindSafe(|| action(&request)));
        let (exit_code, output) = match result {
            Ok(Ok(warnings)) => (0, render::warnings(&warnings, Entrance::Bazel)),
            Ok(Err(failure)) => (1, render::errors(&failure, Entrance::Bazel)),
            Err(_) => (
                101,
                "spvkiln met a bug of its own; the worker's log has the details".into(),
            ),
        };
        let output = anstream::adapter::strip_str(&output).to_string();
        let response =
            json!({"requestId": request.request_id, "exitCode": exit_code, "output": output});
        // This fails only when Bazel has gone, and then the input ends too.
        let _ = terminal::print(&format!("{response}\n"));
    };
    thread::scope(|scope| {
        for request in
            serde_json::Deserializer::from_reader(io::stdin().lock()).into_iter::<WorkRequest>()
        {
            let request =
                request.map_err(|error| Diagnostic::new(format!("bad work request: {error}")))?;
            // The answer of an action that ran to its end serves a cancellation too.
            if !request.cancel {
                scope.spawn(|| answer(request));
            }
        }
        Ok(())
    })
}
