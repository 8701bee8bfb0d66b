//! The positions of one game, replayed only as far as a query looks.

use crate::rules::{Move, Position, Square};

/// Gives the move that was played in each position in turn, and `None` at the end.
pub(crate) type NextMove<'a> = &'a mut dyn FnMut(&Position) -> Option<Move>;

/// One position, and the move played there.
#[derive(Clone, Copy)]
pub(super) struct Frame {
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
        let mut frames = Vec::with_capacity(128);
        frames.push(Frame { position: *start, next: next_move(start) });
        Timeline { next_move, frames, identities: Vec::new() }
    }

    /// Whether the game has a position at this ply. If so, [`Timeline::at`] gives it.
    #[inline]
    pub(super) fn reaches(&mut self, ply: usize) -> bool {
        ply < self.frames.len() || self.extend(ply)
    }

    fn extend(&mut self, ply: usize) -> bool {
        // A few plies at a time keep the branches of replaying apart from those of the query.
        for last in self.frames.len() - 1..ply | 7 {
            let Some(played) = self.frames[last].next else { break };
            // Copying is most of the cost, so the move is played on the copy where it lies.
            self.frames.extend_from_within(last..=last);
            let frame = &mut self.frames[last + 1];
            frame.position.play_unchecked(played);
            frame.next = (self.next_move)(&frame.position);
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
