//! A fast path through the grammar for `e4`, `Nf3`, `exd5` and `Rad1+` before white space, which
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
    /// For a pawn that does not take, any square: see [`Plain::origins`].
    pub from: Bitboard,
    pub to: Square,
    pub takes: bool,
    pub checks: bool,
}

/// What stands before the target square: nothing, `ex`, `N`, `Nx`, `Nb`, `N1x` and the like.
#[derive(Clone, Copy)]
struct Prefix {
    from: u64,
    text: u32,
    role: Role,
    takes: bool,
}

/// A perfect hash of the prefixes. Building `PREFIXES` proves it.
#[inline(always)]
const fn slot(text: u32) -> usize {
    (text.wrapping_mul(0x72d4_e12b) >> 23) as usize
}

static PREFIXES: [Prefix; 512] = {
    const fn add(table: &mut [Prefix; 512], bytes: [u8; 3], role: Role, from: u64) {
        let text = u32::from_le_bytes([bytes[0], bytes[1], bytes[2], 0]);
        assert!(table[slot(text)].from == 0);
        table[slot(text)] = Prefix { from, text, role, takes: bytes[1] == b'x' || bytes[2] == b'x' };
    }
    let mut table = [Prefix { from: 0, text: 0, role: Role::Pawn, takes: false }; 512];
    add(&mut table, [0; 3], Role::Pawn, u64::MAX);
    let mut index = 0;
    while index < 6 * 8 {
        let (role, line) = (Role::ALL[index / 8], index as u8 % 8);
        let (letter, file, rank) = (role.upper_char() as u8, b'a' + line, b'1' + line);
        if index < 8 {
            add(&mut table, [file, b'x', 0], role, ONES << line);
        } else {
            if line == 0 {
                add(&mut table, [letter, 0, 0], role, u64::MAX);
                add(&mut table, [letter, b'x', 0], role, u64::MAX);
            }
            add(&mut table, [letter, file, 0], role, ONES << line);
            add(&mut table, [letter, file, b'x'], role, ONES << line);
            add(&mut table, [letter, rank, 0], role, 0xff << (8 * line));
            add(&mut table, [letter, rank, b'x'], role, 0xff << (8 * line));
        }
        index += 1;
    }
    table
};

impl Plain {
    /// Where the piece may stand, for a caller that does not go by `takes`.
    pub(in crate::notation) fn origins(&self) -> Bitboard {
        if self.role == Role::Pawn && !self.takes { self.to.file().into() } else { self.from }
    }

    /// The shape of the next move cannot be predicted, so this is arithmetic and not branches.
    #[inline(always)]
    pub(in crate::notation) fn scan(word: u64) -> Option<Plain> {
        // A plus sign is below the digits too, so this is the end of the target square.
        let stops = word.wrapping_sub(u64::from(b'0') * ONES) & !word & (0x80 * ONES);
        let end = (stops | 1 << 63).trailing_zeros() - 7;
        let start = end.wrapping_sub(16);
        if start > 24 {
            return None;
        }
        let (text, rest) = (word as u32 & !(u32::MAX << start), word >> start);
        let target = (rest as u16).wrapping_sub(u16::from_le_bytes(*b"a1"));
        let checks = (rest >> 16) as u8 == b'+';
        let after = (rest >> (16 + 8 * u32::from(checks))) as u8;
        let Prefix { from, text: known, role, takes } = PREFIXES[slot(text)];
        if target & !0x0707 != 0 || known != text || after > b' ' {
            return None;
        }
        let to = Square::new(u32::from(target | target >> 5) % 64);
        Some(Plain { length: end as usize / 8 + usize::from(checks), role, from: Bitboard(from), to, takes, checks })
    }
}
