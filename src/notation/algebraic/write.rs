//! Writing one algebraic move.

use crate::rules::{Bitboard, CastlingSide, Move, Position, Role, Square, Variant};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(in crate::notation) enum Style {
    Short,
    Long,
    Figurine,
    Coordinates,
}

#[inline]
fn push_square(out: &mut String, square: Square) {
    out.push(char::from(b'a' + (square as u8 & 7)));
    out.push(char::from(b'1' + (square as u8 >> 3 & 7)));
}

/// Writes a legal move, and plays it.
#[inline]
pub(in crate::notation) fn write_move(out: &mut String, position: &mut Position, m: Move, style: Style) {
    if style == Style::Coordinates {
        write_coordinates(out, position, m);
        return position.play_unchecked(m);
    }
    match (position.role_at(m.from()).filter(|_| !m.is_null()), m.castling_side()) {
        (None, _) => out.push_str("--"),
        _ if m.is_free_castling() => out.extend(m.rook_move().map(|(_, rook)| format!("K{}/R{rook}", m.to()))),
        (_, Some(CastlingSide::KingSide)) => out.push_str("O-O"),
        (_, Some(CastlingSide::QueenSide)) => out.push_str("O-O-O"),
        (Some(role), None) => write_piece_and_squares(out, position, m, role, style),
    }
    position.play_unchecked(m);
    if position.is_check() {
        out.push(if position.has_legal_move() { '+' } else { '#' });
    }
}

#[inline]
fn write_piece_and_squares(out: &mut String, position: &Position, m: Move, role: Role, style: Style) {
    let letter = |role: Role| match style {
        Style::Figurine => ['♙', '♘', '♗', '♖', '♕', '♔'][role as usize - 1],
        _ => char::from(b"PNBRQK"[role as usize - 1] & 127),
    };
    let (from, to) = (m.from(), m.to());
    let captures = position.victim(m).is_some();
    if role != Role::Pawn {
        out.push(letter(role));
    }
    if style == Style::Long {
        push_square(out, from);
    } else if role != Role::Pawn {
        // The standard, section 8.2.3.4: the file if that is enough, else the rank, else both.
        let rivals = position.origins(role, !Bitboard::from(from), to);
        if rivals.any() {
            let shares_file = (rivals & from.file()).any();
            if !shares_file || (rivals & from.rank()).any() {
                out.push(from.file().char());
            }
            if shares_file {
                out.push(from.rank().char());
            }
        }
    } else if captures {
        out.push(from.file().char());
    }
    if captures {
        out.push('x');
    } else if style == Style::Long {
        out.push('-');
    }
    push_square(out, to);
    if let Some(promoted) = m.promotion() {
        out.extend(['=', letter(promoted)]);
    }
}

/// UCI writes castling as the king's move in chess, and as king takes rook in Chess960.
fn write_coordinates(out: &mut String, position: &Position, m: Move) {
    if m.is_null() {
        return out.push_str("0000");
    }
    push_square(out, m.from());
    push_square(out, if position.variant() == Variant::Chess960 { m.to() } else { m.landing() });
    out.extend(m.promotion().map(Role::char));
    out.extend(m.rook_move().filter(|_| m.is_free_castling()).map(|(_, rook)| format!("/{rook}")));
}
