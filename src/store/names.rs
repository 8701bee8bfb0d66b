//! The interned names: players, events and openings.

use foldhash::HashMap;

use super::Database;
use crate::openings::{Opening, OpeningId};
use crate::{Error, Result};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Names {
    Players,
    Events,
}

impl Names {
    pub(super) fn table(self) -> &'static str {
        match self {
            Names::Players => "players",
            Names::Events => "events",
        }
    }

    /// SQL for the site of a row, and for the checksum of its name and site. A player's site is empty.
    fn site_and_checksum(self) -> &'static str {
        match self {
            Names::Players => "'', checksum",
            Names::Events => "site, site_checksum",
        }
    }
}

/// The checksum of a row's texts.
pub(super) fn checksum(texts: &[&str]) -> i32 {
    texts
        .iter()
        .filter(|text| !text.is_empty())
        .fold(0, |sum, text| xxhash_rust::xxh3::xxh3_64_with_seed(text.as_bytes(), sum)) as i32
}

/// What a player is looked up by: the same for all the spellings that `=NAME` finds.
pub(super) fn folded_hash(name: &str) -> i32 {
    checksum(&[crate::names::fold(name).trim()])
}

/// An error of a kind that is reported as damage.
pub(super) fn verify(texts: &[&str], stored: i32) -> rusqlite::Result<()> {
    let fault = || {
        rusqlite::Error::SqliteFailure(
            rusqlite::ffi::Error::new(rusqlite::ffi::SQLITE_CORRUPT),
            Some(format!("the name {:?} fails its checksum", texts.join(" ").trim_end())),
        )
    };
    if checksum(texts) == stored { Ok(()) } else { Err(fault()) }
}

fn read_opening(row: &rusqlite::Row) -> rusqlite::Result<Opening> {
    let opening = Opening { eco: row.get("eco")?, name: row.get("name")? };
    verify(&[&opening.eco, &opening.name], row.get("checksum")?).map(|()| opening)
}

impl Database {
    /// Takes the names as they now stand for right, once the games have vouched for those they use.
    pub(super) fn reseal_names(&self) -> Result<()> {
        self.connection().execute_batch(
            "DELETE FROM players WHERE id NOT IN (SELECT white FROM game_rows UNION SELECT black FROM game_rows);
             DELETE FROM events WHERE id NOT IN (SELECT event FROM game_rows)",
        )?;
        for (names, sums) in
            [(Names::Players, "checksum = ?2, folded_hash = ?3"), (Names::Events, "checksum = ?1, site_checksum = ?2")]
        {
            let read =
                |row: &rusqlite::Row| Ok((row.get::<_, u32>(0)?, row.get::<_, String>(1)?, row.get::<_, String>(2)?));
            let update = format!("UPDATE {} SET {sums} WHERE id = ?4", names.table());
            for (id, name, site) in self.select(
                &format!("SELECT id, name, {} FROM {}", names.site_and_checksum(), names.table()),
                [],
                read,
            )? {
                self.execute(&update, (checksum(&[&name]), checksum(&[&name, &site]), folded_hash(&name), id))?;
            }
        }
        Ok(())
    }

    /// No game vouches for an opening's name, but its checksum finds it in our own table.
    pub(super) fn restore_openings(&self) -> Result<()> {
        for named in OpeningId::all() {
            let sql = "UPDATE OR IGNORE openings SET eco = ?1, name = ?2 WHERE checksum = ?3 AND (eco IS NOT ?1 OR name IS NOT ?2)";
            self.execute(sql, (named.eco(), named.name(), checksum(&[named.eco(), named.name()])))?;
        }
        Ok(())
    }

    /// Shows `visit` each spelling of a player's name. It must not use the database.
    ///
    /// # Errors
    /// [`Error::Damaged`] if one fails its checksum.
    pub fn each_player(&self, mut visit: impl FnMut(&str)) -> Result<()> {
        self.each_name(Names::Players, |_, name| visit(name))
    }

    /// Shows `visit` every id and name. It must not use the database.
    pub(crate) fn each_name(&self, names: Names, mut visit: impl FnMut(u32, &str)) -> Result<()> {
        let connection = self.connection();
        let mut statement = connection.prepare_cached(&format!(
            "SELECT id, name, {} FROM {}",
            names.site_and_checksum(),
            names.table()
        ))?;
        let mut rows = statement.query([])?;
        while let Some(row) = rows.next()? {
            let text = |column| row.get_ref(column)?.as_str().map_err(rusqlite::Error::from);
            let name = text(1)?;
            verify(&[name, text(2)?], row.get(3)?)?;
            visit(row.get(0)?, name);
        }
        Ok(())
    }

    /// Verifies that each player can be looked up.
    pub(super) fn check_folded_hashes(&self) -> Result<()> {
        let check = |row: &rusqlite::Row| {
            let name = row.get_ref(0)?.as_str()?;
            Ok((folded_hash(name) != row.get::<_, i32>(1)?).then(|| name.to_owned()))
        };
        match self.select("SELECT name, folded_hash FROM players", [], check)?.into_iter().flatten().next() {
            Some(name) => Err(Error::Damaged(format!("the player {name:?} has the wrong hash"))),
            None => Ok(()),
        }
    }

    /// The ids and names of the players that may be `name` but for case and accents.
    pub(crate) fn players_like(&self, name: &str) -> Result<Vec<(u32, String)>> {
        self.select("SELECT id, name, checksum FROM players WHERE folded_hash = ?", [folded_hash(name)], |row| {
            let name: String = row.get(1)?;
            verify(&[&name], row.get(2)?).and(Ok((row.get(0)?, name)))
        })
    }

    /// The openings that games have been classified under, by id.
    pub(crate) fn openings(&self) -> Result<HashMap<u32, Opening>> {
        let read = |row: &rusqlite::Row| Ok((row.get(0)?, read_opening(row)?));
        Ok(self.select("SELECT * FROM openings", [], read)?.into_iter().collect())
    }

    pub(crate) fn opening(&self, id: u32) -> Result<Option<Opening>> {
        Ok(self.select("SELECT * FROM openings WHERE id = ?", [id], read_opening)?.pop())
    }

    pub(super) fn delete_name(&self, names: Names, id: u32) -> Result<()> {
        self.execute(&format!("DELETE FROM {} WHERE id = ?", names.table()), [id]).map(drop)
    }
}

/// Comments' words are folded in the same way.
#[test]
fn folded_text_has_a_known_hash() {
    let all: String = ('\u{80}'..=char::MAX).collect();
    assert_eq!(folded_hash(&all), 1_118_956_757, "raise INDEX_VERSION");
}
