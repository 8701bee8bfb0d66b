//! Cuts bytes into games without reading the moves, so that one broken game never costs another.
//!
//! A game starts at a tag pair, or at a line of moves. It ends after its result marker and any
//! comments on that, or else at the next tag pair.

use memchr::{memchr, memchr_iter, memchr2, memchr2_iter};
use wide::u8x16;

use crate::notation::pgn::result;
use crate::notation::pgn::tag_pair::{self, is_paragraph_break};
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
        0 if text.starts_with(b"[Event \"") || tag_pair::starts_tag(text) || starts_tagless_game(text) => {
            Cut::Game(game_length(text, complete)?)
        }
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

/// The offset of the first game's tags, where the text is PGN from there on and no book.
pub(super) fn start_of_pgn(text: &[u8]) -> Option<usize> {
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

/// The bytes that can change the state of the search for a game's end. The last three lead the
/// typographic dashes and the half sign in UTF-8 and in Windows-1252.
static NOTABLE: [bool; 256] = {
    let mut table = [false; 256];
    let bytes = b"{;%()[*:\n\r-/\xe2\xbd\x96";
    let mut index = 0;
    while index < bytes.len() {
        table[bytes[index] as usize] = true;
        index += 1;
    }
    table
};

/// The next notable byte. A line break is so only before `1.`, for `restarts`.
#[inline]
fn next_notable(text: &[u8], mut from: usize) -> Option<usize> {
    let is_notable = |at: usize| {
        NOTABLE[usize::from(text[at])] && (!matches!(text[at], b'\n' | b'\r') || text[at + 1..].starts_with(b"1."))
    };
    // Most of a game is letters, digits and spaces, which are passed over sixteen at a time.
    while let Some(block) = text[from..].first_chunk::<18>() {
        let [bytes, next, after] =
            [0, 1, 2].map(|shift| u8x16::from_array(std::array::from_fn(|at| block[at + shift])));
        let is = |bytes: u8x16, b: u8| bytes.simd_eq(u8x16::splat(b));
        let within = |bytes: u8x16, first: u8, last: u8| {
            is((bytes - u8x16::splat(first)).saturating_sub(u8x16::splat(last - first)), 0)
        };
        let plain = within(bytes | u8x16::splat(0x20), b'a', b'z')
            | within(bytes, b'0', b'9')
            | is(bytes, b' ')
            | is(bytes, b'.')
            | is(bytes, b'+')
            | within(bytes, b'\n', b'\r') & !(is(next, b'1') & is(after, b'.'));
        if plain.all() {
            from += 16;
            continue;
        }
        let at = from + plain.to_bitmask().trailing_ones() as usize;
        if is_notable(at) {
            return Some(at);
        }
        from = at + 1;
    }
    (from..text.len()).find(|&at| is_notable(at))
}

fn game_length(text: &[u8], complete: bool) -> Option<usize> {
    let header = tag_pair::section_end(text);
    if header.next_game_follows {
        return Some(header.length);
    }
    let (mut at, mut depth, mut has_moves) = (header.length, 0_usize, false);
    while let Some(found) = next_notable(text, at) {
        has_moves = has_moves || text[at..found].windows(2).any(|pair| pair[0].is_ascii_digit() && pair[1] == b'.');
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
            b'\n' | b'\r' if has_moves && restarts(text, at, depth == 0) => return Some(at),
            b'[' | b'%' | b'\n' | b'\r' => {}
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

fn ends_with_marker(text: &[u8]) -> bool {
    [&b"1-0"[..], b"0-1", b"1/2", b" *", b"\n*"].iter().any(|marker| text.trim_ascii_end().ends_with(marker))
}

/// Whether the line at `at` starts again from White's first move, as a game with no tags does.
/// A variation or a comment may do that too, so `in_mainline` or not, it takes more to be sure.
#[inline]
fn restarts(text: &[u8], at: usize, in_mainline: bool) -> bool {
    let [b'1', b'.', rest @ ..] = &text[at..] else { return false };
    if rest.trim_ascii_start().starts_with(b".") || !starts_tagless_game(&text[at..]) {
        return false;
    }
    let before = text[..at].trim_ascii_end();
    // Some programs print `1. e4` and `1. e5` on lines of their own.
    let past_first_move = || {
        memchr::memmem::find(&before[before.len().saturating_sub(200)..], b"1.")
            .is_none_or(|first| before.len().min(200) - first > 12)
    };
    ends_with_marker(before) || in_mainline && (is_paragraph_break(&text[before.len()..at]) || past_first_move())
}

/// The end of the result marker that the byte at `at` is part of, if it is.
#[inline]
fn marker_end(text: &[u8], at: usize, floor: usize) -> Option<usize> {
    if at > 0 && text[at - 1].is_ascii_alphabetic() && text[at] != b'*' {
        return None;
    }
    let spaced = usize::from(at > floor && text[at - 1] == b' ');
    let word = spaced
        + text[floor..at - spaced]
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
        let (new_paragraph, same_line) = (is_paragraph_break(space), line_length(space) == space.len());
        match rest {
            [] if !complete => return None,
            // A comment on a line of its own is the next game's if that has no tags.
            [b'{', ..] if same_line || !starts_tagless_game(rest) => match comment_end(rest, complete)? {
                // Nor is it this game's if it stands apart from it and directly above the next.
                Comment::Closed(length) if new_paragraph && heads_tags(&rest[length..]) => return Some(Ok(end)),
                Comment::Closed(length) => end = at + length,
                Comment::Unclosed(_) => return Some(Ok(end)),
            },
            [b'A'..=b'Z' | b'a'..=b'z', ..]
                if same_line && text[end - 1] == b'*' && starts_with_moves(&format!("1. {}", glimpse(rest, 16))) =>
            {
                return Some(Err(at));
            }
            [b';', ..] if same_line => end = at + line_length(rest),
            [b'2'..=b'9', ..] | [b'1', b'0'..=b'9', ..] if !new_paragraph && starts_tagless_game(rest) => {
                return Some(Err(at));
            }
            [b'(', ..] if !new_paragraph && starts_tagless_game(&rest[1..]) => return Some(Err(at)),
            _ => return Some(Ok(end)),
        }
    }
}

fn heads_tags(text: &[u8]) -> bool {
    let next = text.trim_ascii_start();
    tag_pair::starts_tag(next) && !is_paragraph_break(&text[..text.len() - next.len()])
}

enum Comment {
    /// Its length, with both braces.
    Closed(usize),
    /// The length of the text up to the next game.
    Unclosed(usize),
}

/// A comment may quote a header. But one that reaches over the end of its game to the next, or over a
/// header to an opening brace, or over two headers, or to the end, has lost its closing brace.
#[inline]
fn comment_end(text: &[u8], complete: bool) -> Option<Comment> {
    let (mut next_game, mut headers, mut searched) = (None, 0, 0);
    let tagless_game = |span: std::ops::Range<usize>| {
        memchr2_iter(b'\n', b'\r', &text[span.clone()])
            .map(|at| span.start + at + 1)
            .find(|&at| restarts(text, at, false))
    };
    // Searching for brackets and braces together stops at the next game, however far the next brace is.
    for at in memchr::memchr3_iter(b'{', b'}', b'[', &text[1..]).map(|at| at + 1) {
        match text[at] {
            b'}' => return Some(Comment::Closed(at + 1)),
            b'{' => {
                if let Some(start) =
                    tagless_game(std::mem::replace(&mut searched, at)..next_game.unwrap_or(at)).or(next_game)
                {
                    return Some(Comment::Unclosed(start));
                }
            }
            _ if text.get(at + 1) != Some(&b'%') && tag_pair::starts_tag(&text[at..]) => {
                let (start, before) = (*next_game.get_or_insert(at), text[..at].trim_ascii_end());
                headers +=
                    usize::from(!before.ends_with(b"]") && line_length(&text[before.len()..at]) < at - before.len());
                if headers > 2
                    || at == start
                        && ends_with_marker(before)
                        && tag_pair::starts_tag(text[at + line_length(&text[at..])..].trim_ascii_start())
                {
                    return Some(Comment::Unclosed(tagless_game(searched..start).unwrap_or(start)));
                }
            }
            _ => {}
        }
    }
    let end = next_game.unwrap_or(text.len());
    complete.then(|| Comment::Unclosed(tagless_game(searched..end).unwrap_or(end)))
}
