//! What some games come to. Every report counts with [`Tally`], groups with [`Tallies`], and shows [`Figures`].

use std::hash::Hash;

use foldhash::HashMap;
use serde::Serialize;

use crate::game::Outcome;
use crate::rules::Color;
use crate::store::{Score, Tally};

/// The results and ratings of some games, seen from one side: that of a move, or of a player.
/// An unfinished game counts under no result.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Figures {
    /// The games.
    pub games: u64,
    /// Those that White won.
    pub white: u64,
    /// Those that were drawn.
    pub draws: u64,
    /// Those that Black won.
    pub black: u64,
    /// Their part of all the games, such as those of the position, from 0 to 1.
    pub share: f64,
    /// The side's mean score in the finished games, from 0 to 1.
    pub score: Option<f64>,
    /// The mean rating of those of the side's players who were rated.
    pub average_rating: Option<u32>,
    /// The mean rating of the opponents in the `performance_games`.
    pub average_opponent_rating: Option<u32>,
    /// The rating that the score in the `performance_games` is worth. See [`Figures::reliable_performance`].
    pub performance: Option<u32>,
    /// The finished games against rated opponents.
    pub performance_games: u64,
    /// The year of the latest game.
    pub last_year: Option<u32>,
}

/// To four places, for results.
pub(crate) fn rounded(fraction: f64) -> f64 {
    (fraction * 1e4).round() / 1e4
}

/// To the nearest whole number.
pub(crate) fn mean(sum: u64, count: u64) -> Option<u32> {
    (sum + count / 2).checked_div(count).map(|mean| mean as u32)
}

fn score(wins: u64, draws: u64, losses: u64) -> Option<f64> {
    let finished = wins + draws + losses;
    (finished > 0).then(|| rounded((2 * wins + draws) as f64 / (2 * finished) as f64))
}

/// The opponents' mean rating, plus the difference at which Elo's logistic curve expects the score.
/// As in FIDE's table, that is at most 800.
fn performance(tally: &Tally) -> Option<u32> {
    (tally.opposed > 0).then(|| {
        let score = tally.half_points as f64 / (2 * tally.opposed) as f64;
        let difference = (400.0 * (score / (1.0 - score)).log10()).clamp(-800.0, 800.0);
        (tally.opponent_sum as f64 / tally.opposed as f64 + difference).round() as u32
    })
}

impl Figures {
    /// A performance needs as many games as a title norm does before it says anything.
    pub const RELIABLE_GAMES: u64 = 9;

    /// `among` is the games that the share is of.
    pub(crate) fn new(tally: &Tally, among: u64, side: Color) -> Figures {
        let [_, white, draws, black] = tally.results;
        let figures = Figures {
            games: tally.games(),
            white,
            draws,
            black,
            share: rounded(tally.games() as f64 / among.max(1) as f64),
            score: None,
            average_rating: mean(tally.rating_sum, tally.rated),
            average_opponent_rating: mean(tally.opponent_sum, tally.opposed),
            performance: performance(tally),
            performance_games: tally.opposed,
            last_year: Some(tally.last_year as u32).filter(|&year| year > 0),
        };
        Figures { score: figures.score_of(side), ..figures }
    }

    /// The mean score of either colour in the finished games.
    pub fn score_of(&self, color: Color) -> Option<f64> {
        color.fold_wb(score(self.white, self.draws, self.black), score(self.black, self.draws, self.white))
    }

    /// The performance, if it rests on [`RELIABLE_GAMES`](Figures::RELIABLE_GAMES) or more. Show this one to people.
    pub fn reliable_performance(&self) -> Option<u32> {
        self.performance.filter(|_| self.performance_games >= Figures::RELIABLE_GAMES)
    }
}

/// A group's tally, and what the index does not keep. The side that it is seen from may change from game to game.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Total {
    pub tally: Tally,
    pub wins: u64,
    pub losses: u64,
    /// The games in which the other side is rated, and those ratings.
    pub others_rated: u64,
    pub others_rating_sum: u64,
    /// The side's highest rating, or 0.
    pub peak: u16,
    pub plies: u64,
}

impl Total {
    #[inline]
    pub(crate) fn add(&mut self, score: Score, side: Color, plies: u32) {
        self.tally.add(score, side.is_white());
        let Score { result, ratings: [own, other], .. } = if side.is_white() { score } else { score.colours_swapped() };
        self.wins += u64::from(result == Outcome::WhiteWins);
        self.losses += u64::from(result == Outcome::BlackWins);
        self.others_rated += u64::from(other > 0);
        self.others_rating_sum += u64::from(other);
        self.peak = self.peak.max(own);
        self.plies += u64::from(plies);
    }

    pub(crate) fn merge(&mut self, other: &Total) {
        self.tally.merge(other.tally);
        self.wins += other.wins;
        self.losses += other.losses;
        self.others_rated += other.others_rated;
        self.others_rating_sum += other.others_rating_sum;
        self.peak = self.peak.max(other.peak);
        self.plies += other.plies;
    }

    /// The mean rating of all the rated players.
    pub(crate) fn mean_of_both_sides(&self) -> Option<u32> {
        mean(self.tally.rating_sum + self.others_rating_sum, self.tally.rated + self.others_rated)
    }

    pub(crate) fn figures(&self, among: u64) -> Figures {
        let figures = Figures::new(&self.tally, among, Color::White);
        Figures { score: score(self.wins, figures.draws, self.losses), ..figures }
    }
}

/// A total for each group of some games.
#[derive(Debug)]
pub(crate) struct Tallies<K>(HashMap<K, Total>);

impl<K> Default for Tallies<K> {
    fn default() -> Tallies<K> {
        Tallies(HashMap::default())
    }
}

impl<K: Ord + Hash> Tallies<K> {
    #[inline]
    pub(crate) fn of(&mut self, group: K) -> &mut Total {
        self.0.entry(group).or_default()
    }

    /// Adds the totals of other groups, each to the group that it falls in.
    pub(crate) fn merge<L>(&mut self, other: Tallies<L>, mut group_of: impl FnMut(L) -> K) {
        other.0.into_iter().for_each(|(group, total)| self.of(group_of(group)).merge(&total));
    }

    /// In the order of the groups.
    pub(crate) fn into_sorted(self) -> Vec<(K, Total)> {
        let mut groups: Vec<_> = self.0.into_iter().collect();
        groups.sort_unstable_by(|a, b| a.0.cmp(&b.0));
        groups
    }
}

#[test]
fn a_performance_over_a_handful_of_games_is_not_reliable() {
    let draw = Score { result: Outcome::Draw, ratings: [2400, 2500], year: 0 };
    let mut total = Total::default();
    for games in 1..=9 {
        total.add(draw, Color::White, 0);
        assert_eq!(total.figures(games).reliable_performance(), (games == 9).then_some(2500));
    }
}
