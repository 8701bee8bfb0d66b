//! Turns proposals into aliases, and renames the players of the games.

use std::collections::{BTreeMap, BTreeSet};

use foldhash::{HashMap, HashSet};
use serde::Serialize;

use super::{Action, Aliases, Proposal};
use crate::curate::CHUNK;
use crate::diagnostics::{Observer, Progress, check_cancelled};
use crate::game::{Game, GameId};
use crate::names::Spelling;
use crate::notation::single_spaced;
use crate::query::SpellingId;
use crate::store::{Alias, Database, Plan, Revision};
use crate::{Result, pipeline};

/// Each spelling, and the name that it stands for.
type Names = HashMap<String, String>;

/// What some proposals come to.
#[derive(Debug, Default, Serialize)]
#[non_exhaustive]
pub struct Renamed {
    /// The spellings that now stand for another name, or for a different one.
    pub merged: u64,
    /// The spellings that stand for themselves again.
    pub parted: u64,
    /// The games in which a name changes.
    pub games: u64,
    /// The games in which a spelling stays, because its player has another FIDE id.
    pub namesakes: u64,
    /// The line and the text of each spelling that no game has.
    #[serde(skip)]
    pub unused: Vec<(u64, String)>,
}

/// Spaces each name that is not `known` as a known one is spaced, or else singly. Editors and spreadsheets do not
/// keep spaces faithfully.
fn respace(proposals: &mut [Proposal], known: &BTreeSet<&str>) {
    let by_spacing: HashMap<_, _> = known.iter().map(|&name| (single_spaced(name), name)).collect();
    let names = proposals.iter_mut().flat_map(|one| [&mut one.spelling, &mut one.name]);
    for name in names.filter(|name| !known.contains(name.as_str())) {
        *name = single_spaced(name);
        if let Some(stored) = by_spacing.get(name.as_str()).filter(|_| !known.contains(name.as_str())) {
            *name = (*stored).to_owned();
        }
    }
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
fn resolve(old: &Names, proposals: &[Proposal]) -> Result<Names, Vec<String>> {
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
    let (mut aliases, mut circling) = (Names::default(), HashSet::default());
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

/// The spellings of the games that some proposals or aliases mention, however each is spaced.
fn mentioned(database: &Database, proposals: &[Proposal], old: &Names) -> Result<HashMap<String, SpellingId>> {
    let pairs = proposals.iter().map(|one| (&one.spelling, &one.name)).chain(old);
    let wanted: HashSet<_> =
        pairs.flat_map(|(spelling, name)| [single_spaced(spelling), single_spaced(name)]).collect();
    let mut players = HashMap::default();
    database.each_spelling(|id, name| {
        players.extend(wanted.contains(&single_spaced(name)).then(|| (name.to_owned(), id)))
    })?;
    Ok(players)
}

/// The FIDE id of the player whom an alias is for. It is one of the name's ids, or if that has none, the spelling's.
/// One that both have is preferred, and then the one in most games. `bearers` are in alphabetical order.
fn players_id(bearers: &[Spelling], name: &str, spelling: &str) -> Option<u32> {
    let ids = |text: &str| -> Vec<_> {
        let from = &bearers[bearers.partition_point(|one| *one.text < *text)..];
        let same = from.iter().take_while(|one| one.text == text);
        same.filter_map(|one| Some((*one.career.fide_ids.first()?, one.career.games))).collect()
    };
    let (of_name, of_spelling) = (ids(name), ids(spelling));
    let rank = |&&(id, games): &&(u64, u64)| (of_spelling.iter().any(|other| other.0 == id), games);
    let (id, _) = of_name.iter().max_by_key(rank).or_else(|| of_spelling.iter().max_by_key(rank))?;
    u32::try_from(*id).ok()
}

/// Plans the aliases that some proposals come to, and the renaming of the games.
///
/// # Errors
/// [`Error::Input`](crate::Error::Input), under the name `file`, lists all the proposals that contradict each other.
pub fn apply(
    database: &Database,
    mut proposals: Vec<Proposal>,
    file: &str,
    observer: &dyn Observer,
) -> Result<(Plan, Renamed)> {
    let _snapshot = database.snapshot()?;
    let (old, old_aliases) = (database.aliases()?, Aliases::new(database.alias_list()?));
    let players = mentioned(database, &proposals, &old)?;
    let is_known = |name: &str| players.contains_key(name) || old.contains_key(name);
    respace(&mut proposals, &players.keys().chain(old.keys()).map(String::as_str).collect());
    let fault = |Proposal { name, line, .. }: &Proposal| match name {
        _ if name.contains(char::is_control) => Some(format!("line {line}: the name {name:?} has a control character")),
        _ if name != "?" && name.contains(['?', char::REPLACEMENT_CHARACTER]) => {
            Some(format!("line {line}: the name {name:?} seems to have lost a letter; save the file as UTF-8"))
        }
        _ => None,
    };
    let new_names = proposals.iter().filter(|one| one.action == Action::Merge && !is_known(&one.name));
    let faults: Vec<_> = new_names.filter_map(fault).collect();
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
    let mut renamed = Renamed { merged: changed.len() as u64 - parted, parted, unused, ..Renamed::default() };

    // The games of a spelling are under its old name until the plan is applied.
    let with_id = |name: &String| Some((name.clone(), *players.get(name)?));
    let renamed_now = || changed.iter().flat_map(|&spelling| [Some(spelling), old.get(spelling)]).flatten();
    let targets = changed.iter().filter_map(|&spelling| new.get(spelling));
    let bearers = database.careers(&renamed_now().chain(targets).filter_map(with_id).collect())?.by_bearer();
    let alias = |(spelling, name): (&String, &String)| {
        let known = old_aliases.get(spelling).and_then(|alias| alias.fide_id);
        let found = changed.contains(spelling).then(|| players_id(&bearers, name, spelling)).flatten();
        Alias { spelling: spelling.clone(), name: name.clone(), fide_id: found.or(known) }
    };
    let list: Vec<_> = new.iter().map(alias).collect();
    let new_aliases = Aliases::new(list.clone());

    let ids = database.games_of(&renamed_now().filter_map(|name| players.get(name).copied()).collect())?;
    let names = |game: &Game| ["White", "Black"].map(|tag| game.tags.get(tag).map(str::to_owned));
    let rename = |(id, mut game): (GameId, Game)| {
        let (before, read) = (names(&game), Revision::of(&game));
        old_aliases.restore(&mut game.tags);
        let has_namesake = new_aliases.apply(&mut game.tags);
        (has_namesake, (names(&game) != before).then_some((id, read, game)))
    };
    let work = |ids: &[GameId]| Ok(database.whole_games(ids)?.into_iter().map(rename).collect::<Vec<_>>());
    let (mut plan, mut done) = (Plan::new(database, "names", file)?, 0);
    pipeline::map_ordered(ids.chunks(CHUNK).collect(), work, |games| {
        done += games.len() as u64;
        for (has_namesake, changed) in games {
            renamed.namesakes += u64::from(has_namesake);
            renamed.games += u64::from(changed.is_some());
            changed.map_or(Ok(()), |(id, read, game)| plan.replace(id, read, &game))?;
        }
        observer.progress(Progress::of_games(done, ids.len() as u64));
        check_cancelled(observer)
    })?;
    plan.aliases = (!changed.is_empty()).then_some(list);
    Ok((plan, renamed))
}
