//! The functions of the headers.
//!
//! Each body is one `unsafe` block, whose every step relies on the same thing: that the caller
//! keeps to the header's rules for its pointers.

use std::ffi::{c_char, c_int, c_ulong, c_void};
use std::ptr::NonNull;

use proofmill::formats::{CurveId, WtnsFile, ZkeyFile};
use proofmill::msm::Options;

use crate::error::{Error, Result, without_panic};
use crate::handle::{self, Handle};
use crate::pointers::{Outputs, borrowed, path, report, required, text};
use crate::verify::verify;

unsafe fn key_in_memory(start: *const c_void, size: u64) -> Result<ZkeyFile> {
    // SAFETY: the header has the bytes outlive the call, and any handle that it makes.
    let bytes = unsafe { borrowed("zkey", start, size) }?;
    Ok(ZkeyFile::from_bytes("zkey", bytes)?)
}

unsafe fn key_in_file(name: *const c_char) -> Result<ZkeyFile> {
    // SAFETY: the header asks for a C string.
    Ok(ZkeyFile::open(unsafe { path("zkey_path", name) }?)?)
}

unsafe fn witness(start: *const c_void, size: u64) -> Result<WtnsFile> {
    // SAFETY: the result is dropped within the call.
    let bytes = unsafe { borrowed("wtns", start, size) }?;
    Ok(WtnsFile::from_bytes("wtns", bytes)?)
}

fn new_handle(key: &ZkeyFile) -> Result<*mut Handle> {
    let handle = Handle::new(key, &Options::default())?;
    Ok(Box::into_raw(Box::new(handle)))
}

fn prove_once(key: &ZkeyFile, witness: &WtnsFile, outputs: Outputs) -> Result<()> {
    outputs.write(Handle::new(key, &Options::default().uses(1))?.prove(witness)?)
}

#[unsafe(no_mangle)]
unsafe extern "C" fn groth16_proof_size(proof_size: *mut u64) {
    if let Some(size) = NonNull::new(proof_size) {
        // SAFETY: the header's rules.
        unsafe { size.write(handle::proof_size(CurveId::Bn254)) };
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
            let size = handle::signals_size(&key_in_memory(zkey, zkey_size)?)?;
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
            let size = handle::signals_size(&key_in_file(zkey_path)?)?;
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
            new_handle(&key_in_memory(zkey, zkey_size)?).map(|new| place.write(new.cast()))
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
            new_handle(&key_in_file(zkey_path)?).map(|new| place.write(new.cast()))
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
            let handle = required("handle", handle)?.cast::<Handle>().as_ref();
            let outputs = Outputs::new(proof, proof_size, signals, signals_size)?;
            outputs.write(handle.prove(&witness(wtns, wtns_size)?)?)
        })
    }
}

#[unsafe(no_mangle)]
unsafe extern "C" fn groth16_prover_destroy(handle: *mut c_void) {
    // This function has no way to report a failure.
    _ = without_panic(|| {
        let handle = required("handle", handle)?.cast::<Handle>();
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
            prove_once(&key, &witness(wtns, wtns_size)?, outputs)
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
            prove_once(
                &key_in_file(zkey_path)?,
                &witness(wtns, wtns_size)?,
                outputs,
            )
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
            let key = text("verification_key", verification_key)?;
            verify(text("proof", proof)?, text("signals", signals)?, key)
        })
    }
}
