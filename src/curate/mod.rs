//! Keeps a collection clean: duplicates, players' names, and deleting.
//!
//! Each job takes the `Writer` that it is to change the database through, or none to only report.
//! It plans under that writer, so nothing changes between the plan and the change, and it leaves
//! the commit to its caller, who may first have something to save.

mod candidates;
mod dedupe;
mod delete;
mod likeness;
mod merge;
pub mod names;
#[cfg(test)]
mod tests;

pub use dedupe::{Finding, Member, dedupe};
pub use delete::{Scope, delete};
pub(crate) use likeness::ComparableGame;
pub(crate) use merge::absorb;

/// The rows that one worker takes at a time.
pub const CHUNK: usize = 512;
