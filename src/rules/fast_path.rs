//! Short cuts for the moves of chess that only shift a piece and perhaps take one: thirteen in fourteen.
//!
//! The colour is a constant, which halves the instructions. Whatever these refuse, the general code
//! decides.

use super::reach::Geometry;
use super::{Bitboard, Color, Move, Position, Role, Square, Variant};

/// A simple move that nothing forbids, unless it leaves the king in check.
#[derive(Clone, Copy)]
pub(crate) struct Shift {
    from: Square,
    to: Square,
    role: Role,
}

impl Shift {
    #[inline(always)]
    pub(crate) fn to_move(self) -> Move {
        Move::new(self.from, self.to, None)
    }
}

impl Position {
    /// Whether the short cuts apply.
    #[inline(always)]
    pub(crate) fn has_fast_path(&self) -> bool {
        self.variant() != Variant::Shatranj && self.by_role(Role::King).more_than_one()
    }

    /// The move to `to` of the one piece of a kind, among some squares, that is in line with it.
    /// `WHITE` must be the side to move.
    #[inline(always)]
    pub(crate) fn shift<const WHITE: bool>(
        &self,
        role: Role,
        among: Bitboard,
        to: Square,
        takes: bool,
    ) -> Option<Shift> {
        let (us, geometry, target) = (Color::from_white(WHITE), Geometry::of(false), Bitboard::from(to));
        let able = geometry.reach(to).from(role, us, takes) & among & self.by_piece(us, role);
        let from = able.first()?;
        let pawn = able & self.by_role(Role::Pawn);
        let faults = Bitboard(able.0 & (able.0 - 1))
            | geometry.path(to, from) & self.occupied()
            | self.by_color(us) & target
            | Bitboard((self.by_color(!us) & target).0 ^ u64::from(takes) << to as u32)
            | pawn & us.relative_rank(super::Rank::Seventh)
            | self.touches_rights(us, able, target);
        if faults.any() {
            std::hint::cold_path();
            return None;
        }
        Some(Shift { from, to, role })
    }

    /// Plays the move, and returns whether it was legal. If not, the position is spoiled.
    #[inline(always)]
    pub(crate) fn play_shift<const WHITE: bool>(&mut self, Shift { from, to, role }: Shift) -> bool {
        self.move_piece(Color::from_white(WHITE), from, to, Some(role));
        !self.king_is_attacked::<WHITE>()
    }

    /// Plays a legal move. `WHITE` must be the side to move.
    #[inline(always)]
    pub(crate) fn play_as<const WHITE: bool>(&mut self, m: Move) {
        self.play_for(Color::from_white(WHITE), m);
    }

    /// Whether White's king, or Black's, is attacked.
    #[inline(always)]
    pub(crate) fn king_is_attacked<const WHITE: bool>(&self) -> bool {
        let us = Color::from_white(WHITE);
        let king = Square::new(self.by_piece(us, Role::King).0.trailing_zeros() % 64);
        self.is_attacked_on(Geometry::of(false), king, !us, Bitboard::EMPTY, self.occupied())
    }

    /// Whether another piece of the mover's kind is in line with its target.
    #[inline(always)]
    pub(crate) fn may_have_rival<const WHITE: bool>(&self, role: Role, m: Move) -> bool {
        let us = Color::from_white(WHITE);
        let pieces = self.by_piece(us, role) & !self.by_role(Role::Pawn);
        (Geometry::of(false).reach(m.to()).from(role, us, false) & pieces).without(m.from()).any()
    }
}

#[test]
fn the_short_cuts_agree_with_the_general_code() {
    fn compare<const WHITE: bool>(position: &Position) -> usize {
        let tries = Role::ALL.into_iter().flat_map(|role| Square::ALL.map(|to| [(role, to, false), (role, to, true)]));
        let shifts = tries
            .flatten()
            .filter_map(|(role, to, takes)| Some((position.shift::<WHITE>(role, Bitboard::FULL, to, takes)?, takes)));
        let mut count = 0;
        for (shift, takes) in shifts {
            let (m, mut after) = (shift.to_move(), *position);
            let is_legal = after.play_shift::<WHITE>(shift);
            assert_eq!(is_legal.then_some(after), position.try_play(m), "{m:?} in {}", position.to_fen());
            assert_eq!(position.victim(m).is_some(), takes);
            assert!(position.origins(shift.role, !Bitboard::from(shift.from), shift.to).is_empty());
            count += 1;
        }
        count
    }
    let games = crate::testing::random_games(19, 25);
    let positions = games.iter().flat_map(crate::Game::positions).filter(Position::has_fast_path);
    let compared = positions.map(|at| if at.white_to_move() { compare::<true>(&at) } else { compare::<false>(&at) });
    assert!(compared.sum::<usize>() > 10_000);
}
