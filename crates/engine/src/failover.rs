//! Everything that happens when a device fails or may have. No other code retries a proof, runs a
//! self-test or moves to another device.
//!
//! | What happens | What is done |
//! |---|---|
//! | A proof fails its check | It is tried once more, with fresh blinding |
//! | The second fails too | The devices prove a small circuit whose witness is known to be right |
//! | They pass | The witness or the key is blamed, and the devices are kept |
//! | The card is fuller than it was, or a kernel too large for its work-groups | The key is loaded again, with less memory or smaller groups |
//! | They fail, a driver call does, or the card hangs | The key moves to the next device for good, if one stands by |

use std::sync::{Arc, Weak};
use std::thread;
use std::time::{Duration, Instant};

use parking_lot::Mutex;
use proofmill_device::DevicesExt;
use proofmill_device::ErrorExt;
use proofmill_device::{Devices, Error as DeviceError, Gpu, timeline};

/// Each leaves at most three quarters of the memory, so these together leave a tenth.
const MOST_REDUCTIONS: usize = 8;
/// The longest wait for the proofs that still use a key which is being loaded again.
const LONGEST_DRAIN: Duration = Duration::from_secs(5);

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
    type Witness: ?Sized;
    type Proof;
    type Error: MaybeDeviceFault;

    fn prepare(&self, devices: &Devices) -> Result<Self::Prepared, Self::Error>;

    /// Makes one proof and verifies it.
    fn attempt(
        prepared: &Self::Prepared,
        witness: &Self::Witness,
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

/// One try at some work with a key on devices.
type Try<'a, P, T> =
    &'a dyn Fn(
        &<P as Protocol>::Prepared,
    ) -> Result<Attempt<T, <P as Protocol>::Error>, <P as Protocol>::Error>;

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
    placement: Mutex<Placement<P>>,
    /// When a self-test last found a fault. Tests run under this lock, since a faulty device fails every
    /// proof at once, and has no memory for as many tests.
    last_fault: Mutex<Option<(Instant, DeviceError)>>,
}

/// Where the key is.
struct Placement<P: Protocol> {
    /// `None` until it is first wanted, or if loading it again has failed. The next proof then tries `devices`.
    resident: Option<Arc<Resident<P::Prepared>>>,
    devices: Devices,
    concurrency: usize,
    description: String,
}

impl<P: Protocol> Placement<P> {
    fn new(protocol: &P, devices: Devices) -> Result<Self, P::Error> {
        in_turn(devices, |devices| {
            let prepared = protocol.prepare(devices)?;
            Ok(Self {
                concurrency: P::concurrency(&prepared),
                description: P::describe(&prepared),
                resident: Some(Arc::new(Resident::new(prepared, devices))),
                devices: devices.clone(),
            })
        })
    }
}

impl<P: Protocol> Failover<P> {
    /// Prepares the key on `devices`, or on the first of their stand-ins that takes it.
    pub fn new(protocol: P, devices: &Devices) -> Result<Self, P::Error> {
        let placement = Mutex::new(Placement::new(&protocol, devices.clone())?);
        Ok(Self {
            protocol,
            placement,
            last_fault: Mutex::default(),
        })
    }

    /// The same key, which is prepared on `devices` only when it is first wanted.
    pub fn unloaded(protocol: P, devices: &Devices) -> Self {
        let placement = Mutex::new(Placement {
            resident: None,
            devices: devices.clone(),
            concurrency: 1,
            description: String::new(),
        });
        Self {
            protocol,
            placement,
            last_fault: Mutex::default(),
        }
    }

    /// Clears the working memory that no proof is using.
    pub fn erase(&self) {
        let devices = self.placement.lock().devices.clone();
        devices.erase();
    }

    /// Takes the key off its devices, until it is next wanted, if `condition` holds of a GPU among them. It is not
    /// loaded again before the proofs under way have ended, or `patience` has.
    pub fn leave_if(&self, condition: impl Fn(&Gpu) -> bool, patience: Duration) {
        let mut placement = self.placement.lock();
        let left = placement.resident.take_if(|resident| {
            let mut devices = resident.devices.0.open().into_iter().flatten();
            devices.any(|device| device.gpu().is_some_and(&condition))
        });
        if let Some(users) = left.map(|resident| Arc::downgrade(&resident)) {
            drain(&users, patience);
        }
    }

    pub fn is_loaded(&self) -> bool {
        self.placement.lock().resident.is_some()
    }

    pub fn protocol(&self) -> &P {
        &self.protocol
    }

    /// The key on its devices, where it is loaded again if need be.
    pub fn current(&self) -> Result<Arc<Resident<P::Prepared>>, P::Error> {
        let mut placement = self.placement.lock();
        loop {
            if let Some(resident) = &placement.resident {
                return Ok(resident.clone());
            }
            // Every thread of the caller's rayon pool may be waiting for the lock, so the work gets a
            // pool of its own, entered from a thread that cannot be handed another proof.
            let pool = rayon::ThreadPoolBuilder::new()
                .num_threads(rayon::current_num_threads())
                .build()
                .map_err(|error| DeviceError::failed("the host", "starting threads", error))?;
            let devices = placement.devices.clone();
            let load = || pool.install(|| Placement::new(&self.protocol, devices));
            let loaded = thread::scope(|scope| scope.spawn(load).join());
            *placement = loaded.unwrap_or_else(|panic| std::panic::resume_unwind(panic))?;
        }
    }

    pub fn concurrency(&self) -> usize {
        self.placement.lock().concurrency
    }

    pub fn describe(&self) -> String {
        self.placement.lock().description.clone()
    }

    /// A verified proof, from whichever device can make one.
    pub fn prove(&self, witness: &P::Witness) -> Result<P::Proof, P::Error> {
        let _span = timeline::span("prove");
        self.run(&|prepared| P::attempt(prepared, witness))
    }

    /// The same for any work with the key that checks its own result.
    pub fn run<T>(&self, attempt: Try<'_, P, T>) -> Result<T, P::Error> {
        let mut recovery = Recovery::default();
        loop {
            let resident = self.current()?;
            recovery.begin(&resident.devices.0);
            match self.run_on(&resident.value, attempt) {
                Err(error) if error.device_fault().is_some() => {
                    self.unload(resident, error, &mut recovery)?;
                }
                outcome => return outcome,
            }
        }
    }

    /// Clears what dropping it would, but frees nothing, since the end of the process does that
    /// sooner.
    pub fn abandon(self) {
        self.erase();
        std::mem::forget(self);
    }

    fn run_on<T>(&self, prepared: &P::Prepared, attempt: Try<'_, P, T>) -> Result<T, P::Error> {
        if let Attempt::Proved(proof) = attempt(prepared)? {
            return Ok(proof);
        }
        match attempt(prepared)? {
            Attempt::Proved(proof) => {
                let devices = P::describe(prepared);
                log::warn!(
                    "a proof on {devices} failed its check once; the device may be unreliable"
                );
                Ok(proof)
            }
            Attempt::Unexplained(error) => self.self_test(prepared).and(Err(error)),
        }
    }

    fn self_test(&self, prepared: &P::Prepared) -> Result<(), P::Error> {
        // A thread of a pool must not wait, since it may be helping the test that has the turn.
        if rayon::current_thread_index().is_some() {
            return P::self_test(prepared);
        }
        let asked = Instant::now();
        let mut last_fault = self.last_fault.lock();
        if let Some((_, fault)) = last_fault.as_ref().filter(|(found, _)| *found > asked) {
            return Err(fault.clone().into());
        }
        P::self_test(prepared).inspect_err(|error| {
            *last_fault = error.device_fault().map(|it| (Instant::now(), it.clone()));
        })
    }

    /// Takes the key off the devices of `failed` and names its next ones, unless another thread has.
    /// Returns `fault` if there are none.
    fn unload(
        &self,
        failed: Arc<Resident<P::Prepared>>,
        fault: P::Error,
        recovery: &mut Recovery,
    ) -> Result<(), P::Error> {
        let users = Arc::downgrade(&failed);
        drop(failed);
        let mut placement = self.placement.lock();
        if placement.resident.as_ref().map(Arc::as_ptr) != Some(users.as_ptr()) {
            return Ok(());
        }
        placement.devices = recovery.next_devices(&placement.devices, fault)?;
        placement.resident = None;
        if recovery.reductions > 0 {
            drain(&users, LONGEST_DRAIN);
        }
        Ok(())
    }
}

/// Waits for the proofs that still hold a key's memory, which the next copy needs. A rayon thread that holds it may
/// itself be waiting for the caller's lock, so the wait has an end.
fn drain<T>(users: &Weak<T>, patience: Duration) {
    let start = Instant::now();
    while users.strong_count() > 0 && start.elapsed() < patience {
        thread::sleep(Duration::from_millis(1));
    }
}

/// Runs `job` on `devices`, and again on what can take their place for as long as devices fail.
pub(crate) fn in_turn<T, E: MaybeDeviceFault>(
    mut devices: Devices,
    job: impl Fn(&Devices) -> Result<T, E>,
) -> Result<T, E> {
    let mut recovery = Recovery::default();
    loop {
        recovery.begin(&devices);
        match job(&devices) {
            Err(error) => devices = recovery.next_devices(&devices, error)?,
            outcome => return outcome,
        }
    }
}

/// What has been tried for one job.
#[derive(Default)]
struct Recovery {
    /// How often the present devices have been scaled down.
    reductions: usize,
    /// Their count of refusals when this try began.
    refusals: u64,
}

impl Recovery {
    fn begin(&mut self, devices: &Devices) {
        self.refusals = devices.refusals();
    }

    /// The devices to try after `error`, or that error if it is final.
    fn next_devices<E: MaybeDeviceFault>(
        &mut self,
        devices: &Devices,
        error: E,
    ) -> Result<Devices, E> {
        let Some(fault) = error.device_fault() else {
            return Err(error);
        };
        if self.reductions < MOST_REDUCTIONS
            && let Some(same) = devices.scaled_down(fault, self.refusals)
        {
            log::warn!("asking less of the device: {fault}");
            self.reductions += 1;
            return Ok(same);
        }
        let Some(next) = devices.stand_in() else {
            return Err(error);
        };
        log::warn!("moving to the next device: {fault}");
        self.reductions = 0;
        Ok(next)
    }
}
