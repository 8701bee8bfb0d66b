//! The notations of shatranj, after H. J. R. Murray, *A History of Chess* (1913), chapter XIII.
//!
//! Murray's own spelling is a kind of algebraic. The Muslim sources fix only the names of the
//! squares, so the form of a move there (the piece, its origin, its target) is ours.

mod literal;
mod murray;
mod muslim;
#[cfg(test)]
mod tests;
mod words;

use nom::branch::alt;
use nom::bytes::complete::tag;
use nom::character::complete::{anychar, char, one_of, satisfy, space0, u32 as number};
use nom::combinator::{map_opt, not, opt, verify};
use nom::sequence::{delimited, preceded, terminated};
use nom::{IResult, Parser};

use super::constraints::Action;
use super::{Constraints, Dialect, Notation, algebraic};
use crate::rules::{Color, File, Move, Position, Role, Variant};
use literal::Alphabet;
pub(crate) use words::{english_name, old_name, role_named};

type Parsed<'a, T> = IResult<&'a str, T, ()>;

/// One of the notations, in whichever script.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Spelling {
    Murray,
    /// The descriptive names of the squares.
    Muslim,
    Literal(Alphabet),
}

const LITERALS: [Spelling; 2] = [Spelling::Literal(Alphabet::Ah), Spelling::Literal(Alphabet::Oxford)];

impl Spelling {
    pub(super) fn of(notation: Notation) -> Option<Spelling> {
        match notation {
            Notation::Murray => Some(Spelling::Murray),
            Notation::Muslim => Some(Spelling::Muslim),
            Notation::Ah | Notation::AhArabic => Some(LITERALS[0]),
            Notation::Oxford | Notation::OxfordArabic => Some(LITERALS[1]),
            _ => None,
        }
    }

    /// How to finish "the moves are read as ...".
    pub(super) fn name(self) -> &'static str {
        match self {
            Spelling::Murray => "Murray's spelling",
            Spelling::Muslim => "the Muslim descriptive notation",
            Spelling::Literal(Alphabet::Ah) => "the literal notation of AH",
            Spelling::Literal(Alphabet::Oxford) => "the literal notation of the Oxford manuscript",
        }
    }

    /// Those that the first move of some movetext points to. Chess is sometimes printed `1. Pe4`
    /// too, so that counts only for a list that is `bare` of tags.
    #[inline]
    pub(super) fn of_first_move(text: &str, bare: bool) -> &'static [Spelling] {
        match text.as_bytes().trim_ascii_start() {
            [b'1', b'.', b' ', b'N', ..] | [b'1', b'.', b' ', b'a'..=b'h', b'1'..=b'8', ..] => &[],
            _ => Spelling::of_unusual_first_move(text, bare),
        }
    }

    fn of_unusual_first_move(text: &str, bare: bool) -> &'static [Spelling] {
        let mut text = text.trim_start();
        while let Some((_, rest)) = text.strip_prefix('{').and_then(|comment| comment.split_once('}')) {
            text = rest.trim_start();
        }
        let is_padding = |c: char| c.is_numeric() || c.is_whitespace() || ".…()-,\u{200e}\u{200f}".contains(c);
        let first = text.trim_start_matches(is_padding);
        if muslim::starts_move(first) {
            return &[Spelling::Muslim];
        }
        if [Alphabet::Ah, Alphabet::Oxford].into_iter().any(|alphabet| literal::parse_move(first, alphabet).is_ok()) {
            return &LITERALS;
        }
        let is_murray = murray::parse_move(first).is_ok_and(|(rest, printed)| {
            let second = rest.trim_start_matches(|c| is_padding(c) || c == ';');
            let is_list = text.starts_with(char::is_numeric) || second.is_empty() || murray::parse_move(second).is_ok();
            let looks_his = first.starts_with('P') || first.starts_with("Kt") && rest.starts_with(';');
            bracketed_number(text).is_ok() || bare && is_list && looks_his && printed.victim.is_none()
        });
        if is_murray { &[Spelling::Murray] } else { &[] }
    }

    /// The same, with a look at all the moves.
    pub(super) fn of_movetext(text: &str) -> &'static [Spelling] {
        match Spelling::of_first_move(text, false) {
            [] if murray::is_spelling_of(text) => &[Spelling::Murray],
            found => found,
        }
    }
}

/// The file on which the kings began, if a position is still near enough to its array to tell.
pub(super) fn kings_file(position: &Position) -> Option<File> {
    let [white, black] = Color::ALL
        .map(|color| position.king(color).filter(|king| king.rank() == color.backrank()).map(|king| king.file()));
    white.filter(|&file| black == white && matches!(file, File::D | File::E) && position.occupied().count() >= 28)
}

/// Parses one move. `kings` is the Shāh's file; where that is unknown, either central file is his.
#[inline(never)]
pub(super) fn parse_move(text: &str, spelling: Spelling, kings: Option<File>) -> Parsed<'_, Constraints> {
    let names_no_square = |printed: &Constraints| matches!(printed.action, Action::Castle(_) | Action::Pass);
    match spelling {
        Spelling::Murray => murray::parse_move(text),
        Spelling::Muslim => muslim::parse_move(text, kings),
        Spelling::Literal(alphabet) => literal::parse_move(text, alphabet),
    }
    .or_else(|_| verify(|text| algebraic::parse_move(text, &algebraic::ENGLISH), names_no_square).parse(text))
}

/// What may follow the target: a promotion, a check, and then no more of the word.
fn finish(text: &str, constraints: Constraints) -> Parsed<'_, Constraints> {
    let piece = map_opt(anychar, |c| if c == 'F' { Some(Role::Queen) } else { Role::from_char(c) });
    let boundary = || not(satisfy(char::is_alphanumeric));
    // Murray prints mate as `m.`; a bare `m` is the e-file of the literal notation.
    let word = preceded(space0, alt((terminated(alt((tag("mate"), tag("ch"))), boundary()), tag("m."))));
    let check = alt((terminated(alt((tag("++"), tag("+"))), not(one_of("-–−=/"))), tag("#"), tag("†"), word));
    let (rest, (promotion, check, ())) = (opt(preceded(char('='), piece)), opt(check), boundary()).parse(text)?;
    Ok((rest, Constraints { promotion, marked_check: check.is_some(), ..constraints }))
}

/// `(12)`.
pub(super) fn bracketed_number(text: &str) -> Parsed<'_, u32> {
    delimited(char('('), number, char(')')).parse(text)
}

/// Whether moves are made of words, so that a misspelt one could pass for prose.
pub(super) fn is_wordy(dialect: Dialect) -> bool {
    matches!(dialect, Dialect::Shatranj(Spelling::Muslim | Spelling::Literal(_), _))
}

/// Arabic script's own comma, semicolon and digits, which stand between moves.
pub(super) fn is_arabic_padding(c: char) -> bool {
    matches!(c, '،' | '؛' | '٠'..='٩' | '۰'..='۹' | '\u{61c}')
}

/// Writes a legal move in one of these notations, and plays it.
pub(super) fn write_move(out: &mut String, position: &mut Position, m: Move, notation: Notation, kings: Option<File>) {
    let role = position.role_at(m.from()).filter(|_| !m.is_null() && m.castling_side().is_none());
    let (Some(role), Some(spelling)) = (role, Spelling::of(notation)) else {
        return algebraic::write_move(out, position, m, algebraic::Style::Short);
    };
    let captures = position.victim(m).is_some();
    out.push_str(&match spelling {
        Spelling::Murray => murray::spell(position, role, m),
        Spelling::Muslim => muslim::spell(role, m, captures, kings),
        Spelling::Literal(alphabet) => {
            literal::spell(role, m, captures, alphabet, matches!(notation, Notation::AhArabic | Notation::OxfordArabic))
        }
    });
    // A baidaq has no choice.
    if let Some(promoted) = m.promotion().filter(|_| position.variant() != Variant::Shatranj) {
        out.extend(['=', promoted.upper_char()]);
    }
    position.play_unchecked(m);
    if position.is_check() {
        out.push(if position.has_legal_move() { '+' } else { '#' });
    }
}
