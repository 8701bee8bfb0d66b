//! Sorts games into tournaments: each is an event at one site and one time.

use std::collections::BTreeMap;

use foldhash::{HashMap, HashSet};
use serde::Serialize;

use super::pairing::Pairing;
use crate::cold_sort::ColdSort;
use crate::game::Date;
use crate::query::{Found, Games, Summary};
use crate::{Error, Result};

/// After more days than this, only a higher round or a postponed game carries a tournament on.
const BREAK: u32 = 21;
/// After more than this, only the same players' very next round does. A league may rest for the winter.
const LONG_BREAK: u32 = 120;
/// After more than this, nothing does. The Candidates of 2020 stood still for thirteen months.
const SUSPENSION: u32 = 730;
/// After this many, a player's second first round is that of a new tournament, as in a weekly event.
const RESTART: u32 = 3;
/// The most sites of one tournament.
const MAX_SITES: usize = 16;

/// The games of one event at one site and time.
#[derive(Clone, Debug, Serialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Tournament {
    /// The `Event` tag.
    pub event: Option<String>,
    /// The `Site` tag, or the host if that is a link. Up to three are joined by `/`.
    pub site: Option<String>,
    /// The date of the first game, as far as it is known: `1924`, `1924.03` or `1924.03.16`.
    pub first_date: Option<String>,
    /// That of the last.
    pub last_date: Option<String>,
    /// The games.
    pub games: usize,
    /// The names that they have.
    pub player_count: usize,
    #[serde(skip)]
    pub(super) pairings: Vec<Pairing>,
}

impl Tournament {
    /// The most games that are sorted into tournaments at once.
    pub const MAX_GAMES: usize = 2_000_000;

    fn new(event: Option<String>, site: Option<String>, pairings: Vec<Pairing>) -> Tournament {
        let dates = || pairings.iter().map(|game| game.date).filter(|date| date.is_known());
        // A date with no month would stand before all others of its year.
        let exact = || dates().filter(|date| date.month().is_some());
        let text = |date: Date| date.to_string().replace(".??", "");
        Tournament {
            event,
            site,
            first_date: exact().min().or(dates().min()).map(text),
            last_date: exact().max().or(dates().max()).map(text),
            games: pairings.len(),
            player_count: names(&pairings).len(),
            pairings,
        }
    }

    /// Several as one, such as the groups of an event. `None` if there are none.
    pub fn combine(parts: Vec<Tournament>) -> Option<Tournament> {
        let joined = |part: fn(&Tournament) -> &Option<String>| {
            let mut seen = HashSet::default();
            let distinct: Vec<_> =
                parts.iter().filter_map(|one| part(one).as_deref()).filter(|&name| seen.insert(name)).collect();
            (1..=3).contains(&distinct.len()).then(|| distinct.join(" / "))
        };
        let (event, site) = (joined(|one| &one.event), joined(|one| &one.site));
        (!parts.is_empty())
            .then(|| Tournament::new(event, site, parts.into_iter().flat_map(|one| one.pairings).collect()))
    }

    /// The dates from first to last, or the only one.
    pub fn period(&self) -> Option<String> {
        let (first, last) = self.first_date.as_ref().zip(self.last_date.as_ref())?;
        Some(if first == last { first.clone() } else { format!("{first} – {last}") })
    }

    /// The event, site and dates, as far as they are known.
    pub fn title(&self) -> String {
        let site = self.site.clone().filter(|_| self.site != self.event);
        let parts: Vec<_> = [self.event.clone(), site, self.period()].into_iter().flatten().collect();
        if parts.is_empty() { "Tournament".to_owned() } else { parts.join(", ") }
    }
}

impl Games<'_> {
    /// The tournaments that the games are from, the earliest first.
    ///
    /// # Errors
    /// [`Error::TooManyGames`] past [`Tournament::MAX_GAMES`], and as for [`Games::fold`].
    pub fn tournaments(self) -> Result<(Vec<Tournament>, Summary)> {
        let (mut venues, mut games) = (BTreeMap::<_, Vec<_>>::new(), 0);
        let add = |run: &mut Vec<_>, found: Found| run.push((venue(&found), Pairing::new(&found)));
        let summary = self.fold(add, |run| {
            games += run.len();
            run.into_iter().for_each(|(venue, game)| venues.entry(venue).or_default().push(game));
            let limit = Tournament::MAX_GAMES;
            if games > limit { Err(Error::TooManyGames { limit }) } else { Ok(()) }
        })?;
        let mut all = Vec::new();
        for ([event, site], games) in venues {
            all.extend(by_time(games).into_iter().map(|games| Tournament::new(event.clone(), site.clone(), games)));
        }
        all.cold_sort_by(|a, b| (a.first_date.is_none(), &a.first_date).cmp(&(b.first_date.is_none(), &b.first_date)));
        Ok((join_sites(all), summary))
    }
}

/// Joins the parts of an event that moved, or whose site is spelt in two ways. They come the earliest first.
fn join_sites(parts: Vec<Tournament>) -> Vec<Tournament> {
    let (mut joined, mut latest) = (Vec::<Vec<Tournament>>::new(), HashMap::<_, usize>::default());
    for part in parts {
        let place = *latest.entry(part.event.clone()).or_insert(joined.len());
        match joined.get_mut(place) {
            Some(earlier) if earlier.len() < MAX_SITES && is_same_event(earlier, &part) => earlier.push(part),
            _ => {
                latest.insert(part.event.clone(), joined.len());
                joined.push(vec![part]);
            }
        }
    }
    let whole = |mut parts: Vec<_>| if parts.len() == 1 { parts.pop() } else { Tournament::combine(parts) };
    joined.into_iter().filter_map(whole).collect()
}

/// Whether `next` has another site but the time and the players of the `earlier` parts, and fills other rounds.
fn is_same_event(earlier: &[Tournament], next: &Tournament) -> bool {
    let (games, first) = (|| earlier.iter().flat_map(|part| &part.pairings), next.pairings[0].date);
    let last = games().map(|game| game.date).max().unwrap_or_default();
    let is_near = match day(last).zip(day(first)) {
        Some((last, first)) => first <= last + BREAK,
        None => next.player_count == 2 && earlier[0].player_count == 2 && first.year() == last.year(),
    };
    if !is_near || next.event.is_none() || earlier.iter().any(|part| part.site == next.site) {
        return false;
    }
    let taken: HashSet<_> = games().flat_map(seats).collect();
    let known: HashSet<_> = taken.iter().map(|(name, _)| *name).collect();
    2 * names(&next.pairings).intersection(&known).count() > next.player_count
        && next.pairings.iter().flat_map(seats).all(|seat| seat.1.is_some() && !taken.contains(&seat))
}

/// Each player's name, with the round.
fn seats(game: &Pairing) -> [(&str, Option<u32>); 2] {
    game.players.each_ref().map(|player| (&*player.name, game.round_number()))
}

/// The event and the site. A server gives each game a link of its own as its site.
fn venue(found: &Found) -> [Option<String>; 2] {
    let known = |name| found.game.tags().get(name).map(str::trim).filter(|value| !matches!(*value, "" | "?" | "-"));
    let site =
        known("Site").map(|site| site.split_once("://").and_then(|(_, link)| link.split('/').next()).unwrap_or(site));
    [known("Event"), site].map(|text| text.map(str::to_owned))
}

fn names(games: &[Pairing]) -> HashSet<&str> {
    games.iter().flat_map(|game| &game.players).filter(|player| !player.is_bye()).map(|player| &*player.name).collect()
}

fn rounds(games: &[Pairing]) -> impl Iterator<Item = u32> {
    games.iter().filter_map(Pairing::round_number)
}

/// Roughly the number of the day, which is enough to measure a break. It needs the month.
fn day(date: Date) -> Option<u32> {
    Some(date.year()? * 365 + (date.month()? - 1) * 365 / 12 + date.day().unwrap_or(15))
}

/// The games of one tournament so far.
#[derive(Default)]
struct Run {
    games: Vec<Pairing>,
    last_round: Option<u32>,
    /// Those who have played in round 1.
    starters: HashSet<Box<str>>,
    years: HashSet<u32>,
}

impl Run {
    fn add(&mut self, games: &[Pairing]) {
        self.last_round = self.last_round.max(rounds(games).max());
        self.starters.extend(starters(games).map(Box::from));
        self.years.extend(games.iter().filter_map(|game| game.date.year()));
        self.games.extend_from_slice(games);
    }

    /// Whether the games of the next date carry it on.
    fn goes_on(&self, next: &[Pairing]) -> bool {
        let last = self.games[self.games.len() - 1].date;
        let (gap, first_round) =
            (day(next[0].date).zip(day(last)).map(|(next, last)| next.abs_diff(last)), rounds(next).min());
        let round_rises = self.last_round.is_some() && first_round > self.last_round;
        match gap {
            Some(gap) if gap >= RESTART && starters(next).any(|name| self.starters.contains(name)) => false,
            Some(gap) if last.day().and(next[0].date.day()).is_none() && gap <= 31 => true,
            Some(..=BREAK) => true,
            Some(..=LONG_BREAK) => round_rises || self.has_room_for(next, self.last_round),
            Some(..=SUSPENSION) => self.is_resumed_by(next),
            Some(_) => false,
            // With only the years to go by, it takes the same players and the very next round.
            None => {
                next[0].date.year() == last.year().map(|year| year + 1)
                    && round_rises
                    && first_round == self.last_round.map(|round| round + 1)
                    && names(next).is_subset(&names(&self.games))
            }
        }
    }

    /// Whether each game fills an empty place in the table, or else is of a round after `open_after`.
    fn has_room_for(&self, next: &[Pairing], open_after: Option<u32>) -> bool {
        fn pair(game: &Pairing) -> [&str; 2] {
            game.players.each_ref().map(|player| &*player.name)
        }
        let (known, met) = (names(&self.games), self.games.iter().map(pair).collect::<HashSet<_>>());
        let taken: HashSet<_> = self.games.iter().flat_map(seats).collect();
        next.iter().all(|game| {
            let [white, black] = pair(game);
            let is_free = match game.round {
                Some(_) => seats(game).iter().all(|seat| !taken.contains(seat)),
                // Without rounds, a return game cannot be told from one of the next tournament.
                None => !met.contains(&[black, white]),
            };
            open_after.is_some() && game.round_number() > open_after
                || is_free && known.contains(white) && known.contains(black) && !met.contains(&[white, black])
        })
    }

    /// Whether the games are the very next round. A few games from each year of an event may look so by chance, so at
    /// least half of the earlier ones must be there.
    fn is_resumed_by(&self, next: &[Pairing]) -> bool {
        self.last_round.is_some_and(|last| {
            rounds(next).min() == last.checked_add(1)
                && 4 * self.games.len() >= names(&self.games).len() * last as usize
                && self.has_room_for(next, None)
        })
    }
}

fn starters(games: &[Pairing]) -> impl Iterator<Item = &str> {
    let first_round = games.iter().filter(|game| game.round_number() == Some(1));
    first_round.flat_map(|game| &game.players).filter(|player| !player.is_bye()).map(|player| &*player.name)
}

/// Games in the order of their dates, cut where one tournament ends.
fn runs(games: &[Pairing]) -> Vec<Run> {
    let mut runs = Vec::<Run>::new();
    for next in games.chunk_by(|a, b| a.date == b.date || day(a.date).is_none() && a.date.year() == b.date.year()) {
        if !runs.last().is_some_and(|run| run.goes_on(next)) {
            runs.push(Run::default());
        }
        runs.last_mut().into_iter().for_each(|run| run.add(next));
    }
    runs
}

/// The tournaments of one event and site. Games with no month, or no year, join the only one that they can be from.
fn by_time(mut games: Vec<Pairing>) -> Vec<Vec<Pairing>> {
    games.cold_sort_by_key(|game| game.date);
    let (games, undated): (Vec<_>, Vec<_>) = games.into_iter().partition(|game| game.date.year().is_some());
    let (dated, vague): (Vec<_>, Vec<_>) = games.into_iter().partition(|game| game.date.month().is_some());
    let (mut found, mut alone) = (runs(&dated), Vec::new());
    for games in vague.chunk_by(|a, b| a.date.year() == b.date.year()) {
        let mut of_year =
            found.iter_mut().filter(|run| games[0].date.year().is_some_and(|year| run.years.contains(&year)));
        match (of_year.next(), of_year.next()) {
            (Some(only), None) => only.games.extend_from_slice(games),
            _ => alone.extend_from_slice(games),
        }
    }
    let mut found: Vec<_> = found.into_iter().chain(runs(&alone)).map(|run| run.games).collect();
    match &mut found[..] {
        [only] => only.extend(undated),
        _ => found.extend(Some(undated).filter(|games| !games.is_empty())),
    }
    found
}
