mod errors;
mod meaning;
mod motifs;
mod pruning;

use super::{Cql, Matches};
use crate::Game;

fn game(pgn: &str) -> Game {
    crate::notation::pgn::tests::read_one(pgn)
}

/// What a query finds, which must not depend on whether it is optimized.
#[track_caller]
fn matches(query: &str, game: &Game) -> Option<Matches> {
    let [plain, optimized] = [false, true].map(|optimized| {
        Cql::compile(query, optimized).unwrap_or_else(|error| panic!("{error}")).matches(game).unwrap()
    });
    assert_eq!(plain, optimized, "{query}");
    optimized
}

#[track_caller]
fn plies(query: &str, game: &Game) -> Vec<usize> {
    matches(query, game).map(|found| found.plies).unwrap_or_default()
}
