//! Suspects the result of an operation outside its domain. Each maker's devices give another.

use super::fault::{Cause, Undefined};
use super::log::Log;
use crate::devices::simulator::machine::{At, Event, Mark};
use crate::devices::simulator::number::{FloatOp, IntegerOp, Operation, fits_integer, signed};

pub fn observe(log: &mut Log, at: At, event: &Event) -> Option<Mark> {
    let &Event::Unusual {
        operation,
        operands,
        is_inherited: false,
        ..
    } = event
    else {
        return None;
    };
    Some(log.suspect(Cause::UndefinedResult(undefined(operation, operands)?), at))
}

fn undefined(operation: Operation, operands: [u64; 3]) -> Option<Undefined> {
    let [a, b, _] = operands.map(f64::from_bits);
    match operation {
        Operation::Integer(IntegerOp::SRem | IntegerOp::SMod, bits) => {
            let [rem, modulo, unsigned] = [IntegerOp::SRem, IntegerOp::SMod, IntegerOp::UMod]
                .map(|op| Operation::Integer(op, bits).apply(operands).0);
            let differ = rem != modulo || rem != unsigned;
            differ.then(|| {
                Undefined::Remainder([signed(operands[0], bits), signed(operands[1], bits)])
            })
        }
        Operation::ToInteger {
            to: bits,
            is_signed,
        } => (!fits_integer(a, bits, is_signed)).then_some(Undefined::Conversion {
            value: a,
            bits,
            is_signed,
        }),
        Operation::Float(op, _) => {
            is_outside_domain(op, a, b).then_some(Undefined::Function(op, [a, b]))
        }
        Operation::Bounds(function) => Some(Undefined::Bounds(function)),
        _ => None,
    }
}

/// At a pole, such as that of `log` at zero, devices agree on an infinity.
fn is_outside_domain(op: FloatOp, a: f64, b: f64) -> bool {
    use FloatOp::*;
    match op {
        Sqrt | InverseSqrt | Log | Log2 => a < 0.0,
        Pow => a < 0.0 || (a == 0.0 && b <= 0.0),
        Asin | Acos | Atanh => a.abs() > 1.0,
        Acosh => a < 1.0,
        Atan2 => a == 0.0 && b == 0.0,
        _ => false,
    }
}
