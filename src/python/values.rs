//! Converts between Python's objects and spvkiln's values.

use rustpython_vm::builtins::{PyFloat, PyInt, PyList, PyStrRef, PyTuple};
use rustpython_vm::function::IntoPyNativeFn;
use rustpython_vm::{AsObject, PyObjectRef, PyResult, VirtualMachine};

use crate::yaml::Value;

pub fn object(value: &Value, vm: &VirtualMachine) -> PyResult {
    let all = |items: &[Value]| {
        items
            .iter()
            .map(|item| object(item, vm))
            .collect::<PyResult<Vec<_>>>()
    };
    Ok(match value {
        Value::None => vm.ctx.none(),
        Value::Bool(value) => vm.new_pyobj(*value),
        Value::Int(value) => vm.new_pyobj(*value),
        Value::Float(value) => vm.new_pyobj(*value),
        Value::Str(text) => vm.new_pyobj(text.as_str()),
        Value::List(items) => vm.ctx.new_list(all(items)?).into(),
        Value::Tuple(items) => vm.ctx.new_tuple(all(items)?).into(),
        Value::Dict(pairs) => {
            let dict = vm.ctx.new_dict();
            for (key, value) in pairs {
                dict.set_item(&*object(key, vm)?, object(value, vm)?, vm)?;
            }
            dict.into()
        }
    })
}

/// A tuple whose members have names too.
pub fn record(members: Vec<(String, PyObjectRef)>, vm: &VirtualMachine) -> PyResult {
    let attributes = vm.ctx.new_dict();
    for (name, value) in &members {
        attributes.set_item(name.as_str(), value.clone(), vm)?;
    }
    let bases = (vm.ctx.types.tuple_type.to_owned(),);
    let class = vm
        .ctx
        .types
        .type_type
        .as_object()
        .call(("block", bases, attributes), vm)?;
    class.call(
        (vm.ctx
            .new_tuple(members.into_iter().map(|(_, value)| value).collect()),),
        vm,
    )
}

pub fn function<Kind>(
    name: &'static str,
    body: impl IntoPyNativeFn<Kind>,
    vm: &VirtualMachine,
) -> PyObjectRef {
    vm.new_function(name, body).into()
}

pub fn utf8<'a>(text: &'a PyStrRef, vm: &VirtualMachine) -> PyResult<&'a str> {
    text.to_str()
        .ok_or_else(|| vm.new_value_error("text with a lone surrogate cannot be written"))
}

pub enum Unpacked {
    /// `None` if it is too large. A `bool` is 0 or 1.
    Int(Option<i128>),
    Float(f64),
    /// Of a list or a tuple.
    Items(Vec<PyObjectRef>),
    Other,
}

pub fn unpack(object: &PyObjectRef) -> Unpacked {
    if let Some(float) = object.downcast_ref::<PyFloat>() {
        Unpacked::Float(float.to_f64())
    } else if let Some(whole) = object.downcast_ref::<PyInt>() {
        Unpacked::Int(whole.as_bigint().try_into().ok())
    } else if let Some(list) = object.downcast_ref::<PyList>() {
        Unpacked::Items(list.borrow_vec().to_vec())
    } else if let Some(tuple) = object.downcast_ref::<PyTuple>() {
        Unpacked::Items(tuple.to_vec())
    } else {
        Unpacked::Other
    }
}
