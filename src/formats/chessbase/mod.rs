//! ChessBase's `.cbh` databases, and the `.cbv` archives that hold them.
//!
//! The layouts are those described by Jimmy Mårdell's morphy project. [`Fields`] lists what a record holds.

mod annotations;
pub(crate) mod archive;
mod entities;
mod header;
mod moves;
mod nations;
mod reader;
mod signs;
mod start;
mod state;
mod tables;

use super::binary::bytes::fields;
use super::binary::text::{Encodings, TextSample};
use super::binary::{CachedFile, Draft, Fault, Format, RecordReader};
use crate::Result;
use crate::rules::ReplayLog;

/// The format of ChessBase 6 to 16, which later versions still write on request.
pub(crate) struct ChessBase;

/// The fields of a record, in order.
struct Fields<'a> {
    /// The game's date, result, evaluation, round, subround, ratings and ECO, and its number of moves.
    summary: &'a [u8],
    /// Each of these holds an entity's texts, each after its length, and then its numbers.
    players: [&'a [u8]; 2],
    tournament: &'a [u8],
    annotator: &'a [u8],
    source: &'a [u8],
    teams: [&'a [u8]; 2],
    title: &'a [u8],
    /// The game's bytes in `.cbg`.
    moves: &'a [u8],
    /// Its bytes in `.cba`, after their header.
    annotations: &'a [u8],
}

impl Fields<'_> {
    fn of(record: &[u8]) -> Fields<'_> {
        let [summary, white, black, tournament, annotator, source, white_team, black_team, title, moves, annotations] =
            fields(record);
        let (players, teams) = ([white, black], [white_team, black_team]);
        Fields { summary, players, tournament, annotator, source, teams, title, moves, annotations }
    }
}

impl Format for ChessBase {
    fn program(&self) -> &'static str {
        "ChessBase"
    }

    fn needed(&self) -> &'static [&'static str] {
        &["cbh", "cbg", "cba", "cbp", "cbt", "cbc", "cbs"]
    }

    fn optional(&self) -> &'static [&'static str] {
        &["cbj", "cbe", "cbl"]
    }

    fn open(&self, needed: Vec<CachedFile>, optional: Vec<Option<CachedFile>>) -> Result<Box<dyn RecordReader>> {
        let (Ok(needed), Ok(optional)) = (needed.try_into(), optional.try_into()) else {
            unreachable!("there is a file for each extension")
        };
        Ok(Box::new(reader::Reader::open(needed, optional)?))
    }

    fn gather_text(&self, record: &[u8], sample: &mut TextSample) {
        annotations::texts(Fields::of(record).annotations).for_each(|text| sample.add(&signs::blanked(text)));
    }

    fn read_header(&self, record: &[u8], encodings: Encodings, draft: &mut Draft) -> Result<(), Fault> {
        let fields = Fields::of(record);
        header::read(&fields, encodings, draft);
        annotations::add_tags(fields.annotations, draft);
        start::read(fields.moves, draft)
    }

    fn read_moves(
        &self,
        record: &[u8],
        encodings: Encodings,
        draft: &mut Draft,
        log: &mut ReplayLog,
    ) -> Result<(), Fault> {
        let fields = Fields::of(record);
        let (summary, mut order) = (header::Summary::of(fields.summary), Vec::new());
        moves::read(fields.moves, summary.moves, draft, (!fields.annotations.is_empty()).then_some(&mut order), log)?;
        annotations::add_notes(fields.annotations, &order, encodings, &mut draft.tree)?;
        if let Some(nag) = summary.evaluation {
            draft.tree.add_nag(draft.tree.end(0), nag);
        }
        Ok(())
    }
}
