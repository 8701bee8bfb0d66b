//! Adds games to a database.
//!
//! One thread reads and cuts the input and passes over the games that are already there. Workers
//! parse, replay and encode the rest. The calling thread writes them in input order, and commits a
//! segment at a time together with its rejects and fingerprints, which is what lets an import resume.

mod duplicates;

use foldhash::{HashMap, HashSet};
use serde::Serialize;

use self::duplicates::{Duplicates, Sifted};
use crate::curate::names::apply_aliases;
use crate::diagnostics::{Diagnostic, Observer, Topic};
use crate::formats::read::{self, Batch, Closed, Driver, Entry, Faults, Hooks, Input, Source, SourceInfo, Step};
use crate::game::Game;
use crate::notation::ReadOptions;
use crate::pipeline::Pool;
use crate::query::Sources;
use crate::store::{DEFAULT_MEMORY, Database, Prepared, SeenFingerprints, Version, Writer};
use crate::{Error, Result, pipeline};

/// Below this, the buffers for one game of the largest size would not fit.
const MIN_MEMORY: usize = 64 << 20;
/// What a batch takes between the reader and the writer, with some to spare.
const BATCH_MEMORY: usize = 1 << 20;
/// About as many batches as are read during a commit to a busy disk.
const MAX_RESERVE: usize = 192;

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
    /// This takes about 40 bytes a game beyond `memory`.
    pub skip_duplicates: bool,
}

impl Default for ImportOptions {
    fn default() -> ImportOptions {
        ImportOptions { read: ReadOptions::default(), memory: DEFAULT_MEMORY, skip_duplicates: false }
    }
}

impl ImportOptions {
    pub fn validate(&self) -> Result<()> {
        if self.memory < MIN_MEMORY {
            return Err(Error::Invalid(format!("an import needs at least {} MiB of memory", MIN_MEMORY >> 20)));
        }
        read::given_encoding(&self.read).map(drop)
    }
}

/// What an import did. Every game of the input is imported, rejected or skipped.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Imported {
    /// Games added.
    pub imported: u64,
    /// Games set aside; see [`Database::rejects`].
    pub rejected: u64,
    /// Games that were already there.
    pub skipped: u64,
    /// Of the games skipped, those that [`ImportOptions::skip_duplicates`] found.
    pub duplicates: u64,
    /// Of the duplicates, those that added tags or notes to the stored game.
    pub merged: u64,
    /// Warnings given to the observer.
    pub warnings: u64,
}

/// What the reading thread tells the writer, between the batches.
enum Note {
    /// The games that follow come from this source.
    Open(Option<String>),
    /// So many games of the next batch were already there.
    Skipped(u64),
    /// The open source has been read to its end.
    Close(Version),
    /// A file whose bytes were imported before.
    Copy(String, Version),
    Warn(Box<Diagnostic>),
}

struct Parsed {
    prepared: Prepared,
    /// The same games, if duplicates are to be skipped.
    games: Vec<Game>,
    fingerprints: Vec<u64>,
    /// Everything else that the batch held.
    others: Vec<Entry>,
}

impl Database {
    /// Adds the games of files, folders, streams or other tabiya databases, and indexes every position
    /// of their mainlines.
    ///
    /// A game that cannot be read is set aside and reported to `observer`. A game that the same
    /// source has supplied before is skipped, so running an import again resumes it.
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
    pub fn import_sources(
        &mut self,
        sources: Sources,
        options: &ImportOptions,
        observer: &dyn Observer,
        counts: &mut Imported,
    ) -> Result<()> {
        options.validate()?;
        let mut sources = sources.list;
        let is_own = |source: &SourceInfo| source.path.as_ref().is_some_and(|path| self.owns(path));
        if let Some(own) = sources.iter().map(|source| source.info()).find(|source| !source.in_folder && is_own(source))
        {
            return Err(Error::Invalid(format!("{}: a database cannot be imported into itself", own.name)));
        }
        sources.retain(|source| !is_own(source.info()));
        let mut named = HashSet::default();
        let mut streams = sources
            .iter()
            .map(|source| source.info())
            .filter(|source| source.path.is_none())
            .filter_map(|source| source.identity.as_ref());
        if let Some(name) = streams.find(|name| !named.insert(*name)) {
            return Err(Error::Invalid(format!("two streams of one import are both named {name:?}")));
        }
        let database = &*self;
        let mut sink = Sink {
            writer: Writer::new(database, options.memory, observer)?,
            observer,
            duplicates: options.skip_duplicates.then(|| Duplicates::new(database, observer)).transpose()?,
            source: 0,
            counts: *counts,
            committed: counts,
        };
        let aliases = database.aliases()?;
        let room = options.memory / if options.skip_duplicates { 15 } else { 5 } / BATCH_MEMORY;
        let depth = (2 * pipeline::default_depth()).min(room);
        let reserve = (room - depth).min(MAX_RESERVE);
        let mut driver = Driver::on(Pool::shared()?, &sources, &options.read, observer);
        (driver.depth, driver.importing) = (depth, true);
        let mut faults = Faults::new(sources.len());
        let feeder = Feeder { database, options, versions: Vec::new(), supplied: HashSet::default(), open: None };
        let read = driver.run(
            sources,
            feeder,
            |batch| parse(batch, options, &aliases),
            |step, lead| {
                match step {
                    Step::Fault(fault) => faults.add(fault, observer),
                    Step::Note(note) => sink.note(note)?,
                    Step::Batch(parsed) => {
                        if sink.writer.should_commit(parsed.prepared.len()) {
                            sink.writer.index()?;
                            // The workers go on while the writer waits for the disk.
                            lead.lend(reserve);
                            sink.commit()?;
                        }
                        sink.take(parsed)?;
                    }
                }
                driver.report(sink.counts.imported + sink.counts.rejected + sink.counts.skipped);
                Ok(())
            },
        )?;

        sink.commit()?;
        sink.writer.finish().and(read).and(faults.into_result())
    }
}

/// The reading thread.
struct Feeder<'a> {
    database: &'a Database,
    options: &'a ImportOptions,
    /// The files read in this import, which the writer may not have come to yet.
    versions: Vec<Version>,
    /// The sources that have supplied games in this import, which may not be in the database yet.
    supplied: HashSet<String>,
    open: Option<OpenSource>,
}

struct OpenSource {
    info: SourceInfo,
    known: SeenFingerprints,
    games: u64,
    skipped: u64,
}

impl Hooks for Feeder<'_> {
    type Note = Note;

    fn open(&mut self, source: &dyn Source, notes: &mut Vec<Note>) -> Result<bool> {
        let info = source.info().clone();
        if let (Some(version), Some(identity)) = (self.imported_whole(source)?, &info.identity) {
            notes.push(Note::Copy(identity.clone(), version));
        } else if info.identity.as_ref().is_some_and(|identity| self.supplied.contains(identity)) {
            let message = "passed over: this import has read it already".to_owned();
            notes.push(Note::Warn(Box::new(Diagnostic::about_file(Topic::File, &info.name, message))));
        } else {
            let known = self.database.known(info.identity.as_deref(), self.options.memory / 10)?;
            notes.push(Note::Open(info.identity.clone()));
            self.open = Some(OpenSource { info, known, games: 0, skipped: 0 });
        }
        Ok(self.open.is_some())
    }

    fn batch(&mut self, batch: &mut Batch, notes: &mut Vec<Note>) -> Result<()> {
        let Some(open) = &mut self.open else { return Ok(()) };
        let mut skipped = 0;
        batch.skip_known(|print| {
            open.games += 1;
            open.known.take(print).inspect(|&known| skipped += u64::from(known))
        })?;
        open.skipped += skipped;
        notes.extend((skipped > 0).then_some(Note::Skipped(skipped)));
        Ok(())
    }

    fn close(&mut self, closed: Closed, notes: &mut Vec<Note>) -> Result<()> {
        let Some(OpenSource { info, games, skipped, .. }) = self.open.take() else { return Ok(()) };
        // A file that was passed over in a folder is still to be read where it is named.
        self.supplied.extend(info.identity.filter(|_| games > skipped));
        // A file with no games may have some when it is read with other options.
        if let (Some(size), Closed::Whole(Some(digest)), 1..) = (info.size, closed, games) {
            self.versions.push(Version { size, digest, games });
            notes.push(Note::Close(Version { size, digest, games }));
        }
        Ok(())
    }
}

impl Feeder<'_> {
    fn imported_whole(&self, source: &dyn Source) -> Result<Option<Version>> {
        let Some(size) = source.info().size else { return Ok(None) };
        let mut same_size = self.database.versions_of_size(size)?;
        same_size.extend(self.versions.iter().filter(|version| version.size == size));
        let digest = if same_size.is_empty() { None } else { source.digest()? };
        Ok(same_size.into_iter().find(|version| Some(version.digest) == digest))
    }
}

fn parse(batch: Batch, options: &ImportOptions, aliases: &HashMap<String, String>) -> Result<Parsed> {
    let (mut preparer, mut games, mut others) = (Prepared::builder(), Vec::new(), Vec::new());
    let mut fingerprints = Vec::with_capacity(batch.len());
    preparer.reserve(batch.len());
    batch.read(&options.read, |entry, details| {
        fingerprints.extend((!matches!(entry, Entry::Warning(_))).then_some(details.fingerprint));
        let Entry::Game(mut game) = entry else { return others.push(entry) };
        apply_aliases(&mut game.tags, aliases);
        preparer.add_with_log(&game, details.log);
        if options.skip_duplicates {
            games.push(game);
        }
    })?;
    Ok(Parsed { prepared: preparer.finish(), games, fingerprints, others })
}

/// The writing thread.
struct Sink<'a> {
    writer: Writer<'a>,
    observer: &'a dyn Observer,
    duplicates: Option<Duplicates>,
    source: u32,
    counts: Imported,
    committed: &'a mut Imported,
}

impl Sink<'_> {
    fn note(&mut self, note: Note) -> Result<()> {
        match note {
            Note::Open(identity) => self.source = self.writer.source(identity.as_deref())?,
            Note::Skipped(games) => self.counts.skipped += games,
            Note::Warn(warning) => self.report(&Entry::Warning(*warning))?,
            Note::Close(version) => self.writer.add_version(self.source, version)?,
            Note::Copy(identity, version) => {
                self.counts.skipped += version.games;
                self.writer.add_copy(&identity, version)?;
            }
        }
        Ok(())
    }

    fn take(&mut self, Parsed { prepared, games, fingerprints, others }: Parsed) -> Result<()> {
        let read = prepared.len() as u64;
        let Sifted { duplicates, merged } = match &mut self.duplicates {
            Some(known) => known.add(&mut self.writer, self.source, games, prepared)?,
            None => self.writer.add_games(self.source, prepared).map(|()| Sifted::default())?,
        };
        self.counts.imported += read - duplicates;
        self.counts.skipped += duplicates;
        self.counts.duplicates += duplicates;
        self.counts.merged += merged;
        self.writer.add_fingerprints(self.source, &fingerprints)?;
        others.iter().try_for_each(|entry| self.report(entry))
    }

    fn report(&mut self, entry: &Entry) -> Result<()> {
        match entry {
            Entry::Rejected(rejected) => {
                self.counts.rejected += 1;
                self.observer.diagnostic(&rejected.diagnostic);
                self.writer.add_reject(self.source, rejected)?;
            }
            Entry::Warning(warning) => {
                self.counts.warnings += 1;
                self.observer.diagnostic(warning);
            }
            Entry::Game(_) => {}
        }
        Ok(())
    }

    fn commit(&mut self) -> Result<()> {
        self.writer.commit()?;
        *self.committed = self.counts;
        Ok(())
    }
}
