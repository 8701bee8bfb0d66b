//! The keys that the index is built on. Their values are file format.

use shakmaty::zobrist::{Zobrist64, ZobristValue};

use super::{Bitboard, CastlingSide, Color, File, Position, Rank, Role, Square, Variant};

/// The Zobrist key of a position, or the key of a material balance.
///
/// An ordinary chess position has its Polyglot key, with en passant only where it is legal.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Key(pub u64);

const SHATRANJ_SALT: u64 = 0x5348_4154_5241_4e4a;
const CASTLING_SALT: u64 = 0x4341_5354_4c49_4e47;
const MATERIAL_SALT: u64 = 0x4d41_5445_5249_414c;

/// SplitMix64's finaliser: a bijection that spreads its input over all 64 bits.
fn mix(mut x: u64) -> u64 {
    x = (x ^ x >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    x = (x ^ x >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
    x ^ x >> 31
}

// `PIECES` has shakmaty's numbers by colour, role and square, and zeros for role 0.
include!(concat!(env!("OUT_DIR"), "/pieces.rs"));

/// The number of a role, 0 for none: an index that needs no branch.
#[inline(always)]
pub(super) fn role_index(role: Option<Role>) -> usize {
    role.map_or(0, |role| role as usize)
}

/// An empty square has the key 0.
#[inline(always)]
pub(super) fn of_piece(square: Square, color: Color, role: Option<Role>) -> u64 {
    PIECES[color as usize][role_index(role)][square as usize]
}

#[inline]
pub(super) fn of_turn() -> u64 {
    Zobrist64::zobrist_for_white_turn().0
}

#[inline]
pub(super) fn of_en_passant(square: Square) -> u64 {
    Zobrist64::zobrist_for_en_passant_file(square.file()).0
}

/// Polyglot has one number a wing. A rook off the corner gets a number of its own, so that
/// Chess960 positions which differ only in the castling rook differ in key.
pub(super) fn of_castling(rooks: Bitboard) -> u64 {
    rooks.into_iter().fold(0, |key, rook| {
        let color = Color::from_white(rook.rank() == Rank::First);
        key ^ match rook.file() {
            File::A => Zobrist64::zobrist_for_castling_right(color, CastlingSide::QueenSide).0,
            File::H => Zobrist64::zobrist_for_castling_right(color, CastlingSide::KingSide).0,
            _ => mix(CASTLING_SALT ^ rook as u64),
        }
    })
}

fn of_rules(variant: Variant) -> u64 {
    if variant == Variant::Shatranj { mix(SHATRANJ_SALT) } else { 0 }
}

impl Position {
    fn key_of_pieces_and_turn(&self) -> u64 {
        let turn = if self.turn().is_white() { of_turn() } else { 0 };
        self.pieces().fold(turn, |key, (square, piece)| key ^ of_piece(square, piece.color, Some(piece.role)))
    }

    /// The key computed from nothing, where `play` keeps it up move by move.
    pub(super) fn fresh_key(&self) -> u64 {
        self.key_of_pieces_and_turn()
            ^ of_castling(self.castling_rooks())
            ^ self.en_passant().map_or(0, of_en_passant)
            ^ of_rules(self.variant())
    }

    /// The key in a Polyglot book, which counts en passant even for a pinned pawn.
    pub(crate) fn polyglot_key(&self) -> u64 {
        let mut key = self.key_of_pieces_and_turn() ^ self.pseudo_en_passant.map_or(0, of_en_passant);
        for color in Color::ALL {
            for side in CastlingSide::ALL {
                if self.castling_rook(color, side).is_some() {
                    key ^= Zobrist64::zobrist_for_castling_right(color, side).0;
                }
            }
        }
        key
    }
}

/// How many pieces of each kind each side has, kings aside: six bits a count.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct Material(u64);

impl Material {
    #[inline(always)]
    fn one(color: Color, role: Option<Role>) -> u64 {
        static ONES: [[u64; 8]; 2] =
            [[0, 1, 1 << 6, 1 << 12, 1 << 18, 1 << 24, 0, 0], [0, 1 << 30, 1 << 36, 1 << 42, 1 << 48, 1 << 54, 0, 0]];
        ONES[color as usize][role_index(role)]
    }

    #[inline]
    pub(crate) fn add(&mut self, color: Color, role: Role) {
        self.0 = self.0.wrapping_add(Material::one(color, Some(role)));
    }

    #[inline(always)]
    pub(super) fn remove(&mut self, color: Color, role: Option<Role>) {
        self.0 = self.0.wrapping_sub(Material::one(color, role));
    }

    pub(crate) fn colours_swapped(self) -> Material {
        Material(self.0 >> 30 | (self.0 & ((1 << 30) - 1)) << 30)
    }

    #[inline]
    pub(crate) fn key(self, variant: Variant) -> Key {
        Key(mix(self.0 ^ MATERIAL_SALT) ^ of_rules(variant))
    }
}
