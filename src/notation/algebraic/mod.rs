//! Algebraic notation: short, long, coordinates and figurines, in many alphabets.

mod fast_path;
mod parse;
mod run;
mod write;

pub(super) use fast_path::{Plain, word_at};
pub(super) use parse::{late_promotion, parse_move};
pub(super) use run::{suits_run, write_run};
pub(super) use write::{Style, write_move};

/// The letters that a language gives the pieces.
#[derive(Debug)]
pub(super) struct Letters {
    pub name: &'static str,
    /// The spellings of king, queen, rook, bishop and knight, each list separated by spaces.
    pieces: [&'static str; 5],
    any_case: bool,
    /// Whether plain SAN means here what it means in English.
    reads_san: bool,
}

const fn letters(name: &'static str, pieces: [&'static str; 5]) -> Letters {
    Letters { name, pieces, any_case: false, reads_san: false }
}

pub(super) static ENGLISH: Letters =
    Letters { reads_san: true, ..letters("English letters", ["K", "Q", "R", "B", "N Kt"]) };

/// Cyrillic К, В and С and Greek Κ, Β and Ν are here because they look like Latin letters.
pub(super) static NATIONAL: [Letters; 16] = [
    letters("German letters", ["K", "D", "T", "L", "S"]),
    letters("Spanish or Italian letters", ["R", "D", "T", "A", "C"]),
    letters("French letters", ["R", "D", "T", "F", "C"]),
    letters("Portuguese letters", ["R", "D", "T", "B", "C"]),
    letters("Dutch letters", ["K", "D", "T", "L", "P"]),
    letters("Russian letters", ["Кр Kp Кp Kр", "Ф", "Л Т", "С C", "К K"]),
    letters("Polish letters", ["K", "H", "W", "G", "S"]),
    letters("Czech letters", ["K", "D", "V", "S", "J"]),
    letters("Hungarian letters", ["K", "V", "B", "F", "H"]),
    letters("Finnish letters", ["K", "D", "T", "L", "R"]),
    letters("Romanian letters", ["R", "D", "T", "N", "C"]),
    letters("Icelandic letters", ["K", "D", "H", "B", "R"]),
    letters("Turkish letters", ["Ş S", "V", "K", "F", "A"]),
    letters("Greek letters", ["Ρ", "Β", "Π", "Α", "Ι"]),
    letters("English with look-alike letters", ["K К Κ", "Q", "R", "B В Β", "N Ν"]),
    Letters { any_case: true, ..letters("English letters in any case", ["K k", "Q q", "R r", "B b", "N n"]) },
];

pub(super) static SHATRANJ: [Letters; 2] = [
    letters("F for the firzān and E for the fīl", ["K", "F", "R", "E", "N Kt"]),
    letters("F or M for the firzān and A for the fīl", ["K", "F M", "R", "A", "N Kt"]),
];
