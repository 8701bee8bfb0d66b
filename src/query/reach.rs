//! Which games of a segment reach a position or a material balance: exactly, by confirming what
//! the index offers.

use std::ops::ControlFlow;

use crate::Result;
use crate::rules::{Key, Move, Position};
use crate::store::{Database, Found, Posting, Row, Segment};

/// A position asked for, or one of its reflections.
#[derive(Clone, Copy)]
pub(super) struct Symmetry {
    pub colours_swapped: bool,
    pub mirrored: bool,
}

impl Symmetry {
    /// The plain view first.
    pub(super) fn all(either_colour: bool, mirror: bool) -> Vec<Symmetry> {
        let views = [(false, false), (true, false), (false, true), (true, true)].into_iter();
        let wanted = views.filter(|&(swapped, mirrored)| (either_colour || !swapped) && (mirror || !mirrored));
        wanted.map(|(colours_swapped, mirrored)| Symmetry { colours_swapped, mirrored }).collect()
    }

    pub(super) fn key(self, position: &Position) -> Key {
        let position = if self.colours_swapped { position.colours_swapped() } else { *position };
        if self.mirrored { position.mirrored().key() } else { position.key() }
    }

    /// Turns a move of the reflection into one of the position asked for.
    pub(super) fn turn(self, m: Move) -> Move {
        let flip = u16::from(self.colours_swapped) * 56 + u16::from(self.mirrored) * 7;
        if m.is_null() { m } else { Move::from_bits(m.bits() ^ flip ^ flip << 6) }
    }
}

pub(super) fn position_key(position: &Position) -> Key {
    position.key()
}

pub(super) fn material_key(position: &Position) -> Key {
    position.material().key(position.variant())
}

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

/// A set of small numbers: offsets in a segment, or the ids of names.
#[derive(Clone, Default)]
pub(super) struct Bits(Vec<u64>);

impl Bits {
    /// Whether the number is new to the set.
    #[inline]
    pub(super) fn insert(&mut self, number: u32) -> bool {
        let word = number as usize / 64;
        if word >= self.0.len() {
            self.0.resize(word + 1, 0);
        }
        let is_new = self.0[word] >> (number % 64) & 1 == 0;
        self.0[word] |= 1 << (number % 64);
        is_new
    }

    #[inline]
    pub(super) fn contains(&self, number: u32) -> bool {
        self.0.get(number as usize / 64).is_some_and(|word| word >> (number % 64) & 1 == 1)
    }

    /// In ascending order.
    pub(super) fn to_vec(&self) -> Vec<u32> {
        let mut numbers = Vec::new();
        for (index, &word) in self.0.iter().enumerate() {
            numbers.extend(crate::rules::Bitboard(word).into_iter().map(|bit| index as u32 * 64 + bit as u32));
        }
        numbers
    }
}

impl FromIterator<u32> for Bits {
    fn from_iter<I: IntoIterator<Item = u32>>(numbers: I) -> Bits {
        let mut bits = Bits::default();
        for number in numbers {
            bits.insert(number);
        }
        bits
    }
}
