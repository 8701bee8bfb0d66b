//! Runs the work of requests on threads that may block.

use std::path::PathBuf;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, PoisonError};

use axum::http::StatusCode;

use super::Failure;
use crate::report::check_cancelled;
use crate::{Database, Observer, Result};

/// Whether the client of a job has left.
#[derive(Default)]
struct Departure(AtomicBool);

impl Observer for Departure {
    fn cancelled(&self) -> bool {
        self.0.load(Ordering::Relaxed)
    }
}

/// The server drops a request's future when its connection closes, and this with it.
struct Attendance(Arc<Departure>);

impl Drop for Attendance {
    fn drop(&mut self) {
        self.0.0.store(true, Ordering::Relaxed);
    }
}

/// Runs a job off the server's own threads. Its observer says when no one waits for it any more.
pub(super) async fn blocking<T: Send + 'static>(
    job: impl FnOnce(&dyn Observer) -> Result<T> + Send + 'static,
) -> Result<T, Failure> {
    let departure = Arc::<Departure>::default();
    let _attendance = Attendance(Arc::clone(&departure));
    let outcome = tokio::task::spawn_blocking(move || check_cancelled(&*departure).and_then(|()| job(&*departure)));
    Ok(outcome.await.map_err(|panic| Failure::new(StatusCode::INTERNAL_SERVER_ERROR, panic.to_string()))??)
}

/// Handles on one database: as many as there have been jobs at once.
#[derive(Clone)]
pub(super) struct Pool {
    path: Arc<PathBuf>,
    idle: Arc<Mutex<Vec<Database>>>,
}

impl Pool {
    pub(super) fn new(database: Database) -> Pool {
        Pool { path: Arc::new(database.path().to_owned()), idle: Arc::new(Mutex::new(vec![database])) }
    }

    /// Runs a [`blocking`] job with a handle to itself.
    pub(super) async fn run<T: Send + 'static>(
        self,
        job: impl FnOnce(&Database, &dyn Observer) -> Result<T> + Send + 'static,
    ) -> Result<T, Failure> {
        blocking(move |observer| {
            let idle = || self.idle.lock().unwrap_or_else(PoisonError::into_inner);
            let spare = idle().pop();
            let database = spare.map_or_else(|| Database::open(&*self.path), Ok)?;
            let outcome = job(&database, observer);
            idle().push(database);
            outcome
        })
        .await
    }
}

#[cfg(test)]
mod tests {
    use std::io::{Read, Write};
    use std::net::TcpStream;
    use std::sync::mpsc;
    use std::time::Duration;

    use axum::Router;
    use axum::extract::State;
    use axum::routing::get;

    use super::*;
    use crate::query::Selection;
    use crate::{Error, Filter, ImportOptions};

    #[test]
    fn an_endless_search_blocks_no_one_and_stops_when_its_client_leaves() {
        let folder = tempfile::tempdir().unwrap();
        let mut database = Database::open_or_create(folder.path().join("t.db")).unwrap();
        database.import(["fixtures/classics.pgn"], &ImportOptions::default(), &()).unwrap();
        let (tell, told) = mpsc::channel();
        let endless = async move |State(pool): State<Pool>| {
            let search = move |database: &Database, observer: &dyn Observer| {
                let filter = Filter::default();
                let selection = Selection::new(database, &filter, observer)?;
                tell.send(None).unwrap();
                tell.send(std::iter::repeat_with(|| selection.count()).find_map(Result::err)).unwrap();
                Ok(())
            };
            pool.run(search).await
        };
        let app: Router = crate::web::routes().route("/endless", get(endless)).with_state(Pool::new(database));
        let runtime = tokio::runtime::Runtime::new().unwrap();
        let listener = runtime.block_on(tokio::net::TcpListener::bind("127.0.0.1:0")).unwrap();
        let address = listener.local_addr().unwrap();
        runtime.spawn(axum::serve(listener, app).into_future());
        let ask = |path: &str| {
            let mut stream = TcpStream::connect(address).unwrap();
            write!(stream, "GET {path} HTTP/1.1\r\nHost: localhost\r\nConnection: close\r\n\r\n").unwrap();
            stream
        };
        let next = || told.recv_timeout(Duration::from_secs(120)).unwrap();

        let waiting = ask("/endless");
        assert!(next().is_none());
        let mut answer = String::new();
        ask("/api/games?limit=0").read_to_string(&mut answer).unwrap();
        assert!(answer.contains(r#""total":20"#), "{answer}");
        assert!(told.try_recv().is_err());
        drop(waiting);
        assert!(matches!(next(), Some(Error::Cancelled)));
    }
}
