//! How a key divides a GPU's memory. The order is fixed:
//!
//! 1. The NTTs' tables, one proof's vectors, and the least that an MSM can work in. This is the floor.
//! 2. The key's polynomials and their values on the cosets. Without room for them, each use uploads and
//!    transforms what it needs, and each launch is waited for, so that its vectors are freed at once.
//! 3. The vectors of further proofs, and the MSM's table.

use proofmill_arith::PairingCurve;
use proofmill_device::{Device, footprint};
use proofmill_msm::{Budget, Options, OptionsExt};
use proofmill_poly::ntt::{Ntt, NttExt};

use super::cosets::COSETS;
use crate::error::Result;
use crate::variant::{OVERHANG, Variant};
use crate::zkey::Zkey;

/// The polynomials that are kept, in units of the domain: 8 of coefficients, 3 of σ, the roots, and 7 on
/// each coset.
const KEPT: usize = 8 + 3 + 1 + 7 * COSETS;
/// With the planner's own window, an MSM can stream any key through this much at a tolerable speed.
const STREAMING_BYTES: usize = 12 << 20;
/// A proof never has more vectors at once, and each is rounded up.
const MOST_VECTORS: usize = 16;
/// A stream that runs ahead holds about so many times the vectors that are in use.
const RUNNING_AHEAD: usize = 2;

pub(super) struct Division {
    /// Whether the key's polynomials stay on the device.
    pub keeps: bool,
    pub concurrency: usize,
    /// Everything but the MSM's memory.
    pub bytes: usize,
}

impl Division {
    /// `for_msm` is the least that one MSM needs.
    pub fn new<E: PairingCurve>(
        device: &Device,
        key: &Zkey<E>,
        for_msm: usize,
        options: &Options,
    ) -> Result<Self> {
        let (variant, n) = (key.verifying_key.variant, key.verifying_key.domain_size());
        let scalar = size_of::<E::ScalarField>();
        let polynomial = (n + OVERHANG) * scalar;
        let points = variant.used_powers(n) * size_of::<E::G1Affine>();
        let wiring = size_of_val(&key.additions[..]) + 3 * n * size_of::<u32>();
        // The most at once: PLONK's on a coset, and FFLONK's in its fourth round.
        let polynomials = match variant {
            Variant::Plonk => 24,
            Variant::Fflonk => 46,
        };
        let witness = (2 * key.wires + 2 * key.additions.len()) * scalar;
        let vectors = (polynomials * polynomial).max(witness + wiring + 4 * polynomial);
        let for_proof = vectors + MOST_VECTORS * footprint(vectors / 4).min(2 << 20) + (64 << 10);
        let tables = COSETS * Ntt::<E::ScalarField>::resident_bytes(key.verifying_key.log_size);
        let kept = KEPT * polynomial + wiring;
        let is_reused = options.uses_on_any_device().is_none_or(|uses| uses > 1);
        let with_kept = |concurrency: usize| Self {
            keeps: true,
            concurrency,
            bytes: tables + kept + concurrency * RUNNING_AHEAD * for_proof,
        };
        let least = Self {
            keeps: false,
            concurrency: 1,
            bytes: tables + for_proof,
        };
        let Some(gpu) = device.gpu() else {
            return Ok(if is_reused { with_kept(1) } else { least });
        };

        let available = gpu.unreserved();
        let floor = least.bytes + for_msm.max(STREAMING_BYTES.min(32 * points));
        if available < floor {
            return Err(gpu.shortage(floor, available).into());
        }
        // Bases that stream cost more than polynomials that do.
        let fits =
            |it: &Self| it.bytes + it.concurrency * (floor - least.bytes + 3 * points) <= available;
        let useful = Budget::concurrency_for(available, points, options);
        let mut choices = (1..=useful).rev().map(with_kept).filter(|_| is_reused);
        Ok(choices.find(fits).unwrap_or(least))
    }

    /// What the MSM may take, once the rest is reserved. An eighth is left for the self-test, and for
    /// whatever is prepared next.
    pub fn budget(&self, device: &Device, variant: Variant) -> Budget {
        let free = device.gpu().map_or(0, |gpu| gpu.unreserved());
        let is_batched = self.keeps && variant == Variant::Plonk;
        Budget {
            bytes: free / 8 * 7,
            at_most: free,
            concurrency: self.concurrency,
            vectors: if is_batched { 3 } else { 1 },
            host_scalars: false,
        }
    }
}
