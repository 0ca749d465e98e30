//! The functions of the headers.
//!
//! Each body is one `unsafe` block, whose every step relies on the same thing: that the caller
//! keeps to the header's rules for its pointers.

use std::ffi::{c_char, c_int, c_ulong, c_void};
use std::ptr::NonNull;

use proofmill_engine::{
    Devices, Forgeable, Input, Key, Options, Prover, Source, Verifier, count_public_signals,
};

use crate::error::{Error, Result, without_panic};
use crate::pointers::{Outputs, borrowed, path, report, required, text};
use crate::texts::{self, Texts};

unsafe fn key_in_memory(start: *const c_void, size: u64) -> Result<Source> {
    // SAFETY: the header has the bytes outlive the call, and any handle that it makes.
    Ok(Source::new("zkey", unsafe {
        borrowed("zkey", start, size)
    }?))
}

unsafe fn key_in_file(name: *const c_char) -> Result<Source> {
    // SAFETY: the header asks for a C string.
    Ok(Source::open(unsafe { path("zkey_path", name) }?)?)
}

unsafe fn witness(start: *const c_void, size: u64) -> Result<Input<'static>> {
    // SAFETY: the result is dropped within the call.
    Ok(Input::Wtns(Source::new("wtns", unsafe {
        borrowed("wtns", start, size)
    }?)))
}

fn new_handle(key: Source) -> Result<*mut Prover> {
    let prover = Key::open(key)?.load(&Devices::from_environment()?, &Options::default())?;
    Ok(Box::into_raw(Box::new(prover)))
}

fn prove_once(key: Source, witness: Input<'_>, outputs: Outputs) -> Result<()> {
    let key = Key::open(key)?;
    let (proof, _) = key.prove_once(&Devices::from_environment()?, &Options::default(), witness)?;
    outputs.write(Texts::new(&proof, key.info()))
}

#[unsafe(no_mangle)]
unsafe extern "C" fn groth16_proof_size(proof_size: *mut u64) {
    if let Some(size) = NonNull::new(proof_size) {
        // SAFETY: the header's rules.
        unsafe { size.write(texts::PROOF_SIZE) };
    }
}

#[unsafe(no_mangle)]
unsafe extern "C" fn groth16_public_size_for_zkey_buf(
    zkey: *const c_void,
    zkey_size: u64,
    signals_size: *mut u64,
    error: *mut c_char,
    error_size: u64,
) -> c_int {
    // SAFETY: the header's rules.
    unsafe {
        report(error, error_size, Error::prover_code, || {
            let size = texts::signals_size(count_public_signals(key_in_memory(zkey, zkey_size)?)?);
            required("signals_size", signals_size).map(|place| place.write(size))
        })
    }
}

#[unsafe(no_mangle)]
unsafe extern "C" fn groth16_public_size_for_zkey_file(
    zkey_path: *const c_char,
    signals_size: *mut u64,
    error: *mut c_char,
    error_size: u64,
) -> c_int {
    // SAFETY: the header's rules.
    unsafe {
        report(error, error_size, Error::prover_code, || {
            let size = texts::signals_size(count_public_signals(key_in_file(zkey_path)?)?);
            required("signals_size", signals_size).map(|place| place.write(size))
        })
    }
}

#[unsafe(no_mangle)]
unsafe extern "C" fn groth16_prover_create(
    handle: *mut *mut c_void,
    zkey: *const c_void,
    zkey_size: u64,
    error: *mut c_char,
    error_size: u64,
) -> c_int {
    // SAFETY: the header's rules.
    unsafe {
        report(error, error_size, Error::prover_code, || {
            let place = required("handle", handle)?;
            new_handle(key_in_memory(zkey, zkey_size)?).map(|new| place.write(new.cast()))
        })
    }
}

#[unsafe(no_mangle)]
unsafe extern "C" fn groth16_prover_create_zkey_file(
    handle: *mut *mut c_void,
    zkey_path: *const c_char,
    error: *mut c_char,
    error_size: u64,
) -> c_int {
    // SAFETY: the header's rules.
    unsafe {
        report(error, error_size, Error::prover_code, || {
            let place = required("handle", handle)?;
            // A handle lasts, and its key may be replaced meanwhile.
            let key = Source::snapshot(path("zkey_path", zkey_path)?)?;
            new_handle(key).map(|new| place.write(new.cast()))
        })
    }
}

#[unsafe(no_mangle)]
unsafe extern "C" fn groth16_prover_prove(
    handle: *mut c_void,
    wtns: *const c_void,
    wtns_size: u64,
    proof: *mut c_char,
    proof_size: *mut u64,
    signals: *mut c_char,
    signals_size: *mut u64,
    error: *mut c_char,
    error_size: u64,
) -> c_int {
    // SAFETY: the header's rules.
    unsafe {
        report(error, error_size, Error::prover_code, || {
            let handle = required("handle", handle)?.cast::<Prover>().as_ref();
            let outputs = Outputs::new(proof, proof_size, signals, signals_size)?;
            let proof = handle.prove(witness(wtns, wtns_size)?)?;
            outputs.write(Texts::new(&proof, handle.key().info()))
        })
    }
}

#[unsafe(no_mangle)]
unsafe extern "C" fn groth16_prover_destroy(handle: *mut c_void) {
    // This function has no way to report a failure.
    _ = without_panic(|| {
        let handle = required("handle", handle)?.cast::<Prover>();
        // SAFETY: the handle came from `new_handle`, and the header lets nobody use it now.
        drop(unsafe { Box::from_raw(handle.as_ptr()) });
        Ok(())
    });
}

#[unsafe(no_mangle)]
unsafe extern "C" fn groth16_prover(
    zkey: *const c_void,
    zkey_size: u64,
    wtns: *const c_void,
    wtns_size: u64,
    proof: *mut c_char,
    proof_size: *mut u64,
    signals: *mut c_char,
    signals_size: *mut u64,
    error: *mut c_char,
    error_size: u64,
) -> c_int {
    // SAFETY: the header's rules.
    unsafe {
        report(error, error_size, Error::prover_code, || {
            let outputs = Outputs::new(proof, proof_size, signals, signals_size)?;
            let key = key_in_memory(zkey, zkey_size)?;
            prove_once(key, witness(wtns, wtns_size)?, outputs)
        })
    }
}

#[unsafe(no_mangle)]
unsafe extern "C" fn groth16_prover_zkey_file(
    zkey_path: *const c_char,
    wtns: *const c_void,
    wtns_size: u64,
    proof: *mut c_char,
    proof_size: *mut u64,
    signals: *mut c_char,
    signals_size: *mut u64,
    error: *mut c_char,
    error_size: u64,
) -> c_int {
    // SAFETY: the header's rules.
    unsafe {
        report(error, error_size, Error::prover_code, || {
            let outputs = Outputs::new(proof, proof_size, signals, signals_size)?;
            prove_once(key_in_file(zkey_path)?, witness(wtns, wtns_size)?, outputs)
        })
    }
}

#[unsafe(no_mangle)]
unsafe extern "C" fn groth16_verify(
    proof: *const c_char,
    signals: *const c_char,
    verification_key: *const c_char,
    error: *mut c_char,
    error_size: c_ulong,
) -> c_int {
    // SAFETY: the header's rules.
    unsafe {
        report(error, error_size as _, Error::verifier_code, || {
            let source = |name, start| text(name, start).map(|bytes| Source::new(name, bytes));
            let key = source("verification_key", verification_key)?;
            let proof = source("proof", proof)?;
            let signals = source("signals", signals)?;
            Ok(Verifier::open(key, Forgeable::Refuse)?.verify(signals, proof)?)
        })
    }
}
