//! Games as a Parquet table: a row for each game, or for each ply of the mainlines.

use std::io::{self, Write};
use std::sync::Arc;

use parquet::basic::{Compression, ZstdLevel};
use parquet::column::writer::ColumnWriter;
use parquet::data_type::ByteArray;
use parquet::errors::ParquetError;
use parquet::file::properties::WriterProperties;
use parquet::file::writer::SerializedFileWriter;
use parquet::schema::parser::parse_message_type;

use super::WriteOptions;
use crate::game::{Game, Score, Speed};
use crate::notation::{MoveWriter, Notation, pgn};
use crate::rules::Color;
use crate::{Error, Result};

const GAMES: &str = "message games {
    required int64 id; optional binary white (STRING); optional binary black (STRING);
    optional int32 white_elo; optional int32 black_elo; required binary result (STRING);
    required binary date (STRING); optional int32 year;
    optional binary event (STRING); optional binary site (STRING); optional binary round (STRING);
    optional binary eco (STRING); optional binary opening (STRING);
    required binary variant (STRING); optional binary fen (STRING); required int32 plies;
    required binary movetext (STRING); required binary tags (STRING);
    optional binary speed (STRING); optional binary time_control (STRING); optional binary termination (STRING);
}";

const PLIES: &str = "message plies {
    required int64 game; required int32 ply; required int64 key;
    required binary move (STRING); required binary uci (STRING);
    optional double clock; optional int32 cp; optional int32 mate;
    required binary result (STRING); optional int32 white_elo; optional int32 black_elo; optional int32 year;
    optional binary white (STRING); optional binary black (STRING);
    optional binary speed (STRING); optional binary time_control (STRING); optional binary termination (STRING);
    optional binary fen (STRING);
}";

/// A row group is written when its values take about this much memory.
const GROUP_BYTES: usize = 64 << 20;

enum Cell<'a> {
    Int(Option<i32>),
    Long(i64),
    Real(Option<f64>),
    Text(Option<&'a str>),
}

/// One of the lists of values is in use.
#[derive(Default)]
struct Column {
    /// 1 for a value and 0 for a null.
    levels: Vec<i16>,
    ints: Vec<i32>,
    longs: Vec<i64>,
    reals: Vec<f64>,
    text: Vec<u8>,
    lengths: Vec<u32>,
}

/// The rows of a run of games, column by column.
#[derive(Default)]
pub(super) struct Rows {
    columns: Vec<Column>,
    bytes: usize,
    /// Whether the first column counts the run's games, for want of ids.
    unnumbered: bool,
}

impl Rows {
    /// `number` is the game's place in the run, from 1.
    pub(super) fn add(&mut self, id: Option<u64>, number: u64, game: &Game, options: &WriteOptions) {
        self.unnumbered = id.is_none();
        let id = id.unwrap_or(number) as i64;
        if options.per_ply { self.add_plies(id, game, options) } else { self.add_game(id, game, options.notation) }
    }

    fn add_game(&mut self, id: i64, game: &Game, notation: Notation) {
        let tag = |name| Cell::Text(known(game, name));
        let ([white_elo, black_elo, year], opening) = (numbers(game).map(Cell::Int), game.opening());
        let fen = (!game.start().is_start()).then(|| game.start().to_fen());
        let mut movetext = String::new();
        pgn::write_moves(&mut movetext, game, notation);
        self.push([
            Cell::Long(id),
            tag("White"),
            tag("Black"),
            white_elo,
            black_elo,
            Cell::Text(Some(game.result().as_str())),
            Cell::Text(Some(&game.date().to_string())),
            year,
            tag("Event"),
            tag("Site"),
            tag("Round"),
            Cell::Text(opening.as_ref().map(|opening| &*opening.eco)),
            Cell::Text(opening.as_ref().map(|opening| &*opening.name)),
            Cell::Text(Some(game.variant().name())),
            Cell::Text(fen.as_deref()),
            Cell::Int(Some(game.mainline().moves().len() as i32)),
            Cell::Text(Some(movetext.trim_end())),
            Cell::Text(Some(&serde_json::to_string(game.tags()).unwrap_or_default())),
            Cell::Text(Speed::of(game.tags()).map(Speed::name)),
            tag("TimeControl"),
            tag("Termination"),
        ]);
    }

    fn add_plies(&mut self, id: i64, game: &Game, options: &WriteOptions) {
        let ([white_elo, black_elo, year], result) = (numbers(game), game.result().as_str());
        let speed = Speed::of(game.tags()).map(Speed::name);
        let [white, black, control, termination] =
            ["White", "Black", "TimeControl", "Termination"].map(|name| known(game, name));
        let mut writers =
            [options.notation, Notation::Uci].map(|notation| (MoveWriter::new(game.start(), notation), String::new()));
        for (ply, &m) in (1..).zip(game.mainline().moves()).take(options.ply_limit()) {
            let key = writers[0].0.position().key();
            let fen = options.with_fen.then(|| writers[0].0.position().to_fen());
            for (writer, text) in &mut writers {
                text.clear();
                writer.write(text, m);
            }
            let notes = game.mainline().notes_at(ply);
            let score = notes.eval().map(|eval| eval.score);
            self.push([
                Cell::Long(id),
                Cell::Int(Some(ply as i32)),
                Cell::Long(key.0 as i64),
                Cell::Text(Some(&writers[0].1)),
                Cell::Text(Some(&writers[1].1)),
                Cell::Real(notes.clock()),
                Cell::Int(score.and_then(Score::centipawns)),
                Cell::Int(score.and_then(Score::mate)),
                Cell::Text(Some(result)),
                Cell::Int(white_elo),
                Cell::Int(black_elo),
                Cell::Int(year),
                Cell::Text(white),
                Cell::Text(black),
                Cell::Text(speed),
                Cell::Text(control),
                Cell::Text(termination),
                Cell::Text(fen.as_deref()),
            ]);
        }
    }

    fn push<const N: usize>(&mut self, cells: [Cell; N]) {
        self.columns.resize_with(N, Column::default);
        self.bytes += 8 * N;
        for (column, cell) in self.columns.iter_mut().zip(cells) {
            let pushed = match cell {
                Cell::Int(value) => value.map(|value| column.ints.push(value)),
                Cell::Long(value) => {
                    column.longs.push(value);
                    Some(())
                }
                Cell::Real(value) => value.map(|value| column.reals.push(value)),
                Cell::Text(value) => value.map(|text| {
                    column.text.extend(text.as_bytes());
                    column.lengths.push(text.len() as u32);
                    self.bytes += text.len();
                }),
            };
            column.levels.push(pushed.is_some().into());
        }
    }
}

fn known<'a>(game: &'a Game, tag: &str) -> Option<&'a str> {
    game.tags().get(tag).filter(|value| !matches!(*value, "" | "?"))
}

/// White's rating, Black's, and the year.
fn numbers(game: &Game) -> [Option<i32>; 3] {
    let rating = |color| game.tags().rating(color).map(i32::from);
    [rating(Color::White), rating(Color::Black), game.date().year().map(|year| year as i32)]
}

/// A file being written.
pub(super) struct Table<'a> {
    file: SerializedFileWriter<&'a mut (dyn Write + Send)>,
    waiting: Vec<Rows>,
    bytes: usize,
}

/// Keeps the kind of a failure to write, so that a closed pipe is still known for one.
fn failure(cause: ParquetError) -> Error {
    Error::Output(match cause {
        ParquetError::External(cause) => cause.downcast().map_or_else(io::Error::other, |cause| *cause),
        other => io::Error::other(other),
    })
}

impl<'a> Table<'a> {
    pub(super) fn new(out: &'a mut (dyn Write + Send), options: &WriteOptions) -> Result<Table<'a>> {
        let schema = parse_message_type(if options.per_ply { PLIES } else { GAMES }).map_err(failure)?;
        let mut properties = WriterProperties::builder().set_compression(Compression::ZSTD(ZstdLevel::default()));
        for distinct in ["id", "key", "fen", "movetext", "tags"] {
            properties = properties.set_column_dictionary_enabled(distinct.into(), false);
        }
        let file = SerializedFileWriter::new(out, Arc::new(schema), Arc::new(properties.build())).map_err(failure)?;
        Ok(Table { file, waiting: Vec::new(), bytes: 0 })
    }

    /// `earlier` is the number of games before this run.
    pub(super) fn take(&mut self, mut rows: Rows, earlier: u64) -> Result<()> {
        let Some(ids) = rows.columns.first_mut() else { return Ok(()) };
        if rows.unnumbered {
            ids.longs.iter_mut().for_each(|number| *number += earlier as i64);
        }
        self.bytes += rows.bytes;
        self.waiting.push(rows);
        if self.bytes >= GROUP_BYTES { self.write_group().map_err(failure) } else { Ok(()) }
    }

    fn write_group(&mut self) -> Result<(), ParquetError> {
        let mut runs: Vec<_> = self.waiting.drain(..).map(|rows| rows.columns.into_iter()).collect();
        let mut group = self.file.next_row_group()?;
        while let Some(mut writer) = group.next_column()? {
            runs.iter_mut()
                .filter_map(Iterator::next)
                .try_for_each(|column| column.write(writer.untyped()).map(drop))?;
            writer.close()?;
        }
        self.bytes = 0;
        group.close().map(drop)
    }

    pub(super) fn finish(mut self) -> Result<()> {
        if !self.waiting.is_empty() {
            self.write_group().map_err(failure)?;
        }
        self.file.into_inner().map_err(failure)?.flush().map_err(Error::Output)
    }
}

impl Column {
    fn write(self, writer: &mut ColumnWriter) -> Result<usize, ParquetError> {
        let levels = Some(&self.levels[..]);
        match writer {
            ColumnWriter::Int32ColumnWriter(writer) => writer.write_batch(&self.ints, levels, None),
            ColumnWriter::Int64ColumnWriter(writer) => writer.write_batch(&self.longs, levels, None),
            ColumnWriter::DoubleColumnWriter(writer) => writer.write_batch(&self.reals, levels, None),
            ColumnWriter::ByteArrayColumnWriter(writer) => {
                let (text, mut end) = (ByteArray::from(self.text), 0);
                let slice = |&length: &u32| {
                    end += length as usize;
                    text.slice(end - length as usize, length as usize)
                };
                writer.write_batch(&self.lengths.iter().map(slice).collect::<Vec<_>>(), levels, None)
            }
            _ => Err(ParquetError::General("the schema has a type with no cells".to_owned())),
        }
    }
}
