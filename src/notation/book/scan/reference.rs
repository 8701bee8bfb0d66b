//! Finds the known game that a score must be.

use foldhash::HashSet;

use super::order::Order;
use super::{Scan, tracked};
use crate::cold_sort::ColdSort;
use crate::game::{Game, Outcome, Tags};
use crate::notation::Reference;
use crate::notation::resolver::beam::{self, Found, Guide};
use crate::rules::{Move, Position};

/// More games than this at a position, and it tells too little.
const MAX_GAMES: usize = 1500;
/// How many of them the score is read against.
const MAX_TRIED: usize = 3;
/// Two games may well share this many plies.
const OPENING: usize = 20;

pub(super) fn guide(game: &Game) -> Guide {
    Guide::new(&game.start, &game.mainline.moves)
}

/// The known games that are most like a line, the most similar first.
fn candidates(reference: &dyn Reference, start: &Position, moves: &[Move]) -> Vec<Game> {
    let positions: Vec<_> = start.along(moves).collect();
    // A wrong move spoils all later positions, but few later moves.
    let shared = |game: &Game| {
        let known = &game.mainline.moves;
        let is_near =
            |(ply, m): &(usize, &Move)| known.iter().take(ply + 5).skip(ply.saturating_sub(4)).any(|k| k == *m);
        moves.iter().enumerate().filter(is_near).count()
    };
    let mut found: Vec<(usize, Game)> = Vec::new();
    let mut step = 1;
    let mut ply = positions.len();
    while let Some(games) = ply.checked_sub(1).and_then(|last| reference.games_reaching(&positions[last], MAX_GAMES)) {
        // Ever longer steps back, once some game has been found.
        step = if games.is_empty() { 1 } else { 2 * step };
        found.extend(games.into_iter().filter(|game| game.start == *start).map(|game| (shared(&game), game)));
        if found.iter().any(|(shared, _)| 4 * shared >= 3 * moves.len()) {
            break;
        }
        ply = ply.saturating_sub(step);
    }
    found.cold_sort_by_key(|(shared, _)| std::cmp::Reverse(*shared));
    let mut seen = HashSet::default();
    let distinct = found.into_iter().map(|(_, game)| game).filter(|game| seen.insert(game.mainline.moves.clone()));
    distinct.take(MAX_TRIED).collect()
}

/// Whether a line is a known game: it is past the opening, and keeps to the game nearly throughout.
fn is_same_game(game: &Game, start: &Position, moves: &[Move]) -> bool {
    let known: HashSet<_> = game.positions().map(|position| position.key()).collect();
    let keys = start.along(moves).map(|position| position.key());
    let shared = keys.filter(|key| known.contains(key)).count();
    let is_whole = moves == game.mainline.moves;
    (shared > OPENING || is_whole && shared > OPENING / 2) && 4 * shared >= 3 * moves.len()
}

/// Whether another game agrees with a line for as long, so that the line does not tell them apart.
fn is_rival(other: &Game, game: &Game, moves: &[Move]) -> bool {
    let agreed = |game: &Game| game.mainline.moves.iter().zip(moves).take_while(|(one, other)| one == other).count();
    let is_copy = other.mainline.moves.iter().zip(&game.mainline.moves).all(|(one, other)| one == other);
    !is_copy && agreed(other) == moves.len() && game.mainline.moves.len() > moves.len()
}

/// Takes the players from a known game, and whatever else the book does not give.
pub(super) fn copy_tags(known: &Game, tags: &mut Tags) {
    for name in ["White", "Black", "Event", "Site", "Date", "Round"] {
        let is_wanted = matches!(name, "White" | "Black") || tags.get(name).is_none();
        let value = known.tags.get(name).filter(|value| is_wanted && !value.starts_with('?') && !value.is_empty());
        value.into_iter().for_each(|value| tags.set(name, value));
    }
    tags.set("Reference", &known.tags.title().unwrap_or_else(|| "?".to_owned()));
}

/// Gives a game that needed no search the tags of the one known game that it is.
pub(in crate::notation::book) fn complete_tags(reference: &dyn Reference, game: &mut Game) {
    let moves = &game.mainline.moves;
    let games = candidates(reference, &game.start, moves);
    // A line of an opening is the start of many games, and is none of them.
    let is_it = |known: &&Game| {
        is_same_game(known, &game.start, moves)
            && (known.mainline.moves.len() <= moves.len() + 4 || moves.len() > 2 * OPENING)
            && !games.iter().any(|other| is_rival(other, known, moves))
    };
    if let Some(known) = games.iter().find(is_it) {
        copy_tags(known, &mut game.tags);
        if game.tags.result() == Outcome::Unknown {
            game.tags.set("Result", known.tags.result().as_str());
        }
    }
}

impl Scan<'_> {
    /// Reads a score again beside each known game that is like it. If it is one of them, that reading
    /// replaces `found`.
    pub(super) fn consult(&self, reference: &dyn Reference, order: &mut Order, found: &mut Found) -> Option<Game> {
        let moves_of = |found: &Found| found.moves().map(|(_, m, _)| m).collect::<Vec<_>>();
        let start = found.start();
        let games = candidates(reference, &start, &moves_of(found));
        order.allow_gaps(true);
        let readings = games.iter().map(|game| {
            let guided = beam::search(&tracked(start), order, &guide(game), self.marks_checks, true);
            let moves = moves_of(&guided);
            let is_it = is_same_game(game, &start, &moves) && !games.iter().any(|other| is_rival(other, game, &moves));
            // The moves that the game itself supplied are no evidence for it.
            let legible = guided.legible(order);
            let is_printed = 2 * legible >= moves.len() && (legible > OPENING || moves == game.mainline.moves);
            (is_it && is_printed).then_some((guided, game))
        });
        let best = readings.flatten().min_by_key(|(guided, _)| guided.cost);
        order.allow_gaps(false);
        let (guided, game) = best?;
        *found = guided;
        Some(game.clone())
    }
}
