//! Writes the moves of a line, one after another, in any notation.

use super::algebraic::{self, Style};
use super::lineage::{Lineage, Tracked};
use super::{Notation, descriptive, read_moves, shatranj};
use crate::rules::{File, Move, Position};
use crate::{Result, Topic};

/// A position, and whatever a notation must remember of the moves that led to it.
/// A copy serves for a variation.
#[derive(Clone, Copy)]
pub struct MoveWriter {
    at: Tracked,
    notation: Notation,
    /// Whether the text so far could be in only one descriptive language.
    language_is_plain: bool,
    /// The file that the kings began on, where the start shows it.
    kings: Option<File>,
}

impl MoveWriter {
    /// A writer for the moves of a line from `start`.
    pub fn new(start: &Position, notation: Notation) -> MoveWriter {
        let lineage = if descriptive::Style::of(notation).is_some() { Lineage::of(start) } else { Lineage::UNKNOWN };
        let kings = if notation == Notation::Muslim { shatranj::kings_file(start) } else { None };
        MoveWriter { at: Tracked { position: *start, lineage }, notation, language_is_plain: false, kings }
    }

    /// The position after the moves written so far.
    pub fn position(&self) -> &Position {
        &self.at.position
    }

    /// Writes a legal move, and plays it.
    #[inline]
    pub(crate) fn write(&mut self, out: &mut String, m: Move) {
        let style = match self.notation {
            Notation::San => Style::Short,
            Notation::Lan => Style::Long,
            Notation::Uci => Style::Coordinates,
            Notation::Figurine => Style::Figurine,
            _ => return self.describe(out, m),
        };
        algebraic::write_move(out, &mut self.at.position, m, style);
    }

    /// Writes and plays moves as `algebraic::write_run` does, if this notation and position allow it.
    pub(super) fn write_run(&mut self, out: &mut String, moves: &[Move], column: usize, width: usize) -> Option<usize> {
        (self.notation == Notation::San && algebraic::suits_run(self.position(), moves.len()))
            .then(|| algebraic::write_run(out, &mut self.at.position, moves, column, width))
    }

    #[inline(never)]
    fn describe(&mut self, out: &mut String, m: Move) {
        if let Some(style) = descriptive::Style::of(self.notation) {
            descriptive::write_move(out, &mut self.at, m, style, &mut self.language_is_plain);
        } else {
            shatranj::write_move(out, &mut self.at.position, m, self.notation, self.kings);
        }
    }

    /// The text of a legal move, which is played.
    pub fn play(&mut self, m: Move) -> String {
        let mut text = String::new();
        self.write(&mut text, m);
        text
    }

    /// Legal moves with their numbers, on one line: `3... Nf6 4. O-O`. They are played.
    pub fn numbered(&mut self, moves: &[Move]) -> String {
        let mut words = Vec::new();
        for (index, &m) in moves.iter().enumerate() {
            if index == 0 || self.position().white_to_move() {
                words.push(super::move_label(self.position()));
            }
            words.push(self.play(m));
        }
        words.join(" ")
    }
}

impl Position {
    /// A move in some notation, or `None` if it is not legal here.
    ///
    /// ```
    /// use tabiya::{Notation, Position, Variant};
    ///
    /// let start = Position::start(Variant::Chess);
    /// let m = start.parse_move("N-KB3")?;
    /// assert_eq!(start.write_move(m, Notation::San).unwrap(), "Nf3");
    /// assert_eq!(start.write_move(m, Notation::Uci).unwrap(), "g1f3");
    /// assert_eq!(start.try_play(m).unwrap().write_move(m, Notation::San), None);
    /// # Ok::<(), tabiya::Error>(())
    /// ```
    pub fn write_move(&self, m: Move, notation: Notation) -> Option<String> {
        self.is_legal(m).then(|| MoveWriter::new(self, notation).play(m))
    }

    /// A move that is legal here, in standard algebraic notation.
    pub fn san(&self, m: Move) -> String {
        MoveWriter::new(self, Notation::San).play(m)
    }

    /// A move that is legal here, as a UCI engine writes it.
    pub fn uci(&self, m: Move) -> String {
        MoveWriter::new(self, Notation::Uci).play(m)
    }

    /// Reads one move, in any notation.
    ///
    /// # Errors
    /// [`Error::Move`](crate::Error::Move) if the text is not exactly one legal move.
    pub fn parse_move(&self, text: &str) -> Result<Move> {
        match read_moves(self, text)?.moves[..] {
            [m] => Ok(m),
            _ => Err(super::move_error(Topic::UnreadableMove, format!("{text:?} is not one move"))),
        }
    }

    /// The position after a line of moves in any notation, with or without numbers.
    ///
    /// # Errors
    /// [`Error::Move`](crate::Error::Move), naming the move that is unreadable, illegal or ambiguous.
    pub fn after_moves(&self, text: &str) -> Result<Position> {
        Ok(read_moves(self, text)?.moves.iter().fold(*self, |position, &m| position.after(m)))
    }
}
