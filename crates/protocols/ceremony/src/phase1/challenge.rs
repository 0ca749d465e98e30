//! The hash of an accumulator, which the next contribution must answer.

use std::io::Write;

use ark_ec::AffineRepr;
use proofmill_device::timeline;
use proofmill_formats::SnarkjsCurve;

use super::accumulator::{Accumulator, Part, Shape};
use super::record::{Anchors, Record};
use crate::Hash;
use crate::encoding::uncompressed;
use crate::error::Result;
use crate::job::{Run, cost};

/// Copies of a generator that are hashed or written at a time.
const REPEATED: usize = 1 << 12;

/// What stands for the response before the first contribution.
pub(super) fn no_response() -> Hash {
    *blake2b_simd::blake2b(&[]).as_array()
}

/// Gives `take` so many copies of `point`. It costs a [`cost::HASH`].
pub(super) fn repeat(
    run: &Run<'_>,
    point: &[u8],
    count: usize,
    take: &mut dyn FnMut(&[u8]) -> Result<()>,
) -> Result<()> {
    let copies = point.repeat(count.min(REPEATED));
    (0..count).step_by(REPEATED).try_for_each(|done| {
        let piece = &copies[..(count - done).min(REPEATED) * point.len()];
        take(piece)?;
        run.advance(cost::HASH, piece.len())
    })
}

/// The challenge of a new ceremony, whose points are all generators. It costs a [`cost::HASH`].
pub(super) fn first_challenge<E: SnarkjsCurve>(run: &Run<'_>, shape: Shape) -> Result<Hash> {
    let _span = timeline::span("hash first challenge");
    let generators = [
        uncompressed(&[E::G1Affine::generator()]),
        uncompressed(&[E::G2Affine::generator()]),
    ];
    let mut hasher = blake2b_simd::State::new();
    hasher.update(&no_response());
    for part in Part::ALL {
        repeat(
            run,
            &generators[usize::from(part.is_in_g2())],
            shape.len(part),
            &mut |bytes| {
                hasher.update(bytes);
                Ok(())
            },
        )?;
    }
    Ok(*hasher.finalize().as_array())
}

/// The challenge and the anchors that `records` lead to.
pub(super) fn state_after<E: SnarkjsCurve>(
    run: &Run<'_>,
    ceremony: Shape,
    records: &[Record<E>],
) -> Result<(Hash, Anchors<E>)> {
    Ok(match records.last() {
        Some(last) => (last.next_challenge, last.anchors),
        None => (first_challenge::<E>(run, ceremony)?, Anchors::generators()),
    })
}

/// The challenge that follows `response`, whose points are stored in `lists`. What is hashed goes to `out` too. It
/// costs a [`cost::HASH`].
pub(super) fn next_challenge<E: SnarkjsCurve>(
    run: &Run<'_>,
    response: &Hash,
    lists: &Accumulator,
    out: &mut (dyn Write + Send),
) -> Result<Hash> {
    let _span = timeline::span("hash next challenge");
    let mut hasher = blake2b_simd::State::new();
    let mut take = |bytes: &[u8]| {
        hasher.update(bytes);
        Ok(out.write_all(bytes)?)
    };
    take(response)?;
    for part in Part::ALL {
        if part.is_in_g2() {
            run.uncompress::<E::G2Curve>(lists.bytes(part), &mut take)?;
        } else {
            run.uncompress::<E::G1Curve>(lists.bytes(part), &mut take)?;
        }
    }
    Ok(*hasher.finalize().as_array())
}
