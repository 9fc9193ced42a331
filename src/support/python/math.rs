//! The functions of `math` that work on floats. `modules/math.py` has the rest.

use pymath::math;
use rustpython_vm::builtins::PyDictRef;
use rustpython_vm::function::{ArgIntoFloat, PosArgs};
use rustpython_vm::{PyResult, VirtualMachine};

type Unary = fn(f64) -> pymath::Result<f64>;
type Test = fn(f64) -> bool;
type Binary = fn(f64, f64) -> pymath::Result<f64>;

const UNARY: [(&str, Unary); 29] = [
    ("acos", math::acos),
    ("acosh", math::acosh),
    ("asin", math::asin),
    ("asinh", math::asinh),
    ("atan", math::atan),
    ("atanh", math::atanh),
    ("cbrt", math::cbrt),
    ("cos", math::cos),
    ("cosh", math::cosh),
    ("degrees", |x| Ok(math::degrees(x))),
    ("erf", math::erf),
    ("erfc", math::erfc),
    ("exp", math::exp),
    ("exp2", math::exp2),
    ("expm1", math::expm1),
    ("fabs", math::fabs),
    ("gamma", math::gamma),
    ("lgamma", math::lgamma),
    ("log1p", math::log1p),
    ("_log", |x| math::log(x, None)),
    ("_log10", math::log10),
    ("_log2", math::log2),
    ("radians", |x| Ok(math::radians(x))),
    ("sin", math::sin),
    ("sinh", math::sinh),
    ("sqrt", math::sqrt),
    ("tan", math::tan),
    ("tanh", math::tanh),
    ("ulp", |x| Ok(math::ulp(x))),
];

const BINARY: [(&str, Binary); 5] = [
    ("atan2", math::atan2),
    ("copysign", math::copysign),
    ("fmod", math::fmod),
    ("pow", math::pow),
    ("remainder", math::remainder),
];

const TESTS: [(&str, Test); 3] = [
    ("isfinite", f64::is_finite),
    ("isinf", f64::is_infinite),
    ("isnan", f64::is_nan),
];

fn checked(result: pymath::Result<f64>, vm: &VirtualMachine) -> PyResult<f64> {
    result.map_err(|error| match error {
        pymath::Error::EDOM => vm.new_value_error("math domain error"),
        pymath::Error::ERANGE => vm.new_overflow_error("math range error"),
    })
}

fn floats(values: PosArgs<ArgIntoFloat>) -> Vec<f64> {
    values.into_iter().map(f64::from).collect()
}

pub(super) fn define(globals: &PyDictRef, vm: &VirtualMachine) -> PyResult<()> {
    macro_rules! define {
        ($name:expr, $function:expr) => {
            globals.set_item($name, vm.new_function($name, $function).into(), vm)?
        };
    }
    for (name, function) in UNARY {
        define!(name, move |x: ArgIntoFloat, vm: &VirtualMachine| checked(
            function(x.into()),
            vm
        ));
    }
    for (name, function) in BINARY {
        define!(name, move |x: ArgIntoFloat,
                            y: ArgIntoFloat,
                            vm: &VirtualMachine| {
            checked(function(x.into(), y.into()), vm)
        });
    }
    for (name, test) in TESTS {
        define!(name, move |x: ArgIntoFloat| test(x.into()));
    }
    define!("fma", |x: ArgIntoFloat,
                    y: ArgIntoFloat,
                    z: ArgIntoFloat,
                    vm: &VirtualMachine| {
        checked(math::fma(x.into(), y.into(), z.into()), vm)
    });
    define!("frexp", |x: ArgIntoFloat| math::frexp(x.into()));
    define!("hypot", |values: PosArgs<ArgIntoFloat>| math::hypot(
        &floats(values)
    ));
    define!("_ldexp", |x: ArgIntoFloat,
                       exponent: i32,
                       vm: &VirtualMachine| {
        checked(math::ldexp(x.into(), exponent), vm)
    });
    define!("modf", |x: ArgIntoFloat| math::modf(x.into()));
    define!("_float", |x: ArgIntoFloat| f64::from(x));
    define!("_fsum", |values: PosArgs<ArgIntoFloat>,
                      vm: &VirtualMachine| checked(
        math::fsum(floats(values)),
        vm
    ));
    define!(
        "_nextafter",
        |x: ArgIntoFloat, y: ArgIntoFloat, steps: Option<u64>| {
            math::nextafter(x.into(), y.into(), steps)
        }
    );
    define!("_sumprod", |p: Vec<f64>,
                         q: Vec<f64>,
                         vm: &VirtualMachine| {
        checked(math::sumprod(&p, &q), vm)
    });
    Ok(())
}
