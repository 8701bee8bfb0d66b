//! Segments: ranges of ids, each with its own columns and index.

use std::fmt;
use std::ops::Range;

use foldhash::HashMap;
use xxhash_rust::xxh3::xxh3_64_with_seed;

use super::bytes::seal;
use super::columns::{self, COLUMNS, Column, ColumnValues, Score};
use super::index::{self, Part, Run, Tuning};
use super::rows::{Row, Rows};
use super::{Database, Id, Prepared};
use crate::openings::{Opening, OpeningId};
use crate::{Error, Result, pipeline};

/// The ids that one worker reads and replays at a time.
const CHUNK: u64 = 512;
/// It takes fewer if their rows are larger than this.
const CHUNK_BYTES: usize = 512 << 10;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Segment {
    pub(super) id: i64,
    pub first: Id,
    /// The ids that it covers, those of deleted games included.
    pub span: u32,
    pub games: u32,
    pub positions: u64,
    pub(super) key_bits: u32,
    pub(super) block_bits: u32,
}

impl Segment {
    pub(crate) fn ids(&self) -> Range<Id> {
        self.first..self.id_at(self.span)
    }

    pub(crate) fn id_at(&self, offset: u32) -> Id {
        self.first + u64::from(offset)
    }

    pub(crate) fn ids_at(&self, offsets: &[u32]) -> Vec<Id> {
        offsets.iter().map(|&offset| self.id_at(offset)).collect()
    }

    pub(super) fn row_id(&self, within: u64) -> i64 {
        self.id << 40 | within as i64
    }

    /// The checksum seed of a row. It covers this record too, but for the counts, which a patch changes.
    pub(super) fn seed(&self, row_id: i64) -> u64 {
        let fields = [self.first, self.span.into(), self.key_bits.into(), self.block_bits.into()];
        xxh3_64_with_seed(fields.map(u64::to_le_bytes).as_flattened(), row_id as u64)
    }

    fn is_sound(&self) -> bool {
        (0..1 << 22).contains(&self.id)
            && self.first < 1 << 62
            && (1..=index::MAX_SPAN).contains(&self.span)
            && self.games <= self.span
            && self.block_bits <= 20
            && (self.block_bits + 1..=self.block_bits + index::MAX_SHORT_BITS).contains(&self.key_bits)
    }
}

impl fmt::Display for Segment {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "games {} to {}", self.first, self.ids().end - 1)
    }
}

/// One row or group of rows of a segment.
pub(super) enum Product {
    Column(i64, Vec<u8>),
    Index(Part),
}

/// A segment that is filling up, in memory.
#[derive(Default)]
pub(super) struct SegmentBuilder {
    first: Id,
    columns: [Vec<u32>; COLUMNS],
    runs: Vec<(u32, Run)>,
    /// The memory that the entries take.
    pub bytes: usize,
}

impl SegmentBuilder {
    pub(super) fn span(&self) -> usize {
        self.columns[0].len()
    }

    /// Adds the games whose ids follow on from those added so far, starting at `first`.
    pub(super) fn add(&mut self, first: Id, values: &[ColumnValues], run: Run) {
        if self.span() == 0 {
            self.first = first;
        }
        self.bytes += run.bytes() + size_of_val(values);
        self.runs.push((self.span() as u32, run));
        for (index, column) in self.columns.iter_mut().enumerate() {
            column.extend(values.iter().map(|values| values.0[index]));
        }
    }

    pub(super) fn describe(&self, id: i64, tuning: Tuning) -> Segment {
        let (key_bits, block_bits) = tuning.bits(self.runs.iter().map(|(_, run)| run.len()).sum());
        Segment {
            id,
            first: self.first,
            span: self.span() as u32,
            games: self.columns[Column::Variant as usize].iter().filter(|&&variant| variant > 0).count() as u32,
            positions: self.runs.iter().map(|(_, run)| run.positions).sum(),
            key_bits,
            block_bits,
        }
    }

    /// Makes the segment's rows on all cores. The same games always give the same bytes.
    pub(super) fn build(&self, segment: &Segment, sink: impl FnMut(Product) -> Result<()>) -> Result<()> {
        let value = |column: Column, offset: usize| self.columns[column as usize][offset];
        let scores: Vec<_> = (0..self.span())
            .map(|at| {
                Score::new(
                    value(Column::Result, at),
                    [value(Column::WhiteElo, at), value(Column::BlackElo, at)],
                    value(Column::Date, at),
                )
            })
            .collect();
        let make = |job: usize| match job.checked_sub(COLUMNS) {
            Some(part) => Product::Index(index::build_part(segment, &self.runs, &scores, part)),
            None => {
                let id = segment.row_id(job as u64);
                Product::Column(id, seal(columns::encode(&self.columns[job]), segment.seed(id)))
            }
        };
        let mut jobs = 0..COLUMNS + index::parts(segment);
        if index::parts(segment) == 1 {
            return jobs.map(make).try_for_each(sink);
        }
        pipeline::ordered(8 * pipeline::default_depth(), |send| jobs.try_for_each(send), make, sink)
    }
}

/// The stored games of a range of ids, replayed for indexing.
pub(super) struct Chunk {
    pub first: Id,
    pub values: Vec<ColumnValues>,
    pub run: Run,
    /// The ids whose rows cannot be read. They count as gaps.
    pub damaged: Vec<Id>,
    /// The ids whose rows have another opening or checksum than their games now give.
    pub outdated: Vec<Id>,
}

/// `openings` are those of the database, by id.
fn replay_rows(ids: Range<Id>, rows: &Rows, openings: &HashMap<u32, Opening>) -> Chunk {
    let (mut preparer, mut damaged, mut outdated) = (Prepared::builder(), Vec::new(), Vec::new());
    let mut present: Vec<Row> = Vec::new();
    let mut stored = rows.iter().peekable();
    for id in ids.clone() {
        match stored.next_if(|row| row.id() == id).map(|row| (row, row.game())) {
            Some((row, Ok(game))) => {
                preparer.add(&game);
                present.push(row);
            }
            unread => {
                preparer.skip();
                damaged.extend(unread.map(|_| id));
            }
        }
    }
    let mut fresh = preparer.finish();
    for ((row, meta), opening) in present.into_iter().zip(&fresh.rows.metas).zip(&fresh.openings) {
        fresh.values[(row.id() - ids.start) as usize].set_ids(row.meta);
        let stored = openings.get(&row.opening()).map(|stored| (&*stored.eco, &*stored.name));
        if meta.checksum != row.fingerprint() || stored != opening.map(OpeningId::eco_and_name) {
            outdated.push(row.id());
        }
    }
    Chunk { first: ids.start, values: fresh.values, run: fresh.run, damaged, outdated }
}

impl ColumnValues {
    pub(super) fn set_ids(&mut self, meta: &super::rows::RowMeta) {
        [self[Column::White], self[Column::Black], self[Column::Event]] = meta.names;
        (self[Column::Source], self[Column::Opening]) = (meta.source, meta.opening);
    }
}

impl Database {
    /// In order of id.
    pub(crate) fn segments(&self) -> Result<Vec<Segment>> {
        let sql =
            "SELECT id, first_game, span, games, positions, key_bits, block_bits FROM segments ORDER BY first_game";
        let segments = self.select(sql, [], |row| {
            Ok(Segment {
                id: row.get(0)?,
                first: row.get::<_, i64>(1)? as Id,
                span: row.get(2)?,
                games: row.get(3)?,
                positions: row.get::<_, i64>(4)? as u64,
                key_bits: row.get(5)?,
                block_bits: row.get(6)?,
            })
        })?;
        let sound = segments.iter().all(Segment::is_sound) && segments.is_sorted_by(|a, b| a.ids().end <= b.first);
        // With a segment lost, every answer would be short and nothing else would show it.
        let indexed = segments.iter().map(|segment| i64::from(segment.games)).sum();
        if sound && self.select_one("SELECT indexed_games FROM counters", [])? == Some::<i64>(indexed) {
            Ok(segments)
        } else {
            Err(Error::Damaged("the list of segments makes no sense".to_owned()))
        }
    }

    /// Replays the games of a range of ids on all cores, and hands them over in order.
    pub(super) fn replay_range(&self, ids: Range<Id>, mut consume: impl FnMut(Chunk) -> Result<()>) -> Result<()> {
        let (size, openings) = (CHUNK.min(self.tuning.max_span as u64), self.openings().unwrap_or_default());
        let read = |send: &mut dyn FnMut((Range<Id>, Rows)) -> Result<()>| {
            let mut first = ids.start;
            while first < ids.end {
                let mut end = ids.end.min(first + size);
                let rows = self.read_ranges_up_to(std::iter::once(first..end), true, CHUNK_BYTES)?;
                if let Some(last) = rows.metas.last().filter(|_| rows.size() > CHUNK_BYTES) {
                    end = last.id + 1;
                }
                send((std::mem::replace(&mut first, end)..end, rows))?;
            }
            Ok(())
        };
        let replay = |(ids, rows): (Range<Id>, Rows)| replay_rows(ids, &rows, &openings);
        if ids.end.saturating_sub(ids.start) <= size {
            return read(&mut |rows| consume(replay(rows)));
        }
        pipeline::ordered(pipeline::default_depth(), read, replay, consume)
    }

    pub(super) fn write_segment(&self, builder: &SegmentBuilder) -> Result<()> {
        let id = self.select_one("SELECT coalesce(max(id), 0) + 1 FROM segments", [])?.unwrap_or(1);
        let segment = builder.describe(id, self.tuning);
        if segment.games == 0 {
            return Ok(());
        }
        let Segment { first, span, games, positions, key_bits, block_bits, .. } = segment;
        self.execute(
            "INSERT INTO segments VALUES (?, ?, ?, ?, ?, ?, ?)",
            (id, first as i64, span, games, positions as i64, key_bits, block_bits),
        )?;
        self.execute("UPDATE counters SET indexed_games = indexed_games + ?", [games])?;
        builder.build(&segment, |product| {
            let connection = self.connection();
            match product {
                Product::Column(id, data) => {
                    connection.prepare_cached("INSERT INTO header_columns VALUES (?, ?)")?.execute((id, data))?;
                }
                Product::Index(Part { blocks, common }) => {
                    let mut insert = connection.prepare_cached("INSERT INTO index_blocks VALUES (?, ?)")?;
                    blocks.into_iter().try_for_each(|row| insert.execute(row).map(drop))?;
                    let mut insert = connection.prepare_cached("INSERT INTO common_positions VALUES (?, ?, ?)")?;
                    common.into_iter().try_for_each(|row| insert.execute((row.id, row.totals, row.games)).map(drop))?;
                }
            }
            Ok(())
        })
    }

    pub(super) fn drop_segment(&self, segment: &Segment) -> Result<()> {
        for table in ["header_columns", "index_blocks", "common_positions"] {
            self.execute(
                &format!("DELETE FROM {table} WHERE id >= ? AND id < ?"),
                [segment.id << 40, (segment.id + 1) << 40],
            )?;
        }
        self.execute("UPDATE counters SET indexed_games = indexed_games - ?", [segment.games])?;
        self.execute("DELETE FROM segments WHERE id = ?", [segment.id]).map(drop)
    }
}
