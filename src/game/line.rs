//! A line of moves and the notes between them.

use super::path::Branch;
use super::{Command, Comment, Eval};
use crate::rules::Move;

/// Something written between two moves.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Note {
    /// A numeric annotation glyph: 1 is `!`, 2 is `?`, and so on.
    Nag(u8),
    /// Text, with any `[%command]` that it holds. [`Comment`] takes it apart.
    Comment(String),
    /// Other moves, in place of the move before the note.
    Variation(Line),
}

impl Note {
    pub(super) fn variation_mut(&mut self) -> Option<&mut Line> {
        if let Note::Variation(line) = self { Some(line) } else { None }
    }

    /// Whether this has all of `other`, however each is wrapped into lines.
    fn covers(&self, other: &Note) -> bool {
        match (self, other) {
            (Note::Comment(known), Note::Comment(text)) => known.split_whitespace().eq(text.split_whitespace()),
            (Note::Variation(known), Note::Variation(line)) => {
                known.moves.starts_with(&line.moves) && line.notes.iter().all(|(at, note)| known.has_note(*at, note))
            }
            _ => self == other,
        }
    }
}

/// The notes at one place in a line.
#[derive(Clone, Copy, Debug)]
pub struct Notes<'a>(&'a [(usize, Note)]);

impl<'a> Notes<'a> {
    /// All of them, in written order.
    pub fn iter(self) -> impl Iterator<Item = &'a Note> {
        self.0.iter().map(|(_, note)| note)
    }

    /// The glyphs.
    pub fn nags(self) -> impl Iterator<Item = u8> {
        self.iter().filter_map(|note| if let Note::Nag(nag) = note { Some(*nag) } else { None })
    }

    /// The comments.
    pub fn comments(self) -> impl Iterator<Item = Comment<'a>> {
        self.iter().filter_map(|note| if let Note::Comment(text) = note { Some(Comment::new(text)) } else { None })
    }

    /// The lines in place of the move.
    pub fn variations(self) -> impl Iterator<Item = &'a Line> {
        self.iter().filter_map(|note| if let Note::Variation(line) = note { Some(line) } else { None })
    }

    /// The first `[%command]` of this name in the comments.
    pub fn command(self, name: &str) -> Option<Command<'a>> {
        self.comments().find_map(|comment| comment.command(name))
    }

    /// The first [evaluation](Comment::eval) in the comments.
    pub fn eval(self) -> Option<Eval> {
        self.comments().find_map(Comment::eval)
    }

    /// The first [clock time](Comment::clock) in the comments, in seconds.
    pub fn clock(self) -> Option<f64> {
        self.comments().find_map(Comment::clock)
    }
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
    pub fn notes_at(&self, plies: usize) -> Notes<'_> {
        let later = &self.notes[self.first_note(plies)..];
        Notes(&later[..later.partition_point(|(at, _)| *at == plies)])
    }

    /// Each of the notes that [`Line::notes_at`] gives.
    pub fn notes_after(&self, plies: usize) -> impl Iterator<Item = &Note> {
        self.notes_at(plies).iter()
    }

    fn first_note(&self, plies: usize) -> usize {
        self.notes.partition_point(|(at, _)| *at < plies)
    }

    /// Adds a note after the first `plies` moves: a glyph before the comments that are there,
    /// a comment before the variations, a variation last.
    pub(crate) fn annotate(&mut self, plies: usize, note: Note) {
        let rank = |note: &Note| match note {
            Note::Nag(_) => 0,
            Note::Comment(_) => 1,
            Note::Variation(_) => 2,
        };
        let earlier = self.notes_after(plies).take_while(|other| rank(other) <= rank(&note)).count();
        self.notes.insert(self.first_note(plies) + earlier, (plies, note));
    }

    /// Adds a note unless one there already has all of it. Returns whether it did.
    pub(crate) fn annotate_if_new(&mut self, plies: usize, note: &Note) -> bool {
        let is_new = !self.has_note(plies, note);
        if is_new {
            self.annotate(plies, note.clone());
        }
        is_new
    }

    fn has_note(&self, plies: usize, note: &Note) -> bool {
        self.notes_after(plies).any(|known| known.covers(note))
    }

    /// Where a variation is in `notes`.
    fn locate(&self, branch: Branch) -> Option<usize> {
        let notes = (self.first_note(branch.ply)..).zip(self.notes_after(branch.ply));
        notes.filter(|(_, note)| matches!(note, Note::Variation(_))).nth(branch.index).map(|(index, _)| index)
    }

    pub(super) fn descendant(&self, branches: &[Branch]) -> Option<&Line> {
        branches.iter().try_fold(self, |line, branch| line.notes_at(branch.ply).variations().nth(branch.index))
    }

    pub(super) fn descendant_mut(&mut self, branches: &[Branch]) -> Option<&mut Line> {
        branches
            .iter()
            .try_fold(self, |line, &branch| line.locate(branch).and_then(|at| line.notes[at].1.variation_mut()))
    }

    /// The variations to enter to find `m` as the move at `ply`: none if it is this line's own.
    pub(super) fn find_move(&self, ply: usize, m: Move) -> Option<Vec<Branch>> {
        if *self.moves.get(ply - 1)? == m {
            return Some(Vec::new());
        }
        // A variation of a variation's first move is one more choice in the same position.
        self.notes_at(ply).variations().enumerate().find_map(|(index, variation)| {
            variation.find_move(1, m).map(|inner| [vec![Branch { ply, index }], inner].concat())
        })
    }

    pub(super) fn remove_variation(&mut self, branch: Branch) {
        if let Some(at) = self.locate(branch) {
            self.notes.remove(at);
        }
    }

    /// Keeps the first `plies` moves with their notes, and returns the rest.
    pub(super) fn split_off(&mut self, plies: usize) -> Line {
        let notes = self.notes.drain(self.first_note(plies + 1)..).map(|(at, note)| (at - plies, note)).collect();
        Line { moves: self.moves.split_off(plies), notes }
    }

    /// Adds a line that starts where this one ends.
    pub(crate) fn append(&mut self, more: Line) {
        self.notes.extend(more.notes.into_iter().map(|(at, note)| (self.moves.len() + at, note)));
        self.moves.extend(more.moves);
    }

    /// Makes a variation the rest of this line, and the rest of this line that variation.
    pub(super) fn exchange(&mut self, branch: Branch) {
        let mut rest = self.split_off(branch.ply - 1);
        let mut choices = rest.take_first_variations();
        let mut promoted = std::mem::replace(&mut choices[branch.index], rest);
        choices.extend(promoted.take_first_variations());
        self.append(promoted);
        choices.into_iter().for_each(|line| self.annotate(branch.ply, Note::Variation(line)));
    }

    /// Removes the variations of the first move.
    pub(super) fn take_first_variations(&mut self) -> Vec<Line> {
        let taken = self.notes.extract_if(.., |(at, note)| *at == 1 && matches!(note, Note::Variation(_)));
        taken.filter_map(|(_, mut note)| note.variation_mut().map(std::mem::take)).collect()
    }
}
