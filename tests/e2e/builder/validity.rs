//! Whatever the builder accepts is valid, and declares what it uses and no more.

use spvkiln::builder::{
    Access, Builder, BuiltIn, Math, MatrixLayout, MatrixRole, Result, Target, Type, Value,
};

use super::program::NUMBERS;
use super::{kernel, validated};

const ROLES: [MatrixRole; 3] = [MatrixRole::A, MatrixRole::B, MatrixRole::Accumulator];

/// A value of every scalar and vector type, and of several matrix types.
fn one_of_each(b: &Builder) -> Vec<Value> {
    let scalars = NUMBERS.into_iter().chain([Type::BOOL]);
    let vectors = scalars.flat_map(|scalar| (1..=4).map(move |lanes| scalar.vector(lanes)));
    let matrices = [
        Type::F16,
        Type::F32,
        Type::I8,
        Type::U8,
        Type::I32,
        Type::U32,
    ]
    .into_iter()
    .flat_map(|scalar| ROLES.map(|role| scalar.matrix(role, 16, 16)));
    let one = |ty: Type| b.constant(ty, 1).or_else(|_| b.constant(ty, true));
    vectors
        .chain(matrices)
        .filter_map(|ty| one(ty).ok())
        .collect()
}

fn declared(assembly: &str) -> Vec<&str> {
    let lines = assembly.lines().map(str::trim);
    let mut names: Vec<_> = lines
        .filter_map(|line| {
            line.strip_prefix("OpCapability ")
                .or(line.strip_prefix("OpExtension "))
        })
        .collect();
    names.sort_unstable();
    names
}

#[test]
fn every_call_on_every_pair_of_types_is_refused_or_valid() {
    for env in ["vulkan1.0", "vulkan1.1", "vulkan1.3"] {
        let b = Builder::compute(&Target::new(env).unwrap(), [32, 1, 1]).unwrap();
        let values = one_of_each(&b);
        let mut accepted = 0;
        let mut count = |result: Result<Value>| accepted += usize::from(result.is_ok());
        for &x in &values {
            [
                Builder::neg,
                Builder::not,
                Builder::is_nan,
                Builder::any,
                Builder::all,
            ]
            .iter()
            .for_each(|op| count(op(&b, x)));
            count(b.modf(x).map(|pair| pair.1));
            count(b.frexp(x).map(|pair| pair.1));
            count(b.extract(x, 2));
            for &function in Math::ALL {
                (1..=3).for_each(|operands| count(b.math(function, &vec![x; operands])));
            }
            for &y in &values {
                let binary = [
                    Builder::add,
                    Builder::sub,
                    Builder::mul,
                    Builder::div,
                    Builder::rem,
                    Builder::and,
                    Builder::or,
                    Builder::xor,
                    Builder::eq,
                    Builder::ne,
                    Builder::lt,
                    Builder::le,
                    Builder::gt,
                    Builder::ge,
                    Builder::shl,
                    Builder::shr,
                    Builder::dot,
                ];
                binary.iter().for_each(|op| count(op(&b, x, y)));
                count(b.cast(x, y.ty()));
                count(b.bitcast(x, y.ty()));
                count(b.select(x, y, y));
                count(b.vector(&[x, y]));
                count(b.splat(x.ty(), y));
                count(b.insert(x, 1, y));
                count(b.math(Math::Ldexp, &[x, y]));
                count(b.math(Math::Refract, &[x, x, y]));
                count(
                    b.if_else(x, || Ok(vec![y]), || Ok(vec![y]))
                        .map(|joined| joined[0]),
                );
                for &z in values
                    .iter()
                    .filter(|z| matches!(z.ty().lanes(), None | Some(1)))
                {
                    count(b.integer_dot(z.ty(), x, y));
                    count(b.integer_dot_add(x, y, z));
                    count(b.matrix_mul_add(x, y, z));
                }
            }
        }
        assert!(accepted > 3000, "only {accepted} calls were accepted");
        validated(&b.finish().unwrap(), env);
    }
}

#[test]
fn every_type_in_every_kind_of_memory_is_refused_or_valid() {
    for env in [
        "vulkan1.0",
        "vulkan1.1",
        "vulkan1.1spv1.4",
        "vulkan1.2",
        "vulkan1.4",
    ] {
        let b = Builder::compute(&Target::new(env).unwrap(), [32, 1, 1]).unwrap();
        let values = one_of_each(&b);
        let length = b.local_size_constant(0, 1000).unwrap();
        let mut loads = 0;
        for (n, &x) in (0..).zip(&values) {
            let ty = x.ty();
            let arrays = [
                b.storage_buffer(&format!("s{n}"), (0, n), ty, Access::ReadWrite),
                b.uniform_array(&format!("u{n}"), (1, n), ty, 4),
                b.workgroup_array(ty, length),
                b.private_array(ty, length),
                b.private_array(ty, 4),
            ];
            for array in arrays.into_iter().flatten() {
                for &other in &values {
                    loads += usize::from(b.load(array, other).is_ok());
                    b.store(array, 0, other).ok();
                    b.load_matrix(other.ty(), array, 0, 16, MatrixLayout::RowMajor)
                        .ok();
                    b.store_matrix(other, array, 0, length, MatrixLayout::ColumnMajor)
                        .ok();
                }
                b.length(array).unwrap();
            }
            b.spec_constant(&format!("c{n}"), n, ty, 1)
                .or_else(|_| b.spec_constant("flag", n, ty, true))
                .ok();
            b.for_range(x, x, x, &values, |_, carried| {
                b.storage_barrier().map(|()| carried.to_vec())
            })
            .ok();
        }
        let stored = values
            .iter()
            .map(|x| x.ty())
            .filter(|ty| ty.lanes().is_some() && ty.bits() > 1);
        for (prefix, types) in [
            ("p", stored.clone().collect::<Vec<_>>()),
            ("m", stored.rev().collect()),
        ] {
            let names: Vec<String> = types.iter().map(|ty| format!("{prefix}_{ty}")).collect();
            let members: Vec<_> = names.iter().map(String::as_str).zip(types).collect();
            if prefix == "p" {
                b.push_constants(&members)
            } else {
                b.uniform_buffer("block", (2, 0), &members)
            }
            .unwrap();
        }
        assert!(loads > 1500, "only {loads} loads were accepted");
        validated(&b.finish().unwrap(), env);
    }
}

#[test]
fn each_kind_of_use_declares_its_own_capabilities() {
    type Use = fn(&Builder) -> Result<Value>;
    fn loaded(b: &Builder, ty: Type) -> Result<Value> {
        b.load(b.storage_buffer("data", (0, 0), ty, Access::Read)?, 0)
    }
    let cases: [(Use, &[&str]); 8] = [
        (|b| b.add(loaded(b, Type::F32)?, 1), &["Shader"]),
        (
            |b| b.cast(loaded(b, Type::F16)?, Type::F32),
            &["Shader", "StorageBuffer16BitAccess"],
        ),
        (
            |b| b.add(loaded(b, Type::F16)?, 1),
            &["Float16", "Shader", "StorageBuffer16BitAccess"],
        ),
        (
            |b| b.cast(loaded(b, Type::U8)?, Type::I32),
            &[
                "\"SPV_KHR_8bit_storage\"",
                "Shader",
                "StorageBuffer8BitAccess",
            ],
        ),
        (
            |b| Ok(b.push_constants(&[("x", Type::I16)])?[0]),
            &["Shader", "StoragePushConstant16"],
        ),
        (
            |b| b.cast(loaded(b, Type::I64)?, Type::F64),
            &["Float64", "Int64", "Shader"],
        ),
        (
            |b| b.built_in(BuiltIn::SubgroupSize),
            &["GroupNonUniform", "Shader"],
        ),
        (
            |b| loaded(b, Type::I32).and_then(|x| b.integer_dot(Type::I32, x, x)),
            &[
                "\"SPV_KHR_integer_dot_product\"",
                "DotProduct",
                "DotProductInput4x8BitPacked",
                "Shader",
            ],
        ),
    ];
    for (build, expected) in cases {
        let b = kernel();
        build(&b).unwrap();
        assert_eq!(
            declared(&validated(&b.finish().unwrap(), "vulkan1.1")),
            expected
        );
    }
}

#[test]
fn types_constants_and_built_ins_are_made_once() -> Result<()> {
    let b = kernel();
    assert_eq!(
        b.constant(Type::F32.vector(2), 2.0)?,
        b.constant(Type::F32.vector(2), 2)?
    );
    assert_ne!(b.constant(Type::F32, 0.0)?, b.constant(Type::F32, -0.0)?);
    assert_eq!(
        b.built_in(BuiltIn::WorkgroupId)?,
        b.built_in(BuiltIn::WorkgroupId)?
    );
    b.constant(Type::I8, -128)?;
    let assembly = validated(&b.finish()?, "vulkan1.1");
    for once in [
        "OpTypeFloat 32",
        "OpConstant %float 2",
        "BuiltIn WorkgroupId",
        "OpConstant %char -128",
    ] {
        assert_eq!(assembly.matches(once).count(), 1, "{once} in\n{assembly}");
    }
    Ok(())
}

#[test]
fn a_late_matrix_puts_earlier_barriers_and_accesses_under_the_vulkan_memory_model() -> Result<()> {
    for with_matrix in [false, true] {
        let b = kernel();
        let tile = b.workgroup_array(Type::F16, 256)?;
        b.store(tile, 0, 1.5)?;
        b.barrier()?;
        if with_matrix {
            b.load_matrix(
                Type::F16.matrix(MatrixRole::A, 16, 16),
                tile,
                0,
                16,
                MatrixLayout::RowMajor,
            )?;
        }
        let assembly = validated(&b.finish()?, "vulkan1.1");
        assert_eq!(
            assembly.contains("OpMemoryModel Logical Vulkan"),
            with_matrix
        );
        assert_eq!(
            assembly.matches("NonPrivatePointer").count(),
            if with_matrix { 2 } else { 0 }
        );
        let semantics = if with_matrix { 0x6108 } else { 0x108 };
        assert!(
            assembly.contains(&format!(
                "OpControlBarrier %uint_2 %uint_2 %uint_{semantics}"
            )),
            "{assembly}"
        );
    }
    Ok(())
}

#[test]
fn a_profile_that_allows_a_kernel_does_not_change_its_bytes() -> Result<()> {
    let build = |target: &Target| {
        let b = Builder::compute(target, [8, 8, 1])?;
        let size = b.local_size_constant(1, 7)?;
        b.store(b.workgroup_array(Type::U32, size)?, 0, b.add(size, 8)?)?;
        b.finish()
    };
    assert_eq!(
        build(&Target::default())?,
        build(&Target::default().with_profile("vulkan1.1")?)?
    );
    Ok(())
}
