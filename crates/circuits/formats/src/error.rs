//! What can be wrong with a file, and what to do about it. No message quotes a field element.

use std::{fmt, io};

use crate::{CurveId, FileKind};

/// A file that could not be read, used or written. It displays as file, cause and remedy.
#[derive(Debug, thiserror::Error)]
#[error("{file}: {cause}")]
pub struct Error {
    /// The path as it was given, or the name of bytes in memory.
    pub file: String,
    /// What is wrong.
    pub cause: Cause,
}

impl Error {
    /// Whether the file is well formed, but holds a proof or public signals that a verifier must
    /// reject. Every other error means that the file was unusable.
    pub fn is_rejection(&self) -> bool {
        matches!(self.cause, Cause::Rejected(_))
    }
}

/// What is wrong with a file.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Cause {
    /// The system could not open or read it.
    #[error("cannot be read: {0}; check the path and its permissions")]
    Read(io::Error),
    /// It was cut short or written to while it was being read.
    #[error(
        "changed while it was in use; run again once it is complete, and replace such a file by \
         renaming another over it"
    )]
    Changed,
    /// The path names a folder.
    #[error("is a folder; give the path of a file")]
    IsFolder,
    /// It has no bytes.
    #[error("is empty, but should be {0}; check the step that made it")]
    Empty(FileKind),
    /// It is past the limit for its kind.
    #[error("is larger than {} MiB, which is the limit for {kind}; check the path", limit >> 20)]
    TooLarge {
        /// What was asked for.
        kind: FileKind,
        /// The most bytes.
        limit: u64,
    },
    /// A JSON list is past the limit on its length.
    #[error("has a list of more than {0} items, which is the limit; check the path")]
    TooManyItems(usize),
    /// The public signals are JSON's `null`.
    #[error("is null, which rapidsnark writes when there are no public signals; write [] instead")]
    NullSignals,
    /// It is of no kind that is known here.
    #[error("is not {0}; check the path and the order of the arguments")]
    Unrecognised(FileKind),
    /// It is of another kind.
    #[error("is {found}, but should be {expected}; {}", found.remedy())]
    WrongKind {
        /// What was asked for.
        expected: FileKind,
        /// What the file is.
        found: FileKind,
    },
    /// Its format has a version that is not known here.
    #[error("has the unknown format version {0}; make it again with circom 2 or snarkjs 0.7")]
    Version(u32),
    /// A Shockwave key or proof has a version that is not known here.
    #[error("has the unknown format version {0}; use the version of proofmill that made it")]
    ShockwaveVersion(u32),
    /// A file from the Go module has a version that is not known here.
    #[error("has the unknown format version {0}; export it with the Go module of this proofmill")]
    ExportVersion(u32),
    /// One of gnark's files is damaged or in another layout, which nothing in it tells apart.
    #[error(
        "{0}; the file is damaged, or not as gnark 0.14, 0.15 and 0.16 write it for Groth16 on \
         BN254, BLS12-381 or BLS12-377, so write it again with one of those"
    )]
    GnarkLayout(String),
    /// It does not go with gnark's key.
    #[error("{0}; use the circuit and the keys of one setup")]
    OtherSetup(String),
    /// It belongs to the named proof system.
    #[error("is for {0}, not Groth16; use the commands of `proofmill {name}`", name = .0.to_lowercase())]
    NotGroth16(&'static str),
    /// It belongs to another of snarkjs's protocols than PLONK or FFLONK, whichever was asked for.
    #[error("is for {found}, not {expected}; use the commands of `proofmill {}`", found.to_lowercase())]
    OtherProtocol {
        /// What was asked for.
        expected: &'static str,
        /// What the file is for.
        found: &'static str,
    },
    /// It belongs to none of snarkjs's protocols.
    #[error("is for an unknown protocol; make it again for Groth16, PLONK or FFLONK")]
    UnknownProtocol,
    /// The circuit has gates that are not rank-1 constraints.
    #[error(
        "uses custom gates, which none of these protocols can enforce; compile it without \
         custom templates"
    )]
    CustomGates,
    /// Its field belongs to neither curve.
    #[error("is for an unsupported curve; compile the circuit with `-p bn128` or `-p bls12381`")]
    UnknownCurve,
    /// It is on the other curve.
    #[error("is for the curve {found}, but {expected} is needed; use files of one circuit")]
    WrongCurve {
        /// The curve that was asked for.
        expected: CurveId,
        /// The curve of the file.
        found: CurveId,
    },
    /// It is over another prime than the circuit, and at least one of the two has no curve.
    #[error("is over another prime field than the circuit; use files of one circuit")]
    WrongPrime,
    /// It is no `.sym` file, or that of another circuit.
    #[error("does not name the signals of this circuit; make it again with `circom --sym`")]
    WrongSymbols,
    /// The witness is longer or shorter than the circuit.
    #[error("has {found} values, but the circuit has {expected} wires; use files of one circuit")]
    WitnessLength {
        /// The circuit's wires.
        expected: usize,
        /// The witness's values.
        found: usize,
    },
    /// The key's domain is too large for its field.
    #[error(
        "has a domain of 2^{log_size} points, and its curve has no root of unity of twice that \
         order; use a smaller circuit"
    )]
    DomainTooLarge {
        /// The base-2 logarithm of the domain's size.
        log_size: u32,
    },
    /// The ceremony is too small.
    #[error(
        "has the powers of tau up to degree {max_degree}, but {degree} is needed; use a file of a \
         higher power, {} or more",
        degree.saturating_add(1).ilog2()
    )]
    TooFewPowers {
        /// The degree that was asked for.
        degree: usize,
        /// The highest that the file has.
        max_degree: usize,
    },
    /// The ceremony is too small for the circuit.
    #[error(
        "has the power {found}, but the circuit needs a domain of 2^{needed} rows; use a file of \
         power {needed} or more"
    )]
    PowerTooLow {
        /// The least power that would do.
        needed: u32,
        /// The power that the file has.
        found: u32,
    },
    /// The ceremony lacks its Lagrange bases.
    #[error("is not prepared for phase 2; run `proofmill powersoftau prepare phase2` on it first")]
    Unprepared,
    /// It ends early.
    #[error("is cut short: {part} lacks {missing} bytes; copy or make the file again")]
    Truncated {
        /// The section or header in which it ends.
        part: String,
        /// How many more bytes that part needs.
        missing: u64,
    },
    /// Its contents break the format.
    #[error("{part} {problem}; the file is damaged, so copy or make it again")]
    Malformed {
        /// The section or JSON member at fault.
        part: String,
        /// What is wrong with it.
        problem: String,
    },
    /// A JSON number is not a plain integer, so whatever wrote it may have dropped digits.
    #[error(
        "{0} has a fraction, or may have been rounded; write all its digits, \
         in quotes"
    )]
    InexactNumber(String),
    /// It is well formed, and no valid proof has such contents.
    #[error("{0}")]
    Rejected(Rejection),
}

/// Why a proof or its public signals are invalid, whatever the pairing would say.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Rejection {
    /// There are too many or too few public signals.
    #[error("the number of public signals is {found}, but the key takes {expected}")]
    PublicCount {
        /// How many the key takes.
        expected: usize,
        /// How many were given.
        found: usize,
    },
    /// There are too many or too few commitments.
    #[error("the number of commitments is {found}, but the key takes {expected}")]
    CommitmentCount {
        /// How many the key takes.
        expected: usize,
        /// How many the proof has.
        found: usize,
    },
    /// The public signal at this index is outside the field.
    #[error("the public signal at index {0} is negative or not below the group order r")]
    PublicRange(usize),
    /// The proof's number of this name is outside the field.
    #[error("{0} is negative or not below the group order r")]
    ScalarRange(&'static str),
    /// A point of the proof is not in its group.
    #[error("{name} {fault}")]
    Point {
        /// The point's name in JSON.
        name: &'static str,
        /// What is wrong with it.
        fault: PointFault,
    },
}

/// Why a pair of coordinates is not a usable point.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum PointFault {
    /// A coordinate is outside the field.
    #[error("has a coordinate that is negative or not below the field's prime q")]
    Coordinate,
    /// The coordinates do not satisfy the curve's equation.
    #[error("is not on the curve")]
    OffCurve,
    /// The point is on the curve, with the wrong order.
    #[error("is not in the subgroup of order r")]
    OffSubgroup,
}

/// Runs a step of reading, and puts the file's name to its failure.
pub fn named<T>(name: &str, step: impl FnOnce() -> Result<T, Cause>) -> Result<T, Error> {
    step().map_err(|cause| cause.in_file(name))
}

/// What other layers need of [`Cause`], and users do not.
pub trait CauseExt: Sized {
    /// `part` of the file has `problem`.
    fn malformed(part: impl fmt::Display, problem: impl fmt::Display) -> Self;

    /// The error of the file that has this fault.
    fn in_file(self, file: impl fmt::Display) -> Error;
}

impl CauseExt for Cause {
    fn malformed(part: impl fmt::Display, problem: impl fmt::Display) -> Self {
        Self::Malformed {
            part: part.to_string(),
            problem: problem.to_string(),
        }
    }

    fn in_file(self, file: impl fmt::Display) -> Error {
        Error {
            file: file.to_string(),
            cause: self,
        }
    }
}
