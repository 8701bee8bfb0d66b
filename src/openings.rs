//! The ECO code and name of a position.

use serde::Serialize;

use crate::game::Game;
use crate::rules::Key;

static TABLE: &str = include_str!("../data/openings.tsv");

// The sorted `KEYS` of the named positions, the `OFFSETS` of their lines in the table, where
// each value of their top bits `STARTS`, and a `FILTER` with two bits in one word for each key.
include!(concat!(env!("OUT_DIR"), "/openings.rs"));

/// The name of an opening.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Opening {
    /// The code in the Encyclopaedia of Chess Openings, such as `B90`.
    pub eco: String,
    /// Such as `Sicilian Defense: Najdorf Variation`.
    pub name: String,
}

/// A line of the table.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct OpeningId(u16);

impl OpeningId {
    pub(crate) fn all() -> impl Iterator<Item = OpeningId> {
        (0..KEYS.len() as u16).map(OpeningId)
    }

    #[inline(always)]
    pub(crate) fn at(key: Key) -> Option<OpeningId> {
        let word = FILTER[(key.0 / 64) as usize % FILTER.len()];
        if word >> (key.0 % 64) & word >> (key.0 >> 58) & 1 == 0 {
            return None;
        }
        OpeningId::search(key)
    }

    #[inline(never)]
    fn search(key: Key) -> Option<OpeningId> {
        let start = STARTS[(key.0 >> (64 - STARTS.len().ilog2())) as usize];
        let (index, &found) = (start..).zip(&KEYS[start.into()..]).find(|(_, other)| **other >= key.0)?;
        (found == key.0).then_some(OpeningId(index))
    }

    /// The last named position among a game's.
    pub(crate) fn deepest(keys: &[Key]) -> Option<OpeningId> {
        keys.iter().rev().find_map(|&key| OpeningId::at(key))
    }

    fn field(self, index: usize) -> &'static str {
        let line = &TABLE[OFFSETS[usize::from(self.0)] as usize..];
        line.split(['\t', '\n']).nth(index).unwrap_or_default()
    }

    pub(crate) fn eco(self) -> &'static str {
        self.field(0)
    }

    pub(crate) fn name(self) -> &'static str {
        self.field(1)
    }

    pub(crate) fn eco_and_name(self) -> (&'static str, &'static str) {
        let mut fields = TABLE[OFFSETS[usize::from(self.0)] as usize..].splitn(3, '\t');
        (fields.next().unwrap_or_default(), fields.next().unwrap_or_default())
    }

    /// The usual move order, in SAN with numbers.
    pub(crate) fn moves(self) -> &'static str {
        self.field(2)
    }

    pub(crate) fn opening(self) -> Opening {
        Opening { eco: self.eco().to_owned(), name: self.name().to_owned() }
    }
}

impl Game {
    /// The last named position of the mainline, in any move order. The `ECO` and `Opening` tags
    /// play no part.
    pub fn opening(&self) -> Option<Opening> {
        self.positions().filter_map(|position| OpeningId::at(position.key())).last().map(OpeningId::opening)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::notation::pgn::tests::read_one;
    use crate::rules::{Position, Variant};

    #[test]
    fn every_line_is_found_under_our_own_key() {
        for named in OpeningId::all() {
            assert_eq!(
                OpeningId::at(Position::start(Variant::Chess).after_moves(named.moves()).unwrap().key()),
                Some(named)
            );
        }
        assert!(OpeningId::all().count() > 3500);
    }

    #[test]
    fn a_game_takes_its_deepest_name_in_any_move_order() {
        let game = read_one("1. Nf3 d6 2. d4 c5 3. e4 cxd4 4. Nxd4 a6 5. Nc3 Nf6 6. Kd2 h6 *");
        let named = OpeningId::deepest(&game.positions().map(|position| position.key()).collect::<Vec<_>>()).unwrap();
        assert_eq!((named.eco(), named.name()), ("B90", "Sicilian Defense: Najdorf Variation"));
    }
}
