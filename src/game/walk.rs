//! The one traversal of a game's tree, in the order in which PGN writes it.
//!
//! [`Events`] does the traversal and plays no moves, which suits a writer. [`Walk`] adds positions.

use super::path::Branch;
use super::{Game, Line, NodePath, Note, Notes};
use crate::rules::{Move, Position};

/// One part of a line, as it is written.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Event<'a> {
    /// Moves with no note between them. The last before a note or the end of a line comes alone.
    Moves(&'a [Move]),
    /// A glyph.
    Nag(u8),
    /// The text of a comment.
    Comment(&'a str),
    /// A variation of the last move begins. Its own events follow.
    StartVariation(&'a Line),
    /// The variation ends, and the line that it left goes on.
    EndVariation,
}

/// The [`Event`]s of a line and all its variations.
///
/// It carries a state for the caller, such as a position, on which the caller plays the moves. A
/// variation starts with the state from before the move that it replaces.
#[derive(Clone, Debug)]
pub struct Events<'a, S> {
    current: Frame<'a, S>,
    outer: Vec<Frame<'a, S>>,
}

#[derive(Clone, Debug)]
struct Frame<'a, S> {
    line: &'a Line,
    /// How many of its moves and notes have been given.
    ply: usize,
    notes: usize,
    /// How many variations of the last move have been entered.
    variations: usize,
    state: S,
    before_last_move: S,
}

impl<'a, S: Clone> Frame<'a, S> {
    fn new(line: &'a Line, state: S) -> Frame<'a, S> {
        Frame { line, ply: 0, notes: 0, variations: 0, before_last_move: state.clone(), state }
    }
}

impl<'a, S> Events<'a, S> {
    /// The state of the current line.
    pub fn state(&mut self) -> &mut S {
        &mut self.current.state
    }

    /// The current line.
    pub fn line(&self) -> &'a Line {
        self.current.line
    }

    /// How many moves of the current line have been given.
    pub fn ply(&self) -> usize {
        self.current.ply
    }

    /// The place after the moves that have been given.
    pub fn path(&self) -> NodePath {
        let branches = self.outer.iter().map(|frame| Branch { ply: frame.ply, index: frame.variations - 1 });
        NodePath { branches: branches.collect(), ply: self.current.ply }
    }
}

impl<'a, S: Clone> Iterator for Events<'a, S> {
    type Item = Event<'a>;

    #[inline]
    fn next(&mut self) -> Option<Event<'a>> {
        let frame = &mut self.current;
        let next_note = frame.line.notes.get(frame.notes);
        let moves = &frame.line.moves[frame.ply..next_note.map_or(frame.line.moves.len(), |(at, _)| *at)];
        if !moves.is_empty() {
            if moves.len() == 1 && next_note.is_some() {
                (frame.before_last_move, frame.variations) = (frame.state.clone(), 0);
            }
            let run = &moves[..(moves.len() - 1).max(1)];
            frame.ply += run.len();
            return Some(Event::Moves(run));
        }
        let Some((_, note)) = next_note else {
            self.current = self.outer.pop()?;
            return Some(Event::EndVariation);
        };
        frame.notes += 1;
        Some(match note {
            Note::Nag(nag) => Event::Nag(*nag),
            Note::Comment(text) => Event::Comment(text),
            Note::Variation(line) => {
                frame.variations += 1;
                let inner = Frame::new(line, frame.before_last_move.clone());
                self.outer.push(std::mem::replace(frame, inner));
                Event::StartVariation(line)
            }
        })
    }
}

impl Line {
    /// Its moves, notes and variations in written order. Pass `()` if no state is needed.
    pub fn events<S: Clone>(&self, state: S) -> Events<'_, S> {
        Events { current: Frame::new(self, state), outer: Vec::new() }
    }

    /// How deeply its variations nest: 0 if it has none.
    pub(crate) fn depth(&self) -> usize {
        let (mut events, mut deepest) = (self.events(()), 0);
        while events.next().is_some() {
            deepest = deepest.max(events.outer.len());
        }
        deepest
    }
}

/// A place in a game, and what is there.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Node<'a> {
    /// Its address.
    pub path: NodePath,
    /// The position there.
    pub position: Position,
    /// The move that led to it; `None` at the start of the game or of a variation.
    pub played: Option<Move>,
    /// The position in which that move was played; with no move, the same as `position`.
    pub previous: Position,
    /// The glyphs, comments and variations of that move, or the comments before a line's first move.
    pub notes: Notes<'a>,
}

/// Every [`Node`] of a game: see [`Game::walk`].
#[derive(Clone, Debug)]
pub struct Walk<'a> {
    events: Events<'a, Position>,
    /// Moves that `events` has given and that are not yet played.
    pending: &'a [Move],
    started: bool,
}

impl<'a> Iterator for Walk<'a> {
    type Item = Node<'a>;

    fn next(&mut self) -> Option<Node<'a>> {
        while self.started && self.pending.is_empty() {
            match self.events.next()? {
                Event::Moves(moves) => self.pending = moves,
                Event::StartVariation(_) => break,
                _ => {}
            }
        }
        self.started = true;
        let (previous, played) = (*self.events.state(), self.pending.split_off_first().copied());
        if let Some(m) = played {
            self.events.state().play_unchecked(m);
        }
        let mut path = self.events.path();
        path.ply -= self.pending.len();
        let notes = self.events.line().notes_at(path.ply);
        Some(Node { path, position: *self.events.state(), played, previous, notes })
    }
}

impl Game {
    /// The start of each line and the position after each of its moves, in written order: the
    /// variations of a move come after that move, and before the next.
    ///
    /// ```
    /// let game = tabiya::Game::from_pgn("1. e4 e5 (1... c5 {Sicilian}) 2. f4 *", &())?;
    /// let paths: Vec<_> = game.walk().map(|node| node.path.to_string()).collect();
    /// assert_eq!(paths, ["0", "1", "2", "2.1.0", "2.1.1", "3"]);
    /// # Ok::<(), tabiya::Error>(())
    /// ```
    pub fn walk(&self) -> Walk<'_> {
        Walk { events: self.mainline.events(self.start), pending: &[], started: false }
    }

    /// The node at a path, if the game has that place.
    pub fn node(&self, path: &NodePath) -> Option<Node<'_>> {
        let mut moves = self.moves_to(path)?;
        let played = moves.pop_if(|_| path.ply > 0);
        let previous = moves.into_iter().fold(self.start, Position::after);
        let notes = self.mainline.descendant(&path.branches)?.notes_at(path.ply);
        Some(Node {
            path: path.clone(),
            position: played.map_or(previous, |m| previous.after(m)),
            played,
            previous,
            notes,
        })
    }

    /// The moves from the start of the game to a place, if the game has it.
    pub fn moves_to(&self, path: &NodePath) -> Option<Vec<Move>> {
        let (mut line, mut moves) = (&self.mainline, Vec::new());
        for &branch in &path.branches {
            moves.extend(line.moves.get(..branch.ply - 1)?);
            line = line.descendant(&[branch])?;
        }
        moves.extend(line.moves.get(..path.ply)?);
        Some(moves)
    }
}
