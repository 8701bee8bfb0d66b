//! Which of a database's players a name means.

use std::ops::ControlFlow;

use foldhash::{HashMap, HashSet};
use serde::Serialize;

use super::{CHUNK, Filter, Selection};
use crate::diagnostics::{Observer, Progress, check_cancelled};
use crate::game::Tags;
use crate::names::{Careers, Fit, Match, Name, NameQuery, People, Person, Proof, Spelling, fide_id};
use crate::rules::Color;
use crate::store::{Column, Database, Id, Names};
use crate::{Result, pipeline};

/// What a player's name in a filter was taken to mean.
#[derive(Clone, Debug, Serialize)]
pub struct NameMatch {
    /// The name as it was given.
    pub asked: String,
    /// The names in the database that fit, in alphabetical order.
    pub spellings: Vec<String>,
    /// Other names that may be the player's; or, where none fits, those that come nearest.
    pub suggestions: Vec<String>,
}

impl Database {
    /// Each name that fits a query at all, by its letters or through an alias, with its id.
    pub(super) fn names_like(&self, query: &NameQuery) -> Result<HashMap<String, (u32, Match)>> {
        let mut found = HashMap::default();
        self.each_name(Names::Players, |id, name| match query.compare(name) {
            Match::None => {}
            fit => _ = found.insert(name.to_owned(), (id, fit)),
        })?;
        let fitting = found.iter().filter(|(_, (_, fit))| *fit >= Match::Forename).map(|(name, _)| name.clone());
        let aliases = self.aliases()?;
        let aliased = query.aliased(&aliases, &fitting.collect::<Vec<_>>());
        if !aliased.is_empty() {
            self.each_name(Names::Players, |id, name| {
                let is_new = |name| found.get(name).is_none_or(|(_, fit)| *fit != Match::Forename);
                if aliased.contains(name) && is_new(name) {
                    found.insert(name.to_owned(), (id, Match::Full));
                }
            })?;
        }
        Ok(found)
    }

    /// The names that come nearest to a query that fits none.
    pub(crate) fn names_near(&self, query: &NameQuery) -> Result<Vec<String>> {
        let mut near = Vec::new();
        self.each_name(Names::Players, |_, name| {
            near.push(name.to_owned());
            if near.len() >= 1 << 16 {
                near = query.suggestions(&near);
            }
        })?;
        Ok(query.suggestions(&near))
    }

    /// The ids of the names that a filter takes for a player. A full name finds its shortened forms, unless the
    /// games show them to be someone else, and any spelling of the surname that has its FIDE id.
    pub(crate) fn players_named(&self, query: &NameQuery) -> Result<(Vec<u32>, NameMatch)> {
        let (mut taken, mut suggestions) = (HashMap::default(), Vec::new());
        for query in query.alternatives() {
            let mut found = self.names_like(&query)?;
            if query.is_full_name() && found.values().any(|(_, fit)| *fit >= Match::Shortened) {
                self.correct_by_careers(&query, &mut found)?;
            }
            for (name, (id, fit)) in found {
                if fit >= Match::Forename { _ = taken.insert(name, id) } else { suggestions.push(name) }
            }
        }
        suggestions.retain(|name| !taken.contains_key(name));
        suggestions.sort();
        suggestions.dedup();
        let (mut spellings, ids): (Vec<_>, Vec<_>) = taken.into_iter().unzip();
        spellings.sort();
        if spellings.is_empty() && suggestions.is_empty() {
            suggestions = self.names_near(query)?;
        }
        Ok((ids, NameMatch { asked: query.text().to_owned(), spellings, suggestions }))
    }

    fn correct_by_careers(&self, query: &NameQuery, found: &mut HashMap<String, (u32, Match)>) -> Result<()> {
        let family =
            self.family(found.iter().filter(|(_, (_, fit))| *fit >= Match::Shortened).map(|(name, _)| name))?;
        if family.keys().all(|name| found.get(name).is_some_and(|(_, fit)| *fit == Match::Full)) {
            return Ok(());
        }
        let spellings = self.careers(&family)?.by_spelling();
        let people = People::new(&spellings, &HashSet::default(), Proof::Confirmed).people;
        let fit_of = |place: usize| found.get(&spellings[place].text).map_or(Match::None, |(_, fit)| *fit);
        let (certain, others): (Vec<_>, Vec<_>) =
            people.iter().partition(|person| person.spellings().any(|place| fit_of(place) == Match::Full));
        let ids: HashSet<_> = certain.iter().flat_map(|person| &person.career.fide_ids).collect();
        let is_excluded = |person: &&&Person| {
            is_named_otherwise(person, &spellings, query)
                || !certain.is_empty() && certain.iter().all(|one| one.career.fit(&person.career) < Fit::Unknown)
        };
        for place in others.iter().filter(is_excluded).flat_map(|person| person.spellings()) {
            found.remove(&spellings[place].text);
        }
        for Spelling { text, career } in &spellings {
            if !career.fide_ids.is_empty() && career.fide_ids.iter().all(|id| ids.contains(id)) {
                found.insert(text.clone(), (family[text], Match::Full));
            }
        }
        Ok(())
    }

    /// The ids of some names, and of all others that may have the same surname.
    pub(super) fn family<'a>(&self, names: impl Iterator<Item = &'a String>) -> Result<HashMap<String, u32>> {
        let names: HashSet<_> = names.map(String::as_str).collect();
        let surnames: HashSet<_> = names.iter().flat_map(|name| Name::new(name).surnames()).collect();
        let mut family = HashMap::default();
        self.each_name(Names::Players, |id, text| {
            let is_relative = |name: Name| !name.is_team() && name.surnames().iter().any(|one| surnames.contains(one));
            if names.contains(text) || People::can_join(text) && is_relative(Name::new(text)) {
                family.insert(text.to_owned(), id);
            }
        })?;
        Ok(family)
    }

    /// The games in which either player has one of some ids.
    pub(crate) fn games_of(&self, players: &HashSet<u32>) -> Result<Vec<Id>> {
        let mut ids = Vec::new();
        Selection::new(self, &Filter::default(), &())?.each_segment(|segment, columns, offsets| {
            let sides = [columns.get(Column::White)?, columns.get(Column::Black)?];
            let plays = |offset: &&u32| sides.iter().any(|side| players.contains(&side.get(**offset)));
            ids.extend(offsets.iter().filter(plays).map(|&offset| segment.id_at(offset)));
            Ok(ControlFlow::Continue(()))
        })?;
        Ok(ids)
    }

    /// The careers of some names, given with their ids.
    pub(super) fn careers(&self, names: &HashMap<String, u32>) -> Result<Careers> {
        let games = self.games_of(&names.values().copied().collect())?;
        self.read_careers(&games, &(), |name, _, _| names.contains_key(name))
    }

    /// The careers of all the spellings that may be joined to another. Of a name of one word, that is only its games
    /// with a FIDE id, so the millions of handles in a server's archive take no memory.
    pub(crate) fn joinable_careers(&self, observer: &dyn Observer) -> Result<Careers> {
        let games = Selection::new(self, &Filter::default(), observer)?.ids()?;
        self.read_careers(&games, observer, |name, tags, color| {
            People::can_join(name) || fide_id(tags, color).is_some()
        })
    }

    fn read_careers(
        &self,
        games: &[Id],
        observer: &dyn Observer,
        is_wanted: impl Fn(&str, &Tags, Color) -> bool,
    ) -> Result<Careers> {
        let (mut careers, mut done) = (Careers::default(), 0);
        let read = |ids: &[Id]| self.rows(ids)?.iter().map(|row| row.tags()).collect::<Result<Vec<_>>>();
        pipeline::map_ordered(games.chunks(CHUNK).collect(), read, |chunk| {
            for (tags, color) in chunk.iter().flat_map(|tags| Color::ALL.map(|color| (tags, color))) {
                if is_wanted(tags.get(color.fold_wb("White", "Black")).unwrap_or("?"), tags, color) {
                    careers.add(tags, color);
                }
            }
            done += chunk.len() as u64;
            observer.progress(Progress::of_games(done, games.len() as u64));
            check_cancelled(observer)
        })?;
        Ok(careers)
    }
}

/// Whether a person's best name is not the one asked for, as `Smith, James`, also spelt `Smith,J`, is not John Smith.
pub(super) fn is_named_otherwise(person: &Person, spellings: &[Spelling], query: &NameQuery) -> bool {
    let name = &spellings[person.name].text;
    query.compare(name) == Match::None && !Name::new(query.text()).fits(&Name::new(name), false)
}
