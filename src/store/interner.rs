//! Gives names their ids as games are written, adding those that are new.

use std::hash::BuildHasher;

use foldhash::HashMap;
use hashbrown::HashTable;

use super::names::{checksum, folded_hash};
use super::{Database, Names};
use crate::Result;
use crate::openings::OpeningId;

/// A name and the site that follows it in [`Interner::text`]. A player's site is empty.
#[derive(Clone, Copy)]
struct KnownName {
    id: u32,
    start: u32,
    site: u32,
    end: u32,
}

impl KnownName {
    fn name(self, text: &[u8]) -> &[u8] {
        &text[self.start as usize..self.site as usize]
    }
}

/// The players or the events that have been met. They share one buffer, since a server's archive has millions.
pub(super) struct Interner {
    names: Names,
    known: HashTable<KnownName>,
    text: Vec<u8>,
    hasher: foldhash::fast::RandomState,
    /// Whether `known` is the whole table, so that a name that it lacks is new.
    complete: bool,
    max_bytes: usize,
}

impl Interner {
    pub(super) fn new(database: &Database, names: Names, max_bytes: usize) -> Result<Interner> {
        let first = database.select_one::<i64>(&format!("SELECT 1 FROM {} LIMIT 1", names.table()), [])?;
        Ok(Interner {
            names,
            known: HashTable::new(),
            text: Vec::new(),
            hasher: Default::default(),
            complete: first.is_none(),
            max_bytes: max_bytes.min(1 << 31),
        })
    }

    /// Drops what it remembers, after names were deleted.
    pub(super) fn forget(&mut self) {
        self.known.clear();
        self.text.clear();
        self.complete = false;
    }

    /// A name's id, and whether `site` is the one stored with it.
    #[inline]
    pub(super) fn id(&mut self, database: &Database, name: &str, site: &str) -> Result<(u32, bool)> {
        let hash = self.hasher.hash_one(name.as_bytes());
        let known = match self.known.find(hash, |known| known.name(&self.text) == name.as_bytes()) {
            Some(known) => *known,
            None => self.learn(database, hash, name, site)?,
        };
        let stored = &self.text[known.site as usize..known.end as usize];
        // Empty texts may have no memory, and `memcmp` can be very slow with such addresses.
        Ok((known.id, stored.len() == site.len() && (site.is_empty() || stored == site.as_bytes())))
    }

    fn learn(&mut self, database: &Database, hash: u64, name: &str, site: &str) -> Result<KnownName> {
        let sum = checksum(&[name]);
        let (select, lookup) = match self.names {
            Names::Players => ("SELECT id, '' FROM players WHERE folded_hash = ? AND name = ?", folded_hash(name)),
            Names::Events => ("SELECT id, site FROM events WHERE checksum = ? AND name = ?", sum),
        };
        let read = |row: &rusqlite::Row| Ok((row.get(0)?, row.get(1)?));
        let stored: Option<(u32, String)> =
            if self.complete { None } else { database.select(select, (lookup, name), read)?.pop() };
        // A link is one game's, and must go when that game does.
        let usual_site = if site.contains("://") { "?" } else { site };
        let (id, site) = match (&stored, self.names) {
            (Some((id, site)), _) => (*id, site.as_str()),
            (None, Names::Players) => (
                database.execute("INSERT OR FAIL INTO players VALUES (NULL, ?, ?, ?)", (name, sum, lookup))? as u32,
                "",
            ),
            (None, Names::Events) => {
                let row = (name, sum, usual_site, checksum(&[name, usual_site]));
                (database.execute("INSERT OR FAIL INTO events VALUES (NULL, ?, ?, ?, ?)", row)? as u32, usual_site)
            }
        };
        // A table that has just doubled is under half full.
        if self.text.len() + self.known.len() * 5 / 2 * size_of::<KnownName>() > self.max_bytes {
            self.forget();
        }
        let Interner { known, text, hasher, .. } = self;
        let [start, site, end] = ["", name, site].map(|part| {
            text.extend(part.as_bytes());
            text.len() as u32
        });
        Ok(*known
            .insert_unique(hash, KnownName { id, start, site, end }, |known| hasher.hash_one(known.name(text)))
            .get())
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
