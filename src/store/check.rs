//! Verifies a database against itself.

use serde::Serialize;

use super::index::Part;
use super::segment::{Product, SegmentBuilder};
use super::{Database, Names, Segment};
use crate::diagnostics::{Observer, Progress, check_cancelled};
use crate::{Error, Result};

/// What a check found.
#[derive(Debug, Default, Serialize)]
#[non_exhaustive]
pub struct Checked {
    /// The games that could be read.
    pub games: u64,
    /// Empty if the database is sound.
    pub faults: Vec<String>,
}

impl Checked {
    /// Records damage as a fault, and passes on any other error.
    fn note<T>(&mut self, outcome: Result<T>) -> Result<Option<T>> {
        match outcome {
            Err(Error::Damaged(fault)) => self.faults.push(fault),
            other => return other.map(Some),
        }
        Ok(None)
    }
}

impl Database {
    /// Replays every game, builds every segment again in memory, and compares it byte for byte.
    ///
    /// # Errors
    /// Damage is in the result. This fails if the file cannot be read, or if the observer asks.
    pub fn check(&self, observer: &dyn Observer) -> Result<Checked> {
        let _snapshot = self.snapshot()?;
        let mut checked = Checked::default();
        let complaints = checked.note(self.select("PRAGMA integrity_check(10)", [], |row| row.get::<_, String>(0)))?;
        checked
            .faults
            .extend(complaints.into_iter().flatten().filter(|text| text != "ok").map(|text| format!("SQLite: {text}")));
        let segments = checked.note(self.segments())?.unwrap_or_default();
        let total = segments.iter().map(|segment| u64::from(segment.games)).sum();
        for segment in &segments {
            let outcome = self.check_segment(segment, &mut checked, total, observer);
            checked.note(outcome)?;
        }
        if checked.faults.is_empty() {
            checked.note(self.check_merged_totals(&segments))?;
        }
        let count = |sql| self.select_one::<i64>(sql, []).map(|count| count.unwrap_or(0) as u64);
        if let Some(rows) = checked.note(count("SELECT count(*) FROM game_rows"))?.filter(|&rows| rows != total) {
            checked.faults.push(format!("there are {rows} games, and the index has {total}"));
        }
        if checked.note(count("SELECT coalesce(max(id) > (SELECT last_game FROM counters), 0) FROM game_rows"))?
            == Some(1)
        {
            checked.faults.push("the count of ids is behind the games".to_owned());
        }
        for names in [Names::Players, Names::Events] {
            checked.note(self.each_name(names, |_, _| {}))?;
        }
        if checked.faults.is_empty() {
            checked.note(self.check_folded_hashes())?;
        }
        checked.note(self.openings())?;
        let versions = checked.note(self.damaged_versions())?.unwrap_or_default();
        checked.faults.extend(versions.iter().map(|id| format!("an earlier version of game {id} cannot be read")));
        checked.note(self.alias_list())?;
        checked.note(self.rejects().try_for_each(|reject| reject.map(drop)))?;
        for id in checked.note(self.select("SELECT id FROM supplies", [], |row| row.get(0)))?.unwrap_or_default() {
            checked.note(self.supplies(id))?;
        }
        Ok(checked)
    }

    fn check_segment(
        &self,
        segment: &Segment,
        checked: &mut Checked,
        total: u64,
        observer: &dyn Observer,
    ) -> Result<()> {
        let (mut builder, faults) = (SegmentBuilder::default(), checked.faults.len());
        self.replay_range(segment.ids(), |chunk| {
            observer.progress(Progress::of_games(checked.games + chunk.first - segment.first, total));
            checked.faults.extend(chunk.damaged.iter().map(|id| format!("game {id} cannot be read")));
            builder.add(chunk.first, &chunk.values, chunk.run);
            check_cancelled(observer)
        })?;
        let rebuilt = Segment {
            key_bits: segment.key_bits,
            block_bits: segment.block_bits,
            ..builder.describe(segment.id, self.tuning)
        };
        checked.games += u64::from(rebuilt.games);
        let differs = || Error::Damaged(format!("the index of {segment} does not match the games"));
        if checked.faults.len() > faults {
            return Ok(());
        } else if rebuilt != *segment {
            return Err(differs());
        }
        let compare = |sql, id: i64, blob: Vec<u8>| {
            if self.select_one(sql, (id, blob))? == Some(true) { Ok(()) } else { Err(differs()) }
        };
        builder.build(segment, |product| match product {
            Product::Column(id, data) => compare("SELECT data IS ?2 FROM header_columns WHERE id = ?1", id, data),
            Product::Index(Part { blocks, common }) => {
                blocks.into_iter().try_for_each(|(id, data)| {
                    compare("SELECT data IS ?2 FROM index_blocks WHERE id = ?1", id, data)
                })?;
                common.into_iter().try_for_each(|super::index::CommonBlobs { id, totals, games }| {
                    compare("SELECT totals IS ?2 FROM common_positions WHERE id = ?1", id, totals)?;
                    compare("SELECT games IS ?2 FROM common_positions WHERE id = ?1", id, games)
                })
            }
        })
    }
}
