//! The undo file, in which each change keeps the rows that it replaced. `undo.sql` is its schema.
//!
//! It lies beside the database, so that a copy of the database holds nothing that was deleted. A saved game
//! is its source as a varint and its blob (see `codec::game`). Any other row is a list of [`values`]. Both are sealed.

mod restore;
mod values;

use std::hash::{BuildHasher, RandomState};
use std::path::PathBuf;

use rusqlite::{Connection, OptionalExtension, Params};
use serde::Serialize;
use strum::{IntoStaticStr, VariantArray};

use super::bytes::{put_varint, seal};
use super::codec::game;
use super::writer::SAFE_WRITING;
use super::{Database, Id, PATIENCE, Row, Writer};
use crate::game::GameId;
use crate::{Error, Result};

/// "TABU"
const APPLICATION_ID: i32 = 0x5441_4255;
/// Older changes are forgotten.
const MAX_CHANGES: usize = 1000;
const GAMES: &str = "games";

/// The tables whose rows are saved as they are. Names and the index follow from the games.
#[derive(Clone, Copy, IntoStaticStr, VariantArray)]
#[strum(serialize_all = "snake_case")]
pub(super) enum Table {
    Aliases,
    EarlierVersions,
    EditedGames,
    MergedGames,
    Rejects,
    SharedGames,
    Sources,
    Supplies,
}

/// Names one change to one database.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct ChangeId(i64);

/// A change that can be undone.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct ChangeRecord {
    /// Its name.
    #[serde(skip)]
    pub id: ChangeId,
    /// When it was made, in UTC: `2024-01-31T18:04:05Z`.
    pub time: String,
    /// What kind of change it is, such as `import` or `edit`.
    pub command: String,
    /// What it was aimed at.
    pub description: String,
    /// The games that it added.
    pub added: u64,
    /// The games that it changed.
    pub changed: u64,
    /// The games that it removed.
    pub removed: u64,
    #[serde(skip)]
    row: i64,
    #[serde(skip)]
    parent: i64,
    #[serde(skip)]
    last_game: Id,
}

/// The record of a change that is being made.
pub(super) struct UndoLog {
    file: Connection,
    pub(super) record: ChangeRecord,
    has_rows: bool,
}

impl UndoLog {
    /// Saves a row, unless this change has saved it before. Returns whether it was saved now.
    fn save(&mut self, table: &str, row: i64, data: Option<Vec<u8>>) -> Result<bool> {
        self.has_rows = true;
        let values = (self.record.row, table, row, data.map(|data| seal(data, row as u64)));
        Ok(self.file.prepare_cached("INSERT OR IGNORE INTO saved_rows VALUES (?, ?, ?, ?)")?.execute(values)? > 0)
    }

    /// Saves a game's row before it is replaced (`stays`) or deleted.
    pub(super) fn save_game(&mut self, id: Id, old: Option<Row>, stays: bool) -> Result<()> {
        if id > self.record.last_game {
            self.record.added = self.record.added.saturating_sub(u64::from(!stays));
        } else if let Some(old) = old {
            let mut blob = Vec::new();
            put_varint(&mut blob, old.source().into());
            blob.extend(game::encode(&old.game()?));
            let is_first = self.save(GAMES, id as i64, Some(blob))?;
            self.record.changed = (self.record.changed + u64::from(is_first)).saturating_sub(u64::from(!stays));
            self.record.removed += u64::from(!stays);
        }
        Ok(())
    }

    /// Puts the record on the disk and returns its token, unless nothing has changed.
    pub(super) fn commit(&mut self) -> Result<Option<i64>> {
        let ChangeRecord { id, command, description, added, changed, removed, row, parent, last_game, .. } =
            &self.record;
        if !self.has_rows && *added == 0 {
            return Ok(None);
        }
        let [last_game, added, changed, removed] = [last_game, added, changed, removed].map(|&number| number as i64);
        self.file.execute(
            "INSERT OR REPLACE INTO changes VALUES (?, ?, ?, ?, strftime('%Y-%m-%dT%H:%M:%SZ'), ?, ?, ?, ?, ?)",
            (row, id.0, parent, last_game, command, description, added, changed, removed),
        )?;
        self.file.execute_batch("COMMIT; BEGIN")?;
        Ok(Some(id.0))
    }
}

/// The changes that have not been undone, the last first.
fn chain(file: &Connection, mut token: i64, limit: usize) -> Result<Vec<ChangeRecord>> {
    let read = |row: &rusqlite::Row| {
        let count = |name| row.get::<_, i64>(name).map(|count| count as u64);
        Ok(ChangeRecord {
            id: ChangeId(row.get("token")?),
            time: row.get("time")?,
            command: row.get("command")?,
            description: row.get("description")?,
            added: count("added")?,
            changed: count("changed")?,
            removed: count("removed")?,
            row: row.get("id")?,
            parent: row.get("parent")?,
            last_game: count("last_game")?,
        })
    };
    let (mut select, mut changes) = (file.prepare("SELECT * FROM changes WHERE token = ?")?, Vec::new());
    while let Some(change) = select.query_row([token], read).optional()?.filter(|_| changes.len() < limit) {
        token = change.parent;
        changes.push(change);
    }
    Ok(changes)
}

/// Deletes every record but those of `kept`.
fn prune(file: &Connection, kept: &[ChangeRecord]) -> Result<()> {
    let kept = format!("{:?}", kept.iter().map(|change| change.row).collect::<Vec<_>>());
    let others = "FROM changes WHERE id NOT IN (SELECT value FROM json_each(?))";
    file.execute(&format!("DELETE FROM saved_rows WHERE change IN (SELECT id {others})"), [&kept])?;
    file.execute(&format!("DELETE {others}"), [&kept])?;
    Ok(())
}

impl Database {
    /// The path of the file that holds what is needed to undo changes, deleted games among it.
    pub fn undo_path(&self) -> PathBuf {
        self.side_file("-undo")
    }

    /// `None` if there is no such file, and it is not to be created.
    fn open_undo_file(&self, create: bool) -> Result<Option<Connection>> {
        let path = self.undo_path();
        let is_new = !path.metadata().is_ok_and(|file| file.len() > 0);
        if is_new && !create {
            return Ok(None);
        }
        let open = || -> Result<Connection, Box<dyn std::error::Error>> {
            let file = Connection::open(&path)?;
            file.busy_timeout(PATIENCE)?;
            file.execute_batch(SAFE_WRITING)?;
            let is_empty = file.query_row("SELECT count(*) = 0 FROM sqlite_schema", [], |row| row.get(0))?;
            if is_empty && create {
                // It is as private as the database.
                std::fs::set_permissions(&path, self.path.metadata()?.permissions())?;
                let schema = include_str!("../undo.sql");
                file.execute_batch(&format!(
                    "PRAGMA auto_vacuum = FULL; BEGIN; {schema} PRAGMA application_id = {APPLICATION_ID}; COMMIT"
                ))?;
            } else if !is_empty
                && file.pragma_query_value(None, "application_id", |row| row.get(0)) != Ok(APPLICATION_ID)
            {
                return Err("it is another program's".into());
            }
            Ok(file)
        };
        let unusable = |cause| {
            Error::open(&path, format!("cannot use this undo file: {cause}; without it, only the history is lost"))
        };
        let file = open().map_err(unusable)?;
        Ok(file.table_exists(None, "changes")?.then_some(file))
    }

    fn last_change(&self) -> Result<i64> {
        self.number("SELECT last_change FROM counters", [])
    }

    /// The changes that can be undone, the last first. At most 1,000 are kept.
    ///
    /// # Errors
    /// [`Error::Open`] if the undo file cannot be read.
    pub fn history(&self) -> Result<Vec<ChangeRecord>> {
        let last = self.last_change()?;
        self.open_undo_file(false)?.map_or(Ok(Vec::new()), |file| chain(&file, last, MAX_CHANGES))
    }

    /// The games that a change added or changed and that are still there, which undoing it removes or replaces.
    ///
    /// # Errors
    /// As for [`Database::history`].
    pub fn games_touched_by(&self, change: &ChangeRecord) -> Result<Vec<GameId>> {
        let (mut ids, read) = (Vec::new(), |row: &rusqlite::Row| Ok(row.get::<_, i64>(0)? as Id));
        if let Some(file) = self.open_undo_file(false)? {
            let mut select =
                file.prepare("SELECT row FROM saved_rows WHERE change = ? AND source_table = ? ORDER BY row")?;
            for id in select.query_map((change.row, GAMES), read)? {
                let id = id?;
                ids.extend(self.present_id(id)?.filter(|&present| present == id));
            }
        }
        ids.extend(self.select("SELECT id FROM game_rows WHERE id > ?", [change.last_game as i64], read)?);
        Ok(ids.into_iter().map(GameId).collect())
    }
}

impl Writer<'_> {
    /// Records what follows as a change that can be undone: a new one, unless `continues` is still the last.
    pub(crate) fn record_change(
        &mut self,
        command: &str,
        description: &str,
        continues: Option<ChangeId>,
    ) -> Result<ChangeId> {
        let Some(file) = self.database().open_undo_file(true)? else { return Ok(ChangeId::default()) };
        let parent = self.database().last_change()?;
        file.execute_batch("BEGIN")?;
        let standing = chain(&file, parent, MAX_CHANGES - 1)?;
        prune(&file, &standing)?;
        let record = standing.first().filter(|last| Some(last.id) == continues).cloned().unwrap_or(ChangeRecord {
            id: ChangeId(RandomState::new().hash_one(std::time::SystemTime::now()) as i64),
            command: command.to_owned(),
            description: description.to_owned(),
            row: standing.first().map_or(1, |last| last.row + 1),
            parent,
            last_game: self.last_game,
            ..ChangeRecord::default()
        });
        Ok(self.undo.insert(UndoLog { file, record, has_rows: false }).record.id)
    }

    /// Saves the rows that meet a condition, before they are updated.
    pub(super) fn save_rows(&mut self, table: Table, condition: &str, params: impl Params) -> Result<()> {
        let (database, table) = (self.database(), <&str>::from(table));
        let Some(undo) = &mut self.undo else { return Ok(()) };
        let connection = database.connection();
        let mut select = connection.prepare_cached(&format!("SELECT * FROM {table} WHERE {condition}"))?;
        let mut rows = select.query(params)?;
        while let Some(row) = rows.next()? {
            undo.save(table, row.get(0)?, Some(values::encode(row)?))?;
        }
        Ok(())
    }

    pub(super) fn delete_rows(&mut self, table: Table, condition: &str, params: impl Params + Clone) -> Result<()> {
        self.save_rows(table, condition, params.clone())?;
        self.database().execute(&format!("DELETE FROM {} WHERE {condition}", <&str>::from(table)), params).map(drop)
    }

    /// Inserts a row, and returns its id.
    pub(super) fn insert_row(&mut self, table: Table, values: &str, params: impl Params) -> Result<i64> {
        let table = <&str>::from(table);
        let id = self.database().execute(&format!("INSERT INTO {table} VALUES {values}"), params)?;
        self.undo.as_mut().map_or(Ok(false), |undo| undo.save(table, id, None)).map(|_| id)
    }

    /// Deletes the undo file.
    pub(crate) fn forget_history(&mut self) -> Result<()> {
        let path = self.database().undo_path();
        match std::fs::remove_file(&path) {
            Err(cause) if cause.kind() != std::io::ErrorKind::NotFound => Err(Error::open(&path, cause)),
            _ => Ok(()),
        }
    }
}
