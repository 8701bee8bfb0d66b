mod groups;
mod people;

use super::*;
use crate::notation::pgn::tests::read_one;
use crate::query::{Filter, Selection};
use crate::testing::{Scratch, random_games};
use crate::{Notation, Position, Variant};

/// Some copies each of games given as White, Black, their ratings, and the movetext.
fn database(games: &[(usize, &str, &str, [u16; 2], &str)]) -> Scratch {
    let text = |&(copies, white, black, [white_elo, black_elo], moves): &(usize, &str, &str, [u16; 2], &str)| {
        let tags =
            format!("[White \"{white}\"]\n[Black \"{black}\"]\n[WhiteElo \"{white_elo}\"]\n[BlackElo \"{black_elo}\"]");
        format!("[Date \"1960.??.??\"]\n{tags}\n\n{moves}\n\n").repeat(copies)
    };
    let mut scratch = Scratch::new();
    scratch.import_text(&games.iter().map(text).collect::<String>(), None);
    scratch
}

fn report(database: &Scratch, name: &str, filters: &[(&str, &str)]) -> PlayerReport {
    let filter = filters.iter().fold(Filter::default(), |filter, (name, value)| filter.with(name, value).unwrap());
    database.player_report(name, &filter, &PlayerOptions::default(), &()).unwrap()
}

fn results(record: Record) -> [u64; 4] {
    [record.games, record.wins(), record.draws, record.losses()]
}

#[test]
fn a_record_is_from_the_players_side_under_every_spelling() {
    let database = database(&[
        (2, "Tal, Mikhail", "Polgar,Ju", [2700, 2600], "1. e4 1-0"),
        (1, "Polgar, Judit", "Tal,M", [2600, 2640], "1. d4 1-0"),
        (1, "Polgar, Sofia", "Tal,M", [0, 0], "1. d4 1/2-1/2"),
        (1, "Polgar", "Tal,M", [0, 0], "1. d4 *"),
    ]);
    let tal = report(&database, "Mikhail Tal", &[]);
    assert_eq!(tal.name, "Tal, Mikhail");
    assert_eq!(
        [tal.record, tal.white.record, tal.black.record].map(results),
        [[5, 2, 1, 1], [2, 2, 0, 0], [3, 0, 1, 1]]
    );
    assert_eq!(
        (tal.record.score, tal.record.average_rating, tal.record.performance),
        (Some(0.625), Some(2680), Some(2720))
    );
    assert_eq!((tal.years[0].year, tal.years[0].peak), (1960, Some(2700)));
    let opponents: Vec<_> = tal.opponents.iter().map(|one| (&*one.name, one.record.games)).collect();
    assert_eq!(opponents, [("Polgar, Judit", 3), ("Polgar", 1), ("Polgar, Sofia", 1)]);
    assert_eq!(results(report(&database, "Tal", &[("result", "loss"), ("player", "Polgar")]).record), [1, 0, 0, 1]);
    assert_eq!(report(&database, "Mikhail Tall", &[]).suggestions[0], "Tal, Mikhail");
}

#[test]
fn a_repertoire_has_the_counts_that_explore_gives() {
    let database = Scratch::with_games(&random_games(3, 400), 150);
    let tal = report(&database, "Tal", &[]);
    let mut branches = 0;
    walk(&tal.white.tree, &mut |path| {
        let (last, before) = path.split_last().unwrap();
        let position =
            before.iter().fold(Position::start(Variant::Chess), |position, branch| position.after(branch.played));
        let found = database.explore(&Filter::default().with("white", "Tal").unwrap().with_position(position)).unwrap();
        let stats = found.moves.iter().find(|stats| stats.played == last.played).unwrap();
        assert_eq!(results(last.stats), [stats.games, stats.white, stats.draws, stats.black]);
        branches += 1;
    });
    assert!(branches > 10);
}

#[test]
fn a_weak_line_allows_for_ratings_and_for_few_games() {
    let database = database(&[
        (20, "Tal", "A", [2500, 2500], "1. e4 e5 1-0"),
        (10, "Tal", "A", [2500, 2500], "1. e4 e5 1/2-1/2"),
        (10, "Tal", "A", [2500, 2500], "1. d4 d5 2. c4 0-1"),
        (10, "Tal", "Stronger", [2500, 3100], "1. c4 c5 0-1"),
        (2, "Tal", "A", [2500, 2500], "1. g4 d5 0-1"),
    ]);
    let weak = report(&database, "Tal", &[]).white.weak_lines;
    assert_eq!(weak.iter().map(|line| (&*line.sequence.line, line.record.games)).collect::<Vec<_>>(), [("1. d4", 10)]);
}

#[test]
fn a_departure_is_judged_by_the_games_of_others_and_is_in_the_variations() {
    let database = database(&[
        (30, "A", "B", [0, 0], "1. e4 e5 2. Nf3 *"),
        (1, "A", "B", [0, 0], "1. e4 e5 2. f4 *"),
        (40, "Tal", "B", [0, 0], "1. e4 e5 2. f4 exf4 1-0"),
        (2, "Tal", "B", [0, 0], "1. e4 c5 0-1"),
    ]);
    let tal = report(&database, "Tal", &[("moves", "e4")]);
    let [departure] = &tal.white.departures[..] else { panic!("{:?}", tal.white.departures) };
    assert_eq!(
        (&*departure.sequence.line, &*departure.usual, departure.others_share),
        ("1. e4 e5 2. f4", "Nf3", 0.0323)
    );
    let options = PlayerOptions { notation: Notation::Descriptive, ..PlayerOptions::default() };
    let described = database.player_report("Tal", &Filter::default(), &options, &()).unwrap();
    let described = serde_json::to_value(&described.white.departures[0]).unwrap();
    assert_eq!(
        [&described["line"], &described["moves"][2], &described["usual"]],
        ["1. P-K4 P-K4 2. P-KB4", "P-KB4", "N-KB3"]
    );
    let [game] = &tal.to_games()[..] else { panic!("Tal has no games as Black") };
    let text = game.to_pgn(Notation::San);
    assert_eq!(
        read_one(&text).end().to_fen(),
        Position::start(Variant::Chess).after_moves("e4 e5 f4 exf4").unwrap().to_fen()
    );
    let text = text.replace('\n', " ");
    assert!(text.contains("(1... c5 {2 games, +0 =0 -2, 0%, last in 1960. B20 Sicilian Defense})"), "{text}");
    assert!(text.contains("{Unusual: 3% of other games, which prefer Nf3} 2... exf4"), "{text}");
}

#[test]
fn main_lines_keep_to_their_shape_and_follow_a_position_once() {
    let database = database(&[
        (5, "A", "B", [0, 0], "1. e4 e5 2. Nf3 Nc6 3. Bb5 a6 *"),
        (4, "A", "B", [0, 0], "1. Nf3 Nc6 2. e4 e5 3. Bb5 a6 *"),
        (1, "A", "B", [0, 0], "1. d4 *"),
    ]);
    let filter = Filter::default();
    let tree = main_lines(
        &Selection::new(&database, &filter, &()).unwrap(),
        TreeLimits { depth: 5, lines: 2, min_games: 1 },
        Notation::San,
    );
    let mut moves = Vec::new();
    walk(&tree.unwrap(), &mut |path| {
        moves.extend(
            path.last()
                .map(|last| format!("{}{}{}", last.san, if last.transposes { "=" } else { ":" }, last.stats.games)),
        )
    });
    assert_eq!(moves.join(" "), "e4:5 e5:5 Nf3:5 Nc6:5 Bb5:9 Nf3:4 Nc6:4 e4:4 e5=4");
}
