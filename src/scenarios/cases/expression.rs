//! Evaluates a case's expressions in the Python sandbox, inside a worker.

use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::error::EvaluationError;
use crate::build::source::identifiers;
use crate::dispatch::data::Number;
use crate::dispatch::limits;
use crate::manifest::Variant;
use crate::support::python::{
    self, Limits, PyObjectRef, PyResult, Script, Unpacked, VirtualMachine,
};
use crate::support::yaml::Value;

/// The names of `math` that need no prefix.
const MATH: [&str; 24] = [
    "acos", "asin", "atan", "atan2", "ceil", "copysign", "cos", "cosh", "erf", "exp", "floor",
    "fmod", "inf", "isinf", "isnan", "log", "log2", "nan", "pi", "sin", "sinh", "sqrt", "tan",
    "tanh",
];

/// The built-ins that our own Python uses, under names that no resource can take from them.
const OUR_NAMES: [&str; 4] = ["isinstance", "list", "range", "tuple"];

#[derive(Serialize, Deserialize)]
pub struct Expression {
    code: String,
    variables: Vec<(String, Datum)>,
}

#[derive(Clone, Serialize, Deserialize)]
pub enum Datum {
    Parameter(Value),
    Number(Number),
    List(Vec<Number>),
    Record(Vec<(String, Datum)>),
    Items(Vec<Datum>),
}

/// Replaces each `${NAME}` with the text of the variant's parameter, which may itself be an expression.
pub fn substitute(code: &str, variant: &Variant) -> String {
    if !code.contains("${") {
        return code.to_owned();
    }
    let used = variant
        .parameters
        .iter()
        .map(|(name, value)| (format!("${{{name}}}"), value));
    used.filter(|(hole, _)| code.contains(hole))
        .fold(code.to_owned(), |code, (hole, value)| {
            code.replace(&hole, &Value::from_json(value).to_string())
        })
}

impl Expression {
    /// Runs `definitions` and then `body`, which ends in an expression. Each name in them is looked for
    /// with `find`, then among the variant's parameters, then in `math`.
    pub fn new(
        definitions: &str,
        body: &str,
        variant: &Variant,
        find: impl Fn(&str, &str) -> Option<Datum>,
    ) -> Self {
        let code = substitute(&format!("{definitions}\n{body}"), variant);
        let mut wanted: Vec<&str> = identifiers(&code).collect();
        wanted.sort_unstable();
        wanted.dedup();
        let variable = |name: &str| {
            let own_name = (name == "VARIANT_NAME").then(|| variant.name.as_str().into());
            let parameter = || {
                variant
                    .parameters
                    .get(name)
                    .map(Value::from_json)
                    .or(own_name)
                    .map(Datum::Parameter)
            };
            Some((name.to_owned(), find(name, &code).or_else(parameter)?))
        };
        Self {
            variables: wanted.into_iter().filter_map(variable).collect(),
            code,
        }
    }

    /// Whether the two differ at most in the values of their variables.
    pub fn is_like(&self, other: &Self) -> bool {
        self.code == other.code && self.names().eq(other.names())
    }

    fn names(&self) -> impl Iterator<Item = &str> {
        self.variables.iter().map(|(name, _)| name.as_str())
    }

    /// One that gives the results of all, in order. They must be alike, and have no definitions.
    pub fn joined(all: &[Self]) -> Self {
        let names = Vec::from_iter(all[0].names()).join(", ");
        let row = |one: &Self| {
            Datum::Items(
                one.variables
                    .iter()
                    .map(|(_, datum)| datum.clone())
                    .collect(),
            )
        };
        Self {
            code: format!(
                "_each = lambda {names}: ({})\n[_each(*_row) for _row in _rows]",
                all[0].code
            ),
            variables: vec![("_rows".into(), Datum::Items(all.iter().map(row).collect()))],
        }
    }
}

fn object(datum: Datum, vm: &VirtualMachine) -> PyResult {
    let of_number = |number| match number {
        Number::Int(whole) => vm.new_pyobj(whole),
        Number::Float(float) => vm.new_pyobj(float),
    };
    match datum {
        Datum::Parameter(value) => python::object(&value, vm),
        Datum::Number(number) => Ok(of_number(number)),
        Datum::List(numbers) => Ok(vm
            .ctx
            .new_list(numbers.into_iter().map(of_number).collect())
            .into()),
        Datum::Items(items) => {
            let items = items.into_iter().map(|item| object(item, vm));
            Ok(vm.ctx.new_list(items.collect::<PyResult<_>>()?).into())
        }
        Datum::Record(members) => {
            let members = members
                .into_iter()
                .map(|(name, datum)| Ok((name, object(datum, vm)?)));
            python::record(members.collect::<PyResult<_>>()?, vm)
        }
    }
}

/// The numbers that the code's last expression gives, with nested lists flattened.
pub fn run(expression: Expression, time: Duration) -> Result<Vec<Number>, EvaluationError> {
    let scripts = [Script::with_result(&expression.code, 0)
        .map_err(|failure| EvaluationError::Python(failure.cause))?];
    let limits = Limits {
        time,
        memory: limits::EXPRESSION_MEMORY,
    };
    let result = python::run(&scripts, None, limits, |run| {
        let (vm, math) = (run.vm, run.import("math")?);
        for name in MATH {
            run.provide(name, math.get_attr(name, vm)?)?;
        }
        run.provide("math", math)?;
        for name in OUR_NAMES {
            run.provide(&format!("_{name}"), vm.builtins.get_attr(name, vm)?)?;
        }
        for (name, datum) in expression.variables {
            run.set(&name, object(datum, vm)?)?;
        }
        flatten(run.execute(&scripts[0])?, vm)
    });
    result.map_err(|failure| EvaluationError::Python(failure.cause))?
}

fn flatten(
    result: PyObjectRef,
    vm: &VirtualMachine,
) -> PyResult<Result<Vec<Number>, EvaluationError>> {
    let (mut numbers, mut pending) = (Vec::new(), vec![result]);
    while let Some(object) = pending.pop() {
        match python::unpack(&object) {
            Unpacked::Items(items) => pending.extend(items.into_iter().rev()),
            Unpacked::Int(Some(whole)) => numbers.push(Number::Int(whole)),
            Unpacked::Int(None) => return Ok(Err(EvaluationError::HugeInteger)),
            Unpacked::Float(float) => numbers.push(Number::Float(float)),
            Unpacked::Other => {
                return Ok(Err(EvaluationError::NotANumber(
                    object.repr(vm)?.to_string(),
                )));
            }
        }
        if numbers.len() > limits::CASE_VALUES {
            return Ok(Err(EvaluationError::TooManyValues));
        }
    }
    Ok(if numbers.is_empty() {
        Err(EvaluationError::NoValues)
    } else {
        Ok(numbers)
    })
}
