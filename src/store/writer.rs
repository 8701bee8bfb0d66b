//! The one writer of a database: its lock, its transactions, and the keeping of segments.
//!
//! The journal is a rollback journal, which writes a new page once where a write-ahead log writes
//! it twice. A transaction's pages wait in memory, so readers are shut out only during a commit.

use std::collections::BTreeSet;
use std::fs::{self, File, TryLockError};
use std::ops::Range;
use std::path::PathBuf;
use std::time::{Duration, Instant};

use super::names::{Interner, OpeningInterner};
use super::rows::{BLACK, EVENT, SITE, WHITE, id_mix};
use super::segment::SegmentBuilder;
use super::{Database, Id, Names, Prepared, Segment, Snapshot, sibling};
use crate::diagnostics::{Diagnostic, Observer, Progress, Topic, check_cancelled};
use crate::game::Game;
use crate::{Error, Result};

pub const DEFAULT_MEMORY: usize = 1 << 30;
/// How long one writer waits for another.
const PATIENCE: Duration = Duration::from_secs(600);

/// Keeps other writers out between transactions too. It is a file beside the database, because
/// closing a second handle on the database itself would drop SQLite's locks.
struct Lock {
    path: PathBuf,
    _file: same_file::Handle,
}

impl Lock {
    fn acquire(database: &Database, observer: &dyn Observer) -> Result<Lock> {
        let fail = |cause| Error::open(database.path(), format!("cannot write to the database: {cause}"));
        let path = sibling(&database.path().canonicalize().map_err(fail)?, "-lock");
        let (started, mut told) = (Instant::now(), false);
        loop {
            let file = File::create(&path).map_err(fail)?;
            match file.try_lock() {
                Ok(()) => {
                    // The last holder may have removed the file after we opened it.
                    let file = same_file::Handle::from_file(file).map_err(fail)?;
                    if same_file::Handle::from_path(&path).is_ok_and(|current| current == file) {
                        return Ok(Lock { path, _file: file });
                    }
                }
                Err(TryLockError::Error(cause)) => return Err(fail(cause)),
                Err(TryLockError::WouldBlock) if started.elapsed() > PATIENCE => return Err(Error::Busy),
                Err(TryLockError::WouldBlock) if !std::mem::replace(&mut told, true) => {
                    let message = "another program is writing to the database; waiting for it".to_owned();
                    observer.diagnostic(&Diagnostic::about_file(Topic::File, database.path().display(), message));
                }
                Err(TryLockError::WouldBlock) => std::thread::sleep(Duration::from_millis(50)),
            }
            check_cancelled(observer)?;
        }
    }
}

impl Drop for Lock {
    fn drop(&mut self) {
        // One left behind is harmless.
        let _ = fs::remove_file(&self.path);
    }
}

/// A series of transactions. What is not committed is rolled back on drop.
///
/// Queries through [`Writer::database`] see the rows as changed so far, but the index as of the
/// last commit.
pub struct Writer<'a> {
    database: &'a Database,
    observer: &'a dyn Observer,
    memory: usize,
    players: Interner,
    events: Interner,
    openings: OpeningInterner,
    last_game: Id,
    /// The games added in this transaction.
    fresh: SegmentBuilder,
    /// Roughly what this transaction has written.
    pub(super) row_bytes: usize,
    /// A source, and those of its fingerprints that wait to be written as one row.
    pub(super) fingerprints: (u32, Vec<u8>),
    /// Games that this transaction has changed or deleted.
    stale: BTreeSet<Id>,
    _transaction: Snapshot<'a>,
    _lock: Lock,
}

impl<'a> Writer<'a> {
    /// Waits for any other writer. `memory` is for the whole job, of which the writer takes two thirds.
    /// No snapshot of `database` may be open.
    pub fn new(database: &'a Database, memory: usize, observer: &'a dyn Observer) -> Result<Writer<'a>> {
        if database.link().is_readonly(rusqlite::MAIN_DB)? {
            return Err(Error::open(database.path(), "the database is read-only"));
        }
        let lock = Lock::acquire(database, observer)?;
        let mut link = database.link();
        // Pages that have been committed give way to new ones, while changed ones may wait in greater number.
        let (kept, changed) = (memory / 32 / 1024, memory / 5 / 1024);
        link.execute_batch(&format!("PRAGMA cache_size = -{kept}; PRAGMA cache_spill = -{changed}; BEGIN IMMEDIATE"))?;
        link.snapshots += 1;
        drop(link);
        let transaction = Snapshot(database);
        Ok(Writer {
            database,
            observer,
            memory,
            players: Interner::new(database, Names::Players, memory / 24)?,
            events: Interner::new(database, Names::Events, memory / 48)?,
            openings: OpeningInterner::default(),
            last_game: database.select_one::<i64>("SELECT last_game FROM counters", [])?.unwrap_or(0) as Id,
            fresh: SegmentBuilder::default(),
            row_bytes: 0,
            fingerprints: Default::default(),
            stale: BTreeSet::new(),
            _transaction: transaction,
            _lock: lock,
        })
    }

    pub(crate) fn database(&self) -> &'a Database {
        self.database
    }

    /// Whether a segment should end here, given that `more` ids are to follow.
    fn is_full(&self, segment: &SegmentBuilder, more: usize) -> bool {
        segment.span() > 0 && (segment.span() + more > self.database.tuning.max_span || segment.bytes > self.memory / 4)
    }

    /// Whether to commit before adding `games` more.
    pub(crate) fn should_commit(&self, games: usize) -> bool {
        self.is_full(&self.fresh, games) || self.row_bytes > self.memory / 10
    }

    /// Adds games under the next ids.
    pub(crate) fn add_games(&mut self, source: u32, mut games: Prepared) -> Result<()> {
        let first = self.last_game + 1;
        self.write_rows(first, source, &mut games)?;
        self.last_game += games.len() as u64;
        self.fresh.add(first, &games.facts, games.run);
        Ok(())
    }

    /// Stores another game under a committed game's id and source.
    pub(crate) fn replace_game(&mut self, id: Id, game: &Game) -> Result<()> {
        let source = self
            .database
            .select_one("SELECT source FROM game_rows WHERE id = ?", [id as i64])?
            .ok_or(Error::NoSuchGame(id.into()))?;
        self.delete_game(id)?;
        let mut preparer = Prepared::builder();
        preparer.add(game);
        self.write_rows(id, source, &mut preparer.finish())
    }

    /// Deletes a committed game.
    pub(crate) fn delete_game(&mut self, id: Id) -> Result<()> {
        self.stale.insert(id);
        self.database.execute("DELETE FROM game_rows WHERE id = ?", [id as i64]).map(drop)
    }

    fn write_rows(&mut self, first: Id, source: u32, games: &mut Prepared) -> Result<()> {
        let (database, rows) = (self.database, &mut games.rows);
        // Neighbours often share an event or a player, and comparing is quicker than looking up.
        let (mut last_event, mut last_players) = (None, [None; 2]);
        for (id, ((head, facts), opening)) in
            (first..).zip(rows.heads.iter_mut().zip(&mut games.facts).zip(&games.openings))
        {
            let text = |place: usize| &rows.text[head.texts[place].clone()];
            let mut player = |name| match last_players.into_iter().flatten().find(|&(other, _)| other == name) {
                Some(same) => Ok(same),
                None => self.players.id(database, name, "").map(|(id, _)| (name, id)),
            };
            let (white, black, place) = (player(text(WHITE))?, player(text(BLACK))?, [text(EVENT), text(SITE)]);
            let (event, at_its_site) = match last_event {
                Some((other, found)) if other == place => found,
                _ => self.events.id(database, place[0], place[1])?,
            };
            (last_event, last_players) = (Some((place, (event, at_its_site))), [Some(white), Some(black)]);
            (head.names, head.has_own_site) = ([white.1, black.1, event], !at_its_site);
            head.opening = opening.map_or(Ok(0), |named| self.openings.id(database, named))?;
            (head.id, head.source) = (id, source);
            head.checksum ^= id_mix(id);
            facts.set_ids(head);
        }
        self.row_bytes += rows.bytes.len() + rows.text.len();
        database.insert_rows(rows)
    }

    /// Brings the index up to date with the rows.
    pub(crate) fn index(&mut self) -> Result<()> {
        let fresh = std::mem::take(&mut self.fresh);
        if fresh.span() > 0 {
            self.database.write_segment(&fresh)?;
            self.database.execute("UPDATE counters SET last_game = ?", [self.last_game as i64])?;
        }
        drop(fresh);
        let stale = std::mem::take(&mut self.stale);
        if !stale.is_empty() {
            for segment in
                self.database.segments()?.iter().filter(|segment| stale.range(segment.ids()).next().is_some())
            {
                self.reindex(&[*segment])?;
            }
        }
        Ok(())
    }

    /// Brings the index up to date, commits, and begins the next transaction.
    pub(crate) fn commit(&mut self) -> Result<()> {
        self.index()?;
        self.write_fingerprints()?;
        self.row_bytes = 0;
        Ok(self.database.link().execute_batch("COMMIT; BEGIN IMMEDIATE")?)
    }

    /// Commits, after merging the small segments at the end so that many small imports leave few.
    pub(crate) fn finish(mut self) -> Result<()> {
        self.commit()?;
        let segments = self.database.segments()?;
        let count = self.segments_to_merge(&segments);
        if count < 2 {
            return Ok(());
        }
        match self.reindex(&segments[segments.len() - count..]) {
            // The games are safe, and the next import will merge.
            Err(Error::Cancelled) => Ok(()),
            outcome => outcome.and_then(|()| self.commit()),
        }
    }

    /// A segment joins those after it unless it is over four times their size, which leaves a
    /// logarithmic number. A large new segment is never rebuilt just to take in a small one.
    fn segments_to_merge(&self, segments: &[Segment]) -> usize {
        let (Some(last), max_span) = (segments.last(), self.database.tuning.max_span as u64) else {
            return 0;
        };
        let mut tail = last.positions;
        let joins = |segment: &&Segment| {
            let comparable = segment.positions <= 4 * tail && (tail <= 4 * segment.positions || tail < 1 << 20);
            tail += segment.positions;
            comparable && last.ids().end - segment.first <= max_span && tail * 16 <= self.memory as u64 / 4
        };
        1 + segments.iter().rev().skip(1).take_while(joins).count()
    }

    /// Replaces adjacent segments with new ones made from their rows.
    fn reindex(&self, segments: &[Segment]) -> Result<()> {
        segments.iter().try_for_each(|segment| self.database.drop_segment(segment))?;
        let ids = segments.first().map_or(0, |first| first.first)..segments.last().map_or(0, |last| last.ids().end);
        match self.index_range(ids, &())?.first() {
            Some(id) => Err(Error::Damaged(format!("game {id} cannot be read"))),
            None => Ok(()),
        }
    }

    /// Makes segments for ids that have none, and returns the games that cannot be read.
    pub(super) fn index_range(&self, ids: Range<Id>, progress: &dyn Observer) -> Result<Vec<Id>> {
        let (mut segment, mut damaged) = (SegmentBuilder::default(), Vec::new());
        self.database.replay_range(ids.clone(), |chunk| {
            check_cancelled(self.observer)?;
            progress.progress(Progress::of_games(chunk.first - ids.start, ids.end - ids.start));
            if self.is_full(&segment, chunk.facts.len()) {
                self.database.write_segment(&std::mem::take(&mut segment))?;
            }
            segment.add(chunk.first, &chunk.facts, chunk.run);
            damaged.extend(chunk.damaged);
            Ok(())
        })?;
        self.database.write_segment(&segment)?;
        Ok(damaged)
    }
}
