//! The `supplies` table: the texts that each source has supplied, and the games that they became.
//!
//! A blob is a sealed list. An entry is a fingerprint in eight bytes, and then how far its game's id is
//! from the one after the last entry's, as a varint with the sign in the low bit.

use std::collections::{BTreeMap, BTreeSet};

use foldhash::{HashMap, HashSet};
use rusqlite::{Connection, OptionalExtension};
use xxhash_rust::xxh3::xxh3_64;

use super::bytes::{Cursor, put_varint, seal, unseal};
use super::undo::Table;
use super::{Database, Id, Prepared, Row, SourceId, Writer};
use crate::game::Game;
use crate::notation::Notation;
use crate::{Error, Result};

/// A row grows to many pages, since it may waste most of one.
const ROW_ENTRIES: usize = 32 << 10;

/// One text of a source.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) struct Supply {
    pub fingerprint: u64,
    /// 0 if it was set aside, or if a database of format 1 could not tell.
    pub game: Id,
}

/// One of the texts that a game came from.
pub(crate) struct SourceText {
    pub source: SourceId,
    pub fingerprint: u64,
}

/// The fingerprint that an edited game has when its database is imported: its text's, with this many bits changed.
const VERSION_BITS: u32 = 24;

/// What the fingerprints of all versions of one game of a database share.
pub(crate) fn lineage(fingerprint: u64) -> u64 {
    fingerprint >> VERSION_BITS
}

/// The fingerprints under which a database gives its games to an import. They are those of the texts that the games
/// came from, so that two databases made from one file give each game once.
#[derive(Default)]
pub(crate) struct GivenFingerprints {
    first: Id,
    /// By id from `first`, with 0 where the text is not known.
    texts: Vec<u64>,
}

impl GivenFingerprints {
    /// The ids of one pass over the supplies, which bounds the memory.
    const WINDOW: u64 = 1 << 21;

    pub(crate) fn of(&mut self, database: &Database, row: Row) -> Result<u64> {
        let id = row.id();
        if !(self.first..self.first + self.texts.len() as u64).contains(&id) {
            self.load_from(database, id)?;
        }
        Ok(match self.texts[(id - self.first) as usize] {
            0 => row.fingerprint(),
            text if database.is_edited(id)? => {
                text ^ (xxh3_64(&row.fingerprint().to_le_bytes()) >> (64 - VERSION_BITS)).max(1)
            }
            text => text,
        })
    }

    /// Finds the first text that stands for each game's present version.
    fn load_from(&mut self, database: &Database, first: Id) -> Result<()> {
        let last = database.number("SELECT max(id) FROM game_rows", [])? as Id;
        (self.first, self.texts) = (first, vec![0; Self::WINDOW.min(last.saturating_sub(first) + 1) as usize]);
        let (merged, corrected) = (database.merged_games()?, database.corrected_texts()?);
        for row in database.all_supply_rows()? {
            for Supply { fingerprint, game } in database.supplies(row)?.1 {
                let id = merged.kept(game);
                if let Some(text @ 0) = self.texts.get_mut(id.wrapping_sub(first) as usize)
                    && !corrected.contains(&(id, fingerprint))
                {
                    *text = fingerprint;
                }
            }
        }
        Ok(())
    }
}

fn encode(supplies: &[Supply], source: SourceId) -> Vec<u8> {
    let (mut blob, mut last) = (Vec::with_capacity(9 * supplies.len() + 16), 0);
    for supply in supplies {
        let step = supply.game.wrapping_sub(std::mem::replace(&mut last, supply.game) + 1) as i64;
        blob.extend(supply.fingerprint.to_le_bytes());
        put_varint(&mut blob, (step << 1 ^ step >> 63) as u64);
    }
    seal(blob, source.into())
}

pub(super) fn decode(body: &[u8]) -> Option<Vec<Supply>> {
    let (mut blob, mut supplies, mut game) = (Cursor(body), Vec::with_capacity(body.len() / 9), 0_u64);
    while !blob.0.is_empty() {
        let (fingerprint, step) = (u64::from_le_bytes(blob.array()?), blob.varint::<u64>()?);
        game = game.wrapping_add(1).wrapping_add(step >> 1 ^ (step & 1).wrapping_neg());
        supplies.push(Supply { fingerprint, game });
    }
    Some(supplies)
}

/// A private database for what does not fit in memory.
fn scratch_database(schema: &str, cache_bytes: usize) -> Result<Connection> {
    let connection = Connection::open("")?;
    let cache = cache_bytes / 1024 + 1;
    connection.execute_batch(&format!("PRAGMA journal_mode = OFF; PRAGMA cache_size = -{cache}; BEGIN; {schema}"))?;
    Ok(connection)
}

/// What one source supplied before, and which of it has been met again.
pub(crate) enum SeenFingerprints {
    /// Sorted.
    InMemory(Vec<Supply>, Vec<bool>),
    /// For a source too large for the memory allowed. What is met is deleted.
    OnDisk(Connection),
}

impl SeenFingerprints {
    /// The game of a fingerprint, if it was supplied. Each is used up, so a game that a file holds twice comes in twice.
    pub(crate) fn take(&mut self, fingerprint: u64) -> Result<Option<Id>> {
        match self {
            SeenFingerprints::InMemory(supplies, met) => {
                let first = supplies.partition_point(|other| other.fingerprint < fingerprint);
                let end = first + supplies[first..].partition_point(|other| other.fingerprint == fingerprint);
                // From the end, so that a game comes before a failed attempt at the same text.
                let unmet = met[first..end].partition_point(|&met| !met).checked_sub(1).map(|place| first + place);
                Ok(unmet.inspect(|&place| met[place] = true).map(|place| supplies[place].game))
            }
            SeenFingerprints::OnDisk(connection) => {
                let sql = "DELETE FROM seen WHERE rowid =
                    (SELECT rowid FROM seen WHERE fingerprint = ? ORDER BY game DESC LIMIT 1) RETURNING game";
                let game = connection.prepare_cached(sql)?.query_row([fingerprint as i64], |row| row.get::<_, i64>(0));
                Ok(game.optional()?.map(|game| game as Id))
            }
        }
    }

    /// Shows `visit` the supplies that have not been met.
    pub(crate) fn each_unmet(&self, mut visit: impl FnMut(Supply) -> Result<()>) -> Result<()> {
        match self {
            SeenFingerprints::InMemory(supplies, met) => {
                supplies.iter().zip(met).filter(|(_, met)| !**met).try_for_each(|(supply, _)| visit(*supply))
            }
            SeenFingerprints::OnDisk(connection) => {
                let read = |row: &rusqlite::Row| {
                    Ok(Supply { fingerprint: row.get::<_, i64>(0)? as u64, game: row.get::<_, i64>(1)? as Id })
                };
                connection.prepare("SELECT * FROM seen")?.query_map([], read)?.try_for_each(|supply| visit(supply?))
            }
        }
    }
}

/// For each fingerprint, a source that has supplied it and the game that it became.
pub(crate) struct SuppliedGames {
    in_memory: HashMap<u64, (SourceId, Id)>,
    max_bytes: usize,
    overflow: Option<Connection>,
}

impl SuppliedGames {
    /// What an entry takes in a table that has just doubled.
    const ENTRY_BYTES: usize = 56;

    pub(crate) fn get(&self, fingerprint: u64) -> Result<Option<(SourceId, Id)>> {
        let (found, Some(overflow)) = (self.in_memory.get(&fingerprint).copied(), &self.overflow) else {
            return Ok(self.in_memory.get(&fingerprint).copied());
        };
        let read = |row: &rusqlite::Row| Ok((row.get(0)?, row.get::<_, i64>(1)? as Id));
        let mut select = overflow.prepare_cached("SELECT source, game FROM supplied WHERE fingerprint = ?")?;
        Ok(select.query_row([fingerprint as i64], read).optional()?.or(found))
    }

    /// Notes a supply, in place of any other of that text.
    pub(crate) fn insert(&mut self, source: SourceId, Supply { fingerprint, game }: Supply) -> Result<()> {
        if self.overflow.is_none() && self.in_memory.len() * SuppliedGames::ENTRY_BYTES >= self.max_bytes {
            let schema = "CREATE TABLE supplied (fingerprint INTEGER PRIMARY KEY, source, game)";
            self.overflow = Some(scratch_database(schema, self.max_bytes / 2)?);
        }
        match &self.overflow {
            None => _ = self.in_memory.insert(fingerprint, (source, game)),
            Some(overflow) => {
                let row = (fingerprint as i64, source, game as i64);
                overflow.prepare_cached("INSERT OR REPLACE INTO supplied VALUES (?, ?, ?)")?.execute(row)?;
            }
        }
        Ok(())
    }
}

impl Database {
    /// A row's source and its supplies.
    pub(super) fn supplies(&self, id: i64) -> Result<(SourceId, Vec<Supply>)> {
        let read = |row: &rusqlite::Row| {
            let source: SourceId = row.get(0)?;
            Ok(unseal(row.get_ref(1)?.as_blob()?, source.into()).and_then(decode).map(|supplies| (source, supplies)))
        };
        let found = self.select("SELECT source, data FROM supplies WHERE id = ?", [id], read)?.pop().flatten();
        found.ok_or_else(|| Error::Damaged("the record of what has been imported cannot be read".to_owned()))
    }

    fn all_supply_rows(&self) -> Result<Vec<i64>> {
        self.select("SELECT id FROM supplies ORDER BY id", [], |row| row.get(0))
    }

    fn supply_rows(&self, source: Option<SourceId>) -> Result<Vec<i64>> {
        self.select("SELECT id FROM supplies WHERE source = ? ORDER BY id", [source], |row| row.get(0))
    }

    /// What a source has supplied so far.
    pub(crate) fn seen_fingerprints(&self, source: Option<SourceId>, max_bytes: usize) -> Result<SeenFingerprints> {
        let bytes = self.number("SELECT sum(length(data)) FROM supplies WHERE source = ?", [source])? as usize;
        let mut rows = self.supply_rows(source)?.into_iter().map(|id| self.supplies(id));
        if 2 * bytes <= max_bytes {
            let mut all = Vec::with_capacity(bytes / 9);
            rows.try_for_each(|row| row.map(|(_, supplies)| all.extend(supplies)))?;
            all.sort_unstable();
            let met = vec![false; all.len()];
            return Ok(SeenFingerprints::InMemory(all, met));
        }
        let connection = scratch_database("CREATE TABLE seen (fingerprint, game)", max_bytes)?;
        for row in rows {
            let mut insert = connection.prepare_cached("INSERT INTO seen VALUES (?, ?)")?;
            row?.1
                .iter()
                .try_for_each(|supply| insert.execute([supply.fingerprint as i64, supply.game as i64]).map(drop))?;
        }
        connection.execute_batch("CREATE INDEX by_fingerprint ON seen (fingerprint, game)")?;
        Ok(SeenFingerprints::OnDisk(connection))
    }
}

impl Writer<'_> {
    pub(crate) fn add_supply(&mut self, source: SourceId, supply: Supply) -> Result<()> {
        if self.supplies.0 != source || self.supplies.1.len() >= ROW_ENTRIES {
            self.write_supplies()?;
            self.supplies.0 = source;
        }
        self.supplies.1.push(supply);
        Ok(())
    }

    /// Adds a game that was entered here, as though a source had supplied its PGN, and returns its id.
    pub(crate) fn add_entered(&mut self, source: SourceId, game: &Game) -> Result<Id> {
        let fingerprint = xxh3_64(game.to_pgn(Notation::San).trim().as_bytes());
        let id = self.add_games(source, Prepared::of(game))?;
        self.add_supply(source, Supply { fingerprint, game: id }).map(|()| id)
    }

    pub(crate) fn each_supply(&mut self, source: SourceId, mut visit: impl FnMut(Supply)) -> Result<()> {
        self.write_supplies()?;
        for id in self.database().supply_rows(Some(source))? {
            self.database().supplies(id)?.1.into_iter().for_each(&mut visit);
        }
        Ok(())
    }

    /// The known texts of some games. It reads all that their sources have supplied.
    pub(crate) fn texts_of_games(&mut self, games: &[Id]) -> Result<BTreeMap<Id, Vec<SourceText>>> {
        let (database, mut sources, mut texts) = (self.database(), BTreeSet::new(), BTreeMap::new());
        if games.is_empty() {
            return Ok(texts);
        }
        for &id in games {
            sources.extend(database.sources_of(id)?);
            texts.insert(id, Vec::new());
        }
        let merged = database.merged_games()?;
        for source in sources {
            self.each_supply(source, |Supply { fingerprint, game }| {
                if let Some(texts) = texts.get_mut(&merged.kept(game)) {
                    texts.push(SourceText { source, fingerprint });
                }
            })?;
        }
        Ok(texts)
    }

    pub(super) fn write_supplies(&mut self) -> Result<()> {
        let (source, supplies) = (self.supplies.0, std::mem::take(&mut self.supplies.1));
        if !supplies.is_empty() {
            self.insert_row(Table::Supplies, "(NULL, ?, ?)", (source, encode(&supplies, source)))?;
        }
        Ok(())
    }

    /// Whether any other source has supplied anything.
    pub(crate) fn has_other_supplies(&mut self, source: SourceId) -> Result<bool> {
        self.write_supplies()?;
        Ok(self.database().number("SELECT 1 FROM supplies WHERE source < ?1 OR source > ?1 LIMIT 1", [source])? == 1)
    }

    /// What all sources have supplied, or `only` some fingerprints of it.
    pub(crate) fn supplied_games(&mut self, only: Option<&HashSet<u64>>, max_bytes: usize) -> Result<SuppliedGames> {
        self.write_supplies()?;
        let (database, mut all) =
            (self.database(), SuppliedGames { in_memory: HashMap::default(), max_bytes, overflow: None });
        for id in database.all_supply_rows()? {
            let (source, supplies) = database.supplies(id)?;
            let is_wanted =
                |supply: &Supply| supply.game > 0 && only.is_none_or(|only| only.contains(&supply.fingerprint));
            for supply in supplies.into_iter().filter(is_wanted) {
                // The first source is wanted, but of two games from one text, one that is still there.
                let rival = all.get(supply.fingerprint)?.map(|(_, game)| game);
                if rival.is_none() || rival != Some(supply.game) && database.present_id(supply.game)?.is_some() {
                    all.insert(source, supply)?;
                }
            }
        }
        Ok(all)
    }

    /// Makes a source forget some of its supplies.
    pub(crate) fn remove_supplies(&mut self, source: SourceId, unwanted: &HashSet<Supply>) -> Result<()> {
        self.write_supplies()?;
        for id in self.database().supply_rows(Some(source))? {
            let (_, mut supplies) = self.database().supplies(id)?;
            if supplies.iter().any(|supply| unwanted.contains(supply)) {
                supplies.retain(|supply| !unwanted.contains(supply));
                self.save_rows(Table::Supplies, "id = ?", [id])?;
                self.database()
                    .execute("UPDATE supplies SET data = ? WHERE id = ?", (encode(&supplies, source), id))?;
            }
        }
        Ok(())
    }
}
