//! The validator: positions, moves, legality, keys and endings, for chess and shatranj.
//!
//! It borrows shakmaty's bitboards, the men's moves and Zobrist numbers, but has its own position
//! type. A reader knows where a move goes, so it asks which men can reach that square and never
//! lists every legal move.

mod ending;
mod key;
mod legality;
mod moves;
mod plain;
mod position;
mod reach;
mod setup;
#[cfg(test)]
pub(crate) mod tests;
mod trail;

pub use ending::Ending;
pub(crate) use key::{Key, Material};
pub use moves::Move;
pub use position::{Position, Variant};
pub(crate) use setup::Setup;
pub(crate) use shakmaty::{Bitboard, Board, CastlingSide, Color, File, Piece, Rank, Role, Square};
pub(crate) use trail::{Step, Trail};
