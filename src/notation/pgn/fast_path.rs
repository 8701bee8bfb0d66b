//! A short cut for clean movetext: numbers, SAN, simple comments and a result marker.
//!
//! It parses and plays in one loop, and gives up at anything that needs a decision or a warning.
//! The lexer and the resolver then start over, so they alone define what text means.

use std::cell::RefCell;

use super::glyph::glyph;
use super::movetext::Movetext;
use super::token::tidy_comment;
use crate::game::{Game, Line, Note, Outcome, limits};
use crate::notation::algebraic::{ENGLISH, Plain, parse_move, word_at};
use crate::rules::{CastlingSide, Color, LoggedMove, Move, Position, ReplayLog};

/// Plays a move by the rules' short cut, and moves `at` past it. `None` is for an illegal move or a
/// false check, and `Some(false)` for text that is not such a move.
#[inline(always)]
fn shift<const WHITE: bool, const BLACK: bool>(
    bytes: &[u8],
    at: &mut usize,
    position: &mut Position,
    steps: &mut Vec<LoggedMove>,
) -> Option<bool> {
    let scanned = full_word(bytes, *at).and_then(Plain::scan);
    let Some(Plain { length, role, from, to, takes, checks }) = scanned else { return Some(false) };
    let Some(shift) = position.shift::<WHITE>(role, from, to, takes) else { return Some(false) };
    steps.push(LoggedMove::of(position, Color::from_white(WHITE), role, shift.to_move()));
    *at += length + 1;
    (position.play_shift::<WHITE>(shift) && (!checks || position.king_is_attacked::<BLACK>())).then_some(true)
}

#[inline(always)]
fn full_word(bytes: &[u8], at: usize) -> Option<u64> {
    Some(u64::from_le_bytes(bytes.get(at..at + 8)?.try_into().ok()?))
}

/// Plays on while the moves are shifts, and returns where they end.
#[inline(never)]
fn shifts(bytes: &[u8], mut at: usize, position: &mut Position, steps: &mut Vec<LoggedMove>) -> Option<usize> {
    if position.white_to_move() && !shift::<true, false>(bytes, &mut at, position, steps)? {
        return Some(at);
    }
    while shift::<false, true>(bytes, &mut at, position, steps)? && steps.len() <= limits::PLIES {
        at += usize::from(bytes.get(at) == Some(&b'\n'));
        at += full_word(bytes, at).and_then(|word| number_length(word, position.move_number(), true)).unwrap_or(0);
        if !shift::<true, false>(bytes, &mut at, position, steps)? {
            break;
        }
    }
    Some(at)
}

/// A move that has a rival, or that changes a right.
fn plain_move(word: u64, position: &Position) -> Option<(usize, Move, bool)> {
    let plain @ Plain { length, role, to, takes, checks, .. } = Plain::scan(word)?;
    let from = position.origins(role, plain.origins(), to).single_square()?;
    let false_capture = takes & position.role_at(to).is_none();
    (!(position.promotes(role, to) | false_capture)).then_some((length, Move::new(from, to, None), checks))
}

/// The grammar takes twenty times as long over these.
fn castling(word: u64, position: &Position) -> Option<(usize, Move, bool)> {
    let (length, side) = match word.to_le_bytes() {
        [b'O', b'-', b'O', 0..=b' ', ..] => (3, CastlingSide::KingSide),
        [b'O', b'-', b'O', b'-', b'O', 0..=b' ', ..] => (5, CastlingSide::QueenSide),
        _ => return None,
    };
    Some((length, position.castling_move(side)?, false))
}

/// Promotion, en passant, mate.
#[inline(never)]
fn other_move(text: &str, position: &Position) -> Option<(usize, Move, bool)> {
    // Murray's `Pe3` and `Kte2` may mean that the game is shatranj.
    let is_san = |(rest, _): &(&str, _)| {
        rest.starts_with([' ', '\n', '\r', '!', '?']) && !text.starts_with('P') && !text.starts_with("Kt")
    };
    let (rest, constraints) = parse_move(text, &ENGLISH).ok().filter(is_san)?;
    match constraints.candidates(position)[..] {
        [m] if !constraints.marked_capture || position.victim(m).is_some() => {
            Some((text.len() - rest.len(), m, constraints.marked_check))
        }
        _ => None,
    }
}

/// The length of `{ [%clk 0:03:00] }`, which follows every move in the largest archives.
pub(crate) const CLOCK_COMMENT: usize = 18;

/// Whether some text starts with a comment of exactly that shape.
#[inline(always)]
pub(crate) fn starts_with_clock(text: &[u8]) -> bool {
    // The bytes from `0` to `?` share their high half.
    const VARIES: u128 = u128::from_le_bytes(*b"\0\0\0\0\0\0\0\0\x0f\0\x0f\x0f\0\x0f\x0f\0");
    text.first_chunk::<CLOCK_COMMENT>().is_some_and(|[head @ .., space, brace]| {
        u128::from_le_bytes(*head) & !VARIES == u128::from_le_bytes(*b"{ [%clk 0:00:00]") && [*space, *brace] == *b" }"
    })
}

/// Adds a comment that has no brace inside, and returns its length.
#[inline(always)]
fn add_comment(text: &str, ply: usize, notes: &mut Vec<(usize, Note)>, spare: &mut Vec<String>) -> Option<usize> {
    if starts_with_clock(text.as_bytes()) {
        // Filled in its place, since moving a string that has just been written stalls the processor.
        if let (_, Note::Comment(clock)) = notes.push_mut((ply, Note::Comment(spare.pop().unwrap_or_default()))) {
            clock.push_str(&text[2..CLOCK_COMMENT - 2]);
        }
        return Some(CLOCK_COMMENT);
    }
    let end = 1 + memchr::memchr2(b'{', b'}', &text.as_bytes()[1..])?;
    notes.push((ply, Note::Comment(tidy_comment(&text[1..end]))));
    (text.as_bytes()[end] == b'}').then_some(end + 1)
}

/// The memory of a game that is no longer wanted. Allocating for each clock would take a sixth of an import.
#[derive(Default)]
struct Spare {
    notes: Vec<(usize, Note)>,
    comments: Vec<String>,
}

thread_local! {
    static SPARE: RefCell<Spare> = RefCell::default();
}

/// Drops a game, and keeps a little of its memory for the next that this thread reads.
pub(crate) fn recycle(game: Game) {
    const MAX_NOTES: usize = 512;
    let mut notes = game.mainline.notes;
    if (1..=MAX_NOTES).contains(&notes.capacity()) {
        SPARE.with_borrow_mut(|spare| {
            spare.comments.truncate(MAX_NOTES);
            spare.comments.extend(notes.drain(..).filter_map(|(_, note)| match note {
                Note::Comment(mut text) if text.capacity() <= 2 * CLOCK_COMMENT => {
                    text.clear();
                    Some(text)
                }
                _ => None,
            }));
            spare.notes = notes;
        });
    }
}

/// Reads `text` from offset `at`, if it is clean, and notes its positions in `log`.
pub(super) fn read(start: &Position, text: &str, at: usize, log: &mut ReplayLog) -> Option<Movetext> {
    SPARE.with_borrow_mut(|spare| read_with(start, text, at, log, spare))
}

#[inline(never)]
fn read_with(start: &Position, text: &str, mut at: usize, log: &mut ReplayLog, spare: &mut Spare) -> Option<Movetext> {
    log.clear();
    let bytes = text.as_bytes();
    let mut position = *start;
    let (mut notes, mut first_number, mut marker) = (std::mem::take(&mut spare.notes), None, None);
    let (steps, has_fast_path) = (&mut log.steps, start.has_fast_path());
    while let Some(&first) = bytes.get(at).filter(|_| steps.len() <= limits::PLIES) {
        if first >= b'A' && first != b'{' {
            if has_fast_path {
                at = shifts(bytes, at, &mut position, steps)?;
            }
            let word = word_at(bytes, at);
            if word as u8 >= b'A' && word as u8 != b'{' {
                let found = castling(word, &position).or_else(|| plain_move(word, &position));
                let (length, m, checks) = found.or_else(|| other_move(text.get(at..)?, &position))?;
                steps.push(LoggedMove::new(&position, m));
                position.play_unchecked(m);
                at += length;
                if matches!(bytes.get(at), Some(b'!' | b'?')) {
                    let (symbol, nag) = glyph(&text[at..]).filter(|(symbol, _)| symbol.len() <= 2)?;
                    notes.push((steps.len(), Note::Nag(nag)));
                    at += symbol.len();
                    bytes.get(at).filter(|next| next.is_ascii_whitespace())?;
                }
                at += 1;
                if checks && !position.is_check() {
                    return None;
                }
            }
        } else if first <= b' ' {
            at += 1;
        } else if let Some(length) = number_length(word_at(bytes, at), position.move_number(), position.white_to_move())
        {
            first_number = first_number.or(steps.is_empty().then_some(position.move_number()));
            at += length;
        } else if first == b'{' {
            at += add_comment(&text[at..], steps.len(), &mut notes, &mut spare.comments)?;
            at += usize::from(bytes.get(at) == Some(&b' '));
            if notes.len() + limits::PLIES > limits::MOVES_AND_NOTES {
                return None;
            }
        } else {
            marker = Some((Outcome::from_pgn(text.get(at..)?.trim_ascii_end())?, at));
            break;
        }
    }
    if steps.len() > limits::PLIES {
        return None;
    }
    let line = Line { moves: steps.iter().map(|step| step.played).collect(), notes };
    log.end = Some(position);
    Some(Movetext {
        line,
        end: position,
        marker,
        first_number,
        warnings: Vec::new(),
        stray_tags: Vec::new(),
        has_gap: false,
    })
}

/// The length of `12.` or `12...` with one space after it, if that is the right number.
#[inline(always)]
fn number_length(word: u64, number: u32, white_to_move: bool) -> Option<usize> {
    /// Each number with its dot, and a mask of their bytes.
    static NUMBERS: [[u32; 2]; 1000] = {
        let (mut numbers, mut number) = ([[0; 2]; 1000], 0);
        while number < 1000 {
            let text = u32::from_le_bytes(*b"000.") + ((number / 100) | (number / 10 % 10) << 8 | (number % 10) << 16);
            let unused = 8 * ((number < 100) as u32 + (number < 10) as u32);
            numbers[number as usize] = [text >> unused, u32::MAX >> unused];
            number += 1;
        }
        numbers
    };
    let [_, mask] = *NUMBERS.get(number as usize).filter(|[text, mask]| word as u32 & mask == *text)?;
    let length = 2 + (mask >> 16 & 1) + (mask >> 24 & 1);
    let dots = if (word >> (8 * length)) as u16 == u16::from_le_bytes(*b"..") && !white_to_move { 2 } else { 0 };
    Some((length + dots + u32::from((word >> (8 * (length + dots))) as u8 == b' ')) as usize)
}

#[test]
fn the_short_cut_agrees_with_the_full_reader() {
    use crate::notation::{Notation, ReadOptions};

    let mut rng = fastrand::Rng::with_seed(14);
    let mut taken = 0;
    for game in crate::testing::random_games(14, 150) {
        let mut clean = String::new();
        super::write_moves(&mut clean, &game, Notation::San);
        for edits in [0, 1, 1, 1, 2] {
            let mut text = clean.replacen(" 3. ", " {A note} 3.", 1).replacen(" 5. ", "?! { [%clk 0:01:59] } 5. ", 1);
            for _ in 0..edits {
                let place = rng.usize(..text.len());
                text.replace_range(
                    place..place + rng.usize(..2),
                    rng.choice(["", "x", "+", "e", "1", " ", ".", "N", "\n", "{", "0", "!", "?"]).unwrap(),
                );
            }
            if let Some(quick) = read(&game.start, &text, 0, &mut ReplayLog::default()) {
                let full = super::movetext::read_movetext(&game.start, &text, 0, &ReadOptions::default()).expect(&text);
                assert_eq!(
                    (quick.line, quick.end, quick.marker, full.warnings),
                    (full.line, full.end, full.marker, vec![]),
                    "{text}"
                );
                taken += 1;
            }
        }
    }
    assert!(taken > 200);
}
