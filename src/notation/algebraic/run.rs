//! A fast path for writing many moves in a row: numbered SAN, wrapped.
//!
//! The shape of a move cannot be predicted, so its text is put together in a register.

use super::{Style, write_move};
use crate::rules::{Move, Position, Role};

/// Room for a line break or space, a number, a move, and the overhang of writing eight bytes at once.
const MOST_BYTES: usize = 32;
/// The moves that are written between two flushes.
const CHUNK: usize = 32;

/// Up to eight bytes of text, the first lowest, and their number.
type Word = (u64, usize);

fn word_of(text: &str) -> Word {
    (text.bytes().rev().fold(0, |word, b| word << 8 | u64::from(b)), text.len())
}

/// Plays a legal move, and returns its text.
#[inline(always)]
fn play<const WHITE: bool, const BLACK: bool>(position: &mut Position, m: Move, spare: &mut String) -> Word {
    let role = position.role_at(m.from()).unwrap_or(Role::Pawn);
    if !m.is_simple() || position.en_passant().is_some() || position.may_have_rival::<WHITE>(role, m) {
        spare.clear();
        write_move(spare, position, m, Style::Short);
        return word_of(spare);
    }
    let (from, to, takes) = (m.from() as u64, m.to() as u64, position.role_at(m.to()).is_some());
    let is_pawn = role == Role::Pawn;
    let lead = std::hint::select_unpredictable(is_pawn, u64::from(b'a') + from % 8, b" PNBRQK"[role as usize].into());
    let length = usize::from(takes) + usize::from(takes | !is_pawn);
    let square = u64::from(u16::from_le_bytes(*b"a1")) + to % 8 + ((to / 8) << 8);
    let text = (lead | u64::from(b'x') << 8) & !(u64::MAX << (8 * length)) | square << (8 * length);
    position.play_as::<WHITE>(m);
    if position.king_is_attacked::<BLACK>() {
        let mark = if position.has_legal_move() { b'+' } else { b'#' };
        return (text | u64::from(mark) << (8 * length + 16), length + 3);
    }
    (text, length + 2)
}

/// `12. `, for a number below 1000.
#[inline(always)]
fn label(number: u32) -> Word {
    let unused = usize::from(number < 100) + usize::from(number < 10);
    let digits = u64::from((number / 100) | (number / 10 % 10) << 8 | (number % 10) << 16);
    ((u64::from_le_bytes(*b"000. \0\0\0") + digits) >> (8 * unused), 5 - unused)
}

/// Whether [`write_run`] can write so many moves from a position.
pub(in crate::notation) fn suits_run(position: &Position, moves: usize) -> bool {
    position.has_fast_path() && position.move_number() as usize + moves / 2 < 999
}

/// Writes and plays legal moves, each after a space, or after a line break where the line would
/// outgrow `width`. Only White's have numbers. `column` is the length of the line so far, and what it
/// is afterwards is returned.
pub(in crate::notation) fn write_run(
    out: &mut String,
    position: &mut Position,
    moves: &[Move],
    mut column: usize,
    width: usize,
) -> usize {
    let (mut buffer, mut spare) = ([0; CHUNK * MOST_BYTES], String::new());
    for chunk in moves.chunks(CHUNK) {
        let mut at = 0;
        for &m in chunk {
            let ((label, skip), (text, length)) = match position.white_to_move() {
                true => (label(position.move_number()), play::<true, false>(position, m, &mut spare)),
                false => ((0, 0), play::<false, true>(position, m, &mut spare)),
            };
            let (room, length) = (&mut buffer[at..at + MOST_BYTES], skip + length);
            let fits = column + length < width;
            room[0] = std::hint::select_unpredictable(fits, b' ', b'\n');
            room[1..9].copy_from_slice(&label.to_le_bytes());
            room[1 + skip..9 + skip].copy_from_slice(&text.to_le_bytes());
            column = std::hint::select_unpredictable(fits, column + 1, 0) + length;
            at += 1 + length;
        }
        out.push_str(str::from_utf8(&buffer[..at]).expect("SAN is ASCII"));
    }
    column
}
