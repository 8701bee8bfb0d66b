//! Adds games to a database.
//!
//! One thread reads and cuts the input and passes over the games that are already there. Workers
//! parse, replay and encode the rest. The calling thread writes them in input order, and commits a
//! segment at a time together with its rejects and fingerprints, which is what lets an import resume.

mod database;
mod duplicates;

use foldhash::{HashMap, HashSet};
use serde::Serialize;

use self::duplicates::{Duplicates, Sifted};
use crate::curate::names::apply_aliases;
use crate::diagnostics::{Diagnostic, Observer, Progress, Topic};
use crate::formats::read::{self, Batch, ByteCount, Entry, Input, Rejected, Source};
use crate::game::Game;
use crate::notation::ReadOptions;
use crate::rules::ReplayLog;
use crate::store::{DEFAULT_MEMORY, Database, Prepared, Version, Writer};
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

/// What passes from the reader to the writer. `T` is a batch of games, unread or read.
enum Step<T> {
    /// The games that follow come from this source.
    Open(Option<String>),
    Games {
        games: T,
        fingerprints: Vec<u64>,
        skipped: u64,
    },
    /// A game that another database had set aside, and its fingerprint.
    Reject(Box<Rejected>, u64),
    /// The open source has been read to its end.
    Close(Version),
    /// A file whose bytes were imported before.
    Copy(String, Version),
    Warn(Box<Diagnostic>),
}

enum Unread {
    Text(Batch),
    /// From another database, and how many ordinary batches they are as large as.
    Stored(Vec<Game>, usize),
}

struct Parsed {
    prepared: Prepared,
    /// The same games, if duplicates are to be skipped.
    games: Vec<Game>,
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
        let sources = read::expand(inputs.into_iter().map(Into::into).collect())?;
        let mut counts = Imported::default();
        self.import_sources(sources, options, observer, &mut counts).map(|()| counts)
    }

    /// As [`Database::import`], with `counts` of what was committed even after an error.
    pub fn import_sources(
        &mut self,
        mut sources: Vec<Source>,
        options: &ImportOptions,
        observer: &dyn Observer,
        counts: &mut Imported,
    ) -> Result<()> {
        options.validate()?;
        let is_own = |source: &Source| source.path().is_some_and(|path| self.owns(path));
        if let Some(own) = sources.iter().find(|source| !source.in_folder && is_own(source)) {
            return Err(Error::Invalid(format!("{}: a database cannot be imported into itself", own.name)));
        }
        sources.retain(|source| !is_own(source));
        let mut named = HashSet::default();
        let mut streams =
            sources.iter().filter(|source| source.path().is_none()).filter_map(|source| source.identity.as_ref());
        if let Some(name) = streams.find(|name| !named.insert(*name)) {
            return Err(Error::Invalid(format!("two streams of one import are both named {name:?}")));
        }
        let database = &*self;
        let total_bytes = sources.iter().map(|source| source.size).sum();
        let tally = ByteCount::default();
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
        let read = pipeline::ordered_with_lead(
            depth,
            Step::weight,
            // The reader's fault is a value here, so that it is not taken for the writer's.
            |send| {
                Ok(Feeder {
                    database,
                    options,
                    observer,
                    tally: &tally,
                    versions: Vec::new(),
                    supplied: HashSet::default(),
                }
                .feed_all(sources, send))
            },
            |step: Step<Unread>| step.map(|games| parse(games, options, &aliases)),
            |step, lead| {
                if let Step::Games { games, .. } = &step
                    && sink.writer.should_commit(games.prepared.len())
                {
                    sink.writer.index()?;
                    // The workers go on while the writer waits for the disk.
                    lead.lend(reserve);
                    sink.commit()?;
                }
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
            Step::Reject(rejected, fingerprint) => Step::Reject(rejected, fingerprint),
            Step::Close(version) => Step::Close(version),
            Step::Copy(identity, version) => Step::Copy(identity, version),
            Step::Warn(warning) => Step::Warn(warning),
        }
    }
}

impl Step<Unread> {
    /// How many ordinary batches it is as large as.
    fn weight(&self) -> usize {
        match self {
            Step::Games { games: Unread::Text(batch), .. } => batch.weight(),
            Step::Games { games: Unread::Stored(_, weight), .. } => *weight,
            Step::Reject(rejected, _) => rejected.text.len() / BATCH_MEMORY,
            _ => 1,
        }
    }
}

/// The reading thread.
struct Feeder<'a> {
    database: &'a Database,
    options: &'a ImportOptions,
    observer: &'a dyn Observer,
    tally: &'a ByteCount,
    /// The files read in this import, which the writer may not have come to yet.
    versions: Vec<Version>,
    /// The sources that have supplied games in this import, which may not be in the database yet.
    supplied: HashSet<String>,
}

impl Feeder<'_> {
    fn feed_all(mut self, sources: Vec<Source>, send: &mut dyn FnMut(Step<Unread>) -> Result<()>) -> Result<()> {
        read::each_source(sources, self.observer, |source| self.feed(source, send))
    }

    fn feed(&mut self, source: Source, send: &mut dyn FnMut(Step<Unread>) -> Result<()>) -> Result<()> {
        if let (Some(version), Some(identity)) = (self.imported_whole(&source)?, &source.identity) {
            self.tally.add(version.size);
            return send(Step::Copy(identity.clone(), version));
        }
        if source.identity.as_ref().is_some_and(|identity| self.supplied.contains(identity)) {
            let message = "passed over: this import has read it already".to_owned();
            return send(Step::Warn(Box::new(Diagnostic::about_file(Topic::File, &source.name, message))));
        }
        let (identity, mut supplies) = (source.identity.clone(), false);
        let read = self.read(source, &mut |step| {
            supplies |= matches!(&step, Step::Games { fingerprints, .. } if !fingerprints.is_empty());
            supplies |= matches!(step, Step::Reject(..));
            send(step)
        });
        // A file that was passed over in a folder is still to be read where it is named.
        self.supplied.extend(identity.filter(|_| supplies));
        read
    }

    fn read(&mut self, source: Source, send: &mut dyn FnMut(Step<Unread>) -> Result<()>) -> Result<()> {
        let mut known = self.database.known(source.identity.as_deref(), self.options.memory / 10)?;
        let (size, mut games) = (source.size, 0);
        send(Step::Open(source.identity.clone()))?;
        // A database that lies in a folder of games may well be a backup, so it must be named.
        let digest = if let Some(path) = source.path().filter(|path| !source.in_folder && read::is_database(path)) {
            // The hash comes first: closing the file later would drop SQLite's lock on it.
            let digest = source.digest()?;
            let progress = |part: f64| self.tally.add((part * size.unwrap_or(0) as f64) as u64);
            games = database::feed(path, |print| known.take(print), progress, self.observer, send)?;
            digest
        } else {
            source.read(&self.options.read, self.tally, self.observer, &mut |mut batch| {
                let (fingerprints, skipped) = batch.skip_known(|print| known.take(print))?;
                games += fingerprints.len() as u64 + skipped;
                send(Step::Games { games: Unread::Text(batch), fingerprints, skipped })
            })?
        };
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

fn parse(unread: Unread, options: &ImportOptions, aliases: &HashMap<String, String>) -> Parsed {
    let (mut preparer, mut games, mut others) = (Prepared::builder(), Vec::new(), Vec::new());
    if let Unread::Text(batch) = &unread {
        preparer.reserve(batch.len());
    }
    let mut add = |mut game: Game, log: &mut ReplayLog| {
        apply_aliases(&mut game.tags, aliases);
        preparer.add_with_log(&game, log);
        if options.skip_duplicates {
            games.push(game);
        }
    };
    match unread {
        Unread::Stored(games, _) => games.into_iter().for_each(|game| add(game, &mut ReplayLog::default())),
        Unread::Text(batch) => batch.read_with_logs(&options.read, |entry, log| match entry {
            Entry::Game(game) => add(game, log),
            other => others.push(other),
        }),
    }
    Parsed { prepared: preparer.finish(), games, others }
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
    fn take(&mut self, step: Step<Parsed>) -> Result<()> {
        match step {
            Step::Open(identity) => self.source = self.writer.source(identity.as_deref())?,
            Step::Warn(warning) => self.report(&Entry::Warning(*warning))?,
            Step::Close(version) => self.writer.add_version(self.source, version)?,
            Step::Copy(identity, version) => {
                self.counts.skipped += version.games;
                self.writer.add_copy(&identity, version)?;
            }
            Step::Reject(rejected, fingerprint) => {
                self.counts.rejected += 1;
                self.writer.add_reject(self.source, &rejected)?;
                self.writer.add_fingerprints(self.source, &[fingerprint])?;
            }
            Step::Games { games: Parsed { prepared, games, others }, fingerprints, skipped } => {
                let read = prepared.len() as u64;
                let Sifted { duplicates, merged } = match &mut self.duplicates {
                    Some(known) => known.add(&mut self.writer, self.source, games, prepared)?,
                    None => self.writer.add_games(self.source, prepared).map(|()| Sifted::default())?,
                };
                self.counts.imported += read - duplicates;
                self.counts.skipped += skipped + duplicates;
                self.counts.duplicates += duplicates;
                self.counts.merged += merged;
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
