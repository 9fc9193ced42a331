//! Random programs are valid, and give on lavapipe what their evaluation in Rust gives.

use fastrand::Rng;
use serde_json::{Value as Json, json};
use spvkiln::builder::{Access, Builder, BuiltIn, Module, Result, Target, Type};

use super::program::{Lanes, fitted, random_lanes, random_step, random_type};
use super::validated;
use crate::project::Project;

const INVOCATIONS: usize = 8;
const STEPS: usize = 40;

/// The numbers as a case file has them.
fn written(ty: Type, lanes: &[i128]) -> Vec<Json> {
    let number = |&lane: &i128| {
        if ty.is_float() {
            json!(lane as f64 / 4.0)
        } else {
            json!(lane)
        }
    };
    lanes.iter().map(number).collect()
}

/// A kernel that writes every component of every value that it makes, and the case that says what they are.
fn program(seed: u64, env: &str) -> Result<(Module, Json)> {
    let mut rng = Rng::with_seed(seed);
    let b = Builder::compute(&Target::new(env)?, [INVOCATIONS as u32, 1, 1])?;
    let me = b.built_in(BuiltIn::LocalInvocationIndex)?;
    let mut case =
        json!({"name": "evaluation", "variants": format!("seed_{seed}"), "generated": false});
    // The values in reach, and what they are in each invocation.
    let (mut values, mut known) = (Vec::new(), vec![Vec::<Lanes>::new(); INVOCATIONS]);
    for input in 0..7 {
        let (name, ty) = (format!("input{input}"), random_type(&mut rng));
        let ty = if input == 0 || input == 6 {
            ty.scalar()
        } else {
            ty
        };
        let mut data = [(); INVOCATIONS].map(|()| random_lanes(&mut rng, ty));
        let (first, all) = (
            written(ty, &data[0]),
            data.iter().flat_map(|lanes| written(ty, lanes)).collect(),
        );
        let one = if first.len() == 1 {
            first[0].clone()
        } else {
            Json::Array(first)
        };
        values.push(match input {
            0..3 => b.load(b.storage_buffer(&name, (0, input), ty, Access::Read)?, me)?,
            3 => b.load(
                b.uniform_array(&name, (0, input), ty, INVOCATIONS as u32)?,
                me,
            )?,
            4 => b.uniform_buffer("block", (0, input), &[("before", Type::U8), (&name, ty)])?[1],
            5 => b.push_constants(&[("first", Type::U16), (&name, ty)])?[1],
            _ => b.spec_constant(&name, 0, ty, 1)?,
        });
        match input {
            0..4 => case["inputs"][&name] = Json::Array(all),
            4 => (case["inputs"]["before"], case["inputs"][&name]) = (json!(1), one),
            5 => case["push"] = json!({"first": 1, &name: one}),
            _ => case["spec"][&name] = one,
        }
        if input >= 4 {
            data = [(); INVOCATIONS].map(|()| data[0].clone());
        }
        known
            .iter_mut()
            .zip(data)
            .for_each(|(known, lanes)| known.push(lanes));
    }
    for _ in 0..STEPS {
        let types: Vec<Type> = values.iter().map(|value| value.ty()).collect();
        if rng.u8(..20) == 0 {
            let at = rng.usize(..values.len());
            let shared = b.workgroup_array(types[at], INVOCATIONS as u32)?;
            b.store(shared, me, values[at])?;
            b.barrier()?;
            values.push(b.load(shared, b.sub(INVOCATIONS as u32 - 1, me)?)?);
            let mirrored: Vec<Lanes> = known.iter().rev().map(|known| known[at].clone()).collect();
            known
                .iter_mut()
                .zip(mirrored)
                .for_each(|(known, lanes)| known.push(lanes));
        } else {
            let step = random_step(&mut rng, &types, 2);
            values.extend((step.build)(&b, &values)?);
            known
                .iter_mut()
                .for_each(|known| known.extend((step.evaluate)(known)));
        }
    }
    let (out, mut expected) = (
        b.storage_buffer("out", (0, 7), Type::I64, Access::Write)?,
        Vec::new(),
    );
    for (at, &value) in values.iter().enumerate() {
        let whole = b.cast(
            if value.ty().is_float() {
                b.mul(value, 4)?
            } else {
                value
            },
            Type::I64,
        )?;
        for lane in 0..known[0][at].len() {
            let component = if whole.ty() == Type::I64 {
                whole
            } else {
                b.extract(whole, lane as u32)?
            };
            b.store(out, b.add(me, expected.len() as u32)?, component)?;
            expected.extend(
                known
                    .iter()
                    .map(|known| fitted(known[at][lane], Type::I64) as i64),
            );
        }
    }
    case["expect"] = json!({"out": expected});
    Ok((b.finish()?, case))
}

/// `SPVKILN_SEEDS=START..END` runs other programs than the first 24.
#[test]
fn random_programs_are_valid_and_give_what_rust_gives() {
    let seeds = std::env::var("SPVKILN_SEEDS").unwrap_or("0..24".into());
    let (start, end) = seeds.split_once("..").unwrap();
    let seeds = start.parse::<u64>().unwrap()..end.parse().unwrap();
    let (project, mut cases) = (Project::new(), Vec::new());
    let mut arguments = "build -O none -o out".to_owned();
    for seed in seeds.clone() {
        let env = ["vulkan1.1", "vulkan1.2", "vulkan1.3"][seed as usize % 3];
        let (module, case) =
            program(seed, env).unwrap_or_else(|error| panic!("seed {seed}: {error}"));
        validated(&module, env);
        project.write(&format!("seed_{seed}.spv"), module.to_bytes());
        arguments += &format!(" seed_{seed}.spv");
        cases.push(case);
    }
    project.write(
        "random.test.yaml",
        serde_json::to_string_pretty(&cases).unwrap(),
    );
    project.spvkiln(&arguments).succeeds();
    project
        .spvkiln("test out --cases random.test.yaml --device lavapipe")
        .succeeds()
        .says(&format!("{} passed", seeds.count()));
}
