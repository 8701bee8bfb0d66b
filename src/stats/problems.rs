//! The verdicts on all of a database's problems.

use std::ops::ControlFlow;

use serde::Serialize;

use crate::Result;
use crate::diagnostics::{Observer, check_cancelled};
use crate::historical::{Problem, Verdict};
use crate::query::{Filter, Selection};
use crate::store::{Column, Database, Id};

/// A problem whose solution does not hold, or was not judged.
#[derive(Debug, Serialize)]
pub struct Doubtful {
    pub id: Id,
    #[serde(flatten)]
    pub problem: Problem,
}

/// What a database's problems come to.
#[derive(Debug, Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Problems {
    /// Those whose solution holds or fails.
    pub judged_problems: u64,
    pub bad_problems: Vec<Doubtful>,
    pub unjudged_problems: Vec<Doubtful>,
}

impl Database {
    /// Judges every record that starts from a set-up position and has a stipulation.
    pub fn judge_problems(&self, observer: &dyn Observer) -> Result<Problems> {
        let (mut found, everything) = (Problems::default(), Filter::default());
        Selection::new(self, &everything, observer)?.each_segment(|segment, columns, offsets| {
            let set_up = columns.get(Column::SetUp)?;
            let ids: Vec<_> = offsets
                .iter()
                .filter(|&&offset| set_up.get(offset) != 0)
                .map(|&offset| segment.id_at(offset))
                .collect();
            for ids in ids.chunks(512) {
                check_cancelled(observer)?;
                for row in self.rows(ids)?.iter() {
                    let Some(problem) = Problem::of(&row.game()?) else { continue };
                    found.judged_problems += u64::from(problem.verdict != Verdict::Unjudged);
                    match problem.verdict {
                        Verdict::Holds => {}
                        Verdict::Unjudged => found.unjudged_problems.push(Doubtful { id: row.id(), problem }),
                        Verdict::Fails => found.bad_problems.push(Doubtful { id: row.id(), problem }),
                    }
                }
            }
            Ok(ControlFlow::Continue(()))
        })?;
        Ok(found)
    }
}
