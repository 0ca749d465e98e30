//! One attempt at a proof, and the test of a device.

use std::fmt;

use ark_ff::Field;
use proofmill_arith::{FieldSpec, GroupSpec};
use proofmill_device::{
    Devices, DevicesExt, Error as DeviceError, ErrorExt, GpuInfo, Program, timeline,
};
use proofmill_formats::SnarkjsCurve;
use proofmill_msm::{Options, OptionsExt};
use proofmill_poly::ntt::{Ntt, NttExt, Tuning};

use crate::check::check_gates;
use crate::error::{Error, Result};
use crate::proof::Proof;
use crate::prover::{Resident, Run};
use crate::synthetic::SyntheticCircuit;
use crate::variant::Variant;
use crate::verify::Verifier;
use crate::zkey::Zkey;
use crate::{fflonk, plonk};

const SELF_TEST_LOG_SIZE: u32 = 6;
/// Parts of the paths of the files whose loops a proof launches.
const PLACES_OF_LOOPS: [&str; 3] = ["plonk", "dense", "memory.rs"];

/// A key on the first of some devices. Any number of threads may prove with it at once.
pub struct PreparedKey<E: SnarkjsCurve> {
    resident: Resident<E>,
    verifier: Verifier<E>,
    options: Options,
}

impl<E: SnarkjsCurve> PreparedKey<E> {
    /// Opens `devices`, and puts on the first as much of `key` as fits and as its uses repay.
    pub fn new(devices: &Devices, key: &Zkey<E>, options: &Options) -> Result<Self> {
        let _span = timeline::span("load key");
        // A card compiles them all at once, where the loops would each wait their turn.
        if let Some(gpu) = devices.open()?[0].gpu().filter(|gpu| !gpu.info().is_cpu) {
            gpu.load(&Self::programs(
                key.verifying_key.variant,
                gpu.info(),
                options,
            )?)?;
        }
        Ok(Self {
            resident: Resident::new(devices, key, options)?,
            verifier: Verifier::new(&key.verifying_key).allow_forgeable_key(),
            options: options.clone(),
        })
    }

    /// How many proofs at once keep the device busy: as many as it admits, and one that is being verified.
    pub fn concurrency(&self) -> usize {
        self.resident.concurrency() + 1
    }

    /// A freshly blinded proof that has passed the verifier, or `None` if it failed though every gate holds.
    pub fn attempt(&self, witness: &[E::ScalarField]) -> Result<Option<Proof<E>>> {
        let key = self.resident.key();
        let (expected, found) = (key.wires, witness.len());
        if found != expected {
            return Err(Error::WitnessLength { expected, found });
        }
        if witness[0] != E::ScalarField::ONE {
            return Err(Error::WitnessConstant);
        }
        let (on, pass) = self.resident.admit()?;
        let run = Run::new(&on, &self.resident);
        let proof = match key.verifying_key.variant {
            Variant::Plonk => plonk::prove(&run, witness)?,
            Variant::Fflonk => fflonk::prove(&run, witness)?,
        };
        drop((on, pass));

        let _span = timeline::span("verify");
        let public = &witness[1..=key.verifying_key.public];
        match proof.filter(|proof| self.verifier.verify(public, proof).is_ok()) {
            None => check_gates(key, witness).map(|()| None),
            proof => Ok(proof),
        }
    }

    /// Has the device prove a small circuit whose witness is right, and fails if it cannot.
    pub fn self_test(&self) -> Result<()> {
        let _span = timeline::span("known-answer test");
        let (device, options) = (self.resident.device(), self.options.for_self_test());
        let variant = self.verifier.key().variant;
        match Self::rehearse(self.resident.devices(), variant, &options) {
            Ok(Some(_)) => Ok(()),
            Ok(None) => {
                let action = "proving a known circuit";
                Err(DeviceError::failed(device.id(), action, "it gave a wrong answer").into())
            }
            // A budget with no room for the test says nothing against the device.
            Err(Error::Device(DeviceError::OutOfMemory { .. })) => {
                log::warn!("{device} has no memory left for a self-test, so it is not ruled out");
                Ok(())
            }
            Err(error) => Err(error),
        }
    }

    fn rehearse(
        devices: &Devices,
        variant: Variant,
        options: &Options,
    ) -> Result<Option<Proof<E>>> {
        let circuit = SyntheticCircuit::<E>::new(SELF_TEST_LOG_SIZE)?;
        let key = circuit.draft(variant)?.with_own_secret(&Devices::cpu())?;
        Self::new(devices, &key, options)?.attempt(&circuit.witness(0))
    }

    /// Every kernel that a proof may launch on such a device. A loop has one only once it has run, so
    /// this makes a small proof on the CPU.
    pub fn programs(variant: Variant, info: &GpuInfo, options: &Options) -> Result<Vec<Program>> {
        Self::rehearse(&Devices::cpu(), variant, &Options::default())?;
        let (scalar, group) = (
            FieldSpec::of::<E::ScalarField>(),
            GroupSpec::of::<E::G1Curve>(),
        );
        let mut programs = proofmill_msm::programs(info, &scalar, &[group], options);
        programs.extend(Ntt::<E::ScalarField>::programs(info, Tuning::default()));
        for place in PLACES_OF_LOOPS {
            for is_checked in [false, true] {
                programs.extend(proofmill_loops::programs(place, info, is_checked));
            }
        }
        Ok(programs)
    }
}

/// Names the device.
impl<E: SnarkjsCurve> fmt::Display for PreparedKey<E> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.resident.device().fmt(f)
    }
}
