//! A move in sixteen bits.

use std::fmt;

use super::{CastlingSide, File, Role, Square};

/// A move, meaningful in the position where it is played.
// Bits 0-5 are the origin, 6-11 the target and 12-14 the promotion (`Role` as a number, or 0).
// Bit 15 marks castling, whose target is the rook's square. All zeros is the null move.
// In free castling the target is the king's new square, and bits 12-14 are the rook's new file.
// In the king's leap they are all set. The bits are file format.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Move(u16);

const CASTLING: u16 = 1 << 15;

impl Move {
    /// The side to move passes.
    pub const NULL: Move = Move(0);

    #[inline]
    pub(crate) fn new(from: Square, to: Square, promotion: Option<Role>) -> Move {
        Move(from as u16 | (to as u16) << 6 | promotion.map_or(0, |role| role as u16) << 12)
    }

    pub(crate) fn castling(king: Square, rook: Square) -> Move {
        Move(Move::new(king, rook, None).0 | CASTLING)
    }

    pub(super) fn free_castling(king: Square, to: Square, rook_file: File) -> Move {
        Move(Move::castling(king, to).0 | (rook_file as u16) << 12)
    }

    pub(super) fn leap(king: Square, to: Square) -> Move {
        Move(Move::new(king, to, None).0 | 7 << 12)
    }

    /// Any bits make a `Move`; `Position::is_legal` says whether they make sense.
    pub(crate) const fn from_bits(bits: u16) -> Move {
        Move(bits)
    }

    pub(crate) const fn bits(self) -> u16 {
        self.0
    }

    /// The square that the piece leaves.
    #[inline]
    pub fn from(self) -> Square {
        Square::new(u32::from(self.0 & 63))
    }

    /// The target, which for today's castling is the rook's square.
    #[inline]
    pub fn to(self) -> Square {
        Square::new(u32::from(self.0 >> 6 & 63))
    }

    /// Where the moving piece lands: for castling, the king.
    pub fn landing(self) -> Square {
        match self.castling_side().filter(|_| !self.is_free_castling()) {
            Some(side) => Square::from_coords(side.king_to_file(), self.from().rank()),
            None => self.to(),
        }
    }

    /// The piece that a pawn becomes.
    #[inline]
    pub fn promotion(self) -> Option<Role> {
        Role::try_from(self.0 >> 12).ok()
    }

    /// The wing, if the move is castling.
    #[inline]
    pub fn castling_side(self) -> Option<CastlingSide> {
        (self.0 & CASTLING != 0).then(|| CastlingSide::from_king_side(self.from() < self.to()))
    }

    /// The squares that the rook leaves and reaches, if the move is castling.
    pub fn rook_move(self) -> Option<(Square, Square)> {
        let side = self.castling_side()?;
        let on = |file| Square::from_coords(file, self.from().rank());
        Some(match File::new(u32::from(self.0 >> 12 & 7)) {
            File::A => (self.to(), on(side.rook_to_file())),
            file => (on(if side.is_king_side() { File::H } else { File::A }), on(file)),
        })
    }

    /// Whether it is castling in the old Italian way, to other squares than today's.
    #[inline]
    pub fn is_free_castling(self) -> bool {
        self.0 >> 12 > CASTLING >> 12
    }

    /// Whether it is the king's leap, which came before castling.
    #[inline]
    pub fn is_leap(self) -> bool {
        self.0 >> 12 == 7
    }

    /// Whether it is neither castling, a promotion nor the null move.
    #[inline(always)]
    pub(crate) fn is_simple(self) -> bool {
        (1..1 << 12).contains(&self.0)
    }

    /// Whether this is [`Move::NULL`].
    #[inline]
    pub fn is_null(self) -> bool {
        self == Move::NULL
    }
}

impl fmt::Debug for Move {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}{}", self.from(), self.to())?;
        self.promotion().map_or(Ok(()), |role| write!(f, "{}", role.char()))
    }
}
