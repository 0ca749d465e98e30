//! Compiles the shim together with the CUDA sources of `risc0-groth16-sys` and its fork of sppark.

use std::env;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use serde_json::Value;

#[path = "../harness/nvcc.rs"]
mod nvcc;

fn main() {
    let metadata = metadata();
    let sppark = folder_of(&metadata, "risc0-sppark");
    nvcc::nvcc()
        .include(folder_of(&metadata, "risc0-groth16-sys").join("kernels/cuda"))
        .include(&sppark)
        .file(sppark.join("util/all_gpus.cpp"))
        .file("cuda/prover.cu")
        .compile("risc0_shim");
}

/// `risc0-groth16-sys` does not tell its dependents where its sources are, so Cargo is asked.
fn metadata() -> Value {
    println!("cargo::rerun-if-changed=Cargo.toml");
    let output = Command::new(env::var_os("CARGO").expect("Cargo runs build scripts"))
        .args(["metadata", "--locked", "--format-version=1"])
        .stderr(Stdio::inherit())
        .output()
        .expect("Cargo starts");
    assert!(output.status.success(), "`cargo metadata` failed");
    serde_json::from_slice(&output.stdout).expect("`cargo metadata` prints JSON")
}

fn folder_of(metadata: &Value, name: &str) -> PathBuf {
    let mut packages = metadata["packages"].as_array().into_iter().flatten();
    packages
        .find(|package| package["name"] == name)
        .and_then(|package| Path::new(package["manifest_path"].as_str()?).parent())
        .unwrap_or_else(|| panic!("{name} is not among the dependencies"))
        .into()
}
