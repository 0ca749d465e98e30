//! What this machine has, and what `auto` would take.

use crate::{DeviceId, Error, GpuInfo, Result, cuda, opencl};

/// A device, or a family of which none was found.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Listing {
    /// The name by which users choose it, such as `cuda:0`.
    pub name: String,
    /// What it is; empty for a family.
    pub description: String,
    /// Why it cannot be used and what to install, or `None` if it can be.
    pub problem: Option<String>,
}

struct Found {
    id: DeviceId,
    info: GpuInfo,
    usable: Result<()>,
}

fn cuda_devices() -> Result<Vec<Found>> {
    let found = |card: cuda::Card| Found {
        usable: card.check(),
        id: card.id,
        info: card.info,
    };
    Ok(cuda::cards()?.into_iter().map(found).collect())
}

fn opencl_devices() -> Result<Vec<Found>> {
    let found = |card: opencl::Card| Found {
        usable: card.check(),
        id: card.id,
        info: card.info,
    };
    Ok(opencl::cards()?.into_iter().map(found).collect())
}

/// Lists every device without opening any.
pub fn survey() -> Vec<Listing> {
    let reason = |error| match error {
        Error::Unavailable { reason, .. } => reason,
        other => other.to_string(),
    };
    let mut listings = Vec::new();
    for (family, devices) in [("cuda", cuda_devices()), ("opencl", opencl_devices())] {
        match devices {
            Ok(devices) => listings.extend(devices.into_iter().map(
                |Found { id, info, usable }| Listing {
                    name: id.to_string(),
                    description: format!(
                        "{}, {} compute units, {}{}",
                        info.name,
                        info.units,
                        bytesize::ByteSize(info.memory as u64),
                        if info.is_cpu {
                            " (a processor: auto prefers cpu)"
                        } else {
                            ""
                        }
                    ),
                    problem: usable.err().map(reason),
                },
            )),
            Err(error) => listings.push(Listing {
                name: family.into(),
                description: String::new(),
                problem: Some(reason(error)),
            }),
        }
    }
    let description = format!("{} threads", rayon::current_num_threads());
    listings.push(Listing {
        name: DeviceId::Cpu.to_string(),
        description,
        problem: None,
    });
    listings
}

/// The usable devices, fastest first and ending in the CPU. OpenCL is looked at only when CUDA has
/// nothing, since loading it takes time and it would list the same cards again.
pub(crate) fn by_preference() -> Vec<DeviceId> {
    let passing_over = |error: &Error| log::warn!("passing over a GPU: {error}");
    let usable = |devices: Vec<Found>| -> Vec<Found> {
        (devices.into_iter())
            .filter(|found| {
                !found.info.is_cpu
                    && found
                        .usable
                        .as_ref()
                        .inspect_err(|error| passing_over(error))
                        .is_ok()
            })
            .collect()
    };
    let mut gpus = Vec::new();
    if cuda::is_installed() {
        gpus = usable(cuda_devices().inspect_err(passing_over).unwrap_or_default());
    }
    if gpus.is_empty() {
        gpus = usable(opencl_devices().unwrap_or_default());
    }
    gpus.sort_by(|a, b| {
        b.info
            .multiplies_per_second
            .total_cmp(&a.info.multiplies_per_second)
    });
    gpus.iter()
        .map(|found| found.id)
        .chain([DeviceId::Cpu])
        .collect()
}
