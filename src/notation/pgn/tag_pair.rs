//! The syntax of one tag pair. It works on bytes, so that games can be cut apart before their
//! encoding is known.

use std::ops::Range;

use nom::branch::alt;
use nom::bytes::complete::{tag, take_while1};
use nom::character::complete::multispace0;
use nom::combinator::recognize;
use nom::multi::many0_count;
use nom::{IResult, Parser};

use crate::game::{ROSTER, roster_place};

/// The longest line that is searched for the end of a malformed tag.
pub(super) const MAX_LINE: usize = 1024;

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

/// A parser of what may stand between the parts of a tag.
type Space = fn(&[u8]) -> IResult<&[u8], &[u8], ()>;

fn blanks(text: &[u8]) -> IResult<&[u8], &[u8], ()> {
    recognize(many0_count(alt((tag(&b" "[..]), tag(&b"\t"[..]), tag(&b"\xc2\xa0"[..]), tag(&b"\xa0"[..]))))).parse(text)
}

fn white_space(text: &[u8]) -> IResult<&[u8], &[u8], ()> {
    recognize((blanks, multispace0)).parse(text)
}

/// The name in `[Name` or `[Name:`, and what follows the blanks after it.
#[inline]
pub(super) fn opening(text: &[u8]) -> Option<(Range<usize>, &[u8])> {
    let parse = |space: Space| (tag(&b"["[..]), space, take_while1(is_name), space).parse(text).ok();
    // The standard allows line breaks too, but only a value in quotes tells such a tag from a cut one.
    let (rest, (_, before, name, _)) = match parse(blanks) {
        found @ (None | Some(([b'\n' | b'\r', ..], _))) => {
            parse(white_space).filter(|(rest, _)| rest.starts_with(b"\"")).or(found)?
        }
        found => found?,
    };
    let length = name.strip_suffix(b":").unwrap_or(name).len();
    name[0].is_ascii_alphabetic().then_some((1 + before.len()..1 + before.len() + length, rest))
}

/// The length of a quotation mark: straight, curled by a word processor, or escaped for HTML or JSON.
fn quote(text: &[u8]) -> Option<usize> {
    match text {
        [b'"' | b'\'' | 0x93 | 0x94 | 0x84, ..] => Some(1),
        [0xe2, 0x80, 0x9c..=0x9e, ..] => Some(3),
        [b'\\', b'"', ..] => Some(2),
        [b'&', ..] => [&b"&quot;"[..], b"&#34;", b"&#034;", b"&#x22;"]
            .iter()
            .find(|mark| text.starts_with(mark))
            .map(|mark| mark.len()),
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

/// The tag pair that starts here, away from its section.
pub(super) fn stray_tag(text: &[u8]) -> Option<TagPair> {
    starts_tag(text).then(|| tag_pair(text))?
}

/// Reads the tag pair that starts here.
#[inline(always)]
pub(super) fn tag_pair(text: &[u8]) -> Option<TagPair> {
    plain_tag_pair(text).or_else(|| any_tag_pair(text))
}

/// A fast path for `[Name "value"]` with no escape, at the end of its line. Each tag is read
/// twice, to cut games apart and to parse them, and this goes eight bytes at a time.
#[inline(always)]
pub(super) fn plain_tag_pair(text: &[u8]) -> Option<TagPair> {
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
            && let Ok(([b']', after @ ..], _)) = white_space(after)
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
    start = end.min(start + opening_quote.unwrap_or(0));
    let mut value = &text[start..end];
    while let Some(shorter) = value.strip_suffix(b"]") {
        value = shorter.trim_ascii_end();
    }
    if let Some(width) = opening_quote {
        let closes = |width: usize| value.len() >= width && quote(&value[value.len() - width..]) == Some(width);
        // A lone byte above 127 may be the end of a UTF-8 letter, unless such a byte opened the value.
        let lone = closes(1) && (value[value.len() - 1].is_ascii() || width == 1 && !text[start - 1].is_ascii());
        let escaped = width > 1 && closes(width);
        value = &value[..value.len()
            - if escaped {
                width
            } else if closes(3) {
                3
            } else {
                usize::from(lone)
            }];
    }
    Some(TagPair { name, value: start..start + value.len(), length: end, malformed: true })
}

#[inline(always)]
pub(super) fn roster_bit(name: &[u8]) -> u8 {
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

#[test]
fn the_fast_path_agrees_with_the_grammar() {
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
