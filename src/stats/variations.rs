//! A repertoire as games with variations.

use super::{Branch, PlayerReport, Record, Repertoire};
use crate::game::{Game, Line, Note};
use crate::rules::Move;

impl PlayerReport {
    /// A game for each colour that has a tree. The most played moves are its mainline, and the weak
    /// lines and departures are there with a comment on their last move.
    pub fn to_games(&self) -> Vec<Game> {
        let game = |(colour, side): (&str, &Repertoire)| {
            let mut game = Game::new(self.root.start);
            game.tags.push("Event", &format!("Repertoire as {colour}"));
            game.tags.push(colour, &self.name);
            game.mainline = Line::from_moves(self.root.moves.clone());
            game.mainline.annotate(0, Note::Comment(format!("As {colour}: {}", summary(&side.record))));
            extend(&mut game.mainline, &side.tree, 0);
            for line in &side.weak_lines {
                let text = format!("Weak: {}; {:.0}% expected", summary(&line.record), 100.0 * line.expected);
                remark(&mut game.mainline, &line.sequence.moves, text);
            }
            for line in &side.departures {
                let text =
                    format!("Unusual: {:.0}% of other games, which prefer {}", 100.0 * line.others_share, line.usual);
                remark(&mut game.mainline, &line.sequence.moves, text);
            }
            game
        };
        let sides = [("White", &self.white), ("Black", &self.black)];
        sides.into_iter().filter(|(_, side)| !side.tree.is_empty()).map(game).collect()
    }
}

/// `12 games, +5 =4 -3, 58%, last in 2019`
fn summary(record: &Record) -> String {
    let Record { games, wins, draws, losses, .. } = record;
    let score = record.score.map(|score| format!(", {:.0}%", 100.0 * score)).unwrap_or_default();
    let last = record.last_year.map(|year| format!(", last in {year}")).unwrap_or_default();
    format!("{games} game{}, +{wins} ={draws} -{losses}{score}{last}", if *games == 1 { "" } else { "s" })
}

/// Adds the first branch to a line, and the others as its variations. A move has its figures
/// unless they are those of the move before, which had `games`.
fn extend(line: &mut Line, tree: &[Branch<Record>], games: u64) {
    let Some((main, others)) = tree.split_first() else {
        return;
    };
    line.moves.push(main.played);
    let ply = line.moves.len();
    let words = [
        (main.stats.games != games || !others.is_empty()).then(|| summary(&main.stats)),
        main.opening.as_ref().map(|opening| format!("{} {}", opening.eco, opening.name)),
        main.transposes.then(|| "Transposes".to_owned()),
    ];
    let words: Vec<_> = words.into_iter().flatten().collect();
    if !words.is_empty() {
        line.annotate(ply, Note::Comment(words.join(". ")));
    }
    for other in others.chunks(1) {
        let mut variation = Line::default();
        extend(&mut variation, other, 0);
        line.annotate(ply, Note::Variation(variation));
    }
    extend(line, &main.replies, main.stats.games);
}

/// Comments on the last of some moves, adding those that the line and its variations lack.
fn remark(line: &mut Line, moves: &[Move], text: String) {
    let shared = line.moves.iter().zip(moves).take_while(|(a, b)| a == b).count();
    if shared == moves.len() || shared == line.moves.len() {
        line.moves.extend(&moves[shared..]);
        return line.annotate(moves.len(), Note::Comment(text));
    }
    for (ply, note) in &mut line.notes {
        if let Note::Variation(variation) = note
            && *ply == shared + 1
            && variation.moves.first() == moves.get(shared)
        {
            return remark(variation, &moves[shared..], text);
        }
    }
    let mut variation = Line::default();
    remark(&mut variation, &moves[shared..], text);
    line.annotate(shared + 1, Note::Variation(variation));
}
