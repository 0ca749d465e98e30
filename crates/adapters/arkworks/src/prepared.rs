//! An arkworks key on the devices.

use ark_ec::short_weierstrass::Affine;
use ark_groth16::{Proof, ProvingKey};
use ark_relations::gr1cs::ConstraintSynthesizer;
use proofmill_arith::{Curve, PairingCurve, Points};
use proofmill_device::Devices;
use proofmill_engine::typed::groth16::Prover;
use proofmill_engine::typed::groth16::ProverExt;
use proofmill_groth16::VerifyingKey;
use proofmill_groth16::{BareKey, Constraints, Queries};
use proofmill_msm::Options;
use rayon::prelude::*;

use crate::Error;
use crate::synthesis::{CONSTRAINTS, Synthesis, VALUES};

/// A proving key and its circuit's matrices, loaded onto devices. Any number of threads may prove
/// with it at once.
pub struct PreparedKey<E: PairingCurve>(Prover<E>);

impl<E: PairingCurve> PreparedKey<E> {
    /// Loads a copy of `key` onto `devices`. An arkworks key has no matrices, so `circuit` is run
    /// for them as it was at setup: it needs no values.
    ///
    /// The key may come from arkworks' default reduction or from ark-circom's.
    pub fn new(
        devices: &Devices,
        key: &ProvingKey<E>,
        circuit: impl ConstraintSynthesizer<E::ScalarField>,
        options: &Options,
    ) -> Result<Self, Error> {
        let synthesis = Synthesis::run(circuit, CONSTRAINTS, 0)?;
        let key = convert(key, synthesis.constraints()?)?;
        Ok(Self(Prover::load(devices, key, options)?))
    }

    /// A verified proof, blinded with fresh values from the operating system.
    ///
    /// `circuit` is run for its values alone, so its constraint system counts no constraints.
    pub fn prove(
        &self,
        circuit: impl ConstraintSynthesizer<E::ScalarField>,
    ) -> Result<Proof<E>, Error> {
        let (public, witness) =
            Synthesis::run(circuit, VALUES, self.0.key().wires())?.into_witness()?;
        Ok(convert_proof(self.0.prove_assigned(public, &witness)?))
    }

    /// The devices that proofs now run on, described.
    pub fn devices(&self) -> String {
        self.0.devices()
    }
}

/// A copy of `key`, joined with its circuit.
pub(crate) fn convert<E: PairingCurve>(
    key: &ProvingKey<E>,
    constraints: Constraints<E::ScalarField>,
) -> Result<proofmill_groth16::ProvingKey<E>, Error> {
    let key = BareKey {
        verifying_key: convert_verifying_key(&key.vk),
        queries: Queries {
            beta_g1: key.beta_g1,
            delta_g1: key.delta_g1,
            a: copy(&key.a_query),
            b1: copy(&key.b_g1_query),
            b2: copy(&key.b_g2_query),
            l: copy(&key.l_query),
            h: copy(&key.h_query),
        },
    };
    Ok(key.with_circuit(constraints)?)
}

pub(crate) fn convert_proof<E: PairingCurve>(proof: proofmill_groth16::Proof<E>) -> Proof<E> {
    let proofmill_groth16::Proof { a, b, c } = proof;
    Proof { a, b, c }
}

pub(crate) fn convert_verifying_key<E: PairingCurve>(
    key: &ark_groth16::VerifyingKey<E>,
) -> VerifyingKey<E> {
    VerifyingKey {
        alpha_g1: key.alpha_g1,
        beta_g2: key.beta_g2,
        gamma_g2: key.gamma_g2,
        delta_g2: key.delta_g2,
        ic: key.gamma_abc_g1.clone(),
    }
}

/// Most of a copy's time goes to faulting in fresh pages, which threads can share.
fn copy<C: Curve>(points: &[Affine<C>]) -> Points<C> {
    let points = points.par_iter().with_min_len(1 << 12).copied();
    points.collect::<Vec<_>>().into()
}
