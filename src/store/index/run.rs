//! The index entries of one batch of games, waiting in memory for their segment to fill.

use std::cell::Cell;

use super::{LISTED, NO_MOVE};
use crate::rules::{Key, LoggedMove, Material, Position};

/// Twelve bytes, since a segment holds millions.
#[derive(Clone, Copy, Default, PartialEq)]
#[repr(C, packed(4))]
pub(super) struct Entry {
    pub key: u64,
    /// Twice the game's place in its batch, plus one if White is to move.
    game: u16,
    pub next: u16,
}

impl Entry {
    /// The game's place in its batch.
    #[inline]
    pub(super) fn game(&self) -> u32 {
        u32::from(self.game / 2)
    }

    #[inline]
    pub(super) fn white_to_move(&self) -> bool {
        self.game % 2 == 1
    }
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

    /// Gives the games new places in their batch, and drops those that have none.
    pub(in crate::store) fn renumber(&mut self, places: &[Option<u16>]) {
        self.entries.retain_mut(|entry| {
            places[entry.game() as usize].map(|place| entry.game = place * 2 + entry.game % 2).is_some()
        });
        *self.starts =
            std::array::from_fn(|byte| self.entries.partition_point(|entry| entry.key >> 56 < byte as u64) as u32);
    }

    pub(super) fn with_top_bytes(&self, bytes: std::ops::Range<usize>) -> &[Entry] {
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
    const MAX_GAMES: usize = 1 << 15;

    /// Adds the keys of a game's positions, its material balances, and its moves.
    pub(in crate::store) fn add_game(
        &mut self,
        game: usize,
        start: &Position,
        steps: &[LoggedMove],
        end: Key,
        balances: &[Material],
    ) {
        assert!(game < RunBuilder::MAX_GAMES);
        let (game, first_turn) = (game as u16 * 2, usize::from(start.white_to_move()));
        let entry =
            |ply: usize, key: Key, next| Entry { key: key.0, game: game + ((ply ^ first_turn) & 1) as u16, next };
        self.entries.extend(steps.iter().enumerate().map(|(ply, step)| entry(ply, step.key, step.played.bits())));
        self.entries.push(entry(steps.len(), end, NO_MOVE));
        self.entries.extend(balances.iter().map(|balance| entry(0, balance.key(start.variant()), LISTED)));
        self.positions += steps.len() as u64 + 1;
    }

    /// Adds keys that need only the list of their games.
    pub(in crate::store) fn add_listed(&mut self, game: usize, keys: impl IntoIterator<Item = Key>) {
        self.entries.extend(keys.into_iter().map(|key| Entry { key: key.0, game: game as u16 * 2, next: LISTED }));
    }

    /// Groups the entries, while they are still in cache.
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
