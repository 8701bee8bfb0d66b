//! The ways of printing a move that a reader tries, in turn.

use nom::IResult;

use super::algebraic::{self, Letters};
use super::{Constraints, ReadOptions};
use crate::rules::Variant;

/// One way of printing moves. It holds for a whole game, since `R` is a rook in English and the
/// king in French.
#[derive(Clone, Copy, Debug)]
pub(super) enum Dialect {
    Algebraic(&'static Letters),
}

impl Dialect {
    /// What to try first.
    pub(super) fn usual(_options: &ReadOptions) -> Dialect {
        Dialect::Algebraic(&algebraic::ENGLISH)
    }

    /// What to try when the usual dialect meets text that it cannot parse.
    pub(super) fn others(variant: Variant, _options: &ReadOptions) -> Vec<Dialect> {
        let letters = if variant == Variant::Shatranj { &algebraic::SHATRANJ[..] } else { &algebraic::NATIONAL };
        letters.iter().map(Dialect::Algebraic).collect()
    }

    /// How to finish "the moves are read as ...".
    pub(super) fn name(self) -> &'static str {
        match self {
            Dialect::Algebraic(letters) => letters.name,
        }
    }

    #[inline(always)]
    pub(super) fn parse_move(self, text: &str) -> IResult<&str, Constraints, ()> {
        match self {
            Dialect::Algebraic(letters) => algebraic::parse_move(text, letters),
        }
    }
}

/// What is left of the text after a move in any dialect, if it starts with one.
pub(super) fn after_any_move(text: &str) -> Option<&str> {
    let options = ReadOptions::default();
    let mut dialects = [Dialect::usual(&options)].into_iter().chain(Dialect::others(Variant::Chess, &options));
    dialects.find_map(|dialect| dialect.parse_move(text).ok()).map(|(rest, _)| rest)
}

/// Whether text starts as movetext does and prose does not: with a numbered move, or two moves.
pub(crate) fn starts_with_moves(text: &str) -> bool {
    let unnumbered = text.trim_start_matches(|c: char| c.is_ascii_digit());
    let first = unnumbered.trim_start_matches(|c: char| matches!(c, '.' | '…' | ')') || c.is_whitespace());
    after_any_move(first).is_some_and(|rest| {
        let second = rest.trim_start_matches(|c: char| matches!(c, '!' | '?' | ',') || c.is_whitespace());
        let is_word = first[..first.len() - rest.len()].bytes().all(|b| b.is_ascii_alphabetic());
        !is_word && (unnumbered.len() < text.len() || second.is_empty() || after_any_move(second).is_some())
    })
}
