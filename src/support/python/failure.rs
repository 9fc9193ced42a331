//! Why Python gave no result, and where in the user's scripts.

#![allow(unsafe_code)]

use std::cell::RefCell;
use std::fmt;

use rustpython_vm::builtins::{PyBaseExceptionRef, PyCode};
use rustpython_vm::{AsObject, VirtualMachine};
use serde::{Deserialize, Serialize};

use crate::support::workers::Death;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Failure {
    pub cause: Cause,
    /// The innermost first.
    pub places: Vec<Place>,
}

/// A line of the script that was compiled with this number.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Place {
    pub script: usize,
    pub line: usize,
}

impl Place {
    /// The file name that the script with this number is compiled under.
    pub(super) fn file_name(script: usize) -> String {
        format!("<script {script}>")
    }

    fn script_named(file_name: &str) -> Option<usize> {
        file_name
            .strip_prefix("<script ")?
            .strip_suffix('>')?
            .parse()
            .ok()
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Cause {
    Syntax(String),
    UnknownName(String),
    /// Any other exception, as the last line of Python's traceback has it.
    Raised(String),
    /// Something that CPython would do, and the sandbox will not.
    Refused(String),
    Time,
    Memory,
    /// A fault of the interpreter itself.
    Internal(String),
}

impl fmt::Display for Cause {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Syntax(message) => write!(f, "SyntaxError: {message}"),
            Self::UnknownName(name) => write!(f, "NameError: name '{name}' is not defined"),
            Self::Raised(summary) => f.write_str(summary),
            Self::Refused(what) => write!(f, "spvkiln's Python does not offer {what}"),
            Self::Time => f.write_str("Python ran past its time limit"),
            Self::Memory => f.write_str("Python went over the memory limit"),
            Self::Internal(message) => write!(f, "spvkiln's Python cannot run this ({message})"),
        }
    }
}

impl From<Cause> for Failure {
    fn from(cause: Cause) -> Self {
        Self {
            cause,
            places: places_now(),
        }
    }
}

impl Failure {
    pub(super) fn of(exception: &PyBaseExceptionRef, vm: &VirtualMachine) -> Self {
        let steps =
            std::iter::successors(exception.__traceback__(), |step| step.next.lock().clone());
        let mut places: Vec<Place> = steps
            .filter_map(|step| place(&step.frame.code, step.lineno.get()))
            .collect();
        places.reverse();
        let object = exception.as_object();
        let kind = exception.class();
        let missing_name = object
            .get_attr("name", vm)
            .ok()
            .filter(|name| !vm.is_none(name));
        let cause = match missing_name.and_then(|name| name.str(vm).ok()) {
            Some(name) if kind.is(vm.ctx.exceptions.name_error) => {
                Cause::UnknownName(name.to_string())
            }
            _ if kind.is(vm.ctx.exceptions.memory_error) => Cause::Memory,
            _ => match object.str(vm).map(|text| text.to_string()) {
                Ok(text) if !text.is_empty() => Cause::Raised(format!("{}: {text}", kind.name())),
                _ => Cause::Raised(kind.name().to_string()),
            },
        };
        Self {
            cause,
            places: shortened(places),
        }
    }

    /// Ends the worker. [`Self::in_last_words`] reads this back.
    pub(super) fn stop(self) -> ! {
        crate::support::workers::give_up(
            &serde_json::to_string(&self).expect("plain data always serialises"),
        )
    }

    pub fn in_last_words(death: &Death) -> Option<Self> {
        match death {
            Death::GaveUp(words) => serde_json::from_str(words).ok(),
            _ => None,
        }
    }
}

fn place(code: &PyCode, line: usize) -> Option<Place> {
    Some(Place {
        script: Place::script_named(code.source_path.as_str())?,
        line,
    })
}

/// Recursion makes hundreds of places; the ends say all that a reader needs.
fn shortened(mut places: Vec<Place>) -> Vec<Place> {
    const AT_EACH_END: usize = 8;
    if places.len() > 2 * AT_EACH_END {
        places.drain(AT_EACH_END..places.len() - AT_EACH_END);
    }
    places
}

/// Where this thread's Python is running.
pub fn places_now() -> Vec<Place> {
    let mut places = Vec::new();
    let mut next = rustpython_vm::vm::thread::get_current_frame();
    // SAFETY: the chain holds only frames that this thread is inside, and they outlive this call.
    while let Some(frame) = unsafe { next.as_ref() } {
        let running = frame
            .code
            .locations
            .get((frame.lasti() as usize).saturating_sub(1));
        places.extend(running.and_then(|(start, _)| place(&frame.code, start.line.get())));
        next = frame.previous_frame();
    }
    shortened(places)
}

thread_local! {
    static REFUSAL: RefCell<Option<Failure>> = const { RefCell::new(None) };
}

/// Fails the run even if the exception is caught, since a handler would go on where CPython's would not.
pub(super) fn refuse(what: impl Into<String>, vm: &VirtualMachine) -> PyBaseExceptionRef {
    let failure = Failure::from(Cause::Refused(what.into()));
    let message = failure.cause.to_string();
    REFUSAL.with_borrow_mut(|first| _ = first.get_or_insert(failure));
    vm.new_exception_msg(
        vm.ctx.exceptions.base_exception_type.to_owned(),
        message.into(),
    )
}

pub(super) fn take_refusal() -> Option<Failure> {
    REFUSAL.take()
}
