//! The forerunners of castling: the king's leap, and the free castling of Italy.
//!
//! Like the null move, these are legal wherever they can be made, and are never listed. A reader
//! takes them only where the text or the game's rules call for them.

use shakmaty::attacks;

use super::{Bitboard, CastlingSide, File, Move, Position, Role, Square, Variant};

impl Position {
    /// The king's own square, if it stands there and is not in check.
    fn king_at_home(&self) -> Option<Square> {
        let home = Square::from_coords(File::E, self.turn.backrank());
        (self.variant() == Variant::Chess && self.king(self.turn) == Some(home) && !self.is_check()).then_some(home)
    }

    /// The king's leap to a square, if it is legal: two squares in any direction or as a knight, over
    /// anything, and to an empty square.
    pub(crate) fn kings_leap(&self, to: Square) -> Option<Move> {
        let from = self.king_at_home().filter(|from| from.distance(to) == 2 && !self.occupied().contains(to))?;
        (!self.is_attacked(to, !self.turn, Bitboard::EMPTY, self.occupied().without(from)))
            .then(|| Move::leap(from, to))
    }

    /// Castling that puts the king and the rook on these files, if it is legal. They may go to any
    /// squares from the one's to the other's, so long as they cross.
    pub(crate) fn free_castling(&self, king_file: File, rook_file: File) -> Option<Move> {
        let from = self.king_at_home()?;
        let side = CastlingSide::from_king_side(king_file > File::E);
        if (king_file, rook_file) == (side.king_to_file(), side.rook_to_file()) {
            return self.castling_move(side);
        }
        let rook = self.castling_rook(self.turn, side).filter(|&rook| self.role_at(rook) == Some(Role::Rook))?;
        let [king_to, rook_to] = [king_file, rook_file].map(|file| Square::from_coords(file, from.rank()));
        let crossed = attacks::between(from, king_to);
        let is_attacked = |square| self.is_attacked(square, !self.turn, Bitboard::EMPTY, self.occupied());
        let is_legal = king_to != from
            && crossed.with(from).contains(rook_to)
            && (attacks::between(from, rook) & self.occupied()).is_empty()
            && !crossed.with(king_to).into_iter().any(is_attacked);
        is_legal.then(|| Move::free_castling(from, king_to, rook_file))
    }

    /// Whether a move that [`Move::is_free_castling`] or [`Move::is_leap`] is legal.
    #[cold]
    pub(super) fn is_legal_of_old(&self, m: Move) -> bool {
        let legal = match m.rook_move() {
            Some((_, rook_to)) => self.free_castling(m.to().file(), rook_to.file()),
            None => self.kings_leap(m.to()),
        };
        legal == Some(m)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn position(fen: &str) -> Position {
        Position::from_fen(fen, Variant::Chess).unwrap()
    }

    fn castlings(position: &Position) -> Vec<Move> {
        File::ALL
            .into_iter()
            .flat_map(|king| File::ALL.map(|rook| position.free_castling(king, rook)))
            .flatten()
            .collect()
    }

    #[test]
    fn there_are_sixteen_ways_to_castle_freely() {
        let open = position("4k3/8/8/8/8/8/8/R3K2R w KQ - 0 1");
        let moves = castlings(&open);
        assert_eq!((moves.len(), moves.iter().filter(|m| m.is_free_castling()).count()), (16, 14));
        assert!(moves.iter().all(|&m| open.is_legal(m) && m.promotion().is_none() && open.victim(m).is_none()));
        let after = open.after(open.free_castling(File::H, File::E).unwrap());
        assert_eq!(after, position("4k3/8/8/8/8/8/8/R3R2K b - - 1 1"));
        // The king may not cross g1, and has no right on the queen's side.
        assert_eq!(castlings(&position("4k1r1/8/8/8/8/8/8/R3K2R w K - 0 1")).len(), 1);
    }

    #[test]
    fn the_king_leaps_from_home_to_a_safe_and_empty_square() {
        let leaps = |fen| Square::ALL.into_iter().filter_map(|to| position(fen).kings_leap(to)).collect::<Vec<_>>();
        let found = leaps("2r1k3/8/8/8/8/8/3PPPP1/4K2R w K - 0 1");
        assert_eq!(found.iter().map(|m| m.to().to_string()).collect::<Vec<_>>(), ["g1", "d3", "e3", "f3", "g3"]);
        assert_eq!(leaps("4r1k1/8/8/8/8/8/8/4K3 w - - 0 1"), []);
        assert_eq!(leaps("6k1/8/8/8/8/8/8/3K4 w - - 0 1"), []);
    }
}
