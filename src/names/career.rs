//! What the games say of whoever bears a spelling.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;

use foldhash::{HashMap, HashSet};
use xxhash_rust::xxh3::xxh3_64;

use crate::cold_sort::ColdSort;
use crate::game::{Tags, games_text};
use crate::rules::Color;

/// Nobody's games lie further apart than this many years.
const LIFETIME: u32 = 80;

/// The years, ratings, FIDE ids and opponents of some games.
#[derive(Clone, Debug, Default)]
pub(crate) struct Career {
    pub games: u64,
    /// The sum and the number of the ratings of each year that has games.
    years: BTreeMap<u32, (u64, u64)>,
    pub fide_ids: BTreeSet<u64>,
    /// Hashes of their spellings.
    opponents: HashSet<u64>,
}

/// How two careers agree, from the worst to the best.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Fit {
    Conflict(&'static str),
    /// Nothing speaks for or against.
    Unknown,
    /// The years overlap or follow on, and there are no ratings to compare.
    Years,
    /// So do the ratings, at about this level.
    Ratings(u32),
}

impl Career {
    pub(crate) fn add(&mut self, other: &Career) {
        self.games += other.games;
        self.fide_ids.extend(&other.fide_ids);
        self.opponents.extend(&other.opponents);
        for (&year, (sum, count)) in &other.years {
            let ours = self.years.entry(year).or_default();
            *ours = (ours.0 + sum, ours.1 + count);
        }
    }

    pub(crate) fn span(&self) -> Option<(u32, u32)> {
        Some((*self.years.first_key_value()?.0, *self.years.last_key_value()?.0))
    }

    fn ratings(&self) -> impl Iterator<Item = (u32, u32)> {
        self.years.iter().filter_map(|(&year, &(sum, count))| Some((year, sum.checked_div(count)? as u32)))
    }

    pub(super) fn has_met(&self, spelling: &str) -> bool {
        self.opponents.contains(&xxh3_64(spelling.as_bytes()))
    }

    /// Whether the two went unrated at about the same time. Where one is rated and the other never is, the years
    /// alone prove nothing.
    fn were_both_unrated(&self, other: &Career) -> bool {
        let reach = if self.ratings().chain(other.ratings()).next().is_none() { 5 } else { 1 };
        let [ours, theirs] = [self, other].map(|career| {
            let mut years = career.years.iter().filter(|(_, (_, rated))| *rated == 0).map(|(&year, _)| year);
            years.next().map(|first| (first, years.next_back().unwrap_or(first)))
        });
        ours.zip(theirs).is_some_and(|(ours, theirs)| gap(ours, theirs) <= reach)
    }

    pub(crate) fn fit(&self, other: &Career) -> Fit {
        if !self.fide_ids.is_empty() && !other.fide_ids.is_empty() && self.fide_ids.is_disjoint(&other.fide_ids) {
            return Fit::Conflict("their FIDE ids differ");
        }
        let Some((ours, theirs)) = self.span().zip(other.span()) else { return Fit::Unknown };
        let (gap, whole) = (gap(ours, theirs), ours.1.max(theirs.1) - ours.0.min(theirs.0));
        if gap > LIFETIME / 2 || gap > 0 && whole > LIFETIME {
            return Fit::Conflict("they are of different times");
        }
        // The ratings that are nearest in time, as years apart, points apart and level.
        let pairs = || {
            self.ratings()
                .flat_map(|a| other.ratings().map(move |b| (a.0.abs_diff(b.0), a.1.abs_diff(b.1), a.1.min(b.1))))
        };
        let apart = pairs().map(|pair| pair.0).min();
        let mut nearest: Vec<_> = pairs().filter(|pair| Some(pair.0) == apart).collect();
        nearest.sort_unstable();
        match nearest.get(nearest.len() / 2) {
            Some(&(years, points, _)) if points > 200 + 50 * years.min(6) => Fit::Conflict("their ratings differ"),
            Some(&(years @ ..=10, points, level)) if points <= 70 + 20 * years.min(3) => Fit::Ratings(level),
            None if self.were_both_unrated(other) => Fit::Years,
            _ => Fit::Unknown,
        }
    }
}

/// `3702 games 2002-2025 peak 2882`, with no comma, for a file that people edit.
impl fmt::Display for Career {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&games_text(self.games))?;
        match self.span() {
            Some((first, last)) if first == last => write!(f, " {first}")?,
            Some((first, last)) => write!(f, " {first}-{last}")?,
            None => {}
        }
        self.ratings().map(|(_, rating)| rating).max().map_or(Ok(()), |peak| write!(f, " peak {peak}"))
    }
}

/// The years between two spans.
fn gap(a: (u32, u32), b: (u32, u32)) -> u32 {
    a.0.max(b.0).saturating_sub(a.1.min(b.1))
}

/// A player's name, or `?`.
pub(crate) fn player_name(tags: &Tags, color: Color) -> &str {
    tags.get(color.fold_wb("White", "Black")).unwrap_or("?")
}

/// A player's FIDE id, where the game has one.
pub(crate) fn fide_id(tags: &Tags, color: Color) -> Option<u64> {
    let names =
        color.fold_wb(["WhiteFideId", "WhiteFIDEId", "WhiteFideID"], ["BlackFideId", "BlackFIDEId", "BlackFideID"]);
    names.iter().find_map(|name| tags.get(name)?.trim().parse().ok().filter(|&id| id > 0))
}

/// A name as games have it, with their career.
#[derive(Clone, Debug)]
pub(crate) struct Spelling {
    pub text: String,
    /// Which of the games with that name are meant: those with these FIDE ids, or with none.
    pub fide_ids: Vec<Option<u64>>,
    pub career: Career,
}

/// Gathers a career for each spelling and FIDE id.
#[derive(Clone, Default)]
pub(crate) struct Careers(HashMap<String, BTreeMap<Option<u64>, Box<Career>>>);

impl Careers {
    /// Counts a game for each of its players whose name and colour pass a test.
    pub(crate) fn add_if(&mut self, tags: &Tags, is_wanted: impl Fn(&str, Color) -> bool) {
        for color in Color::ALL.into_iter().filter(|&color| is_wanted(player_name(tags, color), color)) {
            self.add(tags, color);
        }
    }

    /// Counts a game for one of its players.
    pub(crate) fn add(&mut self, tags: &Tags, color: Color) {
        let [name, opponent] = [color, !color].map(|color| player_name(tags, color));
        let id = fide_id(tags, color);
        let career = self.0.entry(name.to_owned()).or_default().entry(id).or_default();
        career.games += 1;
        career.fide_ids.extend(id);
        career.opponents.insert(xxh3_64(opponent.as_bytes()));
        if let Some((sum, count)) = tags.date().year().map(|year| career.years.entry(year).or_default()) {
            let rating = tags.rating(color);
            (*sum, *count) = (*sum + u64::from(rating.unwrap_or(0)), *count + u64::from(rating.is_some()));
        }
    }

    /// One career for each spelling, in alphabetical order.
    pub(crate) fn by_spelling(self) -> Vec<Spelling> {
        self.finish(false)
    }

    /// The same, but a spelling with several FIDE ids comes once for each, and once for its games with none.
    pub(crate) fn by_bearer(self) -> Vec<Spelling> {
        self.finish(true)
    }

    fn finish(self, split: bool) -> Vec<Spelling> {
        let mut spellings = Vec::<Spelling>::with_capacity(self.0.len());
        for (text, by_id) in self.0 {
            let is_split = split && by_id.keys().flatten().count() > 1;
            for (place, (id, career)) in by_id.into_iter().enumerate() {
                match spellings.last_mut() {
                    Some(whole) if place > 0 && !is_split => {
                        whole.fide_ids.push(id);
                        whole.career.add(&career);
                    }
                    _ => spellings.push(Spelling { text: text.clone(), fide_ids: vec![id], career: *career }),
                }
            }
        }
        spellings.cold_sort_by(|a, b| a.text.cmp(&b.text));
        spellings
    }
}
