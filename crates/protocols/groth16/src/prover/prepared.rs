//! A key divided among one choice of devices.
//!
//! Each device takes a range of the wires in proportion to its measured speed. A range of H needs
//! the whole quotient, which each device computes for itself so that only sums travel. A slow
//! device therefore takes none.

use std::fmt;
use std::ops::Add;
use std::sync::{Arc, LazyLock, OnceLock};

use proofmill_arith::PairingCurve;
use proofmill_device::DevicesExt;
use proofmill_device::ErrorExt;
use proofmill_device::{Device, Devices, Error as DeviceError, GpuInfo, Program, timeline};
use proofmill_msm::OptionsExt;
use proofmill_msm::{Options, divide, on_each, relative_speeds};
use rayon::prelude::*;

use super::blinding::Blinding;
use super::key::{Matrices, ProvingKey};
use super::part::{KeyPart, Ranges};
use crate::check::check_shape;
use crate::error::Error;
use crate::proof::Proof;
use crate::setup::SyntheticCircuit;
use crate::verify::Verifier;

/// A device takes a range of H if it has at least this fraction of the fastest one's speed.
const LEAST_SPEED_FOR_H: f64 = 0.5;
/// The self-test proves the synthetic circuit of 2 to this power rows.
const SELF_TEST_LOG_SIZE: u32 = 7;

/// A key on devices. Any number of threads may use it at once.
pub struct PreparedKey<E: PairingCurve> {
    key: Arc<ProvingKey<E>>,
    verifier: Verifier<E>,
    options: Options,
    /// At least one, with any on the CPU last.
    parts: Vec<KeyPart<E>>,
    self_test_key: OnceLock<Arc<ProvingKey<E>>>,
}

impl<E: PairingCurve> PreparedKey<E> {
    /// Opens `devices`, and divides `key` among them.
    pub fn new(
        devices: &Devices,
        key: &Arc<ProvingKey<E>>,
        options: &Options,
    ) -> Result<Self, Error> {
        let _span = timeline::span("load key");
        let start = || -> Result<_, Error> {
            let mut devices = devices.open()?.to_vec();
            devices.sort_by_key(|device| device.gpu().is_none());
            for device in &devices {
                KeyPart::<E>::load_kernels(device, options)?;
            }
            Ok(devices)
        };
        // Starting a GPU is mostly waiting, so the key is read meanwhile.
        std::thread::scope(|scope| {
            let starting = scope.spawn(start);
            let matrices = key.matrices();
            let verifier = Verifier::new(&key.verifying_key);
            touch_pages(key.queries.lists(), &|| !starting.is_finished());
            let devices =
                (starting.join()).unwrap_or_else(|panic| std::panic::resume_unwind(panic))?;
            Self::on(&devices, key, &matrices?, verifier, options)
        })
    }

    /// Every program that any key on this curve may need, on a GPU with these properties.
    pub fn programs(info: &GpuInfo, options: &Options) -> Vec<Program> {
        KeyPart::<E>::programs(info, options)
    }

    fn on(
        devices: &[Device],
        key: &Arc<ProvingKey<E>>,
        matrices: &Matrices<E::ScalarField>,
        verifier: Verifier<E>,
        options: &Options,
    ) -> Result<Self, Error> {
        let speeds = relative_speeds::<E::G1Curve>(devices, options)?;
        let mut parts = Vec::new();
        for (device, ranges) in
            devices
                .iter()
                .zip(ranges_by_speed(key.wires, key.queries.h.len(), &speeds))
        {
            if ranges.wires.is_empty() && ranges.h.is_empty() {
                continue;
            }
            log::debug!(
                "{device} takes {} wires and {} points of H",
                ranges.wires.len(),
                ranges.h.len()
            );
            parts.push(KeyPart::prepare(device, key, matrices, &ranges, options)?);
        }
        Ok(Self {
            key: key.clone(),
            verifier,
            options: options.clone(),
            parts,
            self_test_key: OnceLock::new(),
        })
    }

    /// How many proofs at once keep the devices busy: as many as they admit, and as many again that
    /// are meanwhile on the host.
    pub fn concurrency(&self) -> usize {
        2 * self
            .parts
            .iter()
            .map(KeyPart::concurrency)
            .min()
            .unwrap_or(1)
    }

    /// A freshly blinded proof that has passed the verifier, or `None` if it failed.
    pub fn attempt(&self, witness: &[E::ScalarField]) -> Result<Option<Proof<E>>, Error> {
        check_shape(self.key.wires, witness)?;
        let blinding = Blinding::fresh(&self.key)?;
        let x = self.verifier.public_point(&witness[1..=self.key.public]);
        let statement = LazyLock::new(|| self.verifier.statement(x));
        // Neither of these needs a sum, so the host works them out while a GPU is busy.
        let meanwhile = || {
            blinding.masks();
            LazyLock::force(&statement);
        };
        let sums = on_each(&self.parts, |part| part.sums(witness, meanwhile));
        let sums = sums.into_iter().collect::<Result<Vec<_>, _>>()?;

        let _span = timeline::span("blind and verify");
        let total = sums.into_iter().reduce(Add::add);
        let proof = total.and_then(|total| blinding.apply(total));
        Ok(proof.filter(|proof| self.verifier.check(*statement, proof).is_ok()))
    }

    /// What to report when sound devices give no valid proof.
    pub fn blame(&self) -> Error {
        self.key.origin.blame()
    }

    /// Has each device prove a small circuit whose witness is right, and fails if one cannot.
    pub fn self_test(&self) -> Result<(), Error> {
        let _span = timeline::span("known-answer test");
        let circuit = SyntheticCircuit::<E>::new(SELF_TEST_LOG_SIZE)?;
        let key = match self.self_test_key.get() {
            Some(key) => key,
            // Made outside the cell, where no rayon thread can end up waiting for itself.
            None => {
                let key = ProvingKey::from_zkey(&circuit.dev_setup(&Devices::cpu())?)?;
                self.self_test_key.get_or_init(|| Arc::new(key))
            }
        };
        let witness = circuit.witness(0);
        let options = self.options.for_self_test();
        for device in self.parts.iter().map(KeyPart::device) {
            let verifier = Verifier::new(&key.verifying_key);
            let alone = std::slice::from_ref(device);
            let prepared = Self::on(alone, key, &key.matrices()?, verifier, &options);
            match prepared.and_then(|prepared| prepared.attempt(&witness)) {
                Ok(Some(_)) => {}
                Ok(None) => {
                    let action = "proving a known circuit";
                    return Err(
                        DeviceError::failed(device.id(), action, "it gave a wrong answer").into(),
                    );
                }
                // A budget with no room for the test says nothing against the device.
                Err(Error::Device(DeviceError::OutOfMemory { .. })) => {
                    log::warn!(
                        "{device} has no memory left for a self-test, so it is not ruled out"
                    );
                }
                Err(error) => return Err(error),
            }
        }
        Ok(())
    }
}

/// Names the devices that took a part.
impl<E: PairingCurve> fmt::Display for PreparedKey<E> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let names: Vec<_> = self
            .parts
            .iter()
            .map(|part| part.device().to_string())
            .collect();
        f.write_str(&names.join(", "))
    }
}

fn ranges_by_speed(wires: usize, points_in_h: usize, speeds: &[f64]) -> Vec<Ranges> {
    let least = LEAST_SPEED_FOR_H * speeds.iter().copied().fold(0.0, f64::max);
    let if_fast_enough = |speed: &f64| if *speed >= least { *speed } else { 0.0 };
    let speeds_for_h: Vec<_> = speeds.iter().map(if_fast_enough).collect();
    let of_h = divide(points_in_h, &speeds_for_h);
    let both = divide(wires, speeds).into_iter().zip(of_h);
    both.map(|(wires, h)| Ranges { wires, h }).collect()
}

/// Reads a byte of each page of `lists` for as long as there is `time`, which spares the upload
/// their faults.
fn touch_pages(lists: [&[u8]; 5], time: &(dyn Fn() -> bool + Sync)) {
    const PAGE_BYTES: usize = 4096;
    let blocks = lists.iter().flat_map(|list| list.chunks(1024 * PAGE_BYTES));
    Vec::from_iter(blocks).into_par_iter().for_each(|block| {
        if time() {
            std::hint::black_box(block.iter().step_by(PAGE_BYTES).max().copied());
        }
    });
}
