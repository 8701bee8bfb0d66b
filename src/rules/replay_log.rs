//! What the store needs to know of each position of a line.

use super::{Bitboard, Color, Key, Material, Move, Position, Role};

/// A position, and the move from it.
#[derive(Clone, Copy)]
pub(crate) struct LoggedMove {
    pub key: Key,
    pub material: Material,
    pub played: Move,
    pub role: Role,
    /// All the mover's pieces of that kind.
    pub peers: Bitboard,
}

impl LoggedMove {
    #[inline(always)]
    pub(crate) fn new(position: &Position, played: Move) -> LoggedMove {
        LoggedMove::of(position, position.turn(), position.role_at(played.from()).unwrap_or(Role::Pawn), played)
    }

    /// For a caller that knows the piece.
    #[inline(always)]
    pub(crate) fn of(position: &Position, color: Color, role: Role, played: Move) -> LoggedMove {
        LoggedMove {
            key: position.key(),
            material: position.material(),
            played,
            role,
            peers: position.by_piece(color, role),
        }
    }
}

/// The steps of a line and its last position. A reader that notes them spares an import from
/// playing every game twice.
#[derive(Default)]
pub(crate) struct ReplayLog {
    pub steps: Vec<LoggedMove>,
    /// `None` unless the steps are those of a whole line.
    pub end: Option<Position>,
}

impl ReplayLog {
    pub(crate) fn clear(&mut self) {
        self.steps.clear();
        self.end = None;
    }

    /// The steps and the end of a line of legal moves, which is played unless it has been noted.
    pub(crate) fn of(&mut self, start: &Position, moves: &[Move]) -> (&[LoggedMove], Position) {
        let end = self.end.take().unwrap_or_else(|| {
            let mut position = *start;
            self.steps.clear();
            for &m in moves {
                self.steps.push(LoggedMove::new(&position, m));
                position.play_unchecked(m);
            }
            position
        });
        debug_assert_eq!(self.steps.len(), moves.len());
        (&self.steps, end)
    }
}
