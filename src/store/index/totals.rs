//! The `totals` blob of a common position.
//!
//! It is the number of moves; for each, its two bytes and the varints of its [`Tally`]; the number of
//! top games; and for each, how far its strength falls short of the last one's (the first has its own), and its offset.

use std::cmp::Reverse;

use super::{NO_MOVE, next_move};
use crate::rules::Move;
use crate::store::bytes::{Cursor, put_varint};
use crate::store::columns::Score;

/// As many as the Lichess explorer will show.
pub const TOP_GAMES: usize = 15;

/// The sums over some games, seen by the player who is to move.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Tally {
    /// By `Outcome`.
    pub results: [u64; 4],
    /// The games in which the player is rated, and those ratings.
    pub rated: u64,
    pub rating_sum: u64,
    /// The finished games against rated opponents, their ratings, and the player's half points.
    pub opposed: u64,
    pub opponent_sum: u64,
    pub half_points: u64,
    pub last_year: u64,
}

impl Tally {
    pub(crate) fn games(&self) -> u64 {
        self.results.iter().sum()
    }

    #[inline]
    pub(crate) fn add(&mut self, score: Score, white_to_move: bool) {
        let (own, other) = (score.ratings[usize::from(!white_to_move)], score.ratings[usize::from(white_to_move)]);
        let result = score.result as usize;
        let opposed = u64::from(other > 0 && result > 0);
        self.results[result] += 1;
        self.rated += u64::from(own > 0);
        self.rating_sum += u64::from(own);
        self.opposed += opposed;
        self.opponent_sum += opposed * u64::from(other);
        self.half_points += opposed * [[0, 0, 1, 2], [0, 2, 1, 0]][usize::from(white_to_move)][result];
        self.last_year = self.last_year.max(score.year.into());
    }

    fn sums(&mut self) -> [&mut u64; 9] {
        let [unknown, white, draws, black] = &mut self.results;
        [
            unknown,
            white,
            draws,
            black,
            &mut self.rated,
            &mut self.rating_sum,
            &mut self.opposed,
            &mut self.opponent_sum,
            &mut self.half_points,
        ]
    }

    pub(crate) fn merge(&mut self, mut other: Tally) {
        self.last_year = self.last_year.max(other.last_year);
        self.sums().into_iter().zip(other.sums()).for_each(|(sum, more)| *sum += *more);
    }
}

/// A game and the sum of its players' ratings. The stronger sorts first, and then the earlier.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Rated {
    pub strength: Reverse<u32>,
    /// An offset in a segment's totals, and otherwise an id.
    pub game: u64,
}

impl Rated {
    #[inline]
    pub(super) fn new(game: u64, score: Score) -> Rated {
        Rated { strength: Reverse(score.strength()), game }
    }
}

/// The moves played from a position, and its strongest games.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Totals {
    /// `None` is for the games that end there.
    pub moves: Vec<(Option<Move>, Tally)>,
    pub top: Vec<Rated>,
}

impl Totals {
    pub(crate) fn games(&self) -> u64 {
        self.moves.iter().map(|(_, tally)| tally.games()).sum()
    }

    /// The place of a move in `moves`, where it is added if need be.
    #[inline]
    pub(crate) fn place(&mut self, next: Option<Move>) -> usize {
        self.moves.iter().position(|(m, _)| *m == next).unwrap_or_else(|| {
            self.moves.push((next, Tally::default()));
            self.moves.len() - 1
        })
    }

    #[inline]
    pub(crate) fn offer(&mut self, game: Rated) {
        if self.top.get(TOP_GAMES - 1).is_none_or(|last| game < *last) {
            self.top.truncate(TOP_GAMES - 1);
            self.top.insert(self.top.partition_point(|other| *other < game), game);
        }
    }

    /// Adds the totals of other games. The top games of both must be ids.
    pub(super) fn merge(&mut self, other: &Totals) {
        for &(next, tally) in &other.moves {
            let place = self.place(next);
            self.moves[place].1.merge(tally);
        }
        other.top.iter().for_each(|&game| self.offer(game));
    }

    /// Counts a game.
    #[inline]
    pub(crate) fn add(&mut self, game: u64, next: Option<Move>, score: Score, white_to_move: bool) {
        let place = self.place(next);
        self.moves[place].1.add(score, white_to_move);
        self.offer(Rated::new(game, score));
    }

    pub(super) fn encode(&self) -> Vec<u8> {
        let mut blob = Vec::with_capacity(self.moves.len() * 20 + 96);
        put_varint(&mut blob, self.moves.len() as u64);
        for &(next, mut tally) in &self.moves {
            blob.extend(next.map_or(NO_MOVE, Move::bits).to_le_bytes());
            put_varint(&mut blob, tally.last_year);
            tally.sums().into_iter().for_each(|sum| put_varint(&mut blob, *sum));
        }
        put_varint(&mut blob, self.top.len() as u64);
        let mut last = None;
        for rated in &self.top {
            let Reverse(strength) = rated.strength;
            put_varint(&mut blob, last.replace(strength).map_or(strength, |last| last - strength).into());
            put_varint(&mut blob, rated.game);
        }
        blob
    }

    /// `span` bounds every count and offset.
    pub(in crate::store) fn decode(blob: &[u8], span: u32) -> Option<Totals> {
        let (mut blob, mut totals) = (Cursor(blob), Totals::default());
        for _ in 0..blob.varint::<u16>()? {
            let next = next_move(u16::from_le_bytes(blob.array()?));
            let mut tally = Tally { last_year: blob.varint::<u16>()?.into(), ..Tally::default() };
            for sum in tally.sums() {
                *sum = blob.varint().filter(|&sum| sum <= u64::from(span) << 16)?;
            }
            totals.moves.push((next, tally));
        }
        for _ in 0..blob.varint::<u8>()? {
            let number = blob.varint()?;
            let strength = totals.top.last().map_or(Some(number), |last| last.strength.0.checked_sub(number))?;
            totals.top.push(Rated {
                strength: Reverse(strength),
                game: blob.varint().filter(|&game| game < u64::from(span))?,
            });
        }
        (totals.games() <= u64::from(span)).then_some(totals)
    }
}
