//! Making and checking keys, from files to files.

use proofmill_device::DevicesExt;
use proofmill_device::{Devices, timeline};
use proofmill_formats::{Protocol, PtauFile, R1csFile, Source};
use proofmill_groth16::{Progress, ZkeyFile};
use proofmill_plonk::Variant;

use super::curve::on_curve;
use super::key::protocol_of_key;
use super::protocol::{AnyKey, KeyInfo};
use crate::error::{Error, Result};
use crate::output::Outputs;
use crate::typed::{groth16, plonk, shockwave};

/// Writes the Groth16 key that snarkjs makes from `circuit` and `ptau`, and returns the circuit hash.
pub fn setup(
    devices: &Devices,
    circuit: Source,
    ptau: Source,
    output: Outputs<1>,
    progress: Progress<'_>,
) -> Result<[u8; 64]> {
    let file = R1csFile::from_bytes(&circuit.name, circuit.bytes)?;
    let ptau = PtauFile::from_bytes(&ptau.name, ptau.bytes)?;
    on_curve!(file.curve(), E => {
        let reading = timeline::span("read circuit");
        let constraints = file.parse::<E>()?;
        drop(reading);
        let key = groth16::setup::<E>(devices, &constraints, &ptau, progress);
        let key = key.map_err(|error| Error::from(error).about(circuit.name))?;
        let _span = timeline::span("write key");
        output.stream(&mut |out| key.write(out))?;
        Ok(key.circuit_hash)
    })
}

/// Writes a Groth16 key from this process's own secrets, which is fit for tests only.
pub fn dev_setup(
    devices: &Devices,
    circuit: Source,
    output: Outputs<1>,
    progress: Progress<'_>,
) -> Result<()> {
    let file = R1csFile::from_bytes(&circuit.name, circuit.bytes)?;
    on_curve!(file.curve(), E => {
        let key = groth16::dev_setup_with_progress::<E>(devices, &file.parse::<E>()?, progress);
        let key = key.map_err(|error| Error::from(error).about(circuit.name))?;
        let _span = timeline::span("write key");
        output.stream(&mut |out| key.write(out))
    })
}

/// Writes the key of PLONK or FFLONK that snarkjs makes from `circuit` and `ptau`. Without a ceremony it
/// is from this process's own secret, and fit for tests only.
pub fn plonk_setup(
    devices: &Devices,
    variant: Variant,
    circuit: Source,
    ptau: Option<Source>,
    output: Outputs<1>,
    progress: Progress<'_>,
) -> Result<KeyInfo> {
    let file = R1csFile::from_bytes(&circuit.name, circuit.bytes)?;
    let ptau = ptau
        .map(|it| PtauFile::from_bytes(&it.name, it.bytes))
        .transpose()?;
    on_curve!(file.curve(), E => {
        let constraints = file.parse::<E>()?;
        let key = match &ptau {
            Some(ptau) => plonk::setup::<E>(devices, variant, &constraints, ptau),
            None => plonk::dev_setup::<E>(devices, variant, &constraints),
        };
        let key = key.map_err(|error| Error::from(error).about(&circuit.name))?;
        let _span = timeline::span("write key");
        output.stream(&mut |out| key.write_with_progress(out, progress))?;
        Ok(key.info(circuit.name))
    })
}

/// Writes Shockwave's key for a verifier of `circuit`, and names the device that made it, unless the
/// cache had it.
pub fn index(devices: &Devices, circuit: Source, output: Outputs<1>) -> Result<Option<String>> {
    let file = R1csFile::from_bytes(&circuit.name, circuit.bytes)?;
    let indexed = on_curve!(file.curve(), E => {
        let constraints = file.parse::<E>()?;
        let devices = devices.for_one_job(shockwave::cpu_seconds(&constraints));
        shockwave::index_and_describe(&devices, &constraints)
    });
    let (key, device) = indexed.map_err(|error| Error::from(error).about(circuit.name))?;
    output.write([&key.to_bytes()])?;
    Ok(device)
}

/// Checks that every point of a `.zkey` is in its group, and returns how many there are.
pub fn check_key(key: Source, progress: Progress<'_>) -> Result<usize> {
    if protocol_of_key(&key)? != Protocol::Groth16 {
        let file = proofmill_plonk::ZkeyFile::from_bytes(&key.name, key.bytes)?;
        return Ok(on_curve!(file.curve(), E => file.check::<E>(progress))?);
    }
    let file = ZkeyFile::from_bytes(&key.name, key.bytes)?;
    Ok(on_curve!(file.curve(), E => file.check::<E>(progress))?)
}

/// The number of public signals of a `.zkey`, from its header alone.
pub fn count_public_signals(key: Source) -> Result<usize> {
    if protocol_of_key(&key)? != Protocol::Groth16 {
        let file = proofmill_plonk::ZkeyFile::from_bytes(&key.name, key.bytes)?;
        return Ok(on_curve!(file.curve(), E => file.verifying_key::<E>()?.public()));
    }
    Ok(ZkeyFile::from_bytes(&key.name, key.bytes)?.public()?)
}
