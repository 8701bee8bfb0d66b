//! The three blobs of a game's row. All are file format.

pub(super) mod game;
pub(super) mod moves;
pub(super) mod notes;
pub(super) mod tags;
