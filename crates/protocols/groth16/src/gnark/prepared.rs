//! gnark's key on devices: the sums that its solver asks for, and one attempt at a proof.

use std::fmt;
use std::sync::Arc;

use ark_ec::CurveGroup;
use ark_ff::Zero;
use proofmill_arith::{PairingCurve, Secret, parallel};
use proofmill_device::{Devices, DevicesExt, timeline};
use proofmill_formats::points::in_group;
use proofmill_msm::{Bases, Options};

use super::key::Key;
use super::proof::Proof;
use super::solved::Solved;
use super::verify::{CommitmentVerifier, weights};
use crate::check::check_shape;
use crate::error::Error;
use crate::prover::check_count;

const VALUES_PER_TASK: usize = 1 << 14;

/// A key on devices. Any number of threads may use it at once.
pub struct PreparedKey<E: PairingCurve> {
    key: Arc<Key<E>>,
    groth16: crate::prover::PreparedKey<E>,
    verifier: CommitmentVerifier<E>,
    /// For each commitment, its basis and that times σ.
    bases: Vec<[Bases<E::G1Curve>; 2]>,
    has_gpu: bool,
}

impl<E: PairingCurve> PreparedKey<E> {
    /// Opens `devices`, and divides `key` among them.
    pub fn new(devices: &Devices, key: &Arc<Key<E>>, options: &Options) -> Result<Self, Error> {
        let groth16 = crate::prover::PreparedKey::new(devices, &key.groth16, options)?;
        // Most committed wires are the short limbs of range checks, which gain nothing from a table.
        let options = options.clone().no_table();
        let mut bases = Vec::new();
        for commitment in &key.commitments {
            let prepare = |list: usize| Bases::prepare(devices, &commitment.bases[list], &options);
            bases.push([prepare(0)?, prepare(1)?]);
        }
        Ok(Self {
            key: key.clone(),
            groth16,
            verifier: CommitmentVerifier::new(&key.verifying_key),
            bases,
            has_gpu: devices.open()?.iter().any(|device| device.gpu().is_some()),
        })
    }

    /// The part that is Groth's.
    pub fn groth16(&self) -> &crate::prover::PreparedKey<E> {
        &self.groth16
    }

    /// Commitment `index` to the `values` of its private wires, or `None` if that is outside its group.
    ///
    /// # Panics
    /// If the key has no such commitment.
    pub fn commit(
        &self,
        index: usize,
        values: &[E::ScalarField],
    ) -> Result<Option<E::G1Affine>, Error> {
        let _span = timeline::span("commit");
        let point = self.bases[index][0].msm(values)?.into_affine();
        Ok(in_group(&point).is_ok().then_some(point))
    }

    /// A freshly blinded proof that has passed the verifier, or `None` if it failed. If the key's hash
    /// is the user's own, the challenges are taken on trust.
    pub fn attempt(&self, solved: &Solved<E>) -> Result<Option<Proof<E>>, Error> {
        let (key, values, commitments) = (&self.key, solved.values(), &solved.commitments);
        check_shape(key.groth16.wires(), values)?;
        check_count("commitments", self.bases.len(), commitments.len())?;
        let wires = key.commitments.iter().map(|it| it.wires.challenge as usize);
        let challenges = Vec::from_iter(wires.map(|wire| values[wire]));
        let public = &values[1..=key.groth16.public()];
        if (key.hash)
            .is_some_and(|it| self.verifier.challenges(it, public, commitments) != challenges)
        {
            return Err(Error::OtherHash);
        }

        let knowledge = || self.knowledge(solved, &challenges);
        let groth16 = || match commitments.is_empty() {
            true => self.groth16.attempt(values),
            false => (self.groth16)
                .attempt_with(values, &|| self.verifier.offset(&challenges, commitments)),
        };
        let (groth16, knowledge) = if self.has_gpu && !commitments.is_empty() {
            std::thread::scope(|scope| {
                let knowledge = scope.spawn(knowledge);
                let groth16 = groth16();
                let knowledge = knowledge.join();
                (
                    groth16,
                    knowledge.unwrap_or_else(|panic| std::panic::resume_unwind(panic)),
                )
            })
        } else {
            (groth16(), knowledge())
        };
        Ok(groth16?.zip(knowledge?).map(|(groth16, knowledge)| Proof {
            groth16,
            commitments: commitments.clone(),
            knowledge,
        }))
    }

    /// The folded proof of knowledge, if it passes its check.
    fn knowledge(
        &self,
        solved: &Solved<E>,
        challenges: &[E::ScalarField],
    ) -> Result<Option<E::G1Affine>, Error> {
        let _span = timeline::span("prove knowledge");
        let (values, weights) = (solved.values(), weights(challenges));
        let mut sum = E::G1::zero();
        for (index, [_, shifted]) in self.bases.iter().enumerate() {
            let wires = &self.key.commitments[index].wires.private;
            let value = |place: usize| values[wires[place] as usize];
            let committed = Secret::from(parallel::map(wires.len(), VALUES_PER_TASK, value));
            sum += shifted.msm(&committed)? * weights[index];
        }
        let point = sum.into_affine();
        let is_valid =
            in_group(&point).is_ok() && self.verifier.knows(&weights, &solved.commitments, point);
        Ok(is_valid.then_some(point))
    }
}

/// Names the devices that took a part.
impl<E: PairingCurve> fmt::Display for PreparedKey<E> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.groth16.fmt(f)
    }
}
