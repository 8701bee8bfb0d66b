//! Which games of a segment have a position, a material balance or a note: exactly, by confirming what
//! the index offers.

use crate::Result;
use crate::condition::{link_keys, note_keys};
use crate::rules::{Key, Position};
use crate::store::{Database, Found, Posting, Segment};

/// The games that reach a key, in no particular order.
pub(super) fn postings(
    database: &Database,
    segment: &Segment,
    key: Key,
    key_of: fn(&Position) -> Key,
) -> Result<Vec<Posting>> {
    let candidates = match database.find(segment, key)? {
        Found::Common(row) => return database.postings(segment, row),
        Found::Candidates(candidates) => candidates,
    };
    let mut postings = Vec::new();
    for (row, &offset) in database.mainlines(&segment.ids_at(&candidates))?.iter().zip(&candidates) {
        postings.extend(row.first_visit(&[key], key_of)?.map(|(_, next)| Posting { offset, next }));
    }
    Ok(postings)
}

/// The games whose notes or link have a key, in no particular order.
pub(super) fn listed_under(database: &Database, segment: &Segment, key: Key) -> Result<Vec<u32>> {
    let candidates = match database.find(segment, key)? {
        Found::Common(row) => {
            return Ok(database.postings(segment, row)?.iter().map(|posting| posting.offset).collect());
        }
        Found::Candidates(candidates) => candidates,
    };
    let mut offsets = Vec::new();
    database.each_row(&segment.ids_at(&candidates), |row| {
        let game = row.game()?;
        let has_key = link_keys(game.tags()).chain(note_keys(&game)).any(|other| other == key);
        offsets.extend(has_key.then(|| (row.id() - segment.first) as u32));
        Ok(())
    })?;
    Ok(offsets)
}

/// Whether any game reaches a position.
pub(super) fn is_reached(database: &Database, segments: &[Segment], position: Option<Position>) -> Result<bool> {
    let Some(position) = position else { return Ok(false) };
    for segment in segments {
        if !postings(database, segment, position.key(), Position::key)?.is_empty() {
            return Ok(true);
        }
    }
    Ok(false)
}
