//! The grammar of one descriptive move: a piece, what it does, and marks.
//!
//! A space is no boundary: in `Q x B P - K 4` the pawn starts the reply. So a name is taken at its
//! longest, and shortened where that would leave the next move without its piece.

use nom::Parser;
use nom::branch::alt;
use nom::bytes::complete::{tag, take};
use nom::character::complete::{char, one_of};
use nom::combinator::{map_opt, not, opt, peek, value};
use nom::sequence::{preceded, terminated};

use super::name::{self, FAILED, NamedPiece, Parsed, gap, names, spaces, whereabouts, word};
use super::{Vocabulary, marks};
use crate::notation::constraints::{Action, Constraints, Terms};
use crate::rules::{Bitboard, CastlingSide, Rank, Role, Square};

const DASHES: &str = "-–—−‐‑";
const TAKES: &[&str] = &["takes", "tks", "captures", "retakes", "t.", "toma", "prend", "prende", "pr"];
const CASTLES: &[&str] = &["castles", "castle", "enroque", "enroca", "roque", "roq", "arrocco", "arrocca"];

pub(in crate::notation) fn parse_move<'a>(text: &'a str, vocabulary: &Vocabulary) -> Parsed<'a, Constraints> {
    let finished = |(rest, mut constraints): (&'a str, Constraints)| {
        let rest = marks::read(rest, vocabulary, &mut constraints);
        // A full stop may be all that separates two moves.
        let is_whole =
            !rest.starts_with(char::is_alphanumeric) || text[..text.len() - rest.len()].ends_with(['.', ')']);
        is_whole.then_some((rest, constraints))
    };
    if let Some(castling) = free_castling(text, vocabulary).and_then(finished) {
        return Ok(castling);
    }
    let by_piece = names(text, vocabulary).find_map(|letters| {
        let piece = name::piece(&letters.roles, vocabulary)?;
        match vocabulary.names_squares_algebraically() {
            true => finished(algebraic_action(letters.rest, piece.role)?),
            false => action(letters.rest, piece, vocabulary, &finished),
        }
    });
    by_piece.or_else(|| finished(alt((|text| castling(text, vocabulary), no_piece)).parse(text).ok()?)).ok_or(FAILED)
}

/// Takes the marks after one reading of a move, if the move can end there.
type Finish<'a, 'f> = &'f dyn Fn((&'a str, Constraints)) -> Option<(&'a str, Constraints)>;

/// A word that has lost the space after it, as in `KttoKB3`.
fn glued<'a>(word: &'static str) -> impl Fn(&'a str) -> Parsed<'a, ()> {
    move |text| {
        text.strip_prefix(word).filter(|rest| rest.starts_with(char::is_uppercase)).map(|rest| (rest, ())).ok_or(FAILED)
    }
}

fn dash(text: &str) -> Parsed<'_, ()> {
    let sign = value((), (one_of(DASHES), opt(char('-'))));
    alt((sign, word(&["to"]), glued("to"))).parse(text).map(|(rest, ())| (spaces(rest), ()))
}

fn capture_sign(text: &str) -> Parsed<'_, ()> {
    let sign = value((), one_of("x×X:"));
    alt((sign, terminated(word(TAKES), opt(char('.'))), glued("takes")))
        .parse(text)
        .map(|(rest, ())| (spaces(rest), ()))
}

/// Whether the text goes on as a move does after its piece.
pub(super) fn starts_action(text: &str, vocabulary: &Vocabulary) -> bool {
    let text = gap(name::origin(text, vocabulary).map_or(text, |(rest, _)| rest));
    let names_something = |rest| names(rest, vocabulary).next().is_some() || name::digit(rest).is_ok();
    alt((dash, capture_sign)).parse(text).is_ok_and(|(rest, ())| names_something(rest) || pronoun(rest).is_ok())
        || word(&["moves", "interposes", "checks", "mates", "queens"])(text).is_ok()
        || vocabulary.romance
            && name::digit(text).is_ok_and(|(rest, _)| !rest.starts_with('.'))
            && !name::squares(text, vocabulary).is_empty()
}

fn action<'a>(
    text: &'a str,
    piece: NamedPiece,
    vocabulary: &Vocabulary,
    finished: Finish<'a, '_>,
) -> Option<(&'a str, Constraints)> {
    let (text, origin) =
        name::origin(text, vocabulary).ok().or_else(|| bare_origin(text, vocabulary)).unwrap_or((text, Bitboard::FULL));
    let mover = Constraints {
        from: piece.squares & origin,
        terms: piece.wing.map_or(Terms::NONE, Terms::mover_of),
        ..Constraints::new(Action::Described(piece.role))
    };
    let next = spaces(text);
    if let Ok((rest, ())) = capture_sign(next) {
        let mover = Constraints { marked_capture: true, terms: mover.terms | Terms::CAPTURES, ..mover };
        return victim(rest, mover, vocabulary, finished).or_else(|| {
            // `P takes`, where there is but one thing to take.
            let rest = word(TAKES)(next).ok()?.0;
            finished((rest, mover)).filter(|(rest, _)| !gap(rest).starts_with(char::is_alphabetic))
        });
    }
    let quiet = Constraints { terms: mover.terms | Terms::QUIET, ..mover };
    if let Ok((rest, ())) = dash(next) {
        // `R-(B5)B7`
        let (rest, origin) = whereabouts(rest, vocabulary).unwrap_or((rest, Bitboard::FULL));
        return target(gap(rest), Constraints { from: quiet.from & origin, ..quiet }, piece, vocabulary, finished);
    }
    if vocabulary.romance && name::digit(gap(text)).is_ok() {
        return target(gap(text), quiet, piece, vocabulary, finished);
    }
    finished(verb(gap(text), mover, vocabulary)?)
}

/// What follows the piece in `Kt-f3`, `Pxd5` and `Ktb8-d7`.
fn algebraic_action(text: &str, role: Role) -> Option<(&str, Constraints)> {
    let square = || map_opt(take(2_usize), |name: &str| name.parse::<Square>().ok()).map(Bitboard::from);
    let sign = alt((value(false, dash), value(true, capture_sign)));
    let (rest, (from, takes, to)) = (opt(square()), sign, square()).parse(text).ok()?;
    let terms = if takes { Terms::CAPTURES } else { Terms::QUIET };
    let from = from.unwrap_or(Bitboard::FULL);
    Some((rest, Constraints { from, to, terms, marked_capture: takes, ..Constraints::new(Action::Piece(role)) }))
}

/// `Castles (K-R1, R-K1)` or `K to R sq and R to K sq`: castling, with the squares that the pieces go to.
fn free_castling<'a>(text: &'a str, vocabulary: &Vocabulary) -> Option<(&'a str, Constraints)> {
    let goes = |text: &'a str, piece: Role| {
        let (rest, _) = name::letter(text, vocabulary).ok().filter(|(_, role)| *role == piece)?;
        let rest = dash(gap(rest)).map(|(rest, ())| rest).ok().or(vocabulary.romance.then(|| gap(rest)))?;
        let own = || {
            let (rest, rank) = name::rank(gap(pronoun(rest).ok()?.0)).ok()?;
            Some((rest, name::files(&[piece])? & rank))
        };
        let found = name::squares(rest, vocabulary).first().map(|found| (found.rest, found.squares)).or_else(own);
        found.filter(|(_, squares)| squares.is_subset(Rank::First))
    };
    let after_word = castling(text, vocabulary).ok().map(|(rest, _)| {
        // The king's letter may have been taken for the side.
        let rest = word(CASTLES)(text).map_or(rest, |(rest, ())| rest);
        gap(rest.trim_start_matches(['.', ',', ':']))
    });
    let rest = after_word.unwrap_or(text);
    let inside = rest.strip_prefix('(');
    let (rest, to) = goes(inside.unwrap_or(rest), Role::King)?;
    let rest = gap(rest.strip_prefix([',', ';']).unwrap_or(rest));
    // Without the word, only "and" tells it from a move and its reply.
    let rest =
        word(&["and", "&", "e", "y", "et"])(rest).map(|(rest, ())| gap(rest)).ok().or(after_word.map(|_| rest))?;
    let (rest, from) = goes(rest, Role::Rook)?;
    let rest = if inside.is_some() { rest.strip_prefix(')')? } else { rest };
    Some((rest, Constraints { from, to, ..Constraints::new(Action::CastleFreely) }))
}

/// The origin in `T1xP`, `C7-5C`, `T 4 CR — 2 CR` and `R1-Q1`.
fn bare_origin<'a>(text: &'a str, vocabulary: &Vocabulary) -> Option<(&'a str, Bitboard)> {
    let text = if vocabulary.romance { gap(text) } else { text };
    let rank = name::digit(text).ok().map(|(rest, rank)| (rest, rank.into()))?;
    let squares = name::squares(text, vocabulary).into_iter().filter(|found| !found.spaced);
    let is_origin = |&(rest, _): &(&str, Bitboard)| {
        let Ok((after, ())) = alt((dash, capture_sign)).parse(gap(rest)) else { return false };
        // Two dashes after a space are a null move.
        !rest.trim_start().starts_with("--") && after.starts_with(char::is_alphanumeric)
    };
    squares.map(|found| (found.rest, found.squares)).chain([rank]).find(is_origin)
}

fn pronoun(text: &str) -> Parsed<'_, ()> {
    terminated(word(&["his", "her", "its"]), opt(|text| word(&["own"])(gap(text)))).parse(text)
}

fn target<'a>(
    text: &'a str,
    mover: Constraints,
    piece: NamedPiece,
    vocabulary: &Vocabulary,
    finished: Finish<'a, '_>,
) -> Option<(&'a str, Constraints)> {
    let go = |rest: &'a str, to: Bitboard, spaced: bool| {
        (!spaced || !starts_action(rest, vocabulary)).then(|| finished((rest, Constraints { to, ..mover })))?
    };
    let after_pronoun = pronoun(text).ok().map(|(rest, ())| gap(rest));
    let narrowed = |squares| if after_pronoun.is_some() { piece.on_own_wing(squares) } else { squares };
    if let Some(Ok((rest, rank))) = after_pronoun.map(name::rank) {
        return go(rest, narrowed(name::files(&[piece.role]).unwrap_or(piece.squares)) & rank, false);
    }
    let text = after_pronoun.unwrap_or(text);
    let mut squares = name::squares(text, vocabulary).into_iter();
    squares.find_map(|found| go(found.rest, narrowed(found.squares), found.spaced)).or_else(|| {
        // A missing rank is the first.
        let mut files = names(text, vocabulary).filter(|_| !vocabulary.romance);
        files.find_map(|file| go(file.rest, narrowed(name::files(&file.roles)?) & Rank::First, file.spaced))
    })
}

fn victim<'a>(
    text: &'a str,
    mut mover: Constraints,
    vocabulary: &Vocabulary,
    finished: Finish<'a, '_>,
) -> Option<(&'a str, Constraints)> {
    let mut text = word(&["the"])(text).map_or(text, |(rest, ())| gap(rest));
    if let Ok((rest, ())) = word(&["doubled"])(text) {
        (text, mover.terms) = (gap(rest), mover.terms | Terms::DOUBLED);
    }
    names(text, vocabulary).find_map(|letters| {
        let is_glued = name::digit(letters.rest).is_ok() && !letters.spaced;
        if is_glued && !vocabulary.romance {
            // `PxK5` names the square alone.
            let (rest, rank) = name::digit(letters.rest).ok()?;
            return finished((rest, Constraints { to: name::files(&letters.roles)? & rank, ..mover }));
        }
        let piece = name::piece(&letters.roles, vocabulary).filter(|piece| piece.role != Role::King)?;
        if letters.spaced && starts_action(letters.rest, vocabulary) {
            return None;
        }
        let square = || {
            let found = name::squares(letters.rest, vocabulary).into_iter().find(|found| is_glued && !found.spaced)?;
            Some((found.rest, found.squares))
        };
        let taking = |(rest, place): (&'a str, Bitboard)| {
            let terms = mover.terms | piece.wing.map_or(Terms::NONE, Terms::victim_of);
            finished((rest, Constraints { to: piece.squares & place, victim: Some(piece.role), terms, ..mover }))
        };
        // `PxR/Q` is a promotion.
        let promotes = mover.action == Action::Described(Role::Pawn) && piece.role != Role::Pawn;
        let is_place = |&(_, place): &(&str, Bitboard)| !promotes || !name::is_file(place);
        let place = whereabouts(letters.rest, vocabulary).ok().filter(is_place).or_else(square);
        place.and_then(taking).or_else(|| taking((letters.rest, Bitboard::FULL)))
    })
}

/// A move that names no square: `Q. checks`, `K moves`, `P. queens`, `Q. P. one`.
fn verb<'a>(text: &'a str, mut mover: Constraints, vocabulary: &Vocabulary) -> Option<(&'a str, Constraints)> {
    let is_pawn = mover.action == Action::Described(Role::Pawn);
    let steps = alt((value(Terms::ONE_STEP, word(&["one"])), value(Terms::TWO_STEPS, word(&["two"]))));
    let steps = terminated(steps, opt(|text| word(&["squares", "square", "sq"])(gap(text)))).parse(text);
    let mut rest = if let Ok((rest, mark)) = marks::check_or_mate(text) {
        mark.apply(&mut mover);
        mover.terms = mover.terms | Terms::CHECKS;
        rest
    } else if let (true, Ok((rest, mark))) = (is_pawn, marks::promotion(text, vocabulary)) {
        mark.apply(&mut mover);
        rest
    } else if let (true, Ok((rest, steps))) = (is_pawn, steps) {
        mover.terms = mover.terms | steps | Terms::QUIET;
        rest
    } else if let Ok((rest, ())) = word(&["interposes", "covers", "retires", "retreats", "advances"])(text) {
        mover.terms = mover.terms | Terms::QUIET;
        rest
    } else {
        word(&["moves"])(text).ok()?.0
    };
    if let Ok((after, to)) = whereabouts(rest, vocabulary) {
        (rest, mover.to) = (after, to);
    }
    Some((rest, mover))
}

fn castling<'a>(text: &'a str, vocabulary: &Vocabulary) -> Parsed<'a, Constraints> {
    let letter_o = |text: &'a str| -> Parsed<'a, char> { one_of("Oo0").parse(gap(text)) };
    let again = |text| preceded(one_of(DASHES), letter_o).parse(gap(text));
    if let Ok((rest, (_, _, third))) = (one_of("Oo0"), again, opt(again)).parse(text) {
        return Ok((rest, Constraints::new(Action::Castle(CastlingSide::from_queen_side(third.is_some())))));
    }
    let (rest, _) = (word(CASTLES), opt(char('.'))).parse(text)?;
    let (rest, side) = opt(|text| castling_side(text, vocabulary)).parse(rest)?;
    let action = side.map_or(Action::CastleEitherSide, Action::Castle);
    Ok((rest, Constraints { terms: Terms::IN_WORDS, ..Constraints::new(action) }))
}

/// `QR`, `on Q's side`, `(with K. R.)`, `largo`.
fn castling_side<'a>(text: &'a str, vocabulary: &Vocabulary) -> Parsed<'a, CastlingSide> {
    let (mut rest, open) = opt(char('(')).parse(gap(text.strip_prefix(',').unwrap_or(text)))?;
    for _ in 0..2 {
        rest = word(&["on", "with", "the", "to", "his"])(rest).map_or(rest, |(rest, ())| gap(rest));
    }
    let start = rest;
    let short = value(CastlingSide::KingSide, word(&["short", "kingside", "corto", "curto", "pequeno"]));
    let long = value(CastlingSide::QueenSide, word(&["long", "queenside", "largo", "lungo", "grande"]));
    let (rest, side) = alt((short, long)).parse(rest).or_else(|_| {
        let named = names(rest, vocabulary).find_map(|letters| match letters.roles[..] {
            [side] | [side, Role::Rook] => Some((letters.rest, name::wing(side)?)),
            _ => None,
        });
        let (rest, side) = named.ok_or(FAILED)?;
        let (rest, _) = opt((opt(one_of(" -")), word(&["side"]), opt(char('.')))).parse(rest)?;
        // In `Castles Q R - K 1` and `Castles K P x P` the letters start the reply.
        let is_whole = start.len() - rest.len() > 1 && starts_move(gap(rest), vocabulary);
        let is_reply = starts_move(start, vocabulary) && !is_whole
            || rest.starts_with(char::is_alphanumeric) && marks::check_or_mate(rest).is_err();
        if is_reply { Err(FAILED) } else { Ok((rest, side)) }
    })?;
    if open.is_some() { value(side, char(')')).parse(rest) } else { Ok((rest, side)) }
}

/// Whether the text starts with a piece that does something.
pub(super) fn starts_move(text: &str, vocabulary: &Vocabulary) -> bool {
    names(text, vocabulary)
        .any(|letters| name::piece(&letters.roles, vocabulary).is_some() && starts_action(letters.rest, vocabulary))
}

/// A null move, or `Mates` with no piece named.
fn no_piece(text: &str) -> Parsed<'_, Constraints> {
    let pass = value(Constraints::new(Action::Pass), terminated(alt((tag("--"), tag("Z0"))), not(one_of("-+"))));
    let mates =
        Constraints { marked_check: true, terms: Terms::CHECKS | Terms::MATE, ..Constraints::new(Action::AnyPiece) };
    let mates = value(mates, preceded(peek(tag("Mates")), marks::check_or_mate));
    alt((pass, mates)).parse(text)
}
