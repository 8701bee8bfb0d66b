//! A game's tags and starting position: what the index holds, and what comes before its moves.

use super::index::Summary;
use crate::diagnostics::Topic;
use crate::formats::binary::bytes::{before_zero, take_counted};
use crate::formats::binary::text::Encodings;
use crate::formats::binary::{Draft, Fault};
use crate::game::{limits, roster_place};
use crate::notation::pgn;

/// The tags that are named by one byte, from 241.
const COMMON_TAGS: [&str; 10] = [
    "WhiteCountry",
    "BlackCountry",
    "Annotator",
    "PlyCount",
    "EventDate",
    "Opening",
    "Variation",
    "Setup",
    "Source",
    "SetUp",
];
const RATING_TAGS: [[&str; 2]; 7] = [
    ["WhiteElo", "BlackElo"],
    ["WhiteRating", "BlackRating"],
    ["WhiteRapid", "BlackRapid"],
    ["WhiteICCF", "BlackICCF"],
    ["WhiteUSCF", "BlackUSCF"],
    ["WhiteDWZ", "BlackDWZ"],
    ["WhiteECF", "BlackECF"],
];
/// The letters of the flags that users set, from bit 4, as Scid's `ScidFlags` tag has them.
const FLAG_LETTERS: &str = "WBMENPTKQ!?U123456";

/// Takes the tags that the index has no place for. `None` is for damage.
#[inline]
pub(super) fn take_tags<'a>(game: &mut &'a [u8], mut visit: impl FnMut(&'a [u8], &'a [u8])) -> Option<()> {
    loop {
        match usize::from(*game.split_off_first()?) {
            0 => return Some(()),
            length @ 1..=240 => visit(game.split_off(..length)?, take_counted(game)?),
            // Scid 2 kept the event's date here, in three bytes.
            255 => drop(game.split_off(..3)?),
            code => visit(COMMON_TAGS.get(code - 241).copied().unwrap_or_default().as_bytes(), take_counted(game)?),
        }
    }
}

/// Takes the byte of flags that follows the tags, and the FEN that it may announce.
pub(super) fn take_fen<'a>(game: &mut &'a [u8]) -> Option<Option<&'a [u8]>> {
    if game.split_off_first()? & 1 == 0 {
        return Some(None);
    }
    let fen = before_zero(game);
    game.split_off(..=fen.len()).map(|_| Some(fen))
}

pub(super) fn read(fields: [&[u8]; 7], encodings: Encodings, draft: &mut Draft) -> Result<(), Fault> {
    let [summary, event, site, round, white, black, mut game] = fields;
    let summary = Summary::from_bytes(summary);
    draft.tag("Event", &encodings.name(event));
    draft.tag("Site", &encodings.name(site));
    draft.date_tag("Date", summary.date);
    draft.tag("Round", &encodings.name(round));
    draft.tag("White", &encodings.name(white));
    draft.tag("Black", &encodings.name(black));
    draft.tags.push("Result", ["*", "1-0", "0-1", "1/2-1/2"].get(summary.result as usize).unwrap_or(&"*"));
    add_indexed_tags(&summary, draft);

    let mut names_rules = summary.is_chess960;
    let fen = take_tags(&mut game, |name, value| {
        let name = match str::from_utf8(name) {
            Ok("Setup") => "SetUp".into(),
            Ok(name) if name.bytes().all(|b| b.is_ascii_alphanumeric()) => name.into(),
            _ => std::borrow::Cow::Owned(encodings.game_text(name).replace(|c| !is_name_character(c), "")),
        };
        names_rules |= matches!(&*name, "Variant" | "Rules" | "RuleVariants");
        if name.starts_with(char::is_alphabetic) && roster_place(&*name).is_none() && name != "FEN" {
            draft.tag(&name, &encodings.game_text(value));
        }
    });
    let fen = fen.and_then(|()| take_fen(&mut game)).ok_or_else(|| Fault::damage("its tags do not end"))?;
    if draft.tags.len() > limits::TAGS {
        return Err(Fault::new(Topic::Limit, format!("the game has more than the limit of {} tags", limits::TAGS)));
    }
    if summary.is_chess960 {
        draft.tags.set("Variant", "Chess960");
    }
    if let Some(fen) = fen {
        draft.tags.set("SetUp", "1");
        draft.tag("FEN", &String::from_utf8_lossy(fen));
    }
    if names_rules || fen.is_some() {
        let mut warnings = Vec::new();
        draft.start = pgn::start_position(&mut draft.tags, &mut warnings)?;
        draft.warnings.extend(warnings.into_iter().map(Fault::from));
    }
    Ok(())
}

fn is_name_character(c: char) -> bool {
    c.is_ascii_alphanumeric() || "_+#=:-".contains(c)
}

fn add_indexed_tags(summary: &Summary, draft: &mut Draft) {
    for (side, rating) in summary.ratings.into_iter().enumerate() {
        draft
            .number_tag(RATING_TAGS.get(rating as usize >> 12).unwrap_or(&RATING_TAGS[1])[side], rating as u16 & 0xfff);
    }
    // Each code has 130 finer ones after it: a, a1 to a4, b, and so on.
    if let Some(eco) = summary.eco.checked_sub(1) {
        match (eco % 131).checked_sub(1).map(|finer| (b'a' + finer as u8 / 5, finer as u8 % 5)) {
            None => draft.eco_tag(eco / 131, &[]),
            Some((letter, 0)) => draft.eco_tag(eco / 131, &[letter]),
            Some((letter, digit)) => draft.eco_tag(eco / 131, &[letter, b'0' + digit]),
        }
    }
    draft.date_tag("EventDate", summary.event_date);
    if summary.flags >> 4 != 0 {
        let set = FLAG_LETTERS.chars().zip(4..).filter(|(_, bit)| summary.flags >> bit & 1 != 0);
        draft.tag("ScidFlags", &set.map(|(letter, _)| letter).collect::<String>());
    }
}
