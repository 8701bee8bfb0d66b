//! The literal notation: a square is two abjad numerals, file and then rank.

use nom::Parser;
use nom::branch::alt;
use nom::character::complete::{multispace0, one_of, satisfy};
use nom::combinator::{not, opt, value};
use nom::sequence::{preceded, terminated};

use super::words::{arabic_name, old_name, old_piece, plain_letter};
use super::{Parsed, finish, murray};
use crate::notation::constraints::{Action, Constraints};
use crate::rules::{Bitboard, File, Move, Rank, Role, Square};

/// The manuscripts, by Murray's sigla. They differ in the files a to d.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(in crate::notation) enum Alphabet {
    Ah,
    Oxford,
}

/// Each letter transliterated, in Arabic script, and then as it is otherwise typed.
type Letters = [&'static [&'static str]; 8];

#[rustfmt::skip]
const FILES: [Letters; 2] = [
    [&["t", "ت"], &["sh", "ش", "š"], &["r", "ر"], &["q", "ق"], &["m", "م"], &["l", "ل"], &["k", "ك"], &["y", "ي"]],
    [
        &["f", "ف"], &["ʿ", "ع", "‘", "ʻ", "'", "`"], &["s", "س"], &["n", "ن"],
        &["m", "م"], &["l", "ل"], &["k", "ك"], &["y", "ي"],
    ],
];

#[rustfmt::skip]
const RANKS: Letters = [
    &["a", "ا"], &["b", "ب"], &["j", "ج"], &["d", "د"], &["h", "ه", "هـ"], &["w", "و"], &["z", "ز"],
    &["ḥ", "ح", "h\u{323}", "H"],
];

/// The place in `letters` of the longest that starts the text.
fn letter<'a>(text: &'a str, letters: &Letters) -> Parsed<'a, usize> {
    let after = |spelling: &str| {
        spelling.chars().try_fold(text, |rest, wanted| rest.strip_prefix(|c| plain_letter(c) == wanted))
    };
    let found =
        (0..8).flat_map(|index| letters[index].iter().filter_map(move |spelling| Some((after(spelling)?, index))));
    found.min_by_key(|(rest, _)| rest.len()).ok_or(nom::Err::Error(()))
}

fn square(text: &str, alphabet: Alphabet) -> Parsed<'_, Bitboard> {
    let file = preceded(multispace0, |text| letter(text, &FILES[alphabet as usize]));
    let rank = preceded(multispace0, |text| letter(text, &RANKS));
    let (rest, (file, rank, ())) = (file, rank, not(satisfy(char::is_alphanumeric))).parse(text)?;
    Ok((rest, Square::from_coords(File::ALL[file], Rank::ALL[rank]).into()))
}

/// The piece or the origin may be left out, but not both.
pub(super) fn parse_move(text: &str, alphabet: Alphabet) -> Parsed<'_, Constraints> {
    let square = |text| square(text, alphabet);
    let sign = || opt(preceded(multispace0, alt((value(true, one_of("×x")), value(false, one_of("-–—"))))));
    let (rest, role) = opt(alt((old_piece, terminated(murray::piece, one_of(" \n"))))).parse(text)?;
    let (rest, (from, sign, to)) = match (square, sign(), square).parse(rest) {
        Err(_) if role.is_some() => (sign(), square).map(|(sign, to)| (Bitboard::FULL, sign, to)).parse(rest),
        both => both,
    }?;
    let action = role.map_or(Action::AnyPiece, Action::Piece);
    finish(rest, Constraints { from, to, marked_capture: sign == Some(true), ..Constraints::new(action) })
}

pub(super) fn square_name(square: Square, alphabet: Alphabet, arabic: bool) -> String {
    let [file, rank] = [FILES[alphabet as usize][usize::from(square.file())], RANKS[usize::from(square.rank())]];
    format!("{} {}", file[usize::from(arabic)], rank[usize::from(arabic)])
}

pub(super) fn spell(role: Role, m: Move, captures: bool, alphabet: Alphabet, arabic: bool) -> String {
    let [from, to] = [m.from(), m.to()].map(|square| square_name(square, alphabet, arabic));
    format!(
        "{} {from} {} {to}",
        if arabic { arabic_name(role) } else { old_name(role) },
        if captures { '×' } else { '-' }
    )
}
