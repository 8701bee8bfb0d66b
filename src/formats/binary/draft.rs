//! A game while it is being decoded.

use super::TreeBuilder;
use crate::diagnostics::Topic;
use crate::game::{Date, Game, Tags};
use crate::notation::{ParseWarning, move_label};
use crate::rules::{Color, Move, Position, Variant};

/// What is wrong with one record.
#[derive(Clone, Debug)]
pub(crate) struct Fault {
    pub topic: Topic,
    pub message: String,
}

impl Fault {
    pub(crate) fn new(topic: Topic, message: impl Into<String>) -> Fault {
        Fault { topic, message: message.into() }
    }

    pub(crate) fn damage(message: impl Into<String>) -> Fault {
        Fault::new(Topic::Damage, message)
    }

    /// Bytes that stand for an illegal move, or for none.
    #[cold]
    pub(crate) fn bad_move(position: &Position, m: Option<Move>) -> Fault {
        let (number, fen) = (move_label(position), position.to_fen());
        match m {
            Some(Move::NULL) => Fault::new(Topic::IllegalMove, format!("illegal move {number} -- in {fen}")),
            Some(m) => Fault::new(Topic::IllegalMove, format!("illegal move {number} {m:?} in {fen}")),
            None => Fault::new(Topic::UnreadableMove, format!("move {number} does not decode in {fen}")),
        }
    }
}

impl From<ParseWarning> for Fault {
    fn from(warning: ParseWarning) -> Fault {
        Fault::new(warning.topic, warning.message)
    }
}

/// As much of a game as has been decoded.
pub(crate) struct Draft {
    pub tags: Tags,
    pub start: Position,
    pub tree: TreeBuilder,
    pub warnings: Vec<Fault>,
    /// Scid allows a null move in check, which our rules do not.
    pub passes_in_check: bool,
}

impl Draft {
    pub(crate) fn new() -> Draft {
        Draft {
            tags: Tags::with_capacity(16, 256),
            start: Position::start(Variant::Chess),
            tree: TreeBuilder::default(),
            warnings: Vec::new(),
            passes_in_check: false,
        }
    }

    /// Adds a tag, whose value must stay on one line.
    #[inline]
    pub(crate) fn tag(&mut self, name: &str, value: &str) {
        if value.bytes().fold(false, |found, byte| found | byte.is_ascii_control()) {
            self.tags.push(name, value.replace(|c: char| c.is_ascii_control(), " ").trim());
        } else {
            self.tags.push(name, value);
        }
    }

    /// Adds a tag unless its value is empty.
    pub(crate) fn known_tag(&mut self, name: &str, value: &str) {
        if !value.is_empty() {
            self.tag(name, value);
        }
    }

    /// Adds a tag unless its number is 0.
    #[inline]
    pub(crate) fn number_tag(&mut self, name: &str, number: u16) {
        let digits = [10_000, 1000, 100, 10, 1].map(|unit| b'0' + (number / unit % 10) as u8);
        if let Some(first) = digits.iter().position(|&digit| digit != b'0') {
            self.tags.push(name, str::from_utf8(&digits[first..]).unwrap_or_default());
        }
    }

    /// Adds a date, unless it is optional and unknown. Both programs pack dates as [`Date`] does.
    #[inline]
    pub(crate) fn date_tag(&mut self, name: &str, bits: u32) {
        let bits = bits & ((1 << 21) - 1);
        if bits != 0 || name == "Date" {
            self.tags.push(name, str::from_utf8(&Date::from_bits(bits).to_pgn()).unwrap_or_default());
        }
    }

    /// Adds an ECO code, numbered from 0 for A00, with a suffix.
    #[inline]
    pub(crate) fn eco_tag(&mut self, code: u32, suffix: &[u8]) {
        if code < 500 {
            let mut text = arrayvec::ArrayVec::<u8, 8>::new();
            text.extend([b'A' + (code / 100) as u8, b'0' + (code / 10 % 10) as u8, b'0' + (code % 10) as u8]);
            text.extend(suffix.iter().copied());
            self.tags.push("ECO", str::from_utf8(&text).unwrap_or_default());
        }
    }

    /// Starts the game from a position, and says so in its tags.
    pub(crate) fn set_start(&mut self, start: Position) {
        self.start = start;
        if start.variant() == Variant::Chess960 {
            self.tags.set("Variant", "Chess960");
        }
        self.tags.set("SetUp", "1");
        self.tags.set("FEN", &start.to_fen());
    }

    /// The mainline's length in moves, where a first move by Black is one.
    pub(crate) fn full_moves(&self) -> usize {
        match self.tree.moves(0).len() {
            0 => 0,
            plies => (plies + usize::from(self.start.turn() == Color::Black)).div_ceil(2),
        }
    }

    pub(crate) fn finish(self) -> (Game, Vec<Fault>) {
        (Game { tags: self.tags, start: self.start, mainline: self.tree.finish() }, self.warnings)
    }
}
