//! Writes games out, from a database or straight from other files. Workers encode runs of games,
//! and the calling thread writes the runs in order.

use std::io::Write;

use serde::Serialize;

use crate::game::Game;
use crate::input::{Entry, Source, Tally};
use crate::notation::{Notation, ReadOptions, pgn};
use crate::query::{Filter, Selection};
use crate::report::{Observer, Progress};
use crate::store::{Database, GameId};
use crate::{Error, Result, pipeline};

/// What games are written as.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Format {
    /// The standard's export format, in UTF-8.
    #[default]
    Pgn,
    /// The movetext alone, a line for each game.
    Moves,
}

impl Format {
    /// Each format under the name that `--format` takes.
    pub(crate) const NAMES: &[(&str, Format)] = &[("pgn", Format::Pgn), ("moves", Format::Moves)];

    pub(crate) fn is_text(self) -> bool {
        true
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
}

impl Game {
    /// The game in PGN's export format, with the empty line that ends it.
    pub fn to_pgn(&self, notation: Notation) -> String {
        let mut text = String::new();
        pgn::write_game(&mut text, self, notation);
        text
    }
}

/// A run of encoded games.
#[derive(Default)]
struct Encoded {
    games: u64,
    text: String,
}

impl Encoded {
    fn add(&mut self, _id: Option<GameId>, game: &Game, options: &WriteOptions) {
        self.games += 1;
        match options.format {
            Format::Pgn => pgn::write_game(&mut self.text, game, options.notation),
            Format::Moves => pgn::write_moves(&mut self.text, game, options.notation),
        }
    }
}

/// Takes the runs in order.
struct Sink<'a> {
    out: &'a mut (dyn Write + Send),
    games: u64,
}

impl Sink<'_> {
    fn take(&mut self, encoded: Encoded) -> Result<()> {
        self.games += encoded.games;
        self.out.write_all(encoded.text.as_bytes()).map_err(Error::Output)
    }

    fn finish(self) -> Result<u64> {
        self.out.flush().map(|()| self.games).map_err(Error::Output)
    }
}

impl Database {
    /// Writes the games that a filter selects, in import order, and returns their number.
    ///
    /// # Errors
    /// [`Error::Output`] if `out` fails, and otherwise as for [`Database::search`].
    pub fn export(&self, filter: &Filter, options: &WriteOptions, mut out: impl Write + Send) -> Result<u64> {
        export(&Selection::new(self, filter, &())?, options, &mut out)
    }
}

pub(crate) fn export(selection: &Selection, options: &WriteOptions, out: &mut (dyn Write + Send)) -> Result<u64> {
    let mut sink = Sink { out, games: 0 };
    selection.fold_games(
        |encoded: &mut Encoded, id, game| encoded.add(Some(id), &game, options),
        |encoded| sink.take(encoded),
    )?;
    sink.finish()
}

/// What a conversion did.
#[derive(Clone, Copy, Debug, Default, Serialize)]
pub(crate) struct Converted {
    pub written: u64,
    pub rejected: u64,
    pub warnings: u64,
}

/// Reads sources and writes their games, with no database.
pub(crate) fn convert(
    sources: Vec<Source>,
    read: &ReadOptions,
    options: &WriteOptions,
    out: &mut (dyn Write + Send),
    observer: &dyn Observer,
) -> Result<Converted> {
    let (tally, total_bytes) = (Tally::default(), sources.iter().map(|source| source.size).sum());
    let (mut sink, mut counts) = (Sink { out, games: 0 }, Converted::default());
    pipeline::ordered(
        pipeline::default_depth(),
        |send| sources.into_iter().try_for_each(|source| source.read(read, &tally, observer, send).map(drop)),
        |batch| {
            let (mut encoded, mut diagnostics) = (Encoded::default(), Vec::new());
            batch.read(read, |entry| match entry {
                Entry::Game(game) => encoded.add(None, &game, options),
                Entry::Rejected(rejected) => diagnostics.push(rejected.diagnostic),
                Entry::Warning(warning) => diagnostics.push(warning),
            });
            (encoded, diagnostics)
        },
        |(encoded, diagnostics)| {
            for diagnostic in &diagnostics {
                *(if diagnostic.set_aside { &mut counts.rejected } else { &mut counts.warnings }) += 1;
                observer.diagnostic(diagnostic);
            }
            sink.take(encoded)?;
            observer.progress(Progress {
                games: sink.games + counts.rejected,
                total_games: None,
                bytes: tally.bytes(),
                total_bytes,
            });
            Ok(())
        },
    )?;
    Ok(Converted { written: sink.finish()?, ..counts })
}
