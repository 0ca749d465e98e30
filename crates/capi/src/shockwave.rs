//! The functions of `shockwave.h`. As in `exports.rs`, each body relies on the header's rules.

use std::ffi::{c_char, c_int, c_void};

use proofmill_engine::{Devices, Forgeable, Generator, Key, Options, Prover, Source, Verifier};

use crate::error::{Error, Result, without_panic};
use crate::inputs::{GivenLimits, limits};
use crate::pointers::{Outputs, borrowed, path, report, required, text};
use crate::texts::{signals, signals_size};

/// `proofmill_shockwave`
struct Handle {
    prover: Prover,
    verifying_key: Vec<u8>,
    proof_bytes: usize,
}

impl Handle {
    fn new(key: &Key) -> Result<Self> {
        let prover = key.load(&Devices::from_environment()?, &Options::default())?;
        let proof_bytes = key.verifier(Forgeable::Refuse)?.proof_bytes();
        Ok(Self {
            prover,
            verifying_key: key.verifying_key()?,
            proof_bytes: proof_bytes.expect("Shockwave's proofs are binary"),
        })
    }
}

unsafe fn alive<'a>(handle: *const Handle) -> Result<&'a Handle> {
    // SAFETY: the header asks for a handle that is alive.
    Ok(unsafe { required("handle", handle)?.as_ref() })
}

#[unsafe(no_mangle)]
unsafe extern "C" fn proofmill_shockwave_create(
    handle: *mut *mut Handle,
    r1cs_path: *const c_char,
    wasm_path: *const c_char,
    given: Option<&GivenLimits>,
    error: *mut c_char,
    error_size: u64,
) -> c_int {
    // SAFETY: the header's rules.
    unsafe {
        report(error, error_size, Error::prover_code, || {
            let place = required("handle", handle)?;
            let mut key = Key::for_shockwave(Source::snapshot(path("r1cs_path", r1cs_path)?)?)?;
            if !wasm_path.is_null() {
                let wasm = Source::snapshot(path("wasm_path", wasm_path)?)?;
                key = key.with_generator(Generator::open(wasm, limits(given))?)?;
            }
            Handle::new(&key).map(|new| place.write(Box::into_raw(Box::new(new))))
        })
    }
}

#[unsafe(no_mangle)]
unsafe extern "C" fn proofmill_shockwave_key(
    handle: *const Handle,
    key: *mut *const c_void,
    key_size: *mut u64,
    error: *mut c_char,
    error_size: u64,
) -> c_int {
    // SAFETY: the header's rules.
    unsafe {
        report(error, error_size, Error::prover_code, || {
            let bytes = &alive(handle)?.verifying_key;
            let (key, key_size) = (required("key", key)?, required("key_size", key_size)?);
            key.write(bytes.as_ptr().cast());
            key_size.write(bytes.len() as u64);
            Ok(())
        })
    }
}

#[unsafe(no_mangle)]
unsafe extern "C" fn proofmill_shockwave_sizes(
    handle: *const Handle,
    of_proof: *mut u64,
    of_signals: *mut u64,
    error: *mut c_char,
    error_size: u64,
) -> c_int {
    // SAFETY: the header's rules.
    unsafe {
        report(error, error_size, Error::prover_code, || {
            let handle = alive(handle)?;
            let of_proof = required("proof_size", of_proof)?;
            let of_signals = required("signals_size", of_signals)?;
            of_proof.write(handle.proof_bytes as u64);
            of_signals.write(signals_size(handle.prover.key().info().public));
            Ok(())
        })
    }
}

#[unsafe(no_mangle)]
unsafe extern "C" fn proofmill_shockwave_prove(
    handle: *const Handle,
    input: *const c_void,
    input_size: u64,
    proof: *mut c_void,
    proof_size: *mut u64,
    public: *mut c_char,
    public_size: *mut u64,
    error: *mut c_char,
    error_size: u64,
) -> c_int {
    // SAFETY: the header's rules. The input is dropped within the call.
    unsafe {
        report(error, error_size, Error::prover_code, || {
            let prover = &alive(handle)?.prover;
            let outputs = Outputs::new(proof.cast(), proof_size, public, public_size)?;
            let input = Source::new("input", borrowed("input", input, input_size)?);
            let proof = prover.prove_when_free(prover.key().input(input))?;
            outputs.write_binary(proof.contents(), &signals(&proof))
        })
    }
}

#[unsafe(no_mangle)]
unsafe extern "C" fn proofmill_shockwave_destroy(handle: *mut Handle) {
    // This function has no way to report a failure.
    _ = without_panic(|| {
        let handle = required("handle", handle)?;
        // SAFETY: the handle came from `proofmill_shockwave_create`, and nobody uses it now.
        drop(unsafe { Box::from_raw(handle.as_ptr()) });
        Ok(())
    });
}

#[unsafe(no_mangle)]
unsafe extern "C" fn proofmill_shockwave_verify(
    key: *const c_void,
    key_size: u64,
    public: *const c_char,
    proof: *const c_void,
    proof_size: u64,
    error: *mut c_char,
    error_size: u64,
) -> c_int {
    // SAFETY: the header's rules. The key and the proof are dropped within the call.
    unsafe {
        report(error, error_size, Error::verifier_code, || {
            let key = Source::new("key", borrowed("key", key, key_size)?);
            let public = Source::new("signals", text("signals", public)?);
            let proof = Source::new("proof", borrowed("proof", proof, proof_size)?);
            Ok(Verifier::for_shockwave(key)?.verify(public, proof)?)
        })
    }
}
