//! The positions of one game, replayed only as far as a query looks.

use crate::condition::cql::geometry::{PieceTable, Pieces};
use crate::rules::{Bitboard, Color, Move, Position, Role, Square};

/// Gives the move that was played in each position in turn, and `None` at the end.
pub(crate) type NextMove<'a> = &'a mut dyn FnMut(&Position) -> Option<Move>;

/// One position, and the move played there.
pub(super) struct Frame {
    pub table: PieceTable,
    pub position: Position,
    pub next: Option<Move>,
}

pub(super) struct Timeline<'a> {
    next_move: NextMove<'a>,
    frames: Vec<Frame>,
    /// For each ply that has been asked about, the piece on each square: one more than its first square, or 0.
    identities: Vec<[u8; 64]>,
}

impl<'a> Timeline<'a> {
    pub(super) fn new(start: &Position, next_move: NextMove<'a>) -> Timeline<'a> {
        let mut timeline = Timeline { next_move, frames: Vec::with_capacity(128), identities: Vec::new() };
        timeline.push(*start);
        timeline
    }

    #[inline(always)]
    fn push(&mut self, position: Position) {
        let mut table = [Bitboard::FULL; 16];
        for color in Color::ALL {
            for role in Role::ALL {
                table[Pieces::index(role.of(color))] = position.by_color(color) & position.by_role(role);
            }
        }
        table[12..15].copy_from_slice(&[
            !position.occupied(),
            position.by_color(Color::White),
            position.by_color(Color::Black),
        ]);
        self.frames.push(Frame { table, next: (self.next_move)(&position), position });
    }

    /// Whether the game has a position at this ply. If so, [`Timeline::at`] gives it.
    #[inline]
    pub(super) fn reaches(&mut self, ply: usize) -> bool {
        ply < self.frames.len() || self.extend(ply)
    }

    fn extend(&mut self, ply: usize) -> bool {
        // A few plies at a time keep the branches of replaying apart from those of the query.
        let Frame { mut position, mut next, .. } = self.frames[self.frames.len() - 1];
        while let Some(played) = next.filter(|_| self.frames.len() <= ply | 7) {
            position.play_unchecked(played);
            self.push(position);
            next = self.frames[self.frames.len() - 1].next;
        }
        ply < self.frames.len()
    }

    #[inline(always)]
    pub(super) fn at(&self, ply: usize) -> &Frame {
        &self.frames[ply]
    }

    fn identities(&mut self, ply: usize) -> &[u8; 64] {
        if self.identities.is_empty() {
            let occupied = self.frames[0].position.occupied();
            self.identities.push(Square::ALL.map(|square| u8::from(occupied.contains(square)) * (square as u8 + 1)));
        }
        for before in self.identities.len() - 1..ply {
            let (Frame { position, next, .. }, mut board) = (&self.frames[before], self.identities[before]);
            if let Some(played) = next.filter(|played| !played.is_null()) {
                let mut lift = |square: Square| std::mem::take(&mut board[square as usize]);
                let (mover, target) = (lift(played.from()), lift(played.to()));
                position.victim(played).map(|(square, _)| lift(square));
                if let Some(side) = played.castling_side() {
                    board[side.rook_to(position.turn()) as usize] = target;
                }
                board[played.landing() as usize] = mover;
            }
            self.identities.push(board);
        }
        &self.identities[ply]
    }

    /// A number for the piece on a square, which it keeps through the game.
    pub(super) fn piece_on(&mut self, square: Square, ply: usize) -> Option<u8> {
        Some(self.identities(ply)[square as usize]).filter(|&piece| piece != 0)
    }

    /// Where a piece stands, unless it has been taken.
    pub(super) fn square_of(&mut self, piece: u8, ply: usize) -> Option<Square> {
        memchr::memchr(piece, self.identities(ply)).map(|index| Square::ALL[index])
    }
}
