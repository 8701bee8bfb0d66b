//! A database for the commands that need an index, though they were given a file.

use std::ops::Deref;
use std::path::Path;

use tempfile::TempDir;

use super::args;
use super::reporter::Reporter;
use tabiya::{Database, Error, Filter, ImportOptions};

/// The database at a path, or a temporary one that holds the games of the file there.
pub(super) struct Indexed {
    database: Database,
    /// That of a file which could not be read. The others were.
    fault: Option<Error>,
    _folder: Option<TempDir>,
}

impl Indexed {
    pub(super) fn open(path: &Path) -> anyhow::Result<Indexed> {
        let is_missing = !path.exists() && path != Path::new("-");
        if is_missing || Database::is_database(path) {
            return Ok(Indexed { database: Database::open_with(path, &Reporter::new())?, fault: None, _folder: None });
        }
        // Ctrl-C must unwind, or the folder would stay.
        let (folder, reporter) = (tempfile::tempdir()?, Reporter::new().catching_interrupts());
        let mut database = Database::open_or_create(folder.path().join("games.db"))?;
        let fault = match database.import(args::inputs(&[path.to_owned()], None)?, &ImportOptions::default(), &reporter)
        {
            Err(fault @ Error::Input { .. }) if database.count(&Filter::default())? > 0 => Some(fault),
            outcome => outcome.map(|_| None)?,
        };
        reporter.finish();
        reporter.note("the games were indexed for this one answer; `tabiya import` them once, and each is quicker");
        Ok(Indexed { database, fault, _folder: Some(folder) })
    }

    /// Fails if a file could not be read. Call it once the output is finished.
    pub(super) fn conclude(self) -> anyhow::Result<()> {
        self.fault.map_or(Ok(()), |fault| Err(fault.into()))
    }
}

impl Deref for Indexed {
    type Target = Database;

    fn deref(&self) -> &Database {
        &self.database
    }
}
