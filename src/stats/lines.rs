//! Beyond one position's moves: the main lines from it, and its history.

use std::cmp::Reverse;

use serde::Serialize;

use super::tree::{self, Branch, TreeLimits};
use crate::Result;
use crate::cold_sort::ColdSort;
use crate::notation::Notation;
use crate::query::{Figures, Selection, Tallies, Total};
use crate::rules::Move;

/// The most played lines from a selection's position.
pub fn main_lines(selection: &Selection, limits: TreeLimits, notation: Notation) -> Result<Vec<Branch<Figures>>> {
    tree::grow(selection.writer(notation), limits, |position| {
        Ok(selection
            .moves_at(position)?
            .into_iter()
            .map(|(played, figures)| (played, figures.games, figures))
            .collect())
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
    /// Its games in that year.
    #[serde(flatten)]
    pub figures: Figures,
    /// The most played first.
    pub moves: Vec<TrendMove>,
}

/// One move in one year.
#[derive(Clone, Debug, Serialize)]
pub struct TrendMove {
    /// The move.
    #[serde(skip)]
    pub played: Move,
    /// In SAN.
    pub san: String,
    /// In UCI's notation.
    pub uci: String,
    /// In the notation asked for.
    pub text: String,
    /// Its games in that year.
    #[serde(flatten)]
    pub figures: Figures,
}

/// A selection's position in each year that has games, from its first appearance on, and then in
/// the games with no year.
pub fn trend(selection: &Selection, notation: Notation) -> Result<Vec<Trend>> {
    let (position, writer) = (selection.position(), selection.writer(notation));
    let (side, mut tallies) = (position.turn(), Tallies::default());
    selection.each_visit(&position, |visit| tallies.of((visit.score.year, visit.next)).add(visit.score, side, 0))?;
    let tallies = tallies.into_sorted();
    let first = tallies.iter().map(|((year, _), _)| *year).find(|&year| year > 0).unwrap_or(u16::MAX);
    let mut trend = Vec::new();
    for (year, all_games) in selection.games_by_year()? {
        let (mut sum, mut moves) = (Total::default(), Vec::new());
        for ((_, next), total) in tallies.iter().filter(|((other, _), _)| *other == year) {
            sum.merge(total);
            moves.extend(next.filter(|&played| position.is_legal(played)).map(|played| (played, total)));
        }
        moves.cold_sort_by_key(|(_, total)| Reverse(total.tally.games()));
        let describe = |(played, total): (Move, &Total)| TrendMove {
            played,
            san: position.san(played),
            uci: position.uci(played),
            text: { writer }.play(played),
            figures: total.figures(sum.tally.games()),
        };
        if sum.tally.games() > 0 || year > first {
            let (figures, moves) = (sum.figures(all_games), moves.into_iter().map(describe).collect());
            trend.push(Trend { year: Some(year).filter(|&year| year > 0), all_games, figures, moves });
        }
    }
    trend.cold_sort_by_key(|year| year.year.is_none());
    Ok(trend)
}
