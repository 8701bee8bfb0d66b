//! Descriptive notation: `Kt-KB3`, `K. Kt. to B's 3d.`, `C3AR`.
//!
//! Every language has one grammar. They differ in the letters of the pieces, and in the order of a
//! name: English says the king's bishop's pawn, and the others the pawn of the bishop of the king.

pub(super) mod confusions;
mod damaged;
pub(super) mod glyphs;
mod learning;
mod likeness;
mod marks;
mod misprint;
mod name;
mod parse;
mod sentence;
mod spellings;
#[cfg(test)]
mod tests;
mod write;

pub(super) use damaged::{damaged_move, remains_of_move};
pub(super) use likeness::Likeness;
pub(super) use misprint::{TextEdit, edits};
pub(super) use parse::parse_move;
pub(super) use sentence::parse_sentence;
pub(super) use spellings::Spellings;
pub(super) use write::{Style, nearest_moves, spelled_like, write_move};

use super::{Notation, ReadOptions};
use crate::rules::Role::{self, Bishop, King, Knight, Pawn, Queen, Rook};

/// What a language calls the pieces.
#[derive(Debug, PartialEq, Eq)]
pub(super) struct Vocabulary {
    pub name: &'static str,
    /// Longer spellings before those that they start with.
    pieces: &'static [(&'static str, Role)],
    /// Whether the rank comes before the file, and a piece before its wing.
    romance: bool,
}

#[rustfmt::skip]
pub(super) static ENGLISH: Vocabulary = Vocabulary {
    name: "English descriptive",
    pieces: &[
        ("Pawn", Pawn), ("P", Pawn), ("Knight", Knight), ("Knt", Knight), ("Kt", Knight), ("KT", Knight), ("N", Knight),
        ("Bishop", Bishop), ("B", Bishop), ("Rook", Rook), ("R", Rook), ("Queen", Queen), ("Q", Queen),
        ("King", King), ("K", King), ("pawn", Pawn),
    ],
    romance: false,
};

/// Apart from [`ENGLISH`], where an `S` is more likely a damaged 5.
static ENGLISH_WITH_S: Vocabulary = Vocabulary {
    name: "English descriptive with S for the knight",
    pieces: &[("P", Pawn), ("S", Knight), ("B", Bishop), ("R", Rook), ("Q", Queen), ("K", King)],
    romance: false,
};

static SMALL_LETTERS: Vocabulary = Vocabulary {
    name: "English descriptive in small letters",
    pieces: &[("p", Pawn), ("kt", Knight), ("n", Knight), ("b", Bishop), ("r", Rook), ("q", Queen), ("k", King)],
    romance: false,
};

/// `P-e4`, `Ktxe5`. Only a book is read so, since the algebraic reader takes such moves in PGN.
pub(super) static ALGEBRAIC_SQUARES: Vocabulary = Vocabulary {
    name: "descriptive pieces with algebraic squares",
    pieces: &[("P", Pawn), ("Kt", Knight), ("N", Knight), ("B", Bishop), ("R", Rook), ("Q", Queen), ("K", King)],
    romance: false,
};

/// The two share their letters and mean the same by them, so they need not be told apart.
static SPANISH_OR_ITALIAN: Vocabulary = Vocabulary {
    name: "Spanish or Italian descriptive",
    pieces: &[("P", Pawn), ("C", Knight), ("A", Bishop), ("T", Rook), ("D", Queen), ("R", King)],
    romance: true,
};

static PORTUGUESE: Vocabulary = Vocabulary {
    name: "Portuguese descriptive",
    pieces: &[("P", Pawn), ("C", Knight), ("B", Bishop), ("T", Rook), ("D", Queen), ("R", King)],
    romance: true,
};

static FRENCH: Vocabulary = Vocabulary {
    name: "French descriptive",
    pieces: &[("P", Pawn), ("C", Knight), ("F", Bishop), ("T", Rook), ("D", Queen), ("R", King)],
    romance: true,
};

static ALL: [&Vocabulary; 6] = [&ENGLISH, &SPANISH_OR_ITALIAN, &PORTUGUESE, &FRENCH, &ENGLISH_WITH_S, &SMALL_LETTERS];
static ALL_ENGLISH: [&Vocabulary; 3] = [&ENGLISH, &ENGLISH_WITH_S, &SMALL_LETTERS];

impl Vocabulary {
    /// Those that the options allow, the likeliest first.
    pub(super) fn allowed(options: &ReadOptions) -> &'static [&'static Vocabulary] {
        match options.notation {
            None => &ALL,
            Some(Notation::Descriptive | Notation::DescriptiveKt) => &ALL_ENGLISH,
            Some(Notation::DescriptiveSpanish | Notation::DescriptiveItalian) => &ALL[1..2],
            Some(Notation::DescriptivePortuguese) => &ALL[2..3],
            Some(Notation::DescriptiveFrench) => &ALL[3..4],
            Some(_) => &[],
        }
    }

    pub(super) fn names_squares_algebraically(&self) -> bool {
        std::ptr::eq(self, &ALGEBRAIC_SQUARES)
    }

    /// Whether a short text with no check mark can be trusted to have no check.
    pub(super) fn usually_marks_checks(&self) -> bool {
        !self.romance
    }

    /// The vocabulary that leaves the fewest words of some movetext unread, if it reads a fair share.
    pub(super) fn of_movetext(text: &str, options: &ReadOptions) -> Option<&'static Vocabulary> {
        let mut best: Option<(&Vocabulary, Tally)> = None;
        for &vocabulary in Vocabulary::allowed(options) {
            let to_beat = best.map_or(usize::MAX, |(_, tally)| tally.unread);
            if let Some(tally) = vocabulary.tally(text, to_beat) {
                best = Some((vocabulary, tally));
            }
        }
        let is_fair = |tally: &Tally| tally.moves > 0 && 3 * tally.moves >= tally.unread;
        best.filter(|(_, tally)| is_fair(tally) || options.notation.is_some()).map(|(vocabulary, _)| vocabulary)
    }

    /// Whether every word outside braces is part of a move.
    pub(super) fn reads_all(&self, text: &str) -> bool {
        self.tally(text, 1).is_some()
    }

    /// `None` as soon as `limit` words are unread.
    fn tally(&self, mut text: &str, limit: usize) -> Option<Tally> {
        let mut tally = Tally { moves: 0, unread: 0 };
        while tally.unread < limit {
            text = text.trim_start_matches(|c: char| !c.is_alphabetic() && c != '{');
            if text.is_empty() {
                return Some(tally);
            } else if text.starts_with('{') {
                text = text.split_once('}').map_or("", |(_, rest)| rest);
            } else if let Ok((rest, _)) = parse_move(text, self) {
                // `O-O` is no sign of any notation.
                tally.moves += usize::from(!text.starts_with(['O', 'o']));
                text = rest;
            } else {
                tally.unread += 1;
                text = text.trim_start_matches(|c: char| !c.is_whitespace() && c != '{');
            }
        }
        None
    }
}

#[derive(Clone, Copy)]
struct Tally {
    moves: usize,
    unread: usize,
}
