//! Reports that are built from many positions or games: a player's record and repertoire, the
//! main lines from a position, a position's history, and the verdicts on problems.

mod lines;
mod opponents;
mod player;
mod problems;
mod record;
mod repertoire;
#[cfg(test)]
mod tests;
mod tree;
mod variations;
mod written;

pub use lines::{Figures, Trend, main_lines, trend};
pub use player::{PlayerOptions, PlayerReport, player_report};
pub use problems::{Doubtful, Problems};
pub use record::Record;
pub use repertoire::{Repertoire, Sequence};
pub use tree::{Branch, Shape, walk};
pub use written::ExplorationView;
