//! What a back end does to a tile of points.

use proofmill_arith::Secret;

use super::digits::Digits;

pub(super) struct Step {
    pub kind: Kind,
    /// The points at the start of the tile that are left as they are.
    pub skip: usize,
    /// A factor for each point, or for each block of butterflies.
    pub digits: Secret<Digits>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Kind {
    SecretProducts,
    PublicProducts,
    /// (a, b) → (a + z b, a − z b), for points that lie 2 to this power apart.
    Butterflies(u32),
}

impl Step {
    /// How many consecutive products share a factor, as a power of two.
    pub fn log_sharing(&self) -> u32 {
        match self.kind {
            Kind::Butterflies(log_distance) => log_distance,
            _ => 0,
        }
    }

    pub fn products(&self) -> usize {
        self.digits.len() << self.log_sharing()
    }
}
