//! What tells two games apart though their moves are the same.

use crate::game::{Date, Game, Speed, Tags};
use crate::names::fold;

/// Tags that start like this describe a record, or have a rule of their own. Copies of one game may differ in them.
#[rustfmt::skip]
const DESCRIPTIVE_STARTS: &[&str] = &[
    "Event", "Source", "Original", "Other", "Annotator", "Analys", "ECO", "Opening", "Termination", "Study", "Chapter",
    "Broadcast", "Import", "Scid",
];
#[rustfmt::skip]
const DESCRIPTIVE: &[&str] = &[
    "Site", "Date", "Round", "Result", "FEN", "SetUp", "Variant", "PlyCount", "CurrentPosition", "Variation",
    "SubVariation", "NIC", "Mode", "Orientation", "Remark", "Comment", "Beauty",
];
/// The same, after `White` or `Black`.
const ABOUT_A_PLAYER: &[&str] =
    &["", "Elo", "Rating", "USCF", "Title", "Country", "Fed", "Federation", "Type", "Url", "ACPL"];

/// Whether a tag's value says nothing.
pub(crate) fn is_unknown(tag: &str, value: &str) -> bool {
    let blank = value.trim_matches(['?', '.', '-', ' ']);
    blank.is_empty() || tag == "Result" && blank == "*" || blank == "0" && (tag.ends_with("Elo") || tag.ends_with("Id"))
}

pub(super) fn known<'a>(tags: &'a Tags, tag: &str) -> Option<&'a str> {
    tags.get(tag).filter(|value| !is_unknown(tag, value))
}

/// Whether two values of a tag mean two games. Any tag does that is not known to be harmless: each server and
/// program has its own names for the board, the time and the game's number.
pub(super) fn identifies(tag: &str) -> bool {
    let about_a_player = tag.strip_prefix("White").or_else(|| tag.strip_prefix("Black"));
    !(DESCRIPTIVE.contains(&tag)
        || DESCRIPTIVE_STARTS.iter().any(|start| tag.starts_with(start))
        || about_a_player.is_some_and(|rest| ABOUT_A_PLAYER.contains(&rest)))
}

/// A value without what files add at will: case, spaces, leading zeros and an increment of nothing.
pub(super) fn normalized(value: &str) -> String {
    fold(value.trim().trim_end_matches("+0").trim_start_matches('0'))
}

pub(super) fn host(text: &str) -> Option<&str> {
    text.split_once("://")?.1.split('/').next()
}

/// Why two records cannot be of one game, going by their tags, the players' names aside.
pub(super) fn of_tags(ours: &Tags, theirs: &Tags) -> Option<&'static str> {
    let both = |tag| known(ours, tag).zip(known(theirs, tag));
    // Two sites may each have a page for one game.
    let differ = |(a, b): (&str, &str)| a != b && host(a) == host(b) && normalized(a) != normalized(b);
    if !dates_fit(ours, theirs) {
        Some("the dates differ")
    } else if both("Round").is_some_and(|(a, b)| !rounds_fit(a, b)) {
        Some("the rounds differ")
    } else if both("Result").is_some_and(differ) {
        Some("the results differ")
    } else if both("Site").is_some_and(|(a, b)| host(a).is_some() && differ((a, b))) {
        Some("the links differ")
    } else if both("Event").is_some_and(|(a, b)| differ_in_a_number(a, b)) {
        Some("the events differ")
    } else if Speed::of(ours).zip(Speed::of(theirs)).is_some_and(|(a, b)| a != b) {
        Some("the speeds differ")
    } else {
        let mut identifying = theirs.iter().map(|(tag, _)| tag).filter(|tag| identifies(tag));
        identifying.any(|tag| both(tag).is_some_and(differ)).then_some("a board, time, id or other tag differs")
    }
}

/// Whether the clocks read differently after some move that both have made.
pub(super) fn clocks_differ(ours: &Game, theirs: &Game) -> bool {
    let (ours, theirs) = (&ours.mainline, &theirs.mainline);
    let common = ours.moves.iter().zip(&theirs.moves).take_while(|(a, b)| a == b).count();
    // Some files drop the tenths.
    let differ = |ply| {
        theirs.notes_at(ply).clock().is_some_and(|a| ours.notes_at(ply).clock().is_some_and(|b| (a - b).abs() > 1.0))
    };
    !theirs.notes.is_empty() && (1..=common).any(differ)
}

fn dates_fit(ours: &Tags, theirs: &Tags) -> bool {
    let (a, b) = (ours.date(), theirs.date());
    // What could not be read in full still tells two dates apart, as it does `01/02/2024` and `03/04/2024`.
    let unread = |tags: &Tags| {
        let text =
            known(tags, "OriginalDate").or_else(|| known(tags, "Date").filter(|date| Date::from_pgn(date).is_none()));
        text.filter(|_| tags.date().day().is_none())
            .map(|text| words(&fold(text)).into_iter().map(normalized).collect::<Vec<_>>())
    };
    [Date::year, Date::month, Date::day].iter().all(|part| part(a).zip(part(b)).is_none_or(|(a, b)| a == b))
        && unread(ours).zip(unread(theirs)).is_none_or(|(a, b)| a == b)
}

/// `6` fits `6.3`, which adds the board or the game, but `6.2` does not.
fn rounds_fit(a: &str, b: &str) -> bool {
    let same = |(a, b): (&str, &str)| a == "?" || b == "?" || a.trim_start_matches('0') == b.trim_start_matches('0');
    a.trim().split('.').zip(b.trim().split('.')).all(same)
}

fn words(text: &str) -> Vec<&str> {
    text.split(|c: char| !c.is_ascii_alphanumeric()).filter(|word| !word.is_empty()).collect()
}

/// As `Final, game 1` and `Final, game 2` do.
fn differ_in_a_number(a: &str, b: &str) -> bool {
    let (a, b) = (words(a), words(b));
    let is_number = |word: &str| word.starts_with(|c: char| c.is_ascii_digit());
    a != b && a.len() == b.len() && a.iter().zip(b).all(|(a, b)| *a == b || is_number(a) && is_number(b))
}

/// Whether all the words of `part` are among those of `whole`, as with `Hastings` and `Hastings ENG`.
pub(super) fn has_words(whole: &str, part: &str) -> bool {
    let (whole, part) = (fold(whole), fold(part));
    let whole: foldhash::HashSet<_> = words(&whole).into_iter().collect();
    words(&part).iter().all(|word| whole.contains(word))
}
