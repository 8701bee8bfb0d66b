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
pub(crate) mod names;
mod spelling;
#[cfg(test)]
mod tests;

pub(crate) use dedupe::{Finding, Member, dedupe};
pub(crate) use delete::{Scope, delete};
pub(crate) use likeness::Specimen;
pub(crate) use merge::absorb;

/// The rows that one worker takes at a time.
pub(crate) const CHUNK: usize = 512;
