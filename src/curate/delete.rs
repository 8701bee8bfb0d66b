//! Plans the deletion of games, and of whole imports.

use serde::Serialize;

use crate::Result;
use crate::query::{Filter, Selection};
use crate::store::{Database, Id, Plan, SourceId};

/// What a deletion is aimed at, beyond the games selected. A source that is aimed at and loses all
/// its games is forgotten, so that it can be imported again.
#[derive(Clone, Copy, Debug)]
pub enum Scope<'a> {
    /// The games alone.
    Games,
    /// Some of the games of the sources with this name.
    Within(&'a str),
    /// The sources with this name, which are taken back. A game that another source has stays.
    Sources(&'a str),
    /// Every game and every source.
    Everything,
}

/// What a deletion comes to.
#[derive(Debug, Serialize)]
#[non_exhaustive]
pub struct Deleted {
    /// The games that go.
    pub removed: u64,
    /// The games that stay.
    pub left: u64,
    /// Of the games that stay, those of a forgotten source that another source has too.
    pub shared: u64,
    /// Of those, the games that go back to an earlier version, since only a forgotten source has their correction.
    pub reverted: u64,
    /// The paths or names of the sources that are forgotten.
    pub forgotten: Vec<String>,
    /// The games that those had set aside, which go with them.
    pub rejects: u64,
    /// Where a source is forgotten: the others that lost games in a database of format 1, which did not record
    /// whether those were copies of the games that go now.
    pub incomplete: Vec<String>,
}

fn ids_from(database: &Database, source: &str) -> Result<Vec<Id>> {
    Selection::new(database, &Filter::default().with("source", source)?, &())?.ids()
}

/// Plans the deletion of the selected games. `description` is for the history.
///
/// # Errors
/// As for [`Database::search`].
pub fn delete(selection: &Selection, scope: Scope, description: &str) -> Result<(Plan, Deleted)> {
    let (database, ids) = (selection.database(), selection.ids()?);
    let (sources, selected) = (database.sources()?, ids.len() as u64);
    let forgotten: Vec<SourceId> = match scope {
        Scope::Games => Vec::new(),
        Scope::Within(name) if ids.is_empty() || ids != ids_from(database, name)? => Vec::new(),
        Scope::Within(name) | Scope::Sources(name) => database.sources_named(name)?,
        Scope::Everything => sources.iter().map(|(id, _)| *id).collect(),
    };
    let is_forgotten: foldhash::HashSet<_> = forgotten.iter().copied().collect();
    let mut plan = Plan::new(database, "delete", description)?;
    for id in ids {
        let stays = matches!(scope, Scope::Sources(_))
            && database.sources_of(id)?.iter().any(|source| !is_forgotten.contains(source));
        if !stays {
            plan.remove(id.into())?;
        }
    }
    let removed = plan.length;
    let incomplete = if forgotten.is_empty() || removed == 0 { Vec::new() } else { database.incomplete_sources()? };
    let names = |is_wanted: &dyn Fn(&SourceId) -> bool| {
        let wanted = sources.iter().filter(|(id, _)| is_wanted(id));
        wanted.map(|(_, name)| name.as_deref().unwrap_or("stdin").to_owned()).collect()
    };
    if matches!(scope, Scope::Sources(_)) {
        plan.reverted_games = database.games_corrected_only_by(&forgotten)?;
    }
    let deleted = Deleted {
        removed,
        left: database.game_count()? - removed,
        shared: selected - removed,
        reverted: plan.reverted_games.len() as u64,
        forgotten: names(&|id| is_forgotten.contains(id)),
        rejects: forgotten.iter().map(|&id| Ok(database.rejects_of(id)?.len() as u64)).sum::<Result<_>>()?,
        incomplete: names(&|id| incomplete.contains(id) && !is_forgotten.contains(id)),
    };
    plan.forgotten_sources = forgotten;
    Ok((plan, deleted))
}
