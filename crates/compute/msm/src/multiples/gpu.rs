//! Multiples on a GPU, with a thread for each scalar (`kernels/multiples.cl`).

use proofmill_arith::{FieldSpec, GroupSpec, Products};
use proofmill_device::{Gpu, GpuInfo, Program, Result, args};

use super::table;
use crate::curve::CurveOps;
use crate::schedule::{point_group, resident_xyzz_groups};

/// The kernel reads a scalar a byte at a time.
const WIDTH: usize = 8;
/// A chunk of this many work-groups for each multiprocessor fills the device several times over,
/// and is still short enough to report progress by.
const GROUPS_IN_A_UNIT: usize = 32;

/// The kernel of [`multiples`](super::multiples).
pub fn multiples_program(info: &GpuInfo, group: GroupSpec, scalar: FieldSpec) -> Program {
    let name = format!("multiples {} {}", group.name(), scalar.name());
    let resident = resident_xyzz_groups(&group);
    let text = move || {
        let kernel = include_str!("../../kernels/multiples.cl");
        [
            &scalar.source("fr"),
            &group.source(Products::Called),
            kernel,
        ]
        .concat()
    };
    Program::new(name, point_group(info), text).resident(resident)
}

/// Writes each of `scalars` times the generator to `products`.
pub(super) fn multiply(
    gpu: &Gpu,
    curve: &CurveOps,
    scalars: &[u8],
    products: &mut [u8],
    count: &(dyn Fn(usize) + Sync),
) -> Result<()> {
    let info = gpu.info();
    let field = &curve.scalars.field;
    let scalar_bytes = field.bytes();
    let point_bytes = curve.group.affine_bytes();
    let program = multiples_program(info, curve.group.clone(), field.clone());
    let kernel = gpu.module(&program)?.kernel("multiply_fixed_base")?;
    let table = table::build(curve, WIDTH, scalar_bytes);
    let chunk = (gpu.unreserved() / 4 / (scalar_bytes + point_bytes))
        .min(scalars.len() / scalar_bytes)
        .clamp(1, GROUPS_IN_A_UNIT * info.units * point_group(info));

    // This is done once, so only the scalars go through the pool, which clears them.
    let stream = gpu.stream()?;
    let on_device = gpu.resident(table.len())?;
    let inputs = gpu.scratch(chunk * scalar_bytes)?;
    let outputs = gpu.resident(chunk * point_bytes)?;
    stream.upload(&table, &on_device, 0)?;
    let chunks = scalars.chunks(chunk * scalar_bytes);
    for (scalars, products) in chunks.zip(products.chunks_mut(chunk * point_bytes)) {
        let length = scalars.len() / scalar_bytes;
        stream.upload(scalars, &inputs, 0)?;
        stream.launch(
            &kernel,
            length,
            args![&on_device, &inputs, length, &outputs],
        )?;
        stream.download(&outputs, 0, products)?;
        count(length);
    }
    Ok(())
}
