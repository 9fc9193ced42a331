//! Converts between Python's objects and spvkiln's values.

use rustpython_vm::builtins::{PyDict, PyFloat, PyInt, PyList, PyStr, PyStrRef, PyTuple};
use rustpython_vm::function::IntoPyNativeFn;
use rustpython_vm::{AsObject, PyObjectRef, PyResult, VirtualMachine};

use crate::support::yaml::Value;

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

/// How many values one result may hold, and how deeply. A list can hold itself.
const MOST_VALUES: usize = 100_000;
const DEEPEST_VALUE: usize = 32;

/// The reverse of [`object`]. Raises an exception for what a variant file could not hold.
pub fn value(object: &PyObjectRef, vm: &VirtualMachine) -> PyResult<Value> {
    nested_value(object, 0, &mut 0, vm)
}

fn nested_value(
    object: &PyObjectRef,
    depth: usize,
    count: &mut usize,
    vm: &VirtualMachine,
) -> PyResult<Value> {
    *count += 1;
    if depth > DEEPEST_VALUE || *count > MOST_VALUES {
        return Err(vm.new_value_error("the value is too large for a parameter"));
    }
    let mut inner = |item: &PyObjectRef| nested_value(item, depth + 1, count, vm);
    Ok(match unpack(object) {
        Unpacked::Int(Some(whole)) if object.class().is(vm.ctx.types.bool_type) => {
            Value::Bool(whole != 0)
        }
        Unpacked::Int(Some(whole)) if (i128::from(i64::MIN)..=u64::MAX.into()).contains(&whole) => {
            Value::Int(whole)
        }
        Unpacked::Int(_) => {
            return Err(vm.new_overflow_error("a parameter's integer must fit in 64 bits"));
        }
        Unpacked::Float(float) => Value::Float(float),
        Unpacked::Items(items) => {
            let items = items.iter().map(inner).collect::<PyResult<_>>()?;
            if object.downcast_ref::<PyTuple>().is_some() {
                Value::Tuple(items)
            } else {
                Value::List(items)
            }
        }
        Unpacked::Other if vm.is_none(object) => Value::None,
        Unpacked::Other => match (
            object.downcast_ref::<PyStr>(),
            object.downcast_ref::<PyDict>(),
        ) {
            (Some(text), _) => utf8(&text.to_owned(), vm)?.into(),
            (_, Some(dict)) => {
                let pairs = dict
                    .into_iter()
                    .map(|(key, value)| Ok((inner(&key)?, inner(&value)?)));
                Value::Dict(pairs.collect::<PyResult<_>>()?)
            }
            _ => {
                return Err(vm.new_type_error(format!(
                    "a parameter cannot hold a {}",
                    object.class().name()
                )));
            }
        },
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
