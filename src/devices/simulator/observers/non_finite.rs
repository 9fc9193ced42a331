//! Follows an infinity or a NaN that is made from finite values, and reports it if it reaches an output. So it does
//! with a value that is finite here, but passes through an infinity on some devices.

use super::fault::Cause;
use super::log::Log;
use crate::devices::simulator::machine::{At, Event, Mark, Use};
use crate::devices::simulator::number::{FloatOp, Operation};

pub fn observe(log: &mut Log, at: At, event: &Event) -> Option<Mark> {
    match *event {
        Event::Unusual {
            operation,
            operands,
            result,
            is_inherited: false,
        } => {
            let cause = cause(
                operation,
                operands.map(f64::from_bits),
                f64::from_bits(result),
            )?;
            return Some(log.suspect(cause, at));
        }
        Event::Absorbed(mark) => {
            if let (Cause::Overflow(format), origin) = log.behind(mark) {
                return Some(log.suspect(Cause::HiddenOverflow(format), origin));
            }
        }
        Event::NonFiniteOutput { mark, is_nan } => {
            log.has_non_finite_output = true;
            if mark != Mark::NONE && !mark.lasts() {
                let (mut cause, origin) = log.behind(mark);
                if let Cause::Pole { led_to_nan, .. } = &mut cause {
                    *led_to_nan = is_nan;
                }
                log.report(cause, origin, Some((Use::Output, at.site)));
            }
        }
        _ => {}
    }
    None
}

fn cause(operation: Operation, [a, b, c]: [f64; 3], result: f64) -> Option<Cause> {
    use FloatOp::*;
    let (op, format) = match operation {
        Operation::ToFloat { to, .. } => return Some(Cause::Overflow(to)),
        Operation::Float(op, format) if [a, b, c].iter().all(|operand| operand.is_finite()) => {
            (op, format)
        }
        _ => return None,
    };
    let pole = Cause::Pole {
        op,
        led_to_nan: false,
    };
    Some(match op {
        Div if result.is_finite() => Cause::TinyDivisor(format),
        Tanh => Cause::LargeTanh(a),
        _ if result.is_finite() => return None,
        Div if a == 0.0 && b == 0.0 => Cause::ZeroByZero,
        Div if b == 0.0 => pole,
        Convert | ConvertDirected(_) | Add | Sub | Mul | Div | Fma => Cause::Overflow(format),
        _ if result.is_nan() => Cause::ZeroByZero,
        Log | Log2 | InverseSqrt | Atanh => pole,
        Pow if a == 0.0 => pole,
        _ => Cause::Overflow(format),
    })
}
