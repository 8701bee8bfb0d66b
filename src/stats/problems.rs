//! The verdicts on all of a database's problems.

use serde::Serialize;

use crate::Result;
use crate::diagnostics::{Observer, check_cancelled};
use crate::game::GameId;
use crate::historical::{Problem, Verdict};
use crate::query::{Filter, Selection};
use crate::store::Database;

/// A problem whose solution does not hold, or was not judged.
#[derive(Debug, Serialize)]
pub struct UnprovenProblem {
    /// The game that holds it.
    pub id: GameId,
    /// The problem, with its verdict.
    #[serde(flatten)]
    pub problem: Problem,
}

/// What a database's problems come to.
#[derive(Debug, Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Problems {
    /// Those whose solution holds or fails.
    pub judged_problems: u64,
    /// Those whose solution fails.
    pub bad_problems: Vec<UnprovenProblem>,
    /// Those that could not be judged.
    pub unjudged_problems: Vec<UnprovenProblem>,
}

impl Database {
    /// Judges every record that starts from a set-up position and has a stipulation.
    pub fn judge_problems(&self, observer: &dyn Observer) -> Result<Problems> {
        let (mut found, everything) = (Problems::default(), Filter::default());
        let selection = Selection::new(self, &everything, observer)?;
        for id in selection.set_up_games()? {
            check_cancelled(observer)?;
            let Some(problem) = Problem::of(&self.game(id)?) else { continue };
            found.judged_problems += u64::from(problem.verdict != Verdict::Unjudged);
            match problem.verdict {
                Verdict::Holds => {}
                Verdict::Unjudged => found.unjudged_problems.push(UnprovenProblem { id, problem }),
                Verdict::Fails => found.bad_problems.push(UnprovenProblem { id, problem }),
            }
        }
        Ok(found)
    }
}
