//! Why there is no program, and why a program gives no witness.

use serde::{Deserialize, Serialize};

/// What the compiler cannot take in a generator. It says nothing of any input, and displays as a
/// clause such as "it is not over BN254 or BLS12-381".
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error, Serialize, Deserialize)]
#[error("{reason}")]
pub struct Unsupported {
    reason: String,
    is_passing: bool,
}

impl Unsupported {
    pub(crate) fn new(reason: impl ToString) -> Self {
        Self {
            reason: reason.to_string(),
            is_passing: false,
        }
    }

    pub(crate) fn passing(reason: String) -> Self {
        let is_passing = true;
        Self { reason, is_passing }
    }

    /// Whether the machine was at fault, so that another try might succeed.
    pub fn is_passing(&self) -> bool {
        self.is_passing
    }

    /// Adds the template or function that has it.
    pub(crate) fn within(self, name: &str) -> Self {
        let reason = format!("{}, in {}", self.reason, name.escape_debug());
        Self { reason, ..self }
    }
}

impl From<wasmparser::BinaryReaderError> for Unsupported {
    fn from(_: wasmparser::BinaryReaderError) -> Self {
        Self::new("it is not valid WebAssembly")
    }
}

pub(crate) type Result<T, E = Unsupported> = std::result::Result<T, E>;

pub(crate) fn unsupported<T, E: From<Unsupported>>(reason: impl ToString) -> Result<T, E> {
    Err(Unsupported::new(reason).into())
}

/// A run ended without a witness: an assertion failed, the caller interrupted it, or it met something
/// that only the `.wasm` itself defines, such as an index out of range. Running the `.wasm` tells which.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Stopped;

/// Stops the run unless `condition` holds.
#[inline(always)]
pub(crate) fn require(condition: bool) -> Result<(), Stopped> {
    if condition { Ok(()) } else { Err(Stopped) }
}
