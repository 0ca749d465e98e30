//! What can be wrong with a file, and what to do about it. No message quotes a field element.

use std::{fmt, io};

use crate::{CurveId, FileKind, PointFault};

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
    /// The system could not create or write it.
    #[doc(hidden)]
    #[error("cannot be written: {0}; check the folder's permissions and free space")]
    Write(io::Error),
    /// The path names a folder.
    #[error("is a folder; give the path of a file")]
    IsFolder,
    /// An output's folder is not there.
    #[doc(hidden)]
    #[error("the folder {0} does not exist; create it first")]
    MissingFolder(String),
    /// An output is the same file as this input or other output.
    #[doc(hidden)]
    #[error("is the same file as {0}, which would be overwritten; choose another name")]
    SameFile(String),
    /// An output would replace a file of another kind that is hard to make again.
    #[doc(hidden)]
    #[error(
        "is {0}, which would be overwritten; check the order of the arguments, and give several witnesses to `groth16 prove-batch`"
    )]
    WouldOverwrite(FileKind),
    /// An output would replace the outcome of a ceremony.
    #[doc(hidden)]
    #[error(
        "is {0} with contributions, which cannot be made again; choose another name, or move it away first"
    )]
    WouldLoseCeremony(FileKind),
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
    /// It belongs to the named proof system.
    #[error("is for {0}, not Groth16; a Groth16 key comes from `snarkjs groth16 setup`")]
    NotGroth16(&'static str),
    /// The circuit has gates that are not rank-1 constraints.
    #[error("uses custom gates, which Groth16 cannot enforce; compile it without custom templates")]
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
         higher power"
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
        /// The file's.
        found: u32,
    },
    /// The ceremony lacks its Lagrange bases.
    #[error("is not prepared for phase 2; run `snarkjs powersoftau prepare phase2` on it first")]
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
        "{0} has a fraction or an exponent, so it may have been rounded; write all its digits, \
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
    /// The public signal at this index is outside the field.
    #[error("the public signal at index {0} is negative or not below the group order r")]
    PublicRange(usize),
    /// A point of the proof is not in its group.
    #[error("{name} {fault}")]
    Point {
        /// The point's name in JSON.
        name: &'static str,
        /// What is wrong with it.
        fault: PointFault,
    },
}

impl Cause {
    pub(crate) fn malformed(part: impl fmt::Display, problem: impl fmt::Display) -> Self {
        Self::Malformed {
            part: part.to_string(),
            problem: problem.to_string(),
        }
    }

    pub(crate) fn in_file(self, file: impl fmt::Display) -> Error {
        Error {
            file: file.to_string(),
            cause: self,
        }
    }
}
