//! The index of one segment: from the key of a position, a material balance or a note to the games that
//! have it.
//!
//! Keys are dealt into blocks by their top `block_bits`. A block lists its *common* keys in full,
//! and each of those has a row with totals and games. Every other entry keeps only the top
//! `key_bits` of its key, so a lookup yields candidates, which the caller confirms by replay.
//!
//! A block is: the number of common keys and 8 bytes for each; the number of other entries; and
//! a list (see `rice`) of their games, each with its short key: the bits between those two counts.
//! Both are in ascending order with no repeats, so the bytes do not depend on how they were built.

mod build;
mod common;
mod lookup;
mod merged;
mod patch;
mod position;
mod rice;
mod run;
mod totals;

pub(super) use build::{Part, build_part, parts};
pub(super) use common::CommonBlobs;
pub use lookup::{Found, Posting};
#[cfg(any(test, fuzzing))]
pub(super) use lookup::{decode_postings, search_block};
pub(super) use patch::{GameKeys, IndexPatch};
pub(crate) use position::PositionTotals;
pub(super) use run::{Run, RunBuilder};
pub use totals::{Rated, TOP_GAMES, Tally, Totals};

use super::Segment;
use crate::rules::Move;

/// Stands for the move of a game that ends in the position.
const NO_MOVE: u16 = u16::MAX;
/// Stands for the move in the entry of a key that has a list of games and no totals, such as a material balance.
const LISTED: u16 = u16::MAX - 1;

fn next_move(bits: u16) -> Option<Move> {
    (bits != NO_MOVE).then(|| Move::from_bits(bits))
}

/// From this many games in a segment a key is common. About here a row becomes the smaller form.
const COMMON: u8 = 16;

/// The limits of the format. While a block is built, an offset and a short key share 32 bits.
pub(super) const MAX_SPAN: u32 = 1 << 20;
pub(super) const MAX_SHORT_BITS: u32 = 12;

/// The sizes of new segments. A reader needs none of them.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Tuning {
    /// The most ids in a segment.
    pub max_span: usize,
    /// Key bits beyond those that number the entries. Each halves the false candidates.
    pub spare_bits: i32,
    /// Patching one game takes about as long as indexing this many afresh.
    pub patch_cost: usize,
    /// How many positions of a group of segments have merged totals.
    pub merged_positions: usize,
}

impl Default for Tuning {
    fn default() -> Tuning {
        Tuning {
            max_span: 1 << 17,
            spare_bits: 2,
            patch_cost: 256,
            merged_positions: if cfg!(test) { 12 } else { 400 },
        }
    }
}

impl Tuning {
    /// How many changed games are patched into a segment before it is quicker to rebuild it.
    pub(super) fn max_patched(self, segment: &Segment) -> usize {
        segment.games as usize / self.patch_cost
    }

    /// `key_bits` and `block_bits` for a number of entries: a block gets 256 to 512 of them.
    pub(super) fn bits(self, entries: usize) -> (u32, u32) {
        let bits = entries.max(2).next_power_of_two().ilog2();
        let block_bits = bits.saturating_sub(9).min(20);
        (bits.saturating_add_signed(self.spare_bits).clamp(block_bits + 1, block_bits + MAX_SHORT_BITS), block_bits)
    }
}

impl Segment {
    #[inline]
    fn short_bits(&self) -> u32 {
        self.key_bits - self.block_bits
    }

    /// What a block keeps of a rare key.
    #[inline]
    fn short_key(&self, key: u64) -> u32 {
        (key >> (64 - self.key_bits)) as u32 & ((1 << self.short_bits()) - 1)
    }
}

/// The top `bits` of a key.
#[inline]
fn top(key: u64, bits: u32) -> u64 {
    key >> 1 >> (63 - bits)
}

#[test]
fn a_large_segment_has_the_blocks_that_the_format_describes() {
    use std::collections::{BTreeMap, BTreeSet};

    use super::bytes::{Cursor, unseal};

    let games = crate::testing::random_games(20, 1100);
    let scratch = crate::testing::Scratch::with_games(&games, 2000);
    let [segment] = scratch.segments().unwrap()[..] else { panic!("one segment") };
    assert!(segment.block_bits >= 8);
    let mut reached = BTreeMap::<u64, BTreeSet<u32>>::new();
    for (offset, game) in (0..).zip(&games) {
        for key in game.positions().flat_map(|at| [at.key(), at.material().key(at.variant())]) {
            reached.entry(key.0).or_default().insert(offset);
        }
    }
    let mut expected = vec![(Vec::new(), BTreeSet::new()); 1 << segment.block_bits];
    for (key, games) in reached {
        let (common, rare) = &mut expected[top(key, segment.block_bits) as usize];
        if games.len() >= COMMON.into() {
            common.push(key);
        } else {
            rare.extend(games.into_iter().map(|game| (game, segment.short_key(key))));
        }
    }
    let blobs = scratch.select("SELECT id, data FROM index_blocks", [], |row| Ok((row.get(0)?, row.get(1)?))).unwrap();
    assert_eq!(blobs.len(), expected.len());
    for ((id, data), (common, rare)) in blobs.into_iter().zip(expected) {
        let data: Vec<u8> = data;
        let (mut blob, mut entries) = (Cursor(unseal(&data, segment.seed(id)).unwrap()), Vec::new());
        let keys: Vec<_> =
            (0..blob.varint().unwrap()).map(|_: u32| u64::from_le_bytes(blob.array().unwrap())).collect();
        let list =
            rice::List { length: blob.varint().unwrap(), span: segment.span, payload_bits: segment.short_bits() };
        assert_eq!(list.get(blob.0, |game, short| entries.push((game, short))), Some(&[][..]));
        assert_eq!((keys, entries), (common, Vec::from_iter(rare)));
    }
}
