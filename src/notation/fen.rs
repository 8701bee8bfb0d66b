//! Forsyth-Edwards Notation, with X-FEN and Shredder castling, read as loosely as people write it.

use crate::rules::{Bitboard, Board, CastlingSide, Color, File, Piece, Position, Rank, Role, Setup, Square, Variant};
use crate::{Error, Result};

pub(crate) struct Fen {
    pub position: Position,
    /// Whether the text was incomplete, or claimed something that the position cannot have.
    pub loose: bool,
    pub lacks_counters: bool,
    lacks_turn: bool,
    lacks_en_passant: bool,
}

impl Fen {
    /// The positions that the text may mean, the likeliest first: there are several where it omits
    /// the side to move or the en passant square.
    pub(crate) fn readings(&self) -> Vec<Position> {
        let setup = self.position.setup();
        let mut found = Vec::new();
        for turn in [setup.turn, !setup.turn].into_iter().take(1 + usize::from(self.lacks_turn)) {
            let passed = File::ALL.map(|file| Some(Square::from_coords(file, turn.relative_rank(Rank::Sixth))));
            for en_passant in [setup.en_passant].into_iter().chain(passed.into_iter().filter(|_| self.lacks_en_passant))
            {
                let position = Setup { turn, en_passant, ..setup.clone() }.position().ok();
                found.extend(position.filter(|position| position.en_passant() == en_passant));
            }
        }
        found
    }
}

/// Reads a FEN or an EPD. Chess becomes Chess960 where the castling rights need it.
/// With `absent_rook`, a right to castle with a missing rook is kept.
///
/// With no side to move it is White's turn, unless Black is in check. With no castling field, a king
/// and a rook on their home squares may castle.
pub(crate) fn read(text: &str, variant: Variant, absent_rook: bool) -> Result<Fen, String> {
    let mut fields = fields(text).peekable();
    let mut setup = Setup::new(variant, board(fields.next().ok_or("it is empty")?, variant)?);
    let turn = fields.next();
    setup.turn = match turn {
        None => Color::from_white(setup.position().is_ok()),
        Some("w" | "W") => Color::White,
        Some("b" | "B") => Color::Black,
        Some(other) => return Err(format!("the side to move is {other:?}, not w or b")),
    };
    let is_number = |field: &str| field.bytes().all(|b| b.is_ascii_digit());
    let is_dash = |field: &str| matches!(field, "-" | "–" | "—");
    // XBoard's shatranj FEN has no castling or en passant field.
    let rights = fields.next_if(|field| !is_number(field) && field.parse::<Square>().is_err());
    for right in rights.unwrap_or("KQkq").chars().filter(|_| !rights.is_some_and(is_dash)) {
        setup.castling.extend(castling_rook(&setup, right, absent_rook)?);
    }
    if rights.is_none() && variant == Variant::Chess && setup.position().is_ok_and(|found| found.needs_chess960()) {
        setup.castling = Bitboard::EMPTY;
    }
    let en_passant = fields.next_if(|field| !is_number(field));
    if let Some(field) = en_passant.filter(|field| !is_dash(field)) {
        setup.en_passant = Some(field.parse().map_err(|_| format!("{field:?} is no en passant square"))?);
    }
    // What follows in an EPD is not ours to judge.
    let mut counters = fields.map_while(|field| field.parse().ok());
    setup.halfmoves = counters.next().unwrap_or(0);
    let fullmoves = counters.next();
    setup.fullmoves = fullmoves.unwrap_or(1);

    let mut position = setup.position().map_err(|cause| cause.to_string())?;
    if variant == Variant::Chess && position.needs_chess960() {
        setup.variant = Variant::Chess960;
        position = setup.position().map_err(|cause| cause.to_string())?;
    }
    let claimed = rights.filter(|field| !is_dash(field)).map_or(0, str::len);
    let (written, tidy) = (text.split(' ').collect::<Vec<_>>(), position.to_fen());
    let same = |index: usize| written.get(index).copied() == tidy.split(' ').nth(index);
    let loose =
        written.len() != 6 || ![0, 1, 4, 5].into_iter().all(same) || claimed != position.castling_rooks().count();
    Ok(Fen {
        position,
        loose,
        lacks_counters: fullmoves.is_none(),
        lacks_turn: turn.is_none(),
        lacks_en_passant: en_passant.is_none(),
    })
}

fn fields(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| c.is_whitespace() || c == '_').filter(|field| !field.is_empty())
}

fn board(text: &str, variant: Variant) -> Result<Board, String> {
    let rows: Vec<_> = text.trim_end_matches('/').split('/').collect();
    if rows.len() != 8 {
        return Err(format!("it has {} ranks, not 8", rows.len()));
    }
    let mut board = Board::empty();
    for (row, rank) in rows.into_iter().zip(Rank::ALL.into_iter().rev()) {
        let mut width = 0;
        for letter in row.chars() {
            if let Some(empty) = letter.to_digit(9) {
                width += empty as usize;
                continue;
            }
            let role = match (variant, letter.to_ascii_lowercase()) {
                (Variant::Shatranj, 'e' | 'a') => Role::Bishop,
                (Variant::Shatranj, 'f' | 'm') => Role::Queen,
                (_, lower) => Role::from_char(lower).ok_or_else(|| format!("{letter:?} is no piece"))?,
            };
            if let Some(&file) = File::ALL.get(width) {
                board.set_piece_at(Square::from_coords(file, rank), role.of(Color::from_white(letter.is_uppercase())));
            }
            width += 1;
        }
        if width != 8 {
            return Err(format!("rank {rank} has {width} squares, not 8"));
        }
    }
    Ok(board)
}

/// The rook that a castling letter means, if the board has it.
fn castling_rook(setup: &Setup, letter: char, absent_rook: bool) -> Result<Option<Square>, String> {
    let color = Color::from_white(letter.is_ascii_uppercase());
    let home = |piece: Piece| setup.board.by_piece(piece) & color.backrank();
    let (king, mut rooks) = (home(color.king()).first(), home(color.rook()));
    if absent_rook {
        rooks |= Bitboard::CORNERS & color.backrank();
    }
    let rook = match letter.to_ascii_lowercase() {
        'k' => rooks.last().filter(|&rook| Some(rook) > king),
        'q' => rooks.first().filter(|&rook| Some(rook) < king),
        lower => {
            let file = File::from_char(lower).ok_or_else(|| format!("{letter:?} is no castling right"))?;
            return Ok((rooks & file).first());
        }
    };
    // Editors leave KQkq on any position. That makes a game Chess960 only if it has whole shuffled back ranks.
    let ordinary =
        king.is_some_and(|king| king.file() == File::E) && rook.is_some_and(|rook| Bitboard::CORNERS.contains(rook));
    let back_rank = |rank: Rank| File::ALL.map(|file| setup.board.role_at(Square::from_coords(file, rank)));
    let shuffled =
        back_rank(color.backrank()).iter().all(Option::is_some) && back_rank(Rank::First) == back_rank(Rank::Eighth);
    Ok(rook.filter(|_| ordinary || shuffled || setup.variant == Variant::Chess960))
}

/// Reads the position of a query as an import reads a `FEN` tag, so that the same text finds the game.
///
/// Rights that the position cannot have are dropped, and omitted ones are inferred. It is Chess960
/// if `variant` says so, or the rights name files, or both back ranks are shuffled alike.
/// Editors leave `KQkq` on any position, so only a right named by its file is kept for an absent rook.
///
/// # Errors
/// If the text is malformed or the position impossible.
pub fn read_query(text: &str, variant: Option<Variant>) -> Result<Position> {
    let names_corner = |rights: &str| rights.contains(['A', 'H', 'a', 'h']) && rights.parse::<Square>().is_err();
    let variant = variant.unwrap_or_default();
    let plain = position(text, variant, false)?;
    match fields(text).nth(2) {
        Some(rights) if names_corner(rights) && plain.variant() == Variant::Chess => position(text, variant, true),
        _ => Ok(plain),
    }
}

fn position(text: &str, variant: Variant, absent_rook: bool) -> Result<Position> {
    let fen = read(text, variant, absent_rook);
    fen.map(|fen| fen.position).map_err(|cause| Error::Invalid(format!("cannot read the FEN {text:?}: {cause}")))
}

impl Position {
    /// Reads a FEN or an EPD. Fields after the placement may be left out, and rights that the
    /// position cannot have are dropped.
    ///
    /// # Errors
    /// [`Error::Invalid`] if the text is malformed or the position impossible.
    pub fn from_fen(text: &str, variant: Variant) -> Result<Position> {
        position(text, variant, false)
    }

    /// The position as a FEN, with X-FEN castling, and en passant only where it is legal.
    pub fn to_fen(&self) -> String {
        format!("{} {} {}", self.to_epd(), self.halfmoves(), self.move_number())
    }

    /// The first four fields of the FEN.
    pub(crate) fn to_epd(self) -> String {
        let mut rights = String::new();
        for color in [Color::White, Color::Black] {
            let rooks = self.by_piece(color, Role::Rook) & color.backrank();
            for (side, wing) in [(CastlingSide::KingSide, 'k'), (CastlingSide::QueenSide, 'q')] {
                let Some(rook) = self.castling_rook(color, side) else { continue };
                let outermost =
                    rooks.into_iter().all(|other| if side.is_king_side() { other <= rook } else { other >= rook });
                let letter = if outermost { wing } else { rook.file().char() };
                rights.push(color.fold_wb(letter.to_ascii_uppercase(), letter));
            }
        }
        let rights = if rights.is_empty() { "-" } else { &rights };
        let en_passant = self.en_passant().map_or("-".to_owned(), |square| square.to_string());
        format!("{} {} {rights} {en_passant}", self.setup().board, self.turn().char())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn stale_rights_are_dropped_and_omitted_ones_inferred() {
        for (text, epd) in [
            ("r4rk1/8/8/8/8/8/8/R4RK1 w KQkq - 0 1", "r4rk1/8/8/8/8/8/8/R4RK1 w - -"),
            ("r3k3/8/8/8/8/8/8/R3K2R b", "r3k3/8/8/8/8/8/8/R3K2R b KQq -"),
            ("r3k3/8/8/8/8/8/8/R3K2R b - -", "r3k3/8/8/8/8/8/8/R3K2R b - -"),
            ("R3k3/8/8/8/8/8/8/4K3", "R3k3/8/8/8/8/8/8/4K3 b - -"),
        ] {
            let position = read_query(text, None).unwrap();
            assert_eq!((&*position.to_epd(), position.variant()), (epd, Variant::Chess));
        }
        assert_eq!(read_query("r5k1/8/8/8/8/8/8/R5K1 w Aa -", None).unwrap().variant(), Variant::Chess960);
    }

    #[test]
    fn a_query_names_the_right_of_an_absent_rook_by_its_file() {
        let odds = |rights: &str| format!("rnbqkbnr/pppppppp/8/8/8/8/PPPPPPPP/1NBQKBNR w {rights} - 0 1");
        let stored = read(&odds("KQkq"), Variant::Chess, true).unwrap().position;
        assert_eq!(read_query(&odds("KAkq"), None).unwrap(), stored);
        assert_eq!(read_query(&odds("KQkq"), None).unwrap().to_fen(), odds("Kkq"));
    }
}
