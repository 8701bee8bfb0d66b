//! A game's tags, under the names that ChessBase's own export gives them.

use super::entities::split;
use super::{Fields, nations};
use crate::formats::binary::Draft;
use crate::formats::binary::bytes::{big, little};
use crate::formats::binary::text::Encodings;

/// The result of an analysis that stops with an evaluation.
const LINE: u8 = 3;
const BOTH_LOST: u8 = 7;

/// The numbers that `.cbh` has for a game.
pub(super) struct Summary {
    date: u32,
    result: u8,
    /// The glyph that stands in place of a result.
    pub evaluation: Option<u8>,
    round: [u8; 2],
    ratings: [u16; 2],
    eco: u32,
    /// The length of the mainline in moves, 255 at most.
    pub moves: u8,
}

impl Summary {
    pub(super) fn of(field: &[u8]) -> Summary {
        let bytes: [u8; 14] = field.try_into().unwrap_or_default();
        Summary {
            date: big(&bytes[..3]),
            result: bytes[3],
            evaluation: Some(bytes[4]).filter(|&nag| nag != 0 && bytes[3] == LINE),
            round: [bytes[5], bytes[6]],
            ratings: [7, 9].map(|at| big(&bytes[at..at + 2]) as u16),
            eco: big(&bytes[11..13]),
            moves: bytes[13],
        }
    }
}

/// The results 4 to 6 are the first three again, by forfeit.
pub(super) fn result_text(result: u8) -> &'static str {
    match result {
        0 | 4 => "0-1",
        1 | 5 => "1/2-1/2",
        2 | 6 => "1-0",
        _ => "*",
    }
}

fn or_unknown(text: &str) -> &str {
    if text.is_empty() { "?" } else { text }
}

pub(super) fn read(fields: &Fields, encodings: Encodings, draft: &mut Draft) {
    let summary = Summary::of(fields.summary);
    let ([event, site], tournament) = split(fields.tournament);
    draft.tag("Event", or_unknown(&encodings.name(event)));
    draft.tag("Site", or_unknown(&encodings.name(site)));
    draft.date_tag("Date", summary.date);
    match summary.round {
        [0, 0] => draft.tag("Round", "?"),
        [0, subround] => draft.tag("Round", &format!("?.{subround}")),
        [round, 0] => draft.number_tag("Round", round.into()),
        [round, subround] => draft.tag("Round", &format!("{round}.{subround}")),
    }
    for (tag, player) in ["White", "Black"].into_iter().zip(fields.players) {
        let (names, []) = split(player);
        match names.map(|name| encodings.name(name)) {
            [name, other] | [other, name] if other.is_empty() => draft.tag(tag, or_unknown(&name)),
            [last, first] => draft.tag(tag, &[&last, ", ", &first].concat()),
        }
    }
    draft.tag("Result", result_text(summary.result));
    // The higher values are the numbers of Chess960's starting positions.
    if let Some(code) = (summary.eco / 128).checked_sub(1) {
        draft.eco_tag(code, &[]);
    }
    draft.number_tag("WhiteElo", summary.ratings[0]);
    draft.number_tag("BlackElo", summary.ratings[1]);
    if summary.result == BOTH_LOST {
        draft.tag("OriginalResult", "0-0");
    }
    if (LINE + 1..=BOTH_LOST).contains(&summary.result) {
        draft.tag("Termination", "forfeit");
    }
    let ([annotator], []) = split(fields.annotator);
    draft.known_tag("Annotator", &encodings.name(annotator));
    add_tournament(tournament, draft);
    add_source(fields.source, encodings, draft);

    let teams = fields.teams.map(split::<1, 10>);
    for (tag, ([name], numbers)) in ["WhiteTeam", "BlackTeam"].into_iter().zip(teams) {
        draft.known_tag(tag, &team_name(&encodings.name(name), little(&numbers[..4])));
    }
    for (tag, (_, [.., nation])) in ["WhiteTeamCountry", "BlackTeamCountry"].into_iter().zip(teams) {
        draft.known_tag(tag, nations::code(nation));
    }
    let (titles, []) = split::<6, 0>(fields.title);
    if let Some(title) = titles.into_iter().find(|title| !title.is_empty()) {
        draft.tag("GameTitle", &encodings.name(title));
    }
}

/// A club's second team is `Club II`.
fn team_name(club: &str, number: u32) -> String {
    const UNITS: [&str; 10] = ["", "I", "II", "III", "IV", "V", "VI", "VII", "VIII", "IX"];
    match number as usize {
        0 => club.to_owned(),
        number @ ..40 => format!("{club} {}{}", "X".repeat(number / 10), UNITS[number % 10]),
        number => format!("{club} {number}"),
    }
}

fn add_tournament(numbers: [u8; 11], draft: &mut Draft) {
    const KINDS: [&str; 9] = ["", "game", "match", "tourn", "swiss", "team", "k.o.", "simul", "schev"];
    let [date @ .., kind, teams, nation, _, category, _, rounds] = numbers;
    draft.date_tag("EventDate", little(&date));
    let name = KINDS.get(usize::from(kind & 31)).copied().unwrap_or_default();
    let prefix = if teams & 1 != 0 && !matches!(name, "" | "team") { "team-" } else { "" };
    let speed = [(32, " (blitz)"), (64, " (rapid)"), (128, " (corr)")].into_iter().find(|(bit, _)| kind & bit != 0);
    draft.known_tag("EventType", [prefix, name, speed.map_or("", |(_, speed)| speed)].concat().trim_start());
    draft.number_tag("EventRounds", rounds.into());
    draft.known_tag("EventCountry", nations::code(nation));
    draft.number_tag("EventCategory", category.into());
}

fn add_source(source: &[u8], encodings: Encodings, draft: &mut Draft) {
    let ([title, publisher], [dates @ .., version, quality]) = split::<2, 10>(source);
    draft.known_tag("SourceTitle", &encodings.name(title));
    draft.known_tag("Source", &encodings.name(publisher));
    if !title.is_empty() || !publisher.is_empty() {
        draft.date_tag("SourceDate", little(&dates[..4]));
    }
    draft.number_tag("SourceVersion", version.into());
    draft.date_tag("SourceVersionDate", little(&dates[4..]));
    draft.number_tag("SourceQuality", quality.into());
}
