//! Questions put to a database.
//!
//! A [`Filter`] says which games are meant. A [`Selection`] is a filter bound to one state of one
//! database, and every query starts from one.

mod explore;
mod filter;
mod header_filter;
mod name;
mod opening;
mod pattern;
mod reach;
mod search;
mod selection;
#[cfg(test)]
mod tests;

pub(crate) use explore::rounded;
pub use explore::{Exploration, MoveStats, TopGame};
pub use filter::Filter;
pub use filter::{FILTERS, FilterSpec};
pub use header_filter::PlayerGame;
pub use name::NameMatch;
pub use search::{Hit, SearchOptions, Sort};
pub use selection::{CHUNK, Selection};
