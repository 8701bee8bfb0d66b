//! A database for the commands that need an index, though they were given a file.

use std::ops::Deref;
use std::path::Path;

use tempfile::TempDir;

use super::args;
use super::reporter::Reporter;
use tabiya::query::{Sources, Summary};
use tabiya::{Database, Error, ImportOptions, Imported, ReadOptions};

/// A database that was named, or a temporary one that holds the games of the files that were.
pub(super) struct Indexed {
    database: Database,
    /// That of a file which could not be read. The others were.
    fault: Option<Error>,
    rejected: u64,
    _folder: Option<TempDir>,
}

impl Indexed {
    pub(super) fn open(path: &Path) -> anyhow::Result<Indexed> {
        let (options, reporter) = (ReadOptions::default(), Reporter::new());
        if !path.exists() && path != Path::new("-") || Database::is_database(path) {
            return Indexed::stored(path, &reporter);
        }
        Indexed::of(Sources::open(args::inputs(&[path.to_owned()], None)?, &options)?, options, &reporter)
    }

    fn stored(path: &Path, reporter: &Reporter) -> anyhow::Result<Indexed> {
        Ok(Indexed { database: Database::open_with(path, reporter)?, fault: None, rejected: 0, _folder: None })
    }

    pub(super) fn of(sources: Sources, read: ReadOptions, reporter: &Reporter) -> anyhow::Result<Indexed> {
        if let Some(path) = sources.database_path() {
            return Indexed::stored(path, reporter);
        }
        // Ctrl-C must unwind, or the folder would stay.
        reporter.catch_interrupts();
        let (folder, mut options, mut counts) = (tempfile::tempdir()?, ImportOptions::default(), Imported::default());
        options.read = read;
        let mut database = Database::open_or_create(folder.path().join("games.db"))?;
        let fault = match database.import_sources(sources, &options, reporter, &mut counts) {
            Err(fault @ Error::Input { .. }) if counts.imported > 0 => Some(fault),
            outcome => outcome.map(|_| None)?,
        };
        reporter.finish();
        reporter.note("the games were indexed for this one answer; `tabiya import` them once, and each is quicker");
        Ok(Indexed { database, fault, rejected: counts.rejected, _folder: Some(folder) })
    }

    /// Adds what went wrong in the files to the summary of a job on their games.
    pub(super) fn add_faults(self, mut summary: Summary) -> Summary {
        (summary.fault, summary.rejected) = (self.fault, self.rejected);
        summary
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
