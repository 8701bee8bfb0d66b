//! Results as one player sees them.

use serde::Serialize;

use crate::query::PlayerGame;
use crate::store::Tally;

/// A player's results in some games. An unfinished game counts in `games` alone.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Record {
    pub games: u64,
    pub wins: u64,
    pub draws: u64,
    pub losses: u64,
    /// Points a finished game, from 0 to 1.
    pub score: Option<f64>,
    /// The player's own mean rating.
    pub average_rating: Option<u32>,
    pub average_opponent_rating: Option<u32>,
    pub performance: Option<u32>,
    pub last_year: Option<u32>,
}

impl Record {
    pub(super) fn of<'a>(games: impl IntoIterator<Item = &'a PlayerGame>) -> Record {
        let mut tally = Tally::default();
        games.into_iter().for_each(|game| tally.add(game.score, true));
        let [_, wins, draws, losses] = tally.results;
        Record {
            games: tally.games(),
            wins,
            draws,
            losses,
            score: tally.score(true),
            average_rating: tally.average_rating(),
            average_opponent_rating: (tally.opponent_sum + tally.opposed / 2)
                .checked_div(tally.opposed)
                .map(|mean| mean as u32),
            performance: tally.performance(),
            last_year: tally.last_year(),
        }
    }
}
