//! Every answer that is not a success. None quotes a witness or an input's value.

use axum::Json;
use axum::http::header::{RETRY_AFTER, WWW_AUTHENTICATE};
use axum::http::{HeaderValue, StatusCode};
use axum::response::{IntoResponse, Response};
use proofmill::{formats, witness};
use serde::Serialize;
use tokio::task::JoinError;
use utoipa::ToSchema;

pub type Result<T> = std::result::Result<T, Refusal>;

/// Why a request or a job failed.
#[derive(Clone, Debug, Serialize, ToSchema)]
pub struct Refusal {
    /// The HTTP status, which for a submitted job is the one that `prove` would have given.
    pub code: u16,
    /// The cause and the remedy.
    error: String,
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
        let mut response = (status, Json(self)).into_response();
        let (name, value) = match status {
            StatusCode::TOO_MANY_REQUESTS | StatusCode::SERVICE_UNAVAILABLE => (RETRY_AFTER, "1"),
            StatusCode::UNAUTHORIZED => (WWW_AUTHENTICATE, "Bearer"),
            _ => return response,
        };
        (response.headers_mut()).insert(name, HeaderValue::from_static(value));
        response
    }
}

/// For the outline of a `.wtns`.
impl From<formats::Error> for Refusal {
    fn from(error: formats::Error) -> Self {
        use formats::Cause::{UnknownCurve, WitnessLength, WrongCurve};
        match error.cause {
            UnknownCurve | WrongCurve { .. } | WitnessLength { .. } => Self::wrong_witness(error),
            formats::Cause::WrongKind { found, .. } => Self::malformed(format_args!(
                "the body is {found}; send a .wtns as application/octet-stream, or inputs as \
                 application/json"
            )),
            _ => Self::malformed(error),
        }
    }
}

/// The generator's path is the operator's business, so only the cause is told.
impl From<witness::Error> for Refusal {
    fn from(witness::Error { cause, .. }: witness::Error) -> Self {
        use witness::Cause::{
            Crashed, File, Host, NotAGenerator, NotAnObject, OutOfMemory, OutOfTime,
        };
        match cause {
            File(cause) => formats::Error {
                file: "the body".into(),
                cause,
            }
            .into(),
            NotAnObject(_) => Self::malformed(format_args!("the body {cause}")),
            Host(_) | NotAGenerator(_) => Self::internal(format_args!("the generator {cause}")),
            Crashed(_) | OutOfMemory(_) | OutOfTime(_) => {
                Self::wrong_witness(format_args!("the generator {cause}"))
            }
            _ => Self::wrong_witness(format_args!("the input: {cause}")),
        }
    }
}

impl From<JoinError> for Refusal {
    fn from(_: JoinError) -> Self {
        Self::internal("the job crashed; see the service's log")
    }
}
