//! Brings a database of another release up to date, in one transaction. Rows migrate, and the index is rebuilt.

use foldhash::HashMap;
use xxhash_rust::xxh3::xxh3_64;

use super::bytes::unseal;
use super::codec::notes::has_only_commands;
use super::names::checksum;
use super::rejects::read_reject;
use super::{Alias, DEFAULT_MEMORY, Database, FORMAT_VERSION, Id, SourceId, Supply, Writer};
use crate::Result;
use crate::diagnostics::Observer;

/// The tables of format 1 whose rows move.
const MOVED: [&str; 7] = ["counters", "players", "events", "aliases", "sources", "fingerprints", "rejects"];

impl Database {
    pub(super) fn upgrade(&self, observer: &dyn Observer) -> Result<()> {
        let mut writer = Writer::new(self, DEFAULT_MEMORY, observer)?;
        // Another program may have done it while this one waited.
        if self.is_up_to_date()? {
            return Ok(());
        }
        if self.format_version()? == 1 {
            writer.migrate_from_format_1()?;
        }
        writer.rebuild_index()?;
        writer.finish()
    }
}

/// The texts that one source supplied with no other source in between.
struct Stretch {
    source: SourceId,
    /// Each fingerprint, and whether its text was not set aside.
    texts: Vec<(u64, bool)>,
}

impl Writer<'_> {
    fn migrate_from_format_1(&mut self) -> Result<()> {
        let database = self.database();
        let run = |sql: &str| database.connection().execute_batch(sql);
        run("DROP VIEW games; DROP TABLE source_versions")?;
        MOVED.iter().try_for_each(|table| run(&format!("ALTER TABLE {table} RENAME TO old_{table}")))?;
        run(&include_str!("../../schema.sql").replace("CREATE TABLE", "CREATE TABLE IF NOT EXISTS"))?;
        run(include_str!("migrate_1.sql"))?;
        for (id, name) in database
            .select("SELECT id, name FROM events", [], |row| Ok((row.get::<_, i64>(0)?, row.get::<_, String>(1)?)))?
        {
            database.execute("UPDATE events SET checksum = ? WHERE id = ?", (checksum(&[&name]), id))?;
        }
        let alias = |row: &rusqlite::Row| Ok(Alias { spelling: row.get(0)?, name: row.get(1)?, fide_id: None });
        self.set_aliases(&database.select("SELECT spelling, name FROM old_aliases", [], alias)?)?;
        for id in database.select("SELECT id FROM rejects", [], |row| row.get::<_, i64>(0))? {
            for (reject, _) in database.select("SELECT * FROM rejects WHERE id = ?", [id], read_reject)? {
                let fingerprint =
                    xxh3_64(reject.text.trim_ascii().replace("\r\n", "\n").replace('\r', "\n").as_bytes());
                let row = (fingerprint as i64, reject.checksum(), id);
                database.execute("UPDATE rejects SET fingerprint = ?, checksum = ? WHERE id = ?", row)?;
            }
        }
        self.mark_annotated_games()?;
        self.migrate_fingerprints()?;
        MOVED.iter().try_for_each(|table| run(&format!("DROP TABLE old_{table}")))?;
        Ok(run(&format!("PRAGMA user_version = {FORMAT_VERSION}"))?)
    }

    /// Format 1 did not record which notes were added here, so any may have been. The exception is a game with only
    /// clocks and evaluations, which `analyse` has not signed.
    fn mark_annotated_games(&mut self) -> Result<()> {
        let database = self.database();
        let sql = "SELECT id, notes, instr(tags, CAST('tabiya, ' AS BLOB)) > 0 FROM game_rows WHERE length(notes) > 0";
        let games = database.select(sql, [], |row| {
            let is_as_supplied = !row.get::<_, bool>(2)? && row.get_ref(1)?.as_blob().is_ok_and(has_only_commands);
            Ok(Some(row.get::<_, i64>(0)?).filter(|_| !is_as_supplied))
        })?;
        let mark = |id| database.execute("INSERT INTO edited_games VALUES (?, NULL)", [id]).map(drop);
        games.into_iter().flatten().try_for_each(mark)
    }

    /// Format 1 kept fingerprints in the order of import, but not their games.
    fn migrate_fingerprints(&mut self) -> Result<()> {
        let database = self.database();
        let rows = database.select("SELECT id, source FROM old_fingerprints ORDER BY id", [], |row| {
            Ok((row.get::<_, i64>(0)?, row.get::<_, SourceId>(1)?))
        })?;
        // A file that began as a copy of another has that one's texts too, and so on.
        let copies = "WITH RECURSIVE line (id) AS (SELECT ?1 UNION SELECT s.id FROM old_sources s JOIN line ON copy_of = line.id)
            SELECT id FROM line";
        let (mut next, mut unmatched_rejects) = (1, HashMap::<(SourceId, u64), usize>::default());
        for key in database.select("SELECT source, fingerprint FROM rejects", [], |row| {
            Ok((row.get(0)?, row.get::<_, i64>(1)? as u64))
        })? {
            *unmatched_rejects.entry(key).or_default() += 1;
        }
        for rows in rows.chunk_by(|a, b| a.1 == b.1) {
            let mut stretch = Stretch { source: rows[0].1, texts: Vec::new() };
            for (id, _) in rows {
                let blob: Vec<u8> =
                    database.select_one("SELECT data FROM old_fingerprints WHERE id = ?", [id])?.unwrap_or_default();
                for bytes in unseal(&blob, 0).unwrap_or_default().as_chunks().0 {
                    let fingerprint = u64::from_le_bytes(*bytes);
                    let reject = unmatched_rejects.get_mut(&(stretch.source, fingerprint)).filter(|left| **left > 0);
                    stretch.texts.push((fingerprint, reject.map(|left| *left -= 1).is_none()));
                }
            }
            let first = self.first_game_of(&stretch, &mut next)?;
            for source in database.select(copies, [stretch.source], |row| row.get(0))? {
                let mut ids = first.into_iter().flat_map(|first| first..);
                for &(fingerprint, is_game) in &stretch.texts {
                    let game = is_game.then(|| ids.next()).flatten().unwrap_or(0);
                    self.add_supply(source, Supply { fingerprint, game })?;
                    match database.present_id(game)? {
                        Some(_) if source != stretch.source => self.share_game(game, source)?,
                        None if is_game => {
                            _ = database.execute("UPDATE sources SET lost_games = 1 WHERE id = ?", [source])?
                        }
                        _ => {}
                    }
                }
            }
        }
        Ok(())
    }

    /// The id of a stretch's first game, if the ids from `next` on leave exactly as many places for it as it has games.
    fn first_game_of(&self, stretch: &Stretch, next: &mut Id) -> Result<Option<Id>> {
        let find = |sql: &str, from: Id| {
            self.database().select_one::<i64>(sql, (from as i64, stretch.source)).map(|id| id.map(|id| id as Id))
        };
        let games = stretch.texts.iter().filter(|(_, is_game)| *is_game).count() as u64;
        if games == 0 {
            return Ok(None);
        }
        let own =
            find("SELECT id FROM game_rows WHERE id >= ? AND source = ? ORDER BY id LIMIT 1", *next)?.unwrap_or(*next);
        let other = find("SELECT id FROM game_rows WHERE id > ? AND source <> ? ORDER BY id LIMIT 1", own)?
            .unwrap_or(self.last_game + 1);
        let last_own =
            find("SELECT id FROM game_rows WHERE id < ? AND source = ? ORDER BY id DESC LIMIT 1", other)?.unwrap_or(0);
        // Games may have been deleted at either end, where they leave no trace of their source.
        let fits = |&first: &Id| first <= own && (last_own + 1..=other).contains(&(first + games));
        let first = [own].into_iter().find(|own| own + games == last_own + 1).or(Some(*next).filter(fits));
        *next = first.map_or(other, |first| first + games);
        Ok(first)
    }
}
