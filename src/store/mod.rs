//! All SQL, and every stored format. docs/format.md is the overview.

mod aliases;
mod bytes;
mod check;
mod checkpoint;
mod codec;
mod columns;
mod evaluations;
#[cfg(any(test, fuzzing))]
pub(crate) mod fuzzing;
mod index;
mod info;
mod insert;
mod interner;
mod lock;
mod migrate;
mod names;
mod open;
mod patch;
mod plan;
mod prepare;
mod rebuild;
mod rejects;
mod rows;
mod segment;
mod sources;
mod spool;
mod supplies;
#[cfg(test)]
mod tests;
mod undo;
mod upkeep;
mod versions;
mod view;
mod writer;

use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use rusqlite::{Connection, ErrorCode};

pub use aliases::Alias;
pub use check::Checked;
pub(crate) use columns::{Column, Columns, Score};
pub use index::TOP_GAMES;
pub(crate) use index::{Found, PositionTotals, Posting, Rated, Tally, Totals};
pub use info::{Info, SourceInfo};
pub(crate) use names::Names;
pub(crate) use plan::PlanStep;
pub use plan::{Plan, Revision};
pub(crate) use prepare::Prepared;
pub use rejects::Reject;
pub(crate) use rows::{Mainline, Row, Rows};
pub(crate) use segment::Segment;
pub(crate) use sources::{SourceId, WholeFile};
pub(crate) use spool::{PackedGame, Spool};
pub(crate) use supplies::{GivenFingerprints, SeenFingerprints, SuppliedGames, Supply, lineage};
pub use undo::{ChangeId, ChangeRecord};
pub(crate) use versions::VersionDigest;
pub(crate) use writer::{DEFAULT_MEMORY, Writer};

use crate::{Error, Result};

/// The version of the rows. A change to them needs a migration.
pub(crate) const FORMAT_VERSION: i32 = 2;
/// The version of what is derived from the rows: keys, columns, openings and the index's bytes.
/// Raise it when the same games would give other values, and each database is indexed again.
const INDEX_VERSION: i64 = 2;
/// How long to wait for SQLite's own locks, which are held only for moments.
const PATIENCE: Duration = Duration::from_secs(60);

/// The number inside a [`GameId`](crate::GameId), for code that counts with it.
pub(crate) type Id = u64;

/// A database of games with every position indexed: one SQLite file.
///
/// Each query sees one state of the file, even while another program imports into it. Threads may
/// share a `Database`, but they take turns at it; open one each to query in parallel.
pub struct Database {
    path: PathBuf,
    connection: Mutex<SharedConnection>,
    /// Why it cannot be changed, if it cannot.
    read_only: Option<&'static str>,
    /// Holds the copy that is read in place of a file that needs an upgrade and cannot have one.
    _copy: Option<tempfile::TempDir>,
    /// Only tests change it.
    pub(crate) tuning: index::Tuning,
}

struct SharedConnection {
    connection: Connection,
    /// How many snapshots are open. The first begins the transaction and the last ends it.
    snapshots: usize,
}

impl std::ops::Deref for SharedConnection {
    type Target = Connection;

    fn deref(&self) -> &Connection {
        &self.connection
    }
}

impl std::fmt::Debug for Database {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_tuple("Database").field(&self.path).finish()
    }
}

impl Database {
    /// The full path of the file.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Whether a file is this database, or one of those that lie beside it.
    pub fn owns(&self, path: &Path) -> bool {
        // By name alone: opening and closing the database would drop SQLite's locks on it.
        let (Ok(ours), Ok(other)) = (self.path.canonicalize(), path.canonicalize()) else { return false };
        let suffixes = ["", "-journal", "-wal", "-shm", "-lock", "-undo", "-undo-journal"];
        suffixes.iter().any(|suffix| with_suffix(&ours, suffix) == other)
    }

    /// The path of a file beside the database, the same through whichever link that was opened.
    fn side_file(&self, suffix: &str) -> PathBuf {
        with_suffix(self.path.canonicalize().as_ref().unwrap_or(&self.path), suffix)
    }

    fn connection(&self) -> MutexGuard<'_, SharedConnection> {
        self.connection.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Holds the file's state still until it is dropped. Writers elsewhere do not wait for that.
    pub(crate) fn snapshot(&self) -> Result<Snapshot<'_>> {
        let mut connection = self.connection();
        if connection.snapshots == 0 {
            connection.execute_batch("BEGIN")?;
        }
        connection.snapshots += 1;
        Ok(Snapshot(self))
    }

    /// Collects the rows of a query.
    fn select<T>(
        &self,
        sql: &str,
        params: impl rusqlite::Params,
        read: impl FnMut(&rusqlite::Row) -> rusqlite::Result<T>,
    ) -> Result<Vec<T>> {
        Ok(self.connection().prepare_cached(sql)?.query_map(params, read)?.collect::<rusqlite::Result<_>>()?)
    }

    /// The first column of a query's first row, if it has one.
    fn select_one<T: rusqlite::types::FromSql>(&self, sql: &str, params: impl rusqlite::Params) -> Result<Option<T>> {
        use rusqlite::OptionalExtension;
        Ok(self.connection().prepare_cached(sql)?.query_row(params, |row| row.get(0)).optional()?)
    }

    /// The number that a query gives, or 0.
    fn number(&self, sql: &str, params: impl rusqlite::Params) -> Result<i64> {
        Ok(self.select_one::<Option<i64>>(sql, params)?.flatten().unwrap_or(0))
    }

    /// Runs a statement, and returns the last row id that was inserted.
    fn execute(&self, sql: &str, params: impl rusqlite::Params) -> Result<i64> {
        let connection = self.connection();
        connection.prepare_cached(sql)?.execute(params)?;
        Ok(connection.last_insert_rowid())
    }
}

fn with_suffix(path: &Path, suffix: &str) -> PathBuf {
    let mut name = path.as_os_str().to_owned();
    name.push(suffix);
    name.into()
}

/// See [`Database::snapshot`].
pub(crate) struct Snapshot<'a>(&'a Database);

impl Drop for Snapshot<'_> {
    fn drop(&mut self) {
        let mut connection = self.0.connection();
        connection.snapshots -= 1;
        if connection.snapshots == 0 {
            // This fails only where SQLite has already ended the transaction.
            let _ = connection.execute_batch("ROLLBACK");
        }
    }
}

#[doc(hidden)]
impl From<rusqlite::Error> for Error {
    fn from(cause: rusqlite::Error) -> Error {
        use rusqlite::Error::{FromSqlConversionFailure, IntegralValueOutOfRange, InvalidColumnType, Utf8Error};
        match (cause.sqlite_error_code(), &cause) {
            (Some(ErrorCode::DatabaseBusy | ErrorCode::DatabaseLocked), _) => Error::Busy,
            (Some(ErrorCode::DatabaseCorrupt | ErrorCode::NotADatabase), _)
            | (_, FromSqlConversionFailure(..) | IntegralValueOutOfRange(..) | InvalidColumnType(..) | Utf8Error(..)) => {
                Error::Damaged(cause.to_string())
            }
            (Some(ErrorCode::DiskFull | ErrorCode::SystemIoFailure), _) => Error::Storage(
                format!("{cause}; is the disk full? What was stored before is safe, and the same command resumes")
                    .into(),
            ),
            _ => Error::Storage(cause.into()),
        }
    }
}
