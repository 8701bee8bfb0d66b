//! What a reader of many sources needs of a database.

use std::path::Path;

use super::Database;
use crate::Result;
use crate::diagnostics::Observer;

impl Database {
    /// Whether a file is a database.
    pub fn is_database(path: impl AsRef<Path>) -> bool {
        path.as_ref().is_file() && crate::formats::read::is_database(path.as_ref())
    }

    /// Opens a database for reading.
    pub fn open_read_only(path: impl AsRef<Path>, _: &dyn Observer) -> Result<Database> {
        Database::open(path)
    }
}
