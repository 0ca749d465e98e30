//! A key divided among one choice of devices.
//!
//! Each device takes a range of the wires in proportion to its measured speed. A range of H needs
//! the whole quotient, which each device computes for itself so that only sums travel; a slow
//! device therefore takes none.

use std::fmt;
use std::ops::Add;

use ark_ff::PrimeField;
use proofmill_arith::GroupSpec;
use proofmill_device::{Device, Devices, timeline};
use proofmill_formats::{Proof, SnarkjsCurve, Zkey};
use proofmill_msm::Options;
use proofmill_msm::internal::{self as msm, divide, on_each, shares};

use super::blinding::Blinding;
use super::share::{Matrices, Share};
use crate::{Error, Verifier};

/// A device takes a range of H if it has at least this fraction of the fastest one's speed.
const LEAST_SPEED_FOR_H: f64 = 0.5;

pub(super) struct Engine<E: SnarkjsCurve> {
    choice: Devices,
    key: Zkey<E>,
    verifier: Verifier<E>,
    /// At least one, with any on the CPU last.
    shares: Vec<Share<E>>,
}

/// A rough time for one dense proof on the CPU.
pub(super) fn cpu_seconds<E: SnarkjsCurve>(key: &Zkey<E>) -> f64 {
    let bits = E::ScalarField::MODULUS_BIT_SIZE as usize;
    let in_g1 = |terms| msm::cpu_seconds(&GroupSpec::of::<E::G1Curve>(), bits, terms);
    // The NTTs take about half as long as the sum over H.
    3.0 * in_g1(key.wires)
        + msm::cpu_seconds(&GroupSpec::of::<E::G2Curve>(), bits, key.wires)
        + 1.5 * in_g1(key.domain_size)
}

impl<E: SnarkjsCurve> Engine<E> {
    pub fn new(choice: &Devices, key: &Zkey<E>, options: &Options) -> Result<Self, Error> {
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
            let (matrices, verifier) = (Matrices::of(key), Verifier::new(&key.verifying_key));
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
    pub fn on_one(device: &Device, key: &Zkey<E>, options: &Options) -> Result<Self, Error> {
        let devices = std::slice::from_ref(device);
        Ok(Self {
            choice: Devices::cpu(),
            key: key.clone(),
            verifier: Verifier::new(&key.verifying_key),
            shares: divide_among(devices, key, &Matrices::of(key)?, options)?,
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
        let sums = on_each(&self.shares, |share| {
            share.sums(witness, || _ = blinding.masks())
        });
        let sums = sums.into_iter().collect::<Result<Vec<_>, _>>()?;
        let _span = timeline::span("blind and verify");
        let proof = (sums.into_iter().reduce(Add::add)).map(|sums| blinding.apply(sums));
        let public = &witness[1..=self.key.public];
        Ok(proof.filter(|proof| self.verifier.verify(public, proof).is_ok()))
    }
}

fn divide_among<E: SnarkjsCurve>(
    devices: &[Device],
    key: &Zkey<E>,
    matrices: &Matrices<E::ScalarField>,
    options: &Options,
) -> Result<Vec<Share<E>>, Error> {
    let speeds = shares::<E::G1Curve>(devices)?;
    let least = LEAST_SPEED_FOR_H * speeds.iter().copied().fold(0.0, f64::max);
    let speed_for_h = |speed: &f64| if *speed >= least { *speed } else { 0.0 };
    let rows = divide(
        key.domain_size,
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

impl<E: SnarkjsCurve> fmt::Display for Engine<E> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let names: Vec<_> = self.working_devices().map(Device::to_string).collect();
        f.write_str(&names.join(", "))
    }
}
