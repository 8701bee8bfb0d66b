//! The rows of the keys that many games reach.
//!
//! The `games` blob has a [`List`] of games for each move of the [`Totals`], in the same order.

use foldhash::HashMap;

use super::rice::List;
use super::run::Entry;
use super::{LISTED, Rated, Tally, Totals, next_move};
use crate::store::Segment;
use crate::store::bytes::seal;
use crate::store::columns::Score;

/// A game's first visit to a key.
#[derive(Clone, Copy)]
pub(super) struct Visit {
    pub game: u32,
    pub next: u16,
    pub white_to_move: bool,
}

impl Visit {
    #[inline]
    pub(super) fn new(game: u32, entry: &Entry) -> Visit {
        Visit { game, next: entry.next, white_to_move: entry.white_to_move() }
    }
}

/// Groups entries by their whole keys.
#[derive(Default)]
pub(super) struct Gatherer {
    places: HashMap<u64, usize>,
    /// Those past the number of keys are empty, and kept for their memory.
    visits: Vec<Vec<Visit>>,
}

impl Gatherer {
    /// Adds entries of a run whose first game has the offset `first`.
    pub(super) fn add(&mut self, first: u32, entries: &[Entry]) {
        for entry in entries {
            let next_place = self.places.len();
            let place = *self.places.entry(entry.key).or_insert(next_place);
            if place == self.visits.len() {
                self.visits.push(Vec::new());
            }
            let (visits, game) = (&mut self.visits[place], first + entry.game());
            if visits.last().is_none_or(|last| last.game != game) {
                visits.push(Visit::new(game, entry));
            }
        }
    }

    /// Each key in order, with its visits in order of game.
    pub(super) fn sorted(&self) -> impl Iterator<Item = (u64, &[Visit])> {
        let mut keys: Vec<_> = self.places.iter().map(|(&key, &place)| (key, &self.visits[place][..])).collect();
        keys.sort_unstable_by_key(|(key, _)| *key);
        keys.into_iter()
    }

    pub(super) fn clear(&mut self) {
        for visits in &mut self.visits[..self.places.len()] {
            visits.clear();
            // A popular position swells its list a thousandfold, and another list next time.
            visits.shrink_to(1024);
        }
        self.places.clear();
    }
}

/// A row of `common_positions`.
pub(in crate::store) struct CommonBlobs {
    pub id: i64,
    pub totals: Vec<u8>,
    pub games: Vec<u8>,
}

impl CommonBlobs {
    pub(super) fn new(segment: &Segment, id: i64, visits: &[Visit], score_of: impl Fn(u32) -> Score) -> CommonBlobs {
        let (mut totals, mut games) = (Totals::default(), Vec::with_capacity(2 * visits.len() + 32));
        if visits[0].next == LISTED {
            // Only the list is ever asked for, so the games all count as unfinished.
            totals.moves.push((None, Tally { results: [visits.len() as u64, 0, 0, 0], ..Tally::default() }));
            put_list(&mut games, segment, visits);
        } else {
            let mut by_move = visits.to_vec();
            by_move.sort_by_key(|visit| visit.next);
            // In a loop of their own, the cache misses overlap.
            let scores: Vec<_> = by_move.iter().map(|visit| score_of(visit.game)).collect();
            let mut scores = scores.into_iter();
            for same in by_move.chunk_by(|a, b| a.next == b.next) {
                let mut tally = Tally::default();
                for (visit, score) in same.iter().zip(&mut scores) {
                    tally.add(score, visits[0].white_to_move);
                    totals.offer(Rated::new(visit.game.into(), score));
                }
                totals.moves.push((next_move(same[0].next), tally));
                put_list(&mut games, segment, same);
            }
        }
        let seed = segment.seed(id);
        CommonBlobs { id, totals: seal(totals.encode(), seed), games: seal(games, !seed) }
    }
}

fn put_list(out: &mut Vec<u8>, segment: &Segment, visits: &[Visit]) {
    let list = List { length: visits.len(), span: segment.span, payload_bits: 0 };
    list.put(out, visits.iter().map(|visit| visit.game));
}
