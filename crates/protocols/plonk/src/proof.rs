//! A proof of either protocol.

use proofmill_arith::PairingCurve;
use proofmill_formats::Rejection;
use proofmill_formats::points::in_group;
use proofmill_msm::map_each;

use crate::variant::Variant;

/// Commitments and evaluations.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Proof<E: PairingCurve> {
    pub(crate) variant: Variant,
    /// In the order of [`Variant::point_names`].
    pub(crate) points: Vec<E::G1Affine>,
    /// In the order of [`Variant::scalar_names`].
    pub(crate) scalars: Vec<E::ScalarField>,
}

impl<E: PairingCurve> Proof<E> {
    /// Its protocol.
    pub fn variant(&self) -> Variant {
        self.variant
    }

    /// Checks that every point is in its group.
    pub(crate) fn validate(&self) -> Result<(), Rejection> {
        let check = |index: usize| {
            let name = self.variant.point_names()[index];
            in_group(&self.points[index]).map_err(|fault| Rejection::Point { name, fault })
        };
        map_each(self.points.len(), check).into_iter().collect()
    }
}

/// The items of a list whose length its variant fixes.
pub(crate) fn items<T: Copy, const N: usize>(list: &[T]) -> [T; N] {
    std::array::from_fn(|index| list[index])
}
