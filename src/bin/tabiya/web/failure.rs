//! Errors as HTTP answers.

use axum::Json;
use axum::http::StatusCode;
use axum::response::{IntoResponse, Response};

use tabiya::Error;

/// A status, and its cause as `{"error": "..."}`.
#[derive(Debug)]
pub(super) struct Failure {
    status: StatusCode,
    cause: String,
}

impl Failure {
    pub(super) fn new(status: StatusCode, cause: impl Into<String>) -> Failure {
        Failure { status, cause: cause.into() }
    }
}

impl From<Error> for Failure {
    fn from(error: Error) -> Failure {
        let status = match error {
            _ if error.is_bad_request() || matches!(error, Error::Input { .. }) => StatusCode::BAD_REQUEST,
            Error::NoSuchGame(_) => StatusCode::NOT_FOUND,
            Error::Busy => StatusCode::SERVICE_UNAVAILABLE,
            _ => StatusCode::INTERNAL_SERVER_ERROR,
        };
        Failure::new(status, error.to_string())
    }
}

impl IntoResponse for Failure {
    fn into_response(self) -> Response {
        (self.status, Json(serde_json::json!({ "error": self.cause }))).into_response()
    }
}
