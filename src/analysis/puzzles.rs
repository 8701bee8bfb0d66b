//! Positions in which a player went wrong, and one move was clearly best.

use std::cmp::Reverse;
use std::collections::HashMap;

use super::{Analyser, Event, Judgement, Report};
use crate::engine::{self, BestLine, Query, Task};
use crate::game::{Game, GameId, Line, Note, Score, Tags};
use crate::names::NameQuery;
use crate::notation::move_label;
use crate::query::{Found, Games};
use crate::rules::{Color, Key, Move, Position};
use crate::{Error, Result};

/// The depth at which a game with no evaluations is searched for candidates.
const SCAN_DEPTH: u32 = 8;
/// How far the best move's winning chances must be above the next best's, out of 100.
const MARGIN: f64 = 20.0;
/// The chances that the best move must keep: about two pawns down. There is no puzzle in a lost position.
const LEAST_CHANCES: f64 = 35.0;
/// The solver's moves, at most.
const MOST_MOVES: usize = 5;

/// A position with one clearly best move, which was not played.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Puzzle {
    /// The position, with the solver to move.
    pub position: Position,
    /// The solver's moves and the replies between them. It starts and ends with the solver's.
    pub solution: Vec<Move>,
    /// The score with best play.
    pub score: Score,
    /// The move of the game.
    pub played: Move,
    /// In how many games a player went wrong here. The other fields are those of the first.
    pub times: u64,
    /// The number of moves before the position in its game.
    pub ply: usize,
    /// The game's id, if it is from a database.
    pub id: Option<GameId>,
    /// The game's id, or its number in its file.
    pub number: u64,
    /// The game's tags.
    pub tags: Tags,
}

impl Puzzle {
    /// The puzzle as a game from its position, which a Lichess study takes as a chapter. The solution
    /// is the mainline, and the move of the game a variation.
    pub fn to_game(&self) -> Game {
        let mut game = Game { mainline: Line::from_moves(self.solution.clone()), ..Game::new(self.position) };
        for name in ["Event", "Site", "Date", "Round", "White", "Black", "Rules"] {
            self.tags.get(name).into_iter().for_each(|value| game.tags.push(name, value));
        }
        let side = self.position.turn().fold_wb("White", "Black");
        let title = self.tags.title().unwrap_or_else(|| format!("Game {}", self.number));
        game.tags.push("ChapterName", &format!("{title}, move {}", move_label(&self.position).trim_end_matches('.')));
        game.tags.push("ChapterMode", "gamebook");
        game.tags.push("Orientation", &side.to_lowercase());
        let played = match self.times {
            1 => "Played in the game.".to_owned(),
            times => format!("Played in the game. This position went wrong in {times} games."),
        };
        let mistake = Line { moves: vec![self.played], notes: vec![(1, Note::Nag(2)), (1, Note::Comment(played))] };
        game.mainline.annotate(0, Note::Comment(format!("{side} to move.")));
        game.mainline.annotate(1, Note::Nag(1));
        game.mainline.annotate(1, Note::Variation(mistake));
        game.mainline.annotate(self.solution.len(), Note::Comment(format!("[%eval {}]", self.score)));
        game
    }
}

/// Puzzles, each position once.
#[derive(Debug, Default)]
pub struct PuzzleSet {
    puzzles: Vec<Puzzle>,
    places: HashMap<Key, usize>,
}

impl PuzzleSet {
    /// Adds a puzzle, or counts its position once more.
    pub fn add(&mut self, puzzle: Puzzle) {
        let place = *self.places.entry(puzzle.position.key()).or_insert(self.puzzles.len());
        match self.puzzles.get_mut(place) {
            Some(known) => known.times += puzzle.times,
            None => self.puzzles.push(puzzle),
        }
    }

    /// The puzzles, those that recur most first, and otherwise in the order of their games.
    pub fn into_sorted(mut self) -> Vec<Puzzle> {
        self.puzzles.sort_by_key(|puzzle| Reverse(puzzle.times));
        self.puzzles
    }
}

impl Analyser<'_> {
    /// Finds the puzzles of each game. Its own `[%eval]` commands, or else a quick search, point to the
    /// mistakes, and a search for two lines at the full limit proves each.
    ///
    /// If one side of a game is among `players`, only that side's mistakes count.
    ///
    /// # Errors
    /// As for [`Analyser::annotate`].
    pub fn puzzles(
        &self,
        games: Games,
        players: &[NameQuery],
        mut tell: impl FnMut(Event<Puzzle>) -> Result<()>,
    ) -> Result<Report> {
        let mut report = Report::default();
        let read = self.run(
            games,
            |found, send| send((self.obstacle(&found.game)?, found)),
            |(obstacle, found)| {
                (obstacle.map_or_else(|| self.puzzles_of(&found, players), |cause| Err(cause.into())), found)
            },
            |(puzzles, found), total| {
                match puzzles {
                    Ok(puzzles) => {
                        report.analysed += 1;
                        puzzles.into_iter().try_for_each(|puzzle| tell(Event::Done(puzzle)))?;
                    }
                    Err(Error::Engine(cause)) => self.fail(&found, &cause, &mut report),
                    Err(error) => return Err(error),
                }
                tell(report.progress(0.0, total))
            },
        )?;
        Ok(Report { read, ..report })
    }

    fn puzzles_of(&self, found: &Found, players: &[NameQuery]) -> Result<Vec<Puzzle>> {
        let game = &found.game;
        let is_named = |side: Color| {
            game.tags.get(side.fold_wb("White", "Black")).is_some_and(|name| players.iter().any(|one| one.fits(name)))
        };
        let (scores, mut puzzles) = (self.rough_scores(game)?, Vec::<Puzzle>::new());
        for (ply, (position, &played)) in game.positions().zip(game.mainline.moves()).enumerate() {
            let side = position.turn();
            if Judgement::of(scores[ply], scores[ply + 1], side) < Some(Judgement::Mistake)
                || played.is_null()
                || is_named(!side) && !is_named(side)
                || puzzles.iter().any(|known| known.position.key() == position.key())
            {
                continue;
            }
            // The solver sees the position alone, so the engine must not know of repetitions before it.
            if let Some(best) = self.only_good_line(&position, &[])?.filter(|best| best.moves[0] != played) {
                let (score, solution, tags) = (best.score, self.solve(&position, best)?, game.tags.clone());
                let (id, number) = (found.id, found.number);
                puzzles.push(Puzzle { position, solution, score, played, times: 1, ply, id, number, tags });
            }
        }
        Ok(puzzles)
    }

    /// A score for each position of the mainline.
    fn rough_scores(&self, game: &Game) -> Result<Vec<Score>> {
        let mut limit = self.options.limit;
        limit.depth = Some(limit.depth.map_or(SCAN_DEPTH, |depth| depth.min(SCAN_DEPTH)));
        let score = |(ply, task): (usize, Task)| match game.mainline.notes_at(ply).eval() {
            Some(eval) if matches!(task, Task::Ask(_)) => Ok(eval.score),
            _ => self.evaluate(&task, limit).map(|evaluation| evaluation.score),
        };
        engine::tasks(game).enumerate().map(score).collect()
    }

    /// The best line after some moves, if no other comes near it. Any mate in one ends a solution.
    fn only_good_line(&self, start: &Position, moves: &[Move]) -> Result<Option<BestLine>> {
        let query = Query::new(start, moves)?;
        let (side, choices) = (query.position().turn(), query.position().legal_moves().len());
        if choices == 0 {
            return Ok(None);
        }
        let lines = self.answer(&query, self.options.limit, choices.min(2))?;
        let (best, chances) = (&lines[0], lines[0].score.chances(side));
        let is_clear = lines.get(1).is_some_and(|second| chances - second.score.chances(side) >= MARGIN);
        let ends = !moves.is_empty() && best.score == Score::Mate(side, 1);
        Ok((ends || is_clear && chances >= LEAST_CHANCES).then(|| best.clone()))
    }

    /// Follows the best line for as long as the solver has only one good move.
    fn solve(&self, start: &Position, mut best: BestLine) -> Result<Vec<Move>> {
        let mut solution = vec![best.moves[0]];
        while let Some(&reply) = best.moves.get(1).filter(|_| solution.len() < 2 * MOST_MOVES - 1)
            && let Some(next) = self.only_good_line(start, &[&solution[..], &[reply]].concat())?
        {
            solution.extend([reply, next.moves[0]]);
            best = next;
        }
        Ok(solution)
    }
}
