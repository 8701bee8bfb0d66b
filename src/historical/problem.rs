//! Problems: whether a stored solution does what its `Stipulation` tag says.
//!
//! The mainline is replayed and nothing is solved, so a better defence or a shorter way goes unseen.

use serde::Serialize;

use super::old_names::side_name;
use crate::game::{Game, MEDINESE};
use crate::rules::{Color, Ending, Position, Role};

const STIPULATION_TAG: &str = "Stipulation";

/// Ordered so that the worst of a stipulation's clauses speaks for it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Verdict {
    /// The solution reaches the stated end in the stated number of moves.
    Holds,
    /// The stipulation is not understood, or the board cannot settle it.
    Unjudged,
    /// The solution does something else.
    Fails,
}

/// A record with a stipulation, judged.
#[derive(Debug, Serialize)]
pub struct Problem {
    /// What the `Stipulation` tag says.
    pub stipulation: String,
    /// Whether the mainline does that.
    pub verdict: Verdict,
    /// What the solution does, or why it is not judged.
    pub reason: String,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Goal {
    Mate,
    Stalemate,
    Bare,
    Win,
    Draw,
}

/// One clause of a stipulation.
struct Task {
    goal: Goal,
    /// Who reaches the goal, and whose moves are counted.
    solver: Color,
    moves: Option<usize>,
    /// Whether fewer moves will do.
    at_most: bool,
    medinese: bool,
}

fn number(word: &str) -> Option<usize> {
    let names = "one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen \
                 seventeen eighteen nineteen twenty";
    word.parse().ok().or_else(|| names.split(' ').position(|name| name == word).map(|index| index + 1))
}

impl Task {
    /// Reads `Black mates in 36`, `White to play and win`, or a problemist's `#3`, `h#2`, `=2`, `+` or `=`.
    fn parse(clause: &str, turn: Color) -> Option<Task> {
        let lower = clause.trim().to_lowercase();
        let spaced = lower.replace(['#', '‡'], " mate ").replace('=', " stalemate ").replace("self-", "self");
        let text = match &*lower {
            "+" => "win",
            "=" => "draw",
            _ => &spaced,
        };
        let words: Vec<_> = text.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty()).collect();
        let goal_of = |word: &str| match word {
            "mate" | "mates" | "checkmate" | "checkmates" | "helpmate" | "selfmate" => Some(Goal::Mate),
            "stalemate" | "stalemates" => Some(Goal::Stalemate),
            "bare" | "bares" | "baring" => Some(Goal::Bare),
            "win" | "wins" => Some(Goal::Win),
            "draw" | "draws" | "drawn" => Some(Goal::Draw),
            _ => None,
        };
        let at = words.iter().position(|word| goal_of(word).is_some())?;
        // "Wins by baring" says how.
        let goal = words.iter().filter_map(|word| goal_of(word)).find(|&goal| goal != Goal::Win).unwrap_or(Goal::Win);
        let has = |some: &[&str]| words.iter().any(|word| some.contains(word));
        let named = words[..at].iter().rev().find(|word| matches!(**word, "white" | "red" | "black"));
        // In a helpmate, a selfmate or a reflexmate it is the second player who mates.
        let is_second = has(&["helpmate", "selfmate"]) || matches!(words[..at], ["h" | "s" | "r"]);
        let solver = if is_second { !turn } else { named.map_or(turn, |&word| Color::from_white(word != "black")) };
        let counts_after = |word: &&str| matches!(*word, "in" | "within" | "most") || goal_of(word).is_some();
        let mut counts = (words.windows(2)).filter_map(|pair| number(pair[1]).filter(|_| counts_after(&pair[0])));
        let moves = counts.next().or_else(|| number(words[0]).filter(|_| at == 1));
        // A count that we cannot read must not pass for no count.
        let is_unread = words.iter().filter(|word| number(word).is_some()).count() > usize::from(moves.is_some())
            || moves.is_none() && has(&["in", "within"]);
        let (at_most, medinese) = (has(&["within", "most", "fewer", "less"]), has(&["medinese"]));
        (!is_unread).then_some(Task { goal, solver, moves, at_most, medinese })
    }

    fn judge(&self, game: &Game) -> (Verdict, String) {
        let played = game.mainline().moves().len();
        // A record may play on after a king is bared, and a mate is still a mate.
        let medinese = self.medinese || game.tags().has_rule(MEDINESE);
        let bared = |(ply, position): (usize, Position)| {
            let ending = position.ending(&[], medinese)?;
            (ply > 0 && matches!(ending, Ending::BareKing | Ending::BothKingsBare)).then_some((ply, position, ending))
        };
        let early =
            game.positions().enumerate().find_map(bared).filter(|_| !matches!(self.goal, Goal::Mate | Goal::Stalemate));
        let Some((plies, end, ending)) = early.or_else(|| Some((played, game.end(), game.ending()?))) else {
            // A study stops once the result is plain to a player.
            let is_study = matches!(self.goal, Goal::Win | Goal::Draw) && self.moves.is_none();
            let reason =
                format!("the solution stops at move {} with the game not ended", moves_of(game, played, self.solver));
            return (if is_study { Verdict::Unjudged } else { Verdict::Fails }, reason);
        };
        let winner = ending.winner(&end);
        let wins = winner == Some(self.solver);
        let is_reached = match self.goal {
            Goal::Mate => ending == Ending::Checkmate && wins,
            Goal::Stalemate => ending == Ending::Stalemate && end.turn() != self.solver,
            Goal::Bare => wins && end.by_color(!self.solver) == end.by_piece(!self.solver, Role::King),
            Goal::Win => wins,
            Goal::Draw => winner.is_none(),
        };
        let moves = moves_of(game, plies, winner.unwrap_or(self.solver));
        let is_in_time = self.moves.is_none_or(|stated| moves == stated || self.at_most && moves < stated);
        let outcome = winner.map_or("a draw".to_owned(), |winner| format!("a win for {}", side_name(winner)));
        let rule = if self.medinese { " under the Medinese rule" } else { "" };
        let reason = format!("the solution ends at move {moves} in {outcome}{rule} ({})", ending.name());
        (if is_reached && is_in_time { Verdict::Holds } else { Verdict::Fails }, reason)
    }
}

/// A side's moves among the first plies of a game.
fn moves_of(game: &Game, plies: usize, side: Color) -> usize {
    (plies + usize::from(game.start().turn() == side)) / 2
}

impl Problem {
    /// `None` for a record with no stipulation. Semicolons separate clauses, all of which must hold.
    pub fn of(game: &Game) -> Option<Problem> {
        let stipulation = game.tags().get(STIPULATION_TAG).filter(|text| !matches!(text.trim(), "" | "?" | "-"))?;
        let judged =
            stipulation.split(';').filter(|clause| !clause.trim().is_empty()).map(|clause| {
                match Task::parse(clause, game.start().turn()) {
                    None => (Verdict::Unjudged, "the stipulation is not understood".to_owned()),
                    Some(_) if game.mainline().moves().is_empty() => {
                        (Verdict::Unjudged, "no solution is stored".to_owned())
                    }
                    Some(task) => task.judge(game),
                }
            });
        let (verdict, reason) = judged.rev().max_by_key(|(verdict, _)| *verdict)?;
        Some(Problem { stipulation: stipulation.to_owned(), verdict, reason })
    }
}

#[cfg(test)]
mod tests {
    use super::Verdict::{Fails, Holds, Unjudged};
    use super::*;
    use crate::notation::pgn::tests::read_all;

    #[test]
    fn solutions_are_held_to_their_stipulations() {
        let (problems, _) = read_all(include_str!("../../fixtures/history/mansubat.pgn"));
        assert_eq!(problems.iter().map(|game| Problem::of(game).unwrap().verdict).collect::<Vec<_>>(), [Holds; 8]);
        let (dilaram, wheel, diamond, saved) = (0, 4, 5, 6);
        for (index, stipulation, plies_cut, verdict) in [
            (dilaram, "White to play and mate in six moves.", 0, Holds),
            (dilaram, "#6", 0, Holds),
            (dilaram, "Red wins", 0, Holds),
            (dilaram, "mate in at most 7", 0, Holds),
            (dilaram, "mate in 5", 0, Fails),
            (dilaram, "mate in 7", 0, Fails),
            (dilaram, "Black mates in 6", 0, Fails),
            (dilaram, "h#6", 0, Fails),
            (dilaram, "White bares the king in 6", 0, Fails),
            (dilaram, "draw", 0, Fails),
            (dilaram, "mate in 6", 2, Fails),
            (dilaram, "White wins", 2, Unjudged),
            (dilaram, "mate in 6", 11, Unjudged),
            (dilaram, "mate in twenty-one", 0, Unjudged),
            (dilaram, "find the rukh", 0, Unjudged),
            (wheel, "mate in 36", 0, Holds),
            (wheel, "White mates in 36", 0, Fails),
            (diamond, "White wins by baring in 20", 0, Holds),
            (diamond, "mate in 20", 0, Fails),
            (saved, "White bares the king in 2", 0, Fails),
            (saved, "White bares the king in 2 by the Medinese rule", 0, Holds),
            (saved, "draw; Black wins by the Medinese rule", 0, Fails),
        ] {
            let mut game = problems[index].clone();
            game.tags.set(STIPULATION_TAG, stipulation);
            game.mainline.moves.truncate(game.mainline.moves.len() - plies_cut);
            let problem = Problem::of(&game).unwrap();
            assert_eq!(problem.verdict, verdict, "{problem:?}");
        }
    }
}
