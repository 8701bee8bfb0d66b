//! Opening and creating the file.
//!
//! Closing any handle on a file drops all of a process's POSIX locks on it, SQLite's among them. SQLite
//! guards against that for its own handles, so a database's file is only ever opened through it.

use std::fmt::Write;
use std::path::Path;
use std::sync::Mutex;

use rusqlite::config::DbConfig;
use rusqlite::{Connection, ErrorCode, OpenFlags};

use super::lock::Lock;
use super::{Database, FORMAT_VERSION, INDEX_VERSION, PATIENCE, SharedConnection, with_suffix};
use crate::diagnostics::{Diagnostic, Observer, Topic};
use crate::{Error, Result};

/// "TABI"
const APPLICATION_ID: i32 = 0x5441_4249;
pub(super) const PAGE_BYTES: usize = 8192;
/// A query reads most pages once, and fresh memory for each would cost more than the read.
pub(super) const READING_CACHE: &str = "PRAGMA cache_size = 32";

#[derive(Clone, Copy, PartialEq, Eq)]
enum Access {
    Read,
    Write,
    Create,
}

impl Database {
    /// Opens a database, which may be read-only. One from an earlier release is upgraded first.
    ///
    /// # Errors
    /// [`Error::Open`] if the file is missing, is not ours, or has a newer format. It is left untouched.
    pub fn open(path: impl AsRef<Path>) -> Result<Database> {
        Database::open_with(path, &())
    }

    /// As [`Database::open`], with an observer for the progress of an upgrade.
    ///
    /// # Errors
    /// As for [`Database::open`].
    pub fn open_with(path: impl AsRef<Path>, observer: &dyn Observer) -> Result<Database> {
        Database::connect(path.as_ref(), Access::Write)?.brought_up_to_date(observer)
    }

    /// Opens a database, and never changes it. One from an earlier release is read through a temporary copy.
    ///
    /// # Errors
    /// As for [`Database::open`].
    pub fn open_read_only(path: impl AsRef<Path>, observer: &dyn Observer) -> Result<Database> {
        Database::connect(path.as_ref(), Access::Read)?.brought_up_to_date(observer)
    }

    /// Opens a database, and first creates it if there is no such file.
    ///
    /// # Errors
    /// As for [`Database::open`].
    pub fn open_or_create(path: impl AsRef<Path>) -> Result<Database> {
        Database::connect(path.as_ref(), Access::Create)?.brought_up_to_date(&())
    }

    /// Whether a file is a tabiya database, of any format.
    pub fn is_database(path: impl AsRef<Path>) -> bool {
        let path = path.as_ref();
        path.metadata().is_ok_and(|file| file.is_file() && file.len() >= PAGE_BYTES as u64)
            && open_immutable(path).is_ok_and(|file| match pragma(&file, "application_id") {
                Ok(application) => application == APPLICATION_ID,
                // Whoever opens it will hear that it is damaged.
                Err(cause) => cause.sqlite_error_code() == Some(ErrorCode::DatabaseCorrupt),
            })
    }

    /// Whether the database at `path` has imported a file. It is read as it is, and not upgraded.
    ///
    /// # Errors
    /// As for [`Database::open`].
    pub fn has_imported(path: &Path, file: &Path) -> Result<bool> {
        let identity = file.canonicalize().ok().map(|file| crate::formats::read::identity_of(&file));
        Ok(Database::connect(path, Access::Read)?.number("SELECT 1 FROM sources WHERE identity = ?", [identity])? == 1)
    }

    /// Closes the database, and deletes its file if nothing has ever been stored in it.
    pub fn remove_if_unused(self) {
        let sql = "SELECT last_game = 0 AND NOT EXISTS (SELECT * FROM sources) AND NOT EXISTS (SELECT * FROM aliases) FROM counters";
        if let (Ok(lock), Ok(1)) = (Lock::try_acquire(&self), self.number(sql, [])) {
            let files = [self.path.clone(), self.undo_path()];
            drop(self);
            // An empty database that stays does no harm.
            files.iter().filter(|_| lock.is_some()).for_each(|file| _ = std::fs::remove_file(file));
        }
    }

    fn connect(path: &Path, access: Access) -> Result<Database> {
        if path.is_dir() {
            return Err(Error::open(path, "this is a folder, not a database"));
        }
        if access != Access::Create && !path.exists() {
            return Err(Error::open(path, "there is no such database"));
        }
        let foreign = || Error::open(path, "this is not a tabiya database");
        // Only a full path is safe from SQLite's reading of `:memory:` and `file:`.
        let full_path = std::path::absolute(path).map_err(|cause| Error::open(path, cause))?;
        let (connection, application) =
            open_file(&full_path, access).map_err(|cause| match cause.sqlite_error_code() {
                Some(ErrorCode::NotADatabase) => foreign(),
                Some(ErrorCode::CannotOpen) => Error::open(path, cause),
                _ => cause.into(),
            })?;
        if application != APPLICATION_ID {
            // SQLite takes a file of one byte for an empty one.
            if access != Access::Create || path.metadata().is_ok_and(|file| file.len() > 0) {
                return Err(foreign());
            }
            create_schema(&connection)?;
        }
        match pragma(&connection, "user_version")? {
            ..1 => return Err(foreign()),
            1..=FORMAT_VERSION => {}
            version => {
                let reads = format!("this tabiya reads format {FORMAT_VERSION}; use a newer tabiya");
                return Err(Error::open(path, format!("the database has format {version}, and {reads}")));
            }
        }
        connection.set_db_config(DbConfig::SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, false)?;
        connection.set_prepared_statement_cache_capacity(48);
        connection.execute_batch(READING_CACHE)?;
        let read_only = match connection.is_readonly(rusqlite::MAIN_DB)? {
            true => Some("the database is read-only"),
            false => (access == Access::Read).then_some("the database was opened read-only"),
        };
        let connection = Mutex::new(SharedConnection { connection, snapshots: 0 });
        Ok(Database { path: full_path, connection, read_only, _copy: None, tuning: Default::default() })
    }

    pub(super) fn format_version(&self) -> Result<i32> {
        Ok(pragma(&self.connection(), "user_version")?)
    }

    pub(super) fn is_up_to_date(&self) -> Result<bool> {
        Ok(self.format_version()? == FORMAT_VERSION
            && self.number("SELECT index_version FROM counters", [])? == INDEX_VERSION)
    }

    fn brought_up_to_date(self, observer: &dyn Observer) -> Result<Database> {
        if self.is_up_to_date()? {
            return Ok(self);
        }
        let tell = |message: &str| {
            observer.diagnostic(&Diagnostic::about_file(Topic::File, self.path.display(), message.to_owned()))
        };
        let folder_is_writable = || self.side_file("").parent().is_some_and(|at| tempfile::tempfile_in(at).is_ok());
        if self.read_only.is_none() && folder_is_writable() {
            tell("upgrading this database from another release, which is done once");
            return self.upgrade(observer).map(|()| self);
        }
        tell("this database is from another release and is not to be changed; upgrading a temporary copy");
        let folder = tempfile::tempdir().map_err(|cause| Error::open(&self.path, cause))?;
        let copy = folder.path().join("copy.db");
        self.execute("VACUUM INTO ?", [file_uri(&copy)])?;
        let copy = Database::connect(&copy, Access::Write)?;
        copy.upgrade(observer)?;
        Ok(Database { path: self.path, read_only: Some("the database is read-only"), _copy: Some(folder), ..copy })
    }
}

fn pragma(connection: &Connection, name: &str) -> rusqlite::Result<i32> {
    connection.pragma_query_value(None, name, |row| row.get(0))
}

/// A connection, and the file's application id.
fn open_file(path: &Path, access: Access) -> rusqlite::Result<(Connection, i32)> {
    let mut flags = OpenFlags::SQLITE_OPEN_READ_WRITE | OpenFlags::SQLITE_OPEN_NO_MUTEX | OpenFlags::SQLITE_OPEN_URI;
    flags.set(OpenFlags::SQLITE_OPEN_CREATE, access == Access::Create);
    let connection = Connection::open_with_flags(path, flags)?;
    connection.busy_timeout(PATIENCE)?;
    // Another program's file is left as it is, with its log.
    let has_log = with_suffix(&path.canonicalize().unwrap_or_else(|_| path.to_owned()), "-wal").exists();
    connection.set_db_config(DbConfig::SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, has_log)?;
    // A reader needs a log beside the file. Where there is none, nobody else has the file open, and one
    // who cannot make a log or remove it again does without.
    if has_log || !connection.is_readonly(rusqlite::MAIN_DB)? || with_suffix(path, "-journal").exists() {
        let needs_folder = |code| matches!(code, ErrorCode::CannotOpen | ErrorCode::ReadOnly);
        match pragma(&connection, "application_id") {
            Err(cause) if !has_log && cause.sqlite_error_code().is_some_and(needs_folder) => {}
            application => return Ok((connection, application?)),
        }
    }
    let connection = open_immutable(path)?;
    pragma(&connection, "application_id").map(|application| (connection, application))
}

/// Reads the file alone, with no locks and no log.
fn open_immutable(path: &Path) -> rusqlite::Result<Connection> {
    let flags = OpenFlags::SQLITE_OPEN_READ_ONLY | OpenFlags::SQLITE_OPEN_NO_MUTEX | OpenFlags::SQLITE_OPEN_URI;
    Connection::open_with_flags(file_uri(path) + "?immutable=1", flags)
}

fn file_uri(path: &Path) -> String {
    path.as_os_str().as_encoded_bytes().iter().fold("file:".to_owned(), |mut uri, byte| {
        let _ = write!(uri, "%{byte:02x}");
        uri
    })
}

fn create_schema(connection: &Connection) -> Result<()> {
    connection.execute_batch(&format!("PRAGMA page_size = {PAGE_BYTES}; BEGIN IMMEDIATE"))?;
    // Another program may have been quicker.
    if pragma(connection, "application_id")? == 0 {
        connection.execute_batch(include_str!("../../schema.sql"))?;
        connection.execute("INSERT INTO counters VALUES (0, 0, ?, 0, 0)", [INDEX_VERSION])?;
        connection.pragma_update(None, "application_id", APPLICATION_ID)?;
        connection.pragma_update(None, "user_version", FORMAT_VERSION)?;
    }
    Ok(connection.execute_batch("COMMIT")?)
}
