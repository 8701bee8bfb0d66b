//! Builds a game's tree from moves and notes that come in any order.

use super::Fault;
use crate::diagnostics::Topic;
use crate::game::{Line, Note, limits};
use crate::rules::Move;

/// The place after some plies of a line. Line 0 is the mainline.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Place {
    pub line: usize,
    pub ply: usize,
}

/// The order in which the notes at one place are written.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Order {
    Nag,
    Comment,
    Variation,
    BeforeNextMove,
}

#[derive(Default)]
struct OpenLine {
    moves: Vec<Move>,
    notes: Vec<(usize, Order, Note)>,
    /// The place after the move that this line replaces.
    parent: Place,
    depth: usize,
}

impl OpenLine {
    fn close(mut self) -> Line {
        self.notes.sort_by_key(|&(ply, order, _)| (ply, order));
        Line { moves: self.moves, notes: self.notes.into_iter().map(|(ply, _, note)| (ply, note)).collect() }
    }
}

/// A tree whose lines are numbered in the order of their making.
#[derive(Default)]
pub(crate) struct TreeBuilder {
    mainline: OpenLine,
    variations: Vec<OpenLine>,
}

impl TreeBuilder {
    #[inline]
    fn line(&self, line: usize) -> &OpenLine {
        line.checked_sub(1).map_or(&self.mainline, |index| &self.variations[index])
    }

    #[inline]
    fn line_mut(&mut self, line: usize) -> &mut OpenLine {
        line.checked_sub(1).map_or(&mut self.mainline, |index| &mut self.variations[index])
    }

    pub(crate) fn moves(&self, line: usize) -> &[Move] {
        &self.line(line).moves
    }

    /// The place after the last move of a line.
    pub(crate) fn end(&self, line: usize) -> Place {
        Place { line, ply: self.moves(line).len() }
    }

    /// Adds legal moves to a line.
    #[inline]
    pub(crate) fn extend(&mut self, line: usize, more: impl IntoIterator<Item = Move>) -> Result<(), Fault> {
        let moves = &mut self.line_mut(line).moves;
        moves.extend(more);
        if moves.len() > limits::PLIES {
            return Err(Fault::new(Topic::Limit, format!("a line has more than the limit of {} plies", limits::PLIES)));
        }
        Ok(())
    }

    /// Starts a line that replaces the move before `place`, and returns its number. Another choice for the
    /// first move of a variation is that variation's sibling.
    pub(crate) fn branch(&mut self, place: Place) -> Result<usize, Fault> {
        let parent = if place.line > 0 && place.ply == 1 { self.line(place.line).parent } else { place };
        let depth = self.line(parent.line).depth + 1;
        if depth > limits::NESTING {
            let message = format!("variations are nested deeper than the limit of {}", limits::NESTING);
            return Err(Fault::new(Topic::Limit, message));
        }
        self.variations.push(OpenLine { parent, depth, ..OpenLine::default() });
        Ok(self.variations.len())
    }

    pub(crate) fn add_nag(&mut self, place: Place, nag: u8) {
        self.line_mut(place.line).notes.push((place.ply, Order::Nag, Note::Nag(nag)));
    }

    pub(crate) fn add_comment(&mut self, place: Place, text: String) {
        self.add_text(place, Order::Comment, text);
    }

    /// Adds a comment that leads up to the move before `place`.
    pub(crate) fn add_comment_before(&mut self, place: Place, text: String) {
        self.add_text(Place { ply: place.ply.saturating_sub(1), ..place }, Order::BeforeNextMove, text);
    }

    fn add_text(&mut self, place: Place, order: Order, text: String) {
        if !text.is_empty() {
            self.line_mut(place.line).notes.push((place.ply, order, Note::Comment(text)));
        }
    }

    /// The mainline, with everything in it. A variation with no moves leaves only its comments.
    pub(crate) fn finish(mut self) -> Line {
        // A line is made after its parent, so the last one is always complete.
        let mut closed: Vec<Vec<(usize, Line)>> = Vec::new();
        closed.resize_with(if self.variations.is_empty() { 0 } else { self.variations.len() + 1 }, Vec::new);
        let adopt = |mut open: OpenLine, children: Option<Vec<(usize, Line)>>| {
            for (ply, child) in children.into_iter().flatten().rev() {
                if child.moves.is_empty() {
                    open.notes.extend(child.notes.into_iter().map(|(_, note)| (ply, Order::Comment, note)));
                } else {
                    open.notes.push((ply, Order::Variation, Note::Variation(child)));
                }
            }
            open.close()
        };
        while let Some(open) = self.variations.pop() {
            let parent = open.parent;
            let line = adopt(open, closed.pop());
            closed[parent.line].push((parent.ply, line));
        }
        adopt(self.mainline, closed.pop())
    }
}
