//! Where the next operation runs, for code that does not care which back end it has.

use crate::{Device, Result, Stream};

/// An ordered sequence of operations on one device. On the CPU each runs at once; on a GPU each is
/// enqueued and returns.
pub enum Queue {
    /// The caller's rayon pool.
    Cpu,
    /// A stream of a GPU.
    Gpu(Stream),
}

impl Queue {
    /// A new queue on `device`.
    pub fn new(device: &Device) -> Result<Self> {
        match device {
            Device::Cpu => Ok(Self::Cpu),
            Device::Gpu(gpu) => gpu.stream().map(Self::Gpu),
        }
    }

    /// Blocks until the work so far is done.
    pub fn synchronize(&self) -> Result<()> {
        match self {
            Self::Cpu => Ok(()),
            Self::Gpu(stream) => stream.synchronize(),
        }
    }
}
