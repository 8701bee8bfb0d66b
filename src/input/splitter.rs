//! Cuts bytes into games without reading the moves, so that one broken game never costs another.
//!
//! A game starts at a tag pair, or at a line of moves. It ends after its result marker and any
//! comments on that, or else at the next tag pair.

use memchr::{memchr, memchr_iter, memchr2, memchr2_iter};

use crate::notation::pgn::{result, tag_pair};
use crate::notation::starts_with_moves;

/// How far past a place the splitter may look to judge it.
pub(super) const LOOKAHEAD: usize = 4096;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Cut {
    /// White space and `%` lines, which mean nothing.
    Blank(usize),
    /// Text that belongs to no game.
    Stray(usize),
    Game(usize),
}

/// The first piece of `text`. Unless the text is `complete`, `None` asks for more of it.
pub(super) fn cut(text: &[u8], complete: bool) -> Option<Cut> {
    let piece = match blank_length(text) {
        0 if tag_pair::starts_tag(text) || starts_tagless_game(text) => Cut::Game(game_length(text, complete)?),
        0 => Cut::Stray(stray_length(text)),
        length => Cut::Blank(length),
    };
    match piece {
        _ if complete => Some(piece),
        Cut::Game(length) | Cut::Stray(length) | Cut::Blank(length) => {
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

fn starts_tagless_game(text: &[u8]) -> bool {
    let comment = if text.starts_with(b"{") {
        memchr(b'}', &text[..text.len().min(LOOKAHEAD / 2)]).map_or(0, |at| at + 1)
    } else {
        0
    };
    starts_with_moves(&glimpse(text[comment..].trim_ascii_start(), 96))
}

/// Stray text runs to the next game.
fn stray_length(text: &[u8]) -> usize {
    let starts_game = |&at: &usize| match text[at] {
        b'[' => at > 0 && tag_pair::starts_tag(&text[at..]),
        b'\n' | b'\r' | b']' | b'>' | 0 => {
            let indent = text[at + 1..].iter().take(80).take_while(|&&b| b == b' ' || b == b'\t').count();
            text.get(at + 1 + indent).is_some_and(|&b| b > b' ') && starts_tagless_game(&text[at + 1 + indent..])
        }
        _ => false,
    };
    (0..text.len()).find(starts_game).map_or(text.len(), |at| at + usize::from(text[at] != b'['))
}

/// The offset of the next tag pair that starts a line.
pub(super) fn next_tag_line(text: &[u8]) -> Option<usize> {
    tag_lines(text).next()
}

fn tag_lines(text: &[u8]) -> impl Iterator<Item = usize> {
    let starts_line = |at: usize| {
        let before = text[..at].iter().rev().take(16).find(|&&b| !matches!(b, b' ' | b'\t' | 0xef | 0xbb | 0xbf));
        before.is_none_or(|b| matches!(b, b'\n' | b'\r' | 0 | 0x1a))
    };
    memchr_iter(b'[', text).filter(move |&at| tag_pair::starts_tag(&text[at..]) && starts_line(at))
}

/// The bytes that can change the state of the search for a game's end. The last three lead the
/// typographic dashes and the half sign in UTF-8 and in Windows-1252.
static NOTABLE: [bool; 256] = {
    let mut table = [false; 256];
    let bytes = b"{;%()[*-/\xe2\xbd\x96";
    let mut index = 0;
    while index < bytes.len() {
        table[bytes[index] as usize] = true;
        index += 1;
    }
    table
};

#[inline]
fn next_notable(text: &[u8], from: usize) -> Option<usize> {
    // Eight at a time with one branch, since most of a game is letters and digits.
    let (blocks, _) = text[from..].as_chunks::<8>();
    let plain =
        blocks.iter().take_while(|block| !block.iter().fold(false, |any, &b| any | NOTABLE[usize::from(b)])).count();
    (from + 8 * plain..text.len()).find(|&at| NOTABLE[usize::from(text[at])])
}

fn game_length(text: &[u8], complete: bool) -> Option<usize> {
    let header = tag_pair::walk_section(text, |_| {});
    if header.next_game_follows {
        return Some(header.length);
    }
    let (mut at, mut depth) = (header.length, 0_usize);
    while let Some(found) = next_notable(text, at) {
        at = found + 1;
        match text[found] {
            b'{' => match comment_end(&text[found..], complete)? {
                Comment::Closed(length) => at = found + length,
                Comment::Unclosed(length) => return Some(found + length),
            },
            // Murray parts his moves with semicolons, and starts each list at `(1)`.
            b';' if found > 0 && text[found - 1] > b' ' && matches!(text[at..], [b' ', b'(', b'1'..=b'9', ..]) => {}
            b'(' if depth == 0
                && text[at..].starts_with(b"1) ")
                && text[..found].ends_with(b"\n")
                && text[header.length..found].trim_ascii_start().starts_with(b"(1)") =>
            {
                return Some(found);
            }
            b';' => at = found + line_length(&text[found..]),
            b'%' if found > 0 && matches!(text[found - 1], b'\n' | b'\r') => at = found + line_length(&text[found..]),
            b'(' => depth += 1,
            b')' => depth = depth.saturating_sub(1),
            b'[' if found > 0 && tag_pair::starts_tag(&text[found..]) => return Some(found),
            b'[' | b'%' => {}
            _ if depth > 0 => {}
            _ => {
                if let Some(end) = marker_end(text, found, header.length) {
                    match after_marker(text, end, complete)? {
                        Ok(length) => return Some(length),
                        Err(resume) => at = resume,
                    }
                }
            }
        }
    }
    complete.then_some(text.len())
}

/// The end of the result marker that the byte at `at` is part of, if it is.
#[inline]
fn marker_end(text: &[u8], at: usize, floor: usize) -> Option<usize> {
    if at > 0 && text[at - 1].is_ascii_alphabetic() && text[at] != b'*' {
        return None;
    }
    let word = text[floor..at]
        .iter()
        .rev()
        .take(8)
        .take_while(|&&b| b > b' ' && !matches!(b, b'}' | b')' | b'#' | b'+'))
        .count();
    let start = if text[at] == b'*' { at } else { at - word };
    if let Some(plain) = [&b"1-0"[..], b"0-1", b"1/2-1/2"].into_iter().find(|plain| text[start..].starts_with(plain)) {
        return Some(start + plain.len()).filter(|&end| end > at);
    }
    let glimpse = glimpse(&text[start..], 24);
    let (rest, _) = result::marker(&glimpse).ok()?;
    let marker = &glimpse[..glimpse.len() - rest.len()];
    let length = if text[start..].starts_with(marker.as_bytes()) { marker.len() } else { marker.chars().count() };
    Some(start + length).filter(|&end| end > at)
}

/// The game's length, with the comments on its marker; or, if the moves go on, where they do.
fn after_marker(text: &[u8], mut end: usize, complete: bool) -> Option<Result<usize, usize>> {
    loop {
        let rest = text[end..].trim_ascii_start();
        let at = text.len() - rest.len();
        let space = &text[end..at];
        let new_paragraph = [b'\n', b'\r'].iter().any(|b| space.iter().filter(|other| *other == b).count() > 1);
        match rest {
            [] if !complete => return None,
            // After an empty line, a comment is the next game's if that has no tags.
            [b'{', ..] if !(new_paragraph && starts_tagless_game(rest)) => match comment_end(rest, complete)? {
                Comment::Closed(length) => end = at + length,
                Comment::Unclosed(_) => return Some(Ok(end)),
            },
            [b';', ..] if line_length(space) == space.len() => end = at + line_length(rest),
            [b'2'..=b'9', ..] | [b'1', b'0'..=b'9', ..] if !new_paragraph && starts_tagless_game(rest) => {
                return Some(Err(at));
            }
            [b'(', ..] if !new_paragraph && starts_tagless_game(&rest[1..]) => return Some(Err(at)),
            _ => return Some(Ok(end)),
        }
    }
}

enum Comment {
    /// Its length, with both braces.
    Closed(usize),
    /// The length of the text up to the next game.
    Unclosed(usize),
}

/// A comment may quote a header. But one that reaches over a header to an opening brace, or over
/// two games, or to the end, has lost its own closing brace.
#[inline]
fn comment_end(text: &[u8], complete: bool) -> Option<Comment> {
    let mut next_game = None;
    let mut events = 0;
    // Searching for brackets and braces together stops at the second game, however far the next brace is.
    let stops = memchr::memchr3_iter(b'{', b'}', b'[', &text[1..]).map(|at| at + 1);
    for at in stops {
        match (text[at], next_game) {
            (b'}', _) => return Some(Comment::Closed(at + 1)),
            (b'{', Some(start)) => return Some(Comment::Unclosed(start)),
            (b'[', _) if text.get(at + 1) != Some(&b'%') && tag_pair::starts_tag(&text[at..]) => {
                let before = text[..at].trim_ascii_end();
                let after_marker = [&b"1-0"[..], b"0-1", b"1/2", b"*"].iter().any(|marker| before.ends_with(marker));
                if !before.ends_with(b"]")
                    && (after_marker || memchr2_iter(b'\n', b'\r', &text[before.len()..at]).next().is_some())
                {
                    let start = *next_game.get_or_insert(at);
                    events += 1;
                    if events > 2 {
                        return Some(Comment::Unclosed(start));
                    }
                } else if next_game.is_none() && before.len() < at {
                    next_game = Some(at);
                }
            }
            _ => {}
        }
    }
    complete.then_some(Comment::Unclosed(next_game.unwrap_or(text.len())))
}
