//! What the games say of whoever bears a spelling.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;

use foldhash::HashMap;

use crate::curate::CHUNK;
use crate::curate::merge::is_unknown;
use crate::diagnostics::{Observer, Progress, check_cancelled};
use crate::query::{Filter, Selection};
use crate::rules::Color;
use crate::store::{Database, Id, Names};
use crate::{Result, pipeline};

/// Nobody's games lie further apart than this many years.
const LIFETIME: u32 = 80;

#[derive(Clone, Debug, Default)]
pub(super) struct Career {
    pub games: u64,
    /// The sum and the number of the ratings of each year that has games.
    years: BTreeMap<u32, (u64, u64)>,
    pub fide_ids: BTreeSet<u64>,
    /// As places in the list of careers.
    pub opponents: Vec<u32>,
}

/// How two careers stand to each other.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Fit {
    Conflict(&'static str),
    /// Nothing speaks for or against.
    Unknown,
    /// The years overlap or follow on, and there are no ratings to compare.
    Years,
    /// So do the ratings, at about this level.
    Ratings(u32),
}

impl Career {
    pub(super) fn add(&mut self, other: &Career) {
        self.games += other.games;
        self.fide_ids.extend(&other.fide_ids);
        self.opponents.extend(&other.opponents);
        for (&year, (sum, count)) in &other.years {
            let ours = self.years.entry(year).or_default();
            *ours = (ours.0 + sum, ours.1 + count);
        }
    }

    fn span(&self) -> Option<(u32, u32)> {
        Some((*self.years.first_key_value()?.0, *self.years.last_key_value()?.0))
    }

    fn ratings(&self) -> impl Iterator<Item = (u32, u32)> {
        self.years.iter().filter_map(|(&year, &(sum, count))| Some((year, sum.checked_div(count)? as u32)))
    }

    pub(super) fn fit(&self, other: &Career) -> Fit {
        if !self.fide_ids.is_empty() && !other.fide_ids.is_empty() && self.fide_ids.is_disjoint(&other.fide_ids) {
            return Fit::Conflict("their FIDE ids differ");
        }
        let Some((ours, theirs)) = self.span().zip(other.span()) else { return Fit::Unknown };
        let gap = ours.0.max(theirs.0).saturating_sub(ours.1.min(theirs.1));
        if gap > LIFETIME / 2 || ours.1.max(theirs.1) - ours.0.min(theirs.0) > LIFETIME {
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
            None if gap <= 5 => Fit::Years,
            _ => Fit::Unknown,
        }
    }
}

/// `3702 games 2002-2025 peak 2882`, with no comma, for a file that people edit.
impl fmt::Display for Career {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} game{}", self.games, if self.games == 1 { "" } else { "s" })?;
        match self.span() {
            Some((first, last)) if first == last => write!(f, " {first}")?,
            Some((first, last)) => write!(f, " {first}-{last}")?,
            None => {}
        }
        self.ratings().map(|(_, rating)| rating).max().map_or(Ok(()), |peak| write!(f, " peak {peak}"))
    }
}

/// Every spelling, in alphabetical order, and its career.
pub(super) fn careers(database: &Database, observer: &dyn Observer) -> Result<(Vec<String>, Vec<Career>)> {
    let mut names = Vec::new();
    database.each_name(Names::Players, |_, name| names.push(name.to_owned()))?;
    names.sort_unstable();
    let places: HashMap<&str, u32> = names.iter().map(String::as_str).zip(0..).collect();
    let ids = Selection::new(database, &Filter::default(), observer)?.ids()?;
    let read = |ids: &[Id]| {
        let rows = database.rows(ids)?;
        let games = rows.iter().map(|row| {
            let tags = row.tags()?;
            let seats = [(Color::White, "White", "WhiteFideId"), (Color::Black, "Black", "BlackFideId")].map(
                |(color, name, id)| {
                    let fide_id = tags
                        .get(id)
                        .filter(|value| !is_unknown(id, value))
                        .and_then(|id| id.trim().parse::<u64>().ok());
                    (tags.get(name).and_then(|name| places.get(name).copied()), tags.rating(color), fide_id)
                },
            );
            Ok((tags.date().year(), seats))
        });
        games.collect::<Result<Vec<_>>>()
    };
    let (mut careers, mut done) = (vec![Career::default(); names.len()], 0);
    pipeline::map_ordered(ids.chunks(CHUNK).collect(), read, |games| {
        for &(year, [white, black]) in &games {
            for ((player, rating, fide_id), (opponent, ..)) in [(white, black), (black, white)] {
                let Some(career) = player.map(|player| &mut careers[player as usize]) else { continue };
                career.games += 1;
                career.fide_ids.extend(fide_id);
                career.opponents.extend(opponent);
                if let Some((sum, count)) = year.map(|year| career.years.entry(year).or_default()) {
                    (*sum, *count) = (*sum + u64::from(rating.unwrap_or(0)), *count + u64::from(rating.is_some()));
                }
            }
        }
        done += games.len() as u64;
        observer.progress(Progress::of_games(done, ids.len() as u64));
        check_cancelled(observer)
    })?;
    for career in &mut careers {
        career.opponents.sort_unstable();
        career.opponents.dedup();
    }
    Ok((names, careers))
}
