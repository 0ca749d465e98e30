//! Groth16's prover for gnark's keys.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use parking_lot::Mutex;
use proofmill_arith::PairingCurve;
use proofmill_device::{Devices, DevicesExt};
use proofmill_formats::Source;
use proofmill_groth16::Error;
use proofmill_groth16::gnark::{Key, PreparedKey, Proof, Solved};
use proofmill_msm::{Options, OptionsExt};

use crate::failover::{Attempt, Failover, Protocol, in_turn};

/// Reads a key and its matrices. The first of `devices` that works decompresses it, if that repays
/// starting one.
pub(crate) fn read_key<E: PairingCurve>(
    key: &Source,
    matrices: &Source,
    devices: &Devices,
) -> Result<Key<E>, Error> {
    let devices = devices.for_one_job(Key::<E>::cpu_seconds(key));
    in_turn(devices, |devices| Key::read(key, matrices, devices))
}

struct Gnark<E: PairingCurve> {
    key: Arc<Key<E>>,
    options: Options,
    /// What stands in for `options` until a second proof begins.
    for_first_use: Mutex<Option<Options>>,
    has_proved: AtomicBool,
}

impl<E: PairingCurve> Protocol for Gnark<E> {
    type Prepared = PreparedKey<E>;
    type Witness = Solved<E>;
    type Proof = Proof<E>;
    type Error = Error;

    fn prepare(&self, devices: &Devices) -> Result<PreparedKey<E>, Error> {
        let first = self.for_first_use.lock().clone();
        PreparedKey::new(devices, &self.key, first.as_ref().unwrap_or(&self.options))
    }

    fn attempt(
        key: &PreparedKey<E>,
        solved: &Solved<E>,
    ) -> Result<Attempt<Proof<E>, Error>, Error> {
        key.attempt(solved).map(or_blame)
    }

    fn self_test(key: &PreparedKey<E>) -> Result<(), Error> {
        key.groth16().self_test()
    }

    fn concurrency(key: &PreparedKey<E>) -> usize {
        key.groth16().concurrency()
    }

    fn describe(key: &PreparedKey<E>) -> String {
        key.to_string()
    }
}

fn or_blame<T>(outcome: Option<T>) -> Attempt<T, Error> {
    outcome.map_or(Attempt::Unexplained(Error::SolvedOrKey), Attempt::Proved)
}

/// gnark's key on devices. Any number of threads may use it at once.
pub(crate) struct Prover<E: PairingCurve>(Failover<Gnark<E>>);

impl<E: PairingCurve> Prover<E> {
    pub fn load(devices: &Devices, key: Arc<Key<E>>, options: &Options) -> Result<Self, Error> {
        let devices = match options.uses_on_any_device() {
            Some(proofs) => devices.for_one_job(proofs as f64 * key.groth16.cpu_seconds()),
            None => devices.clone(),
        };
        let protocol = Gnark {
            key,
            options: options.clone(),
            for_first_use: Mutex::new(options.for_first_use()),
            has_proved: AtomicBool::new(false),
        };
        Failover::new(protocol, &devices).map(Self)
    }

    /// Has the key loaded again with any tables that were put off, once it has proved.
    fn settle(&self) {
        let protocol = self.0.protocol();
        let has_proved = protocol.has_proved.load(Ordering::Relaxed);
        if has_proved && protocol.for_first_use.lock().take().is_some() {
            // Tables are planned only once, so they wait for all of the memory.
            self.0.leave_if(|_| true, Duration::from_secs(600));
        }
    }

    pub fn key(&self) -> &Key<E> {
        &self.0.protocol().key
    }

    /// One of the key's commitments, to as many `values` as it has private wires.
    pub fn commit(&self, index: usize, values: &[E::ScalarField]) -> Result<E::G1Affine, Error> {
        self.settle();
        self.0.run(&|key| key.commit(index, values).map(or_blame))
    }

    pub fn prove(&self, solved: &Solved<E>) -> Result<Proof<E>, Error> {
        self.settle();
        let proof = self.0.prove(solved)?;
        self.0.protocol().has_proved.store(true, Ordering::Relaxed);
        Ok(proof)
    }

    pub fn concurrency(&self) -> usize {
        self.0.concurrency()
    }

    pub fn devices(&self) -> String {
        self.0.describe()
    }

    pub fn abandon(self) {
        self.0.abandon();
    }
}
