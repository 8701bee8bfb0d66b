//! The lines that a repertoire shows only to warn against a move.

use super::{Entry, Repertoire};
use crate::rules::{Color, Move};

impl Entry {
    /// Whether the repertoire's side is told not to play a move that is written here.
    fn warns_against(&self, m: Move, side: Color) -> bool {
        self.position.turn() == side && self.recommended().all(|given| given.played != m)
    }
}

impl Repertoire {
    /// For each entry, whether every line to it has a move that `side` is warned against.
    pub(super) fn after_warnings(&self, side: Color) -> Vec<bool> {
        let next = |index: usize, is_warned: bool| {
            let entry = &self.entries[index];
            let moves = entry.moves.iter().filter(move |given| entry.warns_against(given.played, side) == is_warned);
            moves.filter_map(move |given| self.find(&entry.position.after(given.played)))
        };
        let (all, mut is_after) = (0..self.entries.len(), vec![false; self.entries.len()]);
        let mut pending: Vec<_> = all.clone().flat_map(|index| next(index, true)).collect();
        while let Some(index) = pending.pop() {
            if !self.entries[index].is_root && !std::mem::replace(&mut is_after[index], true) {
                pending.extend(next(index, false));
            }
        }
        // A sound line may come to the same positions.
        pending.extend(all.filter(|&index| !is_after[index]));
        while let Some(index) = pending.pop() {
            pending.extend(next(index, false).filter(|&later| std::mem::take(&mut is_after[later])));
        }
        is_after
    }
}
