//! Deletes games, and takes back whole imports.

use std::ops::ControlFlow;

use foldhash::HashMap;
use serde::Serialize;

use crate::Result;
use crate::query::{Filter, Selection};
use crate::store::{Column, Database, Writer};

/// What a deletion is aimed at, beyond the games selected. A source that is aimed at and loses all
/// its games is forgotten, so that it can be imported again.
#[derive(Clone, Copy, Debug)]
pub enum Scope<'a> {
    Games,
    /// Some of the games of these sources.
    Within(&'a str),
    /// These sources, even those that have only rejects or have lost all their games already.
    Sources(&'a str),
    Everything,
}

#[derive(Debug, Serialize)]
pub struct Deleted {
    pub removed: u64,
    /// The games that stay.
    pub left: u64,
    /// The paths or names of the sources that are forgotten.
    pub forgotten: Vec<String>,
    /// The games that those had set aside, which go with them.
    pub rejects: u64,
    /// Where a source is forgotten: the others that have lost games, perhaps as copies of those that go now.
    pub incomplete: Vec<String>,
}

fn games_by_source(selection: &Selection) -> Result<HashMap<u32, u64>> {
    let mut games = HashMap::default();
    selection.each_segment(|_, columns, offsets| {
        let sources = columns.get(Column::Source)?;
        offsets.iter().for_each(|&offset| *games.entry(sources.get(offset)).or_default() += 1);
        Ok(ControlFlow::Continue(()))
    })?;
    Ok(games)
}

/// Says what deleting the selected games comes to. With a `writer`, it deletes them.
pub fn delete(
    database: &Database,
    selection: &Selection,
    scope: Scope,
    writer: Option<&mut Writer>,
) -> Result<Deleted> {
    let (going, all) =
        (games_by_source(selection)?, games_by_source(&Selection::new(database, &Filter::default(), &())?)?);
    let sources = database.sources()?;
    let named = match scope {
        Scope::Games => Vec::new(),
        Scope::Within(name) => database.sources_named(name)?.into_iter().filter(|id| going.contains_key(id)).collect(),
        Scope::Sources(name) => database.sources_named(name)?,
        Scope::Everything => sources.iter().map(|(id, _)| *id).collect(),
    };
    let named: foldhash::HashSet<_> = named.into_iter().collect();
    let (forgotten, mut others): (Vec<_>, Vec<_>) =
        sources.into_iter().partition(|(id, _)| named.contains(id) && going.get(id) == all.get(id));
    let ids: Vec<_> = forgotten.iter().map(|(id, _)| *id).collect();
    let removed = going.values().sum();
    let supplied = if ids.is_empty() || removed == 0 { HashMap::default() } else { database.supplied()? };
    others.retain(|(id, _)| supplied.get(id).is_some_and(|games| games > all.get(id).unwrap_or(&0)));
    let names = |sources: Vec<(u32, Option<String>)>| {
        sources.into_iter().map(|(_, name)| name.unwrap_or_else(|| "stdin".to_owned())).collect()
    };
    let deleted = Deleted {
        removed,
        left: all.values().sum::<u64>() - removed,
        rejects: database.count_rejects(&ids)?,
        forgotten: names(forgotten),
        incomplete: names(others),
    };
    if let Some(writer) = writer {
        selection.ids()?.into_iter().try_for_each(|id| writer.delete_game(id))?;
        writer.forget_sources(&ids)?;
    }
    Ok(deleted)
}
