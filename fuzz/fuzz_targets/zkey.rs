//! A proving key: parsed, written back, checked, exported and proved with.
#![no_main]

use ark_bn254::Bn254;
use proofmill_device::Devices;
use proofmill_engine::typed::groth16::Prover;
use proofmill_formats::SnarkjsCurve;
use proofmill_fuzz::{Outcome, cube_witness, is_sampled, on_curve};
use proofmill_groth16::{Zkey, ZkeyExt, ZkeyFile};
use proofmill_msm::Options;

fn read(bytes: &[u8]) -> Outcome {
    let file = ZkeyFile::from_bytes("input", bytes.to_vec().into())?;
    _ = file.public();
    on_curve!(file.curve(), E => {
        let key = file.parse::<E>()?;
        assert_eq!(file.public().unwrap(), key.public);
        if !is_sampled(bytes) {
            return Ok(());
        }
        write_back(&key);
        _ = key.verifying_key.to_json();
        _ = file.check::<E>(&|_| ());
    });
    let key = file.parse::<Bn254>()?;
    let mut witness = cube_witness().to_vec();
    witness.resize(key.wires, 7.into());
    Prover::new(&Devices::cpu(), &key, &Options::default().uses(1))?.prove(&witness)?;
    Ok(())
}

fn write_back<E: SnarkjsCurve>(key: &Zkey<E>) {
    let mut written = Vec::new();
    key.write(&mut written).unwrap();
    let file = ZkeyFile::from_bytes("copy", written.into()).unwrap();
    let copy = file.parse::<E>().unwrap();
    assert!(copy.verifying_key == key.verifying_key);
    assert!(copy.coefficients().iter().eq(key.coefficients().iter()));
}

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| proofmill_fuzz::run(read, bytes));
