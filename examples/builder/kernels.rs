//! The kernels: a tiled matrix product, the same on cooperative matrices, and a sum.

use spvkiln::builder::{
    Access, Array, Builder, BuiltIn, MatrixLayout, MatrixRole, Module, Result, Target, Type, Value,
};

/// The type in the buffers, and the type that sums are kept in.
const TYPES: [(Type, Type); 6] = [
    (Type::F16, Type::F32),
    (Type::F32, Type::F32),
    (Type::F64, Type::F64),
    (Type::I8, Type::I32),
    (Type::I32, Type::I32),
    (Type::U16, Type::U64),
];

/// Every kernel, with its variant name.
pub fn all() -> Result<Vec<(String, Module)>> {
    let mut kernels = Vec::new();
    for (element, sum) in TYPES {
        kernels.push((
            format!("matmul_tiled_{element}"),
            tiled_product(element, sum)?,
        ));
        kernels.push((format!("sum_{element}"), reduction(element, sum)?));
    }
    // Each device has its own shapes: lavapipe has the first two, and NVIDIA's GPUs the others.
    for (element, sum, [m, n, k]) in [
        (Type::F16, Type::F32, [8, 8, 8]),
        (Type::I8, Type::I32, [8, 8, 8]),
        (Type::F16, Type::F32, [16, 16, 16]),
        (Type::I8, Type::I32, [16, 16, 32]),
    ] {
        let name = format!("matmul_cooperative_{element}_{m}x{n}x{k}");
        kernels.push((name, cooperative_product(element, sum, [m, n, k])?));
    }
    Ok(kernels)
}

/// `product` (m by n) is `left` (m by k) times `right` (k by n), all row by row.
fn product_interface(b: &Builder, element: Type, sum: Type) -> Result<([Array; 3], [Value; 3])> {
    let left = b.storage_buffer("left", (0, 0), element, Access::Read)?;
    let right = b.storage_buffer("right", (0, 1), element, Access::Read)?;
    let product = b.storage_buffer("product", (0, 2), sum, Access::Write)?;
    let sizes = b.push_constants(&[("m", Type::U32), ("n", Type::U32), ("k", Type::U32)])?;
    Ok(([left, right, product], [sizes[0], sizes[1], sizes[2]]))
}

/// One work group for each 8 by 8 tile of the product. The sizes need not be multiples of 8.
fn tiled_product(element: Type, sum: Type) -> Result<Module> {
    const TILE: u32 = 8;
    let b = Builder::compute(&Target::default(), [TILE, TILE, 1])?;
    let ([left, right, product], [m, n, k]) = product_interface(&b, element, sum)?;
    let (left_tile, right_tile) = (
        b.workgroup_array(sum, TILE * TILE)?,
        b.workgroup_array(sum, TILE * TILE)?,
    );
    let (global, local) = (
        b.built_in(BuiltIn::GlobalInvocationId)?,
        b.built_in(BuiltIn::LocalInvocationId)?,
    );
    let (column, row) = (b.extract(global, 0)?, b.extract(global, 1)?);
    let (x, y) = (b.extract(local, 0)?, b.extract(local, 1)?);
    let (zero, tile) = (b.constant(sum, 0)?, b.constant(Type::U32, TILE)?);

    let at = |row: Value, column: Value, columns: Value| b.add(b.mul(row, columns)?, column);
    let inside = |row, column, rows, columns| b.and(b.lt(row, rows)?, b.lt(column, columns)?);
    let element_or_zero = |matrix, row, column, rows, columns| -> Result<Value> {
        let load = || {
            Ok(vec![
                b.cast(b.load(matrix, at(row, column, columns)?)?, sum)?,
            ])
        };
        Ok(b.if_else(inside(row, column, rows, columns)?, load, || Ok(vec![zero]))?[0])
    };
    let total = b.for_range(0, k, TILE, &[zero], |start, total| {
        b.store(
            left_tile,
            at(y, x, tile)?,
            element_or_zero(left, row, b.add(start, x)?, m, k)?,
        )?;
        b.store(
            right_tile,
            at(y, x, tile)?,
            element_or_zero(right, b.add(start, y)?, column, k, n)?,
        )?;
        b.barrier()?;
        let total = b.for_range(0, TILE, 1, total, |i, total| {
            let term = b.mul(
                b.load(left_tile, at(y, i, tile)?)?,
                b.load(right_tile, at(i, x, tile)?)?,
            )?;
            Ok(vec![b.add(total[0], term)?])
        })?;
        b.barrier()?;
        Ok(total)
    })?;
    b.if_then(inside(row, column, m, n)?, || {
        b.store(product, at(row, column, n)?, total[0])
    })?;
    b.finish()
}

/// The subgroups of all work groups take the tiles in turn. The sizes are multiples of the tile's.
fn cooperative_product(
    element: Type,
    sum: Type,
    [tile_m, tile_n, tile_k]: [u32; 3],
) -> Result<Module> {
    use MatrixLayout::RowMajor;
    let b = Builder::compute(&Target::new("vulkan1.3")?, [64, 1, 1])?;
    let ([left, right, product], [m, n, k]) = product_interface(&b, element, sum)?;
    let subgroups = b.built_in(BuiltIn::NumSubgroups)?;
    let (group, groups) = (
        b.built_in(BuiltIn::WorkgroupId)?,
        b.built_in(BuiltIn::NumWorkgroups)?,
    );
    let first = b.add(
        b.mul(b.extract(group, 0)?, subgroups)?,
        b.built_in(BuiltIn::SubgroupId)?,
    )?;
    let across = b.div(n, tile_n)?;
    let tiles = b.mul(b.div(m, tile_m)?, across)?;
    let zero = b.constant(sum.matrix(MatrixRole::Accumulator, tile_m, tile_n), 0)?;

    let at = |row: Value, column: Value, columns: Value| b.add(b.mul(row, columns)?, column);
    b.for_range(
        first,
        tiles,
        b.mul(b.extract(groups, 0)?, subgroups)?,
        &[],
        |tile, _| {
            let (row, column) = (
                b.mul(b.div(tile, across)?, tile_m)?,
                b.mul(b.rem(tile, across)?, tile_n)?,
            );
            let total = b.for_range(0, k, tile_k, &[zero], |i, total| {
                let p = b.load_matrix(
                    element.matrix(MatrixRole::A, tile_m, tile_k),
                    left,
                    at(row, i, k)?,
                    k,
                    RowMajor,
                )?;
                let q = b.load_matrix(
                    element.matrix(MatrixRole::B, tile_k, tile_n),
                    right,
                    at(i, column, n)?,
                    n,
                    RowMajor,
                )?;
                Ok(vec![b.matrix_mul_add(p, q, total[0])?])
            })?;
            b.store_matrix(total[0], product, at(row, column, n)?, n, RowMajor)?;
            Ok(Vec::new())
        },
    )?;
    b.finish()
}

/// One work group for each row of `count` terms. Its size, constant 0, is a power of two.
fn reduction(element: Type, sum: Type) -> Result<Module> {
    let b = Builder::compute(&Target::default(), [64, 1, 1])?;
    let size = b.local_size_constant(0, 0)?;
    let terms = b.storage_buffer("terms", (0, 0), element, Access::Read)?;
    let totals = b.storage_buffer("totals", (0, 1), sum, Access::Write)?;
    let count = b.push_constants(&[("count", Type::U32)])?[0];
    let partial = b.workgroup_array(sum, size)?;
    let (me, row) = (
        b.built_in(BuiltIn::LocalInvocationIndex)?,
        b.extract(b.built_in(BuiltIn::WorkgroupId)?, 0)?,
    );

    let start = b.mul(row, count)?;
    let own = b.for_range(me, count, size, &[b.constant(sum, 0)?], |i, total| {
        Ok(vec![b.add(
            total[0],
            b.cast(b.load(terms, b.add(start, i)?)?, sum)?,
        )?])
    })?;
    b.store(partial, me, own[0])?;
    b.barrier()?;
    let halve = |active: &[Value]| {
        let half = b.shr(active[0], 1)?;
        let fold = || {
            b.store(
                partial,
                me,
                b.add(b.load(partial, me)?, b.load(partial, b.add(me, half)?)?)?,
            )
        };
        b.if_then(b.lt(me, half)?, fold)?;
        b.barrier()?;
        Ok(vec![half])
    };
    b.while_loop(&[size], |active| b.gt(active[0], 1), halve)?;
    b.if_then(b.eq(me, 0)?, || b.store(totals, row, b.load(partial, 0)?))?;
    b.finish()
}
