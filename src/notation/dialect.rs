//! The ways of printing a move that a reader tries, in turn.

use nom::IResult;

use super::algebraic::{self, Letters};
use super::descriptive::{self, Vocabulary};
use super::shatranj::{self, Spelling};
use super::{Constraints, ReadOptions};
use crate::rules::{File, Variant};

/// One way of printing moves. It holds for a whole game, since `R` is a rook in English and the
/// king in French.
#[derive(Clone, Copy, Debug)]
pub(super) enum Dialect {
    Algebraic(&'static Letters),
    Descriptive(&'static Vocabulary),
    /// With the Shāh's file, where that is known.
    Shatranj(Spelling, Option<File>),
}

impl Dialect {
    /// What to try first.
    pub(super) const USUAL: Dialect = Dialect::Algebraic(&algebraic::ENGLISH);

    /// The algebraic dialects to try when the usual one meets text that it cannot parse.
    pub(super) fn others(variant: Variant) -> Vec<Dialect> {
        let letters = if variant == Variant::Shatranj { &algebraic::SHATRANJ[..] } else { &algebraic::NATIONAL };
        letters.iter().map(Dialect::Algebraic).collect()
    }

    /// How to finish "the moves are read as ...".
    pub(super) fn name(self) -> &'static str {
        match self {
            Dialect::Algebraic(letters) => letters.name,
            Dialect::Descriptive(vocabulary) => vocabulary.name,
            Dialect::Shatranj(spelling, _) => spelling.name(),
        }
    }

    #[inline(always)]
    pub(super) fn parse_move(self, text: &str) -> IResult<&str, Constraints, ()> {
        match self {
            Dialect::Algebraic(letters) => algebraic::parse_move(text, letters),
            Dialect::Descriptive(vocabulary) => descriptive::parse_move(text, vocabulary),
            Dialect::Shatranj(spelling, kings) => shatranj::parse_move(text, spelling, kings),
        }
    }
}

/// What is left of the text after a move in any algebraic dialect, if it starts with one.
pub(super) fn after_algebraic_move(text: &str) -> Option<&str> {
    let mut dialects = [Dialect::USUAL].into_iter().chain(Dialect::others(Variant::Chess));
    dialects.find_map(|dialect| dialect.parse_move(text).ok()).map(|(rest, _)| rest)
}

/// The same for any dialect at all.
pub(super) fn after_any_move(text: &str) -> Option<&str> {
    let mut vocabularies = Vocabulary::allowed(&ReadOptions::default()).iter();
    after_algebraic_move(text).or_else(|| {
        vocabularies.find_map(|vocabulary| descriptive::parse_move(text, vocabulary).ok()).map(|(rest, _)| rest)
    })
}

/// Whether text starts as movetext does and prose does not: with a numbered move, or two moves.
pub(crate) fn starts_with_moves(text: &str) -> bool {
    let unnumbered = text.trim_start_matches(|c: char| c.is_ascii_digit());
    let first = unnumbered.trim_start_matches(|c: char| matches!(c, '.' | '…' | ')') || c.is_whitespace());
    after_any_move(first).is_some_and(|rest| {
        let second = rest.trim_start_matches(|c: char| matches!(c, '!' | '?' | ',') || c.is_whitespace());
        let printed = &first[..first.len() - rest.len()];
        let is_word = printed.bytes().all(|b| b.is_ascii_alphabetic() || b == b' ') && !printed.contains('x');
        !is_word && (unnumbered.len() < text.len() || second.is_empty() || after_any_move(second).is_some())
    }) || !Spelling::of_first_move(text, true).is_empty()
}
