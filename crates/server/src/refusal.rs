//! Every answer that is not a success. None quotes a witness or an input's value.
//!
//! An error of the engine may name one of the operator's files, so only its cause is passed on.

use axum::Json;
use axum::http::header::{RETRY_AFTER, WWW_AUTHENTICATE};
use axum::http::{HeaderValue, StatusCode};
use axum::response::{IntoResponse, Response};
use proofmill_engine::{Cause, Error, ErrorKind, FileCause, GeneratorCause};
use serde::Serialize;
use tokio::task::JoinError;
use utoipa::ToSchema;

pub type Result<T> = std::result::Result<T, Refusal>;

/// What messages call an uploaded `.wtns`.
pub const WITNESS: &str = "the witness";
/// What messages call uploaded inputs.
pub const INPUTS: &str = "the body";

/// Why a request or a job failed.
#[derive(Clone, Debug, Serialize, ToSchema)]
pub struct Refusal {
    /// The HTTP status, which for a submitted job is the one that `prove` would have given.
    pub code: u16,
    /// The cause and the remedy.
    pub error: String,
}

impl Refusal {
    pub fn new(status: StatusCode, error: impl ToString) -> Self {
        Self {
            code: status.as_u16(),
            error: error.to_string(),
        }
    }

    pub fn malformed(error: impl ToString) -> Self {
        Self::new(StatusCode::BAD_REQUEST, error)
    }

    pub fn wrong_witness(error: impl ToString) -> Self {
        Self::new(StatusCode::UNPROCESSABLE_ENTITY, error)
    }

    pub fn busy(error: impl ToString) -> Self {
        Self::new(StatusCode::TOO_MANY_REQUESTS, error)
    }

    pub fn unavailable(error: impl ToString) -> Self {
        Self::new(StatusCode::SERVICE_UNAVAILABLE, error)
    }

    pub fn internal(error: impl ToString) -> Self {
        Self::new(StatusCode::INTERNAL_SERVER_ERROR, error)
    }
}

impl IntoResponse for Refusal {
    fn into_response(self) -> Response {
        let status = StatusCode::from_u16(self.code).expect("the code came from a status");
        let mut response = (status, Json(&self)).into_response();
        // For the log.
        response.extensions_mut().insert(self);
        let (name, value) = match status {
            StatusCode::TOO_MANY_REQUESTS | StatusCode::SERVICE_UNAVAILABLE => (RETRY_AFTER, "1"),
            StatusCode::UNAUTHORIZED => (WWW_AUTHENTICATE, "Bearer"),
            _ => return response,
        };
        (response.headers_mut()).insert(name, HeaderValue::from_static(value));
        response
    }
}

impl Refusal {
    /// For an upload whose outline is wrong. `name` is what to call it.
    pub fn of_upload(name: &str, error: Error) -> Self {
        let cause = &*error.cause;
        let is_for_another_circuit = matches!(cause, Cause::File(FileCause::UnknownCurve))
            || matches!(
                error.kind(),
                ErrorKind::WrongCurve | ErrorKind::WitnessLength
            );
        match cause {
            _ if is_for_another_circuit => Self::wrong_witness(format_args!("{name}: {cause}")),
            Cause::File(FileCause::WrongKind { found, .. }) => Self::malformed(format_args!(
                "the body is {found}; send a .wtns as application/octet-stream, or inputs as \
                 application/json"
            )),
            _ => Self::malformed(format_args!("{name}: {cause}")),
        }
    }

    /// For a generator that gave no witness.
    pub fn of_generator(error: Error) -> Self {
        let cause = &*error.cause;
        match (cause, error.kind()) {
            (Cause::File(_), _) => Self::of_upload(INPUTS, error),
            (Cause::Generator(GeneratorCause::NotAnObject(_)), _) => {
                Self::malformed(format_args!("{INPUTS} {cause}"))
            }
            // A job that its client cancels has nobody to answer, so this was the service's doing.
            (Cause::Generator(GeneratorCause::Cancelled), _) => Self::unavailable(
                "the service is stopping, so the witness was not calculated; send the job again",
            ),
            (_, ErrorKind::Device | ErrorKind::File) => {
                Self::internal(format_args!("the generator {cause}"))
            }
            (_, ErrorKind::Generator) => Self::wrong_witness(format_args!("the generator {cause}")),
            _ => Self::wrong_witness(format_args!("the input: {cause}")),
        }
    }

    /// For a witness that gave no proof, though the device is sound.
    pub fn of_prover(error: Error) -> Self {
        match &*error.cause {
            Cause::File(_) if error.file.as_deref() == Some(WITNESS) => Self::wrong_witness(error),
            cause @ Cause::Plonk(_) if error.kind() == ErrorKind::Witness => {
                Self::wrong_witness(format_args!("the witness {cause}"))
            }
            _ if error.kind() == ErrorKind::Witness => Self::wrong_witness(
                "the witness does not satisfy the circuit, or the service's key is damaged; find \
                 the constraint with `proofmill wtns check circuit.r1cs witness.wtns`",
            ),
            cause => Self::internal(cause),
        }
    }
}

impl From<JoinError> for Refusal {
    fn from(_: JoinError) -> Self {
        Self::internal("the job crashed; see the service's log")
    }
}
