//! How the rules end a game.

use std::fmt;

use serde::{Serialize, Serializer};

use super::{Bitboard, Color, Key, Position, Role, Variant};

/// A way in which the position on the board ends a game.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Ending {
    /// The side to move is in check and has no move.
    Checkmate = 1,
    /// The side to move has no move: a draw in chess, a loss in shatranj.
    Stalemate = 2,
    /// Neither side has the pieces to mate.
    InsufficientMaterial = 3,
    /// The position stands for the third time.
    Repetition = 4,
    /// Fifty moves have passed without a capture or a pawn move.
    FiftyMoves = 5,
    /// Shatranj: one king has lost all his pieces, and with them the game.
    BareKing = 6,
    /// Shatranj: the bared king has bared the other at once, and drawn.
    BothKingsBare = 7,
}

impl Ending {
    /// In the order of their numbers, which are file format.
    pub(crate) const ALL: [Ending; 7] = [
        Ending::Checkmate,
        Ending::Stalemate,
        Ending::InsufficientMaterial,
        Ending::Repetition,
        Ending::FiftyMoves,
        Ending::BareKing,
        Ending::BothKingsBare,
    ];

    /// Its name in lower case, such as `fifty moves`.
    pub fn name(self) -> &'static str {
        match self {
            Ending::Checkmate => "checkmate",
            Ending::Stalemate => "stalemate",
            Ending::InsufficientMaterial => "insufficient material",
            Ending::Repetition => "repetition",
            Ending::FiftyMoves => "fifty moves",
            Ending::BareKing => "bare king",
            Ending::BothKingsBare => "both kings bare",
        }
    }

    /// Who wins when `position` ends the game this way; `None` is a draw.
    pub(crate) fn winner(self, position: &Position) -> Option<Color> {
        match self {
            Ending::Checkmate => Some(!position.turn()),
            Ending::Stalemate if position.variant() == Variant::Shatranj => Some(!position.turn()),
            Ending::BareKing => Color::ALL.into_iter().find(|&color| !position.is_bare(color)),
            _ => None,
        }
    }
}

/// The name that `show` prints and `--ending` takes.
impl fmt::Display for Ending {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

impl Serialize for Ending {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(self.name())
    }
}

impl Position {
    /// How this position ends the game, given the keys of all its positions, this one last.
    ///
    /// Under the `medinese` rule a bared king has no last reply.
    pub fn ending(&self, keys: &[Key], medinese: bool) -> Option<Ending> {
        self.king(self.turn())?;
        if !self.has_legal_move() {
            return Some(if self.is_check() { Ending::Checkmate } else { Ending::Stalemate });
        }
        let reversible = keys.iter().rev().take((self.halfmoves() as usize).saturating_add(1));
        let repeated = reversible.filter(|&&key| key == self.key()).count() >= 3;
        if self.variant() == Variant::Shatranj {
            // The sources give no move limit, and programs disagree on one.
            self.baring(medinese).or(repeated.then_some(Ending::Repetition))
        } else if self.is_insufficient_material() {
            Some(Ending::InsufficientMaterial)
        } else if repeated {
            Some(Ending::Repetition)
        } else {
            (self.halfmoves() >= 100).then_some(Ending::FiftyMoves)
        }
    }

    fn is_bare(&self, color: Color) -> bool {
        (self.by_color(color) & !self.by_role(Role::King)).is_empty()
    }

    fn baring(&self, medinese: bool) -> Option<Ending> {
        let us = self.turn();
        match (self.is_bare(us), self.is_bare(!us)) {
            (false, false) => None,
            (true, true) => Some(Ending::BothKingsBare),
            (true, false) if !medinese && self.can_take_last_piece() => None,
            _ => Some(Ending::BareKing),
        }
    }

    fn can_take_last_piece(&self) -> bool {
        let pieces = self.by_color(!self.turn()) & !self.by_role(Role::King);
        pieces.single_square().is_some_and(|last| self.origins(Role::King, Bitboard::FULL, last).any())
    }

    fn is_insufficient_material(&self) -> bool {
        let pieces = self.occupied() & !self.by_role(Role::King);
        let bishops = self.by_role(Role::Bishop);
        let one_colour = (pieces & Bitboard::DARK_SQUARES).is_empty() || (pieces & Bitboard::LIGHT_SQUARES).is_empty();
        pieces == bishops && one_colour || pieces == self.by_role(Role::Knight) && !pieces.more_than_one()
    }
}
