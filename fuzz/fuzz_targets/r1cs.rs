//! A circuit: parsed, evaluated, and made into a key of each proof system.
#![no_main]

use ark_bn254::Bn254;
use proofmill_device::Devices;
use proofmill_engine::typed::groth16::dev_setup;
use proofmill_formats::R1csFile;
use proofmill_fuzz::{Outcome, is_sampled, on_curve};
use proofmill_groth16::check_witness;

fn read(bytes: &[u8]) -> Outcome {
    let file = R1csFile::from_bytes("input", bytes.to_vec().into())?;
    on_curve!(file.curve(), E => {
        let circuit = file.parse::<E>()?;
        _ = check_witness(&circuit, &vec![1.into(); circuit.wires()]);
        if !is_sampled(bytes) {
            return Ok(());
        }
        proofmill_shockwave::index(&Devices::cpu(), &circuit)?;
    });
    let key = dev_setup::<Bn254>(&Devices::cpu(), &file.parse::<Bn254>()?)?;
    key.validate().unwrap();
    Ok(())
}

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| proofmill_fuzz::run(read, bytes));
