//! Open connections to the database, kept from one request to the next.
//!
//! While any is open, SQLite keeps a log beside the file, and would take it for the log of a file that is put in this
//! one's place. So they are closed as soon as the file changes, or requests pause.

use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, SystemTime};

use tabiya::Database;

use super::route::Answer;

/// A pause of twice this length always closes the connections.
const PAUSE: Duration = Duration::from_millis(50);

/// What tells a file from another, and from its earlier contents. Opening it to compare would drop SQLite's locks.
#[derive(Clone, Copy, PartialEq)]
struct FileVersion {
    inode: u64,
    bytes: u64,
    modified: SystemTime,
}

impl FileVersion {
    fn of(path: &Path) -> Option<FileVersion> {
        let file = path.metadata().ok()?;
        #[cfg(unix)]
        let inode = std::os::unix::fs::MetadataExt::ino(&file);
        // Elsewhere an open database cannot be replaced.
        #[cfg(not(unix))]
        let inode = 0;
        Some(FileVersion { inode, bytes: file.len(), modified: file.modified().ok()? })
    }
}

#[derive(Default)]
struct Idle {
    /// The file that the databases have open.
    version: Option<FileVersion>,
    databases: Vec<Database>,
    /// Whether one has been put back since the closing thread last looked.
    was_used: bool,
    has_closing_thread: bool,
}

pub(super) struct Connections {
    path: PathBuf,
    idle: Arc<Mutex<Idle>>,
}

fn lock(idle: &Mutex<Idle>) -> MutexGuard<'_, Idle> {
    idle.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Connections {
    pub(super) fn new(path: PathBuf) -> Connections {
        Connections { path, idle: Arc::default() }
    }

    /// Closes the idle connections if the file is no longer the one that they opened.
    fn current(&self) -> MutexGuard<'_, Idle> {
        let mut idle = lock(&self.idle);
        let version = FileVersion::of(&self.path);
        if idle.version != version {
            (idle.version, idle.databases) = (version, Vec::new());
        }
        idle
    }

    /// Runs a job with a connection to itself.
    pub(super) fn with(&self, job: impl FnOnce(&Database) -> Answer) -> Answer {
        let mut idle = self.current();
        let (version, spare) = (idle.version, idle.databases.pop());
        drop(idle);
        let database = spare.map_or_else(|| Database::open(&self.path), Ok)?;
        let answer = job(&database);
        let mut idle = self.current();
        if version.is_some() && idle.version == version {
            idle.databases.push(database);
            idle.was_used = true;
            if !std::mem::replace(&mut idle.has_closing_thread, true) {
                let idle = Arc::clone(&self.idle);
                std::thread::spawn(move || close_at_a_pause(&idle));
            }
        }
        answer
    }

    /// A connection that is not kept, since writing changes its settings.
    pub(super) fn open_to_write(&self) -> tabiya::Result<Database> {
        self.close();
        Database::open(&self.path)
    }

    /// Closes the idle connections.
    pub(super) fn close(&self) {
        lock(&self.idle).databases.clear();
    }
}

fn close_at_a_pause(idle: &Mutex<Idle>) {
    loop {
        std::thread::sleep(PAUSE);
        let mut idle = lock(idle);
        if !std::mem::take(&mut idle.was_used) {
            idle.databases.clear();
            idle.has_closing_thread = false;
            return;
        }
    }
}

#[test]
fn a_connection_is_kept_until_the_file_changes() {
    let folder = tempfile::tempdir().unwrap();
    let connections = Connections::new(folder.path().join("t.db"));
    drop(Database::open_or_create(&connections.path).unwrap());
    // No thread closes them here, so the test does not depend on time.
    lock(&connections.idle).has_closing_thread = true;
    for _ in 0..3 {
        connections.with(|_| Ok(Default::default())).unwrap();
        assert_eq!(connections.current().databases.len(), 1);
    }
    let options = tabiya::ImportOptions::default();
    Database::open(&connections.path).unwrap().import(["fixtures/classics.pgn"], &options, &()).unwrap();
    assert!(connections.current().databases.is_empty());
}
