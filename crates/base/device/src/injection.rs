//! Faults that tests inject.

use crate::{GpuInfo, Result};

/// Makes a device misbehave, so that tests can exercise recovery.
pub trait Faults: Send + Sync {
    /// May change the rates and limits that plans go by.
    fn misreport(&self, _info: &mut GpuInfo) {}

    /// An error here fails the launch of the named kernel.
    fn before_launch(&self, _kernel: &str) -> Result<()> {
        Ok(())
    }

    /// May change what was read from the device.
    fn after_download(&self, _bytes: &mut [u8]) {}

    /// Whether the card can hold so many bytes of buffers in all.
    fn has_room_for(&self, _bytes: usize) -> bool {
        true
    }
}
