//! Many multiples of a curve's generator G, for making keys and benchmark inputs.
//!
//! This is fixed-base windowing: a table holds d 2^(w k) G for every digit d of every window k, so
//! a multiple costs one addition for each window and no doubling. See Brickell, Gordon, McCurley
//! and Wilson, *Fast Exponentiation with Precomputation* (Eurocrypt 1992).
//!
//! The scalars may be secrets. Every buffer that holds them, their digits or their partial sums is
//! cleared, but time and memory addresses depend on them.

mod cpu;
mod gpu;
mod table;

use ark_ec::short_weierstrass::Affine;
use proofmill_arith::{Curve, as_bytes, as_bytes_mut};
use proofmill_device::{Device, Result};

use crate::curve::CurveOps;
use crate::parallel;

pub(crate) use cpu::multiply as multiples_on_cpu;
pub use gpu::multiples_program;

/// `scalars[i]` times the generator. As the work proceeds, `count` is told from any thread how many
/// more are done.
pub fn multiples<C: Curve>(
    device: &Device,
    scalars: &[C::ScalarField],
    count: &(dyn Fn(usize) + Sync),
) -> Result<Vec<Affine<C>>> {
    let curve = CurveOps::of::<C>();
    let mut products = parallel::filled(Affine::identity(), scalars.len());
    let output = as_bytes_mut(&mut products);
    match device {
        Device::Cpu => cpu::multiply(curve, as_bytes(scalars), output, count),
        Device::Gpu(gpu) => gpu::multiply(gpu, curve, as_bytes(scalars), output, count)?,
    }
    Ok(products)
}
