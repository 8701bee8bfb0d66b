//! A line of moves and the notes between them.

use crate::rules::Move;

/// Something written between two moves.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Note {
    /// A numeric annotation glyph: 1 is `!`, 2 is `?`, and so on.
    Nag(u8),
    /// Text, with any `[%command]` that it holds.
    Comment(String),
    /// Other moves, in place of the move before the note.
    Variation(Line),
}

/// The mainline of a game, or a variation.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Line {
    pub(crate) moves: Vec<Move>,
    /// Each with the number of moves before it, in written order. A variation's is never 0.
    pub(crate) notes: Vec<(usize, Note)>,
}

impl Line {
    pub(crate) fn from_moves(moves: Vec<Move>) -> Line {
        Line { moves, notes: Vec::new() }
    }

    /// The moves, in order.
    pub fn moves(&self) -> &[Move] {
        &self.moves
    }

    /// The notes that follow the first `plies` moves. Those of 0 come before the first move.
    pub fn notes_after(&self, plies: usize) -> impl Iterator<Item = &Note> {
        let first = self.notes.partition_point(|(at, _)| *at < plies);
        self.notes[first..].iter().take_while(move |(at, _)| *at == plies).map(|(_, note)| note)
    }

    /// Adds a note after the first `plies` moves: a glyph before the comments that are there,
    /// a comment before the variations, a variation last.
    pub(crate) fn annotate(&mut self, plies: usize, note: Note) {
        let rank = |note: &Note| match note {
            Note::Nag(_) => 0,
            Note::Comment(_) => 1,
            Note::Variation(_) => 2,
        };
        let first = self.notes.partition_point(|(at, _)| *at < plies);
        let earlier = self.notes_after(plies).take_while(|other| rank(other) <= rank(&note)).count();
        self.notes.insert(first + earlier, (plies, note));
    }
}
