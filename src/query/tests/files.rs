//! Files against databases.

use super::*;
use crate::testing::{Heard, text_input};
use crate::{Database, Error, ReadOptions, Topic};

fn select(text: &str, filter: &Filter, heard: &Heard) -> Vec<u64> {
    let (mut sources, mut numbers) =
        (Sources::open([text_input(text, None)], &ReadOptions::default()).unwrap(), Vec::new());
    let add = |some: &mut Vec<u64>, found: Found| some.push(found.number);
    let games = sources.select(filter, heard).unwrap();
    let keep = |some| {
        numbers.extend(some);
        Ok(())
    };
    assert_eq!(games.fold(add, keep).unwrap().check().unwrap(), numbers.len() as u64);
    numbers
}

pub(super) fn filter(given: &[(&str, &str)]) -> Filter {
    given.iter().fold(Filter::default(), |filter, (name, value)| filter.with(name, value).unwrap())
}

fn stored(database: &Database, filter: &Filter) -> Vec<u64> {
    database.search(filter, &SearchOptions::default()).unwrap().iter().map(|hit| hit.id.into()).collect()
}

#[test]
fn a_condition_selects_from_games_what_the_planner_selects_from_a_database() {
    each_question(30, |database, games, question, _| {
        let condition = question.filter().condition().unwrap();
        let selected = games.iter().filter(|known| {
            let origin = crate::condition::Origin { source: &known.source, number: known.id };
            let header = crate::notation::pgn::Header::read(&known.game.to_pgn(Notation::San)).unwrap();
            let holds = condition.holds(&known.game, origin).unwrap();
            assert!(!(holds && condition.excludes(&header, origin)), "{:?}", question.given);
            holds
        });
        let ids: Vec<_> = selected.map(|known| known.id).collect();
        assert_eq!(ids, stored(database, &question.filter()), "{:?}", question.given);
        !ids.is_empty()
    });
}

#[test]
fn a_file_gives_what_its_import_gives_even_where_the_moves_change_the_tags() {
    let irregular = "
        [White \"Tal\"]\n[Result \"1-0\"]\n\n1. f3 e5 2. g4 Qh4# 0-1\n
        [White \"Tal\"]\n[Result \"draw\"]\n[Date \"21 June 1851\"]\n\n1. e4 e5\n
        [Black \"Tal\"]\n\n1. d4 0-1\n
        [Event \"Club\"]\n[FEN \"4k3/8/8/8/8/8/8/4K2R w\"]\n\n1. Rh2 *\n\n";
    let text = to_pgn(&random_games(31, 60)) + irregular;
    let mut scratch = Scratch::new();
    assert_eq!(scratch.import_text(&text, None).imported, 64);
    for given in [
        &[("result", "0-1")][..],
        &[("result", "draw"), ("until", "1900")],
        &[("player", "Tal"), ("result", "win")],
        &[("tag", "Result=0-1")],
        &[("tag", "OriginalFEN=*")],
        &[("tag", "Round=?"), ("site", "?")],
        &[("id", "3,62-63")],
        &[("min-elo", "2600"), ("moves", "")],
    ] {
        for filter in [filter(given), filter(given).with("invert", "true").unwrap()] {
            let numbers = select(&text, &filter, &Heard::default());
            assert!(!numbers.is_empty() && numbers == stored(&scratch, &filter), "{given:?}");
        }
    }
}

#[test]
fn the_moves_of_a_game_that_fails_by_its_tags_are_not_read() {
    let text = "[White \"Ames\"]\n[Result \"*\"]\n\n1. e5 *\n\n[White \"Bell\"]\n[Result \"1-0\"]\n\n1. e4 1-0\n";
    for (given, topics) in [
        (&[("white", "Bell")][..], &[][..]),
        (&[("result", "1-0")], &[]),
        (&[("white", "Ames"), ("invert", "true")], &[]),
        (&[("moves", "e4")], &[Topic::IllegalMove]),
    ] {
        let heard = Heard::default();
        assert_eq!((select(text, &filter(given), &heard), &heard.topics()[..]), (vec![2], topics), "{given:?}");
    }
}

#[test]
fn a_certain_filter_takes_no_game_that_only_may_match() {
    let game = |white, date| format!("[White \"{white}\"]\n[Date \"{date}\"]\n\n1. e4 *\n\n");
    let mut scratch = Scratch::new();
    scratch
        .import_text(&(game("Ilo, Tamsin", "2024.??.??") + &game("Brevanek, Ilo", "2024.01.05")), Some("a/games.pgn"));
    scratch
        .import_text(&(game("Orlwick, Pia", "????.??.??") + &game("Orlwick, Hugh", "2023.??.??")), Some("b/games.pgn"));
    for (given, likely, certain) in [
        (&[("player", "Ilo")][..], &[1, 2][..], &[1][..]),
        (&[("until", "2024-01")], &[1, 2, 4], &[2, 4]),
        (&[("since", "2024-01"), ("invert", "true")], &[3, 4], &[4]),
        (&[("player", "Orl*")], &[3, 4], &[3, 4]),
        (&[("source", "b/games.pgn")], &[3, 4], &[3, 4]),
    ] {
        assert_eq!(
            [stored(&scratch, &filter(given)), stored(&scratch, &filter(given).certain())],
            [likely, certain],
            "{given:?}"
        );
    }
    let refusal = |name, value| scratch.count(&filter(&[(name, value)]).certain()).unwrap_err();
    assert!(matches!(refusal("player", "Orlwick"), Error::AmbiguousName { candidates, .. } if candidates.len() == 2));
    assert!(
        matches!(refusal("source", "games.pgn"), Error::AmbiguousSource { candidates, .. } if candidates.len() == 2)
    );
}

#[test]
fn the_fen_that_lichess_writes_finds_a_game_of_chess960() {
    let mut scratch = Scratch::new();
    let start = "bbrnknqr/pppppppp/8/8/8/8/PPPPPPPP/BNNBRKQR w KQkq - 0 1";
    let text = format!("[Variant \"Chess960\"]\n[FEN \"{start}\"]\n\n1. Nc3 c5 2. b3 *");
    scratch.import_text(&text, None);
    let filter = filter(&[("fen", "bbrnknqr/pp1ppppp/8/2p5/8/2N5/PPPPPPPP/B1NBRKQR w KQkq -")]);
    assert_eq!(scratch.explore(&filter).unwrap().moves[0].san, "b3");
    let origin = crate::condition::Origin { source: "", number: 1 };
    assert!(filter.condition().unwrap().holds(&scratch.game_at(1).unwrap(), origin).unwrap());
}
