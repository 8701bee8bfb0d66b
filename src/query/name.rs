//! Which of a database's players a name means.

use fixedbitset::FixedBitSet;
use foldhash::{HashMap, HashSet};
use serde::Serialize;

use super::{Filter, Selection, SpellingId};
use crate::diagnostics::Observer;
use crate::game::GameId;
use crate::names::{self, Careers, Family, Identity, Match, NameQuery, Namesake, People};
use crate::rules::Color;
use crate::store::{Column, Columns, Database};
use crate::{Error, Result};

/// What a player's name in a filter was taken to mean.
#[derive(Clone, Debug, Serialize)]
pub struct NameMatch {
    /// The name as it was given.
    pub asked: String,
    /// The names in the database that fit, in alphabetical order.
    pub spellings: Vec<String>,
    /// Other names that may be the player's; or, where none fits, those that come nearest.
    pub suggestions: Vec<String>,
    /// Where the name had to mean one person, the others whom it fits.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub namesakes: Vec<Namesake>,
}

/// The spellings that fit a query at all, by their letters or through an alias.
#[derive(Default)]
struct Fitting {
    matches: HashMap<String, Match>,
    ids: HashMap<String, SpellingId>,
}

impl Fitting {
    fn at_least(&self, least: Match) -> impl Iterator<Item = &str> {
        self.matches.iter().filter(move |(_, fit)| **fit >= least).map(|(name, _)| name.as_str())
    }

    fn insert(&mut self, id: SpellingId, name: &str, fit: Match) {
        self.matches.insert(name.to_owned(), fit);
        self.ids.insert(name.to_owned(), id);
    }
}

impl Database {
    /// The one person whom a name means, under every spelling, or `None` if it fits nobody. A surname beats a
    /// forename, and someone with nine tenths of the games beats all namesakes. Alternatives are taken for one
    /// person. `fide_id` chooses between people of one spelling.
    ///
    /// # Errors
    /// [`Error::AmbiguousName`] lists the people if none can be chosen.
    pub fn find_person(&self, query: &NameQuery, fide_id: Option<u64>) -> Result<Option<Identity>> {
        let (_snapshot, mut identity) = (self.snapshot()?, None::<Identity>);
        for query in query.alternatives() {
            let mut fitting = self.fitting(&query)?;
            let has_surname = fitting.at_least(Match::Shortened).next().is_some();
            fitting.matches.retain(|_, fit| *fit > Match::Team && !(has_surname && *fit == Match::Forename));
            fitting.ids.retain(|name, _| fitting.matches.contains_key(name));
            let family =
                if query.is_exact() { fitting.ids.clone() } else { self.family(fitting.at_least(Match::Numbered))? };
            match (names::choose(&query, fide_id, &self.careers(&family)?.by_bearer(), &fitting.matches), &mut identity)
            {
                (Ok(found), Some(first)) => first.join(found),
                (Ok(found), None) => identity = Some(found),
                (Err(people), _) if people.is_empty() => {}
                (Err(people), _) => {
                    let candidates = people.iter().map(ToString::to_string).collect();
                    return Err(Error::AmbiguousName { name: query.text().to_owned(), candidates });
                }
            }
        }
        Ok(identity)
    }

    fn fitting(&self, query: &NameQuery) -> Result<Fitting> {
        let mut found = Fitting::default();
        let is_found = self.each_exact_spelling(query.exact_names(), &mut |id, name| {
            if query.fits(name) {
                found.insert(id, name, Match::Full);
            }
        })?;
        if !is_found {
            self.each_spelling(|id, name| match query.compare(name) {
                Match::None => {}
                fit => found.insert(id, name, fit),
            })?;
        }
        let aliases = self.aliases()?;
        let aliased = query.aliased(&aliases, &found.at_least(Match::Forename).map(str::to_owned).collect::<Vec<_>>());
        self.each_exact_spelling(Some(aliased.iter().copied().collect()), &mut |id, name| {
            if aliased.contains(name) && found.matches.get(name) != Some(&Match::Forename) {
                found.insert(id, name, Match::Full);
            }
        })?;
        Ok(found)
    }

    /// Shows `visit` the spellings that may be some names but for case and accents, and returns whether each name has one.
    fn each_exact_spelling(&self, names: Option<Vec<&str>>, visit: &mut dyn FnMut(SpellingId, &str)) -> Result<bool> {
        let mut is_found = names.is_some();
        for name in names.into_iter().flatten() {
            let players = self.players_like(name)?;
            is_found &= !players.is_empty();
            players.iter().for_each(|(id, name)| visit(SpellingId(*id), name));
        }
        Ok(is_found)
    }

    /// The names that come nearest to a query that fits none.
    pub(crate) fn names_near(&self, query: &NameQuery) -> Result<Vec<String>> {
        let mut near = Vec::new();
        self.each_spelling(|_, name| {
            near.push(name.to_owned());
            if near.len() >= 1 << 16 {
                near = query.suggestions(&near);
            }
        })?;
        Ok(query.suggestions(&near))
    }

    /// The ids of the names that a filter takes for a player. A full name finds its shortened forms, unless the
    /// games show them to be someone else, and any spelling of the surname that has its FIDE id.
    pub(super) fn players_named(&self, query: &NameQuery, least: Match) -> Result<(Vec<u32>, NameMatch)> {
        let (mut taken, mut suggestions) = (HashMap::default(), Vec::new());
        // Exact spellings need no careers, so one pass over the names serves them all.
        let queries = if query.is_exact() { vec![query.clone()] } else { query.alternatives().collect() };
        for query in queries {
            let mut found = self.fitting(&query)?;
            if query.is_full_name() && found.at_least(Match::Shortened).next().is_some() {
                let family = self.family(found.at_least(Match::Shortened))?;
                if family.keys().any(|name| found.matches.get(name) != Some(&Match::Full)) {
                    let (careers, fitting) = (self.careers(&family)?, found.matches.clone());
                    names::correct_matches(&query, &careers.clone().by_spelling(), &mut found.matches);
                    // Other transliterations, which a report on the player counts too.
                    let person = names::choose(&query, None, &careers.by_bearer(), &fitting).ok();
                    for name in family.keys().filter(|name| person.as_ref().is_some_and(|one| one.has_spelling(name))) {
                        found.matches.entry(name.clone()).or_insert(Match::Shortened);
                    }
                    found.ids.extend(family);
                }
            }
            for (name, fit) in found.matches {
                match found.ids.get(&name).filter(|_| fit >= least) {
                    Some(id) => _ = taken.insert(name, id.0),
                    None => suggestions.push(name),
                }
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
        Ok((
            ids,
            NameMatch { asked: query.text().to_owned(), spellings, suggestions, namesakes: query.namesakes.clone() },
        ))
    }

    /// Some names, and all others that may have the same surname.
    fn family<'a>(&self, names: impl Iterator<Item = &'a str>) -> Result<HashMap<String, SpellingId>> {
        let (family, mut found) = (Family::of(names), HashMap::default());
        let mut add = |id, name: &str| found.extend(family.has(name).then(|| (name.to_owned(), id)));
        if !self.each_exact_spelling(family.only_names(), &mut add)? {
            self.each_spelling(add)?;
        }
        Ok(found)
    }

    /// The games in which either player has one of some spellings.
    pub(crate) fn games_of(&self, spellings: &HashSet<SpellingId>) -> Result<Vec<GameId>> {
        let (wanted, mut ids) = (spellings.iter().map(|id| id.0 as usize).collect::<FixedBitSet>(), Vec::new());
        for segment in &self.segments()? {
            let (columns, first) = (Columns::new(self, segment), ids.len());
            for side in [Column::White, Column::Black] {
                columns.get(side)?.each_among(&wanted, &mut |offset| ids.push(GameId(segment.id_at(offset))));
            }
            ids[first..].sort_by_key(|id| id.0);
        }
        ids.dedup();
        Ok(ids)
    }

    /// The careers of some spellings.
    pub(crate) fn careers(&self, spellings: &HashMap<String, SpellingId>) -> Result<Careers> {
        let mut careers = Careers::default();
        self.each_tags(&self.games_of(&spellings.values().copied().collect())?, &(), |tags| {
            careers.add_if(tags, |name, _| spellings.contains_key(name));
        })?;
        Ok(careers)
    }

    /// The careers of all the spellings that may be joined to another. Of a name of one word, that is only its games
    /// with a FIDE id, so the millions of handles in a server's archive take no memory.
    pub(crate) fn joinable_careers(&self, observer: &dyn Observer) -> Result<Careers> {
        let (mut games, mut careers) = (Vec::new(), Careers::default());
        Selection::new(self, &Filter::default(), observer)?.each_pairing(|id, _, _| games.push(id))?;
        self.each_tags(&games, observer, |tags| {
            careers.add_if(tags, |name, color: Color| People::can_join(name) || names::fide_id(tags, color).is_some());
        })?;
        Ok(careers)
    }
}
