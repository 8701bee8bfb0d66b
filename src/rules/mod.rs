//! The validator: positions, moves, legality, keys and endings, for chess and shatranj.
//!
//! It borrows shakmaty's bitboards, the pieces' moves and Zobrist numbers, but has its own position
//! type. A reader knows where a move goes, so it asks which pieces can reach that square and never
//! lists every legal move.

mod ending;
mod fast_path;
mod key;
mod legality;
mod moves;
mod old_castling;
mod position;
mod reach;
mod replay_log;
mod setup;
#[cfg(test)]
pub(crate) mod tests;

pub use ending::Ending;
pub(crate) use key::{Key, Material};
pub use moves::Move;
pub use position::{Position, Variant};
pub(crate) use replay_log::{LoggedMove, ReplayLog};
pub(crate) use setup::Setup;
pub use shakmaty::{Bitboard, Board, CastlingSide, Color, File, Piece, Rank, Role, Square};
