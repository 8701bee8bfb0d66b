//! Cuts a query into tokens. The Unicode signs of CQL 6.2 become their ASCII spellings here.

use std::ops::Range;

use nom::branch::alt;
use nom::bytes::complete::{is_not, tag, take_till, take_until, take_while};
use nom::character::complete::{anychar, char, i64, multispace0, one_of, satisfy, space0, usize};
use nom::combinator::{map_opt, not, opt, peek, recognize, success, value};
use nom::multi::{fold_many1, many0_count, separated_list1};
use nom::sequence::{delimited, preceded, separated_pair, terminated};
use nom::{IResult, Parser};

use crate::condition::cql::geometry::{Designator, Pieces};
use crate::condition::cql::{CqlError, CqlProblem};
use crate::game::Outcome;
use crate::rules::Bitboard;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Token<'a> {
    /// A keyword, a variable or a sign.
    Word(&'a str),
    Designator(Designator),
    Number(i64),
    Text(&'a str),
    /// `result` and its value.
    Result(Outcome),
    /// `{2,5}` and the like: the fewest times, and the most.
    Repeat(usize, Option<usize>),
    End,
}

#[derive(Clone, Debug)]
pub(super) struct Spanned<'a> {
    pub token: Token<'a>,
    pub span: Range<usize>,
    /// Nothing lies between it and the token before.
    pub adjoins: bool,
    pub follows_blank_line: bool,
}

/// The longer come before those that they start with.
const SIGNS: &str = "--> <-- -- -> <- == != <= >= =? += -= *= /= %= |= &= ~~ [x] [element] [forall] [<] [>] [<=] [>=] \
    < > = + - * / % | & ~ # : ( ) { } ? \\";

const UNICODE_SIGNS: [(&str, &str); 22] = [
    ("――", "--"),
    ("×", "[x]"),
    ("→", "->"),
    ("←", "<-"),
    ("≤", "<="),
    ("≥", ">="),
    ("≠", "!="),
    ("∪", "|"),
    ("∩", "&"),
    ("∊", "[element]"),
    ("∈", "[element]"),
    ("∀", "[forall]"),
    ("≺", "[<]"),
    ("≻", "[>]"),
    ("≼", "[<=]"),
    ("≽", "[>=]"),
    ("⊢", "path"),
    ("◎", "focus"),
    ("✵", "flip"),
    ("⬓", "flipcolor"),
    ("∙", "currentposition"),
    ("◭", "piece"),
];

pub(super) fn is_word_char(c: char) -> bool {
    c.is_ascii_alphanumeric() || c == '_' || c == '$'
}

/// White space and comments. Exactly three slashes are no comment, but short for `comment(…)`.
pub(super) fn blanks(input: &str) -> IResult<&str, &str> {
    // Editors leave a byte order mark, and a variation selector after a chess piece.
    let space = recognize(satisfy(|c| c.is_whitespace() || matches!(c, '\u{feff}' | '\u{fe0e}' | '\u{fe0f}')));
    let slashes = alt((tag("////"), terminated(tag("//"), not(char('/')))));
    let line = preceded(slashes, take_till(|c| c == '\n' || c == '\r'));
    recognize(many0_count(alt((space, line, delimited(tag("/*"), take_until("*/"), tag("*/")))))).parse(input)
}

pub(super) fn word(input: &str) -> IResult<&str, &str> {
    recognize((satisfy(|c| is_word_char(c) && !c.is_ascii_digit()), take_while(is_word_char))).parse(input)
}

pub(super) fn text(input: &str) -> IResult<&str, &str> {
    let typographic = delimited(char('“'), is_not("”"), char('”'));
    alt((delimited(char('"'), take_till(|c| c == '"'), char('"')), typographic)).parse(input)
}

pub(super) fn outcome(input: &str) -> IResult<&str, Outcome> {
    let bare = || {
        let draw = value(Outcome::Draw, alt((tag("1/2-1/2"), tag("½-½"))));
        alt((value(Outcome::WhiteWins, tag("1-0")), value(Outcome::BlackWins, tag("0-1")), draw))
    };
    alt((bare(), delimited(char('"'), bare(), char('"')))).parse(input)
}

/// `c` or `c-f`, as a bit for each of the eight `names`.
fn lines<'a>(names: &'static str) -> impl Parser<&'a str, Output = u8, Error = nom::error::Error<&'a str>> {
    let line = move || map_opt(one_of(names), move |name| names.find(name));
    (line(), opt(preceded(char('-'), line()))).map(|(first, last)| {
        let last = last.unwrap_or(first);
        (first.min(last)..=first.max(last)).fold(0, |bits, line| bits | 1 << line)
    })
}

fn squares(input: &str) -> IResult<&str, Bitboard> {
    let area = || {
        (lines("abcdefgh"), lines("12345678"))
            .map(|(files, ranks)| Bitboard(u64::from_le_bytes(std::array::from_fn(|rank| files * (ranks >> rank & 1)))))
    };
    let list = delimited(char('['), separated_list1(char(','), delimited(space0, area(), space0)), char(']'));
    alt((area(), list.map(|areas| areas.into_iter().fold(Bitboard::EMPTY, |all, area| all | area)))).parse(input)
}

fn pieces(input: &str) -> IResult<&str, Pieces> {
    let letter = || terminated(map_opt(anychar, Pieces::from_char), opt(one_of("\u{fe0e}\u{fe0f}")));
    let picture = preceded(peek(satisfy(|c| !c.is_ascii())), letter());
    let bracketed = delimited(char('['), fold_many1(letter(), || Pieces::NONE, Pieces::with), char(']'));
    alt((bracketed, fold_many1(picture, || Pieces::NONE, Pieces::with), letter())).parse(input)
}

fn designator(input: &str) -> IResult<&str, Designator> {
    let placed = alt(((success(Pieces::ANYTHING), squares), (pieces, alt((squares, success(Bitboard::FULL))))));
    let constant = alt((value(Bitboard::FULL, one_of(".▦")), value(Bitboard::EMPTY, tag("[]"))));
    alt((terminated(placed, not(satisfy(is_word_char))), (success(Pieces::ANYTHING), constant)))
        .map(|(pieces, squares)| Designator::new(pieces, squares))
        .parse(input)
}

fn repeat(input: &str) -> IResult<&str, Token<'_>> {
    let count = || delimited(space0, usize, space0);
    let times = alt((
        value((0, None), char('*')),
        value((1, None), char('+')),
        separated_pair(opt(count()).map(|fewest| fewest.unwrap_or(0)), char(','), opt(count())),
        (count(), opt(count())).map(|(fewest, most)| (fewest, most.or(Some(fewest)))),
    ));
    delimited((char('{'), space0), times, (space0, char('}'))).map(|(a, b)| Token::Repeat(a, b)).parse(input)
}

fn sign(input: &str) -> IResult<&str, &str> {
    let mut signs = SIGNS.split(' ').map(|sign| (sign, sign)).chain(UNICODE_SIGNS);
    let found = signs.find_map(|(sign, meaning)| Some((input.strip_prefix(sign)?, meaning)));
    found.ok_or(nom::Err::Error(nom::error::Error::new(input, nom::error::ErrorKind::Tag)))
}

fn token(input: &str) -> IResult<&str, Token<'_>> {
    alt((
        preceded((tag("result"), multispace0), outcome).map(Token::Result),
        alt((tag("o-o-o"), tag("o-o"))).map(Token::Word),
        designator.map(Token::Designator),
        word.map(Token::Word),
        preceded(peek(satisfy(|c| c.is_ascii_digit())), i64).map(Token::Number),
        text.map(Token::Text),
        repeat,
        preceded(not(tag("/*")), sign).map(Token::Word),
    ))
    .parse(input)
}

/// The tokens of a query from byte `start` on. The last is `End`.
pub(super) fn tokens(query: &str, start: usize) -> Result<Vec<Spanned<'_>>, CqlError> {
    let (mut tokens, mut rest, mut in_comment) = (Vec::new(), &query[start..], false);
    loop {
        let gap_start = query.len() - rest.len();
        let (after, gap) = blanks(rest).unwrap_or((rest, ""));
        let at = query.len() - after.len();
        let mut inner_lines = gap.split_inclusive('\n').skip(1).filter(|line| line.ends_with('\n'));
        let follows_blank_line = inner_lines.any(|line| line.trim().is_empty());
        let mut push = |token, span: Range<usize>| {
            tokens.push(Spanned { token, span, adjoins: gap.is_empty(), follows_blank_line });
        };
        if in_comment && (after.is_empty() || gap.contains('\n')) {
            push(Token::Word(")"), gap_start..gap_start);
            in_comment = false;
        }
        if after.is_empty() {
            push(Token::End, gap_start..gap_start);
            return Ok(tokens);
        }
        if let Some(line) = after.strip_prefix("///") {
            ["comment", "("].into_iter().for_each(|word| push(Token::Word(word), at..at + 3));
            (rest, in_comment) = (line, true);
            continue;
        }
        let (after, token) = token(after).map_err(|_| unreadable(query, at))?;
        push(token, at..query.len() - after.len());
        rest = after;
    }
}

fn unreadable(query: &str, at: usize) -> CqlError {
    let first = query[at..].chars().next().unwrap_or_default();
    let message = match first {
        '"' | '“' => "this text has no closing quotation mark".to_owned(),
        '/' => "this comment has no closing `*/`".to_owned(),
        '[' => "brackets hold pieces, as in `[RQ]`, or squares, as in `[a1,h2-4]`".to_owned(),
        ',' => "filters are separated by spaces, not commas".to_owned(),
        '0'..='9' => "this number is too large".to_owned(),
        _ => format!("{first:?} has no meaning in CQL"),
    };
    CqlError::new(query, at..at + first.len_utf8(), CqlProblem::Syntax(message))
}
