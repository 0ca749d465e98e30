//! Parameters and their circuit, on the devices. Nothing here is generic, so the prover is compiled
//! once, whatever the circuits and libraries.

use ark_bls12_381::{Bls12_381, Fr};
use ark_ec::short_weierstrass::Affine;
use ark_ff::Zero;
use proofmill_arith::{Curve, Points};
use proofmill_device::Devices;
use proofmill_engine::typed::groth16::Prover;
use proofmill_engine::typed::groth16::ProverExt;
use proofmill_groth16::{BareKey, Constraints, Entry, Queries, check_count};
use proofmill_msm::Options;

use crate::encoding::ProofBytes;
use crate::recorder::Values;
use crate::{Error, Parameters};

pub(crate) struct Loaded {
    prover: Prover<Bls12_381>,
    /// The number of private variables.
    pub private: usize,
}

impl Loaded {
    pub fn new(
        devices: &Devices,
        parameters: &Parameters,
        circuit: Constraints<Fr>,
        options: &Options,
    ) -> Result<Self, Error> {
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
        let prover = Prover::load(devices, key.with_circuit(circuit)?, options)?;
        Ok(Self { prover, private })
    }

    /// Loads the parameters onto the devices of the environment, with no more work than `proofs`
    /// repay.
    pub fn for_few_proofs(
        parameters: &Parameters,
        circuit: Constraints<Fr>,
        proofs: usize,
    ) -> Result<Self, Error> {
        let options = Options::default().uses(proofs);
        Self::new(&Devices::from_environment()?, parameters, circuit, &options)
    }

    pub fn prove(&self, values: Values) -> Result<ProofBytes, Error> {
        let proof = self.prover.prove_assigned(values.public, &values.witness)?;
        Ok(ProofBytes::of(&proof))
    }

    pub fn devices(&self) -> String {
        self.prover.devices()
    }
}

/// Whether each wire's column of a matrix is non-zero, which is when setup kept a point for it.
/// Terms of one row may cancel. Every input is in A, through the rows that setup appends.
fn used_wires(circuit: &Constraints<Fr>, matrix: usize) -> Vec<bool> {
    let is_input_in_a = |wire| matrix == 0 && wire <= circuit.public;
    let mut used: Vec<_> = (0..circuit.wires).map(is_input_in_a).collect();
    let mut unseen: Vec<&Entry<Fr>> = Vec::new();
    for row in circuit.terms.chunk_by(|one, next| one.row == next.row) {
        let terms = row.iter().filter(|term| term.matrix == matrix);
        unseen.extend(terms.filter(|term| used.get(term.column as usize) == Some(&false)));
        unseen.sort_unstable_by_key(|term| term.column);
        for terms in unseen.chunk_by(|one, next| one.column == next.column) {
            let coefficient: Fr = terms.iter().map(|term| term.raw).sum();
            used[terms[0].column as usize] = !coefficient.is_zero();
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
    let needed = used.iter().filter(|is_used| **is_used).count();
    check_count(what, points.len(), needed)?;
    let mut points = points.iter();
    let point = |is_used: &bool| is_used.then(|| points.next()).flatten();
    let all = used.iter().map(point).map(Option::unwrap_or_default);
    Ok(all.collect::<Vec<Affine<C>>>().into())
}
