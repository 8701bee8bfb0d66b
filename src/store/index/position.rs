//! The totals of one position over some segments.

use std::ops::ControlFlow;

use super::{Found, Rated, Totals};
use crate::Result;
use crate::rules::{Key, Move, Position};
use crate::store::{Database, Row, Score, Segment};

/// What is known of a position in some adjacent segments.
pub(super) struct Span<'a> {
    pub segments: &'a [Segment],
    /// Its top games are ids.
    pub totals: Totals,
    /// For some of the moves, the games that reach the next position by any route.
    pub reached: Vec<(Move, u64)>,
}

/// The games of some segments that reach a position.
pub(crate) struct PositionTotals<'a> {
    pub(super) database: &'a Database,
    pub(super) position: Position,
    pub(super) spans: Vec<Span<'a>>,
}

impl<'a> PositionTotals<'a> {
    /// Adds some segments, each read by itself.
    pub(super) fn read(&mut self, segments: &'a [Segment]) -> Result<()> {
        for segments in segments.chunks(1) {
            let totals = self.database.totals_in(&segments[0], &self.position)?;
            self.spans.push(Span { segments, totals, reached: Vec::new() });
        }
        Ok(())
    }

    pub(crate) fn sum(&self) -> Totals {
        let mut sum = Totals::default();
        self.spans.iter().for_each(|span| sum.merge(&span.totals));
        sum
    }

    /// How many games reach, by any route, the position after a legal move.
    pub(crate) fn reached(&self, played: Move) -> Result<u64> {
        let (key, mut games) = (self.position.after(played).key(), 0);
        for Span { segments, totals, reached } in &self.spans {
            if let Some((_, known)) = reached.iter().find(|(other, _)| *other == played) {
                games += known;
                continue;
            }
            let direct = totals.moves.iter().find(|(next, _)| *next == Some(played) && segments.len() == 1);
            for segment in *segments {
                games += self.database.games_in(segment, key, direct.map_or(0, |(_, tally)| tally.games()))?;
            }
        }
        Ok(games)
    }
}

impl Row<'_> {
    /// The ply at which the game first has one of some keys, and the move that it played there.
    pub(crate) fn first_visit(
        self,
        keys: &[Key],
        key_of: fn(&Position) -> Key,
    ) -> Result<Option<(usize, Option<Move>)>> {
        self.mainline()?.replay(|ply, position, next| {
            if keys.contains(&key_of(position)) { ControlFlow::Break((ply, next)) } else { ControlFlow::Continue(()) }
        })
    }
}

impl Database {
    /// A common position has its totals ready. A rare one's few games are read, which is quicker than reading the
    /// columns.
    pub(super) fn totals_in(&self, segment: &Segment, position: &Position) -> Result<Totals> {
        let mut totals = Totals::default();
        match self.find(segment, position.key())? {
            Found::Common(row) => {
                totals = self.totals(segment, row)?;
                totals.top.iter_mut().for_each(|Rated { game, .. }| *game += segment.first);
            }
            Found::Candidates(candidates) => {
                for row in self.rows(&segment.ids_at(&candidates))?.iter() {
                    if let Some((_, next)) = row.first_visit(&[position.key()], Position::key)? {
                        totals.add(row.id(), next, Score::of(&row.tags()?), position.white_to_move());
                    }
                }
            }
        }
        Ok(totals)
    }

    /// How many games of a segment reach a position, given that `at_least` are known to.
    fn games_in(&self, segment: &Segment, key: Key, at_least: u64) -> Result<u64> {
        match self.find(segment, key)? {
            Found::Common(row) => Ok(self.totals(segment, row)?.games()),
            Found::Candidates(candidates) if candidates.len() as u64 == at_least => Ok(at_least),
            Found::Candidates(candidates) => {
                let rows = self.mainlines(&segment.ids_at(&candidates))?;
                rows.iter().map(|row| Ok(u64::from(row.first_visit(&[key], Position::key)?.is_some()))).sum()
            }
        }
    }
}
