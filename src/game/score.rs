//! What a position is worth.

use std::fmt;

use crate::rules::Color;

/// Beyond ten pawns, more makes no difference to the statistics.
const DECISIVE: i32 = 1000;
/// The slope of Lichess's logistic curve from centipawns to results.
const SLOPE: f64 = 0.00368208;

/// An evaluation, whoever is to move.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Score {
    /// White's advantage.
    Centipawns(i32),
    /// Who wins, and in how many moves; 0 when it is over.
    Mate(Color, u16),
}

/// What an `[%eval]` command says.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Eval {
    /// The evaluation.
    pub score: Score,
    /// The depth of the search in plies, where it is given.
    pub depth: Option<u32>,
}

impl Score {
    /// A side's advantage within ten pawns either way, which is also what a mate counts as.
    pub(crate) fn capped(self, side: Color) -> i32 {
        let white = match self {
            Score::Centipawns(value) => value.clamp(-DECISIVE, DECISIVE),
            Score::Mate(winner, _) => winner.fold_wb(DECISIVE, -DECISIVE),
        };
        side.fold_wb(white, -white)
    }

    /// A side's winning chances, from 0 to 100.
    pub fn chances(self, side: Color) -> f64 {
        100.0 / (1.0 + (-SLOPE * f64::from(self.capped(side))).exp())
    }

    /// The moves to mate, negative where Black gives it.
    pub fn mate(self) -> Option<i32> {
        match self {
            Score::Centipawns(_) => None,
            Score::Mate(winner, moves) => Some(winner.fold_wb(1, -1) * i32::from(moves)),
        }
    }

    /// White's advantage, unless there is a mate.
    pub fn centipawns(self) -> Option<i32> {
        match self {
            Score::Centipawns(value) => Some(value),
            Score::Mate(..) => None,
        }
    }

    /// The number that the database keeps, whose two low bits say what the others count.
    pub(crate) fn pack(self) -> i32 {
        match self {
            Score::Centipawns(value) => value << 2,
            Score::Mate(winner, moves) => i32::from(moves) << 2 | winner.fold_wb(1, 2),
        }
    }

    pub(crate) fn unpack(packed: i32) -> Score {
        match packed & 3 {
            0 => Score::Centipawns(packed >> 2),
            kind => Score::Mate(Color::from_white(kind == 1), (packed >> 2) as u16),
        }
    }
}

/// As `[%eval]` has it: `-0.35`, `#-2`.
impl fmt::Display for Score {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Score::Centipawns(value) => write!(f, "{:.2}", f64::from(value) / 100.0),
            Score::Mate(..) => write!(f, "#{}", self.mate().unwrap_or_default()),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn scores_keep_their_text_and_their_stored_form() {
        for (score, text, packed) in [
            (Score::Centipawns(0), "0.00", 0),
            (Score::Centipawns(-5), "-0.05", -20),
            (Score::Centipawns(1234), "12.34", 4936),
            (Score::Mate(Color::White, 3), "#3", 13),
            (Score::Mate(Color::Black, 2), "#-2", 10),
            (Score::Mate(Color::Black, 0), "#0", 2),
        ] {
            assert_eq!((&*score.to_string(), score.pack(), Score::unpack(packed)), (text, packed, score));
        }
    }
}
