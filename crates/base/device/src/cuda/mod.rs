//! Finding CUDA cards and reading their properties.
#![allow(unsafe_code)]

mod ahead;
mod context;
mod nvrtc;

use std::path::Path;

use cudarc::driver::sys::CUdevice_attribute as Attribute;
use cudarc::driver::{DriverError, result, sys};

use crate::{Api, DeviceId, Error, GpuInfo, PciAddress, Program, Result, pci};
pub use ahead::cache_cubins;
pub(crate) use context::Context;
use nvrtc::Nvrtc;

const OLDEST_DRIVER: i32 = 12_000;

/// Compiles `program` for a compute capability such as 90, with the NVRTC in the file `library`. It
/// needs no driver or card.
pub fn compile_to_cubin(program: &Program, architecture: i32, library: &Path) -> Result<Vec<u8>> {
    let nvrtc = Nvrtc::at(library).map_err(|reason| Error::unavailable("cuda", reason))?;
    nvrtc.compile(program, &program.text(&GpuInfo::reference()), architecture)
}

/// A card that the driver reports, not yet opened.
pub(crate) struct Card {
    pub id: DeviceId,
    pub info: GpuInfo,
    device: sys::CUdevice,
    architecture: i32,
    driver_major: i32,
}

/// Whether NVIDIA's driver library can be loaded.
pub(crate) fn is_installed() -> bool {
    // SAFETY: loading the driver library runs only its own initialisers.
    unsafe { sys::is_culib_present() }
}

/// The cards of the installed driver.
pub(crate) fn cards() -> Result<Vec<Card>> {
    let unavailable = |reason: String| Error::unavailable("cuda", reason);
    if !is_installed() {
        return Err(unavailable(
            "no NVIDIA driver was found; with an NVIDIA card, install driver 525 or later".into(),
        ));
    }
    let broken = |error| {
        unavailable(format!(
            "the NVIDIA driver says: {}; check that nvidia-smi lists a card",
            describe(error)
        ))
    };
    let mut version = 0;
    // SAFETY: the library is present and the pointer is to a local.
    unsafe { sys::cuDriverGetVersion(&mut version) }
        .result()
        .map_err(broken)?;
    if version < OLDEST_DRIVER {
        return Err(unavailable(
            "the NVIDIA driver predates CUDA 12; install driver 525 or later".into(),
        ));
    }
    result::init().map_err(broken)?;
    (0..result::device::get_count().map_err(broken)?)
        .map(|ordinal| Card::query(ordinal, version / 1000).map_err(broken))
        .collect()
}

impl Card {
    fn query(ordinal: i32, driver_major: i32) -> std::result::Result<Self, DriverError> {
        let device = result::device::get(ordinal)?;
        // SAFETY: `device` came from the driver.
        let get = |attribute| unsafe { result::device::get_attribute(device, attribute) };
        // SAFETY: as above.
        let memory = unsafe { result::device::total_mem(device) }?;
        let units = get(Attribute::CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT)?;
        let clock_khz = get(Attribute::CU_DEVICE_ATTRIBUTE_CLOCK_RATE)?;
        let memory_khz = get(Attribute::CU_DEVICE_ATTRIBUTE_MEMORY_CLOCK_RATE)?;
        let bus_bits = get(Attribute::CU_DEVICE_ATTRIBUTE_GLOBAL_MEMORY_BUS_WIDTH)?;
        let architecture = 10 * get(Attribute::CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR)?
            + get(Attribute::CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR)?;
        // Before Volta, a product is put together from 16-bit ones.
        let multiplies_per_clock = if architecture < 70 { 12.0 } else { 32.0 };
        let pci_address = Some(PciAddress {
            domain: get(Attribute::CU_DEVICE_ATTRIBUTE_PCI_DOMAIN_ID)? as u32,
            bus: get(Attribute::CU_DEVICE_ATTRIBUTE_PCI_BUS_ID)? as u32,
            device: get(Attribute::CU_DEVICE_ATTRIBUTE_PCI_DEVICE_ID)? as u32,
        });
        let info = GpuInfo {
            name: result::device::get_name(device)?,
            api: Api::Cuda,
            has_ptx: true,
            is_cpu: false,
            units: units as usize,
            multiplies_per_second: multiplies_per_clock
                * f64::from(units)
                * f64::from(clock_khz)
                * 1e3,
            // Memory transfers on both clock edges.
            bandwidth: (2e3 * f64::from(memory_khz) * f64::from(bus_bits) / 8.0).max(5e10),
            upload_rate: pci::upload_rate(pci_address),
            pci_address,
            memory,
            is_integrated: get(Attribute::CU_DEVICE_ATTRIBUTE_INTEGRATED)? != 0,
            max_buffer: usize::MAX,
            max_group: get(Attribute::CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_BLOCK)? as usize,
            shared_memory: get(Attribute::CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK)?
                as usize,
            // More needs CUDA 12.1 and a recent card.
            max_arguments: 4096,
        };
        Ok(Self {
            id: DeviceId::Cuda(ordinal as usize),
            info,
            device,
            architecture,
            driver_major,
        })
    }

    /// An NVRTC that suits both the driver and the card, and the architecture to ask it for.
    fn compiler(&self) -> Result<(&'static Nvrtc, i32)> {
        let for_card = |nvrtc: &'static Nvrtc| Some((nvrtc, nvrtc.target(self.architecture)?));
        let newest =
            Nvrtc::find(self.driver_major).map_err(|reason| Error::unavailable(self.id, reason))?;
        // Each major version drops the oldest cards, so an older NVRTC may still serve.
        for_card(newest)
            .or_else(|| Nvrtc::find(newest.version.0 - 1).ok().and_then(for_card))
            .ok_or_else(|| {
                let (major, minor) = newest.version;
                let reason = format!(
                    "NVRTC {major}.{minor} cannot compile for sm_{}; install a version that can",
                    self.architecture
                );
                Error::unavailable(self.id, reason)
            })
    }

    /// Whether the card could be opened, without creating a context.
    pub fn check(&self) -> Result<()> {
        self.compiler().map(drop)
    }
}

fn describe(error: DriverError) -> String {
    match error.error_string() {
        Ok(text) => text.to_string_lossy().into_owned(),
        Err(_) => format!("CUDA error {}", error.0 as u32),
    }
}
