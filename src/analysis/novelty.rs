//! Where a game leaves all the earlier games of a database.

use std::cmp::Reverse;

use crate::Result;
use crate::game::Game;
use crate::query::{EarlierGames, Figures, Filter, Selection};
use crate::rules::Move;
use crate::store::{Database, Totals};

/// A game that is back in a known position within this many plies has only transposed. After more, it
/// has met another game by chance, as happens in simple endings.
const DETOUR: usize = 10;

/// The first move of a game that no earlier game had.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Novelty {
    /// The number of moves before the new one.
    pub ply: usize,
    /// What earlier games played in its place, the most played first.
    pub earlier: Vec<(Move, Figures)>,
}

/// The move after the last known position. There is none if the game ends in a known position,
/// or never has one. The outer `None` means that fewer than `least` earlier games have its start.
pub(super) fn find(database: &Database, game: &Game, least: u64) -> Result<Option<Option<Novelty>>> {
    let everything = Filter::default();
    let selection = Selection::new(database, &everything, &())?;
    let earlier = EarlierGames::new(&selection, game)?;
    let mut known: Option<(usize, Totals)> = None;
    for (ply, position) in game.positions().enumerate() {
        if ply > known.as_ref().map_or(0, |(last, _)| *last) + DETOUR {
            break;
        }
        let totals = earlier.totals(&position)?;
        if ply == 0 && totals.games() < least {
            return Ok(None);
        }
        if totals.games() > 0 {
            known = Some((ply, totals));
        }
    }
    let is_move = |ply: usize| game.mainline.moves.get(ply).is_some_and(|m| !m.is_null());
    Ok(Some(known.filter(|(ply, _)| is_move(*ply)).map(|(ply, totals)| {
        let side = if ply % 2 == 0 { game.start.turn() } else { !game.start.turn() };
        let figures = |tally| Figures::new(tally, totals.games(), side);
        let mut earlier: Vec<_> =
            totals.moves.iter().filter_map(|(next, tally)| Some(((*next)?, figures(tally)))).collect();
        earlier.sort_by_key(|(m, figures)| (Reverse(figures.games), *m));
        Novelty { ply, earlier }
    })))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::notation::pgn::tests::read_one;
    use crate::testing::Scratch;

    #[test]
    fn only_earlier_games_count_and_by_any_move_order() {
        let pgn = |date: &str, moves: &str| format!("[Date \"{date}\"]\n\n{moves} *\n\n");
        let stored = [
            ("1990.05.01", "1. d4 Nf6 2. c4 e6 3. Nc3 Bb4"),
            ("1980.??.??", "1. d4 Nf6 2. c4 e6 3. Nf3 b6"),
            ("1990.05.01", "1. d4 Nf6 2. c4 e6 3. Nc3 d5"),
            ("1990.04.30", "1. d4 Nf6 2. c4 e6 3. Nf3 d5"),
        ];
        let mut scratch = Scratch::new();
        scratch.import_text(&stored.map(|(date, moves)| pgn(date, moves)).concat(), None);
        for ((date, moves), expected) in [
            (stored[0], "5: d5 1"),
            (stored[1], "none"),
            (stored[2], "5: Bb4 1"),
            (("2000.01.01", stored[0].1), "none"),
            (("1985.01.01", "1. d4 Nf6 2. c4 e6 3. Nc3 c5"), "4: Nf3 1"),
            (("????.??.??", "1. c4 e6 2. d4 Nf6 3. Nc3 c5"), "5: d5 1, Bb4 1"),
            (("2000.01.01", "1. d4 Nf6 2. c4"), "none"),
            (("2000.01.01", "1. d4 Nf6 2. c4 e6 3. Nf3 b6 4. g3"), "6: "),
        ] {
            let game = read_one(&pgn(date, moves));
            assert!(find(&scratch, &game, 5).unwrap().is_none());
            let found =
                find(&scratch, &game, 0).unwrap().unwrap().map_or("none".to_owned(), |Novelty { ply, earlier }| {
                    let position = game.positions().nth(ply).unwrap();
                    let mut played: Vec<_> =
                        earlier.iter().map(|(m, figures)| format!("{} {}", position.san(*m), figures.games)).collect();
                    played.sort_by(|a, b| b.cmp(a));
                    format!("{ply}: {}", played.join(", "))
                });
            assert_eq!(found, expected, "{date} {moves}");
        }
    }
}
