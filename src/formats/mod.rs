//! Sources and writers of games.

pub(crate) mod binary;
mod chessbase;
pub mod read;
mod scid;
pub mod write;
