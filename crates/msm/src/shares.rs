//! Dividing work among devices by their measured speed.

use std::ops::Range;
use std::time::Instant;

use ark_ec::CurveGroup;
use ark_ec::short_weierstrass::Projective;
use ark_ff::{AdditiveGroup, Field};
use proofmill_arith::{Curve, FieldSpec, GroupSpec, Scalar};
use proofmill_device::Error::OutOfMemory;
use proofmill_device::{Device, timeline};

use crate::column::Column;
use crate::cpu::cpu_seconds;
use crate::shard::{Budget, Shard};
use crate::{Error, Options, Result};

/// Beside a GPU the CPU also feeds it, and has no table, so it gets less than its speed suggests.
const CPU_DISCOUNT: f64 = 0.5;
/// A smaller share cannot repay its fixed costs.
const LEAST_SHARE: f64 = 0.02;

/// Each device's fraction of a job: by its speed on sums over `C`, which is measured if there is
/// more than one device, unless that would take longer than the one sum that is wanted. The
/// fractions add up to one, and may be zero.
pub fn shares<C: Curve>(devices: &[Device], options: &Options) -> Result<Vec<f64>> {
    if devices.len() == 1 {
        return Ok(vec![1.0]);
    }
    let estimated = || devices.iter().map(estimated_speed::<C>).collect();
    let speeds: Vec<f64> = match (!options.is_single_use()).then(|| measured_speeds::<C>(devices)) {
        // With no room to measure, the job itself says how much it needs.
        None | Some(Err(Error::Device(OutOfMemory { .. }))) => estimated(),
        Some(measured) => measured?,
    };
    let discounted = |(device, speed): (&Device, f64)| {
        log::debug!("{} sums about {speed:.0} terms a second", device.id());
        speed
            * if device.gpu().is_some() {
                1.0
            } else {
                CPU_DISCOUNT
            }
    };
    Ok(fractions(
        &devices
            .iter()
            .zip(speeds)
            .map(discounted)
            .collect::<Vec<_>>(),
    ))
}

/// Terms a second, from the device's properties.
fn estimated_speed<C: Curve>(device: &Device) -> f64 {
    const TERMS: usize = 1 << 18;
    /// Additions for each term, times products for each addition.
    const PRODUCTS: f64 = 20.0 * 10.0;
    let (group, bits) = (
        GroupSpec::of::<C>(),
        FieldSpec::of::<C::ScalarField>().bits(),
    );
    let multiplies =
        PRODUCTS * (2 * group.degree() - 1) as f64 * group.base().multiplies_per_product();
    match device.gpu() {
        Some(gpu) => gpu.info().multiplies_per_second / multiplies,
        None => TERMS as f64 / cpu_seconds(&group, bits, TERMS),
    }
}

fn measured_speeds<C: Curve>(devices: &[Device]) -> Result<Vec<f64>> {
    let _span = timeline::span("measure devices");
    let mut point = Projective::<C>::from(C::GENERATOR);
    let mut next = |_| {
        point = point.double() + C::GENERATOR;
        point
    };
    let points = Projective::normalize_batch(&(0..1024).map(&mut next).collect::<Vec<_>>());
    let speed = |device| {
        terms_per_second(device, |terms, measure| {
            measure(Column::borrowed(&points.repeat(terms / points.len())))
        })
    };
    devices.iter().map(speed).collect()
}

type Measure<'a, F> = &'a dyn Fn(Column<'_, F>) -> Result<f64>;

/// Times ever larger sums until one is long enough for fixed costs not to matter.
fn terms_per_second<F: Scalar>(
    device: &Device,
    with_bases: impl Fn(usize, Measure<'_, F>) -> Result<f64>,
) -> Result<f64> {
    const LONG_ENOUGH: f64 = 0.004;
    const MOST_TERMS: usize = 1 << 20;
    let mut terms = 1 << 10;
    loop {
        let seed = F::from(3u8).inverse().unwrap_or(F::ONE);
        let scalars: Vec<_> = std::iter::successors(Some(seed), |x| Some(Field::square(x) + seed))
            .take(terms)
            .collect();
        let seconds = with_bases(terms, &|column| {
            let bytes = device.gpu().map_or(0, |gpu| gpu.unreserved());
            let budget = Budget {
                bytes,
                at_most: bytes,
                lanes: 1,
                host_scalars: true,
            };
            let shard =
                Shard::prepare(device, vec![column], &Options::default().no_table(), budget)?;
            // The first run allocates, and may compile.
            (0..3).try_fold(f64::INFINITY, |least, _| {
                let start = Instant::now();
                shard.sum_from_host(&[&scalars], None)?;
                Ok(least.min(start.elapsed().as_secs_f64()))
            })
        })?;
        if seconds >= LONG_ENOUGH || terms >= MOST_TERMS {
            return Ok(terms as f64 / seconds);
        }
        terms *= 4;
    }
}

fn fractions(speeds: &[f64]) -> Vec<f64> {
    let fastest = speeds.iter().copied().fold(0.0, f64::max);
    let useful = speeds.iter().map(|speed| {
        if *speed >= LEAST_SHARE * fastest {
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
    let (mut sum, mut start) = (0.0, 0);
    let range = |weight: &f64| {
        sum += weight;
        let end = (sum / total * len as f64).round() as usize;
        std::mem::replace(&mut start, end)..end
    };
    weights.iter().map(range).collect()
}

/// Runs `work` on all `parts` at once: the last here, and each other on a thread of its own. Put
/// the CPU's part last, so that it runs in the caller's rayon pool.
pub fn on_each<P: Sync, T: Send>(parts: &[P], work: impl Fn(&P) -> T + Sync) -> Vec<T> {
    let Some((last, others)) = parts.split_last() else {
        return Vec::new();
    };
    std::thread::scope(|scope| {
        let threads: Vec<_> = others
            .iter()
            .map(|part| scope.spawn(|| work(part)))
            .collect();
        let own = work(last);
        let joined = threads.into_iter().map(|thread| {
            thread
                .join()
                .unwrap_or_else(|panic| std::panic::resume_unwind(panic))
        });
        joined.chain([own]).collect()
    })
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
