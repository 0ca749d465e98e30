//! The functions of `inputs.h`. As in `exports.rs`, each body relies on the header's rules.

use std::ffi::{c_char, c_int, c_void};
use std::ptr::NonNull;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::time::Duration;

use proofmill_engine::{Devices, Generator, Input, Key, Limits, Options, Prover, Source};

use crate::error::{Error, PROVER_ERROR, Result};
use crate::pointers::{Outputs, borrowed, path, report, required};
use crate::texts::Texts;

/// `proofmill_limits`
#[repr(C)]
pub struct GivenLimits {
    memory_bytes: u64,
    milliseconds: u64,
}

/// `proofmill_job`
#[repr(C)]
struct Job {
    inputs: *const c_void,
    inputs_size: u64,
    proof: *mut c_char,
    proof_size: u64,
    signals: *mut c_char,
    signals_size: u64,
    error: *mut c_char,
    error_size: u64,
    result: c_int,
}

/// The caller's array.
struct Jobs(NonNull<Job>);

// SAFETY: each job goes to one thread, and the header lets no two share a buffer that is written.
unsafe impl Sync for Jobs {}

impl Jobs {
    /// # Safety
    /// `index` must be within the array, and no other thread may have it.
    unsafe fn prove(&self, index: usize, prover: &Prover) -> c_int {
        // SAFETY: the caller's promise, and the header's rules for the job's own pointers.
        unsafe {
            let job = self.0.add(index).as_mut();
            job.result = report(job.error, job.error_size, Error::prover_code, || {
                let proof_size = &raw mut job.proof_size;
                let signals_size = &raw mut job.signals_size;
                let outputs = Outputs::new(job.proof, proof_size, job.signals, signals_size)?;
                prove(
                    prover,
                    inputs_in_memory(job.inputs, job.inputs_size)?,
                    outputs,
                )
            });
            job.result
        }
    }
}

pub fn limits(given: Option<&GivenLimits>) -> Limits {
    let mut limits = Limits::default();
    if let Some(given) = given {
        if given.memory_bytes > 0 {
            limits.memory = given.memory_bytes.try_into().unwrap_or(usize::MAX);
        }
        if given.milliseconds > 0 {
            limits.time = Duration::from_millis(given.milliseconds);
        }
    }
    limits
}

unsafe fn inputs_in_memory(start: *const c_void, size: u64) -> Result<Source> {
    // SAFETY: the result is dropped within the call.
    let bytes = unsafe { borrowed("inputs", start, size) }?;
    Ok(Source::new("inputs", bytes))
}

fn new_handle(key: Source, wasm: Source, limits: Limits) -> Result<*mut c_void> {
    let key = Key::open(key)?.with_generator(Generator::open(wasm, limits)?)?;
    let prover = key.load(&Devices::from_environment()?, &Options::default())?;
    Ok(Box::into_raw(Box::new(prover)).cast())
}

unsafe fn with_generator<'a>(handle: *mut c_void) -> Result<&'a Prover> {
    // SAFETY: the header asks for a handle that is alive.
    let prover = unsafe { required("handle", handle)?.cast::<Prover>().as_ref() };
    (prover.key().generator().map(|_| prover)).ok_or(Error::NoGenerator)
}

fn prove(prover: &Prover, inputs: Source, outputs: Outputs) -> Result<()> {
    let proof = prover.prove(Input::Json(inputs))?;
    outputs.write(Texts::new(&proof, prover.key().info()))
}

#[unsafe(no_mangle)]
unsafe extern "C" fn proofmill_prover_create(
    handle: *mut *mut c_void,
    zkey: *const c_void,
    zkey_size: u64,
    wasm: *const c_void,
    wasm_size: u64,
    given: Option<&GivenLimits>,
    error: *mut c_char,
    error_size: u64,
) -> c_int {
    // SAFETY: the header's rules.
    unsafe {
        report(error, error_size, Error::prover_code, || {
            let place = required("handle", handle)?;
            let key = Source::new("zkey", borrowed("zkey", zkey, zkey_size)?);
            let wasm = Source::new("wasm", borrowed("wasm", wasm, wasm_size)?.to_vec());
            new_handle(key, wasm, limits(given)).map(|new| place.write(new))
        })
    }
}

#[unsafe(no_mangle)]
unsafe extern "C" fn proofmill_prover_create_files(
    handle: *mut *mut c_void,
    zkey_path: *const c_char,
    wasm_path: *const c_char,
    given: Option<&GivenLimits>,
    error: *mut c_char,
    error_size: u64,
) -> c_int {
    // SAFETY: the header's rules.
    unsafe {
        report(error, error_size, Error::prover_code, || {
            let place = required("handle", handle)?;
            // A handle lasts, and its files may be replaced meanwhile.
            let wasm = Source::snapshot(path("wasm_path", wasm_path)?)?;
            let key = Source::snapshot(path("zkey_path", zkey_path)?)?;
            new_handle(key, wasm, limits(given)).map(|new| place.write(new))
        })
    }
}

#[unsafe(no_mangle)]
unsafe extern "C" fn proofmill_prover_prove(
    handle: *mut c_void,
    inputs: *const c_void,
    inputs_size: u64,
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
            let prover = with_generator(handle)?;
            let outputs = Outputs::new(proof, proof_size, signals, signals_size)?;
            prove(prover, inputs_in_memory(inputs, inputs_size)?, outputs)
        })
    }
}

#[unsafe(no_mangle)]
unsafe extern "C" fn proofmill_prover_prove_batch(
    handle: *mut c_void,
    jobs: *mut Job,
    count: u64,
    error: *mut c_char,
    error_size: u64,
) -> c_int {
    // SAFETY: the header's rules.
    unsafe {
        report(error, error_size, Error::prover_code, || {
            // An empty array often has no address.
            if count == 0 {
                return with_generator(handle).map(drop);
            }
            let jobs = Jobs(required("jobs", jobs)?);
            let total = usize::try_from(count).ok();
            let total = total.filter(|&total| total <= isize::MAX as usize / size_of::<Job>());
            let total = total.ok_or(Error::Size("jobs"))?;
            // Whatever stops the batch, no job may seem to have succeeded.
            (0..total).for_each(|index| jobs.0.add(index).as_mut().result = PROVER_ERROR);
            let prover = with_generator(handle)?;
            let failed = AtomicUsize::new(0);
            prover.for_each_job(total, &|index| {
                failed.fetch_add((jobs.prove(index, prover) != 0).into(), Relaxed);
            });
            match failed.into_inner() {
                0 => Ok(()),
                failed => Err(Error::Batch { failed, total }),
            }
        })
    }
}

#[unsafe(no_mangle)]
unsafe extern "C" fn proofmill_full_prove(
    zkey_path: *const c_char,
    wasm_path: *const c_char,
    given: Option<&GivenLimits>,
    inputs: *const c_void,
    inputs_size: u64,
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
            let inputs = inputs_in_memory(inputs, inputs_size)?;
            let key = Key::open(Source::open(path("zkey_path", zkey_path)?)?)?;
            let wasm = Source::open(path("wasm_path", wasm_path)?)?;
            let open = || Generator::open(wasm, limits(given));
            let devices = Devices::from_environment()?;
            let (proof, _) = key.full_prove_once(&devices, &Options::default(), open, inputs)?;
            outputs.write(Texts::new(&proof, key.info()))
        })
    }
}
