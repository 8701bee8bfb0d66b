//! Adds games to a database.
//!
//! One thread reads and cuts the input, and skips what each source has supplied before. Workers parse, replay and
//! encode the rest. The calling thread writes them in input order, and commits a segment at a time together with its
//! rejects and fingerprints, which is what lets an import resume.

mod corrections;
mod duplicates;
mod feeder;
mod fixes;
mod overlap;
mod sink;
#[cfg(test)]
mod tests;
mod update;

use foldhash::HashSet;
use serde::Serialize;

use self::feeder::Feeder;
use self::fixes::Fixes;
use self::sink::Sink;
use crate::curate::names::Aliases;
use crate::diagnostics::Observer;
use crate::formats::read::{self, Batch, Driver, Entry, Faults, Input, Source, Step};
use crate::game::Game;
use crate::notation::{ReadOptions, pgn};
use crate::pipeline::Pool;
use crate::query::Sources;
use crate::store::{DEFAULT_MEMORY, Database, Prepared, Writer};
use crate::{Error, Result, pipeline};

/// Below this, the buffers for one game of the largest size would not fit.
const MIN_MEMORY: usize = 64 << 20;
/// What a batch takes between the reader and the writer, with some to spare.
const BATCH_MEMORY: usize = 1 << 20;
/// The batches of a whole segment, which may be read during a commit to a busy disk.
const MAX_RESERVE: usize = 340;

/// How to import.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct ImportOptions {
    /// How to read the text.
    pub read: ReadOptions,
    /// A bound in bytes on the memory used, whatever the size of the input: 1 GiB by default, and
    /// at least 64 MiB. A decompressor's window comes on top, and so does a game of many megabytes for
    /// each thread.
    pub memory: usize,
    /// Skip a game that the database has from any source: the same moves, with players, date, round and
    /// result that agree. Tags and notes that only the new copy has are added to the stored game.
    /// Unless the new games are few, this takes about 40 bytes a stored game beyond `memory`.
    pub skip_duplicates: bool,
}

impl Default for ImportOptions {
    fn default() -> ImportOptions {
        ImportOptions { read: ReadOptions::default(), memory: DEFAULT_MEMORY, skip_duplicates: false }
    }
}

impl ImportOptions {
    /// Refuses options that make no sense, as an import would.
    ///
    /// # Errors
    /// [`Error::Invalid`] for too little memory or an unknown encoding.
    pub fn validate(&self) -> Result<()> {
        if self.memory < MIN_MEMORY {
            return Err(Error::Invalid(format!("an import needs at least {} MiB of memory", MIN_MEMORY >> 20)));
        }
        read::given_encoding(&self.read).map(drop)
    }
}

/// What an import did. Every game of the input is imported, rejected, updated or skipped.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Imported {
    /// Games added.
    pub imported: u64,
    /// Games set aside; see [`Database::rejects`].
    pub rejected: u64,
    /// Games that an import has had before, from this source or another.
    pub skipped: u64,
    /// Of the games skipped, those that [`ImportOptions::skip_duplicates`] found.
    pub duplicates: u64,
    /// Of the duplicates, those that added tags or notes to the stored game.
    pub merged: u64,
    /// Warnings given to the observer.
    pub warnings: u64,
    /// Games that were finished or corrected in their source, and replaced their earlier versions.
    pub updated: u64,
    /// Of the games skipped, those that were deleted after their source supplied them.
    pub deleted_earlier: u64,
    /// Of the games skipped, those that still stand set aside.
    pub set_aside_earlier: u64,
}

/// A batch that a worker has read.
struct Parsed {
    prepared: Prepared,
    /// The same games, if duplicates are to be skipped.
    games: Vec<Game>,
    /// Those of the games.
    fingerprints: Vec<u64>,
    /// The rejects of which they are the fixed forms.
    fixed_rejects: Vec<u64>,
    /// Everything else that the batch held, each with the number of games before it and its fingerprint.
    others: Vec<(usize, u64, Entry)>,
}

impl Database {
    /// Adds the games of files, folders, streams or other tabiya databases, and indexes them.
    ///
    /// A game that cannot be read is set aside and reported to `observer`. A text that a source has supplied before
    /// is skipped, so running an import again resumes it, and files that overlap give each game once. A game that has
    /// changed in its source replaces its earlier version. [`Database::undo`] takes the whole import back.
    ///
    /// # Errors
    /// An input that cannot be read fails the import, but its games before the fault are kept, and the
    /// other inputs are read. [`Error::Invalid`] is for options that make no sense or two streams of one
    /// name, and [`Error::Busy`] for another writer that does not finish in ten minutes.
    pub fn import(
        &mut self,
        inputs: impl IntoIterator<Item = impl Into<Input>>,
        options: &ImportOptions,
        observer: &dyn Observer,
    ) -> Result<Imported> {
        let sources = Sources::open(inputs, &options.read)?;
        let mut counts = Imported::default();
        self.import_sources(sources, options, observer, &mut counts).map(|()| counts)
    }

    /// As [`Database::import`], with `counts` of what was committed even after an error.
    ///
    /// # Errors
    /// As for [`Database::import`].
    pub fn import_sources(
        &mut self,
        sources: Sources,
        options: &ImportOptions,
        observer: &dyn Observer,
        counts: &mut Imported,
    ) -> Result<()> {
        options.validate()?;
        let (database, sources) = (&*self, self.importable(sources)?);
        let mut writer = Writer::new(database, options.memory, observer)?;
        writer.record_change("import", &describe(&sources), None)?;
        let (mut sink, mut faults) = (Sink::new(writer, options, observer)?, Faults::new(sources.len()));
        let (aliases, fixes) = (Aliases::new(database.alias_list()?), Fixes::of(database)?);
        let room = options.memory / if options.skip_duplicates { 15 } else { 3 } / BATCH_MEMORY;
        let depth = (2 * pipeline::default_depth()).min(room);
        let reserve = (room - depth).min(MAX_RESERVE);
        let mut driver = Driver::on(Pool::shared()?, &sources, &options.read, observer);
        (driver.depth, driver.importing) = (depth, true);
        let feeder = Feeder::new(database, options, sources.len());
        let read = driver.run(
            sources,
            feeder,
            |batch| parse(batch, options, &aliases, &fixes),
            |step, lead| {
                match step {
                    Step::Fault(fault) => faults.add(fault, observer),
                    Step::Note(notice) => sink.take_notice(notice)?,
                    Step::Batch(parsed) => {
                        if sink.writer.should_commit(parsed.prepared.len()) {
                            sink.writer.update_index()?;
                            // The workers go on while the writer waits for the disk.
                            lead.lend(reserve);
                            sink.writer.commit()?;
                            *counts = sink.counts;
                        }
                        sink.take_batch(parsed)?;
                    }
                }
                driver.report(sink.counts.imported + sink.counts.rejected + sink.counts.skipped);
                Ok(())
            },
        )?;
        sink.writer.finish()?;
        *counts = sink.counts;
        read.and(faults.into_result())
    }

    /// Leaves out this database's own files where a folder holds them.
    fn importable(&self, sources: Sources) -> Result<Vec<Box<dyn Source>>> {
        let (mut importable, mut streams) = (Vec::new(), HashSet::default());
        for source in sources.list {
            let info = source.info();
            match (&info.path, &info.identity) {
                (Some(path), _) if self.owns(path) && info.in_folder => {}
                (Some(path), _) if self.owns(path) => {
                    return Err(Error::Invalid(format!("{}: a database cannot be imported into itself", info.name)));
                }
                (None, Some(name)) if !streams.insert(name.clone()) => {
                    return Err(Error::Invalid(format!("two streams of one import are both named {name:?}")));
                }
                _ => importable.push(source),
            }
        }
        Ok(importable)
    }
}

fn describe(sources: &[Box<dyn Source>]) -> String {
    const SHOWN: usize = 3;
    let names: Vec<_> = sources.iter().take(SHOWN).map(|source| &*source.info().name).collect();
    match sources.len() - names.len() {
        0 => names.join(", "),
        more => format!("{} and {more} more", names.join(", ")),
    }
}

fn parse(batch: Batch, options: &ImportOptions, aliases: &Aliases, fixes: &Fixes) -> Result<Parsed> {
    let (mut preparer, mut fingerprints) = (Prepared::builder(), Vec::with_capacity(batch.len()));
    let (mut games, mut fixed_rejects, mut others) = (Vec::new(), Vec::new(), Vec::new());
    preparer.reserve(batch.len());
    batch.read(&options.read, |entry, details| {
        let Entry::Game(mut game) = entry else { return others.push((fingerprints.len(), details.fingerprint, entry)) };
        fingerprints.push(details.fingerprint);
        fixed_rejects.extend(fixes.rejects_fixed_by(&game));
        aliases.apply(&mut game.tags);
        preparer.add_with_log(&game, details.log);
        if options.skip_duplicates {
            games.push(game);
        } else {
            pgn::recycle(game);
        }
    })?;
    Ok(Parsed { prepared: preparer.finish(), games, fingerprints, fixed_rejects, others })
}
