//! A short cut for clean movetext: numbers, SAN, simple comments and a result marker.
//!
//! It parses and plays in one loop, and gives up at anything that needs a decision or a warning.
//! The lexer and the resolver then start over, so they alone define what text means.

use super::lexer::tidy_comment;
use super::movetext::Movetext;
use crate::game::{Line, Note, Outcome, limits};
use crate::notation::algebraic::{ENGLISH, parse_move};
use crate::rules::{Bitboard, Move, Position, Role, Square};

const ONES: u64 = 0x0101_0101_0101_0101;

/// The eight bytes from `at`, the first lowest, with zeros past the end.
#[inline(always)]
fn word_at(bytes: &[u8], at: usize) -> u64 {
    let rest = bytes.get(at..).unwrap_or_default();
    u64::from_le_bytes(rest.first_chunk().copied().unwrap_or_else(|| std::array::from_fn(|i| rest.get(i).copied().unwrap_or(0))))
}

/// `e4`, `Nf3`, `exd5` or `Rad1+` before white space: its length and its move, if it has just one.
/// The shape of the next move cannot be predicted, so this is arithmetic and not branches.
#[inline(always)]
fn plain_move(word: u64, position: &Position) -> Option<(usize, Move, bool)> {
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
    let spaces = word.wrapping_sub(0x21 * ONES) & !word & 0x80 * ONES;
    let length = (spaces | 1 << 63).trailing_zeros() / 8;
    // The token with its last byte on top, from where it is eaten backwards.
    let mut token = word << (8 * (8 - length) & 63);
    let checks = token >> 56 == u64::from(b'+');
    token <<= 8 * u32::from(checks);
    let (rank, file) = (((token >> 56) as u8).wrapping_sub(b'1'), ((token >> 48) as u8).wrapping_sub(b'a'));
    let takes = (token >> 40) as u8 == b'x';
    let role = ROLES[usize::from(word as u8)];
    let is_pawn = role == Role::Pawn;
    let between = length.wrapping_sub(2 + u32::from(checks) + u32::from(takes) + u32::from(!is_pawn));
    if (rank | file >= 8) | (between > 1) | is_pawn & (takes != (between == 1)) | (length == 7) {
        return None;
    }
    // A pawn's first byte is its file, whether it takes or not.
    let origin = (word >> (8 * u32::from(!is_pawn))) as u8 & u8::from(is_pawn | (between == 1)).wrapping_neg();
    let to = Square::new(u32::from(rank * 8 + file));
    let from = position.origins(role, Bitboard(ORIGINS[usize::from(origin)]), to).single_square()?;
    let false_capture = takes & position.role_at(to).is_none();
    (!(position.promotes(role, to) | false_capture)).then_some((length as usize, Move::new(from, to, None), checks))
}

/// Castling, promotion, en passant, mate.
#[inline(never)]
fn other_move(text: &str, position: &Position) -> Option<(usize, Move, bool)> {
    let (rest, constraints) = parse_move(text, &ENGLISH).ok().filter(|(rest, _)| rest.starts_with([' ', '\n', '\r']))?;
    match constraints.candidates(position)[..] {
        [m] if !constraints.marked_capture || position.victim(m).is_some() => Some((text.len() - rest.len(), m, constraints.marked_check)),
        _ => None,
    }
}

/// Reads `text` from offset `at`, if it is clean.
pub(super) fn read(start: &Position, text: &str, mut at: usize) -> Option<Movetext> {
    let bytes = text.as_bytes();
    let mut position = *start;
    let mut line = Line::from_moves(Vec::with_capacity(((bytes.len() - at) / 4).min(512)));
    let (mut first_number, mut marker) = (None, None);
    while let Some(&first) = bytes.get(at) {
        if first >= b'A' && first != b'{' {
            let found = plain_move(word_at(bytes, at), &position);
            let (length, m, checks) = found.or_else(|| other_move(text.get(at..)?, &position))?;
            position.play_unchecked(m);
            if checks && !position.is_check() || line.moves.len() >= limits::PLIES {
                return None;
            }
            line.moves.push(m);
            at += length + 1;
        } else if first <= b' ' {
            at += 1;
        } else if let Some(length) = number_length(word_at(bytes, at), position.move_number()) {
            first_number = first_number.or(line.moves.is_empty().then_some(position.move_number()));
            at += length;
        } else if first == b'{' {
            let length = memchr::memchr2(b'{', b'}', &bytes[at + 1..]).filter(|length| bytes[at + 1 + length] == b'}')?;
            line.notes.push((line.moves.len(), Note::Comment(tidy_comment(&text[at + 1..at + 1 + length]))));
            at += length + 2;
        } else {
            marker = Some((Outcome::from_pgn(text.get(at..)?.trim_ascii_end())?, at));
            break;
        }
    }
    Some(Movetext { line, end: position, marker, first_number, warnings: Vec::new() })
}

/// The length of `12.` or `12...` with one space after it, if that is the right number.
#[inline(always)]
fn number_length(word: u64, number: u32) -> Option<usize> {
    let [hundreds, tens, units] = [number / 100, number / 10 % 10, number % 10].map(|digit| u64::from(digit) + u64::from(b'0'));
    let unused = u32::from(number < 100) + u32::from(number < 10);
    let expected = (hundreds | tens << 8 | units << 16 | u64::from(b'.') << 24) >> (8 * unused);
    let length = 4 - unused;
    if number >= 1000 || word & !(u64::MAX << (8 * length)) != expected {
        return None;
    }
    let dots = if (word >> (8 * length)) as u16 == u16::from_le_bytes(*b"..") { 2 } else { 0 };
    Some((length + dots + u32::from((word >> (8 * (length + dots))) as u8 == b' ')) as usize)
}
