//! What can go wrong with a device.

use bytesize::ByteSize;

/// A device could not be chosen, or failed.
#[derive(Clone, Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The text does not name a device.
    #[error(
        "{0:?} is not a device: use auto, cpu, cuda[:N] or opencl[:N], or a comma-separated list without auto"
    )]
    BadName(String),
    /// The device is absent or lacks its software.
    #[error("{device} is not usable: {reason}")]
    Unavailable {
        /// The device or family of devices.
        device: String,
        /// Why, and what to install.
        reason: String,
    },
    /// The job does not fit.
    #[error(
        "{device} has too little memory: {} needed, {} available; raise the memory budget, free the card or use another device",
        rounded_up(*needed as u64),
        ByteSize(*available as u64)
    )]
    OutOfMemory {
        /// The device.
        device: String,
        /// The least that would do, in bytes.
        needed: usize,
        /// What the budget or the card has left, in bytes.
        available: usize,
    },
    /// The device's compiler refused a kernel.
    #[error(
        "the compiler refused the kernels {program}; update the driver or use another device:\n{log}"
    )]
    Compile {
        /// The program's name.
        program: String,
        /// The compiler's output.
        log: String,
    },
    /// A loop captures more values than the device can pass to a kernel.
    #[error(
        "{device} passes a kernel at most {most} bytes of arguments, and this one has {bytes}; put large captured values in a vector"
    )]
    Arguments {
        /// The device.
        device: String,
        /// The size of the arguments.
        bytes: usize,
        /// The device's limit.
        most: usize,
    },
    /// A driver call failed, or the device computed a wrong answer.
    #[error("{device} failed while {action}: {cause}; try again, or use another device")]
    Failed {
        /// The device.
        device: String,
        /// What it was doing.
        action: &'static str,
        /// What the driver said.
        cause: String,
    },
    /// The vector was computed by a loop that went wrong after its launch had returned.
    #[error(transparent)]
    Fault(crate::Fault),
}

impl Error {
    pub(crate) fn unavailable(device: impl ToString, reason: impl Into<String>) -> Self {
        Self::Unavailable {
            device: device.to_string(),
            reason: reason.into(),
        }
    }

    /// A failure of `device` while doing `action`.
    #[doc(hidden)]
    pub fn failed(device: impl ToString, action: &'static str, cause: impl ToString) -> Self {
        Self::Failed {
            device: device.to_string(),
            action,
            cause: cause.to_string(),
        }
    }
}

/// A size that displays as no less than `bytes`, so that the figure shown works as a budget.
/// `ByteSize` shows the nearest tenth of its unit.
fn rounded_up(bytes: u64) -> ByteSize {
    let unit = 1024u64.pow(bytes.max(1).ilog(1024));
    ByteSize(bytes.saturating_add(unit / 20))
}

/// The result of a device call.
pub type Result<T> = std::result::Result<T, Error>;
