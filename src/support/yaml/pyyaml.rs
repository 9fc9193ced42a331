//! Types a plain YAML scalar as PyYAML does, which is YAML 1.1: `no` is false, `010` is 8, and `1e3` is text.

use super::{Fault, Value};

/// Fails on an integer that no shader could hold.
pub fn resolve(text: &str) -> Result<Value, Fault> {
    Ok(match text {
        "" | "~" | "null" | "Null" | "NULL" => Value::None,
        "yes" | "Yes" | "YES" | "true" | "True" | "TRUE" | "on" | "On" | "ON" => Value::Bool(true),
        "no" | "No" | "NO" | "false" | "False" | "FALSE" | "off" | "Off" | "OFF" => {
            Value::Bool(false)
        }
        ".nan" | ".NaN" | ".NAN" => Value::Float(f64::NAN),
        _ => {
            let unsigned = text.strip_prefix(['-', '+']).unwrap_or(text);
            let sign = if text.starts_with('-') { -1 } else { 1 };
            if let Some(size) = integer(unsigned) {
                let value = size.saturating_mul(sign);
                if value < i128::from(i64::MIN) || value > i128::from(u64::MAX) {
                    return Err(Fault::HugeInteger(text.to_owned()));
                }
                Value::Int(value)
            } else if let Some(size) = float(unsigned, unsigned.len() < text.len()) {
                Value::Float(size * sign as f64)
            } else {
                text.into()
            }
        }
    })
}

/// Digits and underscores, with at least one digit.
fn digits(text: &str, radix: u32) -> Option<i128> {
    let mut digits = text
        .chars()
        .filter(|&c| c != '_')
        .map(|c| c.to_digit(radix))
        .peekable();
    digits.peek()?;
    digits.try_fold(0i128, |sum, digit| {
        Some(
            sum.saturating_mul(radix.into())
                .saturating_add(digit?.into()),
        )
    })
}

/// A decimal number, or `1:30` in base sixty.
fn sexagesimal(text: &str) -> Option<i128> {
    let mut parts = text.split(':');
    let first = parts
        .next()
        .filter(|first| first.starts_with(|c: char| c.is_ascii_digit()))?;
    parts.try_fold(digits(first, 10)?, |sum, part| {
        let part = digits(part, 10)
            .filter(|&value| value < 60 && part.len() <= 2 && !part.contains('_'))?;
        Some(sum.saturating_mul(60).saturating_add(part))
    })
}

fn integer(text: &str) -> Option<i128> {
    match text.as_bytes() {
        [b'0', b'b', ..] => digits(&text[2..], 2),
        [b'0', b'x', ..] => digits(&text[2..], 16),
        [b'0', ..] => digits(text, 8),
        _ => sexagesimal(text),
    }
}

fn float(text: &str, signed: bool) -> Option<f64> {
    if matches!(text, ".inf" | ".Inf" | ".INF") {
        return Some(f64::INFINITY);
    }
    let (whole, rest) = text.split_once('.')?;
    let (fraction, exponent) = rest
        .split_once(['e', 'E'])
        .map_or((rest, None), |(a, b)| (a, Some(b)));
    let whole = match whole {
        "" if !signed && fraction.starts_with(|c: char| c.is_ascii_digit()) => "0".to_owned(),
        _ if whole.contains(':') => sexagesimal(whole)
            .filter(|_| exponent.is_none())?
            .to_string(),
        _ => sexagesimal(whole).map(|_| whole.replace('_', ""))?,
    };
    let well_formed = fraction.chars().all(|c| c.is_ascii_digit() || c == '_')
        && exponent.is_none_or(|exponent| exponent.starts_with(['-', '+']));
    format!(
        "{whole}.{}e{}",
        fraction.replace('_', ""),
        exponent.unwrap_or("0")
    )
    .parse()
    .ok()
    .filter(|_| well_formed)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn scalars_have_the_type_and_the_text_that_python_gives_them() {
        let cases = [
            ("no", "False"),
            ("On", "True"),
            ("y", "'y'"),
            ("~", "None"),
            ("010", "8"),
            ("09", "'09'"),
            ("0", "0"),
            ("0x1F", "31"),
            ("-0b11", "-3"),
            ("1_000", "1000"),
            ("1:30", "90"),
            ("1:70", "'1:70'"),
            ("1.", "1.0"),
            ("1.10", "1.1"),
            (".5", "0.5"),
            ("-.5", "'-.5'"),
            ("1e3", "'1e3'"),
            ("1.0e3", "'1.0e3'"),
            ("1.0e-5", "1e-05"),
            ("1.0e+16", "1e+16"),
            ("-.inf", "-inf"),
            ("1.0f", "'1.0f'"),
            ("1.2.3", "'1.2.3'"),
            ("0xFFFFFFFFFFFFFFFF", "18446744073709551615"),
            ("_1", "'_1'"),
        ];
        for (text, python) in cases {
            assert_eq!(resolve(text).unwrap().repr(), python, "{text}");
        }
        assert!(resolve("0x10000000000000000").is_err());
    }
}
