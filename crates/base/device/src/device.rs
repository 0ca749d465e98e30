//! The choice between the back ends, on which every operation branches once.

use std::fmt;

use crate::{DeviceId, Gpu, Instructions};

/// One opened device.
#[derive(Clone)]
pub enum Device {
    /// The caller's rayon pool.
    Cpu,
    /// A CUDA or OpenCL device.
    Gpu(Gpu),
}

impl Device {
    /// The name by which users choose it.
    pub fn id(&self) -> DeviceId {
        self.gpu().map_or(DeviceId::Cpu, Gpu::id)
    }

    /// The GPU, unless this is the CPU back end.
    pub fn gpu(&self) -> Option<&Gpu> {
        match self {
            Self::Cpu => None,
            Self::Gpu(gpu) => Some(gpu),
        }
    }
}

impl fmt::Display for Device {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Cpu => {
                let instructions = Instructions::chosen().map_or("?", Instructions::name);
                write!(
                    f,
                    "cpu ({} threads, {instructions})",
                    rayon::current_num_threads()
                )
            }
            Self::Gpu(gpu) => write!(f, "{} ({})", gpu.id(), gpu.info().name),
        }
    }
}
