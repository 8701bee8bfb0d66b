//! A repertoire as games with variations.

use super::{Branch, OpeningSummary, PlayerReport, Record};
use crate::game::{Edit, Game, NodePath};
use crate::rules::Move;

impl PlayerReport {
    /// A game for each colour that has a tree. The most played moves are its mainline, and the weak
    /// lines and departures are there with a comment on their last move.
    pub fn to_games(&self) -> Vec<Game> {
        let game = |(colour, side): (&str, &OpeningSummary)| {
            let mut game = Game::new(self.root.start);
            game.tags.push("Event", &format!("Repertoire as {colour}"));
            game.tags.push(colour, &self.name);
            annotate(&mut game, &[], format!("As {colour}: {}", summary(&side.record)));
            add_tree(&mut game, &self.root.moves, &side.tree, 0);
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
    let (games, wins, draws, losses) = (record.games, record.wins(), record.draws, record.losses());
    let score = record.score.map(|score| format!(", {:.0}%", 100.0 * score)).unwrap_or_default();
    let last = record.last_year.map(|year| format!(", last in {year}")).unwrap_or_default();
    format!("{games} game{}, +{wins} ={draws} -{losses}{score}{last}", if games == 1 { "" } else { "s" })
}

/// Adds the branches that follow `moves`, the first as the main line. A move has its figures unless
/// they are those of the move before, which had `games`.
fn add_tree(game: &mut Game, moves: &[Move], tree: &[Branch<Record>], games: u64) {
    for branch in tree {
        let words = [
            (branch.stats.games != games || tree.len() > 1).then(|| summary(&branch.stats)),
            branch.opening.as_ref().map(|opening| format!("{} {}", opening.eco, opening.name)),
            branch.transposes.then(|| "Transposes".to_owned()),
        ];
        let moves = [moves, &[branch.played]].concat();
        annotate(game, &moves, words.into_iter().flatten().collect::<Vec<_>>().join(". "));
        add_tree(game, &moves, &branch.replies, branch.stats.games);
    }
}

/// Comments on the last of some moves, adding those that the game lacks.
fn annotate(game: &mut Game, moves: &[Move], text: String) {
    // The moves come from stored games, so only a tree past the limits of a game loses a line.
    if let Ok(end) = game.apply(Edit::AddMoves(NodePath::default(), moves.to_vec())) {
        _ = game.apply(Edit::AddComment(end, text));
    }
}
