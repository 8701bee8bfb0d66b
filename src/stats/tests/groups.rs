//! Statistics from columns, rows and files, against a plain count.

use std::collections::BTreeMap;

use super::*;
use crate::query::{Games, Sources};
use crate::testing::{text_input, to_pgn};
use crate::{Group, ReadOptions};

fn options(by: &str) -> StatsOptions {
    StatsOptions { by: by.split(',').map(|name| name.parse().unwrap()).collect(), ..StatsOptions::default() }
}

fn of_text(text: &str, filter: &Filter, options: &StatsOptions) -> Statistics {
    let mut sources = Sources::open([text_input(text, None)], &ReadOptions::default()).unwrap();
    sources.select(filter, &()).unwrap().statistics(options).unwrap().0
}

#[test]
fn a_database_and_a_file_agree_with_a_plain_count() {
    let games = random_games(21, 90);
    let (database, text) = (Scratch::with_games(&games, 40), to_pgn(&games));
    let with = |name, value| Filter::default().with(name, value).unwrap();
    let filters = [
        Filter::default(),
        with("player", "Tal"),
        with("white", "Tal").with("invert", "true").unwrap(),
        with("min-moves", "10"),
    ];
    let single =
        "year month rating:150 speed result eco opening event player opponent move:2 ending tag:round tag:Result";
    let several = ["year,result", "player,opponent", "rating:400,move:1", "year,speed,result,eco,event"];
    for by in single.split(' ').chain(several) {
        let options = options(by);
        for filter in &filters {
            let stored = Games::from(Selection::new(&database, filter, &()).unwrap()).statistics(&options).unwrap().0;
            assert_eq!(stored, of_text(&text, filter, &options), "{by}");
            assert!(stored.games > 0 && stored.games == database.count(filter).unwrap(), "{by}");
        }
        let sides = &crate::rules::Color::ALL[..1 + usize::from(options.by[0].is_per_player())];
        let mut expected = BTreeMap::<Vec<Group>, (u64, usize)>::new();
        for (game, &side) in games.iter().flat_map(|game| sides.iter().map(move |side| (game, side))) {
            let sums = expected.entry(options.by.iter().map(|one| one.group(game, side)).collect()).or_default();
            *sums = (sums.0 + 1, sums.1 + game.mainline().moves().len());
        }
        let found = of_text(&text, &filters[0], &options).groups;
        assert_eq!(found.len(), expected.len(), "{by}");
        for group in found {
            let (games, plies) = expected[&group.groups];
            assert_eq!(group.figures.games, games, "{by}");
            assert!((group.average_plies - plies as f64 / games as f64).abs() < 0.051, "{by}");
        }
    }
}

const THREE: &str = "
    [White \"Ames\"] [Black \"Bell\"] [WhiteElo \"2000\"] [BlackElo \"2200\"] [TimeControl \"5400\"] 1. e4 e5 1-0\n
    [White \"Cole\"] [Black \"Ames\"] [BlackElo \"2000\"] [TimeControl \"60\"] 1. e4 c5 2. c3 0-1\n
    [White \"Bell\"] [Black \"Ames\"] [TimeControl \"300\"] 1. d4 1/2-1/2";

fn summary(statistics: &Statistics) -> Vec<String> {
    let text = |group: &GroupStats| {
        let names: Vec<_> = group.groups.iter().map(Group::to_string).collect();
        format!("{} {} {}", names.join("/"), group.figures.games, group.figures.score.unwrap())
    };
    statistics.groups.iter().map(text).collect()
}

#[test]
fn results_are_those_of_the_player_who_is_named() {
    let (all, ames) = (Filter::default(), Filter::default().with("player", "Ames").unwrap());
    assert_eq!(summary(&of_text(THREE, &all, &options("player"))), ["Ames 3 0.8333", "Bell 2 0.25", "Cole 1 0"]);
    assert_eq!(summary(&of_text(THREE, &ames, &options("opponent"))), ["Bell 2 0.75", "Cole 1 1"]);
    let [white, own] = [&all, &ames].map(|filter| of_text(THREE, filter, &options("move:1")));
    assert_eq!((&*summary(&white)[0], white.groups[0].figures.average_rating), ("e4 2 0.5", Some(2067)));
    assert_eq!((&*summary(&own)[0], own.groups[0].figures.average_rating), ("e4 2 1", Some(2000)));
}

#[test]
fn groups_come_in_their_natural_order_under_fields_of_their_own() {
    let all = Filter::default();
    assert_eq!(summary(&of_text(THREE, &all, &options("speed"))), ["bullet 1 0", "blitz 1 0.5", "classical 1 1"]);
    let moves = of_text(THREE, &all, &options("move:1,move:2,tag:white"));
    assert_eq!(summary(&moves), ["e4/c5/Cole 1 0", "e4/e5/Ames 1 1", "d4/unknown/Bell 1 0.5"]);
    assert_eq!(moves.fields, ["move:1", "move:2", "tag:white"]);
    let best = StatsOptions { sort: GroupOrder::Score, min_games: 2, ..options("opponent") };
    assert_eq!(summary(&of_text(THREE, &all, &best)), ["Bell 2 0.75", "Ames 3 0.1667"]);
}

#[test]
fn a_file_leaves_out_the_games_that_its_import_sets_aside() {
    let game = |moves| format!("[White \"Ames\"]\n[Result \"1-0\"]\n\n{moves} 1-0\n\n");
    let text = ["1. e4 e5 2. Nf3", "1. e4 e5 2. Ke3 Nc6", "1. e4 e5 2. Nf9 Nc6", "1. d4"].map(game).concat();
    let (all, options, mut database) = (Filter::default(), options("player"), Scratch::new());
    database.import_text(&text, None);
    let found = of_text(&text, &all, &options);
    assert_eq!((found.games, found.groups[0].average_plies), (2, 2.0));
    assert_eq!(found, database.statistics(&all, &options, &()).unwrap().0);
}

#[test]
fn irregular_files_give_the_statistics_of_their_imports() {
    let (all, options) = (Filter::default(), options("year,result,player"));
    let files = std::fs::read_dir("fixtures/pgn-cases").unwrap().map(|entry| entry.unwrap().path());
    let mut compared = 0;
    for path in files.filter(|path| path.extension().is_some_and(|extension| extension == "pgn")) {
        let mut database = Scratch::new();
        if database.import([&path], &crate::ImportOptions::default(), &()).is_ok() {
            let mut sources = Sources::open([&path], &ReadOptions::default()).unwrap();
            let read = sources.select(&all, &()).unwrap().statistics(&options).unwrap().0;
            assert_eq!(read, database.statistics(&all, &options, &()).unwrap().0, "{path:?}");
            compared += 1;
        }
    }
    assert!(compared > 10, "{compared}");
}
