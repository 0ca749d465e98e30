//! What devices send back, and the host's last doublings.

use std::any::TypeId;
use std::marker::PhantomData;

use ark_ec::short_weierstrass::{Bucket, Projective};
use proofmill_arith::{Curve, Element, as_bytes};

/// One device's share of a sum: sets of `window` XYZZ points T, S_0, S_1, ..., where set s stands
/// for 2^(window s) (T + S_0 + 2 S_1 + 4 S_2 + ...).
#[derive(Clone, Default)]
pub(crate) struct Partial {
    pub window: usize,
    pub bytes: Vec<u8>,
}

impl Partial {
    pub fn of_point<C: Curve>(point: Bucket<C>) -> Self {
        Self {
            window: 1,
            bytes: as_bytes(&[point.x, point.y, point.zz, point.zzz]).to_vec(),
        }
    }

    fn evaluate<C: Curve>(&self) -> Bucket<C> {
        let size = size_of::<C::BaseField>();
        let point = |bytes: &[u8]| {
            let [x, y, zz, zzz] =
                std::array::from_fn(|i| C::BaseField::from_limb_bytes(&bytes[i * size..][..size]));
            // Only a damaged base or a faulty device gives such a point, and then no answer is right.
            if [x, y, zz, zzz].iter().all(Element::is_reduced) {
                Bucket { x, y, zz, zzz }
            } else {
                Bucket::ZERO
            }
        };
        let mut sum = Bucket::ZERO;
        for (position, bytes) in self.bytes.chunks_exact(4 * size).enumerate().rev() {
            // Going down from one set's T to the next set's top S passes two bits; S_0 to T passes none.
            let place = position % self.window;
            let doublings = usize::from(place > 0) + usize::from(place + 1 == self.window);
            (0..doublings).for_each(|_| sum.double_in_place());
            sum += &point(bytes);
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

    pub(crate) fn merge(&mut self, other: Self) {
        self.0
            .iter_mut()
            .zip(other.0)
            .for_each(|(own, other)| own.1.extend(other.1));
    }

    /// The sum over the base vector `handle`.
    ///
    /// # Panics
    /// If the handle is from another builder and names no vector of its curve here.
    pub fn get<C: Curve>(&self, handle: Handle<C>) -> Projective<C> {
        self.column(handle.0)
    }

    /// The sum over the column at `index`, which must be on the curve `C`.
    #[doc(hidden)]
    pub fn column<C: Curve>(&self, index: usize) -> Projective<C> {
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
