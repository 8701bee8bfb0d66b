//! Which of the people of a family a query means.

use std::fmt;

use foldhash::{HashMap, HashSet};
use serde::Serialize;

use super::career::{Fit, Spelling, fide_id, player_name};
use super::name::Name;
use super::person::{People, Person, Proof};
use super::query::{Match, NameQuery};
use super::words::fold;
use crate::game::{Tags, games_text};
use crate::rules::Color;

/// One of the people whom a name fits.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Namesake {
    /// The best of the person's spellings.
    pub name: String,
    /// The person's games, under all spellings.
    pub games: u64,
    /// The first and last year of those.
    pub years: Option<(u32, u32)>,
    /// The FIDE id, if the games give one and no other.
    pub fide_id: Option<u64>,
}

/// `Polgar, Judit (1823 games, 1987-2014)`
impl fmt::Display for Namesake {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} ({}", self.name, games_text(self.games))?;
        match self.years {
            Some((first, last)) if first == last => write!(f, ", {first}")?,
            Some((first, last)) => write!(f, ", {first}-{last}")?,
            None => {}
        }
        self.fide_id.iter().try_for_each(|id| write!(f, ", FIDE id {id}"))?;
        f.write_str(")")
    }
}

impl Namesake {
    fn new(person: &Person, spellings: &[Spelling]) -> Namesake {
        let (career, name) = (&person.career, spellings[person.name].text.trim().to_owned());
        let fide_id = career.fide_ids.first().copied().filter(|_| career.fide_ids.len() == 1);
        Namesake { name, games: career.games, years: career.span(), fide_id }
    }
}

/// The one person whom a name means.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Identity {
    /// The person.
    pub person: Namesake,
    /// The others whom the name fits, those with most games first.
    pub namesakes: Vec<Namesake>,
    /// Spellings that are not taken for the person's, but may be.
    pub doubtful: Vec<String>,
    /// Each spelling, and the FIDE ids with which it is the person's.
    spellings: HashMap<String, Vec<Option<u64>>>,
}

impl Identity {
    /// Whether the person had one side of a game.
    pub fn played(&self, tags: &Tags, color: Color) -> bool {
        self.spellings.get(player_name(tags, color)).is_some_and(|ids| ids.contains(&fide_id(tags, color)))
    }

    pub(crate) fn has_spelling(&self, name: &str) -> bool {
        self.spellings.contains_key(name)
    }

    pub(crate) fn spellings(&self) -> impl Iterator<Item = &str> {
        self.spellings.keys().map(String::as_str)
    }

    /// A query for exactly the person's spellings.
    pub fn query_text(&self) -> String {
        // A broken bar folds to the bar that would end the alternative.
        let mut names: Vec<_> = self.spellings.keys().map(|name| format!("={}", name.replace('|', "¦"))).collect();
        names.sort();
        names.join("|")
    }

    /// Takes another's spellings for this person's too.
    pub(crate) fn join(&mut self, other: Identity) {
        for (spelling, ids) in other.spellings {
            self.spellings.entry(spelling).or_default().extend(ids);
        }
        self.namesakes.extend(other.namesakes);
        self.doubtful.extend(other.doubtful);
        self.namesakes.retain(|one| !self.spellings.contains_key(&one.name));
        self.doubtful.retain(|name| !self.spellings.contains_key(name));
    }
}

/// How each name fits a query.
type Matches = HashMap<String, Match>;

fn best_match(person: &Person, spellings: &[Spelling], matches: &Matches) -> Match {
    person.spellings().filter_map(|place| matches.get(&spellings[place].text).copied()).max().unwrap_or(Match::None)
}

/// Whether a person's best name is not the one asked for, as `Smith, James`, also spelt `Smith,J`, is not John Smith.
fn is_named_otherwise(person: &Person, spellings: &[Spelling], query: &NameQuery) -> bool {
    let name = &spellings[person.name].text;
    query.compare(name) == Match::None && !Name::new(query.text()).fits(&Name::new(name), true)
}

/// For a search by a full name: drops the shortened names that the games show to be someone else, and adds the
/// spellings that have the player's FIDE id.
pub(crate) fn correct_matches(query: &NameQuery, spellings: &[Spelling], matches: &mut Matches) {
    let people = People::new(spellings, &HashSet::default(), Proof::Confirmed).people;
    let (certain, others): (Vec<_>, Vec<_>) =
        people.iter().partition(|person| best_match(person, spellings, matches) == Match::Full);
    for person in others
        .into_iter()
        .filter(|person| best_match(person, spellings, matches) == Match::Shortened)
        .collect::<Vec<_>>()
    {
        let conflicts = |one: &&Person| one.career.fit(&person.career) < Fit::Unknown;
        if is_named_otherwise(person, spellings, query) || !certain.is_empty() && certain.iter().all(conflicts) {
            person.spellings().for_each(|place| _ = matches.remove(&spellings[place].text));
        }
    }
    let ids: HashSet<_> = certain.iter().flat_map(|person| &person.career.fide_ids).collect();
    for Spelling { text, career, .. } in spellings {
        if !career.fide_ids.is_empty() && career.fide_ids.iter().all(|id| ids.contains(id)) {
            matches.insert(text.clone(), Match::Full);
        }
    }
}

/// The person whom a query of one alternative means: the only one, the one with nine tenths of the games, or the one
/// whose full name was typed as it is spelt. The error is all who fit, and is empty if nobody does.
pub(crate) fn choose(
    query: &NameQuery,
    wanted_id: Option<u64>,
    spellings: &[Spelling],
    matches: &Matches,
) -> Result<Identity, Vec<Namesake>> {
    let People { people, doubts } = People::new(spellings, &HashSet::default(), Proof::Unopposed);
    let fit = |person: &Person| best_match(person, spellings, matches);
    let mut fitting: Vec<_> = people.iter().filter(|person| fit(person) > Match::Team).collect();
    if let Some(id) = wanted_id {
        fitting.retain(|person| person.career.fide_ids.contains(&id));
    }
    if query.is_full_name() {
        let has_full = fitting.iter().any(|person| fit(person) == Match::Full);
        fitting.retain(|person| match fit(person) {
            Match::Shortened => !has_full && !is_named_otherwise(person, spellings, query),
            _ => true,
        });
    }
    let games: u64 = fitting.iter().map(|person| person.career.games).sum();
    let dominant = fitting.first().filter(|person| 10 * person.career.games >= 9 * games);
    let is_typed =
        |person: &&&Person| person.spellings().any(|at| fold(spellings[at].text.trim()) == fold(query.text()));
    let typed = fitting.iter().find(is_typed).filter(|_| fitting.iter().filter(is_typed).count() == 1);
    // The handle `alice` is not short for `alice_b`.
    let are_handles = fitting.iter().all(|person| !People::can_join(&spellings[person.name].text));
    let chosen = typed.filter(|_| are_handles).or(dominant).or(typed.filter(|_| query.is_full_name()));
    let namesakes = |except| {
        fitting.iter().filter(move |one| Some(one.name) != except).map(|one| Namesake::new(one, spellings)).collect()
    };
    let Some(&person) = chosen else { return Err(namesakes(None)) };

    let mut own = HashMap::<_, Vec<_>>::default();
    for Spelling { text, fide_ids, .. } in person.spellings().map(|place| &spellings[place]) {
        own.entry(text.clone()).or_default().extend(fide_ids);
    }
    let other_of_pair =
        |&(a, b, _): &(usize, usize, _)| (a == person.name).then_some(b).or((b == person.name).then_some(a));
    let left_out = people.iter().filter(|one| query.is_full_name() && fit(one) == Match::Shortened).map(|one| one.name);
    let doubtful = doubts.iter().filter_map(other_of_pair).chain(left_out).map(|place| spellings[place].text.clone());
    let mut doubtful: Vec<_> = doubtful.filter(|name| !own.contains_key(name)).collect();
    doubtful.sort();
    doubtful.dedup();
    // A rare spelling that is not the one asked for may be a misprint, and makes a poor heading.
    let (mut named, best) = (Namesake::new(person, spellings), &spellings[person.name]);
    if query.is_full_name() && matches.get(&best.text) != Some(&Match::Full) && 20 * best.career.games < named.games {
        let usual = person.spellings().map(|place| &spellings[place]).max_by_key(|one| one.career.games);
        named.name = usual.unwrap_or(best).text.trim().to_owned();
    }
    Ok(Identity { person: named, namesakes: namesakes(Some(person.name)), doubtful, spellings: own })
}
