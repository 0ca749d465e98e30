//! The properties of a GPU that kernels and planners are tuned by.

use crate::pci::{PciAddress, STAGING_RATE};

/// What a launch may take, by estimate. A desktop's watchdog ends the context after two seconds, and
/// the estimate of a card that was never measured can be several times too low.
const LONGEST_LAUNCH_SECONDS: f64 = 0.25;

/// The interface through which a GPU is driven.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Api {
    /// NVIDIA's driver, with NVRTC as the compiler.
    Cuda,
    /// OpenCL 1.2 or later.
    OpenCl,
}

/// What a GPU is and what it can do.
#[derive(Clone, Debug)]
pub struct GpuInfo {
    /// The maker's name for the card.
    pub name: String,
    /// How it is driven.
    pub api: Api,
    /// Whether kernels may hold inline PTX.
    pub has_ptx: bool,
    /// Whether this is a processor behind OpenCL, such as PoCL.
    pub is_cpu: bool,
    /// Multiprocessors or compute units.
    pub units: usize,
    /// 32 x 32 -> 64-bit multiply-adds a second over the whole card, estimated from its clock.
    pub multiplies_per_second: f64,
    /// Bytes of device memory moved a second.
    pub bandwidth: f64,
    /// Bytes a second from ordinary host memory.
    pub upload_rate: f64,
    /// Where it is plugged in, if its driver tells.
    pub pci_address: Option<PciAddress>,
    /// Total memory in bytes.
    pub memory: usize,
    /// Whether that memory is the host's, as an integrated GPU's is.
    pub is_integrated: bool,
    /// The largest single buffer in bytes.
    pub max_buffer: usize,
    /// The most threads in a work-group: a power of two.
    pub max_group: usize,
    /// Bytes of shared (local) memory that a work-group may declare: 16 to 48 KiB.
    pub shared_memory: usize,
    /// The most bytes in one kernel's arguments.
    pub max_arguments: usize,
}

impl GpuInfo {
    /// An H100 SXM, for testing planners and compiling kernels where there is no card.
    pub fn reference() -> Self {
        Self {
            name: "reference card".into(),
            api: Api::Cuda,
            has_ptx: true,
            is_cpu: false,
            units: 132,
            multiplies_per_second: 132.0 * 32.0 * 1.98e9,
            bandwidth: 3.35e12,
            upload_rate: STAGING_RATE,
            pci_address: None,
            memory: 79 << 30,
            is_integrated: false,
            max_buffer: usize::MAX,
            max_group: 1024,
            shared_memory: 48 << 10,
            max_arguments: 4096,
        }
    }

    /// The work-group size nearest to `preferred`, a power of two, that the device allows.
    pub fn group_size(&self, preferred: usize) -> usize {
        preferred.min(self.max_group)
    }

    /// The seconds that one launch may take. A processor has no watchdog.
    pub fn longest_launch(&self) -> f64 {
        if self.is_cpu {
            f64::INFINITY
        } else {
            LONGEST_LAUNCH_SECONDS
        }
    }

    /// How many items one launch may take, if each needs so many 32-bit `multiplies`.
    pub fn items_per_launch(&self, multiplies: f64) -> usize {
        ((self.longest_launch() * self.multiplies_per_second / multiplies) as usize).max(1)
    }
}
