//! The interned names: players, events and openings.

use foldhash::HashMap;

use super::Database;
use crate::Result;
use crate::openings::{Opening, OpeningId};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Names {
    Players,
    Events,
}

impl Names {
    fn table(self) -> &'static str {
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
        for (names, sums) in [(Names::Players, "checksum = ?2"), (Names::Events, "checksum = ?1, site_checksum = ?2")] {
            let read =
                |row: &rusqlite::Row| Ok((row.get::<_, u32>(0)?, row.get::<_, String>(1)?, row.get::<_, String>(2)?));
            let update = format!("UPDATE {} SET {sums} WHERE id = ?3", names.table());
            for (id, name, site) in self.select(
                &format!("SELECT id, name, {} FROM {}", names.site_and_checksum(), names.table()),
                [],
                read,
            )? {
                self.execute(&update, (checksum(&[&name]), checksum(&[&name, &site]), id))?;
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
    /// [`Error::Damaged`](crate::Error::Damaged) if one fails its checksum.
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

/// Empty texts have no memory, and `memcmp` can be very slow with such addresses.
fn is_same(one: &str, other: &str) -> bool {
    one.len() == other.len() && (one.is_empty() || one == other)
}

/// A name's id, and for an event its site.
type Interned = (u32, Box<str>);

/// Gives names their ids, adding those that are new.
pub(super) struct Interner {
    names: Names,
    known: HashMap<Box<str>, Interned>,
    /// Whether `known` is the whole table, so that a name that it lacks is new.
    complete: bool,
    bytes: usize,
    max_bytes: usize,
}

impl Interner {
    pub(super) fn new(database: &Database, names: Names, max_bytes: usize) -> Result<Interner> {
        let first = database.select_one::<i64>(&format!("SELECT 1 FROM {} LIMIT 1", names.table()), [])?;
        Ok(Interner { names, known: HashMap::default(), complete: first.is_none(), bytes: 0, max_bytes })
    }

    /// Drops what it remembers, after names were deleted.
    pub(super) fn forget(&mut self) {
        (self.known, self.bytes, self.complete) = (HashMap::default(), 0, false);
    }

    /// A name's id, and whether `site` is the one stored with it. A player has none.
    #[inline]
    pub(super) fn id(&mut self, database: &Database, name: &str, site: &str) -> Result<(u32, bool)> {
        match self.known.get(name) {
            Some((id, stored)) => Ok((*id, is_same(stored, site))),
            None => self.learn(database, name, site),
        }
    }

    fn learn(&mut self, database: &Database, name: &str, site: &str) -> Result<(u32, bool)> {
        let sum = checksum(&[name]);
        let select = match self.names {
            Names::Players => "SELECT id, '' FROM players WHERE checksum = ? AND name = ?",
            Names::Events => "SELECT id, site FROM events WHERE checksum = ? AND name = ?",
        };
        let read = |row: &rusqlite::Row| Ok((row.get(0)?, row.get(1)?));
        let stored: Option<Interned> =
            if self.complete { None } else { database.select(select, (sum, name), read)?.pop() };
        // A link is one game's, and must go when that game does.
        let usual_site = if site.contains("://") { "?" } else { site };
        let insert = || match self.names {
            Names::Players => database.execute("INSERT OR FAIL INTO players VALUES (NULL, ?, ?)", (name, sum)),
            Names::Events => {
                let row = (name, sum, usual_site, checksum(&[name, usual_site]));
                database.execute("INSERT OR FAIL INTO events VALUES (NULL, ?, ?, ?, ?)", row)
            }
        };
        let (id, stored) = stored.map_or_else(|| insert().map(|id| (id as u32, usual_site.into())), Ok)?;
        self.bytes += name.len() + stored.len() + 112;
        if self.bytes > self.max_bytes {
            self.forget();
        }
        let is_same = is_same(&stored, site);
        self.known.insert(name.into(), (id, stored));
        Ok((id, is_same))
    }
}

/// Gives openings their ids. A database keeps its own copy of each name, so that it outlives
/// changes to the table.
#[derive(Default)]
pub(super) struct OpeningInterner(HashMap<OpeningId, u32>);

impl OpeningInterner {
    pub(super) fn id(&mut self, database: &Database, named: OpeningId) -> Result<u32> {
        if let Some(&id) = self.0.get(&named) {
            return Ok(id);
        }
        let row = [named.eco(), named.name()];
        let id = match database.select_one("SELECT id FROM openings WHERE eco = ? AND name = ?", row)? {
            Some(id) => id,
            None => database.execute("INSERT INTO openings VALUES (NULL, ?, ?, ?)", (row[0], row[1], checksum(&row)))?
                as u32,
        };
        self.0.insert(named, id);
        Ok(id)
    }
}
