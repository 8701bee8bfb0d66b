//! The tokens of movetext other than moves and results.

use nom::branch::alt;
use nom::bytes::complete::{tag, tag_no_case, take_while_m_n};
use nom::character::complete::{char, one_of, satisfy, space0, u8 as byte, u32 as number};
use nom::combinator::{not, opt, recognize};
use nom::sequence::{delimited, preceded, terminated};
use nom::{IResult, Parser};

use super::result;
use crate::notation::dialect::after_any_move;

pub(super) fn numeric_glyph(text: &str) -> IResult<&str, u8, ()> {
    preceded(char('$'), byte).parse(text)
}

/// What means nothing between moves: odd spaces, dots, commas, and marks apart from their move.
pub(super) fn filler(text: &str) -> IResult<&str, &str, ()> {
    let space = satisfy(|c| {
        c.is_whitespace() || matches!(c, '\u{feff}' | '\u{200b}'..='\u{200f}' | '\u{2060}' | '\u{ad}' | '\u{7f}')
    });
    let words = alt((
        tag("e.p."),
        tag("(e.p.)"),
        tag("(ep)"),
        tag("e. p."),
        tag("e.p"),
        tag("ep"),
        tag("check"),
        tag_no_case("ch"),
    ));
    alt((recognize(alt((space, one_of(".…,+#")))), terminated(words, not(satisfy(char::is_alphanumeric))))).parse(text)
}

/// `12`, `12 .` and, outside a variation, `12)`.
pub(super) fn loose_number(text: &str, in_mainline: bool) -> IResult<&str, u32, ()> {
    let closer = satisfy(|c| c == '.' || c == ':' || c == ')' && in_mainline);
    terminated(number, (not(one_of("-–/")), opt((space0, closer)))).parse(text)
}

/// A time on a clock: `0:15` or `1:02:05`.
pub(super) fn clock_time(text: &str) -> IResult<&str, &str, ()> {
    let sixtieths = || (char(':'), take_while_m_n(2, 2, |c: char| c.is_ascii_digit()));
    terminated(recognize((number, sixtieths(), opt(sixtieths()))), not(satisfy(char::is_alphanumeric))).parse(text)
}

/// Forum or HTML markup, a command outside its comment, or a bracket or quote on its own.
pub(super) fn bracketed(text: &str) -> IResult<&str, &str, ()> {
    let inside = |close: char| take_while_m_n(1, 200, move |c| c != close && c != '\n');
    let square = delimited((char('['), one_of("%/")), inside(']'), char(']'));
    let word = delimited(char('['), take_while_m_n(1, 12, |c: char| c.is_ascii_alphabetic()), char(']'));
    let html = delimited(
        (char('<'), opt(char('/'))),
        take_while_m_n(1, 12, |c: char| c.is_ascii_alphabetic() || c == ' ' || c == '/'),
        char('>'),
    );
    alt((recognize(square), recognize(word), recognize(html), tag("```"), tag("[#]"), recognize(one_of(")}]\""))))
        .parse(text)
}

/// Words that end a game, such as "White resigns", up to any marker. None may be a move.
pub(super) fn closing_words(text: &str) -> Option<&str> {
    let first = text.split(|c: char| !c.is_alphanumeric()).next()?;
    let is_rule = text.starts_with("---") || text.starts_with("___");
    let has_vowel = first.contains(['a', 'e', 'i', 'o', 'u', 'E']) || !first.is_ascii();
    let is_word = first.chars().all(char::is_alphabetic)
        && has_vowel
        && (first.len() >= 4 || matches!(first, "and" | "etc" | "The" | "End" | "A"));
    if !(is_word || is_rule) || first.to_lowercase().starts_with("castle") || text.contains(['{', '}']) {
        return None;
    }
    for word in text.split_whitespace() {
        let at = word.as_ptr() as usize - text.as_ptr() as usize;
        if matches!(result::marker(text[at..].trim_end()), Ok(("", _))) {
            return Some(&text[..at]);
        }
        let bare = word.trim_start_matches(|c: char| c.is_ascii_digit() || c == '.' || c == '(');
        if !bare.chars().all(|c| c.is_alphabetic() || c == '-' && bare.len() > 5) && after_any_move(bare).is_some() {
            return None;
        }
    }
    Some(text)
}

/// Whether a line starts with the `next` move's number or a result, and its first words are nothing
/// but numbers, moves and results.
pub(super) fn is_all_moves(text: &str, next: u32) -> bool {
    let line = text[..text.floor_char_boundary(120)].split(['\n', '\r']).next().unwrap_or_default();
    let words: Vec<_> = line.split([' ', ',', ';', '.', '!', '?']).filter(|word| !word.is_empty()).take(8).collect();
    let is_result = |word: &str| matches!(result::marker(word), Ok(("", _)));
    words.first().is_some_and(|first| first.parse() == Ok(next) || is_result(first))
        && words.iter().all(|word| word.parse::<u32>().is_ok() || is_result(word) || after_any_move(word) == Some(""))
}

/// Where a comment closes if its inner braces pair up.
pub(super) fn nested_close(text: &str) -> Option<usize> {
    let mut depth = 0;
    // Bounded, so that many open braces cost linear time.
    memchr::memchr2_iter(b'{', b'}', text.as_bytes()).take(64).find(|&at| {
        depth += if text.as_bytes()[at] == b'{' { 1 } else { -1 };
        depth == 0
    })
}

/// Whether a comment ends in moves that go on from move `number`, as one does that lost its closing brace.
pub(super) fn continues_game(text: &str, number: u32) -> bool {
    let is_next = |word: &str| {
        let printed = word.split_once('.').and_then(|(digits, _)| digits.parse::<u32>().ok());
        printed.is_some_and(|printed| printed.wrapping_sub(number) <= 1)
    };
    ends_with_numbered_move(text) && text.split_whitespace().any(is_next)
}

/// Whether text ends like movetext.
pub(super) fn ends_with_numbered_move(text: &str) -> bool {
    let mut words = text.split_whitespace().rev().filter(|word| !word.starts_with('$'));
    words.next().is_some_and(|word| after_any_move(word.rsplit('.').next().unwrap_or(word)).is_some())
}

/// Keeps a comment's line breaks, as `\n`, except inside a `[%command]`, which only wrapping breaks.
pub(super) fn tidy_comment(body: &str) -> String {
    let body = body.trim();
    if !body.bytes().any(|b| matches!(b, b'\n' | b'\r' | b'}')) {
        return body.to_owned();
    }
    let mut tidy = String::with_capacity(body.len());
    let mut in_command = false;
    for (index, line) in body.replace("\r\n", "\n").split(['\n', '\r']).enumerate() {
        if index > 0 {
            tidy.push(if in_command { ' ' } else { '\n' });
        }
        tidy.push_str(if in_command { line.trim() } else { line.trim_end() });
        in_command = match (line.rfind("[%"), line.rfind(']')) {
            (None, None) => in_command,
            (open, close) => open > close,
        };
    }
    // A comment in braces cannot hold one, so those that were nested become round.
    if tidy.contains('}') { tidy.replace('{', "(").replace('}', ")") } else { tidy }
}
