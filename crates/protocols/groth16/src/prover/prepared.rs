//! A key divided among one choice of devices.
//!
//! Each device takes a range of the wires in proportion to its measured speed. A range of H needs
//! the whole quotient, which each device computes for itself so that only sums travel. A slow
//! device therefore takes none.

use std::fmt;
use std::sync::{Arc, OnceLock};

use proofmill_arith::{PairingCurve, Secret};
use proofmill_device::DevicesExt;
use proofmill_device::ErrorExt;
use proofmill_device::{Device, Devices, Error as DeviceError, GpuInfo, Program, timeline};
use proofmill_msm::OptionsExt;
use proofmill_msm::{Options, divide, map_each, on_each, relative_speeds};
use rayon::prelude::*;

use super::blinding::{BlindingKey, Sums};
use super::gather::Gatherer;
use super::key::{Matrices, ProvingKey};
use super::part::{KeyPart, Ranges};
use crate::check::check_shape;
use crate::error::Error;
use crate::proof::Proof;
use crate::queries::Queries;
use crate::setup::SyntheticCircuit;
use crate::verify::Verifier;

/// A device takes a range of H if it has at least this fraction of the fastest one's speed.
const LEAST_SPEED_FOR_H: f64 = 0.5;
/// The self-test proves the synthetic circuit of 2 to this power rows.
const SELF_TEST_LOG_SIZE: u32 = 7;

/// A key on devices. Any number of threads may use it at once.
pub struct PreparedKey<E: PairingCurve> {
    key: Arc<ProvingKey<E>>,
    host: HostKey<E>,
    options: Options,
    /// At least one, with any on the CPU last.
    parts: Vec<KeyPart<E>>,
    /// `None` if each proof runs alone.
    gatherer: Option<Gatherer<E::ScalarField, Option<Proof<E>>>>,
    self_test_key: OnceLock<Arc<ProvingKey<E>>>,
}

/// What turns sums into checked proofs.
struct HostKey<E: PairingCurve> {
    blinding: BlindingKey<E>,
    verifier: Verifier<E>,
}

impl<E: PairingCurve> HostKey<E> {
    fn new(key: &ProvingKey<E>) -> Self {
        Self {
            blinding: BlindingKey::new(&key.verifying_key),
            verifier: Verifier::new(&key.verifying_key),
        }
    }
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
            let host = HostKey::new(key);
            let Queries { a, b2, l, h, .. } = &key.queries;
            let lists = [a.bytes(), b2.bytes(), l.bytes(), h.bytes()];
            touch_pages(&lists.map(|list| &list[..]), &|| !starting.is_finished());
            let devices =
                (starting.join()).unwrap_or_else(|panic| std::panic::resume_unwind(panic))?;
            Self::on(&devices, key, &matrices?, host, options)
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
        host: HostKey<E>,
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
            host,
            options: options.clone(),
            gatherer: (parts.first().filter(|whole| whole.together() > 1))
                .map(|whole| Gatherer::new(whole.concurrency(), whole.together())),
            parts,
            self_test_key: OnceLock::new(),
        })
    }

    /// How many proofs at once keep the devices busy: as many as they admit, and as many again that
    /// are meanwhile on the host.
    pub fn concurrency(&self) -> usize {
        let admitted = |part: &KeyPart<E>| part.concurrency() * part.together();
        2 * self.parts.iter().map(admitted).min().unwrap_or(1)
    }

    /// A freshly blinded proof that has passed the verifier, or `None` if it failed. Small proofs
    /// that wait for a GPU share its launches, and one check.
    pub fn attempt(&self, witness: &[E::ScalarField]) -> Result<Option<Proof<E>>, Error> {
        check_shape(self.key.wires, witness)?;
        match &self.gatherer {
            Some(gatherer) if rayon::current_thread_index().is_none() => {
                gatherer.run(witness, |all, place| self.attempt_all(all, None, place))
            }
            _ => Ok(self.attempt_all(&[witness], None, ())?.remove(0)),
        }
    }

    /// The same for a proof whose commitments add `offset` to the point of its public signals.
    pub(crate) fn attempt_with(
        &self,
        witness: &[E::ScalarField],
        offset: &(dyn Fn() -> E::G1 + Sync),
    ) -> Result<Option<Proof<E>>, Error> {
        check_shape(self.key.wires, witness)?;
        Ok(self.attempt_all(&[witness], Some(offset), ())?.remove(0))
    }

    /// One attempt for each of `witnesses`, of which only a lone one may have an `offset`. `place` is
    /// dropped once the devices are done.
    fn attempt_all(
        &self,
        witnesses: &[&[E::ScalarField]],
        offset: Option<&(dyn Fn() -> E::G1 + Sync)>,
        place: impl Sized,
    ) -> Result<Vec<Option<Proof<E>>>, Error> {
        let HostKey { blinding, verifier } = &self.host;
        let blindings: Result<Secret<_>, _> = witnesses.iter().map(|_| blinding.fresh()).collect();
        let blindings = blindings?;
        let publics = Vec::from_iter(witnesses.iter().map(|all| &all[1..=self.key.public]));
        let mut statement = None;
        let raw = rayon::in_place_scope(|scope| {
            // None of this needs a sum, so the host does it while a GPU is busy.
            scope.spawn(|scope| {
                (blindings.iter()).for_each(|blinding| scope.spawn(|_| _ = blinding.mask()));
                statement = Some(match offset {
                    Some(offset) => Ok(verifier.lone_statement(publics[0], offset())),
                    None => verifier.statement(&publics),
                });
            });
            let raw = on_each(&self.parts, |part| part.sum(witnesses));
            drop(place);
            raw.into_iter().collect::<Result<Vec<_>, _>>()
        })?;
        let statement = statement.expect("the scope has ended")?;

        let _span = timeline::span("blind and verify");
        let blind = |index: usize| {
            let each = (self.parts.iter().zip(&raw)).map(|(part, raw)| part.finish(&raw[index]));
            blindings[index].apply(&each.fold(Sums::zero(), |total, sums| total + sums))
        };
        let proofs = map_each(witnesses.len(), blind);
        let all: Option<Vec<_>> = proofs.iter().copied().collect();
        if all.is_some_and(|all| verifier.holds(&statement, &all)) {
            return Ok(proofs);
        }
        // A bad proof fails alone.
        Ok(map_each(proofs.len(), |index| {
            let is_valid = |proof: &Proof<E>| verifier.holds_for(publics[index], proof);
            proofs[index].filter(|proof| proofs.len() > 1 && is_valid(proof))
        }))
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
            let alone = std::slice::from_ref(device);
            let prepared = Self::on(alone, key, &key.matrices()?, HostKey::new(key), &options);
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
fn touch_pages(lists: &[&[u8]], time: &(dyn Fn() -> bool + Sync)) {
    const PAGE_BYTES: usize = 4096;
    let blocks = lists.iter().flat_map(|list| list.chunks(1024 * PAGE_BYTES));
    Vec::from_iter(blocks).into_par_iter().for_each(|block| {
        if time() {
            std::hint::black_box(block.iter().step_by(PAGE_BYTES).max().copied());
        }
    });
}
