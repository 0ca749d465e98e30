//! One proof from several machines, none of which holds the whole key.
//!
//! Each worker keeps a [`KeyShard`] and answers a witness with [`PartialSums`]. The driver's
//! [`Assembler`] adds them up, blinds and verifies, so the blinding values never leave it.

use std::ops::Range;

use ark_ec::{AffineRepr, CurveGroup};
use proofmill_arith::PairingCurve;
use proofmill_device::Device;
use proofmill_formats::PointFault;
use proofmill_formats::points::in_group;
use proofmill_msm::Options;

use super::blinding::{BlindingKey, Sums};
use super::key::ProvingKey;
use super::part::{KeyPart, Ranges};
use crate::check::check_shape;
use crate::error::Error;
use crate::proof::Proof;
use crate::verify::Verifier;

/// The sums over one shard's points. They are not blinded, so they are as secret as the witness.
pub struct PartialSums<E: PairingCurve> {
    /// Over A, and over L and H together.
    pub in_g1: [E::G1Affine; 2],
    /// The sum over the points B2, which is the only one in G2.
    pub in_g2: E::G2Affine,
}

/// One range of each of a key's lists of points, on one device. It reads no other point, but holds
/// the whole matrices, since a range of H needs the whole quotient.
pub struct KeyShard<E: PairingCurve> {
    wires: usize,
    part: KeyPart<E>,
}

impl<E: PairingCurve> KeyShard<E> {
    /// Loads shard `index` of `count` equal ones onto `device`.
    pub fn new(
        device: &Device,
        key: &ProvingKey<E>,
        index: u32,
        count: u32,
        options: &Options,
    ) -> Result<Self, Error> {
        if index >= count {
            let cause = format!("there is no shard {index} among {count}, counted from 0");
            return Err(Error::Unsupported(cause));
        }
        KeyPart::<E>::load_kernels(device, options)?;
        let ranges = Ranges {
            wires: equal_range(key.wires, index, count),
            h: equal_range(key.queries.h.len(), index, count),
        };
        Ok(Self {
            wires: key.wires,
            part: KeyPart::prepare(device, key, &key.matrices()?, &ranges, options)?,
        })
    }

    /// This shard's sums for the whole `witness`.
    pub fn sums(&self, witness: &[E::ScalarField]) -> Result<PartialSums<E>, Error> {
        check_shape(self.wires, witness)?;
        let Sums { a, b, c } = self.part.finish(&self.part.sum(&[witness])?[0]);
        Ok(PartialSums {
            in_g1: [a, c].map(CurveGroup::into_affine),
            in_g2: b.into_affine(),
        })
    }

    /// The name and model of its device, for messages.
    pub fn device(&self) -> String {
        self.part.device().to_string()
    }
}

/// Range `index` of the `count` that tile `0..len`. Their lengths differ by at most one.
fn equal_range(len: usize, index: u32, count: u32) -> Range<usize> {
    let boundary = |index: u32| (len as u128 * u128::from(index) / u128::from(count)) as usize;
    boundary(index)..boundary(index + 1)
}

/// Why the workers' sums gave no proof.
#[derive(Debug, thiserror::Error)]
pub enum AssemblyError {
    /// A worker's answer is not made of group elements.
    #[error("a sum from shard {shard} {fault}; its worker or the network is faulty")]
    Sum {
        /// The position of the answer.
        shard: usize,
        /// What is wrong with the point.
        fault: PointFault,
    },
    /// They are, and the proof fails its check or could not be blinded.
    #[error(transparent)]
    Proof(#[from] Error),
}

/// What makes a proof of the sums of all shards. It reads none of the key's lists of points.
pub struct Assembler<E: PairingCurve> {
    blinding: BlindingKey<E>,
    verifier: Verifier<E>,
}

impl<E: PairingCurve> Assembler<E> {
    /// Prepares for proofs under `key`.
    pub fn new(key: &ProvingKey<E>) -> Self {
        Self {
            // It checks our own work, and proving with such a key is allowed.
            verifier: Verifier::new(&key.verifying_key).allow_forgeable_key(),
            blinding: BlindingKey::new(&key.verifying_key),
        }
    }

    /// A freshly blinded proof that verifies for the signals `public`.
    ///
    /// The sums are not trusted, so each is checked to lie in its group, and an error names its shard.
    pub fn assemble(
        &self,
        public: &[E::ScalarField],
        parts: &[PartialSums<E>],
    ) -> Result<Proof<E>, AssemblyError> {
        let mut total = Sums::zero();
        for (shard, PartialSums { in_g1, in_g2 }) in parts.iter().enumerate() {
            (in_g1.iter().try_for_each(in_group))
                .and_then(|()| in_group(in_g2))
                .map_err(|fault| AssemblyError::Sum { shard, fault })?;
            let [a, c] = in_g1.map(AffineRepr::into_group);
            let b = in_g2.into_group();
            total = total + Sums { a, b, c };
        }
        let proof = self
            .blinding
            .fresh()?
            .apply(&total)
            .ok_or(Error::InvalidProof)?;
        self.verifier.verify(public, &proof)?;
        Ok(proof)
    }
}
