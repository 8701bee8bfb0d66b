//! Keeps a collection clean: duplicates, players' names, and deleting.
//!
//! Each job returns what it found and a [`Plan`](crate::Plan), and changes nothing.
//! [`Database::apply`](crate::Database::apply) carries the plan out.

mod candidates;
mod conflict;
mod dedupe;
mod groups;
mod delete;
mod likeness;
mod lookalikes;
mod merge;
mod original;
pub mod names;
mod retag;
#[cfg(test)]
mod tests;

pub use dedupe::{Deduped, Finding, Member, dedupe};
pub use delete::{Deleted, Scope, delete};
pub(crate) use likeness::ComparableGame;
pub(crate) use merge::{absorb, is_unknown};
pub use retag::{Retagged, TagChange, retag};

/// The rows that one worker takes at a time.
pub(crate) const CHUNK: usize = 512;
