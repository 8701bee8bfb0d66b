//! The bounds on the server's memory and queues. docs/api.md lists them.

use std::time::Duration;

use axum::body::{Body, Bytes, HttpBody};
use axum::extract::{Request, State};
use axum::middleware::Next;
use axum::response::Response;
use tokio::sync::OwnedSemaphorePermit;

use super::Failure;
use super::app::App;
use super::route::Answer;
use tabiya::Line;

/// Further connections wait to be accepted. It leaves room under the usual limit of 1,024 open files.
pub(super) const CONNECTIONS: usize = 512;
/// How long a client may send nothing, or take nothing of an answer.
pub(super) const IDLE: Duration = Duration::from_secs(30);

pub(super) const QUICK_JOBS: usize = 16;
pub(super) const QUICK_WAITING: usize = 256;
/// Each uses every core already.
pub(super) const SLOW_JOBS: usize = 2;
pub(super) const SLOW_WAITING: usize = 128;
pub(super) const WRITES_WAITING: usize = 16;
pub(super) const IMPORT_BYTES: usize = 256 << 20;
pub(super) const ENGINES: usize = 2;
pub(super) const ENGINES_WAITING: usize = 4;
/// For one position, so that a tab that is left open does not keep a core busy.
pub(super) const ENGINE_TIME: Duration = Duration::from_secs(600);

/// Room for a whole book.
pub(super) const TEXT_BYTES: usize = 2 << 20;
/// Larger texts are read one at a time.
pub(super) const SMALL_TEXT_BYTES: usize = 32 << 10;
pub(super) const TEXTS: usize = 32;
/// In one answer, variations included. Each takes some 300 bytes of JSON.
const MOVES: usize = 100_000;
pub(super) const UNSENT_MIB: usize = 256;

/// Counts the moves that go into one answer.
#[derive(Default)]
pub(super) struct MoveCount(usize);

impl MoveCount {
    /// Fails with 413 once there are too many. The library's limit on nesting bounds the recursion.
    pub(super) fn add(&mut self, line: &Line) -> Result<(), Failure> {
        self.0 += line.moves().len();
        if self.0 > MOVES {
            return Err(Failure::too_large(format!("over {MOVES} moves are too many to show; use the command line")));
        }
        (1..=line.moves().len()).flat_map(|ply| line.notes_at(ply).variations()).try_for_each(|other| self.add(other))
    }
}

struct Unsent {
    bytes: Bytes,
    _permit: OwnedSemaphorePermit,
}

impl AsRef<[u8]> for Unsent {
    fn as_ref(&self) -> &[u8] {
        &self.bytes
    }
}

/// Counts each large answer until it has been sent, so that slow clients cannot fill the memory.
pub(super) async fn bound_answers(State(app): State<App>, request: Request, next: Next) -> Answer {
    let response = next.run(request).await;
    let mib = u32::try_from(response.body().size_hint().lower() >> 20).unwrap_or(u32::MAX);
    if mib == 0 {
        return Ok(response);
    }
    let _permit = app.unsent.clone().try_acquire_many_owned(mib).map_err(|_| Failure::overloaded())?;
    let (head, body) = response.into_parts();
    let bytes = axum::body::to_bytes(body, usize::MAX).await.map_err(|_| Failure::overloaded())?;
    Ok(Response::from_parts(head, Body::from(Bytes::from_owner(Unsent { bytes, _permit }))))
}
