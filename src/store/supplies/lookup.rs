//! Finds supplies by their fingerprints during an import, in bounded memory.

use fixedbitset::FixedBitSet;
use foldhash::{HashMap, HashSet};
use rusqlite::{Connection, OptionalExtension};

use super::Supply;
use crate::Result;
use crate::store::open::READING_CACHE;
use crate::store::{Database, Id, SourceId, Writer};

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
        let found = self.in_memory.get(&fingerprint).copied();
        let Some(overflow) = &self.overflow else { return Ok(found) };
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
    /// What all sources have supplied, or `only` some fingerprints of it.
    pub(crate) fn supplied_games(&mut self, only: Option<&HashSet<u64>>, max_bytes: usize) -> Result<SuppliedGames> {
        self.write_supplies()?;
        let (database, mut all) =
            (self.database(), SuppliedGames { in_memory: HashMap::default(), max_bytes, overflow: None });
        // Testing a bit is quicker than hashing, and rules out nearly all.
        let bit = |fingerprint: u64| usize::from(fingerprint as u16);
        let mut bits = FixedBitSet::with_capacity(1 << 16);
        only.into_iter().flatten().for_each(|&fingerprint| bits.insert(bit(fingerprint)));
        let wanted = |body: &[u8]| {
            let mut wanted = Vec::new();
            let keep = |supply @ Supply { fingerprint, game }| {
                if only.is_none_or(|only| bits.contains(bit(fingerprint)) && only.contains(&fingerprint)) && game > 0 {
                    wanted.push(supply);
                }
            };
            super::decode_each(body, keep).map(|()| wanted)
        };
        // These pages are read once. After an error the writer is not used again.
        database.connection().execute_batch(READING_CACHE)?;
        for id in database.all_supply_rows()? {
            let (source, supplies) = database.decoded_supplies(id, &wanted)?;
            for supply in supplies {
                // The first source wins, unless the text also became another game that is still there.
                let other = all.get(supply.fingerprint)?.map(|(_, game)| game);
                if other.is_none() || other != Some(supply.game) && database.present_id(supply.game)?.is_some() {
                    all.insert(source, supply)?;
                }
            }
        }
        self.use_writing_cache().map(|()| all)
    }
}
