//! The old names of the pieces, and words as people type them.

use nom::Parser;
use nom::bytes::complete::take_while1;
use nom::character::complete::multispace0;
use nom::combinator::map_opt;
use nom::sequence::preceded;

use super::Parsed;
use crate::rules::Role;

/// In the order of [`Role`]: the name we write, that in Arabic script, and the folded spellings we read.
const PIECES: [(&str, &str, &[&str]); 6] = [
    ("Baidaq", "بيدق", &["baidaq", "baydaq", "baidak", "بيذق"]),
    ("Faras", "فرس", &["faras"]),
    ("Fīl", "فيل", &["fil", "alfil"]),
    ("Rukh", "رخ", &["rukh", "rukhkh"]),
    ("Firzān", "فرزان", &["firzan", "firz", "ferz", "فرز"]),
    ("Shāh", "شاه", &["shah"]),
];

/// What shatranj calls a piece.
pub(crate) fn old_name(role: Role) -> &'static str {
    PIECES[role as usize - 1].0
}

/// In small letters.
pub(crate) fn english_name(role: Role) -> &'static str {
    ["pawn", "knight", "bishop", "rook", "queen", "king"][role as usize - 1]
}

pub(super) fn arabic_name(role: Role) -> &'static str {
    PIECES[role as usize - 1].1
}

fn role_of_old_name(folded: &str) -> Option<Role> {
    let fits = |&role: &Role| PIECES[role as usize - 1].2.contains(&folded) || arabic_name(role) == folded;
    Role::ALL.into_iter().find(fits)
}

/// The piece that a word names, in shatranj or in English.
pub(crate) fn role_named(word: &str) -> Option<Role> {
    let folded = fold(word);
    Role::ALL.into_iter().find(|&role| english_name(role) == folded).or_else(|| role_of_old_name(&folded))
}

/// A macron apart from its letter, Arabic vowel signs, and the stroke that stretches a word.
fn is_ornament(c: char) -> bool {
    matches!(c, '\u{302}' | '\u{304}' | '\u{64b}'..='\u{652}' | 'ـ')
}

/// A letter without its length mark, or in the Arabic form where Persian has another.
pub(super) fn plain_letter(c: char) -> char {
    match c {
        'ā' | 'â' => 'a',
        'ī' | 'î' => 'i',
        'أ' | 'إ' | 'آ' => 'ا',
        'ک' => 'ك',
        'ی' | 'ى' => 'ي',
        'ھ' => 'ه',
        _ => c,
    }
}

fn fold(word: &str) -> String {
    word.chars().filter(|&c| !is_ornament(c)).flat_map(char::to_lowercase).map(plain_letter).collect()
}

/// The next word, if `meaning` makes something of its folded form.
pub(super) fn word<'a, T>(meaning: impl Fn(&str) -> Option<T>) -> impl Parser<&'a str, Output = T, Error = ()> {
    let letters = take_while1(|c: char| c.is_alphanumeric() || is_ornament(c));
    map_opt(preceded(multispace0, letters), move |word| meaning(&fold(word)))
}

/// The next word, if it is one of some.
pub(super) fn keyword<'a>(words: &'static [&str]) -> impl Parser<&'a str, Output = (), Error = ()> {
    word(|word| words.contains(&word).then_some(()))
}

pub(super) fn old_piece(text: &str) -> Parsed<'_, Role> {
    word(role_of_old_name).parse(text)
}
