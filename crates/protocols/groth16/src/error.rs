//! What can go wrong in Groth16. No message shows a witness value.

use proofmill_formats::{ALLOW_FORGEABLE_KEY, Rejection};
use proofmill_poly::{ntt, sparse};

/// Why a proof, witness or key was refused or could not be made.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A file, or a key in memory, is at fault.
    #[error(transparent)]
    File(#[from] proofmill_formats::Error),
    /// The proof or its public signals cannot be valid, whatever the pairing would say.
    #[error(transparent)]
    Rejected(#[from] Rejection),
    /// The proof fails the pairing equation.
    #[error("the proof is not valid for this key and these public signals")]
    InvalidProof,
    /// [Anyone can forge proofs](crate::VerifyingKey::is_forgeable) for the key, so a proof says
    /// nothing.
    #[error(
        "anyone can forge proofs for this key, since it or its powers of tau have had no \
         contribution; add one with `proofmill zkey contribute` or `proofmill powersoftau contribute` \
         and use the key that results, or for a test set {ALLOW_FORGEABLE_KEY}=1"
    )]
    ForgeableKey,
    /// The witness is longer or shorter than the circuit.
    #[error("the witness has {found} values, but the circuit has {expected} wires")]
    WitnessLength {
        /// The circuit's wires.
        expected: usize,
        /// The witness's values.
        found: usize,
    },
    /// The constant wire has another value than 1.
    #[error("the witness does not start with the value 1")]
    WitnessConstant,
    /// The witness breaks constraints.
    #[error(
        "the witness fails {failing} of {constraints} constraints: {} (counted from 0)",
        list(first, *failing)
    )]
    Unsatisfied {
        /// The numbers of the first few that fail, in rising order.
        first: Vec<usize>,
        /// How many fail.
        failing: usize,
        /// How many the circuit has.
        constraints: usize,
    },
    /// Two proofs failed their check on a device that passes its known-answer test.
    #[error(
        "no valid proof results, so the witness or the key is wrong: check the witness with \
         `proofmill wtns check circuit.r1cs witness.wtns`, and the key with \
         `proofmill zkey verify circuit.r1cs pot.ptau circuit.zkey`"
    )]
    WitnessOrKey,
    /// Like [`Self::WitnessOrKey`], for a circuit written in Rust.
    #[error(
        "no valid proof results, so the circuit's values break its constraints, or the key is \
         damaged or for another circuit: look for an unsatisfied constraint with your library's \
         test constraint system"
    )]
    CircuitOrKey,
    /// Like [`Self::WitnessOrKey`], for a witness from gnark's solver.
    #[error(
        "no valid proof results, so the key, the matrices and the witness are not all of one circuit, \
         or one of them is damaged"
    )]
    SolvedOrKey,
    /// The challenges of such a witness are not what the verifier would find.
    #[error(
        "the witness was solved with another hash of its commitments than the matrices name, or is \
         damaged; give WriteMatrices and the solver the same options"
    )]
    OtherHash,
    /// The commitments have a hash of the user's own.
    #[error("the circuit's commitments have a hash that only its Go code knows; verify with gnark")]
    UnknownHash,
    /// The sizes of a key do not fit a circuit written in Rust.
    #[error(
        "the key has {key} {what}, but the circuit needs {circuit}; use the key that was made for \
         this circuit"
    )]
    OtherCircuit {
        /// What was counted.
        what: &'static str,
        /// The count in the key.
        key: usize,
        /// The count that the circuit needs.
        circuit: usize,
    },
    /// The named point of such a key is unusable.
    #[error("the key's {0} is the identity or outside its group; use an undamaged key")]
    KeyPoint(&'static str),
    /// The field lacks the roots of unity for a circuit of this size, or 32-bit rows do not reach it.
    #[error(
        "a domain of 2^{log_size} rows is needed, but a key on this curve has at most 2^{limit}: \
         use a smaller circuit"
    )]
    DomainTooLarge {
        /// The base-2 logarithm of the size that is needed.
        log_size: u32,
        /// The largest such logarithm on this curve.
        limit: u32,
    },
    /// The synthetic circuit does not fit a domain of 2 to this power.
    #[error("the synthetic circuit needs a log size of at least 2, not {0}")]
    DomainTooSmall(u32),
    /// The operating system's generator failed.
    #[error("the operating system gave no random bytes: {0}")]
    Randomness(rand::Error),
    /// The device is absent, too small or faulty.
    #[error(transparent)]
    Device(#[from] proofmill_device::Error),
    /// The key is beyond a limit of an operation, or a manual plan cannot be followed.
    #[error("{0}")]
    Unsupported(String),
}

/// An operation fails because its device does, or because it was asked for too much.
macro_rules! from_operation {
    ($($operation:ident),*) => {$(
        impl From<$operation::Error> for Error {
            fn from(error: $operation::Error) -> Self {
                match error {
                    $operation::Error::Device(error) => Self::Device(error),
                    other => Self::Unsupported(other.to_string()),
                }
            }
        }
    )*};
}

from_operation!(proofmill_msm, ntt, sparse);

impl Error {
    /// Whether the inputs were usable, and the proof or witness among them is wrong.
    pub fn is_rejection(&self) -> bool {
        match self {
            Self::File(error) => error.is_rejection(),
            Self::Rejected(_)
            | Self::InvalidProof
            | Self::Unsatisfied { .. }
            | Self::WitnessOrKey
            | Self::SolvedOrKey
            | Self::OtherHash
            | Self::CircuitOrKey => true,
            _ => false,
        }
    }
}

fn list(first: &[usize], total: usize) -> String {
    let numbers: Vec<_> = first.iter().map(usize::to_string).collect();
    match total.saturating_sub(first.len()) {
        0 => numbers.join(", "),
        others => format!("{} and {others} more", numbers.join(", ")),
    }
}
