//! Known games, which a damaged score may be one of.

use std::fmt;

use crate::game::Game;
use crate::rules::Position;

/// A collection of games for the reader of books to consult. `tabiya::ReferenceDatabase` is one.
pub trait Reference: fmt::Debug + Send + Sync {
    /// The games whose mainline reaches a position, or `None` if they are more than `limit`.
    fn games_reaching(&self, position: &Position, limit: usize) -> Option<Vec<Game>>;
}
