//! What all the commands share: opening inputs, failing over, and naming an output only once it is verified.

use std::io::Write;
use std::path::Path;

use proofmill_ceremony::{Beacon, Draft, Job};
use proofmill_device::{Devices, DevicesExt};
use proofmill_formats::mapping::while_unchanged;
use proofmill_formats::{CurveId, CurveIdExt, FileKind, Source};

use super::error::Error as CeremonyError;
use crate::error::{Cause, Error, ErrorKind, OutputFault, Result};
use crate::failover::{MaybeDeviceFault, in_turn};
use crate::output::Outputs;

impl MaybeDeviceFault for Error {
    fn device_fault(&self) -> Option<&proofmill_device::Error> {
        match &*self.cause {
            Cause::Device(fault) => Some(fault),
            _ => None,
        }
    }
}

/// Who contributes: a party with secrets of its own, or a beacon.
pub struct Contributor(pub(super) proofmill_ceremony::Contributor);

impl Contributor {
    /// One whose secrets come from the operating system, mixed with `entropy`, which may be empty. Each
    /// contribution draws new ones. The file keeps 64 characters of `name`.
    pub fn new(name: &str, entropy: &[u8]) -> Self {
        Self(proofmill_ceremony::Contributor::new(name, entropy))
    }

    /// One whose secrets anyone can find, by hashing the hexadecimal `value` 2^`exponent` times. The value has 1 to
    /// 255 bytes, and the exponent is from 10 to 63.
    pub fn beacon(
        name: &str,
        value: &str,
        exponent: u32,
    ) -> std::result::Result<Self, CeremonyError> {
        let beacon = proofmill_ceremony::Contributor::beacon(name, value, exponent);
        beacon
            .map(Self)
            .map_err(|error| CeremonyError(error.into()))
    }
}

/// snarkjs's commands for both phases of a trusted setup, on the first of some devices.
///
/// Each takes paths, and a file decides its own curve. An output appears whole, and only once it has been verified.
/// It never replaces an input, a file of another kind or one that has contributions.
#[derive(Clone)]
pub struct Ceremony<'a> {
    devices: Devices,
    pub(super) progress: &'a (dyn Fn(f64) + Sync),
    beacon_limit: u8,
}

impl<'a> Ceremony<'a> {
    /// Commands that run on `devices`. Under [`Devices::auto`], one that fails is logged and left for the next.
    pub fn new(devices: &Devices) -> Self {
        Self {
            devices: devices.clone(),
            progress: &|_| (),
            beacon_limit: Beacon::USUAL_LIMIT,
        }
    }

    /// Tells `progress`, from any thread, what fraction of each command is done.
    pub fn with_progress(self, progress: &'a (dyn Fn(f64) + Sync)) -> Self {
        Self { progress, ..self }
    }

    /// Computes beacons of up to 2^`exponent` hashes, in place of [`Beacon::USUAL_LIMIT`].
    pub fn with_beacon_limit(self, exponent: u8) -> Self {
        Self {
            beacon_limit: exponent,
            ..self
        }
    }

    /// Runs `command` on the files at `paths`.
    pub(super) fn read<T, const N: usize>(
        &self,
        paths: [&Path; N],
        command: &dyn Fn(&Job<'_>, &[Source; N]) -> Result<T>,
    ) -> std::result::Result<T, CeremonyError> {
        let run = || {
            let inputs = open(paths)?;
            self.attempts(&inputs, &|| Ok(()), &|job| command(job, &inputs))
        };
        run().map_err(CeremonyError)
    }

    /// Runs `command` on the files at `paths`, for an output of this kind.
    pub(super) fn write<T, const N: usize>(
        &self,
        paths: [&Path; N],
        output: (FileKind, &Path),
        command: &Writer<'_, T, N>,
    ) -> std::result::Result<T, CeremonyError> {
        let run = || {
            let inputs = open(paths)?;
            self.fill(&inputs, Outputs::check([output], &paths)?, command)
        };
        run().map_err(CeremonyError)
    }

    pub(super) fn fill<T, const N: usize>(
        &self,
        inputs: &[Source; N],
        output: Outputs<1>,
        command: &Writer<'_, T, N>,
    ) -> Result<T> {
        output.draft(|workspace| {
            self.attempts(inputs, &|| workspace.check(), &|job| {
                let mut draft = workspace.start().map_err(OutputFault::Write)?;
                let outcome = command(job, inputs, &mut draft)?;
                draft.flush().map_err(OutputFault::Write)?;
                Ok(outcome)
            })
        })
    }

    /// Runs `command` until a device has done it, or the CPU has confirmed that a file is at fault.
    fn attempts<T>(
        &self,
        inputs: &[Source],
        may_go_on: &(dyn Fn() -> std::io::Result<()> + Sync),
        command: &dyn Fn(&Job<'_>) -> Result<T>,
    ) -> Result<T> {
        let progress = |done| {
            (self.progress)(done);
            may_go_on()
        };
        let attempt = |devices: &Devices| {
            let outcome = command(&Job {
                progress: &progress,
                beacon_limit: self.beacon_limit,
                ..Job::new(devices)
            });
            // The digits that went to the device give away the secrets.
            devices.erase();
            outcome
        };
        let confirmed = |devices: &Devices| {
            let outcome = attempt(devices);
            let is_in_doubt = |error: &Error| match &*error.cause {
                Cause::Ceremony(check) => check.relies_on_device(),
                _ => false,
            };
            if !outcome.as_ref().is_err_and(is_in_doubt) || devices.memory_use().allocations == 0 {
                return outcome;
            }
            let outcome = attempt(&Devices::cpu())?;
            log::warn!(
                "a check that failed on the GPU passes on the CPU; the GPU may be unreliable"
            );
            Ok(outcome)
        };
        let bytes = Vec::from_iter(inputs.iter().map(|input| &input.bytes[..]));
        while_unchanged(&bytes, || in_turn(self.devices.clone(), confirmed))
    }
}

/// One attempt at a command that has an output.
pub(super) type Writer<'a, T, const N: usize> =
    dyn Fn(&Job<'_>, &[Source; N], &mut dyn Draft) -> proofmill_ceremony::Result<T> + 'a;

pub(super) fn open<const N: usize>(paths: [&Path; N]) -> Result<[Source; N]> {
    let sources = paths
        .iter()
        .map(Source::open)
        .collect::<std::result::Result<Vec<_>, _>>()?;
    Ok(std::array::from_fn(|index| sources[index].clone()))
}

/// The curve of this name, spelt as snarkjs allows.
pub(super) fn curve_named(name: &str) -> std::result::Result<CurveId, CeremonyError> {
    let message = format_args!("there is no curve {name:?}; use bn128 or bls12381");
    CurveId::from_name(name).map_err(|_| CeremonyError(Error::new(ErrorKind::Input, message)))
}
