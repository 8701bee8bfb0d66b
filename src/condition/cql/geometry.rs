//! Piece designators and directions.

use crate::rules::{Bitboard, Color, Piece, Position, Role};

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
        Pieces(1 << (piece.role as u32 - 1 + piece.color.fold_wb(0, 6)))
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

    /// The squares that hold them.
    fn squares(self, position: &Position) -> Bitboard {
        let side = |color, mut roles: u16| {
            let mut found = Bitboard::EMPTY;
            while roles != 0 {
                found |= position.by_role(Role::ALL[roles.trailing_zeros() as usize]);
                roles &= roles - 1;
            }
            found & position.by_color(color)
        };
        let empty = if self.overlaps(Pieces::EMPTY) { !position.occupied() } else { Bitboard::EMPTY };
        side(Color::White, self.0 & 0o77) | side(Color::Black, self.0 >> 6 & 0o77) | empty
    }

    pub(super) fn colors_swapped(self) -> Pieces {
        Pieces(self.0 & Pieces::EMPTY.0 | (self.0 & Pieces::WHITE.0) << 6 | (self.0 & Pieces::BLACK.0) >> 6)
    }
}

/// The [`Pieces`] that a position has a bitboard for, or two.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
enum Shortcut {
    Piece(Piece),
    Side(Color),
    Anything,
}

/// Those of some squares that hold one of some pieces.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Designator {
    pub pieces: Pieces,
    pub squares: Bitboard,
    shortcut: Option<Shortcut>,
}

impl Designator {
    pub(super) fn new(pieces: Pieces, squares: Bitboard) -> Designator {
        let shortcut = match pieces {
            Pieces::ANYTHING => Some(Shortcut::Anything),
            Pieces::WHITE => Some(Shortcut::Side(Color::White)),
            Pieces::BLACK => Some(Shortcut::Side(Color::Black)),
            _ => pieces.single().map(Shortcut::Piece),
        };
        Designator { pieces, squares, shortcut }
    }

    #[inline(always)]
    pub(super) fn select(&self, position: &Position) -> Bitboard {
        let found = match self.shortcut {
            Some(Shortcut::Piece(piece)) => position.by_piece(piece.color, piece.role),
            Some(Shortcut::Side(color)) => position.by_color(color),
            Some(Shortcut::Anything) => Bitboard::FULL,
            None => self.pieces.squares(position),
        };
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
