//! Many multiples of a curve's generator, for making keys and benchmark inputs.

use ark_ec::short_weierstrass::{Affine, Projective};
use ark_ec::{AffineRepr, CurveGroup, ScalarMul};
use ark_ff::AdditiveGroup;
use proofmill_arith::{Curve, FieldSpec, GroupSpec, Products, as_bytes, as_bytes_mut};
use proofmill_device::{Device, Gpu, GpuInfo, Program, Result, args};
use rayon::prelude::*;

use crate::plan::{point_group, resident_xyzz_groups};

const LONGEST_CHUNK: usize = 1 << 20;

/// The kernel of [`multiples`].
pub fn multiples_program(info: &GpuInfo, group: GroupSpec, scalar: FieldSpec) -> Program {
    let resident = resident_xyzz_groups(&group);
    Program::new(
        format!("multiples {} {}", group.name(), scalar.name()),
        point_group(info),
        move || {
            [
                &scalar.source("fr"),
                &group.source(Products::Called),
                include_str!("../kernels/multiples.cl"),
            ]
            .concat()
        },
    )
    .resident(resident)
}

/// `scalars[i]` times the generator.
pub fn multiples<C: Curve>(device: &Device, scalars: &[C::ScalarField]) -> Result<Vec<Affine<C>>> {
    let mut step = Projective::from(C::GENERATOR);
    let Device::Gpu(gpu) = device else {
        return Ok(step.batch_mul(scalars));
    };

    let mut table = Vec::new();
    for _ in 0..size_of::<C::ScalarField>() {
        let mut multiple = Projective::ZERO;
        for _ in 0..256 {
            table.push(multiple);
            multiple += step;
        }
        step = multiple;
    }
    let mut products: Vec<_> = rayon::iter::repeat_n(Affine::zero(), scalars.len()).collect();
    let (group, scalar) = (GroupSpec::of::<C>(), FieldSpec::of::<C::ScalarField>());
    multiply(
        gpu,
        group,
        scalar,
        as_bytes(&Projective::normalize_batch(&table)),
        as_bytes(scalars),
        as_bytes_mut(&mut products),
    )?;
    Ok(products)
}

fn multiply(
    gpu: &Gpu,
    group: GroupSpec,
    scalar: FieldSpec,
    table: &[u8],
    scalars: &[u8],
    products: &mut [u8],
) -> Result<()> {
    let (scalar_bytes, point_bytes) = (scalar.bytes(), group.affine_bytes());
    let kernel = gpu
        .module(&multiples_program(gpu.info(), group, scalar))?
        .kernel("multiply_fixed_base")?;
    let chunk = (gpu.unreserved() / 4 / (scalar_bytes + point_bytes))
        .min(scalars.len() / scalar_bytes)
        .clamp(1, LONGEST_CHUNK);
    // This is done once, so only the scalars go through the pool, which clears them.
    let (stream, on_device) = (gpu.stream()?, gpu.resident(table.len())?);
    let (inputs, outputs) = (
        gpu.scratch(chunk * scalar_bytes)?,
        gpu.resident(chunk * point_bytes)?,
    );
    stream.upload(table, &on_device, 0)?;
    for (scalars, products) in scalars
        .chunks(chunk * scalar_bytes)
        .zip(products.chunks_mut(chunk * point_bytes))
    {
        let count = scalars.len() / scalar_bytes;
        stream.upload(scalars, &inputs, 0)?;
        stream.launch(&kernel, count, args![&on_device, &inputs, count, &outputs])?;
        stream.download(&outputs, 0, products)?;
    }
    Ok(())
}
