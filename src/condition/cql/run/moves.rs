//! Tests moves against a move filter.

use super::Run;
use crate::condition::cql::filter::{Filter, MoveTest, Moves};
use crate::condition::cql::geometry::Pieces;
use crate::rules::{Bitboard, Move, Position, Role};

impl MoveTest {
    /// Whether a move is of the kind asked for, wherever it goes.
    #[inline]
    fn accepts_kind(&self, position: &Position, played: Move) -> bool {
        self.promotes.is_none_or(|pieces| played.promotion().is_some_and(|role| pieces.overlaps(Pieces::of_role(role))))
            && self
                .castles
                .is_none_or(|wanted| played.castling_side().is_some_and(|side| wanted.unwrap_or(side) == side))
            && (!self.en_passant || position.is_en_passant(played))
            && (!self.null || played.is_null())
    }
}

impl Run<'_> {
    /// How many moves pass a move filter, and the squares that are its value as a set.
    pub(super) fn moves(&mut self, test: &MoveTest, args: &[Filter], ply: usize) -> (i64, Bitboard) {
        let before = match test.moves {
            Moves::Legal => return self.legal_moves(test, args, ply),
            Moves::Next => Some(ply),
            Moves::Previous => ply.checked_sub(1),
        };
        let found = before.and_then(|before| {
            let played =
                self.game.at(before).next.filter(|&played| test.accepts_kind(self.position(before), played))?;
            let value = self.fits(test, played, before, |run, part| run.set(&args[part], before))?;
            (args[3].is_always() || self.reaches(before + 1) && self.holds(&args[3], before + 1)).then_some((1, value))
        });
        found.unwrap_or_default()
    }

    #[inline(never)]
    fn legal_moves(&mut self, test: &MoveTest, args: &[Filter], ply: usize) -> (i64, Bitboard) {
        let (Some(sets), mut found) = (self.sets::<3>(args, ply), (0, Bitboard::EMPTY)) else {
            return Default::default();
        };
        self.spend(64);
        for legal in self.position(ply).legal_moves() {
            // As in CQL, the promotions on one square are one move, unless a piece is asked for.
            let is_repeat = test.promotes.is_none() && legal.promotion().is_some_and(|role| role != Role::Queen);
            if !is_repeat
                && test.accepts_kind(self.position(ply), legal)
                && let Some(value) = self.fits(test, legal, ply, |_, part| sets[part])
            {
                found = (found.0 + 1, found.1 | value);
            }
        }
        found
    }

    /// If a move starts, ends and captures on the squares that `wanted` gives for each part: its square that is the
    /// filter's value.
    #[inline(always)]
    fn fits(
        &mut self,
        test: &MoveTest,
        played: Move,
        ply: usize,
        wanted: impl Fn(&mut Self, usize) -> Bitboard,
    ) -> Option<Bitboard> {
        let position = self.position(ply);
        let us = position.turn();
        // The null move counts as the king's, to its own square.
        let (from, to) =
            if played.is_null() { (position.king(us)?, position.king(us)?) } else { (played.from(), played.landing()) };
        let rook = played.castling_side().filter(|_| test.dash).map(|side| (played.to(), side.rook_to(us)));
        let mut goes = |(from, to)| wanted(self, 0).contains(from) && wanted(self, 1).contains(to);
        if !goes((from, to)) && !rook.is_some_and(goes) {
            return None;
        }
        let mut squares = [from, to, to];
        if test.captures {
            (squares[2], _) =
                self.position(ply).victim(played).filter(|&(taken, _)| wanted(self, 2).contains(taken))?;
        }
        Some(squares[test.value].into())
    }
}
