//! A witness: parsed, written back and checked against a circuit.
#![no_main]

use ark_bn254::Bn254;
use proofmill_formats::{WtnsFile, public_to_json};
use proofmill_fuzz::{Outcome, cube, on_curve};
use proofmill_groth16::check_witness;

fn read(bytes: &[u8]) -> Outcome {
    let file = WtnsFile::from_bytes("input", bytes.to_vec().into())?;
    on_curve!(file.curve(), E => {
        let witness = file.parse::<E>()?;
        let mut written = Vec::new();
        witness.write(&mut written).unwrap();
        let copy = WtnsFile::from_bytes("copy", written.into()).unwrap();
        assert_eq!(*copy.parse::<E>().unwrap(), *witness);
        _ = public_to_json(&witness[1..witness.len().min(4)]);
    });
    let circuit = cube();
    file.check_fits(file.curve(), circuit.wires())?;
    Ok(check_witness(&circuit, &file.parse::<Bn254>()?)?)
}

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| proofmill_fuzz::run(read, bytes));
