//! What a printed move says, in any notation.

use crate::rules::{Bitboard, CastlingSide, Move, Position, Role};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Action {
    /// A man of this kind moves.
    Man(Role),
    /// Whatever stands on the origin moves.
    AnyMan,
    /// `bxc3` where case means nothing: the b-pawn, or a bishop from anywhere.
    PawnOrBishop,
    Castle(CastlingSide),
    Pass,
}

/// The conditions that a printed move puts on the legal moves.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Constraints {
    pub action: Action,
    pub from: Bitboard,
    pub to: Bitboard,
    pub promotion: Option<Role>,
    /// Marks are evidence and not law: they choose among moves, and rule none out.
    pub marked_capture: bool,
    pub marked_check: bool,
}

impl Constraints {
    pub(super) fn new(action: Action) -> Constraints {
        Constraints {
            action,
            from: Bitboard::FULL,
            to: Bitboard::FULL,
            promotion: None,
            marked_capture: false,
            marked_check: false,
        }
    }

    /// The move, when a kind of man and a square name exactly one: nearly every move of SAN.
    #[inline(always)]
    pub(super) fn plain_move(&self, position: &Position) -> Option<Move> {
        let (Action::Man(role), Some(to), None) = (self.action, self.to.single_square(), self.promotion) else {
            return None;
        };
        let from = position.origins(role, self.from, to).single_square()?;
        (!position.promotes(role, to)).then(|| Move::new(from, to, None))
    }

    /// Every legal move that fits.
    pub(super) fn candidates(&self, position: &Position) -> Vec<Move> {
        let mut found = Vec::new();
        match self.action {
            Action::Pass => found.extend(Some(Move::NULL).filter(|&m| position.is_legal(m))),
            Action::Castle(side) => found.extend(position.castling_move(side)),
            Action::Man(role) => self.moves_of(role, self.from, position, &mut found),
            Action::AnyMan => {
                Role::ALL.into_iter().for_each(|role| self.moves_of(role, self.from, position, &mut found))
            }
            Action::PawnOrBishop => {
                self.moves_of(Role::Pawn, self.from, position, &mut found);
                self.moves_of(Role::Bishop, Bitboard::FULL, position, &mut found);
            }
        }
        if found.is_empty() && matches!(self.action, Action::AnyMan | Action::Man(Role::King)) {
            // Coordinates write castling as the king's move, to its new square or onto the rook.
            let castlings = CastlingSide::ALL.into_iter().filter_map(|side| position.castling_move(side));
            let fits =
                |m: &Move| self.from == m.from().into() && (self.to.contains(m.to()) || self.to.contains(m.landing()));
            found.extend(castlings.filter(fits));
        }
        found
    }

    fn moves_of(&self, role: Role, among: Bitboard, position: &Position, found: &mut Vec<Move>) {
        for to in self.to {
            for from in position.origins(role, among, to) {
                if position.promotes(role, to) {
                    let choices =
                        position.promotions().iter().filter(|&&role| self.promotion.is_none_or(|r| r == role));
                    found.extend(choices.map(|&role| Move::new(from, to, Some(role))));
                } else if self.promotion.is_none() {
                    found.push(Move::new(from, to, None));
                }
            }
        }
    }
}
