//! Imports a request's body as it arrives, so a file of any size takes no more memory than the command would.

use std::io::{self, Read};
use std::sync::{Mutex, PoisonError};

use axum::body::{Body, BodyDataStream, Bytes};
use axum::extract::State;
use axum::http::Uri;
use futures_util::StreamExt;
use serde::Serialize;
use tokio::sync::mpsc;

use super::Failure;
use super::app::{App, Cost};
use super::limits;
use super::params::Params;
use super::route::{Answer, reply};
use tabiya::query::Sources;
use tabiya::{Diagnostic, ImportOptions, Imported, Input, Notation, Observer};

const LISTED_WARNINGS: usize = 100;

/// The body, for a thread that may block. An empty chunk marks its end.
struct Upload {
    chunks: mpsc::Receiver<io::Result<Bytes>>,
    current: Bytes,
    ended: bool,
}

impl Read for Upload {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.current.is_empty() && !self.ended {
            // A body that is cut off must not pass for a whole file.
            self.current = self.chunks.blocking_recv().ok_or(io::ErrorKind::ConnectionAborted)??;
            self.ended = self.current.is_empty();
        }
        let length = buffer.len().min(self.current.len());
        buffer[..length].copy_from_slice(&self.current.split_to(length));
        Ok(length)
    }
}

/// Goes on to the end even if the import has failed, as a browser reads no answer before it has sent everything.
async fn forward(mut body: BodyDataStream, chunks: mpsc::Sender<io::Result<Bytes>>) {
    while let Some(chunk) = body.next().await {
        match chunk {
            Ok(chunk) if chunk.is_empty() => {}
            Ok(chunk) => drop(chunks.send(Ok(chunk)).await),
            Err(cause) => return drop(chunks.send(Err(io::Error::other(cause))).await),
        }
    }
    drop(chunks.send(Ok(Bytes::new())).await);
}

/// Keeps the first warnings. The games set aside are in the database.
struct Warnings<'a> {
    client: &'a dyn Observer,
    kept: Mutex<Vec<Diagnostic>>,
}

impl Observer for Warnings<'_> {
    fn diagnostic(&self, diagnostic: &Diagnostic) {
        let mut kept = self.kept.lock().unwrap_or_else(PoisonError::into_inner);
        if !diagnostic.set_aside && kept.len() < LISTED_WARNINGS {
            kept.push(diagnostic.clone());
        }
    }

    fn cancelled(&self) -> bool {
        self.client.cancelled()
    }
}

#[derive(Serialize)]
struct Summary {
    #[serde(flatten)]
    counts: Imported,
    diagnostics: Vec<Diagnostic>,
    /// What stopped the import after some games were stored.
    #[serde(skip_serializing_if = "Option::is_none")]
    error: Option<String>,
}

pub(super) async fn import(State(app): State<App>, uri: Uri, body: Body) -> Answer {
    let mut params = Params::of(&uri)?;
    let name = params.take("name")?.filter(|name| !name.trim().is_empty());
    let name = name.ok_or_else(|| Failure::bad_request("give the file's name as `name`"))?;
    let mut options = ImportOptions::default();
    options.memory = limits::IMPORT_BYTES;
    options.skip_duplicates = params.switch("skip-duplicates")?.unwrap_or(options.skip_duplicates);
    options.read.notation = params.choice("from", Notation::NAMES)?;
    options.read.encoding = params.take("encoding")?;
    params.finish()?;
    let (sender, chunks) = mpsc::channel(2);
    let shared = App::clone(&app);
    let job = app.queue(Cost::Write).run(Box::new(move |client| {
        let mut database = shared.connections.open_to_write()?;
        // The name is only a label, and is never opened.
        let input = Input::named_stream(&name, Upload { chunks, current: Bytes::new(), ended: false });
        let (warnings, mut counts) = (Warnings { client, kept: Mutex::default() }, Imported::default());
        let sources = Sources::open([input], &options.read)?;
        let error = match database.import_sources(sources, &options, &warnings, &mut counts) {
            Err(error) if counts == Imported::default() => return Err(error.into()),
            outcome => outcome.err().map(|error| error.to_string()),
        };
        let diagnostics = warnings.kept.into_inner().unwrap_or_else(PoisonError::into_inner);
        reply(Summary { counts, diagnostics, error })
    }));
    futures_util::future::join(job, forward(body.into_data_stream(), sender)).await.0
}
