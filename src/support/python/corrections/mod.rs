//! Replaces the built-in operations in which RustPython 0.5.0 differs from CPython.
//!
//! The replacements are the Python files beside this one. `tests/python` compares the results with CPython's.

use std::sync::OnceLock;

use rustpython_vm::builtins::{PyDictRef, PyStrRef, PyTypeRef};
use rustpython_vm::function::FuncArgs;
use rustpython_vm::{AsObject, PyObjectRef, PyResult, VirtualMachine};

use super::failure::refuse;
use super::library_code::run_library_code;

/// By the module that each mends.
const FILES: [(&str, &str); 8] = [
    ("builtins", include_str!("arithmetic.py")),
    ("builtins", include_str!("containers.py")),
    ("builtins", include_str!("formats.py")),
    ("builtins", include_str!("strings.py")),
    ("collections", include_str!("of_collections.py")),
    ("functools", include_str!("of_functools.py")),
    ("itertools", include_str!("of_itertools.py")),
    ("re", include_str!("of_re.py")),
];

/// Mends a module that has just been loaded.
pub(super) fn apply(name: &str, module: &PyObjectRef, vm: &VirtualMachine) -> PyResult<()> {
    for (_, text) in FILES.iter().filter(|(mended, _)| *mended == name) {
        run_library_code("<spvkiln>", text, tools(module, vm)?, vm)?;
    }
    Ok(())
}

/// `float(1, 2)` and `map(f)` are errors.
pub(super) fn count_arguments(vm: &VirtualMachine) {
    type Constructor = fn(PyTypeRef, FuncArgs, &VirtualMachine) -> PyResult;
    macro_rules! allow {
        ($kind:ident, $counts:expr) => {{
            static NATIVE: OnceLock<Constructor> = OnceLock::new();
            let slot = &vm.ctx.types.$kind.slots.new;
            NATIVE.get_or_init(|| slot.load().expect("the type can be called"));
            slot.store(Some(|kind, arguments, vm| match NATIVE.get() {
                Some(native) if $counts.contains(&arguments.args.len()) => {
                    native(kind, arguments, vm)
                }
                _ => Err(vm.new_type_error(format!(
                    "{}() cannot take {} arguments",
                    kind.name(),
                    arguments.args.len()
                ))),
            }));
        }};
    }
    allow!(float_type, 0..=1);
    allow!(map_type, 2..);
}

/// What each file starts with. `tools.pyi` describes it.
fn tools(module: &PyObjectRef, vm: &VirtualMachine) -> PyResult<PyDictRef> {
    let corrects = |kind: PyTypeRef, vm: &VirtualMachine| {
        vm.new_function("corrects", move |donor: PyTypeRef, _: &VirtualMachine| {
            transplant(&donor, &kind)
        })
    };
    let refusal = |what: PyStrRef, vm: &VirtualMachine| refuse(what.to_string(), vm);
    let tools: [(&str, PyObjectRef); 6] = [
        ("__name__", module.get_attr("__name__", vm)?),
        ("module", module.clone()),
        ("corrects", vm.new_function("corrects", corrects).into()),
        ("refusal", vm.new_function("refusal", refusal).into()),
        (
            "fixed",
            vm.new_function("fixed", |x: f64, places: u16| {
                format!("{x:.0$}", places.into())
            })
            .into(),
        ),
        (
            "scientific",
            vm.new_function("scientific", |x: f64, places: u16| {
                format!("{x:.0$e}", places.into())
            })
            .into(),
        ),
    ];
    let globals = vm.ctx.new_dict();
    tools
        .into_iter()
        .try_for_each(|(name, tool)| globals.set_item(name, tool, vm))?;
    Ok(globals)
}

/// Gives `kind` the methods of `donor`.
fn transplant(donor: &PyTypeRef, kind: &PyTypeRef) {
    kind.modified();
    for (&name, value) in donor.attributes.read().iter() {
        let is_bookkeeping = name.as_bytes().starts_with(b"__") && !value.is_callable();
        if !is_bookkeeping && name.as_bytes() != b"__annotate_func__" {
            kind.set_attr(name, value.clone());
        }
    }
    share_slots(donor, kind);
}

/// An operator goes through a slot. Those of a class that is written in Python look the method up by name,
/// so they serve any type. Each type has its own copy of the slots that it inherits.
fn share_slots(donor: &PyTypeRef, kind: &PyTypeRef) {
    let defines = |method: &str| {
        donor
            .attributes
            .read()
            .keys()
            .any(|name| name.as_bytes() == method.as_bytes())
    };
    macro_rules! share {
        ($($method:literal: $($slot:ident).+,)*) => {$(
            if defines($method) {
                kind.slots.$($slot).+.store(donor.slots.$($slot).+.load());
            }
        )*};
    }
    share! {
        "__add__": as_number.add, "__radd__": as_number.right_add,
        "__sub__": as_number.subtract, "__rsub__": as_number.right_subtract,
        "__mul__": as_number.multiply, "__rmul__": as_number.right_multiply,
        "__truediv__": as_number.true_divide, "__rtruediv__": as_number.right_true_divide,
        "__floordiv__": as_number.floor_divide, "__rfloordiv__": as_number.right_floor_divide,
        "__mod__": as_number.remainder, "__rmod__": as_number.right_remainder,
        "__divmod__": as_number.divmod, "__rdivmod__": as_number.right_divmod,
        "__pow__": as_number.power, "__rpow__": as_number.right_power,
        "__contains__": as_sequence.contains,
        "__repr__": repr,
    }
    let heirs: Vec<PyTypeRef> = kind
        .subclasses
        .read()
        .iter()
        .filter_map(|weak| weak.upgrade()?.downcast().ok())
        .collect();
    heirs
        .iter()
        .filter(|heir| !heir.is(kind))
        .for_each(|heir| share_slots(donor, heir));
}
