//! Reports that are built from many positions or games: a player's record and repertoire, the
//! main lines from a position, a position's history, and the verdicts on problems.

mod crosstable;
mod errors;
mod groups;
mod lines;
mod one_person;
mod opening_summary;
mod opponents;
mod player;
mod problems;
mod record;
mod repertoire;
mod sequence;
#[cfg(test)]
mod tests;
mod tree;
mod variations;
mod written;

pub use crosstable::{Crosstable, Grid, Meeting, Standing, Tournament, TournamentKind};
pub use errors::{ClockErrors, ErrorRate, Errors, Phase, PhaseErrors};
pub use groups::{GROUP_FIELDS, GroupOrder, GroupStats, Statistics, StatsOptions};
pub use lines::{Trend, TrendMove, main_lines, trend};
pub use opening_summary::{OpeningSummary, UnusualMove, WeakLine};
pub use opponents::Opponent;
pub use player::{PlayerOptions, PlayerReport, SpeedRecord, Spelling, Year};
pub use problems::{Problems, UnprovenProblem};
pub use record::Record;
pub use repertoire::{
    Choice, Contradiction, Exit, GameExit, Gap, Left, LeftBy, ListLengths, ReachedMove, ReachedTree, Repertoire,
    RepertoireOptions, RepertoireReport, Study, WhoseGames, WrittenMove,
};
pub use sequence::Sequence;
pub use tree::{Branch, TreeLimits, walk};
pub use variations::tree_to_game;
pub use written::ExplorationView;
