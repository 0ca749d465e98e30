//! Finding OpenCL devices and reading their properties.

mod context;
#[cfg(unix)]
mod signals;
mod vendor;

use std::num::NonZeroUsize;

use opencl3::device::{CL_DEVICE_TYPE_ALL, CL_DEVICE_TYPE_CPU, CL_DEVICE_TYPE_GPU, Device};
use opencl3::error_codes::{ClError, DLOPEN_RUNTIME_LOAD_FAILED};
use parking_lot::Mutex;

use crate::memory::largest_within;
use crate::{Api, DeviceId, Error, GpuInfo, Result, pci};
pub(crate) use context::Context;

/// Lowers the limit on the threads of a work-group.
const GROUP_VARIABLE: &str = "PROOFMILL_WORK_GROUP";
/// A processor runs a work-group as a loop, so large groups gain nothing there.
const LARGEST_CPU_GROUP: usize = 64;
/// Half of what OpenCL 1.2's full profile promises.
const LEAST_LOCAL_BYTES: usize = 16 << 10;

/// A device that some platform reports, not yet opened.
pub(crate) struct Card {
    pub id: DeviceId,
    pub info: GpuInfo,
    device: Device,
    /// The platform's and driver's versions, which stand for the compiler's.
    software: String,
    shortcoming: Option<&'static str>,
}

/// The devices of all platforms, GPUs first, so that `opencl:0` is a GPU where there is one.
pub(crate) fn cards() -> Result<Vec<Card>> {
    // Some loaders and platforms report nothing to a second thread while they start up.
    static DISCOVERY: Mutex<()> = Mutex::new(());
    let _alone = DISCOVERY.lock();
    #[cfg(unix)]
    let _handlers = signals::Handlers::save();

    let unavailable = |what: &str| {
        let remedy =
            "install the GPU maker's OpenCL driver and an ICD loader (Debian: ocl-icd-libopencl1)";
        Error::unavailable("opencl", format!("{what}; {remedy}"))
    };
    let platforms = opencl3::platform::get_platforms().map_err(|error| match error.0 {
        DLOPEN_RUNTIME_LOAD_FAILED => unavailable("no OpenCL library was found"),
        _ => unavailable("no OpenCL platform is registered"),
    })?;
    // A broken platform must not hide the others.
    let mut cards: Vec<Card> = (platforms.iter())
        .flat_map(|platform| platform.get_devices(CL_DEVICE_TYPE_ALL).unwrap_or_default())
        .filter_map(|device| Card::query(Device::new(device)).ok())
        .collect();
    if cards.is_empty() {
        return Err(unavailable("no OpenCL platform has a device"));
    }
    cards.sort_by_key(|card| card.info.is_cpu);
    for (index, card) in cards.iter_mut().enumerate() {
        card.id = DeviceId::OpenCl(index);
    }
    Ok(cards)
}

impl Card {
    fn query(device: Device) -> std::result::Result<Self, ClError> {
        // A simulator claims every type, and should run the kernels as a card would.
        let is_cpu =
            device.dev_type()? & (CL_DEVICE_TYPE_CPU | CL_DEVICE_TYPE_GPU) == CL_DEVICE_TYPE_CPU;
        let extensions = device.extensions()?;
        let maker = device.vendor_id()?;
        let name = device.name()?.trim().to_owned();
        let has_ptx = maker == vendor::NVIDIA && extensions.contains("cl_nv_compiler_options");
        let units = device.max_compute_units()?.max(1);
        let multiplies_per_clock = if is_cpu {
            0.5
        } else {
            vendor::multiplies_per_clock(maker, &name)
        };
        let pci_address = vendor::pci_address(&device, &extensions);
        let clock = f64::from(device.max_clock_frequency()?.max(500)) * 1e6;
        let multiplies_per_second = multiplies_per_clock * f64::from(units) * clock;
        // The first dimension has a limit of its own.
        let largest_group = (device.max_work_item_sizes()?.into_iter().take(1))
            .fold(device.max_work_group_size()?, usize::min)
            .clamp(1, if is_cpu { LARGEST_CPU_GROUP } else { 1024 });
        let memory = device.global_mem_size()? as usize;
        let info = GpuInfo {
            name,
            api: Api::OpenCl,
            has_ptx,
            is_cpu,
            units: units as usize,
            multiplies_per_second,
            // OpenCL has no query for bandwidth. Cards move 0.1 to 0.6 bytes per multiply-add.
            bandwidth: multiplies_per_second * if is_cpu { 4.0 } else { 0.4 },
            upload_rate: pci::upload_rate(pci_address),
            pci_address,
            memory,
            // OpenCL 2.0 deprecated the query, so a driver may refuse it.
            is_integrated: !is_cpu && device.host_unified_memory().unwrap_or(false),
            max_buffer: largest_within(device.max_mem_alloc_size()? as usize),
            max_group: 1 << largest_group.ilog2(),
            shared_memory: (device.local_mem_size()? as usize).min(48 << 10),
            max_arguments: device.max_parameter_size()?,
        };
        let version = device.version()?;
        let shortcoming = if version.starts_with("OpenCL 1.0") || version.starts_with("OpenCL 1.1")
        {
            Some("it predates OpenCL 1.2; install a newer driver")
        } else if !device.available()? || !device.compiler_available()? {
            Some("its driver reports it as unavailable or has no compiler; reinstall the driver")
        } else if !device.endian_little()? {
            Some("it is big-endian; use another device")
        } else if device.profile()? != "FULL_PROFILE" && !extensions.contains("cles_khr_int64") {
            Some("it has no 64-bit integers; use another device")
        } else if info.shared_memory < LEAST_LOCAL_BYTES {
            Some("it has under 16 KiB of local memory; use another device")
        } else {
            None
        };
        let software = format!("{version} {}", device.driver_version()?);
        Ok(Self {
            id: DeviceId::OpenCl(0),
            info,
            device,
            software,
            shortcoming,
        })
    }

    /// Keeps its work-groups to at most `threads`, and to what the environment allows.
    pub fn with_groups_of(mut self, threads: Option<usize>) -> Result<Self> {
        let text = std::env::var(GROUP_VARIABLE).unwrap_or_default();
        let reason =
            || format!("{GROUP_VARIABLE} is {text:?}; unset it, or give a number of threads");
        let named = (!text.trim().is_empty()).then(|| text.trim().parse::<NonZeroUsize>());
        let named = (named.transpose()).map_err(|_| Error::unavailable(self.id, reason()))?;
        for limit in threads.into_iter().chain(named.map(usize::from)) {
            self.info.max_group = self.info.max_group.min(1 << limit.max(1).ilog2());
        }
        Ok(self)
    }

    /// Whether the device could be opened, without creating a context.
    pub fn check(&self) -> Result<()> {
        self.shortcoming
            .map_or(Ok(()), |reason| Err(Error::unavailable(self.id, reason)))
    }
}
