//! Reports that are built from many positions or games: a player's record and repertoire, the
//! main lines from a position, and a position's history.

mod lines;
mod opponents;
mod player;
mod record;
mod repertoire;
#[cfg(test)]
mod tests;
mod tree;
mod variations;

pub(crate) use lines::{Figures, Trend, main_lines, trend};
pub(crate) use player::{PlayerOptions, PlayerReport, player_report};
pub(crate) use record::Record;
pub(crate) use repertoire::{Repertoire, Sequence};
pub(crate) use tree::{Branch, Shape, walk};
