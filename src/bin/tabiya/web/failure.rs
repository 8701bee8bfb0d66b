//! Errors as HTTP answers.

use axum::Json;
use axum::http::{HeaderValue, StatusCode, header};
use axum::response::{IntoResponse, Response};

use tabiya::Error;
use tabiya::engine::EngineError;

/// A status, and its cause as `{"error": "..."}`.
#[derive(Debug)]
pub(super) struct Failure {
    status: StatusCode,
    cause: String,
    /// The people whom a name fits, where it must mean one.
    candidates: Vec<String>,
}

impl Failure {
    pub(super) fn new(status: StatusCode, cause: impl Into<String>) -> Failure {
        Failure { status, cause: cause.into(), candidates: Vec::new() }
    }

    pub(super) fn bad_request(cause: impl Into<String>) -> Failure {
        Failure::new(StatusCode::BAD_REQUEST, cause)
    }

    pub(super) fn too_large(cause: impl Into<String>) -> Failure {
        Failure::new(StatusCode::PAYLOAD_TOO_LARGE, cause)
    }

    pub(super) fn no_route() -> Failure {
        Failure::new(StatusCode::NOT_FOUND, "there is no such route")
    }

    pub(super) fn to_json(&self) -> serde_json::Value {
        let mut answer = serde_json::json!({ "error": self.cause });
        if !self.candidates.is_empty() {
            answer["candidates"] = self.candidates.clone().into();
        }
        answer
    }

    pub(super) fn overloaded() -> Failure {
        Failure::new(StatusCode::SERVICE_UNAVAILABLE, "the server has too much to do; try again shortly")
    }
}

impl From<Error> for Failure {
    fn from(error: Error) -> Failure {
        let advice = if let Error::Engine(cause) = &error { crate::cli::engine::advice(cause) } else { String::new() };
        let status = match error {
            Error::Engine(EngineError::NotFound { .. }) => StatusCode::NOT_IMPLEMENTED,
            Error::Engine(EngineError::UnsupportedPosition { .. }) => StatusCode::BAD_REQUEST,
            _ if error.is_bad_request() || matches!(error, Error::Input { .. }) => StatusCode::BAD_REQUEST,
            Error::NoSuchGame(_) => StatusCode::NOT_FOUND,
            Error::Changed { .. } => StatusCode::PRECONDITION_FAILED,
            Error::Busy => StatusCode::SERVICE_UNAVAILABLE,
            _ => StatusCode::INTERNAL_SERVER_ERROR,
        };
        let cause = format!("{error}{advice}");
        let candidates = if let Error::AmbiguousName { candidates, .. } = error { candidates } else { Vec::new() };
        Failure { status, cause, candidates }
    }
}

impl IntoResponse for Failure {
    fn into_response(self) -> Response {
        let mut response = (self.status, Json(self.to_json())).into_response();
        let advice = match self.status {
            StatusCode::UNAUTHORIZED => Some((header::WWW_AUTHENTICATE, HeaderValue::from_static("Bearer"))),
            StatusCode::SERVICE_UNAVAILABLE => Some((header::RETRY_AFTER, HeaderValue::from_static("1"))),
            _ => None,
        };
        response.headers_mut().extend(advice);
        response
    }
}
