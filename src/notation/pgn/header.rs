//! What the tags mean: their values, the variant and the starting position.

use std::borrow::Cow;

use super::tag_pair::{self, Item};
use crate::game::{ABSENT_ROOK, Tags, limits};
use crate::notation::{Remark, excerpt, fen};
use crate::report::Topic;
use crate::rules::{Bitboard, Position, Variant};

pub(super) struct Header {
    pub length: usize,
    /// Lines that stood among the tags and are none.
    pub comments: Vec<String>,
}

pub(super) fn read(text: &str, tags: &mut Tags, warnings: &mut Vec<Remark>) -> Result<Header, Remark> {
    let mut comments = Vec::new();
    // The syntax is found in bytes, and may cut a malformed tag inside a character.
    let part = |from: usize, to: usize| match text.get(from..to) {
        Some(part) => Cow::Borrowed(part),
        None => String::from_utf8_lossy(&text.as_bytes()[from..to]),
    };
    let end = tag_pair::walk_section(text.as_bytes(), |item| match item {
        _ if tags.len() + comments.len() > limits::TAGS => {}
        Item::Tag(at, pair) => {
            let name = part(at + pair.name.start, at + pair.name.end);
            let value = part(at + pair.value.start, at + pair.value.end);
            let value = unescape(&value);
            let is_usual = matches!(
                &*name,
                "Event" | "Site" | "Date" | "Round" | "White" | "Black" | "Result" | "WhiteElo" | "BlackElo" | "ECO"
            );
            let respelled = if is_usual { None } else { tag_pair::usual_spelling(&name) };
            if pair.malformed || respelled.is_some() {
                let name = respelled.map_or_else(|| name.replace(' ', ""), str::to_owned);
                let value = value
                    .split(['\r', '\n'])
                    .filter(|line| !line.is_empty())
                    .map(str::trim)
                    .collect::<Vec<_>>()
                    .join(" ");
                warnings.push(Remark::new(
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
            let line = part(span.start, span.end);
            if !line.starts_with(['%', ';', '{']) {
                let message = format!("text among the tags kept as a comment: {:?}", excerpt(&line));
                warnings.push(Remark::new(Topic::Tag, span.start, message));
            }
            if !line.starts_with('%') {
                comments.push(line.trim_matches([';', '{', '}']).trim().to_owned());
            }
        }
    });
    if tags.len() + comments.len() > limits::TAGS {
        return Err(Remark::new(Topic::Limit, 0, format!("the game has more than the limit of {} tags", limits::TAGS)));
    }
    Ok(Header { length: text.ceil_char_boundary(end.length), comments })
}

/// Section 7: a backslash escapes a quote or a backslash. Any other is text.
#[inline]
fn unescape(value: &str) -> Cow<'_, str> {
    if !value.bytes().any(|b| b == b'\\') {
        return Cow::Borrowed(value);
    }
    let mut chars = value.chars().peekable();
    let unescaped = std::iter::from_fn(|| {
        let c = chars.next()?;
        Some(chars.next_if(|next| c == '\\' && matches!(next, '"' | '\\')).unwrap_or(c))
    });
    Cow::Owned(unescaped.collect())
}

fn variant(name: &str) -> Option<Variant> {
    let letters: String = name.chars().filter(|c| c.is_alphanumeric()).flat_map(char::to_lowercase).collect();
    match letters.as_str() {
        "" | "standard" | "chess" | "normal" | "classical" | "classic" | "orthodox" | "regular" | "standardchess"
        | "std" | "fromposition" | "setup" | "custom" | "customposition" | "thematic" | "odds" | "oddschess"
        | "handicap" | "blindfold" | "blitz" | "rapid" | "bullet" | "lightning" | "untimed" | "nocastle"
        | "nocastling" => Some(Variant::Chess),
        "chess960"
        | "960"
        | "frc"
        | "dfrc"
        | "fischerandom"
        | "fischerrandom"
        | "fischerrandomchess"
        | "fischerandomchess"
        | "doublefischerrandom"
        | "wildfr"
        | "freestyle"
        | "freestylechess"
        | "chess9lx"
        | "schach960" => Some(Variant::Chess960),
        "shatranj" => Some(Variant::Shatranj),
        _ => None,
    }
}

/// The `FEN` tag, unless it only says that there is none.
pub(super) fn fen(tags: &Tags) -> Option<&str> {
    tags.get("FEN").filter(|text| !matches!(text.trim(), "" | "?" | "-" | "startpos"))
}

/// An array that lacks a rook, with the right to castle on that side all the same.
pub(super) fn with_absent_rooks(start: &Position) -> Option<Position> {
    let mut setup = start.setup();
    setup.castling |= Bitboard::CORNERS & !start.occupied();
    setup.position().ok().filter(|granted| granted != start && start.occupied().count() >= 28)
}

/// The starting position that the tags describe. A loose FEN is tidied.
pub(super) fn start(tags: &mut Tags, warnings: &mut Vec<Remark>) -> Result<Position, Remark> {
    let variant = match tags.get("Variant") {
        None | Some("Standard") => Variant::Chess,
        Some(name) => variant(name)
            .ok_or_else(|| Remark::new(Topic::Variant, 0, format!("unsupported variant {:?}", excerpt(name))))?,
    };
    let Some(text) = fen(tags) else {
        return Ok(Position::start(variant));
    };
    let absent_rook = tags.has_rule(ABSENT_ROOK);
    let fen = fen::read(text, variant, absent_rook)
        .map_err(|cause| Remark::new(Topic::Position, 0, format!("cannot read the FEN \"{text:.100}\": {cause}")))?;
    if fen.loose {
        let tidy = fen.position.to_fen();
        warnings.push(Remark::new(Topic::Position, 0, format!("FEN \"{text:.100}\" read as {tidy:?}")));
        tags.rewrite("FEN", &tidy);
    }
    if fen.position.variant() != variant {
        warnings.push(Remark::new(Topic::Position, 0, "read as Chess960, which the FEN's castling rights need"));
        tags.rewrite("Variant", "Chess960");
    }
    Ok(absent_rook.then(|| with_absent_rooks(&fen.position)).flatten().unwrap_or(fen.position))
}
