//! Files go both ways between the program and snarkjs.

use proofmill_testkit::accelerator_name;
use serde_json::json;

use crate::folder::{EXPORT, Folder, PROVE, VERIFY};

const TEST_KEY_WARNING: &str = "warning: circuit.zkey has had no contribution";

/// An example with the circuit from circom and the witness from snarkjs.
fn compiled(name: &str, curve: &str) -> Folder {
    let folder = Folder::compiled(name, curve);
    folder.snarkjs("wtns calculate circuit_js/circuit.wasm input.json witness.wtns");
    folder
}

#[test]
fn the_bundled_example_proves_without_a_warning_and_snarkjs_accepts_it() {
    let folder = Folder::cube();
    let theirs = folder.json("verification_key.json");
    let outcome = folder.proves("").logs(&["OK!", "verified"]);
    assert!(!outcome.stderr.contains("warning"), "{outcome:?}");
    folder.snarkjs(VERIFY);

    folder.write("verification_key.json", "");
    folder.run(EXPORT).succeeds();
    assert_eq!(folder.json("verification_key.json"), theirs);
}

#[test]
fn a_dev_setup_key_with_no_public_signals_serves_both_provers() {
    let folder = compiled("no_public", "bn128");
    let device = format!("--device {}", accelerator_name());
    let set_up = format!("groth16 dev-setup circuit.r1cs circuit.zkey {device}");
    let warning = "warning: circuit.zkey is for tests only";
    folder.run(&set_up).succeeds().logs(&[warning]);
    folder.run(EXPORT).succeeds();

    folder.proves(&device).logs(&[TEST_KEY_WARNING]);
    assert_eq!(folder.json("public.json"), json!([]));
    folder.snarkjs(VERIFY);

    folder.write("proof.json", "");
    folder.snarkjs(PROVE);
    folder.run(VERIFY).succeeds();
}

/// The cube has a domain of 2^3 rows. A ceremony of just that size gives it other H points than a
/// larger one does.
fn keys_from_the_smallest_and_a_larger_ceremony_prove(curve: &str) {
    let folder = compiled("cube", curve);
    for power in [3, 4] {
        folder.snarkjs(&format!("powersoftau new {curve} {power} fresh.ptau"));
        folder.snarkjs("powersoftau contribute fresh.ptau contributed.ptau -e=test");
        folder.snarkjs("powersoftau prepare phase2 contributed.ptau final.ptau");
        folder.snarkjs("groth16 setup circuit.r1cs final.ptau circuit.zkey");
        folder.run(EXPORT).succeeds();
        for device in ["cpu", &accelerator_name()] {
            let outcome = folder.proves(&format!("--device {device}"));
            outcome.logs(&[TEST_KEY_WARNING]);
        }
        folder.snarkjs(VERIFY);
    }
    folder.refuses(VERIFY, 2, &["anyone can forge"]);
    let allowed = folder.run(&format!("{VERIFY} --allow-forgeable-key"));
    allowed.succeeds().logs(&["anyone can forge"]);
}

#[test]
fn bls12_381_keys_from_snarkjs_prove() {
    keys_from_the_smallest_and_a_larger_ceremony_prove("bls12381");
}

#[test]
fn bn254_keys_from_snarkjs_prove() {
    keys_from_the_smallest_and_a_larger_ceremony_prove("bn128");
}
