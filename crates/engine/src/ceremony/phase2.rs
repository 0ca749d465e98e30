//! The commands of `zkey` that belong to a ceremony.

use std::path::Path;

use proofmill_ceremony::phase1::Ptau;
use proofmill_ceremony::phase2::{self, Verified};
use proofmill_ceremony::{Contribution, Job};
use proofmill_formats::{CurveIdExt, FileKind, PtauFile, R1csFile, Source, named};
use proofmill_groth16::ZkeyFile;

use super::error::Error;
use super::runner::{Ceremony, Contributor, curve_named};
use crate::erased::on_curve;
use crate::typed::groth16::setup;

/// The part of a verification that its setup is taken to be.
const SETUP_SHARE: f64 = 0.7;

impl Ceremony<'_> {
    /// `zkey contribute` or `zkey beacon`.
    pub fn contribute_to_zkey(
        &self,
        old: impl AsRef<Path>,
        new: impl AsRef<Path>,
        who: &Contributor,
    ) -> Result<Contribution, Error> {
        self.write(
            [old.as_ref()],
            (FileKind::Zkey, new.as_ref()),
            &|job, [old], out| phase2::contribute(job, old, &who.0, out),
        )
    }

    /// `zkey verify`: checks that `key` is the circuit's first key after the contributions that it records. That
    /// `ptau` is sound is for [`Self::verify_ptau`] to check.
    pub fn verify_zkey(
        &self,
        circuit: impl AsRef<Path>,
        ptau: impl AsRef<Path>,
        key: impl AsRef<Path>,
    ) -> Result<Verified, Error> {
        self.read(
            [circuit.as_ref(), ptau.as_ref(), key.as_ref()],
            &verify_from_circuit,
        )
    }

    /// `zkey verify init`: the same, taking on trust the `first` key as a setup left it.
    pub fn verify_zkey_from_first(
        &self,
        first: impl AsRef<Path>,
        ptau: impl AsRef<Path>,
        key: impl AsRef<Path>,
    ) -> Result<Verified, Error> {
        self.read([first.as_ref(), ptau.as_ref(), key.as_ref()], &|job,
                                                                   [
            first,
            ptau,
            key,
        ]| {
            Ok(phase2::verify_from_key(
                job,
                first,
                &Ptau::open(ptau)?,
                key,
            )?)
        })
    }

    /// `zkey export bellman`.
    pub fn export_bellman(
        &self,
        key: impl AsRef<Path>,
        params: impl AsRef<Path>,
    ) -> Result<(), Error> {
        self.write(
            [key.as_ref()],
            (FileKind::MpcParams, params.as_ref()),
            &|job, [key], out| phase2::export_bellman(job, key, out),
        )
    }

    /// `zkey bellman contribute`. Such a file records neither a name nor a beacon.
    pub fn contribute_to_bellman(
        &self,
        curve: &str,
        old: impl AsRef<Path>,
        new: impl AsRef<Path>,
        who: &Contributor,
    ) -> Result<Contribution, Error> {
        let curve = curve_named(curve)?;
        self.write(
            [old.as_ref()],
            (FileKind::MpcParams, new.as_ref()),
            &|job, [old], out| phase2::contribute_to_bellman(job, curve, old, &who.0, out),
        )
    }

    /// `zkey import bellman`: verifies the contributions that `params` have beyond those of `old`, records each
    /// under `name`, and returns them.
    pub fn import_bellman(
        &self,
        old: impl AsRef<Path>,
        params: impl AsRef<Path>,
        new: impl AsRef<Path>,
        name: &str,
    ) -> Result<Vec<Contribution>, Error> {
        self.write(
            [old.as_ref(), params.as_ref()],
            (FileKind::Zkey, new.as_ref()),
            &|job, [old, params], out| phase2::import_bellman(job, old, params, name, out),
        )
    }
}

fn verify_from_circuit(
    job: &Job<'_>,
    [circuit, ptau, key]: &[Source; 3],
) -> crate::error::Result<Verified> {
    let file = R1csFile::from_bytes(&circuit.name, circuit.bytes.clone())?;
    let powers = PtauFile::from_bytes(&ptau.name, ptau.bytes.clone())?;
    // A wrong file need not wait for the setup.
    let curve = ZkeyFile::from_bytes(&key.name, key.bytes.clone())?.curve();
    named(&key.name, || curve.require(file.curve()))?;
    let in_setup = |done| _ = (job.progress)(SETUP_SHARE * done);
    let rest = Job {
        progress: &|done| (job.progress)(SETUP_SHARE + (1.0 - SETUP_SHARE) * done),
        ..*job
    };
    on_curve!(curve, E => {
        let first = setup::<E>(job.devices, &file.parse::<E>()?, &powers, &in_setup);
        let first = first.map_err(|error| crate::error::Error::from(error).about(&circuit.name))?;
        Ok(phase2::verify(&rest, &ptau.name, &first.key, &first.circuit_hash, &Ptau::open(ptau)?, key)?)
    })
}
