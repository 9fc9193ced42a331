//! A wrong call is an error at that call, and leaves a valid module behind.

use spvkiln::builder::{Access, Builder, BuiltIn, Math, MatrixRole, Result, Target, Type};

use super::{kernel, validated};

/// Asserts that `result` is an error with this message, located on the caller's line.
#[track_caller]
fn refused<T: std::fmt::Debug>(result: Result<T>, message: &str) {
    let (error, here) = (result.unwrap_err(), std::panic::Location::caller());
    assert_eq!(error.message(), message);
    assert_eq!(error.location().file(), here.file());
    // The formatter may put the arguments on lines of their own.
    assert!(
        (here.line()..here.line() + 2).contains(&error.location().line()),
        "{error} is not at {here}"
    );
}

#[test]
fn mismatched_types_are_named() -> Result<()> {
    let b = kernel();
    let (x, i) = (b.constant(Type::F32, 1)?, b.constant(Type::I32, 1)?);
    refused(b.add(x, i), "add: expected f32, found i32");
    refused(b.and(x, x), "and: is not defined on f32");
    refused(
        b.add(1, 2),
        "add: literals alone have no type; make one of them with `constant`",
    );
    refused(b.if_then(i, || Ok(())), "if_then: expected bool, found i32");
    refused(
        b.bitcast(x, Type::U16),
        "bitcast: f32 and u16 are not numbers of the same total width",
    );
    refused(
        b.constant(Type::F32.vector(5), 0),
        "constant: a vector has 2 to 4 components, not 5",
    );
    refused(
        b.math(Math::Sin, &[b.cast(x, Type::F64)?]),
        "math: Sin: expected f16 or f32, found f64",
    );
    refused(
        b.math(Math::Pow, &[x]),
        "math: Pow: expected the operands [f32, f32], found 1",
    );
    let yes = b.constant(Type::BOOL, true)?;
    refused(
        b.if_else(yes, || Ok(vec![x]), || Ok(vec![i])),
        "if_else: expected the results [f32], found [i32]",
    );
    refused(
        b.for_range(0, 4, 1, &[x], |_, _| Ok(vec![])),
        "for_range: expected the results [f32], found []",
    );
    let matrix = |role, rows, columns| b.constant(Type::F16.matrix(role, rows, columns), 0);
    let (p, q, sum) = (
        matrix(MatrixRole::A, 16, 8)?,
        matrix(MatrixRole::B, 16, 16)?,
        matrix(MatrixRole::Accumulator, 16, 16)?,
    );
    refused(
        b.matrix_mul_add(p, q, sum),
        "matrix_mul_add: f16[A 16x8] times f16[B 16x16] cannot be added to f16[Accumulator 16x16]",
    );
    validated(&b.finish()?, "vulkan1.1");
    Ok(())
}

#[test]
fn literals_must_fit_and_make_sense() -> Result<()> {
    let b = kernel();
    let byte = b.constant(Type::U8, 255)?;
    refused(b.add(byte, 256), "add: 256 is not a value of u8");
    refused(b.add(byte, -1), "add: -1 is not a value of u8");
    refused(b.add(byte, 1.0), "add: 1.0 is not a value of u8");
    refused(
        b.constant(Type::I8, 128),
        "constant: 128 is not a value of i8",
    );
    refused(
        b.constant(Type::F16, 1e5),
        "constant: 100000.0 is not a value of f16",
    );
    refused(
        b.constant(Type::F16, 2049),
        "constant: 2049 is not a value of f16",
    );
    refused(b.div(byte, 0), "div: the divisor is 0");
    refused(b.shl(byte, 8), "shl: u8 cannot be shifted by 8");
    refused(
        b.for_range(0, 4, 0, &[], |_, _| Ok(vec![])),
        "for_range: a step of 0 never reaches the end",
    );
    refused(
        b.load(b.private_array(Type::F32, 4)?, 4),
        "load: the index 4 is outside an array of 4",
    );
    refused(
        b.workgroup_array(Type::F32, 0),
        "workgroup_array: an array's length is at least 1",
    );
    refused(
        Builder::compute(&Target::default(), [1, 0, 1]).map(drop),
        "compute: the work group size [1, 0, 1] has no invocations",
    );
    Ok(())
}

#[test]
fn declarations_do_not_collide_and_are_respected() -> Result<()> {
    let b = kernel();
    let (name, slot) = ("a", (0, 0));
    let input = b.storage_buffer(name, slot, Type::F32, Access::Read)?;
    refused(
        b.uniform_array("b", slot, Type::F32, 1),
        "uniform_array: set 0, binding 0 is already taken",
    );
    refused(
        b.push_constants(&[(name, Type::F32)]),
        "push_constants: the name `a` is already taken",
    );
    refused(
        b.push_constants(&[("on", Type::BOOL)]),
        "push_constants: a buffer holds numbers and vectors of up to 4 of them, not bool",
    );
    refused(
        b.spec_constant("a\0", 0, Type::F32, 1),
        "spec_constant: \"a\\0\" is not an identifier of at most 1024 characters",
    );
    refused(b.store(input, 0, 1.0), "store: the buffer is read-only");
    b.push_constants(&[("b", Type::F32)])?;
    refused(
        b.push_constants(&[("c", Type::F32)]),
        "push_constants: the kernel already has its push constants",
    );
    b.local_size_constant(0, 3)?;
    refused(
        b.spec_constant("d", 3, Type::F32, 1),
        "spec_constant: the constant id 3 is already taken",
    );
    refused(
        b.private_array(Type::F32, b.length(input)?),
        "private_array: an array's length is a constant or a specialisation constant",
    );
    validated(&b.finish()?, "vulkan1.1");
    Ok(())
}

#[test]
fn a_value_cannot_leave_its_block_or_its_builder() -> Result<()> {
    let b = kernel();
    let (yes, one) = (b.constant(Type::BOOL, true)?, b.constant(Type::U32, 1)?);
    let mut leaked = Vec::new();
    b.if_then(yes, || {
        leaked.extend([b.add(one, 1)?, b.built_in(BuiltIn::LocalInvocationIndex)?]);
        Ok(())
    })?;
    refused(
        b.add(leaked[0], 1),
        "add: the value was made in a branch or loop that has ended; return it from there",
    );
    b.add(leaked[1], 1)?;
    let failed = b.for_range(0, 4, 1, &[], |i, _| {
        leaked.push(b.constant(Type::F64, 1)?);
        Ok(vec![b.neg(i)?])
    });
    assert_eq!(failed.unwrap_err().message(), "neg: is not defined on u32");
    refused(
        b.add(leaked[2], 1),
        "add: the value was made inside a call that failed",
    );
    refused(
        kernel().not(yes),
        "not: the value belongs to another builder",
    );
    let assembly = validated(&b.finish()?, "vulkan1.1");
    assert!(
        !assembly.contains("Float64") && !assembly.contains("OpLoopMerge"),
        "{assembly}"
    );
    Ok(())
}

#[test]
fn what_the_profile_lacks_is_refused_and_another_way_can_be_tried() -> Result<()> {
    let target = Target::default().with_profile("vulkan1.1")?;
    let lacks =
        |call: &str, what: &str| format!("{call}: needs {what}, which the profile vulkan1.1 lacks");
    refused(
        Builder::compute(&target, [16, 16, 1]).map(drop),
        &lacks(
            "compute",
            "maxComputeWorkGroupInvocations of 256 (the limit is 128)",
        ),
    );
    let b = Builder::compute(&target, [64, 1, 1])?;
    let x = b.load(
        b.storage_buffer("data", (0, 0), Type::F32, Access::Read)?,
        0,
    )?;
    refused(
        b.cast(x, Type::F64),
        &lacks("cast", "the feature shaderFloat64"),
    );
    refused(
        b.cast(x, Type::F64),
        &lacks("cast", "the feature shaderFloat64"),
    );
    refused(
        b.storage_buffer("halves", (0, 1), Type::F16, Access::Read),
        &lacks("storage_buffer", "the feature storageBuffer16BitAccess"),
    );
    b.storage_buffer("halves", (0, 1), Type::U32, Access::Read)?;
    b.workgroup_array(Type::F32, 2048)?;
    b.workgroup_array(Type::F32, 2048)?;
    refused(
        b.workgroup_array(Type::F32, 2048),
        &lacks(
            "workgroup_array",
            "maxComputeSharedMemorySize of 24576 (the limit is 16384)",
        ),
    );
    let assembly = validated(&b.finish()?, "vulkan1.1");
    assert_eq!(assembly.matches("OpCapability").count(), 1, "{assembly}");
    refused(
        Target::new("vulkan1.3")?.with_profile("vulkan1.1"),
        "target: the profile vulkan1.1 does not accept vulkan1.3 modules",
    );
    Ok(())
}
