//! Scid's databases: an index, a file of names and a file of games. Versions 3 to 5 encode games alike.
//!
//! The layouts are those described in Scid's source, by Shane Hudson and Fulvio Benini.
//! A record's fields are the summary, the event, site, round, White and Black, and the game's bytes.

mod header;
mod index;
mod moves;
mod names;
mod state;

use encoding_rs::Encoding;

use self::index::Index;
use self::names::Names;
use super::binary::bytes::{fields, put_field, put_field_with};
use super::binary::text::{Encodings, TextSample};
use super::binary::{CachedFile, Draft, Fault, Format, LeftOut, RecordReader, Slot};
use crate::Result;
use crate::diagnostics::Topic;
use crate::rules::ReplayLog;

/// A version of Scid's format.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Scid {
    V3,
    V4,
    V5,
}

impl Format for Scid {
    fn program(&self) -> &'static str {
        "Scid"
    }

    fn needed(&self) -> &'static [&'static str] {
        match self {
            Scid::V3 => &["si3", "sn3", "sg3"],
            Scid::V4 => &["si4", "sn4", "sg4"],
            Scid::V5 => &["si5", "sn5", "sg5"],
        }
    }

    fn open(&self, needed: Vec<CachedFile>, _: Vec<Option<CachedFile>>) -> Result<Box<dyn RecordReader>> {
        let Ok([index, names, games]) = <[CachedFile; 3]>::try_from(needed) else {
            unreachable!("three files are needed")
        };
        let (index, names) = (Index::open(index, *self)?, Names::read(names, *self)?);
        Ok(Box::new(Reader { index, names, games, games_end: 0 }))
    }

    fn gather_text(&self, record: &[u8], sample: &mut TextSample) {
        let [.., mut game] = fields::<7>(record);
        if header::take_tags(&mut game, |_, value| sample.add(value)).is_some() && header::take_fen(&mut game).is_some()
        {
            moves::comments(game).for_each(|comment| sample.add(comment));
        }
    }

    fn read_header(&self, record: &[u8], encodings: Encodings, draft: &mut Draft) -> Result<(), Fault> {
        header::read(fields(record), encodings, draft)
    }

    fn read_moves(
        &self,
        record: &[u8],
        encodings: Encodings,
        draft: &mut Draft,
        log: &mut ReplayLog,
    ) -> Result<(), Fault> {
        let [summary, .., mut game] = fields::<7>(record);
        let fen = header::take_tags(&mut game, |_, _| {}).and_then(|()| header::take_fen(&mut game)).flatten();
        moves::read(game, fen.is_some(), encodings, draft, log)?;
        // The count has ten bits, and some versions let it wrap.
        let (stated, found) = (index::Summary::from_bytes(summary).plies as usize, draft.tree.moves(0).len());
        if stated != found.min(1023) && stated != found % 1024 {
            draft.warnings.push(Fault::damage(format!("the index gives {stated} plies, but the game has {found}")));
        }
        Ok(())
    }
}

struct Reader {
    index: Index,
    names: Names,
    games: CachedFile,
    /// Where the furthest game ends.
    games_end: u64,
}

impl RecordReader for Reader {
    fn len(&self) -> u64 {
        self.index.len()
    }

    fn name_encoding(&mut self) -> Result<&'static Encoding> {
        Ok(self.names.encoding())
    }

    fn read(&mut self, index: u64, record: &mut Vec<u8>, _: &mut LeftOut) -> Result<Slot> {
        let entry = self.index.entry(index)?;
        self.games_end = self.games_end.max(entry.offset + u64::from(entry.length));
        if entry.summary.is_deleted() {
            return Ok(Slot::Other("deleted games"));
        }
        put_field(record, entry.summary.to_bytes().as_flattened());
        let names = self.names.of_game(entry.names);
        names.iter().for_each(|name| put_field(record, name.unwrap_or(b"?")));
        if !self.games.holds(entry.offset, entry.length.into()) {
            let message = format!("its moves lie past the end of {}", self.games.short_name());
            return Ok(Slot::Broken(Fault::new(Topic::Truncated, message)));
        }
        put_field_with(record, |record| self.games.append_record(entry.offset, entry.length as usize, record))?;
        if names.contains(&None) {
            return Ok(Slot::Broken(Fault::damage(format!("one of its names is not in {}", self.names.file_name()))));
        }
        Ok(Slot::Game)
    }

    fn finish(self: Box<Self>) -> Result<()> {
        self.index.finish()?;
        if self.games_end > self.games.len() { Err(self.games.cut_short(self.games_end)) } else { Ok(()) }
    }
}
