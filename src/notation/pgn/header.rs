//! Reads the names and values of a game's tags.

use std::borrow::Cow;

use super::tag_section::{self, Item};
use super::{epd, tag_pair};
use crate::diagnostics::Topic;
use crate::game::{ROSTER, Tags, limits, roster_place};
use crate::notation::{ParseWarning, excerpt};

pub(super) struct Header {
    pub length: usize,
    /// Lines that stood among the tags and are none.
    pub comments: Vec<String>,
}

/// The commonest names, which need no search for a respelling.
#[inline(always)]
fn is_usual(name: &[u8]) -> bool {
    matches!(name, b"WhiteElo" | b"BlackElo" | b"ECO") || roster_place(name).is_some()
}

/// The tags and their length, if there is nothing to decide or to say about them.
fn read_plain(text: &str) -> Option<(Tags, usize)> {
    let (mut spans, mut is_plain) = (Vec::with_capacity(20), true);
    let length = tag_section::walk_plain_section(text.as_bytes(), |name, value| {
        if !is_usual(&text.as_bytes()[name.clone()]) {
            let name = &text[name.clone()];
            is_plain &= !matches!(name, "FEN" | "Variant") && tag_pair::usual_spelling(name).is_none();
        }
        spans.push([name, value]);
    })?;
    (is_plain && spans.len() <= limits::TAGS).then(|| (Tags::from_spans(&text[..length], spans), length))
}

/// Reads into `tags`, which are empty.
pub(super) fn read(text: &str, tags: &mut Tags, warnings: &mut Vec<ParseWarning>) -> Result<Header, ParseWarning> {
    let Some((plain, length)) = read_plain(text) else { return read_any(text, tags, warnings) };
    *tags = plain;
    Ok(Header { length, comments: Vec::new() })
}

fn read_any(text: &str, tags: &mut Tags, warnings: &mut Vec<ParseWarning>) -> Result<Header, ParseWarning> {
    *tags = Tags::with_capacity(12, text.len().min(256));
    if let Some(header) = epd::read(text, tags) {
        return Ok(header);
    }
    let (mut comments, mut seen, mut html_quote) = (Vec::new(), 0_u16, None);
    // The syntax is found in bytes, and may cut a malformed tag inside a character.
    let part = |from: usize, to: usize| match text.get(from..to) {
        Some(part) => Cow::Borrowed(part),
        None => String::from_utf8_lossy(&text.as_bytes()[from..to]),
    };
    let end = tag_section::walk_section(text.as_bytes(), |item| match item {
        _ if tags.len() + comments.len() > limits::TAGS => {}
        Item::Tag(at, pair) => {
            let name = part(at + pair.name.start, at + pair.name.end);
            let value = part(at + pair.value.start, at + pair.value.end);
            let value = unescape(&value);
            if text.as_bytes()[..at + pair.value.start].ends_with(b";") {
                html_quote = html_quote.or(Some(at));
            }
            let respelled = if is_usual(name.as_bytes()) { None } else { tag_pair::usual_spelling(&name) };
            let usual_name = respelled.unwrap_or(&name);
            let bit = roster_place(usual_name)
                .or_else(|| ["FEN", "Variant"].iter().position(|n| *n == usual_name).map(|place| 7 + place))
                .map_or(0, |place| 1 << place);
            if usual_name == "Event" && tags.len() > 0 && seen & 0x7f == 0 && follows_empty_line(&text.as_bytes()[..at])
            {
                let message = "the tags above the empty line are taken for this game's, but may be the previous game's";
                warnings.push(ParseWarning::new(Topic::Tag, 0, message));
            }
            let is_repeated = seen & bit != 0;
            seen |= bit;
            if is_repeated {
                // Programs differ on whether the first or the last counts, so only one keeps the name.
                let message = format!("a second {usual_name} tag is kept as {usual_name}2; the first counts");
                warnings.push(ParseWarning::new(Topic::Tag, at, message));
                return tags.push(&format!("{usual_name}2"), &value.replace(['\r', '\n'], " "));
            }
            if pair.malformed || respelled.is_some() {
                let name = respelled.map_or_else(|| name.replace(' ', ""), str::to_owned);
                let value = value
                    .split(['\r', '\n'])
                    .filter(|line| !line.is_empty())
                    .map(str::trim)
                    .collect::<Vec<_>>()
                    .join(" ");
                warnings.push(ParseWarning::new(
                    Topic::Tag,
                    at,
                    format!("malformed tag read as [{name} {:?}]", excerpt(&value)),
                ));
                tags.push(&name, &value);
            } else {
                tags.push(&name, &value);
            }
        }
        Item::Other(span) => {
            let between = part(span.start, span.end);
            for line in
                between.split(['\n', '\r']).map(str::trim).filter(|line| !line.is_empty() && !line.starts_with('%'))
            {
                if !line.starts_with([';', '{']) && !line.ends_with('}') {
                    let message = format!("text among the tags kept as a comment: {:?}", excerpt(line));
                    warnings.push(ParseWarning::new(Topic::Tag, span.start, message));
                }
                comments.push(line.trim_matches([';', '{', '}']).trim().to_owned());
            }
        }
    });
    if tags.len() + comments.len() > limits::TAGS {
        return Err(too_many_tags());
    }
    if let Some(at) = html_quote {
        return Err(ParseWarning::new(Topic::Tag, at, "the quotation marks of this tag are HTML entities"));
    }
    Ok(Header { length: text.ceil_char_boundary(end.length), comments })
}

/// Reads `M&uuml;ller` as `Müller`. Other entities, such as `&amp;`, may be meant as they stand.
#[inline]
pub(super) fn decode_letters(tags: &mut Tags, section: &str, warnings: &mut Vec<ParseWarning>) {
    if memchr::memchr(b'&', section.as_bytes()).is_none() {
        return;
    }
    let decoded = tags.iter().filter(|(name, _)| !name.starts_with("Original")).filter_map(|(name, value)| {
        let plain: String = value.split_inclusive(';').map(with_last_letter).collect();
        (plain != value && tags.get(name) == Some(value)).then(|| (name.to_owned(), plain))
    });
    for (name, plain) in decoded.take(limits::TAGS.saturating_sub(tags.len())).collect::<Vec<_>>() {
        let message = format!("HTML entities are read as their letters: [{name} {:?}]", excerpt(&plain));
        warnings.push(ParseWarning::new(Topic::Encoding, tag_pair::offset_of(section, &name), message));
        tags.rewrite(&name, &plain);
    }
}

/// The text with the entity at its end decoded, if that is a letter outside ASCII.
fn with_last_letter(text: &str) -> Cow<'_, str> {
    let (before, entity) = text.split_at(text.rfind('&').unwrap_or(text.len()));
    let letter = html_escape::decode_html_entities(entity);
    if letter.chars().all(|c| c.is_alphabetic() && !c.is_ascii()) {
        format!("{before}{letter}").into()
    } else {
        text.into()
    }
}

fn too_many_tags() -> ParseWarning {
    ParseWarning::new(Topic::Limit, 0, format!("the game has more than the limit of {} tags", limits::TAGS))
}

/// Adds the tag at offset `at`, which stands among or after the moves. It is too late to say how
/// they are played, and it replaces no known value.
pub(super) fn add_stray(
    text: &str,
    at: usize,
    tags: &mut Tags,
    warnings: &mut Vec<ParseWarning>,
) -> Result<(), ParseWarning> {
    let bytes = &text.as_bytes()[at..];
    let Some(pair) = tag_pair::stray_tag(bytes) else { return Ok(()) };
    let [name, value] =
        [pair.name, pair.value].map(|span| String::from_utf8_lossy(&bytes[span]).replace(['\r', '\n'], " "));
    let (name, value) = (name.replace(' ', ""), unescape(&value));
    let name = tag_pair::usual_spelling(&name).unwrap_or(&name);
    let known = tags.get(name).filter(|&old| !ROSTER.contains(&(name, old)) && old != value);
    let is_taken = known.is_some() || matches!(name, "FEN" | "SetUp" | "Variant" | "Rules" | "RuleVariants");
    let name = if is_taken { format!("{name}2") } else { name.to_owned() };
    if is_taken {
        tags.push(&name, &value);
    } else {
        tags.set(&name, &value);
    }
    let message = format!("a tag among or after the moves is kept as [{name} {:?}]", excerpt(&value));
    warnings.push(ParseWarning::new(Topic::Tag, at, message));
    if tags.len() > limits::TAGS { Err(too_many_tags()) } else { Ok(()) }
}

fn follows_empty_line(before: &[u8]) -> bool {
    tag_section::is_paragraph_break(&before[before.trim_ascii_end().len()..])
}

/// Section 7: a backslash escapes a quote or a backslash. Servers escape an apostrophe too. Any other is text.
#[inline]
fn unescape(value: &str) -> Cow<'_, str> {
    if !value.bytes().any(|b| b == b'\\') {
        return Cow::Borrowed(value);
    }
    let mut chars = value.chars().peekable();
    let unescaped = std::iter::from_fn(|| {
        let c = chars.next()?;
        Some(chars.next_if(|next| c == '\\' && matches!(next, '"' | '\\' | '\'')).unwrap_or(c))
    });
    Cow::Owned(unescaped.collect())
}

#[test]
fn the_short_cut_agrees_with_the_full_reader() {
    let mut rng = fastrand::Rng::with_seed(15);
    let lines = [
        "[Event \"A\"]",
        "[White \"Réti\"]",
        "[white \"B\"]",
        "[FEN \"?\"]",
        "[Own \"\"]",
        "[WhiteElo \"1\"]",
        "[Site \"\\\\\"]",
        "[Round \"1\"] ",
        "",
        "; note",
        "1. e4",
    ];
    let mut taken = 0;
    for _ in 0..5000 {
        let end = rng.choice(["\n", "\r\n", "\r"]).unwrap();
        let tags: String = (0..rng.usize(1..5)).flat_map(|_| [rng.choice(lines).unwrap(), end]).collect();
        let text = format!("{tags}{end}1. d4 d5 *");
        if let Some((quick, length)) = read_plain(&text) {
            let (mut full, mut warnings) = (Tags::default(), Vec::new());
            let header = read_any(&text, &mut full, &mut warnings).unwrap();
            assert!(quick.iter().eq(full.iter()), "{text}");
            assert_eq!((header.length, header.comments.len(), warnings.len()), (length, 0, 0), "{text}");
            taken += 1;
        }
    }
    assert!(taken > 500);
}
