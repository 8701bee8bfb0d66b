//! The formats that games are written in, and their options.

use super::{Diagrams, TagList};
use crate::notation::Notation;
use crate::{Error, Result};

/// What games are written as.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Format {
    /// The standard's export format, in UTF-8.
    #[default]
    Pgn,
    /// The movetext alone, a line for each game.
    Moves,
    /// An object on a line for each game, with all its tags and notes.
    Json,
    /// A row of headers for each game.
    Csv,
    /// A line of EPD for each position of each mainline. It leaves out games of shatranj.
    Epd,
    /// One self-contained page to print, with diagrams.
    Html,
    /// An opening book for engines. It leaves out games of shatranj.
    Polyglot,
    /// A table with a row for each game, or for each ply.
    #[cfg(feature = "parquet")]
    Parquet,
}

impl Format {
    /// Each format under the name that front ends give it.
    pub const NAMES: &[(&str, Format)] = &[
        ("pgn", Format::Pgn),
        ("moves", Format::Moves),
        ("json", Format::Json),
        ("csv", Format::Csv),
        ("epd", Format::Epd),
        ("html", Format::Html),
        ("polyglot", Format::Polyglot),
        #[cfg(feature = "parquet")]
        ("parquet", Format::Parquet),
    ];

    /// Whether it can be shown on a terminal.
    pub fn is_text(self) -> bool {
        matches!(self, Format::Pgn | Format::Moves | Format::Json | Format::Csv | Format::Epd | Format::Html)
    }

    /// The usual extension of its files.
    pub fn extension(self) -> &'static str {
        match self {
            Format::Moves => "txt",
            Format::Polyglot => "bin",
            _ => Format::NAMES.iter().find(|(_, format)| *format == self).map_or("", |(name, _)| name),
        }
    }
}

/// How to write games.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct WriteOptions {
    /// The format.
    pub format: Format,
    /// The notation of the moves.
    pub notation: Notation,
    /// How far into each game to go, in every line. `None` is to the end.
    pub plies: Option<usize>,
    /// Leaves out the comments, with their `[%commands]`.
    pub no_comments: bool,
    /// Leaves out the glyphs.
    pub no_nags: bool,
    /// Leaves out the side lines.
    pub no_variations: bool,
    /// Adds a comment at each position that a CQL query of the filter matches, and the query's own comments.
    pub mark: bool,
    /// The tags to write, which in CSV are the columns. `None` is all.
    pub tags: Option<TagList>,
    /// Polyglot: the games that a move needs.
    pub min_games: u32,
    /// Parquet: a row for each ply, in place of one for each game.
    pub per_ply: bool,
    /// Rows for each ply: adds the position before the move as a FEN.
    pub with_fen: bool,
    /// HTML: where to draw diagrams.
    pub diagrams: Diagrams,
    /// HTML: a heading for the page.
    pub title: Option<String>,
}

impl WriteOptions {
    pub(super) fn ply_limit(&self) -> usize {
        self.plies.unwrap_or(usize::MAX)
    }

    /// Refuses an option that the format would ignore.
    pub(crate) fn check(&self) -> Result<()> {
        let (is_book, is_text) = (self.format == Format::Polyglot, self.format.is_text());
        let (is_csv, has_notation) = (self.format == Format::Csv, self.notation != Notation::San);
        let has_comments = matches!(self.format, Format::Pgn | Format::Moves | Format::Json | Format::Html);
        let faults = [
            (self.mark && !has_comments, "mark", "only PGN, moves, JSON and HTML have comments"),
            (self.per_ply && (is_book || is_text), "per_ply", "only Parquet has a row for each ply"),
            (self.with_fen && !self.per_ply, "with_fen", "only Parquet's rows for each ply take a FEN"),
            (self.diagrams != Diagrams::Marked && self.format != Format::Html, "diagrams", "only HTML has diagrams"),
            (self.title.is_some() && self.format != Format::Html, "title", "only HTML has a title"),
            (self.min_games > 1 && !is_book, "min_games", "only a Polyglot book has a least number of games"),
            (self.plies.is_some() && is_csv, "plies", "CSV has no moves"),
            (has_notation && is_csv, "notation", "CSV has no moves"),
            (
                has_notation && (is_book || self.format == Format::Epd),
                "notation",
                "EPD and Polyglot have their own notations",
            ),
        ];
        let fault = faults.into_iter().find(|(found, ..)| *found);
        fault.map_or(Ok(()), |(_, option, cause)| Err(Error::UnusedOption { option, cause }))
    }
}
