//! Ceremonies that snarkjs holds while the test runs.

use std::process::Command;

use ark_bls12_381::Bls12_381;
use ark_bn254::Bn254;
use proofmill_device::Devices;
use proofmill_formats::{PtauFile, SnarkjsCurve};
use proofmill_kzg::{Error, Verifier};
use proofmill_testkit::{accelerator, cpu};

use super::agreement::Sides;

fn check_ceremony<E: SnarkjsCurve>(backends: &[Devices]) {
    let folder = tempfile::tempdir().unwrap();
    let snarkjs = |words: &str, result: &str| {
        let output = Command::new("snarkjs")
            .arg("powersoftau")
            .args(words.split(' '))
            .current_dir(&folder)
            .output()
            .expect("scripts/test.sh installs snarkjs");
        assert!(output.status.success(), "{output:?}");
        let file = PtauFile::open(folder.path().join(result)).unwrap();
        assert_eq!((file.curve(), file.max_degree()), (E::ID, 30));
        file.parse::<E>(30).unwrap()
    };

    let fresh = snarkjs(&format!("new {} 4 fresh.ptau", E::ID), "fresh.ptau");
    let verifier = Verifier::<E>::new(fresh.powers_g1[0], fresh.powers_g2);
    assert!(matches!(verifier, Err(Error::Forgeable)));

    // A beacon is a contribution whose secret follows from its arguments.
    let ptau = snarkjs("beacon fresh.ptau final.ptau 0102030405 10", "final.ptau");
    for devices in backends {
        Sides::<E>::new(devices, &ptau.powers_g1, ptau.powers_g2).check_agreement();
    }
}

#[test]
fn on_bn254() {
    check_ceremony::<Bn254>(&[cpu(), accelerator()]);
}

#[test]
fn on_bls12_381() {
    check_ceremony::<Bls12_381>(&[cpu()]);
}
