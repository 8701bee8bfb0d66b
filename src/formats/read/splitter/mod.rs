//! Cuts bytes into games, so that one broken game never costs another.
//!
//! A game starts at a tag pair, a line of moves or a FEN. It ends after its result marker and any
//! comments on that, or else at the next game's tags.

mod game_end;
mod move_lists;
mod strict;

use memchr::{memchr, memchr_iter, memchr2};

use crate::notation::pgn::{epd, result, tag_pair, tag_section};
use crate::notation::starts_with_moves;

/// How far past a place the splitter may look to judge it.
pub(super) const LOOKAHEAD: usize = 8192;
/// How many comments may come before the first move of a game with no tags.
const MAX_OPENING_COMMENTS: usize = 16;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Cut {
    /// White space and `%` lines, which mean nothing.
    Blank(usize),
    /// Text that belongs to no game.
    Stray(usize),
    /// With whether its date may be in another order than the standard's.
    Game(usize, bool),
}

/// The first piece of `text`. Unless the text is `complete`, `None` asks for more of it.
pub(super) fn cut(text: &[u8], complete: bool) -> Option<Cut> {
    let piece = match blank_length(text) {
        0 if text.starts_with(b"[Event \"") || starts_tagged_game(text) => {
            let header = tag_section::section_end(text);
            let length = match header.next_game_follows {
                true => header.length,
                false => game_end::game_length(text, header.length, complete)?,
            };
            Cut::Game(length, header.may_have_odd_date)
        }
        0 if epd::placement(text).is_some() => Cut::Game(position_length(text, complete)?, false),
        0 if starts_tagless_game(text) => {
            Cut::Game(move_lists::first_length(text).or_else(|| game_end::game_length(text, 0, complete))?, false)
        }
        0 => Cut::Stray(stray_length(text)),
        length => Cut::Blank(length),
    };
    match piece {
        _ if complete => Some(piece),
        Cut::Game(length, _) | Cut::Stray(length) | Cut::Blank(length) => {
            (length + LOOKAHEAD < text.len()).then_some(piece)
        }
    }
}

fn line_length(text: &[u8]) -> usize {
    memchr2(b'\n', b'\r', text).unwrap_or(text.len())
}

fn blank_length(text: &[u8]) -> usize {
    let mut rest = text;
    loop {
        rest = match rest {
            // Each file of a concatenation brings its byte order mark, and DOS's end of file.
            [b' ' | b'\t'..=b'\r' | 0x1a, rest @ ..]
            | [0xef, 0xbb, 0xbf, rest @ ..]
            | [0xc2, 0xa0, rest @ ..]
            | [0xa0, rest @ ..] => rest,
            [b'%', ..] => &rest[line_length(rest)..],
            _ => return text.len() - rest.len(),
        }
    }
}

/// The start of some bytes as text, whatever their encoding: only its ASCII matters.
fn glimpse(text: &[u8], length: usize) -> std::borrow::Cow<'_, str> {
    let text = &text[..text.len().min(length)];
    match str::from_utf8(text) {
        Ok(text) => text.into(),
        Err(error) if error.error_len().is_none() => String::from_utf8_lossy(text),
        Err(_) => encoding_rs::WINDOWS_1252.decode_without_bom_handling(text).0,
    }
}

/// Whether tags start a game here. Rare ones that lead on to prose, such as `[See "Praxis"]`, do not.
fn starts_tagged_game(text: &[u8]) -> bool {
    let leads_to_prose = || {
        let text = &text[..text.len().min(LOOKAHEAD / 2)];
        let (tags, next) = text.split_at(tag_section::section_end(text).length);
        let next = next.trim_ascii_start();
        next.first().is_some_and(u8::is_ascii_alphabetic)
            && !memchr_iter(b'[', tags).any(|at| tag_pair::starts_well_known_tag(&text[at..]))
            && !starts_tagless_game(next)
    };
    tag_pair::starts_tag(text) && (tag_pair::starts_well_known_tag(text) || !leads_to_prose())
}

/// A position takes one line, and then any moves from it.
fn position_length(text: &[u8], complete: bool) -> Option<usize> {
    let line = line_length(text);
    let next = text[line..].trim_ascii_start();
    let has_moves = starts_tagless_game(next) && !next.starts_with(b";") && epd::placement(next).is_none();
    if has_moves { game_end::game_length(text, line, complete) } else { Some(line) }
}

/// Movetext with a space in place of each comment, variation and numbered glyph.
fn without_notes(text: &[u8]) -> Vec<u8> {
    let (mut bare, mut depth, mut at) = (Vec::new(), 0_usize, 0);
    while let Some(&b) = text.get(at) {
        let note = match b {
            b'{' => memchr(b'}', &text[at..]).map_or(text.len(), |end| end + 1),
            b';' => line_length(&text[at..]),
            b'$' => 1 + text[at + 1..].iter().take_while(|b| b.is_ascii_digit()).count(),
            b'(' | b')' => 1,
            _ => 0,
        };
        depth = (depth + usize::from(b == b'(')).saturating_sub(usize::from(b == b')'));
        bare.extend((depth == 0).then_some(if note > 0 { b' ' } else { b }));
        at += note.max(1);
    }
    bare
}

/// Whether moves start here, after any comments.
fn starts_tagless_game(text: &[u8]) -> bool {
    let mut rest = text[..text.len().min(LOOKAHEAD - 256)].trim_ascii_start();
    for _ in 0..MAX_OPENING_COMMENTS {
        let end = match rest {
            [b'{', ..] => memchr(b'}', rest),
            [b';', ..] => memchr2(b'\n', b'\r', rest),
            _ => break,
        };
        rest = rest[end.map_or(rest.len(), |end| end + 1)..].trim_ascii_start();
    }
    // With no number, it takes a second move or a result to tell a game from prose, and notes may come first.
    let first = rest.iter().take(12).take_while(|&&b| b > b' ' && !b"{;$(".contains(&b)).count();
    let goes_on = || {
        let bare = without_notes(&rest[first..]);
        let words = glimpse(bare.trim_ascii_start(), 96);
        let next = words.trim_start_matches(|c: char| c.is_whitespace() || "!?+-=/".contains(c));
        result::marker(next).is_ok()
            || !next.is_empty()
                && starts_with_moves(&format!(
                    "1. {}",
                    next.trim_start_matches(|c: char| c.is_ascii_digit() || ". ".contains(c))
                ))
    };
    starts_with_moves(&glimpse(rest, 96)) || starts_with_moves(&glimpse(rest, first)) && goes_on()
}

/// Stray text runs to the next game.
fn stray_length(text: &[u8]) -> usize {
    let starts_game = |&at: &usize| match text[at] {
        b'[' => at > 0 && starts_tagged_game(&text[at..]),
        b'\n' | b'\r' | b']' | b'>' | 0 => {
            let indent = text[at + 1..].iter().take(80).take_while(|&&b| b == b' ' || b == b'\t').count();
            let line = &text[at + 1 + indent..];
            line.first().is_some_and(|&b| b > b' ') && (starts_tagless_game(line) || epd::placement(line).is_some())
        }
        _ => false,
    };
    (0..text.len()).find(starts_game).map_or(text.len(), |at| at + usize::from(text[at] != b'['))
}

/// The offset of the next tag pair that starts a line.
pub(super) fn next_tag_line(text: &[u8]) -> Option<usize> {
    tag_lines(text).next()
}

/// The offset of the first game's tags, where the text is PGN from there on and no book.
pub(super) fn start_of_pgn(text: &[u8]) -> Option<usize> {
    // No book opens with tags that lead straight to moves, however rare the tags are.
    let top = blank_length(text);
    let head = &text[top..text.len().min(top + LOOKAHEAD)];
    if tag_pair::starts_tag(head) && starts_tagless_game(&head[tag_section::section_end(head).length..]) {
        return Some(top);
    }
    let mut start = tag_lines(text).find(|&at| tag_pair::starts_well_known_tag(&text[at..]))?;
    // Rarer tags may stand above that one.
    while let Some(before) = text[..start].trim_ascii_end().strip_suffix(b"]")
        && let line = memchr::memrchr2(b'\n', b'\r', before).map_or(0, |at| at + 1)
        && tag_pair::starts_tag(&before[line + blank_length(&before[line..])..])
    {
        start = line;
    }
    Some(start)
}

fn tag_lines(text: &[u8]) -> impl Iterator<Item = usize> {
    let starts_line = |at: usize| {
        let before = text[..at].iter().rev().take(16).find(|&&b| !matches!(b, b' ' | b'\t' | 0xef | 0xbb | 0xbf));
        before.is_none_or(|b| matches!(b, b'\n' | b'\r' | 0 | 0x1a))
    };
    memchr_iter(b'[', text).filter(move |&at| tag_pair::starts_tag(&text[at..]) && starts_line(at))
}
