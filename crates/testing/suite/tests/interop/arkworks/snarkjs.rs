//! Keys that came from snarkjs, and proofs that go to it.

use ark_bn254::Bn254;
use ark_groth16::{ProvingKey, VerifyingKey};
use proofmill::Devices;
use proofmill::arkworks::{PreparedKey, proof_to_json, verifying_key_to_json};
use proofmill::formats::{R1csFile, SnarkjsCurve, WtnsFile, ZkeyFile, public_to_json};
use proofmill::msm::Options;
use proofmill_formats::R1csExt;
use proofmill_groth16::ZkeyExt;
use proofmill_testkit::{assert_snarkjs_verifies, cpu, on_each_backend};

use crate::arkworks::circuits::{Chain, Table};
use crate::arkworks::proofs::{accepts, setup};

/// ark-circom puts a zkey's points into a `ProvingKey` as they are, and needs a type parameter to
/// say so.
fn check_key_from_a_zkey(devices: &Devices) {
    let file = |name| {
        format!(
            "{}/../../../examples/cube/{name}",
            env!("CARGO_MANIFEST_DIR")
        )
    };
    let zkey = ZkeyFile::open(file("circuit.zkey")).unwrap();
    let r1cs = R1csFile::open(file("circuit.r1cs")).unwrap();
    let witness = WtnsFile::open(file("witness.wtns")).unwrap();
    let zkey = zkey.parse::<Bn254>().unwrap();
    let r1cs = r1cs.parse::<Bn254>().unwrap();
    let key = ProvingKey::<Bn254> {
        vk: VerifyingKey {
            alpha_g1: zkey.verifying_key.alpha_g1,
            beta_g2: zkey.verifying_key.beta_g2,
            gamma_g2: zkey.verifying_key.gamma_g2,
            delta_g2: zkey.verifying_key.delta_g2,
            gamma_abc_g1: zkey.verifying_key.ic.clone(),
        },
        beta_g1: zkey.queries().beta_g1,
        delta_g1: zkey.queries().delta_g1,
        a_query: zkey.queries().a.iter().collect(),
        b_g1_query: zkey.queries().b1.iter().collect(),
        b_g2_query: zkey.queries().b2.iter().collect(),
        h_query: zkey.queries().h.iter().collect(),
        l_query: zkey.queries().l.iter().collect(),
    };
    let row = |row| r1cs.constraint(row).map(|side| side.terms().collect());
    let circuit = Table {
        public: r1cs.public(),
        values: witness.parse::<Bn254>().unwrap()[1..].to_vec(),
        rows: (0..r1cs.constraints()).map(row).collect(),
    };

    let prepared = PreparedKey::new(devices, &key, circuit.clone(), &Options::default());
    let proof = prepared.unwrap().prove(circuit.clone()).unwrap();
    assert!(accepts(&key, &circuit.values[..circuit.public], &proof));
}

on_each_backend! {
    key_from_a_zkey => check_key_from_a_zkey;
}

#[test]
fn snarkjs_verifies_the_json() {
    fn check<E: SnarkjsCurve>() {
        let circuit = Chain::blank(5).from(4);
        let key = setup::<E>(circuit);
        let prepared = PreparedKey::new(&cpu(), &key, circuit, &Options::default()).unwrap();
        assert_snarkjs_verifies(
            &verifying_key_to_json(&key.vk),
            &public_to_json(&circuit.public()),
            &proof_to_json(&prepared.prove(circuit).unwrap()),
        );
    }
    check::<Bn254>();
    check::<ark_bls12_381::Bls12_381>();
}
