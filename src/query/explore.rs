//! The moves played from a position, and how they scored.

use std::collections::BTreeMap;
use std::ops::{ControlFlow, Deref};

use serde::Serialize;

use super::header_filter::keep;
use super::reach;
use super::selection::every_game;
use super::{Figures, Filter, Hit, Selection};
use crate::diagnostics::check_cancelled;
use crate::game::{Date, GameId};
use crate::openings::{Opening, OpeningId};
use crate::rules::{Move, Position};
use crate::store::{
    Column, Columns, Database, Id, PositionTotals, Posting, Rated, Row, Score, TOP_GAMES, Tally, Totals,
};
use crate::{Error, Result, pipeline};

/// The positions that one worker looks up at a time.
const POSITIONS: usize = 32;

/// The games that reach a position. Each counts once, under the move of its first visit; one that
/// ends there counts under no move, and an unfinished one under no result.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Exploration {
    /// The position.
    pub fen: String,
    /// The games that reach it.
    pub games: u64,
    /// Those that White won.
    pub white: u64,
    /// Those that were drawn.
    pub draws: u64,
    /// Those that Black won.
    pub black: u64,
    /// Its name, or the last name on the way there.
    pub opening: Option<Opening>,
    /// The most played first.
    pub moves: Vec<MoveStats>,
    /// The games with the highest sum of ratings.
    pub top_games: Vec<TopGame>,
}

/// How one move has done.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct MoveStats {
    /// The move.
    #[serde(skip)]
    pub played: Move,
    /// The move in SAN.
    pub san: String,
    /// The move in UCI's notation.
    pub uci: String,
    /// The games that played it here, seen by its players. These fields read as the move's own: `stats.games`.
    #[serde(flatten)]
    pub figures: Figures,
    /// The games that arrive at the resulting position by any route.
    pub reached: u64,
    /// The name of the resulting position, if it has one.
    pub opening: Option<Opening>,
}

impl Deref for MoveStats {
    type Target = Figures;

    fn deref(&self) -> &Figures {
        &self.figures
    }
}

/// A strong game that reaches the position.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct TopGame {
    /// The game.
    #[serde(flatten)]
    pub game: Hit,
    /// The move that it played there, in SAN.
    pub san: Option<String>,
    /// The same in UCI's notation.
    pub uci: Option<String>,
}

/// A selected game at a position, turned to the view that was asked for.
pub struct Visit {
    /// The game.
    pub id: Id,
    /// The move that it played there.
    pub next: Option<Move>,
    pub(crate) score: Score,
}

impl Totals {
    fn sum(&self) -> Tally {
        let mut sum = Tally::default();
        self.moves.iter().for_each(|&(_, tally)| sum.merge(tally));
        sum
    }

    /// Puts the most played move first, having made sure that all can be played.
    fn sort(&mut self, position: &Position) -> Result<()> {
        if self.moves.iter().any(|(next, _)| next.is_some_and(|m| !position.is_legal(m))) {
            return Err(Error::Damaged(format!("the index has an illegal move for {}", position.to_fen())));
        }
        self.moves.sort_by_key(|&(next, tally)| (std::cmp::Reverse(tally.games()), next));
        Ok(())
    }
}

impl Database {
    /// The moves played from the filter's position, or from the start, in the games that meet its
    /// other conditions. An `opening` with no position stands for that opening's position.
    ///
    /// # Errors
    /// As for [`Database::search`], and [`Error::Filter`] for an `opening` that names no position.
    pub fn explore(&self, filter: &Filter) -> Result<Exploration> {
        Selection::new(self, &filter.opening_as_position()?, &())?.explore(TOP_GAMES)
    }
}

impl Selection<'_> {
    /// The position asked for, as a start and the moves from there; by default the starting position.
    pub fn line(&self) -> (Position, &[Move]) {
        self.conditions.line.as_ref().map_or((self.conditions.usual_start, &[]), |(start, moves)| (*start, moves))
    }

    /// The position asked for.
    pub fn position(&self) -> Position {
        let (start, moves) = self.line();
        moves.iter().fold(start, |position, &m| position.after(m))
    }

    /// Shows `visit` the selected games of a segment that reach a position, each with whether the colours
    /// are reversed. The filter's own position plays no part.
    fn arrivals(
        &self,
        index: usize,
        columns: &Columns,
        position: &Position,
        mut visit: impl FnMut(Posting, bool) -> Result<()>,
    ) -> Result<()> {
        let (views, mut seen) = (&self.conditions.views, foldhash::HashSet::default());
        for view in views {
            let mut postings =
                reach::postings(self.database, &self.segments[index], view.key(position), Position::key)?;
            if views.len() > 1 {
                postings.retain(|posting| seen.insert(posting.offset));
            }
            let passing = self.passing_headers(index, columns, postings.len())?;
            if let Some(games) = passing.filter(|_| !self.conditions.is_inverted) {
                keep(&mut postings, |posting| games.contains(posting.offset as usize));
            }
            if passing.is_none() || !self.tests_only_headers() {
                let mut offsets: Vec<_> = postings.iter().map(|posting| posting.offset).collect();
                self.sift(index, columns, &mut offsets)?;
                // Sifting keeps the order.
                let mut offsets = offsets.into_iter().peekable();
                postings.retain(|posting| offsets.next_if_eq(&posting.offset).is_some());
            }
            for posting in postings {
                visit(Posting { next: posting.next.map(|m| view.turn(m)), ..posting }, view.colours_swapped)?;
            }
        }
        Ok(())
    }

    /// Shows `visit` each game that reaches a position and meets the filter's other conditions.
    pub fn each_visit(&self, position: &Position, mut visit: impl FnMut(Visit)) -> Result<()> {
        for (index, segment) in self.segments.iter().enumerate() {
            let (columns, mut scores) = (Columns::new(self.database, segment), None);
            self.arrivals(index, &columns, position, |Posting { offset, next }, swapped| {
                // The columns are read only if some game needs them.
                let score = match &scores {
                    Some(score_of) => score_of,
                    None => scores.insert(columns.scores()?),
                }(offset);
                visit(Visit {
                    id: segment.id_at(offset),
                    next,
                    score: if swapped { score.colours_swapped() } else { score },
                });
                Ok(())
            })?;
        }
        Ok(())
    }

    /// How many games of each year meet the filter's other conditions. Year 0 is the unknown one.
    pub(crate) fn games_by_year(&self) -> Result<BTreeMap<u16, u64>> {
        let mut years = BTreeMap::new();
        for (index, segment) in self.segments.iter().enumerate() {
            let columns = Columns::new(self.database, segment);
            let (mut offsets, dates) = (every_game(segment, &columns)?, columns.get(Column::Date)?);
            self.sift(index, &columns, &mut offsets)?;
            for offset in offsets {
                *years.entry(Date::from_bits(dates.get(offset)).year().unwrap_or(0) as u16).or_default() += 1;
            }
        }
        Ok(years)
    }

    /// The moves played in a position, in the games that meet the filter's other conditions; the most played first.
    pub fn moves_at(&self, position: &Position) -> Result<Vec<(Move, Figures)>> {
        let (totals, _) = self.totals_and_parts(position)?;
        let figures = |tally| Figures::new(tally, totals.games(), position.turn());
        Ok(totals.moves.iter().filter_map(|(next, tally)| Some(((*next)?, figures(tally)))).collect())
    }

    /// [`Selection::moves_at`] for each of many positions, on all cores.
    pub(crate) fn moves_at_each(&self, positions: &[Position]) -> Result<Vec<Vec<(Move, Figures)>>> {
        let look_up =
            |some: &[Position]| some.iter().map(|position| self.moves_at(position)).collect::<Result<Vec<_>>>();
        let mut found = Vec::with_capacity(positions.len());
        pipeline::map_ordered(positions.chunks(POSITIONS).collect(), look_up, |more| {
            found.extend(more);
            check_cancelled(self.observer)
        })?;
        Ok(found)
    }

    /// The games with the highest sum of ratings that reach a position, the strongest first.
    pub(crate) fn strongest_at(&self, position: &Position) -> Result<Vec<GameId>> {
        Ok(self.totals_and_parts(position)?.0.top.iter().map(|rated| GameId(rated.game)).collect())
    }

    /// The selected games in import order, and what each adds to a total.
    pub(crate) fn scored_games(&self) -> Result<(Vec<GameId>, Vec<Score>)> {
        let mut games = (Vec::new(), Vec::new());
        self.each_segment(|segment, columns, offsets| {
            let score_of = columns.scores()?;
            games.extend(offsets.iter().map(|&offset| (GameId(segment.id_at(offset)), score_of(offset))));
            Ok(ControlFlow::Continue(()))
        })?;
        Ok(games)
    }

    /// With no other conditions, also what the index has ready.
    fn totals_and_parts(&self, position: &Position) -> Result<(Totals, Option<PositionTotals<'_>>)> {
        let stored = self.is_plain().then(|| self.database.position_totals(&self.segments, *position)).transpose()?;
        let mut totals = stored.as_ref().map(PositionTotals::sum).unwrap_or_default();
        if stored.is_none() {
            self.each_visit(position, |Visit { id, next, score }| {
                totals.add(id, next, score, position.white_to_move());
            })?;
        }
        totals.sort(position)?;
        Ok((totals, stored))
    }

    /// How many selected games reach the position after each move.
    fn reached(&self, position: &Position, moves: &[Move], stored: Option<PositionTotals>) -> Result<Vec<u64>> {
        if let Some(stored) = stored {
            return moves.iter().map(|&m| stored.reached(m)).collect();
        }
        let mut counts = vec![0; moves.len()];
        for (index, segment) in self.segments.iter().enumerate() {
            let columns = Columns::new(self.database, segment);
            for (count, &m) in counts.iter_mut().zip(moves) {
                self.arrivals(index, &columns, &position.after(m), |_, _| {
                    *count += 1;
                    Ok(())
                })?;
            }
        }
        Ok(counts)
    }

    /// Explores the filter's position, with at most `top_games` of its strongest games.
    pub fn explore(&self, top_games: usize) -> Result<Exploration> {
        let position = self.position();
        let (totals, stored) = self.totals_and_parts(&position)?;
        let sum = totals.sum();
        let played: Vec<_> = totals.moves.iter().filter_map(|&(next, tally)| Some((next?, tally))).collect();
        let reached = self.reached(&position, &played.iter().map(|(m, _)| *m).collect::<Vec<_>>(), stored)?;
        let stats = |(&(m, tally), reached): (&(Move, Tally), u64)| MoveStats {
            played: m,
            san: position.san(m),
            uci: position.uci(m),
            figures: Figures::new(&tally, sum.games(), position.turn()),
            reached,
            opening: OpeningId::at(position.after(m).key()).map(OpeningId::opening),
        };
        let (mut on_the_way, moves) = self.line();
        let mut keys = vec![on_the_way.key()];
        for &m in moves {
            on_the_way.play_unchecked(m);
            keys.push(on_the_way.key());
        }
        let [_, white, draws, black] = sum.results;
        Ok(Exploration {
            fen: position.to_fen(),
            games: sum.games(),
            white,
            draws,
            black,
            opening: OpeningId::deepest(&keys).map(OpeningId::opening),
            moves: played.iter().zip(reached).map(stats).collect(),
            top_games: self.top_games(&position, &totals.top[..top_games.min(totals.top.len())])?,
        })
    }

    fn top_games(&self, position: &Position, top: &[Rated]) -> Result<Vec<TopGame>> {
        let rows = self.database.rows(&top.iter().map(|rated| rated.game).collect::<Vec<_>>())?;
        let describe = |row: Row| {
            let mut found = None;
            for view in &self.conditions.views {
                let visit = row.first_visit(&[view.key(position)], Position::key)?;
                found = found.or(visit.map(|(ply, next)| (ply, next.map(|m| view.turn(m)))));
            }
            let (ply, next) = found.unzip();
            let (san, uci) = next.flatten().map(|m| (position.san(m), position.uci(m))).unzip();
            Ok(TopGame { game: Hit::new(self.database, row, ply)?, san, uci })
        };
        rows.iter().map(describe).collect()
    }
}
