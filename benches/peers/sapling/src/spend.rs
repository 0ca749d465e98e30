//! A real Spend, and sapling-crypto's verdict on its proofs.

use anyhow::{Context, Result, anyhow};
use bls12_381::Bls12;
use groth16::Proof;
use sapling_crypto::circuit::{PreparedSpendVerifyingKey, Spend, SpendParameters};
use sapling_crypto::prover::SpendProver;
use sapling_crypto::value::{NoteValue, ValueCommitTrapdoor, ValueCommitment};
use sapling_crypto::zip32::ExtendedSpendingKey;
use sapling_crypto::{MerklePath, Node, Note, Rseed, SaplingVerificationContext};

/// The circuit for a note somewhere in a full tree, and a test of its proofs.
pub fn new(key: PreparedSpendVerifyingKey) -> Result<(Spend, impl Fn(&Proof<Bls12>) -> bool)> {
    let spending_key = ExtendedSpendingKey::master(&[1; 32]).context("a bad seed")?;
    let (_, address) = spending_key.default_address();
    let value = NoteValue::from_raw(50_000);
    let rseed = Rseed::AfterZip212([2; 32]);
    let note = Note::from_parts(address, value, rseed);

    let wide = || std::array::from_fn(|_| rand::random());
    let sibling = |_| Node::from_scalar(bls12_381::Scalar::from_bytes_wide(&wide()));
    let position = u64::from(rand::random::<u32>());
    let path = MerklePath::from_parts((0..32).map(sibling).collect(), position.into());
    let path = path.map_err(|()| anyhow!("a path has 32 nodes"))?;
    let anchor = path.root(Node::from_cmu(&note.cmu())).into();

    let alpha = jubjub::Fr::from_bytes_wide(&wide());
    let rcv = ValueCommitTrapdoor::random(rand::rng());
    let cv = ValueCommitment::derive(value, rcv.clone());
    let proving = spending_key.expsk().proof_generation_key();
    let viewing = proving.to_viewing_key();
    let nullifier = note.nf(viewing.nk(), position);
    let rk = viewing.rk(alpha);
    let sighash = [3; 32];
    let signer = spending_key.expsk().ask().randomize(&alpha);
    let signature = signer.sign(rand::rng(), &sighash);

    let diversifier = *address.diversifier();
    let prepare = SpendParameters::prepare_circuit;
    let circuit = prepare(proving, diversifier, rseed, value, alpha, rcv, anchor, path);
    let is_valid = move |proof: &Proof<Bls12>| {
        let mut context = SaplingVerificationContext::new();
        let proof = proof.clone();
        context.check_spend(
            &cv,
            anchor,
            &nullifier.0,
            rk,
            &sighash,
            signature,
            proof,
            &key,
        )
    };
    Ok((circuit.context("a bad diversifier")?, is_valid))
}
