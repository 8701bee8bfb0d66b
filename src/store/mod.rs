//! All SQL, and every stored format. docs/format.md is the overview.

mod bytes;
mod check;
mod codec;
mod columns;
mod edit;
mod evaluations;
#[cfg(any(test, fuzzing))]
pub(crate) mod fuzzing;
mod index;
mod info;
mod insert;
mod names;
mod prepare;
mod reading;
mod rows;
mod segment;
mod sources;
#[cfg(test)]
mod tests;
mod writer;

use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use rusqlite::config::DbConfig;
use rusqlite::{Connection, ErrorCode, OpenFlags};

pub(crate) use columns::{Column, Columns, Score};
pub use index::{Found, Posting, Rated, TOP_GAMES, Tally, Totals};
pub use names::Names;
pub(crate) use prepare::Prepared;
pub(crate) use rows::{Mainline, Row, Rows};
pub(crate) use segment::Segment;
pub use sources::Reject;
pub(crate) use sources::{SeenFingerprints, Version};
pub use writer::{DEFAULT_MEMORY, Writer};

use crate::{Error, Result};

/// "TABI"
const APPLICATION_ID: i32 = 0x5441_4249;
pub(crate) const FORMAT_VERSION: i32 = 1;
const PAGE_BYTES: usize = 8192;
/// How long a query waits for a commit, which takes under a second on an ordinary disk.
const PATIENCE: Duration = Duration::from_secs(60);

/// The number inside a [`GameId`](crate::GameId), for code that counts with it.
pub(crate) type Id = u64;

/// A database of games with every position indexed: one SQLite file.
///
/// Each query sees one state of the file, even while another program imports into it. Threads may
/// share a `Database`, but they take turns at it; open one each to query in parallel.
pub struct Database {
    path: PathBuf,
    link: Mutex<SharedConnection>,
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
    /// Opens a database, which may be read-only.
    ///
    /// # Errors
    /// [`Error::Open`] if the file is missing, is not ours, or has a newer format. It is left untouched.
    pub fn open(path: impl AsRef<Path>) -> Result<Database> {
        Database::connect(path.as_ref(), false)
    }

    /// Opens a database, and first creates it if there is no such file.
    ///
    /// # Errors
    /// As for [`Database::open`].
    pub fn open_or_create(path: impl AsRef<Path>) -> Result<Database> {
        Database::connect(path.as_ref(), true)
    }

    fn connect(path: &Path, create: bool) -> Result<Database> {
        if path.is_dir() {
            return Err(Error::open(path, "this is a folder, not a database"));
        }
        if !create && !path.exists() {
            return Err(Error::open(path, "there is no such database; `tabiya import` creates one"));
        }
        let mut flags = OpenFlags::SQLITE_OPEN_READ_WRITE | OpenFlags::SQLITE_OPEN_NO_MUTEX;
        flags.set(OpenFlags::SQLITE_OPEN_CREATE, create);
        let foreign = || Error::open(path, "this is not a tabiya database");
        let has_log = sibling(path, "-wal").exists();
        // Only a full path is safe from SQLite's reading of `:memory:` and `file:`.
        let full_path = std::path::absolute(path).map_err(|cause| Error::open(path, cause))?;
        let connection = Connection::open_with_flags(&full_path, flags).map_err(|cause| Error::open(path, cause))?;
        connection.busy_timeout(PATIENCE)?;
        connection.set_prepared_statement_cache_capacity(32);
        // We keep no write-ahead log, so one that is there is another program's.
        connection.set_db_config(DbConfig::SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, has_log)?;
        let pragma = |name| connection.pragma_query_value(None, name, |row| row.get::<_, i32>(0));
        let application = pragma("application_id").map_err(|cause| match cause.sqlite_error_code() {
            Some(ErrorCode::NotADatabase) => foreign(),
            _ => cause.into(),
        })?;
        if application != APPLICATION_ID {
            // SQLite takes a file of one byte for an empty one.
            if !create || path.metadata().is_ok_and(|file| file.len() > 0) {
                return Err(foreign());
            }
            create_schema(&connection)?;
        }
        // A query reads most pages once, and fresh memory for each would cost more than the read.
        connection.pragma_update(None, "cache_size", 32)?;
        let version = pragma("user_version")?;
        if version < FORMAT_VERSION {
            return Err(foreign());
        } else if version > FORMAT_VERSION {
            let cause = format!(
                "the database has format {version}, and this tabiya reads format {FORMAT_VERSION}; use a newer tabiya"
            );
            return Err(Error::open(path, cause));
        }
        Ok(Database {
            path: full_path,
            link: Mutex::new(SharedConnection { connection, snapshots: 0 }),
            tuning: index::Tuning::default(),
        })
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Whether a file is this database, its journal or its lock.
    pub fn owns(&self, path: &Path) -> bool {
        // By name alone: opening and closing the database would drop SQLite's locks on it.
        let (Ok(ours), Ok(other)) = (self.path.canonicalize(), path.canonicalize()) else { return false };
        ["", "-journal", "-lock"].iter().any(|suffix| sibling(&ours, suffix) == other)
    }

    /// Tests commit often and need not survive a power cut.
    #[cfg(test)]
    pub(crate) fn skip_syncing(&self) {
        self.link().execute_batch("PRAGMA synchronous = OFF").unwrap();
    }

    fn link(&self) -> MutexGuard<'_, SharedConnection> {
        self.link.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Holds the file's state still until it is dropped. A commit elsewhere waits for that.
    pub(crate) fn snapshot(&self) -> Result<Snapshot<'_>> {
        let mut link = self.link();
        if link.snapshots == 0 {
            link.execute_batch("BEGIN")?;
        }
        link.snapshots += 1;
        Ok(Snapshot(self))
    }

    /// Collects the rows of a query.
    fn select<T>(
        &self,
        sql: &str,
        params: impl rusqlite::Params,
        read: impl FnMut(&rusqlite::Row) -> rusqlite::Result<T>,
    ) -> Result<Vec<T>> {
        Ok(self.link().prepare_cached(sql)?.query_map(params, read)?.collect::<rusqlite::Result<_>>()?)
    }

    /// The first column of a query's first row, if it has one.
    fn select_one<T: rusqlite::types::FromSql>(&self, sql: &str, params: impl rusqlite::Params) -> Result<Option<T>> {
        use rusqlite::OptionalExtension;
        Ok(self.link().prepare_cached(sql)?.query_row(params, |row| row.get(0)).optional()?)
    }

    /// Runs a statement, and returns the last row id that was inserted.
    fn execute(&self, sql: &str, params: impl rusqlite::Params) -> Result<i64> {
        let link = self.link();
        link.prepare_cached(sql)?.execute(params)?;
        Ok(link.last_insert_rowid())
    }
}

fn sibling(path: &Path, suffix: &str) -> PathBuf {
    let mut name = path.as_os_str().to_owned();
    name.push(suffix);
    name.into()
}

fn create_schema(connection: &Connection) -> Result<()> {
    connection.execute_batch(&format!("PRAGMA page_size = {PAGE_BYTES}; BEGIN IMMEDIATE"))?;
    // Another program may have been quicker.
    if connection.pragma_query_value(None, "application_id", |row| row.get::<_, i32>(0))? == 0 {
        connection.execute_batch(include_str!("../../schema.sql"))?;
        connection.pragma_update(None, "application_id", APPLICATION_ID)?;
        connection.pragma_update(None, "user_version", FORMAT_VERSION)?;
    }
    Ok(connection.execute_batch("COMMIT")?)
}

/// See [`Database::snapshot`].
pub(crate) struct Snapshot<'a>(&'a Database);

impl Drop for Snapshot<'_> {
    fn drop(&mut self) {
        let mut link = self.0.link();
        link.snapshots -= 1;
        if link.snapshots == 0 {
            // This fails only where SQLite has already ended the transaction.
            let _ = link.execute_batch("ROLLBACK");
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
