//! How a shim reports failure.

use std::ffi::{CStr, c_char};

use anyhow::{Result, bail};

/// What a shim's function returns: `Status` in `cuda/shim.cuh`.
#[must_use]
#[repr(transparent)]
pub struct Status(*const c_char);

impl Status {
    /// The peer's message as an error, if there is one.
    ///
    /// # Safety
    /// This thread must have called no shim since the call that returned `self`.
    pub unsafe fn into_result(self) -> Result<()> {
        if self.0.is_null() {
            return Ok(());
        }
        // SAFETY: only a shim makes a `Status`, and its message lasts until the next call.
        let message = unsafe { CStr::from_ptr(self.0) };
        bail!("the peer failed: {}", message.to_string_lossy())
    }
}
