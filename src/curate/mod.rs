//! Keeps a collection clean: duplicates, players' names, and deleting.
//!
//! Each job returns what it found and a [`Plan`](crate::Plan), and changes nothing.
//! [`Database::apply`](crate::Database::apply) carries the plan out.

mod candidates;
mod conflict;
mod dedupe;
mod delete;
mod groups;
mod likeness;
mod lookalikes;
mod merge;
pub mod names;
mod original;
mod retag;
#[cfg(test)]
mod tests;

pub(crate) use conflict::is_unknown;
pub use dedupe::{Deduped, dedupe};
pub use delete::{Deleted, Scope, delete};
pub use groups::{Finding, Member};
pub(crate) use likeness::{ComparableGame, LONG_PLIES, Reason, UNIQUE_PLIES};
pub(crate) use lookalikes::{COMPARED, LookAlikes};
pub(crate) use merge::{describes_one_copy, with_notes_of};
pub(crate) use original::Original;
pub use retag::{Retagged, TagChange, retag};

/// The rows that one worker takes at a time.
pub(crate) const CHUNK: usize = 512;
