//! Verifies a database against itself, and remakes its index.

use serde::Serialize;

use super::Row;
use super::index::Part;
use super::segment::{Product, SegmentBuilder};
use super::{DEFAULT_MEMORY, Database, Id, Names, Segment, Writer};
use crate::diagnostics::{Diagnostic, Observer, Progress, Topic, check_cancelled};
use crate::formats::read::Rejected;
use crate::game::{Game, Line, Note, Outcome, ROSTER};
use crate::rules::{Position, Variant};
use crate::{Error, Result};

/// What a check found.
#[derive(Debug, Default, Serialize)]
pub struct Checked {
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
        checked.note(self.openings())?;
        for id in checked.note(self.select("SELECT id FROM fingerprints", [], |row| row.get(0)))?.unwrap_or_default() {
            checked.note(self.fingerprints(id))?;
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
            builder.add(chunk.first, &chunk.facts, chunk.run);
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
                common.into_iter().try_for_each(|super::index::Row { id, totals, games }| {
                    compare("SELECT totals IS ?2 FROM common_positions WHERE id = ?1", id, totals)?;
                    compare("SELECT games IS ?2 FROM common_positions WHERE id = ?1", id, games)
                })
            }
        })
    }

    /// Remakes the index and the columns from the games, in one transaction. A game whose own row
    /// is damaged moves to the rejects, with all that is left of it, which `write` turns into text.
    pub fn rebuild(&self, observer: &dyn Observer, write: impl Fn(&Game) -> String) -> Result<()> {
        let mut writer = Writer::new(self, DEFAULT_MEMORY, observer)?;
        self.link().execute_batch(
            "DELETE FROM segments; DELETE FROM header_columns; DELETE FROM index_blocks; DELETE FROM common_positions;
             UPDATE counters SET indexed_games = 0, last_game = max(last_game, (SELECT coalesce(max(id), 0) FROM game_rows)); REINDEX",
        )?;
        let end = |sql| self.select_one::<i64>(sql, []).map(|id| id.unwrap_or(0) as Id);
        let ids =
            end("SELECT coalesce(min(id), 1) FROM game_rows")?..end("SELECT coalesce(max(id), 0) + 1 FROM game_rows")?;
        for id in writer.index_range(ids, observer)? {
            for row in self.rows(&[id])?.iter() {
                let text = write(&remains(row));
                let message = format!("the row of game {id} was damaged");
                let diagnostic = Diagnostic {
                    set_aside: true,
                    ..Diagnostic::about_file(Topic::Damage, self.path().display(), message)
                };
                observer.diagnostic(&diagnostic);
                writer.add_reject(row.source(), &Rejected { diagnostic, first_line: 0, text })?;
            }
            self.execute("DELETE FROM game_rows WHERE id = ?", [id as i64])?;
        }
        for id in self.select("SELECT id FROM fingerprints", [], |row| row.get(0))? {
            if let Err(Error::Damaged(_)) = self.fingerprints(id) {
                let message = "a damaged record of what has been imported is dropped; importing a changed source again may bring duplicates";
                observer.diagnostic(&Diagnostic::about_file(Topic::Damage, self.path().display(), message.to_owned()));
                self.execute("DELETE FROM fingerprints WHERE id = ?", [id])?;
            }
        }
        self.reseal_names()?;
        writer.commit()
    }
}

/// What can be read of a damaged row, with its other blobs in a comment.
fn remains(row: Row) -> Game {
    let line = row.mainline().and_then(|mainline| Ok((*mainline.start(), mainline.moves()?)));
    let lost: &[_] = if line.is_ok() {
        &[&row.head.tags, &row.head.notes]
    } else {
        &[&row.head.moves, &row.head.tags, &row.head.notes]
    };
    let blobs: Vec<_> = lost.iter().map(|range| format!("{:02x?}", row.bytes(range))).collect();
    let (start, moves) = line.unwrap_or((Position::start(Variant::Chess), Vec::new()));
    let mut game = Game { mainline: Line::from_moves(moves), ..Game::new(start) };
    (0..6).for_each(|place| game.tags.push(ROSTER[place].0, row.text(place)));
    game.tags.push("Result", Outcome::ALL[usize::from(row.head.result) % 4].as_str());
    game.mainline.annotate(0, Note::Comment(format!("Unread bytes: {}", blobs.join(" "))));
    game
}
