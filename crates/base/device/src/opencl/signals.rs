//! Keeping the signals that ask a process to end away from OpenCL's drivers.
//!
//! PoCL's LLVM takes them over as it loads. Its handler restores the one that it found and raises the
//! signal again, which kills a program that adds its own later and calls the previous one, as tokio's
//! does.
#![allow(unsafe_code)]

use std::ptr::{null, null_mut};

use libc::{SIGHUP, SIGINT, SIGTERM, c_int, sigaction};

/// Puts back the handlers that it found, when dropped.
pub(super) struct Handlers([(c_int, sigaction); 3]);

impl Handlers {
    pub fn save() -> Self {
        // SAFETY: zeros are a valid action, and a call with no new action only reads the old one.
        Self([SIGHUP, SIGINT, SIGTERM].map(|signal| unsafe {
            let mut action = std::mem::zeroed();
            sigaction(signal, null(), &mut action);
            (signal, action)
        }))
    }
}

impl Drop for Handlers {
    fn drop(&mut self) {
        for (signal, action) in &self.0 {
            // SAFETY: the action was this signal's.
            unsafe { sigaction(*signal, action, null_mut()) };
        }
    }
}
