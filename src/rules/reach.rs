//! How the pieces move on an empty board.
//!
//! The rule set and the kind of piece are indexes into one table. As branches they would be
//! mispredicted on most moves. The table is 7 kB, where magic bitboards would miss the cache.

use shakmaty::attacks;

use super::{Bitboard, Color, Role, Square};

/// Where each kind of piece must stand to reach one square.
#[derive(Clone, Copy)]
pub(super) struct Reach {
    /// By `Role`, with a pawn's four cases first: by colour, and by whether it takes.
    origins: [Bitboard; 9],
}

/// The squares exactly `distance` steps away on a diagonal.
const fn diagonal_leaps(square: usize, distance: usize) -> Bitboard {
    let (mut squares, mut other) = (0, 0_usize);
    while other < 64 {
        if (square % 8).abs_diff(other % 8) == distance && (square / 8).abs_diff(other / 8) == distance {
            squares |= 1 << other;
        }
        other += 1;
    }
    Bitboard(squares)
}

impl Reach {
    const fn new(index: usize, shatranj: bool) -> Reach {
        let (square, bit) = (Square::new(index as u32), 1_u64 << index);
        let (diagonal, straight) =
            (attacks::bishop_attacks(square, Bitboard::EMPTY), attacks::rook_attacks(square, Bitboard::EMPTY));
        let origins = [
            Bitboard(bit << 8 | if !shatranj && index / 8 == 4 { bit << 16 } else { 0 }),
            attacks::pawn_attacks(Color::White, square),
            Bitboard(bit >> 8 | if !shatranj && index / 8 == 3 { bit >> 16 } else { 0 }),
            attacks::pawn_attacks(Color::Black, square),
            attacks::knight_attacks(square),
            if shatranj { diagonal_leaps(index, 2) } else { diagonal },
            straight,
            if shatranj { diagonal_leaps(index, 1) } else { Bitboard(diagonal.0 | straight.0) },
            attacks::king_attacks(square),
        ];
        Reach { origins }
    }

    #[inline(always)]
    pub(super) fn from(&self, role: Role, color: Color, takes: bool) -> Bitboard {
        let pawn = 2 * color as usize + usize::from(takes);
        self.origins[std::hint::select_unpredictable(role == Role::Pawn, pawn, role as usize + 2)]
    }
}

/// The board under one set of rules.
pub(super) struct Geometry {
    reaches: [Reach; 64],
    /// By `displacement`: the squares that a piece passes, turned so that it starts from a1.
    paths: [u64; 256],
}

/// A number for the step from one square to another, the same wherever it is taken.
#[inline(always)]
const fn displacement(from: u32, to: u32) -> usize {
    /// The squares' numbers on a board sixteen files wide, where no step wraps round.
    const WIDE: &[u8; 64] = &{
        let (mut wide, mut square) = ([0; 64], 0);
        while square < 64 {
            wide[square as usize] = square + (square & 56);
            square += 1;
        }
        wide
    };
    WIDE[to as usize].wrapping_sub(WIDE[from as usize]) as usize
}

impl Geometry {
    const fn new(shatranj: bool) -> Geometry {
        let (mut geometry, mut pair) = (Geometry { reaches: [Reach::new(0, false); 64], paths: [0; 256] }, 0);
        while pair < 64 * 64 {
            let (from, to) = (pair / 64, pair % 64);
            let path = attacks::between(Square::new(from), Square::new(to)).0;
            if from == to {
                geometry.reaches[from as usize] = Reach::new(from as usize, shatranj);
                geometry.paths[0] = u64::MAX;
            } else if !shatranj || from % 8 == to % 8 || from / 8 == to / 8 {
                geometry.paths[displacement(from, to)] = path.rotate_right(from);
            }
            pair += 1;
        }
        geometry
    }

    #[inline(always)]
    pub(super) fn of(shatranj: bool) -> &'static Geometry {
        static BOTH: [Geometry; 2] = [Geometry::new(false), Geometry::new(true)];
        &BOTH[usize::from(shatranj)]
    }

    #[inline(always)]
    pub(super) fn reach(&self, square: Square) -> &Reach {
        &self.reaches[square as usize]
    }

    /// The squares that must be empty for a piece to go between two: none for a leap, and all for
    /// a square and itself.
    #[inline(always)]
    pub(super) fn path(&self, from: Square, to: Square) -> Bitboard {
        Bitboard(self.paths[displacement(from as u32, to as u32)].rotate_left(from as u32))
    }
}
