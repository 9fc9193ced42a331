//! A generator that uses every public item of the library.

use std::io;
use std::path::PathBuf;

use spvkiln::builder::{
    Access, Array, Builder, BuiltIn, Error, Math, MatrixLayout, MatrixRole, Module, Operand,
    Result, Target, Type, Value,
};

pub const BUILD_SCRIPT: fn(&str, [&'static str; 1]) -> io::Result<PathBuf> =
    spvkiln::build_script::build;

pub fn kernel() -> Result<Module> {
    let b = Builder::compute(&Target::new("vulkan1.3")?, [32, 1, 1])?;
    b.set_precise(true);
    let data: Array = b.storage_buffer("data", (0, 0), Type::F32, Access::ReadWrite)?;
    let halves = b.storage_buffer("halves", (0, 1), Type::F16, Access::Read)?;
    let out = b.storage_buffer("out", (0, 2), Type::F16, Access::Write)?;
    let table = b.uniform_array("table", (0, 3), Type::F32.vector(4), 2)?;
    let gain = b.uniform_buffer("settings", (0, 4), &[("gain", Type::F32)])?[0];
    let n: Value = b.push_constants(&[("n", Type::U32)])?[0];
    let (shared, own) = (
        b.workgroup_array(Type::U32, b.local_size_constant(0, 0)?)?,
        b.private_array(Type::U32, 2)?,
    );
    let i = b.extract(b.built_in(BuiltIn::GlobalInvocationId)?, 0)?;
    b.store(
        shared,
        0,
        b.spec_constant("step", 1, Type::U32, Operand::from(1))?,
    )?;
    b.barrier()?;
    b.storage_barrier()?;

    let matrix = |role| {
        b.load_matrix(
            Type::F16.matrix(role, 8, 8),
            halves,
            0,
            8,
            MatrixLayout::RowMajor,
        )
    };
    let product = b.matrix_mul_add(
        matrix(MatrixRole::A)?,
        matrix(MatrixRole::B)?,
        matrix(MatrixRole::Accumulator)?,
    )?;
    b.store_matrix(product, out, 0, 8, MatrixLayout::ColumnMajor)?;

    b.return_if(b.or(
        b.ge(i, b.length(data)?)?,
        b.and(b.gt(i, n)?, b.xor(b.le(i, 1)?, b.eq(i, 2)?)?)?,
    )?)?;
    let bits = b.shr(b.shl(b.not(b.rem(b.div(b.sub(i, 1)?, 2)?, 3)?)?, 1)?, 1)?;
    b.store(
        own,
        1,
        b.integer_dot_add(bits, n, b.integer_dot(Type::U32, bits, b.load(shared, 0)?)?)?,
    )?;
    let x = b.math(Math::Exp, &[b.neg(b.load(data, i)?)?])?;
    let row = b.insert(
        b.vector(&[x, b.modf(x)?.0, b.frexp(x)?.0, gain])?,
        1,
        b.bitcast(bits, Type::F32)?,
    )?;
    let nans = b.is_nan(row)?;
    let dot = b.select(
        b.ne(b.any(nans)?, b.all(nans)?)?,
        0.0,
        b.dot(b.load(table, 1)?, b.splat(row.ty(), x)?)?,
    )?;
    let sum = b.for_range(0, n, 1, &[dot], |k, sum| {
        Ok(vec![b.add(sum[0], b.cast(k, data.element())?)?])
    })?;
    let grown = b.while_loop(
        &sum,
        |now| b.lt(now[0], 9.0),
        |now| Ok(vec![b.mul(now[0], 2.0)?]),
    )?;
    let chosen = b.if_else(
        b.lt(i, 4)?,
        || Ok(grown),
        || Ok(vec![b.constant(Type::F32, 1.5)?]),
    )?;
    b.if_then(b.lt(i, 9)?, || b.store(data, i, chosen[0]))?;
    b.finish()
}

pub fn refusal() -> Result<Error> {
    let b = Builder::compute(&Target::default().with_profile("vulkan1.1")?, [1, 1, 1])?;
    Ok(b.workgroup_array(Type::F64, 4).unwrap_err())
}

pub fn names() -> String {
    use {BuiltIn::*, Math::*};
    let types = [
        Type::BOOL,
        Type::I8,
        Type::I16,
        Type::I32,
        Type::I64,
        Type::U8,
        Type::U16,
        Type::U64,
    ];
    let ty = Type::I16.vector(3);
    let facts = (
        ty.scalar(),
        ty.lanes(),
        ty.bits(),
        ty.is_float(),
        ty.is_integer(),
        ty.is_signed_integer(),
    );
    let built_ins = [
        LocalInvocationId,
        WorkgroupId,
        NumWorkgroups,
        LocalInvocationIndex,
        SubgroupSize,
        SubgroupId,
        NumSubgroups,
        SubgroupLocalInvocationId,
    ];
    let functions = [
        Round,
        RoundEven,
        Trunc,
        Floor,
        Ceil,
        Fract,
        Abs,
        Sign,
        Min,
        Max,
        Clamp,
        NMin,
        NMax,
        NClamp,
        Radians,
        Degrees,
        Sin,
        Cos,
        Tan,
        Asin,
        Acos,
        Atan,
        Atan2,
        Sinh,
        Cosh,
        Tanh,
        Asinh,
        Acosh,
        Atanh,
        Pow,
        Exp,
        Log,
        Exp2,
        Log2,
        Sqrt,
        InverseSqrt,
        Mix,
        Step,
        SmoothStep,
        Fma,
        Ldexp,
        Length,
        Distance,
        Cross,
        Normalize,
        FaceForward,
        Reflect,
        Refract,
        FindLsb,
        FindMsb,
        PackSnorm4x8,
        UnpackSnorm4x8,
        PackUnorm4x8,
        UnpackUnorm4x8,
        PackSnorm2x16,
        UnpackSnorm2x16,
        PackUnorm2x16,
        UnpackUnorm2x16,
        PackHalf2x16,
        UnpackHalf2x16,
        PackDouble2x32,
        UnpackDouble2x32,
    ];
    assert!(
        functions
            .iter()
            .all(|function| Math::ALL.contains(function))
    );
    format!(
        "{} {facts:?} {} {}",
        types[1],
        built_ins.len(),
        functions.len()
    )
}
