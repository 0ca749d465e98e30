//! The real circuits and parameters, judged with keys that sapling-crypto reads for itself.

use proofmill::Devices;
use proofmill::bellman::{Error, Parameters};
use proofmill::msm::Options;
use proofmill_testkit::{accelerator, cpu, is_real_gpu};
use sapling_crypto::value::NoteValue;
use sapling_crypto::{BatchValidator, circuit};
use wagyu_zcash_parameters::load_sapling_parameters;

use super::{OutputParameters, SIGHASH, SpendParameters, main, pay, unproved_payment};

fn load(devices: &Devices, [spend, output]: [&[u8]; 2]) -> (SpendParameters, OutputParameters) {
    // Only a card builds tables of this size quickly.
    let options = if is_real_gpu(devices) {
        Options::default()
    } else {
        Options::default().no_table()
    };
    let read = |bytes| Parameters::read(bytes, false).unwrap();
    (
        SpendParameters::new(devices, &read(spend), &options).unwrap(),
        OutputParameters::new(devices, &read(output), &options).unwrap(),
    )
}

#[test]
fn runs() {
    main().unwrap();
}

#[test]
fn sapling_crypto_accepts_a_payment_from_the_device() {
    let (spend_file, output_file) = load_sapling_parameters();
    let (spend, output) = load(&accelerator(), [&spend_file, &output_file]);
    let payment = pay(&spend, &output).unwrap();
    assert_eq!(payment.shielded_spends().len(), 1);
    assert_eq!(payment.shielded_outputs().len(), 2);

    let spend = circuit::SpendParameters::read(&spend_file[..], false).unwrap();
    let output = circuit::OutputParameters::read(&output_file[..], false).unwrap();
    let mut validator = BatchValidator::new();
    assert!(validator.check_bundle(payment, SIGHASH));
    assert!(validator.validate(
        &spend.verifying_key(),
        &output.verifying_key(),
        rand10::rng()
    ));
}

#[test]
fn swapped_files_and_incomplete_circuits_are_refused() {
    let (spend_file, output_file) = load_sapling_parameters();
    let error = SpendParameters::read(&output_file[..], false)
        .err()
        .unwrap();
    let expected = "the key has 5 public inputs, but the circuit needs 7";
    assert!(error.to_string().starts_with(expected), "{error}");

    let (spend, _) = load(&cpu(), [&spend_file, &output_file]);
    let whole = unproved_payment().unwrap().shielded_spends()[0]
        .zkproof()
        .clone();
    let mut short_path = whole.clone();
    short_path.auth_path.pop();
    let message = spend.prove(short_path).unwrap_err().to_string();
    assert!(message.contains("private variables"), "{message}");
    let mut with_gap = whole.clone();
    with_gap.auth_path[7] = None;
    assert!(matches!(spend.prove(with_gap), Err(Error::Bellman(_))));
    let no_anchor = circuit::Spend {
        anchor: None,
        ..whole
    };
    assert!(matches!(spend.prove(no_anchor), Err(Error::Bellman(_))));
}

/// A note of no value may have any path, but every level of it must still be hashed rightly.
#[test]
fn dummy_spends_prove_at_any_position() {
    let (spend_file, output_file) = load_sapling_parameters();
    let (spend, _) = load(&cpu(), [&spend_file, &output_file]);
    let payment = unproved_payment().unwrap();
    for position in [0, u32::MAX, 0x9e37_79b8] {
        let mut circuit = payment.shielded_spends()[0].zkproof().clone();
        circuit.value_commitment_opening.as_mut().unwrap().value = NoteValue::ZERO;
        for (level, step) in circuit.auth_path.iter_mut().flatten().enumerate() {
            *step = (-step.0.square(), position >> level & 1 == 1);
        }
        spend.prove(circuit).unwrap();
    }
}
