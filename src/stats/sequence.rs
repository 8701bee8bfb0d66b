//! A line of moves as a report gives it.

use serde::Serialize;

use crate::notation::{MoveWriter, Notation};
use crate::openings::{Opening, OpeningId};
use crate::rules::{Move, Position};

/// Moves from the start of the filter's line, in the notation asked for.
#[derive(Clone, Debug, Serialize)]
pub struct Sequence {
    /// The position before the moves.
    #[serde(skip)]
    pub start: Position,
    /// The moves.
    #[serde(skip)]
    pub moves: Vec<Move>,
    /// The notation of `line`.
    #[serde(skip)]
    pub notation: Notation,
    /// With numbers.
    pub line: String,
    /// Each move by itself.
    #[serde(rename = "moves")]
    texts: Vec<String>,
    /// The position at the end.
    pub fen: String,
    /// The last name on the way.
    pub opening: Option<Opening>,
}

impl Sequence {
    pub(super) fn new(start: &Position, moves: Vec<Move>, notation: Notation) -> Sequence {
        let (mut writer, mut keys, mut texts) = (MoveWriter::new(start, notation), vec![start.key()], Vec::new());
        for &m in &moves {
            texts.push(writer.play(m));
            keys.push(writer.position().key());
        }
        Sequence {
            start: *start,
            line: MoveWriter::new(start, notation).numbered(&moves),
            fen: writer.position().to_fen(),
            opening: OpeningId::deepest(&keys).map(OpeningId::opening),
            notation,
            texts,
            moves,
        }
    }

    /// A writer that has written all the moves but the last `unwritten`.
    pub fn writer(&self, unwritten: usize) -> MoveWriter {
        let mut writer = MoveWriter::new(&self.start, self.notation);
        writer.numbered(&self.moves[..self.moves.len() - unwritten]);
        writer
    }

    pub(super) fn end(&self) -> Position {
        self.moves.iter().fold(self.start, |position, &m| position.after(m))
    }
}
