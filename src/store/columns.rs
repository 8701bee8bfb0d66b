//! Header columns: one number for each id of a segment, packed so that a filter reads only what it tests.
//!
//! A blob is the least value as a varint, a byte for the width (0 to 32), each value's excess over the
//! least in that many bits, low bits first, and `PADDING`.

use std::cell::OnceCell;
use std::ops::{Index, IndexMut, RangeInclusive};

use fixedbitset::FixedBitSet;
use strum::VariantArray;

use super::bytes::{Cursor, put_varint, unseal};
use super::{Database, Segment};
use crate::game::{Date, Outcome};
use crate::{Error, Result};

/// In each, 0 means unknown or none. The numbers are part of the index's format.
#[derive(Clone, Copy, Debug, PartialEq, Eq, VariantArray)]
pub(crate) enum Column {
    /// `Variant` plus one; 0 where the id has no game.
    Variant = 0,
    Result = 1,
    WhiteElo = 2,
    BlackElo = 3,
    /// `Date::bits`.
    Date = 4,
    White = 5,
    Black = 6,
    Event = 7,
    Source = 8,
    Opening = 9,
    Plies = 10,
    Ending = 11,
    Speed = 12,
    /// 1 if the game does not start from the usual array.
    SetUp = 13,
}

pub(super) const COLUMNS: usize = Column::VARIANTS.len();

impl Column {
    /// Those that a [`Score`] is made of.
    pub(super) const SCORED: [Column; 4] = [Column::Result, Column::WhiteElo, Column::BlackElo, Column::Date];
}

/// One game's value in each column.
#[derive(Clone, Copy, Default, PartialEq)]
pub(super) struct ColumnValues(pub [u32; COLUMNS]);

impl Index<Column> for ColumnValues {
    type Output = u32;

    fn index(&self, column: Column) -> &u32 {
        &self.0[column as usize]
    }
}

impl IndexMut<Column> for ColumnValues {
    fn index_mut(&mut self, column: Column) -> &mut u32 {
        &mut self.0[column as usize]
    }
}

/// With the checksum, these let any value be read as a word of eight bytes.
const PADDING: usize = 4;
/// The bytes that hold eight values, each read as such a word.
const WINDOW: usize = 40;

pub(super) fn encode(values: &[u32]) -> Vec<u8> {
    let least = values.iter().copied().min().unwrap_or(0);
    let spread = values.iter().copied().max().unwrap_or(0) - least;
    let width = 32 - spread.leading_zeros();
    let mut blob = Vec::with_capacity(values.len() * width as usize / 8 + 24);
    put_varint(&mut blob, least.into());
    blob.push(width as u8);
    let (mut pending, mut count) = (0_u64, 0);
    for value in values {
        pending |= u64::from(value - least) << count;
        count += width;
        if count >= 32 {
            blob.extend((pending as u32).to_le_bytes());
            (pending, count) = (pending >> 32, count - 32);
        }
    }
    blob.extend(&pending.to_le_bytes()[..count.div_ceil(8) as usize + PADDING]);
    blob
}

/// One column of one segment.
pub(crate) struct Values {
    /// With its checksum, and then zeros enough for a [`WINDOW`] to start at any value.
    blob: Vec<u8>,
    /// In bits, as the width is.
    start: usize,
    width: usize,
    least: u32,
    mask: u32,
    span: u32,
}

impl Values {
    pub(super) fn decode(mut blob: Vec<u8>, seed: u64, span: u32) -> Option<Values> {
        let mut body = Cursor(unseal(&blob, seed)?);
        let (least, width) = (body.varint()?, usize::from(body.byte().filter(|&width| width <= 32)?));
        let (start, mask) = (8 * (blob.len() - 4 - body.0.len()), ((1_u64 << width) - 1) as u32);
        let is_whole = body.0.len() == (width * span as usize).div_ceil(8) + PADDING;
        blob.resize(blob.len() + WINDOW, 0);
        is_whole.then_some(Values { blob, start, width, least, mask, span })
    }

    /// The value of the game at an offset within the segment's span.
    #[inline]
    pub(crate) fn get(&self, offset: u32) -> u32 {
        let bit = self.start + offset as usize * self.width;
        let word =
            self.blob.get(bit / 8..bit / 8 + 8).and_then(|word| word.try_into().ok()).map_or(0, u64::from_le_bytes);
        self.least.wrapping_add((word >> (bit % 8)) as u32 & self.mask)
    }

    /// Takes out of a set of the segment's offsets those whose values are outside a range.
    pub(crate) fn keep_between(&self, range: &RangeInclusive<u32>, offsets: &mut FixedBitSet) {
        let (low, high) = (range.start().saturating_sub(self.least), range.end().checked_sub(self.least));
        let Some(spread) = high.and_then(|high| high.min(self.mask).checked_sub(low)) else { return offsets.clear() };
        // Eight values fill whole bytes, so each of the eight has a fixed place, and is compared where it lies.
        let lanes: [_; 8] = std::array::from_fn(|lane| {
            let (byte, shift) = (lane * self.width / 8, lane * self.width % 8);
            (byte % 32, [self.mask, low, spread].map(|number| u64::from(number) << shift))
        });
        let eight = |group: usize| {
            let window = self.blob.get(self.start / 8 + group * self.width..).and_then(<[u8]>::first_chunk::<WINDOW>);
            lanes.iter().rev().fold(0, |passed, &(byte, [mask, low, spread])| {
                let word = window.and_then(|window| window[byte % 32..].first_chunk()).copied().unwrap_or_default();
                2 * passed + usize::from((u64::from_le_bytes(word) & mask).wrapping_sub(low) <= spread)
            })
        };
        for (place, word) in offsets.as_mut_slice().iter_mut().enumerate() {
            for (group, byte) in (place * size_of::<usize>()..).zip(0..size_of::<usize>()) {
                if (*word >> (8 * byte)) as u8 != 0 {
                    *word &= !((eight(group) ^ 0xff) << (8 * byte));
                }
            }
        }
    }

    /// Whether a set has anything within the range of the values.
    pub(crate) fn may_have(&self, set: &FixedBitSet) -> bool {
        let possible =
            self.least as usize..set.len().min((self.least.saturating_add(self.mask) as usize).saturating_add(1));
        !possible.is_empty() && set.contains_any_in_range(possible)
    }

    /// Shows `visit` in order the offsets whose values are in a set, of which there are few.
    pub(crate) fn each_among(&self, set: &FixedBitSet, visit: &mut dyn FnMut(u32)) {
        if self.may_have(set) {
            (0..self.span).filter(|&offset| set.contains(self.get(offset) as usize)).for_each(visit);
        }
    }
}

impl Database {
    /// Reads straight into the buffer, where a query would copy the bytes twice more.
    fn column_blob(&self, id: i64) -> Result<Option<Vec<u8>>> {
        let connection = self.connection();
        let blob = match connection.blob_open(rusqlite::MAIN_DB, c"header_columns", c"data", id, true) {
            Err(cause) if cause.sqlite_error_code() == Some(rusqlite::ErrorCode::Unknown) => return Ok(None),
            blob => blob?,
        };
        let mut bytes = vec![0; blob.len() + WINDOW];
        bytes.truncate(blob.len());
        Ok(blob.read_at_exact(&mut bytes, 0).map(|()| Some(bytes))?)
    }
}

/// The columns of one segment, each read when it is first wanted.
pub(crate) struct Columns<'a> {
    database: &'a Database,
    segment: &'a Segment,
    loaded: [OnceCell<Values>; COLUMNS],
}

impl<'a> Columns<'a> {
    pub(crate) fn new(database: &'a Database, segment: &'a Segment) -> Columns<'a> {
        Columns { database, segment, loaded: Default::default() }
    }

    pub(crate) fn segment(&self) -> &Segment {
        self.segment
    }

    pub(crate) fn get(&self, column: Column) -> Result<&Values> {
        let cell = &self.loaded[column as usize];
        if let Some(values) = cell.get() {
            return Ok(values);
        }
        let id = self.segment.row_id(column as u64);
        let blob = self.database.column_blob(id)?;
        let values = blob.and_then(|blob| Values::decode(blob, self.segment.seed(id), self.segment.span));
        let values = values
            .ok_or_else(|| Error::Damaged(format!("the {column:?} column of {} cannot be read", self.segment)))?;
        Ok(cell.get_or_init(|| values))
    }

    /// A function from an offset to what totals are made of.
    pub(crate) fn scores(&self) -> Result<impl Fn(u32) -> Score> {
        let [result, white, black, date] = Column::SCORED.map(|column| self.get(column));
        let (result, white, black, date) = (result?, white?, black?, date?);
        Ok(move |offset| Score::new(result.get(offset), [white.get(offset), black.get(offset)], date.get(offset)))
    }
}

/// What one game adds to the totals of a position.
#[derive(Clone, Copy, Debug, Default)]
pub struct Score {
    pub result: Outcome,
    /// White's and Black's, 0 if unknown.
    pub ratings: [u16; 2],
    pub year: u16,
}

impl Score {
    #[inline]
    pub(super) fn new(result: u32, ratings: [u32; 2], date: u32) -> Score {
        let year = Date::from_bits(date).year().unwrap_or(0) as u16;
        Score { result: Outcome::ALL[result as usize % 4], ratings: ratings.map(|rating| rating as u16), year }
    }

    pub(crate) fn of(tags: &crate::game::Tags) -> Score {
        let ratings = [crate::rules::Color::White, crate::rules::Color::Black]
            .map(|color| tags.rating(color).unwrap_or(0).into());
        Score::new(tags.result() as u32, ratings, tags.date().bits())
    }

    /// The same game with White and Black exchanged.
    pub(crate) fn colours_swapped(self) -> Score {
        let result = [Outcome::Unknown, Outcome::BlackWins, Outcome::Draw, Outcome::WhiteWins][self.result as usize];
        Score { result, ratings: [self.ratings[1], self.ratings[0]], ..self }
    }

    /// What top games are chosen by.
    #[inline]
    pub(crate) fn strength(self) -> u32 {
        u32::from(self.ratings[0]) + u32::from(self.ratings[1])
    }
}

#[test]
fn values_of_every_width_come_back() {
    let mut rng = fastrand::Rng::with_seed(17);
    for width in 0..=32 {
        let spread = ((1_u64 << width) - 1) as u32;
        let least = rng.u32(..=u32::MAX - spread);
        let values: Vec<_> = (0..rng.u32(1..70)).map(|_| least + rng.u32(..=spread)).collect();
        let column = Values::decode(super::bytes::seal(encode(&values), 1), 1, values.len() as u32).unwrap();
        assert_eq!((0..values.len() as u32).map(|offset| column.get(offset)).collect::<Vec<_>>(), values);
        for _ in 0..20 {
            let [low, high] = [(); 2].map(|()| values[rng.usize(..values.len())].saturating_add_signed(rng.i32(-1..2)));
            let mut offsets: FixedBitSet = (0..values.len()).filter(|_| rng.u32(..4) > 0).collect();
            let expected: Vec<_> = offsets.ones().filter(|&at| (low..=high).contains(&values[at])).collect();
            column.keep_between(&(low..=high), &mut offsets);
            assert_eq!(Vec::from_iter(offsets.ones()), expected);
        }
    }
}
