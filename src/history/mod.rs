//! Chess's past: odds, problems, and the old names of the men.

mod men;
mod odds;
mod problem;

pub(crate) use men::{Men, concordant_firzans};
pub(crate) use odds::{Odds, WantedOdds};
pub(crate) use problem::{Problem, Verdict};
