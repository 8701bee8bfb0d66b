//! Turns proposals into aliases, and renames the players of the games.

use std::collections::BTreeMap;
use std::ops::ControlFlow;

use foldhash::{HashMap, HashSet};
use serde::Serialize;

use super::{Action, Proposal};
use crate::curate::CHUNK;
use crate::diagnostics::{Observer, Progress, check_cancelled};
use crate::game::Tags;
use crate::query::{Filter, Selection};
use crate::store::{Alias, Column, Database, Id, Names, Plan, Revision};
use crate::{Error, Result, pipeline};

type Aliases = HashMap<String, String>;

const SIDES: [&str; 2] = ["White", "Black"];

#[derive(Debug, Default, Serialize)]
pub struct Renamed {
    /// The spellings that now stand for another name, or for a different one.
    pub merged: u64,
    /// The spellings that stand for themselves again.
    pub parted: u64,
    /// The games in which a name changes.
    pub games: u64,
    /// The line and the text of each spelling that no game has.
    #[serde(skip)]
    pub unused: Vec<(u64, String)>,
}

/// Gives the players their chosen names, and keeps what was written as `OriginalWhite` and `OriginalBlack`.
pub fn apply_aliases(tags: &mut Tags, aliases: &Aliases) {
    for tag in SIDES.into_iter().filter(|_| !aliases.is_empty()) {
        if let Some((spelling, name)) = tags.get(tag).and_then(|spelling| aliases.get_key_value(spelling)) {
            // A game renamed in another database has an original already, which moves one step back.
            tags.rewrite(&format!("Original{tag}"), spelling);
            tags.set(tag, name);
        }
    }
}

/// The reverse of [`apply_aliases`].
fn restore(tags: &mut Tags, aliases: &Aliases) {
    for side in SIDES {
        let (mut tag, mut original) = (side.to_owned(), format!("Original{side}"));
        if tags
            .get(&original)
            .and_then(|spelling| aliases.get(spelling))
            .is_none_or(|name| tags.get(side) != Some(name))
        {
            continue;
        }
        while let Some(value) = tags.get(&original).map(str::to_owned) {
            tags.set(&tag, &value);
            (original, tag) = (format!("Original{original}"), original);
        }
        let all = std::mem::take(tags);
        all.iter().filter(|(name, _)| *name != tag).for_each(|(name, value)| tags.push(name, value));
    }
}

/// Editors and spreadsheets do not keep spaces faithfully.
fn tidy(name: &str) -> String {
    name.split_whitespace().collect::<Vec<_>>().join(" ")
}

/// Where a chain of links ends, or else the circle that it comes to.
fn follow<'a>(links: &BTreeMap<&'a str, (&'a str, u64)>, start: &'a str) -> Result<&'a str, Vec<&'a str>> {
    let (mut path, mut seen) = (vec![start], HashSet::default());
    while let Some(&(next, _)) = links.get(path[path.len() - 1]) {
        if !seen.insert(next) {
            return Err(path.into_iter().skip(1).skip_while(|name| *name != next).collect());
        }
        path.push(next);
    }
    Ok(path[path.len() - 1])
}

/// The aliases after some proposals. No name among them is itself a spelling.
fn resolve(old: &Aliases, proposals: &[Proposal]) -> Result<Aliases, Vec<String>> {
    let of = |action| proposals.iter().filter(move |one| one.action == action && one.spelling != one.name);
    let (mut stated, mut faults) = (BTreeMap::new(), Vec::new());
    for Proposal { spelling, name, line, .. } in of(Action::Merge) {
        stated.entry(&**spelling).or_insert((&**name, *line));
    }
    let mut links: BTreeMap<_, _> = old.iter().map(|(spelling, name)| (&**spelling, (&**name, 0))).collect();
    for Proposal { spelling, name, .. } in of(Action::Apart) {
        if old.get(spelling) == Some(old.get(name).unwrap_or(name)) {
            links.remove(&**spelling);
        }
    }
    // To merge a name into one of its own spellings turns that alias round.
    for (spelling, (name, _)) in &stated {
        if old.get(*name).is_some_and(|target| target == spelling) {
            links.remove(name);
        }
    }
    links.extend(&stated);
    let (mut aliases, mut circling) = (Aliases::default(), HashSet::default());
    for &spelling in links.keys() {
        match follow(&links, spelling) {
            Ok(name) => drop(aliases.insert(spelling.to_owned(), name.to_owned())),
            Err(circle) if !circling.contains(circle[0]) => {
                let lines = circle.iter().map(|name| links[name].1).filter(|&line| line > 0);
                let lines: Vec<_> = lines.map(|line| line.to_string()).collect();
                faults.push(format!("lines {}: these names lead round in a circle: {circle:?}", lines.join(", ")));
                circling.extend(circle);
            }
            Err(_) => {}
        }
    }
    for Proposal { spelling, name, line, .. } in of(Action::Merge) {
        let (first, first_line) = stated[&**spelling];
        if aliases.get(spelling).is_some_and(|end| end != aliases.get(name).unwrap_or(name)) {
            faults.push(format!("line {line}: {spelling:?} cannot be {name:?}; line {first_line} makes it {first:?}"));
        }
    }
    if faults.is_empty() { Ok(aliases) } else { Err(faults) }
}

/// The games in which either player has one of some ids.
fn games_of(database: &Database, players: &HashSet<u32>) -> Result<Vec<Id>> {
    let mut ids = Vec::new();
    Selection::new(database, &Filter::default(), &())?.each_segment(|segment, columns, offsets| {
        let sides = [columns.get(Column::White)?, columns.get(Column::Black)?];
        let plays = |offset: &&u32| sides.iter().any(|side| players.contains(&side.get(**offset)));
        ids.extend(offsets.iter().filter(plays).map(|&offset| segment.id_at(offset)));
        Ok(ControlFlow::Continue(()))
    })?;
    Ok(ids)
}

/// Plans the aliases that some proposals come to, and the renaming of the games.
///
/// `file` is what to call the proposals in an error, which lists all those that contradict each other.
pub fn apply(
    database: &Database,
    mut proposals: Vec<Proposal>,
    file: &str,
    observer: &dyn Observer,
) -> Result<(Plan, Renamed)> {
    let _snapshot = database.snapshot()?;
    let (old, mut players) = (database.aliases()?, HashMap::default());
    database.each_name(Names::Players, |id, name| _ = players.insert(name.to_owned(), id))?;
    let is_known = |name: &str| players.contains_key(name) || old.contains_key(name);
    let untidy: BTreeMap<_, _> =
        players.keys().chain(old.keys()).filter(|name| tidy(name) != **name).map(|name| (name, tidy(name))).collect();
    let untidy: HashMap<_, _> = untidy.into_iter().map(|(name, tidy)| (tidy, name)).collect();
    for name in proposals.iter_mut().flat_map(|one| [&mut one.spelling, &mut one.name]).filter(|name| !is_known(name)) {
        let plain = tidy(name);
        *name = untidy.get(&plain).filter(|_| !is_known(&plain)).map_or_else(|| plain.clone(), |&name| name.clone());
    }
    let garbled =
        |one: &&Proposal| one.action == Action::Merge && !is_known(&one.name) && one.name.contains(char::is_control);
    let fault = |one: &Proposal| format!("line {}: the name {:?} has a control character", one.line, one.name);
    let faults: Vec<_> = proposals.iter().filter(garbled).map(fault).collect();
    if !faults.is_empty() {
        return Err(super::faulty(file, &faults));
    }
    let new = resolve(&old, &proposals).map_err(|faults| super::faulty(file, &faults))?;

    let changed: HashSet<_> =
        old.keys().chain(new.keys()).filter(|spelling| old.get(*spelling) != new.get(*spelling)).collect();
    let parted = changed.iter().filter(|spelling| !new.contains_key(**spelling)).count() as u64;
    let named: HashSet<_> = proposals.iter().map(|one| &one.name).collect();
    let unused = proposals
        .iter()
        .filter(|one| one.action != Action::Doubt && !is_known(&one.spelling) && !named.contains(&one.spelling));
    let unused = unused.map(|one| (one.line, one.spelling.clone())).collect();
    let mut renamed = Renamed { merged: changed.len() as u64 - parted, parted, games: 0, unused };

    let bearers = changed.iter().filter_map(|&spelling| players.get(old.get(spelling).unwrap_or(spelling)));
    let (ids, mut done) = (games_of(database, &bearers.copied().collect())?, 0);
    let rename = |ids: &[Id]| {
        let mut games = Vec::new();
        for row in database.rows(ids)?.iter() {
            let mut game = row.game()?;
            let before = SIDES.map(|tag| game.tags.get(tag).map(str::to_owned));
            let read = Revision::of(&game);
            restore(&mut game.tags, &old);
            apply_aliases(&mut game.tags, &new);
            if SIDES.iter().zip(before).any(|(tag, name)| game.tags.get(tag) != name.as_deref()) {
                games.push((row.id(), read, game));
            }
        }
        Ok::<_, Error>((ids.len() as u64, games))
    };
    let mut plan = Plan::new(database, "names", file)?;
    pipeline::map_ordered(ids.chunks(CHUNK).collect(), rename, |(read, games)| {
        renamed.games += games.len() as u64;
        games.iter().try_for_each(|(id, read, game)| plan.replace((*id).into(), *read, game))?;
        done += read;
        observer.progress(Progress::of_games(done, ids.len() as u64));
        check_cancelled(observer)
    })?;
    let aliases =
        new.iter().map(|(spelling, name)| Alias { spelling: spelling.clone(), name: name.clone(), fide_id: None });
    plan.aliases = (!changed.is_empty()).then(|| aliases.collect());
    Ok((plan, renamed))
}
