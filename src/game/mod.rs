//! A game as data: its tags, its starting position and its tree of moves.
//!
//! A [`NodePath`] names a place in the tree, [`Game::walk`] visits every place, and [`Game::apply`]
//! makes an [`Edit`]. [`Comment`] separates a comment's prose from its `[%commands]`.

mod comment;
mod date;
mod edit;
mod id;
mod line;
mod merger;
mod path;
mod score;
mod speed;
mod tags;
#[cfg(test)]
mod tests;
mod walk;

pub use comment::{Command, Comment, Part, Shape};
pub use date::Date;
pub use edit::{Edit, EditError};
pub use id::GameId;
pub use line::{Line, Note, Notes};
pub use merger::{MergeError, Merger};
pub use path::{NodePath, ParsePathError};
pub use score::{Eval, Score};
pub(crate) use speed::Speed;
pub use tags::Tags;
pub(crate) use tags::{ROSTER, parse_rating, roster_place};
pub use walk::{Event, Events, Node, Walk};

use std::fmt;

use serde::{Serialize, Serializer};

use crate::rules::{Color, Ending, Key, Move, Position, Variant};

/// Past these a game is set aside, so that no input can exhaust time, memory or the stack.
pub(crate) mod limits {
    pub(crate) const TEXT_BYTES: usize = 16 << 20;
    pub(crate) const PLIES: usize = 20_000;
    /// In all the lines of a game together. A variation counts as a note.
    pub(crate) const MOVES_AND_NOTES: usize = 500_000;
    pub(crate) const NESTING: usize = 256;
    pub(crate) const TAGS: usize = 1_000;
}

/// The tag that turns on a rule that was local or disputed. Its value is a list of the options.
pub(crate) const RULES_TAG: &str = "Rules";
/// Shatranj: whoever is bared first loses, with no last reply.
pub(crate) const MEDINESE: &str = "Medinese";
/// Rook odds: the king may castle as though the rook were there.
pub(crate) const ABSENT_ROOK: &str = "Castling with the absent rook";

/// `1 game`, `2 games`
pub(crate) fn games_text(count: u64) -> String {
    format!("{count} game{}", if count == 1 { "" } else { "s" })
}

/// The result of a game. It displays as PGN writes it.
///
/// ```
/// assert_eq!(tabiya::Outcome::Draw.to_string(), "1/2-1/2");
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Outcome {
    /// `*`: unfinished, or not recorded.
    #[default]
    Unknown = 0,
    /// `1-0`
    WhiteWins = 1,
    /// `1/2-1/2`
    Draw = 2,
    /// `0-1`
    BlackWins = 3,
}

impl Outcome {
    /// In the order of their numbers, which are file format.
    pub(crate) const ALL: [Outcome; 4] = [Outcome::Unknown, Outcome::WhiteWins, Outcome::Draw, Outcome::BlackWins];

    /// The result as PGN writes it.
    pub fn as_str(self) -> &'static str {
        ["*", "1-0", "1/2-1/2", "0-1"][self as usize]
    }

    pub(crate) fn from_pgn(text: &str) -> Option<Outcome> {
        Outcome::ALL.into_iter().find(|outcome| outcome.as_str() == text)
    }

    /// The result of a finished game; `None` is a draw.
    pub(crate) fn from_winner(winner: Option<Color>) -> Outcome {
        winner.map_or(Outcome::Draw, |color| color.fold_wb(Outcome::WhiteWins, Outcome::BlackWins))
    }
}

impl fmt::Display for Outcome {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.as_str())
    }
}

impl Serialize for Outcome {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(self.as_str())
    }
}

/// A game whose moves are all legal.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Game {
    pub(crate) tags: Tags,
    pub(crate) start: Position,
    pub(crate) mainline: Line,
}

impl Game {
    /// A game with no tags and no moves.
    pub fn new(start: Position) -> Game {
        Game { tags: Tags::default(), start, mainline: Line::default() }
    }

    /// The tags, in the order they were read.
    pub fn tags(&self) -> &Tags {
        &self.tags
    }

    /// The position before the first move.
    pub fn start(&self) -> &Position {
        &self.start
    }

    /// The moves played, with their comments and variations.
    pub fn mainline(&self) -> &Line {
        &self.mainline
    }

    /// The rules of the game.
    pub fn variant(&self) -> Variant {
        self.start.variant()
    }

    /// What the `Result` tag says.
    pub fn result(&self) -> Outcome {
        self.tags.result()
    }

    /// What the `Date` tag says, or failing that `UTCDate`.
    pub fn date(&self) -> Date {
        self.tags.date()
    }

    /// The positions of the mainline, from the start to the end: one more than there are moves.
    pub fn positions(&self) -> impl Iterator<Item = Position> {
        let mut position = self.start;
        std::iter::once(position).chain(self.mainline.moves.iter().map(move |&m| {
            position.play_unchecked(m);
            position
        }))
    }

    /// The last position of the mainline.
    pub fn end(&self) -> Position {
        self.mainline.moves.iter().fold(self.start, |position, &m| position.after(m))
    }

    /// How the last position ends the game, if it does.
    pub fn ending(&self) -> Option<Ending> {
        self.ending_after(&self.mainline.moves)
    }

    /// How the position at a place would end the game, if the game has that place and it would.
    pub fn ending_at(&self, path: &NodePath) -> Option<Ending> {
        self.ending_after(&self.moves_to(path)?)
    }

    fn ending_after(&self, moves: &[Move]) -> Option<Ending> {
        let (mut position, mut keys) = (self.start, Vec::<Key>::with_capacity(moves.len() + 1));
        keys.push(position.key());
        for &m in moves {
            position.play_unchecked(m);
            keys.push(position.key());
        }
        position.ending(&keys, self.tags.has_rule(MEDINESE))
    }
}
