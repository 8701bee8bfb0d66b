//! Sorts spellings into people.
//!
//! Spellings with one FIDE id are joined first. Then, within each surname, spellings are taken from the fullest to
//! the shortest. Each joins a person only if that person is the one whom both the name and the career fit.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use foldhash::{HashMap, HashSet};
use rayon::prelude::*;

use super::career::{Career, Fit, Spelling};
use super::kinship::{FullName, Kinship, KnownNames};
use super::name::Name;
use super::sound::Word;
use crate::cold_sort::ColdSort;

/// So few players are this strong that two with one surname and initial are not to be expected.
const STRONG: u32 = 2450;
/// A surname with forenames of more initials than this has bearers whom the games do not spell out.
const COMMON: usize = 4;
/// A spelling that may be short for more people than this is not compared with them.
const MAX_CANDIDATES: usize = 256;

/// What it takes to join an abbreviated name to a fuller one.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Proof {
    /// The years or the ratings must confirm it. For renaming.
    Confirmed,
    /// Nothing may speak against it, and nobody else may fit as well. For a report that lists its spellings.
    Unopposed,
}

/// The spellings of one person. Each is a place in the list that was sorted.
pub(crate) struct Person {
    /// The best spelling.
    pub name: usize,
    /// The others, each with what shows that it is this person's.
    pub others: Vec<(usize, String)>,
    pub career: Career,
}

impl Person {
    pub(crate) fn spellings(&self) -> impl Iterator<Item = usize> + Clone {
        std::iter::once(self.name).chain(self.others.iter().map(|(place, _)| *place))
    }
}

/// Each spelling is in one person.
#[derive(Default)]
pub(crate) struct People {
    pub people: Vec<Person>,
    /// The best spellings of two people who may be one, the shorter first, and why they were left apart.
    pub doubts: Vec<(usize, usize, &'static str)>,
}

/// The spellings of one FIDE id, or a single one, under the best of them.
struct Entry {
    person: Person,
    name: FullName,
}

/// The entries of one person so far: the fullest first, each with what joined it.
struct Cluster<'a> {
    entries: Vec<(&'a Entry, String)>,
    career: Career,
}

/// A cluster that an entry's name fits.
struct Candidate {
    cluster: usize,
    kinship: Kinship,
    fit: Fit,
    is_abbreviation: bool,
}

struct Sorter<'a> {
    spellings: &'a [Spelling],
    preferred: &'a HashSet<&'a str>,
    proof: Proof,
}

impl People {
    /// `preferred` are names to keep before any other.
    pub(crate) fn new(spellings: &[Spelling], preferred: &HashSet<&str>, proof: Proof) -> People {
        let sorter = Sorter { spellings, preferred, proof };
        let mut known = KnownNames::default();
        spellings.iter().filter(|one| one.text.contains(',')).for_each(|one| known.add(&Name::new(&one.text)));
        let (mut all, mut families) = (People::default(), HashMap::<String, Vec<Entry>>::default());
        for person in sorter.by_fide_id() {
            let text = &spellings[person.name].text;
            match People::can_join(text).then(|| FullName::new(Name::new(text), &known)).flatten() {
                Some(name) => families.entry(name.surname.sound.clone()).or_default().push(Entry { person, name }),
                None => all.people.push(person),
            }
        }
        let families: Vec<_> = families.into_values().collect();
        for family in families.into_par_iter().map(|entries| sorter.within_surname(entries)).collect::<Vec<_>>() {
            all.people.extend(family.people);
            all.doubts.extend(family.doubts);
        }
        all.people.cold_sort_by_key(|person| (Reverse(person.career.games), person.name));
        all.doubts.cold_sort_by(Ord::cmp);
        all
    }

    /// Whether anything but a FIDE id can join a spelling to another.
    pub(crate) fn can_join(text: &str) -> bool {
        FullName::is_possible(text)
    }
}

/// The clusters of a surname by their first forename, so that a name is compared only with those that it may fit.
#[derive(Default)]
struct ForenameIndex(BTreeSet<(String, usize)>);

impl ForenameIndex {
    /// The first forename's letters and sound, and the sound of all together.
    fn keys(name: &FullName) -> [String; 3] {
        let (first, all) = (&name.forenames[0], Word::joined(&name.forenames).sound);
        [("l", &first.letters), ("s", &first.sound), ("w", &all)]
            .map(|(kind, text)| format!("{kind}{}:{text}", name.name.marks))
    }

    fn add(&mut self, name: &FullName, cluster: usize) {
        self.0.extend(ForenameIndex::keys(name).map(|key| (key, cluster)));
    }

    fn equal(&self, key: &str) -> impl Iterator<Item = usize> {
        self.0.range((key.to_owned(), 0)..=(key.to_owned(), usize::MAX)).map(|(_, cluster)| *cluster)
    }

    fn find(&self, name: &FullName) -> BTreeSet<usize> {
        let [letters, sound, whole] = ForenameIndex::keys(name);
        let mut found = BTreeSet::new();
        for key in [letters, sound] {
            let longer = self.0.range((key.clone(), 0)..).take_while(|(other, _)| other.starts_with(&key));
            let shorter = (1..key.len().min(64)).flat_map(|end| self.equal(&key[..end]));
            found.extend(longer.map(|(_, cluster)| *cluster).chain(shorter).take(MAX_CANDIDATES + 1));
        }
        if found.len() > MAX_CANDIDATES {
            found.clear();
        }
        found.extend(self.equal(&whole).take(MAX_CANDIDATES));
        found
    }
}

impl Sorter<'_> {
    /// The name to keep is one preferred, then one spelled out, with no stray spaces, in the standard's form,
    /// with its accents, and in most games.
    fn merit(&self, place: usize, spelled_out: bool) -> impl Ord + use<> {
        let Spelling { text, career, .. } = &self.spellings[place];
        let accented = !text.is_ascii() && text.contains(|c: char| c.is_ascii_alphabetic());
        let tidy = text.trim() == text && !text.contains("  ") && !text.contains(" ,");
        (self.preferred.contains(&**text), spelled_out, tidy, text.contains(", "), accented, career.games)
    }

    fn have_met(&self, a: &Person, b: &Person) -> bool {
        b.spellings().any(|place| a.career.has_met(&self.spellings[place].text))
    }

    /// Joins the spellings that have one FIDE id and no other. The rest are a person each.
    fn by_fide_id(&self) -> Vec<Person> {
        let alone = |name: usize| Person { name, others: Vec::new(), career: self.spellings[name].career.clone() };
        let (mut people, mut bearers) = (Vec::new(), BTreeMap::<u64, Vec<_>>::new());
        for (place, Spelling { text, career, .. }) in self.spellings.iter().enumerate() {
            match career.fide_ids.first().filter(|_| career.fide_ids.len() == 1).map(|&id| (id, Name::new(text))) {
                Some((id, name)) if !name.is_anonymous() && !name.is_team() => {
                    let spelled_out = name.words.iter().filter(|word| word.letters.len() > 2).count() > 1;
                    bearers.entry(id).or_default().push((Reverse(self.merit(place, spelled_out)), place));
                }
                _ => people.push(alone(place)),
            }
        }
        for (id, mut places) in bearers {
            places.cold_sort_by(Ord::cmp);
            let mut person = alone(places[0].1);
            for other in places[1..].iter().map(|&(_, place)| alone(place)) {
                if person.career.has_met(&self.spellings[other.name].text) {
                    people.push(other);
                } else {
                    person.career.add(&other.career);
                    person.others.push((other.name, format!("FIDE id {id}")));
                }
            }
            people.push(person);
        }
        people
    }

    fn candidate(&self, entry: &Entry, place: usize, cluster: &Cluster) -> Option<Candidate> {
        let mut kinship = entry.name.kinship(&cluster.entries[0].0.name)?;
        for (other, _) in &cluster.entries[1..] {
            match entry.name.kinship(&other.name) {
                Some(closer) => kinship = kinship.min(closer),
                // Another initial, such as a middle name's, must not contradict it either.
                None if other.name.is_spelled_out() || other.name.forenames.len() > 1 => return None,
                None => {}
            }
        }
        let fit = match cluster.entries.iter().any(|(other, _)| self.have_met(&entry.person, &other.person)) {
            true => Fit::Conflict("they have played each other"),
            false => entry.person.career.fit(&cluster.career),
        };
        let is_abbreviation = entry.name.abbreviates(&cluster.entries[0].0.name);
        Some(Candidate { cluster: place, kinship, fit, is_abbreviation })
    }

    /// The one candidate that a name is, or else why none can be chosen.
    fn choose<'c>(
        &self,
        name: &FullName,
        candidates: &'c [Candidate],
        is_common: bool,
    ) -> Result<&'c Candidate, &'static str> {
        let possible = || candidates.iter().filter(|one| one.fit >= Fit::Unknown);
        let only = |test: &dyn Fn(&Candidate) -> bool| {
            let mut passing = possible().filter(|one| test(one));
            passing.next().filter(|_| passing.next().is_none())
        };
        // An unrated namesake is no rival to a grandmaster whose ratings run on.
        let strong = |one: &Candidate| one.fit >= Fit::Ratings(STRONG);
        let rated = |one: &Candidate| self.proof == Proof::Unopposed && one.fit > Fit::Years;
        let found = only(&|_| true).or_else(|| only(&|one| one.kinship == Kinship::Same));
        let one = found.or_else(|| only(&strong)).or_else(|| only(&rated)).ok_or("it fits more than one player")?;
        match (one.kinship, one.fit) {
            (Kinship::Same, _) | (Kinship::Transliterated, Fit::Years | Fit::Ratings(_)) => Ok(one),
            (Kinship::Transliterated, _) if !is_common => Ok(one),
            (Kinship::Shortened, _) if self.proof == Proof::Unopposed && one.is_abbreviation => Ok(one),
            _ if strong(one) => Ok(one),
            (_, Fit::Unknown) => Err("neither years nor ratings confirm it"),
            (_, Fit::Ratings(_)) if !is_common || name.is_spelled_out() => Ok(one),
            _ if is_common => Err("the surname is common"),
            _ if candidates.len() > 1 => Err("it fits more than one player"),
            _ => Ok(one),
        }
    }

    fn within_surname(&self, mut entries: Vec<Entry>) -> People {
        entries.cold_sort_by_key(|Entry { person, name }| {
            (Reverse((name.forename_letters(), person.career.games)), person.name)
        });
        let initials: HashSet<_> = entries.iter().map(|entry| &entry.name.forenames[0].sound[..1]).collect();
        let (mut clusters, mut index, mut doubts) = (Vec::<Cluster>::new(), ForenameIndex::default(), Vec::new());
        for entry in &entries {
            let found = index.find(&entry.name).into_iter();
            let candidates: Vec<_> = found.filter_map(|at| self.candidate(entry, at, &clusters[at])).collect();
            match self.choose(&entry.name, &candidates, initials.len() > COMMON) {
                Ok(&Candidate { cluster, kinship, fit, .. }) => {
                    let support = match fit {
                        Fit::Ratings(_) => " and the ratings agree",
                        Fit::Years => " and the years agree",
                        _ => "",
                    };
                    clusters[cluster].entries.push((entry, [kinship.text(), support].concat()));
                    clusters[cluster].career.add(&entry.person.career);
                }
                Err(why) => {
                    doubts.extend(candidates.iter().filter_map(|one| match one.fit {
                        Fit::Conflict(why) => {
                            (one.kinship < Kinship::Shortened).then_some((clusters.len(), one.cluster, why))
                        }
                        _ => Some((clusters.len(), one.cluster, why)),
                    }));
                    index.add(&entry.name, clusters.len());
                    clusters
                        .push(Cluster { entries: vec![(entry, String::new())], career: entry.person.career.clone() });
                }
            }
        }
        let people: Vec<_> = clusters.into_iter().map(|cluster| self.person(cluster)).collect();
        let doubts =
            doubts.into_iter().map(|(short, full, why)| (people[short].name, people[full].name, why)).collect();
        People { people, doubts }
    }

    fn person(&self, Cluster { entries, career }: Cluster) -> Person {
        // A forename that another carries on, as `Alexa` or `Vlad`, is not spelled out.
        let is_cut = |name: &FullName| {
            let first = &name.forenames[0].letters;
            let mut others = entries.iter().map(|(other, _)| &other.name.forenames[0].letters);
            others.any(|other| other.len() > first.len() && other.starts_with(first))
        };
        let merit = |(entry, _): &&(&Entry, String)| {
            self.merit(entry.person.name, entry.name.is_spelled_out() && !is_cut(&entry.name))
        };
        let (best, its_reason) = entries.iter().rev().max_by_key(merit).unwrap_or(&entries[0]);
        let mut others = Vec::new();
        for (entry, why) in &entries {
            if entry.person.name != best.person.name {
                others.push((entry.person.name, if why.is_empty() { its_reason } else { why }.clone()));
            }
            others.extend_from_slice(&entry.person.others);
        }
        Person { name: best.person.name, others, career }
    }
}
