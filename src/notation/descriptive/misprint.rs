//! The small edits that may undo a misprint or a scanner's mistake.
//!
//! They change the text, and never swap in a nearby legal move: `P-Kt` is one letter from `PxKt`,
//! however well some pawn's advance would fit.

use std::ops::Range;

use super::{Vocabulary, parse_move};
use crate::notation::Constraints;
use crate::notation::constraints::Action;
use crate::notation::parsed_line::Printed;
use crate::rules::Role;

/// Another text for a printed move.
pub(in crate::notation) struct TextEdit {
    pub text: String,
    pub constraints: Constraints,
    /// How unlikely the slip is; 0 for another reading of the same letters.
    pub cost: u32,
    /// What the next move becomes, where a letter passes between the two.
    pub next: Option<Constraints>,
}

const LOOK_ALIKE: u32 = 50;
const WRONG_SIGN: u32 = 60;
const SIMILAR: u32 = 90;
const DIFFERENT: u32 = 100;
const EXTRA_OR_MISSING: u32 = 108;

impl TextEdit {
    /// Whether it changes what the text plainly says.
    pub(in crate::notation) fn is_guess(&self) -> bool {
        self.cost >= SIMILAR
    }
}

/// What a scanner makes of a letter, and the letter.
#[rustfmt::skip]
const LOOK_ALIKES: &[(&str, &str)] = &[
    ("KL", "Kt"), ("Kfc", "Kt"), ("Kf", "Kt"), ("Kl", "Kt"), ("Ki", "Kt"), ("Kr", "Kt"), ("X", "K"), ("IC", "K"),
    ("k", "K"), ("E", "R"), ("H", "R"), ("It", "R"), ("8", "B"), ("ß", "B"), ("O", "Q"), ("0", "Q"), ("q", "Q"),
    ("V", "P"), ("T", "P"), ("F", "P"), ("p", "P"), ("O", "D"), ("G", "C"),
    ("eh", "ch"), ("cli", "ch"), ("oh", "ch"), ("cb", "ch"), ("s", "x"), ("v", "x"), ("z", "x"), ("*", "x"),
    (".", "-"), ("_", "-"), ("~", "-"), ("·", "-"), ("lo", "to"), ("to.", "to"), (" s ", "'s "), ("aq", "sq"), ("8q", "sq"),
    ("I", "1"), ("l", "1"), ("i", "1"), ("Z", "2"), ("A", "4"), ("S", "5"), ("G", "6"), ("S", "8"), ("B", "8"),
];

/// Letters and digits that a compositor or a worn type confuses.
const SIMILAR_PAIRS: &[&str] = &["BR", "KR", "BP", "PR", "KQ", "35", "38", "56", "68", "23"];

const ORDINALS: [&str; 8] = ["1st", "2d", "3d", "4th", "5th", "6th", "7th", "8th"];

/// No move is longer, even in Staunton's words.
const MAX_LENGTH: usize = 48;

pub(super) fn whole_move(text: &str, vocabulary: &Vocabulary) -> Option<Constraints> {
    let (rest, constraints) = parse_move(text, vocabulary).ok()?;
    (matches!(rest, "" | ".") && constraints.action != Action::Pass).then_some(constraints)
}

fn replaced(text: &str, span: Range<usize>, with: &str) -> String {
    [&text[..span.start], with, &text[span.end..]].concat()
}

/// The text with up to three damaged letters restored, and how many; the text itself first.
fn restorations(text: &str) -> Vec<(String, u32)> {
    const LIMIT: usize = 160;
    // Each with the place from which it may still change.
    let mut found = vec![(text.to_owned(), 0, 0)];
    let mut next = 0;
    while let Some((text, count, from)) = found.get(next).filter(|(_, count, _)| *count < 3).cloned() {
        for (at, _) in text.char_indices().filter(|&(at, _)| at >= from) {
            let first = text.as_bytes()[at];
            let fits = |(wrong, _): &&(&str, &str)| wrong.as_bytes()[0] == first && text[at..].starts_with(wrong);
            for (wrong, right) in LOOK_ALIKES.iter().filter(fits).take(LIMIT.saturating_sub(found.len())) {
                found.push((replaced(&text, at..at + wrong.len(), right), count + 1, at + right.len()));
            }
        }
        next += 1;
    }
    found.into_iter().map(|(text, count, _)| (text, count)).collect()
}

/// Each text that is a move once the scanner's damage is undone, with its cost.
pub(super) fn undamaged(text: &str, vocabulary: &Vocabulary, mut visit: impl FnMut(&str, u32)) {
    let mut text = text.to_owned();
    let mut slips = 0;
    for word in ["takes", "Castles"] {
        let is_near =
            |other: &&str| *other != word && other.len() >= 4 && strsim::levenshtein(other, word) <= word.len() / 3;
        if let Some(damaged) = text.split([' ', '.']).find(is_near) {
            (text, slips) = (text.replacen(damaged, word, 1), slips + 1);
        }
    }
    for (text, count) in restorations(&text) {
        let cost = LOOK_ALIKE - 8 + 8 * (count + slips);
        visit(&text, cost);
        // An exclamation mark read as a digit.
        if let Some(bare) = text.strip_suffix(['1', 'l', 'I']) {
            visit(bare, cost + 20);
        }
        // A lost dash.
        if !vocabulary.romance && !text.contains(['-', 'x']) && !text.contains(" t") {
            for (at, c) in text.char_indices().skip(1).take(5).filter(|&(_, c)| c == ' ' || c.is_uppercase()) {
                visit(&replaced(&text, at..at + usize::from(c == ' '), "-"), cost + 8);
            }
        }
    }
}

/// Each text that differs in one letter, digit or sign, with its cost.
fn misprints(text: &str, is_readable: bool, vocabulary: &Vocabulary, mut visit: impl FnMut(&str, u32)) {
    let has_n = text.contains('N');
    let letters = Role::ALL.map(|role| {
        let spellings = vocabulary.pieces.iter().filter(|(spelling, other)| *other == role && spelling.len() <= 2);
        spellings.map(|(spelling, _)| *spelling).find(|spelling| !has_n || spelling.len() == 1).unwrap_or_default()
    });
    let digits = ["1", "2", "3", "4", "5", "6", "7", "8"];
    let mut at = 0;
    while let Some(c) = text[at..].chars().next() {
        let rest = &text[at..];
        let piece = vocabulary.pieces.iter().map(|(spelling, _)| *spelling).find(|spelling| rest.starts_with(spelling));
        let sign = ["takes", "to", "x", "×", "-", "–", "—"].into_iter().find(|sign| rest.starts_with(sign));
        let old = piece.or(sign).unwrap_or(&rest[..c.len_utf8()]);
        let ending = ["th", "nd", "rd", "st", "d"]
            .into_iter()
            .find(|ending| c.is_ascii_digit() && rest[1..].starts_with(ending));
        let ending = ending.unwrap_or_default();
        let mut put = |new: &str, cost| visit(&replaced(text, at..at + old.len() + ending.len(), new), cost);
        let cost = |new: &str| {
            let is_pair = |pair: &&str| pair.contains(old) && pair.contains(new);
            if SIMILAR_PAIRS.iter().any(is_pair) || old.starts_with(new) || new.starts_with(old) {
                SIMILAR
            } else {
                DIFFERENT
            }
        };
        if piece.is_some() || !is_readable {
            letters.iter().for_each(|new| put(new, cost(new)));
            put("", EXTRA_OR_MISSING);
        }
        if c.is_ascii_digit() && !ending.is_empty() {
            ORDINALS.iter().for_each(|new| put(new, cost(&new[..1])));
        } else if c.is_ascii_digit() || !is_readable {
            digits.iter().for_each(|new| put(new, cost(new)));
        }
        match sign {
            Some("takes") => put("to", DIFFERENT),
            Some("to") => put("takes", DIFFERENT),
            // `B-Kt5` for a capture there is a graver slip than `B-Kt`.
            Some(_) if rest.contains(|c: char| c.is_ascii_digit()) => {
                ["x", "-"].iter().for_each(|new| put(new, DIFFERENT))
            }
            Some(_) => ["x", "-"].iter().for_each(|new| put(new, WRONG_SIGN)),
            None if !is_readable => ["x", "-"].iter().for_each(|new| put(new, SIMILAR)),
            None => {}
        }
        if piece.is_some() {
            // A lost letter, sign or rank.
            let lost = letters.iter().chain(&["x"]).chain(&digits);
            lost.for_each(|new| put(&format!("{old}{new}"), EXTRA_OR_MISSING));
            // A wing that is simply wrong, in `K. R.`
            if let Some(after) = rest[old.len()..].strip_prefix(". ").or(rest[old.len()..].strip_prefix(' ')) {
                visit(&[&text[..at], after].concat(), EXTRA_OR_MISSING);
            }
        }
        at += old.len();
    }
}

/// The two moves split at another place. Where a space is as good a place, nothing is wrong with the text.
fn other_splits(token: &Printed, next: &Printed, vocabulary: &Vocabulary) -> Vec<TextEdit> {
    let is_close = next.offset == token.offset + token.text.len() + 1;
    let joined = [token.text, if is_close { " " } else { "" }, next.text].concat();
    let near = |&(at, _): &(usize, char)| at != token.text.len() && at.abs_diff(token.text.len()) <= 6;
    let split = |(at, c): (usize, char)| {
        let (first, second) = joined.split_at(at);
        let (constraints, next) = (whole_move(first, vocabulary)?, whole_move(second.trim_start(), vocabulary)?);
        let cost = if is_close && c == ' ' { 0 } else { LOOK_ALIKE };
        Some(TextEdit { text: first.to_owned(), constraints, cost, next: Some(next) })
    };
    joined.char_indices().filter(near).filter_map(split).filter(|edit| edit.constraints != token.constraints).collect()
}

/// Every other move that a printed one may have been, each at its cheapest.
pub(in crate::notation) fn edits(token: &Printed, next: Option<&Printed>, vocabulary: &Vocabulary) -> Vec<TextEdit> {
    let mut found: Vec<TextEdit> = Vec::new();
    if token.text.is_empty() || token.text.len() > MAX_LENGTH {
        return found;
    }
    let mut visit = |text: &str, cost: u32| {
        let Some(constraints) = whole_move(text, vocabulary).filter(|&other| other != token.constraints) else {
            return;
        };
        let edit = TextEdit { text: text.to_owned(), constraints, cost, next: None };
        match found.iter_mut().find(|other| other.constraints == constraints) {
            Some(other) if cost < other.cost => *other = edit,
            Some(_) => {}
            None => found.push(edit),
        }
    };
    undamaged(token.text, vocabulary, &mut visit);
    misprints(token.text, token.constraints.action != Action::Unreadable, vocabulary, &mut visit);
    if let Some(next) = next.filter(|next| next.text.len() <= MAX_LENGTH) {
        found.extend(other_splits(token, next, vocabulary));
    }
    found
}
