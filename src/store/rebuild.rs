//! Remakes everything that is derived from the games, and repairs what can be repaired.

use super::aliases::read_alias;
use super::rejects::read_reject;
use super::{DEFAULT_MEMORY, Database, INDEX_VERSION, Id, Row, Writer};
use crate::diagnostics::{Diagnostic, Observer, Topic};
use crate::game::{Game, Line, Note, Outcome, ROSTER};
use crate::notation::{Notation, pgn};
use crate::rules::{Position, Variant};
use crate::{Error, Result};

impl Database {
    /// Remakes the index from the games, in one transaction. A game whose own row is damaged moves to
    /// the rejects, with all that is left of it. The observer hears of each such loss.
    ///
    /// # Errors
    /// [`Error::Damaged`] if SQLite itself cannot read the file.
    pub fn rebuild(&mut self, observer: &dyn Observer) -> Result<()> {
        let mut writer = Writer::new(self, DEFAULT_MEMORY, observer)?;
        self.connection().execute_batch("REINDEX")?;
        writer.rebuild_index()?;
        writer.repair_records()?;
        writer.finish()
    }
}

impl Writer<'_> {
    fn damage(&self, message: String) -> Diagnostic {
        Diagnostic::about_file(Topic::Damage, self.database().path().display(), message)
    }

    pub(super) fn rebuild_index(&mut self) -> Result<()> {
        let database = self.database();
        let last = database.number("SELECT max(id) FROM game_rows", [])? as Id;
        self.last_game = self.last_game.max(last);
        database.connection().execute_batch(
            "DELETE FROM segments; DELETE FROM header_columns; DELETE FROM index_blocks; DELETE FROM common_positions;
             DELETE FROM merged_totals",
        )?;
        let sql = "UPDATE counters SET indexed_games = 0, index_version = ?, last_game = ?";
        database.execute(sql, [INDEX_VERSION, self.last_game as i64])?;
        database.restore_openings()?;
        let first = database.number("SELECT min(id) FROM game_rows", [])?.max(1) as Id;
        let faulty = self.index_range(first..last + 1, self.observer)?;
        for id in faulty.damaged {
            for row in database.rows(&[id])?.iter() {
                let mut text = String::new();
                pgn::write_game(&mut text, &remains(row), Notation::San);
                let diagnostic =
                    Diagnostic { set_aside: true, ..self.damage(format!("the row of game {id} was damaged")) };
                self.observer.diagnostic(&diagnostic);
                self.add_reject(row.source(), 0, &diagnostic, 0, text)?;
            }
            for rows in [
                "game_rows WHERE id",
                "edited_games WHERE id",
                "shared_games WHERE game",
                "earlier_versions WHERE game",
            ] {
                database.execute(&format!("DELETE FROM {rows} = ?"), [id as i64])?;
            }
        }
        database.reseal_names()?;
        database.refresh_view_columns(last)?;
        faulty.outdated.into_iter().try_for_each(|id| self.replace_game(id, &database.game_at(id)?))
    }

    /// Drops the supplies, versions and aliases that are damaged, and marks such rejects.
    fn repair_records(&mut self) -> Result<()> {
        let database = self.database();
        let ids = |table| database.select(&format!("SELECT id FROM {table}"), [], |row| row.get::<_, i64>(0));
        let warn = |message: &str| self.observer.diagnostic(&self.damage(message.to_owned()));
        for id in ids("supplies")? {
            if let Err(Error::Damaged(_)) = database.supplies(id) {
                warn(
                    "a damaged record of what has been imported is dropped; importing that source again may bring duplicates",
                );
                database.execute("DELETE FROM supplies WHERE id = ?", [id])?;
            }
        }
        for id in database.damaged_versions()? {
            warn(&format!("the damaged record of earlier versions of game {id} is dropped; the game stays as it is"));
            database.execute("DELETE FROM earlier_versions WHERE game = ?", [id as i64])?;
            database.execute("UPDATE edited_games SET supplied = NULL WHERE id = ?", [id as i64])?;
        }
        for id in ids("aliases")? {
            if let Err(Error::Damaged(cause)) = database.select("SELECT * FROM aliases WHERE id = ?", [id], read_alias)
            {
                warn(&format!("an alias is dropped: {cause}"));
                database.execute("DELETE FROM aliases WHERE id = ?", [id])?;
            }
        }
        for id in ids("rejects")? {
            for (mut reject, sum) in database.select("SELECT * FROM rejects WHERE id = ?", [id], read_reject)? {
                if sum != reject.checksum() {
                    warn(&format!("the game set aside as number {id} is damaged, and is kept as it now stands"));
                    reject.reason.push_str("; this record was damaged later");
                    let row = (&reject.reason, &reject.text, reject.checksum(), id);
                    database.execute("UPDATE rejects SET reason = ?, text = ?, checksum = ? WHERE id = ?", row)?;
                }
            }
        }
        Ok(())
    }
}

/// What can be read of a damaged row, with its other blobs in a comment.
fn remains(row: Row) -> Game {
    let line = row.mainline().and_then(|mainline| Ok((*mainline.start(), mainline.moves()?)));
    let lost: &[_] = if line.is_ok() {
        &[&row.meta.tags, &row.meta.notes]
    } else {
        &[&row.meta.moves, &row.meta.tags, &row.meta.notes]
    };
    let blobs: Vec<_> = lost.iter().map(|range| format!("{:02x?}", row.bytes(range))).collect();
    let (start, moves) = line.unwrap_or((Position::start(Variant::Chess), Vec::new()));
    let mut game = Game { mainline: Line::from_moves(moves), ..Game::new(start) };
    (0..6).for_each(|place| game.tags.push(ROSTER[place].0, row.text(place)));
    game.tags.push("Result", Outcome::ALL[usize::from(row.meta.result) % 4].as_str());
    game.mainline.annotate(0, Note::Comment(format!("Unread bytes: {}", blobs.join(" "))));
    game
}
