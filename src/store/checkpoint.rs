//! Copies the write-ahead log into the file on a thread of its own, so that a long job does not wait for the disk.

use std::thread::{self, JoinHandle};

use rusqlite::{Connection, OpenFlags};

use super::Database;
use super::open::PAGE_BYTES;
use super::writer::SAFE_WRITING;

/// The log starts again only when a transaction begins with all of it copied. Past this size the job waits for that.
const MAX_LOG_BYTES: usize = 200 << 20;

/// A copy that may be under way. It is waited for on drop.
#[derive(Default)]
pub(super) struct Checkpointer(Option<JoinHandle<rusqlite::Result<()>>>);

impl Checkpointer {
    /// Call it between two transactions. A failure does no harm, since the log keeps what was not copied.
    pub(super) fn start(&mut self, database: &Database) -> crate::Result<()> {
        self.wait();
        let frames = database.select("PRAGMA wal_checkpoint(NOOP)", [], |row| row.get::<_, i64>(1))?.pop();
        let log_bytes = frames.unwrap_or(0).max(0) as usize * PAGE_BYTES;
        let path = database.path().to_owned();
        let copy = move || {
            let connection = Connection::open_with_flags(path, OpenFlags::SQLITE_OPEN_READ_WRITE)?;
            connection.execute_batch(SAFE_WRITING)?;
            connection.execute_batch("PRAGMA wal_checkpoint(PASSIVE)")
        };
        self.0 = thread::Builder::new().spawn(copy).ok();
        if log_bytes > MAX_LOG_BYTES {
            self.wait();
        }
        Ok(())
    }

    pub(super) fn wait(&mut self) {
        drop(self.0.take().map(JoinHandle::join));
    }
}

impl Drop for Checkpointer {
    fn drop(&mut self) {
        self.wait();
    }
}
