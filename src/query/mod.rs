//! Questions put to a database.
//!
//! A [`Filter`] says which games are meant. A [`Selection`] is a filter bound to one state of one
//! database, and every query starts from one.

mod explore;
mod filter;
pub(crate) mod name;
mod opening;
mod pattern;
mod reach;
mod search;
mod selection;
mod sieve;
#[cfg(test)]
mod tests;

pub(crate) use explore::rounded;
pub use explore::{Exploration, MoveStats, TopGame};
pub use filter::Filter;
pub(crate) use filter::{FILTERS, FilterSpec};
pub use search::{Hit, SearchOptions, Sort};
pub(crate) use selection::{CHUNK, Selection};
pub(crate) use sieve::{Appearance, NameMatch};
