//! Runs the work of requests on threads that may block.

use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use axum::http::StatusCode;

use super::Failure;
use super::turnstile::Turnstile;
use tabiya::check_cancelled;
use tabiya::{Database, Observer, Result};

/// Whether the client of a job has left.
#[derive(Default)]
struct CancelFlag(AtomicBool);

impl Observer for CancelFlag {
    fn cancelled(&self) -> bool {
        self.0.load(Ordering::Relaxed)
    }
}

/// The server drops a request's future when its connection closes, and this with it.
struct CancelOnDrop(Arc<CancelFlag>);

impl Drop for CancelOnDrop {
    fn drop(&mut self) {
        self.0.0.store(true, Ordering::Relaxed);
    }
}

/// Runs a job off the server's own threads. Its observer says when no one waits for it any more.
pub(super) async fn blocking<T: Send + 'static>(
    job: impl FnOnce(&dyn Observer) -> Result<T> + Send + 'static,
) -> Result<T, Failure> {
    let departure = Arc::<CancelFlag>::default();
    let _attendance = CancelOnDrop(Arc::clone(&departure));
    let outcome = tokio::task::spawn_blocking(move || check_cancelled(&*departure).and_then(|()| job(&*departure)));
    Ok(outcome.await.map_err(|panic| Failure::new(StatusCode::INTERNAL_SERVER_ERROR, panic.to_string()))??)
}

/// Tells a file from one that has taken its place. Opening it to ask would drop SQLite's locks.
type FileId = Option<(u64, u64)>;

#[cfg(unix)]
fn file_id(path: &Path) -> FileId {
    use std::os::unix::fs::MetadataExt;
    path.metadata().ok().map(|file| (file.dev(), file.ino()))
}

/// Elsewhere an open database cannot be replaced.
#[cfg(not(unix))]
fn file_id(_: &Path) -> FileId {
    None
}

struct Handles {
    path: PathBuf,
    idle: Mutex<Vec<(FileId, Database)>>,
    turnstile: Turnstile,
}

impl Handles {
    fn idle(&self) -> MutexGuard<'_, Vec<(FileId, Database)>> {
        self.idle.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn take(&self) -> Result<(FileId, Database)> {
        let (current, mut idle) = (file_id(&self.path), self.idle());
        // A handle on a deleted file would answer from it, and take the new file's journal for its own.
        idle.retain(|(file, _)| *file == current);
        let spare = idle.pop();
        drop(idle);
        spare.map_or_else(|| Ok((current, Database::open(&self.path)?)), Ok)
    }
}

/// Handles on one database: as many as there have been jobs at once.
#[derive(Clone)]
pub(super) struct Pool(Arc<Handles>);

impl Pool {
    pub(super) fn new(database: Database) -> Pool {
        let path = database.path().to_owned();
        let idle = Mutex::new(vec![(file_id(&path), database)]);
        Pool(Arc::new(Handles { turnstile: Turnstile::new(&path), idle, path }))
    }

    /// Runs a [`blocking`] job with a handle to itself.
    pub(super) async fn run<T: Send + 'static>(
        self,
        job: impl FnOnce(&Database, &dyn Observer) -> Result<T> + Send + 'static,
    ) -> Result<T, Failure> {
        blocking(move |observer| {
            let _pass = self.0.turnstile.enter(observer)?;
            let (file, database) = self.0.take()?;
            let outcome = job(&database, observer);
            self.0.idle().push((file, database));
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
    use tabiya::query::Selection;
    use tabiya::{Error, Filter, ImportOptions};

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
