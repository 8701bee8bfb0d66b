//! Finds a key in one segment's index.

use super::rice::List;
use super::{Totals, top};
use crate::rules::{Key, Move};
use crate::store::bytes::{Cursor, unseal};
use crate::store::{Database, Segment};
use crate::{Error, Result};

pub enum Found {
    /// A key with a row of its own.
    Common(CommonRow),
    /// The offsets, in order, of games that may reach the key. Any that does is among them.
    Candidates(Vec<u32>),
}

#[derive(Clone, Copy)]
pub struct CommonRow(pub(super) i64);

/// A game that reaches a position, and the move that it played there.
#[derive(Clone, Copy, Debug)]
pub struct Posting {
    pub offset: u32,
    pub next: Option<Move>,
}

pub(in crate::store) fn search_block(block: &[u8], id: i64, segment: &Segment, key: Key) -> Option<Found> {
    let mut blob = Cursor(block);
    let count: usize = blob.varint()?;
    let (keys, _) = blob.take(count.checked_mul(8)?)?.as_chunks();
    if let Some(place) = keys.iter().position(|bytes| u64::from_le_bytes(*bytes) == key.0) {
        return Some(Found::Common(CommonRow(id + place as i64)));
    }
    let list = List { length: blob.varint()?, span: segment.span, payload_bits: segment.short_bits() };
    let (wanted, mut games) = (segment.short_key(key.0), Vec::new());
    list.get(blob.0, |game, short| games.extend((short == wanted).then_some(game)))?;

    Some(Found::Candidates(games))
}

/// A game and a short key.
type RareEntry = (u32, u32);

/// A block's common keys, and its other entries.
pub(super) fn decode_block(block: &[u8], segment: &Segment) -> Option<(Vec<u64>, Vec<RareEntry>)> {
    let (mut blob, mut rare) = (Cursor(block), Vec::new());
    let keys = (0..blob.varint::<usize>()?).map(|_| blob.array().map(u64::from_le_bytes)).collect::<Option<_>>()?;
    let list = List { length: blob.varint()?, span: segment.span, payload_bits: segment.short_bits() };
    list.get(blob.0, |game, short| rare.push((game, short)))?;
    Some((keys, rare))
}

pub(in crate::store) fn decode_postings(mut blob: &[u8], totals: &Totals, span: u32) -> Option<Vec<Posting>> {
    let mut postings = Vec::with_capacity(totals.games() as usize);
    for &(next, tally) in &totals.moves {
        let (list, start) = (List { length: tally.games() as usize, span, payload_bits: 0 }, postings.len());
        // Filling places that exist is quicker than pushing, which reads and writes the length each time.
        postings.resize(start + list.length, Posting { offset: 0, next });
        let mut places = postings[start..].iter_mut();
        blob = list.get(blob, |offset, _| places.next().into_iter().for_each(|place| place.offset = offset))?;
    }
    Some(postings)
}

impl Database {
    /// Decodes one sealed blob of the index where SQLite holds it.
    pub(super) fn index_blob<T>(
        &self,
        sql: &str,
        segment: &Segment,
        id: i64,
        seed: u64,
        decode: impl FnOnce(&[u8]) -> Option<T>,
    ) -> Result<T> {
        let connection = self.connection();
        let mut statement = connection.prepare_cached(sql)?;
        let mut rows = statement.query([id])?;
        let blob = rows.next()?.and_then(|row| row.get_ref(0).ok()?.as_blob().ok());
        blob.and_then(|blob| decode(unseal(blob, seed)?))
            .ok_or_else(|| Error::Damaged(format!("the index of {segment} cannot be read")))
    }

    pub(crate) fn find(&self, segment: &Segment, key: Key) -> Result<Found> {
        let id = segment.row_id(top(key.0, segment.block_bits) << 20);
        let sql = "SELECT data FROM index_blocks WHERE id = ?";
        self.index_blob(sql, segment, id, segment.seed(id), |block| search_block(block, id, segment, key))
    }

    pub(crate) fn totals(&self, segment: &Segment, CommonRow(id): CommonRow) -> Result<Totals> {
        let sql = "SELECT totals FROM common_positions WHERE id = ?";
        self.index_blob(sql, segment, id, segment.seed(id), |blob| Totals::decode(blob, segment.span))
    }

    /// The games of a common key, grouped by move.
    pub(crate) fn postings(&self, segment: &Segment, row: CommonRow) -> Result<Vec<Posting>> {
        let totals = self.totals(segment, row)?;
        let sql = "SELECT games FROM common_positions WHERE id = ?";
        self.index_blob(sql, segment, row.0, !segment.seed(row.0), |blob| decode_postings(blob, &totals, segment.span))
    }
}
