//! Rewrites the blocks and common rows that some changed games touch.

use std::collections::BTreeMap;

use fixedbitset::FixedBitSet;

use super::build::encode_block;
use super::common::{CommonBlobs, Visit};
use super::lookup::{CommonRow, decode_block};
use super::run::Entry;
use super::{COMMON, LISTED, NO_MOVE, Run, top};
use crate::rules::Move;
use crate::store::bytes::{seal, unseal};
use crate::store::{Columns, Database, Score, Segment};
use crate::{Error, Result};

/// Each key of one game, with its first visit there.
#[derive(Default, PartialEq)]
pub(in crate::store) struct GameKeys(BTreeMap<u64, Entry>);

impl GameKeys {
    /// From the run of that game alone.
    pub(in crate::store) fn of(run: &Run) -> GameKeys {
        GameKeys(run.with_top_bytes(0..256).iter().rev().map(|entry| (entry.key, *entry)).collect())
    }

    fn in_block(&self, segment: &Segment, block: u64) -> impl Iterator<Item = u64> {
        let (bits, first) = (segment.block_bits, block << 1 << (63 - segment.block_bits));
        self.0.range(first..).map(|(&key, _)| key).take_while(move |&key| top(key, bits) == block)
    }
}

/// A common key's row, as it is to be.
enum Common {
    /// As the row at this place in the block is.
    Unchanged(usize),
    Visits(Vec<Visit>),
}

pub(in crate::store) struct IndexPatch<'a> {
    database: &'a Database,
    segment: &'a Segment,
    /// The present keys of the changed games, by offset.
    changed: BTreeMap<u32, GameKeys>,
    /// The same offsets, to be tested quickly.
    is_changed: FixedBitSet,
    /// By block, the keys that gain, lose or change a visit, each with one such visit.
    touched: BTreeMap<u64, BTreeMap<u64, Entry>>,
}

impl<'a> IndexPatch<'a> {
    pub(in crate::store) fn new(database: &'a Database, segment: &'a Segment) -> IndexPatch<'a> {
        IndexPatch {
            database,
            segment,
            changed: BTreeMap::new(),
            is_changed: FixedBitSet::new(),
            touched: BTreeMap::new(),
        }
    }

    /// `rescored` says that the game adds something else to the totals of its positions.
    pub(in crate::store) fn change(&mut self, offset: u32, old: &GameKeys, new: GameKeys, rescored: bool) {
        for (&key, entry) in old.0.iter().chain(&new.0) {
            if old.0.get(&key) != new.0.get(&key) || rescored && entry.next != LISTED {
                self.touched.entry(top(key, self.segment.block_bits)).or_default().insert(key, *entry);
            }
        }
        self.changed.insert(offset, new);
        self.is_changed.grow_and_insert(offset as usize);
    }

    /// The columns must be up to date. `keys_of` gives the present keys of any game of the segment.
    pub(in crate::store) fn write(self, keys_of: impl Fn(u32) -> Result<GameKeys>) -> Result<()> {
        if self.touched.is_empty() {
            return Ok(());
        }
        let columns = Columns::new(self.database, self.segment);
        let score_of = columns.scores()?;
        self.touched.iter().try_for_each(|(&block, keys)| self.write_block(block, keys, &keys_of, &score_of))
    }

    fn write_block(
        &self,
        block: u64,
        touched: &BTreeMap<u64, Entry>,
        keys_of: impl Fn(u32) -> Result<GameKeys>,
        score_of: impl Fn(u32) -> Score,
    ) -> Result<()> {
        let (database, segment, id) = (self.database, self.segment, self.segment.row_id(block << 20));
        let sql = "SELECT data FROM index_blocks WHERE id = ?";
        let (old_keys, mut rare) =
            database.index_blob(sql, segment, id, segment.seed(id), |blob| decode_block(blob, segment))?;
        let mut common: BTreeMap<_, _> = old_keys.iter().copied().zip((0..).map(Common::Unchanged)).collect();
        let is_changed = |game: u32| self.is_changed.contains(game as usize);
        rare.retain(|&(game, _)| !is_changed(game));
        // The unchanged games that had to be replayed.
        let mut replayed = BTreeMap::new();

        for (&key, sample) in touched {
            let visit = |(&game, keys): (&u32, &GameKeys)| keys.0.get(&key).map(|entry| Visit::new(game, entry));
            let (mut visits, short): (Vec<_>, _) =
                (self.changed.iter().filter_map(visit).collect(), segment.short_key(key));
            if let Some(Common::Unchanged(place)) = common.remove(&key) {
                let postings = database.postings(segment, CommonRow(id + place as i64))?;
                let others = postings.into_iter().filter(|posting| !is_changed(posting.offset));
                visits.extend(others.map(|posting| {
                    let next = if sample.next == LISTED { LISTED } else { posting.next.map_or(NO_MOVE, Move::bits) };
                    Visit { game: posting.offset, next, white_to_move: sample.white_to_move() }
                }));
            } else {
                let candidates: Vec<_> =
                    rare.iter().filter(|(_, other)| *other == short).map(|&(game, _)| game).collect();
                if visits.is_empty() || visits.len() + candidates.len() < COMMON.into() {
                    continue;
                }
                for game in candidates {
                    if let std::collections::btree_map::Entry::Vacant(slot) = replayed.entry(game) {
                        slot.insert(keys_of(game)?);
                    }
                }
                visits.extend(replayed.iter().filter_map(visit));
            }
            if visits.len() >= COMMON.into() {
                // The row's own order, which most of them are in already.
                visits.sort_by_key(|visit| (visit.next, visit.game));
                common.insert(key, Common::Visits(visits));
            } else {
                let unchanged = visits.iter().filter(|visit| !is_changed(visit.game));
                rare.extend(unchanged.map(|visit| (visit.game, short)));
            }
        }

        // Two keys of a game may share an entry, so the entries of the games at hand are all made again.
        rare.retain(|(game, _)| !replayed.contains_key(game));
        for (&game, keys) in self.changed.iter().chain(&replayed) {
            let keys = keys.in_block(segment, block).filter(|key| !common.contains_key(key));
            rare.extend(keys.map(|key| (game, segment.short_key(key))));
        }
        let keys: Vec<_> = common.keys().copied().collect();
        let mut rare: Vec<_> = rare.into_iter().map(|(game, short)| game << segment.short_bits() | short).collect();
        rare.sort();
        rare.dedup();
        let blob = seal(encode_block(segment, &keys, &rare), segment.seed(id));
        database.execute("UPDATE index_blocks SET data = ? WHERE id = ?", (blob, id))?;

        // A row's id is its place, so every row is read before any is overwritten.
        let mut rows = Vec::new();
        for (place, row) in common.into_values().enumerate() {
            match row {
                Common::Unchanged(old) if old == place => {}
                Common::Unchanged(old) => rows.push(self.moved_row(id + old as i64, id + place as i64)?),
                Common::Visits(visits) => rows.push(CommonBlobs::new(segment, id + place as i64, &visits, &score_of)),
            }
        }
        let unused = [id + keys.len() as i64, id + old_keys.len() as i64];
        database.execute("DELETE FROM common_positions WHERE id >= ? AND id < ?", unused)?;
        let sql = "INSERT INTO common_positions VALUES (?1, ?2, ?3) ON CONFLICT DO UPDATE SET totals = ?2, games = ?3";
        rows.into_iter().try_for_each(|row| database.execute(sql, (row.id, row.totals, row.games)).map(drop))
    }

    fn moved_row(&self, from: i64, id: i64) -> Result<CommonBlobs> {
        let (old, new) = (self.segment.seed(from), self.segment.seed(id));
        let read = |row: &rusqlite::Row| Ok((row.get::<_, Vec<u8>>(0)?, row.get::<_, Vec<u8>>(1)?));
        let found =
            self.database.select("SELECT totals, games FROM common_positions WHERE id = ?", [from], read)?.pop();
        let resealed = found.and_then(|(totals, games)| {
            let (totals, games) = (unseal(&totals, old)?.to_vec(), unseal(&games, !old)?.to_vec());
            Some(CommonBlobs { id, totals: seal(totals, new), games: seal(games, !new) })
        });
        resealed.ok_or_else(|| Error::Damaged(format!("the index of {} cannot be read", self.segment)))
    }
}
