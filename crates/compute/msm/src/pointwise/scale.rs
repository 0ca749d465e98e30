//! Points times the terms of a geometric progression, which may be secret.

use ark_ec::short_weierstrass::Affine;
use proofmill_arith::{Curve, Secret, as_bytes_mut, erasing_stack, parallel};
use proofmill_device::{Device, Error};

use super::backend::Backend;
use super::constants::Constants;
use super::digits::{Digits, limbs_of};
use super::step::{Kind, Step};

/// Scalars that a thread recodes at a time.
const TASK: usize = 1 << 10;

/// The scalars `first` · `ratio`^i, from i = `start` on.
#[derive(Clone, Copy)]
pub struct Progression<'a, F> {
    /// The term for i = 0.
    pub first: &'a F,
    /// Each term over the one before.
    pub ratio: &'a F,
    /// The i of the first point.
    pub start: usize,
}

/// Multiplies each point by its term. As the work proceeds, `count` is told how many more products are done, and an
/// error from it ends the work.
///
/// No branch or address depends on the terms. Their copies in the host's heap, the threads' stacks and the card's
/// buffer are cleared. Those in a GPU's pinned memory are left to `DevicesExt::erase`.
pub fn scale<C: Curve, E: From<Error>>(
    device: &Device,
    points: &mut [Affine<C>],
    terms: Progression<'_, C::ScalarField>,
    count: &dyn Fn(usize) -> Result<(), E>,
) -> Result<(), E> {
    let backend = Backend::new(device, Constants::of::<C>(), points.len())?;
    let recoder = &backend.constants.recoder;
    let recode = |start: usize, digits: &mut [Digits]| {
        let scalars = &recoder.scalars;
        let ratio = limbs_of(terms.ratio);
        let mut term = scalars.mul(limbs_of(terms.first), scalars.pow(ratio, &[start as u64]));
        for digits in digits {
            *digits = recoder.digits(term);
            term = scalars.mul(term, ratio);
        }
    };
    let length = backend.tile_length();
    for (start, tile) in (terms.start..)
        .step_by(length)
        .zip(points.chunks_mut(length))
    {
        let mut digits = Secret::from(vec![[0; _]; tile.len()]);
        parallel::for_each_part(&mut digits, TASK, &|first, digits| {
            erasing_stack(|| recode(start + first, digits));
        });
        let step = Step {
            kind: Kind::SecretProducts,
            skip: 0,
            digits,
        };
        backend.run(as_bytes_mut(tile), &mut std::iter::once(step), count)?;
    }
    Ok(())
}
