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

impl Database {
    /// Shows `visit` every id and name. It must not use the database.
    pub(crate) fn each_name(&self, names: Names, mut visit: impl FnMut(u32, &str)) -> Result<()> {
        let link = self.link();
        let mut statement = link.prepare_cached(&format!("SELECT id, name FROM {} NOT INDEXED", names.table()))?;
        let mut rows = statement.query([])?;
        while let Some(row) = rows.next()? {
            visit(row.get(0)?, row.get_ref(1)?.as_str().map_err(rusqlite::Error::from)?);
        }
        Ok(())
    }

    /// The openings that games have been classified under, by id.
    pub(crate) fn openings(&self) -> Result<HashMap<u32, Opening>> {
        let read = |row: &rusqlite::Row| Ok((row.get(0)?, Opening { eco: row.get(1)?, name: row.get(2)? }));
        Ok(self.select("SELECT id, eco, name FROM openings", [], read)?.into_iter().collect())
    }

    pub(crate) fn opening(&self, id: u32) -> Result<Option<Opening>> {
        let read = |row: &rusqlite::Row| Ok(Opening { eco: row.get(0)?, name: row.get(1)? });
        Ok(self.select("SELECT eco, name FROM openings WHERE id = ?", [id], read)?.pop())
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
            insert: format!("INSERT INTO {table} (name) VALUES (?)"),
        })
    }

    #[inline]
    pub(super) fn id(&mut self, database: &Database, name: &str) -> Result<u32> {
        if let Some(&id) = self.ids.get(name) {
            return Ok(id);
        }
        let stored = if self.complete { None } else { database.select_one(&self.select, [name])? };
        let id = stored.map_or_else(|| database.execute(&self.insert, [name]).map(|id| id as u32), Ok)?;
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
            None => database.execute("INSERT INTO openings (eco, name) VALUES (?, ?)", row)? as u32,
        };
        self.0.insert(named, id);
        Ok(id)
    }
}
