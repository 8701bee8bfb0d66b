//! The Muslim descriptive notation, in which g4 is Red's right-hand Faras' fourth.
//!
//! A name gives the owner of that half of the board, the side, the file's master, and the rank
//! from the owner's edge. Whatever it leaves out, the position must supply.

use nom::Parser;
use nom::branch::alt;
use nom::character::complete::{char, multispace0, one_of};
use nom::combinator::{opt, value};
use nom::sequence::{preceded, terminated};

use super::words::{keyword, old_name, old_piece, role_named, word};
use super::{Parsed, finish};
use crate::notation::constraints::{Action, Constraints};
use crate::rules::{Bitboard, Color, File, Move, Rank, Role, Square};

const ORDINALS: [&str; 8] = ["first", "second", "third", "fourth", "fifth", "sixth", "seventh", "eighth"];
/// The masters of the files, from the edge inwards.
const MASTERS: [Role; 3] = [Role::Rook, Role::Knight, Role::Bishop];

#[derive(Clone, Copy)]
enum Side {
    Right,
    Left,
    /// The Shāh's or the Firzān's.
    Of(Role),
}

fn possessive<'a, T>(meaning: impl Fn(&str) -> Option<T>) -> impl Parser<&'a str, Output = T, Error = ()> {
    terminated(word(meaning), (one_of("'’ʼ"), opt(char('s'))))
}

fn owner(word: &str) -> Option<Color> {
    match word {
        "red" | "white" => Some(Color::White),
        "black" => Some(Color::Black),
        _ => None,
    }
}

fn ordinal(word: &str) -> Option<Rank> {
    let digit = word.trim_end_matches(['s', 't', 'n', 'r', 'd', 'h']);
    let index = ORDINALS.iter().position(|&name| name == word).or_else(|| digit.parse::<usize>().ok()?.checked_sub(1));
    Rank::ALL.get(index?).copied()
}

fn square(text: &str, kings: Option<File>) -> Parsed<'_, Bitboard> {
    let hand = alt((value(Side::Right, keyword(&["right"])), value(Side::Left, keyword(&["left"]))));
    let hand = terminated(hand, opt((opt(char('-')), keyword(&["hand"]))));
    let wing = possessive(|word| role_named(word).filter(|role| matches!(role, Role::King | Role::Queen)));
    let master = || (possessive(|word| role_named(word).filter(|&role| role != Role::Pawn)), word(ordinal));
    let sided = (alt((hand, wing.map(Side::Of))).map(Some), master());
    let name = (opt(possessive(owner)), alt((sided, master().map(|master| (None, master)))));
    let (rest, (owner, (side, (master, rank)))) = terminated(name, opt(keyword(&["square"]))).parse(text)?;

    let in_half_of = |role: Role, file: File| {
        kings.is_none_or(|kings| ((file >= File::E) == (kings == File::E)) == (role == Role::King))
    };
    let fits = |color: Color, file: File| {
        let has_master = match MASTERS.get(usize::from(file.min(file.flip_horizontal()))) {
            Some(&role) => role == master,
            None => master == Role::King || master == Role::Queen,
        };
        has_master
            && match side {
                Some(Side::Right) => (file >= File::E) == color.is_white(),
                Some(Side::Left) => (file >= File::E) != color.is_white(),
                Some(Side::Of(role)) => in_half_of(role, file),
                None => MASTERS.contains(&master) || in_half_of(master, file),
            }
    };
    let owners = Color::ALL.into_iter().filter(|&color| owner.is_none_or(|owner| owner == color));
    let squares = owners.flat_map(|color| {
        let files = File::ALL.into_iter().filter(move |&file| fits(color, file));
        files.map(move |file| Square::from_coords(file, color.relative_rank(rank)))
    });
    Ok((rest, squares.collect()))
}

/// The words before the target, and whether they claim a capture.
fn goes(text: &str) -> Parsed<'_, bool> {
    let takes =
        alt((terminated(keyword(&["takes"]), opt(keyword(&["on", "at"]))), value((), (multispace0, char('×')))));
    alt((value(false, keyword(&["to"])), value(true, takes))).parse(text)
}

/// Whether text starts like a move. The whole of one may be longer than a reader looks ahead.
pub(super) fn starts_move(text: &str) -> bool {
    (old_piece, alt((keyword(&["from"]), value((), goes))), |text| square(text, None)).parse(text).is_ok()
}

pub(super) fn parse_move(text: &str, kings: Option<File>) -> Parsed<'_, Constraints> {
    let square = |text| square(text, kings);
    let (rest, (role, from, marked_capture, to)) =
        (old_piece, opt(preceded(keyword(&["from"]), square)), goes, square).parse(text)?;
    let from = from.unwrap_or(Bitboard::FULL);
    finish(rest, Constraints { from, to, marked_capture, ..Constraints::new(Action::Piece(role)) })
}

/// With no known array both central files are the Shāh's, as in the solutions of problems, and
/// the hand tells them apart.
pub(super) fn square_name(square: Square, kings: Option<File>) -> String {
    let (file, owner) = (square.file(), Color::from_white(square.rank() <= Rank::Fourth));
    let hand = if (file >= File::E) == owner.is_white() { "right-hand " } else { "left-hand " };
    let (hand, master) = match (MASTERS.get(usize::from(file.min(file.flip_horizontal()))), kings) {
        (Some(&master), _) => (hand, master),
        (None, Some(kings)) => ("", if file == kings { Role::King } else { Role::Queen }),
        (None, None) => (hand, Role::King),
    };
    let (name, rank) = (old_name(master), ORDINALS[usize::from(owner.relative_rank(square.rank()))]);
    format!("{}'s {hand}{name}'{} {rank}", owner.fold_wb("Red", "Black"), if name.ends_with('s') { "" } else { "s" })
}

pub(super) fn spell(role: Role, m: Move, captures: bool, kings: Option<File>) -> String {
    let [from, to] = [m.from(), m.to()].map(|square| square_name(square, kings));
    format!("{} from {from} {} {to}", old_name(role), if captures { "takes on" } else { "to" })
}
