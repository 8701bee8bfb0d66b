//! The syntax of the tag section. It works on bytes, so that games can be cut apart before their
//! encoding is known.

use std::ops::Range;

use nom::branch::alt;
use nom::bytes::complete::{tag, take_while1};
use nom::combinator::recognize;
use nom::multi::many0_count;
use nom::{IResult, Parser};

use super::result;
use crate::game::{ROSTER, roster_place};
use crate::notation::starts_with_moves;

/// The longest line that is searched for the end of a malformed tag.
const MAX_LINE: usize = 1024;

/// A tag pair. The ranges count from its opening bracket.
#[derive(Debug, PartialEq, Eq)]
pub(crate) struct TagPair {
    pub name: Range<usize>,
    pub value: Range<usize>,
    pub length: usize,
    /// Whether it breaks the standard's syntax.
    pub malformed: bool,
}

fn is_name(b: u8) -> bool {
    b.is_ascii_alphanumeric() || matches!(b, b'_' | b'+' | b'#' | b':' | b'-' | b'.')
}

fn blanks(text: &[u8]) -> IResult<&[u8], &[u8], ()> {
    recognize(many0_count(alt((tag(&b" "[..]), tag(&b"\t"[..]), tag(&b"\xc2\xa0"[..]), tag(&b"\xa0"[..]))))).parse(text)
}

/// The name in `[Name` or `[Name:`, and what follows the blanks after it.
#[inline]
fn opening(text: &[u8]) -> Option<(Range<usize>, &[u8])> {
    let (rest, (_, before, name, _)) = (tag(&b"["[..]), blanks, take_while1(is_name), blanks).parse(text).ok()?;
    let length = name.strip_suffix(b":").unwrap_or(name).len();
    name[0].is_ascii_alphabetic().then_some((1 + before.len()..1 + before.len() + length, rest))
}

/// The length of a quotation mark, straight or as a word processor curls it.
fn quote(text: &[u8]) -> Option<usize> {
    match text {
        [b'"' | b'\'' | 0x93 | 0x94 | 0x84, ..] => Some(1),
        [0xe2, 0x80, 0x9c..=0x9e, ..] => Some(3),
        _ => None,
    }
}

/// Whether a tag pair starts here, and not forum markup or a caption such as `[Illustration: "Tops"]`.
#[inline]
pub(crate) fn starts_tag(text: &[u8]) -> bool {
    opening(text).is_some_and(|(name, rest)| match &text[name.clone()] {
        b"Event" => !rest.starts_with(b"]"),
        other => quote(rest).is_some() && (text.get(name.end) != Some(&b':') || is_well_known(other)),
    })
}

/// Whether a tag starts here that no prose has: one of the best known, with its value in quotes or
/// another tag below it. The first of them ends a book, and begins PGN.
pub(crate) fn starts_well_known_tag(text: &[u8]) -> bool {
    let is_above_tag =
        || text[own_part(text.get(1..).unwrap_or_default()).len() + 1..].trim_ascii_start().starts_with(b"[");
    opening(text).is_some_and(|(name, rest)| is_well_known(&text[name]) && (quote(rest).is_some() || is_above_tag()))
}

fn well_known_names() -> impl Iterator<Item = &'static str> {
    ROSTER.iter().map(|(name, _)| *name).chain(["FEN", "SetUp", "Variant", "WhiteElo", "BlackElo"])
}

fn is_well_known(name: &[u8]) -> bool {
    well_known_names().any(|known| known.as_bytes().eq_ignore_ascii_case(name))
}

/// Reads the tag pair that starts here.
#[inline(always)]
fn tag_pair(text: &[u8]) -> Option<TagPair> {
    plain_tag_pair(text).or_else(|| any_tag_pair(text))
}

/// A short cut for `[Name "value"]` with no escape, at the end of its line. Each tag is read
/// twice, to cut games apart and to parse them, and this goes eight bytes at a time.
#[inline(always)]
fn plain_tag_pair(text: &[u8]) -> Option<TagPair> {
    const ONES: u64 = 0x0101_0101_0101_0101;
    let below = |word: u64, bound: u8| word.wrapping_sub(u64::from(bound) * ONES) & !word;
    let equal = |word: u64, byte: u8| below(word ^ (u64::from(byte) * ONES), 1);
    let find = |mut at: usize, stops: &dyn Fn(u64) -> u64| loop {
        let found = stops(u64::from_le_bytes(*text.get(at..)?.first_chunk()?)) & (0x80 * ONES);
        if found != 0 {
            return Some(at + found.trailing_zeros() as usize / 8);
        }
        at += 8;
    };
    let [b'[', ..] = text else { return None };
    // A byte is no letter if, in lower case and with its top bit clear, it is outside a to z.
    let name_end = find(1, &|word| {
        let lower = (word | (0x20 * ONES)) & (0x7f * ONES);
        word | !(lower + (0x80 - u64::from(b'a')) * ONES) | (lower + (0x7f - u64::from(b'z')) * ONES)
    })?;
    if name_end == 1 || text.get(name_end..name_end + 2)? != b" \"" {
        return None;
    }
    let end = find(name_end + 2, &|word| equal(word, b'"') | equal(word, b'\\') | below(word, b' '))?;
    let pair = TagPair { name: 1..name_end, value: name_end + 2..end, length: end + 2, malformed: false };
    matches!(text[end..], [b'"', b']', b'\n' | b'\r', ..]).then_some(pair)
}

#[inline(never)]
fn any_tag_pair(text: &[u8]) -> Option<TagPair> {
    let (name, rest) = opening(text)?;
    let start = text.len() - rest.len();
    if let [b'"', value @ ..] = rest {
        let mut at = 0;
        while let Some(&b) = value.get(at).filter(|b| !matches!(b, b'"' | b'\n' | b'\r')) {
            at += 1 + usize::from(b == b'\\' && matches!(value.get(at + 1), Some(b'"' | b'\\')));
        }
        if let Some([b'"', after @ ..]) = value.get(at..)
            && let Ok(([b']', after @ ..], _)) = blanks(after)
            && (matches!(after, [] | [b'\n' | b'\r' | b'[', ..]) || !has_later_close(after))
        {
            return Some(TagPair {
                name,
                value: start + 1..start + 1 + at,
                length: text.len() - after.len(),
                malformed: false,
            });
        }
    }
    malformed_tag_pair(text, name, start)
}

/// The part of this line before any other tag pair.
fn own_part(text: &[u8]) -> &[u8] {
    let text = &text[..text.len().min(MAX_LINE)];
    let mut stops = memchr::memchr3_iter(b'\n', b'\r', b'[', text);
    let end = stops.find(|&at| {
        text[at] != b'[' || starts_tag(&text[at..]) && text[..at].trim_ascii_end().last().is_none_or(|&b| b == b']')
    });
    &text[..end.unwrap_or(text.len())]
}

/// Whether a value that seemed closed goes on, as in `[Event "The ["A"] group"]`.
fn has_later_close(after: &[u8]) -> bool {
    let rest = own_part(after).trim_ascii_end();
    rest.ends_with(b"\"]") && !rest.contains(&b'[') && !rest.contains(&b'{')
}

#[cold]
fn malformed_tag_pair(text: &[u8], mut name: Range<usize>, mut start: usize) -> Option<TagPair> {
    let mut end = start + own_part(&text[start..]).trim_ascii_end().len();
    // A name with spaces: `[White Elo "2100"]`.
    if let Some(words) = text[start..end].iter().position(|&b| !is_name(b) && b != b' ')
        && words > 0
        && text[start + words] == b'"'
        && text[start..end].ends_with(b"\"]")
    {
        name.end = start + text[start..start + words].trim_ascii_end().len();
        start += words;
    }
    let opening_quote = quote(&text[start..end]);
    if opening_quote.is_some() && !text[..end].ends_with(b"]") && !text[start + 1..end].ends_with(b"\"") {
        // A mail program may have wrapped the value.
        let next = text[end..].trim_ascii_start();
        let wrapped = own_part(next).trim_ascii_end();
        if !wrapped.starts_with(b"[") && wrapped.ends_with(b"\"]") {
            end = text.len() - next.len() + wrapped.len();
        }
    }
    if opening_quote.is_none() {
        // With no quotes, the first bracket closes; and only a capital tells it from markup.
        end = start + memchr::memchr(b']', &text[start..end])? + 1;
        let is_empty = end == start + 1;
        if !text[name.start].is_ascii_uppercase()
            || is_empty && roster_bit(&text[name.clone()]) == 0
            || text[start] == b'='
        {
            return None;
        }
    } else if let Some(close) = memchr::memmem::rfind(&text[start + 1..end], b"\"]") {
        end = start + 1 + close + 2;
    }
    start += opening_quote.unwrap_or(0);
    let mut value = &text[start..end];
    while let Some(shorter) = value.strip_suffix(b"]") {
        value = shorter.trim_ascii_end();
    }
    if let Some(width) = opening_quote {
        let closes = |width: usize| value.len() >= width && quote(&value[value.len() - width..]) == Some(width);
        // A lone byte above 127 may be the end of a UTF-8 letter, unless such a byte opened the value.
        let lone = closes(1) && (value[value.len() - 1].is_ascii() || width == 1 && !text[start - 1].is_ascii());
        value = &value[..value.len() - if closes(3) { 3 } else { usize::from(lone) }];
    }
    Some(TagPair { name, value: start..start + value.len(), length: end, malformed: true })
}

#[inline(always)]
fn roster_bit(name: &[u8]) -> u8 {
    roster_place(name).map_or(0, |place| 1 << place)
}

/// The standard's spelling of a name that is written in another case.
pub(super) fn usual_spelling(name: &str) -> Option<&'static str> {
    well_known_names().find(|usual| usual.eq_ignore_ascii_case(name) && *usual != name)
}

/// Where a tag stands in a section, for a message about it; 0 if it is not there.
#[cold]
pub(super) fn offset_of(section: &str, name: &str) -> usize {
    let is_named =
        |text: &[u8]| opening(text).is_some_and(|(span, _)| text[span].eq_ignore_ascii_case(name.as_bytes()));
    section.match_indices('[').map(|(at, _)| at).find(|&at| is_named(&section.as_bytes()[at..])).unwrap_or(0)
}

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
    let plain = walk_plain_section(text, |_, _| {});
    plain.map_or_else(|| walk_section(text, |_| {}), |length| SectionEnd { length, next_game_follows: false })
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
                return SectionEnd { length: gap.0, next_game_follows: true };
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
            && let Some(length) = interloper(&text[at..])
        {
            end = at + length;
            gap = (end, seen);
            visit(Item::Other(at..end));
        } else {
            return SectionEnd { length: end, next_game_follows: false };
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
fn interloper(text: &[u8]) -> Option<usize> {
    let next = memchr::memchr_iter(b'[', &text[..text.len().min(512)]).find(|&at| at > 0 && starts_tag(&text[at..]))?;
    let between = String::from_utf8_lossy(&text[..next]);
    let is_code = |line: &&str| !line.trim_start().starts_with([';', '%']);
    let code: Vec<_> = between.split(['\n', '\r']).filter(is_code).collect();
    let code = code.join(" ");
    let in_comment = code.rfind('{') > code.rfind('}') || !is_code(&between.rsplit(['\n', '\r']).next()?);
    let mut words = code.split('}').flat_map(|part| part.split('{').next()).flat_map(str::split_whitespace);
    let is_movetext = |word: &str| {
        let unnumbered = word.trim_start_matches(|c: char| c.is_ascii_digit() || c == '(');
        unnumbered.len() < word.len() && unnumbered.starts_with(['.', ')'])
            || starts_with_moves(word)
            || result::marker(word).is_ok()
    };
    let starts_game = opening(&text[next..]).is_some_and(|(name, _)| &text[next..][name] == b"Event");
    (!in_comment && !starts_game && !words.any(is_movetext)).then(|| text[..next].trim_ascii_end().len().max(1))
}

#[test]
fn the_short_cut_agrees_with_the_grammar() {
    let mut rng = fastrand::Rng::with_seed(13);
    let mut taken = 0;
    for _ in 0..20_000 {
        let mut text = b"[WhiteFideId \"Caf\xc3\xa9 de la R\xe9gence\"]\r\n[Next \"tag\"]".to_vec();
        for _ in 0..rng.usize(..3) {
            let place = rng.usize(..text.len());
            text[place] = rng.u8(..);
        }
        if let Some(pair) = plain_tag_pair(&text) {
            assert_eq!(Some(pair), any_tag_pair(&text), "{}", text.escape_ascii());
            taken += 1;
        }
    }
    assert!(taken > 5000);
}
