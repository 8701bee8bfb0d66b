//! Chess's past: odds, problems, and the old names of the men.

mod men;
mod odds;
mod problem;

pub use men::{Men, concordant_firzans};
pub use odds::{Odds, WantedOdds};
pub use problem::{Problem, Verdict};
