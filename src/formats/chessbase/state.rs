//! What a move's code means in a position.
//!
//! A code of one byte names a piece, such as the second rook, and a step that wraps round the board.
//! A code of two bytes names both squares.

use std::sync::LazyLock;

use crate::rules::{Bitboard, CastlingSide, Color, File, Move, Position, Rank, Role, Square};

/// ChessBase numbers the squares up the files: a1, a2, and so on.
pub(super) fn square(number: u32) -> Square {
    Square::new(number & 63).flip_diagonal()
}

/// A piece by its kind and its number from 0, and the files and ranks of its step.
type PieceStep = (Role, u8, (i8, i8));

/// The steps of the codes from 0. Those of the null move and of castling are not used.
static STEPS: LazyLock<Vec<PieceStep>> = LazyLock::new(|| {
    use Role::{Bishop, King, Knight, Pawn, Queen, Rook};
    let lines = |ways: &[(i8, i8)]| ways.iter().flat_map(|&(x, y)| (1..8).map(move |far| (x * far, y * far))).collect();
    let steps_of = |role| -> Vec<(i8, i8)> {
        match role {
            King => vec![(0, 0), (0, 1), (1, 1), (1, 0), (1, -1), (0, -1), (-1, -1), (-1, 0), (-1, 1), (0, 0), (0, 0)],
            Queen => lines(&[(0, 1), (1, 0), (1, 1), (1, -1)]),
            Rook => lines(&[(0, 1), (1, 0)]),
            Bishop => lines(&[(1, 1), (1, -1)]),
            Knight => vec![(2, 1), (1, 2), (-1, 2), (-2, 1), (-2, -1), (-1, -2), (1, -2), (2, -1)],
            Pawn => vec![(0, 1), (0, 2), (1, 1), (-1, 1)],
        }
    };
    let pieces = [(King, 0), (Queen, 0), (Rook, 0), (Rook, 1), (Bishop, 0), (Bishop, 1), (Knight, 0), (Knight, 1)];
    let promoted = [(Queen, 1), (Queen, 2), (Rook, 2), (Bishop, 2), (Knight, 2)];
    let all = pieces.into_iter().chain((0..8).map(|number| (Pawn, number))).chain(promoted);
    all.flat_map(|(role, number)| steps_of(role).into_iter().map(move |step| (role, number, step))).collect()
});

/// A position, with the numbers by which codes name its pieces.
#[derive(Clone, Copy)]
pub(super) struct State {
    pub position: Position,
    /// The number of the piece on each square, among those of its kind and colour.
    numbers: [u8; 64],
}

impl State {
    /// Pieces are numbered in the order of their squares, or in the reverse.
    pub(super) fn new(position: Position, is_reversed: bool) -> State {
        let (mut numbers, mut counts) = ([0; 64], [[0; 7]; 2]);
        let flip = if is_reversed { 63 } else { 0 };
        let occupied = position.occupied().flip_diagonal();
        for turned in if is_reversed { occupied.rotate_180() } else { occupied } {
            let at = square(turned as u32 ^ flip);
            let is_white = position.by_color(Color::White).contains(at);
            let count = &mut counts[usize::from(is_white)][position.role_at(at).map_or(0, |role| role as usize)];
            numbers[at as usize] = *count;
            *count += 1;
        }
        State { position, numbers }
    }

    fn pieces(&self, color: Color, role: Role) -> Bitboard {
        self.position.by_color(color) & self.position.by_role(role)
    }

    fn castling(&self, side: CastlingSide) -> Option<Move> {
        let us = self.position.turn();
        let corner = Square::from_coords(if side.is_king_side() { File::H } else { File::A }, us.backrank());
        Some(Move::castling(self.position.king(us)?, self.position.castling_rook(us, side).unwrap_or(corner)))
    }

    /// The move that a code of one byte stands for, legal or not.
    #[inline]
    pub(super) fn short_move(&self, code: u8) -> Option<Move> {
        match code {
            0 => return Some(Move::NULL),
            9 | 10 => return self.castling(CastlingSide::from_king_side(code == 9)),
            _ => {}
        }
        let (us, &(role, number, (files, ranks))) = (self.position.turn(), STEPS.get(usize::from(code))?);
        let from = self.pieces(us, role).into_iter().find(|&at| self.numbers[at as usize] == number)?;
        let sign = if role == Role::Pawn { us.fold_wb(1, -1) } else { 1 };
        let file = File::ALL[(from.file() as i8 + sign * files) as usize & 7];
        let rank = Rank::ALL[(from.rank() as i8 + sign * ranks) as usize & 7];
        Some(Move::new(from, Square::from_coords(file, rank), None))
    }

    /// The move of a code of two bytes: six bits for each square, and two for a promotion.
    pub(super) fn long_move(&self, code: u32, has_squares_swapped: bool) -> Option<Move> {
        let squares = [square(code), square(code >> 6)];
        let [from, to] = if has_squares_swapped { [squares[1], squares[0]] } else { squares };
        if from == to {
            // Chess960 gives the square where the king lands.
            return match (to, to.file()) {
                (Square::A1, _) => Some(Move::NULL),
                (_, file @ (File::C | File::G)) => self.castling(CastlingSide::from_king_side(file == File::G)),
                _ => None,
            };
        }
        match self.position.role_at(from)? {
            Role::King if from.rank() == to.rank() && from.distance(to) == 2 => {
                self.castling(CastlingSide::from_king_side(from < to))
            }
            role => {
                let promoted = [Role::Queen, Role::Rook, Role::Bishop, Role::Knight][code as usize >> 12 & 3];
                Some(Move::new(from, to, self.position.promotes(role, to).then_some(promoted)))
            }
        }
    }

    /// Plays a legal move. A capture closes the gap in the numbers, except among pawns, and a promoted piece
    /// takes the next number.
    #[inline]
    pub(super) fn play(&mut self, m: Move) {
        let us = self.position.turn();
        let number = match m.promotion() {
            Some(role) => self.pieces(us, role).count() as u8,
            None => self.numbers[m.from() as usize],
        };
        if let Some(side) = m.castling_side() {
            self.numbers[side.rook_to(us) as usize] = self.numbers[m.to() as usize];
        } else if let Some((taken, role)) = self.position.victim(m).filter(|&(_, role)| role != Role::Pawn) {
            let gap = self.numbers[taken as usize];
            for peer in self.pieces(!us, role) {
                self.numbers[peer as usize] -= u8::from(self.numbers[peer as usize] > gap);
            }
        }
        self.numbers[m.landing() as usize] = number;
        self.position.play_unchecked(m);
    }
}
