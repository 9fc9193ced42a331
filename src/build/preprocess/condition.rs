//! Works out the expression of an `#if`, in 32 bits as glslang does.

use super::Unsure;

/// How deep brackets and signs may nest.
const DEPTH: usize = 100;

/// The operators, from the loosest to the tightest.
const LEVELS: [&[&str]; 10] = [
    &["||"],
    &["&&"],
    &["|"],
    &["^"],
    &["&"],
    &["==", "!="],
    &["<", ">", "<=", ">="],
    &["<<", ">>"],
    &["+", "-"],
    &["*", "/", "%"],
];

/// A part of an expression whose names have been replaced.
#[derive(Clone, Copy)]
pub enum Term<'a> {
    Value(i32),
    Sign(&'a str),
}

pub fn evaluate(mut terms: &[Term]) -> Result<i32, Unsure> {
    let value = binary(&mut terms, 0, 0)?;
    if terms.is_empty() {
        Ok(value)
    } else {
        Err(Unsure)
    }
}

fn binary(terms: &mut &[Term], loosest: usize, depth: usize) -> Result<i32, Unsure> {
    let mut left = unary(terms, depth)?;
    while let Some(&Term::Sign(sign)) = terms.first()
        && let Some(level) = LEVELS.iter().position(|signs| signs.contains(&sign))
        && level >= loosest
    {
        terms.split_off_first();
        let right = binary(terms, level + 1, depth + 1)?;
        left = apply(sign, left, right).ok_or(Unsure)?;
    }
    Ok(left)
}

fn unary(terms: &mut &[Term], depth: usize) -> Result<i32, Unsure> {
    match terms
        .split_off_first()
        .filter(|_| depth < DEPTH)
        .ok_or(Unsure)?
    {
        Term::Value(value) => Ok(*value),
        Term::Sign("+") => unary(terms, depth + 1),
        Term::Sign("-") => Ok(unary(terms, depth + 1)?.wrapping_neg()),
        Term::Sign("~") => Ok(!unary(terms, depth + 1)?),
        Term::Sign("!") => Ok((unary(terms, depth + 1)? == 0).into()),
        Term::Sign("(") => {
            let value = binary(terms, 0, depth + 1)?;
            match terms.split_off_first() {
                Some(Term::Sign(")")) => Ok(value),
                _ => Err(Unsure),
            }
        }
        Term::Sign(_) => Err(Unsure),
    }
}

fn apply(sign: &str, left: i32, right: i32) -> Option<i32> {
    Some(match sign {
        "||" => (left != 0 || right != 0).into(),
        "&&" => (left != 0 && right != 0).into(),
        "|" => left | right,
        "^" => left ^ right,
        "&" => left & right,
        "==" => (left == right).into(),
        "!=" => (left != right).into(),
        "<" => (left < right).into(),
        ">" => (left > right).into(),
        "<=" => (left <= right).into(),
        ">=" => (left >= right).into(),
        "<<" => left.checked_shl(right.try_into().ok()?)?,
        ">>" => left.checked_shr(right.try_into().ok()?)?,
        "+" => left.wrapping_add(right),
        "-" => left.wrapping_sub(right),
        "*" => left.wrapping_mul(right),
        "/" => left.checked_div(right)?,
        "%" => left.checked_rem(right)?,
        _ => return None,
    })
}
