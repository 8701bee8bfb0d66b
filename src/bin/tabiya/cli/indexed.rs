//! A database for the commands that need an index, though they were given a file.

use std::ops::Deref;
use std::path::Path;

use tempfile::TempDir;

use super::args::{self, FilterArgs, ReadArgs};
use super::reporter::Reporter;
use super::table::count;
use super::usage;
use tabiya::query::{Sources, Summary};
use tabiya::{Database, Error, Filter, ImportOptions, Imported, Observer, Progress, ReadOptions};

/// A database that was named, or a temporary one that holds the games of the files that were.
pub(super) struct Indexed {
    database: Database,
    /// That of a file which could not be read. The others were.
    fault: Option<Error>,
    counts: Imported,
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
        let database = Database::open_with(path, reporter)?;
        Ok(Indexed { database, fault: None, counts: Imported::default(), _folder: None })
    }

    pub(super) fn of(sources: Sources, read: ReadOptions, reporter: &Reporter) -> anyhow::Result<Indexed> {
        if let Some(path) = sources.database_path() {
            return Indexed::stored(path, reporter);
        }
        let indexed = Indexed::import(sources, read, reporter, reporter)?;
        if indexed.counts.skipped > 0 {
            reporter.note(&format!("left out: {} that an earlier file has too", count(indexed.counts.skipped, "game")));
        }
        Ok(indexed)
    }

    /// [`Database::one_person_each`] for files that will be read again, and whose faults will be told then.
    pub(super) fn one_person_each(
        sources: Sources,
        read: &ReadArgs,
        filter: &Filter,
        reporter: &Reporter,
    ) -> anyhow::Result<Filter> {
        let indexed = Indexed::import(sources, read.options(), reporter, &ProgressOnly(reporter))?;
        Ok(indexed.database.one_person_each(filter)?)
    }

    fn import(
        sources: Sources,
        read: ReadOptions,
        reporter: &Reporter,
        observer: &dyn Observer,
    ) -> anyhow::Result<Indexed> {
        // Ctrl-C must unwind, or the folder would stay.
        reporter.catch_interrupts();
        let (folder, mut options, mut counts) = (tempfile::tempdir()?, ImportOptions::default(), Imported::default());
        options.read = read;
        let mut database = Database::open_or_create(folder.path().join("games.db"))?;
        let fault = match database.import_sources(sources, &options, observer, &mut counts) {
            Err(fault @ Error::Input { .. }) if counts.imported > 0 => Some(fault),
            outcome => outcome.map(|_| None)?,
        };
        reporter.finish();
        reporter.note("the games were indexed for this one answer; `tabiya import` them once, and each is quicker");
        Ok(Indexed { database, fault, counts, _folder: Some(folder) })
    }

    /// Refuses `--id` where a game's id here is not its number in the files.
    pub(super) fn check_ids(&self, filters: &FilterArgs) -> anyhow::Result<()> {
        if filters.has("id") && self.counts.rejected + self.counts.skipped > 0 {
            let cure = "pipe the games in from `tabiya convert --id`, or import them first";
            return Err(usage(format!("--id is unclear, since some of these games were left out; {cure}")));
        }
        Ok(())
    }

    /// Adds what went wrong in the files to the summary of a job on their games.
    pub(super) fn add_faults(self, mut summary: Summary) -> Summary {
        (summary.fault, summary.rejected) = (self.fault, self.counts.rejected);
        summary
    }

    /// Fails if a file could not be read. Call it once the output is finished.
    pub(super) fn conclude(self) -> anyhow::Result<()> {
        self.fault.map_or(Ok(()), |fault| Err(fault.into()))
    }
}

struct ProgressOnly<'a>(&'a Reporter);

impl Observer for ProgressOnly<'_> {
    fn progress(&self, progress: Progress) {
        self.0.progress(progress);
    }

    fn cancelled(&self) -> bool {
        self.0.cancelled()
    }
}

impl Deref for Indexed {
    type Target = Database;

    fn deref(&self) -> &Database {
        &self.database
    }
}
