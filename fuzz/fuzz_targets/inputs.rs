//! circom's `input.json`, as far as the signals that a generator is given.
//!
//! The source files are included one by one, since their crate would bring wasmtime with it.
#![no_main]

#[allow(dead_code)]
#[path = "../../crates/circuits/witness/src/error.rs"]
mod error;
#[allow(dead_code)]
#[path = "../../crates/circuits/witness/src/inputs.rs"]
mod inputs;
#[allow(dead_code)]
#[path = "../../crates/circuits/witness/src/names.rs"]
mod names;

use error::{Cause, Error};
use proofmill_formats::{CurveId, CurveIdExt, Prime};
use proofmill_fuzz::Outcome;
use serde_json::Value;

fn read(bytes: &[u8]) -> Outcome {
    let prime = Prime::new(&CurveId::Bn254.scalar_prime())?;
    let mut signals = inputs::Inputs::from_bytes("input", bytes)?.signals(&prime, 0)?;
    inputs::check_distinct(&signals)?;
    if let Some(fault) = signals.iter_mut().find_map(|signal| signal.fault.take()) {
        return Err(fault.into());
    }
    for signal in &signals {
        assert_eq!(signal.values.len(), signal.count * prime.width());
        assert!((signal.values.chunks(prime.width())).all(|value| prime.exceeds(value)));
        assert!(names::outer_hashes(&signal.name).all(|(hash, name)| hash == names::hash(name)));
    }
    // serde_json's tree keeps one of two members with the same name, so it may have fewer values.
    if let Ok(tree) = serde_json::from_slice(bytes) {
        assert!(signals.iter().map(|signal| signal.count).sum::<usize>() >= leaves(&tree));
    }
    Ok(())
}

fn leaves(tree: &Value) -> usize {
    match tree {
        Value::Array(items) => items.iter().map(leaves).sum(),
        Value::Object(members) => members.values().map(leaves).sum(),
        _ => 1,
    }
}

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| proofmill_fuzz::run(read, bytes));
