//! Which rook or knight is the king's, and which the queen's.

use super::Constraints;
use super::constraints::Terms;
use crate::rules::{Bitboard, CastlingSide, Color, File, Move, Position, Role, Square};

/// The squares of the pieces that began on the queen's wing, and on the king's.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Lineage([Bitboard; 2]);

impl Lineage {
    pub(super) const UNKNOWN: Lineage = Lineage([Bitboard::EMPTY; 2]);

    /// Known at the start of a game, at odds or in Chess960 too, and not from a diagram.
    pub(super) fn of(position: &Position) -> Lineage {
        const MIDDLE: Bitboard = Bitboard(0x0000_ffff_ffff_0000);
        let mut lineage = Lineage::UNKNOWN;
        if (position.occupied() & MIDDLE).is_empty() && position.occupied().count() >= 28 {
            for square in (position.by_role(Role::Rook) | position.by_role(Role::Knight)) & Bitboard::BACKRANKS {
                let is_kings = stands_towards(position, square, CastlingSide::KingSide);
                lineage.0[usize::from(is_kings)].add(square);
            }
        }
        lineage
    }
}

/// Whether no twin of the piece on `square` is nearer that wing; or, if it has none, whether it is in that half.
fn stands_towards(position: &Position, square: Square, wing: CastlingSide) -> bool {
    let Some(piece) = position.piece_at(square) else { return false };
    let twins = position.by_piece(piece.color, piece.role).without(square);
    if twins.is_empty() {
        return (square.file() >= File::E) == wing.is_king_side();
    }
    twins
        .into_iter()
        .all(|twin| if wing.is_king_side() { twin.file() <= square.file() } else { twin.file() >= square.file() })
}

/// How well "the king's" or "the queen's" suits a piece, the best first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Fit {
    /// It began on that wing; or nobody knows where it began, and it stands towards it.
    Good,
    /// It began on the other wing, but stands towards this.
    ByPosition,
    /// It stands towards the other wing, but may have begun on this.
    Unlikely,
}

/// A position, and where its pieces came from.
#[derive(Clone, Copy, Debug)]
pub(super) struct Tracked {
    pub position: Position,
    pub lineage: Lineage,
}

impl Tracked {
    /// Plays a legal move.
    pub(super) fn play(&mut self, m: Move) {
        if !m.is_null() {
            let (from, to) = m.rook_move().unwrap_or((m.from(), m.to()));
            for wing in &mut self.lineage.0 {
                let is_of_wing = wing.remove(from);
                wing.set(to, is_of_wing);
            }
        }
        self.position.play_unchecked(m);
    }

    pub(super) fn after(mut self, m: Move) -> Tracked {
        self.play(m);
        self
    }

    /// The wing on which a piece began. A bishop shows it by the colour of its square.
    fn origin(&self, square: Square) -> Option<CastlingSide> {
        let piece = self.position.piece_at(square)?;
        if piece.role == Role::Bishop {
            return Some(CastlingSide::from_king_side(square.is_light() == (piece.color == Color::White)));
        }
        CastlingSide::ALL.into_iter().find(|wing| self.lineage.0[usize::from(wing.is_king_side())].contains(square))
    }

    /// A piece's wing, where both meanings of the word agree on it.
    pub(super) fn undisputed_wing(&self, square: Square) -> Option<CastlingSide> {
        self.origin(square).filter(|&wing| stands_towards(&self.position, square, wing))
    }

    pub(super) fn fit(&self, square: Square, wing: CastlingSide) -> Option<Fit> {
        let is_bishop = self.position.role_at(square) == Some(Role::Bishop);
        match (self.origin(square), !is_bishop && stands_towards(&self.position, square, wing)) {
            (Some(origin), _) if origin == wing => Some(Fit::Good),
            (Some(_), stands) => stands.then_some(Fit::ByPosition),
            (None, stands) => Some(if stands { Fit::Good } else { Fit::Unlikely }),
        }
    }

    /// How well a move suits the wings that its text gives the piece and the victim, if at all.
    pub(super) fn wings_fit(&self, constraints: &Constraints, m: Move) -> Option<Fit> {
        let fit = |of, square| constraints.terms.wing(of).map_or(Some(Fit::Good), |wing| self.fit(square, wing));
        Some(fit(Terms::mover_of, m.from())?.max(fit(Terms::victim_of, m.to())?))
    }
}
