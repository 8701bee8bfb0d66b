//! Chess's past: odds, problems, and the old names of the pieces.

mod odds;
mod old_names;
mod problem;

pub use odds::Odds;
pub(crate) use odds::WantedOdds;
pub use old_names::{PieceGroup, concordant_firzans};
pub use problem::{Problem, Verdict};
