//! A position as someone describes it, and its validation.

use std::sync::LazyLock;

use super::{Bitboard, Board, CastlingSide, Color, File, Position, Rank, Role, Square, Variant};

/// A position that has not been validated.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Setup {
    pub variant: Variant,
    pub board: Board,
    pub turn: Color,
    /// The squares of the rooks that may castle. An empty corner is a rook given as odds.
    pub castling: Bitboard,
    pub en_passant: Option<Square>,
    pub halfmoves: u32,
    pub fullmoves: u32,
}

/// Why a set-up position cannot be played from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub(crate) enum SetupError {
    #[error("a side has more than one king")]
    TooManyKings,
    #[error("a pawn stands on the first or last rank")]
    PawnOnBackRank,
    #[error("the side that is not to move is in check")]
    OppositeCheck,
}

impl Setup {
    /// The pieces of `board` with White to move and no castling rights.
    pub(crate) fn new(variant: Variant, board: Board) -> Setup {
        Setup {
            variant,
            board,
            turn: Color::White,
            castling: Bitboard::EMPTY,
            en_passant: None,
            halfmoves: 0,
            fullmoves: 1,
        }
    }

    /// Validates the position. Castling and en passant rights that cannot be used are dropped.
    pub(crate) fn position(&self) -> Result<Position, SetupError> {
        let position = self.position_unchecked();
        let them = !self.turn;
        let in_check = |king| position.is_attacked(king, self.turn, Bitboard::EMPTY, position.occupied());
        if Color::ALL.iter().any(|&color| position.by_piece(color, Role::King).more_than_one()) {
            Err(SetupError::TooManyKings)
        } else if (self.board.pawns() & Bitboard::BACKRANKS).any() {
            Err(SetupError::PawnOnBackRank)
        } else if position.king(them).is_some_and(in_check) {
            Err(SetupError::OppositeCheck)
        } else {
            Ok(position)
        }
    }

    fn position_unchecked(&self) -> Position {
        let mut position = Position::empty(self.variant);
        for (square, piece) in &self.board {
            position.put(square, piece.color, piece.role);
        }
        position.turn = self.turn;
        position.halfmoves = self.halfmoves.into();
        position.ply = 2 * u64::from(self.fullmoves.max(1)) + u64::from(self.turn.is_black());
        if self.variant != Variant::Shatranj {
            position.castling = self.usable_castling();
            if let Some(square) = self.en_passant.filter(|&square| self.was_stepped_over(square)) {
                position.offer_en_passant(square);
            }
        }
        position.key = position.fresh_key();
        position.watch();
        position
    }

    fn usable_castling(&self) -> Bitboard {
        let mut usable = Bitboard::EMPTY;
        for color in Color::ALL {
            let home = Bitboard::from(color.backrank());
            let Some(king) = (self.board.by_piece(color.king()) & home).first() else {
                continue;
            };
            let mut rooks = self.board.by_piece(color.rook());
            if king.file() == File::E {
                rooks |= Bitboard::CORNERS & !self.board.occupied();
            }
            let claimed = self.castling & home & rooks;
            usable.extend(claimed.first().filter(|&rook| rook < king));
            usable.extend(claimed.last().filter(|&rook| rook > king));
        }
        usable
    }

    fn was_stepped_over(&self, square: Square) -> bool {
        let on = |rank| self.board.piece_at(Square::from_coords(square.file(), self.turn.relative_rank(rank)));
        square.rank() == self.turn.relative_rank(Rank::Sixth)
            && on(Rank::Fifth) == Some((!self.turn).pawn())
            && on(Rank::Sixth).is_none()
            && on(Rank::Seventh).is_none()
    }
}

impl Position {
    /// The usual starting position. In shatranj the kings stand on the d-file.
    pub fn start(variant: Variant) -> Position {
        *Position::shared_start(variant)
    }

    fn shared_start(variant: Variant) -> &'static Position {
        static STARTS: LazyLock<[Position; 3]> = LazyLock::new(|| {
            Variant::ALL.map(|variant| {
                let mut setup = Setup::new(variant, Board::new());
                setup.castling = Bitboard::CORNERS;
                if variant == Variant::Shatranj {
                    setup.board.flip_horizontal();
                }
                setup.position_unchecked()
            })
        });
        &STARTS[variant as usize]
    }

    /// Whether this is the position that a game without a FEN starts from.
    pub(crate) fn is_start(&self) -> bool {
        self == Position::shared_start(self.variant())
    }

    pub(crate) fn setup(&self) -> Setup {
        Setup {
            variant: self.variant(),
            board: self.pieces().collect(),
            turn: self.turn,
            castling: self.castling,
            en_passant: self.pseudo_en_passant,
            halfmoves: self.halfmoves(),
            fullmoves: self.move_number(),
        }
    }

    /// Whether a castling right is one that ordinary chess cannot have.
    pub(crate) fn needs_chess960(&self) -> bool {
        Color::ALL.into_iter().any(|color| {
            CastlingSide::ALL.into_iter().filter_map(|side| self.castling_rook(color, side)).any(|rook| {
                !Bitboard::CORNERS.contains(rook) || self.king(color).is_some_and(|king| king.file() != File::E)
            })
        })
    }

    /// The same position with White and Black exchanged.
    pub(crate) fn colours_swapped(&self) -> Position {
        let mut setup = self.setup();
        setup.board.mirror();
        setup.turn = !setup.turn;
        setup.castling = setup.castling.flip_vertical();
        setup.en_passant = setup.en_passant.map(Square::flip_vertical);
        setup.position_unchecked()
    }

    /// The same position with left and right exchanged.
    pub(crate) fn mirrored(&self) -> Position {
        let mut setup = self.setup();
        setup.board.flip_horizontal();
        setup.castling = setup.castling.flip_horizontal();
        setup.en_passant = setup.en_passant.map(Square::flip_horizontal);
        setup.position_unchecked()
    }
}
