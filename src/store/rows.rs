//! Reading games' rows.
//!
//! A row's `checksum` has two halves, each mixed with the id: the low one for the mainline, so that
//! a replay need read nothing else, and the high one for all the rest, with the source and the opening.

use std::ops::{ControlFlow, Range};

use xxhash_rust::xxh3::xxh3_64_with_seed;

use super::bytes::Cursor;
use super::codec::tags::Headers;
use super::codec::{moves, notes, tags};
use super::{Database, Id};
use crate::game::{Date, Game, GameId, Line, Outcome, Tags};
use crate::rules::{Move, Position, Variant};
use crate::{Error, Result};

/// The places of the roster's tags.
pub(super) const EVENT: usize = 0;
pub(super) const SITE: usize = 1;
pub(super) const DATE: usize = 2;
pub(super) const ROUND: usize = 3;
pub(super) const WHITE: usize = 4;
pub(super) const BLACK: usize = 5;

/// The ranges of one game's parts in a buffer that many share.
#[derive(Clone, Default)]
pub(super) struct RowMeta {
    pub id: Id,
    pub checksum: u64,
    pub variant: u8,
    pub result: u8,
    pub ratings: [Option<u16>; 2],
    pub plies: u32,
    pub date: Date,
    /// Known only for a row that is yet to be written.
    pub speed: Option<crate::game::Speed>,
    pub source: u32,
    pub opening: u32,
    /// The ids of White, Black and the event.
    pub names: [u32; 3],
    /// For writing: whether the site is not the event's.
    pub has_own_site: bool,
    pub moves: Range<usize>,
    pub tags: Range<usize>,
    pub notes: Range<usize>,
    /// The roster without the result.
    pub texts: [Range<usize>; 6],
}

/// Games' rows, in two buffers and not in nine allocations each.
#[derive(Default)]
pub(crate) struct Rows {
    pub(super) metas: Vec<RowMeta>,
    pub(super) bytes: Vec<u8>,
    pub(super) text: String,
}

#[derive(Clone, Copy)]
pub(crate) struct Row<'a> {
    pub(super) meta: &'a RowMeta,
    rows: &'a Rows,
}

/// A game's starting position and moves, not yet decoded.
pub(crate) struct Mainline<'a> {
    id: Id,
    start: Position,
    moves: &'a [u8],
}

impl RowMeta {
    /// What ties the checksum to the id, the source and the opening. The migration from format 1 has this sum too.
    pub(super) fn placement_sum(&self) -> u64 {
        let origin = u64::from(self.source) * 40_503 + u64::from(self.opening) * 2_654_435;
        self.id.wrapping_mul(0x9e37_79b9_7f4a_7c15) ^ origin << 32
    }
}

fn damaged(id: Id) -> Error {
    Error::Damaged(format!("game {id} cannot be read"))
}

impl Rows {
    pub(crate) fn iter(&self) -> impl ExactSizeIterator<Item = Row<'_>> {
        self.metas.iter().map(|meta| Row { meta, rows: self })
    }

    pub(super) fn size(&self) -> usize {
        self.bytes.len() + self.text.len()
    }

    pub(crate) fn get(&self, index: usize) -> Row<'_> {
        Row { meta: &self.metas[index], rows: self }
    }

    pub(super) fn push_text(&mut self, text: &str) -> Range<usize> {
        self.text.push_str(text);
        self.text.len() - text.len()..self.text.len()
    }

    /// A value of the wrong type is taken as empty or 0, for the checksum to catch.
    fn push(&mut self, row: &rusqlite::Row, whole: bool) -> Result<()> {
        let number = |column| row.get_ref(column).ok().and_then(|value| value.as_i64().ok()).unwrap_or(0);
        let blob = |bytes: &mut Vec<u8>, column| {
            let start = bytes.len();
            bytes
                .extend_from_slice(row.get_ref(column).ok().and_then(|value| value.as_blob().ok()).unwrap_or_default());
            start..bytes.len()
        };
        let mut meta = RowMeta {
            id: number(0) as Id,
            checksum: number(1) as u64,
            variant: number(2).try_into().unwrap_or(u8::MAX),
            moves: blob(&mut self.bytes, 3),
            ..RowMeta::default()
        };
        if whole {
            meta.tags = blob(&mut self.bytes, 4);
            meta.notes = blob(&mut self.bytes, 5);
            meta.date = Date::from_bits(number(21) as u32);
            let date = meta.date.to_pgn();
            meta.texts =
                std::array::from_fn(|place| match row.get_ref(6 + place).ok().and_then(|value| value.as_str().ok()) {
                    None if place == DATE => self.push_text(str::from_utf8(&date).unwrap_or_default()),
                    text => self.push_text(text.unwrap_or_default()),
                });
            meta.result = number(12).try_into().unwrap_or(u8::MAX);
            meta.ratings = [13, 14].map(|column| u16::try_from(number(column)).ok().filter(|&rating| rating > 0));
            meta.names = [15, 16, 17].map(|column| number(column) as u32);
            (meta.plies, meta.source, meta.opening) = (number(18) as u32, number(19) as u32, number(20) as u32);
        }
        self.metas.push(meta);
        Ok(())
    }
}

impl<'a> Row<'a> {
    pub(crate) fn id(self) -> Id {
        self.meta.id
    }

    /// The id of the source that the game came from.
    pub(crate) fn source(self) -> u32 {
        self.meta.source
    }

    /// The id of the game's opening, or 0.
    pub(crate) fn opening(self) -> u32 {
        self.meta.opening
    }

    pub(crate) fn plies(self) -> u32 {
        self.meta.plies
    }

    /// The bytes of its moves, further tags and notes.
    pub(crate) fn size(self) -> usize {
        self.meta.moves.len() + self.meta.tags.len() + self.meta.notes.len()
    }

    pub(super) fn bytes(self, range: &Range<usize>) -> &'a [u8] {
        &self.rows.bytes[range.clone()]
    }

    /// A value of the roster, by its place there.
    pub(super) fn text(self, place: usize) -> &'a str {
        &self.rows.text[self.meta.texts[place].clone()]
    }

    /// A hash of the whole game, the same in any database. Needs a whole row.
    pub(crate) fn fingerprint(self) -> u64 {
        u64::from(self.other_sum()) << 32 | u64::from(self.mainline_sum())
    }

    pub(super) fn mainline_sum(self) -> u32 {
        xxh3_64_with_seed(self.bytes(&self.meta.moves), self.meta.variant.into()) as u32
    }

    pub(super) fn other_sum(self) -> u32 {
        let RowMeta { texts, tags, notes, ratings, result, plies, date, .. } = self.meta;
        let [white, black] = ratings.map(|rating| u64::from(rating.unwrap_or(0)));
        let numbers = white | black << 16 | u64::from(*result) << 32 | u64::from(*plies) << 40;
        // The texts are adjacent, and so are the two blobs.
        let sum = xxh3_64_with_seed(&self.rows.text.as_bytes()[texts[0].start..texts[5].end], numbers);
        xxh3_64_with_seed(self.bytes(&(tags.start..notes.end)), sum ^ u64::from(date.bits())) as u32
    }

    pub(crate) fn mainline(self) -> Result<Mainline<'a>> {
        let id = self.id();
        let mut blob = Cursor(self.bytes(&self.meta.moves));
        let intact = (self.meta.checksum ^ self.meta.placement_sum()) as u32 == self.mainline_sum();
        let variant = Variant::ALL.get(usize::from(self.meta.variant)).filter(|_| intact);
        let start = variant.and_then(|&variant| moves::get_start(&mut blob, variant)).ok_or_else(|| damaged(id))?;
        Ok(Mainline { id, start, moves: blob.0 })
    }

    /// Needs a whole row.
    pub(crate) fn tags(self) -> Result<Tags> {
        let intact = ((self.meta.checksum ^ self.meta.placement_sum()) >> 32) as u32 == self.other_sum();
        let result =
            Outcome::ALL.get(usize::from(self.meta.result)).filter(|_| intact).ok_or_else(|| damaged(self.id()))?;
        let roster = std::array::from_fn(|place| if place < 6 { self.text(place) } else { result.as_str() });
        tags::get_tags(self.bytes(&self.meta.tags), &Headers { roster, ratings: self.meta.ratings })
            .ok_or_else(|| damaged(self.id()))
    }

    /// Needs a whole row.
    pub(crate) fn game(self) -> Result<Game> {
        let (tags, mainline) = (self.tags()?, self.mainline()?);
        let mut line = Line::from_moves(mainline.moves()?);
        notes::get_notes(self.bytes(&self.meta.notes), &mainline.start, &mut line).ok_or_else(|| damaged(self.id()))?;
        Ok(Game { tags, start: mainline.start, mainline: line })
    }
}

impl Mainline<'_> {
    pub(crate) fn start(&self) -> &Position {
        &self.start
    }

    /// Shows `visit` each ply, its position and the move played there, until it breaks.
    #[inline]
    pub(crate) fn replay<T>(
        &self,
        mut visit: impl FnMut(usize, &Position, Option<Move>) -> ControlFlow<T>,
    ) -> Result<Option<T>> {
        let (mut position, mut blob) = (self.start, Cursor(self.moves));
        for ply in 0.. {
            let next = match blob.0 {
                [] => None,
                _ => Some(moves::get_move(&mut blob, &position).ok_or_else(|| damaged(self.id))?),
            };
            match (visit(ply, &position, next), next) {
                (ControlFlow::Break(found), _) => return Ok(Some(found)),
                (_, Some(m)) => position.play_unchecked(m),
                (_, None) => break,
            }
        }
        Ok(None)
    }

    /// Takes off the first move that is left, which must be the one that was played in `position`.
    #[inline]
    pub(crate) fn take_move(&mut self, position: &Position) -> Result<Option<Move>> {
        if self.moves.is_empty() {
            return Ok(None);
        }
        let mut blob = Cursor(self.moves);
        let next = moves::get_move(&mut blob, position).ok_or_else(|| damaged(self.id))?;
        self.moves = blob.0;
        Ok(Some(next))
    }

    pub(crate) fn moves(&self) -> Result<Vec<Move>> {
        let mut moves = Vec::with_capacity(self.moves.len());
        self.replay(|_, _, next| {
            moves.extend(next);
            ControlFlow::<()>::Continue(())
        })?;
        Ok(moves)
    }
}

const MAINLINES: &str = "SELECT id, checksum, variant, moves FROM game_rows WHERE id BETWEEN ? AND ?";
const WHOLE_ROWS: &str = "
    SELECT g.id, g.checksum, variant, moves, tags, notes, e.name, coalesce(g.site, e.site), date_tag, round, w.name, b.name,
        result, white_elo, black_elo, white, black, event, plies, source, opening, date
    FROM game_rows g
    LEFT JOIN events e ON e.id = event LEFT JOIN players w ON w.id = white LEFT JOIN players b ON b.id = black
    WHERE g.id BETWEEN ? AND ?";

impl Database {
    /// The rows that exist in each of some ranges of ids, in the order of the ranges.
    pub(super) fn read_ranges(&self, ranges: impl Iterator<Item = Range<Id>>, whole: bool) -> Result<Rows> {
        self.read_ranges_up_to(ranges, whole, usize::MAX)
    }

    /// The same, but it stops after the row that passes `max_bytes`.
    pub(super) fn read_ranges_up_to(
        &self,
        ranges: impl Iterator<Item = Range<Id>>,
        whole: bool,
        max_bytes: usize,
    ) -> Result<Rows> {
        let mut rows = Rows::default();
        let connection = self.connection();
        let mut statement = connection.prepare_cached(if whole { WHOLE_ROWS } else { MAINLINES })?;
        for range in ranges {
            let mut found = statement.query([range.start as i64, range.end as i64 - 1])?;
            while let Some(row) = found.next()? {
                rows.push(row, whole)?;
                if rows.size() > max_bytes {
                    return Ok(rows);
                }
            }
        }
        Ok(rows)
    }

    fn read_ids(&self, ids: &[Id], whole: bool, max_bytes: usize) -> Result<Rows> {
        if ids.is_empty() {
            return Ok(Rows::default());
        }
        let runs = ids.chunk_by(|a, b| a + 1 == *b).map(|run| run[0]..run[0] + run.len() as u64);
        let rows = self.read_ranges_up_to(runs, whole, max_bytes)?;
        let ids = if rows.size() > max_bytes { &ids[..rows.metas.len()] } else { ids };
        match ids.iter().enumerate().find(|&(index, id)| rows.metas.get(index).is_none_or(|meta| meta.id != *id)) {
            Some((_, id)) => Err(Error::Damaged(format!("game {id} is in the index but has no row"))),
            None => Ok(rows),
        }
    }

    /// The whole rows of games that the index knows, in the order given.
    pub(crate) fn rows(&self, ids: &[Id]) -> Result<Rows> {
        self.read_ids(ids, true, usize::MAX)
    }

    /// The rows of as many of the first ids as it takes to pass `max_bytes`, and of one at least.
    pub(crate) fn rows_up_to(&self, ids: &[Id], max_bytes: usize) -> Result<Rows> {
        self.read_ids(ids, true, max_bytes)
    }

    /// As [`Database::rows`], but good only for `Row::mainline`, and four times as fast.
    pub(crate) fn mainlines(&self, ids: &[Id]) -> Result<Rows> {
        self.read_ids(ids, false, usize::MAX)
    }

    /// One game, with all its tags and notes.
    ///
    /// # Errors
    /// [`Error::NoSuchGame`], or [`Error::Damaged`] if its row fails its checksum.
    pub fn game(&self, id: GameId) -> Result<Game> {
        self.game_at(id.0)
    }

    pub(crate) fn game_at(&self, id: Id) -> Result<Game> {
        let rows = self.read_ranges((id < i64::MAX as u64).then(|| id..id + 1).into_iter(), true)?;
        rows.iter().next().ok_or(Error::NoSuchGame(id.into()))?.game()
    }
}
