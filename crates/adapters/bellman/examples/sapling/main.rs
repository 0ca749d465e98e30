//! A shielded Zcash payment, proved by proofmill with the parameters of the Sapling ceremony, and
//! validated by sapling-crypto.
//!
//!     PROOFMILL_DEVICE=cuda cargo run --release -p proofmill-bellman --example sapling

#[cfg(test)]
mod tests;

// The one change: these came from `sapling_crypto::circuit`.
use proofmill::sapling::{OutputParameters, SpendParameters};
use sapling_crypto::builder::{Builder, BundleType, UnauthorizedBundle};
use sapling_crypto::bundle::Authorized;
use sapling_crypto::note_encryption::Zip212Enforcement;
use sapling_crypto::value::NoteValue;
use sapling_crypto::zip32::ExtendedSpendingKey;
use sapling_crypto::{
    BatchValidator, Bundle, CommitmentTree, IncrementalWitness, Node, Note, Rseed,
};

type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

/// Stands for the hash of the transaction.
const SIGHASH: [u8; 32] = [7; 32];

fn spending_key() -> ExtendedSpendingKey {
    ExtendedSpendingKey::master(b"a seed for this example, and no funds").expect("a valid seed")
}

/// Spends a note of 50,000 zatoshi into one of 40,000. The builder adds a dummy second output.
fn unproved_payment() -> Result<UnauthorizedBundle<i64>> {
    let key = spending_key();
    let (_, address) = key.default_address();
    let note = Note::from_parts(
        address,
        NoteValue::from_raw(50_000),
        Rseed::AfterZip212([1; 32]),
    );
    let mut tree = CommitmentTree::empty();
    let earlier = (1..=5).map(|leaf| Node::from_scalar(leaf.into()));
    for leaf in earlier.chain([Node::from_cmu(&note.cmu())]) {
        tree.append(leaf).map_err(|()| "the tree is full")?;
    }
    let anchor = tree.root().into();
    let path = IncrementalWitness::from_tree(tree).and_then(|witness| witness.path());

    let mut builder = Builder::new(Zip212Enforcement::On, BundleType::DEFAULT, anchor);
    let viewing_key = key.to_diversifiable_full_viewing_key().fvk().clone();
    builder.add_spend(viewing_key, note, path.ok_or("the tree is empty")?)?;
    builder.add_output(None, address, NoteValue::from_raw(40_000), [0; 512])?;
    let built = builder.build::<SpendParameters, OutputParameters, _, _>(&[key], rand10::rng())?;
    Ok(built.ok_or("the bundle is empty")?.0)
}

fn pay(spend: &SpendParameters, output: &OutputParameters) -> Result<Bundle<Authorized, i64>> {
    let proved = unproved_payment()?.create_proofs(spend, output, rand10::rng(), ());
    let signing_keys = [spending_key().expsk().ask().clone()];
    Ok(proved.apply_signatures(rand10::rng(), SIGHASH, &signing_keys)?)
}

fn main() -> Result<()> {
    // The contents of sapling-spend.params and sapling-output.params.
    let (spend, output) = wagyu_zcash_parameters::load_sapling_parameters();
    let spend = SpendParameters::read(&spend[..], false)?;
    let output = OutputParameters::read(&output[..], false)?;

    let mut validator = BatchValidator::new();
    assert!(validator.check_bundle(pay(&spend, &output)?, SIGHASH));
    assert!(validator.validate(
        &spend.verifying_key(),
        &output.verifying_key(),
        rand10::rng()
    ));
    println!("sapling-crypto accepts the payment");
    Ok(())
}
