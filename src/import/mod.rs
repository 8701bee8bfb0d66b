//! Adds games to a database.
//!
//! One thread reads and cuts the input and passes over the games that are already there. Workers
//! parse, replay and encode the rest. The calling thread writes them in input order, and commits a
//! segment at a time together with its rejects and fingerprints, which is what lets an import resume.

use foldhash::HashMap;
use serde::Serialize;

use crate::game::Game;
use crate::input::{self, Batch, Entry, Input, Source, Tally};
use crate::notation::ReadOptions;
use crate::report::{Observer, Progress};
use crate::store::{DEFAULT_MEMORY, Database, Prepared, Version, Writer};
use crate::{Error, Result, pipeline};

/// Below this, the buffers for one game of the largest size would not fit.
const MIN_MEMORY: usize = 64 << 20;
/// What a batch takes between the reader and the writer, with some to spare.
const BATCH_MEMORY: usize = 2 << 20;

/// How to import.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct ImportOptions {
    /// How to read the text.
    pub read: ReadOptions,
    /// A bound in bytes on the memory used, whatever the size of the input: 1 GiB by default, and
    /// at least 64 MiB.
    pub memory: usize,
}

impl Default for ImportOptions {
    fn default() -> ImportOptions {
        ImportOptions { read: ReadOptions::default(), memory: DEFAULT_MEMORY }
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
    /// Warnings given to the observer.
    pub warnings: u64,
}

/// What passes from the reader to the writer. `T` is a batch of games, unread or read.
enum Step<T> {
    /// The games that follow come from this source.
    Open(Option<String>),
    Games {
        games: T,
        fingerprints: Vec<u64>,
        skipped: u64,
    },
    /// The open source has been read to its end.
    Close(Version),
    /// A file whose bytes were imported before.
    Copy(String, Version),
}

/// A batch's games, and everything else that it held.
type Parsed = (Prepared, Vec<Entry>);

impl Database {
    /// Adds the games of files, folders or streams, and indexes every position of their mainlines.
    ///
    /// A game that cannot be read is set aside and reported to `observer`. A game that the same
    /// source has supplied before is skipped, so running an import again resumes it.
    ///
    /// # Errors
    /// An input that cannot be read ends the import, but the games before the fault are kept.
    pub fn import(
        &mut self,
        inputs: impl IntoIterator<Item = impl Into<Input>>,
        options: &ImportOptions,
        observer: &dyn Observer,
    ) -> Result<Imported> {
        let sources = input::expand(inputs.into_iter().map(Into::into).collect())?;
        let mut counts = Imported::default();
        self.import_sources(sources, options, observer, &mut counts).map(|()| counts)
    }

    /// As [`Database::import`], with `counts` of what was committed even after an error.
    pub(crate) fn import_sources(
        &mut self,
        mut sources: Vec<Source>,
        options: &ImportOptions,
        observer: &dyn Observer,
        counts: &mut Imported,
    ) -> Result<()> {
        if options.memory < MIN_MEMORY {
            return Err(Error::Invalid(format!("an import needs at least {} MiB of memory", MIN_MEMORY >> 20)));
        }
        sources.retain(|source| !source.path().is_some_and(|path| self.owns(path)));
        let database = &*self;
        let total_bytes = sources.iter().map(|source| source.size).sum();
        let tally = Tally::default();
        let mut sink = Sink {
            writer: Writer::new(database, options.memory, observer)?,
            observer,
            source: 0,
            counts: *counts,
            committed: counts,
        };
        let aliases = database.aliases()?;
        // A deep queue keeps the workers busy while the writer waits for the disk.
        let depth = options.memory / 5 / BATCH_MEMORY;
        let read = pipeline::ordered(
            depth,
            // The reader's fault is a value here, so that it is not taken for the writer's.
            |send| {
                Ok(Feeder { database, options, observer, tally: &tally, versions: Vec::new() }.feed_all(sources, send))
            },
            |step: Step<Batch>| step.map(|batch| parse(batch, &options.read, &aliases)),
            |step| {
                sink.take(step)?;
                let games = sink.counts.imported + sink.counts.rejected + sink.counts.skipped;
                observer.progress(Progress { games, total_games: None, bytes: tally.bytes(), total_bytes });
                Ok(())
            },
        )?;
        sink.commit()?;
        sink.writer.finish().and(read)
    }
}

impl<T> Step<T> {
    fn map<U>(self, read: impl FnOnce(T) -> U) -> Step<U> {
        match self {
            Step::Open(identity) => Step::Open(identity),
            Step::Games { games, fingerprints, skipped } => Step::Games { games: read(games), fingerprints, skipped },
            Step::Close(version) => Step::Close(version),
            Step::Copy(identity, version) => Step::Copy(identity, version),
        }
    }
}

/// The reading thread.
struct Feeder<'a> {
    database: &'a Database,
    options: &'a ImportOptions,
    observer: &'a dyn Observer,
    tally: &'a Tally,
    /// The files read in this import, which the writer may not have come to yet.
    versions: Vec<Version>,
}

impl Feeder<'_> {
    fn feed_all(mut self, sources: Vec<Source>, send: &mut dyn FnMut(Step<Batch>) -> Result<()>) -> Result<()> {
        sources.into_iter().try_for_each(|source| self.feed(source, send))
    }

    fn feed(&mut self, source: Source, send: &mut dyn FnMut(Step<Batch>) -> Result<()>) -> Result<()> {
        if let (Some(version), Some(identity)) = (self.imported_whole(&source)?, &source.identity) {
            self.tally.add(version.size);
            return send(Step::Copy(identity.clone(), version));
        }
        let mut known = self.database.known(source.identity.as_deref(), self.options.memory / 10)?;
        let (size, mut games) = (source.size, 0);
        send(Step::Open(source.identity.clone()))?;
        let digest = source.read(&self.options.read, self.tally, self.observer, &mut |mut batch| {
            let (fingerprints, skipped) = batch.skip_known(|print| known.take(print))?;
            games += fingerprints.len() as u64 + skipped;
            send(Step::Games { games: batch, fingerprints, skipped })
        })?;
        // A file with no games may have some when it is read with other options.
        if let (Some(size), Some(digest), 1..) = (size, digest, games) {
            self.versions.push(Version { size, digest, games });
            send(Step::Close(Version { size, digest, games }))?;
        }
        Ok(())
    }

    fn imported_whole(&self, source: &Source) -> Result<Option<Version>> {
        let Some(size) = source.size else { return Ok(None) };
        let mut same_size = self.database.versions_of_size(size)?;
        same_size.extend(self.versions.iter().filter(|version| version.size == size));
        let digest = if same_size.is_empty() { None } else { source.digest()? };
        Ok(same_size.into_iter().find(|version| Some(version.digest) == digest))
    }
}

fn parse(batch: Batch, options: &ReadOptions, aliases: &HashMap<String, String>) -> Parsed {
    let (mut preparer, mut others) = (Prepared::builder(), Vec::new());
    batch.read(options, |entry| match entry {
        Entry::Game(mut game) => {
            apply_aliases(&mut game, aliases);
            preparer.add(&game);
        }
        other => others.push(other),
    });
    (preparer.finish(), others)
}

/// Gives the players their chosen names, and keeps what was written as `OriginalWhite` and `OriginalBlack`.
pub(crate) fn apply_aliases(game: &mut Game, aliases: &HashMap<String, String>) {
    for tag in ["White", "Black"].into_iter().filter(|_| !aliases.is_empty()) {
        if let Some(name) = game.tags.get(tag).and_then(|spelling| aliases.get(spelling)) {
            game.tags.rewrite(tag, name);
        }
    }
}

/// The writing thread.
struct Sink<'a> {
    writer: Writer<'a>,
    observer: &'a dyn Observer,
    source: u32,
    counts: Imported,
    committed: &'a mut Imported,
}

impl Sink<'_> {
    fn take(&mut self, step: Step<Parsed>) -> Result<()> {
        match step {
            Step::Open(identity) => self.source = self.writer.source(identity.as_deref())?,
            Step::Close(version) => self.writer.add_version(self.source, version)?,
            Step::Copy(identity, version) => {
                self.counts.skipped += version.games;
                self.writer.add_copy(&identity, version)?;
            }
            Step::Games { games: (games, others), fingerprints, skipped } => {
                if self.writer.should_commit(games.len()) {
                    self.commit()?;
                }
                self.counts.imported += games.len() as u64;
                self.counts.skipped += skipped;
                self.writer.add_games(self.source, games)?;
                self.writer.add_fingerprints(self.source, &fingerprints)?;
                others.iter().try_for_each(|entry| self.report(entry))?;
            }
        }
        Ok(())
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
