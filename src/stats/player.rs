//! What a database knows of one player.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use foldhash::HashMap;
use serde::Serialize;

use super::opponents::{self, Opponent};
use super::repertoire::{Book, Repertoire};
use super::{Record, Sequence};
use crate::names::{Name, Words};
use crate::notation::Notation;
use crate::query::{Filter, PlayerGame, Selection};
use crate::rules::Color;
use crate::store::Names;
use crate::{Error, Result};

/// The spellings for which look-alikes are sought.
const COMPARED: usize = 8;

/// How much a report holds.
#[derive(Clone, Copy, Debug)]
pub struct PlayerOptions {
    /// The plies of each game that the repertoire covers.
    pub depth: usize,
    /// The lines of each colour's tree.
    pub lines: usize,
    /// The opponents, weak lines and departures to list; each colour has half of the last two.
    pub listed: usize,
    pub notation: Notation,
}

impl Default for PlayerOptions {
    fn default() -> PlayerOptions {
        PlayerOptions { depth: 20, lines: 8, listed: 6, notation: Notation::San }
    }
}

/// A player's record and repertoire. Every result is from the player's side.
#[derive(Clone, Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct PlayerReport {
    /// The fullest of the spellings that are much used or were asked for in full; with no games, the name asked for.
    pub name: String,
    /// The names that the games have, the most used first.
    pub spellings: Vec<Spelling>,
    /// Other names that may be the player's. Where no name fits, those that come nearest.
    pub suggestions: Vec<String>,
    #[serde(flatten)]
    pub record: Record,
    /// In order. A year with no games is left out, and so is a game with no year.
    pub years: Vec<Year>,
    /// The most frequent first.
    pub opponents: Vec<Opponent>,
    /// The moves that lead to the position where the trees start: the filter's, or else none.
    pub root: Sequence,
    pub white: Repertoire,
    pub black: Repertoire,
}

#[derive(Clone, Debug, Serialize)]
pub struct Spelling {
    pub name: String,
    pub games: u64,
}

#[derive(Clone, Debug, Serialize)]
pub struct Year {
    pub year: u16,
    /// The player's highest rating in that year's games.
    pub peak: Option<u16>,
    #[serde(flatten)]
    pub record: Record,
}

/// Reports on the first player that a selection's filter names: see [`Filter::about`].
pub fn player_report(selection: &Selection, options: &PlayerOptions) -> Result<PlayerReport> {
    let asked = selection.names().first().ok_or_else(|| Error::Invalid("name a player".to_owned()))?;
    let (database, games) = (selection.database(), selection.player_games()?);
    let mut names: HashMap<_, _> = games.iter().flat_map(|game| game.names).map(|id| (id, String::new())).collect();
    database.each_name(Names::Players, |id, name| _ = names.get_mut(&id).map(|known| known.push_str(name)))?;
    let by_name = |side: usize| group(&games, |game| names[&game.names[side]].as_str());

    let mut spellings: Vec<_> = by_name(0)
        .into_iter()
        .map(|(name, games)| Spelling { name: name.to_owned(), games: games.len() as u64 })
        .collect();
    spellings.sort_by_key(|spelling| Reverse(spelling.games));
    let is_much_used = |spelling: &Spelling| spelling.games * 10 >= spellings[0].games;
    let is_asked = |spelling: &Spelling| Words::new(&spelling.name).is_ok_and(|words| words.fit_text(&asked.asked));
    let fullest = spellings
        .iter()
        .filter(|spelling| is_much_used(spelling) || is_asked(spelling))
        .min_by_key(|spelling| Reverse(spelling.name.len()));

    let mut suggestions = asked.suggestions.clone();
    let known: Vec<_> = spellings.iter().take(COMPARED).map(|spelling| Name::new(&spelling.name)).collect();
    database.each_name(Names::Players, |_, name| {
        if known.iter().any(|known| known.fits(&Name::new(name), true))
            && !asked.spellings.iter().any(|taken| taken == name)
        {
            suggestions.push(name.to_owned());
        }
    })?;

    let year = |(year, games): (u16, Vec<&PlayerGame>)| {
        let peak = games.iter().map(|game| game.score.ratings[0]).max().filter(|&peak| peak > 0);
        (year > 0).then(|| Year { year, peak, record: Record::of(games) })
    };
    let (start, moves) = selection.line();
    let root = Sequence::new(&start, moves.to_vec(), options.notation);
    let no_filter = Filter::default();
    let everyone = Selection::new(database, &no_filter, &())?;
    let repertoire = |colour| Book::read(database, &games, colour, &root, options.depth)?.report(&everyone, options);
    Ok(PlayerReport {
        name: fullest.map_or(&asked.asked, |spelling| &spelling.name).trim().to_owned(),
        suggestions,
        record: Record::of(&games),
        years: group(&games, |game| game.score.year).into_iter().filter_map(year).collect(),
        opponents: opponents::most_frequent(by_name(1), options.listed),
        white: repertoire(Color::White)?,
        black: repertoire(Color::Black)?,
        spellings,
        root,
    })
}

fn group<K: Ord>(games: &[PlayerGame], key: impl Fn(&PlayerGame) -> K) -> BTreeMap<K, Vec<&PlayerGame>> {
    let mut groups = BTreeMap::<_, Vec<_>>::new();
    games.iter().for_each(|game| groups.entry(key(game)).or_default().push(game));
    groups
}
