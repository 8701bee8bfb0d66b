//! The `tags` blob: every tag that has no column, in order.
//!
//! A tag is a byte for its name and then its value, as a varint length and UTF-8. The byte is the
//! name's place in `NAMES`, or `SPELLED` before a name of its own. A rating that its column holds
//! exactly is one of two bytes with no value.

use crate::game::Tags;
use crate::store::bytes::{Cursor, put_text};

const WHITE_ELO: u8 = 253;
const BLACK_ELO: u8 = 254;
const SPELLED: u8 = 255;

#[rustfmt::skip]
const NAMES: [&str; 44] = [
    "ECO", "WhiteElo", "BlackElo", "UTCDate", "UTCTime", "WhiteRatingDiff", "BlackRatingDiff", "Opening", "TimeControl",
    "Termination", "WhiteTitle", "BlackTitle", "EventDate", "PlyCount", "Variation", "WhiteFideId", "BlackFideId", "Variant",
    "SetUp", "FEN", "Annotator", "EventType", "EventRounds", "EventCountry", "EventCategory", "Source", "SourceDate",
    "SourceTitle", "SourceVersion", "SourceVersionDate", "SourceQuality", "WhiteTeam", "BlackTeam", "Board", "GameId", "Link",
    "StartTime", "EndTime", "EndDate", "Timezone", "ECOUrl", "CurrentPosition", "Time", "SourceLine",
];

/// The roster's values in its order, and the ratings: the tags that have columns.
pub(in crate::store) struct Headers<'a> {
    pub roster: [&'a str; 7],
    pub ratings: [Option<u16>; 2],
}

/// Writes the tags that have no column, and returns the others.
pub(in crate::store) fn put_tags<'a>(out: &mut Vec<u8>, tags: &'a Tags) -> Headers<'a> {
    let mut roster = [None; 7];
    let mut ratings = [None; 2];
    for (name, value) in tags.iter() {
        if let Some(slot) =
            crate::game::roster_place(name).map(|place| &mut roster[place]).filter(|slot| slot.is_none())
        {
            *slot = Some(value);
            continue;
        }
        if let Some(side) =
            ["WhiteElo", "BlackElo"].iter().position(|elo| *elo == name).filter(|&side| ratings[side].is_none())
        {
            let rating = *ratings[side].insert(crate::game::parse_rating(value));
            if rating.is_some() && !value.starts_with('0') && value.bytes().all(|b| b.is_ascii_digit()) {
                out.push(WHITE_ELO + side as u8);
                continue;
            }
        }
        match NAMES.iter().position(|known| *known == name) {
            Some(code) => out.push(code as u8),
            None => {
                out.push(SPELLED);
                put_text(out, name);
            }
        }
        put_text(out, value);
    }
    Headers {
        roster: std::array::from_fn(|place| roster[place].unwrap_or(crate::game::ROSTER[place].1)),
        ratings: ratings.map(Option::flatten),
    }
}

/// The offset of the first known value of each of some `NAMES`, if one byte before it holds its length.
pub(in crate::store) fn places<const N: usize>(blob: &[u8], wanted: [&str; N]) -> [Option<u32>; N] {
    let (mut rest, mut found) = (Cursor(blob), [None; N]);
    while let Some(code) = rest.byte() {
        let mut text = || rest.varint().and_then(|length| rest.take(length)).unwrap_or_default();
        match code {
            WHITE_ELO | BLACK_ELO => {}
            SPELLED => _ = (text(), text()),
            _ => {
                let (value, name) = (text(), NAMES.get(usize::from(code)));
                let place = wanted.iter().position(|wanted| name == Some(wanted));
                if let Some(place) = place.filter(|_| (1..128).contains(&value.len()) && value != b"?") {
                    found[place].get_or_insert((blob.len() - rest.0.len() - value.len()) as u32);
                }
            }
        }
    }
    found
}

pub(in crate::store) fn get_tags(blob: &[u8], headers: &Headers) -> Option<Tags> {
    let mut tags = Tags::with_capacity(12, 192 + 2 * blob.len());
    for ((name, _), value) in crate::game::ROSTER.into_iter().zip(headers.roster) {
        tags.push(name, value);
    }
    let mut blob = Cursor(blob);
    while let Some(code) = blob.byte() {
        match code {
            WHITE_ELO => tags.push("WhiteElo", &headers.ratings[0]?.to_string()),
            BLACK_ELO => tags.push("BlackElo", &headers.ratings[1]?.to_string()),
            SPELLED => tags.push(blob.text()?, blob.text()?),
            _ => tags.push(NAMES.get(usize::from(code))?, blob.text()?),
        }
    }
    Some(tags)
}
