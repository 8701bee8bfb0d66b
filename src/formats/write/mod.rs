//! Writers of games. Workers encode runs of games, and the calling thread writes the runs in order.

mod csv;
mod epd;
mod file;
pub(crate) mod html;
mod json;
mod options;
#[cfg(feature = "parquet")]
mod parquet;
mod polyglot;
#[cfg(test)]
mod tests;
mod trim;

pub(crate) use epd::epd_string;
pub use file::{OutputFile, content_extension};
pub use html::{Diagrams, nag_sign};
pub use options::{Format, WriteOptions};
pub use trim::{ParseTagListError, TagList};

pub use self::csv::spreadsheet_text;

use std::io::Write;

use crate::condition::cql::Matches;
use crate::diagnostics::{Diagnostic, Observer, Topic};
use crate::game::{Game, NodePath, Tags};
use crate::notation::{Notation, pgn};
use crate::rules::Variant;
use crate::{Error, Result};

/// Writes games that are at hand, and returns their number. [`Games::write`](crate::query::Games::write) writes those
/// of files and databases.
///
/// # Errors
/// [`Error::Output`] if `out` fails, and [`Error::UnusedOption`] for an option that the format does not have.
pub fn write_games(
    games: impl IntoIterator<Item = Game>,
    options: &WriteOptions,
    out: &mut (dyn Write + Send),
) -> Result<u64> {
    let mut sink = Sink::new(out, options)?;
    for (number, game) in (1..).zip(games) {
        let mut encoded = Encoded::default();
        encoded.add(Label { id: None, number, matched: None, marks: Vec::new() }, game, options);
        sink.take(encoded)?;
    }
    sink.finish(&())
}

/// The `Date` tag as written, or `UTCDate` where only that is known.
pub(crate) fn listed_date(tags: &Tags) -> String {
    tags.get("Date").filter(|&date| date != "????.??.??").map_or_else(|| tags.date().to_string(), str::to_owned)
}

impl Game {
    /// The game in PGN's export format, with the empty line that ends it.
    pub fn to_pgn(&self, notation: Notation) -> String {
        let mut text = String::new();
        pgn::write_game(&mut text, self, notation);
        text
    }
}

/// A run of games, encoded in whichever part the format uses.
#[derive(Default)]
pub(crate) struct Encoded {
    /// Why a game could not be added.
    pub fault: Option<Error>,
    games: u64,
    /// Games that the format cannot hold.
    left_out: u64,
    text: String,
    entries: Vec<polyglot::BookEntry>,
    #[cfg(feature = "parquet")]
    rows: parquet::Rows,
}

/// What a format may say of a game besides its contents.
pub(crate) struct Label {
    /// In its database.
    pub id: Option<u64>,
    /// Its id, or its number in its file.
    pub number: u64,
    /// The place that a filter found.
    pub matched: Option<NodePath>,
    /// Written even where the game's own comments are left out.
    pub marks: Vec<Matches>,
}

impl Encoded {
    pub(crate) fn add(&mut self, Label { id, number, matched, marks }: Label, mut game: Game, options: &WriteOptions) {
        options.trim(&mut game);
        marks.iter().for_each(|found| found.mark(&mut game));
        let (game, text, notation) = (&game, &mut self.text, options.notation);
        if matches!(options.format, Format::Polyglot | Format::Epd) && game.variant() == Variant::Shatranj {
            self.left_out += 1;
            return;
        }
        self.games += 1;
        match options.format {
            Format::Pgn => pgn::write_game_with_tags(text, game, notation, |name| options.keeps_tag(name)),
            Format::Moves => pgn::write_moves_on_one_line(text, game, notation),
            Format::Json => json::write_game(text, id, game, options),
            Format::Csv => csv::write_game(text, number, game, options.tags.as_ref()),
            Format::Epd => epd::write_game(text, id, game, options.ply_limit()),
            Format::Html => html::write_game(text, game, notation, options.diagrams, matched.as_ref()),
            Format::Polyglot => polyglot::add_game(&mut self.entries, game, options.ply_limit()),
            #[cfg(feature = "parquet")]
            Format::Parquet => self.rows.add(id, self.games, game, options),
        }
    }
}

enum Target<'a> {
    /// With what is to follow the last game.
    Text(&'a mut (dyn Write + Send), &'static str),
    Book(&'a mut (dyn Write + Send), polyglot::Book),
    #[cfg(feature = "parquet")]
    Table(Box<parquet::Table<'a>>),
}

/// Takes the runs in order.
pub(crate) struct Sink<'a> {
    target: Target<'a>,
    games: u64,
    left_out: u64,
}

impl<'a> Sink<'a> {
    pub(crate) fn new(out: &'a mut (dyn Write + Send), options: &WriteOptions) -> Result<Sink<'a>> {
        options.check()?;
        let target = match options.format {
            Format::Polyglot => Target::Book(out, polyglot::Book::new(polyglot::MAX_ENTRIES, options.min_games)),
            #[cfg(feature = "parquet")]
            Format::Parquet => Target::Table(Box::new(parquet::Table::new(out, options)?)),
            Format::Html => {
                out.write_all(html::start_of_games(options.title.as_deref()).as_bytes()).map_err(Error::Output)?;
                Target::Text(out, html::END)
            }
            Format::Csv => {
                out.write_all(csv::heading(options.tags.as_ref()).as_bytes()).map_err(Error::Output)?;
                Target::Text(out, "")
            }
            _ => Target::Text(out, ""),
        };
        Ok(Sink { target, games: 0, left_out: 0 })
    }

    pub(crate) fn take(&mut self, encoded: Encoded) -> Result<()> {
        encoded.fault.map_or(Ok(()), Err)?;
        match &mut self.target {
            Target::Text(out, _) => out.write_all(encoded.text.as_bytes()).map_err(Error::Output)?,
            Target::Book(_, book) => book.take(encoded.entries).map_err(Error::Output)?,
            #[cfg(feature = "parquet")]
            Target::Table(table) => table.take(encoded.rows, self.games)?,
        }
        self.games += encoded.games;
        self.left_out += encoded.left_out;
        Ok(())
    }

    pub(crate) fn finish(self, observer: &dyn Observer) -> Result<u64> {
        match self.target {
            Target::Text(out, end) => {
                out.write_all(end.as_bytes()).and_then(|()| out.flush()).map_err(Error::Output)?
            }
            Target::Book(out, book) => book.finish(out).map_err(Error::Output)?,
            #[cfg(feature = "parquet")]
            Target::Table(table) => table.finish()?,
        }
        if self.left_out > 0 {
            let message = format!("this format would pass shatranj off as chess; games left out: {}", self.left_out);
            observer.diagnostic(&Diagnostic::about_file(Topic::Variant, "the output", message));
        }
        Ok(self.games)
    }
}
