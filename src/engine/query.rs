//! What an engine is told of a position. It is all that the answer depends on, and no more, so that
//! games that transpose share their searches.

use super::EngineError;
use crate::game::{Game, MEDINESE, Outcome, Score};
use crate::rules::{Color, Ending, Move, Position, Role, Variant};
use crate::{Error, Result, Topic};

/// A fifty-move count below this is sent as 0, so that more transpositions share a search.
const IDLE_PLIES: u32 = 10;
/// The fifty-move rule in plies, and so the furthest that a repetition is looked for.
const FIFTY_MOVES: u32 = 100;

/// A position to search, with as much of its past as an engine needs.
#[derive(Clone, Debug)]
pub struct Query {
    position: Position,
    command: String,
}

/// How a position of a game gets its score.
#[expect(clippy::large_enum_variant, reason = "nearly every task is the large one")]
pub(crate) enum Task {
    /// The rules have decided.
    Over(Score),
    Ask(Query),
}

/// Refuses a set-up position that would crash most engines.
pub(crate) fn check_position(start: &Position) -> Result<(), EngineError> {
    Color::ALL.into_iter().try_for_each(|side| {
        let fault = if start.king(side).is_none() {
            "no king"
        } else if start.by_color(side).count() > 16 {
            "more than sixteen pieces"
        } else if start.by_piece(side, Role::Pawn).count() > 8 {
            "more than eight pawns"
        } else {
            return Ok(());
        };
        Err(EngineError::UnsupportedPosition { side, fault })
    })
}

/// The position without its move number, a short fifty-move count, or a right to castle with a
/// rook that was given as odds.
fn simplified(position: &Position) -> Position {
    let mut setup = position.setup();
    let counts = setup.halfmoves >= IDLE_PLIES && setup.variant != Variant::Shatranj;
    setup.halfmoves = if counts { setup.halfmoves.min(FIFTY_MOVES) } else { 0 };
    setup.fullmoves = 1;
    setup.castling &= position.by_role(Role::Rook);
    setup.en_passant = position.en_passant();
    setup.position().unwrap_or(*position)
}

impl Query {
    /// The position after some moves.
    ///
    /// # Errors
    /// [`Error::Move`] for an illegal move, and [`EngineError::UnsupportedPosition`].
    pub fn new(start: &Position, moves: &[Move]) -> Result<Query> {
        check_position(start)?;
        let mut positions = vec![*start];
        for (ply, &m) in moves.iter().enumerate() {
            let illegal = || Error::Move { topic: Topic::IllegalMove, message: format!("illegal move {m:?}") };
            positions.push(positions[ply].try_play(m).ok_or_else(illegal)?);
        }
        Ok(Query::of_last(&positions, moves))
    }

    /// The position as the engine has it. Its move counters may differ from the game's.
    pub fn position(&self) -> &Position {
        &self.position
    }

    /// The `position` command.
    pub(crate) fn command(&self) -> &str {
        &self.command
    }

    /// About the last of some positions, with the moves between them.
    ///
    /// The moves are sent only from the first position that has stood twice and could stand again.
    /// An engine finds any other repetition within its own search.
    fn of_last(positions: &[Position], moves: &[Move]) -> Query {
        let (ply, last) = (moves.len(), &positions[moves.len()]);
        let reversible = |&at: &usize| {
            !moves[at].is_null() && !moves[at].is_leap() && positions[at].castling_rooks() == last.castling_rooks()
        };
        let reach = last.halfmoves().min(FIFTY_MOVES) as usize;
        let earliest = (0..ply).rev().take(reach).take_while(reversible).last().unwrap_or(ply);
        let recurs = |&at: &usize| positions[at + 1..=ply].iter().any(|later| later.key() == positions[at].key());
        let first = (earliest..ply).find(recurs).unwrap_or(ply);

        let mut position = simplified(&positions[first]);
        let mut command = format!("position fen {}{}", position.to_fen(), if first < ply { " moves" } else { "" });
        for &m in &moves[first..] {
            command.extend([" ", &position.uci(m)]);
            position.play_unchecked(m);
        }
        Query { position, command }
    }
}

/// A task for each position of the mainline.
pub(crate) fn tasks(game: &Game) -> impl Iterator<Item = Task> {
    let (positions, moves): (Vec<_>, _) = (game.positions().collect(), game.mainline.moves());
    let keys: Vec<_> = positions.iter().map(Position::key).collect();
    let undecided = matches!(game.result(), Outcome::Draw | Outcome::Unknown);
    (0..positions.len()).map(move |ply| {
        let position = &positions[ply];
        // A draw that must be claimed is one only if the game stops there with no winner.
        let is_final = |ending: &Ending| {
            !matches!(ending, Ending::Repetition | Ending::FiftyMoves) || ply == moves.len() && undecided
        };
        match position.ending(&keys[..=ply], game.tags.has_rule(MEDINESE)).filter(is_final) {
            Some(ending) => Task::Over(final_score(ending, position)),
            None => Task::Ask(Query::of_last(&positions, &moves[..ply])),
        }
    })
}

pub(crate) fn final_score(ending: Ending, position: &Position) -> Score {
    // Readers take `#0` for a loss by the side to move, which a baring need not be.
    let win = |winner| Score::Mate(winner, u16::from(winner == position.turn()));
    ending.winner(position).map_or(Score::Centipawns(0), win)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::notation::pgn::tests::read_one;

    fn last(pgn: &str) -> String {
        match tasks(&read_one(pgn)).last().unwrap() {
            Task::Over(score) => score.to_string(),
            Task::Ask(query) => query.command,
        }
    }

    #[test]
    fn transpositions_ask_the_same() {
        assert_eq!(last("1. d4 d5 2. Nf3 *"), last("1. Nf3 d5 2. d4 *"));
        assert_eq!(last("1. e4 e5 *"), last("1. e3 e6 2. e4 e5 *"));
    }

    #[test]
    fn repetitions_and_long_counts_are_told() {
        let open = "position fen rnbqkbnr/pppp1ppp/8/4p3/4P3/8/PPPP1PPP/RNBQKBNR w KQkq - 0 1";
        assert_eq!(last("1. e4 e5 2. Nf3 Nf6 3. Ng1 Ng8 4. Nc3 *"), format!("{open} moves g1f3 g8f6 f3g1 f6g8 b1c3"));
        assert_eq!(last("1. e4 e5 2. Nf3 -- 3. Ng1 -- *"), open);
        assert_eq!(
            last("[FEN \"4k3/8/8/8/8/8/8/R3K3 w - - 90 70\"] 70. Ra2 *"),
            "position fen 4k3/8/8/8/8/8/R7/4K3 b - - 91 1"
        );
    }

    #[test]
    fn the_rules_score_the_end() {
        let thrice = "1. Nf3 Nf6 2. Ng1 Ng8 3. Nf3 Nf6 4. Ng1 Ng8";
        assert_eq!(last(&format!("{thrice} 1/2-1/2")), "0.00");
        assert!(last(&format!("{thrice} 1-0")).starts_with("position"));
        assert_eq!(last("1. f3 e5 2. g4 Qh4# 0-1"), "#0");
        assert_eq!(last("[FEN \"7k/8/6K1/8/8/8/8/5Q2 w - - 0 1\"] 1. Qf7 1/2-1/2"), "0.00");
    }

    #[test]
    fn an_absent_rook_cannot_castle_for_an_engine() {
        let odds = "[Rules \"Castling with the absent rook\"] [FEN \"4k3/p7/8/8/8/8/8/4K2R w KQ - 0 1\"] *";
        assert_eq!(last(odds), "position fen 4k3/p7/8/8/8/8/8/4K2R w K - 0 1");
    }
}
