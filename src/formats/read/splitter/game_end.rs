//! Finds where the moves of a game end.

use memchr::{memchr2_iter, memrchr2};

use super::move_lists::opens_game;
use super::strict::{self, MAX_INNER_BRACES};
use super::{LOOKAHEAD, glimpse, line_length, starts_tagless_game, without_notes};
use crate::notation::pgn::tag_section::{is_paragraph_break, tag_run};
use crate::notation::pgn::{self, epd, result, tag_pair};
use crate::notation::starts_with_moves;

/// How far a game is followed past a place where it may have ended.
const MAX_DOUBTFUL_BYTES: usize = 64 << 10;
/// How many runs of tags may stand among a game's moves with no number to show that it goes on.
const MAX_DOUBTFUL_TAGS: usize = 3;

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
pub(super) fn next_notable(text: &[u8], mut from: usize) -> Option<usize> {
    let is_notable = |at: usize| {
        NOTABLE[usize::from(text[at])] && (!matches!(text[at], b'\n' | b'\r') || text[at + 1..].starts_with(b"1."))
    };
    // Most of a game is letters, digits and spaces, which are skipped sixteen at a time.
    while let Some(block) = text[from..].first_chunk::<18>() {
        // With no branches, and a result that it must store, the compiler makes vector instructions of this.
        let mut odd = [0_u8; 16];
        for (((odd, &byte), &next), &after) in odd.iter_mut().zip(block).zip(&block[1..]).zip(&block[2..]) {
            let within = |byte: u8, first: u8, last: u8| byte.wrapping_sub(first) <= last - first;
            let is_plain = within(byte | 0x20, b'a', b'z')
                | within(byte, b'.', b'9') & (byte != b'/')
                | (byte == b' ')
                | (byte == b'+')
                | within(byte, b'\n', b'\r') & !((next == b'1') & (after == b'.'));
            *odd = u8::from(!is_plain).wrapping_neg();
        }
        let odd = u128::from_le_bytes(*std::hint::black_box(&odd));
        if odd == 0 {
            from += 16;
            continue;
        }
        let at = from + odd.trailing_zeros() as usize / 8;
        if is_notable(at) {
            return Some(at);
        }
        from = at + 1;
    }
    (from..text.len()).find(|&at| is_notable(at))
}

/// What the search for a game's end has had to guess.
#[derive(Default)]
struct Doubts {
    /// The first earlier place at which the game may end.
    first_end: Option<usize>,
    /// Whether a comment or a variation was not taken as the standard has it.
    is_lenient: bool,
}

/// The length of a game whose moves start at offset `moves`.
#[inline]
pub(super) fn game_length(text: &[u8], moves: usize, complete: bool) -> Option<usize> {
    let mut doubts = Doubts::default();
    let end = furthest_end(text, moves, complete, &mut doubts)?;
    if doubts.is_lenient || doubts.first_end.is_some() { settle(text, moves, complete, end, doubts) } else { Some(end) }
}

/// Valid PGN ends where the standard says. In other text, a tag or a line that starts with `1.` starts another game,
/// unless the whole plays as one. Moves that are rightly numbered from 1 are another game even then.
#[cold]
fn settle(text: &[u8], moves: usize, complete: bool, end: usize, doubts: Doubts) -> Option<usize> {
    if doubts.is_lenient
        && let Some(valid) = strict::valid_length(within_reach(text, end, complete)?, moves)
    {
        return Some(after_marker(text, valid, complete)?.unwrap_or(valid));
    }
    let Some(first_end) = doubts.first_end else { return Some(end) };
    let is_another_game = |rest: &[u8]| {
        let length = || furthest_end(rest, 0, true, &mut Doubts::default());
        rest.starts_with(b"1.") && length().is_some_and(|length| pgn::is_flawless(&rest[..length]))
    };
    let is_one_game = || {
        end <= first_end + MAX_DOUBTFUL_BYTES
            && !is_another_game(&text[first_end..end])
            && pgn::is_one_game(&text[..end])
    };
    (complete || end + LOOKAHEAD < text.len()).then(|| if is_one_game() { end } else { first_end })
}

/// The text as far as a doubt at some offset is followed, or `None` to ask for more of it.
fn within_reach(text: &[u8], at: usize, complete: bool) -> Option<&[u8]> {
    text.get(..at + MAX_DOUBTFUL_BYTES).or(complete.then_some(text))
}

#[inline]
fn furthest_end(text: &[u8], moves: usize, complete: bool, doubts: &mut Doubts) -> Option<usize> {
    let Doubts { first_end: doubtful, is_lenient } = doubts;
    let (mut at, mut depth, mut has_moves, mut doubtful_tags) = (moves, 0_usize, false, 0);
    while let Some(found) = next_notable(text, at) {
        has_moves = has_moves
            || text[at..found].windows(2).any(|pair| pair[0].is_ascii_digit() && pair[1] == b'.')
            || found > moves + 4 && b"[\n\r".contains(&text[found]) && starts_tagless_game(&text[moves..found]);
        at = found + 1;
        match text[found] {
            b'{' if pgn::starts_with_clock(&text[found..]) => at = found + pgn::CLOCK_COMMENT,
            b'{' => match comment_end(&text[found..], complete)? {
                Comment::Closed(length) => at = found + length,
                Comment::Unclosed(length) => {
                    *is_lenient = true;
                    return Some(found + length);
                }
            },
            // Murray separates his moves with semicolons, and starts each list at `(1)`.
            b';' if found > 0 && text[found - 1] > b' ' && starts_with_bracketed_number(&text[at..]) => {
                *is_lenient |= !text[moves..found].trim_ascii_start().starts_with(b"(1)");
            }
            b'(' if depth == 0
                && text[at..].starts_with(b"1) ")
                && text[..found].ends_with(b"\n")
                && text[moves..found].trim_ascii_start().starts_with(b"(1)") =>
            {
                return Some(found);
            }
            b';' => at = found + line_length(&text[found..]),
            b'%' if found > 0 && matches!(text[found - 1], b'\n' | b'\r') => at = found + line_length(&text[found..]),
            b'(' => depth += 1,
            b')' => depth = depth.saturating_sub(1),
            b'[' if found > 0 && tag_pair::starts_tag(&text[found..]) => {
                let run = tag_run(&text[found..]);
                at = found + run.length.max(1);
                let next = text[at..].trim_ascii_start();
                if !has_moves || run.sets_up_game || next.is_empty() || next.starts_with(b"[") {
                    let is_trailing = has_moves && ends_with_tags(text, found).is_some();
                    return Some(if is_trailing { at } else { found });
                }
                if !numbers_run_on(&text[moves..found], next) {
                    if run.names_game || next.starts_with(b"1.") || doubtful_tags == MAX_DOUBTFUL_TAGS {
                        return Some(found);
                    }
                    doubtful_tags += 1;
                    doubtful.get_or_insert(found);
                }
            }
            b'\n' | b'\r' if has_moves && restarts(text, at, depth == 0) => {
                let is_tagged = moves > 0;
                if depth > 0 || ends_with_marker(&text[..at]) {
                    *is_lenient = true;
                    return Some(at);
                } else if is_at_first_move(&text[moves..at], is_tagged) {
                    continue;
                } else if !is_tagged || at > *doubtful.get_or_insert(at) + MAX_DOUBTFUL_BYTES {
                    return Some(at);
                }
            }
            b'[' | b'%' | b'\n' | b'\r' => {}
            _ if depth > 0 => {}
            _ => {
                if let Some(end) = marker_end(text, found, moves) {
                    match after_marker(text, end, complete)? {
                        Ok(length) => return Some(length),
                        Err(resume) => at = resume,
                    }
                } else if text[0] != b'['
                    && let from = found.saturating_sub(24).max(moves)
                    && let Some(line) = memrchr2(b'\n', b'\r', &text[from..found]).map(|at| from + at + 1)
                    && epd::placement(&text[line..]).is_some()
                {
                    return Some(line);
                }
            }
        }
    }
    complete.then_some(text.len())
}

/// ` (12)`
fn starts_with_bracketed_number(text: &[u8]) -> bool {
    let [b' ', b'(', rest @ ..] = text else { return false };
    let digits = rest.iter().take(4).take_while(|b| b.is_ascii_digit()).count();
    digits > 0 && rest.get(digits) == Some(&b')')
}

fn ends_with_marker(text: &[u8]) -> bool {
    [&b"1-0"[..], b"0-1", b"1/2", b" *", b"\n*"].iter().any(|marker| text.trim_ascii_end().ends_with(marker))
}

/// Whether the line at `at` starts again from White's first move, as a game with no tags does.
/// A variation or a comment may do that too, so outside the mainline a result marker must come first.
#[inline]
fn restarts(text: &[u8], at: usize, in_mainline: bool) -> bool {
    let [b'1', b'.', rest @ ..] = &text[at..] else { return false };
    (in_mainline || ends_with_marker(&text[..at]))
        && !rest.trim_ascii_start().starts_with(b".")
        && starts_tagless_game(&text[at..])
}

/// The words of some moves, each as its number if it is one.
fn numbers_and_moves(moves: &[u8]) -> Vec<Option<u32>> {
    let moves = without_notes(moves);
    let words = moves
        .split(|b| b.is_ascii_whitespace() || *b == b'.')
        .filter(|word| word.iter().any(u8::is_ascii_alphanumeric));
    words.map(|word| str::from_utf8(word).ok()?.parse().ok()).collect()
}

/// Whether the number 1 may come next in some moves: after move 0, or after the first ply, as in
/// `1. e4` and `1. e5` on lines of their own. With no tags, an empty line still separates two games.
#[cold]
fn is_at_first_move(moves: &[u8], is_tagged: bool) -> bool {
    let is_apart = !is_tagged && is_paragraph_break(&moves[moves.trim_ascii_end().len()..]);
    moves.len() < LOOKAHEAD
        && match numbers_and_moves(moves)[..] {
            [Some(0), None] | [Some(0), None, None] | [Some(0), None, Some(0), None] => true,
            [Some(1), None] => !is_apart,
            _ => false,
        }
}

/// Whether the text after some tags starts with the number that the moves before them have reached.
#[cold]
fn numbers_run_on(moves: &[u8], next: &[u8]) -> bool {
    let [Some(number), ..] = numbers_and_moves(&next[..next.len().min(12)])[..] else { return false };
    let before = || numbers_and_moves(moves).into_iter().flatten().next_back();
    (number > 1 || next.starts_with(b"1.."))
        && moves.len() < MAX_DOUBTFUL_BYTES
        && before().is_some_and(|last| number.wrapping_sub(last) <= 1)
}

/// The end of the tags at offset `at`, if they belong to the game before them: they name no game, and
/// are the last text, or stand nearer to that game than to the next.
#[cold]
fn ends_with_tags(text: &[u8], at: usize) -> Option<usize> {
    let run = tag_run(&text[at..]);
    let (before, after) = (&text[text[..at].trim_ascii_end().len()..at], &text[at + run.length..]);
    let next = after.trim_ascii_start();
    let is_nearer = next.starts_with(b"[Event ")
        && is_paragraph_break(&after[..after.len() - next.len()])
        && !is_paragraph_break(before);
    (run.length > 0 && !run.names_game && (next.is_empty() || is_nearer)).then_some(at + run.length)
}

/// The end of the result marker that the byte at `at` is part of, if it is.
#[inline]
pub(super) fn marker_end(text: &[u8], at: usize, floor: usize) -> Option<usize> {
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
        // A digit after it makes it another number, unless that is the first of a glued game.
        let is_whole = |end: usize| !text.get(end).is_some_and(u8::is_ascii_digit) || text[end..].starts_with(b"1.");
        return Some(start + plain.len()).filter(|&end| end > at && is_whole(end));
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
            [b'[', ..] if !rest.starts_with(b"[Event ") => return Some(Ok(ends_with_tags(text, at).unwrap_or(end))),
            // A comment on a line of its own is the next game's if that has no tags and is as near.
            [b'{', ..] if same_line || !starts_tagless_game(rest) || !new_paragraph && ends_paragraph(rest) => {
                match comment_end(rest, complete)? {
                    // Nor is it this game's if it stands apart from it and directly above the next.
                    Comment::Closed(length) if new_paragraph && heads_tags(&rest[length..]) => return Some(Ok(end)),
                    Comment::Closed(length) => end = at + length,
                    Comment::Unclosed(_) => return Some(Ok(end)),
                }
            }
            [b'A'..=b'Z' | b'a'..=b'z', ..]
                if same_line && text[end - 1] == b'*' && starts_with_moves(&format!("1. {}", glimpse(rest, 16))) =>
            {
                // A star may be the mark of a footnote, but not where a game follows it.
                let ahead = within_reach(rest, 0, complete)?;
                let is_apart = text[..end - 1].last().is_none_or(u8::is_ascii_whitespace);
                let is_marker = is_apart && opens_game(ahead, 2) || strict::valid_length(ahead, 0).is_some();
                return Some(if is_marker { Ok(end) } else { Err(at) });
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

fn ends_paragraph(comment: &[u8]) -> bool {
    let after = &comment[memchr::memchr(b'}', comment).map_or(0, |at| at + 1)..];
    is_paragraph_break(&after[..after.len() - after.trim_ascii_start().len()])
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
    let (mut next_game, mut headers, mut searched, mut braces) = (None, 0, 0, 0);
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
                // Where every game leaves a brace open, each would otherwise be searched to the end of the file.
                braces += 1;
                if braces == MAX_INNER_BRACES && memchr::memchr(b'}', within_reach(&text[at..], 0, complete)?).is_none()
                {
                    let mut lines = memchr2_iter(b'\n', b'\r', &text[..at]).map(|at| at + 1);
                    return Some(Comment::Unclosed(lines.find(|&at| restarts(text, at, true)).unwrap_or(at)));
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
