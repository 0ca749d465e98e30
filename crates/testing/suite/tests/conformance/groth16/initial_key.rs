//! The setup's progress and its failing devices. The command's tests compare its files with snarkjs's.

use std::sync::Arc;

use ark_bn254::{Bn254, Fr};
use parking_lot::Mutex;
use proofmill_bench::ThrowawayCeremony;
use proofmill_device::DevicesExt;
use proofmill_device::{Devices, Faults};
use proofmill_engine::typed::groth16::setup;
use proofmill_formats::{PtauFile, R1cs};
use proofmill_groth16::Error;
use proofmill_testkit::{accelerator_name, cpu, random_values, rng};

struct Flipper;

impl Faults for Flipper {
    fn after_download(&self, bytes: &mut [u8]) {
        bytes[0] ^= 1;
    }
}

fn circuit(seed: u64) -> R1cs<Fr> {
    let side = |side| (0..).zip(random_values(4, &mut rng(seed + side))).collect();
    R1cs::new(4, 1, &[[0, 1, 2].map(side), [3, 4, 5].map(side)]).unwrap()
}

#[test]
fn a_faulty_device_is_an_error_unless_another_stands_by() {
    let ceremony = ThrowawayCeremony::<Bn254>::new(2).unwrap();
    let mut file = Vec::new();
    ceremony.ptau(&cpu()).unwrap().write(&mut file).unwrap();
    let ptau = PtauFile::from_bytes("pot.ptau", file.into()).unwrap();
    let faulty = |names: String| (names.parse::<Devices>().unwrap()).with_faults(Arc::new(Flipper));
    let outcome = setup::<Bn254>(&faulty(accelerator_name()), &circuit(0), &ptau, &|_| ());
    assert!(matches!(outcome, Err(Error::Device(_))));

    let devices = faulty(accelerator_name() + ",cpu");
    let reported = Mutex::new(Vec::new());
    let note = |done| reported.lock().push(done);
    let made = setup::<Bn254>(&devices.in_turn(), &circuit(0), &ptau, &note).unwrap();
    let is_key_of = |circuit| ceremony.key_test(&cpu(), &circuit).unwrap()(&made.key);
    assert!(is_key_of(circuit(0)) && !is_key_of(circuit(1)));
    let reported = reported.into_inner();
    assert!(reported.len() > 1 && reported.is_sorted() && reported.last() == Some(&1.0));
}
