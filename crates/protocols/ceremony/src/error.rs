//! What can go wrong in a ceremony. No message shows a secret.

use std::io;

use proofmill_formats::PointFault;

/// The result of a ceremony's command.
pub type Result<T> = std::result::Result<T, Error>;

/// Why a command failed.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// A file cannot be read as what it should be.
    #[error(transparent)]
    File(#[from] proofmill_formats::Error),
    /// A file is well formed, and no honest ceremony gives it.
    #[error("{file}: {check}")]
    Invalid {
        /// The file's name.
        file: String,
        /// What it fails.
        check: Check,
    },
    /// A sound file does not suit the command.
    #[error("{file}: {problem}")]
    Unfit {
        /// The file's name.
        file: String,
        /// The cause and the remedy.
        problem: String,
    },
    /// An argument cannot be used.
    #[error("{0}")]
    Argument(String),
    /// A beacon would take longer than is allowed.
    #[error(
        "a beacon of 2^{exponent} hashes, one after another, is past the limit of 2^{limit}; raise the \
         limit if you can wait about {}",
        hashing_time(*exponent)
    )]
    SlowBeacon {
        /// The beacon's exponent.
        exponent: u8,
        /// The greatest that is allowed.
        limit: u8,
    },
    /// The output cannot be written, or the job was stopped.
    #[error(transparent)]
    Write(#[from] io::Error),
    /// The operating system's generator failed.
    #[error("the operating system gave no random bytes: {0}")]
    Randomness(#[from] rand::Error),
    /// The device is absent, too small or faulty.
    #[error(transparent)]
    Device(#[from] proofmill_device::Error),
}

/// At ten million hashes a second.
fn hashing_time(exponent: u8) -> String {
    let seconds = 2f64.powi(exponent.into()) / 1e7;
    let units = [
        (3.15e7, "years"),
        (86400.0, "days"),
        (3600.0, "hours"),
        (60.0, "minutes"),
    ];
    let unit = units
        .into_iter()
        .find(|(length, _)| seconds >= 2.0 * length);
    let (length, name) = unit.unwrap_or((1.0, "seconds"));
    format!("{:.0} {name}", (seconds / length).ceil())
}

impl From<proofmill_msm::Error> for Error {
    fn from(error: proofmill_msm::Error) -> Self {
        match error {
            proofmill_msm::Error::Device(error) => Self::Device(error),
            other => Self::Argument(other.to_string()),
        }
    }
}

/// A check that a transcript fails. Contributions are numbered from 1.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Check {
    /// Nobody has contributed to the powers of tau.
    #[error("has had no contribution, so its secrets are known to all")]
    NoContribution,
    /// The named point is outside its group.
    #[error("{0} {1}")]
    Point(String, PointFault),
    /// A record has the identity for a point, as a secret of zero gives.
    #[error("contribution {0} has the identity for a point")]
    Identity(usize),
    /// A record's hash is not that of what came before it.
    #[error("contribution {0} was not made for this circuit and the contributions before it")]
    Transcript(usize),
    /// A record does not prove knowledge of the named secret.
    #[error("contribution {0} does not prove knowledge of its {1}")]
    Knowledge(usize, &'static str),
    /// The named point of a record is not the one before it times the contributor's secret.
    #[error("in contribution {0}, {1} does not follow from the one before")]
    Step(usize, &'static str),
    /// A record's secrets do not come from the beacon that it names.
    #[error("contribution {0} does not come from the beacon that it names")]
    Beacon(usize),
    /// The named list does not start with its group's generator.
    #[error("the list of {0} does not start with the generator")]
    Generator(&'static str),
    /// The named point differs from what the last record says.
    #[error("its {0} is not the one that its contributions lead to")]
    LastRecord(&'static str),
    /// The named list is no geometric progression in τ.
    #[error("its points of {0} are not successive powers")]
    Powers(&'static str),
    /// The points do not have the hash that the last record gives.
    #[error("its points do not have the hash that its last contribution gives them")]
    NextChallenge,
    /// The Lagrange bases of the named list do not fit it.
    #[error("its Lagrange bases for {0} do not fit its powers")]
    Bases(&'static str),
    /// A response answers another challenge, or a key continues another ceremony.
    #[error("does not continue this ceremony from its last contribution")]
    OtherHistory,
    /// The named part of a key, which no contribution changes, differs from the first key's.
    #[error("its {0} is not that of the first key for this circuit and these powers of tau")]
    Differs(&'static str),
    /// The named list of a key is not the first key's over δ.
    #[error("its {0} points do not fit its delta")]
    Quotients(&'static str),
}

impl Check {
    /// Whether a device that computes wrongly could have made it fail.
    pub fn relies_on_device(&self) -> bool {
        matches!(
            self,
            Self::Powers(_) | Self::Bases(_) | Self::Differs(_) | Self::Quotients(_)
        )
    }
}

/// A transcript's failure, before the file is known.
pub(crate) type Verdict = std::result::Result<(), Check>;

pub(crate) fn ensure(holds: bool, check: Check) -> Verdict {
    if holds { Ok(()) } else { Err(check) }
}

/// Puts the name of `file` to a failure.
pub(crate) fn blame(file: &str, verdict: Verdict) -> Result<()> {
    verdict.map_err(|check| Error::Invalid {
        file: file.to_owned(),
        check,
    })
}

pub(crate) fn unfit(file: &str, problem: impl ToString) -> Error {
    Error::Unfit {
        file: file.to_owned(),
        problem: problem.to_string(),
    }
}
