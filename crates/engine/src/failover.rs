//! Everything that happens when a device fails or may have. No other code retries a proof, runs a
//! self-test or moves to another device.
//!
//! | What happens | What is done |
//! |---|---|
//! | A proof fails its check | It is tried once more, with fresh blinding |
//! | The second fails too | The devices prove a small circuit whose witness is known to be right |
//! | They pass | The witness or the key is blamed, and the devices are kept |
//! | They fail, or a driver call does | The key moves to the next device for good, if one stands by |

use std::sync::Arc;

use parking_lot::Mutex;
use proofmill_device::DevicesExt;
use proofmill_device::ErrorExt;
use proofmill_device::{Devices, Error as DeviceError, timeline};

/// An error that may be a device's fault.
pub(crate) trait MaybeDeviceFault: From<DeviceError> + Send {
    /// The fault, if another device might succeed.
    fn device_fault(&self) -> Option<&DeviceError>;
}

/// How one attempt at a proof ended, unless in an error whose cause is known.
pub(crate) enum Attempt<Proof, Error> {
    /// The proof passed the verifier.
    Proved(Proof),
    /// It failed, through the witness, the key or the device. This is the error if not the device.
    Unexplained(Error),
}

/// A key in host memory, and how its protocol proves on the devices that it is given.
pub(crate) trait Protocol: Send + Sync {
    /// The key on devices.
    type Prepared: Send + Sync;
    /// The value of a wire.
    type Value;
    type Proof;
    type Error: MaybeDeviceFault;

    fn prepare(&self, devices: &Devices) -> Result<Self::Prepared, Self::Error>;

    /// Makes one proof and verifies it.
    fn attempt(
        prepared: &Self::Prepared,
        witness: &[Self::Value],
    ) -> Result<Attempt<Self::Proof, Self::Error>, Self::Error>;

    /// Fails if a device computes wrongly. Only an [`Attempt::Unexplained`] calls for it.
    fn self_test(_prepared: &Self::Prepared) -> Result<(), Self::Error> {
        Ok(())
    }

    /// How many proofs at once keep the devices busy.
    fn concurrency(prepared: &Self::Prepared) -> usize;

    /// The devices that are at work, for messages.
    fn describe(prepared: &Self::Prepared) -> String;
}

/// Something on devices. When it is dropped, their working memory is cleared of witnesses.
pub(crate) struct Resident<T> {
    pub value: T,
    // After `value`, so that the buffers which that gives back are cleared too.
    devices: ClearedOnDrop,
}

impl<T> Resident<T> {
    pub fn new(value: T, devices: &Devices) -> Self {
        let devices = ClearedOnDrop(devices.clone());
        Self { value, devices }
    }
}

struct ClearedOnDrop(Devices);

impl Drop for ClearedOnDrop {
    fn drop(&mut self) {
        self.0.erase();
    }
}

/// A key that stays on working devices. Any number of threads may prove with it at once.
pub(crate) struct Failover<P: Protocol> {
    protocol: P,
    /// Replaced when its device fails and another stands by.
    current: Mutex<Arc<Resident<P::Prepared>>>,
}

impl<P: Protocol> Failover<P> {
    /// Prepares the key on `devices`, or on the first of their stand-ins that takes it.
    pub fn new(protocol: P, devices: &Devices) -> Result<Self, P::Error> {
        let current = Mutex::new(prepare(&protocol, devices.clone())?);
        Ok(Self { protocol, current })
    }

    pub fn protocol(&self) -> &P {
        &self.protocol
    }

    pub fn current(&self) -> Arc<Resident<P::Prepared>> {
        self.current.lock().clone()
    }

    pub fn concurrency(&self) -> usize {
        P::concurrency(&self.current().value)
    }

    pub fn describe(&self) -> String {
        P::describe(&self.current().value)
    }

    /// A verified proof, from whichever device can make one.
    pub fn prove(&self, witness: &[P::Value]) -> Result<P::Proof, P::Error> {
        let _span = timeline::span("prove");
        loop {
            let resident = self.current();
            match Self::prove_on(&resident.value, witness) {
                Err(error) if error.device_fault().is_some() => self.replace(&resident, error)?,
                outcome => return outcome,
            }
        }
    }

    /// Clears what dropping it would, but frees nothing, since the end of the process does that
    /// sooner.
    pub fn abandon(self) {
        self.current().devices.0.erase();
        std::mem::forget(self);
    }

    fn prove_on(prepared: &P::Prepared, witness: &[P::Value]) -> Result<P::Proof, P::Error> {
        if let Attempt::Proved(proof) = P::attempt(prepared, witness)? {
            return Ok(proof);
        }
        match P::attempt(prepared, witness)? {
            Attempt::Proved(proof) => {
                let devices = P::describe(prepared);
                log::warn!(
                    "a proof on {devices} failed its check once; the device may be unreliable"
                );
                Ok(proof)
            }
            Attempt::Unexplained(error) => P::self_test(prepared).and(Err(error)),
        }
    }

    /// Moves the key off the device of `failed`, unless another thread has. Returns `fault` if no
    /// device stands by.
    fn replace(
        &self,
        failed: &Arc<Resident<P::Prepared>>,
        fault: P::Error,
    ) -> Result<(), P::Error> {
        let mut current = self.current.lock();
        if !Arc::ptr_eq(&current, failed) {
            return Ok(());
        }
        let devices = stand_in(&failed.devices.0, fault)?;
        // Every thread of the caller's rayon pool may be waiting for the lock, so the work gets a
        // pool of its own, entered from a thread that cannot be handed another proof.
        let pool = rayon::ThreadPoolBuilder::new()
            .num_threads(rayon::current_num_threads())
            .build()
            .map_err(|error| DeviceError::failed("the host", "starting threads", error))?;
        let move_key = || pool.install(|| prepare(&self.protocol, devices));
        let moved = std::thread::scope(|scope| scope.spawn(move_key).join());
        *current = moved.unwrap_or_else(|panic| std::panic::resume_unwind(panic))?;
        Ok(())
    }
}

fn prepare<P: Protocol>(
    protocol: &P,
    devices: Devices,
) -> Result<Arc<Resident<P::Prepared>>, P::Error> {
    in_turn(devices, |devices| {
        Ok(Arc::new(Resident::new(protocol.prepare(devices)?, devices)))
    })
}

/// Runs `job` on `devices`, and again on each of their stand-ins for as long as devices fail.
pub(crate) fn in_turn<T, E: MaybeDeviceFault>(
    mut devices: Devices,
    job: impl Fn(&Devices) -> Result<T, E>,
) -> Result<T, E> {
    loop {
        match job(&devices) {
            Err(error) => devices = stand_in(&devices, error)?,
            outcome => return outcome,
        }
    }
}

/// The devices to try after `error`, or that error if it is final.
fn stand_in<E: MaybeDeviceFault>(devices: &Devices, error: E) -> Result<Devices, E> {
    let Some(fault) = error.device_fault() else {
        return Err(error);
    };
    let Some(next) = devices.stand_in() else {
        return Err(error);
    };
    log::warn!("moving to the next device: {fault}");
    Ok(next)
}
