//! The names of pieces, files and squares, and the small words and spaces between them.

use arrayvec::ArrayVec;
use nom::branch::alt;
use nom::character::complete::{anychar, char, one_of, satisfy};
use nom::combinator::{map_opt, not, opt, value};
use nom::sequence::{preceded, terminated};
use nom::{IResult, Parser};

use super::Vocabulary;
use crate::rules::{Bitboard, CastlingSide, File, Rank, Role};

pub(super) type Parsed<'a, T> = IResult<&'a str, T, ()>;

pub(super) const FAILED: nom::Err<()> = nom::Err::Error(());

/// Skips a run of spaces, which may hold one line break.
pub(super) fn spaces(text: &str) -> &str {
    // Bounded, so that a long run is not searched again from each of its places.
    fn blanks(text: &str) -> &str {
        let blanks = text.chars().take(80).take_while(|c| matches!(c, ' ' | '\t' | '\u{a0}'));
        &text[blanks.map(char::len_utf8).sum()..]
    }
    let rest = blanks(text);
    rest.strip_prefix("\r\n").or_else(|| rest.strip_prefix(['\n', '\r'])).map_or(rest, blanks)
}

/// Skips one space or one line break. More than that separates two columns.
pub(super) fn gap(text: &str) -> &str {
    let rest = spaces(text);
    let skipped = &text[..text.len() - rest.len()];
    if matches!(skipped, " " | "\u{a0}") || skipped.contains(['\n', '\r']) { rest } else { text }
}

/// The first of some whole words, in any case.
pub(super) fn word<'a>(words: &'static [&'static str]) -> impl Fn(&'a str) -> Parsed<'a, ()> {
    move |text| {
        let first = text.bytes().next().ok_or(FAILED)? | 0x20;
        let after = |word: &&str| {
            let (start, rest) = text.split_at_checked(word.len())?;
            let is_whole = word.ends_with('.') || !rest.starts_with(char::is_alphabetic);
            (start.eq_ignore_ascii_case(word) && is_whole).then_some((rest, ()))
        };
        words.iter().filter(|word| word.as_bytes()[0] | 0x20 == first).find_map(after).ok_or(FAILED)
    }
}

/// `Kt`, `Kt.`, `Kt's` or `Knight`.
pub(super) fn letter<'a>(text: &'a str, vocabulary: &Vocabulary) -> Parsed<'a, Role> {
    let first = text.bytes().next();
    let mut spellings = vocabulary.pieces.iter().filter(|(spelling, _)| spelling.bytes().next() == first);
    let (rest, role) =
        spellings.find_map(|&(spelling, role)| Some((text.strip_prefix(spelling)?, role))).ok_or(FAILED)?;
    let possessive = (opt(char('.')), one_of("'’"), one_of("sS"));
    (opt(possessive), opt(terminated(char('.'), not(char('.'))))).map(|_| role).parse(rest)
}

/// Letters that may be one name, in English order, and the text after them.
pub(super) struct Letters<'a> {
    pub roles: ArrayVec<Role, 3>,
    pub rest: &'a str,
    /// Whether a space stands among them, so that the last may belong to the next move.
    pub spaced: bool,
}

/// Each way to take a name from the start of the text, the longest first.
pub(super) fn names<'a>(mut text: &'a str, vocabulary: &Vocabulary) -> impl Iterator<Item = Letters<'a>> + use<'a> {
    let mut found = ArrayVec::<Letters, 3>::new();
    let (mut roles, mut spaced) = (ArrayVec::new(), false);
    while !found.is_full() {
        let next = if found.is_empty() { text } else { gap(text) };
        let Ok((rest, role)) = letter(next, vocabulary) else { break };
        spaced |= next.len() < text.len();
        roles.insert(if vocabulary.romance { 0 } else { roles.len() }, role);
        found.push(Letters { roles: roles.clone(), rest, spaced });
        text = rest;
    }
    found.into_iter().rev()
}

pub(super) fn wing(role: Role) -> Option<CastlingSide> {
    matches!(role, Role::King | Role::Queen).then(|| CastlingSide::from_king_side(role == Role::King))
}

/// The piece for which each file is named.
pub(super) const FILE_PIECES: [Role; 8] =
    [Role::Rook, Role::Knight, Role::Bishop, Role::Queen, Role::King, Role::Bishop, Role::Knight, Role::Rook];

/// The one or two files that some letters name.
pub(super) fn files(roles: &[Role]) -> Option<Bitboard> {
    let (side, piece) = match *roles {
        [piece] => (None, piece),
        [side, piece] if wing(piece).is_none() => (Some(wing(side)?), piece),
        _ => return None,
    };
    let fits = |file: &File| {
        FILE_PIECES[*file as usize] == piece && side.is_none_or(|side| side.is_king_side() == (*file >= File::E))
    };
    File::ALL.into_iter().filter(fits).map(Bitboard::from).reduce(|one, other| one | other)
}

/// Whether a place is told with no rank.
pub(super) fn is_file(place: Bitboard) -> bool {
    place.flip_vertical() == place
}

/// A piece as a move names it.
#[derive(Clone, Copy)]
pub(super) struct NamedPiece {
    pub role: Role,
    pub wing: Option<CastlingSide>,
    /// Where it may stand, seen from the mover's side.
    pub squares: Bitboard,
}

impl NamedPiece {
    /// Those of some squares that are on its own wing, if any are: `his B's 3d`, but not `his Q's 2d`.
    pub(super) fn on_own_wing(self, squares: Bitboard) -> Bitboard {
        let half = |side: CastlingSide| if side.is_king_side() { Bitboard::EAST } else { Bitboard::WEST };
        self.wing.or(wing(self.role)).map(|side| squares & half(side)).filter(|own| own.any()).unwrap_or(squares)
    }
}

pub(super) fn piece(roles: &[Role], vocabulary: &Vocabulary) -> Option<NamedPiece> {
    let (&role, owner) = roles.split_last()?;
    let plain = NamedPiece { role, wing: None, squares: Bitboard::FULL };
    match (role, owner) {
        (_, []) => Some(plain),
        (Role::King | Role::Queen, _) => None,
        (Role::Pawn, _) => Some(NamedPiece { squares: files(owner)?, ..plain }),
        (_, &[side @ (Role::King | Role::Queen)]) => Some(NamedPiece { wing: wing(side), ..plain }),
        // `AT` is the bishop on the rook's file.
        _ => Some(NamedPiece { squares: files(owner).filter(|_| vocabulary.romance)?, ..plain }),
    }
}

/// A digit that starts neither a longer number nor a result.
pub(super) fn digit(text: &str) -> Parsed<'_, Rank> {
    let result = alt(((one_of("-–"), char('0')), (char('/'), char('2'))));
    terminated(map_opt(anychar, Rank::from_char), (not(satisfy(|c| c.is_ascii_digit())), not(result))).parse(text)
}

/// `4`, `4th.`, `fourth`, `sq` or `3d square`.
pub(super) fn rank(text: &str) -> Parsed<'_, Rank> {
    const ORDINALS: [&[&str]; 8] =
        [&["first"], &["second"], &["third"], &["fourth"], &["fifth"], &["sixth"], &["seventh"], &["eighth"]];
    let square = |text| terminated(word(&["square", "sq"]), opt(char('.'))).parse(text);
    let ending = terminated(word(&["th", "d", "nd", "rd", "st", "ª", "a"]), opt(char('.')));
    let ordinal = |text| {
        let mut each = ORDINALS.into_iter().zip(Rank::ALL);
        each.find_map(|(spelling, rank)| Some((word(spelling)(text).ok()?.0, rank))).ok_or(FAILED)
    };
    // A capital D after the rank is the Spanish queen.
    let number = terminated(digit, opt(preceded(not(satisfy(char::is_uppercase)), ending)));
    let counted = terminated(alt((number, ordinal)), opt(|text| square(gap(text))));
    alt((counted, value(Rank::First, square))).parse(text)
}

/// Squares seen from the mover's side, with the text after them.
pub(super) struct Squares<'a> {
    pub squares: Bitboard,
    pub rest: &'a str,
    pub spaced: bool,
}

/// Each way to read a file and a rank in either order, the longest first.
pub(super) fn squares<'a>(text: &'a str, vocabulary: &Vocabulary) -> ArrayVec<Squares<'a>, 3> {
    if let (true, Ok((rest, rank))) = (vocabulary.romance, rank(text)) {
        let rest = gap(rest.strip_prefix('.').unwrap_or(rest));
        let on_file = |Letters { roles, rest, spaced }| Some(Squares { squares: files(&roles)? & rank, rest, spaced });
        return names(rest, vocabulary).filter_map(on_file).collect();
    }
    let with_rank = |letters: Letters<'a>| {
        let next = gap(letters.rest);
        let (rest, rank) = rank(next).ok()?;
        // In `K to R 5. P to K4` the digit is a move number.
        let next_move =
            rest.strip_prefix(". ").filter(|_| next.len() < letters.rest.len() && next.len() == rest.len() + 1);
        if next_move.is_some_and(|text| super::parse::starts_move(text, vocabulary)) {
            return None;
        }
        Some(Squares { squares: files(&letters.roles)? & rank, rest, spaced: false })
    };
    names(text, vocabulary).filter_map(with_rank).collect()
}

/// Where a piece stands, told by a square, a rank or a file.
fn place<'a>(text: &'a str, vocabulary: &Vocabulary) -> Parsed<'a, Bitboard> {
    if let Some(found) =
        squares(text, vocabulary).into_iter().find(|found| !found.spaced || found.rest.starts_with(')'))
    {
        return Ok((found.rest, found.squares));
    }
    digit.map(Bitboard::from).parse(text).or_else(|_| {
        let mut glued = names(text, vocabulary).filter(|letters| !letters.spaced || letters.rest.starts_with(')'));
        glued.find_map(|letters| Some((letters.rest, files(&letters.roles)?))).ok_or(FAILED)
    })
}

/// `(R2)`, ` (on Q sq)`, `/1` or ` at K4`, after a piece.
pub(super) fn whereabouts<'a>(text: &'a str, vocabulary: &Vocabulary) -> Parsed<'a, Bitboard> {
    // At the end of a move, a letter alone in brackets is a promotion or the key of a note.
    origin(text, vocabulary).ok().filter(|&(_, squares)| !is_file(squares) || text.starts_with('/')).ok_or(FAILED)
}

/// The same after the piece that moves, where a file alone will do: `R (Kt) - K 1`.
pub(super) fn origin<'a>(text: &'a str, vocabulary: &Vocabulary) -> Parsed<'a, Bitboard> {
    let preposition = word(&["on", "at", "from", "de", "en"]);
    let next = gap(text);
    if let Some(inside) = next.strip_prefix('(') {
        let inside = preposition(inside).map_or(inside, |(rest, ())| gap(rest));
        let (rest, squares) = place(inside, vocabulary)?;
        return rest.strip_prefix(')').map(|rest| (rest, squares)).ok_or(FAILED);
    }
    if let Some(rest) = text.strip_prefix('/') {
        return place(rest, vocabulary);
    }
    let (rest, ()) = preposition(next)?;
    squares(gap(rest), vocabulary).first().map(|found| (found.rest, found.squares)).ok_or(FAILED)
}
