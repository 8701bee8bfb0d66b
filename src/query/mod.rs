//! Questions put to a database.
//!
//! A [`Filter`] says which games are meant. A [`Selection`] is a filter bound to one state of one
//! database, and every query starts from one.

mod bulk;
mod earlier;
mod explore;
mod export;
mod games;
mod group_by;
mod header_filter;
mod merge;
mod name;
mod order;
mod plans;
mod prerequisite;
mod reach;
mod reader;
mod reference;
mod scan;
mod search;
mod selection;
mod side_lines;
mod spellings;
mod split;
mod stored;
mod tally;
#[cfg(test)]
mod tests;

pub use crate::condition::{FILTERS, Filter, FilterSpec, MatchPlace};
pub(crate) use bulk::SpellingId;
pub(crate) use earlier::EarlierGames;
pub use explore::{Exploration, MoveStats, TopGame};
pub use games::{Found, Games, Sources, Summary};
pub(crate) use header_filter::PlayerGame;
pub use name::NameMatch;
pub use order::{SearchOptions, Sort};
pub(crate) use plans::colour_name;
pub use plans::{Plans, TypicalMove};
pub use reader::{Reader, Record};
pub use reference::ReferenceDatabase;
pub use search::Hit;
pub(crate) use selection::CHUNK;
pub use selection::Selection;
pub use side_lines::{SideLineMove, SideLines};
pub use split::{Parts, Split};
pub use tally::Figures;
pub(crate) use tally::{Tallies, Total, rounded};
