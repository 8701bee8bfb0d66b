//! What comes before a game's moves: a byte of flags, three of length, and perhaps a position.

use super::state::square;
use super::tables;
use crate::diagnostics::Topic;
use crate::formats::binary::bytes::Bits;
use crate::formats::binary::{Draft, Fault};
use crate::rules::{Bitboard, Board, Color, File, Rank, Role, Setup, Square, Variant};

const IS_SET_UP: u8 = 1 << 6;

/// A game's bytes in `.cbg`.
pub(super) struct Sections<'a> {
    pub mode: u8,
    pub table: &'static [u8; 256],
    position: Option<&'a [u8; 28]>,
    /// In Chess960, the first squares of White's rooks and of Black's, the king's side first.
    rooks: Option<[u8; 4]>,
    pub moves: &'a [u8],
}

impl Sections<'_> {
    pub(super) fn of(bytes: &[u8]) -> Result<Sections<'_>, Fault> {
        let cut = || Fault::new(Topic::Truncated, "its starting position is cut short");
        let (&[flags, ..], mut moves) = bytes.split_first_chunk::<4>().ok_or_else(cut)?;
        let mode = flags & 63;
        let table = tables::of_mode(mode).ok_or_else(|| match mode {
            8 | 9 => Fault::new(Topic::Variant, "unsupported variant: losing chess"),
            _ => Fault::new(Topic::Variant, format!("its moves are damaged, or of an unknown variant (mode {mode})")),
        })?;
        let (mut position, mut rooks) = (None, None);
        if flags & IS_SET_UP != 0 {
            position = moves.split_off(..28).ok_or_else(cut)?.first_chunk();
        }
        if position.is_some() && mode >= 10 {
            // Both kings, the four rooks, and the position's number. A few games have only the kings and
            // White's rooks, so that their moves stand where the rest would.
            let is_whole = moves.first_chunk::<8>().is_some_and(|block| {
                (0..6).all(|index| block[index] < 64 && !block[..index].contains(&block[index])) && block[6] < 4
            });
            let block = moves.split_off(..if is_whole { 8 } else { 4 }).ok_or_else(cut)?;
            let black = if is_whole { [block[4], block[5]] } else { [block[2] | 7, block[3] | 7] };
            rooks = Some([block[2], block[3], black[0], black[1]]);
        }
        Ok(Sections { mode, table, position, rooks, moves })
    }
}

/// Reads the starting position.
pub(super) fn read(bytes: &[u8], draft: &mut Draft) -> Result<(), Fault> {
    let sections = Sections::of(bytes)?;
    let variant = if sections.mode >= 10 { Variant::Chess960 } else { Variant::Chess };
    let Some(&[_, state, rights, number, ref pieces @ ..]) = sections.position else {
        if variant == Variant::Chess960 {
            draft.set_start(crate::rules::Position::start(variant));
        }
        return Ok(());
    };
    let board = board(pieces).ok_or_else(|| Fault::new(Topic::Position, "its starting position does not decode"))?;
    let mut setup = Setup::new(variant, board);
    setup.turn = Color::from_white(state & 16 == 0);
    setup.fullmoves = number.max(1).into();
    let passed_file = usize::from(state & 15).checked_sub(1).and_then(|file| File::ALL.get(file));
    setup.en_passant = passed_file.map(|&file| Square::from_coords(file, setup.turn.relative_rank(Rank::Sixth)));
    for (index, corner) in [Square::H1, Square::A1, Square::H8, Square::A8].into_iter().enumerate() {
        let rooks = setup.board.by_piece(Color::from_white(index < 2).rook()) & corner.rank();
        let rook = match sections.rooks.map(|rooks| square(rooks[index].into())) {
            None => Some(corner).filter(|&corner| rooks.contains(corner)),
            Some(named) if rooks.contains(named) => Some(named),
            // The squares are those of the numbered position, which an edited board may have left.
            Some(_) if index % 2 == 0 => rooks.last(),
            Some(_) => rooks.first(),
        };
        // The bits have the queen's side first.
        if rights >> (index ^ 1) & 1 != 0 {
            setup.castling.extend(rook);
        }
    }
    if variant == Variant::Chess {
        setup.castling &= usual_rights(&setup.board);
    }
    let start = setup.position();
    draft.set_start(start.map_err(|cause| Fault::new(Topic::Position, format!("in its starting position, {cause}")))?);
    Ok(())
}

/// The rooks that could castle in ordinary chess.
pub(super) fn usual_rights(board: &Board) -> Bitboard {
    let is_home = |color: &Color| board.king_of(*color) == Some(Square::from_coords(File::E, color.backrank()));
    let rooks =
        Color::ALL.into_iter().filter(is_home).flat_map(|color| board.by_piece(color.rook()) & color.backrank());
    rooks.collect::<Bitboard>() & Bitboard::CORNERS
}

/// An empty square is a 0 bit. A piece is a 1, a bit for Black, and three for its kind.
fn board(bytes: &[u8]) -> Option<Board> {
    const ROLES: [Role; 6] = [Role::King, Role::Queen, Role::Knight, Role::Bishop, Role::Rook, Role::Pawn];
    let (mut bits, mut board) = (Bits::new(bytes), Board::empty());
    for index in 0..64 {
        if bits.take(1)? == 1 {
            let color = Color::from_white(bits.take(1)? == 0);
            board.set_piece_at(square(index), ROLES.get((bits.take(3)? as usize).checked_sub(1)?)?.of(color));
        }
    }
    Some(board)
}
