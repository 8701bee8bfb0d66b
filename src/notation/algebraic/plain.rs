//! A short cut through the grammar for `e4`, `Nf3`, `exd5` and `Rad1+` before white space, which
//! are 97 moves in 100.

use crate::rules::{Bitboard, Role, Square};

const ONES: u64 = 0x0101_0101_0101_0101;

/// The eight bytes from `at`, the first lowest, with zeros past the end.
#[inline(always)]
pub(in crate::notation) fn word_at(bytes: &[u8], at: usize) -> u64 {
    let rest = bytes.get(at..).unwrap_or_default();
    u64::from_le_bytes(
        rest.first_chunk().copied().unwrap_or_else(|| std::array::from_fn(|i| rest.get(i).copied().unwrap_or(0))),
    )
}

pub(in crate::notation) struct Plain {
    pub length: usize,
    pub role: Role,
    pub from: Bitboard,
    pub to: Square,
    pub takes: bool,
    pub checks: bool,
}

impl Plain {
    /// The shape of the next move cannot be predicted, so this is arithmetic and not branches.
    #[inline(always)]
    pub(in crate::notation) fn scan(word: u64) -> Option<Plain> {
        static ROLES: [Role; 256] = {
            let mut roles = [Role::Pawn; 256];
            roles[b'N' as usize] = Role::Knight;
            roles[b'B' as usize] = Role::Bishop;
            roles[b'R' as usize] = Role::Rook;
            roles[b'Q' as usize] = Role::Queen;
            roles[b'K' as usize] = Role::King;
            roles
        };
        // By what stands between the man's letter and the rest: a file, a rank, or nothing.
        static ORIGINS: [u64; 256] = {
            let (mut origins, mut line) = ([0; 256], 0);
            while line < 8 {
                origins[b'a' as usize + line] = ONES << line;
                origins[b'1' as usize + line] = 0xff << (8 * line);
                line += 1;
            }
            origins[0] = u64::MAX;
            origins
        };
        let spaces = word.wrapping_sub(0x21 * ONES) & !word & (0x80 * ONES);
        let length = (spaces | 1 << 63).trailing_zeros() / 8;
        // The token with its last byte on top, from where it is eaten backwards.
        let mut token = word << ((8 * (8 - length)) & 63);
        let checks = token >> 56 == u64::from(b'+');
        token <<= 8 * u32::from(checks);
        let (rank, file) = (((token >> 56) as u8).wrapping_sub(b'1'), ((token >> 48) as u8).wrapping_sub(b'a'));
        let takes = (token >> 40) as u8 == b'x';
        let role = ROLES[usize::from(word as u8)];
        let is_pawn = role == Role::Pawn;
        let between = length.wrapping_sub(2 + u32::from(checks) + u32::from(takes) + u32::from(!is_pawn));
        if (rank | file >= 8)
            | (between > 1)
            | is_pawn & (takes != (between == 1))
            | (length == 7)
            | is_pawn & (word as u8 <= b'9')
        {
            return None;
        }
        // A pawn's first byte is its file, whether it takes or not.
        let origin = (word >> (8 * u32::from(!is_pawn))) as u8 & u8::from(is_pawn | (between == 1)).wrapping_neg();
        let to = Square::new(u32::from(rank * 8 + file));
        let from = Bitboard(ORIGINS[usize::from(origin)]);
        from.any().then_some(Plain { length: length as usize, role, from, to, takes, checks })
    }
}
