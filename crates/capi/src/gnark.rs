//! The functions of `gnark.h`. As in `exports.rs`, each body relies on the header's rules.

use std::ffi::{c_char, c_int, c_void};
use std::ptr::{self, NonNull};

use bytes::Bytes;
use proofmill_engine::{Devices, Input, Key, Options, OptionsExt, Prover, Source};

use crate::error::{Error, Result, without_panic};
use crate::pointers::{borrowed, path, report, required};

/// # Safety
/// As for [`borrowed`].
unsafe fn input(name: &'static str, start: *const c_void, size: u64) -> Result<Source> {
    let bytes = match size {
        0 => Bytes::new(),
        // SAFETY: the requirement is passed on.
        _ => unsafe { borrowed(name, start, size) }?,
    };
    Ok(Source::new(format!("the {name}"), bytes))
}

/// A buffer for bytes, and its size.
struct Output(NonNull<c_void>, NonNull<u64>);

impl Output {
    fn new(name: &'static str, buffer: *mut c_void, size: *mut u64) -> Result<Self> {
        Ok(Self(required(name, buffer)?, required("size", size)?))
    }

    /// # Safety
    /// Both pointers must be writable, and the buffer as long as the size says.
    unsafe fn write(self, bytes: &[u8]) -> Result<()> {
        let needed = bytes.len() as u64;
        // SAFETY: the caller's promise. The buffer is C's, and so overlaps none of Rust's.
        unsafe {
            let given = self.1.replace(needed);
            if given < needed {
                return Err(Error::ShortOutput { given, needed });
            }
            ptr::copy_nonoverlapping(bytes.as_ptr(), self.0.cast().as_ptr(), bytes.len());
        }
        Ok(())
    }
}

fn new_handle(key: Source, matrices: Source) -> Result<*mut Prover> {
    let devices = Devices::from_environment()?;
    let options = Options::default().deferring_table();
    let prover = Key::for_gnark(key, matrices, &devices)?.load(&devices, &options)?;
    Ok(Box::into_raw(Box::new(prover)))
}

#[unsafe(no_mangle)]
unsafe extern "C" fn proofmill_gnark_create(
    handle: *mut *mut Prover,
    key: *const c_void,
    key_size: u64,
    matrices: *const c_void,
    matrices_size: u64,
    error: *mut c_char,
    error_size: u64,
) -> c_int {
    // SAFETY: the header's rules, and the key keeps no part of its sources.
    unsafe {
        report(error, error_size, Error::prover_code, || {
            let place = required("handle", handle)?;
            let matrices = input("matrices", matrices, matrices_size)?;
            new_handle(input("key", key, key_size)?, matrices).map(|new| place.write(new))
        })
    }
}

#[unsafe(no_mangle)]
unsafe extern "C" fn proofmill_gnark_create_file(
    handle: *mut *mut Prover,
    key_path: *const c_char,
    matrices: *const c_void,
    matrices_size: u64,
    error: *mut c_char,
    error_size: u64,
) -> c_int {
    // SAFETY: likewise.
    unsafe {
        report(error, error_size, Error::prover_code, || {
            let place = required("handle", handle)?;
            let matrices = input("matrices", matrices, matrices_size)?;
            let key = Source::open(path("key_path", key_path)?)?;
            new_handle(key, matrices).map(|new| place.write(new))
        })
    }
}

#[unsafe(no_mangle)]
unsafe extern "C" fn proofmill_gnark_commit(
    handle: Option<&Prover>,
    index: u64,
    values: *const c_void,
    values_size: u64,
    point: *mut c_void,
    point_size: *mut u64,
    error: *mut c_char,
    error_size: u64,
) -> c_int {
    // SAFETY: the header's rules.
    unsafe {
        report(error, error_size, Error::prover_code, || {
            let prover = handle.ok_or(Error::Null("handle"))?;
            let output = Output::new("point", point, point_size)?;
            let index = index.try_into().unwrap_or(usize::MAX);
            output.write(&prover.commit(index, input("values", values, values_size)?)?)
        })
    }
}

#[unsafe(no_mangle)]
unsafe extern "C" fn proofmill_gnark_prove(
    handle: Option<&Prover>,
    wires: *const c_void,
    wires_size: u64,
    commitments: *const c_void,
    commitments_size: u64,
    proof: *mut c_void,
    proof_size: *mut u64,
    error: *mut c_char,
    error_size: u64,
) -> c_int {
    // SAFETY: the header's rules, and the witness is dropped within the call.
    unsafe {
        report(error, error_size, Error::prover_code, || {
            let prover = handle.ok_or(Error::Null("handle"))?;
            let output = Output::new("proof", proof, proof_size)?;
            let commitments = input("commitments", commitments, commitments_size)?;
            let wires = input("wires", wires, wires_size)?;
            let witness = prover.key().solved(wires, &commitments.bytes)?;
            output.write(prover.prove_when_free(Input::Values(&witness))?.contents())
        })
    }
}

#[unsafe(no_mangle)]
unsafe extern "C" fn proofmill_gnark_devices(
    handle: Option<&Prover>,
    text: *mut c_void,
    text_size: *mut u64,
    error: *mut c_char,
    error_size: u64,
) -> c_int {
    // SAFETY: the header's rules.
    unsafe {
        report(error, error_size, Error::prover_code, || {
            let prover = handle.ok_or(Error::Null("handle"))?;
            Output::new("text", text, text_size)?.write(prover.devices().as_bytes())
        })
    }
}

#[unsafe(no_mangle)]
extern "C" fn proofmill_gnark_destroy(handle: Option<Box<Prover>>) {
    _ = without_panic(|| {
        drop(handle);
        Ok(())
    });
}
