//! Shockwave's prover and index.

use proofmill_device::DevicesExt;
use proofmill_device::{Devices, Error as DeviceError};
use proofmill_formats::R1cs;
use proofmill_formats::R1csExt;
use proofmill_formats::mapping::{explain_failure, while_unchanged};
use proofmill_shockwave::{Caching, Error, Key, PreparedCircuit, Proof, Result, ShockwaveField};

use crate::failover::{Attempt, Failover, MaybeDeviceFault, Protocol, in_turn};

/// Roughly what one core takes to index and prove, for each element of a committed row.
const CORE_SECONDS_PER_ELEMENT: f64 = 40e-6;

impl MaybeDeviceFault for Error {
    fn device_fault(&self) -> Option<&DeviceError> {
        match self {
            Self::Device(fault) => Some(fault),
            _ => None,
        }
    }
}

struct Shockwave<F>(R1cs<F>);

/// The prover has the whole circuit, so a failed attempt says by itself whether the witness or the
/// device is at fault. There is nothing left for a second attempt or a self-test to find.
impl<F: ShockwaveField> Protocol for Shockwave<F> {
    /// With the name of its device.
    type Prepared = (PreparedCircuit<F>, String);
    type Witness = [F];
    type Proof = Proof;
    type Error = Error;

    fn prepare(&self, devices: &Devices) -> Result<Self::Prepared> {
        let prepared = while_unchanged(&[self.0.stored()], || {
            PreparedCircuit::with(devices, &self.0, Caching::On)
        })?;
        Ok((prepared, devices.open()?[0].to_string()))
    }

    fn attempt((prepared, _): &Self::Prepared, witness: &[F]) -> Result<Attempt<Proof, Error>> {
        prepared.prove(witness).map(Attempt::Proved)
    }

    fn concurrency(_: &Self::Prepared) -> usize {
        1
    }

    fn describe((_, device): &Self::Prepared) -> String {
        device.clone()
    }
}

/// An indexed circuit on one device. Any number of threads may prove with it at once, memory
/// permitting. Dropping it clears the working memory in which its proofs left witnesses.
pub struct Prover<F: ShockwaveField> {
    failover: Failover<Shockwave<F>>,
    key: Key,
}

impl<F: ShockwaveField> Prover<F> {
    /// Indexes `circuit` on the first of `devices`, and keeps the index there. The commitment to it
    /// comes from the user's cache, or goes there.
    pub fn new(devices: &Devices, circuit: &R1cs<F>) -> Result<Self> {
        let failover = Failover::new(Shockwave(circuit.clone()), devices)?;
        let key = failover.current()?.value.0.key().clone();
        Ok(Self { failover, key })
    }

    /// The key that [`index`] gives for this circuit.
    pub fn key(&self) -> &Key {
        &self.key
    }

    /// A verified proof for `witness`, whose public signals are `witness[1..=circuit.public()]`. It
    /// is masked with fresh randomness from the operating system, so no two are alike.
    /// Under [`Devices::auto`], a device that fails is logged and left for the next.
    pub fn prove(&self, witness: &[F]) -> Result<Proof> {
        explain_failure(self.failover.protocol().0.stored(), || {
            self.failover.prove(witness)
        })
    }

    /// The device that proofs now run on, described.
    pub fn devices(&self) -> String {
        self.failover.describe()
    }

    pub(crate) fn concurrency(&self) -> usize {
        self.failover.concurrency()
    }
}

/// The verifier's key for `circuit`, from the user's cache or else the first of `devices`. There is no
/// secret and no randomness: whoever has the circuit gets the same key.
pub fn index<F: ShockwaveField>(devices: &Devices, circuit: &R1cs<F>) -> Result<Key> {
    index_and_describe(devices, circuit).map(|(key, _)| key)
}

/// The same, with the name of the device that it ran on, unless the cache had it.
pub(crate) fn index_and_describe<F: ShockwaveField>(
    devices: &Devices,
    circuit: &R1cs<F>,
) -> Result<(Key, Option<String>)> {
    while_unchanged(&[circuit.stored()], || {
        in_turn(devices.clone(), |devices| {
            Ok(
                match proofmill_shockwave::index_with(devices, circuit, Caching::On)? {
                    (key, true) => (key, None),
                    (key, false) => (key, Some(devices.open()?[0].to_string())),
                },
            )
        })
    })
}

/// A rough time to index `circuit` and prove once on the CPU.
pub(crate) fn cpu_seconds<F: ShockwaveField>(circuit: &R1cs<F>) -> f64 {
    // A term is stored as a wire and a coefficient, and the fullest matrix has a third or more.
    let entries = circuit.stored().len() / (size_of::<u32>() + size_of::<F>()) / 3;
    let width = entries.max(circuit.wires()).next_power_of_two();
    width as f64 * CORE_SECONDS_PER_ELEMENT / rayon::current_num_threads() as f64
}
