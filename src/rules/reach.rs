//! How the men move on an empty board.
//!
//! The rule set and the kind of man are indexes into one table. As branches they would be
//! mispredicted on most moves.

use shakmaty::attacks;

use super::{Bitboard, Color, Role, Square};

/// Where each kind of man must stand to reach one square.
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
    pub(super) fn of(square: Square, shatranj: bool) -> &'static Reach {
        static TABLE: [Reach; 128] = {
            let (mut table, mut index) = ([Reach::new(0, false); 128], 0);
            while index < 128 {
                table[index] = Reach::new(index % 64, index >= 64);
                index += 1;
            }
            table
        };
        &TABLE[usize::from(shatranj) * 64 + square as usize]
    }

    #[inline(always)]
    pub(super) fn from(&self, role: Role, color: Color, takes: bool) -> Bitboard {
        let pawn = 2 * color as usize + usize::from(takes);
        self.origins[std::hint::select_unpredictable(role == Role::Pawn, pawn, role as usize + 2)]
    }
}
