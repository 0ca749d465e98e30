//! Square roots of many coordinates, which are the cost of decompressing points (`kernels/roots.cl`).

use ark_ec::CurveConfig;
use ark_ff::{AdditiveGroup, BigInteger, FftField, Field, PrimeField};
use proofmill_arith::{Curve, GroupSpec, Products, as_bytes, as_bytes_mut, parallel};
use proofmill_device::{Device, Gpu, GpuInfo, Program, Result, args};

use crate::schedule::point_group;

type Prime<C> = <<C as CurveConfig>::BaseField as Field>::BasePrimeField;

/// Products in the prime field for each of its bits, in one root there.
const PRODUCTS_PER_BIT: f64 = 1.5;
const ROOTS_PER_TASK: usize = 64;
/// The pool rounds each buffer up, and proofs may run meanwhile, so a tile takes only this part of what is free.
const BUDGET_DIVISOR: usize = 4;

/// The kernel for one group.
pub fn program(info: &GpuInfo, group: GroupSpec) -> Program {
    let name = format!("square roots {}", group.name());
    let text = move || group.source(Products::Called) + include_str!("../kernels/roots.cl");
    Program::new(name, point_group(info), text)
}

/// A rough time for `count` roots on the CPU.
pub fn cpu_seconds<C: Curve>(count: usize) -> f64 {
    const SECONDS_PER_MULTIPLY: f64 = 0.15e-9;
    let group = GroupSpec::of::<C>();
    let products = PRODUCTS_PER_BIT * (count * group.base().bits()) as f64;
    products * group.multiplies_per_product() * SECONDS_PER_MULTIPLY
        / rayon::current_num_threads() as f64
}

/// Replaces each square among the reduced `values` by either of its roots. The others may become
/// anything, so square the results to tell.
pub fn square_roots<C: Curve>(device: &Device, values: &mut [C::BaseField]) -> Result<()> {
    match device.gpu() {
        Some(_) if values.is_empty() => Ok(()),
        Some(gpu) => on_gpu(gpu, &Constants::of::<C>(), as_bytes_mut(values)),
        None => {
            parallel::for_each_part(values, ROOTS_PER_TASK, &|_, part| {
                for value in part {
                    *value = value.sqrt().unwrap_or(*value);
                }
            });
            Ok(())
        }
    }
}

/// What the kernel needs to know of a field.
struct Constants {
    group: GroupSpec,
    table: Vec<u8>,
    exponent_bits: usize,
    two_adicity: usize,
}

impl Constants {
    fn of<C: Curve>() -> Self {
        let u = C::BaseField::from_base_prime_field_elems([Prime::<C>::ZERO, Prime::<C>::ONE]);
        let non_residue = u.map_or(
            C::BaseField::from_base_prime_field(Prime::<C>::GENERATOR),
            |u| u.square(),
        );
        let exponent = Prime::<C>::TRACE_MINUS_ONE_DIV_TWO;
        let elements = [
            C::BaseField::ONE / C::BaseField::ONE.double(),
            non_residue,
            non_residue.pow(exponent),
            non_residue.pow(Prime::<C>::TRACE),
        ];
        Self {
            group: GroupSpec::of::<C>(),
            table: [as_bytes(&elements), &exponent.to_bytes_le()].concat(),
            exponent_bits: exponent.num_bits() as usize,
            two_adicity: Prime::<C>::TWO_ADICITY as usize,
        }
    }
}

fn on_gpu(gpu: &Gpu, constants: &Constants, values: &mut [u8]) -> Result<()> {
    let &Constants {
        ref group,
        exponent_bits,
        two_adicity,
        ..
    } = constants;
    let info = gpu.info();
    let size = group.affine_bytes() / 2;
    let products = PRODUCTS_PER_BIT * exponent_bits as f64 + (two_adicity * two_adicity / 2) as f64;
    let longest_launch = info.items_per_launch(products * group.multiplies_per_product());
    let room = (gpu.unreserved() / BUDGET_DIVISOR).min(info.max_buffer);
    let tile_bytes = (room.min(values.len()) / size).max(1) * size;

    let kernel = (gpu.module(&program(info, group.clone()))?).kernel("square_roots")?;
    let stream = gpu.stream()?;
    let table = &gpu.scratch(constants.table.len())?;
    let buffer = &gpu.resident(tile_bytes)?;
    stream.upload(&constants.table, table, 0)?;
    for tile in values.chunks_mut(tile_bytes) {
        stream.upload(tile, buffer, 0)?;
        let count = tile.len() / size;
        for first in (0..count).step_by(longest_launch) {
            let end = count.min(first + longest_launch);
            stream.launch(
                &kernel,
                end - first,
                args![buffer, table, exponent_bits, two_adicity, first, end],
            )?;
        }
        stream.download(buffer, 0, tile)?;
    }
    Ok(())
}
