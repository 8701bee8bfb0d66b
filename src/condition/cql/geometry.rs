//! Piece designators and directions.

use crate::rules::{Bitboard, Color, Piece, Role};

/// A set of what a square can hold: a bit for each of White's roles, then Black's, then nothing.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Pieces(u16);

impl Pieces {
    pub(super) const NONE: Pieces = Pieces(0);
    pub(super) const WHITE: Pieces = Pieces(0o77);
    pub(super) const BLACK: Pieces = Pieces(0o7700);
    pub(super) const OCCUPIED: Pieces = Pieces(0o7777);
    pub(super) const EMPTY: Pieces = Pieces(0o10000);
    pub(super) const ANYTHING: Pieces = Pieces(0o17777);

    pub(super) fn of(piece: Piece) -> Pieces {
        Pieces(1 << Pieces::index(piece))
    }

    /// The piece's bit, and its row in the table that [`Designator::select`] takes.
    #[inline]
    pub(super) fn index(piece: Piece) -> usize {
        piece.role as usize - 1 + piece.color.fold_wb(0, 6)
    }

    pub(super) fn of_role(role: Role) -> Pieces {
        Pieces::of(role.of(Color::White)).with(Pieces::of(role.of(Color::Black)))
    }

    /// Reads one of CQL's letters, or its picture.
    pub(super) fn from_char(letter: char) -> Option<Pieces> {
        let picture = "♔♕♖♗♘♙♚♛♜♝♞♟△▲□".chars().zip("KQRBNPkqrbnpAa_".chars()).find(|(picture, _)| *picture == letter);
        match picture.map_or(letter, |(_, letter)| letter) {
            'A' => Some(Pieces::WHITE),
            'a' => Some(Pieces::BLACK),
            '_' => Some(Pieces::EMPTY),
            '◭' => Some(Pieces::OCCUPIED),
            letter => Piece::from_char(letter).map(Pieces::of),
        }
    }

    /// The piece, if it is just one.
    pub(super) fn single(self) -> Option<Piece> {
        let mut all = Color::ALL.into_iter().flat_map(|color| Role::ALL.map(|role| role.of(color)));
        all.find(|&piece| Pieces::of(piece) == self)
    }

    pub(super) fn with(self, other: Pieces) -> Pieces {
        Pieces(self.0 | other.0)
    }

    pub(super) fn overlaps(self, other: Pieces) -> bool {
        self.0 & other.0 != 0
    }

    pub(super) fn includes(self, other: Pieces) -> bool {
        self.0 & other.0 == other.0
    }

    pub(super) fn colors_swapped(self) -> Pieces {
        Pieces(self.0 & Pieces::EMPTY.0 | (self.0 & Pieces::WHITE.0) << 6 | (self.0 & Pieces::BLACK.0) >> 6)
    }
}

/// The squares of each of the thirteen [`Pieces`], then of White's, of Black's, and all.
pub(super) type PieceTable = [Bitboard; 16];

/// Those of some squares that hold one of some pieces.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Designator {
    pub pieces: Pieces,
    pub squares: Bitboard,
    /// The fewest rows of a [`PieceTable`] that make up the pieces.
    rows: u16,
}

impl Designator {
    pub(super) fn new(pieces: Pieces, squares: Bitboard) -> Designator {
        let mut rows = pieces.0;
        for (group, row) in [(Pieces::ANYTHING, 15), (Pieces::WHITE, 13), (Pieces::BLACK, 14)] {
            if Pieces(rows).includes(group) {
                rows = rows & !group.0 | 1 << row;
            }
        }
        Designator { pieces, squares, rows }
    }

    #[inline(always)]
    pub(super) fn select(&self, table: &PieceTable) -> Bitboard {
        let (mut rows, mut found) = (self.rows, Bitboard::EMPTY);
        while rows != 0 {
            found |= table[rows.trailing_zeros() as usize % 16];
            rows &= rows - 1;
        }
        found & self.squares
    }
}

/// Squares moved by some files and ranks. Those that leave the board are lost.
#[inline]
pub(super) fn shifted(squares: Bitboard, files: i32, ranks: i32) -> Bitboard {
    if files.abs() > 7 || ranks.abs() > 7 {
        return Bitboard::EMPTY;
    }
    let staying = if files < 0 { 0xff_u8 << -files } else { 0xff >> files };
    let (kept, distance) = (squares.0 & u64::from_le_bytes([staying; 8]), 8 * ranks + files);
    Bitboard(if distance < 0 { kept >> -distance } else { kept << distance })
}

/// A set of the eight directions, a bit for each of `STEPS`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Directions(u8);

/// In files and ranks.
const STEPS: [(i32, i32); 8] = [(0, 1), (0, -1), (-1, 0), (1, 0), (1, 1), (-1, 1), (1, -1), (-1, -1)];

impl Directions {
    pub(super) const ANY: Directions = Directions(0xff);

    pub(super) const NAMES: [(&str, Directions); 13] = [
        ("up", Directions(0x01)),
        ("down", Directions(0x02)),
        ("left", Directions(0x04)),
        ("right", Directions(0x08)),
        ("northeast", Directions(0x10)),
        ("northwest", Directions(0x20)),
        ("southeast", Directions(0x40)),
        ("southwest", Directions(0x80)),
        ("vertical", Directions(0x03)),
        ("horizontal", Directions(0x0c)),
        ("orthogonal", Directions(0x0f)),
        ("diagonal", Directions(0xf0)),
        ("anydirection", Directions::ANY),
    ];

    pub(super) fn named(word: &str) -> Option<Directions> {
        Directions::NAMES.iter().find(|(name, _)| *name == word).map(|(_, directions)| *directions)
    }

    pub(super) fn with(self, other: Directions) -> Directions {
        Directions(self.0 | other.0)
    }

    #[inline]
    pub(super) fn steps(self) -> impl Iterator<Item = (i32, i32)> {
        STEPS.into_iter().enumerate().filter(move |(bit, _)| self.0 >> bit & 1 != 0).map(|(_, step)| step)
    }

    pub(super) fn map(self, turn: impl Fn((i32, i32)) -> (i32, i32)) -> Directions {
        let bits = self.steps().map(turn).filter_map(|turned| STEPS.iter().position(|&step| step == turned));
        Directions(bits.fold(0, |all, bit| all | 1 << bit))
    }
}
