//! The Python of templates, `skip_if` and case files: RustPython, with nothing of the host in reach.
//!
//! It runs only in workers, since a limit is enforced by ending the process. What goes wrong is told to
//! the parent as a [`Failure`], either in the reply or in the worker's last words.

mod builtins;
mod corrections;
mod failure;
mod fork;
mod identity;
mod import;
mod interpreter;
mod library;
mod library_code;
mod limits;
mod math;
mod memory;
mod packing;
mod script;
mod values;

pub use rustpython_vm::builtins::PyStrRef;
pub use rustpython_vm::function::PosArgs;
pub use rustpython_vm::{PyObjectRef, PyResult, VirtualMachine};

pub use self::builtins::stream;
pub use self::failure::{Cause, Failure, Place, places_now};
pub use self::interpreter::{Run, run};
pub use self::library::OFFERED;
pub use self::limits::Limits;
pub use self::memory::Counting;
pub use self::script::{Helpers, Script};
pub use self::values::{Unpacked, function, object, record, unpack, utf8, value};
