//! A row of headers for each game, which a spreadsheet takes as text.

use std::borrow::Cow;
use std::cell::LazyCell;

use super::TagList;
use crate::game::Game;
use crate::rules::Color;

#[rustfmt::skip]
const COLUMNS: [&str; 13] = [
    "white", "black", "whiteElo", "blackElo", "result", "date", "event", "site", "round", "eco", "opening", "variant", "plies",
];

/// Text for a cell. A spreadsheet would run some as a formula, unless an apostrophe came first.
///
/// ```
/// assert_eq!(tabiya::formats::write::spreadsheet_text("=1+1"), "'=1+1");
/// ```
pub fn spreadsheet_text(text: &str) -> Cow<'_, str> {
    let is_formula = text.trim_start_matches(' ').starts_with(['=', '+', '-', '@', '\t', '\r', '\n']);
    if is_formula && text.len() > 1 { format!("'{text}").into() } else { text.into() }
}

fn write_row<'a>(out: &mut String, first: &'a str, cells: impl IntoIterator<Item = &'a str>) {
    let mut row = csv::WriterBuilder::new().buffer_capacity(256).from_writer(Vec::new());
    // Writing to memory cannot fail.
    let _ = row.write_record([first].into_iter().chain(cells).map(|cell| spreadsheet_text(cell).into_owned()));
    out.push_str(&String::from_utf8_lossy(&row.into_inner().unwrap_or_default()));
}

pub(super) fn heading(tags: Option<&TagList>) -> String {
    let mut line = String::new();
    match tags {
        Some(tags) => write_row(&mut line, "id", tags.names().iter().map(String::as_str)),
        None => write_row(&mut line, "id", COLUMNS),
    }
    line
}

/// With `tags`, those are the columns. One that a game has no tag for may be one of the usual columns.
pub(super) fn write_game(out: &mut String, number: u64, game: &Game, tags: Option<&TagList>) {
    let tag = |wanted: &str| {
        let mut all = game.tags().in_export_order();
        all.find(|(name, _)| name.eq_ignore_ascii_case(wanted)).map(|(_, value)| Cow::from(value))
    };
    let rating = |side| game.tags().rating(side).map(|rating| rating.to_string().into());
    let opening = LazyCell::new(|| game.opening());
    let column = |name: &str| match name {
        "whiteElo" => rating(Color::White),
        "blackElo" => rating(Color::Black),
        "result" => Some(game.result().as_str().into()),
        "date" => Some(super::listed_date(game.tags()).to_string().into()),
        "eco" => opening.as_ref().map(|opening| opening.eco.as_str().into()),
        "opening" => opening.as_ref().map(|opening| opening.name.as_str().into()),
        "variant" => Some(game.variant().name().into()),
        "plies" => Some(game.mainline().moves().len().to_string().into()),
        _ => tag(name),
    };
    let cells: Vec<_> = match tags {
        Some(tags) => tags.names().iter().map(|name| tag(name).or_else(|| column(name))).collect(),
        None => COLUMNS.map(column).into(),
    };
    write_row(out, &number.to_string(), cells.iter().map(|cell| cell.as_deref().unwrap_or_default()));
}
