//! Finds the spellings that are one person.
//!
//! Within each surname, spellings are taken from the fullest to the shortest. Each joins a person
//! only if that person is the one whom both the name and the career fit.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use foldhash::{HashMap, HashSet};
use rayon::prelude::*;

use super::career::{Career, Fit, careers};
use super::{Action, Proposal};
use crate::Result;
use crate::curate::spelling::{Spelling, Word};
use crate::diagnostics::Observer;
use crate::store::Database;

/// So few players are this strong that two with one surname and initial are not to be expected.
const STRONG: u32 = 2450;
/// A surname with given names of more initials than this has bearers whom the database does not spell out.
const COMMON: usize = 4;

/// One person's name, as a surname and given names.
struct Name {
    /// Its place among the careers.
    place: u32,
    surname: Word,
    given: Vec<Word>,
    spelling: Spelling,
}

/// How two names agree, from the best.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Kinship {
    /// In all but accents, case, punctuation and order.
    Same,
    Transliterated,
    Shortened,
    TransliteratedAndShortened,
}

impl Kinship {
    fn text(self) -> &'static str {
        ["same letters", "transliteration", "shortened", "transliteration and shortened"][self as usize]
    }
}

impl Name {
    /// `None` for teams, programs, and names of one word. A name with no comma is split as one with a
    /// comma is, if `known` has any like it.
    fn new(place: u32, text: &str, spelling: Spelling, known: &HashSet<(String, String)>) -> Option<Name> {
        let words = &spelling.words;
        if text.contains(['/', '\\', ':', '+', '&', '_'])
            || text.starts_with("Comp ")
            || !(2..=8).contains(&words.len())
        {
            return None;
        }
        let splits = (1..words.len()).flat_map(|at| [(&words[..at], &words[at..]), (&words[at..], &words[..at])]);
        let likelihood = |(surname, given): &(&[Word], &[Word])| {
            let has = |given: &str| known.contains(&(Word::joined(surname).sound, given.to_owned()));
            let whole = surname.iter().all(|word| word.letters.len() > 1);
            (whole, has(&given[0].sound), has(&given[0].sound[..1]))
        };
        let (surname, given) = spelling.comma.map(|at| words.split_at(at)).or_else(|| splits.max_by_key(likelihood))?;
        let (surname, given) = (Word::joined(surname), given.to_vec());
        (!given.is_empty() && surname.letters.len() > 1).then_some(Name { place, surname, given, spelling })
    }

    fn given_letters(&self) -> usize {
        self.given.iter().map(|word| word.letters.len()).sum()
    }

    fn is_spelled_out(&self) -> bool {
        self.given.iter().any(|word| word.letters.len() > 2)
    }

    /// The surnames are known to sound alike.
    fn kinship(&self, other: &Name) -> Option<Kinship> {
        let mut transliterated = self.surname.letters != other.surname.letters;
        // In short names, such as Chinese ones, every letter counts.
        let by_sound = self.surname.sound.len() >= 5;
        let mut shortened = !self.is_spelled_out() || self.spelling.label != other.spelling.label;
        if !self
            .given
            .iter()
            .flat_map(|word| word.letters.bytes())
            .eq(other.given.iter().flat_map(|word| word.letters.bytes()))
        {
            shortened |= self.given.len() != other.given.len();
            for (a, b) in self.given.iter().zip(&other.given).filter(|(a, b)| a.letters != b.letters) {
                let starts = |a: &str, b: &str| a.starts_with(b) || b.starts_with(a);
                if a.sound == b.sound && a.sound.len() > 2 && (by_sound || a.sound.len() >= 5) {
                    transliterated = true;
                } else if starts(&a.letters, &b.letters) || transliterated && starts(&a.sound, &b.sound) {
                    shortened = true;
                } else {
                    return None;
                }
            }
        }
        let long_enough = by_sound || !shortened && self.given_letters() >= 5 || self.surname == other.surname;
        (long_enough && self.spelling.marks == other.spelling.marks).then_some(match (transliterated, shortened) {
            (false, false) => Kinship::Same,
            (true, false) => Kinship::Transliterated,
            (false, true) => Kinship::Shortened,
            (true, true) => Kinship::TransliteratedAndShortened,
        })
    }
}

struct Person<'a> {
    /// The fullest first, each with what joined it to those before.
    names: Vec<(&'a Name, String)>,
    career: Career,
}

/// A person whom a name fits.
struct Candidate {
    person: usize,
    kinship: Kinship,
    fit: Fit,
}

fn candidates(name: &Name, career: &Career, people: &[Person]) -> Vec<Candidate> {
    let judge = |(person, Person { names, career: theirs }): (usize, &Person)| {
        let kinships: Vec<_> = names.iter().map(|(other, _)| name.kinship(other)).collect();
        // Another initial, such as a middle name's, must not contradict it either.
        let fits = |((other, _), kinship): (&(&Name, _), &Option<_>)| {
            kinship.is_some() || !other.is_spelled_out() && other.given.len() == 1
        };
        let kinship = kinships[0].filter(|_| names.iter().zip(&kinships).all(fits))?;
        let kinship = kinships.iter().flatten().fold(kinship, |best, &other| best.min(other));
        let have_met = names.iter().any(|(other, _)| career.opponents.binary_search(&other.place).is_ok());
        let fit = if have_met { Fit::Conflict("they have played each other") } else { career.fit(theirs) };
        Some(Candidate { person, kinship, fit })
    };
    people.iter().enumerate().filter_map(judge).collect()
}

/// The one candidate that a name is, or else why none can be chosen.
fn choose<'a>(name: &Name, candidates: &'a [Candidate], is_common: bool) -> Result<&'a Candidate, &'static str> {
    let possible: Vec<_> = candidates.iter().filter(|candidate| !matches!(candidate.fit, Fit::Conflict(_))).collect();
    let only = |test: &dyn Fn(&Candidate) -> bool| match possible.iter().filter(|one| test(one)).collect::<Vec<_>>()[..]
    {
        [one] => Some(*one),
        _ => None,
    };
    // An unrated namesake is no rival to a grandmaster whose ratings run on.
    let strong = |one: &Candidate| matches!(one.fit, Fit::Ratings(STRONG..));
    let found = only(&|_| true).or_else(|| only(&|one| one.kinship == Kinship::Same)).or_else(|| only(&strong));
    let one = found.ok_or("it fits more than one player")?;
    match (one.kinship, one.fit) {
        (Kinship::Same, _) | (Kinship::Transliterated, Fit::Years | Fit::Ratings(_)) => Ok(one),
        (Kinship::Transliterated, _) if !is_common => Ok(one),
        _ if strong(one) => Ok(one),
        (_, Fit::Unknown) => Err("neither years nor ratings confirm it"),
        (_, Fit::Ratings(_)) if !is_common || name.is_spelled_out() => Ok(one),
        _ if is_common => Err("the surname is common"),
        _ if candidates.len() > 1 => Err("it fits more than one player"),
        _ => Ok(one),
    }
}

struct Proposer<'a> {
    texts: &'a [String],
    careers: &'a [Career],
    /// The names that aliases already lead to.
    chosen: HashSet<&'a str>,
}

impl Proposer<'_> {
    /// The name to keep is one chosen before, then one spelled out, in the standard's form, with
    /// its accents, and in most games.
    fn merit(&self, place: u32, spelled_out: bool) -> impl Ord + use<> {
        let text = &self.texts[place as usize];
        let accented = !text.is_ascii() && text.contains(|c: char| c.is_ascii_alphabetic());
        (self.chosen.contains(&**text), spelled_out, text.contains(", "), accented, self.careers[place as usize].games)
    }

    fn proposal(&self, action: Action, spelling: u32, name: u32, why: &str) -> Proposal {
        let [spelling, name] =
            [spelling, name].map(|place| (&self.texts[place as usize], &self.careers[place as usize]));
        let evidence = format!("{why}: {} / {}", spelling.1, name.1);
        Proposal { action, spelling: spelling.0.clone(), name: name.0.clone(), evidence, line: 0 }
    }

    /// Joins the spellings that have one FIDE id and no other.
    fn by_fide_id(&self) -> Vec<(u32, u32, u64)> {
        let mut bearers: BTreeMap<u64, Vec<u32>> = BTreeMap::new();
        for (place, career) in (0..).zip(self.careers).filter(|(_, career)| career.fide_ids.len() == 1) {
            if !Spelling::new(&self.texts[place as usize]).is_anonymous() {
                career.fide_ids.iter().for_each(|&id| bearers.entry(id).or_default().push(place));
            }
        }
        let mut joined = Vec::new();
        for (id, mut places) in bearers {
            let spelled_out = |place: u32| {
                Spelling::new(&self.texts[place as usize]).words.iter().filter(|word| word.letters.len() > 2).count()
                    > 1
            };
            places.sort_by_cached_key(|&place| Reverse(self.merit(place, spelled_out(place))));
            let opponents = &self.careers[places[0] as usize].opponents;
            let others = places[1..].iter().filter(|place| opponents.binary_search(place).is_err());
            joined.extend(others.map(|&place| (place, places[0], id)));
        }
        joined
    }

    fn within_surname(&self, mut names: Vec<Name>) -> Vec<Proposal> {
        let career = |name: &Name| &self.careers[name.place as usize];
        names.sort_by_key(|name| Reverse((name.given_letters(), career(name).games)));
        let is_common = names.iter().map(|name| &name.given[0].sound[..1]).collect::<HashSet<_>>().len() > COMMON;
        let (mut people, mut doubts): (Vec<Person>, Vec<_>) = Default::default();
        for name in &names {
            let candidates = candidates(name, career(name), &people);
            match choose(name, &candidates, is_common) {
                Ok(&Candidate { person, kinship, fit }) => {
                    let support = match fit {
                        Fit::Ratings(_) => " and the ratings agree",
                        Fit::Years => " and the years agree",
                        _ => "",
                    };
                    people[person].names.push((name, [kinship.text(), support].concat()));
                    people[person].career.add(career(name));
                }
                Err(why) => {
                    doubts.extend(candidates.iter().filter_map(|candidate| match candidate.fit {
                        Fit::Conflict(why) => {
                            (candidate.kinship < Kinship::Shortened).then_some((name, candidate.person, why))
                        }
                        _ => Some((name, candidate.person, why)),
                    }));
                    people.push(Person { names: vec![(name, String::new())], career: career(name).clone() });
                }
            }
        }
        let best = |person: &Person| {
            // A given name that another carries on, as `Alexa` or `Vlad`, is not spelled out.
            let cut = |name: &Name| {
                let first = &name.given[0].letters;
                person
                    .names
                    .iter()
                    .any(|(other, _)| other.given[0].letters.strip_prefix(first).is_some_and(|rest| !rest.is_empty()))
            };
            let merit = |at: &usize| {
                self.merit(person.names[*at].0.place, person.names[*at].0.is_spelled_out() && !cut(person.names[*at].0))
            };
            (0..person.names.len()).rev().max_by_key(merit).unwrap_or(0)
        };
        let mut proposals = Vec::new();
        for person in &people {
            let (kept, its_reason) = &person.names[best(person)];
            for (name, why) in person.names.iter().filter(|(name, _)| name.place != kept.place) {
                proposals.push(self.proposal(
                    Action::Merge,
                    name.place,
                    kept.place,
                    if why.is_empty() { its_reason } else { why },
                ));
            }
        }
        let kept = |person: &Person| person.names[best(person)].0.place;
        let kept_as: HashMap<u32, u32> = people.iter().map(|person| (person.names[0].0.place, kept(person))).collect();
        let doubt = |(name, person, why): (&Name, usize, _)| {
            self.proposal(Action::Doubt, kept_as[&name.place], kept(&people[person]), why)
        };
        proposals.extend(doubts.into_iter().map(doubt));
        proposals
    }
}

/// The merges that the games support, and then the doubtful ones, each in order of name.
pub fn propose(database: &Database, observer: &dyn Observer) -> Result<Vec<Proposal>> {
    let _snapshot = database.snapshot()?;
    let (aliases, (texts, careers)) = (database.aliases()?, careers(database, observer)?);
    let proposer =
        Proposer { texts: &texts, careers: &careers, chosen: aliases.values().map(String::as_str).collect() };
    let by_id = proposer.by_fide_id();
    let settled: HashSet<_> = by_id.iter().map(|&(place, ..)| place).collect();

    let spellings: Vec<_> = texts.par_iter().map(|text| Spelling::new(text)).collect();
    let mut known = HashSet::default();
    for spelling in &spellings {
        if let Some((surname, [given, ..])) = spelling.comma.map(|at| spelling.words.split_at(at)) {
            known
                .extend([&given.sound, &given.sound[..1]].map(|given| (Word::joined(surname).sound, given.to_owned())));
        }
    }
    let mut surnames: HashMap<String, Vec<Name>> = HashMap::default();
    for (place, spelling) in (0..).zip(spellings).filter(|(place, _)| !settled.contains(place)) {
        if let Some(name) = Name::new(place, &texts[place as usize], spelling, &known) {
            surnames.entry(name.surname.sound.clone()).or_default().push(name);
        }
    }
    let surnames: Vec<_> = surnames.into_values().filter(|names| names.len() > 1).collect();
    let mut proposals: Vec<_> =
        surnames.into_par_iter().flat_map_iter(|names| proposer.within_surname(names)).collect();
    let by_id =
        by_id.iter().map(|&(place, name, id)| proposer.proposal(Action::Merge, place, name, &format!("FIDE id {id}")));
    proposals.extend(by_id);
    proposals.sort_by(|a, b| (a.action, &a.name, &a.spelling).cmp(&(b.action, &b.name, &b.spelling)));
    Ok(proposals)
}
