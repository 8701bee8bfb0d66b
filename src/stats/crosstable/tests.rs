use super::*;
use crate::query::Sources;
use crate::{Filter, ReadOptions};

/// Each line is `date round white black result`, and perhaps more PGN. A name's `_` is a space.
fn tournaments(lines: &str) -> Vec<Tournament> {
    let game = |line: &str| {
        let words: Vec<_> = line.trim().splitn(6, ' ').map(|word| word.replace('_', " ")).collect();
        let tags = ["Date", "Round", "White", "Black", "Result"].iter().zip(&words);
        let tags: String = tags.map(|(name, value)| format!("[{name} \"{value}\"]\n")).collect();
        format!("[Event \"Club\"]\n{tags}{} {}\n\n", words.get(5).map_or("\n1. e4 e5", |rest| rest), words[4])
    };
    let text: String = lines.lines().map(game).collect();
    let mut sources = Sources::open([crate::testing::text_input(&text, None)], &ReadOptions::default()).unwrap();
    let (found, summary) = sources.select(&Filter::default(), &()).unwrap().tournaments().unwrap();
    assert_eq!(summary.check().unwrap() as usize, lines.lines().count());
    found
}

fn table(lines: &str) -> Crosstable {
    let [only] = &tournaments(lines)[..] else { panic!("several tournaments") };
    only.crosstable()
}

fn rows(table: &Crosstable) -> Vec<String> {
    table.grid().rows.iter().map(|row| row[1..].join("|")).collect()
}

#[test]
fn an_all_play_all_shows_forfeits_and_unfinished_games() {
    let table = table(
        "2020.05.01 1 Ames Bell 1-0
         2020.05.01 1 Cole Dunn 1/2-1/2
         2020.05.02 2 Ames Cole +/-
         2020.05.02 2 Bell Dunn *
         2020.05.03 3 Dunn Ames 1-0 [Termination \"Time forfeit\"] 1. d4 d5
         2020.05.03 3 Bell Cole 0-0",
    );
    assert_eq!(table.description(), "All-play-all, 4 players, 6 games");
    assert_eq!(
        rows(&table),
        ["Ames|×|0|+|1|2|0.50", "Dunn|1|×|½|*|1½|2.25", "Cole|-|½|×|-|½|0.75", "Bell|0|*|-|×|0|0.00"]
    );
    assert_eq!(table.remarks().len(), 2);
}

#[test]
fn a_swiss_is_shown_by_rounds_and_ranked_by_buchholz() {
    let table = table(
        "2020.05.01 1.1 Ames Bell 1-0
         2020.05.01 1.2 Cole Dunn 1-0
         2020.05.01 1.3 Eden BYE 1-0
         2020.05.02 2.1 Cole Ames 0-1
         2020.05.02 2.2 Eden Bell 0-1
         2020.05.02 2.3 Dunn bye 1/2-1/2",
    );
    let expected = [
        "Ames|2w1|3b1|2|2.0|2.00",
        "Bell|1b0|4b1|1|3.0|1.00",
        "Cole|5w1|1w0|1|2.5|0.50",
        "Eden|bye+|2w0|1|1.0|0.00",
        "Dunn|3b0|bye=|½|1.0|0.00",
    ];
    assert_eq!((table.kind, rows(&table)), (TournamentKind::Swiss, expected.map(str::to_owned).to_vec()));
}

#[test]
fn a_match_joins_spellings_and_counts_a_copy_once() {
    let table = table(
        "2020.??.?? 2 Bell,_Tom Ames,_Ruth 1/2-1/2
         2020.??.?? 1 Ames,R Bell,_Tom 1-0
         2020.??.?? 1 Ames,_Ruth Bell,T 1-0
         2021.??.?? 3 Ames,_Ruth Bell,_Tom 1-0",
    );
    assert_eq!((table.kind, table.copies), (TournamentKind::Match, 1));
    assert_eq!(rows(&table), ["Ames, Ruth|1|½|1|2½", "Bell, Tom|0|½|0|½"]);
    assert_eq!(table.players[0].other_spellings, ["Ames,R"]);
    assert!(table.remarks().contains(&r#""Bell,T" is counted as "Bell, Tom"."#.to_owned()));
}

#[test]
fn a_playoff_gives_no_points_but_the_start_of_a_second_cycle_does() {
    let cycle = "2020.05.01 1 Ames Bell 1/2-1/2\n2020.05.02 2 Bell Cole 1-0\n2020.05.03 3 Cole Ames 0-1";
    let tied = table(&format!("{cycle}\n2020.05.03 1.1 Ames Bell 1-0\n2020.05.03 2.1 Bell Ames 0-1"));
    assert_eq!((tied.playoff_games, tied.players[0].points, tied.players[1].rank), (2, 1.5, 1));
    let going_on = table(&format!("{cycle}\n2020.05.04 4 Ames Cole 1-0"));
    assert_eq!((going_on.playoff_games, going_on.players[0].points), (0, 2.5));
}

#[test]
fn one_name_at_different_times_is_several_tournaments() {
    let sizes = |dates: &str| {
        let lines: Vec<_> = dates.split(", ").map(|date| format!("{date} Ames Bell 1-0")).collect();
        tournaments(&lines.join("\n")).iter().map(|found| found.games).collect::<Vec<_>>()
    };
    assert_eq!(sizes("1990.12.29 1, 1991.01.04 2, 1991.12.29 1"), [2, 1], "over the new year");
    assert_eq!(sizes("1990.??.?? 3, 1991.??.?? 7"), [1, 1]);
    assert_eq!(sizes("2020.05.05 1, 2020.05.05 2, 2020.05.12 1"), [2, 1], "weekly");
    assert_eq!(sizes("2020.05.05 ?, 2020.06.05 ?"), [1, 1], "monthly");
    assert_eq!(sizes("2020.10.05 1, 2020.12.05 2, 2021.02.20 3"), [3], "a league");
    assert_eq!(sizes("1924.03.?? ?, 1924.04.?? ?, 1924.??.?? ?, ????.??.?? ?"), [4]);
    assert_eq!(sizes("1924.03.01 ?, 1924.09.01 ?, 1924.??.?? ?"), [1, 1, 1]);
}

#[test]
fn a_performance_leaves_out_forfeits() {
    let rated = "[WhiteElo \"2000\"][BlackElo \"2100\"]";
    let mut lines: Vec<_> =
        (1..=5).map(|round| format!("2020.05.01 {round} Ames Bell 1/2-1/2 {rated} 1. e4")).collect();
    lines.push(format!("2020.05.01 6 Ames Bell 1-0 {rated} {{Black defaulted}}"));
    let table = table(&lines.join("\n"));
    assert_eq!(rows(&table), ["Ames|2000|½|½|½|½|½|+|3½|2100", "Bell|2100|½|½|½|½|½|-|2½|2000"]);
}

#[test]
fn names_stay_text_on_the_page() {
    let page = table("2020.05.01 1 <i>Ames Bell 1-0").to_html();
    assert!(page.contains("&lt;i&gt;Ames") && !page.contains("<i>"), "{page}");
}

#[test]
fn two_sites_are_one_tournament_if_the_players_go_on_with_other_rounds() {
    let sites = |second: &str| {
        let found = tournaments(&format!(
            "2020.05.01 1 Ames Bell 1-0 [Site \"Ely\"] 1. e4\n{second} 1-0 [Site \"Wells\"] 1. d4"
        ));
        found.into_iter().map(|one| one.site.unwrap()).collect::<Vec<_>>()
    };
    assert_eq!(sites("2020.05.09 2 Bell Ames"), ["Ely / Wells"]);
    for other in ["2020.05.09 1 Bell Ames", "2020.05.09 2 Cole Ames", "2020.08.09 2 Bell Ames"] {
        assert_eq!(sites(other), ["Ely", "Wells"], "{other}");
    }
}

#[test]
fn spellings_that_play_different_games_in_one_round_stay_apart() {
    // Only the Browns' being two shows that the Smiths are.
    let table = table(
        "2020.05.01 1 Smith,_Alex Brown,_J 1-0
         2020.05.01 1 Smith,_Alexander Brown,_John 1-0
         2020.05.02 2 Brown,_J Cole 0-1
         2020.05.02 2 Brown,_John Dunn 0-1",
    );
    let points: Vec<_> = table.players.iter().map(|player| player.points).collect();
    assert_eq!((points, table.copies, table.joined_spellings().count()), (vec![1.0, 1.0, 1.0, 1.0, 0.0, 0.0], 0, 0));
}

#[test]
fn games_that_fill_empty_places_carry_a_tournament_on() {
    let sizes = |lines: String| tournaments(&lines).iter().map(|found| found.games).collect::<Vec<_>>();
    let club = "2024.01.08 1 Ames Dunn 1-0
                2024.01.08 1 Bell Cole 1-0
                2024.02.05 2 Dunn Cole 1-0
                2024.03.04 3 Bell Dunn 1-0
                2024.03.04 3 Cole Ames 1-0";
    for (later, expected) in [
        ("2024.04.01 2 Ames Bell 1-0", &[6][..]),
        ("2024.04.01 ? Ames Bell 1-0", &[6]),
        ("2024.04.01 2 Ames Bell 1-0\n2024.04.01 4 Eden Cole 1-0", &[7]),
        ("2025.04.01 4 Dunn Ames 1-0", &[6]),
        ("2024.04.01 3 Ames Bell 1-0", &[5, 1]),
        ("2024.04.01 2 Ames Eden 1-0", &[5, 1]),
        ("2025.04.01 2 Ames Bell 1-0", &[5, 1]),
        ("2025.04.01 4 Ames Dunn 1-0", &[5, 1]),
    ] {
        assert_eq!(sizes(format!("{club}\n{later}")), expected, "{later}");
    }
}

#[test]
fn coming_late_is_a_forfeit_and_losing_on_time_is_none() {
    for (rest, sign) in [
        ("{Black did not arrive in time and lost by forfeit}", '+'),
        ("{Not there on time, forfeit}", '+'),
        ("{Black forfeits on time}", '1'),
        ("[Termination \"Time forfeit\"] 1. e4", '1'),
        ("[Termination \"Forfeit on clock\"] 1. e4 e5", '1'),
    ] {
        assert_eq!(table(&format!("2020.05.01 1 Ames Bell 1-0 {rest}")).players[0].results[0].sign, sign, "{rest}");
    }
}

#[test]
fn a_game_with_no_moves_and_no_opponent_is_a_bye() {
    let byes = table("2020.05.01 1 Ames _ 1-0 {}\n2020.05.02 2 ? Ames 0-1 {}\n2020.05.03 3 Ames Bell 0-1");
    assert_eq!((byes.players.len(), byes.players[0].points, byes.players[0].buchholz), (2, 2.0, 1.0));
    assert_eq!(table("2020.05.01 1 Ames ? 1-0").players.len(), 2, "it has moves");
}
