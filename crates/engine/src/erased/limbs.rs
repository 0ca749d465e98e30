//! Field elements and points to and from the form that arrays have: plain integers in little-endian 64-bit
//! limbs, `c0` before `c1`, `x` before `y`, and all zeros for the identity.

use std::sync::atomic::{AtomicUsize, Ordering};

use ark_ec::AffineRepr;
use ark_ec::short_weierstrass::Affine;
use ark_ff::{BigInteger, Field, PrimeField};
use proofmill_arith::Curve;
use proofmill_formats::PointFault;
use rayon::prelude::*;

use crate::error::{Error, ErrorKind, Result};

/// Fewer items than this are not worth another thread.
const SCALARS_IN_BLOCK: usize = 1 << 12;
const POINTS_IN_BLOCK: usize = 1 << 5;

/// Limbs in an element of `F`.
fn width<F: Field>() -> usize {
    F::extension_degree() as usize * <F::BasePrimeField as PrimeField>::BigInt::NUM_LIMBS
}

/// Limbs in a point.
pub fn point_width<C: Curve>() -> usize {
    2 * width::<C::BaseField>()
}

/// `None` unless the integer is below the modulus.
fn read_integer<F: PrimeField>(limbs: &[u64]) -> Option<F> {
    let mut integer = F::BigInt::default();
    integer.as_mut().copy_from_slice(limbs);
    F::from_bigint(integer)
}

fn read_coordinate<F: Field>(limbs: &[u64]) -> Option<F> {
    let parts = limbs.chunks_exact(width::<F::BasePrimeField>());
    // A part that is out of range ends the list early, and a short list is refused.
    F::from_base_prime_field_elems(parts.map_while(read_integer))
}

/// The coordinates in [`point_width`] limbs, which need not be on the curve.
pub fn read_coordinates<C: Curve>(limbs: &[u64]) -> std::result::Result<Affine<C>, PointFault> {
    let (x, y) = limbs.split_at(width::<C::BaseField>());
    let (x, y) = (read_coordinate(x).zip(read_coordinate(y))).ok_or(PointFault::Coordinate)?;
    // A `Curve` stores the identity as (0, 0).
    Ok(Affine::new_unchecked(x, y))
}

/// Converts items of `width` limbs in parallel, or gives the position of the first that fails.
fn read_all<T: Default + Send>(
    limbs: &[u64],
    width: usize,
    block: usize,
    read: impl Fn(&[u64]) -> Option<T> + Sync,
) -> Result<(Vec<T>, Option<usize>)> {
    if !limbs.len().is_multiple_of(width) {
        let problem = format_args!("the array does not consist of items of {width} limbs");
        return Err(Error::new(ErrorKind::Shape, problem));
    }
    // Noting a failure on the side lets each thread write straight into its part of the result.
    let first_bad = AtomicUsize::new(usize::MAX);
    let items = limbs.par_chunks_exact(width).with_min_len(block);
    let items = items.enumerate().map(|(index, item)| {
        let is_wanted = index < first_bad.load(Ordering::Relaxed);
        is_wanted.then(|| read(item)).flatten().unwrap_or_else(|| {
            first_bad.fetch_min(index, Ordering::Relaxed);
            T::default()
        })
    });
    let items = items.collect();
    let first_bad = first_bad.into_inner();
    Ok((items, (first_bad != usize::MAX).then_some(first_bad)))
}

/// Reads scalars into `List`, which can clear them even if one is refused. Messages call each a
/// `noun`, and count from `first`.
pub fn read_scalars<F: PrimeField, List: From<Vec<F>>>(
    limbs: &[u64],
    noun: &str,
    first: usize,
) -> Result<List> {
    let (scalars, first_bad) = read_all(limbs, width::<F>(), SCALARS_IN_BLOCK, read_integer)?;
    let scalars = List::from(scalars);
    first_bad.map_or(Ok(scalars), |index| {
        Err(Error::new(
            ErrorKind::Range,
            format_args!(
                "{noun} {} is not below the group order r; reduce it modulo r",
                first.saturating_add(index)
            ),
        ))
    })
}

/// Reads bases, which must be on the curve. Messages count them from `first`.
pub fn read_bases<C: Curve>(
    limbs: &[u64],
    check_subgroup: bool,
    first: usize,
) -> Result<Vec<Affine<C>>> {
    let read = |limbs: &[u64]| match read_coordinates::<C>(limbs)? {
        point if point.is_zero() => Ok(point),
        point if !point.is_on_curve() => Err(PointFault::OffCurve),
        point if !check_subgroup || point.is_in_correct_subgroup_assuming_on_curve() => Ok(point),
        _ => Err(PointFault::OffSubgroup),
    };
    let width = point_width::<C>();
    let (points, first_bad) = read_all(limbs, width, POINTS_IN_BLOCK, |limbs| read(limbs).ok())?;
    first_bad.map_or(Ok(points), |index| {
        let fault = read(&limbs[index * width..][..width]).err();
        Err(Error::new(
            ErrorKind::Point,
            format_args!(
                "base {} {}; check the curve, and give plain affine coordinates",
                first.saturating_add(index),
                fault.unwrap_or(PointFault::OffCurve)
            ),
        ))
    })
}

pub fn write_scalars<F: PrimeField>(scalars: &[F]) -> Vec<u64> {
    let mut limbs = vec![0; scalars.len() * width::<F>()];
    (limbs.par_chunks_exact_mut(width::<F>()).zip(scalars))
        .with_min_len(SCALARS_IN_BLOCK)
        .for_each(|(limbs, scalar)| limbs.copy_from_slice(scalar.into_bigint().as_ref()));
    limbs
}

pub fn write_point<C: Curve>(point: Affine<C>) -> Vec<u64> {
    let parts = [&point.x, &point.y].map(Field::to_base_prime_field_elements);
    write_scalars(&parts.into_iter().flatten().collect::<Vec<_>>())
}
