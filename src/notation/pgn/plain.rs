//! A short cut for clean movetext: numbers, SAN, simple comments and a result marker.
//!
//! It parses and plays in one loop, and gives up at anything that needs a decision or a warning.
//! The lexer and the resolver then start over, so they alone define what text means.

use super::movetext::Movetext;
use super::token::tidy_comment;
use crate::game::{Line, Note, Outcome, limits};
use crate::notation::algebraic::{ENGLISH, Plain, parse_move, word_at};
use crate::rules::{Move, Position, Step, Trail};

#[inline(always)]
fn plain_move(word: u64, position: &Position) -> Option<(usize, Move, bool)> {
    let Plain { length, role, from, to, takes, checks } = Plain::scan(word)?;
    let from = position.origins(role, from, to).single_square()?;
    let false_capture = takes & position.role_at(to).is_none();
    (!(position.promotes(role, to) | false_capture)).then_some((length, Move::new(from, to, None), checks))
}

/// Castling, promotion, en passant, mate.
#[inline(never)]
fn other_move(text: &str, position: &Position) -> Option<(usize, Move, bool)> {
    // Murray's `Pe3` and `Kte2` may mean that the game is shatranj.
    let is_san = |(rest, _): &(&str, _)| {
        rest.starts_with([' ', '\n', '\r']) && !text.starts_with('P') && !text.starts_with("Kt")
    };
    let (rest, constraints) = parse_move(text, &ENGLISH).ok().filter(is_san)?;
    match constraints.candidates(position)[..] {
        [m] if !constraints.marked_capture || position.victim(m).is_some() => {
            Some((text.len() - rest.len(), m, constraints.marked_check))
        }
        _ => None,
    }
}

/// Reads `text` from offset `at`, if it is clean, and notes its positions in `trail`.
pub(super) fn read(start: &Position, text: &str, mut at: usize, trail: &mut Trail) -> Option<Movetext> {
    trail.clear();
    let bytes = text.as_bytes();
    let mut position = *start;
    let mut line = Line::from_moves(Vec::with_capacity(((bytes.len() - at) / 4).min(512)));
    let (mut first_number, mut marker) = (None, None);
    while let Some(&first) = bytes.get(at) {
        if first >= b'A' && first != b'{' {
            let found = plain_move(word_at(bytes, at), &position);
            let (length, m, checks) = found.or_else(|| other_move(text.get(at..)?, &position))?;
            trail.steps.push(Step::new(&position, m));
            position.play_unchecked(m);
            if checks && !position.is_check() || line.moves.len() >= limits::PLIES {
                return None;
            }
            line.moves.push(m);
            at += length + 1;
        } else if first <= b' ' {
            at += 1;
        } else if let Some(length) = number_length(word_at(bytes, at), &position) {
            first_number = first_number.or(line.moves.is_empty().then_some(position.move_number()));
            at += length;
        } else if first == b'{' {
            let length =
                memchr::memchr2(b'{', b'}', &bytes[at + 1..]).filter(|length| bytes[at + 1 + length] == b'}')?;
            line.notes.push((line.moves.len(), Note::Comment(tidy_comment(&text[at + 1..at + 1 + length]))));
            at += length + 2;
        } else {
            marker = Some((Outcome::from_pgn(text.get(at..)?.trim_ascii_end())?, at));
            break;
        }
    }
    trail.end = Some(position);
    Some(Movetext { line, end: position, marker, first_number, warnings: Vec::new() })
}

/// The length of `12.` or `12...` with one space after it, if that is the right number.
#[inline(always)]
fn number_length(word: u64, position: &Position) -> Option<usize> {
    let number = position.move_number();
    let [hundreds, tens, units] =
        [number / 100, number / 10 % 10, number % 10].map(|digit| u64::from(digit) + u64::from(b'0'));
    let unused = u32::from(number < 100) + u32::from(number < 10);
    let expected = (hundreds | tens << 8 | units << 16 | u64::from(b'.') << 24) >> (8 * unused);
    let length = 4 - unused;
    if number >= 1000 || word & !(u64::MAX << (8 * length)) != expected {
        return None;
    }
    let dots =
        if (word >> (8 * length)) as u16 == u16::from_le_bytes(*b"..") && !position.white_to_move() { 2 } else { 0 };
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
            let mut text = clean.replacen(" 3. ", " {A note} 3.", 1);
            for _ in 0..edits {
                let place = rng.usize(..text.len());
                text.replace_range(
                    place..place + rng.usize(..2),
                    rng.choice(["", "x", "+", "e", "1", " ", ".", "N", "\n", "{", "0"]).unwrap(),
                );
            }
            if let Some(quick) = read(&game.start, &text, 0, &mut Trail::default()) {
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
