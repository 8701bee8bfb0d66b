//! The index entries of one batch of games, waiting in memory for their segment to fill.

use std::cell::Cell;

use super::NO_MOVE;
use crate::rules::{Move, Position};

/// Twelve bytes, since a segment holds millions.
#[derive(Clone, Copy, Default)]
#[repr(C, packed(4))]
pub(super) struct Entry {
    pub key: u64,
    /// Twice the game's place in its batch, plus one if White is to move.
    pub game: u16,
    pub next: u16,
}

/// Entries grouped by the top byte of their keys, and otherwise in the order of play.
pub(in crate::store) struct Run {
    entries: Vec<Entry>,
    starts: Box<[u32; 257]>,
    pub positions: u64,
}

impl Run {
    pub(in crate::store) fn len(&self) -> usize {
        self.entries.len()
    }

    pub(in crate::store) fn bytes(&self) -> usize {
        self.len() * size_of::<Entry>()
    }

    pub(super) fn with_top_bytes(&self, bytes: &std::ops::Range<usize>) -> &[Entry] {
        &self.entries[self.starts[bytes.start] as usize..self.starts[bytes.end] as usize]
    }
}

thread_local! {
    /// A worker's last buffer, which is still in its cache and needs no new pages.
    static SPARE: Cell<Vec<Entry>> = const { Cell::new(Vec::new()) };
}

pub(in crate::store) struct RunBuilder {
    entries: Vec<Entry>,
    positions: u64,
}

impl Default for RunBuilder {
    fn default() -> RunBuilder {
        RunBuilder { entries: SPARE.take(), positions: 0 }
    }
}

impl RunBuilder {
    pub(in crate::store) const MAX_GAMES: usize = 1 << 15;

    #[inline]
    pub(in crate::store) fn add_position(&mut self, game: usize, position: &Position, next: Option<Move>) {
        debug_assert!(game < RunBuilder::MAX_GAMES);
        let game = game as u16 * 2 + u16::from(position.white_to_move());
        self.entries.push(Entry { key: position.key().0, game, next: next.map_or(NO_MOVE, Move::bits) });
        self.positions += 1;
    }

    #[inline]
    pub(in crate::store) fn add_material(&mut self, game: usize, position: &Position) {
        self.entries.push(Entry {
            key: position.material().key(position.variant()).0,
            game: game as u16 * 2,
            next: NO_MOVE,
        });
    }

    /// The first pass of the segment's radix sort, made while the entries are in cache.
    pub(in crate::store) fn finish(mut self) -> Run {
        let mut starts = Box::new([0_u32; 257]);
        for entry in &self.entries {
            starts[(entry.key >> 56) as usize + 1] += 1;
        }
        for byte in 0..256 {
            starts[byte + 1] += starts[byte];
        }
        let mut next = *starts;
        let mut entries = vec![Entry::default(); self.entries.len()];
        for entry in self.entries.drain(..) {
            let place = &mut next[(entry.key >> 56) as usize];
            entries[*place as usize] = entry;
            *place += 1;
        }
        SPARE.set(self.entries);
        Run { entries, starts, positions: self.positions }
    }
}
