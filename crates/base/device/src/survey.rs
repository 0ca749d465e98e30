//! What this machine has, and what `auto` would take.

use crate::{Api, DeviceId, Error, GpuInfo, Instructions, Result, cuda, opencl};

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

/// The devices that `auto` tries, in order and ending in the CPU. OpenCL is looked at only when CUDA has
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
    let instructions = Instructions::chosen().unwrap_or(Instructions::Portable);
    let cpu_rate = instructions.multiplies_per_second() * rayon::current_num_threads() as f64;
    rank(gpus, cpu_rate)
}

/// The GPUs that are faster than the CPU, fastest first and each card once, and then the CPU.
fn rank(mut gpus: Vec<Found>, cpu_rate: f64) -> Vec<DeviceId> {
    let rate = |found: &Found| found.info.multiplies_per_second;
    gpus.sort_by(|a, b| rate(b).total_cmp(&rate(a)));
    let mut ranked: Vec<Found> = Vec::new();
    for found in gpus {
        // CUDA lists no card twice, but the slices of one share its address.
        let address = (found.info.pci_address).filter(|_| found.info.api == Api::OpenCl);
        let is_twin = |other: &&Found| address.is_some() && other.info.pci_address == address;
        if rate(&found) < cpu_rate {
            log::debug!("auto passes over {}: the CPU should be faster", found.id);
        } else if let Some(twin) = ranked.iter().find(is_twin) {
            log::debug!("auto passes over {}: it is {} again", found.id, twin.id);
        } else {
            ranked.push(found);
        }
    }
    (ranked.iter().map(|found| found.id))
        .chain([DeviceId::Cpu])
        .collect()
}

#[cfg(test)]
mod tests {
    use super::DeviceId::{Cpu, OpenCl};
    use super::*;
    use crate::PciAddress;

    fn ranked(cards: &[(f64, Option<u32>)], cpu_rate: f64) -> Vec<DeviceId> {
        let found = |(index, &(rate, bus)): (usize, &(f64, Option<u32>))| Found {
            id: OpenCl(index),
            info: GpuInfo {
                api: Api::OpenCl,
                multiplies_per_second: rate,
                pci_address: bus.map(|bus| PciAddress {
                    domain: 0,
                    bus,
                    device: 0,
                }),
                ..GpuInfo::reference()
            },
            usable: Ok(()),
        };
        rank(cards.iter().enumerate().map(found).collect(), cpu_rate)
    }

    #[test]
    fn a_gpu_that_is_slower_than_the_cpu_is_left_out() {
        let cards = [(3e10, None), (1e12, None)];
        assert_eq!(ranked(&cards, 1e10), [OpenCl(1), OpenCl(0), Cpu]);
        assert_eq!(ranked(&cards, 1e11), [OpenCl(1), Cpu]);
    }

    #[test]
    fn a_card_on_two_platforms_counts_once_and_two_equal_cards_twice() {
        let cards = [3, 4, 3, 4].map(|bus| (1e12, Some(bus)));
        assert_eq!(ranked(&cards, 1e10), [OpenCl(0), OpenCl(1), Cpu]);
        let unplaced = [(1e12, None); 2];
        assert_eq!(ranked(&unplaced, 1e10), [OpenCl(0), OpenCl(1), Cpu]);
    }
}
