//! The error of a ceremony's commands, as users of the library see it.

use proofmill_ceremony::Check;

use crate::error::{Cause, Error as EngineError};

/// Why a ceremony's command failed. It displays as file, cause and remedy, and never shows a secret.
#[derive(Debug, thiserror::Error)]
#[error(transparent)]
pub struct Error(pub(super) EngineError);

impl Error {
    /// The file at fault, as the caller named it, if there is one.
    pub fn file(&self) -> Option<&str> {
        self.0.file.as_deref()
    }

    /// The check that the file fails, if it is well formed and no honest ceremony gives it.
    pub fn failed_check(&self) -> Option<&Check> {
        match &*self.0.cause {
            Cause::Ceremony(check) => Some(check),
            _ => None,
        }
    }
}

impl From<Error> for EngineError {
    fn from(error: Error) -> Self {
        error.0
    }
}
