//! What can go wrong with an arkworks circuit or key.

use ark_relations::gr1cs::SynthesisError;

/// Why no proof was made.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The circuit's own code failed, or arkworks' did.
    #[error(transparent)]
    Synthesis(#[from] SynthesisError),
    /// The circuit has constraints under this predicate, which is not R1CS.
    #[error("the circuit uses the predicate {0:?}, but Groth16 enforces R1CS constraints only")]
    Predicate(String),
    /// The key, the circuit's values or the device is at fault.
    #[error(transparent)]
    Prover(#[from] proofmill_groth16::Error),
}

/// Lets `verify(…) == Ok(true)` go on compiling. Errors are equal if they say the same.
impl PartialEq for Error {
    fn eq(&self, other: &Self) -> bool {
        self.to_string() == other.to_string()
    }
}

/// Lets `?` go on working in functions that return arkworks' error. That type has no room for a
/// cause, so any other is logged and becomes `Unsatisfiable`.
impl From<Error> for SynthesisError {
    fn from(error: Error) -> Self {
        match error {
            Error::Synthesis(error) => error,
            other => {
                log::error!("{other}");
                Self::Unsatisfiable
            }
        }
    }
}
