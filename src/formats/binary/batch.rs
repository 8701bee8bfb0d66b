//! Cuts an open database into batches of records, which any thread can decode.

use std::cell::OnceCell;
use std::ops::Range;

use encoding_rs::Encoding;
use xxhash_rust::xxh3::xxh3_64;

use super::text::{Encodings, TextSample};
use super::{Draft, Fault, Format, LeftOut, RecordReader, Slot};
use crate::Result;
use crate::diagnostics::{Diagnostic, Topic, check_cancelled};
use crate::formats::read::{Batch, Entry, Feed, Records, Rejected, given_encoding};
use crate::game::Game;
use crate::notation::{Notation, ReadOptions, pgn};
use crate::rules::ReplayLog;

const BATCH_GAMES: usize = 400;
/// Moves are several times as dense here as in text.
const BATCH_BYTES: usize = 128 << 10;

struct RecordSpan {
    span: Range<usize>,
    /// From 1, as the program shows it.
    number: u64,
    fault: Option<Fault>,
}

struct RecordBatch {
    format: &'static dyn Format,
    name: String,
    bytes: Vec<u8>,
    records: Vec<RecordSpan>,
    name_encoding: &'static Encoding,
    /// Unless it is given, it is guessed from all the batch's games, since one has too little text.
    text_encoding: OnceCell<&'static Encoding>,
}

/// Sends the games of a database, and then says what was left out. `size` is added to the progress in all.
pub(super) fn send_games(
    format: &'static dyn Format,
    mut reader: Box<dyn RecordReader>,
    name: &str,
    size: u64,
    feed: &mut Feed,
) -> Result<()> {
    let given = given_encoding(feed.options)?;
    let name_encoding = given.map_or_else(|| reader.name_encoding(), Ok)?;
    let (total, mut next, mut counted, mut left_out) = (reader.len(), 0, 0, LeftOut::new());
    while next < total {
        let mut batch = RecordBatch {
            format,
            name: name.to_owned(),
            bytes: Vec::with_capacity(BATCH_BYTES),
            records: Vec::with_capacity(BATCH_GAMES),
            name_encoding,
            text_encoding: given.map_or_else(OnceCell::new, OnceCell::from),
        };
        let filled = batch.fill(&mut *reader, &mut next, &mut left_out);
        if !batch.records.is_empty() {
            (feed.send)(Batch::new(name, batch))?;
        }
        let done = (u128::from(size) * u128::from(next) / u128::from(total)) as u64;
        feed.bytes.add(done - std::mem::replace(&mut counted, done));
        filled.and_then(|()| check_cancelled(feed.observer))?;
    }
    feed.bytes.add(size - counted);
    if !left_out.is_empty() {
        let counts: Vec<_> = left_out.iter().map(|(what, count)| format!("{what}: {count}")).collect();
        let warning = Diagnostic::about_file(Topic::LeftOut, name, format!("left out {}", counts.join("; ")));
        (feed.send)(Batch::of_entry(name, Entry::Warning(warning), None))?;
    }
    reader.finish()
}

impl RecordBatch {
    fn fill(&mut self, reader: &mut dyn RecordReader, next: &mut u64, left_out: &mut LeftOut) -> Result<()> {
        // Even a long run of deleted games must let the job be stopped.
        let end = reader.len().min(*next + 64 * BATCH_GAMES as u64);
        while *next < end && self.records.len() < BATCH_GAMES && self.bytes.len() < BATCH_BYTES {
            let start = self.bytes.len();
            let slot = reader.read(*next, &mut self.bytes, left_out)?;
            *next += 1;
            let fault = match slot {
                Slot::Game => None,
                Slot::Broken(fault) => Some(fault),
                Slot::Other(what) => {
                    *left_out.entry(what).or_default() += 1;
                    continue;
                }
            };
            self.records.push(RecordSpan { span: start..self.bytes.len(), number: *next, fault });
        }
        Ok(())
    }

    fn bytes_of(&self, record: &RecordSpan) -> &[u8] {
        &self.bytes[record.span.clone()]
    }

    fn text_encoding(&self) -> &'static Encoding {
        self.text_encoding.get_or_init(|| {
            let mut sample = TextSample::default();
            self.records.iter().for_each(|record| self.format.gather_text(self.bytes_of(record), &mut sample));
            sample.encoding()
        })
    }
}

/// Treats a game with an illegal move as PGN would be: a variation that cannot be played is kept as a comment.
fn reread(game: &mut Game, warnings: &mut Vec<Fault>, log: &mut ReplayLog) -> Result<(), Fault> {
    log.clear();
    let reading =
        pgn::read_with_log(&game.to_pgn(Notation::San), pgn::Context::default(), &ReadOptions::default(), log);
    *game = reading.game.map_err(|set_aside| set_aside.cause)?;
    warnings.extend(reading.warnings.into_iter().map(Fault::from));
    Ok(())
}

impl Records for RecordBatch {
    fn len(&self) -> usize {
        self.records.len()
    }

    fn weight(&self) -> usize {
        self.bytes.len().div_ceil(BATCH_BYTES)
    }

    fn number(&self, index: usize) -> u64 {
        self.records[index].number
    }

    fn fingerprint(&self, index: usize) -> Option<u64> {
        Some(xxh3_64(self.bytes_of(&self.records[index])))
    }

    fn header(&mut self, index: usize) -> Option<pgn::Header> {
        let (record, mut draft) = (&self.records[index], Draft::new());
        let encodings = Encodings { names: self.name_encoding, games: &|| self.text_encoding() };
        // The tags of a broken record may be wrong, so they rule nothing out.
        self.format
            .read_header(self.bytes_of(record), encodings, &mut draft)
            .ok()
            .filter(|()| record.fault.is_none())?;
        Some(pgn::Header { tags: draft.tags, length: 0, has_final_result: true, has_final_date: true })
    }

    fn read(
        &mut self,
        index: usize,
        _: &ReadOptions,
        log: &mut ReplayLog,
        visit: &mut dyn FnMut(Entry, &mut ReplayLog),
    ) -> Result<()> {
        let (record, mut draft) = (&self.records[index], Draft::new());
        let (bytes, encodings) =
            (self.bytes_of(record), Encodings { names: self.name_encoding, games: &|| self.text_encoding() });
        let header = self.format.read_header(bytes, encodings, &mut draft);
        // Even a broken record shows what moves it has, by which an import knows its repaired form.
        let decoded = header.and_then(|()| self.format.read_moves(bytes, encodings, &mut draft, log));
        if decoded.is_err() {
            draft.tree.add_comment(draft.tree.end(0), "The rest of this game could not be decoded.".to_owned());
        }
        let decoded = record.fault.clone().map_or(decoded, Err);
        let passes_in_check = draft.passes_in_check;
        let (mut game, mut warnings) = draft.finish();
        let decoded =
            decoded.and_then(|()| if passes_in_check { reread(&mut game, &mut warnings, log) } else { Ok(()) });
        let diagnostic = |Fault { topic, message }, set_aside| {
            let title = game.tags.title().map_or_else(String::new, |title| format!(" ({title})"));
            let game = Some(format!("record {}{title}", record.number));
            Diagnostic { set_aside, game, ..Diagnostic::about_file(topic, &self.name, message) }
        };
        match decoded {
            Ok(()) => {
                warnings.into_iter().for_each(|warning| visit(Entry::Warning(diagnostic(warning, false)), log));
                visit(Entry::Game(game), log);
            }
            Err(fault) => {
                let text = game.to_pgn(Notation::San).trim_end().to_owned();
                visit(Entry::Rejected(Rejected { diagnostic: diagnostic(fault, true), first_line: 0, text }), log);
            }
        }
        Ok(())
    }
}
