//! Evaluates a case's expressions in the Python sandbox, inside a worker.

use monty::MontyRun;
use monty_types::{CompileOptions, MontyObject, PrintWriter, ResourceTracker};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::manifest::Variant;
use crate::runner::data::Number;
use crate::runner::limits;
use crate::source::identifiers;

/// The names of `math` that need no prefix.
const MATH: [&str; 24] = [
    "acos", "asin", "atan", "atan2", "ceil", "copysign", "cos", "cosh", "erf", "exp", "floor", "fmod", "inf",
    "isinf", "isnan", "log", "log2", "nan", "pi", "sin", "sinh", "sqrt", "tan", "tanh",
];

/// The built-ins that our own Python uses, under names that no resource can take from them.
const OUR_NAMES: &str = "_range = range\n_isinstance = isinstance\n_list = list\n_tuple = tuple\n";

#[derive(Serialize, Deserialize)]
pub struct Program {
    code: String,
    variables: Vec<(String, Datum)>,
}

#[derive(Serialize, Deserialize)]
pub enum Datum {
    Parameter(Value),
    Number(Number),
    List(Vec<Number>),
    Record(Vec<(String, Datum)>),
}

/// Replaces each `${NAME}` with the text of the variant's parameter, which may itself be an expression.
pub fn substitute(code: &str, variant: &Variant) -> String {
    let text = |value: &Value| value.as_str().map_or_else(|| object_of(value).py_repr(), str::to_owned);
    let used = variant.parameters.iter().map(|(name, value)| (format!("${{{name}}}"), value));
    used.filter(|(hole, _)| code.contains(hole))
        .fold(code.to_owned(), |code, (hole, value)| code.replace(&hole, &text(value)))
}

impl Program {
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
        let mut head = format!("import math\n{OUR_NAMES}");
        let mut variables = Vec::new();
        for name in wanted {
            let own_name = (name == "VARIANT_NAME").then(|| variant.name.as_str().into());
            match find(name, &code)
                .or_else(|| variant.parameters.get(name).cloned().or(own_name).map(Datum::Parameter))
            {
                Some(datum) if OUR_NAMES.contains(&format!(" {name}\n")) => {
                    head += &format!("{name} = _given_{name}\n");
                    variables.push((format!("_given_{name}"), datum));
                }
                Some(datum) => variables.push((name.to_owned(), datum)),
                None if MATH.contains(&name) => head += &format!("from math import {name}\n"),
                None => {}
            }
        }
        Self { code: head + &code, variables }
    }
}

fn object_of(value: &Value) -> MontyObject {
    match value {
        Value::Null => MontyObject::None,
        Value::Bool(value) => MontyObject::Bool(*value),
        Value::Number(number) => number_object(
            number.as_i128().map_or(Number::Float(number.as_f64().unwrap_or(f64::NAN)), Number::Int),
        ),
        Value::String(text) => MontyObject::String(text.clone()),
        Value::Array(items) => MontyObject::List(items.iter().map(object_of).collect()),
        Value::Object(members) => {
            let pair = |(key, value): (&String, _)| (MontyObject::String(key.clone()), object_of(value));
            MontyObject::dict(members.iter().map(pair).collect::<Vec<_>>())
        }
    }
}

fn number_object(number: Number) -> MontyObject {
    match number {
        Number::Int(whole) => {
            i64::try_from(whole).map_or_else(|_| MontyObject::BigInt(whole.into()), MontyObject::Int)
        }
        Number::Float(float) => MontyObject::Float(float),
    }
}

fn datum_object(datum: Datum) -> MontyObject {
    match datum {
        Datum::Parameter(value) => object_of(&value),
        Datum::Number(number) => number_object(number),
        Datum::List(numbers) => MontyObject::List(numbers.into_iter().map(number_object).collect()),
        Datum::Record(members) => {
            let (field_names, values) =
                members.into_iter().map(|(name, datum)| (name, datum_object(datum))).unzip();
            MontyObject::NamedTuple { type_name: "block".into(), field_names, values }
        }
    }
}

/// The numbers that the program's last expression gives, with nested lists flattened.
pub fn run(program: Program) -> Result<Vec<Number>, String> {
    let (names, inputs) =
        program.variables.into_iter().map(|(name, datum)| (name, datum_object(datum))).unzip();
    let result = MontyRun::new(program.code, "case", names, CompileOptions::default())
        .and_then(|compiled| compiled.run(inputs, ResourceTracker::default(), PrintWriter::Disabled));
    let (mut numbers, mut pending) = (Vec::new(), vec![result.map_err(|error| error.summary())?]);
    while let Some(object) = pending.pop() {
        numbers.push(match object {
            MontyObject::List(items) | MontyObject::Tuple(items) => {
                pending.extend(items.into_iter().rev());
                continue;
            }
            MontyObject::Bool(value) => Number::Int(value.into()),
            MontyObject::Int(whole) => Number::Int(whole.into()),
            MontyObject::BigInt(whole) => {
                Number::Int(i128::try_from(&whole).map_err(|_| "an integer has over 127 bits")?)
            }
            MontyObject::Float(float) => Number::Float(float),
            other => return Err(format!("it gives {:.40}, which is not a number", other.py_repr())),
        });
    }
    match numbers.len() {
        0 => Err("it gives no values".into()),
        1..=limits::CASE_VALUES => Ok(numbers),
        _ => Err(format!("it gives more than the limit of {} values", limits::CASE_VALUES)),
    }
}
