//! The `moves` blob: the starting position, then the mainline at about a byte a move.
//!
//! The first byte is 0 for the variant's usual array. Otherwise it is 1, and there follow: the
//! occupied squares in 8 bytes; a byte for each piece from a1 up (the role's number, plus 8 for
//! White); the castling rooks' squares in 8 bytes; the side to move (1 for White); the en passant
//! square or 64; and the two counters as varints.
//!
//! A move's byte says "the nth piece of this kind, counted from a1, takes this step". Steps wrap
//! round the board, so a rook has only fourteen. Any other move is `ESCAPE` and its own two bytes.
//! Nothing depends on the order of a move generator.

use crate::rules::{Bitboard, CastlingSide, Color, LoggedMove, Move, Position, Role, Setup, Square, Variant};
use crate::store::bytes::{Cursor, put_varint};

const SHORT_CASTLING: u8 = 253;
const LONG_CASTLING: u8 = 254;
const ESCAPE: u8 = 255;

/// How many pieces of each role, from the pawn up, have codes of their own.
const PIECES: [usize; 6] = [8, 3, 2, 3, 2, 1];
const MOST_PIECES: usize = 8;

/// Whether a role can change its file and rank by these amounts, modulo 8.
const fn takes_step(role: usize, files: usize, ranks: usize) -> bool {
    let (across, along) = (if files > 4 { 8 - files } else { files }, if ranks > 4 { 8 - ranks } else { ranks });
    let (diagonal, straight) = (across == along && across > 0, (across == 0) != (along == 0));
    match role {
        0 => along == 1 && across <= 1 || along == 2 && across == 0,
        1 => across * along == 2,
        2 => diagonal,
        3 => straight,
        4 => diagonal || straight,
        _ => across <= 1 && along <= 1 && across + along > 0,
    }
}

struct Tables {
    /// By role, by which piece (the last row stands for all the rest), by step.
    codes: [[[u8; 64]; MOST_PIECES + 1]; 6],
    /// By code: the role, which piece, and the step.
    meanings: [Option<(Role, u8, u8)>; 256],
}

/// Codes are handed out by role, then piece, then step (ranks × 8 + files).
static TABLES: Tables = {
    let mut tables = Tables { codes: [[[ESCAPE; 64]; MOST_PIECES + 1]; 6], meanings: [None; 256] };
    let (mut index, mut code) = (0, 0);
    while index < 6 * MOST_PIECES * 64 {
        let (role, piece, step) = (index / (MOST_PIECES * 64), index / 64 % MOST_PIECES, index % 64);
        if piece < PIECES[role] && takes_step(role, step % 8, step / 8) {
            tables.codes[role][piece][step] = code as u8;
            tables.meanings[code] = Some((Role::ALL[role], piece as u8, step as u8));
            code += 1;
        }
        index += 1;
    }
    assert!(code <= SHORT_CASTLING as usize);
    tables
};

pub(in crate::store) fn put_start(out: &mut Vec<u8>, start: &Position) {
    if start.is_start() {
        return out.push(0);
    }
    let setup = start.setup();
    out.push(1);
    out.extend(start.occupied().0.to_le_bytes());
    out.extend(start.pieces().map(|(_, piece)| piece.role as u8 + piece.color.fold_wb(8, 0)));
    out.extend(setup.castling.0.to_le_bytes());
    out.extend([u8::from(setup.turn.is_white()), setup.en_passant.map_or(64, |square| square as u8)]);
    put_varint(out, setup.halfmoves.into());
    put_varint(out, setup.fullmoves.into());
}

pub(in crate::store) fn get_start(blob: &mut Cursor, variant: Variant) -> Option<Position> {
    if blob.byte()? == 0 {
        return Some(Position::start(variant));
    }
    let occupied = Bitboard(u64::from_le_bytes(blob.array()?));
    let pieces = occupied.into_iter().map(|square| {
        let piece = blob.byte()?;
        Some((square, Role::try_from(piece & 7).ok()?.of(Color::from_white(piece >= 8))))
    });
    let setup = Setup {
        variant,
        board: pieces.collect::<Option<_>>()?,
        castling: Bitboard(u64::from_le_bytes(blob.array()?)),
        turn: Color::from_white(blob.byte()? == 1),
        en_passant: Square::try_from(blob.byte()?).ok(),
        halfmoves: blob.varint()?,
        fullmoves: blob.varint()?,
    };
    setup.position().ok()
}

#[inline(always)]
fn code(&LoggedMove { played: m, role, peers, .. }: &LoggedMove) -> u8 {
    if m.bits() >> 12 != 0 {
        return m
            .castling_side()
            .filter(|_| !m.is_free_castling())
            .map_or(ESCAPE, |side| if side.is_king_side() { SHORT_CASTLING } else { LONG_CASTLING });
    }
    let (from, to) = (m.from() as usize, m.to() as usize);
    let earlier = (peers.0 << 1 << (63 - from)).count_ones() as usize;
    let step = to.wrapping_sub(from & 56) & 56 | to.wrapping_sub(from) & 7;
    TABLES.codes[role as usize - 1][earlier.min(MOST_PIECES)][step]
}

pub(in crate::store) fn put_moves(out: &mut Vec<u8>, steps: &[LoggedMove]) {
    let start = out.len();
    out.extend(steps.iter().map(code));
    // An escape is rare enough to start again for.
    if memchr::memchr(ESCAPE, &out[start..]).is_some() {
        out.truncate(start);
        for step in steps {
            match code(step) {
                ESCAPE => out.extend([ESCAPE].into_iter().chain(step.played.bits().to_le_bytes())),
                code => out.push(code),
            }
        }
    }
}

/// The next move, if it is there and legal.
#[inline(always)]
pub(in crate::store) fn get_move(blob: &mut Cursor, position: &Position) -> Option<Move> {
    let code = blob.byte()?;
    let Some((role, piece, step)) = TABLES.meanings[usize::from(code)] else {
        return match code {
            SHORT_CASTLING => position.castling_move(CastlingSide::KingSide),
            LONG_CASTLING => position.castling_move(CastlingSide::QueenSide),
            ESCAPE => Some(Move::from_bits(u16::from_le_bytes(blob.array()?))).filter(|&m| position.is_legal(m)),
            _ => None,
        };
    };
    let mut pieces = position.by_piece(position.turn(), role).0;
    // A loop of fixed length has no branch to mispredict.
    for skipped in 0..MOST_PIECES as u8 - 1 {
        pieces &= pieces.wrapping_sub(u64::from(skipped < piece));
    }
    let from = Bitboard(pieces).first()?;
    let to = Square::new(u32::from(((from as u8 & 56) + (step & 56)) & 56 | (from as u8 + step) & 7));
    (!position.promotes(role, to) && position.origins(role, from.into(), to).any()).then(|| Move::new(from, to, None))
}
