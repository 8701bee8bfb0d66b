//! Changes to a game's tree.

mod moves;

use self::moves::check_moves;
use super::{Comment, Game, Line, Node, NodePath, Note, Part, limits};
use crate::rules::Move;

/// A change for [`Game::apply`]. Each says which place `apply` returns, if not the one given.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Edit {
    /// Plays moves from a place. Those that the game has there are followed. The rest extend the
    /// line if it ends there, and else become its last variation. Returns the place after them.
    AddMoves(NodePath, Vec<Move>),
    /// Adds a line as `AddMoves` does, with its variations and whichever of its notes are new.
    Merge(NodePath, Line),
    /// Exchanges the variation that holds a place with the line that it leaves. Returns the place's
    /// new path. In the mainline it does nothing.
    Promote(NodePath),
    /// Promotes until the place is in the mainline. Returns its new path.
    MakeMainline(NodePath),
    /// Removes the move that leads to a place, and all that follows it. The move's first variation,
    /// if it has one, takes over the line. Returns the place before the move.
    Delete(NodePath),
    /// Removes all that follows a place in its line, variations included.
    Truncate(NodePath),
    /// Puts another move in place of the one that leads to a place, and keeps all that follows and is
    /// still legal. If anything is not, the old line stays as a variation.
    ReplaceMove(NodePath, Move),
    /// Replaces the prose at a place, and keeps the `[%commands]`.
    SetProse(NodePath, String),
    /// Replaces the `[%commands]` of a name at a place by one with this value, or with `None` removes them.
    SetCommand(NodePath, String, Option<String>),
    /// Replaces the comments at a place. Blank ones are dropped.
    SetComments(NodePath, Vec<String>),
    /// Adds a comment after those at a place.
    AddComment(NodePath, String),
    /// Replaces the glyphs at a place.
    SetNags(NodePath, Vec<u8>),
    /// Removes every comment, with its commands. Returns the start, as the next two do.
    StripComments,
    /// Removes every glyph.
    StripNags,
    /// Removes every variation.
    StripVariations,
}

/// Why an [`Edit`] was refused.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum EditError {
    /// The path leads nowhere in this game.
    #[error("the game has no move at {0}")]
    NoSuchNode(NodePath),
    /// A move cannot be played where it would stand.
    #[error("illegal move {0:?}")]
    IllegalMove(Move),
    /// A command's name is not one word, or its value holds a bracket, a brace or a line break.
    #[error("{0:?} cannot be written as a command")]
    InvalidCommand(String),
    /// A line would have more than 20,000 plies.
    #[error("a line would have more than the limit of {} plies", limits::PLIES)]
    TooLong,
    /// Variations would nest more than 256 deep.
    #[error("variations would be nested deeper than the limit of {}", limits::NESTING)]
    TooDeep,
}

impl Game {
    /// Changes the tree, and returns the place to go on from. Of the tags, only `PlyCount` follows.
    ///
    /// ```
    /// use tabiya::game::{Edit, NodePath};
    ///
    /// let mut game = tabiya::Game::from_pgn("1. e4 e5 *", &())?;
    /// let after_e4 = game.node(&NodePath::mainline(1)).unwrap();
    /// let c5 = after_e4.position.parse_move("c5")?;
    /// let sicilian = game.apply(Edit::AddMoves(after_e4.path, vec![c5]))?;
    /// game.apply(Edit::Promote(sicilian))?;
    /// assert!(game.to_pgn(tabiya::Notation::San).contains("1. e4 c5 (1... e5) *"));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    ///
    /// # Errors
    /// An [`EditError`]. The game is then unchanged, except that a `Merge` that reaches a limit
    /// keeps the part that fitted.
    pub fn apply(&mut self, edit: Edit) -> Result<NodePath, EditError> {
        let plies = self.mainline.moves.len();
        let place = match edit {
            Edit::AddMoves(at, moves) => {
                check_moves(&Line::from_moves(moves.clone()), self.node_at(&at)?.position)?;
                self.add_moves(at, &moves)
            }
            Edit::Merge(at, line) => {
                check_moves(&line, self.node_at(&at)?.position)?;
                self.merge(at, &line)
            }
            Edit::Promote(at) => self.promote(at, 1),
            Edit::MakeMainline(at) => self.promote(at, usize::MAX),
            Edit::Delete(at) => self.delete(at),
            Edit::Truncate(at) => self.truncate(at),
            Edit::SetComments(at, texts) => {
                self.set_notes(at, is_comment, texts.iter().filter_map(|text| comment(text)))
            }
            Edit::ReplaceMove(at, m) => self.replace_move(at, m),
            Edit::SetProse(at, prose) => {
                let commands = self.node_at(&at)?.notes.comments().flat_map(Comment::commands);
                let words: Vec<_> =
                    commands.map(|command| Part::Command(command).as_str()).chain([prose.trim()]).collect();
                let note = comment(&words.join(" "));
                self.set_notes(at, is_comment, note)
            }
            Edit::SetCommand(at, name, value) => self.set_command(at, &name, value.as_deref()),
            Edit::AddComment(at, text) => self.set_notes(at, |_| false, comment(&text)),
            Edit::SetNags(at, nags) => self.set_notes(at, is_nag, nags.into_iter().map(Note::Nag)),
            Edit::StripComments => Ok(self.strip(is_comment)),
            Edit::StripNags => Ok(self.strip(is_nag)),
            Edit::StripVariations => Ok(self.strip(|note| matches!(note, Note::Variation(_)))),
        };
        if self.mainline.moves.len() != plies && self.tags.get("PlyCount").is_some() {
            self.tags.set("PlyCount", &self.mainline.moves.len().to_string());
        }
        place
    }

    fn node_at(&self, at: &NodePath) -> Result<Node<'_>, EditError> {
        self.node(at).ok_or_else(|| EditError::NoSuchNode(at.clone()))
    }

    /// The line that holds a place.
    fn line_mut(&mut self, at: &NodePath) -> Result<&mut Line, EditError> {
        let line = self.mainline.descendant_mut(&at.branches);
        line.filter(|line| at.ply <= line.moves.len()).ok_or_else(|| EditError::NoSuchNode(at.clone()))
    }

    fn set_command(&mut self, at: NodePath, name: &str, value: Option<&str>) -> Result<NodePath, EditError> {
        let comments = self.node_at(&at)?.notes.comments();
        let mut texts: Vec<_> = comments.map(|comment| comment.without(|command| command.name == name)).collect();
        if let Some(value) = value {
            let command = format!("[%{}]", [name, value].join(" ").trim_end());
            let parsed = Comment::new(&command).command(name).map(|command| Part::Command(command).as_str());
            if parsed != Some(&command) || command.contains(['{', '}', '\n', '\r']) {
                return Err(EditError::InvalidCommand(command));
            }
            texts.resize(texts.len().max(1), String::new());
            texts[0] = format!("{command} {}", texts[0]);
        }
        self.set_notes(at, is_comment, texts.iter().filter_map(|text| comment(text)))
    }

    fn set_notes(
        &mut self,
        at: NodePath,
        is_replaced: fn(&Note) -> bool,
        notes: impl IntoIterator<Item = Note>,
    ) -> Result<NodePath, EditError> {
        let line = self.line_mut(&at)?;
        line.notes.retain(|(ply, note)| *ply != at.ply || !is_replaced(note));
        notes.into_iter().for_each(|note| line.annotate(at.ply, note));
        Ok(at)
    }

    fn strip(&mut self, is_unwanted: fn(&Note) -> bool) -> NodePath {
        let mut lines = vec![&mut self.mainline];
        while let Some(line) = lines.pop() {
            line.notes.retain(|(_, note)| !is_unwanted(note));
            lines.extend(line.notes.iter_mut().filter_map(|(_, note)| note.variation_mut()));
        }
        NodePath::default()
    }
}

fn is_comment(note: &Note) -> bool {
    matches!(note, Note::Comment(_))
}

fn is_nag(note: &Note) -> bool {
    matches!(note, Note::Nag(_))
}

/// Typed text as a reader would keep it: trimmed, with `\n` between lines.
fn comment(text: &str) -> Option<Note> {
    let lines: Vec<_> = text.trim().lines().flat_map(|line| line.split('\r')).map(str::trim_end).collect();
    (!lines.is_empty()).then(|| Note::Comment(lines.join("\n")))
}
