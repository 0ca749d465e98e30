//! Parameters and their circuit, on the devices. Nothing here is generic, so the prover is compiled
//! once, whatever the circuits and libraries.

use ark_bls12_381::{Bls12_381, Fr};
use ark_ec::short_weierstrass::Affine;
use ark_ff::Zero;
use proofmill_arith::{Curve, Points};
use proofmill_device::Devices;
use proofmill_engine::typed::groth16::Prover;
use proofmill_engine::typed::groth16::ProverExt;
use proofmill_engine::typed::kept::{self, Identity};
use proofmill_groth16::{BareKey, Constraints, ProvingKey, Queries, Term, check_count};
use proofmill_msm::Options;
use rayon::prelude::*;

use crate::encoding::ProofBytes;
use crate::recorder::Values;
use crate::{Error, Parameters};

pub(crate) struct Loaded(Prover<Bls12_381>);

impl Loaded {
    pub fn new(
        devices: &Devices,
        parameters: &Parameters,
        circuit: Constraints<Fr>,
        options: &Options,
    ) -> Result<Self, Error> {
        Ok(Self(Prover::load(
            devices,
            join(parameters, circuit)?,
            options,
        )?))
    }

    /// The first proof, and the parameters on the devices of the environment, with no more work than
    /// `proofs` repay. The engine keeps them for later calls.
    pub fn with_first_proof(
        identity: Identity,
        parameters: &Parameters,
        circuit: Constraints<Fr>,
        values: Values,
        proofs: usize,
    ) -> Result<(Self, ProofBytes), Error> {
        let key = join(parameters, circuit)?;
        let (prover, proof) =
            kept::prove_first(identity, key, proofs, (values.public, &values.witness))?;
        Ok((Self(prover), ProofBytes::of(&proof)))
    }

    /// The number of private variables.
    pub fn private(&self) -> usize {
        self.0.key().queries().l.len()
    }

    pub fn prove(&self, values: Values) -> Result<ProofBytes, Error> {
        let proof = self.0.prove_assigned(values.public, &values.witness)?;
        Ok(ProofBytes::of(&proof))
    }

    pub fn devices(&self) -> String {
        self.0.devices()
    }
}

fn join(parameters: &Parameters, circuit: Constraints<Fr>) -> Result<ProvingKey<Bls12_381>, Error> {
    let head = &parameters.head;
    let private = circuit.wires - circuit.public - 1;
    // These say more about a wrong circuit than the counts in `spread` would.
    check_count("public inputs", head.verifying_key.public(), circuit.public)?;
    check_count("private variables", parameters.l.len(), private)?;
    let (in_a, in_b) = rayon::join(|| used_wires(&circuit, 0), || used_wires(&circuit, 1));
    let key = BareKey {
        verifying_key: head.verifying_key.clone(),
        queries: Queries {
            beta_g1: head.beta_g1,
            delta_g1: head.delta_g1,
            a: spread("points in A", &parameters.a, &in_a)?,
            b1: spread("points in B in G1", &parameters.b_g1, &in_b)?,
            b2: spread("points in B in G2", &parameters.b_g2, &in_b)?,
            l: parameters.l.clone(),
            h: parameters.h.clone(),
        },
    };
    Ok(key.with_circuit(circuit)?)
}

/// Whether each wire's column of a matrix is non-zero, which is when setup kept a point for it.
/// Terms of one row may cancel. Every input is in A, through the rows that setup appends.
fn used_wires(circuit: &Constraints<Fr>, matrix: usize) -> Vec<bool> {
    let is_input_in_a = |wire| matrix == 0 && wire <= circuit.public;
    let mut used: Vec<_> = (0..circuit.wires).map(is_input_in_a).collect();
    let mut unseen: Vec<&Term> = Vec::new();
    let value = |term: &&Term| circuit.coefficients[term.coefficient as usize];
    for row in circuit.terms[matrix].chunk_by(|one, next| one.row == next.row) {
        unseen.extend(
            row.iter()
                .filter(|term| used.get(term.wire as usize) == Some(&false)),
        );
        unseen.sort_unstable_by_key(|term| term.wire);
        for terms in unseen.chunk_by(|one, next| one.wire == next.wire) {
            used[terms[0].wire as usize] = !terms.iter().map(value).sum::<Fr>().is_zero();
        }
        unseen.clear();
    }
    used
}

/// A point for every wire: the next of `points` if it is used, and otherwise the identity.
fn spread<C: Curve>(
    what: &'static str,
    points: &Points<C>,
    used: &[bool],
) -> Result<Points<C>, Error> {
    let mut needed = 0;
    let place = |is_used: &bool| {
        needed += u32::from(*is_used);
        needed.checked_sub(1).filter(|_| *is_used)
    };
    let places = Vec::from_iter(used.iter().map(place));
    check_count(what, points.len(), needed as usize)?;
    let point = |place: Option<u32>| place.and_then(|place| points.get(place as usize));
    let all = places
        .into_par_iter()
        .with_min_len(1 << 12)
        .map(point)
        .map(Option::unwrap_or_default);
    Ok(all.collect::<Vec<Affine<C>>>().into())
}
