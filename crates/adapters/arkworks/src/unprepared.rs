//! Proofs from a key that the caller holds. The engine keeps what the first one builds.

use ark_groth16::{Proof, ProvingKey};
use ark_relations::gr1cs::ConstraintSynthesizer;
use proofmill_arith::{PairingCurve, as_bytes};
use proofmill_engine::typed::kept::{Identity, KeptKey, make_room, prove_first};
use proofmill_groth16::Constraints;

use crate::Error;
use crate::prepared::{convert, convert_proof};
use crate::synthesis::{BOTH, Synthesis};

fn lists<E: PairingCurve>(key: &ProvingKey<E>) -> [&[u8]; 4] {
    [
        as_bytes(&key.a_query),
        as_bytes(&key.b_g2_query),
        as_bytes(&key.l_query),
        as_bytes(&key.h_query),
    ]
}

/// The caller may change any part of a key between calls, so all that a proof needs is read.
fn identity<E: PairingCurve>(key: &ProvingKey<E>) -> Identity {
    let vk = &key.vk;
    let (in_g1, in_g2) = ([vk.alpha_g1], [vk.beta_g2, vk.gamma_g2, vk.delta_g2]);
    let parts = [
        as_bytes(&in_g1),
        as_bytes(&in_g2),
        as_bytes(&vk.gamma_abc_g1),
    ];
    // No proof needs these, but a key is refused if they are damaged.
    let unused = [key.beta_g1, key.delta_g1];
    let header = Identity::new(parts.concat()).with((as_bytes(&unused), key.b_g1_query.len()));
    lists(key).into_iter().fold(header, Identity::with_list)
}

fn first<E: PairingCurve>(
    identity: Identity,
    key: &ProvingKey<E>,
    constraints: Constraints<E::ScalarField>,
    assigned: (usize, &[E::ScalarField]),
) -> Result<Proof<E>, Error> {
    make_room(lists(key).iter().map(|list| list.len()).sum());
    let (_, proof) = prove_first(identity, convert(key, constraints)?, 1, assigned)?;
    Ok(convert_proof(proof))
}

/// The circuit's constraints are recorded even for a kept key, since its code may look at them.
pub(crate) fn prove_circuit<E: PairingCurve>(
    key: &ProvingKey<E>,
    circuit: impl ConstraintSynthesizer<E::ScalarField>,
) -> Result<Proof<E>, Error> {
    let identity = identity(key);
    let run = || Synthesis::run(circuit, BOTH, key.a_query.len());
    if let Some(kept) = KeptKey::find(&identity) {
        return kept.prove_with(|| run()?.into_witness()).map(convert_proof);
    }
    let synthesis = run()?;
    let constraints = synthesis.constraints()?;
    let (public, witness) = synthesis.into_witness()?;
    first(identity, key, constraints, (public, &witness))
}

/// `constraints` is not called for a kept key.
pub(crate) fn prove_values<E: PairingCurve>(
    key: &ProvingKey<E>,
    constraints: impl FnOnce() -> Constraints<E::ScalarField>,
    public: usize,
    witness: &[E::ScalarField],
) -> Result<Proof<E>, Error> {
    let identity = identity(key);
    match KeptKey::find(&identity) {
        Some(kept) => Ok(convert_proof(kept.prove(public, witness)?)),
        None => first(identity, key, constraints(), (public, witness)),
    }
}
