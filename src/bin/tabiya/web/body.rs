//! Reads a request's body, within the limits on its size.

use std::io::Cursor;

use axum::extract::{FromRequest, Request};
use axum::http::{Method, StatusCode};
use serde::de::DeserializeOwned;
use tokio::sync::OwnedSemaphorePermit;

use super::Failure;
use super::app::{App, Cost};
use super::limits::{SMALL_TEXT_BYTES, TEXT_BYTES};
use tabiya::Input;

/// A request's body as text.
#[derive(Default)]
pub(super) struct Text {
    text: String,
    _permit: Option<OwnedSemaphorePermit>,
}

impl Text {
    /// It is empty for a method that has no body.
    pub(super) async fn read(request: Request, app: &App) -> Result<Text, Failure> {
        if !matches!(*request.method(), Method::POST | Method::PUT | Method::PATCH) {
            return Ok(Text::default());
        }
        let permit = app.texts.clone().try_acquire_owned().map_err(|_| Failure::overloaded())?;
        let text = String::from_request(request, app).await.map_err(|refusal| match refusal.status() {
            StatusCode::PAYLOAD_TOO_LARGE => {
                Failure::too_large(format!("the text is over {} MiB; import it as a file", TEXT_BYTES >> 20))
            }
            status => Failure::new(status, refusal.body_text()),
        })?;
        Ok(Text { _permit: (!text.is_empty()).then_some(permit), text })
    }

    pub(super) fn cost(&self) -> Cost {
        if self.text.len() > SMALL_TEXT_BYTES { Cost::LargeText } else { Cost::Quick }
    }

    /// For a reader. Behind a byte order mark nothing is taken for an archive, which could unpack past the limit.
    pub(super) fn input(&self, name: &str) -> Input {
        Input::named_stream(name, Cursor::new(format!("\u{feff}{}", self.text.trim_start_matches('\u{feff}'))))
    }

    pub(super) fn json<T: DeserializeOwned>(&self) -> Result<T, Failure> {
        serde_json::from_str(&self.text).map_err(|cause| Failure::bad_request(format!("the body: {cause}")))
    }
}

impl std::ops::Deref for Text {
    type Target = str;

    fn deref(&self) -> &str {
        &self.text
    }
}
