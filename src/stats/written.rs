//! Moves in the notation asked for, which JSON calls their `text`.

use serde::Serialize;

use crate::notation::{MoveWriter, Notation};
use crate::openings::Opening;
use crate::query::{Exploration, MoveStats, Selection, TopGame};

impl Selection<'_> {
    /// A writer at the position asked for. It has followed the moves there, as descriptive notation must.
    pub fn writer(&self, notation: Notation) -> MoveWriter {
        let (start, moves) = self.line();
        let mut writer = MoveWriter::new(&start, notation);
        writer.numbered(moves);
        writer
    }
}

#[derive(Serialize)]
struct WithText<'a, T> {
    #[serde(flatten)]
    item: &'a T,
    /// `None` for a game that ends in the position.
    text: Option<String>,
}

/// An [`Exploration`] whose moves have their `text`.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct ExplorationView<'a> {
    fen: &'a str,
    games: u64,
    white: u64,
    draws: u64,
    black: u64,
    opening: &'a Option<Opening>,
    moves: Vec<WithText<'a, MoveStats>>,
    top_games: Vec<WithText<'a, TopGame>>,
}

impl<'a> ExplorationView<'a> {
    /// `writer` stands at the position explored.
    pub fn new(found: &'a Exploration, writer: MoveWriter) -> ExplorationView<'a> {
        // Every field is named, so that a new one cannot be left out.
        let &Exploration { ref fen, games, white, draws, black, ref opening, ref moves, ref top_games } = found;
        let text = |stats: &MoveStats| { writer }.play(stats.played);
        let next = |top: &TopGame| moves.iter().find(|stats| top.uci.as_ref() == Some(&stats.uci));
        let top_games = top_games.iter().map(|item| WithText { item, text: next(item).map(text) }).collect();
        let moves = moves.iter().map(|item| WithText { item, text: Some(text(item)) }).collect();
        ExplorationView { fen, games, white, draws, black, opening, moves, top_games }
    }
}
