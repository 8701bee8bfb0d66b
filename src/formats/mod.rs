//! Sources and writers of games.

pub mod read;
pub mod write;
