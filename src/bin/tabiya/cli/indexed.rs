//! A database for the commands that need an index, though they were given a file.

use std::ops::Deref;
use std::path::Path;

use tempfile::TempDir;

use super::args;
use super::reporter::Reporter;
use tabiya::{Database, ImportOptions};

/// The database at a path, or a temporary one that holds the games of the file there.
pub(super) struct Indexed {
    database: Database,
    _folder: Option<TempDir>,
}

impl Indexed {
    pub(super) fn open(path: &Path) -> anyhow::Result<Indexed> {
        let is_missing = !path.exists() && path != Path::new("-");
        if is_missing || Database::is_database(path) {
            return Ok(Indexed { database: Database::open_with(path, &Reporter::new())?, _folder: None });
        }
        // Ctrl-C must unwind, or the folder would stay.
        let (folder, reporter) = (tempfile::tempdir()?, Reporter::new().catching_interrupts());
        let mut database = Database::open_or_create(folder.path().join("games.db"))?;
        database.import(args::inputs(&[path.to_owned()], None)?, &ImportOptions::default(), &reporter)?;
        reporter.finish();
        reporter.note("the games were indexed for this one answer; `tabiya import` them once, and each is quicker");
        Ok(Indexed { database, _folder: Some(folder) })
    }
}

impl Deref for Indexed {
    type Target = Database;

    fn deref(&self) -> &Database {
        &self.database
    }
}
