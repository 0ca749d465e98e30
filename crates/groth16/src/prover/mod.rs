//! Making proofs, and never handing out a bad one.
//!
//! ```text
//! witness --upload--+--> A.w, B.w --> 6 NTTs --> a b - c --> MSM H --+
//!                   +--> digits, sorted --> MSM A, B1, B2, L --------+--> blind --> verify
//! ```
//!
//! A key has no C matrix, so a wrong witness shows only as a proof that fails its check, and so
//! does a faulty device. A second attempt and a known-answer test tell the two apart.

pub(crate) mod bare;
mod blinding;
mod engine;
mod key;
mod origin;
mod quotient;
pub(crate) mod sharded;
mod share;

use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, OnceLock};

use parking_lot::Mutex;
use proofmill_arith::PairingCurve;
use proofmill_device::{Devices, Error as DeviceError, timeline};
use proofmill_formats::{Proof, Zkey};
use proofmill_msm::Options;

use self::engine::Engine;
use self::key::Key;
use crate::check::check_shape;
use crate::{Error, SyntheticCircuit};

/// The known-answer test proves the synthetic circuit of 2 to this power rows.
const KNOWN_ANSWER_LOG_SIZE: u32 = 7;

/// A proving key loaded onto devices. Any number of threads may prove with it at once.
///
/// Dropping it clears the working memory in which its proofs left witnesses.
pub struct Prover<E: PairingCurve> {
    key: Arc<Key<E>>,
    options: Options,
    /// Replaced when its device fails and another stands by.
    engine: Mutex<Arc<Engine<E>>>,
    known_answer_key: OnceLock<Arc<Key<E>>>,
}

impl<E: PairingCurve> Prover<E> {
    /// Loads `key` onto `devices`, with as large tables as the memory budget allows. If few proofs
    /// are wanted, say so with [`Options::uses`], and only what they repay is prepared.
    pub fn new(devices: &Devices, key: &Zkey<E>, options: &Options) -> Result<Self, Error> {
        key.validate_shape()?;
        Self::load(devices, key.clone().into(), options)
    }

    fn load(devices: &Devices, key: Key<E>, options: &Options) -> Result<Self, Error> {
        let key = Arc::new(key);
        let devices = match options.uses_on_any_device() {
            Some(proofs) => devices.for_one_job(proofs as f64 * engine::cpu_seconds(&key)),
            None => devices.clone(),
        };
        Ok(Self {
            engine: Mutex::new(Arc::new(prepare_in_turn(devices, &key, options)?)),
            key,
            options: options.clone(),
            known_answer_key: OnceLock::new(),
        })
    }

    /// A verified proof for `witness`, with fresh blinding values. Its public signals are
    /// `witness[1..=key.public]`.
    ///
    /// A witness that does not satisfy the circuit costs two proofs and gives
    /// [`Error::WitnessOrKey`]. Under [`Devices::auto`], a device that fails is logged and left
    /// for the next.
    pub fn prove(&self, witness: &[E::ScalarField]) -> Result<Proof<E>, Error> {
        check_shape(self.key.wires, witness)?;
        let _span = timeline::span("prove");
        loop {
            let engine = self.engine.lock().clone();
            match self.prove_on(&engine, witness) {
                Err(Error::Device(fault)) => self.replace(&engine, fault)?,
                result => return result,
            }
        }
    }

    /// A proof for each witness, in order. A bad witness fails alone.
    pub fn prove_batch(&self, witnesses: &[&[E::ScalarField]]) -> Vec<Result<Proof<E>, Error>> {
        self.map(witnesses, |witness| self.prove(witness))
    }

    /// Calls `work` for each item, on as many threads as keep the devices busy: one proof's upload
    /// and check overlap another's kernels. Use it to read, prove and write a long series without
    /// holding every witness in memory.
    pub fn map<T: Sync, R: Send>(&self, items: &[T], work: impl Fn(&T) -> R + Sync) -> Vec<R> {
        let threads = self.concurrency().min(items.len());
        let (next, results) = (AtomicUsize::new(0), Mutex::new(Vec::new()));
        let take_turns = || {
            loop {
                let index = next.fetch_add(1, Ordering::Relaxed);
                let Some(item) = items.get(index) else { break };
                let result = work(item);
                results.lock().push((index, result));
            }
        };
        match rayon::current_thread_index() {
            // Other threads would compute outside the caller's pool, or wait for a thread of it
            // that is waiting for them.
            Some(_) => {
                rayon::scope(|scope| (0..threads).for_each(|_| scope.spawn(|_| take_turns())))
            }
            None => {
                std::thread::scope(|scope| (0..threads).for_each(|_| _ = scope.spawn(take_turns)))
            }
        }
        let mut results = results.into_inner();
        results.sort_unstable_by_key(|(index, _)| *index);
        results.into_iter().map(|(_, result)| result).collect()
    }

    /// How many proofs at once keep the devices busy.
    #[doc(hidden)]
    pub fn concurrency(&self) -> usize {
        self.engine.lock().concurrency()
    }

    /// The devices that proofs now run on, described.
    pub fn devices(&self) -> String {
        self.engine.lock().to_string()
    }

    /// Clears what dropping it would, but frees nothing, since the end of the process does that
    /// sooner.
    #[doc(hidden)]
    pub fn abandon(self) {
        self.engine.lock().choice().erase();
        std::mem::forget(self);
    }

    fn prove_on(&self, engine: &Engine<E>, witness: &[E::ScalarField]) -> Result<Proof<E>, Error> {
        if let Some(proof) = engine.attempt(witness)? {
            return Ok(proof);
        }
        if let Some(proof) = engine.attempt(witness)? {
            log::warn!("a proof on {engine} failed its check once; the device may be unreliable");
            return Ok(proof);
        }
        self.test_known_answer(engine)?;
        Err(self.key.origin.blame())
    }

    /// Has each of the engine's devices prove a small circuit whose witness is right.
    fn test_known_answer(&self, engine: &Engine<E>) -> Result<(), Error> {
        let _span = timeline::span("known-answer test");
        let circuit = SyntheticCircuit::<E>::new(KNOWN_ANSWER_LOG_SIZE)?;
        let key = match self.known_answer_key.get() {
            Some(key) => key,
            // Made outside the cell, where no rayon thread can end up waiting for itself.
            None => {
                let key = circuit.dev_setup(&Devices::cpu())?;
                self.known_answer_key.get_or_init(|| Arc::new(key.into()))
            }
        };
        let (witness, options) = (circuit.witness(0), self.options.for_self_test());
        for device in engine.working_devices() {
            let tested = Engine::on_one(device, key, &options);
            match tested.and_then(|tested| tested.attempt(&witness)) {
                Ok(None) => {
                    let cause = "it gave a wrong answer";
                    return Err(
                        DeviceError::failed(device.id(), "proving a known circuit", cause).into(),
                    );
                }
                // A budget with no room for the test says nothing against the device.
                Err(Error::Device(DeviceError::OutOfMemory { .. })) => {
                    log::warn!(
                        "{device} has no memory left for a self-test, so it is not ruled out"
                    );
                }
                Ok(Some(_)) => {}
                Err(error) => return Err(error),
            }
        }
        Ok(())
    }

    /// Moves the key off the device of `failed`, unless another thread has, or returns `fault` if
    /// no device stands by.
    fn replace(&self, failed: &Arc<Engine<E>>, fault: DeviceError) -> Result<(), Error> {
        let mut engine = self.engine.lock();
        if !Arc::ptr_eq(&engine, failed) {
            return Ok(());
        }
        let devices = stand_in(failed.choice(), fault)?;
        // Every thread of the caller's rayon pool may be waiting for the lock, so the work gets a
        // pool of its own, entered from a thread that cannot be handed another proof.
        let pool = (rayon::ThreadPoolBuilder::new()
            .num_threads(rayon::current_num_threads())
            .build())
        .map_err(|error| DeviceError::failed("the host", "starting threads", error))?;
        let prepare = || pool.install(|| prepare_in_turn(devices, &self.key, &self.options));
        let prepared = std::thread::scope(|scope| scope.spawn(prepare).join());
        *engine = Arc::new(prepared.unwrap_or_else(|panic| std::panic::resume_unwind(panic))?);
        Ok(())
    }
}

/// Loads `key` onto `devices`, or onto the first of their stand-ins that takes it.
fn prepare_in_turn<E: PairingCurve>(
    mut devices: Devices,
    key: &Arc<Key<E>>,
    options: &Options,
) -> Result<Engine<E>, Error> {
    loop {
        match Engine::new(&devices, key, options) {
            Err(Error::Device(fault)) => devices = stand_in(&devices, fault)?,
            result => return result,
        }
    }
}

fn stand_in(devices: &Devices, fault: DeviceError) -> Result<Devices, Error> {
    let Some(next) = devices.stand_in() else {
        return Err(fault.into());
    };
    log::warn!("moving to the next device: {fault}");
    Ok(next)
}
