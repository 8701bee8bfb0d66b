//! From the scores of a game's positions to marks and statistics, by Lichess's formulas.
//! docs/analysis.md states them, with their source.

use crate::game::Game;
use crate::game::Score;
use crate::rules::{Color, Move};

/// How far the game is followed to see whether a seeming error was one.
const HINDSIGHT_PLIES: usize = 4;

/// How bad a move is, by the winning chances that it lost.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Judgement {
    /// `?!`: 5 in 100 or more.
    Inaccuracy,
    /// `?`: 10 or more.
    Mistake,
    /// `??`: 15 or more.
    Blunder,
}

impl Judgement {
    /// That of a move by `mover` that took the score from `before` to `after`, if it was an error.
    pub fn of(before: Score, after: Score, mover: Color) -> Option<Judgement> {
        // Near a mate the chances are flat, so what counts is how decided the game is without it.
        let by_margin = |margin: i32| match margin {
            1000.. => Judgement::Inaccuracy,
            701.. => Judgement::Mistake,
            _ => Judgement::Blunder,
        };
        match (before, after) {
            (Score::Centipawns(_), Score::Mate(winner, _)) if winner != mover => Some(by_margin(before.capped(winner))),
            (Score::Mate(winner, _), Score::Centipawns(_)) if winner == mover => Some(by_margin(after.capped(winner))),
            _ => match before.chances(mover) - after.chances(mover) {
                15.0.. => Some(Judgement::Blunder),
                10.0.. => Some(Judgement::Mistake),
                5.0.. => Some(Judgement::Inaccuracy),
                _ => None,
            },
        }
    }
}

/// What is known of one position.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Evaluation {
    /// What it is worth.
    pub score: Score,
    /// The depth behind the score; `None` where the game is over, or a kept score gives none.
    pub depth: Option<u32>,
    /// Whether the score is the game's own `[%eval]`, kept because the engine's may be shallower.
    pub is_kept: bool,
    /// The engine's line; empty where the game is over.
    pub best: Vec<Move>,
}

/// How someone has played, in one game or in many.
#[derive(Clone, Copy, Debug, Default)]
pub struct Performance {
    /// Those in which the player moved.
    pub games: u64,
    /// The moves, but for null moves.
    pub moves: u64,
    /// By [`Judgement`].
    pub errors: [u64; 3],
    accuracy_sum: f64,
    centipawns_lost: u64,
}

impl Performance {
    /// Adds the figures of more games.
    pub fn add(&mut self, other: &Performance) {
        self.games += other.games;
        self.moves += other.moves;
        self.errors = std::array::from_fn(|kind| self.errors[kind] + other.errors[kind]);
        self.accuracy_sum += other.accuracy_sum;
        self.centipawns_lost += other.centipawns_lost;
    }

    /// The mean over the games, from 0 to 100.
    pub fn accuracy(&self) -> Option<f64> {
        (self.games > 0).then(|| self.accuracy_sum / self.games as f64)
    }

    /// The mean over the moves.
    pub fn centipawn_loss(&self) -> Option<f64> {
        (self.moves > 0).then(|| self.centipawns_lost as f64 / self.moves as f64)
    }
}

/// The engine's view of a whole game.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Review {
    /// One for each position, from the start.
    pub evaluations: Vec<Evaluation>,
    /// One for each move.
    pub judgements: Vec<Option<Judgement>>,
    /// White's, then Black's.
    pub sides: [Performance; 2],
}

fn move_accuracy(chances_lost: f64) -> f64 {
    (103.1668 * (-0.04354 * chances_lost.max(0.0)).exp() - 2.1669).clamp(0.0, 100.0)
}

/// How much the chances swing in the positions up to the one after a move.
fn weight(chances: &[f64], ply: usize) -> f64 {
    let width = ((chances.len() - 1) / 10).clamp(2, 8);
    let window = &chances[(ply + 2).saturating_sub(width)..][..width];
    let mean = window.iter().sum::<f64>() / width as f64;
    (window.iter().map(|value| (value - mean).powi(2)).sum::<f64>() / width as f64).sqrt().clamp(0.5, 12.0)
}

/// The best score for its mover that a move is seen to reach, while the opponent answers as the engine would.
/// A sacrifice often looks like an error until the engine has been shown the next move or two.
fn score_in_hindsight(evaluations: &[Evaluation], moves: &[Move], ply: usize, mover: Color) -> Score {
    let is_followed =
        |later: usize| (later - ply).is_multiple_of(2) || evaluations[later].best.first() == Some(&moves[later]);
    let reached =
        (ply + 1..moves.len()).take(HINDSIGHT_PLIES).take_while(|&later| !moves[later].is_null() && is_followed(later));
    let scores = reached.map(|later| evaluations[later + 1].score);
    let better = |best: Score, score: Score| if score.capped(mover) > best.capped(mover) { score } else { best };
    scores.fold(evaluations[ply + 1].score, better)
}

impl Review {
    pub(super) fn new(game: &Game, evaluations: Vec<Evaluation>) -> Review {
        let moves = game.mainline.moves();
        let chances: Vec<_> = evaluations.iter().map(|evaluation| evaluation.score.chances(Color::White)).collect();
        let mut judgements = vec![None; moves.len()];
        let sides = [Color::White, Color::Black].map(|mover| {
            let mut side = Performance::default();
            let (mut weighted, mut weights, mut reciprocals) = (0.0, 0.0, 0.0);
            let first = usize::from(game.start.turn() != mover);
            for ply in (first..moves.len()).step_by(2).filter(|&ply| !moves[ply].is_null()) {
                let (before, mut after) = (evaluations[ply].score, evaluations[ply + 1].score);
                if Judgement::of(before, after, mover).is_some() {
                    after = score_in_hindsight(&evaluations, moves, ply, mover);
                }
                // A fall after the engine's own choice shows only that it has seen further.
                if evaluations[ply].best.first().is_some_and(|&best| best != moves[ply]) {
                    judgements[ply] =
                        Judgement::of(before, after, mover).inspect(|&kind| side.errors[kind as usize] += 1);
                }
                side.moves += 1;
                side.centipawns_lost += (before.capped(mover) - after.capped(mover)).max(0) as u64;
                let (accuracy, weight) =
                    (move_accuracy(before.chances(mover) - after.chances(mover)), weight(&chances, ply));
                weighted += weight * accuracy;
                weights += weight;
                reciprocals += 1.0 / accuracy.max(1.0);
            }
            if side.moves > 0 {
                (side.games, side.accuracy_sum) = (1, (weighted / weights + side.moves as f64 / reciprocals) / 2.0);
            }
            side
        });
        Review { evaluations, judgements, sides }
    }
}

#[cfg(test)]
mod tests {
    use super::Judgement::{Blunder, Inaccuracy, Mistake};
    use super::Score::{Centipawns, Mate};
    use super::*;
    use crate::notation::pgn::tests::read_one;
    use crate::rules::Color::{Black, White};

    #[test]
    fn moves_are_judged_by_the_chances_lost() {
        for (before, after, mover, expected) in [
            (Centipawns(0), Centipawns(-54), White, None),
            (Centipawns(0), Centipawns(-55), White, Some(Inaccuracy)),
            (Centipawns(0), Centipawns(111), Black, Some(Mistake)),
            (Centipawns(0), Centipawns(169), Black, Some(Blunder)),
            (Centipawns(0), Centipawns(500), White, None),
            (Centipawns(1500), Centipawns(900), White, None),
            (Centipawns(-30), Mate(White, 1), Black, Some(Blunder)),
            (Centipawns(800), Mate(White, 5), Black, Some(Mistake)),
            (Mate(Black, 3), Centipawns(-1200), Black, Some(Inaccuracy)),
            (Mate(White, 2), Mate(Black, 1), White, Some(Blunder)),
            (Mate(White, 2), Mate(White, 9), White, None),
            (Mate(White, 9), Mate(White, 1), Black, None),
        ] {
            assert_eq!(Judgement::of(before, after, mover), expected, "{before} to {after}");
        }
    }

    #[test]
    fn a_sacrifice_that_wins_against_the_engines_defence_is_no_error() {
        let game = read_one("1. e4 e5 2. Nf3 Nc6 *");
        let review = |reply: Move| {
            let scores = [Centipawns(300), Centipawns(-50), Centipawns(-50), Mate(White, 2), Mate(White, 1)];
            let mut evaluations =
                scores.map(|score| Evaluation { score, depth: None, is_kept: false, best: vec![Move::NULL] });
            evaluations[1].best = vec![reply];
            let review = Review::new(&game, evaluations.into());
            (review.judgements[0], review.sides[0].centipawn_loss())
        };
        assert_eq!(review(game.mainline.moves[1]), (None, Some(0.0)));
        assert_eq!(review(Move::NULL), (Some(Blunder), Some(175.0)));
    }

    #[test]
    fn statistics_leave_out_null_moves_and_marks_the_engines_choice() {
        let game = read_one("1. e4 e5 2. Nf3 -- 3. Bc4 *");
        let mut evaluations = [0, 0, 200, 0, 300, 0].map(|cp| Evaluation {
            score: Centipawns(cp),
            depth: None,
            is_kept: false,
            best: vec![Move::NULL],
        });
        evaluations[4].best = vec![game.mainline.moves[4]];
        let review = Review::new(&game, evaluations.into());
        assert_eq!(review.judgements, [None, Some(Blunder), Some(Blunder), None, None]);
        let [white, black] = review.sides;
        assert_eq!((white.moves, white.errors, black.moves, black.centipawn_loss()), (3, [0, 0, 1], 1, Some(200.0)));
        // White's moves have accuracies 100, 45.73 and 32.41, and weights 0.5, 8.81 and 12.
        assert_eq!([white, black].map(|side| format!("{:.1}", side.accuracy().unwrap())), ["43.7", "45.7"]);
    }
}
