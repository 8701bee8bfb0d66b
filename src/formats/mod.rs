//! Sources and writers of games.

mod binary;
mod chessbase;
pub mod read;
mod scid;
pub mod write;
