//! What the tags mean: their values, the variant and the starting position.

use std::borrow::Cow;

use super::tag_pair::{self, Item, offset_of};
use crate::diagnostics::Topic;
use crate::game::{ABSENT_ROOK, Tags, limits, roster_place};
use crate::notation::{ParseWarning, excerpt, fen};
use crate::rules::{Bitboard, Position, Variant};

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
    let length = tag_pair::walk_plain_section(text.as_bytes(), |name, value| {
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
    let (mut comments, mut seen) = (Vec::new(), 0_u16);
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
        return Err(ParseWarning::new(
            Topic::Limit,
            0,
            format!("the game has more than the limit of {} tags", limits::TAGS),
        ));
    }
    Ok(Header { length: text.ceil_char_boundary(end.length), comments })
}

fn follows_empty_line(before: &[u8]) -> bool {
    tag_pair::is_paragraph_break(&before[before.trim_ascii_end().len()..])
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

/// Rewrites the values of `Variant` and `FEN` that we understand and other programs would refuse.
fn standardise(
    tags: &mut Tags,
    section: &str,
    variant: Variant,
    warnings: &mut Vec<ParseWarning>,
) -> Result<(), ParseWarning> {
    const WIDELY_READ: [&str; 7] =
        ["standard", "chess", "normal", "from position", "chess960", "fischerandom", "shatranj"];
    const OTHER_RULES: [&str; 8] =
        ["atomic", "crazyhouse", "antichess", "giveaway", "suicide", "horde", "koth", "three-check"];
    let is_among = |names: &[&str], value: &str| names.iter().any(|name| name.eq_ignore_ascii_case(value));
    let mut changes = Vec::new();
    for (name, value) in tags.iter() {
        let standard = match name {
            "Variant" if !is_among(&WIDELY_READ, value) => {
                ["Standard", "Chess960", "shatranj"][variant as usize].to_owned()
            }
            "FEN" if fen(tags).is_none() => Position::start(variant).to_fen(),
            "Rules" | "RuleVariants" if is_among(&OTHER_RULES, value) => {
                return Err(ParseWarning::new(
                    Topic::Variant,
                    offset_of(section, name),
                    format!("unsupported variant {value:?}"),
                ));
            }
            _ => continue,
        };
        warnings.push(ParseWarning::new(
            Topic::Tag,
            offset_of(section, name),
            format!("{name} {:?} read as {standard:?}", excerpt(value)),
        ));
        changes.push((name.to_owned(), standard));
    }
    changes.iter().for_each(|(name, value)| tags.rewrite(name, value));
    Ok(())
}

/// The starting position that the tags of a `section` describe. A loose FEN is tidied.
pub(crate) fn start(
    tags: &mut Tags,
    section: &str,
    warnings: &mut Vec<ParseWarning>,
) -> Result<Position, ParseWarning> {
    let variant = match tags.get("Variant") {
        None | Some("Standard") => Variant::Chess,
        Some(name) => variant(name).ok_or_else(|| {
            ParseWarning::new(
                Topic::Variant,
                offset_of(section, "Variant"),
                format!("unsupported variant {:?}", excerpt(name)),
            )
        })?,
    };
    standardise(tags, section, variant, warnings)?;
    let Some(text) = fen(tags) else {
        return Ok(Position::start(variant));
    };
    let about_fen = |message: String| ParseWarning::new(Topic::Position, offset_of(section, "FEN"), message);
    let absent_rook = tags.has_rule(ABSENT_ROOK);
    let fen = fen::read(text, variant, absent_rook)
        .map_err(|cause| about_fen(format!("cannot read the FEN \"{text:.100}\": {cause}")))?;
    if fen.loose {
        let tidy = fen.position.to_fen();
        warnings.push(about_fen(format!("FEN \"{text:.100}\" read as {tidy:?}")));
        tags.rewrite("FEN", &tidy);
    }
    if fen.position.variant() != variant {
        warnings.push(about_fen("read as Chess960, which the FEN's castling rights need".to_owned()));
        tags.rewrite("Variant", "Chess960");
    }
    Ok(absent_rook.then(|| with_absent_rooks(&fen.position)).flatten().unwrap_or(fen.position))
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
