//! The core of `struct`, over the interpreter's reader of its formats. `modules/struct.py` has the rest.

use rustpython_vm::buffer::{FormatSpec, struct_error_type};
use rustpython_vm::builtins::{PyBytesRef, PyDictRef};
use rustpython_vm::function::PosArgs;
use rustpython_vm::{PyResult, VirtualMachine};

pub(super) fn define(globals: &PyDictRef, vm: &VirtualMachine) -> PyResult<()> {
    let size = |format: PyBytesRef, vm: &VirtualMachine| {
        FormatSpec::parse(&format, vm).map(|spec| spec.size())
    };
    let pack = |format: PyBytesRef, values: PosArgs, vm: &VirtualMachine| {
        FormatSpec::parse(&format, vm)?.pack(values.into_vec(), vm)
    };
    let unpack = |format: PyBytesRef, data: PyBytesRef, vm: &VirtualMachine| {
        FormatSpec::parse(&format, vm)?.unpack(&data, vm)
    };
    globals.set_item("error", struct_error_type(vm).clone().into(), vm)?;
    globals.set_item("_size", vm.new_function("calcsize", size).into(), vm)?;
    globals.set_item("_pack", vm.new_function("pack", pack).into(), vm)?;
    globals.set_item("_unpack", vm.new_function("unpack", unpack).into(), vm)
}
