//! A key divided among one choice of devices.
//!
//! Each device takes a range of the wires in proportion to its measured speed. A range of H needs
//! the whole quotient, which each device computes for itself so that only sums travel; a slow
//! device therefore takes none.

use std::fmt;
use std::ops::Add;
use std::sync::{Arc, LazyLock};

use ark_ff::PrimeField;
use proofmill_arith::{GroupSpec, PairingCurve};
use proofmill_device::{Device, Devices, timeline};
use proofmill_formats::Proof;
use proofmill_msm::Options;
use proofmill_msm::internal::{self as msm, divide, on_each, shares};
use rayon::prelude::*;

use super::blinding::Blinding;
use super::key::{Key, Matrices};
use super::share::Share;
use crate::{Error, Verifier};

/// A device takes a range of H if it has at least this fraction of the fastest one's speed.
const LEAST_SPEED_FOR_H: f64 = 0.5;

pub(super) struct Engine<E: PairingCurve> {
    choice: Devices,
    key: Arc<Key<E>>,
    verifier: Verifier<E>,
    /// At least one, with any on the CPU last.
    shares: Vec<Share<E>>,
}

/// A rough time for one dense proof on the CPU.
pub(super) fn cpu_seconds<E: PairingCurve>(key: &Key<E>) -> f64 {
    let bits = E::ScalarField::MODULUS_BIT_SIZE as usize;
    let in_g1 = |terms| msm::cpu_seconds(&GroupSpec::of::<E::G1Curve>(), bits, terms);
    // The NTTs take about half as long as the sum over H.
    3.0 * in_g1(key.wires)
        + msm::cpu_seconds(&GroupSpec::of::<E::G2Curve>(), bits, key.wires)
        + 1.5 * in_g1(key.domain_size)
}

impl<E: PairingCurve> Engine<E> {
    pub fn new(choice: &Devices, key: &Arc<Key<E>>, options: &Options) -> Result<Self, Error> {
        let _span = timeline::span("load key");
        let start = || -> Result<_, Error> {
            let mut devices = choice.open()?.to_vec();
            devices.sort_by_key(|device| device.gpu().is_none());
            for gpu in devices.iter().filter_map(Device::gpu) {
                gpu.load(&Share::<E>::programs(gpu.info(), options))?;
            }
            Ok(devices)
        };
        // Starting a GPU is mostly waiting, so the key is read meanwhile.
        let (devices, matrices, verifier) = std::thread::scope(|scope| {
            let starting = scope.spawn(start);
            let (matrices, verifier) = (key.matrices(), Verifier::new(&key.verifying_key));
            map_pages(key, || !starting.is_finished());
            (starting.join(), matrices, verifier)
        });
        let devices = devices.unwrap_or_else(|panic| std::panic::resume_unwind(panic))?;
        Ok(Self {
            choice: choice.clone(),
            key: key.clone(),
            verifier,
            shares: divide_among(&devices, key, &matrices?, options)?,
        })
    }

    /// The whole of `key` on a device that is open already.
    pub fn on_one(device: &Device, key: &Arc<Key<E>>, options: &Options) -> Result<Self, Error> {
        let devices = std::slice::from_ref(device);
        Ok(Self {
            choice: Devices::cpu(),
            key: key.clone(),
            verifier: Verifier::new(&key.verifying_key),
            shares: divide_among(devices, key, &key.matrices()?, options)?,
        })
    }

    pub fn choice(&self) -> &Devices {
        &self.choice
    }

    pub fn working_devices(&self) -> impl Iterator<Item = &Device> {
        self.shares.iter().map(Share::device)
    }

    /// How many proofs at once keep the devices busy: one in each lane, and as many on the host.
    pub fn concurrency(&self) -> usize {
        2 * self.shares.iter().map(Share::lanes).min().unwrap_or(1)
    }

    /// A freshly blinded proof, or `None` if it fails its check.
    pub fn attempt(&self, witness: &[E::ScalarField]) -> Result<Option<Proof<E>>, Error> {
        let blinding = Blinding::fresh(&self.key)?;
        let x = self.verifier.public_point(&witness[1..=self.key.public]);
        let statement = LazyLock::new(|| self.verifier.statement(x));
        let meanwhile = || _ = (blinding.masks(), *statement);
        let sums = on_each(&self.shares, |share| share.sums(witness, meanwhile));
        let sums = sums.into_iter().collect::<Result<Vec<_>, _>>()?;
        let _span = timeline::span("blind and verify");
        let proof = (sums.into_iter().reduce(Add::add)).map(|sums| blinding.apply(sums));
        Ok(proof.filter(|proof| self.verifier.check(*statement, proof).is_ok()))
    }
}

impl<E: PairingCurve> Drop for Engine<E> {
    fn drop(&mut self) {
        self.choice.erase();
    }
}

/// Touches the pages of the key's points for as long as there is `time`, which spares the upload
/// their faults.
fn map_pages<E: PairingCurve>(key: &Key<E>, time: impl Fn() -> bool + Sync) {
    const PAGE_BYTES: usize = 4096;
    let sections = [
        key.h.bytes(),
        key.a.bytes(),
        key.b1.bytes(),
        key.b2.bytes(),
        key.c.bytes(),
    ];
    let blocks: Vec<_> = sections
        .iter()
        .flat_map(|bytes| bytes.chunks(1024 * PAGE_BYTES))
        .collect();
    blocks.into_par_iter().filter(|_| time()).for_each(|block| {
        std::hint::black_box(block.iter().step_by(PAGE_BYTES).max().copied());
    });
}

fn divide_among<E: PairingCurve>(
    devices: &[Device],
    key: &Key<E>,
    matrices: &Matrices<E::ScalarField>,
    options: &Options,
) -> Result<Vec<Share<E>>, Error> {
    let speeds = shares::<E::G1Curve>(devices, options)?;
    let least = LEAST_SPEED_FOR_H * speeds.iter().copied().fold(0.0, f64::max);
    let speed_for_h = |speed: &f64| if *speed >= least { *speed } else { 0.0 };
    let rows = divide(
        key.h.len(),
        &speeds.iter().map(speed_for_h).collect::<Vec<_>>(),
    );
    (devices.iter().zip(divide(key.wires, &speeds)).zip(rows))
        .filter(|((_, wires), rows)| !(wires.is_empty() && rows.is_empty()))
        .map(|((device, wires), rows)| {
            log::debug!(
                "{device} takes {} wires and {} points of H",
                wires.len(),
                rows.len()
            );
            Share::prepare(device, key, matrices, wires, rows, options)
        })
        .collect()
}

impl<E: PairingCurve> fmt::Display for Engine<E> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let names: Vec<_> = self.working_devices().map(Device::to_string).collect();
        f.write_str(&names.join(", "))
    }
}
