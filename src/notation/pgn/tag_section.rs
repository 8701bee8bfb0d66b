//! Where a game's tags end, and what stands among them. Like the syntax of one pair, it works on bytes.

use std::ops::Range;

use super::result;
use super::tag_pair::{MAX_LINE, TagPair, opening, plain_tag_pair, roster_bit, starts_tag, stray_tag, tag_pair};
use crate::notation::starts_with_moves;

/// Something in a tag section, and where it starts.
pub(super) enum Item {
    Tag(usize, TagPair),
    /// Text between two tags that is no tag.
    Other(Range<usize>),
}

/// Where a tag section ends.
pub(crate) struct SectionEnd {
    pub length: usize,
    /// Whether the next game's tags follow at once, so that this game has no movetext.
    pub next_game_follows: bool,
    /// False if the date is certainly in the standard's order, or absent.
    pub may_have_odd_date: bool,
}

/// The length of a section of plain tags, one to a line, with no name of the roster twice and the
/// first move next. Where this gives up, `visit` may have seen some tags.
#[inline(always)]
pub(super) fn walk_plain_section(text: &[u8], mut visit: impl FnMut(Range<usize>, Range<usize>)) -> Option<usize> {
    let (mut at, mut seen) = (0, 0);
    loop {
        let TagPair { name, value, length, .. } = plain_tag_pair(text.get(at..)?)?;
        let bit = roster_bit(&text[at + 1..at + name.end]);
        if seen & bit != 0 {
            return None;
        }
        seen |= bit;
        visit(at + 1..at + name.end, at + value.start..at + value.end);
        let end = at + length;
        at = end + 1 + usize::from(text[end..].starts_with(b"\r\n"));
        if text.get(at) != Some(&b'[') {
            return text[end..].trim_ascii_start().starts_with(b"1.").then_some(end);
        }
    }
}

/// Where the tag section at the start of `text` ends.
#[inline]
pub(crate) fn section_end(text: &[u8]) -> SectionEnd {
    let mut may_have_odd_date = false;
    let plain = walk_plain_section(text, |name, value| {
        if name.len() == 4 && text[name.start] == b'D' {
            may_have_odd_date |= text.get(value.start + 4) != Some(&b'.')
                || text[value.start + 1] == b'.'
                || text[value.start + 2] == b'.';
        }
    });
    plain.map_or_else(
        || walk_section(text, |_| {}),
        |length| SectionEnd { length, next_game_follows: false, may_have_odd_date },
    )
}

/// Walks the tag section at the start of `text`.
///
/// Where the next game's tags follow, `visit` may have seen some of them.
#[inline(never)]
pub(super) fn walk_section(text: &[u8], mut visit: impl FnMut(Item)) -> SectionEnd {
    let (mut end, mut seen) = (0, 0);
    // The last empty line, and the roster tags before it.
    let mut gap = (0, 0);
    loop {
        let space = space_length(&text[end..]);
        let at = end + space;
        let after_gap = space > 1 && text[end..at] != *b"\r\n" && is_paragraph_break(&text[end..at]);
        if after_gap {
            gap = (end, seen);
        }
        if let Some(pair) = tag_pair(&text[at..]) {
            let bit = roster_bit(&text[at..][pair.name.clone()]);
            if bit & gap.1 != 0 {
                return SectionEnd { length: gap.0, next_game_follows: true, may_have_odd_date: true };
            }
            if bit & seen != 0 {
                // One repeated tag is a slip. With another after it, it starts a game.
                gap = (end, seen & !bit);
            }
            seen |= bit;
            end = at + pair.length;
            visit(Item::Tag(at, pair));
        } else if end > 0
            && !text[at..].starts_with(b"1.")
            && let Some(length) = text_among_tags(&text[at..]).or_else(|| last_line_of_tags(&text[at..]))
        {
            end = at + length;
            gap = (end, seen);
            visit(Item::Other(at..end));
        } else {
            return SectionEnd { length: end, next_game_follows: false, may_have_odd_date: true };
        }
    }
}

/// Whether some white space holds an empty line.
pub(crate) fn is_paragraph_break(space: &[u8]) -> bool {
    [b'\n', b'\r'].iter().any(|b| space.iter().filter(|other| *other == b).count() > 1)
}

/// The length of the white space at the start, in UTF-8 or Windows-1252.
#[inline]
fn space_length(text: &[u8]) -> usize {
    let mut rest = text;
    loop {
        rest = match rest {
            [0..=b' ' | 0xa0, rest @ ..] | [0xc2, 0xa0, rest @ ..] | [0xef, 0xbb, 0xbf, rest @ ..] => rest,
            [0xe2, 0x80, 0x80..=0x8f | 0xa8 | 0xa9 | 0xaf, rest @ ..] => rest,
            _ => return text.len() - rest.len(),
        }
    }
}

/// The length of a little text that holds no move and no result, if another tag follows it.
#[cold]
fn text_among_tags(text: &[u8]) -> Option<usize> {
    let next = memchr::memchr_iter(b'[', &text[..text.len().min(512)]).find(|&at| at > 0 && starts_tag(&text[at..]))?;
    let between = String::from_utf8_lossy(&text[..next]);
    let is_code = |line: &&str| !line.trim_start().starts_with([';', '%']);
    let code: Vec<_> = between.split(['\n', '\r']).filter(is_code).collect();
    let code = code.join(" ");
    let in_comment = code.rfind('{') > code.rfind('}') || !is_code(&between.rsplit(['\n', '\r']).next()?);
    let mut words = code.split('}').flat_map(|part| part.split('{').next()).flat_map(str::split_whitespace);
    let starts_game = opening(&text[next..]).is_some_and(|(name, _)| &text[next..][name] == b"Event");
    (!in_comment && !starts_game && !words.any(is_movetext)).then(|| text[..next].trim_ascii_end().len().max(1))
}

fn is_movetext(word: &str) -> bool {
    let unnumbered = word.trim_start_matches(|c: char| c.is_ascii_digit() || c == '(');
    unnumbered.len() < word.len() && unnumbered.starts_with(['.', ')'])
        || starts_with_moves(word)
        || result::marker(word).is_ok()
}

/// The length of a line below the tags that is no movetext: one in brackets, such as `[]`, or a title
/// above the first move.
#[cold]
fn last_line_of_tags(text: &[u8]) -> Option<usize> {
    if matches!(text, [] | [b'{' | b';' | b'%' | b'(' | b'$' | b'*' | b'0'..=b'9', ..] | [b'[', b'%' | b'#', ..]) {
        return None;
    }
    let end = memchr::memchr2(b'\n', b'\r', &text[..text.len().min(MAX_LINE)])?;
    let (line, next) = (text[..end].trim_ascii_end(), text[end..].trim_ascii_start());
    let is_bracketed = line.starts_with(b"[") && line.ends_with(b"]");
    let is_above_first_move = next.starts_with(b"1.") && !line.contains(&b'{') && !line.contains(&b'(');
    let is_prose =
        || !String::from_utf8_lossy(line).split_whitespace().any(|word| is_movetext(word.trim_matches(['[', ']'])));
    let is_odd_tag = is_bracketed && line.ends_with(b"\"]");
    (is_odd_tag || (is_bracketed || is_above_first_move) && is_prose()).then_some(line.len().max(1))
}

/// Tags that stand after the start of a game's moves.
#[derive(Default)]
pub(crate) struct TagRun {
    pub length: usize,
    /// Whether they give a position, or both players, as only a new game does.
    pub sets_up_game: bool,
    /// Whether they name an event, a player or a position, as a new game nearly always does.
    pub names_game: bool,
}

/// The tags that start here, up to any empty line before an `Event`.
#[cold]
pub(crate) fn tag_run(text: &[u8]) -> TagRun {
    let (mut length, mut seen) = (0, [false; 4]);
    while length < 2 * MAX_LINE
        && let at = length + space_length(&text[length..])
        && !(text[at..].starts_with(b"[Event ") && is_paragraph_break(&text[length..at]))
        && let Some(pair) = stray_tag(&text[at..])
    {
        for (seen, name) in seen.iter_mut().zip(["Event", "White", "Black", "FEN"]) {
            *seen |= text[at..][pair.name.clone()].eq_ignore_ascii_case(name.as_bytes());
        }
        length = at + pair.length;
    }
    let [_, white, black, fen] = seen;
    TagRun { length, sets_up_game: fen || white && black, names_game: seen.contains(&true) }
}
