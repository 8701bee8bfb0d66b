//! Queries against a plain scan.

mod files;
mod notes;
mod reference;

use std::cmp::Reverse;

use fastrand::Rng;
use reference::{Diagram, Known, Question, ROOK_ODDS, flip};

use super::*;
use crate::game::Line;
use crate::store::{DEFAULT_MEMORY, TOP_GAMES, Writer};
use crate::testing::{Scratch, random_games, scaled, to_pgn};
use crate::{Game, Move, Notation, Outcome, Position, Variant};

/// Random games seldom transpose, repeat a position or meet each other with colours reversed.
const OPENINGS: [&str; 8] = [
    "e4 e5 Nf3 Nc6",
    "Nf3 Nc6 e4 e5",
    "e3 e5 e4 Nf6 Nc3",
    "Nf3 Nf6 Ng1 Ng8 e4 e5",
    "e4 e6 e5 d5 exd6",
    "e4 d5 e5 e6",
    "e4 e5 Ke2 Ke7 Ke3 Ke6",
    "f3 e5 g4 Qh4",
];

/// A database of several segments and sources with some games deleted, and the games that are left.
fn sample(seed: u64, spare_bits: i32) -> (Scratch, Vec<Known>) {
    let (mut rng, mut games) = (Rng::with_seed(seed), random_games(seed, 330));
    for game in games.iter_mut().filter(|game| game.variant() == Variant::Chess).step_by(3) {
        if rng.u32(..8) == 0 {
            game.start = Position::from_fen(ROOK_ODDS, Variant::Chess).unwrap();
        }
        let line = crate::notation::read_moves(game.start(), rng.choice(OPENINGS).unwrap()).unwrap();
        game.mainline = Line::from_moves(line.moves[..rng.usize(2..8).min(line.moves.len())].to_vec());
    }
    let mut scratch = Scratch::new();
    (scratch.tuning.max_span, scratch.tuning.spare_bits) = (100, spare_bits);
    let mut known = Vec::new();
    for (part, some) in games.chunks(100).enumerate() {
        let source = format!("part{part}");
        // A source skips a game that it has supplied already.
        let numbered = some.iter().cloned().zip(known.len() as u64 + 1..).map(|(mut game, id)| {
            game.tags.set("Round", &id.to_string());
            let read: Game = crate::notation::pgn::tests::read_one(&game.to_pgn(Notation::San));
            Known::new(id, read, source.clone())
        });
        let numbered: Vec<_> = numbered.collect();
        scratch
            .import_text(&to_pgn(&numbered.iter().map(|known| known.game.clone()).collect::<Vec<_>>()), Some(&source));
        known.extend(numbered);
    }
    let mut writer = Writer::new(&scratch, DEFAULT_MEMORY, &()).unwrap();
    known.retain(|game| !(game.id <= 200 && game.id % 9 < 2 && writer.delete_game(game.id).is_ok()));
    writer.finish().unwrap();
    assert!(scratch.segments().unwrap().len() >= 4);
    (scratch, known)
}

/// Shows `check` each filter alone, and then random combinations. It says whether any game matched.
fn each_question(seed: u64, mut check: impl FnMut(&Scratch, &[Known], &Question, &mut Rng) -> bool) {
    let has_own_test = |name| notes::FILTERS.contains(&name) || ["cql", "motif"].contains(&name);
    let names: Vec<_> = FILTERS.iter().map(|spec| spec.name).filter(|&name| !has_own_test(name)).collect();
    for spare_bits in [3, -6] {
        let seed = seed + spare_bits.max(0) as u64;
        let ((scratch, games), mut rng) = (sample(seed, spare_bits), Rng::with_seed(seed));
        let mut ask = |names: &[&'static str], rng: &mut Rng| {
            let question = Question::new(rng, names, &games);
            assert!(
                names.iter().all(|name| question.given.iter().any(|(given, _)| given == name)),
                "{names:?} is untested"
            );
            check(&scratch, &games, &question, rng)
        };
        for name in &names {
            assert!((0..4).filter(|_| ask(&[name], &mut rng)).count() > 0, "{name} never matched");
        }
        let combination = |_: &usize| {
            let mut some: Vec<_> = (0..rng.usize(1..4)).map(|_| names[rng.usize(..names.len())]).collect();
            some.extend(rng.choice(["fen", "moves", "pattern", "pawns", "material", "player"]));
            some.extend(rng.choice([None, None, Some("either-colour"), Some("mirror"), Some("together")]).unwrap());
            some.sort();
            some.dedup();
            ask(&some, &mut rng)
        };
        assert!((0..scaled(80)).filter(combination).count() > scaled(25));
    }
}

#[test]
fn search_agrees_with_a_plain_scan() {
    each_question(10, |database, games, question, rng| {
        let mut hits: Vec<_> = games.iter().filter_map(|game| Some((game, question.hit(game)?))).collect();
        let (filter, given) = (question.filter(), &question.given);
        assert_eq!(database.count(&filter).unwrap(), hits.len() as u64, "{given:?}");
        let (sort, reverse) = (rng.choice(Sort::NAMES).unwrap().1, rng.bool());
        hits.sort_by_key(|(game, _)| {
            let value: i64 = match sort {
                Sort::Id => -(game.id as i64),
                Sort::Date => game.tag("Date").replace('?', "0").replace('.', "").parse().unwrap(),
                Sort::Rating => game.ratings().iter().flatten().sum::<u32>().into(),
                Sort::Length => game.positions.len() as i64,
            };
            (value == 0, if reverse { value } else { -value })
        });
        for (offset, limit) in [(0, None), (rng.usize(..5), Some(rng.usize(..70)))] {
            let found = database.search(&filter, &SearchOptions { sort, reverse, offset, limit }).unwrap();
            let page = hits.iter().skip(offset).take(limit.unwrap_or(usize::MAX));
            let expected: Vec<_> = page.map(|(game, ply)| (game.id, *ply, game.opening.clone())).collect();
            let found: Vec<_> = found.into_iter().map(|hit| (hit.id.0, hit.ply, hit.eco.zip(hit.opening))).collect();
            assert_eq!(found, expected, "{given:?} {sort:?} {reverse}");
        }
        !hits.is_empty()
    });
}

/// A game at a position, turned so that it fits the view asked for.
struct Arrival {
    id: u64,
    ply: usize,
    next: Option<Move>,
    result: Outcome,
    ratings: [Option<u32>; 2],
    year: Option<u32>,
}

fn arrivals(games: &[&Known], question: &Question, position: &Position) -> Vec<Arrival> {
    let views: Vec<_> = question.views.iter().map(|&view| (view, Diagram::of(position).turned(view))).collect();
    let arrival = |game: &&Known| {
        let (view, ply) = views.iter().find_map(|(view, diagram)| Some((*view, game.first_visit(diagram)?)))?;
        let turn = |m: &Move| Move::from_bits(m.bits() ^ (flip(view) * 65) as u16);
        let ([white, black], result) = (game.ratings(), game.game.result());
        Some(Arrival {
            id: game.id,
            ply,
            next: game.game.mainline().moves().get(ply).map(turn),
            result: if view.0 { Outcome::ALL[(4 - result as usize) % 4] } else { result },
            ratings: if view.0 { [black, white] } else { [white, black] },
            year: game.tag("Date")[..4].parse().ok(),
        })
    };
    games.iter().filter_map(arrival).collect()
}

fn results<'a>(games: impl Iterator<Item = &'a Arrival> + Clone) -> [u64; 4] {
    let count = |result| games.clone().filter(|game| game.result == result).count() as u64;
    [games.clone().count() as u64, count(Outcome::WhiteWins), count(Outcome::Draw), count(Outcome::BlackWins)]
}

fn mean(values: impl Iterator<Item = f64>) -> Option<f64> {
    let values: Vec<_> = values.collect();
    (!values.is_empty()).then(|| values.iter().sum::<f64>() / values.len() as f64)
}

fn assert_figures(stats: &MoveStats, all: &[Arrival], white_to_move: bool) {
    let (games, own) = (all.iter().filter(|game| game.next == Some(stats.played)), usize::from(!white_to_move));
    let points = |game: &Arrival| {
        let white = [None, Some(1.0), Some(0.5), Some(0.0)][game.result as usize]?;
        Some(if white_to_move { white } else { 1.0 - white })
    };
    assert_eq!([stats.games, stats.white, stats.draws, stats.black], results(games.clone()));
    assert_eq!(stats.share, rounded(stats.games as f64 / all.len() as f64));
    assert_eq!(stats.score, mean(games.clone().filter_map(points)).map(rounded));
    let rating = mean(games.clone().filter_map(|game| game.ratings[own].map(f64::from)));
    assert_eq!(stats.average_rating, rating.map(|rating| rating.round() as u32));
    assert_eq!(stats.last_year, games.clone().filter_map(|game| game.year).max());
    let opposed = games.filter_map(|game| points(game).zip(game.ratings[1 - own]));
    let performance = mean(opposed.clone().map(|game| game.0)).zip(mean(opposed.map(|game| game.1.into())));
    let performance =
        performance.map(|(score, rating)| rating - (400.0 * (1.0 / score - 1.0).log10()).clamp(-800.0, 800.0));
    assert_eq!(stats.performance, performance.map(|rating| rating.round() as u32));
}

#[test]
fn explore_agrees_with_a_plain_scan() {
    each_question(20, |database, games, question, _| {
        let (filter, given) = (question.filter(), &question.given);
        let selection = Selection::new(database, &filter, &()).unwrap();
        let (found, position) =
            (selection.explore(TOP_GAMES).unwrap(), question.position.unwrap_or(selection.position()));
        let admitted: Vec<_> = games.iter().filter(|game| question.admits(game)).collect();
        let mut all = arrivals(&admitted, question, &position);
        assert_eq!([found.games, found.white, found.draws, found.black], results(all.iter()), "{given:?}");
        let moved = all.iter().filter(|game| game.next.is_some()).count() as u64;
        assert_eq!(found.moves.iter().map(|stats| stats.games).sum::<u64>(), moved, "{given:?}");
        assert!(found.moves.is_sorted_by_key(|stats| Reverse(stats.games)));
        for stats in &found.moves {
            assert_figures(stats, &all, position.white_to_move());
            let reached = arrivals(&admitted, question, &position.after(stats.played)).len() as u64;
            assert_eq!(stats.reached, reached, "{given:?} {}", stats.san);
        }
        for year in crate::stats::trend(&selection, crate::Notation::San).unwrap() {
            let (figures, wanted) = (year.figures, year.year.map(u32::from));
            let expected = results(all.iter().filter(|game| game.year == wanted));
            assert_eq!([figures.games, figures.white, figures.draws, figures.black], expected, "{given:?}");
            assert_eq!(
                year.all_games,
                admitted.iter().filter(|known| known.game.date().year() == wanted).count() as u64
            );
        }
        all.sort_by_key(|game| Reverse(game.ratings.iter().flatten().sum::<u32>()));
        let top = all.iter().take(TOP_GAMES).map(|game| (game.id, Some(game.ply), game.next.map(|m| position.uci(m))));
        let found_top = found.top_games.into_iter().map(|top| (top.game.id.0, top.game.ply, top.uci));
        assert_eq!(found_top.collect::<Vec<_>>(), top.collect::<Vec<_>>(), "{given:?}");
        // Games at odds never have the usual start.
        !all.is_empty() || question.position.is_none() && !admitted.is_empty()
    });
}

#[test]
fn positions_differ_by_turn_castling_and_a_legal_en_passant_capture() {
    let folder = concat!(env!("CARGO_MANIFEST_DIR"), "/fixtures/pgn-cases");
    let read = |name: &str| std::fs::read_to_string(format!("{folder}/{name}")).unwrap();
    let files: serde_json::Map<_, _> = serde_json::from_str(&read("positions.json")).unwrap();
    assert!(!files.is_empty());
    for (file, cases) in files {
        let mut scratch = Scratch::new();
        scratch.import_text(&read(&file), None);
        for case in cases.as_array().unwrap() {
            let filter = Filter::default().with("fen", case["epd"].as_str().unwrap()).unwrap();
            let hits = scratch.search(&filter, &SearchOptions::default()).unwrap();
            let ending: Vec<_> = hits.iter().filter(|hit| hit.ply == Some(hit.plies)).map(|hit| hit.id).collect();
            assert_eq!(serde_json::json!(ending), case["games_ending_here"], "{}", case["epd"]);
        }
    }
}

#[test]
fn values_that_make_no_sense_are_refused_with_their_cause() {
    for (name, value, cause) in [
        ("pattern", "Xh9", "cannot read \"Xh9\""),
        ("pawns", "Nd4", "no pawn"),
        ("material", "KRP", "KRPvKR"),
        ("material", "KXvK", "'X' is no piece"),
        ("eco", "F00", "A00 to E99"),
        ("eco", "é-1", "A00 to E99"),
        ("since", "2015-13", "write a date"),
        ("id", "9-2", "write ids"),
        ("player", "Tal|", "no word"),
        ("colour", "red", "white, black"),
        ("min-elo", "-5", "whole number"),
    ] {
        let error = Filter::default().with(name, value).unwrap_err().to_string();
        assert!(error.contains(cause), "{error}");
    }
}
