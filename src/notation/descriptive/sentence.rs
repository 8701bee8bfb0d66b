//! Moves in whole words, as the eighteenth century printed them: `The king's knight at his bishop's 3d square.`

use super::name::{self, NamedPiece};
use super::{ENGLISH, Vocabulary};
use crate::notation::constraints::{Action, Constraints, Terms};
use crate::notation::english_name;
use crate::rules::{Bitboard, CastlingSide, Color, Rank, Role};

/// Enough for any move. What follows is a remark.
const MAX_WORDS: usize = 24;

#[derive(Clone, Copy, PartialEq)]
enum Word<'a> {
    Piece(Role),
    /// `3d`, `fourth`.
    Ordinal(Rank),
    /// `2`, `one`.
    Steps(Terms),
    /// Whether it names the other side.
    Side(bool),
    /// A stop, which ends the move.
    Stop,
    Other(&'a str),
}

fn word(text: &str, mover: Color) -> Word<'_> {
    let bare = text.strip_suffix("'s").unwrap_or(text);
    match bare {
        "1" | "one" => Word::Steps(Terms::ONE_STEP),
        "2" | "two" => Word::Steps(Terms::TWO_STEPS),
        "white" | "black" => Word::Side((bare == "white") != mover.is_white()),
        "adverse" | "adversary" | "contrary" => Word::Side(true),
        _ => match (Role::ALL.into_iter().find(|&role| english_name(role) == bare), name::rank(bare)) {
            (Some(role), _) => Word::Piece(role),
            (_, Ok(("", rank))) if !bare.starts_with("sq") => Word::Ordinal(rank),
            _ => Word::Other(bare),
        },
    }
}

struct Words<'w, 'a>(&'w [Word<'a>]);

impl Words<'_, '_> {
    /// Takes the next word, if it is one of these.
    fn take(&mut self, choices: &[&str]) -> bool {
        let is_next = matches!(self.0.first(), Some(Word::Other(word)) if choices.contains(word));
        self.0 = &self.0[usize::from(is_next)..];
        is_next
    }

    /// The pieces of a name such as "the white king's bishop's", and whether it is of the other side.
    fn name(&mut self) -> (Vec<Role>, bool) {
        let (mut roles, mut is_adverse) = (Vec::new(), false);
        loop {
            match *self.0 {
                [Word::Piece(role), ..] => roles.push(role),
                [Word::Side(other), ..] => is_adverse = other,
                [Word::Other("the" | "his" | "her" | "its" | "own" | "other" | "gambit" | "a"), ..]
                    if roles.is_empty() => {}
                _ => return (roles, is_adverse),
            }
            self.0 = &self.0[1..];
        }
    }

    fn rank(&mut self) -> Option<Rank> {
        let [Word::Ordinal(rank), ref rest @ ..] = *self.0 else { return None };
        self.0 = rest;
        Some(rank)
    }

    /// "his bishop's 3d square", "her 2d", "the 4th square of his king's bishop".
    fn square(&mut self, mover: NamedPiece) -> Option<Bitboard> {
        let (mut roles, mut is_adverse) = self.name();
        self.take(&["own"]);
        let rank = self.rank();
        let rank = rank.or(self.take(&["square", "place", "house"]).then_some(Rank::First))?;
        if roles.is_empty() && self.take(&["of"]) {
            (roles, is_adverse) = self.name();
        }
        let files =
            if roles.is_empty() { name::files(&[mover.role]).unwrap_or(mover.squares) } else { name::files(&roles)? };
        let files = if is_adverse { files } else { mover.on_own_wing(files) };
        Some(files & if is_adverse { rank.flip_vertical() } else { rank })
    }

    /// The piece that moves, with what else is said of it.
    fn mover(&mut self, vocabulary: &Vocabulary) -> Option<(NamedPiece, Terms)> {
        let (roles, _) = self.name();
        let length = self.0.iter().take(6).position(|word| *word == Word::Other("pawns"));
        match length.filter(|_| roles.is_empty()) {
            // "The 1st of the double pawns"
            Some(length) => {
                self.0 = &self.0[length + 1..];
                Some((name::piece(&[Role::Pawn], vocabulary)?, Terms::DOUBLED_MOVER))
            }
            None => {
                name::piece(&roles, vocabulary).map(|piece| (piece, piece.wing.map_or(Terms::NONE, Terms::mover_of)))
            }
        }
    }
}

/// What a sentence says of a move by `side`. `before` is the move that "The same" repeats.
pub(in crate::notation) fn parse_sentence(text: &str, side: Color, before: Option<Constraints>) -> Option<Constraints> {
    let small = text[..text.floor_char_boundary(200)]
        .to_lowercase()
        .replace('’', "'")
        .replace(['.', ';', ':', '(', '[', '—'], " . ");
    let words = small.split([' ', ',', '-', '\n', '\r', '\t']).filter(|word| !word.is_empty()).take(MAX_WORDS);
    let words = words.map(|text| if text == "." { Word::Stop } else { word(text, side) });
    let all: Vec<_> = words.take_while(|word| *word != Word::Stop).collect();
    let mut words = Words(&all);
    if let [Word::Other("the"), Word::Other("same")] = all[..] {
        return before;
    }
    let mover = words.mover(&ENGLISH);
    if words.take(&["castles"]) {
        let side = match words.0.iter().find(|word| matches!(word, Word::Piece(_))) {
            Some(Word::Piece(role)) => Action::Castle(CastlingSide::from_queen_side(*role == Role::Queen)),
            _ => Action::CastleEitherSide,
        };
        return Some(Constraints::new(side));
    }
    let (piece, terms) = mover?;
    let mut read = Constraints { from: piece.squares, terms, ..Constraints::new(Action::Described(piece.role)) };
    // After these the sentence tells of other moves.
    let clause = all.iter().take_while(|word| !matches!(word, Word::Other("because" | "if" | "to" | "or" | "covers")));
    let says = |wanted: &[&str]| clause.clone().any(|word| matches!(word, Word::Other(word) if wanted.contains(word)));
    read.marked_check = says(&["check", "checks", "checking", "mate", "mates", "checkmate"]);
    let mut terms = if says(&["mate", "mates", "checkmate"]) { Terms::MATE } else { Terms::NONE };
    if let [Word::Steps(steps), Word::Other("square" | "squares" | "move" | "moves" | "step" | "steps"), ..] = *words.0
    {
        terms = terms | steps | Terms::QUIET;
    } else if words.take(&["takes", "retakes"]) {
        let victim = name::piece(&words.name().0, &ENGLISH);
        (read.victim, read.to) = victim.map_or((None, Bitboard::FULL), |victim| (Some(victim.role), victim.squares));
        terms = terms | Terms::CAPTURES | victim.and_then(|victim| victim.wing).map_or(Terms::NONE, Terms::victim_of);
    } else if words.take(&["becomes", "makes"]) {
        read.promotion = words.name().0.first().copied();
        read.to = Rank::Eighth.into();
    } else {
        let checks = words.take(&["gives"]) | words.take(&["check", "checks"]) | words.take(&["mate", "mates"]);
        let is_vague = words.take(&["covers", "interposes", "retires", "removes", "moves", "returns", "attacks"]);
        match words.take(&["at", "to", "on"]).then(|| words.square(piece)).flatten() {
            Some(to) => read.to = to,
            None if checks || is_vague => {}
            None => return None,
        }
        terms = terms | Terms::QUIET | if checks { Terms::CHECKS } else { Terms::NONE };
    }
    Some(Constraints { terms: read.terms | terms, ..read })
}
