//! One search: its limit, and the sense of what the engine prints during it.

use std::fmt;
use std::time::{Duration, Instant};

use crate::game::Score;
use crate::notation::excerpt;
use crate::rules::{Move, Position};

/// A line that an engine thinks best.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct BestLine {
    /// What it leads to.
    pub score: Score,
    /// The depth of the search that found it, in plies.
    pub depth: u32,
    /// At least one move. All are legal.
    pub moves: Vec<Move>,
}

/// Larger scores are nonsense. Engines keep theirs in sixteen bits.
const MOST_CENTIPAWNS: u32 = 1_000_000;
/// No engine goes deeper, so one that claims to is not making progress.
const DEEPEST: u32 = 256;

/// When a search ends: at the first of these that it reaches. The default has none, and never ends.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Limit {
    /// A depth in plies.
    pub depth: Option<u32>,
    /// A number of nodes.
    pub nodes: Option<u64>,
    /// A time.
    pub time: Option<Duration>,
    /// A time without any gain in depth. Some engines, such as lc0, may never reach a given depth.
    pub stall: Option<Duration>,
}

impl Limit {
    /// A depth, however long it takes.
    pub fn depth(plies: u32) -> Limit {
        Limit { depth: Some(plies), ..Limit::default() }
    }

    pub(super) fn is_open(self) -> bool {
        self.depth.is_none() && self.nodes.is_none() && self.time.is_none()
    }
}

/// As the `go` command has it.
impl fmt::Display for Limit {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let parts = [
            self.depth.map(|depth| format!("depth {depth}")),
            self.nodes.map(|nodes| format!("nodes {nodes}")),
            self.time.map(|time| format!("movetime {}", time.as_millis().max(1))),
            self.is_open().then(|| "infinite".to_owned()),
        ];
        f.write_str(&parts.into_iter().flatten().collect::<Vec<_>>().join(" "))
    }
}

/// The legal move that an engine means. Castling is king takes rook in Chess960 and the king's own
/// move in chess; the other form is taken too where it can mean nothing else.
fn read_move(position: &Position, text: &str) -> Option<Move> {
    let (legal, text) = (position.legal_moves(), text.to_ascii_lowercase());
    let castles = |m: &Move| {
        m.castling_side().is_some() && [m.to(), m.landing()].iter().any(|to| format!("{}{to}", m.from()) == text)
    };
    let from_there = legal.into_iter().filter(|m| text.starts_with(&m.from().to_string()));
    from_there.clone().find(|&m| position.uci(m) == text).or_else(|| from_there.into_iter().find(castles))
}

/// What has been said of one of the best lines.
#[derive(Clone, Default)]
struct Slot {
    /// The last exact score and its depth, or the last bound while there is none.
    score: Option<(Score, u32)>,
    is_exact: bool,
    moves: Vec<String>,
}

pub(crate) struct Search<'a> {
    position: &'a Position,
    limit: Limit,
    slots: Vec<Slot>,
    depth: u32,
    nodes: u64,
    /// The number of the move that is being searched.
    current: u64,
    /// When the depth last rose, from the first score on.
    deepened: Option<Instant>,
}

impl<'a> Search<'a> {
    pub(crate) fn new(position: &'a Position, limit: Limit, lines: usize) -> Search<'a> {
        Search { position, limit, slots: vec![Slot::default(); lines], depth: 0, nodes: 0, current: 0, deepened: None }
    }

    /// The engine speaks for the side to move, and counts a mate in moves.
    fn score(&self, unit: &str, value: i32) -> Option<Score> {
        let (us, size) = (self.position.turn(), value.unsigned_abs());
        match unit {
            "cp" if size <= MOST_CENTIPAWNS => Some(Score::Centipawns(us.fold_wb(value, -value))),
            "mate" if value != 0 => Some(Score::Mate(if value > 0 { us } else { !us }, size.try_into().ok()?)),
            _ => None,
        }
    }

    /// Takes in the words after `info`, and says whether they show progress towards the limit.
    pub(crate) fn inform(&mut self, words: &[&str]) -> bool {
        let words = words.split(|&word| word == "string").next().unwrap_or_default();
        let after = |name| words.iter().position(|&word| word == name).map(|at| &words[at + 1..]);
        let number = |name| after(name)?.first()?.parse::<u64>().ok();
        let depth = number("depth").and_then(|depth| depth.try_into().ok()).unwrap_or(self.depth);
        let nodes = number("nodes").unwrap_or(self.nodes);
        let score = after("score").and_then(|rest| self.score(rest.first()?, rest.get(1)?.parse().ok()?));
        let is_exact = !words.iter().any(|&word| word == "lowerbound" || word == "upperbound");
        if let Some(slot) = self.slots.get_mut(number("multipv").unwrap_or(1).saturating_sub(1) as usize)
            && (is_exact || !slot.is_exact)
        {
            if let Some(score) = score {
                (slot.score, slot.is_exact) = (Some((score, depth)), is_exact);
            }
            if let Some(moves) = after("pv") {
                slot.moves = moves.iter().map(|&word| word.to_owned()).collect();
            }
        }
        let current = number("currmovenumber").unwrap_or(self.current);
        if self.deepened.map_or(score.is_some(), |_| depth > self.depth && depth <= DEEPEST) {
            self.deepened = Some(Instant::now());
        }
        let advanced = depth > self.depth || nodes > self.nodes || current > self.current;
        (self.depth, self.nodes, self.current) = (self.depth.max(depth), self.nodes.max(nodes), current);
        advanced
            && self.depth <= self.limit.depth.unwrap_or(DEEPEST)
            && self.limit.nodes.is_none_or(|most| self.nodes <= most)
    }

    pub(crate) fn has_stalled(&self) -> bool {
        self.limit.stall.zip(self.deepened).is_some_and(|(stall, deepened)| deepened.elapsed() >= stall)
    }

    /// The lines, given the word after `bestmove`. The position must have a legal move.
    pub(crate) fn finish(self, best: &str) -> Result<Vec<BestLine>, String> {
        let best = read_move(self.position, best).ok_or_else(|| match best {
            "" | "(none)" | "0000" => "found no move, though there are legal ones".to_owned(),
            _ => format!("chose {:?}, which is no legal move", excerpt(best)),
        })?;
        self.slots.first().and_then(|slot| slot.score).ok_or("gave a move but no readable score")?;
        Ok(self.lines(Some(best)))
    }

    /// The lines so far. The first starts with `best`, if the engine has chosen.
    pub(crate) fn lines(&self, best: Option<Move>) -> Vec<BestLine> {
        let mut lines: Vec<BestLine> = Vec::new();
        for slot in &self.slots {
            let Some((score, depth)) = slot.score else { break };
            // The tail of a line comes from a hash table in some engines, and may be illegal.
            let mut position = *self.position;
            let legal = |text: &String| read_move(&position, text).inspect(|&m| position.play_unchecked(m));
            let mut moves: Vec<_> = slot.moves.iter().map_while(legal).collect();
            // A search that is cut short may change its mind after its last exact score.
            if let Some(best) = best.filter(|best| lines.is_empty() && moves.first() != Some(best)) {
                moves = vec![best];
            }
            if moves.first().is_some_and(|first| lines.iter().all(|line| line.moves[0] != *first)) {
                lines.push(BestLine { score, depth, moves });
            }
        }
        lines
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::notation::{MoveWriter, Notation};
    use crate::rules::Variant;

    const BLACK: &str = "rnbqkbnr/pppppppp/8/8/4P3/8/PPPP1PPP/RNBQKBNR b KQkq";

    fn heard(fen: &str, variant: Variant, infos: &[&str], best: &str) -> Result<String, String> {
        let position = Position::from_fen(fen, variant).unwrap();
        let mut search = Search::new(&position, Limit::default(), 2);
        for info in infos {
            search.inform(&info.split_whitespace().collect::<Vec<_>>());
        }
        let text = |line: &BestLine| {
            format!("{}/{} {}", line.score, line.depth, MoveWriter::new(&position, Notation::San).numbered(&line.moves))
        };
        Ok(search.finish(best)?.iter().map(text).collect::<Vec<_>>().join(" | "))
    }

    #[test]
    fn info_lines_mean_what_the_specification_says() {
        for (infos, expected) in [
            (&["depth 3 score cp 40 pv e7e5 g1f3"][..], "-0.40/3 1... e5 2. Nf3"),
            (&["depth 3 score mate 2 pv e7e5"], "#-2/3 1... e5"),
            (&["depth 3 score mate -4 pv e7e5"], "#4/3 1... e5"),
            (&["pv e7e5 g1f3 score cp +5 depth 2"], "-0.05/2 1... e5 2. Nf3"),
            (&["depth 2", "score cp 5", "pv e7e5 g1f3"], "-0.05/2 1... e5 2. Nf3"),
            (&["depth 3 score cp 9 pv e7e5 g1f3", "depth 4 score cp 90 lowerbound pv e7e5"], "-0.09/3 1... e5 2. Nf3"),
            (&["depth 4 score cp 90 upperbound pv e7e5"], "-0.90/4 1... e5"),
            (&["depth 3 score cp 9 pv e7e5", "string depth 9 score cp 500 pv d7d5"], "-0.09/3 1... e5"),
            (&["depth 3 score cp 9 pv e7e5 e1e8 g8f6"], "-0.09/3 1... e5"),
            (&["depth 3 score cp 9 pv d7d5 e4d5"], "-0.09/3 1... e5"),
            (
                &["depth 1 score cp 9 pv e7e5", "depth 1 multipv 2 score cp 1 pv c7c5"],
                "-0.09/1 1... e5 | -0.01/1 1... c5",
            ),
            (&["depth 1 multipv 2 score cp 1 pv e7e5", "depth 2 multipv 1 score cp 9 pv e7e5"], "-0.09/2 1... e5"),
        ] {
            assert_eq!(heard(BLACK, Variant::Chess, infos, "e7e5").unwrap(), expected);
        }
    }

    #[test]
    fn nonsense_is_refused() {
        for (info, best, cause) in [
            ("score cp 1", "(none)", "no move"),
            ("score cp 1", "0000", "no move"),
            ("score cp 1", "e2e4", "no legal move"),
            ("score cp 1", "é7é5", "no legal move"),
            ("score cp banana", "e7e5", "no readable score"),
            ("score cp -2147483648", "e7e5", "no readable score"),
            ("score mate 0", "e7e5", "no readable score"),
            ("multipv 99 score cp 1", "e7e5", "no readable score"),
            ("score", "e7e5", "no readable score"),
        ] {
            assert!(heard(BLACK, Variant::Chess, &[info], best).unwrap_err().contains(cause), "{info} {best}");
        }
    }

    #[test]
    fn castling_is_told_from_a_step_of_the_king() {
        for (fen, variant, best, expected) in [
            ("4k3/8/8/8/8/8/8/4K2R w K", Variant::Chess, "e1g1", "O-O"),
            ("4k3/8/8/8/8/8/8/4K2R w K", Variant::Chess, "e1h1", "O-O"),
            ("4k3/8/8/8/8/8/8/5K1R w H", Variant::Chess960, "f1h1", "O-O"),
            ("4k3/8/8/8/8/8/8/5K1R w H", Variant::Chess960, "f1g1", "Kg1"),
        ] {
            assert_eq!(heard(fen, variant, &["score cp 0"], best).unwrap(), format!("0.00/0 1. {expected}"));
        }
    }

    #[test]
    fn only_advances_within_the_limit_are_progress() {
        let position = Position::start(Variant::Chess);
        let mut search = Search::new(&position, Limit { depth: Some(2), ..Limit::default() }, 1);
        let infos = ["depth 1", "depth 1", "nodes 9", "currmovenumber 2", "depth 2", "depth 3", "nodes 99"];
        let progress = infos.map(|info| search.inform(&info.split(' ').collect::<Vec<_>>()));
        assert_eq!(progress, [true, false, true, true, true, false, false]);
    }
}
