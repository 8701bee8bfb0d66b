//! The words above a game: where they start, and what they say of the occasion.

use super::page::{indent, paragraphs};
use super::players::{self, Phrase, phrases};
use crate::game::{Date, Tags};
use crate::notation::text::offset_in;

/// The number of `GAME No. 12` or `Game XII`, at the start of the text.
pub(super) fn game_number(text: &str) -> Option<u32> {
    let mut words = text.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty()).take(3);
    words
        .next()
        .filter(|word| ["game", "partida", "partie", "partita"].iter().any(|known| word.eq_ignore_ascii_case(known)))?;
    let number = words.find(|word| !word.eq_ignore_ascii_case("no"))?;
    number.parse().ok().or_else(|| {
        let values: Vec<i32> = number
            .chars()
            .take(12)
            .map(|c| "IVXLC".find(c).map(|index| [1, 5, 10, 50, 100][index]))
            .collect::<Option<_>>()?;
        let signed = values
            .iter()
            .enumerate()
            .map(|(index, &value)| if values.get(index + 1) > Some(&value) { -value } else { value });
        signed.sum::<i32>().try_into().ok()
    })
}

/// Whether a paragraph starts a game or a chapter.
pub(super) fn is_title(paragraph: &str) -> bool {
    let line = paragraph.lines().next().unwrap_or_default();
    let text = line.trim();
    let is_set_off = indent(line) >= 4 || text.len() < 48 || text.contains("--") || text.contains('—');
    let has_capitals =
        text.split(|c: char| !c.is_alphabetic()).any(|word| word.len() >= 4 && word.chars().all(char::is_uppercase));
    let is_capitals = has_capitals
        && !text.contains(char::is_lowercase)
        && players::column_heads(text).is_none()
        && !super::ending::is_final(text);
    let is_numbered =
        ["Example ", "No. ", "Diagram ", "Chapter ", "Position ", "Problem "].iter().any(|word| text.starts_with(word))
            && text.len() < 32;

    text.starts_with("GAME")
        || game_number(text).is_some() && is_set_off
        || is_capitals
        || is_numbered
        || names_white(paragraph)
}

/// Whether a line gives the number of a game, or its players.
pub(super) fn starts_game(line: &str) -> bool {
    line.starts_with("GAME") || game_number(line).is_some() || names_white(line)
}

/// Whether a paragraph starts with `White: X`, as no running head does.
pub(super) fn names_white(paragraph: &str) -> bool {
    let line = paragraph.lines().next().unwrap_or_default();
    players::labelled(line, true).is_some() && players::column_heads(line).is_none_or(|_| line.contains(':'))
}

/// Whether a paragraph is only the heads of the columns, and the names under them.
pub(super) fn is_column_heads(paragraph: &str) -> bool {
    paragraph.lines().next().is_some_and(|line| players::column_heads(line).is_some() && !line.contains(':'))
        && paragraph.lines().nth(3).is_none()
}

/// Whether a paragraph is set as text, and not as a few short or centred lines.
fn is_prose(paragraph: &str) -> bool {
    let lines = || paragraph.lines();
    !is_title(paragraph)
        && !is_column_heads(paragraph)
        && (lines().nth(3).is_some() || lines().any(|line| line.trim().len() > 56 && indent(line) < 4))
}

/// The end of some text that belongs to the game after it: from its title, or else the last paragraph.
pub(super) fn at_end_of(text: &str) -> &str {
    const REACH: usize = 6000;
    let near = &text[text.ceil_char_boundary(text.len().saturating_sub(REACH))..];
    let all: Vec<_> = paragraphs(near).collect();
    let (mut first, mut prose, mut has_title) = (None, 0, false);
    for &paragraph in all.iter().rev().take(10) {
        prose += usize::from(is_prose(paragraph));
        let is_above_title =
            has_title && !is_title(paragraph) && (indent(paragraph) < 8 || super::ending::is_final(paragraph));
        if is_prose(paragraph) && (has_title || prose > 3) || paragraph.trim_start().starts_with("[Footnote") {
            break;
        }
        has_title |= is_title(paragraph);
        if has_title && !is_above_title || !has_title && (prose == 0 || prose == 1 && is_prose(paragraph)) {
            first = Some(paragraph);
        }
        if game_number(paragraph).is_some() && is_title(paragraph) {
            break;
        }
    }
    &text[first.map_or(text.len(), |first| offset_in(text, first))..]
}

/// The number that the book gives the game under a heading.
pub(crate) fn number(heading: &str) -> Option<u32> {
    heading.lines().take(12).find_map(game_number)
}

pub(super) fn set_number(heading: &str, tags: &mut Tags) {
    number(heading).into_iter().for_each(|number| tags.set("SourceGame", &number.to_string()));
}

/// Stands for the number of the last whole game.
pub(super) const LAST_GAME: u32 = 0;

/// The game that "Move 1-8 as in Game No. 12" or "First back game" borrows from.
pub(super) fn borrowed_opening(heading: &str) -> Option<u32> {
    if heading.contains("BACK GAME") || heading.contains("BACK-GAME") {
        return Some(LAST_GAME);
    }
    let words: Vec<_> = heading.split_whitespace().collect();
    let cue = words.windows(2).position(|pair| pair == ["as", "in"])?;
    game_number(&words[cue + 2..].iter().take(3).copied().collect::<Vec<_>>().join(" "))
}

fn date(text: &str) -> Option<Date> {
    const MONTHS: [&str; 12] = [
        "January",
        "February",
        "March",
        "April",
        "May",
        "June",
        "July",
        "August",
        "September",
        "October",
        "November",
        "December",
    ];
    let words: Vec<_> = text.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty()).collect();
    let year_in = |word: &str| word.parse().ok().filter(|year| (1450..2100).contains(year));
    let (index, year) = words.iter().enumerate().find_map(|(index, word)| Some((index, year_in(word)?)))?;
    let before = &words[index.saturating_sub(2)..index];
    let month =
        before.iter().find_map(|word| MONTHS.iter().position(|month| word.len() >= 3 && month.starts_with(word)));
    let day = before
        .iter()
        .find_map(|word| word.trim_end_matches(char::is_alphabetic).parse().ok())
        .filter(|_| month.is_some());
    let month = month.map_or(0, |index| index as u32 + 1);
    Date::new(year, month, day.unwrap_or(0)).or_else(|| Date::new(year, month, 0))
}

/// Sets the event, the site and the date from "at the Manchester Meeting, in 1857" or "(Hastings, 1895)".
pub(super) fn set_occasion(text: &str, tags: &mut Tags) {
    const EVENTS: [&str; 9] =
        ["tournament", "tourney", "match", "congress", "meeting", "championship", "torneo", "tournoi", "torneio"];
    let bare = |word: &str| word.trim_matches(|c: char| !c.is_alphanumeric()).to_owned();
    let is_event = |word: &str| EVENTS.iter().any(|event| bare(word).eq_ignore_ascii_case(event));
    let mut set = |name, value: &str| {
        if tags.get(name).is_none() {
            tags.set(name, value.trim_end_matches([',', '.', ';', ':']));
        }
    };
    for Phrase { before, words, after } in paragraphs(text).flat_map(phrases) {
        let name = words.join(" ");
        let is_month = date(&format!("{name} 1900")).is_some_and(|date| date.month().is_some());
        if words.iter().any(|word| is_event(word)) {
            set("Event", &name);
        } else if is_event(after) && !name.ends_with(',') {
            set("Event", &format!("{name} {}", bare(after)));
        } else if !is_month
            // "At Q Kt 2" is a square.
            && words.iter().any(|word| word.len() > 2)
            && (before == "at"
                || name.ends_with(',') && date(after).is_some() && !matches!(before, "and" | "by" | "v." | "vs."))
        {
            set("Site", &name);
        }
    }
    if let Some(date) = date(text) {
        set("Date", &date.to_string());
    }
}
