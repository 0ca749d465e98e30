//! Filling the cache of kernels ahead of the first proof.

use std::path::PathBuf;

use proofmill_device::{Cache, Devices, DevicesExt, GpuInfo, Program, cache_cubins};
use proofmill_formats::{CurveId, Protocol, Source};
use proofmill_groth16::{PreparedKey, ZkeyFile};
use proofmill_msm::Options;
use proofmill_plonk::Variant;

use super::curve::{common_name, on_curve};
use super::key::protocol_of_key;
use crate::error::{Error, ErrorKind, Result};

/// The kernels of one protocol's proofs on one curve. They are the same for every key.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Kernels(CurveId, Option<Variant>);

impl Kernels {
    /// Those for a `.zkey`, of which only the outline is read.
    pub fn of_key(key: Source) -> Result<Self> {
        if protocol_of_key(&key)? != Protocol::Groth16 {
            let file = proofmill_plonk::ZkeyFile::from_bytes(&key.name, key.bytes)?;
            return Ok(Self(file.curve(), Some(file.variant())));
        }
        Ok(Self(
            ZkeyFile::from_bytes(&key.name, key.bytes)?.curve(),
            None,
        ))
    }

    /// The usual name of the curve, such as `bn254`.
    pub fn curve_name(self) -> &'static str {
        common_name(self.0)
    }

    /// Compiles what the cache lacks for each GPU of `devices`, which under `auto` is every one, and
    /// describes those GPUs.
    pub fn prepare_on(self, devices: &Devices, options: &Options) -> Result<Vec<String>> {
        let mut prepared = Vec::new();
        for alone in devices.one_by_one().0 {
            let device = &alone.open()?[0];
            if let Some(gpu) = device.gpu() {
                gpu.load(&self.programs(gpu.info(), options)?)?;
                prepared.push(device.to_string());
            }
        }
        Ok(prepared)
    }

    /// The same for CUDA cards of a compute capability such as 90, with none present.
    pub fn prepare_for_cuda(self, architecture: u16, options: &Options) -> Result<()> {
        let programs = self.programs(&GpuInfo::reference(), options)?;
        Ok(cache_cubins(&programs, architecture.into())?)
    }

    /// Options that set no count of uses include the tables' kernels, and so all that fewer uses need.
    fn programs(self, info: &GpuInfo, options: &Options) -> Result<Vec<Program>> {
        on_curve!(self.0, E => Ok(match self.1 {
            None => PreparedKey::<E>::programs(info, options),
            Some(variant) => proofmill_plonk::PreparedKey::<E>::programs(variant, info, options)?,
        }))
    }
}

/// The cache's folder, if it holds all that this process has compiled. To a proof a cache that cannot
/// be used is only a warning, but whoever fills one must learn that they have not.
pub fn filled_cache() -> Result<PathBuf> {
    match (Cache::fault(), Cache::root()) {
        (None, Some(root)) => Ok(root),
        (fault, _) => {
            let problem = format!("the cache was not filled: {}", fault.unwrap_or_default());
            Err(Error::new(ErrorKind::File, problem))
        }
    }
}
