//! Chess as text, read and written. Nothing here knows of files or SQL.
//!
//! Reading has two steps. A `Dialect` parses text into a `ParsedLine`: printed moves, each a set
//! of `Constraints`, and the notes between them. The resolver then matches the constraints
//! against the position. Notations differ only in the first step.

mod algebraic;
pub(crate) mod book;
mod constraints;
mod descriptive;
mod dialect;
pub mod fen;
mod lineage;
mod move_writer;
mod old_rules;
mod parsed_line;
pub(crate) mod pgn;
mod reference;
mod resolver;
mod shatranj;
mod text;

use std::fmt;
use std::str::FromStr;
use std::sync::Arc;

use constraints::Constraints;
use dialect::Dialect;
pub(crate) use dialect::starts_with_moves;
pub use move_writer::MoveWriter;
use old_rules::OldRules;
pub use reference::Reference;
#[doc(hidden)]
pub use resolver::fit_move_weights;
use shatranj::Spelling;
pub(crate) use shatranj::{english_name, old_name, role_named};
pub(crate) use text::{excerpt, offset_in, single_spaced};

use crate::diagnostics::Topic;
use crate::game::{Game, Line, limits};
use crate::rules::{Position, Variant};
use crate::{Error, Result};

/// A way of writing moves.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Notation {
    /// Standard algebraic: `Nf3`.
    #[default]
    San,
    /// Long algebraic: `Ng1-f3`.
    Lan,
    /// Engine coordinates: `g1f3`.
    Uci,
    /// Algebraic with pictures of the pieces: `♘f3`.
    Figurine,
    /// English descriptive: `N-KB3`.
    Descriptive,
    /// English descriptive with the older knight: `Kt-KB3`.
    DescriptiveKt,
    /// Spanish descriptive: `C3AR`.
    DescriptiveSpanish,
    /// Portuguese descriptive: `C3BR`.
    DescriptivePortuguese,
    /// French descriptive: `C3FR`.
    DescriptiveFrench,
    /// Italian descriptive: `C3AR`, and on reading `C-AR3` too.
    DescriptiveItalian,
    /// Murray's spelling of shatranj: `Ktf3`, `eP×P`.
    Murray,
    /// The Muslim descriptive names of squares: `Faras from Red's right-hand Faras' first to ...`.
    Muslim,
    /// The literal notation of the manuscript AH: `Faras sh a - r j`.
    Ah,
    /// The same in Arabic script. Either script is read under either name.
    AhArabic,
    /// The literal notation of the Oxford manuscript: `Faras ʿ a - s j`.
    Oxford,
    /// The same in Arabic script.
    OxfordArabic,
}

impl Notation {
    /// Each notation under the name that [`FromStr`] reads.
    pub const NAMES: &[(&str, Notation)] = &[
        ("san", Notation::San),
        ("lan", Notation::Lan),
        ("uci", Notation::Uci),
        ("figurine", Notation::Figurine),
        ("descriptive", Notation::Descriptive),
        ("descriptive-kt", Notation::DescriptiveKt),
        ("descriptive-es", Notation::DescriptiveSpanish),
        ("descriptive-pt", Notation::DescriptivePortuguese),
        ("descriptive-fr", Notation::DescriptiveFrench),
        ("descriptive-it", Notation::DescriptiveItalian),
        ("murray", Notation::Murray),
        ("muslim", Notation::Muslim),
        ("ah", Notation::Ah),
        ("ah-arabic", Notation::AhArabic),
        ("oxford", Notation::Oxford),
        ("oxford-arabic", Notation::OxfordArabic),
    ];
}

/// Its name in [`Notation::NAMES`].
impl fmt::Display for Notation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(Notation::NAMES.iter().find(|(_, notation)| notation == self).map_or("", |(name, _)| name))
    }
}

impl FromStr for Notation {
    type Err = Error;

    fn from_str(name: &str) -> Result<Notation> {
        let found = Notation::NAMES.iter().find(|(known, _)| known.eq_ignore_ascii_case(name));
        found.map(|&(_, notation)| notation).ok_or_else(|| {
            let names: Vec<_> = Notation::NAMES.iter().map(|(name, _)| *name).collect();
            Error::Invalid(format!("unknown notation {name:?}; there are {}", names.join(", ")))
        })
    }
}

/// How to read text.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct ReadOptions {
    /// The notation of the moves; detected for each game if `None`.
    pub notation: Option<Notation>,
    /// A WHATWG encoding label such as `windows-1251`; detected for each game if `None`.
    pub encoding: Option<String>,
    /// Whether to repair misprints in descriptive notation. On by default.
    pub repair: bool,
    /// Known games, from which the damaged scores of a book are completed. None by default.
    pub reference: Option<Arc<dyn Reference>>,
    /// What the tags of the game being read allow.
    pub(crate) old_rules: OldRules,
}

impl Default for ReadOptions {
    fn default() -> ReadOptions {
        ReadOptions { notation: None, encoding: None, repair: true, reference: None, old_rules: OldRules::default() }
    }
}

/// Something to tell about a place in the text being read.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct ParseWarning {
    pub topic: Topic,
    /// Bytes from the start of the text.
    pub offset: usize,
    pub message: String,
}

impl ParseWarning {
    pub(crate) fn new(topic: Topic, offset: usize, message: impl Into<String>) -> ParseWarning {
        ParseWarning { topic, offset, message: message.into() }
    }

    #[cold]
    fn too_many_plies(offset: usize) -> ParseWarning {
        ParseWarning::new(Topic::Limit, offset, format!("a line has more than the limit of {} plies", limits::PLIES))
    }
}

/// What came of reading one game.
#[derive(Debug)]
pub(crate) struct Reading {
    pub game: Result<Game, SetAside>,
    pub warnings: Vec<ParseWarning>,
}

/// Why a game cannot be taken.
#[derive(Debug)]
pub(crate) struct SetAside {
    pub cause: ParseWarning,
    /// The players, as far as they were read.
    pub title: Option<String>,
}

/// Reads a bare line of moves in any notation, as a query gives it.
pub(crate) fn read_moves(start: &Position, text: &str) -> Result<Line> {
    read_moves_from(&[*start], text).map(|(_, line)| line)
}

/// The same from the start of a game, which is returned too. The notations of shatranj find which
/// starting position they fit, and those that name its pieces need no `variant` to say so.
pub(crate) fn read_opening(variant: Option<Variant>, text: &str) -> Result<(Position, Line)> {
    let names_old_pieces = || !matches!(Spelling::of_first_move(text, false), [] | [Spelling::Murray]);
    match variant.or_else(|| names_old_pieces().then_some(Variant::Shatranj)).unwrap_or_default() {
        Variant::Shatranj => read_moves_from(&pgn::arrays(), text),
        variant => read_moves_from(&[Position::start(variant)], text),
    }
}

fn read_moves_from(starts: &[Position], text: &str) -> Result<(Position, Line)> {
    // A query must mean what it says, so nothing is repaired.
    let options = ReadOptions { repair: false, ..ReadOptions::default() };
    let (start, line, warnings) =
        pgn::read_query(starts, text, &options).map_err(|cause| move_error(cause.topic, cause.message))?;
    match warnings.into_iter().find(|warning| matches!(warning.topic, Topic::StrayText | Topic::Doubt)) {
        Some(warning) => Err(move_error(warning.topic, format!("cannot read the moves: {}", warning.message))),
        None => Ok((start, line)),
    }
}

/// Whatever stops a line of moves, as one of the three faults of a move.
fn move_error(topic: Topic, message: String) -> Error {
    let topic = match topic {
        Topic::IllegalMove => topic,
        Topic::AmbiguousMove | Topic::Doubt => Topic::AmbiguousMove,
        _ => Topic::UnreadableMove,
    };
    Error::Move { topic, message }
}

/// `12.` before White's move and `12...` before Black's.
pub fn move_label(position: &Position) -> String {
    format!("{}{}", position.move_number(), if position.white_to_move() { "." } else { "..." })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_faults_of_a_move_are_told_apart() {
        for (text, expected) in [
            ("e4 Zz9 Nf3", Topic::UnreadableMove),
            ("e4 e5 Ke3", Topic::IllegalMove),
            ("d4 d5 Nf3 Nf6 Nd2", Topic::AmbiguousMove),
            ("1. Kt-B3", Topic::AmbiguousMove),
        ] {
            let error = read_moves(&Position::start(Variant::Chess), text).unwrap_err();
            assert!(matches!(error, Error::Move { topic, .. } if topic == expected), "{text}: {error:?}");
        }
    }

    #[test]
    fn a_notation_displays_as_it_is_parsed() {
        assert_eq!(format!("{:>4}", Notation::San), " san");
        for &(_, notation) in Notation::NAMES {
            assert_eq!(notation.to_string().parse::<Notation>().unwrap(), notation);
        }
    }
}
