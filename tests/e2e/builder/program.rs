//! Random typed programs. Each step is made as a pair: its calls to the builder, and its meaning in plain Rust.
//!
//! Floats are kept to multiples of 1/4 from -8 to 8. There every operation is exact, even in 16 bits, so
//! results are equal on any device, whatever it fuses or however it rounds.

use fastrand::Rng;
use spvkiln::builder::{Builder, Math, Result, Type, Value};

pub const NUMBERS: [Type; 11] = [
    Type::I8,
    Type::I16,
    Type::I32,
    Type::I64,
    Type::U8,
    Type::U16,
    Type::U32,
    Type::U64,
    Type::F16,
    Type::F32,
    Type::F64,
];

/// A value's components: an integer as it is, a boolean as 0 or 1, and a float in quarters.
pub type Lanes = Vec<i128>;

type Build = Box<dyn Fn(&Builder, &[Value]) -> Result<Vec<Value>>>;
type Evaluate = Box<dyn Fn(&[Lanes]) -> Vec<Lanes>>;

/// Takes all the values in reach, and gives new ones of `types`.
pub struct Step {
    pub types: Vec<Type>,
    pub build: Build,
    pub evaluate: Evaluate,
}

fn lanes(ty: Type) -> usize {
    ty.lanes().unwrap() as usize
}

fn range(ty: Type) -> (i128, i128) {
    match (ty.is_float(), ty.is_signed_integer()) {
        (true, _) => (-32, 32),
        (_, true) => (-1 << (ty.bits() - 1), (1 << (ty.bits() - 1)) - 1),
        _ => (0, (1 << ty.bits()) - 1),
    }
}

/// An integer wraps, and a float is clamped.
pub fn fitted(number: i128, ty: Type) -> i128 {
    let (least, most) = range(ty);
    if ty.is_float() {
        number.clamp(least, most)
    } else {
        number.wrapping_sub(least).rem_euclid(most - least + 1) + least
    }
}

/// What `fitted` does to a float, after cutting it to quarters.
fn tamed(b: &Builder, value: Value) -> Result<Value> {
    let ty = value.ty();
    if !ty.is_float() {
        return Ok(value);
    }
    let cut = b.div(b.math(Math::Trunc, &[b.mul(value, 4)?])?, 4)?;
    b.math(Math::Clamp, &[cut, b.constant(ty, -8)?, b.constant(ty, 8)?])
}

pub fn random_type(rng: &mut Rng) -> Type {
    rng.choice(NUMBERS).unwrap().vector(rng.u32(1..=4))
}

pub fn random_lanes(rng: &mut Rng, ty: Type) -> Lanes {
    let (least, most) = range(ty);
    let mut one = || match rng.u8(..6) {
        0 => rng.choice([least, most, 0]).unwrap(),
        1 => fitted(rng.i128(-4..5), ty),
        _ => rng.i128(least..=most),
    };
    (0..lanes(ty)).map(|_| one()).collect()
}

pub fn constant(b: &Builder, ty: Type, lanes: &[i128]) -> Result<Value> {
    let scalar = |&lane: &i128| match ty.scalar() {
        Type::BOOL => b.constant(Type::BOOL, lane == 1),
        scalar if ty.is_float() => b.constant(scalar, lane as f64 / 4.0),
        scalar if ty.is_signed_integer() => b.constant(scalar, lane as i64),
        scalar => b.constant(scalar, lane as u64),
    };
    let parts = lanes.iter().map(scalar).collect::<Result<Vec<_>>>()?;
    if let [only] = parts[..] {
        Ok(only)
    } else {
        b.vector(&parts)
    }
}

/// A step with one result, from the operands at `places`.
fn step<const N: usize>(
    ty: Type,
    places: [usize; N],
    build: impl Fn(&Builder, [Value; N]) -> Result<Value> + 'static,
    evaluate: impl Fn([&Lanes; N]) -> Lanes + 'static,
) -> Step {
    Step {
        types: vec![ty],
        build: Box::new(move |b, values| {
            Ok(vec![tamed(b, build(b, places.map(|at| values[at]))?)?])
        }),
        evaluate: Box::new(move |values| {
            vec![
                evaluate(places.map(|at| &values[at]))
                    .into_iter()
                    .map(|lane| fitted(lane, ty))
                    .collect(),
            ]
        }),
    }
}

/// A step that works on each component by itself; a scalar operand serves them all.
fn each<const N: usize>(
    ty: Type,
    places: [usize; N],
    build: impl Fn(&Builder, [Value; N]) -> Result<Value> + 'static,
    evaluate: impl Fn([i128; N]) -> i128 + 'static,
) -> Option<Step> {
    let lane = move |operands: [&Lanes; N], n: usize| {
        evaluate(operands.map(|lanes| lanes[n % lanes.len()]))
    };
    Some(step(ty, places, build, move |operands| {
        (0..lanes(ty)).map(|n| lane(operands, n)).collect()
    }))
}

/// The place of a value whose type passes `test`.
fn find(rng: &mut Rng, types: &[Type], test: impl Fn(Type) -> bool) -> Option<usize> {
    rng.choice(
        (0..types.len())
            .filter(|&at| test(types[at]))
            .collect::<Vec<_>>(),
    )
}

pub fn random_step(rng: &mut Rng, types: &[Type], depth: u32) -> Step {
    loop {
        let step = match rng.u8(..20) {
            0 if depth > 0 => branch(rng, types, depth),
            1 if depth > 0 => repeat(rng, types, depth),
            2..7 => reshape(rng, types),
            _ => arithmetic(rng, types),
        };
        if let Some(step) = step {
            return step;
        }
    }
}

fn arithmetic(rng: &mut Rng, types: &[Type]) -> Option<Step> {
    let x = rng.usize(..types.len());
    let ty = types[x];
    let xy = [x, find(rng, types, |other| other == ty)?];
    let (float, integer, signed) = (ty.is_float(), ty.is_integer(), ty.is_signed_integer());
    let (number, truth, bits) = (float || integer, Type::BOOL.vector(ty.lanes()?), ty.bits());
    // Neither 0 nor -1, by which the least integer cannot be divided.
    let divisor =
        move |b: &Builder, y: Value| b.select(b.lt(b.cast(b.add(y, 1)?, unsigned(ty))?, 2)?, 3, y);
    let safe = move |y: i128| if y == 0 || y == fitted(-1, ty) { 3 } else { y };
    let one = if float { 4 } else { 1 };
    match rng.u8(..29) {
        0 | 1 if number => each(ty, xy, |b, [x, y]| b.add(x, y), |[x, y]| x + y),
        2 if number => each(ty, xy, |b, [x, y]| b.sub(x, y), |[x, y]| x - y),
        3 if number => each(
            ty,
            xy,
            |b, [x, y]| b.mul(x, y),
            move |[x, y]| x.wrapping_mul(y) / one,
        ),
        4 if integer => each(
            ty,
            xy,
            move |b, [x, y]| b.div(x, divisor(b, y)?),
            move |[x, y]| x / safe(y),
        ),
        5 if integer => each(
            ty,
            xy,
            move |b, [x, y]| b.rem(x, divisor(b, y)?),
            move |[x, y]| x % safe(y),
        ),
        5 if float => each(ty, [x], |b, [x]| b.rem(x, 2.0), |[x]| x % 8),
        6 if !float => each(ty, xy, |b, [x, y]| b.and(x, y), |[x, y]| x & y),
        7 if !float => each(ty, xy, |b, [x, y]| b.or(x, y), |[x, y]| x | y),
        8 if !float => each(ty, xy, |b, [x, y]| b.xor(x, y), |[x, y]| x ^ y),
        9 if !float => each(ty, [x], |b, [x]| b.not(x), |[x]| !x),
        10 if float || signed => each(ty, [x], |b, [x]| b.neg(x), |[x]| -x),
        11 | 12 if integer => {
            let places = [
                x,
                find(rng, types, |other| {
                    other.is_integer() && other.lanes() == ty.lanes()
                })?,
            ];
            let count = move |n: i128| n & i128::from(bits - 1);
            match rng.bool() {
                true => each(
                    ty,
                    places,
                    move |b, [x, n]| b.shl(x, b.and(n, bits - 1)?),
                    move |[x, n]| x << count(n),
                ),
                false => each(
                    ty,
                    places,
                    move |b, [x, n]| b.shr(x, b.and(n, bits - 1)?),
                    move |[x, n]| x >> count(n),
                ),
            }
        }
        13 => each(truth, xy, |b, [x, y]| b.eq(x, y), |[x, y]| (x == y).into()),
        14 => each(truth, xy, |b, [x, y]| b.ne(x, y), |[x, y]| (x != y).into()),
        15 if number => each(truth, xy, |b, [x, y]| b.lt(x, y), |[x, y]| (x < y).into()),
        16 if number => each(truth, xy, |b, [x, y]| b.le(x, y), |[x, y]| (x <= y).into()),
        17 if number => each(truth, xy, |b, [x, y]| b.gt(x, y), |[x, y]| (x > y).into()),
        18 if number => each(truth, xy, |b, [x, y]| b.ge(x, y), |[x, y]| (x >= y).into()),
        19 | 20 => {
            let places = [
                find(rng, types, |other| other == truth || other == Type::BOOL)?,
                x,
                xy[1],
            ];
            each(
                ty,
                places,
                |b, [c, x, y]| b.select(c, x, y),
                |[c, x, y]| if c == 1 { x } else { y },
            )
        }
        21 if number => each(ty, xy, |b, xy| b.math(Math::Min, &xy), |[x, y]| x.min(y)),
        22 if number => each(ty, xy, |b, xy| b.math(Math::Max, &xy), |[x, y]| x.max(y)),
        23 if float || signed => each(ty, [x], |b, x| b.math(Math::Abs, &x), |[x]| x.abs()),
        24 if float || signed => each(
            ty,
            [x],
            |b, x| b.math(Math::Sign, &x),
            move |[x]| x.signum() * one,
        ),
        25 if float => each(ty, [x], |b, x| b.math(Math::Floor, &x), |[x]| x & !3),
        26 if float => each(
            ty,
            [x, xy[1], x],
            |b, xyx| b.math(Math::Fma, &xyx),
            |[x, y, z]| (x * y + z * 4) / 4,
        ),
        27 if float && bits > 16 && lanes(ty) > 1 => Some(step(
            ty.scalar(),
            xy,
            |b, [x, y]| b.dot(x, y),
            |[x, y]| vec![dot(x, y) / 4],
        )),
        27 | 28 if integer && bits <= 16 && lanes(ty) > 1 => {
            let y = find(rng, types, |other| {
                other.is_integer() && unsigned(other) == unsigned(ty)
            })?;
            let sum = if signed || types[y].is_signed_integer() {
                Type::I32
            } else {
                Type::U32
            };
            Some(step(
                sum,
                [x, y],
                move |b, [x, y]| b.integer_dot(sum, x, y),
                |[x, y]| vec![dot(x, y)],
            ))
        }
        27 | 28 if ty == Type::I32 || ty == Type::U32 => {
            let byte = if signed { Type::I8 } else { Type::U8 };
            let bytes = move |word: i128| [0, 8, 16, 24].map(|shift| fitted(word >> shift, byte));
            let saturated = move |[x, y, sum]: [i128; 3]| {
                (dot(&bytes(x), &bytes(y)) + sum).clamp(range(ty).0, range(ty).1)
            };
            each(
                ty,
                [x, xy[1], x],
                |b, [x, y, sum]| b.integer_dot_add(x, y, sum),
                saturated,
            )
        }
        _ => None,
    }
}

fn dot(x: &[i128], y: &[i128]) -> i128 {
    x.iter().zip(y).map(|(x, y)| x * y).sum()
}

fn unsigned(ty: Type) -> Type {
    NUMBERS[4 + ty.bits().ilog2() as usize - 3].vector(ty.lanes().unwrap())
}

/// Constants, casts, vectors and arrays.
fn reshape(rng: &mut Rng, types: &[Type]) -> Option<Step> {
    let x = rng.usize(..types.len());
    let (ty, other) = (types[x], random_type(rng));
    let (to, lane) = (other.vector(ty.lanes()?), rng.usize(..lanes(ty)));
    let (from_one, to_one) = ([ty, to].map(|ty| if ty.is_float() { 4 } else { 1 })).into();
    match rng.u8(..12) {
        0 => {
            let lanes = random_lanes(rng, ty);
            let copy = lanes.clone();
            Some(step(
                ty,
                [],
                move |b, []| constant(b, ty, &lanes),
                move |[]| copy.clone(),
            ))
        }
        // Only what the other type can hold passes between integers and floats.
        1..4 if ty.is_integer() && to.is_float() => each(
            to,
            [x],
            move |b, [x]| b.cast(b.rem(x, 9)?, to),
            |[x]| x % 9 * 4,
        ),
        1..4 if ty.is_float() && to.is_integer() && !to.is_signed_integer() => each(
            to,
            [x],
            move |b, x| b.cast(b.math(Math::Abs, &x)?, to),
            |[x]| x.abs() / 4,
        ),
        1..4 => each(
            to,
            [x],
            move |b, [x]| b.cast(x, to),
            move |[x]| x * to_one / from_one,
        ),
        4 => each(
            Type::BOOL.vector(ty.lanes()?),
            [x],
            |b, [x]| b.cast(x, Type::BOOL),
            |[x]| (x != 0).into(),
        ),
        5 if ty.is_integer() && other.is_integer() => {
            let count = ty.bits() * ty.lanes()? / other.bits();
            let to = other.vector(count);
            let bit = move |x: &Lanes, n: u32| x[(n / ty.bits()) as usize] >> (n % ty.bits()) & 1;
            let regrouped = move |[x]: [&Lanes; 1]| {
                (0..count)
                    .map(|lane| {
                        (0..to.bits())
                            .map(|n| bit(x, lane * to.bits() + n) << n)
                            .sum()
                    })
                    .collect()
            };
            (count <= 4 && count * to.bits() == ty.bits() * ty.lanes()?)
                .then(|| step(to, [x], move |b, [x]| b.bitcast(x, to), regrouped))
        }
        6 if lanes(ty) > 1 => Some(step(
            ty.scalar(),
            [x],
            move |b, [x]| b.extract(x, lane as u32),
            move |[x]| vec![x[lane]],
        )),
        7 if lanes(ty) > 1 => {
            let replaced = move |[x, y]: [&Lanes; 2]| [&x[..lane], y, &x[lane + 1..]].concat();
            let y = find(rng, types, |other| other == ty.scalar())?;
            Some(step(
                ty,
                [x, y],
                move |b, [x, y]| b.insert(x, lane as u32, y),
                replaced,
            ))
        }
        8 => {
            let y = find(rng, types, |other| {
                other.scalar() == ty.scalar() && lanes(other) + lanes(ty) <= 4
            })?;
            let joined = ty.vector(ty.lanes()? + types[y].lanes()?);
            Some(step(
                joined,
                [x, y],
                |b, xy| b.vector(&xy),
                |[x, y]| [&x[..], y].concat(),
            ))
        }
        9 if lanes(ty) == 1 => each(
            ty.vector(3),
            [x],
            move |b, [x]| b.splat(ty.vector(3), x),
            |[x]| x,
        ),
        10 if ty.scalar() == Type::BOOL => Some(match rng.bool() {
            true => step(
                Type::BOOL,
                [x],
                |b, [x]| b.any(x),
                |[x]| vec![x.contains(&1).into()],
            ),
            false => step(
                Type::BOOL,
                [x],
                |b, [x]| b.all(x),
                |[x]| vec![(!x.contains(&0)).into()],
            ),
        }),
        11 => {
            let [i, j] =
                [(); 2].map(|()| find(rng, types, |other| other.is_integer() && lanes(other) == 1));
            // Both elements are written, so the array's state does not outlast the step.
            let through_array = move |b: &Builder, [x, y, i, j]: [Value; 4]| {
                let (array, i) = (b.private_array(ty, 2)?, b.and(i, 1)?);
                b.store(array, i, x)?;
                b.store(array, b.xor(i, 1)?, y)?;
                b.load(array, b.and(j, 1)?)
            };
            let places = [x, find(rng, types, |other| other == ty)?, i?, j?];
            each(ty, places, through_array, |[x, y, i, j]| {
                if (i ^ j) & 1 == 0 { x } else { y }
            })
        }
        _ => None,
    }
}

/// A few steps, of whose values the newest of each of `results` are given back.
fn block(rng: &mut Rng, types: &[Type], results: &[Type], depth: u32) -> Step {
    let mut types = types.to_vec();
    let mut next = || {
        let step = random_step(rng, &types, depth - 1);
        types.extend(&step.types);
        step
    };
    let (builds, evaluations): (Vec<Build>, Vec<Evaluate>) = (0..6)
        .map(|_| next())
        .map(|step| (step.build, step.evaluate))
        .unzip();
    let places: Vec<usize> = results
        .iter()
        .map(|ty| types.iter().rposition(|other| other == ty).unwrap())
        .collect();
    let same_places = places.clone();
    Step {
        types: results.to_vec(),
        build: Box::new(move |b, values| {
            let mut values = values.to_vec();
            for build in &builds {
                values.extend(build(b, &values)?);
            }
            Ok(places.iter().map(|&at| values[at]).collect())
        }),
        evaluate: Box::new(move |values| {
            let mut values = values.to_vec();
            evaluations
                .iter()
                .for_each(|evaluate| values.extend(evaluate(&values)));
            same_places.iter().map(|&at| values[at].clone()).collect()
        }),
    }
}

fn branch(rng: &mut Rng, types: &[Type], depth: u32) -> Option<Step> {
    let condition = find(rng, types, |ty| ty.scalar() == Type::BOOL)?;
    let results = [(); 3].map(|()| types[rng.usize(..types.len())]);
    let [then, otherwise] = [(); 2].map(|()| block(rng, types, &results, depth));
    Some(Step {
        types: results.to_vec(),
        build: Box::new(move |b, values| {
            b.if_else(
                b.all(values[condition])?,
                || (then.build)(b, values),
                || (otherwise.build)(b, values),
            )
        }),
        evaluate: Box::new(move |values| {
            if values[condition].contains(&0) {
                (otherwise.evaluate)(values)
            } else {
                (then.evaluate)(values)
            }
        }),
    })
}

/// A loop of 0 to 3 turns, counted up by `for_range` or down by `while_loop`. The body sees the counter.
fn repeat(rng: &mut Rng, types: &[Type], depth: u32) -> Option<Step> {
    let (count, up) = (
        find(rng, types, |ty| ty.is_integer() && lanes(ty) == 1)?,
        rng.bool(),
    );
    let initial = [(); 3].map(|()| rng.usize(..types.len()));
    let results = initial.map(|at| types[at]);
    let body = block(
        rng,
        &[types, &[types[count]], &results].concat(),
        &results,
        depth,
    );
    Some(Step {
        types: results.to_vec(),
        build: Box::new(move |b, values| {
            let (turns, initial) = (b.and(values[count], 3)?, initial.map(|at| values[at]));
            let turn = |counter, carried: &[Value]| {
                (body.build)(b, &[values, &[counter], carried].concat())
            };
            if up {
                return b.for_range(0, turns, 1, &initial, turn);
            }
            let down = |state: &[Value]| {
                Ok([vec![b.sub(state[0], 1)?], turn(state[0], &state[1..])?].concat())
            };
            Ok(b.while_loop(
                &[&[turns], &initial[..]].concat(),
                |state| b.ne(state[0], 0),
                down,
            )?
            .split_off(1))
        }),
        evaluate: Box::new(move |values| {
            let turns = values[count][0] & 3;
            (0..turns).fold(
                initial.map(|at| values[at].clone()).to_vec(),
                |carried, turn| {
                    (body.evaluate)(
                        &[
                            values,
                            &[vec![if up { turn } else { turns - turn }]],
                            &carried,
                        ]
                        .concat(),
                    )
                },
            )
        }),
    })
}
