//! snarkjs as the judge of a proof.

use std::fs;
use std::process::Command;

/// Panics unless `snarkjs groth16 verify` accepts these three JSON texts.
pub fn assert_snarkjs_verifies(verifying_key: &str, public: &str, proof: &str) {
    let folder = tempfile::tempdir().unwrap();
    let names = ["key.json", "public.json", "proof.json"];
    for (name, text) in names.iter().zip([verifying_key, public, proof]) {
        fs::write(folder.path().join(name), text).unwrap();
    }
    let mut command = Command::new("snarkjs");
    command.args(["groth16", "verify"]).args(names);
    let output = command.current_dir(&folder).output();
    let output = output.expect("snarkjs should be on the path: scripts/test.sh installs it");
    let log = String::from_utf8_lossy(&output.stdout);
    assert!(output.status.success() && log.contains("OK"), "{log}");
}
