//! Runs the Python that the program carries, as opposed to the user's.

use rustpython_vm::builtins::PyDictRef;
use rustpython_vm::compiler::{self, CompileOpts, Mode};
use rustpython_vm::scope::Scope;
use rustpython_vm::{PyResult, VirtualMachine};

/// A global of every module of the library. It holds the name of the module's package.
pub const IN_LIBRARY: &str = "__spvkiln_package__";

pub fn run_library_code(
    name: &str,
    text: &str,
    globals: PyDictRef,
    vm: &VirtualMachine,
) -> PyResult {
    if !globals.contains_key(IN_LIBRARY, vm) {
        globals.set_item(IN_LIBRARY, vm.new_pyobj(""), vm)?;
    }
    let code = compiler::compile(text, Mode::Exec, name, CompileOpts::default());
    let code = code.map_err(|error| vm.new_syntax_error(&error, Some(text)))?;
    vm.run_code_obj(
        vm.ctx.new_code(code),
        Scope::with_builtins(None, globals, vm),
    )
}
