//! What the readers of ChessBase's and Scid's databases share. A database is a set of binary files.
//!
//! One thread gathers each game's bytes from those files into a *record*, which holds names in place of
//! their ids and no offsets. A record can therefore be decoded on any thread, and its hash is the
//! game's fingerprint, which survives sorting and compacting the database. Records are thus file format.

mod batch;
pub(crate) mod bytes;
mod cached_file;
mod draft;
#[cfg(any(test, fuzzing))]
pub mod fuzzing;
mod in_archive;
mod on_disk;
mod set;
#[cfg(test)]
mod tests;
pub(crate) mod text;
mod tree;

use std::collections::BTreeMap;

pub(crate) use cached_file::{CachedFile, ReadSeek};
pub(crate) use draft::{Draft, Fault};
use encoding_rs::Encoding;
pub(crate) use in_archive::{ArchivedSets, may_hold_games};
pub(crate) use on_disk::SetFinder;
pub use on_disk::is_native_file;
pub(crate) use set::refusal;
pub(crate) use tree::{Place, TreeBuilder};

use self::text::{Encodings, TextSample};
use crate::Result;
use crate::rules::ReplayLog;

/// A kind of database.
pub(crate) trait Format: Sync {
    /// The program that writes it.
    fn program(&self) -> &'static str;

    /// The extensions of the files that it needs, the index first.
    fn needed(&self) -> &'static [&'static str];

    /// The extensions of the files that it reads if they are there.
    fn optional(&self) -> &'static [&'static str] {
        &[]
    }

    /// Opens a database from its files, which come in the order of their extensions.
    fn open(&self, needed: Vec<CachedFile>, optional: Vec<Option<CachedFile>>) -> Result<Box<dyn RecordReader>>;

    /// Adds the text that is stored with a game.
    fn gather_text(&self, record: &[u8], sample: &mut TextSample);

    /// Decodes the tags and the starting position.
    fn read_header(&self, record: &[u8], encodings: Encodings, draft: &mut Draft) -> Result<(), Fault>;

    /// Decodes the moves and notes, after the header. It may leave the mainline's positions in `log`.
    fn read_moves(
        &self,
        record: &[u8],
        encodings: Encodings,
        draft: &mut Draft,
        log: &mut ReplayLog,
    ) -> Result<(), Fault>;
}

/// How many of each thing were left out, by its name in the plural.
pub(crate) type LeftOut = BTreeMap<&'static str, u64>;

/// What a place in the index holds.
pub(crate) enum Slot {
    Game,
    /// A game whose record is incomplete.
    Broken(Fault),
    /// Something that is left out, named in the plural.
    Other(&'static str),
}

/// An open database.
pub(crate) trait RecordReader {
    /// The number of places in the index.
    fn len(&self) -> u64;

    /// The encoding of the names that are not UTF-8.
    fn name_encoding(&mut self) -> Result<&'static Encoding>;

    /// Appends the record at a place, from 0, and counts what PGN cannot hold of it.
    fn read(&mut self, index: u64, record: &mut Vec<u8>, left_out: &mut LeftOut) -> Result<Slot>;

    /// Fails if a file was cut short. It is asked last, so that the games before the cut are read.
    fn finish(self: Box<Self>) -> Result<()>;
}
