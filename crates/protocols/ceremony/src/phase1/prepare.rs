//! From powers of τ to Lagrange bases at τ, which is what a circuit's setup needs.

use std::ops::{Range, RangeInclusive};

use ark_ec::short_weierstrass::{Affine, Projective};
use ark_ff::AdditiveGroup;
use proofmill_arith::{Curve, Points, as_bytes, parallel};
use proofmill_formats::mapping::Scratch;
use proofmill_formats::ptau_sections::CONTRIBUTIONS;
use proofmill_formats::{PreparedPtau, PreparedPtauExt, PtauFile, PtauFileExt, SnarkjsCurve};
use proofmill_msm::pointwise::Interpolation;

use super::accumulator::{Accumulator, Part, Shape};
use super::contribute::load_kernels;
use super::file::{BASES, Ptau};
use crate::curve::for_curve;
use crate::error::Result;
use crate::job::{Draft, Job, Run, cost};
use crate::weights::Probe;
use crate::work::{overlapped, write};

/// Writes `ptau` with the bases of every size.
///
/// snarkjs forgets here that a file was truncated, and then cannot verify it. This does not.
pub fn prepare(job: &Job<'_>, ptau: &Ptau, out: &mut dyn Draft) -> Result<()> {
    for_curve!(ptau.curve(), prepare_on(job, ptau, out))
}

fn prepare_on<E: SnarkjsCurve>(job: &Job<'_>, ptau: &Ptau, out: &mut dyn Draft) -> Result<()> {
    ptau.require_roots::<E>()?;
    let (shape, lists, records) = (ptau.shape, ptau.accumulator()?, ptau.stored_records()?);
    let sizes = |part| 0..=shape.largest_basis(part);
    let costs = BASES.map(|(part, _)| cost_of::<E>(shape, part, sizes(part)));
    let run = job.start(cost::HASH * shape.total_bytes() + costs.iter().sum::<u64>());
    let copy = || -> Result<()> {
        shape.write_start(ptau.ceremony.power, 11, out)?;
        for part in Part::ALL {
            part.section().write_start(out, shape.bytes(part))?;
            run.copy(lists.bytes(part), out)?;
        }
        Ok(CONTRIBUTIONS.write(out, &[&records])?)
    };
    let (copied, loaded) = parallel::join(copy, || load_kernels::<E>(&run));
    copied.and(loaded)?;
    for (part, section) in BASES {
        section.write_start(out, shape.bases_bytes(part))?;
        if part.is_in_g2() {
            bases::<E::G2Curve>(&run, &lists, part, sizes(part), &mut |points| {
                write(out, as_bytes(points))
            })?;
        } else {
            bases::<E::G1Curve>(&run, &lists, part, sizes(part), &mut |points| {
                write(out, as_bytes(points))
            })?;
        }
    }
    Ok(())
}

/// The points that `file` would have for a domain of 2^`log_size` rows, had it been prepared.
pub fn bases_for_domain<E: SnarkjsCurve>(
    job: &Job<'_>,
    file: &PtauFile,
    log_size: u32,
) -> Result<PreparedPtau<E>> {
    let rest = file.without_bases(log_size)?;
    let ptau = Ptau::open(&file.source())?;
    let lists = ptau.accumulator()?;
    let (own, doubled) = (log_size..=log_size, log_size + 1..=log_size + 1);
    let costs = BASES.map(|(part, _)| cost_of::<E>(ptau.shape, part, own.clone()));
    let run = job
        .start(costs.iter().sum::<u64>() + cost_of::<E>(ptau.shape, Part::TauG1, doubled.clone()));
    load_kernels::<E>(&run)?;
    Ok(PreparedPtau {
        h: every::<E::G1Curve>(2, &run, &lists, Part::TauG1, doubled)?,
        lagrange_g1: every(1, &run, &lists, Part::TauG1, own.clone())?,
        lagrange_g2: every(1, &run, &lists, Part::TauG2, own.clone())?,
        alpha_lagrange: every(1, &run, &lists, Part::Alpha, own.clone())?,
        beta_lagrange: every(1, &run, &lists, Part::Beta, own)?,
        ..rest
    })
}

/// Every member of one basis, or with a `step` of two the odd ones.
fn every<C: Curve>(
    step: usize,
    run: &Run<'_>,
    lists: &Accumulator,
    part: Part,
    size: RangeInclusive<u32>,
) -> Result<Points<C>> {
    let mut members = Scratch::for_points::<C>((1 << size.end()) / step);
    let mut places = members.chunks_exact_mut(Points::<C>::POINT_BYTES);
    bases::<C>(run, lists, part, size, &mut |points| {
        for (point, place) in (points.iter().skip(step - 1).step_by(step)).zip(&mut places) {
            place.copy_from_slice(as_bytes(&[*point]));
        }
        Ok(())
    })?;
    Ok(members.into_points())
}

fn cost_of<E: SnarkjsCurve>(shape: Shape, part: Part, log_sizes: RangeInclusive<u32>) -> u64 {
    let summed =
        (1 << log_sizes.end()) + log_sizes.clone().map(|log_size| 1 << log_size).sum::<u64>();
    let products: usize = log_sizes.map(Interpolation::<E::G1Curve>::products).sum();
    (cost::PRODUCT * products as u64 + cost::SUM * summed) * shape.point_bytes(part) as u64
}

/// Gives `take` the bases of `part` for `log_sizes`, which are one size or start at zero, and then verifies them.
fn bases<C: Curve>(
    run: &Run<'_>,
    lists: &Accumulator,
    part: Part,
    log_sizes: RangeInclusive<u32>,
    take: &mut (dyn FnMut(&[Affine<C>]) -> Result<()> + Send),
) -> Result<()> {
    let (least, most) = (*log_sizes.start(), *log_sizes.end());
    let list = lists.list::<C>(part).start(1 << most);
    let probe = Probe::new()?;
    let expected = run.weigh(&list, &|start, weights| {
        probe.powers_in_bases(&log_sizes, start, weights)
    })?;
    let powers = Points::from_bytes(list.bytes.clone()).expect("a list has whole points");

    // The sizes up to a chunk go through the device together, and each larger one alone.
    let joint = if least == 0 {
        most.min(run.job.chunk.ilog2())
    } else {
        least
    };
    let batches = std::iter::once(least..=joint).chain((joint + 1..=most).map(|size| size..=size));
    let weights =
        |start: usize, weights: &mut [C::ScalarField]| probe.bases(list.len(), start, weights);
    let mut found = Projective::ZERO;
    for batch in batches {
        let interpolation = run.interpolate(&powers, batch.clone(), false)?;
        // Positions count from 1, with each basis at its own size.
        let positions = 1 << batch.start()..2usize << batch.end();
        let gather = |range: Range<usize>| {
            let (start, end) = (positions.start + range.start, positions.start + range.end);
            let parts = (start.ilog2()..=(end - 1).ilog2()).map(|log_size| {
                let size = 1 << log_size;
                interpolation.results(log_size, start.max(size) - size..end.min(2 * size) - size)
            });
            Ok(parts
                .reduce(|first, second| [first, second].concat())
                .unwrap_or_default())
        };
        overlapped(
            positions.len(),
            run.job.chunk,
            &gather,
            &mut |first, points: Vec<Affine<C>>| {
                let sum = || run.sum_of_results(&points, positions.start - 1 + first, &weights);
                let (taken, sum) = parallel::join(|| take(&points), sum);
                found += sum?;
                taken
            },
        )?;
    }
    if found != expected {
        return Err(run.miscalculated());
    }
    Ok(())
}
