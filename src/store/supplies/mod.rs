//! The `supplies` table: the texts that each source has supplied, and the games that they became.
//!
//! A blob is a sealed list. An entry is a fingerprint in eight bytes, and then how far its game's id is
//! from the one after the last entry's, as a varint with the sign in the low bit.

mod given;
mod lookup;

use std::collections::{BTreeMap, BTreeSet};

use foldhash::HashSet;
use xxhash_rust::xxh3::xxh3_64;

pub(crate) use self::given::{GivenFingerprints, lineage};
pub(crate) use self::lookup::{SeenFingerprints, SuppliedGames};
use super::bytes::{Cursor, put_varint, seal, unseal};
use super::undo::Table;
use super::{Database, Id, Prepared, SourceId, Writer};
use crate::game::Game;
use crate::notation::Notation;
use crate::{Error, Result};

/// A row may waste most of its last page, so it is made many pages long.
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
    let mut supplies = Vec::with_capacity(body.len() / 9);
    decode_each(body, |supply| supplies.push(supply)).map(|()| supplies)
}

#[inline(always)]
fn decode_each(body: &[u8], mut visit: impl FnMut(Supply)) -> Option<()> {
    let (mut blob, mut game) = (Cursor(body), 0_u64);
    while !blob.0.is_empty() {
        let (fingerprint, step) = (u64::from_le_bytes(blob.array()?), blob.varint::<u64>()?);
        game = game.wrapping_add(1).wrapping_add(step >> 1 ^ (step & 1).wrapping_neg());
        visit(Supply { fingerprint, game });
    }
    Some(())
}

impl Database {
    /// The known texts of some games. It reads all that their sources have supplied.
    pub(super) fn texts_of_games(&self, games: &[Id]) -> Result<BTreeMap<Id, Vec<SourceText>>> {
        let (mut sources, mut texts) = (BTreeSet::new(), BTreeMap::new());
        if games.is_empty() {
            return Ok(texts);
        }
        for &id in games {
            sources.extend(self.sources_of(id)?);
            texts.insert(id, Vec::new());
        }
        let merged = self.merged_games()?;
        for source in sources {
            for row in self.supply_rows(Some(source))? {
                for Supply { fingerprint, game } in self.supplies(row)?.1 {
                    if let Some(texts) = texts.get_mut(&merged.kept(game)) {
                        texts.push(SourceText { source, fingerprint });
                    }
                }
            }
        }
        Ok(texts)
    }

    /// A row's source and its supplies.
    pub(super) fn supplies(&self, id: i64) -> Result<(SourceId, Vec<Supply>)> {
        self.decoded_supplies(id, &decode)
    }

    fn decoded_supplies(
        &self,
        id: i64,
        decode: &dyn Fn(&[u8]) -> Option<Vec<Supply>>,
    ) -> Result<(SourceId, Vec<Supply>)> {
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

    /// [`Database::texts_of_games`], with the supplies that wait to be written.
    pub(crate) fn texts_of_games(&mut self, games: &[Id]) -> Result<BTreeMap<Id, Vec<SourceText>>> {
        if !games.is_empty() {
            self.write_supplies()?;
        }
        self.database().texts_of_games(games)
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
