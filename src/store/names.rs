//! The interned names: players, events and openings.

use foldhash::HashMap;

use super::Database;
use crate::Result;
use crate::openings::{Named, Opening};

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
}

/// The checksum of a row's texts.
fn checksum(texts: &[&str]) -> i32 {
    texts.iter().fold(0, |sum, text| xxhash_rust::xxh3::xxh3_64_with_seed(text.as_bytes(), sum)) as i32
}

/// An error of a kind that is reported as damage.
fn verify(texts: &[&str], stored: i32) -> rusqlite::Result<()> {
    let fault = || {
        rusqlite::Error::SqliteFailure(
            rusqlite::ffi::Error::new(rusqlite::ffi::SQLITE_CORRUPT),
            Some(format!("the name {texts:?} fails its checksum")),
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
        self.link().execute_batch(
            "DELETE FROM players WHERE id NOT IN (SELECT white FROM game_rows UNION SELECT black FROM game_rows);
             DELETE FROM events WHERE id NOT IN (SELECT event FROM game_rows)",
        )?;
        for table in ["players", "events"] {
            for (id, name) in self.select(&format!("SELECT id, name FROM {table}"), [], |row| {
                Ok((row.get::<_, u32>(0)?, row.get::<_, String>(1)?))
            })? {
                self.execute(
                    &format!("UPDATE {table} SET checksum = ?1 WHERE id = ?2 AND checksum IS NOT ?1"),
                    (checksum(&[&name]), id),
                )?;
            }
        }
        // No game vouches for an opening's name, but its checksum finds it in our own table.
        for named in Named::all() {
            let sql = "UPDATE OR IGNORE openings SET eco = ?1, name = ?2 WHERE checksum = ?3 AND (eco IS NOT ?1 OR name IS NOT ?2)";
            self.execute(sql, (named.eco(), named.name(), checksum(&[named.eco(), named.name()])))?;
        }
        Ok(())
    }

    /// Shows `visit` every id and name. It must not use the database.
    pub(crate) fn each_name(&self, names: Names, mut visit: impl FnMut(u32, &str)) -> Result<()> {
        let link = self.link();
        let mut statement = link.prepare_cached(&format!("SELECT id, name, checksum FROM {}", names.table()))?;
        let mut rows = statement.query([])?;
        while let Some(row) = rows.next()? {
            let name = row.get_ref(1)?.as_str().map_err(rusqlite::Error::from)?;
            verify(&[name], row.get(2)?)?;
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

    /// Each spelling that stands for another name, and that name.
    pub(crate) fn aliases(&self) -> Result<HashMap<String, String>> {
        Ok(self
            .select("SELECT spelling, name FROM aliases", [], |row| Ok((row.get(0)?, row.get(1)?)))?
            .into_iter()
            .collect())
    }
}

/// Gives names their ids, adding those that are new.
pub(super) struct Interner {
    ids: HashMap<Box<str>, u32>,
    /// Whether `ids` is the whole table, so that a name that it lacks is new.
    complete: bool,
    bytes: usize,
    max_bytes: usize,
    select: String,
    insert: String,
}

impl Interner {
    pub(super) fn new(database: &Database, names: Names, max_bytes: usize) -> Result<Interner> {
        let table = names.table();
        Ok(Interner {
            ids: HashMap::default(),
            complete: database.select_one::<i64>(&format!("SELECT 1 FROM {table} LIMIT 1"), [])?.is_none(),
            bytes: 0,
            max_bytes,
            select: format!("SELECT id FROM {table} WHERE name = ?"),
            insert: format!("INSERT INTO {table} (name, checksum) VALUES (?, ?)"),
        })
    }

    #[inline]
    pub(super) fn id(&mut self, database: &Database, name: &str) -> Result<u32> {
        if let Some(&id) = self.ids.get(name) {
            return Ok(id);
        }
        let stored = if self.complete { None } else { database.select_one(&self.select, [name])? };
        let id =
            stored.map_or_else(|| database.execute(&self.insert, (name, checksum(&[name]))).map(|id| id as u32), Ok)?;
        self.bytes += name.len() + 80;
        if self.bytes > self.max_bytes {
            (self.ids, self.bytes, self.complete) = (HashMap::default(), 0, false);
        }
        self.ids.insert(name.into(), id);
        Ok(id)
    }
}

/// Gives openings their ids. A database keeps its own copy of each name, so that it outlives
/// changes to the table.
#[derive(Default)]
pub(super) struct OpeningInterner(HashMap<Named, u32>);

impl OpeningInterner {
    pub(super) fn id(&mut self, database: &Database, named: Named) -> Result<u32> {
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
