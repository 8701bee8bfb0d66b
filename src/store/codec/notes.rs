//! The `notes` blob: the comments, glyphs and variations of a line. It is empty if there are none.
//!
//! A note starts with a varint: the moves since the last note, times 8, plus its kind. A variation
//! holds the number of its moves, two bytes for each, the number of its notes, and those. A comment
//! that is just `[%clk ...]`, `[%eval ...]` or both is stored as numbers, provided that they print
//! back as the same text. That is compression of one exact spelling: `game::Comment` reads the meaning.

use std::fmt::Write;

use crate::game::{Line, Note, limits};
use crate::rules::{Move, Position};
use crate::store::bytes::{Cursor, put_text, put_varint};

const GLYPH: u64 = 0;
const TEXT: u64 = 1;
const VARIATION: u64 = 2;
/// A flag, with `CLOCK` or `EVAL` or both.
const COMMANDS: u64 = 4;
const CLOCK: u64 = 1;
const EVAL: u64 = 2;

/// Returns whether there is any note but clocks and evaluations.
pub(in crate::store) fn put_notes(out: &mut Vec<u8>, line: &Line) -> bool {
    let (mut last, mut has_more) = (0, false);
    for (at, note) in &line.notes {
        let head = (at - std::mem::replace(&mut last, *at)) as u64 * 8;
        match note {
            Note::Comment(text) if let Some((eval, clock)) = parse_commands(text) => {
                put_varint(out, head + COMMANDS + eval.map_or(0, |_| EVAL) + clock.map_or(0, |_| CLOCK));
                eval.into_iter().for_each(|number| put_varint(out, number));
                clock.into_iter().for_each(|number| put_varint(out, number));
                continue;
            }
            Note::Comment(text) => {
                put_varint(out, head + TEXT);
                put_text(out, text);
            }
            Note::Nag(nag) => {
                put_varint(out, head + GLYPH);
                out.push(*nag);
            }
            Note::Variation(variation) => {
                put_varint(out, head + VARIATION);
                put_varint(out, variation.moves.len() as u64);
                out.extend(variation.moves.iter().flat_map(|m| m.bits().to_le_bytes()));
                put_varint(out, variation.notes.len() as u64);
                put_notes(out, variation);
            }
        }
        has_more = true;
    }
    has_more
}

/// Whether a blob holds nothing but clocks and evaluations.
pub(in crate::store) fn has_only_commands(blob: &[u8]) -> bool {
    let mut blob = Cursor(blob);
    while !blob.0.is_empty() {
        let Some(kind) = blob.varint::<u64>().map(|head| head % 8).filter(|&kind| kind > COMMANDS) else {
            return false;
        };
        (0..(kind - COMMANDS).count_ones()).for_each(|_| _ = blob.varint::<u64>());
    }
    true
}

/// Reads the notes of a mainline whose moves are legal from `start`.
pub(in crate::store) fn get_notes(blob: &[u8], start: &Position, line: &mut Line) -> Option<()> {
    get_line_notes(&mut Cursor(blob), start, line, None, 0)
}

fn get_line_notes(
    blob: &mut Cursor,
    start: &Position,
    line: &mut Line,
    count: Option<usize>,
    depth: usize,
) -> Option<()> {
    let (mut before, mut played, mut at) = (*start, 0, 0_usize);
    while count.map_or(!blob.0.is_empty(), |count| line.notes.len() < count) {
        let head: u64 = blob.varint()?;
        at = at.checked_add((head / 8).try_into().ok()?).filter(|&at| at <= line.moves.len())?;
        let note = match head % 8 {
            GLYPH => Note::Nag(blob.byte()?),
            TEXT => Note::Comment(blob.text()?.to_owned()),
            VARIATION if at > 0 && depth < limits::NESTING => {
                line.moves[played..at - 1].iter().for_each(|&m| before.play_unchecked(m));
                played = at - 1;
                let mut position = before;
                let moves = (0..blob.varint::<usize>()?).map(|_| {
                    let m = Move::from_bits(u16::from_le_bytes(blob.array()?));
                    position = position.try_play(m)?;
                    Some(m)
                });
                let mut variation = Line::from_moves(moves.collect::<Option<_>>()?);
                let count = blob.varint()?;
                get_line_notes(blob, &before, &mut variation, Some(count), depth + 1)?;
                Note::Variation(variation)
            }
            kind if kind > COMMANDS => {
                let mut number = |flag| if kind & flag == 0 { Some(None) } else { blob.varint().map(Some) };
                Note::Comment(print_commands(number(EVAL)?, number(CLOCK)?))
            }
            _ => return None,
        };
        line.notes.push((at, note));
    }
    Some(())
}

/// Digits with no needless zero in front.
fn whole(digits: &str) -> Option<u64> {
    let canonical = digits.len() <= 9 && (digits.len() == 1 || !digits.starts_with('0'));
    fixed(digits).filter(|_| canonical)
}

fn fixed(digits: &str) -> Option<u64> {
    let value = digits
        .bytes()
        .try_fold(0_u64, |n, b| b.is_ascii_digit().then(|| n.wrapping_mul(10).wrapping_add(u64::from(b - b'0'))));
    value.filter(|_| !digits.is_empty())
}

/// The usual clock, with one digit of hours and no tenths, is read as one word.
#[inline]
fn parse_commands(text: &str) -> Option<(Option<u64>, Option<u64>)> {
    if let Some(time) = text.as_bytes().strip_prefix(b"[%clk ").and_then(<[u8]>::as_array) {
        let digits = u64::from_le_bytes(*time) ^ u64::from_le_bytes(*b"0:00:00]");
        let room = u64::from_le_bytes([9, 0, 5, 9, 0, 5, 9, 0].map(|most| 0x7f - most));
        if (digits | digits.wrapping_add(room)) & u64::from_le_bytes([0x80; 8]) == 0 {
            let [hours, _, tens, minutes, _, ten_seconds, seconds, _] = digits.to_le_bytes().map(u64::from);
            return Some((None, Some(2 * (hours * 3600 + tens * 600 + minutes * 60 + ten_seconds * 10 + seconds))));
        }
    }
    parse_any_commands(text)
}

fn parse_any_commands(text: &str) -> Option<(Option<u64>, Option<u64>)> {
    let body = text.strip_prefix("[%")?.strip_suffix(']')?;
    let Some(rest) = body.strip_prefix("eval ") else {
        return Some((None, Some(parse_clock(body.strip_prefix("clk ")?)?)));
    };
    match rest.bytes().position(|b| b == b']') {
        Some(end) => Some((Some(parse_eval(&rest[..end])?), Some(parse_clock(rest[end..].strip_prefix("] [%clk ")?)?))),
        None => Some((Some(parse_eval(rest)?), None)),
    }
}

/// Twice the seconds; or, with a decimal, twice the tenths plus one.
fn parse_clock(text: &str) -> Option<u64> {
    let (time, tenths) = match text.as_bytes() {
        [.., b'.', tenths @ b'0'..=b'9'] => (&text[..text.len() - 2], Some(u64::from(tenths - b'0'))),
        _ => (text, None),
    };
    let (hours, rest) = time.split_at_checked(time.len().checked_sub(6)?)?;
    let [b':', b'0'..=b'5', _, b':', b'0'..=b'5', _] = rest.as_bytes() else {
        return None;
    };
    let seconds = whole(hours)? * 3600 + fixed(&rest[1..3])? * 60 + fixed(&rest[4..])?;
    Some(tenths.map_or(seconds * 2, |tenths| (seconds * 10 + tenths) * 2 + 1))
}

/// The digits times 8, plus 4 if negative, plus the number of decimals, which is 0 for a mate.
fn parse_eval(text: &str) -> Option<u64> {
    let mate = text.strip_prefix('#');
    let signed = mate.unwrap_or(text);
    let digits = signed.strip_prefix('-').unwrap_or(signed);
    let sign = if digits.len() < signed.len() { 4 } else { 0 };
    if mate.is_some() {
        return Some(whole(digits)? * 8 + sign);
    }
    let (units, decimals) = digits.split_once('.').filter(|(_, decimals)| decimals.len() <= 3)?;
    Some((whole(units)? * 10_u64.pow(decimals.len() as u32) + fixed(decimals)?) * 8 + sign + decimals.len() as u64)
}

fn print_commands(eval: Option<u64>, clock: Option<u64>) -> String {
    let mut text = String::with_capacity(32);
    if let Some(eval) = eval {
        let (digits, sign, decimals) = (eval / 8, if eval & 4 == 0 { "" } else { "-" }, eval as usize % 4);
        let unit = 10_u64.pow(decimals as u32);
        // Writing to a string cannot fail.
        let _ = match decimals {
            0 => write!(text, "[%eval #{sign}{digits}]"),
            _ => write!(text, "[%eval {sign}{}.{:0decimals$}]", digits / unit, digits % unit),
        };
    }
    if let Some(clock) = clock {
        let seconds = if clock % 2 == 0 { clock / 2 } else { clock / 20 };
        let digit = |number: u64| char::from(b'0' + (number % 10) as u8);
        text.push_str(if eval.is_some() { " [%clk " } else { "[%clk " });
        match seconds / 3600 {
            hours @ ..10 => text.push(digit(hours)),
            hours => text.push_str(&hours.to_string()),
        }
        for part in [seconds / 60 % 60, seconds % 60] {
            text.extend([':', digit(part / 10), digit(part)]);
        }
        if clock % 2 == 1 {
            text.extend(['.', digit(clock / 2)]);
        }
        text.push(']');
    }
    text
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn commands_are_packed_only_if_they_print_back() {
        for text in [
            "[%clk 0:05:00]",
            "[%clk 9:59:59]",
            "[%clk 12:00:59.8]",
            "[%eval -0.0]",
            "[%eval #-3] [%clk 1:30:07]",
            "[%eval 12.05]",
        ] {
            let (eval, clock) = parse_commands(text).unwrap();
            assert_eq!(print_commands(eval, clock), text);
        }
        for text in [
            "[%clk 00:05:00]",
            "[%clk 0:5:00]",
            "[%clk 0:60:00]",
            "[%clk 0:00:0:]",
            "[%eval +1.0]",
            "[%eval 1.]",
            "[%eval 3]",
            "[%eval 1.0] ]",
            "[%clk é:00:0]",
        ] {
            assert_eq!(parse_commands(text), None, "{text}");
        }
    }
}
