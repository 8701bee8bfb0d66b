//! Which games of a segment have a position, a material balance or a note: exactly, by confirming what
//! the index offers.

use std::ops::ControlFlow;

use crate::Result;
use crate::condition::{link_keys, note_keys};
use crate::rules::{Key, Move, Position};
use crate::store::{Database, Found, Posting, Row, Segment};

/// The ply at which a game first has one of some keys, and the move that it played there.
pub(super) fn first_visit(
    row: Row,
    keys: &[Key],
    key_of: impl Fn(&Position) -> Key,
) -> Result<Option<(usize, Option<Move>)>> {
    row.mainline()?.replay(|ply, position, next| {
        if keys.contains(&key_of(position)) { ControlFlow::Break((ply, next)) } else { ControlFlow::Continue(()) }
    })
}

/// The candidates that do reach a key.
pub(super) fn confirm(
    database: &Database,
    segment: &Segment,
    candidates: &[u32],
    key: Key,
    key_of: impl Fn(&Position) -> Key,
) -> Result<Vec<Posting>> {
    if candidates.is_empty() {
        return Ok(Vec::new());
    }
    let ids: Vec<_> = candidates.iter().map(|&offset| segment.id_at(offset)).collect();
    let mut postings = Vec::new();
    for (row, &offset) in database.mainlines(&ids)?.iter().zip(candidates) {
        postings.extend(first_visit(row, &[key], &key_of)?.map(|(_, next)| Posting { offset, next }));
    }
    Ok(postings)
}

/// The games that reach a key, in no particular order.
pub(super) fn postings(
    database: &Database,
    segment: &Segment,
    key: Key,
    key_of: impl Fn(&Position) -> Key,
) -> Result<Vec<Posting>> {
    match database.find(segment, key)? {
        Found::Common(row) => database.postings(segment, row),
        Found::Candidates(candidates) => confirm(database, segment, &candidates, key, key_of),
    }
}

/// The games whose notes or link have a key, in no particular order.
pub(super) fn listed_under(database: &Database, segment: &Segment, key: Key) -> Result<Vec<u32>> {
    let candidates = match database.find(segment, key)? {
        Found::Common(row) => {
            return Ok(database.postings(segment, row)?.iter().map(|posting| posting.offset).collect());
        }
        Found::Candidates(candidates) => candidates,
    };
    let ids: Vec<_> = candidates.iter().map(|&offset| segment.id_at(offset)).collect();
    let mut offsets = Vec::new();
    database.each_row(&ids, |row| {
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
