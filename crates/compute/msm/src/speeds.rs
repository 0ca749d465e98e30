//! Dividing work among devices by their measured speed.

use std::hash::BuildHasher;
use std::ops::Range;
use std::time::Instant;

use foldhash::quality::FixedState;
use proofmill_arith::Curve;
use proofmill_device::Error::OutOfMemory;
use proofmill_device::{Device, timeline};

use crate::backend::DeviceBases;
use crate::budget::Budget;
use crate::column::HostPoints;
use crate::cpu::cpu_seconds;
use crate::curve::CurveOps;
use crate::error::{Error, Result};
use crate::multiples::multiples_on_cpu;
use crate::options::Options;

/// Beside a GPU the CPU also feeds it, and has no table, so it gets less than its speed suggests.
const CPU_DISCOUNT: f64 = 0.5;
/// A device with less than this fraction of the fastest one's speed cannot repay its fixed costs.
const LEAST_USEFUL_SPEED: f64 = 0.02;
/// The terms of the first sum that is timed. Longer sums repeat its bases.
const FEWEST_TERMS: usize = 1 << 10;

/// Each device's fraction of a job, by its speed on sums over `C`. The fractions add up to one, and
/// may be zero.
///
/// With several devices the speeds are measured, unless only one sum is wanted. Measuring would then
/// take longer than the sum, so they are estimated.
pub fn relative_speeds<C: Curve>(devices: &[Device], options: &Options) -> Result<Vec<f64>> {
    relative_speeds_on(CurveOps::of::<C>(), devices, options)
}

pub(crate) fn relative_speeds_on(
    curve: &'static CurveOps,
    devices: &[Device],
    options: &Options,
) -> Result<Vec<f64>> {
    if devices.len() == 1 {
        return Ok(vec![1.0]);
    }
    let mut speeds = match (!options.is_single_use()).then(|| measured_speeds(curve, devices)) {
        // With no room to measure, the job itself says how much it needs.
        None | Some(Err(Error::Device(OutOfMemory { .. }))) => devices
            .iter()
            .map(|device| estimated_speed(curve, device))
            .collect(),
        Some(measured) => measured?,
    };
    for (device, speed) in devices.iter().zip(&mut speeds) {
        log::debug!("{} sums about {speed:.0} terms a second", device.id());
        if device.gpu().is_none() {
            *speed *= CPU_DISCOUNT;
        }
    }
    Ok(fractions(&speeds))
}

/// Terms a second, from the device's properties.
fn estimated_speed(curve: &CurveOps, device: &Device) -> f64 {
    const TERMS: usize = 1 << 18;
    /// Additions for each term, times products for each addition.
    const PRODUCTS: f64 = 20.0 * 10.0;
    let group = &curve.group;
    let multiplies = PRODUCTS * group.multiplies_per_product();
    match device.gpu() {
        Some(gpu) => gpu.info().multiplies_per_second / multiplies,
        None => TERMS as f64 / cpu_seconds(group, curve.scalars.field.bits(), TERMS),
    }
}

fn measured_speeds(curve: &'static CurveOps, devices: &[Device]) -> Result<Vec<f64>> {
    let _span = timeline::span("measure devices");
    let mut points = vec![0; FEWEST_TERMS * curve.group.affine_bytes()];
    multiples_on_cpu(
        curve,
        &dense_scalars(curve, FEWEST_TERMS),
        &mut points,
        &|_| (),
    );
    devices
        .iter()
        .map(|device| terms_per_second(curve, device, &points))
        .collect()
}

/// Scalars that look uniform. Any limbs below the modulus are the Montgomery form of some scalar.
fn dense_scalars(curve: &CurveOps, count: usize) -> Vec<u8> {
    let size = curve.scalars.field.bytes();
    let whole_bytes = (curve.scalars.field.bits() - 1) / 8;
    let mut scalars = vec![0; count * size];
    for (index, scalar) in scalars.chunks_exact_mut(size).enumerate() {
        for (limb, bytes) in scalar.chunks_exact_mut(8).enumerate() {
            bytes.copy_from_slice(&FixedState::default().hash_one((index, limb)).to_le_bytes());
        }
        scalar[whole_bytes..].fill(0);
    }
    scalars
}

/// Times ever larger sums over copies of `points`, until one is long enough for fixed costs not to
/// matter.
fn terms_per_second(curve: &'static CurveOps, device: &Device, points: &[u8]) -> Result<f64> {
    const LONG_ENOUGH: f64 = 0.004;
    const MOST_TERMS: usize = 1 << 20;
    let options = Options::default().no_table();
    let mut terms = FEWEST_TERMS;
    loop {
        let scalars = dense_scalars(curve, terms);
        let points = points.repeat(terms / FEWEST_TERMS);
        let bytes = device.gpu().map_or(0, |gpu| gpu.unreserved());
        let budget = Budget {
            bytes,
            at_most: bytes,
            concurrency: 1,
            vectors: 1,
            host_scalars: true,
        };
        let columns = vec![HostPoints::borrowed(curve, &points)];
        let bases = DeviceBases::prepare(device, columns, &options, budget)?;
        // The first run allocates, and may compile.
        let mut seconds = f64::INFINITY;
        for _ in 0..3 {
            let start = Instant::now();
            bases.sum_from_host(&[&scalars], None)?;
            seconds = seconds.min(start.elapsed().as_secs_f64());
        }
        if seconds >= LONG_ENOUGH || terms >= MOST_TERMS {
            return Ok(terms as f64 / seconds);
        }
        terms *= 4;
    }
}

/// Scales `speeds` to add up to one, once those that are too slow to be useful are set to zero.
fn fractions(speeds: &[f64]) -> Vec<f64> {
    let fastest = speeds.iter().copied().fold(0.0, f64::max);
    let useful = speeds.iter().map(|speed| {
        if *speed >= LEAST_USEFUL_SPEED * fastest {
            *speed
        } else {
            0.0
        }
    });
    let total: f64 = useful.clone().sum();
    useful.map(|speed| speed / total).collect()
}

/// Cuts `0..len` into consecutive ranges in proportion to `weights`, which are not all zero.
pub fn divide(len: usize, weights: &[f64]) -> Vec<Range<usize>> {
    let total: f64 = weights.iter().sum();
    let mut sum = 0.0;
    let mut start = 0;
    let range = |weight: &f64| {
        sum += weight;
        let end = (sum / total * len as f64).round() as usize;
        std::mem::replace(&mut start, end)..end
    };
    weights.iter().map(range).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn work_follows_speed_and_a_far_slower_device_gets_none() {
        assert_eq!(
            divide(1000, &fractions(&[300.0, 100.0])),
            [0..750, 750..1000]
        );
        assert_eq!(
            divide(1000, &fractions(&[1.0, 100.0, 100.0])),
            [0..0, 0..500, 500..1000]
        );
        assert_eq!(divide(1, &[0.3, 0.3, 0.3, 0.0]), [0..0, 0..1, 1..1, 1..1]);
    }
}
