//! What a database knows of one player.

use std::cmp::Reverse;

use serde::Serialize;

use super::opening_summary::{OpeningSummary, Openings};
use super::opponents::{Opponent, Opponents};
use super::{Errors, Record, Sequence};
use crate::cold_sort::ColdSort;
use crate::diagnostics::Observer;
use crate::game::{Outcome, Speed, Tags};
use crate::names::{Identity, NameQuery, Namesake, is_respelling, player_name};
use crate::notation::Notation;
use crate::query::{Filter, PlayerGame, Selection, Tallies};
use crate::rules::Color;
use crate::store::Database;
use crate::{Error, Result};

/// The spellings for which look-alikes are sought.
const COMPARED: usize = 8;

/// What a report holds.
#[derive(Clone, Copy)]
pub struct PlayerOptions<'a> {
    /// The plies of each game that the repertoire covers.
    pub depth: usize,
    /// The lines of each colour's tree.
    pub lines: usize,
    /// The opponents, weak lines and departures to list; each colour has half of the last two.
    pub listed: usize,
    /// The notation of the moves.
    pub notation: Notation,
    /// Chooses between people of one name.
    pub fide_id: Option<u64>,
    /// The games against which a move is judged unusual, in place of the database's other games.
    pub reference: Option<&'a Database>,
}

impl Default for PlayerOptions<'_> {
    fn default() -> Self {
        PlayerOptions { depth: 20, lines: 8, listed: 6, notation: Notation::San, fide_id: None, reference: None }
    }
}

/// One person's record and repertoire. Every result is from that player's side.
#[derive(Clone, Debug, Serialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct PlayerReport {
    /// The best of the person's spellings; if the name fits nobody, the name asked for.
    pub name: String,
    /// The person's FIDE id, if the games give one.
    pub fide_id: Option<u64>,
    /// The names that the games have, the most used first.
    pub spellings: Vec<Spelling>,
    /// Other people whom the name fits. Their games are not counted.
    pub namesakes: Vec<Namesake>,
    /// Other names that may be the player's. Where no name fits, those that come nearest.
    pub suggestions: Vec<String>,
    /// The results of all the games.
    #[serde(flatten)]
    pub record: Record,
    /// The games lost on time, by their `Termination` tags.
    pub losses_on_time: u64,
    /// In order. A year with no games is left out, and so is a game with no year.
    pub years: Vec<Year>,
    /// From the fastest. A game with no speed is left out.
    pub speeds: Vec<SpeedRecord>,
    /// By phase and by the time left. `None` if no game has evaluations.
    pub errors: Option<Errors>,
    /// The most frequent first.
    pub opponents: Vec<Opponent>,
    /// The moves that lead to the position where the trees start: the filter's, or else none.
    pub root: Sequence,
    /// The games with White.
    pub white: OpeningSummary,
    /// The games with Black.
    pub black: OpeningSummary,
}

/// One way in which the games write the player's name.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Spelling {
    /// As it is written.
    pub name: String,
    /// The games that have it.
    pub games: u64,
}

/// One year of a player's games.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Year {
    /// The year.
    pub year: u16,
    /// The player's highest rating in its games.
    pub peak: Option<u16>,
    /// The results.
    #[serde(flatten)]
    pub record: Record,
}

/// A player's games at one speed.
#[derive(Clone, Debug, Serialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct SpeedRecord {
    /// Such as `blitz`.
    pub speed: &'static str,
    /// The results.
    #[serde(flatten)]
    pub record: Record,
    /// The games lost on time.
    pub losses_on_time: u64,
}

/// Lichess writes `Time forfeit`, and Chess.com `NAME won on time`.
fn is_lost_on_time(game: &PlayerGame, tags: &Tags) -> bool {
    let says_time = |how: &str| ["time forfeit", "on time"].iter().any(|words| how.to_lowercase().ends_with(words));
    game.score.result == Outcome::BlackWins && tags.get("Termination").is_some_and(says_time)
}

/// A player's games, and their totals by each thing that a report lists.
#[derive(Default)]
struct Gathered {
    games: Vec<PlayerGame>,
    spellings: Tallies<String>,
    years: Tallies<u16>,
    speeds: Tallies<Option<(u8, &'static str)>>,
    /// The speed of each game lost on time.
    lost_on_time: Vec<Option<&'static str>>,
    opponents: Opponents,
}

impl Gathered {
    fn add(&mut self, game: PlayerGame, tags: &Tags) {
        let speed = Speed::of(tags);
        let totals = [
            self.spellings.of(player_name(tags, game.colour).to_owned()),
            self.years.of(game.score.year),
            self.speeds.of(speed.map(|speed| (speed as u8, speed.name()))),
        ];
        totals.into_iter().for_each(|total| total.add(game.score, Color::White, 0));
        self.lost_on_time.extend(is_lost_on_time(&game, tags).then(|| speed.map(Speed::name)));
        self.opponents.add(&game, tags);
        self.games.push(game);
    }
}

impl Database {
    /// Reports on the one person whom `name` means: see [`Database::find_person`]. The filter chooses among that
    /// player's games. Its `opponent`, `colour`, `win` and `loss` refer to the player, and the repertoire starts from
    /// its position.
    ///
    /// # Errors
    /// [`Error::AmbiguousName`] if the name fits several people, and as for [`Database::search`].
    pub fn player_report(
        &self,
        name: &str,
        filter: &Filter,
        options: &PlayerOptions,
        observer: &dyn Observer,
    ) -> Result<PlayerReport> {
        let query = NameQuery::new(name).map_err(|cause| Error::Invalid(format!("player {name:?}: {cause}")))?;
        let _snapshot = self.snapshot()?;
        let identity = self.find_person(&query, options.fide_id)?;
        let filter = filter.clone().about(&identity.as_ref().map_or(name.to_owned(), Identity::query_text))?;
        let (selection, mut found) = (Selection::new(self, &filter, observer)?, Gathered::default());
        if let Some(identity) = &identity {
            selection.each_player_game(|game, tags| {
                if identity.played(tags, game.colour) {
                    found.add(game, tags);
                }
            })?;
        }

        let spelling = |(name, total): (String, crate::query::Total)| Spelling { name, games: total.tally.games() };
        let mut spellings: Vec<_> = found.spellings.into_sorted().into_iter().map(spelling).collect();
        spellings.cold_sort_by_key(|spelling| Reverse(spelling.games));
        let suggestions = match &identity {
            Some(identity) if query.is_exact() => identity.doubtful.clone(),
            Some(identity) => self.look_alikes(identity, &spellings)?,
            None => self.names_near(&query)?,
        };
        let years = found.years.into_sorted().into_iter().filter(|(year, _)| *year > 0).map(|(year, total)| Year {
            year,
            peak: Some(total.peak).filter(|&peak| peak > 0),
            record: Record::new(&total),
        });
        let speeds = found.speeds.into_sorted().into_iter().filter_map(|(speed, total)| {
            let (_, speed) = speed?;
            let losses_on_time = found.lost_on_time.iter().filter(|&&lost| lost == Some(speed)).count() as u64;
            Some(SpeedRecord { speed, record: Record::new(&total), losses_on_time })
        });

        let ((start, moves), no_filter) = (selection.line(), Filter::default());
        let root = Sequence::new(&start, moves.to_vec(), options.notation);
        let others = Selection::new(options.reference.unwrap_or(self), &no_filter, &())?;
        let repertoire =
            |colour| Openings::read(self, &found.games, colour, &root, options.depth)?.report(&others, options);
        Ok(PlayerReport {
            name: identity.as_ref().map_or(name.trim(), |identity| &identity.person.name).to_owned(),
            fide_id: identity.as_ref().and_then(|identity| identity.person.fide_id),
            spellings,
            namesakes: identity.map(|identity| identity.namesakes).unwrap_or_default(),
            suggestions,
            record: Record::of(&found.games),
            losses_on_time: found.lost_on_time.len() as u64,
            years: years.collect(),
            speeds: speeds.collect(),
            errors: Errors::of(self, &found.games, observer)?,
            opponents: found.opponents.most_frequent(options.listed),
            white: repertoire(Color::White)?,
            black: repertoire(Color::Black)?,
            root,
        })
    }

    /// The doubtful spellings, and those with the player's forename and nearly the surname.
    fn look_alikes(&self, identity: &Identity, spellings: &[Spelling]) -> Result<Vec<String>> {
        let mut names = identity.doubtful.clone();
        if !spellings.iter().any(|known| known.name.contains(',')) {
            return Ok(names);
        }
        self.each_spelling(|_, name| {
            let is_alike = spellings.iter().take(COMPARED).any(|known| is_respelling(&known.name, name));
            if is_alike && !identity.has_spelling(name) && !names.iter().any(|listed| listed == name) {
                names.push(name.to_owned());
            }
        })?;
        Ok(names)
    }
}
