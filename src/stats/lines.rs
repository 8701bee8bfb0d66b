//! Beyond one position's moves: the main lines from it, and its history.

use std::collections::BTreeMap;

use serde::Serialize;

use super::tree::{self, Branch, Shape};
use crate::Result;
use crate::notation::Notation;
use crate::query::{Selection, rounded};
use crate::rules::Move;
use crate::store::{Tally, Totals};

/// How a move has done, with the fields of [`MoveStats`](crate::MoveStats).
#[derive(Clone, Copy, Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Figures {
    pub games: u64,
    pub white: u64,
    pub draws: u64,
    pub black: u64,
    pub share: f64,
    pub score: Option<f64>,
    pub average_rating: Option<u32>,
    pub performance: Option<u32>,
    pub last_year: Option<u32>,
}

impl Figures {
    /// `among` is the games that the share is of.
    fn new(tally: &Tally, among: u64, white_to_move: bool) -> Figures {
        let [_, white, draws, black] = tally.results;
        Figures {
            games: tally.games(),
            white,
            draws,
            black,
            share: rounded(tally.games() as f64 / among.max(1) as f64),
            score: tally.score(white_to_move),
            average_rating: tally.average_rating(),
            performance: tally.performance(),
            last_year: tally.last_year(),
        }
    }
}

/// The most played lines from a selection's position.
pub fn main_lines(selection: &Selection, shape: Shape, notation: Notation) -> Result<Vec<Branch<Figures>>> {
    tree::grow(selection.writer(notation), shape, |position| {
        let totals = selection.totals(position)?;
        let figures = |tally| Figures::new(tally, totals.games(), position.white_to_move());
        Ok(totals.moves.iter().filter_map(|(next, tally)| Some(((*next)?, tally.games(), figures(tally)))).collect())
    })
}

/// One year of a position. Its figures are those of the side to move.
#[derive(Clone, Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Trend {
    /// `None` is for the games that have no year.
    pub year: Option<u16>,
    /// The year's games that meet the filter's other conditions. The position's share is of these.
    pub all_games: u64,
    #[serde(flatten)]
    pub figures: Figures,
    /// The most played first.
    pub moves: Vec<TrendMove>,
}

#[derive(Clone, Debug, Serialize)]
pub struct TrendMove {
    #[serde(skip)]
    pub played: Move,
    pub san: String,
    pub uci: String,
    /// In the notation asked for.
    pub text: String,
    #[serde(flatten)]
    pub figures: Figures,
}

/// A selection's position in each year that has games, from its first appearance on, and then in
/// the games with no year.
pub fn trend(selection: &Selection, notation: Notation) -> Result<Vec<Trend>> {
    let (position, writer) = (selection.position(), selection.writer(notation));
    let (white_to_move, mut years) = (position.white_to_move(), BTreeMap::<u16, Totals>::new());
    selection.each_visit(&position, |visit| {
        let totals = years.entry(visit.score.year).or_default();
        let place = totals.place(visit.next);
        totals.moves[place].1.add(visit.score, white_to_move);
    })?;
    let first = years.keys().copied().find(|&year| year > 0).unwrap_or(u16::MAX);
    let mut trend = Vec::new();
    for (year, all_games) in selection.games_by_year()? {
        let Some(mut totals) = years.remove(&year).or_else(|| (year > first).then(Totals::default)) else {
            continue;
        };
        totals.sort(&position)?;
        let describe = |&(next, tally): &(Option<Move>, Tally)| {
            let (played, figures) = (next?, Figures::new(&tally, totals.games(), white_to_move));
            let text = { writer }.play(played);
            Some(TrendMove { played, san: position.san(played), uci: position.uci(played), text, figures })
        };
        trend.push(Trend {
            year: Some(year).filter(|&year| year > 0),
            all_games,
            figures: Figures::new(&totals.sum(), all_games, white_to_move),
            moves: totals.moves.iter().filter_map(describe).collect(),
        });
    }
    trend.sort_by_key(|year| year.year.is_none());
    Ok(trend)
}
