//! Keeps addresses, which differ from run to run, out of `id`, `hash` and `repr`.
//!
//! An object's identity is its place among the objects whose identity the run has asked for.

use std::cell::RefCell;
use std::collections::HashMap;

use rustpython_vm::builtins::{PyFloat, PyFrozenSet, PyStrRef, PyTuple, PyTypeRef};
use rustpython_vm::{AsObject, PyObject, PyObjectRef, PyPayload, PyResult, VirtualMachine};

type Repr = fn(&PyObject, &VirtualMachine) -> PyResult<PyStrRef>;

thread_local! {
    /// By address. Holding the object keeps its address from being used again.
    static SERIALS: RefCell<HashMap<usize, (PyObjectRef, usize)>> = RefCell::default();
    /// The interpreter's own `repr`, by the address of the type.
    static REPRS: RefCell<HashMap<usize, Repr>> = RefCell::default();
}

pub(super) fn serial(object: PyObjectRef) -> usize {
    SERIALS.with_borrow_mut(|serials| {
        let next = 16 * (serials.len() + 1);
        serials.entry(object.get_id()).or_insert((object, next)).1
    })
}

pub(super) fn forget() {
    drop(SERIALS.take());
}

pub(super) fn hash(object: PyObjectRef, vm: &VirtualMachine) -> PyResult<i64> {
    without_addresses(object, vm)?.hash(vm)
}

/// `object`, with a serial number for each part that would be hashed by its address.
fn without_addresses(object: PyObjectRef, vm: &VirtualMachine) -> PyResult {
    let types = &vm.ctx.types;
    let hashes_as = |kind: &rustpython_vm::builtins::PyType| {
        object.class().slots.hash.load().map(|hash| hash as usize)
            == kind.slots.hash.load().map(|hash| hash as usize)
    };
    let all = |parts: Vec<PyObjectRef>| -> PyResult<Vec<PyObjectRef>> {
        vm.with_recursion("in hash", || {
            parts
                .into_iter()
                .map(|part| without_addresses(part, vm))
                .collect()
        })
    };
    if let Some(tuple) = object
        .downcast_ref::<PyTuple>()
        .filter(|_| hashes_as(types.tuple_type))
    {
        return Ok(vm.ctx.new_tuple(all(tuple.to_vec())?).into());
    }
    if let Some(set) = object
        .downcast_ref::<PyFrozenSet>()
        .filter(|_| hashes_as(types.frozenset_type))
    {
        return Ok(PyFrozenSet::from_iter(vm, all(set.elements())?)?.into_pyobject(vm));
    }
    let is_nan = object
        .downcast_ref::<PyFloat>()
        .is_some_and(|float| float.to_f64().is_nan());
    let by_address = [
        types.object_type,
        types.bound_method_type,
        types.generic_alias_type,
        types.union_type,
    ];
    if is_nan || by_address.into_iter().any(|kind| hashes_as(kind)) && !vm.is_none(&object) {
        object.hash(vm)?;
        return Ok(vm.ctx.new_int(serial(object)).into());
    }
    Ok(object)
}

/// Changes the `repr` of every built-in type that shows an address.
pub(super) fn hide_addresses(vm: &VirtualMachine) {
    let types = &vm.ctx.types;
    let showing = [
        types.object_type,
        types.async_generator,
        types.builtin_function_or_method_type,
        types.cell_type,
        types.code_type,
        types.coroutine_type,
        types.frame_type,
        types.function_type,
        types.generator_type,
        types.memoryview_type,
        types.method_wrapper_type,
        types.weakref_type,
    ];
    let address = |repr: Repr| repr as usize;
    let mut replaced = Vec::new();
    for kind in showing {
        let Some(repr) = kind
            .slots
            .repr
            .load()
            .filter(|repr| address(*repr) != address(stable_repr))
        else {
            continue;
        };
        REPRS.with_borrow_mut(|reprs| reprs.insert(kind.get_id(), repr));
        replaced.push(address(repr));
        let method = |object: PyObjectRef, vm: &VirtualMachine| stable_repr(&object, vm);
        kind.set_str_attr("__repr__", vm.new_method("__repr__", kind, method), &vm.ctx);
    }
    // Each type that exists has a copy of the function that it inherits.
    let mut pending: Vec<PyTypeRef> = vec![types.object_type.to_owned()];
    while let Some(kind) = pending.pop() {
        if kind
            .slots
            .repr
            .load()
            .is_some_and(|repr| replaced.contains(&address(repr)))
        {
            kind.slots.repr.store(Some(stable_repr));
        }
        pending.extend(
            kind.subclasses
                .read()
                .iter()
                .filter_map(|weak| weak.upgrade()?.downcast().ok()),
        );
    }
}

fn stable_repr(object: &PyObject, vm: &VirtualMachine) -> PyResult<PyStrRef> {
    let ancestors = object.class().mro.read().clone();
    let repr = REPRS.with_borrow(|reprs| {
        ancestors
            .iter()
            .find_map(|kind| reprs.get(&kind.get_id()).copied())
    });
    let text = repr.expect("every type descends from `object`")(object, vm)?.to_string();
    let mut pieces = text.split(" at 0x");
    let mut stable = pieces.next().unwrap_or_default().to_owned();
    for piece in pieces {
        let rest = piece.trim_start_matches(|c: char| c.is_ascii_hexdigit());
        stable += &format!(" at {:#x}{rest}", serial(object.to_owned()));
    }
    Ok(vm.ctx.new_str(stable))
}
