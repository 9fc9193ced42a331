//! The built-in names, where the sandbox's differ from the interpreter's.

use std::cell::RefCell;

use rustpython_vm::builtins::{PyDictRef, PyStrRef};
use rustpython_vm::function::FuncArgs;
use rustpython_vm::{PyObjectRef, PyPayload, PyResult, VirtualMachine};

use super::failure::refuse;
use super::identity;

/// They need files, a terminal or a person.
const REFUSED: [&str; 9] = [
    "breakpoint",
    "copyright",
    "credits",
    "exit",
    "help",
    "input",
    "license",
    "open",
    "quit",
];

thread_local! {
    static PRINTED: RefCell<String> = const { RefCell::new(String::new()) };
}

pub(super) fn install(vm: &VirtualMachine) -> PyResult<()> {
    for name in REFUSED {
        let refusal = move |_: FuncArgs, vm: &VirtualMachine| -> PyResult {
            Err(refuse(format!("`{name}`"), vm))
        };
        vm.builtins
            .set_attr(name, vm.new_function(name, refusal), vm)?;
    }
    let print = |text: PyStrRef, _: &VirtualMachine| -> PyResult<usize> {
        PRINTED.with_borrow_mut(|printed| printed.push_str(&text.to_string_lossy()));
        Ok(text.char_len())
    };
    let terminal = stream(vm.new_function("write", print).into(), vm)?;
    for name in ["stdout", "stderr"] {
        vm.sys_module.set_attr(name, terminal.clone(), vm)?;
    }
    // The library keeps the real `id` and `hash`, whose values it never shows.
    vm.sys_module
        .set_attr("_script_id", vm.new_function("id", identity::serial), vm)?;
    vm.sys_module
        .set_attr("_script_hash", vm.new_function("hash", identity::hash), vm)
}

/// A copy for one run to change as it likes.
pub(super) fn for_scripts(vm: &VirtualMachine) -> PyResult<PyDictRef> {
    let builtins = vm.builtins.dict().copy().into_ref(&vm.ctx);
    builtins.set_item("id", vm.sys_module.get_attr("_script_id", vm)?, vm)?;
    builtins.set_item("hash", vm.sys_module.get_attr("_script_hash", vm)?, vm)?;
    Ok(builtins)
}

/// Something that `print` takes as its `file`.
pub fn stream(write: PyObjectRef, vm: &VirtualMachine) -> PyResult {
    let stream: PyObjectRef = vm.new_module("stream", vm.ctx.new_dict(), None).into();
    stream.set_attr("write", write, vm)?;
    // Any function that does nothing will do.
    stream.set_attr("flush", vm.ctx.types.none_type.to_owned(), vm)?;
    Ok(stream)
}

pub(super) fn take_printed() -> String {
    PRINTED.take()
}
