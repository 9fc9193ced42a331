//! Generates the stage that a vertex or fragment variant needs beside it.

use super::obstacle::Obstacle;
use crate::dispatch::data::Scalar;
use crate::manifest::Lane;
use crate::spirv::binary::Module;
use crate::spirv::builder::{Builder, Target, Type};

fn type_of(lane: &Lane) -> Result<(Type, Type), Obstacle> {
    let scalar = Type::of_element(lane.element).ok_or(Obstacle::PartnerType(lane.element))?;
    Ok((
        scalar,
        if lane.components == 1 {
            scalar
        } else {
            scalar.vector(lane.components)
        },
    ))
}

/// One triangle over the whole target. With `u` and `v` going from 0 to 1 across it, each float input
/// is `(u, v, 0.5, 1)` and each integer input is 1.
pub fn vertex<'a>(inputs: impl Iterator<Item = &'a Lane>) -> Result<Module, Obstacle> {
    let b = Builder::vertex(&Target::default())?;
    let corner = |index: i32| b.mul(b.cast(b.eq(b.vertex_index()?, index)?, Type::F32)?, 2.0);
    let (u, v, one) = (corner(1)?, corner(2)?, b.constant(Type::F32, 1.0)?);
    let floats = [u, v, b.constant(Type::F32, 0.5)?, one];
    let clip = |at| b.sub(b.mul(at, 2.0)?, 1.0);
    b.set_position(b.vector(&[clip(u)?, clip(v)?, floats[2], one])?)?;
    for lane in inputs {
        let (scalar, _) = type_of(lane)?;
        let whole_numbers = Scalar::of(lane.element).range().is_some();
        let sources = if whole_numbers { [one; 4] } else { floats };
        let parts = sources
            .iter()
            .take(lane.components as usize)
            .map(|&part| b.cast(part, scalar));
        let parts = parts.collect::<Result<Vec<_>, _>>()?;
        b.output(
            (lane.location, lane.component),
            if let [only] = parts[..] {
                only
            } else {
                b.vector(&parts)?
            },
        )?;
    }
    Ok(b.finish()?.0)
}

/// Draws the sum of a vertex variant's outputs, component by component. With `is_weighted`, each location counts for
/// another amount, so that two which change places give another sum.
pub fn fragment<'a>(
    outputs: impl Iterator<Item = &'a Lane>,
    is_weighted: bool,
) -> Result<Module, Obstacle> {
    let b = Builder::fragment(&Target::default())?;
    let mut sums = [b.constant(Type::F32, 0.0)?; 4];
    for lane in outputs {
        let value = b.input((lane.location, lane.component), type_of(lane)?.1)?;
        for (component, sum) in (0..lane.components).zip(&mut sums) {
            let part = if lane.components == 1 {
                value
            } else {
                b.extract(value, component)?
            };
            let weight = if is_weighted {
                1.0 + f64::from(4 * lane.location + lane.component) / 8.0
            } else {
                1.0
            };
            *sum = b.add(*sum, b.mul(b.cast(part, Type::F32)?, weight)?)?;
        }
    }
    b.output((0, 0), b.vector(&sums)?)?;
    Ok(b.finish()?.0)
}
