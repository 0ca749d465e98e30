//! Groth16's prover for gnark's keys.

use std::sync::Arc;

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
}

impl<E: PairingCurve> Protocol for Gnark<E> {
    type Prepared = PreparedKey<E>;
    type Witness = Solved<E>;
    type Proof = Proof<E>;
    type Error = Error;

    fn prepare(&self, devices: &Devices) -> Result<PreparedKey<E>, Error> {
        PreparedKey::new(devices, &self.key, &self.options)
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
        let options = options.clone();
        Failover::new(Gnark { key, options }, &devices).map(Self)
    }

    pub fn key(&self) -> &Key<E> {
        &self.0.protocol().key
    }

    /// One of the key's commitments, to as many `values` as it has private wires.
    pub fn commit(&self, index: usize, values: &[E::ScalarField]) -> Result<E::G1Affine, Error> {
        self.0.run(&|key| key.commit(index, values).map(or_blame))
    }

    pub fn prove(&self, solved: &Solved<E>) -> Result<Proof<E>, Error> {
        self.0.prove(solved)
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
