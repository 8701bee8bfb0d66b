//! What may follow a move: check, mate, en passant and promotion, in any order.

use nom::Parser;
use nom::branch::alt;
use nom::bytes::complete::tag;
use nom::character::complete::{char, one_of};
use nom::combinator::{not, opt};
use nom::sequence::terminated;

use super::Vocabulary;
use super::name::{FAILED, Parsed, gap, letter, word};
use crate::notation::constraints::{Action, Constraints, Terms};
use crate::rules::Role;

const CHECK: &[&str] = &["ch", "check", "checks", "checking", "chk", "jaque", "xeque", "échec", "éch", "scacco"];
const MATE: &[&str] = &["mate", "mates", "checkmate", "checkmates", "mating", "mat", "matto"];
#[rustfmt::skip]
const KINDS_OF_CHECK: &[&str] = &[
    "dis", "disc", "discovered", "discovering", "double", "dble", "dbl", "dou", "giving", "with", "and", "desc",
];
#[rustfmt::skip]
const EN_PASSANT: &[&str] = &[
    "e.p.", "e.p", "e. p.", "ep", "en passant", "en pass", "en pas", "in passing", "i.p.", "a.p.", "a. p.", "al paso",
];
const BECOMES: &[&str] = &["becomes", "becoming", "bec", "claiming", "making", "2d", "2nd"];

#[derive(Clone, Copy)]
pub(super) enum Mark {
    Check,
    Mate,
    EnPassant,
    Promotion(Role),
}

impl Mark {
    pub fn apply(self, constraints: &mut Constraints) {
        match self {
            Mark::Check => constraints.marked_check = true,
            Mark::Mate => (constraints.marked_check, constraints.terms) = (true, constraints.terms | Terms::MATE),
            Mark::EnPassant => constraints.terms = constraints.terms | Terms::EN_PASSANT,
            Mark::Promotion(role) => constraints.promotion = Some(role),
        }
    }
}

/// Adds the marks at the start of the text to a move, and returns the rest.
pub(super) fn read<'a>(mut text: &'a str, vocabulary: &Vocabulary, constraints: &mut Constraints) -> &'a str {
    for _ in 0..4 {
        let may_promote = matches!(constraints.action, Action::Described(Role::Pawn) | Action::Piece(Role::Pawn))
            && constraints.promotion.is_none();
        let promotes = |text| if may_promote { promotion_sign(text, vocabulary) } else { Err(FAILED) };
        let Ok((rest, mark)) = alt((sign, promotes, |text| phrase(text, vocabulary, may_promote))).parse(text) else {
            break;
        };
        mark.apply(constraints);
        if matches!(mark, Mark::Promotion(_))
            && text[..text.len() - rest.len()].trim_start().len() == "(B)".len()
            && gap(text).starts_with('(')
        {
            constraints.terms = constraints.terms | Terms::MAY_BE_KEY;
        }
        text = rest;
    }
    text
}

fn sign(text: &str) -> Parsed<'_, Mark> {
    // `+-` and `+=` are verdicts. `++` is mate in Spain and double check elsewhere: a check either way.
    let plus = terminated(alt((tag("++"), tag("+"), tag("†"))), not(one_of("-–−=/")));
    alt((plus.map(|_| Mark::Check), one_of("#‡").map(|_| Mark::Mate))).parse(gap(text))
}

fn new_piece<'a>(text: &'a str, vocabulary: &Vocabulary) -> Parsed<'a, Mark> {
    let (rest, role) = letter(text, vocabulary)?;
    if matches!(role, Role::Pawn | Role::King) { Err(FAILED) } else { Ok((rest, Mark::Promotion(role))) }
}

/// `=Q`, `/Q`, `:D` and `(Q)`.
fn promotion_sign<'a>(text: &'a str, vocabulary: &Vocabulary) -> Parsed<'a, Mark> {
    let piece = |text| new_piece(text, vocabulary);
    if let Some(inside) = gap(text).strip_prefix('(') {
        return terminated(piece, char(')')).parse(inside.strip_prefix('=').unwrap_or(inside));
    }
    match gap(text).strip_prefix('=') {
        // With a space before it, the sign may be a verdict, and the letter the next move's.
        Some(rest) => piece(gap(rest)).and_then(|(rest, mark)| {
            if super::parse::starts_action(rest, vocabulary) { Err(FAILED) } else { Ok((rest, mark)) }
        }),
        None => piece(text.strip_prefix(['/', ':']).ok_or(FAILED)?),
    }
}

/// A mark in words, with its punctuation: `ch`, `. (dis. ch.)`, `, becoming a Queen`.
fn phrase<'a>(text: &'a str, vocabulary: &Vocabulary, may_promote: bool) -> Parsed<'a, Mark> {
    let mut rest = text.strip_prefix('.').unwrap_or(text);
    rest = gap(gap(rest).strip_prefix([',', ':', ';']).unwrap_or(rest));
    let mut open = false;
    for _ in 0..4 {
        if let Some(inside) = rest.strip_prefix(['(', '_']) {
            (rest, open) = (inside, true);
        }
        let Ok((after, _)) = (word(KINDS_OF_CHECK), opt(char('.'))).parse(rest) else { break };
        rest = gap(after);
    }
    let promotes = |text| if may_promote { promotion(text, vocabulary) } else { Err(FAILED) };
    let (rest, mark) = alt((check_or_mate, word(EN_PASSANT).map(|()| Mark::EnPassant), promotes)).parse(rest)?;
    let rest = rest.strip_prefix('.').filter(|rest| !rest.starts_with('.')).unwrap_or(rest);
    if open { Ok((rest.strip_prefix([')', '_']).ok_or(FAILED)?, mark)) } else { Ok((rest, mark)) }
}

pub(super) fn check_or_mate(text: &str) -> Parsed<'_, Mark> {
    // "Mates in three" tells of later moves.
    let later = |text| word(&["in", "next", "on", "by", "follows", "en"])(gap(text));
    alt((word(CHECK).map(|()| Mark::Check), terminated(word(MATE), not(later)).map(|()| Mark::Mate))).parse(text)
}

/// `queens` or `becomes a Queen`.
pub(super) fn promotion<'a>(text: &'a str, vocabulary: &Vocabulary) -> Parsed<'a, Mark> {
    if let Ok((rest, ())) = word(&["queens", "queening"])(text) {
        return Ok((rest, Mark::Promotion(Role::Queen)));
    }
    let (rest, _) = (word(BECOMES), opt(char('.')), opt(|text| word(&["a"])(gap(text)))).parse(text)?;
    new_piece(gap(rest), vocabulary)
}
