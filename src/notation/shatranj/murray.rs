//! Murray's spelling: `Pe3`, `Kte2`, `P(c6)c5`, and captures by their victim, `eP×P`.

use nom::Parser;
use nom::branch::alt;
use nom::bytes::complete::tag;
use nom::character::complete::{anychar, char, one_of, space0};
use nom::combinator::{map_opt, opt, value};
use nom::sequence::{delimited, preceded};

use super::{Parsed, bracketed_number, finish};
use crate::notation::algebraic;
use crate::notation::constraints::{Action, Constraints};
use crate::rules::{Bitboard, File, Move, Position, Rank, Role};

fn letter(role: Role) -> &'static str {
    ["P", "Kt", "B", "R", "Q", "K"][role as usize - 1]
}

pub(super) fn piece(text: &str) -> Parsed<'_, Role> {
    let capital = map_opt(anychar, |c| Role::from_char(c).filter(|_| c.is_ascii_uppercase()));
    alt((value(Role::Knight, tag("Kt")), capital)).parse(text)
}

fn file(text: &str) -> Parsed<'_, Bitboard> {
    map_opt(anychar, File::from_char).map(Bitboard::from).parse(text)
}

fn rank(text: &str) -> Parsed<'_, Bitboard> {
    map_opt(anychar, Rank::from_char).map(Bitboard::from).parse(text)
}

fn square(text: &str) -> Parsed<'_, Bitboard> {
    (file, rank).map(|(file, rank)| file & rank).parse(text)
}

/// A piece and where it stands: `P`, `eP` or `P(e3)`.
fn placed_piece(text: &str) -> Parsed<'_, (Role, Bitboard)> {
    let bracketed = delimited((space0, char('(')), alt((square, file, rank)), char(')'));
    let (rest, (file, role, place)) = (opt(file), piece, opt(bracketed)).parse(text)?;
    Ok((rest, (role, file.unwrap_or(Bitboard::FULL) & place.unwrap_or(Bitboard::FULL))))
}

fn his_move(text: &str) -> Parsed<'_, Constraints> {
    let (rest, (role, from)) = placed_piece(text)?;
    let mover = Constraints { from, ..Constraints::new(Action::Piece(role)) };
    let takes = || (space0, one_of("×x"), space0);
    let of_victim = preceded(takes(), (placed_piece, opt(square))).map(|((victim, place), square)| Constraints {
        to: place & square.unwrap_or(Bitboard::FULL),
        victim: Some(victim),
        ..mover
    });
    let on_square = preceded(takes(), square).map(|to| Constraints { to, marked_capture: true, ..mover });
    let step = preceded((space0, opt(one_of("-–"))), (file, rank)).map(|(file, rank)| {
        // With no origin and no sign, a pawn keeps to its file.
        let from = if role == Role::Pawn && from == Bitboard::FULL { file } else { from };
        Constraints { from, to: file & rank, ..mover }
    });
    let (rest, constraints) = alt((of_victim, on_square, step)).parse(rest)?;
    finish(rest, constraints)
}

/// Modern algebraic passes too, since those who quote him mix the two.
pub(super) fn parse_move(text: &str) -> Parsed<'_, Constraints> {
    his_move(text)
        .or_else(|_| algebraic::parse_move(text, &algebraic::ENGLISH))
        .or_else(|_| algebraic::parse_move(text, &algebraic::SHATRANJ[0]))
}

/// Whether most of some movetext is in this spelling, and some of it in no other.
pub(super) fn is_spelling_of(mut text: &str) -> bool {
    let (mut read, mut unread, mut marked) = (0, 0, false);
    loop {
        text = text.trim_start_matches(|c: char| !c.is_alphabetic() && c != '{' && c != ';');
        if text.is_empty() {
            return marked && read > unread;
        } else if text.starts_with(['{', ';']) {
            text = text.split_once(if text.starts_with('{') { '}' } else { '\n' }).map_or("", |(_, rest)| rest);
        } else if let Ok((rest, printed)) = parse_move(text) {
            let after_semicolon = rest.strip_prefix(';').map(str::trim_start);
            let numbers_next = after_semicolon.is_some_and(|next| {
                bracketed_number(next).is_ok()
                    || next.starts_with(char::is_numeric) && crate::notation::starts_with_moves(next)
            });
            let has_bracket = text[..text.len() - rest.len()].contains('(') && printed.promotion.is_none();
            marked |= text.starts_with('P') || text.starts_with("Kt") || printed.victim.is_some();
            marked |= has_bracket || numbers_next;
            read += 1;
            text = after_semicolon.filter(|_| marked).unwrap_or(rest);
        } else {
            unread += 1;
            text = text.trim_start_matches(|c: char| !c.is_whitespace() && c != '{');
        }
    }
}

/// The shortest text that fits this move alone.
pub(super) fn spell(position: &Position, role: Role, m: Move) -> String {
    let (piece, from, to) = (letter(role), m.from(), m.to());
    let (by_file, by_square) = (format!("{}{piece}", from.file()), format!("{piece}({from})"));
    let Some((_, victim)) = position.victim(m) else {
        let has_rival = position.origins(role, !Bitboard::from(from), to).any();
        return format!("{}{to}", if has_rival { &by_square } else { piece });
    };
    let (victim, mover) = (letter(victim), if role == Role::Pawn { &by_file } else { &by_square });
    let fits_alone = |text: &String| {
        let found = his_move(text).map(|(_, printed)| printed.candidates(position)).unwrap_or_default();
        found.iter().all(|other| (other.from(), other.to()) == (from, to))
    };
    let shorter = [format!("{piece}×{victim}"), format!("{mover}×{victim}"), format!("{piece}×{victim}({to})")];
    shorter.into_iter().find(fits_alone).unwrap_or_else(|| format!("{by_square}×{victim}({to})"))
}
