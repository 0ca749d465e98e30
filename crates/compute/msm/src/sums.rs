//! What devices send back, and the host's last doublings.

use std::any::TypeId;
use std::marker::PhantomData;

use ark_ec::short_weierstrass::{Bucket, Projective};
use proofmill_arith::{Curve, ElementExt, Secret};

/// How points stand for a sum. They come in sets of `points`, T, S_0, S_1, ..., and set s stands for
/// 2^(window s) (T + 2^first_weight (S_0 + 2 S_1 + 4 S_2 + ...)).
#[derive(Clone, Copy)]
pub(crate) struct Weighting {
    pub window: usize,
    pub points: usize,
    pub first_weight: usize,
}

impl Weighting {
    /// A single point that is the whole sum.
    pub const POINT: Self = Self::one_point_a_set(0);

    pub const fn one_point_a_set(window: usize) -> Self {
        Self {
            window,
            points: 1,
            first_weight: 0,
        }
    }

    /// The log of a point's weight, which never falls from one point to the next.
    fn bit(&self, position: usize) -> usize {
        let within = (position % self.points).checked_sub(1);
        position / self.points * self.window + within.map_or(0, |j| j + self.first_weight)
    }
}

/// One device's part of a sum, as XYZZ points.
#[derive(Clone)]
pub(crate) struct Partial {
    pub weighting: Weighting,
    pub bytes: Secret<u8>,
}

impl Partial {
    /// A single XYZZ point.
    pub fn of_point(bytes: &[u8]) -> Self {
        Self {
            weighting: Weighting::POINT,
            bytes: bytes.to_vec().into(),
        }
    }

    /// Horner's rule, from the point of the greatest weight down.
    pub fn evaluate<C: Curve>(&self) -> Bucket<C> {
        let size = size_of::<C::BaseField>();
        let point = |bytes: &[u8]| {
            let [x, y, zz, zzz] =
                std::array::from_fn(|i| C::BaseField::from_limb_bytes(&bytes[i * size..][..size]));
            // Only a damaged base or a faulty device gives such a point, and then no answer is right.
            if [x, y, zz, zzz].iter().all(ElementExt::is_reduced) {
                Bucket { x, y, zz, zzz }
            } else {
                Bucket::ZERO
            }
        };
        let mut sum = Bucket::ZERO;
        for (position, bytes) in self.bytes.chunks_exact(4 * size).enumerate().rev() {
            sum += &point(bytes);
            let doublings =
                self.weighting.bit(position) - self.weighting.bit(position.saturating_sub(1));
            (0..doublings).for_each(|_| sum.double_in_place());
        }
        sum
    }
}

/// Names one base vector of a [`SharedBases`](crate::SharedBases).
pub struct Handle<C>(pub(crate) usize, pub(crate) PhantomData<fn() -> C>);

impl<C> Clone for Handle<C> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<C> Copy for Handle<C> {}

/// The sums of one scalar vector over several base vectors.
#[derive(Clone)]
pub struct Sums(Vec<(TypeId, Vec<Partial>)>);

impl Sums {
    /// Zero for columns of these curves.
    pub(crate) fn zero(curves: &[TypeId]) -> Self {
        Self(curves.iter().map(|curve| (*curve, Vec::new())).collect())
    }

    pub(crate) fn add(&mut self, column: usize, partial: Partial) {
        self.0[column].1.push(partial);
    }

    /// Adds another device's part of the same sums.
    pub(crate) fn merge(&mut self, other: Self) {
        for ((_, own), (_, other)) in self.0.iter_mut().zip(other.0) {
            own.extend(other);
        }
    }

    /// The sum over the base vector `handle`.
    ///
    /// # Panics
    /// If the handle is from another builder and names no vector of its curve here.
    pub fn get<C: Curve>(&self, handle: Handle<C>) -> Projective<C> {
        self.column(handle.0)
    }
}

/// What other layers need of [`Sums`], and users do not.
pub trait SumsExt: Sized {
    /// The sum over the column at `index`, which must be on the curve `C`.
    fn column<C: Curve>(&self, index: usize) -> Projective<C>;
}

impl SumsExt for Sums {
    fn column<C: Curve>(&self, index: usize) -> Projective<C> {
        let (curve, partials) = &self.0[index];
        assert_eq!(
            *curve,
            TypeId::of::<C>(),
            "the handle belongs to other bases"
        );
        partials
            .iter()
            .map(|partial| Projective::from(partial.evaluate::<C>()))
            .sum()
    }
}
