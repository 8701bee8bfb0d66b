//! What a player plays with one colour, where that goes badly, and where it is unusual.

use std::cmp::Reverse;
use std::ops::ControlFlow;

use serde::Serialize;

use super::tree::{self, Branch, TreeLimits};
use super::{PlayerOptions, Record, Sequence};
use crate::Result;
use crate::cold_sort::ColdSort;
use crate::query::{PlayerGame, Selection, rounded};
use crate::rules::{Color, Key, Move, Position};
use crate::store::{Database, Mainline};

/// The finished games that a weak line needs, and its least shortfall in standard errors.
const WEAK_GAMES: usize = 5;
const WEAK_ERRORS: f64 = 1.5;
/// A move is the player's habit if it is in this many games, and in this share of those with its position.
const HABIT_GAMES: u64 = 3;
const HABIT_SHARE: f64 = 0.2;
/// A move is rare if this many other games have its position, and less than this share of them have the move.
const RARE_AMONG: u64 = 20;
const RARE_SHARE: f64 = 0.1;

/// A player's games with one colour.
#[derive(Clone, Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct OpeningSummary {
    /// The player's results.
    #[serde(flatten)]
    pub record: Record,
    /// The moves of both sides. A move counts its games by any route, as `explore` does.
    pub tree: Vec<Branch<Record>>,
    /// The surest first.
    pub weak_lines: Vec<WeakLine>,
    /// The most played first.
    pub departures: Vec<UnusualMove>,
}

/// A line in which the player scores less than the ratings and the player's other games predict.
#[derive(Clone, Debug, Serialize)]
pub struct WeakLine {
    /// The line.
    #[serde(flatten)]
    pub sequence: Sequence,
    /// The player's results.
    #[serde(flatten)]
    pub record: Record,
    /// The score predicted.
    pub expected: f64,
    /// How far the score falls short of that, in standard errors.
    pub shortfall: f64,
}

/// A line that ends in a move which the player likes and others seldom play.
#[derive(Clone, Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct UnusualMove {
    /// The line.
    #[serde(flatten)]
    pub sequence: Sequence,
    /// The player's results.
    #[serde(flatten)]
    pub record: Record,
    /// The move's part of the player's games in that position.
    pub share: f64,
    /// Its part of the other games there.
    pub others_share: f64,
    /// The move that the others play most, in the notation asked for.
    pub usual: String,
    /// Its part of their games.
    pub usual_share: f64,
    /// The same move.
    #[serde(skip)]
    pub usual_move: Move,
}

/// The move of one game at its first visit to a position.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct PlayedMove {
    key: Key,
    played: Move,
    /// A place in `Openings::games`.
    game: u32,
}

/// A line worth listing, with the games that played its last move.
struct Candidate<'a, T> {
    moves: Vec<Move>,
    steps: &'a [PlayedMove],
    finding: T,
}

/// The openings of a player's games with one colour, by position.
pub(super) struct Openings<'a> {
    colour: Color,
    root: &'a Sequence,
    games: Vec<&'a PlayerGame>,
    /// Sorted.
    steps: Vec<PlayedMove>,
}

impl<'a> Openings<'a> {
    /// Reads `depth` plies of each game, from where it reaches the root.
    pub(super) fn read(
        database: &Database,
        games: &'a [PlayerGame],
        colour: Color,
        root: &'a Sequence,
        depth: usize,
    ) -> Result<Openings<'a>> {
        let games: Vec<_> = games.iter().filter(|game| game.colour == colour).collect();
        let (root_key, mut steps) = (root.end().key(), Vec::new());
        let read = |game: u32, mainline: &Mainline, steps: &mut Vec<PlayedMove>| {
            let (first, mut last_ply) = (steps.len(), None);
            let replayed = mainline.replay(|ply, position, next| {
                let key = position.key();
                last_ply = last_ply.or((key == root_key).then_some(ply + depth.min(TreeLimits::MAX_DEPTH)));
                match (last_ply, next) {
                    (Some(last), _) if ply >= last => return ControlFlow::Break(()),
                    (Some(_), Some(played)) if steps[first..].iter().all(|step| step.key != key) => {
                        steps.push(PlayedMove { key, played, game })
                    }
                    _ => {}
                }
                ControlFlow::Continue(())
            });
            replayed.map(drop)
        };
        database.replay_mainlines(&games.iter().map(|game| game.id).collect::<Vec<_>>(), read, |more, _| {
            steps.extend(more);
            Ok(())
        })?;
        steps.sort_unstable();
        Ok(Openings { colour, root, games, steps })
    }

    fn at(&self, position: &Position) -> &[PlayedMove] {
        let from = &self.steps[self.steps.partition_point(|step| step.key < position.key())..];
        &from[..from.partition_point(|step| step.key == position.key())]
    }

    fn record(&self, steps: &[PlayedMove]) -> Record {
        Record::of(steps.iter().map(|step| self.games[step.game as usize]))
    }

    fn grow<'b, T>(
        &'b self,
        limits: TreeLimits,
        stats: impl Fn(&Position, &'b [PlayedMove]) -> T,
    ) -> Result<Vec<Branch<T>>> {
        tree::grow(self.root.writer(0), limits, |position| {
            let moves = self.at(position).chunk_by(|a, b| a.played == b.played);
            Ok(moves.map(|steps| (steps[0].played, steps.len() as u64, stats(position, steps))).collect())
        })
    }

    pub(super) fn report(&self, reference: &Selection, options: &PlayerOptions) -> Result<OpeningSummary> {
        let (depth, lines, listed) = (options.depth, options.lines, options.listed.div_ceil(2));
        // A line ends where few of the player's games follow it, unless there are few in all.
        let (games, room) = (self.at(&self.root.end()).len(), lines.max(1));
        let min_games = games.div_ceil(room * 5).max(1 + usize::from(games > room)) as u64;
        let whole = TreeLimits { depth, lines: usize::MAX, min_games: HABIT_GAMES };
        let whole = self.grow(whole, |position, steps| (*position, steps))?;
        let mut candidates = Vec::new();
        tree::walk(&whole, &mut |path| {
            let (finding, steps) = path[path.len() - 1].stats;
            let moves = self.root.moves.iter().copied().chain(path.iter().map(|branch| branch.played)).collect();
            candidates.push(Candidate { moves, steps, finding });
        });
        Ok(OpeningSummary {
            record: Record::of(self.games.iter().copied()),
            tree: self.grow(TreeLimits { depth, lines, min_games }, |_, steps| self.record(steps))?,
            weak_lines: self.weak_lines(&candidates, listed),
            departures: self.departures(&candidates, reference, options.reference.is_none(), listed)?,
        })
    }

    /// Each finished game's points, and the points expected: by Elo's formula where both players
    /// are rated, and then shifted so that the player meets the expectation over all such games.
    fn expectations(&self) -> Vec<Option<(f64, f64)>> {
        let outcomes = self.games.iter().map(|game| {
            let points = [None, Some(1.0), Some(0.5), Some(0.0)][game.score.result as usize]?;
            let [own, other] = game.score.ratings.map(f64::from);
            let rated = own > 0.0 && other > 0.0;
            Some((
                usize::from(rated),
                points,
                if rated { 1.0 / (1.0 + 10_f64.powf((other - own) / 400.0)) } else { 0.5 },
            ))
        });
        let mut surplus = [(0.0, 0.0); 2];
        for (rated, points, expected) in outcomes.clone().flatten() {
            surplus[rated] = (surplus[rated].0 + points - expected, surplus[rated].1 + 1.0);
        }
        let shifted = |(rated, points, expected): (usize, f64, f64)| {
            (points, (expected + surplus[rated].0 / surplus[rated].1).clamp(0.0, 1.0))
        };
        outcomes.map(|outcome| outcome.map(shifted)).collect()
    }

    fn weak_lines(&self, candidates: &[Candidate<Position>], limit: usize) -> Vec<WeakLine> {
        let games = self.expectations();
        let squares = games.iter().flatten().map(|(points, expected)| (points - expected).powi(2));
        let deviation = (squares.clone().sum::<f64>() / squares.count().max(1) as f64).sqrt();
        let mut weak = Vec::new();
        for Candidate { moves, steps, .. } in candidates.iter().filter(|_| deviation > 0.0) {
            let finished = steps.iter().filter_map(|step| games[step.game as usize]);
            let (count, points, expected) =
                finished.fold((0, 0.0, 0.0), |sum, game| (sum.0 + 1, sum.1 + game.0, sum.2 + game.1));
            let shortfall = (expected - points) / (deviation * (count as f64).sqrt());
            if count >= WEAK_GAMES && shortfall >= WEAK_ERRORS {
                weak.push(Candidate { moves: moves.clone(), steps, finding: (expected / count as f64, shortfall) });
            }
        }
        weak.cold_sort_by(|a, b| b.finding.1.total_cmp(&a.finding.1));
        self.distinct(weak, limit, |sequence, record, (expected, shortfall)| WeakLine {
            sequence,
            record,
            expected: rounded(expected),
            shortfall: rounded(shortfall),
        })
    }

    fn departures(
        &self,
        candidates: &[Candidate<Position>],
        reference: &Selection,
        has_own_games: bool,
        limit: usize,
    ) -> Result<Vec<UnusualMove>> {
        let mut found = Vec::new();
        for Candidate { moves, steps, finding: position } in candidates {
            let own = self.at(position);
            let share = steps.len() as f64 / own.len() as f64;
            if position.turn() != self.colour || share < HABIT_SHARE {
                continue;
            }
            let others = reference.moves_at(position)?.into_iter().map(|(played, figures)| {
                let own = own.iter().filter(|step| has_own_games && step.played == played).count();
                (played, figures.games.saturating_sub(own as u64))
            });
            let others: Vec<_> = others.collect();
            let all: u64 = others.iter().map(|(_, games)| games).sum();
            let part = |wanted| others.iter().find(|(m, _)| *m == wanted).map_or(0, |(_, n)| *n) as f64 / all as f64;
            if let Some(&(usual, _)) = others.iter().min_by_key(|(_, games)| Reverse(*games))
                && all >= RARE_AMONG
                && usual != steps[0].played
                && part(steps[0].played) < RARE_SHARE
            {
                let finding = (usual, [share, part(steps[0].played), part(usual)].map(rounded));
                found.push(Candidate { moves: moves.clone(), steps, finding });
            }
        }
        found.cold_sort_by_key(|candidate| Reverse(candidate.steps.len()));
        Ok(self.distinct(found, limit, |sequence, record, (usual_move, [share, others_share, usual_share])| {
            UnusualMove {
                usual: sequence.writer(1).play(usual_move),
                sequence,
                record,
                share,
                others_share,
                usual_share,
                usual_move,
            }
        }))
    }

    /// The first few lines, skipping one that is mostly the same games as an earlier one.
    fn distinct<T, U>(
        &self,
        lines: Vec<Candidate<T>>,
        limit: usize,
        finish: impl Fn(Sequence, Record, T) -> U,
    ) -> Vec<U> {
        let mut taken: Vec<&[PlayedMove]> = Vec::new();
        let is_new = |line: &Candidate<'_, T>, taken: &[&[PlayedMove]]| {
            taken.iter().all(|other| {
                let shared =
                    line.steps.iter().filter(|step| other.binary_search_by_key(&step.game, |s| s.game).is_ok());
                2 * shared.count() <= line.steps.len().min(other.len())
            })
        };
        let mut chosen = Vec::new();
        for line in lines {
            if chosen.len() < limit && is_new(&line, &taken) {
                taken.push(line.steps);
                let sequence = Sequence::new(&self.root.start, line.moves, self.root.notation);
                chosen.push(finish(sequence, self.record(line.steps), line.finding));
            }
        }
        chosen
    }
}
