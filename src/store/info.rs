//! What a database holds, in figures.

use serde::Serialize;

use super::{Column, Columns, Database, FORMAT_VERSION};
use crate::Result;
use crate::game::Date;
use crate::rules::Variant;

/// What a database holds.
#[derive(Debug, Serialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Info {
    /// The games.
    pub games: u64,
    /// Mainline positions, each counted every time that it stands.
    pub positions: u64,
    /// The different spellings of players' names.
    pub players: u64,
    /// The different names of events.
    pub events: u64,
    /// The year of the earliest game that has one.
    pub first_year: Option<u32>,
    /// The year of the latest.
    pub last_year: Option<u32>,
    /// The games of each variant that has any.
    pub variants: std::collections::BTreeMap<&'static str, u64>,
    /// The sources that have games here. A game counts under each that has it.
    pub sources: Vec<SourceInfo>,
    /// The games that stand set aside.
    pub rejects: u64,
    /// The parts of the index.
    pub segments: usize,
    /// The size of the file.
    pub bytes: u64,
    /// The version of its format.
    #[serde(rename = "format_version")]
    pub format_version: i32,
}

/// A file or stream that games came from.
#[derive(Debug, Serialize)]
#[non_exhaustive]
pub struct SourceInfo {
    /// A file's full path or a stream's name; `None` for unnamed stdin.
    pub name: Option<String>,
    /// Its games that are here.
    pub games: u64,
}

impl Database {
    pub(crate) fn game_count(&self) -> Result<u64> {
        Ok(self.number("SELECT indexed_games FROM counters", [])? as u64)
    }

    /// Counts what it holds.
    ///
    /// # Errors
    /// [`Error::Damaged`](crate::Error::Damaged) if the index cannot be read.
    pub fn info(&self) -> Result<Info> {
        let _snapshot = self.snapshot()?;
        let segments = self.segments()?;
        let count = |sql| self.select_one::<i64>(sql, []).map(|count| count.unwrap_or(0) as u64);
        let (mut variants, mut sources, mut years) = ([0; 4], foldhash::HashMap::<u32, u64>::default(), None);
        for segment in &segments {
            let columns = Columns::new(self, segment);
            let (variant, source, date) =
                (columns.get(Column::Variant)?, columns.get(Column::Source)?, columns.get(Column::Date)?);
            for offset in 0..segment.span {
                variants[variant.get(offset) as usize % 4] += 1;
                *sources.entry(source.get(offset)).or_default() += 1;
                if let Some(year) = Date::from_bits(date.get(offset)).year() {
                    years =
                        Some(years.map_or((year, year), |(first, last): (u32, u32)| (first.min(year), last.max(year))));
                }
            }
        }
        let shared = "SELECT source, count(*) FROM shared_games GROUP BY source";
        for (source, games) in self.select(shared, [], |row| Ok((row.get(0)?, row.get::<_, u32>(1)?)))? {
            *sources.entry(source).or_default() += u64::from(games);
        }
        Ok(Info {
            games: segments.iter().map(|segment| u64::from(segment.games)).sum(),
            positions: segments.iter().map(|segment| segment.positions).sum(),
            players: count("SELECT count(*) FROM players")?,
            events: count("SELECT count(*) FROM events")?,
            first_year: years.map(|(first, _)| first),
            last_year: years.map(|(_, last)| last),
            variants: Variant::ALL
                .iter()
                .zip(&variants[1..])
                .filter(|(_, games)| **games > 0)
                .map(|(v, &games)| (v.name(), games))
                .collect(),
            sources: self
                .sources()?
                .into_iter()
                .filter_map(|(id, name)| Some(SourceInfo { name, games: *sources.get(&id)? }))
                .collect(),
            rejects: count("SELECT count(*) FROM rejects")?,
            segments: segments.len(),
            bytes: count("SELECT page_count * page_size FROM pragma_page_count, pragma_page_size")?,
            format_version: FORMAT_VERSION,
        })
    }
}
