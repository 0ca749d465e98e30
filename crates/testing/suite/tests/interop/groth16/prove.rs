use ark_bls12_381::Bls12_381;
use ark_bn254::Bn254;
use proofmill_engine::typed::groth16::{Prover, dev_setup};
use proofmill_formats::{SnarkjsCurve, WtnsFile};
use proofmill_groth16::ZkeyFile;
use proofmill_msm::Options;
use proofmill_testkit::{accelerator, cpu};

use crate::groth16::tools::{EXAMPLES, assert_snarkjs_accepts, compile, example};

fn snarkjs_accepts_our_proofs<E: SnarkjsCurve>() {
    for name in EXAMPLES {
        let (circuit, witness) = compile::<E>(name);
        let key = dev_setup::<E>(&cpu(), &circuit).unwrap();
        for devices in [cpu(), accelerator()] {
            let prover = Prover::new(&devices, &key, &Options::default()).expect(name);
            let proof = prover.prove(&witness).expect(name);
            assert_snarkjs_accepts(&key, &witness[1..=key.public], &proof);
        }
    }
}

#[test]
fn snarkjs_accepts_our_bn254_proofs() {
    snarkjs_accepts_our_proofs::<Bn254>();
}

#[test]
fn snarkjs_accepts_our_bls12_381_proofs() {
    snarkjs_accepts_our_proofs::<Bls12_381>();
}

#[test]
fn snarkjs_accepts_our_proofs_from_its_own_key() {
    let key = ZkeyFile::open(example("cube", "circuit.zkey")).unwrap();
    let witness = WtnsFile::open(example("cube", "witness.wtns")).unwrap();
    let key = key.parse::<Bn254>().unwrap();
    let witness = witness.parse::<Bn254>().unwrap();
    for devices in [cpu(), accelerator()] {
        let prover = Prover::new(&devices, &key, &Options::default().uses(1)).unwrap();
        let proof = prover.prove(&witness).unwrap();
        assert_snarkjs_accepts(&key, &witness[1..=key.public], &proof);
    }
}
