//! The fingerprints that a database's games have when it is imported into another.

use xxhash_rust::xxh3::xxh3_64;

use super::Supply;
use crate::Result;
use crate::store::{Database, Id, Row};

/// The fingerprint that an edited game has when its database is imported: its text's, with this many bits changed.
const VERSION_BITS: u32 = 24;

/// What the fingerprints of all versions of one game of a database share.
pub(crate) fn lineage(fingerprint: u64) -> u64 {
    fingerprint >> VERSION_BITS
}

/// A game has the fingerprint of the text that it came from, so that two databases made from one file give it once.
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
