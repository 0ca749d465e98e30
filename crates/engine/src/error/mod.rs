//! The one error of the engine, and the kinds that front ends turn into statuses.

mod output;

use std::fmt;

use proofmill_ceremony::{Check, Error as CeremonyError};
use proofmill_device::Error as DeviceError;
use proofmill_formats::{Cause as FileCause, Rejection};
use proofmill_groth16::{AssemblyError, Error as Groth16Error};
use proofmill_plonk::Error as PlonkError;
use proofmill_poly::ntt;
use proofmill_shockwave::Error as ShockwaveError;
#[cfg(feature = "witness")]
use proofmill_witness::{Cause as GeneratorCause, Circumstances};

pub use self::output::OutputFault;

/// The result of a call to the engine.
pub type Result<T> = std::result::Result<T, Error>;

/// Why a job failed. It displays as file, cause and remedy, and never shows a witness value.
#[derive(Debug)]
pub struct Error {
    /// The file at fault, as the caller named it, if there is one.
    pub file: Option<String>,
    /// What is wrong.
    pub cause: Box<Cause>,
}

/// What is wrong, in the words of the layer that found it.
#[derive(Debug, thiserror::Error)]
pub enum Cause {
    /// An input file.
    #[error(transparent)]
    File(FileCause),
    /// An output file.
    #[error(transparent)]
    Output(OutputFault),
    /// A witness generator, or the inputs that it was given.
    #[cfg(feature = "witness")]
    #[error(transparent)]
    Generator(GeneratorCause),
    /// The same, when the failing component is known or the circuit has logged something.
    #[cfg(feature = "witness")]
    #[error("{0}{1}")]
    GeneratorIn(GeneratorCause, Circumstances),
    /// Groth16.
    #[error(transparent)]
    Groth16(Groth16Error),
    /// PLONK or FFLONK.
    #[error(transparent)]
    Plonk(PlonkError),
    /// A ceremony's file fails a check.
    #[error(transparent)]
    Ceremony(Check),
    /// A beacon is past the limit.
    #[error("{0}")]
    SlowBeacon(String),
    /// Shockwave.
    #[error(transparent)]
    Shockwave(ShockwaveError),
    /// A device.
    #[error(transparent)]
    Device(DeviceError),
    /// The engine's own finding, with its kind.
    #[error("{1}")]
    Other(ErrorKind, String),
}

/// What a front end needs to know of an error to choose its status.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ErrorKind {
    /// A file cannot be read, used or written.
    File,
    /// Anyone can forge proofs for the key, and that has not been allowed.
    ForgeableKey,
    /// An argument, or a circuit's inputs, cannot be used.
    Input,
    /// An array has the wrong length.
    Shape,
    /// A number in an array is outside its field.
    Range,
    /// A point in an array is outside its group.
    Point,
    /// Two files are on different curves.
    WrongCurve,
    /// The witness is longer or shorter than the circuit.
    WitnessLength,
    /// The circuit does not accept these values.
    Witness,
    /// The witness generator crashed, reached a limit or was cancelled.
    Generator,
    /// There are more or fewer public signals than the key takes.
    SignalCount,
    /// The proof, or a ceremony's file, is not valid.
    InvalidProof,
    /// A worker of a cluster gave an answer that cannot be right.
    Worker,
    /// The job does not fit the device.
    OutOfMemory,
    /// The device is absent or faulty.
    Device,
}

impl Error {
    /// A finding of the engine's own.
    pub(crate) fn new(kind: ErrorKind, message: impl fmt::Display) -> Self {
        Cause::Other(kind, message.to_string()).into()
    }

    /// Blames `file`, unless the error names one already or no file can be at fault.
    pub(crate) fn about(mut self, file: impl fmt::Display) -> Self {
        let is_blameless = matches!(
            *self.cause,
            Cause::Device(_)
                | Cause::Groth16(Groth16Error::Unsupported(_))
                | Cause::Plonk(PlonkError::Unsupported(_) | PlonkError::Randomness(_))
                | Cause::Shockwave(ShockwaveError::Unsupported(_) | ShockwaveError::Randomness(_))
        );
        if self.file.is_none() && !is_blameless {
            self.file = Some(file.to_string());
        }
        self
    }

    /// Blames `output` if the fault is an output's.
    pub(crate) fn about_output(self, output: impl fmt::Display) -> Self {
        match *self.cause {
            Cause::Output(_) => self.about(output),
            _ => self,
        }
    }

    /// What sort of failure this is.
    pub fn kind(&self) -> ErrorKind {
        match &*self.cause {
            Cause::File(cause) => kind_of_file(cause),
            Cause::Output(OutputFault::SameName { .. }) => ErrorKind::Input,
            Cause::Output(_) => ErrorKind::File,
            #[cfg(feature = "witness")]
            Cause::Generator(cause) | Cause::GeneratorIn(cause, _) => kind_of_generator(cause),
            Cause::Groth16(error) => kind_of_groth16(error),
            Cause::Plonk(error) => kind_of_plonk(error),
            Cause::Ceremony(_) => ErrorKind::InvalidProof,
            Cause::SlowBeacon(_) => ErrorKind::Input,
            Cause::Shockwave(error) => kind_of_shockwave(error),
            Cause::Device(DeviceError::BadName(_)) => ErrorKind::Input,
            Cause::Device(DeviceError::OutOfMemory { .. } | DeviceError::Full { .. }) => {
                ErrorKind::OutOfMemory
            }
            Cause::Device(_) => ErrorKind::Device,
            Cause::Other(kind, _) => *kind,
        }
    }
}

fn kind_of_file(cause: &FileCause) -> ErrorKind {
    match cause {
        FileCause::WrongCurve { .. } | FileCause::WrongPrime => ErrorKind::WrongCurve,
        FileCause::WitnessLength { .. } => ErrorKind::WitnessLength,
        FileCause::Rejected(rejection) => kind_of_rejection(rejection),
        _ => ErrorKind::File,
    }
}

fn kind_of_rejection(rejection: &Rejection) -> ErrorKind {
    match rejection {
        Rejection::PublicCount { .. } => ErrorKind::SignalCount,
        _ => ErrorKind::InvalidProof,
    }
}

#[cfg(feature = "witness")]
fn kind_of_generator(cause: &GeneratorCause) -> ErrorKind {
    use GeneratorCause::{Cancelled, Crashed, File, Host, NotAGenerator, OutOfMemory, OutOfTime};
    match cause {
        File(cause) => kind_of_file(cause),
        NotAGenerator(_) => ErrorKind::File,
        Host(_) => ErrorKind::Device,
        Cancelled | Crashed(_) | OutOfMemory(_) | OutOfTime(_) => ErrorKind::Generator,
        _ if cause.is_rejection() => ErrorKind::Witness,
        _ => ErrorKind::Input,
    }
}

fn kind_of_groth16(error: &Groth16Error) -> ErrorKind {
    match error {
        Groth16Error::Rejected(rejection) => kind_of_rejection(rejection),
        Groth16Error::InvalidProof => ErrorKind::InvalidProof,
        Groth16Error::ForgeableKey => ErrorKind::ForgeableKey,
        Groth16Error::WitnessLength { .. } => ErrorKind::WitnessLength,
        Groth16Error::WitnessConstant => ErrorKind::Witness,
        Groth16Error::Randomness(_) => ErrorKind::Device,
        _ if error.is_rejection() => ErrorKind::Witness,
        _ => ErrorKind::Input,
    }
}

fn kind_of_plonk(error: &PlonkError) -> ErrorKind {
    match error {
        PlonkError::Rejected(rejection) => kind_of_rejection(rejection),
        PlonkError::InvalidProof => ErrorKind::InvalidProof,
        PlonkError::ForgeableKey => ErrorKind::ForgeableKey,
        PlonkError::FflonkCurve => ErrorKind::WrongCurve,
        PlonkError::WitnessLength { .. } => ErrorKind::WitnessLength,
        PlonkError::WitnessConstant | PlonkError::Unsatisfied { .. } => ErrorKind::Witness,
        PlonkError::DamagedKey => ErrorKind::File,
        PlonkError::Randomness(_) => ErrorKind::Device,
        _ => ErrorKind::Input,
    }
}

fn kind_of_shockwave(error: &ShockwaveError) -> ErrorKind {
    match error {
        ShockwaveError::Rejected(rejection) => kind_of_rejection(rejection),
        ShockwaveError::InvalidProof(_) => ErrorKind::InvalidProof,
        ShockwaveError::WrongField { .. } => ErrorKind::WrongCurve,
        ShockwaveError::WitnessLength { .. } => ErrorKind::WitnessLength,
        ShockwaveError::Randomness(_) => ErrorKind::Device,
        ShockwaveError::WitnessConstant | ShockwaveError::Unsatisfied(_) => ErrorKind::Witness,
        _ => ErrorKind::Input,
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.file {
            Some(file) => write!(f, "{file}: {}", self.cause),
            None => self.cause.fmt(f),
        }
    }
}

impl std::error::Error for Error {}

impl From<Cause> for Error {
    fn from(cause: Cause) -> Self {
        let cause = Box::new(cause);
        Self { file: None, cause }
    }
}

impl From<proofmill_formats::Error> for Error {
    fn from(error: proofmill_formats::Error) -> Self {
        Self::from(Cause::File(error.cause)).about(error.file)
    }
}

#[cfg(feature = "witness")]
impl From<proofmill_witness::Error> for Error {
    fn from(error: proofmill_witness::Error) -> Self {
        let cause = match error.cause {
            GeneratorCause::File(cause) => Cause::File(cause),
            cause if error.circumstances == Circumstances::default() => Cause::Generator(cause),
            cause => Cause::GeneratorIn(cause, error.circumstances),
        };
        Self::from(cause).about(error.file)
    }
}

impl From<OutputFault> for Error {
    fn from(fault: OutputFault) -> Self {
        Cause::Output(fault).into()
    }
}

impl From<DeviceError> for Error {
    fn from(error: DeviceError) -> Self {
        Cause::Device(error).into()
    }
}

impl From<Groth16Error> for Error {
    fn from(error: Groth16Error) -> Self {
        match error {
            Groth16Error::File(error) => error.into(),
            Groth16Error::Device(error) => error.into(),
            other => Cause::Groth16(other).into(),
        }
    }
}

impl From<PlonkError> for Error {
    fn from(error: PlonkError) -> Self {
        match error {
            PlonkError::File(error) => error.into(),
            PlonkError::Device(error) => error.into(),
            other => Cause::Plonk(other).into(),
        }
    }
}

impl From<ShockwaveError> for Error {
    fn from(error: ShockwaveError) -> Self {
        match error {
            ShockwaveError::File(error) => error.into(),
            ShockwaveError::Device(error) => error.into(),
            other => Cause::Shockwave(other).into(),
        }
    }
}

impl From<CeremonyError> for Error {
    fn from(error: CeremonyError) -> Self {
        match error {
            CeremonyError::File(error) => error.into(),
            CeremonyError::Invalid { file, check } => {
                Self::from(Cause::Ceremony(check)).about(file)
            }
            CeremonyError::Unfit { file, problem } => {
                Self::new(ErrorKind::File, problem).about(file)
            }
            CeremonyError::Argument(_) => Self::new(ErrorKind::Input, error),
            CeremonyError::SlowBeacon { .. } => Cause::SlowBeacon(error.to_string()).into(),
            CeremonyError::Write(error) => OutputFault::Write(error).into(),
            CeremonyError::Randomness(_) => Self::new(ErrorKind::Device, error),
            CeremonyError::Device(error) => error.into(),
        }
    }
}

impl From<AssemblyError> for Error {
    fn from(error: AssemblyError) -> Self {
        match error {
            AssemblyError::Sum { .. } => Self::new(ErrorKind::Worker, error),
            AssemblyError::Proof(Groth16Error::InvalidProof) => {
                let usual = Groth16Error::WitnessOrKey;
                let other = "if both pass, a worker is faulty or has a damaged copy of the key";
                Self::new(ErrorKind::Witness, format_args!("{usual}; {other}"))
            }
            AssemblyError::Proof(error) => error.into(),
        }
    }
}

impl From<proofmill_msm::Error> for Error {
    fn from(error: proofmill_msm::Error) -> Self {
        match error {
            proofmill_msm::Error::Device(error) => error.into(),
            other => Self::new(ErrorKind::Shape, other),
        }
    }
}

impl From<ntt::Error> for Error {
    fn from(error: ntt::Error) -> Self {
        match error {
            ntt::Error::Device(error) => error.into(),
            other => Self::new(ErrorKind::Shape, other),
        }
    }
}
