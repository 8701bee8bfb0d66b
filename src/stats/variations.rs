//! Trees of moves as games with variations.

use std::borrow::Borrow;

use super::{Branch, OpeningSummary, PlayerReport, Record};
use crate::game::{Edit, Game, NodePath, games_text};
use crate::query::{Figures, Selection};
use crate::rules::{Color, Move};

/// The [main lines](super::main_lines) of a selection as one game, after the moves that lead to its position. The most
/// played moves are the mainline. Every score in the comments is that of the side to move in the position.
pub fn tree_to_game(selection: &Selection, tree: &[Branch<Figures>]) -> Game {
    let ((start, moves), side) = (selection.line(), selection.position().turn());
    let mut game = Game::new(start);
    game.tags.push("Event", "Main lines");
    annotate(&mut game, moves, String::new());
    add_tree(&mut game, moves, tree, 0, &|figures| scored(figures, side));
    game
}

/// `12 games (40%), White scores 58%`
pub(super) fn scored(figures: &Figures, side: Color) -> String {
    let (games, name) = (games_text(figures.games), side.fold_wb("White", "Black"));
    let score =
        figures.score_of(side).map(|score| format!(", {name} scores {:.0}%", 100.0 * score)).unwrap_or_default();
    format!("{games} ({:.0}%){score}", 100.0 * figures.share)
}

impl PlayerReport {
    /// A game for each colour that has a tree. The most played moves are its mainline, and the weak
    /// lines and departures are there with a comment on their last move.
    pub fn to_games(&self) -> Vec<Game> {
        let game = |(colour, side): (&str, &OpeningSummary)| {
            let mut game = Game::new(self.root.start);
            game.tags.push("Event", &format!("Repertoire as {colour}"));
            game.tags.push(colour, &self.name);
            annotate(&mut game, &[], format!("As {colour}: {}", summary(&side.record)));
            add_tree(&mut game, &self.root.moves, &side.tree, 0, &summary);
            for line in &side.weak_lines {
                let text = format!("Weak: {}; {:.0}% expected", summary(&line.record), 100.0 * line.expected);
                annotate(&mut game, &line.sequence.moves, text);
            }
            for line in &side.departures {
                let text =
                    format!("Unusual: {:.0}% of other games, which prefer {}", 100.0 * line.others_share, line.usual);
                annotate(&mut game, &line.sequence.moves, text);
            }
            game
        };
        let sides = [("White", &self.white), ("Black", &self.black)];
        sides.into_iter().filter(|(_, side)| !side.tree.is_empty()).map(game).collect()
    }
}

/// `12 games, +5 =4 -3, 58%, last in 2019`
fn summary(record: &Record) -> String {
    let (games, wins, draws, losses) = (games_text(record.games), record.wins(), record.draws, record.losses());
    let score = record.score.map(|score| format!(", {:.0}%", 100.0 * score)).unwrap_or_default();
    let last = record.last_year.map(|year| format!(", last in {year}")).unwrap_or_default();
    format!("{games}, +{wins} ={draws} -{losses}{score}{last}")
}

/// Adds the branches that follow `moves`, the first as the main line. A move has its figures unless
/// they are those of the move before, which had `games`.
fn add_tree<T: Borrow<Figures>>(
    game: &mut Game,
    moves: &[Move],
    tree: &[Branch<T>],
    games: u64,
    summary: &dyn Fn(&T) -> String,
) {
    for branch in tree {
        let figures: &Figures = branch.stats.borrow();
        let words = [
            (figures.games != games || tree.len() > 1).then(|| summary(&branch.stats)),
            branch.opening.as_ref().map(|opening| format!("{} {}", opening.eco, opening.name)),
            branch.transposes.then(|| "Transposes".to_owned()),
        ];
        let moves = [moves, &[branch.played]].concat();
        annotate(game, &moves, words.into_iter().flatten().collect::<Vec<_>>().join(". "));
        add_tree(game, &moves, &branch.replies, figures.games, summary);
    }
}

/// Comments on the last of some moves, adding those that the game lacks.
fn annotate(game: &mut Game, moves: &[Move], text: String) {
    // The moves come from stored games, so only a tree past the limits of a game loses a line.
    if let Ok(end) = game.apply(Edit::AddMoves(NodePath::default(), moves.to_vec())) {
        _ = game.apply(Edit::AddComment(end, text));
    }
}
