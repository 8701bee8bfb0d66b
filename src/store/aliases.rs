//! The `aliases` table.

use foldhash::HashMap;

use super::names::{checksum, verify};
use super::undo::Table;
use super::{Database, Writer};
use crate::Result;

/// A spelling that stands for another name, in imports and in queries.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Alias {
    /// As files have it.
    pub spelling: String,
    /// The name that games are given.
    pub name: String,
    /// The player's FIDE id, where it is known.
    pub fide_id: Option<u32>,
}

impl Alias {
    fn id_text(&self) -> String {
        self.fide_id.map(|id| id.to_string()).unwrap_or_default()
    }
}

pub(super) fn read_alias(row: &rusqlite::Row) -> rusqlite::Result<Alias> {
    let alias = Alias { spelling: row.get("spelling")?, name: row.get("name")?, fide_id: row.get("fide_id")? };
    verify(&[&alias.spelling, &alias.name, &alias.id_text()], row.get("checksum")?).map(|()| alias)
}

impl Database {
    /// The aliases in force, in order of name.
    ///
    /// # Errors
    /// [`Error::Damaged`](crate::Error::Damaged) if one fails its checksum.
    pub fn alias_list(&self) -> Result<Vec<Alias>> {
        self.select("SELECT * FROM aliases ORDER BY name, spelling", [], read_alias)
    }

    /// Each spelling that stands for another name, and that name.
    pub(crate) fn aliases(&self) -> Result<HashMap<String, String>> {
        Ok(self.alias_list()?.into_iter().map(|alias| (alias.spelling, alias.name)).collect())
    }
}

impl Writer<'_> {
    /// Replaces all the aliases.
    pub(crate) fn set_aliases(&mut self, aliases: &[Alias]) -> Result<()> {
        self.delete_rows(Table::Aliases, "true", [])?;
        aliases.iter().try_for_each(|alias| {
            let sum = checksum(&[&alias.spelling, &alias.name, &alias.id_text()]);
            self.insert_row(Table::Aliases, "(NULL, ?, ?, ?, ?)", (&alias.spelling, &alias.name, alias.fide_id, sum))
                .map(drop)
        })
    }
}
