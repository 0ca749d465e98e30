//! What can go wrong with a device.

use bytesize::ByteSize;

/// What errors call the machine itself.
const HOST: &str = "the host";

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
    #[error("{device} has too little memory: {}", shortage(device, *needed, *available))]
    OutOfMemory {
        /// The name of the device.
        device: String,
        /// The least that would do, in bytes.
        needed: usize,
        /// What the budget or the card has left, in bytes. The host does not tell, and has 0 here.
        available: usize,
    },
    /// The driver found no memory for something other than a buffer, such as a kernel's stack.
    #[error("{device} ran out of memory while {action}; free the card, or lower the memory budget")]
    Full {
        /// The name of the device.
        device: String,
        /// What it was doing.
        action: &'static str,
    },
    /// A kernel takes so many registers that the device cannot run a whole work-group of it.
    #[error(
        "{device} runs the kernel {kernel} in work-groups of at most {most} threads; set PROOFMILL_WORK_GROUP={most}"
    )]
    WorkGroup {
        /// The name of the device.
        device: String,
        /// The name of the kernel.
        kernel: &'static str,
        /// The device's limit for it.
        most: usize,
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
        /// The name of the device.
        device: String,
        /// The size of the arguments.
        bytes: usize,
        /// The device's limit.
        most: usize,
    },
    /// A driver call failed, or the device computed a wrong answer.
    #[error(
        "{device} failed while {action}: {cause}; {}",
        remedy_for_failure(device)
    )]
    Failed {
        /// The name of the device.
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

    pub(crate) fn full(device: impl ToString, action: &'static str) -> Self {
        let device = device.to_string();
        Self::Full { device, action }
    }
}

/// How operations make an [`Error`] of their own.
pub trait ErrorExt: Sized {
    /// A failure of `device` while doing `action`.
    fn failed(device: impl ToString, action: &'static str, cause: impl ToString) -> Self;

    /// The host's allocator refused `needed` bytes.
    fn host_shortage(needed: usize) -> Self;
}

impl ErrorExt for Error {
    fn failed(device: impl ToString, action: &'static str, cause: impl ToString) -> Self {
        Self::Failed {
            device: device.to_string(),
            action,
            cause: cause.to_string(),
        }
    }

    fn host_shortage(needed: usize) -> Self {
        Self::OutOfMemory {
            device: HOST.into(),
            needed,
            available: 0,
        }
    }
}

/// Whether `device` is the host or the CPU back end, for which advice about cards is of no use.
fn is_host(device: &str) -> bool {
    device == HOST || device.starts_with("cpu")
}

fn shortage(device: &str, needed: usize, available: usize) -> String {
    let needed = rounded_up(needed as u64);
    if is_host(device) {
        return format!("{needed} needed; free some memory, or raise this process's limit on it");
    }
    let available = ByteSize(available as u64);
    format!(
        "{needed} needed, {available} available; raise the memory budget, free the card or use \
         another device"
    )
}

fn remedy_for_failure(device: &str) -> &'static str {
    if is_host(device) {
        "try again, and check this machine's memory and this process's limits"
    } else {
        "try again, or use another device"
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_failure_on_the_host_gives_no_advice_about_cards() {
        let errors = [
            Error::host_shortage(3 << 30),
            Error::failed(HOST, "starting a thread", "no more"),
            Error::failed("cpu", "proving", "a wrong answer"),
            Error::failed("cpu (2 threads, adx)", "proving", "a wrong answer"),
        ];
        for message in errors.map(|error| error.to_string()) {
            let (_, remedy) = message.split_once("; ").unwrap();
            for word in ["card", "device", "cpu", "budget", "--"] {
                assert!(!remedy.contains(word), "{message}");
            }
        }
        let on_card = Error::failed("cuda:0", "proving", "a wrong answer");
        assert!(on_card.to_string().ends_with("use another device"));
    }
}
