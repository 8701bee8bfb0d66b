//! The one writer of a database: its transactions, and its changes to games.

use super::checkpoint::Checkpointer;
use super::interner::{Interner, OpeningInterner};
use super::lock::Lock;
use super::open::READING_CACHE;
use super::rows::{BLACK, EVENT, SITE, WHITE};
use super::segment::SegmentBuilder;
use super::undo::UndoLog;
use super::upkeep::StaleGames;
use super::{Database, Id, Names, Prepared, Snapshot, SourceId, Supply};
use crate::diagnostics::{Diagnostic, Observer, Topic};
use crate::game::Game;
use crate::{Error, Result};

pub(crate) const DEFAULT_MEMORY: usize = 1 << 30;

/// A commit that has been reported survives a power cut, and what is deleted is overwritten.
pub(super) const SAFE_WRITING: &str = match cfg!(test) {
    // Unit tests commit often.
    true => "PRAGMA synchronous = OFF; PRAGMA secure_delete = ON",
    false => "PRAGMA synchronous = EXTRA; PRAGMA fullfsync = ON; PRAGMA secure_delete = ON",
};

/// Pages that have been committed give way to new ones, while changed ones may wait in greater number.
fn writing_cache(memory: usize) -> String {
    format!("PRAGMA cache_size = -{}; PRAGMA cache_spill = -{}", memory / 32 / 1024, memory / 5 / 1024)
}

/// A series of transactions. What is not committed is rolled back on drop.
///
/// Queries through [`Writer::database`] see the rows as changed so far, but the index as of the
/// last [`Writer::update_index`].
pub(crate) struct Writer<'a> {
    database: &'a Database,
    pub(super) observer: &'a dyn Observer,
    pub(super) memory: usize,
    players: Interner,
    events: Interner,
    pub(super) openings: OpeningInterner,
    pub(super) last_game: Id,
    /// The games added since the index was brought up to date.
    pub(super) fresh: SegmentBuilder,
    /// The games changed or deleted since then.
    pub(super) stale: StaleGames,
    /// Roughly what this transaction has written.
    pub(super) row_bytes: usize,
    /// A source, and those of its supplies that wait to be written as one row.
    pub(super) supplies: (SourceId, Vec<Supply>),
    pub(super) undo: Option<UndoLog>,
    /// Whether the aliases of a player go with his or her last game, so that the name does not stay in the file.
    pub(crate) forgets_aliases: bool,
    /// The games deleted, of all that there were.
    deleted: (u64, u64),
    checkpointer: Checkpointer,
    /// Whether this transaction's commit will wait for the disk.
    is_syncing: bool,
    _transaction: Snapshot<'a>,
    _lock: Lock,
}

impl<'a> Writer<'a> {
    /// Waits for any other writer. `memory` is for the whole job, of which the writer takes two thirds.
    /// No snapshot of `database` may be open.
    pub(crate) fn new(database: &'a Database, memory: usize, observer: &'a dyn Observer) -> Result<Writer<'a>> {
        if let Some(cause) = database.read_only {
            return Err(Error::open(database.path(), cause));
        }
        let lock = Lock::acquire(database, observer)?;
        let mut connection = database.connection();
        // With a write-ahead log, readers and the writer never wait for each other.
        connection.execute_batch("PRAGMA journal_mode = WAL; PRAGMA wal_autocheckpoint = 0")?;
        connection.execute_batch(SAFE_WRITING)?;
        connection.execute_batch(&format!("{}; BEGIN IMMEDIATE", writing_cache(memory)))?;
        connection.snapshots += 1;
        drop(connection);
        let transaction = Snapshot(database);
        Ok(Writer {
            database,
            observer,
            memory,
            players: Interner::new(database, Names::Players, memory / 6)?,
            events: Interner::new(database, Names::Events, memory / 48)?,
            openings: OpeningInterner::default(),
            last_game: database.number("SELECT last_game FROM counters", [])? as Id,
            fresh: SegmentBuilder::default(),
            stale: StaleGames::default(),
            row_bytes: 0,
            supplies: Default::default(),
            undo: None,
            forgets_aliases: false,
            deleted: (0, database.game_count()?),
            checkpointer: Checkpointer::default(),
            is_syncing: true,
            _transaction: transaction,
            _lock: lock,
        })
    }

    pub(crate) fn database(&self) -> &'a Database {
        self.database
    }

    pub(super) fn use_writing_cache(&self) -> Result<()> {
        Ok(self.database.connection().execute_batch(&writing_cache(self.memory))?)
    }

    /// The highest id that has been used.
    pub(crate) fn last_game(&self) -> Id {
        self.last_game
    }

    /// Whether to commit before adding `games` more.
    pub(crate) fn should_commit(&self, games: usize) -> bool {
        self.is_full(&self.fresh, games) || self.row_bytes > self.memory / 10
    }

    /// Adds games under the next ids, and returns the first of those.
    pub(crate) fn add_games(&mut self, source: SourceId, mut games: Prepared) -> Result<Id> {
        let first = self.last_game + 1;
        if games.len() > 0 {
            self.write_rows(first, source, &mut games)?;
            self.last_game += games.len() as u64;
            self.fresh.add(first, &games.values, games.run);
            self.undo.iter_mut().for_each(|undo| undo.record.added += games.values.len() as u64);
        }
        Ok(first)
    }

    /// Stores another game under a game's id and source.
    pub(crate) fn replace_game(&mut self, id: Id, game: &Game) -> Result<()> {
        let source = self.database.source_of(id)?;
        self.set_row(id, Some((source, game)))
    }

    /// Sets or deletes the row of an id that has been used, and nothing else that names the id.
    pub(super) fn set_row(&mut self, id: Id, new: Option<(SourceId, &Game)>) -> Result<()> {
        let rows = self.database.read_ranges(std::iter::once(id..id + 1), true)?;
        let old = rows.iter().next();
        if let Some(undo) = &mut self.undo {
            undo.save_game(id, old, new.is_some())?;
        }
        self.deleted.0 += u64::from(old.is_some() && new.is_none());
        self.database.execute("DELETE FROM game_rows WHERE id = ?", [id as i64])?;
        self.stale.add(id, rows);
        new.map_or(Ok(()), |(source, game)| self.write_rows(id, source, &mut Prepared::of(game)))
    }

    pub(super) fn write_rows(&mut self, first: Id, source: SourceId, games: &mut Prepared) -> Result<()> {
        let (database, rows) = (self.database, &mut games.rows);
        // Neighbours often share an event or a player, and comparing is quicker than looking up.
        let (mut last_event, mut last_players) = (None, [None; 2]);
        for (id, ((meta, values), opening)) in
            (first..).zip(rows.metas.iter_mut().zip(&mut games.values).zip(&games.openings))
        {
            let text = |place: usize| &rows.text[meta.texts[place].clone()];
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
            (meta.names, meta.has_own_site) = ([white.1, black.1, event], !at_its_site);
            meta.opening = opening.map_or(Ok(0), |opening| self.openings.id(database, opening))?;
            (meta.id, meta.source) = (id, source);
            meta.checksum ^= meta.placement_sum();
            values.set_ids(meta);
        }
        self.row_bytes += rows.size();
        database.insert_rows(rows)
    }

    /// Brings the index up to date, commits, and begins the next transaction.
    ///
    /// Later commits do not wait for the disk until the job ends. A power cut may lose the last of them, each whole.
    pub(crate) fn commit(&mut self) -> Result<()> {
        self.update_index()?;
        // At the end of a long import these segments would have to be read from the disk again.
        self.database.extend_merged_totals(&())?;
        self.end_transaction()?;
        self.checkpointer.start(self.database)?;
        self.is_syncing = false;
        Ok(self.database.connection().execute_batch("PRAGMA synchronous = NORMAL; BEGIN IMMEDIATE")?)
    }

    /// Commits, and waits for the disk.
    pub(super) fn end_last_transaction(&mut self) -> Result<()> {
        self.end_transaction().and_then(|()| self.sync_log())
    }

    /// Makes the earlier commits safe from a power cut. No transaction may be open.
    fn sync_log(&mut self) -> Result<()> {
        if !std::mem::replace(&mut self.is_syncing, true) {
            // Syncing one write syncs the whole log.
            let sql = format!("{SAFE_WRITING}; UPDATE counters SET commits = commits + 1");
            self.database.connection().execute_batch(&sql)?;
        }
        Ok(())
    }

    fn end_transaction(&mut self) -> Result<()> {
        self.update_index()?;
        self.write_supplies()?;
        if self.drop_unused_names()? {
            self.players.forget();
            self.events.forget();
        }
        self.row_bytes = 0;
        // The record reaches the disk first. Until the database names it, it counts for nothing.
        let change = self.undo.as_mut().map(UndoLog::commit).transpose()?.flatten();
        self.database
            .execute("UPDATE counters SET commits = commits + 1, last_change = coalesce(?, last_change)", [change])?;
        Ok(self.database.connection().execute_batch("COMMIT")?)
    }

    /// Commits for the last time, and tidies the file. Tidying can fail, on a full disk, with only a warning.
    pub(crate) fn finish(mut self) -> Result<()> {
        self.end_last_transaction().map(|()| self.tidy_or_warn())
    }

    pub(super) fn tidy_or_warn(mut self) {
        if let Err(cause) = self.tidy() {
            let message = format!("the change is made, but the file could not be tidied: {cause}");
            self.observer.diagnostic(&Diagnostic::about_file(Topic::File, self.database.path().display(), message));
        }
    }

    /// The lock is still ours, so no other writer gets in between.
    fn tidy(&mut self) -> Result<()> {
        let database = self.database;
        let run = |sql| database.connection().execute_batch(sql);
        run("BEGIN IMMEDIATE")?;
        match self.merge_small_segments().and_then(|()| database.extend_merged_totals(self.observer)) {
            // The next writer will merge them.
            Err(Error::Cancelled) => return Ok(()),
            merged => merged.and_then(|()| Ok(run("COMMIT")?))?,
        }
        self.checkpointer.wait();
        // For a small deletion the file is not rewritten; later imports use its free pages.
        let (deleted, before) = self.deleted;
        if deleted > 0 && deleted * 20 >= before {
            run("VACUUM")?;
        }
        // This overwrites deleted text in the file itself. It is left to the last reader if there is one.
        database.connection().busy_timeout(std::time::Duration::ZERO)?;
        let emptied = run("PRAGMA wal_checkpoint(TRUNCATE)");
        database.connection().busy_timeout(super::PATIENCE)?;
        Ok(emptied.and_then(|()| run(READING_CACHE))?)
    }
}

impl Drop for Writer<'_> {
    /// A job that fails or is cancelled reports what it has committed, so that too must reach the disk.
    fn drop(&mut self) {
        // Nothing more can be done about a failure here.
        let _ = self.database.connection().execute_batch("PRAGMA wal_autocheckpoint = 1000; ROLLBACK");
        let _ = self.sync_log();
    }
}
